// Collects the licenses of the third-party code in dist/.

import fs from 'node:fs'
import path from 'node:path'
import { ROOT_DIRECTORY, runProgram } from './run.js'

const runCargo = args =>
  runProgram('cargo', [...args, '--locked', '--features=wasm-core'], {
    stdio: 'pipe',
    encoding: 'utf8',
    maxBuffer: 1 << 26,
  })

function listLinkedCrates() {
  const dependencyTree = runCargo([
    'tree',
    '--target=wasm32-unknown-unknown',
    '--edges=normal,no-proc-macro',
    '--prefix=none',
  ])
  const { packages } = JSON.parse(
    runCargo(['metadata', '--format-version=1', '--filter-platform=wasm32-unknown-unknown']),
  )
  return packages
    .filter(({ name, version, source }) => source && `\n${dependencyTree}`.includes(`\n${name} v${version}`))
    .map(({ name, license, manifest_path }) => ({ name, license, directory: path.dirname(manifest_path) }))
}

/** Returns the text of NOTICES.txt. `inputs` are the source files of the JavaScript bundles. */
export function generateNotices(inputs) {
  const directories = new Set(inputs.flatMap(file => /^.*node_modules\/[^/]+/.exec(file) ?? []))
  const packages = [...directories].map(name => {
    const directory = path.join(ROOT_DIRECTORY, name)
    return { ...JSON.parse(fs.readFileSync(path.join(directory, 'package.json'), 'utf8')), directory }
  })
  const entries = [...listLinkedCrates(), ...packages].map(({ name, license, directory }) => {
    const files = fs.readdirSync(directory).filter(file => /^licen[cs]e/i.test(file))
    const file = files.find(candidate => /mit/i.test(candidate)) ?? files[0]
    return `== ${name} (${license})\n\n${file ? fs.readFileSync(path.join(directory, file), 'utf8').replaceAll('\r', '').trim() : ''}\n`
  })
  return [
    "This folder holds code from Rust's standard library (MIT OR Apache-2.0) and from these packages.\n",
    ...entries,
  ].join('\n')
}
