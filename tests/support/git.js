// Runs git in a test directory with a fixed author, independent of the machine's git identity.

import { runProgram } from '../../scripts/lib/run.js'

const IDENTITY_ARGS = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid']

export const runGit = (directory, ...args) =>
  runProgram('git', [...IDENTITY_ARGS, ...args], { cwd: directory, stdio: 'pipe', encoding: 'utf8' })

/** Initializes a repository in `directory` and commits all its files. */
export function commitAll(directory) {
  runGit(directory, 'init', '-q')
  runGit(directory, 'add', '.')
  runGit(directory, 'commit', '-qm', 'Start')
}
