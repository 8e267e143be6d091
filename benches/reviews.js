// Measures the time to build a review: the first after a resume, and a subsequent one.

import { setImmediate as nextTick } from 'node:timers/promises'
import { Log, MockHost, Session } from './mock-host.js'
import { collectSamples, computeMedian, formatNumber, measureMedianMs, reportMetric } from './report.js'
import { generateSteps } from './workload.js'

/** Returns the milliseconds from opening the session and issuing the command until the host receives the request. */
async function measureBuildMs(host, openSession) {
  let requestTime
  host.advisor = () => {
    requestTime = performance.now()
    return 'Verdict: proceed'
  }
  const startTime = performance.now()
  await openSession().runManualReview()
  return requestTime - startTime
}

/** Returns the `result` of `operation`, and `maxBlockMs`, the longest time for which it blocked the event loop. */
async function measureEventLoopBlocking(operation) {
  let maxBlockMs = 0
  let lastTickTime = performance.now()
  let result
  void operation().then(value => (result = value))
  do {
    await nextTick()
    maxBlockMs = Math.max(maxBlockMs, performance.now() - lastTickTime)
    lastTickTime = performance.now()
  } while (result === undefined)
  return { result, maxBlockMs }
}

export default async function benchmarkReviews(plugin, lang) {
  const host = new MockHost(plugin)
  const sessions = []
  // The largest session runs first, so that its time includes compiling the core, as it would after startup.
  for (const messageCount of [10_000, 1_000, 100]) {
    const workload = generateSteps(lang, messageCount)
    const log = new Log().appendSteps(workload, messageCount / 2)
    const { messages } = log
    const baseline = { label: 'JSON.stringify', value: await measureMedianMs(5, () => JSON.stringify(messages)) }
    const name = `${lang}, ${formatNumber(messageCount)} messages`
    const megabytes = formatNumber(Buffer.byteLength(JSON.stringify(messages)) / 1e6)
    let session
    const { result: firstReviewMs, maxBlockMs } = await measureEventLoopBlocking(() =>
      measureBuildMs(host, () => (session = new Session(host, log))),
    )
    reportMetric(`first review, ${name} (${megabytes} MB)`, firstReviewMs, 'ms', {
      baseline,
      target: messageCount === 10_000 && 4,
    })
    reportMetric('  longest hold on the host', maxBlockMs, 'ms', { target: 20 })
    sessions.push({ name, baseline, session, messageCount })
  }
  // Each session gets the same new steps. The smaller sessions are recreated for each sample, so that they do not grow.
  const repeatSamples = await collectSamples(41, async runIndex => {
    const durations = []
    for (const { session, messageCount } of sessions) {
      const activeSession =
        messageCount === 10_000
          ? session
          : new Session(host, new Log().appendSteps(generateSteps(lang, messageCount), messageCount / 2))
      await activeSession.runManualReview()
      activeSession.log.appendSteps(generateSteps(lang, runIndex), 6)
      durations.push(await measureBuildMs(host, () => activeSession))
    }
    return durations
  })
  const [largestSessionMs, , smallestSessionMs] = sessions.map(({ name, baseline }, index) => {
    const repeatReviewMs = computeMedian(repeatSamples.map(durations => durations[index]))
    reportMetric(`repeat review, ${name}`, repeatReviewMs, 'ms', { baseline, target: index === 0 && 0.01 })
    return repeatReviewMs
  })
  reportMetric(`repeat review, ${sessions[0].name}`, largestSessionMs, 'ms', {
    baseline: { label: 'at 100', value: smallestSessionMs },
    target: 2,
  })
}
