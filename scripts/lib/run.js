// Runs child processes for the project's scripts, without a shell.

import { spawnSync } from 'node:child_process'
import path from 'node:path'

export const ROOT_DIRECTORY = path.join(import.meta.dirname, '..', '..')
/** Contains the tools that the scripts download or build. Git ignores it. */
export const CACHE_DIRECTORY = path.join(ROOT_DIRECTORY, '.cache')

/** Runs `program`, by default with inherited stdio. Throws unless it exits with status 0. */
export function runProgram(program, args, options = {}) {
  const { status, error, stdout, stderr } = spawnSync(program, args, {
    cwd: ROOT_DIRECTORY,
    stdio: 'inherit',
    ...options,
  })
  if (status !== 0)
    throw new Error(
      `${program} ${args.join(' ')}: ${error?.message ?? `exit ${status}`}\n${stdout ?? ''}${stderr ?? ''}`,
    )
  return stdout
}

/** Returns the trimmed stdout of `program`, or `undefined` if it is missing or fails. */
export function tryRunProgram(program, args, options = {}) {
  const { status, stdout } = spawnSync(program, args, { cwd: ROOT_DIRECTORY, encoding: 'utf8', ...options })
  return status === 0 ? stdout.trim() : undefined
}

/** On Windows npm is a batch file, so this runs the script in `npm_execpath` when that is npm's. */
export function runNpm(args, options) {
  const script = process.env.npm_execpath
  return script?.endsWith('npm-cli.js')
    ? runProgram(process.execPath, [script, ...args], options)
    : runProgram('npm', args, options)
}

export function prependToPath(directories, env = process.env) {
  const key = Object.keys(env).find(name => name.toUpperCase() === 'PATH') ?? 'PATH'
  return { ...env, [key]: [...directories, env[key]].join(path.delimiter) }
}
