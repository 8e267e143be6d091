// Map-valued settings: the tool privacy policies and the prices. Each entry is a row that is saved independently.

import { useState } from 'react'
import type { Field } from '../../generated/protocol.ts'
import { Button, Dropdown } from '../components.tsx'
import { useHost } from '../context.tsx'
import type { ModelMenu } from '../models.ts'
import {
  AutosaveInput,
  getControlId,
  moveFocusToContainer,
  SaveError,
  SettingRow,
  toText,
  useSetting,
} from './fields.tsx'
import { discardEdit, getStoredValue, listEntryNames, saveChange, stageEdit, toRecord } from './store.ts'

/** Suggested even before a session has reported its tools. */
const COMMON_TOOL_NAMES = 'bash pwsh read write edit glob grep web_fetch web_search subagent run_code'.split(' ')

function RemoveButton({ keys }: { keys: string[] }) {
  const { t } = useHost()
  const { editId, saveValue } = useSetting(keys)
  const removeEntry = ({ currentTarget }: { currentTarget: Element }) => {
    moveFocusToContainer(currentTarget)
    if (getStoredValue(keys) === undefined) discardEdit(editId)
    else saveValue(undefined)
  }
  return (
    <Button aria-label={`${t('remove')}: ${keys.at(-1)}`} onClick={removeEntry}>
      {t('remove')}
    </Button>
  )
}

function ToolPolicyRow({ keys, field }: { keys: string[]; field: Field }) {
  const { t } = useHost()
  const { editId, value, saveValue } = useSetting(keys)
  const name = keys.at(-1) as string
  return (
    <>
      <div className="adv-controls">
        <code className="adv-key">{name}</code>
        <Dropdown
          label={name}
          value={toText(value)}
          items={field.choices.map(id => ({ id, label: t(`choice.${id}`) }))}
          onSelect={saveValue}
        />
        <RemoveButton keys={keys} />
      </div>
      <SaveError editId={editId} />
    </>
  )
}

export function ToolPolicyTable({ field, toolNames }: { field: Field; toolNames: string[] }) {
  const host = useHost()
  const { t } = host
  const [inputText, setInputText] = useState('')
  const keys = field.path.split('.')
  const entryNames = listEntryNames(keys)
  const addEntry = (name: string) => {
    setInputText('')
    if (!name || entryNames.includes(name)) return
    const entryKeys = [...keys, name]
    saveChange(host, entryKeys.join('.'), entryKeys, { value: 'summary' })
  }
  const suggestedNames = [...new Set([...COMMON_TOOL_NAMES, ...toolNames])]
    .filter(name => !entryNames.includes(name))
    .toSorted()
  return (
    <SettingRow path={field.path} isWide>
      {entryNames.map(name => (
        <ToolPolicyRow key={name} keys={[...keys, name]} field={field} />
      ))}
      <div className="adv-controls">
        <Dropdown
          id={getControlId(field.path)}
          label={`${t('add')}: ${t(`label.${field.path}`)}`}
          value=""
          placeholder={t('add')}
          items={suggestedNames.map(id => ({ id, label: id }))}
          onSelect={addEntry}
        />
        <AutosaveInput
          aria-label={t('otherTool')}
          placeholder={t('otherTool')}
          value={inputText}
          onChange={event => setInputText(event.target.value)}
          onSave={() => addEntry(inputText.trim())}
          onKeyDownCapture={({ key }) => {
            if (key === 'Escape') addEntry(inputText.trim())
          }}
        />
      </div>
    </SettingRow>
  )
}

const RATE_KEYS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const

function PriceRow({ name }: { name: string }) {
  const { t } = useHost()
  const keys = ['prices', name]
  const { editId, value, stageValue, savePendingEdits } = useSetting(keys)
  const price = toRecord(value)
  const stageRate = (rate: string, text: string) => {
    const entries = Object.entries({ ...price, [rate]: text }).filter(([, amount]) => amount !== '')
    stageValue(Object.fromEntries(entries) as Record<string, string>)
  }
  return (
    // Moving the focus between rates does not save, because an incomplete price would be rejected.
    <div
      role="group"
      aria-label={name}
      onBlur={event => {
        if (!event.currentTarget.contains(event.relatedTarget)) savePendingEdits()
      }}
    >
      <div className="adv-controls">
        <code className="adv-key" data-cell="name">
          {name}
        </code>
        {RATE_KEYS.map(rate => (
          <label key={rate} className="adv-cell">
            <span className="adv-quiet">{t(`price.${rate}`)}</span>
            <input
              inputMode="decimal"
              value={toText(price[rate])}
              onChange={event => stageRate(rate, event.target.value)}
              onKeyDown={({ key }) => {
                if (key === 'Enter') savePendingEdits()
              }}
            />
          </label>
        ))}
        <RemoveButton keys={keys} />
      </div>
      <SaveError editId={editId} />
    </div>
  )
}

/** Renders a row for each priced route, and one for `routeName` even if it has no price. */
export function PriceTable({ modelMenu, routeName }: { modelMenu: ModelMenu; routeName?: string }) {
  const { t } = useHost()
  const entryNames = [...new Set([...(routeName ? [routeName] : []), ...listEntryNames(['prices'])])]
  const addEntry = (name: string) => stageEdit(`prices.${name}`, [{ keys: ['prices', name], to: { value: {} } }])
  return (
    <SettingRow path="prices" isWide>
      {entryNames.map(name => (
        <PriceRow key={name} name={name} />
      ))}
      <div>
        <Dropdown
          id={getControlId('prices')}
          label={`${t('add')}: ${t('label.prices')}`}
          value=""
          placeholder={t('add')}
          items={modelMenu.items.filter(({ id }) => !entryNames.includes(id))}
          onSelect={addEntry}
        />
      </div>
    </SettingRow>
  )
}
