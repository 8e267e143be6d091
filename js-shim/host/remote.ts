// The client's RPC methods, and the projection that notifies the client of session activity.

import type { AdviceAction, Change, Route } from '../generated/protocol.ts'
import { recordSessionView } from './fork.ts'
import type { Agent, Context, SessionEvent } from './api.ts'
import type { SessionRegistry } from './session-registry.ts'
import { type ConfigGetter, readSettings, saveSettings } from './settings.ts'

/** The state of the projection `advisorPulse`. While a turn or a command is running, the client long-polls its view. */
export interface ActivityState {
  seq: number
  turn: boolean
  /** The name of the running command. */
  command: string | null
  /** Set until the first turn, with the plugin's last command output, which the host does not display until then. */
  blank: { answer?: { kind: string; text?: string } } | null
}

function reduceActivityState(state: ActivityState, event: SessionEvent): ActivityState {
  const { seq } = event
  switch (event.type) {
    case 'turn/start':
    case 'turn/end':
      return { seq, turn: event.type === 'turn/start', command: null, blank: null }
    case 'command/run':
      return { ...state, seq, command: event.data.name }
    case 'command/done': {
      const { kind, text = '' } = event.data
      const shouldDisplayOutput =
        state.command === 'advisor' || (state.command === 'advisor-manual' && kind === 'error')
      return {
        ...state,
        seq,
        command: null,
        blank: state.blank && (shouldDisplayOutput ? { answer: { kind, text } } : {}),
      }
    }
    case 'agent-preset/selected':
      return { ...state, seq }
    default:
      return state
  }
}

const sanitizeRoute = ({ provider, model, effort }: Route): Route => ({
  provider: String(provider),
  model: String(model),
  effort: effort ? String(effort) : undefined,
})

export function registerRemoteService(
  rootCtx: Context,
  registry: SessionRegistry,
  getActiveConfig: ConfigGetter,
): void {
  rootCtx.inject(['connection', 'sessionProjections'], async ctx => {
    const passthroughSchema = { parse: (value: unknown) => value }
    ctx.sessionProjections.register({
      key: 'advisorPulse',
      stateVersion: 2,
      stateSchema: passthroughSchema,
      init: (): ActivityState => ({ seq: 0, turn: false, command: null, blank: {} }),
      apply: reduceActivityState,
      wire: { viewSchema: passthroughSchema, view: (state: ActivityState) => state },
    })

    const { Remote, TypertRemoteService } = await import('@deepseek-ai/dsh-typert-protocol')
    // The host parses the parameter names from the source text, so this bundle must not be minified.
    class AdvisorService extends TypertRemoteService {
      constructor() {
        super(ctx, 'advisor')
        for (const name of ['watch', 'act', 'models', 'probe', 'settings', 'save']) {
          Remote(name)(undefined, { name, addInitializer: initializer => initializer.call(this) })
        }
      }

      watch(agent: Agent, knownRevision: unknown, lang: unknown, signal: AbortSignal) {
        if (knownRevision === null) recordSessionView(agent.session)
        const revision = typeof knownRevision === 'number' ? knownRevision >>> 0 : null
        return registry
          .getOrCreateBridge(agent)
          .callHook({ watchView: { knownRevision: revision, lang: String(lang) } }, signal)
      }

      act(agent: Agent, id: unknown, action: AdviceAction) {
        return registry.getOrCreateBridge(agent).callHook({ applyAction: { adviceId: String(id), action } })
      }

      models(workingModel: Route | null) {
        return registry.sessionlessBridge.callHook({
          listModels: { workingModel: workingModel && sanitizeRoute(workingModel) },
        })
      }

      probe(route: Route, lang: unknown, signal: AbortSignal) {
        return registry.sessionlessBridge.callHook(
          { testConnection: { route: sanitizeRoute(route), lang: String(lang) } },
          signal,
        )
      }

      settings(lang: unknown) {
        return readSettings(ctx, registry.core, getActiveConfig, String(lang))
      }

      save(edits: Change[][], lang: unknown) {
        return saveSettings(ctx, getActiveConfig, edits, String(lang))
      }
    }
    void new AdvisorService()
  })
}
