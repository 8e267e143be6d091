// Runs the Rust tests, then the tests on the real DSH. With file names, it runs only those.

import { runProgram } from './lib/run.js'
import { installBrowser, installDsh, installPackages } from './lib/setup.js'
import { isDistUpToDate } from './lib/source-hash.js'

const selectedFiles = process.argv.slice(2)

installPackages()
if (selectedFiles.length === 0) runProgram('cargo', ['test', '--locked', '--quiet'])
if (!isDistUpToDate())
  console.warn('dist/ is older than its sources, and the next tests run on dist/. `npm run build` renews it.')
const env = { ...process.env, DSH: installDsh(), CHROMIUM: await installBrowser() }
const files = selectedFiles.length > 0 ? selectedFiles : ['tests/{host,browser}/*.test.js']
runProgram(process.execPath, ['--test', '--test-reporter=spec', '--test-concurrency=2', ...files], { env })
