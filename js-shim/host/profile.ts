// Edits the profile's patch file while the host is running, under the host's locks.

import fs from 'node:fs/promises'
import path from 'node:path'
import createGlue, { type Exports } from 'setup-glue'
import { compileWasm } from '../wasm.ts'
import { type Context, requireService } from './api.ts'

let setupModule: Promise<() => Exports> | undefined

export const readFileOrEmpty = (filePath: string) =>
  fs.readFile(filePath, 'utf8').catch(error => (error.code === 'ENOENT' ? '' : Promise.reject(error)))

export async function writePrivateFile(filePath: string, text: string): Promise<void> {
  const { writeFileAtomic } = await import('@deepseek-ai/dsh-atomic-write')
  // Write to the real path, to preserve a symlink.
  await writeFileAtomic(await fs.realpath(filePath).catch(() => filePath), text, { mode: 0o600 })
}

/** Applies `edit` to the patch file. The active config is reconciled with the file before and after the edit. */
export async function editPatchFile<Result extends { text: string }>(
  ctx: Context,
  edit: (editor: Exports, text: string) => Result,
): Promise<Result> {
  const hmr = requireService(ctx, 'hmr')
  const { dir, patchPath } = requireService(ctx, 'profileContext')
  const { withFileLock } = await import('@deepseek-ai/dsh-atomic-write')
  setupModule ??= compileWasm('./setup.wasm', createGlue)
  const instantiate = await setupModule
  return hmr.runExclusive(() =>
    withFileLock(path.join(dir, 'package.json'), async () => {
      await hmr.reconcileProfile()
      const originalText = await readFileOrEmpty(patchPath)
      const result = edit(instantiate(), originalText)
      if (result.text === originalText) return result
      await writePrivateFile(patchPath, result.text)
      await hmr.reconcileProfile().catch(async error => {
        await writePrivateFile(patchPath, originalText)
        throw error
      })
      return result
    }),
  )
}
