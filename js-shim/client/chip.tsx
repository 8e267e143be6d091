// The status chip next to the composer, which opens the panel.

import { useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import type { ChipState } from '../generated/protocol.ts'
import { useElapsedSeconds } from './advice.tsx'
import { ErrorBoundary, RenderError, useHost } from './context.tsx'
import { Panel } from './panel.tsx'
import { PricesDialog } from './settings/card.tsx'
import { type SessionProps, useView, useViewPolling } from './views.ts'

const LABEL_KEYS: Partial<Record<ChipState, string>> = {
  unset: 'choose',
  proceed: 'verdict.proceed',
  revise: 'verdict.revise',
  stop: 'verdict.stop',
}

export function Chip(props: SessionProps) {
  const { t } = useHost()
  const error = useViewPolling(props)
  const view = useView(props.sessionId, fullView => fullView)
  const chipRef = useRef<HTMLButtonElement>(null)
  const [isOpen, setOpen] = useState(false)
  const [priceDialogRoute, setPriceDialogRoute] = useState<string>()
  const elapsedSeconds = useElapsedSeconds(view?.running[0], view?.receivedAtMs ?? 0)
  if (!view && error) {
    return (
      <span className="adv adv-chip" data-advisor="chip" data-state="problem" title={t('unreachable', { why: error })}>
        <span className="adv-dot" data-tone="problem" />
        <span className="adv-name">{t('advisor')}</span>
        <span className="adv-state">{t('problem')}</span>
      </span>
    )
  }
  if (!view) return null
  const { state } = view
  const stateLabel = t(LABEL_KEYS[state] ?? state, { seconds: elapsedSeconds })
  return (
    <>
      <button
        ref={chipRef}
        type="button"
        className="adv adv-chip"
        data-advisor="chip"
        data-state={state}
        title={view.errorMessage ?? view.warnings[0]}
        aria-label={`${t('advisor')}: ${stateLabel}`}
        aria-haspopup="dialog"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <span className="adv-dot" data-tone={state} />
        {state !== 'unset' && <span className="adv-name">{t('advisor')}</span>}
        <span className="adv-state">{stateLabel}</span>
        {view.isEnabled && view.warnings.length > 0 && (
          <span className="adv-warning" aria-hidden>
            ⚠
          </span>
        )}
      </button>
      {/* React bubbles a portal's events to the composer, which would then recapture the focus. */}
      <span
        style={{ display: 'contents' }}
        onClick={event => event.stopPropagation()}
        onMouseDown={event => event.stopPropagation()}
      >
        {isOpen && (
          <ErrorBoundary fallback={<RenderError />}>
            {createPortal(
              <Panel
                sessionId={props.sessionId}
                view={view}
                chipRef={chipRef}
                setOpen={setOpen}
                onEditPrice={routeName => {
                  setOpen(false)
                  setPriceDialogRoute(routeName)
                }}
              />,
              document.body,
            )}
          </ErrorBoundary>
        )}
        {priceDialogRoute && (
          <ErrorBoundary fallback={<RenderError />}>
            <PricesDialog routeName={priceDialogRoute} onClose={() => setPriceDialogRoute(undefined)} />
          </ErrorBoundary>
        )}
      </span>
    </>
  )
}
