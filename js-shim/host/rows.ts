// Reads the loader's rows, which describe the profile's plugins before their services have started.

import type { Context, Row } from './api.ts'

export function listEnabledRows(ctx: Context): Row[] {
  return [...(ctx.get('loader')?.entries() ?? [])].filter(entry => !entry.disabled).map(entry => entry.options)
}

export function getRowConfig(row: Row | undefined) {
  return Array.isArray(row?.config) ? undefined : row?.config
}

/** Returns the package name of each enabled row in `rows`, including the rows nested in groups and presets. */
export function listPackageNames(rows: unknown): string[] {
  return (Array.isArray(rows) ? (rows as (Row | null)[]) : []).flatMap(row =>
    row && row.disabled !== true
      ? [String(row.name), ...listPackageNames(getRowConfig(row)?.plugins ?? row.config)]
      : [],
  )
}

/** Returns the language that the user selected, or `null`, in which case each browser uses its own locale. */
export function getSelectedLanguage(rows: Row[]): string | null {
  const preference = getRowConfig(rows.find(row => row.id === 'locale'))?.preference
  return typeof preference === 'string' ? preference : null
}
