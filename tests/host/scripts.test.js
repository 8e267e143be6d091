// The output of headless DSH for scripts: the verdict line on stderr, and the `report` command.

import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { after, before, test } from 'node:test'
import { startProvider } from '../../scripts/lib/provider.js'
import { createScriptedRows } from '../../scripts/lib/temp-home.js'
import { assertContains } from '../support/assertions.js'
import { Cli } from '../support/cli.js'
import {
  callBash,
  callTool,
  callWrite,
  Conversation,
  formatVerdict,
  neverResolve,
  replyInSequence,
  waitUntil,
} from '../support/conversation.js'
import { Host, ROUTE } from '../support/host.js'

const host = new Host()
const { tempHome } = host
const cwd = path.join(tempHome.workspace, 'my 项目')
const cli = new Cli(tempHome)
let conversation
before(async () => {
  fs.mkdirSync(cwd)
  host.install(ROUTE)
  host.provider = await startProvider(request => conversation.handleRequest(request))
})
after(() => host.remove())

function startHeadless(advisor, steps, config = ROUTE, extraArgs = []) {
  conversation = Object.assign(new Conversation(host, advisor), { steps })
  tempHome.configure(config)
  return tempHome.start(createScriptedRows(host.provider), [...extraArgs, 'Do it.'], {
    cwd,
    env: host.env,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
}

async function runHeadless(...args) {
  const child = startHeadless(...args)
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  return { stdout, stderr }
}

const runReport = (...args) => cli.tryRun(['report', ...args], { cwd })
let fileCount = 0
const createWriteSteps = () => [callWrite(`${++fileCount}.js`)]

test('without a session, report prints the directory that it searched', () => {
  assert.equal(runReport('--check').status, 1)
  assertContains(runReport().output, 'no session that was started in', cwd)
  assertContains(runReport('session-none').output, 'no reviews of a session "session-none"')
})

for (const [name, [advisor, config], expectedStderr, expectedStatus] of [
  ['proceed', [() => formatVerdict('proceed', '')], /^Advisor: proceed\n$/, 0],
  [
    'stop',
    [() => formatVerdict('stop', '§1 loses rows.')],
    /^Advisor: stop\n {2}Turn 1 · Step 1 \(write \d+\.js\) loses rows\.\n$/,
    1,
  ],
  ['a 401', [() => ({ status: 401 })], /^Advisor: not reviewed: .*credentials.*\(AUTH\)\n$/, 1],
  ['a misspelt advisor', [neverResolve, { ...ROUTE, model: 'advsior' }], /^Advisor: not reviewed: .*advsior/, 1],
]) {
  test(`${name} is printed on stderr and determines the exit status of report --check`, async () => {
    const { stdout, stderr } = await runHeadless(advisor, createWriteSteps(), config)
    assert.match(stderr, expectedStderr)
    assert.equal(stdout, 'Done.\n')
    assert.deepEqual([runReport('--check').status, runReport().status], [expectedStatus, 0])
    assertContains(runReport().output, stderr.trim(), 'Completion review')
  })
}

test('in mode auto a turn without changes needs no review, and an earlier session can be selected by id', async () => {
  const prices = { 'scripted/advisor': { input: 10, output: 20 } }
  await runHeadless(replyInSequence(formatVerdict('revise'), formatVerdict('proceed')), createWriteSteps(), {
    ...ROUTE,
    prices,
  })
  const { session, ok, verdict: reportedVerdict, cost, reviews } = JSON.parse(runReport('--json').output)
  assert.deepEqual(
    [ok, reportedVerdict, cost, reviews.map(review => review.verdict)],
    [true, 'proceed', 0.084, ['revise', 'proceed']],
  )
  assert.equal((await runHeadless(neverResolve, [], { ...ROUTE, mode: 'auto' })).stderr, '')
  assert.deepEqual([runReport('--check').status, JSON.parse(runReport('--json').output).reviews], [0, []])
  assertContains(runReport(session).output, 'cost 0.0840')
  await runHeadless(neverResolve, createWriteSteps(), { ...ROUTE, enabled: false }, ['--session-id', session])
  assert.deepEqual([runReport('--check').status, JSON.parse(runReport('--json').output).turn], [1, 2])
})

test('by default an answer without changes is reviewed', async () => {
  const { stderr } = await runHeadless(() => formatVerdict('stop', 'Nothing was fixed.'), ['I fixed it.'])
  assertContains(stderr, 'Advisor: stop')
  assert.equal(runReport('--check').status, 1)
})

test('partial coverage fails --check, and --json lists what was left out', async t => {
  t.after(() => fs.rmSync(path.join(cwd, 'rows.txt')))
  const { stderr } = await runHeadless(() => formatVerdict('proceed', ''), [callBash('seq 900000 > rows.txt')])
  assertContains(stderr, 'Advisor: not reviewed: The advisor did not see: rows.txt (too large to compare)')
  const { ok, coverage } = JSON.parse(runReport('--json').output)
  assert.deepEqual([ok, coverage.complete, coverage.gaps], [false, false, [{ path: 'rows.txt', reason: 'tooLarge' }]])
  assert.equal(runReport('--check').status, 1)
})

test('report ignores subagent sessions, and --check fails if the advisor was disabled or DSH was killed', async () => {
  const subagentStep = callTool('subagent', { description: 'Look', prompt: 'Look around.' })
  await runHeadless(() => formatVerdict('proceed'), [subagentStep])
  assert.equal(runReport('--check').status, 0)

  await runHeadless(neverResolve, createWriteSteps(), { ...ROUTE, enabled: false })
  assertContains(runReport('--check').output, 'Advisor: not reviewed: The advisor has no record')
  const child = startHeadless(neverResolve, createWriteSteps())
  await waitUntil(() => conversation.advisorRequests.length)
  child.kill('SIGKILL')
  await once(child, 'exit')
  assert.equal(runReport('--check').status, 1)
  assertContains(runReport().output, 'did not finish')
})
