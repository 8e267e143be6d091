// Tracks the required services, methods and events that the host lacks, and records them for `doctor`.

import fs from 'node:fs'
import path from 'node:path'
import { listMissingAgentMethods, listMissingEvents, listMissingServices } from '../compat.ts'
import type { Agent, Context, Session, SessionEvent } from './api.ts'

/** Relative to the profile directory. `src/cli/doctor.rs` reads it. */
const REPORT_FILE_NAME = 'advisor-missing-capabilities.txt'

export class Capabilities {
  readonly #ctx: Context
  readonly #onChange: () => void
  readonly #missingFromAgents = new Set<string>()
  #missingServices: string[] = []
  #missingEvents: string[] = []
  /** The hooks and log events that have occurred in any session. */
  readonly #observedNames = new Set<string>()
  /** The sessions whose turn started while the plugin was loaded. */
  readonly #observedSessions = new WeakSet<Session>()
  #reportedNames: string | undefined

  constructor(ctx: Context, onChange: () => void) {
    this.#ctx = ctx
    this.#onChange = onChange
  }

  listMissing(): string[] {
    return [...this.#missingServices, ...this.#missingFromAgents, ...this.#missingEvents]
  }

  /** Must be called after the loader has settled, because services start in any order. */
  checkServices(): void {
    this.#missingServices = listMissingServices(this.#ctx)
    this.#reportChanges()
  }

  checkAgent(agent: Agent): void {
    const names = listMissingAgentMethods(agent)
    for (const name of names) this.#missingFromAgents.add(name)
    if (names.length > 0) this.#reportChanges()
  }

  recordHook(name: string): void {
    this.#observedNames.add(name)
  }

  recordLogEvent(session: Session, event: SessionEvent): void {
    this.#observedNames.add(event.type)
    if (event.type === 'turn/start') this.#observedSessions.add(session)
    if (event.type === 'tool/result' && !event.data.message?.isError) this.#observedNames.add('tool/result:success')
    if (event.type === 'turn/end' && event.data.reason.kind === 'completed' && this.#observedSessions.has(session)) {
      this.#missingEvents = listMissingEvents(this.#observedNames)
      this.#reportChanges()
    }
  }

  #reportChanges(): void {
    const names = this.listMissing().join(', ')
    if (names === this.#reportedNames) return
    this.#reportedNames = names
    this.#onChange()
    const directory = this.#ctx.get('profileContext')?.dir
    if (!directory) return
    // Synchronous, because headless DSH exits right after the turn that reveals a missing hook.
    try {
      if (names) fs.writeFileSync(path.join(directory, REPORT_FILE_NAME), `${names}\n`)
      else fs.rmSync(path.join(directory, REPORT_FILE_NAME), { force: true })
    } catch (error) {
      this.#ctx.logger.warn('advisor: %s', error)
    }
  }
}
