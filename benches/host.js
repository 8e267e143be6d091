// Measures the plugin's overhead on the real DSH: per step, at startup, and per command.

import fs from 'node:fs'
import { Cli } from '../tests/support/cli.js'
import { callBash, callConsult, callRead, callTool, callWrite, formatVerdict } from '../tests/support/conversation.js'
import { Host, ROUTE } from '../tests/support/host.js'
import { collectSamples, computeMedian, measureMedianMs, measureMs, reportMetric } from './report.js'
import { generateSteps, LONG_ADVICE } from './workload.js'

/** Settings under which every hook runs and no review is triggered. */
const NO_REVIEW_SETTINGS = { ...ROUTE, mode: 'soft', gates: { loop: { threshold: 20 } } }

export async function withHosts(hosts, callback) {
  try {
    await callback(...hosts)
  } finally {
    for (const host of hosts) await host.remove()
  }
}

/**
 * Creates a session. The returned `runReplay` runs real tool calls that reproduce the output of `stepCount` generated
 * steps.
 */
export async function prepareReplay(host, stepCount, lang = 'en') {
  const workload = generateSteps(lang)
  const files = {}
  const calls = Array.from({ length: stepCount }, (_, index) => {
    const { name, args, result, say } = workload.next().value
    files[`${index}.txt`] = result
    const toolStep = {
      read: callRead(`${index}.txt`),
      bash: callBash(`sh -c 'cat ${index}.txt; echo step ${index} ok'`),
    }[name]
    return { text: say, ...(toolStep ?? callWrite(`new${index}.js`, args.content ?? args.new_string)) }
  })
  const conversation = await host.createConversation(undefined, { files })
  return {
    conversation,
    runReplay: () => conversation.startTurn('Go.', calls).then(() => conversation.waitUntilIdle()),
  }
}

export function benchmarkSteps() {
  const STEP_COUNT = 100
  const createTimingRows = ({ tempHome }) => [
    { id: 'advisor', disabled: true },
    tempHome.createPluginRow('benches/timing.js', {
      plugin: tempHome.pluginEntryPath,
      settings: NO_REVIEW_SETTINGS,
    }),
  ]
  const hosts = [
    new Host(),
    new Host().install(NO_REVIEW_SETTINGS),
    new Host({ createRows: createTimingRows }).install(),
  ]
  return withHosts(hosts, async (baselineHost, pluginHost, timingHost) => {
    const measureReplay = async (host, lang) => {
      const { conversation, runReplay } = await prepareReplay(host, STEP_COUNT, lang)
      const getHookTimeMs = async () => Number((await conversation.runCommand('/hook-time'))?.text)
      const initialHookMs = await getHookTimeMs()
      const totalMs = await measureMs(runReplay)
      if (conversation.advisorRequests.length > 0)
        throw new Error(`expected no advisor requests, got ${conversation.advisorRequests.length}`)
      host.conversations.length = 0
      return { totalMs, hookMs: (await getHookTimeMs()) - initialHookMs }
    }
    const results = { en: [], zh: [] }
    // The variance between DSH processes exceeds the plugin's overhead, so the hosts are restarted several times, in
    // both orders.
    for (let restartIndex = 0; restartIndex < 4; restartIndex++) {
      const order = restartIndex % 2 ? hosts : hosts.toReversed()
      for (const host of order) await host.restart().then(() => measureReplay(host, 'en'))
      for (const lang of ['en', 'zh', 'en', 'zh']) {
        const sample = new Map()
        for (const host of order) sample.set(host, await measureReplay(host, lang))
        results[lang].push(sample)
      }
    }
    for (const [lang, samples] of Object.entries(results)) {
      const getMedianMs = (host, key) => computeMedian(samples.map(sample => sample.get(host)[key]))
      const baselineMs = getMedianMs(baselineHost, 'totalMs')
      const stepBaseline = { label: "the host's step", value: baselineMs / STEP_COUNT }
      reportMetric(
        `our hooks on a step with no review, ${lang}`,
        getMedianMs(timingHost, 'hookMs') / STEP_COUNT,
        'ms',
        {
          baseline: stepBaseline,
          target: 0.01,
        },
      )
      reportMetric(`a replay of ${STEP_COUNT} steps, ${lang}`, getMedianMs(pluginHost, 'totalMs'), 'ms', {
        baseline: { label: 'without the plugin', value: baselineMs },
        target: 1.05,
      })
    }
  })
}

export async function benchmarkStartup() {
  for (const profile of ['headless', 'web']) {
    const createDisabledRows = () => ['advisor', 'advisor-preset'].map(id => ({ id, disabled: true }))
    const hosts = [
      new Host({ profile }),
      new Host({ profile }).install(ROUTE),
      new Host({ profile, createRows: createDisabledRows }).install(),
    ]
    await withHosts(hosts, async () => {
      const measureStartupMs = host =>
        measureMs(() => host.start().then(() => host.createConversation())).finally(() => host.kill())
      const times = await collectSamples(21, () =>
        collectSamples(hosts.length, index => measureStartupMs(hosts[index])),
      )
      const getMedianMs = index => computeMedian(times.map(sample => sample[index]))
      const baseline = { label: 'without the plugin', value: getMedianMs(0) }
      reportMetric(`DSH's start up to a session, ${profile}`, getMedianMs(1), 'ms', { baseline, target: 1.05 })
      reportMetric('  with the package installed and its rows off', getMedianMs(2), 'ms', { baseline })
    })
  }
}

