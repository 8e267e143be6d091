// Caches the view of each open session. The chip polls for updates; the cards and the turn summary read the cache.

import { useEffect, useState, useSyncExternalStore } from 'react'
import type { HistoryView, Reply, View } from '../generated/protocol.ts'
import type { ActivityState } from '../host/remote.ts'
import { type Host, useExternalStore, useHost } from './context.tsx'

export interface CachedView extends View {
  history: HistoryView
  /** The arrival time, by the browser's clock. */
  receivedAtMs: number
}

export interface SessionProps {
  sessionId: string
  useProjection(key: 'advisorPulse'): ActivityState | undefined
}

const viewsBySession = new Map<string, CachedView>()
/** The number of mounted components that poll each session. */
const pollerCounts = new Map<string, number>()
const listeners = new Set<() => void>()

function subscribe(listener: () => void) {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

/** `selector` must return a reference into the view, not a copy, so that unrelated changes cause no render. */
export function useView<Selected>(sessionId: string, selector: (view: CachedView) => Selected): Selected | undefined {
  return useSyncExternalStore(subscribe, () => {
    const view = viewsBySession.get(sessionId)
    return view && selector(view)
  })
}

/**
 * Preserves the identity of each review that is unchanged since `previousHistory`, so that its card is not re-rendered.
 */
function reuseUnchangedReviews(history: HistoryView, previousHistory: HistoryView | undefined): HistoryView {
  if (!previousHistory || previousHistory === history) return history
  const reviews = history.reviews.map((review, index) => {
    const previousReview = previousHistory.reviews[index]
    return previousReview && JSON.stringify(previousReview) === JSON.stringify(review) ? previousReview : review
  })
  return { ...history, reviews }
}

/** Fetches and caches the view of `sessionId`. If `knownRevision` is set, waits for a different revision. */
export async function fetchView(host: Host, sessionId: string, knownRevision: number | null, signal?: AbortSignal) {
  const reply = await host.callRemote<Reply>('watch', { agentId: sessionId, knownRevision, lang: host.lang }, signal)
  if (signal?.aborted || reply.type !== 'view') return
  const previousHistory = viewsBySession.get(sessionId)?.history
  const history = reply.view.history ?? previousHistory
  if (!history) return
  viewsBySession.set(sessionId, {
    ...reply.view,
    history: reuseUnchangedReviews(history, previousHistory),
    receivedAtMs: Date.now(),
  })
  for (const listener of listeners) listener()
  return reply.view
}

/**
 * Fetches the view whenever the host signals a change, and long-polls while the session is busy. Returns the last
 * error.
 */
export function useViewPolling({ sessionId, useProjection }: SessionProps): string | undefined {
  const host = useHost()
  const [error, setError] = useState<string>()
  const activity = useProjection('advisorPulse')
  const { revision: configRevision } = useExternalStore(host.ctx.configForms.get('advisor'))
  const activitySeq = activity?.seq
  const isHostBusy = Boolean(activity?.turn || activity?.command)

  useEffect(() => {
    const controller = new AbortController()
    const pollView = async (knownRevision: number | null): Promise<void> => {
      const view = await fetchView(host, sessionId, knownRevision, controller.signal)
      if (view && (isHostBusy || view.isBusy)) return pollView(view.revision)
    }
    // After a failure, the host's next change notification restarts the polling.
    setError(undefined)
    pollView(null).catch((failure: Error) => {
      if (!controller.signal.aborted) setError(failure.message)
    })
    return () => controller.abort()
  }, [host, sessionId, activitySeq, isHostBusy, configRevision])

  useEffect(() => {
    pollerCounts.set(sessionId, (pollerCounts.get(sessionId) ?? 0) + 1)
    return () => {
      const remainingCount = (pollerCounts.get(sessionId) ?? 0) - 1
      pollerCounts.set(sessionId, remainingCount)
      if (remainingCount === 0) viewsBySession.delete(sessionId)
    }
  }, [sessionId])
  return error
}
