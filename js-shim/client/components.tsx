// Basic components that the chip, the cards and the settings share.

import {
  Button as HostButton,
  IconChevronDownOutlineRegular,
  Menu,
  type MenuItem,
  Tag,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { type ComponentProps, type ReactNode, useState } from 'react'
import type { Verdict } from '../generated/protocol.ts'
import { ErrorBoundary, RenderError, useHost } from './context.tsx'

export const formatSeconds = (durationMs: number) => (durationMs / 1000).toFixed(durationMs < 10_000 ? 1 : 0)

/** Returns a click handler that calls `onClick` only for the first click of a multi-click. */
export const ignoreRepeatedClicks = (onClick: () => void) => (event: { detail: number }) => {
  if (event.detail < 2) onClick()
}

/** With `isInactive`, the button ignores clicks but retains the focus, which a disabled button would lose. */
export function Button({
  isInactive,
  onClick,
  ...props
}: ComponentProps<typeof HostButton> & { isInactive?: boolean }) {
  const attributes = { 'aria-disabled': isInactive, onClick: isInactive ? undefined : onClick, ...props }
  return (
    <ErrorBoundary fallback={<button type="button" {...attributes} />}>
      <HostButton variant="outline" size="sm" {...attributes} />
    </ErrorBoundary>
  )
}

const VERDICT_TONES = { proceed: 'success', revise: 'warning', stop: 'danger', note: 'neutral' }

/** If `verdict` is `null`, the label is "not reviewed". */
export function VerdictTag({ verdict, hasAdvisorPrefix }: { verdict: Verdict | null; hasAdvisorPrefix?: boolean }) {
  const { t } = useHost()
  const verdictLabel = t(verdict ? `verdict.${verdict}` : 'notReviewed')
  const label = hasAdvisorPrefix ? `${t('advisor')} · ${verdictLabel}` : verdictLabel
  return (
    <ErrorBoundary fallback={<strong>{label}</strong>}>
      <Tag tone={VERDICT_TONES[verdict ?? 'note']}>{label}</Tag>
    </ErrorBoundary>
  )
}

export function Alert({ children }: { children: ReactNode }) {
  return children ? (
    <p className="adv-error adv-text" role="alert">
      {children}
    </p>
  ) : null
}

/** Returns the error message of the last tracked operation, or `''`, and a function that tracks an operation. */
export function useErrorTracker(): [error: string, trackError: (operation: Promise<unknown>) => void] {
  const [error, setError] = useState('')
  return [
    error,
    operation =>
      void operation.then(
        () => setError(''),
        (failure: Error) => setError(failure.message),
      ),
  ]
}

/** A select control in which the arrow keys move the highlight without selecting an item. */
export function Dropdown(props: {
  id?: string
  label: string
  value: string
  /** The button's text while `value` is empty and matches no item. */
  placeholder?: string
  items: MenuItem[]
  onSelect(id: string): void
  onOpenChange?(isOpen: boolean): void
}) {
  const [isOpen, setOpen] = useState(false)
  const changeOpenState = (shouldOpen: boolean) => {
    setOpen(shouldOpen)
    props.onOpenChange?.(shouldOpen)
  }
  const selectedItem = props.items.find(item => item.id === props.value)
  return (
    <ErrorBoundary fallback={<RenderError />}>
      <Menu
        open={isOpen}
        portal
        align="end"
        className="adv-picker"
        listClassName="adv-menu"
        items={props.items}
        selectedId={props.value}
        onClose={() => changeOpenState(false)}
        onSelect={id => {
          changeOpenState(false)
          if (id !== props.value) props.onSelect(id)
        }}
        anchor={
          <button
            type="button"
            id={props.id}
            aria-label={props.label}
            aria-haspopup="menu"
            aria-expanded={isOpen}
            onClick={() => changeOpenState(!isOpen)}
            onKeyDown={({ key }) => {
              if (!isOpen && ['ArrowDown', 'ArrowUp'].includes(key)) changeOpenState(true)
            }}
          >
            <span>
              {selectedItem && 'label' in selectedItem ? selectedItem.label : props.value || props.placeholder}
            </span>
            <IconChevronDownOutlineRegular size={14} />
          </button>
        }
      />
    </ErrorBoundary>
  )
}
