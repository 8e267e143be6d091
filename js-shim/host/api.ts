// The subset of DSH's API that the shim uses.

import type { JsonValue } from '../generated/protocol.ts'

export type Dispose = () => unknown

export interface ContentBlock {
  type: string
  text?: string
  id?: string
  name?: string
  arguments?: string
  attachment?: { name?: string }
}

export interface Message {
  id: string
  role: string
  content: ContentBlock[]
  source: {
    kind: string
    advisor?: JsonValue
    reset?: boolean
    sections?: { name: string; order?: number; contentIndex?: number }[]
  }
  toolCallId?: string
  isError?: boolean
}

export interface ResultData {
  meta?: {
    path?: unknown
    cwd?: unknown
    operation?: unknown
    diffs?: unknown
    advisor?: JsonValue
  } | null
  error?: { name: string; reason?: string }
}

export type SessionEvent = { seq: number; time: number; surfaceOp?: unknown } & (
  | { type: 'turn/start'; data: { turn: number } }
  | { type: 'turn/end'; data: { turn: number; reason: { kind: string } } }
  | { type: 'user/message'; data: Message }
  | { type: 'system/message'; data: { message: Message } }
  | { type: 'assistant/message'; data: { turn: number; step: number; message: Message } }
  | { type: 'tool/result'; data: ResultData & { message: Message } }
  | {
      type: 'tool/ptc-dispatch'
      data: ResultData & {
        rootCallId: string
        subCallId: string
        name: string
        arguments: unknown
        content: ContentBlock[]
        isError: boolean
      }
    }
  | { type: 'request/header'; data: { header: { tools?: { name: string }[] } } }
  | { type: 'working-directory/change' | 'workspace-root/change'; data: { cwd: string; host?: { cwd: string } } }
  | { type: 'subagent/catalog'; data: { childId: string } }
  | { type: 'goal/change'; data: { goal?: { objective: string } } }
  | { type: 'command/run'; data: { commandId: string; name: string; args?: string } }
  | { type: 'command/done'; data: { commandId: string; kind: string; text?: string } }
  | { type: 'agent-preset/selected'; data: unknown }
)

interface ModelSelection {
  provider?: string
  model?: string
  reasoningEffort?: string
}

export interface Session {
  id: string
  seq: number
  inheritedEventCount: number
  header: { id: string; createdAt: number; cwd?: string; origin?: string; parentSession?: string }
  eventAt(seq: number): SessionEvent | undefined
  requestHeader(): { config: ModelSelection; tools?: { name: string }[] } | undefined
}

export interface Agent {
  id: string
  status: string
  session: Session
  options: ModelSelection
  ctx: Context
  steer(message: Message): void
  cancel(cause: { kind: 'hook'; reason: string }, options: { keepInbox: boolean }): void
}

export interface ToolExecution {
  callId: string
  name: string
  arguments: unknown
  agent?: Agent
  parent?: unknown
  signal: AbortSignal
}

export type StreamChunk =
  | { type: 'block-end'; index: number; block: JsonValue }
  | {
      type: 'usage'
      usage: { inputTokens: number; outputTokens: number; cacheReadTokens?: number; cacheWriteTokens?: number }
    }
  | { type: 'finish'; reason: { kind: string; failure?: RawHostError }; replayState?: JsonValue }
  | { type: 'block-start' | 'text-delta' | 'reasoning-delta' | 'tool-call-delta' }

export interface RawHostError {
  code?: unknown
  message?: unknown
  providerRetryAfterMs?: number
}

export interface Row {
  id?: string
  name?: string
  disabled?: unknown
  config?:
    | {
        id?: unknown
        preference?: unknown
        default?: unknown
        selectedDefault?: unknown
        provider?: unknown
        plugins?: Row[]
      }
    | Row[]
    | null
}

type FileTarget = object

export interface Table {
  get(key: string): JsonValue | undefined
  put(key: string, value: unknown): Promise<void>
}

