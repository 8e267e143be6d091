// A panic in the core aborts the reviews in flight. An event that the core cannot deserialize is dropped with no other
// effect.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertContains, assertNotContains } from '../support/assertions.js'
import {
  callBash,
  callConsult,
  formatVerdict,
  neverResolve,
  replyInSequence,
  waitUntil,
} from '../support/conversation.js'
import { ON_DEMAND_SETTINGS, useHost } from '../support/host.js'

const host = useHost(ON_DEMAND_SETTINGS, {
  createRows: ({ tempHome }) => [tempHome.createPluginRow('tests/support/trap.js')],
})

test('after a panic, pending hooks are released and each session is rebuilt without the event that caused it', async () => {
  // The first wasm instance may predate the trap plugin. Reloading the row creates a new one.
  await host.callDriver('reloadPlugin', 'advisor')
  const otherConversation = await host.createConversation(
    replyInSequence(formatVerdict('proceed'), neverResolve, formatVerdict('proceed')),
  )
  await otherConversation.startTurn('Keep this in mind.', [callConsult(), callConsult()])
  await waitUntil(() => otherConversation.advisorRequests.length === 2)

  const conversation = await host.createConversation()
  const results = await conversation.runTurn('Go.', [
    callBash('echo before'),
    callBash('echo TRIP""WIRE'),
    callBash('echo after'),
    callConsult(),
  ])
  assertContains(results[3], 'Verdict: proceed')
  assertContains(conversation.advisorRequests[0].text, 'ok: before', 'ok: after')
  assertNotContains(conversation.advisorRequests[0].text, 'TRIPWIRE')
  assert.match(
    (await host.callDriver('getLogLines')).join('\n'),
    /panic at src\/runtime\/requests\.rs:\d+:\d+: the shim returned/,
  )

  await otherConversation.waitUntilIdle()
  assertContains((await otherConversation.getToolResults())[1], '(INTERRUPTED)')
  assertContains((await otherConversation.runTurn('Again.', [callConsult()]))[0], 'Verdict: proceed')
  assertContains(otherConversation.advisorRequests[2].text, 'Keep this in mind.')
  assertContains((await otherConversation.runCommand('/advisor status')).text, 'All ×2')
  assert.deepEqual(
    [...(await conversation.getTurnEndReasons()), ...(await otherConversation.getTurnEndReasons())],
    Array(3).fill('completed'),
  )
})

test('an event that the core cannot deserialize is dropped, and no session is rebuilt', async () => {
  let resolveReply
  const otherConversation = await host.createConversation(() => new Promise(resolve => (resolveReply = resolve)))
  await otherConversation.startTurn('Go.', [callConsult()])
  await waitUntil(() => resolveReply)

  const conversation = await host.createConversation(replyInSequence(formatVerdict('proceed'), 'GARBLED'))
  const steps = [
    callBash('echo before'),
    callBash('echo GAR""BLED'),
    callBash('echo after'),
    callConsult(),
    callConsult(),
  ]
  const results = await conversation.runTurn('Go.', steps)
  assertContains(conversation.advisorRequests[0].text, 'ok: before', 'ok: after')
  assertContains(results[4], "the host's answer could not be read")
  const logText = (await host.callDriver('getLogLines')).join('\n')
  assertContains(logText, 'the core cannot read it')
  assertNotContains(logText + conversation.advisorRequests[0].text, 'GARBLED')

  resolveReply(formatVerdict('revise'))
  await otherConversation.waitUntilIdle()
  assertContains((await otherConversation.getToolResults())[0], 'Verdict: revise')
})
