// Finds sessions in the DSH home, following the host's directory layout.

import fs from 'node:fs'
import path from 'node:path'
import type { StoredSession, SystemRequest } from '../generated/protocol.ts'
import { getLedgerDomain } from '../storage-domain.ts'

const escapeCharacter = (character: string) => `~${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`
const unescapeName = (name: string) =>
  name.replace(/~([0-9A-F]{4})/g, (_, hexCode) => String.fromCharCode(parseInt(hexCode, 16)))

/** Returns the name of the directory in which the host stores the sessions of `workingDirectory`. */
function encodeDirectoryName(workingDirectory: string): string {
  const encodedPath = workingDirectory
    .replace(/[/\\:]+/g, '-')
    .replace(/[^\w.-]/g, escapeCharacter)
    .replace(/^-+/, '')
  return `--${(encodedPath || 'root').slice(0, 251)}--`
}

export function findSessions(request: SystemRequest & { type: 'findSessions' }): StoredSession[] {
  const { dshHome, workingDirectory, sessionId } = request
  const toStoredSession = (id: string, modifiedAtMs: number) => ({
    id,
    modifiedAtMs,
    ledgerPath: path.join(dshHome, 'storages', getLedgerDomain(id), 'ledger', 'session.json'),
  })
  if (sessionId !== null) return [toStoredSession(sessionId, 0)]
  const sessionsDirectory = path.join(dshHome, 'sessions', encodeDirectoryName(workingDirectory))
  const entries = fs.readdirSync(sessionsDirectory, { withFileTypes: true }).filter(entry => entry.isDirectory())
  return entries.flatMap(({ name }) => {
    const logNames = fs.readdirSync(path.join(sessionsDirectory, name)).filter(fileName => fileName.includes('.jsonl'))
    const modificationTimes = logNames.map(logName => fs.statSync(path.join(sessionsDirectory, name, logName)).mtimeMs)
    return modificationTimes.length > 0 ? [toStoredSession(unescapeName(name), Math.max(...modificationTimes))] : []
  })
}
