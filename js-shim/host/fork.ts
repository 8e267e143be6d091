// Finds the session that a fork was branched from.

import type { ParentSession } from '../generated/protocol.ts'
import type { Context, Session, SessionEvent } from './api.ts'
import { findLastEvent } from './log.ts'

/** Each stored candidate costs one read of its log. */
const MAX_STORED_CANDIDATES = 50

const lastViewTimes = new WeakMap<Session, number>()

/** Records that a browser displays `session` now. */
export const recordSessionView = (session: Session) => void lastViewTimes.set(session, performance.now())

export const isFork = (session: Session) => session.inheritedEventCount > 0 && session.header.origin !== 'subagent'

export async function findParent(ctx: Context, session: Session): Promise<ParentSession | null> {
  if (!isFork(session)) return null
  const id = session.header.parentSession ?? (await findSessionWithSameHistory(ctx, session))
  return id ? { id, turn: findLastEvent(session, 'turn/start', session.inheritedEventCount - 1)?.data.turn ?? 0 } : null
}

/**
 * Without a `parentSession` in the header, the parent is the older session that contains the last inherited message.
 * Its earlier forks contain that message too, so the session that a browser displayed last is preferred, and then the
 * oldest one.
 */
async function findSessionWithSameHistory(ctx: Context, fork: Session): Promise<string | undefined> {
  const message = findLastEvent(fork, 'user/message', fork.inheritedEventCount - 1)
  if (!message) return
  const isSameMessage = (event?: SessionEvent) => event?.type === 'user/message' && event.data.id === message.data.id
  const isCandidate = (header: Session['header']) =>
    header.id !== fork.id &&
    !header.origin &&
    header.cwd === fork.header.cwd &&
    header.createdAt <= fork.header.createdAt
  const getViewTime = (session: Session) => lastViewTimes.get(session) ?? 0

  const [loadedSession] = (ctx.get('agents')?.list() ?? [])
    .map(agent => agent.session)
    .filter(session => isCandidate(session.header) && isSameMessage(session.eventAt(message.seq)))
    .toSorted((a, b) => getViewTime(b) - getViewTime(a) || a.header.createdAt - b.header.createdAt)
  const query = ctx.get('sessionQuery')
  if (loadedSession || !query) return loadedSession?.id

  const storedHeaders = (await query.listSessions()).map(record => record.header).filter(isCandidate)
  // The session in which the message was written was created before it.
  const newestFirst = storedHeaders
    .filter(header => header.createdAt <= message.time)
    .toSorted((a, b) => b.createdAt - a.createdAt)
  for (const { id } of newestFirst.slice(0, MAX_STORED_CANDIDATES)) {
    using log = await query.observeSession(id).catch(() => undefined)
    if (isSameMessage(log?.events[message.seq])) return id
  }
}
