// Defines the plugin's conversation nodes and the log events that create them.

import type { Advice, AdvisorMetadata } from '../generated/protocol.ts'
import type { SessionEvent } from '../host/api.ts'
import { getAdvisorMetadata } from '../host/metadata.ts'

export interface SessionNavigator {
  inspectCall?(callId: string): void
  openFile?(path: string, position?: object): void
}

/** The host passes these callbacks only to node components, but the panel and the turn summary need them too. */
export const navigatorsBySession = new Map<string, SessionNavigator>()

export interface ManualReviewData {
  commandId: string
  outcome?: { kind: string; text?: string }
}

interface NodeMatch<State> {
  key: string
  id: string
  state?: { seq: number; data: State }
  start?: { location: unknown }
}

function defineNode<State>(definition: {
  kind: string
  matchEvent(event: SessionEvent): { id: string; role: string } | null
  reduceState(event: SessionEvent, previousState?: State): State
  /** Returns whether the node stays visible when the turn's steps are collapsed. */
  isAlwaysVisible(state: State): boolean
}) {
  const { kind, matchEvent, reduceState, isAlwaysVisible } = definition
  return {
    kind,
    target: 'chat',
    match: matchEvent,
    start: (_: unknown, { event }: { event: SessionEvent }) => ({ seq: event.seq, data: reduceState(event) }),
    update: ({ state }: NodeMatch<State>, { event }: { event: SessionEvent }) =>
      state && { ...state, data: reduceState(event, state.data) },
    buildViewNode: ({ key, id, state, start }: NodeMatch<State>) =>
      state && start
        ? {
            key,
            id,
            kind,
            target: 'chat',
            data: state.data,
            anchorSeq: state.seq + 0.01,
            location: start.location,
            visibility: 'visible',
            ...(isAlwaysVisible(state.data) && { groupTree: 'turn' }),
          }
        : null,
  }
}

const createStartMatch = ({ seq }: SessionEvent) => ({ id: String(seq), role: 'start' })

/** Returns the advice in `event`. A manual review is excluded, because it is rendered at its command. */
function extractAdvice(event: SessionEvent): Advice | undefined {
  const isNotice = event.type === 'user/message' && event.data.source.kind === 'advisor'
  const metadata = (
    isNotice ? event.data.source.advisor : event.type === 'tool/result' && getAdvisorMetadata(event.data)
  ) as AdvisorMetadata | null
  const advice = metadata && typeof metadata === 'object' && 'advice' in metadata ? metadata.advice : undefined
  return event.surfaceOp === 'append' && advice?.trigger !== 'manual' ? advice : undefined
}

export const verdictNode = defineNode<Advice>({
  kind: 'advisor-verdict',
  matchEvent: event => (extractAdvice(event) ? createStartMatch(event) : null),
  reduceState: event => extractAdvice(event) as Advice,
  isAlwaysVisible: ({ verdict }) => verdict === 'revise' || verdict === 'stop',
})

export const manualReviewNode = defineNode<ManualReviewData>({
  kind: 'advisor-manual',
  matchEvent(event) {
    if (event.type === 'command/done') return { id: event.data.commandId, role: 'update' }
    return event.type === 'command/run' && event.data.name === 'advisor-manual'
      ? { id: event.data.commandId, role: 'start' }
      : null
  },
  reduceState: (event, previousState) =>
    event.type === 'command/done'
      ? { commandId: event.data.commandId, outcome: event.data }
      : (previousState ?? { commandId: event.type === 'command/run' ? event.data.commandId : '' }),
  isAlwaysVisible: () => true,
})

/** An invisible node that exists only to receive the `SessionNavigator` callbacks. */
export const anchorNode = defineNode<null>({
  kind: 'advisor-anchor',
  matchEvent: event => (event.type === 'turn/start' ? createStartMatch(event) : null),
  reduceState: () => null,
  isAlwaysVisible: () => true,
})
