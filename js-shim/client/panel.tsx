// The chip's panel: the on/off switch, the model selector, and the session's reviews with their cost.

import { Switch, useDismissOnOutsidePointer } from '@deepseek-ai/dsh-client-ui-primitives'
import {
  type CSSProperties,
  type KeyboardEvent,
  memo,
  type RefObject,
  useDeferredValue,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react'
import { getRemoteService } from '../compat.ts'
import type { ReviewView } from '../generated/protocol.ts'
import { ReviewDetails, ReviewSource, RunningReviewCard } from './advice.tsx'
import { type RemoteCommands, unwrapResult } from './api.ts'
import {
  Alert,
  Button,
  Dropdown,
  formatSeconds,
  ignoreRepeatedClicks,
  useErrorTracker,
  VerdictTag,
} from './components.tsx'
import { ErrorBoundary, RenderError, useHost } from './context.tsx'
import { formatRoute, useModelMenu } from './models.ts'
import { saveRoute } from './settings/store.ts'
import type { CachedView } from './views.ts'

const INITIAL_ROW_COUNT = 15

const ANCHOR_GAP_PX = 6
const VIEWPORT_MARGIN_PX = 12

/** Positions `panel` above `anchor`, within the viewport. Returns `undefined` until the first layout. */
function usePositionAbove(anchor: RefObject<HTMLElement>, panel: RefObject<HTMLElement>): CSSProperties | undefined {
  const [position, setPosition] = useState<CSSProperties>()
  useLayoutEffect(() => {
    const updatePosition = () => {
      if (!anchor.current || !panel.current) return
      const { left, top } = anchor.current.getBoundingClientRect()
      const { offsetWidth, offsetHeight } = panel.current
      setPosition({
        left: Math.max(VIEWPORT_MARGIN_PX, Math.min(left, innerWidth - offsetWidth - VIEWPORT_MARGIN_PX)),
        top: Math.max(VIEWPORT_MARGIN_PX, top - ANCHOR_GAP_PX - offsetHeight),
      })
    }
    updatePosition()
    const observer = new ResizeObserver(updatePosition)
    for (const element of [panel.current, document.documentElement]) if (element) observer.observe(element)
    return () => observer.disconnect()
  }, [anchor, panel])
  return position
}

const ReviewRow = memo(function ReviewRow({
  sessionId,
  review,
  timeFormat,
}: {
  sessionId: string
  review: ReviewView
  timeFormat: Intl.DateTimeFormat
}) {
  const { t } = useHost()
  const [isExpanded, setExpanded] = useState(false)
  const { advice, turn } = review
  return (
    <li>
      <button type="button" className="adv-review" aria-expanded={isExpanded} onClick={() => setExpanded(!isExpanded)}>
        <VerdictTag verdict={review.failure ? null : advice.verdict} />
        <span>{t(`trigger.${advice.trigger}`)}</span>
        <span className="adv-quiet">
          {turn > 0 && `${t('turn', { turn })} · `}
          {timeFormat.format(review.timestampMs)}
        </span>
        {!isExpanded && review.summary && <span className="adv-quiet adv-gist">{review.summary}</span>}
      </button>
      {isExpanded && (
        <div className="adv-details">
          <ReviewDetails sessionId={sessionId} review={review} />
          <p className="adv-quiet">
            <ReviewSource sessionId={sessionId} review={review} /> ·{' '}
            {t('seconds', { seconds: formatSeconds(review.waitMs) })}
          </p>
        </div>
      )}
    </li>
  )
})

export function Panel(props: {
  sessionId: string
  view: CachedView
  chipRef: RefObject<HTMLElement>
  setOpen(isOpen: boolean): void
  onEditPrice(routeName: string): void
}) {
  const { sessionId, view, chipRef, setOpen } = props
  const { route, history, running } = view
  const host = useHost()
  const { t, lang } = host
  const panelRef = useRef<HTMLDivElement>(null)
  const [isMenuOpen, setMenuOpen] = useState(false)
  const [error, trackError] = useErrorTracker()
  const position = usePositionAbove(chipRef, panelRef)
  // The initial rows overflow the panel. The remaining rows are rendered after it is visible.
  const rowCount = useDeferredValue(position ? Infinity : INITIAL_ROW_COUNT)
  const modelMenu = useModelMenu(view.workingModel)
  const timeFormat = useMemo(
    () => new Intl.DateTimeFormat(lang, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' }),
    [lang],
  )
  useDismissOnOutsidePointer(panelRef, !isMenuOpen, setOpen, chipRef)
  useEffect(() => panelRef.current?.focus(), [])

  const onKeyDown = (event: KeyboardEvent) => {
    // Otherwise Enter would submit the composer, and Escape would make the host cancel the turn.
    if (event.key === 'Enter' || event.key === 'Escape') event.stopPropagation()
    if (event.key !== 'Escape' || event.defaultPrevented) return
    chipRef.current?.focus()
    setOpen(false)
  }
  const executeCommand = async (line: string) => {
    const { result } = await unwrapResult(
      getRemoteService<RemoteCommands>(host.ctx, 'commands')?.execute(sessionId, line, []),
    )
    if (result.kind === 'error') throw new Error(result.text)
  }
  const selectModel = (routeName: string) => {
    const choice = modelMenu.choices.get(routeName)
    if (choice) trackError(route ? executeCommand(`/advisor use ${routeName}`) : saveRoute(host, choice.route))
  }
  const cancelReviews = () => {
    panelRef.current?.focus()
    trackError(executeCommand('/advisor cancel'))
  }
  const { unpricedRoute } = history
  const budgetLabels = [
    t('left', { count: history.remainingReviewCount }),
    history.remainingCost !== null && t('costLeft', { cost: history.remainingCost.toFixed(4) }),
  ]
  return (
    <div
      ref={panelRef}
      style={position}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      className="adv adv-panel"
      data-advisor="panel"
      role="dialog"
      aria-label={t('advisor')}
    >
      <div className="adv-line">
        <strong>{t('onHere')}</strong>
        <ErrorBoundary fallback={<RenderError />}>
          <Switch
            label={t('onHere')}
            checked={view.isEnabled}
            onChange={isEnabled => trackError(executeCommand(`/advisor ${isEnabled ? 'on' : 'off'}`))}
          />
        </ErrorBoundary>
      </div>
      <div className="adv-line">
        {t('model')}
        <Dropdown
          label={t('model')}
          value={route ? formatRoute(route) : ''}
          placeholder={t('choose')}
          items={modelMenu.items}
          onSelect={selectModel}
          onOpenChange={setMenuOpen}
        />
      </div>
      <p className="adv-quiet">{route ? t('forThis') : `${t('noRoute')} ${t('forAll')}`}</p>
      {view.warnings.map(warning => (
        <p key={warning} className="adv-warning" role="status">
          {warning}
        </p>
      ))}
      <Alert>{error || view.errorMessage}</Alert>
      <div className="adv-line">
        <strong>{t('reviews')}</strong>
        <Button
          isInactive={!view.isEnabled || running.some(({ trigger }) => trigger === 'manual')}
          onClick={ignoreRepeatedClicks(() => trackError(executeCommand('/advisor-manual')))}
        >
          {t('reviewNow')}
        </Button>
      </div>
      {running.map((review, index) => (
        <RunningReviewCard key={index} sessionId={sessionId} review={review} receivedAtMs={view.receivedAtMs} />
      ))}
      {running.length > 0 && (
        <div>
          <Button onClick={ignoreRepeatedClicks(cancelReviews)}>{t('cancel')}</Button>
        </div>
      )}
      {history.reviews.length + running.length === 0 && <p className="adv-quiet">{t('noReviews')}</p>}
      <ol className="adv-timeline">
        {history.reviews
          .slice(-rowCount)
          .toReversed()
          .map(review => (
            <ReviewRow key={review.advice.id} sessionId={sessionId} review={review} timeFormat={timeFormat} />
          ))}
      </ol>
      <footer className="adv-quiet adv-foot">
        <p>
          {history.usageSummary}{' '}
          {unpricedRoute && (
            <button type="button" className="adv-link" onClick={() => props.onEditPrice(unpricedRoute)}>
              {t('setPrice')}
            </button>
          )}
        </p>
        <p>{budgetLabels.filter(Boolean).join(' · ')}</p>
      </footer>
    </div>
  )
}
