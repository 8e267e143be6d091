// Connects one agent to its session in the core: sends events to the core and executes the resulting effects.

import { setImmediate as yieldToHost, setTimeout as sleep } from 'node:timers/promises'
import type { Effect, Event, Hook, Outcome, Reply, Request } from '../generated/protocol.ts'
import { getActivity, getAgentSetup } from './agent.ts'
import { type Agent, type Context, type Dispose, requireService } from './api.ts'
import type { Core } from './core.ts'
import { findRepositoryRoot, inspectPath, listDirectories, readFilePrefixes, statFiles } from './filesystem.ts'
import { findParent } from './fork.ts'
import { loadLedger, storeLedger } from './ledger.ts'
import { listPastCommands, readLog, readStep, readSubagentLog } from './log.ts'
import { callModel, getModelInfo, listModels, toHostError } from './model.ts'
import { createNoticeMessage } from './notice.ts'
import { defineTool } from './tools.ts'
import { findProgram, getSessionRoot, readFile, resolvePath, runProcess } from './workspace.ts'

type AgentConfig = Extract<Effect, { type: 'configureAgent' }>
/** `malformed` means that the core could not deserialize the event. */
type SendStatus = 'accepted' | 'malformed' | 'trapped'

let lastSessionKey = 0

export class SessionBridge {
  agentConfig: AgentConfig = { type: 'configureAgent', tools: [], policy: '', needsHooks: false }
  lastLedgerWrite: Promise<unknown> = Promise.resolve()
  readonly #ctx: Context
  readonly #core: Core
  /** `undefined` for the bridge that serves the settings card. */
  readonly #agent: Agent | undefined
  readonly #sessionKey = ++lastSessionKey
  #state: 'new' | 'open' | 'closed' = 'new'
  #lastHookId = 0
  readonly #pendingHooks = new Map<number, (reply: Reply) => void>()
  readonly #pendingRequests = new Map<number, AbortController>()
  readonly #toolDisposers: Dispose[] = []
  /** Log entries below this sequence number are read individually, to isolate one that the core failed to process. */
  #failedChunkEndSeq = 0
  readonly #skippedSeqs = new Set<number>()

  constructor(ctx: Context, core: Core, agent?: Agent) {
    this.#ctx = ctx
    this.#core = core
    this.#agent = agent
  }

