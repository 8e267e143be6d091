// Executes the core's file and process requests in the session's workspace.

import { relative } from 'node:path'
import { getWorkspaceRoot } from '../compat.ts'
import type { Outcome, Request } from '../generated/protocol.ts'
import { type Context, requireService, type Session } from './api.ts'

export function getSessionRoot(ctx: Context, session: Session): string {
  return getWorkspaceRoot(ctx, session) ?? process.cwd()
}

/**
 * Resolves `path`. `relativePath` is `null` outside `root`: the host's `fs` follows symlinks and `..` without
 * confinement.
 */
async function resolveTarget(ctx: Context, root: string, path: string) {
  const fs = requireService(ctx, 'fs')
  const [rootTarget, target] = await Promise.all([fs.resolve(root), fs.resolve(path, { cwd: root })])
  const relativePath = fs.contains(rootTarget, target)
    ? relative(fs.processPath(rootTarget), fs.processPath(target))
    : null
  return { fs, target, relativePath }
}

export async function resolvePath(ctx: Context, root: string, path: string): Promise<Outcome> {
  return { resolvedPath: { path: (await resolveTarget(ctx, root, path)).relativePath } }
}

export async function readFile(
  ctx: Context,
  root: string,
  { path, maxBytes }: Request & { type: 'readFile' },
  signal: AbortSignal,
): Promise<Outcome> {
  const { fs, target, relativePath } = await resolveTarget(ctx, root, path)
  if (relativePath === null || relative(relativePath, path) !== '')
    throw new Error('the path no longer leads where it did')
  return { text: new TextDecoder().decode(await fs.readBytes(target, signal, maxBytes)) }
}

export async function findProgram(ctx: Context, name: string, signal: AbortSignal): Promise<Outcome> {
  const path = await requireService(ctx, 'subprocess').resolveExecutable(name, undefined, signal)
  return { program: { path, platform: process.platform } }
}

/** Reads `stream` to its end, and returns its last `maxBytes`. The host's own collector returns only decoded text. */
async function readSuffix(stream: AsyncIterable<Uint8Array>, maxBytes: number) {
  const chunks: Uint8Array[] = []
  let retainedBytes = 0
  let totalBytes = 0
  for await (const chunk of stream) {
    chunks.push(chunk)
    retainedBytes += chunk.length
    totalBytes += chunk.length
    while (chunks[0] && retainedBytes - chunks[0].length >= maxBytes) retainedBytes -= chunks.shift()?.length ?? 0
  }
  return { output: Buffer.concat(chunks).subarray(-maxBytes), isTruncated: totalBytes > maxBytes }
}

export async function runProcess(
  ctx: Context,
  root: string,
  { argv, env, input, maxBytes }: Request & { type: 'runProcess' },
  signal: AbortSignal,
): Promise<Outcome> {
  const stdio = { stdin: input === null ? 'ignore' : { data: input }, stdout: 'pipe', stderr: { maxBytes: 1024 } }
  const spec = { argv, cwd: root, env: Object.fromEntries(env), stdio, graceMs: 500, signal }
  const child = requireService(ctx, 'subprocess').spawn(spec)
  const [{ exitCode }, stdout] = await Promise.all([child.done, readSuffix(child.stdout, maxBytes)])
  return { processOutput: { exitCode: exitCode ?? 255, ...stdout } }
}
