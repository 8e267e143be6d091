// Loads the models that can be selected as the advisor, and builds their menu.

import type { MenuItem } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import { fetchModelCatalogue } from '../compat.ts'
import type { ModelChoice, Reply, Route } from '../generated/protocol.ts'
import { unwrapResult } from './api.ts'
import { useHost } from './context.tsx'

export interface ModelMenu {
  items: MenuItem[]
  /** Keyed by menu item id. */
  choices: Map<string, ModelChoice & { efforts: { id: string; name: string }[] }>
}

export const formatRoute = ({ provider, model }: Route) => `${provider}/${model}`

/** `workingModel` defaults to the host's model for new sessions. */
export function useModelMenu(workingModel?: Route | null): ModelMenu {
  const host = useHost()
  const [menu, setMenu] = useState<ModelMenu>({ items: [], choices: new Map() })
  const { provider, model } = workingModel ?? {}
  useEffect(() => {
    const loadMenu = async () => {
      // Without the catalogue, the menu lacks only the reasoning efforts and the default working model.
      const catalogue = await unwrapResult(fetchModelCatalogue(host.ctx)).catch(() => undefined)
      const reply = await host.callRemote<Reply>('models', {
        workingModel: provider ? { provider, model } : (catalogue?.default ?? null),
      })
      const nextMenu: ModelMenu = { items: [], choices: new Map() }
      let groupId = ''
      for (const choice of reply.type === 'models' ? reply.choices : []) {
        const { route, name, isStronger, isWorkingModel } = choice
        if (groupId !== route.provider) {
          groupId = route.provider
          nextMenu.items.push({ id: `/${groupId}`, type: 'label', text: choice.providerName })
        }
        const suffixKey = isStronger ? 'stronger' : isWorkingModel && 'isWorker'
        nextMenu.items.push({ id: formatRoute(route), label: suffixKey ? `${name} · ${host.t(suffixKey)}` : name })
        const catalogueEntry = catalogue?.groups
          .find(({ id }) => id === groupId)
          ?.models.find(({ id }) => id === route.model)
        nextMenu.choices.set(formatRoute(route), { ...choice, efforts: catalogueEntry?.reasoning?.efforts ?? [] })
      }
      setMenu(nextMenu)
    }
    // After a failure, the previous menu is retained.
    const refreshMenu = () => void loadMenu().catch(() => {})
    refreshMenu()
    return host.ctx.get('remote')?.$on('llm/adapters-updated', refreshMenu)
  }, [host, provider, model])
  return menu
}
