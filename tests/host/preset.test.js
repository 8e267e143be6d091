// Enabling the advisor in the web profile, through the RPC calls that the browser makes.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertContains, assertNotContains } from '../support/assertions.js'
import { callConsult } from '../support/conversation.js'
import { ON_DEMAND_SETTINGS, useHost } from '../support/host.js'

const host = useHost(ON_DEMAND_SETTINGS, { profile: 'web' })
const PLUGIN_TOOLS = ['ask_advisor', 'consult_advisor']

async function getFirstRequest(preset) {
  const conversation = await host.createConversation(undefined, { preset })
  await conversation.runTurn('Hello.')
  return conversation.workerRequests[0]
}

test("Advisor Mode is listed, and has the Standard preset's tools plus the plugin's", async () => {
  const preset = (await host.callRpc('agentPresets/list')).presets.find(({ id }) => id === 'advisor')
  assertContains(preset.name, 'Advisor Mode', '顾问模式')
  assert.equal(preset.broken, undefined)
  const [standard, advisor] = [await getFirstRequest('standard'), await getFirstRequest('advisor')]
  assert.deepEqual(advisor.tools.toSorted(), [...standard.tools, ...PLUGIN_TOOLS].toSorted())
  assertContains(advisor.text, '## Advisor')
})

test('a Standard session has no advisor tools or prompt until /advisor on', async () => {
  const conversation = await host.createConversation(undefined, { preset: 'standard' })
  await conversation.runTurn('Hello.')
  assertNotContains(JSON.stringify(conversation.workerRequests[0].body), 'consult_advisor', '## Advisor')
  assertContains((await conversation.runCommand('/advisor on')).text, 'The advisor is on.')
  assertContains((await conversation.runTurn('Ask.', [callConsult()]))[0], 'Verdict: proceed')
  assertContains(conversation.advisorRequests[0].text, '§ User: Hello.')
})

test('selecting the preset after session creation enables the advisor', async () => {
  const conversation = await host.createConversation(undefined, { preset: 'standard' })
  await host.callRpc('agentPresets/select', { agentId: conversation.id, agentPreset: 'advisor' })
  assertContains((await conversation.runTurn('Ask.', [callConsult()]))[0], 'ADVISOR_REVIEW (scripted/advisor)')
})

test('an invalid setting breaks neither DSH nor the preset, and can be fixed without a restart', async () => {
  host.tempHome.configure({ ...ON_DEMAND_SETTINGS, patrolEveryStep: 2 })
  await host.restart()
  const conversation = await host.createConversation(undefined, { preset: 'advisor' })
  assertContains(
    (await conversation.runTurn('Ask.', [callConsult()]))[0],
    '(BAD_SETTINGS)',
    'Did you mean "patrolEverySteps"?',
  )
  assertContains(host.output, 'patrolEveryStep:')
  assert.equal(conversation.advisorRequests.length, 0)
  await host.configure(ON_DEMAND_SETTINGS)
  assertContains((await conversation.runTurn('Again.', [callConsult()]))[0], 'Verdict: proceed')
})

test('disabledForModels disables and re-enables the advisor when the working model changes', async () => {
  await host.configure({ ...ON_DEMAND_SETTINGS, disabledForModels: ['scripted/worker'] })
  const conversation = await host.createConversation(undefined, { preset: 'advisor' })
  for (const [model, isEnabled] of [
    ['worker', false],
    ['spare', true],
    ['worker', false],
  ]) {
    await host.callRpc('session/selectModel', { request: { sessionId: conversation.id, provider: 'scripted', model } })
    conversation.workerRequests = conversation.advisorRequests = []
    // The host reports the new model with its first request, so the change takes effect in the second.
    for (const text of ['One.', 'Two.']) await conversation.runTurn(text)
    assert.equal(conversation.workerRequests.at(-1).tools.includes('consult_advisor'), isEnabled)
  }
})
