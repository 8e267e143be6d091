// The stored settings and the user's unsaved edits. The state is module-level, so that closing the card loses no edit.

import { useEffect, useSyncExternalStore } from 'react'
import type { Change, ChangeTarget, JsonValue, EditError, Route } from '../../generated/protocol.ts'
import type { StoredSettings } from '../../host/settings.ts'
import { type Host, useExternalStore, useHost } from '../context.tsx'

export type SettingValue = JsonValue | undefined
type ChangeRequest = Pick<Change, 'keys' | 'to'>

/** The unsaved changes of one control. */
interface PendingEdit {
  changes: Change[]
  editError?: EditError
  /** Whether the user is still editing, in which case a previously queued save skips this edit. */
  isDraft?: boolean
}

interface StoreState {
  storedSettings?: StoredSettings
  /** The error message of the last attempt to fetch `storedSettings`. */
  error?: string
  /** Keyed by edit id, which is usually the setting's dotted path. */
  edits: Map<string, PendingEdit>
  isSaving: boolean
}

/** The id prefix of an edit that repairs a validation issue in the settings file. */
export const REPAIR_ID_PREFIX = 'repair '

let state: StoreState = { edits: new Map(), isSaving: false }
const listeners = new Set<() => void>()

function updateState(partialState: Partial<StoreState>): void {
  state = { ...state, ...partialState }
  for (const listener of listeners) listener()
}

function setEdit(editId: string, edit: PendingEdit | undefined): void {
  const edits = new Map(state.edits)
  if (edit) edits.set(editId, edit)
  else edits.delete(editId)
  updateState({ edits })
}

export const toRecord = (value: SettingValue): Record<string, SettingValue> =>
  value && typeof value === 'object' && !Array.isArray(value) ? value : {}

export const getStoredValue = (keys: string[]): SettingValue =>
  keys.reduce<SettingValue>(
    (value, key) => (value as Record<string, SettingValue> | null)?.[key],
    state.storedSettings?.value,
  ) ?? undefined

const isSameKeyPath = (first: string[], second: string[]) => first.join('\0') === second.join('\0')
const listPendingChanges = () => [...state.edits.values()].flatMap(({ changes }) => changes)

/** Returns the pending value at `keys` if there is one, and otherwise the stored value. */
export function getDisplayedValue(keys: string[]): SettingValue {
  const target = listPendingChanges().findLast(change => isSameKeyPath(change.keys, keys))?.to
  return target && 'value' in target ? (target.value ?? undefined) : getStoredValue(keys)
}

/** Returns the entry names of the map at `keys`, including those with a pending insertion or removal. */
export function listEntryNames(keys: string[]): string[] {
  const pendingNames = listPendingChanges()
    .filter(change => isSameKeyPath(change.keys.slice(0, -1), keys))
    .map(change => change.keys.at(-1) as string)
  return [...new Set([...Object.keys(toRecord(getStoredValue(keys))), ...pendingNames])]
}

/** Records `requests` as the pending edit `editId`, without saving it. */
export function stageEdit(editId: string, requests: ChangeRequest[]): void {
  const previousEdit = state.edits.get(editId)
  const changes = requests.map(({ keys, to }) => {
    const previousChange = previousEdit?.changes.find(change => isSameKeyPath(change.keys, keys))
    return { keys, to, originalValue: previousChange ? previousChange.originalValue : (getStoredValue(keys) ?? null) }
  })
  setEdit(editId, { changes, editError: previousEdit?.editError, isDraft: true })
}

/** Stages a single change at `keys` as the edit `editId`, and saves all pending edits. */
export function saveChange(host: Host, editId: string, keys: string[], target: ChangeTarget): void {
  stageEdit(editId, [{ keys, to: target }])
  void saveEdits(host)
}

export const discardEdit = (editId: string) => setEdit(editId, undefined)

