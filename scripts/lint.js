// Checks formatting and lints for all code, the core's layers, the shim's types, and that dist/ is up to date.

import path from 'node:path'
import { findLayerViolations } from './lib/layers.js'
import { ROOT_DIRECTORY, runNpm, runProgram } from './lib/run.js'
import { installPackages } from './lib/setup.js'
import { isDistUpToDate } from './lib/source-hash.js'

const LINTED_DIRECTORIES = ['js-shim', 'scripts', 'tests', 'benches']

const violations = findLayerViolations(path.join(ROOT_DIRECTORY, 'src'))
if (violations.length > 0) throw new Error(`The core's imports violate its layer order:\n${violations.join('\n')}`)

installPackages()
for (const manifest of ['Cargo.toml', 'fuzz/Cargo.toml']) {
  runProgram('cargo', ['fmt', '--check', '--manifest-path', manifest])
  const clippyArgs = ['--manifest-path', manifest, '--target-dir', 'target', '--all-targets', '--all-features']
  runProgram('cargo', ['clippy', '--quiet', '--locked', ...clippyArgs, '--', '-D', 'warnings'])
}
runNpm(['exec', '--no', '--', 'prettier', '--check', ...LINTED_DIRECTORIES])
runNpm(['exec', '--no', '--', 'oxlint', '--deny-warnings', ...LINTED_DIRECTORIES])
runNpm(['exec', '--no', '--', 'tsc'])
if (!isDistUpToDate()) throw new Error('dist/ is older than its sources. Run `npm run build` and commit the result.')
