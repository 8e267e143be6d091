// Installs the fallback preset in the profile on the first use of Advisor Mode,
// so that its sessions work without the plugin.

import fs from 'node:fs/promises'
import path from 'node:path'
import type { Context } from './api.ts'
import { editPatchFile, readFileOrEmpty, writePrivateFile } from './profile.ts'
import { getRowConfig, listEnabledRows } from './rows.ts'

const FALLBACK_ROW_ID = 'advisor-former-preset'

export function installFallbackPresetOnUse(rootCtx: Context): void {
  rootCtx.inject(['agents', 'agentPresets', 'loader', 'profileContext', 'hmr'], ctx => {
    const hasFallbackRow = () => [...ctx.loader.entries()].some(({ options }) => options.id === FALLBACK_ROW_ID)
    const isPresetUsed = () =>
      ctx.agents.list().some(agent => ctx.agentPresets.composedPreset(agent.ctx) === 'advisor') ||
      // A configured advisor route implies sessions from before this process started.
      listEnabledRows(ctx).some(
        row =>
          getRowConfig(row)?.selectedDefault === 'advisor' || (row.id === 'advisor' && getRowConfig(row)?.provider),
      )

    let isModuleCopied = false
    const installFallback = async () => {
      await ctx.loader.await()
      const needsInstall = hasFallbackRow() ? !isModuleCopied : isPresetUsed()
      if (!needsInstall) return
      const source = await fs.readFile(new URL('./former-preset.js', import.meta.url), 'utf8')
      const modulePath = path.join(ctx.profileContext.dir, `${FALLBACK_ROW_ID}.mjs`)
      if ((await readFileOrEmpty(modulePath)) !== source) await writePrivateFile(modulePath, source)
      isModuleCopied = true
      if (!hasFallbackRow()) await editPatchFile(ctx, (editor, text) => ({ text: editor.addFallbackPresetRow(text) }))
    }
    let queue = Promise.resolve()
    // Exits the host's async context: this may be called during the host's profile edit, and edits cannot be nested.
    const scheduleInstall = () =>
      ctx.hmr.executing.exit(() => {
        queue = queue.then(installFallback).catch(error => ctx.logger.warn('advisor: %s', error))
      })
    ctx.on('agent/created', scheduleInstall)
    ctx.on('session/event', (_, { type }) => {
      if (type === 'agent-preset/selected') scheduleInstall()
    })
    ctx.on('app-boot/config-reload', scheduleInstall)
    scheduleInstall()
  })
}
