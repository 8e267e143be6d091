// The packed `dsh-advisor-rs` command, unpacked outside the checkout.

import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { runProgram } from '../../scripts/lib/run.js'
import { packPlugin } from '../../scripts/lib/temp-home.js'

export class Cli {
  constructor(tempHome) {
    this.tempHome = tempHome
    this.extractPackage()
  }

  extractPackage() {
    this.directory = fs.mkdtempSync(path.join(this.tempHome.directory, 'download-'))
    runProgram('tar', ['-xzf', packPlugin(this.directory), '-C', this.directory])
  }

  /** Returns `{ status, output }`, where `output` is stdout and stderr. `autoDetect` omits `--profile` and `--dsh`. */
  tryRun(
    args,
    { input = '', env, nodeArgs = [], autoDetect = args.includes('--app'), cwd = this.tempHome.workspace } = {},
  ) {
    const { tempHome } = this
    const targetArgs = autoDetect ? [] : ['--profile', tempHome.profile, '--dsh', tempHome.dsh]
    const argv = [...nodeArgs, path.join(this.directory, 'package', 'dist', 'cli.js'), ...targetArgs, ...args]
    const options = { cwd, env: { ...tempHome.env, ...env }, input, encoding: 'utf8' }
    const { status, stdout, stderr } = spawnSync(process.execPath, argv, options)
    return { status, output: stdout + stderr }
  }

  /** Runs the command with `--yes` and returns its output. Throws on a non-zero exit status. */
  run(...args) {
    const { status, output } = this.tryRun([...args, '--yes'])
    if (status !== 0) throw new Error(`${args.join(' ')}: exit ${status}\n${output}`)
    return output
  }

  /** Returns the `doctor` checks that do not pass, as `id: status`. */
  listDoctorFindings() {
    const { checks } = JSON.parse(this.tryRun(['doctor', '--json']).output)
    return checks.filter(({ status }) => status !== 'PASS').map(({ id, status }) => `${id}: ${status}`)
  }
}

/** Returns the contents of the files directly in `directory`, keyed by file name. */
export function readDirectoryFiles(directory) {
  const names = fs.readdirSync(directory).filter(name => fs.statSync(path.join(directory, name)).isFile())
  return Object.fromEntries(names.map(name => [name, fs.readFileSync(path.join(directory, name), 'utf8')]))
}
