// Maintains a `SessionBridge` for every loaded agent, and forwards profile changes to the core.

import type { ConfigUpdate, JsonValue } from '../generated/protocol.ts'
import { getSystemLanguage } from '../language.ts'
import { type Agent, type Context, listAgents, type Session } from './api.ts'
import type { Capabilities } from './capabilities.ts'
import { Core } from './core.ts'
import { findParent, isFork } from './fork.ts'
import { flushLedgers } from './ledger.ts'
import { readCommandsAfterFork } from './log.ts'
import { getSelectedLanguage, listEnabledRows, listPackageNames } from './rows.ts'
import { SessionBridge } from './session-bridge.ts'

export class SessionRegistry {
  readonly core: Core
  /** Handles the hooks that are not associated with a session. */
  readonly sessionlessBridge: SessionBridge
  readonly #ctx: Context
  readonly #capabilities: Capabilities
  readonly #bridges = new Map<string, SessionBridge>()

  /** By session id, the tasks that must complete before the session's next step and before DSH exits. */
  readonly #pendingTasks = new Map<string, Promise<unknown>>()

  constructor(ctx: Context, capabilities: Capabilities) {
    this.#ctx = ctx
    this.#capabilities = capabilities
    this.core = new Core(error => {
      ctx.logger.warn('advisor: the core trapped and will be restarted: %s', error)
      for (const bridge of this.#listBridges()) bridge.reset()
    })
    this.sessionlessBridge = new SessionBridge(ctx, this.core)
    ctx.on('agent/created', ({ agent, source }) => {
      this.getOrCreateBridge(agent)
      if (source === 'startup' && isFork(agent.session)) this.#trackTask(agent.id, this.#replayParentCommands(agent))
    })
    // Headless DSH flushes and exits as soon as a turn ends, and disposes its storage concurrently with the plugin.
    ctx.on('session/flush', ({ id }) => this.waitForPendingTasks(id))
    ctx.on('agent/disposed', ({ agent }) => {
      const bridge = this.#bridges.get(agent.id)
      this.#bridges.delete(agent.id)
      const closeTask = Promise.resolve(this.waitForPendingTasks(agent.id)).then(() => bridge?.close())
      this.#trackTask(agent.id, closeTask)
    })
    ctx.effect(() => async () => {
      await Promise.all(this.#pendingTasks.values())
      for (const bridge of this.#listBridges()) bridge.close()
      return flushLedgers()
    })
  }

  #listBridges(): SessionBridge[] {
    return [this.sessionlessBridge, ...this.#bridges.values()]
  }

  #trackTask(sessionId: string, task: Promise<unknown>): void {
    const allTasks: Promise<unknown> = Promise.all([this.waitForPendingTasks(sessionId), task])
      .catch(error => this.#ctx.logger.warn('advisor: %s', error))
      .then(() => {
        if (this.#pendingTasks.get(sessionId) === allTasks) this.#pendingTasks.delete(sessionId)
      })
    this.#pendingTasks.set(sessionId, allTasks)
  }

  waitForPendingTasks(sessionId: string): Promise<unknown> | undefined {
    return this.#pendingTasks.get(sessionId)
  }

  async #replayParentCommands(agent: Agent): Promise<void> {
    const parent = await findParent(this.#ctx, agent.session)
    if (!parent) return
    const commands = await readCommandsAfterFork(this.#ctx, parent.id, agent.session.inheritedEventCount)
    const reply = await this.getOrCreateBridge(agent).callHook({ forked: { commands } })
    if (reply.type !== 'runCommands') return
    for (const line of reply.lines)
      await this.#ctx.get('commands')?.execute(agent, line, [], new AbortController().signal)
  }

  handleTurnEnd({ id: sessionId, header }: Session, turnEnded: { turn: number; wasCancelled: boolean }): void {
    const bridge = this.#bridges.get(sessionId)
    if (!bridge || header.origin === 'subagent') return
    if (turnEnded.wasCancelled) bridge.sendEvent('userCancelled')
    const task = bridge
      .callHook({ turnEnded })
      .then(reply => {
        if (reply.type === 'print') console.error(reply.text)
      })
      .then(() => bridge.lastLedgerWrite)
    this.#trackTask(sessionId, task)
  }

  getOrCreateBridge(agent: Agent): SessionBridge {
    const existingBridge = this.#bridges.get(agent.id)
    if (existingBridge) return existingBridge
    const bridge = new SessionBridge(this.#ctx, this.core, agent)
    this.#bridges.set(agent.id, bridge)
    this.#capabilities.checkAgent(agent)
    this.refreshSession(agent.id)
    return bridge
  }

  /** Returns the bridge of `sessionId` if the core needs that session's hooks. */
  findMonitoredBridge(sessionId: string): SessionBridge | undefined {
    const bridge = this.#bridges.get(sessionId)
    return bridge?.agentConfig.needsHooks ? bridge : undefined
  }

  /** Returns the bridge of a subagent's nearest monitored ancestor session, at any nesting depth. */
  findMonitoredAncestor({ session: { header } }: Agent): SessionBridge | undefined {
    if (header.origin !== 'subagent') return
    const parent = listAgents(this.#ctx).find(({ id }) => id === header.parentSession)
    return parent && (this.findMonitoredBridge(parent.id) ?? this.findMonitoredAncestor(parent))
  }

  refreshSession(sessionId: string): void {
    try {
      this.#bridges.get(sessionId)?.refreshAgentSetup()
    } catch (error) {
      this.#ctx.logger.warn('advisor: %s', error)
    }
  }

  /** Returns `undefined` if neither `config` nor the profile has changed. */
  applyConfig(config: JsonValue): ConfigUpdate | undefined {
    const rows = listEnabledRows(this.#ctx)
    const update = this.core.applyConfig({
      config,
      packages: listPackageNames(rows),
      missingCapabilities: this.#capabilities.listMissing(),
      lang: getSelectedLanguage(rows),
      systemLang: getSystemLanguage(),
    })
    if (!update) return
    if (update.warning) {
      this.#ctx.logger.warn('advisor: %s', update.warning)
      // No profile displays the host's log, and a headless profile has no settings card either.
      console.error(`dsh-advisor-rs: ${update.warning}`)
    }
    for (const sessionId of this.#bridges.keys()) this.refreshSession(sessionId)
    for (const agent of listAgents(this.#ctx)) this.getOrCreateBridge(agent)
    return update
  }
}
