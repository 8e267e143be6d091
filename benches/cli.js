// Measures the setup command's self time, which excludes Node's startup and the calls to `dsh`.

import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { ROOT_DIRECTORY } from '../scripts/lib/run.js'
import { TempHome } from '../scripts/lib/temp-home.js'
import { Cli } from '../tests/support/cli.js'
import { collectSamples, computeMedian, measureMs, reportMetric } from './report.js'

const TIMER_SOURCE = `import child from 'node:child_process'
  let selfMs = -performance.now()
  const { spawnSync } = child
  child.spawnSync = (...args) => {
    selfMs += performance.now()
    const result = spawnSync(...args)
    selfMs -= performance.now()
    return result
  }
  process.on('exit', () => console.log('selfMs', selfMs + performance.now()))`

const COMMANDS = [
  ['install', '--provider', 'deepseek-official', '--model', 'deepseek-v4-pro'],
  ['doctor'],
  ['import', path.join(ROOT_DIRECTORY, 'tests', 'fixtures', 'advisor-flow.yml')],
  ['restore'],
  ['uninstall'],
]

export async function benchmarkCli() {
  const tempHome = new TempHome('web')
  const cli = new Cli(tempHome)
  const timerPath = path.join(tempHome.directory, 'timer.mjs')
  fs.writeFileSync(timerPath, TIMER_SOURCE)
  cli.run('install')
  for (const rowCount of [3, 500]) {
    const patch = Array.from(
      { length: rowCount },
      (_, rowIndex) =>
        `# Row ${rowIndex}\n- id: row-${rowIndex}\n  config:\n    text: "值 ${rowIndex}"\n    list: [1, 2]\n`,
    )
    const samples = await collectSamples(3, () => {
      fs.writeFileSync(tempHome.patchFile, patch.join(''))
      return collectSamples(COMMANDS.length, async index => {
        let result
        const totalMs = await measureMs(
          () =>
            (result = cli.tryRun([...COMMANDS[index], '--yes'], {
              nodeArgs: ['--import', pathToFileURL(timerPath).href],
            })),
        )
        if (result.status !== 0) throw new Error(result.output)
        return { totalMs, selfMs: Number(/^selfMs (\S+)$/m.exec(result.output)[1]) }
      })
    })
    for (const [index, [name]] of COMMANDS.entries()) {
      const totalMs = computeMedian(samples.map(sample => sample[index].totalMs))
      const selfMs = computeMedian(samples.map(sample => sample[index].selfMs))
      reportMetric(`${name}, ${rowCount} rows in the profile (${Math.round(totalMs)} ms in all)`, selfMs, 'ms', {
        target: 100,
      })
    }
  }
  await tempHome.remove()
}
