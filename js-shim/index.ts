// The row `advisor`. It connects the Rust core to DSH and contains no policy.

import Schema from '@deepseek-ai/schemastery'
import type { JsonValue } from './generated/protocol.ts'
import schema from './generated/schema.json'
import type { Context } from './host/api.ts'
import { Capabilities } from './host/capabilities.ts'
import { createCommandUpdater } from './host/commands.ts'
import { registerHooks } from './host/hooks.ts'
import { registerRemoteService } from './host/remote.ts'
import { SessionRegistry } from './host/session-registry.ts'

export const name = 'advisor'
export const Config = new Schema(schema)

// The row injects no service: a missing service would leave it pending and unable to notify the user.
export function apply(ctx: Context, config: { get(): JsonValue }): void {
  const capabilities = new Capabilities(ctx, () => applyConfig())
  const registry = new SessionRegistry(ctx, capabilities)
  const updateCommands = createCommandUpdater(ctx, registry)
  const applyConfig = () => {
    const configUpdate = registry.applyConfig(config.get())
    if (configUpdate) updateCommands(configUpdate)
  }
  applyConfig()
  ctx.on('loader/volatile-update', applyConfig)
  ctx.on('app-boot/config-reload', applyConfig)
  void Promise.resolve(ctx.get('loader')?.await()).then(
    () => capabilities.checkServices(),
    () => {},
  )
  registerHooks(ctx, registry, capabilities)
  registerRemoteService(ctx, registry, () => config.get() ?? null)
}
