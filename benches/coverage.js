// Measures the time and the memory of reviewing a large change, and the memory that idle sessions retain.

import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { callBash } from '../tests/support/conversation.js'
import { commitAll } from '../tests/support/git.js'
import { Host, ROUTE } from '../tests/support/host.js'
import { withHosts } from './host.js'
import { collectSamples, computeMedian, reportMetric } from './report.js'

const LINES_PER_FILE = 100
/** The size of the removed and the added lines of one generated file. */
const CHANGE_BYTES_PER_FILE = 10_000
const IDLE_SESSION_COUNT = 200

function createHost() {
  const createRows = ({ tempHome }) => [tempHome.createPluginRow('benches/core-memory.js')]
  return new Host({ createRows }).install({ ...ROUTE, patrolEnabled: false })
}

const measureCoreMegabytes = async conversation => Number((await conversation.runCommand('/core-memory')).text) / 1e6

/** Changes every line of `fileCount` files, and returns the milliseconds from the final answer to the turn's end. */
async function measureChange(host, fileCount) {
  const generateLine = (fileIndex, lineIndex) =>
    `export const limit_${fileIndex}_${lineIndex} = clamp(low, high)`.padEnd(48)
  const generateFile = (_, fileIndex) => [
    `m${fileIndex}.js`,
    Array.from({ length: LINES_PER_FILE }, (_, lineIndex) => generateLine(fileIndex, lineIndex)).join('\n'),
  ]
  const files = Object.fromEntries(Array.from({ length: fileCount }, generateFile))
  const conversation = await host.createConversation(undefined, { files })
  commitAll(conversation.directory)
  let answerTime
  const finalAnswerStep = () => {
    answerTime = performance.now()
    return 'Done.'
  }
  await conversation.startTurn('Go.', [callBash('sed -i s/low/min/ *.js'), finalAnswerStep])
  await conversation.waitUntilIdle()
  return { conversation, durationMs: performance.now() - answerTime }
}

export async function benchmarkCoverage() {
  for (const changeBytes of [30_000, 300_000, 3_000_000]) {
    await withHosts([createHost()], async host => {
      await host.start()
      const samples = await collectSamples(5, () => measureChange(host, changeBytes / CHANGE_BYTES_PER_FILE))
      const { conversation } = samples.at(-1)
      const label = `a change of ${changeBytes / 1e3} KB, in ${conversation.advisorRequests.length} requests`
      reportMetric(label, computeMedian(samples.map(({ durationMs }) => durationMs)), 'ms')
      reportMetric("  the core's memory after five of them", await measureCoreMegabytes(conversation), 'MB')
    })
  }
  await withHosts([createHost()], async host => {
    await host.start()
    const { directory } = await host.createConversation(undefined, { files: { 'log.txt': 'start\n' } })
    commitAll(directory)
    for (let index = 0; index < 16; index++) {
      fs.writeFileSync(path.join(directory, `data${index}.txt`), randomBytes(245_000).toString('hex'))
    }
    let conversation
    for (let index = 0; index < IDLE_SESSION_COUNT; index++) {
      conversation = host.expectConversation()
      await host.callDriver('createSession', conversation.id, directory)
      await conversation.runTurn('Go.', [callBash(`echo ${index} >> log.txt`)])
    }
    const label = `the core's memory with ${IDLE_SESSION_COUNT} idle sessions and 8 MB of untracked files`
    reportMetric(label, await measureCoreMegabytes(conversation), 'MB', { target: 512 })
  })
}
