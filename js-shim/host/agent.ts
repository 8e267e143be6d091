// Reads an agent's preset, working model and activity status.

import { isInPlanMode } from '../compat.ts'
import type { Activity, AgentSetup } from '../generated/protocol.ts'
import { type Agent, type Context, listAgents } from './api.ts'

export function getAgentSetup(ctx: Context, agent: Agent | undefined): AgentSetup {
  const { provider, model, reasoningEffort: effort } = agent?.session.requestHeader?.()?.config ?? agent?.options ?? {}
  return {
    preset: (agent && ctx.get('agentPresets')?.composedPreset(agent.ctx)) ?? null,
    workingModel: provider && model ? { provider, model, effort } : null,
  }
}

export function getActivity(ctx: Context, agent: Agent): Activity {
  const goal = ctx.get('goals')?.get(agent)
  const isSubagent = ({ session: { header } }: Agent) =>
    header.origin === 'subagent' && header.parentSession === agent.id
  return {
    planMode: isInPlanMode(ctx, agent.session),
    goalActive: goal?.phase === 'active' && goal.activation === 'armed',
    subagentsRunning: listAgents(ctx).some(candidate => isSubagent(candidate) && candidate.status !== 'idle'),
  }
}
