// Registers the preset `advisor` as a copy of the host's default preset, and updates it when that preset changes.

import type { Context, Dispose } from './api.ts'
import { getRowConfig, getSelectedLanguage, listEnabledRows } from './rows.ts'

type PresetLabels = Record<'en' | 'zh', { name: string; description: string }>

// The property names of `PresetProvider` and `SharedState` are frozen: the fallback module in the profile may come from
// another release, and it reads and writes the same global object.

/** A row that can register the preset: the plugin's row or the fallback row. */
interface PresetProvider {
  ctx: Context
  words: PresetLabels
  /** Whether this is the fallback row. */
  isFormer: boolean
}

/** Only one provider registers the preset at a time, because registering a duplicate preset id throws. */
interface SharedState {
  keepers: Set<PresetProvider>
  queue: Promise<void>
  registered?: { keeper: PresetProvider; plugins: string; drop: Dispose }
}

// The state is global because the two rows are separate bundles.
const sharedState = ((globalThis as Record<symbol, SharedState>)[Symbol.for('dsh-advisor-rs.preset')] ??= {
  keepers: new Set(),
  queue: Promise.resolve(),
})

/** Returns the default preset's plugin rows as JSON, or `undefined` if the profile defines its own `advisor` preset. */
function serializeBasePlugins(ctx: Context): string | undefined {
  const findPresetRow = (id: string) =>
    listEnabledRows(ctx).find(row => row.name === '@deepseek-ai/dsh-agent-preset' && getRowConfig(row)?.id === id)
  const registryRow = listEnabledRows(ctx).find(row => row.name === '@deepseek-ai/dsh-agent-preset-registry')
  // The user's `selectedDefault` is ignored: it is often `advisor` itself, or a preset without tools.
  const baseRow = findPresetRow(String(getRowConfig(registryRow)?.default)) ?? findPresetRow('standard')
  return findPresetRow('advisor') ? undefined : JSON.stringify(getRowConfig(baseRow)?.plugins)
}

async function updateRegistration(): Promise<void> {
  const providers = [...sharedState.keepers]
  const provider = providers.find(({ isFormer }) => !isFormer) ?? providers[0]
  const pluginsJson = provider && serializeBasePlugins(provider.ctx)
  if (pluginsJson === sharedState.registered?.plugins && provider === sharedState.registered?.keeper) return
  await sharedState.registered?.drop()
  sharedState.registered = undefined
  if (!provider || !pluginsJson) return
  const { ctx, words: labels } = provider
  // The host translates only its built-in presets, and does not know the browser's language.
  const translateLabel = (key: 'name' | 'description') => {
    const language = getSelectedLanguage(listEnabledRows(ctx))
    return language ? labels[language.startsWith('zh') ? 'zh' : 'en'][key] : `${labels.en[key]} / ${labels.zh[key]}`
  }
  const dispose = await ctx.agentPresets.register({
    id: 'advisor',
    order: 1.5,
    plugins: JSON.parse(pluginsJson),
    get name() {
      return translateLabel('name')
    },
    get description() {
      return translateLabel('description')
    },
  })
  sharedState.registered = { keeper: provider, plugins: pluginsJson, drop: dispose }
}

export function registerPreset(rootCtx: Context, labels: PresetLabels, { isFallback }: { isFallback: boolean }): void {
  rootCtx.inject(['agentPresets', 'loader'], async ctx => {
    const provider = { ctx, words: labels, isFormer: isFallback }
    const scheduleUpdate = () => {
      sharedState.queue = sharedState.queue
        .then(updateRegistration)
        .catch(error => ctx.logger.warn('advisor preset: %s', error))
      return sharedState.queue
    }
    sharedState.keepers.add(provider)
    ctx.on('app-boot/config-reload', scheduleUpdate)
    ctx.effect(() => () => {
      sharedState.keepers.delete(provider)
      return scheduleUpdate()
    })
    await scheduleUpdate()
  })
}
