// Compiles the crate to WebAssembly, and installs the required tools if they are missing.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { CACHE_DIRECTORY, prependToPath, ROOT_DIRECTORY, runProgram, tryRunProgram } from './run.js'

const TARGET = 'wasm32-unknown-unknown'
/** conda-forge's latest Rust for `TARGET`. It is older than `rust-version`, so the build skips that check. */
const CONDA_RUST_VERSION = '1.96.0'
/** Above this limit the core traps and is restarted, instead of exhausting the host's memory. */
const MAX_MEMORY_BYTES = 512 << 20

/** Returns an environment whose Rust supports `TARGET`. If the installed Rust does not, uses conda-forge or rustup. */
function ensureToolchain() {
  const libraryDirectory = tryRunProgram('rustc', ['--print', 'target-libdir', '--target', TARGET])
  if (libraryDirectory && fs.existsSync(libraryDirectory)) return process.env
  const installDirectory = path.join(CACHE_DIRECTORY, 'rust')
  if (!fs.existsSync(path.join(installDirectory, 'lib', 'rustlib', TARGET))) {
    if (!tryRunProgram('micromamba', ['--version'])) {
      runProgram('rustup', ['target', 'add', TARGET])
      return process.env
    }
    const packages = [`rust=${CONDA_RUST_VERSION}`, `rust-std-${TARGET}=${CONDA_RUST_VERSION}`]
    runProgram('micromamba', ['create', '-qy', '-p', installDirectory, '-c', 'conda-forge', ...packages])
  }
  return prependToPath([path.join(installDirectory, 'bin'), path.join(installDirectory, 'Library', 'bin')])
}

/** Returns a `wasm-bindgen` executable with the same version as the crate in Cargo.lock. Installs it if necessary. */
function ensureBindgen() {
  const lockfile = fs.readFileSync(path.join(ROOT_DIRECTORY, 'Cargo.lock'), 'utf8')
  const [, version] = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(lockfile)
  const installDirectory = path.join(CACHE_DIRECTORY, 'bindgen')
  const cachedExecutable = path.join(installDirectory, 'bin', 'wasm-bindgen')
  const hasMatchingVersion = program => tryRunProgram(program, ['--version'])?.endsWith(` ${version}`)
  const executable = ['wasm-bindgen', cachedExecutable].find(hasMatchingVersion)
  if (executable) return executable
  const installOptions = ['--version', version, '--locked', '--bin', 'wasm-bindgen', '--root', installDirectory]
  runProgram('cargo', ['install', 'wasm-bindgen-cli', ...installOptions])
  return cachedExecutable
}

function listRustFlags() {
  // Panic messages contain source paths, which must not reveal the build machine's directories.
  const cargoHome = process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo')
  const registryDirectory = path.join(cargoHome, 'registry', 'src')
  const registryNames = fs.existsSync(registryDirectory) ? fs.readdirSync(registryDirectory) : []
  return [
    '-Ctarget-feature=+simd128',
    `-Clink-arg=--max-memory=${MAX_MEMORY_BYTES}`,
    `--remap-path-prefix=${cargoHome}=cargo`,
    `--remap-path-prefix=${ROOT_DIRECTORY}=`,
    ...registryNames.map(name => `--remap-path-prefix=${path.join(registryDirectory, name)}=crates`),
  ]
}

/** Runs `program` with inherited stdio, without blocking the event loop. Rejects unless its exit code is 0. */
async function runProgramAsync(program, args, env = process.env) {
  const [exitCode, signal] = await once(spawn(program, args, { cwd: ROOT_DIRECTORY, stdio: 'inherit', env }), 'close')
  if (exitCode !== 0) throw new Error(`${program} ${args.join(' ')}: ${signal ?? `exit code ${exitCode}`}`)
}

/** The glue copies ASCII one character at a time, which is faster than `TextEncoder` only for short strings. */
function patchStringEncoding(glueSource) {
  const asciiCheck = 'if (code > 0x7F) break;'
  if (!glueSource.includes(asciiCheck)) {
    throw new Error(`cannot patch string encoding: wasm-bindgen's glue does not contain \`${asciiCheck}\``)
  }
  return glueSource.replace(asciiCheck, 'if (code > 0x7F || len > 128) break;')
}

/** Writes `<moduleName>.wasm` to `outputDirectory`, and returns the source of its JavaScript glue. */
async function buildModule(moduleName, outputDirectory, { cargoEnv, bindgenExecutable }) {
  // Each module has a separate target directory, so concurrent builds do not contend for Cargo's build lock.
  const targetDirectory = path.join(ROOT_DIRECTORY, 'target', `wasm-${moduleName}`)
  const targetOptions = ['--lib', `--features=wasm-${moduleName}`, '--target', TARGET]
  const cargoArgs = ['build', '--quiet', '--release', '--locked', '--ignore-rust-version', ...targetOptions]
  await runProgramAsync('cargo', cargoArgs, { ...cargoEnv, CARGO_TARGET_DIR: targetDirectory })

  const compiledPath = path.join(targetDirectory, TARGET, 'release', 'dsh_advisor_rs.wasm')
  const bindgenOptions = ['--target', 'no-modules', '--no-typescript', '--out-dir', targetDirectory]
  await runProgramAsync(bindgenExecutable, [compiledPath, ...bindgenOptions, '--out-name', 'core'])

  const optimizerPath = path.join(ROOT_DIRECTORY, 'node_modules', 'binaryen', 'bin', 'wasm-opt')
  const inputPath = path.join(targetDirectory, 'core_bg.wasm')
  const outputPath = path.join(outputDirectory, `${moduleName}.wasm`)
  const debugFlag = process.env.KEEP_NAMES ? '--debuginfo' : '--strip-debug'
  await runProgramAsync(process.execPath, [
    optimizerPath,
    inputPath,
    '-Os',
    debugFlag,
    '--strip-producers',
    '-o',
    outputPath,
  ])
  return patchStringEncoding(fs.readFileSync(path.join(targetDirectory, 'core.js'), 'utf8'))
}

/** Builds `moduleNames` concurrently into `outputDirectory`, and returns their glue sources in the same order. */
export async function buildWasmModules(moduleNames, outputDirectory) {
  const tools = {
    cargoEnv: { ...ensureToolchain(), CARGO_ENCODED_RUSTFLAGS: listRustFlags().join('\x1f') },
    bindgenExecutable: ensureBindgen(),
  }
  const builds = moduleNames.map(moduleName => buildModule(moduleName, outputDirectory, tools))
  // Wait for every build before reporting a failure, so that no child process outlives the script.
  await Promise.allSettled(builds)
  return Promise.all(builds)
}
