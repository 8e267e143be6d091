// Registers the core's slash commands with the host.

import { isDeepStrictEqual } from 'node:util'
import type { ConfigUpdate } from '../generated/protocol.ts'
import type { Agent, Context, Dispose } from './api.ts'
import { truncateText } from './log.ts'
import type { SessionRegistry } from './session-registry.ts'
import { INTERRUPTED_MESSAGE } from './tools.ts'

interface CommandInvocation {
  agent: Agent
  commandId: string
  rawInput: string
  signal: AbortSignal
}

/** Returns a function that replaces the registered commands with those of a `ConfigUpdate`. */
export function createCommandUpdater(rootCtx: Context, registry: SessionRegistry): (update: ConfigUpdate) => void {
  let latestUpdate: ConfigUpdate | undefined
  let registerCommands: (() => Promise<void>) | undefined

  rootCtx.inject(['commands'], ctx => {
    const disposers: Dispose[] = []
    registerCommands = async () => {
      // Registering a duplicate name throws, which would fail the legacy plugin's row if it registered second.
      if (latestUpdate?.defersRegistration) await ctx.get('loader')?.await()
      for (const dispose of disposers.splice(0)) dispose()
      for (const { name, description, hint } of latestUpdate?.commands ?? []) {
        const handler = async ({ agent, commandId, rawInput, signal }: CommandInvocation) => {
          const reply = await registry
            .getOrCreateBridge(agent)
            .callHook({ executeCommand: { id: commandId, name, input: truncateText(rawInput) } }, signal)
          if (reply.type !== 'commandResult') return { kind: 'error', text: INTERRUPTED_MESSAGE }
          return { kind: reply.isSuccess ? 'success' : 'error', text: reply.text }
        }
        try {
          disposers.push(ctx.commands.register({ name, description, input: { hint }, handler }))
        } catch (error) {
          ctx.logger.warn('advisor: %s', error)
        }
      }
    }
    void registerCommands()
  })

  return update => {
    // Skip redundant registrations, because each one makes every open page refetch the command list.
    const hasSameCommands = isDeepStrictEqual(update.commands, latestUpdate?.commands)
    if (hasSameCommands && update.defersRegistration === latestUpdate?.defersRegistration) return
    latestUpdate = update
    void registerCommands?.()
  }
}