  refreshAgentSetup(): void {
    this.sendEvent({ refresh: getAgentSetup(this.#ctx, this.#agent) })
  }

  /** Sends `hook` to the core and resolves to its reply, or to `pass` if the session closes or the core traps. */
  callHook(hook: Hook, signal?: AbortSignal): Promise<Reply> {
    if (signal?.aborted || this.#state === 'closed') return Promise.resolve({ type: 'pass' })
    const id = ++this.#lastHookId
    const cancelHook = () => this.sendEvent({ hookCancelled: id })
    return new Promise(resolve => {
      this.#pendingHooks.set(id, reply => {
        signal?.removeEventListener('abort', cancelHook)
        resolve(reply)
      })
      signal?.addEventListener('abort', cancelHook)
      const status = this.sendEvent({ hook: { id, logLength: this.#agent?.session.seq ?? 0, hook } })
      if (status === 'malformed') this.#executeEffect({ type: 'reply', id, reply: { type: 'pass' } })
    })
  }

  close(): void {
    if (this.#state === 'open') this.sendEvent('close')
    this.reset()
    this.#state = 'closed'
    this.#unregisterTools()
  }

  /** Aborts the pending requests and resolves the pending hooks with `pass`. The next event reopens the session. */
  reset(): void {
    this.#state = 'new'
    for (const controller of this.#pendingRequests.values()) controller.abort()
    for (const resolve of this.#pendingHooks.values()) resolve({ type: 'pass' })
    this.#pendingRequests.clear()
    this.#pendingHooks.clear()
  }

  sendEvent(event: Event): SendStatus {
    if (this.#state === 'closed') return 'accepted'
    if (this.#state === 'new') {
      this.#state = 'open'
      const openStatus = this.sendEvent(this.#createOpenEvent())
      if (openStatus !== 'accepted') {
        this.#state = 'new'
        return openStatus
      }
    }
    const effects = this.#core.handleEvent(this.#sessionKey, event)
    if (effects === undefined) return 'trapped'
    if (typeof effects === 'string') {
      this.#logWarning(`an event was dropped because the core cannot read it: ${effects}`)
      return 'malformed'
    }
    for (const effect of effects) {
      try {
        this.#executeEffect(effect)
      } catch (error) {
        this.#logWarning(error)
      }
    }
    return 'accepted'
  }

  #createOpenEvent(): Event {
    const session = this.#agent?.session
    return {
      open: {
        id: session?.id ?? '',
        workspaceRoot: session ? getSessionRoot(this.#ctx, session) : '',
        isSubagent: session?.header.origin === 'subagent',
        inheritedEventCount: session?.inheritedEventCount ?? 0,
        commands: session ? listPastCommands(session) : [],
        agent: getAgentSetup(this.#ctx, this.#agent),
      },
    }
  }

  #logWarning(message: unknown): void {
    this.#ctx.logger.warn('advisor: %s', message)
  }

  #unregisterTools(): void {
    for (const dispose of this.#toolDisposers.splice(0)) dispose()
  }

  #executeEffect(effect: Effect): void {
    const agent = this.#agent
    switch (effect.type) {
      case 'reply': {
        const resolve = this.#pendingHooks.get(effect.id)
        this.#pendingHooks.delete(effect.id)
        // An allowed step or tool call does not wait for a patrol's ledger write.
        if (effect.reply.type === 'pass' || effect.reply.type === 'enterStep') resolve?.(effect.reply)
        else void this.lastLedgerWrite.then(() => resolve?.(effect.reply))
        return
      }
      case 'sendRequest':
        void this.#handleRequest(effect.id, effect.request)
        return
      case 'abortRequest':
        this.#pendingRequests.get(effect.id)?.abort()
        this.#pendingRequests.delete(effect.id)
        return
      case 'storeLedger':
        if (!agent) return
        this.lastLedgerWrite = storeLedger(this.#ctx, agent.id, effect.key, effect.record)
          .then(
            () => null,
            error => toHostError(error).message,
          )
          .then(errorMessage => {
            if (this.#state === 'open') this.sendEvent({ ledgerStored: errorMessage })
          })
        return
      case 'configureAgent': {
        const hasSameTools = JSON.stringify(effect.tools) === JSON.stringify(this.agentConfig.tools)
        this.agentConfig = effect
        if (hasSameTools || !agent) return
        this.#unregisterTools()
        for (const spec of effect.tools) {
          const definition = defineTool(spec, (hook, signal) => this.callHook(hook, signal))
          this.#toolDisposers.push(requireService(agent.ctx, 'tools').register(definition))
        }
        return
      }
      case 'disarmGoal':
        if (agent) this.#ctx.get('goals')?.disarm(agent)
        return
      case 'wakeAgent':
        return agent?.steer(createNoticeMessage(effect.notice))
      case 'cancelTurn':
        return agent?.cancel({ kind: 'hook', reason: 'the user skipped a send-back' }, { keepInbox: true })
      case 'logWarning':
        return this.#logWarning(effect.message)
    }
  }

  /**
   * Executes `request` and sends its outcome to the core. A log chunk that the core rejects is retried entry by entry.
   */
  async #handleRequest(id: number, request: Request): Promise<void> {
    const controller = new AbortController()
    this.#pendingRequests.set(id, controller)
    const outcome = await this.#executeRequest(request, controller.signal).catch(error => ({
      failed: toHostError(error),
    }))
    if (controller.signal.aborted) return
    this.#pendingRequests.delete(id)
    const status = this.sendEvent({ requestCompleted: { id, outcome } })
    if (status === 'accepted') return
    if (request.type === 'readLog' && typeof outcome === 'object' && 'log' in outcome) {
      if (request.from < this.#failedChunkEndSeq) this.#skippedSeqs.add(request.from)
      else this.#failedChunkEndSeq = outcome.log.nextSeq
      if (status === 'malformed') return this.#handleRequest(id, request)
    } else if (status === 'malformed') {
      const error = toHostError("the host's answer could not be read")
      this.sendEvent({ requestCompleted: { id, outcome: { failed: error } } })
    }
  }

  async #executeRequest(request: Request, signal: AbortSignal): Promise<Outcome> {
    const ctx = this.#ctx
    const agent = this.#agent as Agent
    switch (request.type) {
      case 'readLog': {
        const { from, to } = request
        if (this.#skippedSeqs.has(from)) return { log: { entries: [], nextSeq: from + 1 } }
        const log = readLog(agent.session, from, from < this.#failedChunkEndSeq ? from + 1 : to)
        if (log.nextSeq < to) await yieldToHost()
        return { log }
      }
      case 'readSubagentLog':
        return { log: await readSubagentLog(ctx, request.id) }
      case 'readSteps':
        return { steps: request.seqs.map(seq => readStep(agent.session, seq)) }
      case 'loadLedger':
        return { ledger: await loadLedger(ctx, request.sessionId, request.key) }
      case 'findParent':
        return { parent: await findParent(ctx, agent.session) }
      case 'sleep':
        return sleep(request.ms, 'done' as const, { signal })
      case 'getModelInfo':
        return getModelInfo(ctx, request.route, signal)
      case 'getActivity':
        return { activity: getActivity(ctx, agent) }
      case 'listModels':
        return listModels(ctx)
      case 'callModel':
        return callModel(ctx, request, signal, phase => this.sendEvent({ streamProgress: phase }))
      case 'resolvePath':
        return resolvePath(ctx, getSessionRoot(ctx, agent.session), request.path)
      case 'readFile':
        return readFile(ctx, getSessionRoot(ctx, agent.session), request, signal)
      case 'inspectPath':
        return inspectPath(getSessionRoot(ctx, agent.session), request.path, request.maxBytes)
      case 'listDirectories':
        return listDirectories(getSessionRoot(ctx, agent.session), request.paths, request.maxEntries, signal)
      case 'statFiles':
        return statFiles(getSessionRoot(ctx, agent.session), request.paths, signal)
      case 'findRepositoryRoot':
        return findRepositoryRoot(getSessionRoot(ctx, agent.session), request.path)
      case 'readFilePrefixes':
        return readFilePrefixes(getSessionRoot(ctx, agent.session), request.files, signal)
      case 'findProgram':
        return findProgram(ctx, request.name, signal)
      case 'runProcess':
        return runProcess(ctx, getSessionRoot(ctx, agent.session), request, signal)
      case 'requestApproval': {
        const { tool: toolName, callId, reason } = request
        const decision = await requireService(ctx, 'approval').request({ agent, toolName, callId, reason, signal })
        return { approved: decision === 'allowed-once' }
      }
    }
  }
}