export function benchmarkCommands() {
  const subcommands = ['status', 'log', 'gates', 'models', 'use scripted/advisor', 'preview', 'cancel', 'off', 'on']
  const settings = { ...NO_REVIEW_SETTINGS, patrolEnabled: false, budget: { maxPerSession: 999 } }
  const lines = subcommands.map(subcommand => `/advisor ${subcommand}`)
  return withHosts([new Host().install(settings)], async host => {
    await host.start()
    for (const { stepCount, reviewCount } of [
      { stepCount: 5, reviewCount: 1 },
      { stepCount: 500, reviewCount: 200 },
    ]) {
      const { conversation, runReplay } = await prepareReplay(host, stepCount)
      await runReplay()
      conversation.advisor = () => formatVerdict('proceed', `${LONG_ADVICE}Risks:\n- Empty carts`)
      await collectSamples(reviewCount, () => conversation.runManualReview())
      await conversation.runTurn('Read them.')
      const sizeLabel = `${stepCount} steps, ${reviewCount} reviews`
      for (const line of lines)
        reportMetric(`${line} (${sizeLabel})`, await measureMedianMs(5, () => conversation.runCommand(line)), 'ms', {
          target: 100,
        })
      reportMetric(
        `a manual review (${sizeLabel})`,
        await measureMedianMs(5, () => conversation.runManualReview()),
        'ms',
        { target: 100 },
      )
      const cli = new Cli(host.tempHome)
      const runReport = () => cli.tryRun(['report', '--check'], { cwd: conversation.directory })
      reportMetric(`report, with Node's start (${sizeLabel})`, await measureMedianMs(5, runReport), 'ms')
      const measureOneStepTurnMs = () =>
        measureMedianMs(7, () => conversation.startTurn('Hello.').then(() => conversation.waitUntilIdle()))
      const enabledMs = await measureOneStepTurnMs()
      await host.configure({ enabled: false })
      reportMetric(`a turn of one step (${sizeLabel})`, enabledMs, 'ms', {
        baseline: { label: 'with the advisor disabled', value: await measureOneStepTurnMs() },
      })
      await host.configure(settings)
      reportMetric(
        `a fork (${sizeLabel})`,
        await measureMedianMs(5, () =>
          host.callDriver('forkSession', `session-${crypto.randomUUID()}`, conversation.id),
        ),
        'ms',
      )
      for (const step of [callConsult(), callTool('ask_advisor', { files: ['0.txt'] })]) {
        await conversation.runTurn('Ask.', Array(5).fill(step))
        const events = await host.callDriver('getEvents', conversation.id)
        const getEventTimes = type =>
          events
            .filter(event => event.type === type)
            .slice(-5)
            .map(event => event.time)
        const durations = getEventTimes('tool/result').map((end, index) => end - getEventTimes('tool/call')[index])
        reportMetric(`${step.calls[0][0]} (${sizeLabel})`, computeMedian(durations), 'ms', { target: 100 })
      }
    }
  })
}

/** Measures the settings card's RPC calls on profiles with 3 and 500 rows. */
export function benchmarkSettingsCard() {
  return withHosts([new Host({ profile: 'web' }).install(ROUTE)], async host => {
    for (const rowCount of [3, 500]) {
      const otherRows = Array.from(
        { length: rowCount },
        (_, rowIndex) => `# Row ${rowIndex}\n- id: row-${rowIndex}\n  config:\n    text: "值 ${rowIndex}"\n`,
      )
      fs.writeFileSync(host.tempHome.patchFile, otherRows.join(''))
      await host.restart()
      let value = null
      const saveThroughPlugin = () => {
        const originalValue = value
        value = (value ?? 100) + 1
        return host.callRpc('advisor/save', {
          edits: [[{ keys: ['maxTokens'], originalValue, to: { value } }]],
          lang: 'en',
        })
      }
      const firstSaveMs = await measureMs(saveThroughPlugin)
      const pluginSaveMs = await measureMedianMs(7, saveThroughPlugin)
      const hostSaveMs = await measureMedianMs(7, () =>
        host.callRpc('settings/update', { ns: 'advisor', patch: { maxTokens: ++value } }),
      )
      reportMetric(`a save, ${rowCount} rows (first ${Math.round(firstSaveMs)} ms)`, pluginSaveMs, 'ms', {
        baseline: { label: "the host's own", value: hostSaveMs },
      })
      reportMetric(
        `reading the settings, ${rowCount} rows`,
        await measureMedianMs(7, () => host.callRpc('advisor/settings', { lang: 'en' })),
        'ms',
        { target: 100 },
      )
    }
  })
}
