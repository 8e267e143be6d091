// Reads the session's log for the core. Log events are converted to `LogEntry` values here.

import { convertDirectoryChange, convertSystemMessage } from '../compat.ts'
import type { LogEntry, LoggedStep, Outcome, PastCommand, ToolResult } from '../generated/protocol.ts'
import {
  type ContentBlock,
  type Context,
  requireService,
  type ResultData,
  type Session,
  type SessionEvent,
} from './api.ts'
import { DENIAL_ERROR_NAME, getAdvisorMetadata } from './metadata.ts'

/** The approximate size limit of one read, so that a long log does not block the host's event loop. */
const MAX_CHUNK_CHARS = 160 * 1024
/** Starts small and grows, because the core's functions are compiled lazily on first use. */
let chunkChars = 512
/** Longer text is truncated to its head and tail with an omission marker, so that it does not block the host. */
const MAX_TEXT_CHARS = 128_000
const MAX_SUBAGENT_LOG_CHARS = 8 * 1024 * 1024

type EventGetter = (seq: number) => SessionEvent | undefined
type LogChunk = Extract<Outcome, { log: unknown }>['log']

/** `eventAt` is deprecated, but every alternative in the host copies the entire log. */
function getEvent(session: Session, seq: number): SessionEvent | undefined {
  return session.eventAt?.(seq)
}

export function truncateText(text: string): string {
  if (text.length <= MAX_TEXT_CHARS) return text
  // Truncate at line boundaries, because the redactor would not recognize a partial secret.
  const head = text.slice(0, text.lastIndexOf('\n', MAX_TEXT_CHARS / 2) + 1)
  const tail = text.slice(text.indexOf('\n', text.length - MAX_TEXT_CHARS / 2) >>> 0)
  return `${head}[… ${text.length - head.length - tail.length} characters cut …]${tail}`
}

/** Truncates the long strings inside the tool arguments `json`, so that the result is still parseable. */
export function truncateArguments(json: string): string {
  if (json.length <= MAX_TEXT_CHARS) return json
  try {
    const truncatedJson = JSON.stringify(
      JSON.parse(json, (_, value: unknown) => (typeof value === 'string' ? truncateText(value) : value)),
    )
    return truncatedJson.length <= MAX_TEXT_CHARS * 4 ? truncatedJson : truncateText(truncatedJson)
  } catch {
    return truncateText(json)
  }
}

const extractText = (blocks: ContentBlock[]) =>
  truncateText(
    blocks
      .filter(block => block.type === 'text')
      .map(block => block.text)
      .join('\n'),
  )

const listAttachmentNames = (blocks: ContentBlock[]) =>
  blocks.filter(block => block.attachment).map(block => block.attachment?.name ?? block.type)

function convertToolResult(id: string, content: ContentBlock[], isError: boolean, data: ResultData): ToolResult {
  const { path, cwd, operation, diffs } = data.meta ?? {}
  // Only an `update` needs hunks: the arguments of an edit already describe its change.
  const hunks = operation === 'update' && Array.isArray(diffs) ? diffs : []
  return {
    id,
    text: extractText(content),
    attachments: listAttachmentNames(content),
    isError,
    path: typeof path === 'string' ? path : null,
    cwd: typeof cwd === 'string' ? cwd : null,
    created: operation === undefined ? null : operation === 'create',
    hunks: hunks.map(hunk => [truncateText(String(hunk?.oldText ?? '')), truncateText(String(hunk?.newText ?? ''))]),
    diffPaths: Array.isArray(diffs) ? [...new Set(diffs.map(diff => String(diff?.path ?? '')))] : [],
    wasDenied: data.error?.name === DENIAL_ERROR_NAME,
    metadata: getAdvisorMetadata(data),
  }
}

function convertEvent(event: SessionEvent): LogEntry | undefined {
  // Compaction and pruning rewrite the working model's context. The core reads only the original events.
  if (event.surfaceOp !== undefined && event.surfaceOp !== 'append' && event.type !== 'system/message') return
  switch (event.type) {
    case 'turn/start':
      return { turnStart: event.data.turn }
    case 'turn/end':
      return { turnEnd: event.data.reason.kind === 'completed' }
    case 'subagent/catalog':
      return { subagent: event.data.childId }
    case 'system/message':
      return convertSystemMessage(event.data.message, truncateText)
    case 'request/header':
      return { tools: event.data.header.tools?.map(tool => tool.name) ?? [] }
    case 'goal/change':
      return event.data.goal && { goal: event.data.goal.objective }
    case 'user/message': {
      const { source, content } = event.data
      const metadata = source.advisor ?? null
      return {
        message: {
          source: source.kind,
          text: extractText(content),
          attachments: listAttachmentNames(content),
          metadata,
        },
      }
    }
    case 'assistant/message': {
      const { content } = event.data.message
      const calls = content
        .filter(block => block.type === 'tool-call')
        .map(call => ({ id: call.id ?? '', name: call.name ?? '', arguments: truncateArguments(call.arguments ?? '') }))
      return { assistant: { text: extractText(content), calls } }
    }
    case 'tool/result': {
      const { toolCallId = '', content, isError = false } = event.data.message
      return { result: convertToolResult(toolCallId, content, isError, event.data) }
    }
    case 'tool/ptc-dispatch': {
      const { subCallId: id, name, content, isError } = event.data
      const call = { id, name, arguments: truncateArguments(JSON.stringify(event.data.arguments ?? {})) }
      return { nestedCall: [call, convertToolResult(id, content, isError, event.data)] }
    }
    default:
      return convertDirectoryChange(event)
  }
}

