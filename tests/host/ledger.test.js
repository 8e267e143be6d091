// Persistence of the ledger and the review prompt across SIGKILL, concurrent processes and file corruption.

import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { assertContains } from '../support/assertions.js'
import { callBash, callConsult, callWrite, formatVerdict, generateSecret } from '../support/conversation.js'
import { Host, ON_DEMAND_SETTINGS, useHost } from '../support/host.js'

const host = useHost({ ...ON_DEMAND_SETTINGS, prices: { 'scripted/advisor': { input: 10, cacheRead: 1, output: 20 } } })
const getStatusText = async (targetHost, conversation) =>
  (await targetHost.callDriver('runCommand', conversation.id, '/advisor status')).text

test('after SIGKILL the totals are preserved, and the next consultation has the same prompt prefix', async () => {
  const conversation = await host.createConversation(() => formatVerdict('revise'))
  const steps = [0, 1, 2].flatMap(index => [
    callWrite(`${index}.js`, `key = "sk-${generateSecret()}"\n`.repeat(300)),
    callBash(`seq ${index} 900`),
    callConsult(),
  ])
  await conversation.runTurn('Go.', [...steps, callBash('seq 50')])
  await host.restart()
  await host.callDriver('resumeSession', conversation.id)
  assertContains(
    await getStatusText(host, conversation),
    'Consultation ×3: 12000 tokens in (75% cached), 300 out, cost 0.0450',
  )
  await conversation.runTurn('More.', [callConsult()])
  const [promptBeforeRestart, promptAfterRestart] = conversation.advisorRequests
    .slice(-2)
    .map(({ messages }) => messages[1].text.split('§ Window')[0])
  assert.ok(promptAfterRestart.startsWith(promptBeforeRestart))
})

test("two processes that share a home do not overwrite each other's records", async () => {
  const otherHost = await new Host({ sharedHost: host }).start()
  const conversations = [await host.createConversation(), await otherHost.createConversation()]
  await Promise.all(conversations.map(conversation => conversation.runTurn('Go.', Array(6).fill(callConsult()))))
  await otherHost.kill()
  await host.callDriver('resumeSession', conversations[1].id)
  for (const conversation of conversations) assertContains(await getStatusText(host, conversation), 'All ×6')
})

test('a corrupt record is reported in the status, and reviews continue', async () => {
  for (const [corrupt, expectedReason] of [
    [text => text.slice(0, 40), 'missing or damaged'],
    [text => text.replace('"totals"', '"totlas"'), 'set aside'],
  ]) {
    const existingFiles = host.listLedgerFiles()
    const conversation = await host.createConversation()
    await conversation.runTurn('Go.', [callConsult()])
    await host.kill()
    const file = host.listLedgerFiles().find(name => !existingFiles.includes(name))
    fs.writeFileSync(file, corrupt(fs.readFileSync(file, 'utf8')))
    await host.start()
    await host.callDriver('resumeSession', conversation.id)
    assertContains((await conversation.runTurn('Again.', [callConsult()]))[0], 'Verdict: proceed')
    assertContains(await getStatusText(host, conversation), expectedReason, 'All ×1')
  }
})
