// The settings card: the essential settings first, then the others in collapsible groups.

import { Modal, SettingsForm } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ComponentType, ReactNode } from 'react'
import fields from '../../generated/fields.json'
import type { ChangeTarget, Field, FieldKind, Issue } from '../../generated/protocol.ts'
import type { StoredSettings } from '../../host/settings.ts'
import { Alert, Button } from '../components.tsx'
import { useHost } from '../context.tsx'
import { type ModelMenu, useModelMenu } from '../models.ts'
import {
  ChoiceField,
  ChoicesField,
  type FieldProps,
  moveFocusToContainer,
  NumberField,
  SaveError,
  SwitchField,
  TextField,
} from './fields.tsx'
import { RouteFields } from './routes.tsx'
import { getStoredValue, REPAIR_ID_PREFIX, saveChange, saveEdits, useSettingsStore } from './store.ts'
import { PriceTable, ToolPolicyTable } from './tables.tsx'

const SETTING_GROUPS = {
  when: `defaultOn allPresets disabledForModels mode gates.completion.enabled gates.plan.enabled gates.harm.enabled
    gates.loop.enabled gates.loop.threshold failureMode patrolEnabled patrolEverySteps patrolMinSeconds patrolImmuneTurns`,
  privacy:
    'privacy.redactSecrets privacy.files privacy.repoContext investigate privacy.toolPolicies privacy.extraPatterns',
  budget:
    'budget.maxPerTurn budget.maxPerSession budget.maxCost prices maxTranscriptChars maxSystemChars maxTokens timeoutMs',
  prompts: 'tools gates.failure.enabled outcomeLogging instructions guidelines section system temperature',
}

const CONTROLS_BY_KIND: Partial<Record<FieldKind, ComponentType<FieldProps>>> = {
  switch: SwitchField,
  number: NumberField,
  choice: ChoiceField,
  choices: ChoicesField,
}

function SettingControl({
  path,
  storedSettings,
  modelMenu,
}: {
  path: string
  storedSettings: StoredSettings
  modelMenu: ModelMenu
}) {
  const field = (fields as Field[]).find(candidate => candidate.path === path) as Field
  if (field.kind === 'prices') return <PriceTable modelMenu={modelMenu} />
  if (field.kind === 'choiceMap') return <ToolPolicyTable field={field} toolNames={storedSettings.toolNames} />
  const Control = CONTROLS_BY_KIND[field.kind] ?? TextField
  return <Control field={field} />
}

/** Renders a validation issue of the settings file, whose key may have no control. */
function SettingsIssue({ issue: { keys, path, message, suggestion } }: { issue: Issue }) {
  const host = useHost()
  const editId = REPAIR_ID_PREFIX + path
  const createRepairHandler = (target: ChangeTarget) => (event: { currentTarget: Element }) => {
    moveFocusToContainer(event.currentTarget)
    saveChange(host, editId, keys, target)
  }
  return (
    <>
      <div className="adv-note">
        <p className="adv-text">
          <code>{path}</code>: {message}
        </p>
        {suggestion && (
          <Button variant="primary" onClick={createRepairHandler(suggestion)}>
            {'name' in suggestion ? host.t('useName', suggestion) : host.t('useValue', { name: suggestion.value })}
          </Button>
        )}
        {keys.length > 0 && getStoredValue(keys) !== undefined && (
          <Button aria-label={`${host.t('remove')}: ${path}`} onClick={createRepairHandler({ value: null })}>
            {host.t('remove')}
          </Button>
        )}
      </div>
      <SaveError editId={editId} />
    </>
  )
}

/** Saves each edit when its control loses the focus, and all pending edits when the form closes. */
function AutosaveForm({
  name,
  children,
}: {
  name: string
  children(storedSettings: StoredSettings, modelMenu: ModelMenu): ReactNode
}) {
  const host = useHost()
  const { t } = host
  const { storedSettings, error, edits, isSaving } = useSettingsStore()
  const modelMenu = useModelMenu()
  const hasEditError = [...edits.values()].some(({ editError }) => editError)
  const saveForm = () => void saveEdits(host)
  return (
    <div className="adv adv-settings" data-advisor={name} role="group" aria-label={t('advisor')} tabIndex={-1}>
      <SettingsForm
        state={{
          available: storedSettings !== undefined,
          writable: !storedSettings?.isOverridden,
          dirty: edits.size > 0,
          invalid: false,
          saving: isSaving,
          failed: hasEditError,
        }}
        labels={{
          unavailable: error ?? t('loading'),
          readOnly: t('readOnly'),
          saveFailed: t('someUnsaved'),
          save: t('save'),
          saving: t('saving'),
        }}
        onSave={saveForm}
        onDiscard={saveForm}
      >
        <Alert>
          {storedSettings?.fileError &&
            t('fileError', { path: storedSettings.fileError.path, why: storedSettings.fileError.reason })}
        </Alert>
        {hasEditError && <p className="adv-warning">{t('someUnsaved')}</p>}
        <fieldset disabled={storedSettings?.isOverridden || Boolean(storedSettings?.fileError)}>
          {storedSettings && children(storedSettings, modelMenu)}
        </fieldset>
      </SettingsForm>
    </div>
  )
}

export function SettingsCard() {
  const { t } = useHost()
  return (
    <AutosaveForm name="settings">
      {(storedSettings, modelMenu) => (
        <>
          {storedSettings.issues.length > 0 && (
            <section className="adv-card" data-tone="stop" role="alert">
              <strong>{t('invalid')}</strong>
              {storedSettings.issues.map(issue => (
                <SettingsIssue key={issue.path} issue={issue} />
              ))}
            </section>
          )}
          <SettingControl path="enabled" storedSettings={storedSettings} modelMenu={modelMenu} />
          <RouteFields modelMenu={modelMenu} />
          {Object.entries(SETTING_GROUPS).map(([group, paths]) => (
            <details key={group}>
              <summary>{t(`group.${group}`)}</summary>
              {paths.split(/\s+/).map(path => (
                <SettingControl key={path} path={path} storedSettings={storedSettings} modelMenu={modelMenu} />
              ))}
            </details>
          ))}
        </>
      )}
    </AutosaveForm>
  )
}

export function PricesDialog({ routeName, onClose }: { routeName: string; onClose(): void }) {
  const { t } = useHost()
  return (
    <Modal open title={t('advisor')} closeLabel={t('close')} className="adv-dialog" onClose={onClose}>
      <AutosaveForm name="prices">
        {(_, modelMenu) => <PriceTable modelMenu={modelMenu} routeName={routeName} />}
      </AutosaveForm>
    </Modal>
  )
}
