// Converts the core's notices to the host's message format.

import { randomUUID } from 'node:crypto'
import type { Notice } from '../generated/protocol.ts'
import type { Message } from './api.ts'

export function createNoticeMessage({ text, summary, metadata }: Notice): Message {
  const source = { kind: 'advisor', form: 'notice', summary, advisor: metadata }
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
}