export interface Services {
  agents: { list(): Agent[]; get(id: string): Agent | undefined }
  tools: { register(definition: object): Dispose }
  systemPrompt: { section(section: object): Dispose }
  commands: {
    register(definition: object): Dispose
    execute(agent: Agent, line: string, attachments: [], signal: AbortSignal): Promise<unknown>
  }
  llm: {
    stream(options: object): AsyncIterable<StreamChunk>
    listProviders(): { id: string; name?: string }[]
    listModels(provider: string): Promise<{ id: string; name?: string; description?: string }[]>
    resolveModelInfo(
      provider: string,
      model: string,
      signal: AbortSignal,
    ): Promise<{
      context?: { contextWindow: number }
      reasoning?: { efforts: { id: string }[] }
      defaultMaxTokens?: number
    }>
  }
  loader: { entries(): Iterable<{ disabled: boolean; options: Row }>; await(): Promise<void> }
  profileContext: { dir: string; home: string; patchPath: string; overlays?: Row[]; overlayPaths?: string[] }
  hmr: {
    executing: { exit(operation: () => void): void }
    runExclusive<T>(operation: () => Promise<T>): Promise<T>
    reconcileProfile(): Promise<unknown>
  }
  agentPresets: { register(preset: object): Promise<Dispose>; composedPreset(ctx: Context): string | undefined }
  sessionProjections: {
    register(projection: object): Dispose
    stateOf?(session: Session, key: 'plan'): { active: boolean } | undefined
  }
  goals: { get(agent: Agent): { phase: string; activation: string } | undefined; disarm(agent: Agent): unknown }
  approval: { request(request: object): Promise<string> }
  workingDirectory: { get(session: Session): string | undefined }
  sandboxPolicy: { resolve(scope: { session: Session }): { workspaceRoot?: string } }
  storageDomain: { open(spec: object): Promise<{ table(name: string): Table; close(): Promise<void> }> }
  fs: {
    resolve(path: string, options?: { cwd: string }): Promise<FileTarget>
    contains(parent: FileTarget, child: FileTarget): boolean
    processPath(target: FileTarget): string
    readBytes(target: FileTarget, signal: AbortSignal, maxBytes: number): Promise<Uint8Array>
  }
  sessionQuery: {
    listSessions(): Promise<{ header: Session['header'] }[]>
    observeSession(id: string): Promise<{ events: SessionEvent[]; inheritedEventCount: number } & Disposable>
  }
  subprocess: {
    resolveExecutable(name: string, env: undefined, signal: AbortSignal): Promise<string>
    spawn(spec: object): { done: Promise<{ exitCode: number | null }>; stdout: AsyncIterable<Uint8Array> }
  }
}

export type StepDecision = { kind: 'reject' } | { kind: 'enter'; messages: Message[] }
export type CallDecision = { kind: string; reason?: string; info?: object }

interface Events {
  'agent/created'(event: { agent: Agent; source: string }): void
  'agent/disposed'(event: { agent: Agent }): void
  'agent/inbox/inserted'(event: { agent: Agent; message: Message }): void
  'agent/pre-step'(
    event: { agent: Agent; signal: AbortSignal },
    next: () => Promise<StepDecision>,
  ): Promise<StepDecision>
  'agent/turn-stopping'(event: { agent: Agent; signal: AbortSignal }): Promise<void>
  'tools/pre-execute'(execution: ToolExecution, next: () => Promise<CallDecision>): Promise<CallDecision>
  'session/event'(session: Session, event: SessionEvent): void
  'session/flush'(session: Session): Promise<unknown> | undefined
  'loader/volatile-update'(): void
  'app-boot/config-reload'(): void
}

export interface Context extends Services {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  inject(names: string[], apply: (ctx: Context) => unknown): void
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): Dispose
  effect(setup: () => Dispose): void
  logger: { warn(format: string, value: unknown): void }
}

/** Returns the service `name`. Throws if the profile lacks it, which fails only the current request. */
export function requireService<Name extends keyof Services>(ctx: Context, name: Name): Services[Name] {
  const service = ctx.get(name)
  if (!service) throw new Error(`this profile has no ${name} service`)
  return service
}

export const listAgents = (ctx: Context) => ctx.get('agents')?.list?.() ?? []
