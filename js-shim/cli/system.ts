// Executes the system requests of the CLI, which is implemented in the core.

import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { spawnSync } from 'cross-spawn'
import type { SystemRequest, SystemResponse } from '../generated/protocol.ts'
import { findSessions } from './sessions.ts'

const STDIN_FD = 0
const STDOUT_FD = 1
const LINE_FEED = 10
const MAX_PROCESS_OUTPUT_BYTES = 1 << 26

/** Calls `writeContents` on a temporary sibling path, then renames it to `targetPath` to hide partial writes. */
function writeAtomically(targetPath: string, writeContents: (temporaryPath: string) => void): void {
  const temporaryPath = path.join(path.dirname(targetPath), `.${randomUUID()}.tmp`)
  fs.mkdirSync(path.dirname(targetPath), { recursive: true, mode: 0o700 })
  try {
    writeContents(temporaryPath)
    fs.renameSync(temporaryPath, targetPath)
  } finally {
    fs.rmSync(temporaryPath, { recursive: true, force: true })
  }
}

function readLine(): string {
  const lineBytes: number[] = []
  const buffer = Buffer.alloc(1)
  while (fs.readSync(STDIN_FD, buffer) === 1 && buffer[0] !== LINE_FEED) lineBytes.push(...buffer)
  return Buffer.from(lineBytes).toString()
}

function executeRequest(request: SystemRequest): SystemResponse {
  switch (request.type) {
    case 'checkExists':
      return fs.existsSync(request.path) ? 'success' : 'notFound'
    case 'readFile':
      if (fs.statSync(request.path).size > request.maxBytes) {
        return { failure: `larger than ${request.maxBytes >> 20} MB` }
      }
      return { text: new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(request.path)) }
    case 'writeFile': {
      // Preserve the symlink and the permissions of an existing file.
      const existingStats = fs.statSync(request.path, { throwIfNoEntry: false })
      writeAtomically(existingStats ? fs.realpathSync(request.path) : request.path, temporaryPath => {
        fs.writeFileSync(temporaryPath, request.text, { flush: true, mode: 0o600 })
        if (existingStats) fs.chmodSync(temporaryPath, existingStats.mode)
      })
      return 'success'
    }
    case 'removePath':
      fs.rmSync(request.path, { recursive: true, force: true })
      return 'success'
    case 'listDirectory':
      return { entryNames: fs.readdirSync(request.path) }
    case 'copyEntries':
      writeAtomically(request.targetDirectory, temporaryPath => {
        const options = { recursive: true, dereference: true }
        for (const name of request.entryNames) {
          fs.cpSync(path.join(request.sourceDirectory, name), path.join(temporaryPath, name), options)
        }
        fs.rmSync(request.targetDirectory, { recursive: true, force: true })
      })
      return 'success'
    case 'runProcess': {
      const result = spawnSync(request.program, request.args, {
        env: { ...process.env, DSH_HOME: request.dshHome },
        encoding: 'utf8',
        stdio: ['ignore', 'pipe', 'pipe'],
        maxBuffer: MAX_PROCESS_OUTPUT_BYTES,
      })
      if (result.error) throw result.error
      return { processOutput: { exitCode: result.status ?? 255, stdout: result.stdout, stderr: result.stderr } }
    }
    case 'findSessions':
      return { sessions: findSessions(request) }
    case 'validateWasm':
      return WebAssembly.validate(fs.readFileSync(request.path)) ? 'success' : 'notFound'
    case 'printLine':
      console[request.isError ? 'error' : 'log'](request.text)
      return 'success'
    case 'readLine':
      fs.writeSync(STDOUT_FD, `${request.prompt} `)
      return { text: readLine() }
  }
}

/** Executes `request` and converts an exception to a response. `ENOENT` is a failure only for a copy or a write. */
export function handleRequest(request: SystemRequest): SystemResponse {
  try {
    return executeRequest(request)
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    const isWriteRequest = request.type === 'copyEntries' || request.type === 'writeFile'
    return code === 'ENOENT' && !isWriteRequest ? 'notFound' : { failure: message }
  }
}
