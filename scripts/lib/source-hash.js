// Detects whether dist/ was built from the current sources.

import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { ROOT_DIRECTORY } from './run.js'

const SOURCE_PATHS = [
  'src',
  'js-shim',
  'locale',
  'examples',
  'Cargo.toml',
  'Cargo.lock',
  'package-lock.json',
  'scripts/build.js',
  'scripts/lib/notices.js',
  'scripts/lib/wasm.js',
]
const HASH_FILE = path.join(ROOT_DIRECTORY, 'dist', 'sources.sha256')

function listFilesRecursively(name) {
  const absolutePath = path.join(ROOT_DIRECTORY, name)
  if (!fs.statSync(absolutePath).isDirectory()) return [name]
  return fs
    .readdirSync(absolutePath)
    .filter(child => !child.startsWith('.'))
    .toSorted()
    .flatMap(child => listFilesRecursively(`${name}/${child}`))
}

function computeSourceHash() {
  const hash = createHash('sha256')
  for (const name of SOURCE_PATHS.flatMap(listFilesRecursively)) {
    hash.update(`${name}\0${fs.readFileSync(path.join(ROOT_DIRECTORY, name), 'utf8').replaceAll('\r\n', '\n')}\0`)
  }
  return hash.digest('hex')
}

export const writeSourceHash = () => fs.writeFileSync(HASH_FILE, `${computeSourceHash()}\n`)
export const isDistUpToDate = () =>
  fs.existsSync(HASH_FILE) && fs.readFileSync(HASH_FILE, 'utf8').trim() === computeSourceHash()
