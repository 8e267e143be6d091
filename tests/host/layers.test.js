// The lint that enforces the core's layer order.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { test } from 'node:test'
import { findLayerViolations } from '../../scripts/lib/layers.js'

test('upward imports and import cycles are detected in every path syntax', t => {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'advisor-layers-'))
  t.after(() => fs.rmSync(directory, { recursive: true }))
  fs.mkdirSync(path.join(directory, 'low'))
  const findViolations = moduleSource => {
    const files = {
      'lib.rs': '// Layer: one\nmod low;\nmod peer;\n// Layer: two\nmod high;',
      'peer.rs': '',
      'high.rs': '',
      'low/mod.rs': 'mod part;\npub use part::Part;',
      'low/part.rs': moduleSource,
    }
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(directory, name), text)
    return findLayerViolations(directory).join()
  }
  assert.equal(findViolations('use crate::peer::{A, B}; // not crate::high'), '')
  assert.match(findViolations('use crate::{peer::{A, B}, high};'), /low::part imports high/)
  assert.match(findViolations('fn f() { crate::high::g() }'), /low::part imports high/)
  assert.match(findViolations('use super::Whole;'), /import cycle: low → low::part → low/)
})
