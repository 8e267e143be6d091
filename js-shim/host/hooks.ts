// Forwards the host's hooks to the core, and converts the core's replies to the host's decisions.

import type { Hook, Reply } from '../generated/protocol.ts'
import type { Agent, Context } from './api.ts'
import type { Capabilities } from './capabilities.ts'
import { DENIAL_ERROR_NAME } from './metadata.ts'
import { createNoticeMessage } from './notice.ts'
import type { SessionRegistry } from './session-registry.ts'
import { convertExecution } from './tools.ts'

export function registerHooks(ctx: Context, registry: SessionRegistry, capabilities: Capabilities): void {
  /**
   * Calls a hook on the session of `agent`, or else on its monitored ancestor if `createSubagentHook` is given. Returns
   * `pass` after an exception, because a plugin error must not fail the user's turn.
   */
  async function dispatchHook(
    agent: Agent | undefined,
    signal: AbortSignal,
    createHook: () => Hook,
    createSubagentHook?: (subagent: Agent) => Hook,
  ): Promise<Reply> {
    if (!agent) return { type: 'pass' }
    try {
      await registry.waitForPendingTasks(agent.id)
      const bridge = registry.findMonitoredBridge(agent.id)
      if (bridge) return await bridge.callHook(createHook(), signal)
      const ancestorBridge = createSubagentHook && registry.findMonitoredAncestor(agent)
      if (ancestorBridge) return await ancestorBridge.callHook(createSubagentHook(agent), signal)
    } catch (error) {
      ctx.logger.warn('advisor: %s', error)
    }
    return { type: 'pass' }
  }

  ctx.inject(['systemPrompt'], ({ systemPrompt }) => {
    systemPrompt.section?.({
      name: 'advisor:policy',
      order: 3200,
      interpolate: false,
      text: ({ agent }: { agent?: Agent }) =>
        (agent && registry.findMonitoredBridge(agent.id)?.agentConfig.policy) ?? '',
    })
  })

  ctx.on('agent/pre-step', async ({ agent, signal }, next) => {
    capabilities.recordHook('agent/pre-step')
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const { messages } = decision
    const reply = await dispatchHook(agent, signal, () => ({
      beforeStep: { sourceKinds: messages.map(({ source }) => source.kind) },
    }))
    if (reply.type === 'endTurn') return { kind: 'reject' }
    if (reply.type !== 'enterStep') return decision
    const retainedMessages = messages.filter(({ source }) => !reply.excludedSourceKinds.includes(source.kind))
    return { ...decision, messages: [...retainedMessages, ...reply.notices.map(createNoticeMessage)] }
  })

  ctx.on('tools/pre-execute', async (execution, next) => {
    capabilities.recordHook('tools/pre-execute')
    const reply = await dispatchHook(
      execution.agent,
      execution.signal,
      () => ({ beforeToolCall: convertExecution(execution) }),
      ({ session }) => ({
        beforeSubagentToolCall: {
          call: convertExecution(execution).call,
          workingDirectory: ctx.get('workingDirectory')?.get(session) ?? session.header.cwd ?? '',
        },
      }),
    )
    if (reply.type !== 'deny') return next()
    const info = { name: DENIAL_ERROR_NAME, code: 'ADVISOR_DENIED', reason: JSON.stringify(reply.metadata) }
    return { kind: 'deny', reason: reply.reason, info }
  })

  ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
    capabilities.recordHook('agent/turn-stopping')
    const reply = await dispatchHook(agent, signal, () => 'turnStopping')
    if (reply.type === 'sendBack' && !signal.aborted) agent.steer(createNoticeMessage(reply.notice))
  })

  ctx.on('agent/inbox/inserted', ({ agent, message }) => {
    if (message.source.kind === 'user') registry.findMonitoredBridge(agent.id)?.sendEvent('userMessageQueued')
  })

  ctx.on('session/event', (session, event) => {
    capabilities.recordLogEvent(session, event)
    if (event.type === 'agent-preset/selected' || event.type === 'request/header') registry.refreshSession(session.id)
    if (event.type === 'turn/end') {
      registry.handleTurnEnd(session, { turn: event.data.turn, wasCancelled: event.data.reason.kind === 'aborted' })
    }
  })
}
