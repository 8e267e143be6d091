// Measures the billed bytes per prompt section, and the number of reviews that the default settings trigger.
//
// A recording is a gzipped JSON file:
// `{turns: [{user, final, steps: [{say, calls: [{name, args, result, isError}]}]}]}`.

import fs from 'node:fs'
import path from 'node:path'
import { setImmediate as nextTick } from 'node:timers/promises'
import { gunzipSync } from 'node:zlib'
import { MockHost, Session } from './mock-host.js'
import { collectSamples, computeSum, formatNumber, reportMetric } from './report.js'
import { generateSteps } from './workload.js'

const CACHED_PRICE_RATIO = 0.1
const CONSULT_CALL = {
  name: 'consult_advisor',
  args: { purpose: 'approach', question: 'Am I on the right track so far?' },
}
const ADVICE = `Verdict: revise\n${'Rerun the nearest test before the next edit, and read what it prints. '.repeat(6)}`

/** Classifies a prompt section by its heading line. The first matching pattern applies. */
const SECTION_PATTERNS = Object.entries({
  'fixed prompt': /^§ (Its tools|Its system|Project instructions|Record)/,
  user: /^§ (User|Goal)/,
  advice: /^§ You|^§\d+ asked you/,
  folds: /^§[\d-]+ cut/,
  edits: /^§\d+ (edit|write|tried)|^§ (Change|New|Removed|Moved)/,
  output: /^§\d+ (output|read, defining)|^§ Window/,
  remarks: /^§\d+ (said|told)/,
  facts: /^§ Facts/,
  question: /^§ (Its question|Question)/,
  'other calls': /^/,
})

function loadRecordings(directory) {
  if (directory) {
    const names = fs.readdirSync(directory).filter(name => name.endsWith('.json.gz'))
    return names.map(name => JSON.parse(gunzipSync(fs.readFileSync(path.join(directory, name)))))
  }
  const workload = generateSteps('en')
  const createStep = (toolCall = workload.next().value) => ({ say: toolCall.say, calls: [toolCall] })
  const createTurn = () => ({
    user: 'Do the next part.',
    final: 'Done.',
    steps: Array.from({ length: 25 }, () => createStep()),
  })
  return [{ turns: Array.from({ length: 12 }, createTurn) }]
}

async function replayRecording(host, { turns }, afterStep) {
  const session = new Session(host)
  for (const { user, steps, final } of turns) {
    session.log.appendUserMessage(user)
    for (const { say, calls } of steps) {
      await session.runStep(say, calls)
      await afterStep(session)
    }
    await session.runStep(final, [])
  }
  session.close()
}

async function reportBilledBytes(plugin, recordings) {
  const host = new MockHost(plugin, { mode: 'soft', patrolEnabled: false, gates: { loop: { enabled: false } } })
  const billedBytes = {}
  for (const recording of recordings) {
    let previousSections = []
    let stepCount = 0
    host.advisor = ({ system, tools, messages }) => {
      const sections = [system + JSON.stringify(tools), ...messages[0].content[0].text.split(/^(?=§)/m)]
      const cachedSectionCount = sections.findIndex((section, index) => section !== previousSections[index])
      for (const [index, section] of sections.entries()) {
        const [kind] = index === 0 ? SECTION_PATTERNS[0] : SECTION_PATTERNS.find(([, pattern]) => pattern.test(section))
        billedBytes[kind] =
          (billedBytes[kind] ?? 0) + Buffer.byteLength(section) * (index < cachedSectionCount ? CACHED_PRICE_RATIO : 1)
      }
      previousSections = sections
      return ADVICE
    }
    await replayRecording(host, recording, async session => {
      stepCount++
      if (stepCount % 6 === 0) await session.runStep('', [CONSULT_CALL])
    })
  }
  const total = computeSum(Object.values(billedBytes))
  for (const [kind] of SECTION_PATTERNS)
    reportMetric(
      `billed for ${kind} (${formatNumber(((billedBytes[kind] ?? 0) * 100) / total)}%)`,
      (billedBytes[kind] ?? 0) / 1e3,
      'KB',
    )
}

async function countReviews(plugin, recordings, secondsPerStep) {
  const questionMarkers = {
    'patrol by steps and time': 'a routine look. ',
    'patrol at the first edit': 'at the first edit',
    'patrol at an idle edit': 'because a source edit',
    'loop gate': 'seems to repeat itself',
    'completion review': 'its final answer',
  }
  const host = new MockHost(plugin, { budget: {} })
  const sentQuestions = []
  host.advisor = ({ messages }) => {
    sentQuestions.push(messages[0].content[0].text.split('§ Question').at(-1))
    return 'Verdict: proceed'
  }
  let stepCount = 0
  Date.now = () => stepCount * secondsPerStep * 1000
  for (const recording of recordings)
    await replayRecording(host, recording, () => collectSamples(2, () => nextTick()).then(() => stepCount++))
  reportMetric(
    `reviews in ${stepCount} steps of ${secondsPerStep} s`,
    (sentQuestions.length * 100) / stepCount,
    'per 100',
  )
  for (const [name, marker] of Object.entries(questionMarkers)) {
    reportMetric(
      `  ${name}`,
      (sentQuestions.filter(question => question.includes(marker)).length * 100) / stepCount,
      'per 100',
    )
  }
}

export default async function benchmarkCost(plugin, directory) {
  const recordings = loadRecordings(directory)
  console.log(`  On ${directory ? `${recordings.length} recordings` : 'a generated session'}:`)
  await reportBilledBytes(plugin, recordings)
  for (const secondsPerStep of [5, 20]) await countReviews(plugin, recordings, secondsPerStep)
}
