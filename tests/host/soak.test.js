// Twenty concurrent sessions with every trigger enabled, a 20% provider failure rate, settings changes and a SIGKILL.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  callBash,
  callConsult,
  callTool,
  callWrite,
  formatVerdict,
  neverResolve,
  replyInSequence,
  waitUntil,
} from '../support/conversation.js'
import { ROUTE, useHost } from '../support/host.js'

const SETTINGS = {
  ...ROUTE,
  fallbacks: [{ provider: 'scripted', model: 'spare' }],
  patrolEverySteps: 2,
  patrolMinSeconds: 0,
}
const SETTINGS_CHANGES = [
  { mode: 'hard' },
  { privacy: { files: 'none' } },
  { failureMode: 'warn-and-continue' },
  { maxTranscriptChars: 9000 },
  {},
]
const host = useHost(SETTINGS)

let requestCount = 0
/**
 * Returns an advisor that appends each request to `replyLog`. A verdict contains the request number, which identifies
 * its ledger entry.
 */
const createAdvisor = replyLog => async () => {
  const requestNumber = ++requestCount
  const kind = requestNumber % 5 === 0 ? 'failure' : requestNumber % 7 === 0 ? 'lookup' : 'verdict'
  replyLog.push({ requestNumber, kind })
  await sleep(requestNumber % 40)
  if (kind === 'failure') return { status: [503, 429, 401][requestNumber % 3] }
  if (kind === 'lookup') return { calls: [['read_step', { step: 1 }]] }
  return formatVerdict(requestNumber % 3 ? 'proceed' : 'revise', `Reply ${requestNumber}.`)
}

async function runWorkload(conversation, round) {
  await conversation.runCommand('/plan')
  const planStep = callTool('exit_plan_mode', { plan: `# Plan ${conversation.tag}` })
  const failingStep = callBash(`echo "Error: ${conversation.tag}"; exit 1`)
  await conversation.runTurn('Work.', [
    planStep,
    planStep,
    callWrite(`${round}.js`, conversation.tag),
    callConsult(conversation.tag),
    ...Array(5).fill(failingStep),
  ])
  await conversation.runManualReview()
}

async function changeSettingsUntil(completion) {
  const getNextChange = replyInSequence(...SETTINGS_CHANGES, ...SETTINGS_CHANGES)
  while (await Promise.race([completion.then(() => false), sleep(400, true)]))
    await host.configure({ ...SETTINGS, ...getNextChange() })
}

test(
  "no turn fails or hangs, no text leaks between sessions, and the ledger matches the provider's request count",
  { timeout: 300_000 },
  async t => {
    const conversations = []
    for (let index = 0; index < 20; index++) {
      const replyLog = []
      conversations.push(Object.assign(await host.createConversation(createAdvisor(replyLog)), { replyLog }))
    }
    await changeSettingsUntil(Promise.all(conversations.map(conversation => runWorkload(conversation, 1))))

    for (const conversation of conversations) conversation.advisor = neverResolve
    await Promise.all(
      conversations.map(conversation => conversation.startTurn('Cut short.', [callConsult('Killed?'), neverResolve])),
    )
    await waitUntil(() =>
      conversations.every(conversation => conversation.advisorRequests.at(-1).text.includes('Killed?')),
    )
    await host.restart()
    for (const conversation of conversations) {
      conversation.advisor = createAdvisor(conversation.replyLog)
      await host.callDriver('resumeSession', conversation.id)
    }
    await changeSettingsUntil(Promise.all(conversations.map(conversation => runWorkload(conversation, 2))))

    const records = host.listLedgerFiles().map(file => JSON.parse(fs.readFileSync(file, 'utf8')).record)
    const reviews = records.flatMap(record => record.reviews)
    const finishedReviews = new Map(
      reviews.filter(({ failure }) => !failure).map(review => [Number(/\d+/.exec(review.advice.guidance)), review]),
    )
    for (const conversation of conversations) {
      assert.deepEqual(
        (await conversation.getTurnEndReasons()).filter(kind => kind !== 'interrupted'),
        ['completed', 'completed'],
      )
      const tags = [...conversation.advisorRequests, ...conversation.workerRequests].flatMap(({ text }) =>
        text.match(/\(talk \w+\)/g),
      )
      assert.deepEqual([...new Set(tags)], [conversation.tag])
      for (const [index, { requestNumber }] of conversation.replyLog.entries()) {
        if (!finishedReviews.has(requestNumber)) continue
        const { requests, usage } = finishedReviews.get(requestNumber).spend
        const precedingKinds = conversation.replyLog.slice(index + 1 - requests, index).map(({ kind }) => kind)
        assert.ok(requests <= index + 1 && !precedingKinds.includes('verdict'))
        assert.equal(usage.output, 100 * (1 + precedingKinds.filter(kind => kind === 'lookup').length))
      }
      const deliveredNumbers =
        [...(await conversation.getToolResults()), ...(await conversation.getNotices())]
          .join()
          .match(/(?<=Reply )\d+/g) ?? []
      assert.ok(deliveredNumbers.every(requestNumber => finishedReviews.has(Number(requestNumber))))
    }
    // A request that is aborted in transit is recorded in the ledger, but may not reach the provider.
    const recordedCount = reviews.reduce((sum, { spend }) => sum + spend.requests, 0)
    const abortedCount = reviews.filter(({ failure }) => failure?.code === 'DISPLACED').length
    t.diagnostic(
      `${finishedReviews.size} finished reviews; ${recordedCount} requests recorded, ${requestCount} received`,
    )
    assert.ok(requestCount <= recordedCount && recordedCount <= requestCount + abortedCount)
    assert.equal(new Set([...finishedReviews.values()].map(({ advice }) => advice.trigger)).size, 6)
  },
)
