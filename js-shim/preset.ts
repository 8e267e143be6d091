// The row `advisor-preset`. It registers Advisor Mode, and installs the fallback preset for its sessions.

import { preset as en } from '../locale/en.json'
import { preset as zh } from '../locale/zh.json'
import type { Context } from './host/api.ts'
import { installFallbackPresetOnUse } from './host/fallback-preset.ts'
import { registerPreset } from './host/preset.ts'

export const name = 'advisor-preset'

export function apply(ctx: Context): void {
  registerPreset(ctx, { en, zh }, { isFallback: false })
  installFallbackPresetOnUse(ctx)
}
