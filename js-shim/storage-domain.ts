import { createHash } from 'node:crypto'

/** Returns the name of the host's storage domain that contains the ledger of `sessionId`. */
export const getLedgerDomain = (sessionId: string) =>
  `advisor_${createHash('sha256').update(sessionId).digest('hex').slice(0, 24)}`
