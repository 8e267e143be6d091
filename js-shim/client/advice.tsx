// Renders a review's advice and its action buttons.

import { MarkdownDelegateProvider, MarkdownText } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useMemo, useReducer, useRef } from 'react'
import type {
  Advice,
  AdviceAction,
  ReviewOrigin,
  Reply,
  ReviewView,
  RunningReviewView,
  StepReference,
  Trigger,
} from '../generated/protocol.ts'
import { Alert, Button, ignoreRepeatedClicks, useErrorTracker, VerdictTag } from './components.tsx'
import { ErrorBoundary, useHost } from './context.tsx'
import { navigatorsBySession } from './nodes.ts'
import { fetchView } from './views.ts'

const STEP_LINK_PREFIX = 'advisor-step/'

/**
 * The host's Markdown loads images. If `text` may contain one, a word joiner turns it into a link, which loads nothing.
 */
const disableImages = (text: string) =>
  /\][(:]/.test(text.replaceAll(`](${STEP_LINK_PREFIX}`, '')) ? text.replaceAll('![', '!\u2060[') : text

function openToolCall(sessionId: string, callId: string): void {
  navigatorsBySession.get(sessionId)?.inspectCall?.(callId)
}

export function Markdown(props: { sessionId: string; text: string; stepReferences?: StepReference[] }) {
  const { sessionId, text, stepReferences = [] } = props
  const { t } = useHost()
  const labels = useMemo(() => {
    const toolbarLabels = { codeLabel: t('code'), wrapLabel: t('wrap'), unwrapLabel: t('unwrap') }
    return { code: { copyLabel: t('copy'), copiedLabel: t('copied'), toolbarLabels }, footnotes: t('footnotes') }
  }, [t])
  const openLink = (path: string, position?: object) => {
    if (!path.startsWith(STEP_LINK_PREFIX)) return navigatorsBySession.get(sessionId)?.openFile?.(path, position)
    const reference = stepReferences.find(({ number }) => path === STEP_LINK_PREFIX + number)
    if (reference?.callId) openToolCall(sessionId, reference.callId)
  }
  return (
    <ErrorBoundary fallback={<p className="adv-text">{text}</p>}>
      <MarkdownDelegateProvider openFile={openLink}>
        <MarkdownText text={disableImages(text)} labels={labels} variant="compact" />
      </MarkdownDelegateProvider>
    </ErrorBoundary>
  )
}

export function Findings(props: { sessionId: string; advice: Advice; stepReferences?: StepReference[] }) {
  const { sessionId, advice, stepReferences } = props
  const { t } = useHost()
  const riskList = advice.risks.map(risk => `- ${risk.replaceAll('\n', '\n  ')}`).join('\n')
  return (
    <>
      {advice.guidance && <Markdown sessionId={sessionId} text={advice.guidance} stepReferences={stepReferences} />}
      {riskList && <p className="adv-quiet">{t('risks')}</p>}
      {riskList && <Markdown sessionId={sessionId} text={riskList} stepReferences={stepReferences} />}
    </>
  )
}

/** Renders the question or the intercepted tool call that started a review. */
function ReviewOrigin(props: { sessionId: string; trigger: Trigger; origin: ReviewOrigin; isCompleted?: boolean }) {
  const { sessionId, trigger, origin, isCompleted } = props
  const { t } = useHost()
  const { question, held: interceptedCall } = origin
  if (!interceptedCall) return question ? <p className="adv-asked adv-text">{question}</p> : null
  return (
    <div className="adv-asked">
      <button type="button" className="adv-link" onClick={() => openToolCall(sessionId, interceptedCall.id)}>
        {t('held')}: <code>{interceptedCall.words}</code>
      </button>
      <p>
        {t(`why.${trigger}`)} {isCompleted && t(`fate.${interceptedCall.fate}`)}
      </p>
    </div>
  )
}

function listAvailableActions({ canSkip, canSendOrDismiss }: ReviewView): AdviceAction[] {
  if (canSkip) return ['skip']
  return canSendOrDismiss ? ['send', 'dismiss'] : []
}

export function ReviewActions({ sessionId, review }: { sessionId: string; review: ReviewView }) {
  const host = useHost()
  const [error, trackError] = useErrorTracker()
  const containerRef = useRef<HTMLDivElement>(null)
  const applyAction = async (action: AdviceAction) => {
    // Move the focus to the container, because the button is about to be unmounted.
    containerRef.current?.focus()
    const reply = await host.callRemote<Reply>('act', { agentId: sessionId, id: review.advice.id, action })
    await fetchView(host, sessionId, null)
    if (reply.type === 'commandResult' && !reply.isSuccess) throw new Error(reply.text)
  }
  const actions = listAvailableActions(review)
  const { userDecision, delivery } = review
  const isUndelivered = delivery !== 'direct' && delivery !== 'delivered'
  const statusKey = userDecision ? `handling.${userDecision}` : isUndelivered && `delivery.${delivery}`
  if (actions.length === 0 && !statusKey) return null
  return (
    <div className="adv-actions" ref={containerRef} tabIndex={-1}>
      {actions.map(action => (
        <Button key={action} onClick={ignoreRepeatedClicks(() => trackError(applyAction(action)))}>
          {host.t(action)}
        </Button>
      ))}
      {statusKey && <span className="adv-quiet">{host.t(statusKey)}</span>}
      {!userDecision && <Alert>{error}</Alert>}
    </div>
  )
}

function ReviewPosition({ sessionId, review }: { sessionId: string; review: ReviewView }) {
  const { t } = useHost()
  const reference = review.stepReferences.find(({ number }) => number === review.advice.step)
  if (!reference || review.origin.held) return review.turn > 0 && t('turn', { turn: review.turn })
  const label = t('place', { ...reference, call: reference.call || t('theAnswer') })
  if (!reference.callId) return label
  return (
    <button type="button" className="adv-link" onClick={() => openToolCall(sessionId, reference.callId)}>
      {label}
    </button>
  )
}

/** Renders the turn and step of `review`, and the route that produced it. */
export function ReviewSource({ sessionId, review }: { sessionId: string; review: ReviewView }) {
  return (
    <span className="adv-quiet">
      <ReviewPosition sessionId={sessionId} review={review} />
      {review.advice.route && `${review.turn > 0 ? ' · ' : ''}${review.advice.route}`}
    </span>
  )
}

export function ReviewDetails({ sessionId, review }: { sessionId: string; review: ReviewView }) {
  const { t } = useHost()
  return (
    <>
      <ReviewOrigin sessionId={sessionId} trigger={review.advice.trigger} origin={review.origin} isCompleted />
      {review.failure && <p className="adv-text">{review.failure}</p>}
      <Findings sessionId={sessionId} advice={review.advice} stepReferences={review.stepReferences} />
      {review.isTruncated && <p className="adv-quiet">{t('cut')}</p>}
      <ReviewActions sessionId={sessionId} review={review} />
    </>
  )
}

/** If `review` is undefined, renders only `advice`, which comes from the session log. */
export function ReviewCard({ sessionId, advice, review }: { sessionId: string; advice: Advice; review?: ReviewView }) {
  const { t } = useHost()
  return (
    <section className="adv adv-card" data-advisor="verdict" data-tone={advice.verdict} aria-label={t('advisor')}>
      <header>
        <VerdictTag hasAdvisorPrefix verdict={review?.failure ? null : advice.verdict} />
        <span className="adv-quiet">{t(`trigger.${advice.trigger}`)}</span>
        {review && <ReviewSource sessionId={sessionId} review={review} />}
      </header>
      {review ? (
        <ReviewDetails sessionId={sessionId} review={review} />
      ) : (
        <Findings sessionId={sessionId} advice={advice} />
      )}
    </section>
  )
}

/** Returns the seconds since `review` started, rounded down. `receivedAtMs` is the arrival time of its view. */
export function useElapsedSeconds(review: RunningReviewView | undefined, receivedAtMs: number): number {
  const [, forceRender] = useReducer((count: number) => count + 1, 0)
  const isRunning = review !== undefined
  useEffect(() => {
    const timer = isRunning ? setInterval(forceRender, 500) : undefined
    return () => clearInterval(timer)
  }, [isRunning])
  return Math.floor(((review?.elapsedMs ?? 0) + Date.now() - receivedAtMs) / 1000)
}

export function RunningReviewCard(props: { sessionId: string; review: RunningReviewView; receivedAtMs: number }) {
  const { sessionId, review, receivedAtMs } = props
  const { t } = useHost()
  const elapsedSeconds = useElapsedSeconds(review, receivedAtMs)
  return (
    <section className="adv adv-card" data-advisor="running" aria-label={t('advisor')}>
      <header>
        <span className="adv-dot" data-tone="reviewing" />
        <strong>{t(`trigger.${review.trigger}`)}</strong>
        <span className="adv-quiet" role="status">
          {review.statusText}
        </span>
        <span className="adv-quiet">{t('seconds', { seconds: elapsedSeconds })}</span>
      </header>
      <ReviewOrigin sessionId={sessionId} trigger={review.trigger} origin={review.origin} />
    </section>
  )
}
