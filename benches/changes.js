// Measures the overhead of workspace tracking: the delay before the first mutating call, and the time to build the
// review.

import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { callRead, callWrite } from '../tests/support/conversation.js'
import { commitAll, runGit } from '../tests/support/git.js'
import { Host, ROUTE } from '../tests/support/host.js'
import { withHosts } from './host.js'
import { collectSamples, computeMedian, formatNumber, measureMedianMs, reportMetric } from './report.js'

/** Delays `step` by a lower bound of a real model's latency, which is usually seconds per step. */
const delayStep = step => () => sleep(150).then(() => step)

function createSourceFiles(directory, fileCount) {
  for (let index = 0; index < fileCount; index++) {
    const file = path.join(directory, `part${index % Math.ceil(fileCount / 100)}`, `file${index}.js`)
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, `export const value${index} = ${index}\n`.repeat(40))
  }
}

/**
 * Returns the milliseconds taken by a read, by the turn's first write, and from the final answer to the review request.
 */
async function measureTurn(host, conversation, index) {
  let answerTime
  let requestTime
  conversation.advisor = () => {
    requestTime = performance.now()
    return 'Verdict: proceed'
  }
  const finalAnswerStep = () => {
    answerTime = performance.now()
    return 'Done.'
  }
  await conversation.runTurn('Go.', [
    delayStep(callRead('part0/file0.js')),
    delayStep(callWrite(`new${index}.js`)),
    finalAnswerStep,
  ])
  const events = await host.callDriver('getEvents', conversation.id)
  const getEventTime = (type, eventIndex) => events.filter(event => event.type === type).at(eventIndex).time
  const getCallDurationMs = eventIndex =>
    getEventTime('tool/result', eventIndex) - getEventTime('tool/call', eventIndex)
  return { read: getCallDurationMs(-2), write: getCallDurationMs(-1), review: requestTime - answerTime }
}

export function benchmarkChanges() {
  const settings = { ...ROUTE, patrolEnabled: false }
  const hosts = [new Host().install(settings), new Host().install({ ...settings, privacy: { repoContext: 'off' } })]
  return withHosts(hosts, async (trackingHost, baselineHost) => {
    for (const host of hosts) await host.start()
    for (const { fileCount, isInGit } of [
      { fileCount: 100, isInGit: true },
      { fileCount: 50_000, isInGit: true },
      { fileCount: 100, isInGit: false },
      { fileCount: 4_000, isInGit: false },
      { fileCount: 50_000, isInGit: false },
    ]) {
      const conversation = await trackingHost.createConversation()
      const baselineConversation = baselineHost.expectConversation()
      createSourceFiles(conversation.directory, fileCount)
      // Git rereads any file whose modification time is not older than the index.
      await sleep(1_100)
      if (isInGit) commitAll(conversation.directory)
      // Lets the HTTP client observe that the hosts closed their idle connections in the meantime.
      await sleep(100)
      await baselineHost.callDriver('createSession', baselineConversation.id, conversation.directory)
      const samples = await collectSamples(11, async runIndex => ({
        tracked: await measureTurn(trackingHost, conversation, runIndex),
        untracked: await measureTurn(baselineHost, baselineConversation, -runIndex - 1),
      }))
      const getOverheadMs = key =>
        computeMedian(samples.map(({ tracked }) => tracked[key])) -
        computeMedian(samples.map(({ untracked }) => untracked[key]))
      const name = `${formatNumber(fileCount)} files ${isInGit ? 'in' : 'outside'} git`
      const baseline = isInGit
        ? { label: 'git status', value: await measureMedianMs(11, () => runGit(conversation.directory, 'status')) }
        : undefined
      reportMetric(`added wait before the first change, ${name}`, getOverheadMs('write'), 'ms', {
        baseline,
        target: isInGit && 2,
      })
      if (isInGit) {
        const hostGitStatusMs = computeMedian(
          await collectSamples(11, () =>
            trackingHost.callDriver('timeSubprocess', ['git', 'status'], conversation.directory),
          ),
        )
        reportMetric('  the same', getOverheadMs('write'), 'ms', {
          baseline: { label: 'git status started by the host', value: hostGitStatusMs },
        })
      }
      reportMetric('  before a read', getOverheadMs('read'), 'ms')
      reportMetric('  before the completion review is sent', getOverheadMs('review'), 'ms')
    }
  })
}
