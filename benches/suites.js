// The benchmark suites, keyed by command-line name. Some run in DSH's embedded Node, as the plugin does.

import { once } from 'node:events'
import path from 'node:path'
import { ROOT_DIRECTORY } from '../scripts/lib/run.js'
import { packPlugin, TempHome } from '../scripts/lib/temp-home.js'
import { benchmarkBrowser } from './browser.js'
import { benchmarkChanges } from './changes.js'
import { benchmarkCli } from './cli.js'
import { benchmarkCoverage } from './coverage.js'
import { benchmarkCommands, benchmarkSettingsCard, benchmarkStartup, benchmarkSteps } from './host.js'

/** Runs the default export of `module` once for each of `args`, each time in a new DSH process. */
async function runInHost(module, ...args) {
  const tempHome = new TempHome('headless')
  try {
    tempHome.runPluginCommand('add', packPlugin(tempHome.directory))
    for (const argument of args) {
      const config = { module, argument, plugin: tempHome.pluginEntryPath }
      const runnerRow = {
        insert: [{ id: 'bench', name: path.join(ROOT_DIRECTORY, 'benches', 'in-host-runner.js'), config }],
      }
      const rows = [{ id: 'headless-runner', disabled: true }, { id: 'advisor', disabled: true }, runnerRow]
      const [status] = await once(tempHome.start(rows, ['unused'], { stdio: ['ignore', 'inherit', 'inherit'] }), 'exit')
      if (status !== 0) throw new Error(`${module} exited with status ${status}`)
    }
  } finally {
    await tempHome.remove()
  }
}

export const SUITES = {
  reviews: () => runInHost('./reviews.js', 'en', 'zh'),
  worst: () => runInHost('./worst-case.js', null),
  memory: () => runInHost('./memory.js', null),
  bill: ({ recordings }) => runInHost('./cost.js', recordings ? path.resolve(recordings) : null),
  steps: benchmarkSteps,
  changes: benchmarkChanges,
  coverage: benchmarkCoverage,
  start: benchmarkStartup,
  commands: benchmarkCommands,
  card: benchmarkSettingsCard,
  browser: benchmarkBrowser,
  cli: benchmarkCli,
}
