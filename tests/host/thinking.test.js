// The reasoning effort and token limit in request bodies, for DeepSeek's adapter and for models in pi-ai's catalogue.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createScriptedRows } from '../../scripts/lib/temp-home.js'
import { assertContains } from '../support/assertions.js'
import { callConsult, callWrite, formatVerdict, replyInSequence } from '../support/conversation.js'
import { ON_DEMAND_SETTINGS, useHost } from '../support/host.js'

const CATALOGUE_PROVIDERS = ['zai', 'qwen-token-plan', 'moonshotai', 'anthropic']

const host = useHost(ON_DEMAND_SETTINGS, {
  env: { DEEPSEEK_API_KEY: 'none' },
  createRows: ({ provider }) => [
    ...createScriptedRows(
      provider,
      Object.fromEntries(
        CATALOGUE_PROVIDERS.map(id => [id, { baseURL: `${provider.url}/${id}`, apiKeyEnv: 'SCRIPTED_KEY' }]),
      ),
    ),
    { id: 'deepseek-auth', disabled: false },
    { id: 'llm-deepseek', disabled: false, config: { baseURL: `${provider.url}/deepseek` } },
  ],
})

const formatRequestParameters = ({ body }) =>
  [
    body.thinking?.type ?? body.enable_thinking,
    body.reasoning_effort ?? body.output_config?.effort,
    body.max_tokens ?? body.max_completion_tokens,
  ]
    .filter(value => value !== undefined)
    .join(' ')

async function consultRoute(route, advisor) {
  const [provider, model, effort] = route.split(/[/@]/)
  await host.configure({ ...ON_DEMAND_SETTINGS, provider, model, effort })
  const conversation = await host.createConversation(advisor)
  const [result] = await conversation.runTurn('Go.', [callConsult()])
  return { result, sentParameters: conversation.advisorRequests.map(formatRequestParameters) }
}

for (const [route, expectedParameters] of Object.entries({
  'deepseek-official/deepseek-v4-pro': 'enabled high 32000',
  'deepseek-official/deepseek-v4-pro@xhigh': 'enabled high 32000',
  'deepseek-official/deepseek-v4-pro@minimal': 'enabled low 32000',
  'zai/glm-5.3': 'enabled high 32000',
  'zai/glm-5.3@off': 'enabled low 32000',
  'qwen-token-plan/qwen3.7-max': 'true 32000',
  'qwen-token-plan/qwen3.8-max': 'true medium 32000',
  'moonshotai/kimi-k2.6': 'enabled 32000',
  'moonshotai/kimi-k3@max': 'max 32000',
  'anthropic/claude-sonnet-5': 'adaptive high 32000',
  'anthropic/claude-opus-4-7@low': 'adaptive low 32000',
  'scripted/advisor': '8192',
})) {
  test(`${route} is requested with: ${expectedParameters}`, async () => {
    const { result, sentParameters } = await consultRoute(route)
    assertContains(result, 'Verdict: proceed')
    assert.deepEqual(sentParameters, [expectedParameters])
  })
}

test('a catalogue model that rejects max_tokens is retried with its catalogue limit', async () => {
  const errorReply = { status: 400, message: 'Range of max_tokens should be [1, 16384]' }
  const { sentParameters } = await consultRoute(
    'qwen-token-plan/qwen3.7-max',
    replyInSequence(errorReply, formatVerdict('proceed')),
  )
  assert.deepEqual(sentParameters, ['true 32000', 'true 131072'])
})

test('402 and 404 produce actionable messages without raw JSON, through both adapters', async () => {
  for (const route of ['deepseek-official/deepseek-v4-pro', 'zai/glm-5.3', 'anthropic/claude-sonnet-5']) {
    for (const [status, code] of [
      [402, 'QUOTA'],
      [404, 'NOT_FOUND'],
    ]) {
      const { result } = await consultRoute(route, () => ({ status, message: 'Not today' }))
      assertContains(result, `(${code})`, 'Not today')
      assert.doesNotMatch(result, /[{}]|API key/)
    }
  }
})

test('on Anthropic the project instructions have cache_control, and the second round extends the first', async () => {
  await host.configure({ provider: 'anthropic', model: 'claude-sonnet-5' })
  const advisor = replyInSequence({ thinking: 'Hm.', text: formatVerdict('revise') }, formatVerdict('proceed'))
  const conversation = await host.createConversation(advisor, { files: { 'AGENTS.md': 'Indent with three spaces.' } })
  await conversation.runTurn('Go.', [callWrite('a.js'), 'Done.', callWrite('b.js')])
  const [first, second] = conversation.advisorRequests
  assertContains(first.body.system.find(block => block.cache_control).text, 'Indent with three spaces.')
  assert.deepEqual(second.messages.slice(0, 2), first.messages)
  assert.deepEqual(
    second.messages.map(({ role }) => role),
    ['system', 'user', 'assistant', 'user'],
  )
})
