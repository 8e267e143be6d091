// A control for each kind of single-valued setting.

import { Checkbox, Switch } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ComponentProps, ReactNode } from 'react'
import type { Field } from '../../generated/protocol.ts'
import { Alert, Button, Dropdown } from '../components.tsx'
import { useHost } from '../context.tsx'
import {
  discardEdit,
  getDisplayedValue,
  getEditError,
  rebaseEdit,
  saveChange,
  saveEdits,
  type SettingValue,
  stageEdit,
} from './store.ts'

export interface FieldProps {
  field: Field
}

export const getControlId = (path: string) => `advisor-${path}`
export const toText = (value: SettingValue) =>
  value === undefined || value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value)
export const toArray = (value: SettingValue) => (Array.isArray(value) ? value : [])

/** Focuses the row or form that contains `button`, which is about to be unmounted. */
export const moveFocusToContainer = (button: Element) =>
  button.closest<HTMLElement>('[data-setting], [data-advisor]')?.focus()

export function useSetting(keys: string[], defaultValue?: SettingValue) {
  const host = useHost()
  const editId = keys.join('.')
  return {
    editId,
    value: getDisplayedValue(keys) ?? defaultValue,
    stageValue: (value: SettingValue) => stageEdit(editId, [{ keys, to: { value: value ?? null } }]),
    saveValue: (value: SettingValue) => saveChange(host, editId, keys, { value: value ?? null }),
    savePendingEdits: () => void saveEdits(host),
  }
}

export const useField = (field: Field) => useSetting(field.path.split('.'), field.default)

/** Renders the reason why the edit `editId` was rejected, with buttons to retry or discard it. */
export function SaveError({ editId }: { editId: string }) {
  const host = useHost()
  const editError = getEditError(editId)
  if (!editError) return null
  const retrySave = ({ currentTarget }: { currentTarget: Element }) => {
    moveFocusToContainer(currentTarget)
    if (editError.isConflict) rebaseEdit(editId)
    void saveEdits(host)
  }
  const discardChanges = ({ currentTarget }: { currentTarget: Element }) => {
    moveFocusToContainer(currentTarget)
    discardEdit(editId)
  }
  return (
    <div className="adv-note">
      <Alert>{host.t('notSaved', { why: editError.message })}</Alert>
      <Button onClick={retrySave}>{host.t(editError.isConflict ? 'saveMine' : 'retry')}</Button>
      <Button onClick={discardChanges}>{host.t('discard')}</Button>
    </div>
  )
}

export function SettingRow(props: { path: string; isWide?: boolean; children: ReactNode }) {
  const { t } = useHost()
  return (
    <div className="adv-row" data-setting={props.path} data-wide={props.isWide} tabIndex={-1}>
      <div>
        <label htmlFor={getControlId(props.path)}>{t(`label.${props.path}`)}</label>
        <p className="adv-quiet">{t(`help.${props.path}`)}</p>
      </div>
      {props.children}
      <SaveError editId={props.path} />
    </div>
  )
}

/** Calls `onSave` on blur and on Enter. */
export function AutosaveInput({ onSave, ...props }: ComponentProps<'input'> & { onSave(): void }) {
  return (
    <input
      {...props}
      spellCheck={false}
      onBlur={onSave}
      onKeyDown={event => {
        if (event.key === 'Enter') onSave()
      }}
    />
  )
}

export function SwitchField({ field }: FieldProps) {
  const { value, saveValue } = useField(field)
  return (
    <SettingRow path={field.path}>
      <Switch label={useHost().t(`label.${field.path}`)} checked={value === true} onChange={saveValue} />
    </SettingRow>
  )
}

export function NumberField({ field }: FieldProps) {
  const { value, stageValue, savePendingEdits } = useSetting(field.path.split('.'))
  const { t } = useHost()
  return (
    <SettingRow path={field.path}>
      <AutosaveInput
        id={getControlId(field.path)}
        inputMode="decimal"
        placeholder={field.default === null ? t('notSet') : toText(field.default)}
        value={toText(value)}
        onChange={event => stageValue(event.target.value)}
        onSave={savePendingEdits}
      />
    </SettingRow>
  )
}

export function ChoiceField({ field }: FieldProps) {
  const { t } = useHost()
  const { value, saveValue } = useField(field)
  const items = field.choices.map(id => ({ id, label: t(`choice.${id}`) }))
  return (
    <SettingRow path={field.path}>
      <Dropdown
        id={getControlId(field.path)}
        label={t(`label.${field.path}`)}
        value={toText(value)}
        items={items}
        onSelect={saveValue}
      />
    </SettingRow>
  )
}

export function ChoicesField({ field }: FieldProps) {
  const { value, saveValue } = useField(field)
  const selectedIds = toArray(value)
  return (
    <SettingRow path={field.path} isWide>
      <div className="adv-controls">
        {field.choices.map(id => (
          <Checkbox
            key={id}
            label={id}
            checked={selectedIds.includes(id)}
            onChange={isChecked =>
              saveValue(isChecked ? [...selectedIds, id] : selectedIds.filter(selectedId => selectedId !== id))
            }
          />
        ))}
      </div>
    </SettingRow>
  )
}

export function TextField({ field }: FieldProps) {
  const isList = field.kind === 'lines'
  const { value, stageValue, savePendingEdits } = useField(field)
  const placeholder = useHost().t(isList ? 'onePerLine' : 'notSet')
  return (
    <SettingRow path={field.path} isWide>
      <textarea
        id={getControlId(field.path)}
        rows={isList ? 2 : 4}
        spellCheck={false}
        placeholder={placeholder}
        value={Array.isArray(value) ? value.map(toText).join('\n') : toText(value)}
        onChange={event => stageValue(event.target.value)}
        onBlur={savePendingEdits}
      />
    </SettingRow>
  )
}