function estimateSize(value: unknown): number {
  if (typeof value === 'string') return value.length
  let size = 32
  if (typeof value === 'object') for (const key in value) size += estimateSize((value as Record<string, unknown>)[key])
  return size
}

function collectEntries(getEventAt: EventGetter, fromSeq: number, toSeq: number, maxChars: number): LogChunk {
  const entries: [number, LogEntry][] = []
  let nextSeq = fromSeq
  for (let size = 0; nextSeq < toSeq && size < maxChars; nextSeq++) {
    const event = getEventAt(nextSeq)
    const entry = event && convertEvent(event)
    if (!entry) continue
    entries.push([nextSeq, entry])
    size += estimateSize(entry)
  }
  return { entries, nextSeq }
}

/** Reads the entries from `fromSeq` up to `toSeq` (exclusive), or fewer if they exceed the chunk size. */
export function readLog(session: Session, fromSeq: number, toSeq: number): LogChunk {
  const log = collectEntries(seq => getEvent(session, seq), fromSeq, toSeq, chunkChars)
  if (log.nextSeq < toSeq) chunkChars = Math.min(MAX_CHUNK_CHARS, chunkChars * 1.25)
  return log
}

/** Reads a subagent's non-inherited entries up to `MAX_SUBAGENT_LOG_CHARS`, even if it is no longer loaded. */
export async function readSubagentLog(ctx: Context, id: string): Promise<LogChunk> {
  const log = await requireService(ctx, 'sessionQuery').observeSession(id)
  try {
    return collectEntries(seq => log.events[seq], log.inheritedEventCount, log.events.length, MAX_SUBAGENT_LOG_CHARS)
  } finally {
    log[Symbol.dispose]()
  }
}

/** Returns the successful `/advisor` commands from `fromSeq` up to `toSeq` (exclusive). */
function collectCommands(getEventAt: EventGetter, fromSeq: number, toSeq: number): PastCommand[] {
  const pendingInputs = new Map<string, string>()
  const commands: PastCommand[] = []
  for (let seq = fromSeq; seq < toSeq; seq++) {
    const event = getEventAt(seq)
    if (event?.type === 'command/run') {
      pendingInputs.delete(event.data.commandId)
      if (event.data.name === 'advisor') pendingInputs.set(event.data.commandId, event.data.args ?? '')
    } else if (event?.type === 'command/done' && event.data.kind === 'success') {
      const input = pendingInputs.get(event.data.commandId)
      if (input !== undefined) commands.push({ input, output: event.data.text?.slice(0, 16) ?? '' })
    }
  }
  return commands
}

export const listPastCommands = (session: Session) => collectCommands(seq => getEvent(session, seq), 0, session.seq)

/** Returns the last event of `type` at or before `seq`. */
export function findLastEvent<Type extends SessionEvent['type']>(session: Session, type: Type, seq: number) {
  while (seq >= 0 && getEvent(session, seq)?.type !== type) seq--
  return seq < 0 ? undefined : (getEvent(session, seq) as Extract<SessionEvent, { type: Type }>)
}

/** Returns the successful `/advisor` commands that the session `parentId` ran from the fork point `fromSeq` on. */
export async function readCommandsAfterFork(ctx: Context, parentId: string, fromSeq: number): Promise<PastCommand[]> {
  const log = await requireService(ctx, 'sessionQuery').observeSession(parentId)
  try {
    return collectCommands(seq => log.events[seq], fromSeq, log.events.length)
  } finally {
    log[Symbol.dispose]()
  }
}

/** Reads the step at `seq`. A nested call gets the id of its root call, because the UI opens it through that call. */
export function readStep(session: Session, seq: number): LoggedStep | null {
  const event = getEvent(session, seq)
  const message = findLastEvent(session, 'assistant/message', seq)
  const entry = event && convertEvent(event)
  if (!message || !entry) return null
  let call: LoggedStep['call'] = null
  if ('assistant' in entry) {
    call = entry.assistant.calls[0] ?? null
  } else if (event.type === 'tool/ptc-dispatch' && 'nestedCall' in entry) {
    call = { ...entry.nestedCall[0], id: event.data.rootCallId }
  }
  return { turn: message.data.turn ?? 0, step: message.data.step ?? 0, call }
}
