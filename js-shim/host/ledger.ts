// Loads and stores a session's ledger.
//
// The host reads an entire storage domain once, when it is opened. Each session therefore has a separate domain that is
// open for one operation only: startup time and memory stay constant, and writes by other processes are visible.

import type { JsonValue } from '../generated/protocol.ts'
import { getLedgerDomain } from '../storage-domain.ts'
import type { Context, Table } from './api.ts'

/** The last queued operation, by domain name. The host allows only one open handle per domain. */
const pendingOperations = new Map<string, Promise<unknown>>()

function enqueueOperation<T>(
  ctx: Context,
  sessionId: string,
  operation: (table: Table) => T,
): Promise<Awaited<T> | undefined> {
  const storage = ctx.get('storageDomain')
  const domainName = getLedgerDomain(sessionId)
  const runOperation = async (): Promise<Awaited<T> | undefined> => {
    // The core checks the version inside the record, because the host would hide a record with an unexpected version.
    const tables = { ledger: { valueSchema: { parse: (value: unknown) => value } } }
    const domain = await storage?.open({ name: domainName, version: 1, layout: 'per-record', tables })
    try {
      return domain && (await operation(domain.table('ledger')))
    } finally {
      await domain?.close()
    }
  }
  const result = (pendingOperations.get(domainName) ?? Promise.resolve()).then(runOperation)
  const settled: Promise<unknown> = result
    .catch(() => {})
    .then(() => {
      if (pendingOperations.get(domainName) === settled) pendingOperations.delete(domainName)
    })
  pendingOperations.set(domainName, settled)
  return result
}

export async function loadLedger(ctx: Context, sessionId: string, key: string): Promise<JsonValue> {
  return (await enqueueOperation(ctx, sessionId, table => table.get(key))) ?? null
}

export async function storeLedger(ctx: Context, sessionId: string, key: string, record: string): Promise<void> {
  await enqueueOperation(ctx, sessionId, table => table.put(key, JSON.parse(record)))
}

export async function flushLedgers(): Promise<void> {
  await Promise.all(pendingOperations.values())
}
