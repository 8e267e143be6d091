// Investigation through the host's adapters, against mock providers that validate requests as the real ones do.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { signThinking } from '../../scripts/lib/provider.js'
import { createScriptedRows } from '../../scripts/lib/temp-home.js'
import { assertContains } from '../support/assertions.js'
import { callConsult, callRead, formatVerdict } from '../support/conversation.js'
import { ON_DEMAND_SETTINGS, useHost } from '../support/host.js'

const THINKING = 'I should look at the file.'
const models = [
  {
    id: 'thinker',
    name: 'thinker',
    contextWindow: 200_000,
    maxTokens: 16_000,
    input: ['text'],
    reasoningEfforts: { high: 'high' },
  },
]

const host = useHost(ON_DEMAND_SETTINGS, {
  env: { DEEPSEEK_API_KEY: 'none' },
  createRows: ({ provider }) => [
    ...createScriptedRows(provider, {
      claude: { api: 'anthropic-messages', baseURL: `${provider.url}/claude`, apiKeyEnv: 'SCRIPTED_KEY', models },
      openai: { api: 'openai-completions', baseURL: `${provider.url}/openai/v1`, apiKeyEnv: 'SCRIPTED_KEY', models },
    }),
    { id: 'deepseek-auth', disabled: false },
    { id: 'llm-deepseek', disabled: false, config: { baseURL: `${provider.url}/deepseek` } },
  ],
})

/** Returns the reason for which a real provider would reject the request with status 400, or `undefined`. */
function findValidationError({ url, body: { messages } }) {
  const isAnthropic = url.includes('/messages')
  for (const [index, message] of messages.entries()) {
    if (message.role !== 'assistant') continue
    const blocks = isAnthropic ? message.content : []
    const thinking = isAnthropic ? blocks[0].thinking : message.reasoning_content
    if (thinking !== THINKING) return 'the thinking was not passed back'
    if (isAnthropic && blocks[0].signature !== signThinking(THINKING)) return 'the signature is invalid'
    const calls = isAnthropic ? blocks.filter(block => block.type === 'tool_use') : message.tool_calls
    const toolResults = isAnthropic ? messages[index + 1].content : messages.slice(index + 1, index + 1 + calls.length)
    const resultCallIds = toolResults.map(toolResult => toolResult.tool_use_id ?? toolResult.tool_call_id)
    if (!calls.every(({ id }) => resultCallIds.includes(id))) return 'a tool call has no result'
  }
}

const TOOL_CALLS_BY_ROUND = [
  [
    ['read_file', { path: 'a.js' }],
    ['no_such_tool', {}],
    ['read_step', { step: 1 }],
  ],
  [['search_files', { pattern: 'needle' }]],
]

function replyWithValidation(request) {
  const message = findValidationError(request)
  if (message) return { status: 400, message }
  const calls = TOOL_CALLS_BY_ROUND[request.messages.filter(({ role }) => role === 'assistant').length]
  return { thinking: THINKING, ...(calls ? { calls } : { text: formatVerdict('proceed') }) }
}

const ROUTES = {
  deepseek: { provider: 'deepseek-official', model: 'deepseek-v4-pro' },
  claude: { provider: 'claude', model: 'thinker', effort: 'high' },
  openai: { provider: 'openai', model: 'thinker', effort: 'high' },
}

for (const [name, route] of Object.entries(ROUTES)) {
  test(`${name}: five reviews with investigation are accepted, one through a fallback`, async () => {
    const fallback = name === 'claude' ? ROUTES.deepseek : ROUTES.claude
    await host.configure({ ...ON_DEMAND_SETTINGS, ...route, fallbacks: [fallback] })
    // The third review's second round fails, so the fallback starts when another provider's thinking blocks exist.
    const advisor = request =>
      conversation.advisorRequests.length === 8 ? { status: 401 } : replyWithValidation(request)
    const conversation = await host.createConversation(advisor, { files: { 'a.js': 'const needle = 1' } })
    const [, ...results] = await conversation.runTurn('Go.', [callRead('a.js'), ...Array(5).fill(callConsult())])
    const formatHeading = ({ provider, model }) => `ADVISOR_REVIEW (${provider}/${model})\nVerdict: proceed`
    results.forEach((result, index) => assertContains(result, formatHeading(index === 2 ? fallback : route)))
    assert.deepEqual(conversation.advisorRequests.map(findValidationError).filter(Boolean), [])
    assert.deepEqual([results.length, conversation.advisorRequests.length], [5, 17])
    assertContains(conversation.advisorRequests[2].url, name)
    assertContains(conversation.advisorRequests[2].text, '1 const needle = 1', 'a.js:1: const needle', 'no such tool')
  })
}
