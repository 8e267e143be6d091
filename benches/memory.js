// Measures the combined memory use of the core and the shim.

import fs from 'node:fs'
import v8 from 'node:v8'
import vm from 'node:vm'
import { Log, MockHost, Session } from './mock-host.js'
import { collectSamples, reportMetric } from './report.js'
import { generateSteps } from './workload.js'

v8.setFlagsFromString('--expose-gc')
const collectGarbage = vm.runInNewContext('gc')

export default async function benchmarkMemory(plugin) {
  let memory
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Instance, args) {
      const instance = new Instance(...args)
      memory = instance.exports.memory
      return instance
    },
  })
  const measureMegabytes = () => {
    collectGarbage()
    return (memory.buffer.byteLength + process.memoryUsage().heapUsed) / 1e6
  }
  async function openSession(host, log, reviewCount) {
    const session = new Session(host, log)
    await collectSamples(reviewCount, () => session.runManualReview())
    return session
  }

  for (const messageCount of [100, 1_000, 10_000]) {
    // Freed wasm memory is reused, so each `messageCount` gets a new instance.
    const host = new MockHost(plugin)
    host.advisor = () => `Verdict: revise\n${'A finding of the usual length. '.repeat(25)}`
    const log = new Log().appendSteps(generateSteps('zh'), messageCount / 2)
    const reviewCount = Math.min(200, messageCount / 10)
    await openSession(host, log, reviewCount)
    const initialMegabytes = measureMegabytes()
    await collectSamples(10, () => openSession(host, log, reviewCount))
    reportMetric(
      `a live session of ${messageCount} messages and ${reviewCount} reviews`,
      (measureMegabytes() - initialMegabytes) / 10,
      'MB',
      { target: 2 },
    )
  }

  const host = new MockHost(plugin)
  const log = new Log().appendSteps(generateSteps('en'), 50)
  const openAndClose = sessionCount =>
    collectSamples(sessionCount, async () => (await openSession(host, log, 2)).close())
  await openAndClose(100)
  const initialMegabytes = measureMegabytes()
  await openAndClose(1_000)
  reportMetric('growth over 1,000 sessions opened and closed', measureMegabytes() - initialMegabytes, 'MB', {
    target: 0.5,
  })
  reportMetric("the core's whole memory after that", memory.buffer.byteLength / 1e6, 'MB')
  reportMetric('dist/core.wasm', fs.statSync(new URL('../dist/core.wasm', import.meta.url)).size / 1e6, 'MB', {
    target: 3.5,
  })
}
