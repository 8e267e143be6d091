// The host's `apply_patch` tool, available from DSH 0.2.2. tests/core/host_tools.rs covers its formats on any version.

import { test } from 'node:test'
import { assertContains, assertNotContains } from '../support/assertions.js'
import { callTool, generateSecret } from '../support/conversation.js'
import { ROUTE, useHost } from '../support/host.js'

const host = useHost(ROUTE)
const callApplyPatch = body => callTool('apply_patch', { input: `*** Begin Patch\n${body}\n*** End Patch` })

test('a patch is reviewed as edits, and secret file contents are withheld even if the patch is rejected', async t => {
  const secret = generateSecret()
  const conversation = await host.createConversation(undefined, {
    files: { 'a.js': 'let a = 1\n', 'old.js': 'x\n', '.env': 'REGION=northland\n' },
  })
  const results = await conversation.runTurn('Go.', [
    callApplyPatch('*** Update File: .env\n-REGION=eastland\n+REGION=westland'),
    callApplyPatch(`*** Update File: a.js\n-let a = 1\n+let a = 2\n*** Update File: .env\n REGION=northland\n+PIN=${secret}
*** Add File: b.js\n+let b\n*** Delete File: old.js`),
  ])
  if (!conversation.workerRequests[0].tools.includes('apply_patch')) return t.skip('this DSH has no apply_patch')
  assertContains(results[0], 'eastland')
  const [{ text }] = conversation.advisorRequests
  assertContains(
    text,
    '§2 apply_patch a.js',
    '+let a = 2',
    '§ New b.js',
    '§ Removed old.js',
    '.env (secret file, withheld; keys: REGION, PIN',
  )
  assertNotContains(text, secret, 'northland', 'eastland', 'westland')
})
