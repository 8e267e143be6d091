// Consultations in the headless profile: invalid input, compaction, resume and fork.

import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { afterEach, test } from 'node:test'
import { assertContains, assertNotContains } from '../support/assertions.js'
import {
  callBash,
  callConsult,
  callRead,
  callTool,
  formatVerdict,
  neverResolve,
  replyInSequence,
} from '../support/conversation.js'
import { ON_DEMAND_SETTINGS, useHost } from '../support/host.js'

const host = useHost(ON_DEMAND_SETTINGS)
afterEach(() => host.configure(ON_DEMAND_SETTINGS))

test('a consultation returns the verdict to the working model', async () => {
  const conversation = await host.createConversation(() => formatVerdict('revise'), {
    files: { 'a.sql': 'drop column old' },
  })
  const results = await conversation.runTurn('Migrate.', [
    { ...callRead('a.sql'), thinking: 'private musing' },
    callConsult('Drop it now?'),
  ])
  assert.match(
    results[1],
    /^ADVISOR_REVIEW \(scripted\/advisor\)\nVerdict: revise\nKeep the old column.*\nadviceId: \S+$/,
  )
  assertContains(conversation.workerRequests[2].text, results[1])
  const [{ body, text, messages }] = conversation.advisorRequests
  assertContains(text, '§ User: Migrate.', '§1 read a.sql', 'Drop it now?')
  assertNotContains(
    JSON.stringify(body),
    'private musing',
    conversation.id,
    '"temperature"',
    '"tool_choice"',
    '"tool_calls"',
  )
  assert.deepEqual(
    messages.map(({ role }) => role),
    ['system', 'user'],
  )
})

test('invalid arguments and provider failures report their cause, and the turn completes', async () => {
  const replyUnauthorized = () => ({ status: 401, message: 'bad key' })
  for (const [settings, advisor, step, ...expectedSubstrings] of [
    [{}, undefined, callTool('consult_advisor', { purpose: 'chat', question: 'x' }), '`purpose` must be one of'],
    [{}, undefined, callTool('ask_advisor', { files: 'a.js' }), '`files` must be a list'],
    [{ provider: 'nowhere' }, undefined, callConsult(), '(NO_ADAPTER)', 'nowhere/advisor', '/advisor models'],
    [{ model: 'missing' }, undefined, callConsult(), '(UNKNOWN_MODEL)', 'scripted/missing', '/advisor models'],
    [{}, replyUnauthorized, callConsult(), '(AUTH)', 'API key'],
    [{ timeoutMs: 300 }, neverResolve, callConsult(), '(TIMEOUT)', 'timeoutMs'],
  ]) {
    await host.configure({ ...ON_DEMAND_SETTINGS, ...settings })
    const conversation = await host.createConversation(advisor)
    assertContains((await conversation.runTurn('Go.', [step]))[0], ...expectedSubstrings)
    assert.deepEqual(await conversation.getTurnEndReasons(), ['completed'])
  }
})

test('a review is retried after a 503', async () => {
  const conversation = await host.createConversation(replyInSequence({ status: 503 }, formatVerdict('proceed')))
  assertContains((await conversation.runTurn('Go.', [callConsult()]))[0], 'Verdict: proceed')
})

test('lone surrogates, NUL, ANSI color codes and CRLF are sanitized', async () => {
  const conversation = await host.createConversation(() => formatVerdict('revise', 'Half \ud83d of it.'))
  const controlCharacterStep = callBash(String.raw`printf '\033[31mred\033[0m\r\nnul\0byte\n'`)
  assertContains(
    (
      await conversation.runTurn('Half \ud83d a face, a whole 😀, and \\ud83d.', [
        controlCharacterStep,
        callConsult('\udc00?'),
      ])
    )[1],
    'Verdict: revise',
  )
  assertContains(conversation.advisorRequests[0].text, 'Half \ufffd a face, a whole 😀, and \\ud83d.', 'red\nnulbyte')
})

test('an oversized message is truncated in the middle', async () => {
  const conversation = await host.createConversation()
  const oversizedMessage = `The first wish.\n${'一行很长的日志，没有什么内容\n'.repeat(700_000)}The last wish.`
  assertContains((await conversation.runTurn(oversizedMessage, [callConsult()]))[0], 'Verdict: proceed')
  assertContains(conversation.advisorRequests[0].text, 'The first wish.', ' cut …]', 'The last wish.')
})

test('the first user message is still sent after compaction', async () => {
  const conversation = await host.createConversation()
  for (const text of ['Never touch the billing tables.', 'Second.', 'Third.'])
    await conversation.runTurn(text, [callBash('seq 2000')])
  conversation.steps = ['## Summary\nSome work was done.']
  assert.equal((await conversation.runCommand('/compact')).kind, 'success')
  await conversation.runTurn('Go on.', [callConsult()])
  assert.ok(
    !conversation.workerRequests.at(-1).messages.some(({ text }) => text.startsWith('Never touch')),
    'expected compaction to remove the first user message',
  )
  assertContains(conversation.advisorRequests[0].text, '§ User: Never touch the billing tables.')
})

test('/advisor off and /advisor use persist across fork and resume, and a fork has a separate ledger', async () => {
  const conversation = await host.createConversation()
  await conversation.runTurn('Go.', [callConsult()])
  for (const line of ['/advisor use scripted/spare', '/advisor toggle', '/advisor nonsense'])
    await conversation.runCommand(line)
  const forkId = `session-${randomUUID()}`
  await host.callDriver('forkSession', forkId, conversation.id)
  const { text } = await host.callDriver('runCommand', forkId, '/advisor status')
  assertContains(text, 'is off', 'scripted/spare', '200 in the session')
  assertNotContains(text, 'missing')

  await host.restart()
  await host.callDriver('resumeSession', conversation.id)
  assertContains((await conversation.runCommand('/advisor')).text, 'is off', '199 in the session')
  assertContains((await conversation.runTurn('Ask.', [callConsult()]))[0], '(OFF)')
  assert.deepEqual(conversation.workerRequests.at(-1).body.tools, conversation.workerRequests[0].body.tools)
  await conversation.runCommand('/advisor on')
  assertContains((await conversation.runTurn('Ask.', [callConsult()]))[0], 'ADVISOR_REVIEW (scripted/spare)')
})

test('concurrent sessions have separate prompts, budgets and redaction placeholders', async () => {
  await host.configure({ ...ON_DEMAND_SETTINGS, budget: { maxPerSession: 1 } })
  const conversations = [await host.createConversation(), await host.createConversation()]
  const results = await Promise.all(
    conversations.map(conversation => conversation.runTurn('Use password: hunter2', [callConsult(), callConsult()])),
  )
  for (const [first, second] of results) assert.match(first + second, /Verdict: proceed.*\(BUDGET\)/s)
  const [firstPrompt, secondPrompt] = conversations.map(conversation => conversation.advisorRequests[0].text)
  assertNotContains(secondPrompt, conversations[0].tag, /\[REDACTED:password:\w+\]/.exec(firstPrompt)[0])
})
