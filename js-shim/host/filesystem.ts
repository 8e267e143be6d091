// Bulk file operations on the workspace. They use `node:fs`, because the host's `fs` service needs several round trips
// per file and always follows symlinks.

import fs from 'node:fs/promises'
import path from 'node:path'
import type { DirectoryEntry, FileStat, Outcome } from '../generated/protocol.ts'

/** Stays below the file descriptor limit, with capacity to spare for the host's file operations. */
const MAX_CONCURRENT_OPERATIONS = 64

/**
 * Calls `operation` with the absolute path of each of `relativePaths`. The result is `null` for a path that is outside
 * `root`, that has a symlink among its directories, or whose operation fails.
 */
async function mapWorkspacePaths<T>(
  root: string,
  relativePaths: string[],
  signal: AbortSignal,
  operation: (absolutePath: string, index: number) => Promise<T | null>,
): Promise<(T | null)[]> {
  const realRoot = await fs.realpath(root)
  const canonicalChecks = new Map<string, Promise<boolean>>([[realRoot, Promise.resolve(true)]])
  const isCanonical = (directory: string) => {
    const check =
      canonicalChecks.get(directory) ??
      fs.realpath(directory).then(realPath => path.relative(realPath, directory) === '')
    canonicalChecks.set(directory, check)
    return check
  }
  const processPath = async (relativePath: string, index: number) => {
    const absolutePath = path.resolve(realRoot, relativePath)
    const isInsideRoot =
      absolutePath === realRoot || path.join(absolutePath, path.sep).startsWith(path.join(realRoot, path.sep))
    if (!isInsideRoot) return null
    const directory = /(^|\/)$/.test(relativePath) ? absolutePath : path.dirname(absolutePath)
    return (await isCanonical(directory)) ? operation(absolutePath, index) : null
  }
  const results: (T | null)[] = []
  for (let offset = 0; offset < relativePaths.length; offset += MAX_CONCURRENT_OPERATIONS) {
    signal.throwIfAborted()
    const batch = relativePaths
      .slice(offset, offset + MAX_CONCURRENT_OPERATIONS)
      .map((relativePath, index) => processPath(relativePath, offset + index).catch(() => null))
    results.push(...(await Promise.all(batch)))
  }
  return results
}

export async function listDirectories(
  root: string,
  paths: string[],
  maxEntries: number,
  signal: AbortSignal,
): Promise<Outcome> {
  const listDirectory = async (directory: string) => {
    const entries: DirectoryEntry[] = []
    for await (const entry of await fs.opendir(directory, { bufferSize: 256 })) {
      entries.push({ name: entry.name, isDirectory: entry.isDirectory() })
      if (entries.length > maxEntries) return null
    }
    return entries
  }
  return { directories: await mapWorkspacePaths(root, paths, signal, listDirectory) }
}

export async function statFiles(root: string, paths: string[], signal: AbortSignal): Promise<Outcome> {
  const statFile = async (filePath: string): Promise<FileStat | null> => {
    const stats = await fs.lstat(filePath)
    const isSymlink = stats.isSymbolicLink()
    if (!stats.isFile() && !isSymlink) return null
    const { size, mtimeMs, ctimeMs } = stats
    return { size, isSymlink, modifiedAtMs: mtimeMs, fingerprint: [size, mtimeMs, ctimeMs].join() }
  }
  return { stats: await mapWorkspacePaths(root, paths, signal, statFile) }
}

export async function readFilePrefixes(
  root: string,
  files: [path: string, maxBytes: number][],
  signal: AbortSignal,
): Promise<Outcome> {
  const readPrefix = async (filePath: string, index: number) => {
    const stats = await fs.lstat(filePath)
    if (!stats.isFile()) return fs.readlink(filePath, 'buffer')
    const file = await fs.open(filePath)
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, files[index]?.[1] ?? 0))
    const { bytesRead } = await file.read(buffer).finally(() => file.close())
    return buffer.subarray(0, bytesRead)
  }
  const paths = files.map(([filePath]) => filePath)
  return { filePrefixes: await mapWorkspacePaths(root, paths, signal, readPrefix) }
}

export async function findRepositoryRoot(root: string, directory: string): Promise<Outcome> {
  const realRoot = await fs.realpath(root)
  for (let candidate = path.resolve(realRoot, directory); ; candidate = path.dirname(candidate)) {
    const hasGitEntry = await fs.lstat(path.join(candidate, '.git')).catch(() => null)
    if (hasGitEntry) return { resolvedPath: { path: path.relative(realRoot, candidate) } }
    if (path.dirname(candidate) === candidate) return { resolvedPath: { path: null } }
  }
}

export async function inspectPath(root: string, targetPath: string, maxBytes: number): Promise<Outcome> {
  const absolutePath = path.resolve(await fs.realpath(root), targetPath)
  const stats = await fs.lstat(absolutePath).catch(error => (error.code === 'ENOENT' ? null : Promise.reject(error)))
  if (!stats) return { pathContents: null }
  return { pathContents: stats.isFile() && stats.size <= maxBytes ? await fs.readFile(absolutePath, 'utf8') : '' }
}
