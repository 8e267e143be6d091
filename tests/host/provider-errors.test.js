// Error bodies in each provider's format, through the host's real adapters.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createScriptedRows } from '../../scripts/lib/temp-home.js'
import { assertContains } from '../support/assertions.js'
import { callConsult, formatVerdict, replyInSequence } from '../support/conversation.js'
import { ON_DEMAND_SETTINGS, useHost } from '../support/host.js'

const models = [{ id: 'advisor', name: 'advisor', contextWindow: 200_000, maxTokens: 32_000, input: ['text'] }]
const host = useHost(ON_DEMAND_SETTINGS, {
  createRows: ({ provider }) => {
    const createProviderConfig = (api, baseURL) => ({ api, baseURL, apiKeyEnv: 'SCRIPTED_KEY', models })
    return createScriptedRows(provider, {
      claude: createProviderConfig('anthropic-messages', provider.url),
      gpt: createProviderConfig('openai-completions', `${provider.url}/v1`),
    })
  },
})

const createAnthropicError = (type, message) => ({ type: 'error', error: { type, message } })
const createOpenAiError = (type, code, message) => ({ error: { message, type, param: null, code } })

/** Consults an advisor that fails with `failure` once. Returns the tool's result and the advisor's requests. */
async function consultAfterFailure(provider, failure, settings) {
  await host.configure({ ...ON_DEMAND_SETTINGS, provider, timeoutMs: 30_000, ...settings })
  const conversation = await host.createConversation(replyInSequence(failure, formatVerdict('proceed')))
  const [result] = await conversation.runTurn('Go.', [callConsult()])
  return { result, requests: conversation.advisorRequests }
}

test('an error inside a stream is retried', async () => {
  for (const [provider, event] of [
    ['claude', createAnthropicError('overloaded_error', 'Overloaded')],
    ['claude', createAnthropicError('api_error', 'Internal server error')],
    ['gpt', createOpenAiError('server_error', null, 'The server had an error while processing your request.')],
    ['gpt', { choices: [{ index: 0, delta: {}, finish_reason: 'insufficient_system_resource' }] }],
  ]) {
    const { result, requests } = await consultAfterFailure(provider, { events: [event] })
    assertContains(result, 'Verdict: proceed')
    assert.equal(requests.length, 2, JSON.stringify(event))
  }
})

test('a content filter error is reported and not retried', async () => {
  const events = [{ choices: [{ index: 0, delta: {}, finish_reason: 'content_filter' }] }]
  assertContains((await consultAfterFailure('gpt', { events })).result, '(CONTENT_REFUSED)')
})

test('a request above the tokens-per-minute limit is retried with a lower token limit', async () => {
  const message = 'Request too large for advisor on tokens per min (TPM): Limit 30000, Requested 36000.'
  const body = createOpenAiError('tokens', 'rate_limit_exceeded', message)
  const { result, requests } = await consultAfterFailure('gpt', { status: 429, body })
  assertContains(result, 'Verdict: proceed')
  const replyLimits = requests.map(request => request.body.max_tokens ?? request.body.max_completion_tokens)
  assert.deepEqual(replyLimits, [32_000, 24_000])
})

test('a low balance and an unknown model map to distinct error codes', async () => {
  for (const [provider, status, body, expectedCode] of [
    ['claude', 400, createAnthropicError('invalid_request_error', 'Your credit balance is too low.'), 'QUOTA'],
    ['claude', 404, createAnthropicError('not_found_error', 'model: advisor'), 'NOT_FOUND'],
    ['gpt', 404, createOpenAiError('invalid_request_error', 'model_not_found', 'No model `advisor`.'), 'NOT_FOUND'],
  ]) {
    assertContains((await consultAfterFailure(provider, { status, body })).result, `(${expectedCode})`)
  }
})

test('a rejected temperature is omitted from the next request', async () => {
  const message = "Unsupported value: 'temperature' does not support 0.2 with this model."
  const body = createOpenAiError('invalid_request_error', 'unsupported_value', message)
  const { result, requests } = await consultAfterFailure('gpt', { status: 400, body }, { temperature: 0.2 })
  assertContains(result, 'Verdict: proceed')
  assert.deepEqual(
    requests.map(request => request.body.temperature),
    [0.2, undefined],
  )
})
