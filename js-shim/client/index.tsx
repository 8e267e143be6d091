// The client's entry point. Each feature has a separate scope, because an exception outside a scope crashes the app.

import type { ComponentType } from 'react'
import { ui as en } from '../../locale/en.json'
import { ui as zh } from '../../locale/zh.json'
import type { ClientContext } from './api.ts'
import { EmptySessionDock, ManualReview, NavigatorAnchor, PlanReview, VerdictCard } from './cards.tsx'
import { Chip } from './chip.tsx'
import { NAMESPACE, wrapWithHostContext } from './context.tsx'
import { anchorNode, manualReviewNode, verdictNode } from './nodes.ts'
import { SettingsCard } from './settings/card.tsx'
import css from './style.css'
import { TurnSummary } from './turn.tsx'

const REQUIRED_SERVICES = ['slots', 'locale', 'configForms', 'connection']

export function apply(rootCtx: ClientContext): void {
  rootCtx.inject(['locale'], ctx => {
    ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
    ctx.effect(() => {
      const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: css }))
      return () => style.remove()
    })
  })

  const registerSlot = <Props extends object>(
    name: string,
    component: ComponentType<Props>,
    getOptions: (ctx: ClientContext) => object,
  ) =>
    rootCtx.inject(REQUIRED_SERVICES, ctx => {
      ctx.slots.inject(name, () =>
        ctx.slots.register({ name, ...getOptions(ctx) }, wrapWithHostContext(ctx, component)),
      )
    })

  registerSlot('conversation.input.left', Chip, () => ({ id: NAMESPACE, order: 50 }))
  registerSlot('conversation.chat.node', VerdictCard, () => ({ key: verdictNode.kind }))
  registerSlot('conversation.chat.node', ManualReview, () => ({ key: manualReviewNode.kind }))
  registerSlot('conversation.chat.node', NavigatorAnchor, () => ({ key: anchorNode.kind }))
  registerSlot('conversation.plan-review.actions', PlanReview, () => ({ id: NAMESPACE }))
  registerSlot('conversation.input.dock', EmptySessionDock, () => ({ id: NAMESPACE, order: 50 }))
  // `manualReviewNode` replaces the host's command row, which would collapse with the turn's steps.
  registerSlot(
    'conversation.chat.commandview',
    () => <span data-advisor="replaced" />,
    () => ({ key: 'advisor-manual' }),
  )
  registerSlot('conversation.chat.turnTail', TurnSummary, () => ({ id: NAMESPACE, order: 900 }))
  registerSlot('plugins.bundle.config', SettingsCard, () => ({ key: NAMESPACE }))
  registerSlot('settings.section', SettingsCard, ctx => ({
    id: NAMESPACE,
    order: 45,
    label: () => ctx.locale.bind(NAMESPACE)('advisor'),
  }))
  for (const node of [verdictNode, manualReviewNode, anchorNode])
    rootCtx.inject(['uiConversation'], ctx => void ctx.uiConversation.events.register(node))
}
