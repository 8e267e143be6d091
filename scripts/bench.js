// Prints each measurement with its baseline and its target. See docs/performance.md.
//   npm run bench -- [SUITE...] [--recordings DIRECTORY]

import os from 'node:os'
import { parseArgs } from 'node:util'
import { installPackages } from './lib/setup.js'

installPackages()
const { SUITES } = await import('../benches/suites.js')
const { values, positionals } = parseArgs({ options: { recordings: { type: 'string' } }, allowPositionals: true })
const unknownSuite = positionals.find(name => !SUITES[name])
if (unknownSuite) throw new Error(`Unknown suite "${unknownSuite}". The suites are: ${Object.keys(SUITES).join(', ')}.`)

console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${os.type()}`)
for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
  console.log(`\n${name}`)
  await SUITES[name](values)
}
