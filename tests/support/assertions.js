// Substring assertions that print the full text on failure.

import assert from 'node:assert/strict'

export function assertContains(text, ...substrings) {
  for (const substring of substrings)
    assert.ok(text.includes(substring), `${JSON.stringify(substring)} is missing from:\n${text}`)
}

export function assertNotContains(text, ...substrings) {
  for (const substring of substrings)
    assert.ok(!text.includes(substring), `${JSON.stringify(substring)} is unexpectedly present in:\n${text}`)
}
