// Controls that select the advisor and its fallbacks from the host's catalogue, and test their connections.

import { useState } from 'react'
import type { Reply, Route } from '../../generated/protocol.ts'
import { Button, Dropdown } from '../components.tsx'
import { useHost } from '../context.tsx'
import { formatRoute, type ModelMenu } from '../models.ts'
import { getControlId, moveFocusToContainer, SettingRow, toArray, toText, useSetting } from './fields.tsx'
import { createRouteChanges, getDisplayedValue, saveEdits, type SettingValue, stageEdit, toRecord } from './store.ts'

const ROUTE_KEYS = ['provider', 'model', 'effort']

function toRoute([provider, model, effort]: SettingValue[]): Route {
  return { provider: toText(provider), model: toText(model), ...(effort ? { effort: toText(effort) } : {}) }
}

interface RouteProps {
  route: Route
  modelMenu: ModelMenu
  id?: string
  onSelect(route: Route | undefined): void
}

function ModelDropdown({
  route,
  modelMenu,
  id,
  onSelect,
  label,
  isClearable,
}: RouteProps & { label: string; isClearable?: boolean }) {
  const { t } = useHost()
  const value = route.provider || route.model ? formatRoute(route) : ''
  const items = [...modelMenu.items, ...(isClearable && value ? [{ id: '/', label: t('notSet') }] : [])]
  return (
    <Dropdown
      id={id}
      label={label}
      value={value}
      placeholder={t('choose')}
      items={items}
      onSelect={routeName => onSelect(modelMenu.choices.get(routeName)?.route)}
    />
  )
}

function EffortDropdown({ route: { effort = '', ...route }, modelMenu, id, onSelect }: RouteProps) {
  const { t } = useHost()
  const efforts = modelMenu.choices.get(formatRoute(route))?.efforts ?? []
  const items = [{ id: '', label: t('byDefault') }, ...efforts.map(option => ({ id: option.id, label: option.name }))]
  return (
    <Dropdown
      id={id}
      label={t('label.effort')}
      value={effort}
      items={items}
      onSelect={nextEffort => onSelect(nextEffort ? { ...route, effort: nextEffort } : route)}
    />
  )
}

function ConnectionTest({ route }: { route: Route }) {
  const host = useHost()
  const [result, setResult] = useState<{ isSuccess: boolean; text: string } | 'running'>()
  const testConnection = async () => {
    setResult('running')
    const reply = await host.callRemote<Reply>('probe', { route, lang: host.lang }).catch((error: Error) => error)
    setResult(
      'isSuccess' in reply ? reply : { isSuccess: false, text: 'message' in reply ? reply.message : host.t('problem') },
    )
  }
  return (
    <div className="adv-note">
      <p className={typeof result === 'object' && !result.isSuccess ? 'adv-error' : 'adv-quiet'} role="status">
        {typeof result === 'object' && result.text}
      </p>
      <Button isInactive={!route.model || result === 'running'} onClick={testConnection}>
        {host.t(result === 'running' ? 'testing' : 'test')}
      </Button>
    </div>
  )
}

function FallbackRoutes({ modelMenu }: { modelMenu: ModelMenu }) {
  const { t } = useHost()
  const { value, saveValue } = useSetting(['fallbacks'])
  const fallbacks = toArray(value)
  const replaceFallback = (index: number, route?: Route) =>
    saveValue(fallbacks.toSpliced(index, 1, ...(route ? [route as SettingValue & {}] : [])))
  return (
    <SettingRow path="fallbacks" isWide>
      {fallbacks.map((item, index) => {
        const route = toRoute(ROUTE_KEYS.map(key => toRecord(item)[key]))
        const props = { route, modelMenu, onSelect: (nextRoute?: Route) => replaceFallback(index, nextRoute) }
        return (
          <div key={index}>
            <div className="adv-controls">
              <ModelDropdown {...props} label={t('label.model')} />
              <EffortDropdown {...props} />
              <Button
                onClick={({ currentTarget }) => {
                  moveFocusToContainer(currentTarget)
                  replaceFallback(index)
                }}
              >
                {t('remove')}
              </Button>
            </div>
            <ConnectionTest key={JSON.stringify(route)} route={route} />
          </div>
        )
      })}
      <div>
        <Dropdown
          id={getControlId('fallbacks')}
          label={`${t('add')}: ${t('label.fallbacks')}`}
          value=""
          placeholder={t('add')}
          items={modelMenu.items}
          onSelect={routeName => replaceFallback(fallbacks.length, modelMenu.choices.get(routeName)?.route)}
        />
      </div>
    </SettingRow>
  )
}

export function RouteFields({ modelMenu }: { modelMenu: ModelMenu }) {
  const host = useHost()
  const route = toRoute(ROUTE_KEYS.map(key => getDisplayedValue([key])))
  const onSelect = (nextRoute?: Route) => {
    stageEdit('advisor', createRouteChanges(nextRoute))
    void saveEdits(host)
  }
  const props = { route, modelMenu, onSelect }
  return (
    <>
      <SettingRow path="advisor">
        <ModelDropdown {...props} id={getControlId('advisor')} label={host.t('label.advisor')} isClearable />
        {modelMenu.choices.get(formatRoute(route))?.isWorkingModel && (
          <p className="adv-warning adv-note">{host.t('sameModel')}</p>
        )}
      </SettingRow>
      <SettingRow path="effort">
        <EffortDropdown {...props} id={getControlId('effort')} />
        <ConnectionTest key={JSON.stringify(route)} route={route} />
      </SettingRow>
      <FallbackRoutes modelMenu={modelMenu} />
    </>
  )
}
