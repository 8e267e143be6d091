// Reads and saves the settings for the settings card.

import path from 'node:path'
import { listOverlayRows } from '../compat.ts'
import type { Change, JsonValue, SaveResponse, ValidatedConfig } from '../generated/protocol.ts'
import { type Context, listAgents, requireService } from './api.ts'
import type { Core } from './core.ts'
import { editPatchFile } from './profile.ts'

export interface StoredSettings extends ValidatedConfig {
  /** Set if a patch file cannot be loaded. `value` is then the last config that was loaded successfully. */
  fileError: { path: string; reason: string } | null
  /** Whether a patch layer with higher precedence than the profile sets the config. */
  isOverridden: boolean
  /** The names of the tools that are available in the open sessions. */
  toolNames: string[]
}

export type ConfigGetter = () => JsonValue

export async function readSettings(
  ctx: Context,
  core: Core,
  getActiveConfig: ConfigGetter,
  lang: string,
): Promise<StoredSettings> {
  const { loadOptionalPatches } = await import('@deepseek-ai/dsh-app-boot')
  const profile = requireService(ctx, 'profileContext')
  const { patchPath, home } = profile
  const toolNames = listAgents(ctx).flatMap(
    ({ session }) => session.requestHeader?.()?.tools?.map(({ name }) => name) ?? [],
  )
  const settings: StoredSettings = {
    ...core.validateConfig(getActiveConfig(), lang),
    fileError: null,
    isOverridden: false,
    toolNames: [...new Set(toolNames)],
  }
  const readRows = (filePath: string) => {
    try {
      return loadOptionalPatches('dsh', filePath) ?? []
    } catch (error) {
      const [firstLine = ''] = (error as Error).message.split('\n')
      settings.fileError = { path: filePath, reason: firstLine.split(filePath).at(-1)?.replace(/^:? /, '') ?? '' }
      return []
    }
  }
  // The core needs only each row's id and whether it has a config. Other plugins' values may not be valid JSON.
  const rowSummaries = readRows(patchPath).map(({ id, config }) =>
    config === undefined ? {} : { id: String(id), config: true },
  )
  const reason = core.describeMisnamedRow(rowSummaries, lang)
  if (reason) settings.fileError = { path: patchPath, reason }
  const overridingRows = [...readRows(path.join(home, 'cordis.patch.yml')), ...listOverlayRows(profile, readRows)]
  return { ...settings, isOverridden: overridingRows.some(row => row.id === 'advisor' && row.config !== undefined) }
}

export async function saveSettings(
  ctx: Context,
  getActiveConfig: ConfigGetter,
  edits: Change[][],
  lang: string,
): Promise<SaveResponse['editErrors']> {
  const { editErrors } = await editPatchFile(ctx, (editor, text) =>
    editor.saveSettings({ text, activeConfig: getActiveConfig(), edits, lang }),
  )
  return editErrors
}