/** Makes the currently stored values the baseline for the conflict detection of `editId`. */
export function rebaseEdit(editId: string): void {
  const previousEdit = state.edits.get(editId)
  const changes = previousEdit?.changes.map(change => ({
    ...change,
    originalValue: getStoredValue(change.keys) ?? null,
  }))
  if (changes) setEdit(editId, { changes, isDraft: previousEdit?.isDraft })
}

let requestQueue: Promise<unknown> = Promise.resolve()

/** Serializes the requests, so that an older response never overwrites a newer one. */
function enqueueRequest(sendRequest: () => Promise<void>): Promise<unknown> {
  requestQueue = requestQueue.then(sendRequest)
  return requestQueue
}

const fetchSettings = (host: Host) =>
  host.callRemote<StoredSettings>('settings', { lang: host.lang }).then(
    storedSettings => {
      const isObsoleteRepair = (editId: string) =>
        editId.startsWith(REPAIR_ID_PREFIX) &&
        !storedSettings.issues.some(({ path }) => REPAIR_ID_PREFIX + path === editId)
      const edits = new Map([...state.edits].filter(([editId]) => !isObsoleteRepair(editId)))
      updateState({ storedSettings, error: undefined, edits })
    },
    (error: Error) => updateState({ error: error.message }),
  )

/** Saves all pending edits, including previously rejected ones. A rejected edit stays pending, with its `editError`. */
export function saveEdits(host: Host): Promise<unknown> {
  updateState({ edits: new Map([...state.edits].map(([editId, edit]) => [editId, { ...edit, isDraft: false }])) })
  return enqueueRequest(async () => {
    const submittedEdits = [...state.edits].filter(([, { isDraft }]) => !isDraft)
    if (submittedEdits.length === 0) return
    updateState({ isSaving: true })
    const editErrors = await host
      .callRemote<(EditError | null)[]>('save', {
        edits: submittedEdits.map(([, { changes }]) => changes),
        lang: host.lang,
      })
      .catch((error: Error) =>
        submittedEdits.map(() => ({ message: error.message.split('\n')[0] ?? '', isConflict: false })),
      )
    await fetchSettings(host)
    for (const [index, [editId, { changes }]] of submittedEdits.entries()) {
      const currentEdit = state.edits.get(editId)
      const editError = editErrors[index]
      if (editError && currentEdit) setEdit(editId, { ...currentEdit, editError })
      else if (currentEdit?.changes === changes) discardEdit(editId)
      else rebaseEdit(editId)
    }
    updateState({ isSaving: false })
  })
}

export const createRouteChanges = (route?: Route): ChangeRequest[] =>
  (['provider', 'model', 'effort'] as const).map(key => ({ keys: [key], to: { value: route?.[key] ?? null } }))

/**
 * Saves the provider and model of `route`. Throws if the edit is rejected, because the panel displays the error itself.
 */
export async function saveRoute(host: Host, route: Route): Promise<void> {
  await enqueueRequest(() => fetchSettings(host))
  if (state.storedSettings?.isOverridden) throw new Error(host.t('readOnly'))
  stageEdit('advisor', createRouteChanges(route).slice(0, 2))
  await saveEdits(host)
  const editError = getEditError('advisor')
  discardEdit('advisor')
  if (editError) throw new Error(editError.message)
}

function subscribe(listener: () => void) {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

/** Subscribes a form's root component to the store, so that every state change re-renders the entire form. */
export function useSettingsStore(): StoreState {
  const host = useHost()
  const { revision } = useExternalStore(host.ctx.configForms.get('advisor'))
  useEffect(() => {
    const refreshSettings = () => void enqueueRequest(() => fetchSettings(host))
    refreshSettings()
    // The host sends no notification if an edit in another window makes the file invalid.
    addEventListener('focus', refreshSettings)
    return () => removeEventListener('focus', refreshSettings)
  }, [host, revision])
  return useSyncExternalStore(subscribe, () => state)
}

export const getEditError = (editId: string) => state.edits.get(editId)?.editError
