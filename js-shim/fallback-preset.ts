// The bundle of this module is copied into the profile, so that Advisor Mode sessions continue in the default mode
// while the plugin is disabled or uninstalled. It has no runtime dependency on the package.

import { preset as en } from '../locale/en.json'
import { preset as zh } from '../locale/zh.json'
import type { Context } from './host/api.ts'
import { registerPreset } from './host/preset.ts'

export const name = 'advisor-former-preset'

const getFallbackLabels = (texts: typeof en) => ({ name: texts.formerName, description: texts.formerDescription })

export function apply(ctx: Context): void {
  registerPreset(ctx, { en: getFallbackLabels(en), zh: getFallbackLabels(zh) }, { isFallback: true })
}
