// Renders reviews in the conversation: verdicts, manual reviews, the plan dialog, and the dock of an empty session.

import { useEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import type { Advice } from '../generated/protocol.ts'
import { Markdown, ReviewCard, RunningReviewCard } from './advice.tsx'
import { Alert } from './components.tsx'
import { useHost } from './context.tsx'
import { type ManualReviewData, navigatorsBySession, type SessionNavigator } from './nodes.ts'
import { type SessionProps, useView, useViewPolling } from './views.ts'

interface NodeProps<Data> {
  sessionId: string
  node: { data: Data }
}

export function NavigatorAnchor({ sessionId, inspectCall, openFile }: { sessionId: string } & SessionNavigator) {
  useEffect(() => {
    navigatorsBySession.set(sessionId, { inspectCall, openFile })
  }, [sessionId, inspectCall, openFile])
  return null
}

export function VerdictCard({ sessionId, node: { data: advice } }: NodeProps<Advice>) {
  const review = useView(sessionId, ({ history }) =>
    history.reviews.findLast(candidate => candidate.advice.id === advice.id),
  )
  return <ReviewCard sessionId={sessionId} advice={advice} review={review} />
}

export function ManualReview({ sessionId, node: { data } }: NodeProps<ManualReviewData>) {
  const { t } = useHost()
  const view = useView(sessionId, fullView => fullView)
  const output = data.outcome?.text ?? ''
  // If the command's output is the advice itself, it ends with the advice id.
  const adviceId = /^adviceId: (\S+)$/m.exec(output)?.[1]
  const review = view?.history.reviews.findLast(
    ({ origin, advice }) => origin.command === data.commandId || advice.id === adviceId,
  )
  const runningReview = view?.running.find(({ origin }) => origin.command === data.commandId)
  // Ledger format 1 stored only a prefix of older advice.
  const hasFullAdvice = review && review.advice.guidance.at(-1) !== '…'
  if (adviceId && !hasFullAdvice) {
    const adviceText = output.replace(/^ADVISOR_REVIEW.*\n|\nadviceId: [^]*/g, '').replace('\n', '\n\n')
    return (
      <section className="adv adv-card" data-advisor="verdict">
        <Markdown sessionId={sessionId} text={adviceText} />
      </section>
    )
  }
  if (review) return <ReviewCard sessionId={sessionId} advice={review.advice} review={review} />
  if (runningReview && view) {
    return <RunningReviewCard sessionId={sessionId} review={runningReview} receivedAtMs={view.receivedAtMs} />
  }
  if (data.outcome?.kind === 'error') {
    return (
      <div className="adv">
        <Alert>{output}</Alert>
      </div>
    )
  }
  return <p className="adv adv-quiet adv-late">{t('interrupted')}</p>
}

/** The host's slot is a row of buttons, so the review is rendered in a portal above the dialog's last row. */
export function PlanReview(props: SessionProps & { review: { callId?: string } }) {
  const { sessionId } = props
  useViewPolling(props)
  const review = useView(sessionId, ({ history }) =>
    history.reviews.findLast(({ origin }) => origin.held?.id === props.review.callId && origin.held),
  )
  const slotRef = useRef<HTMLSpanElement>(null)
  const [container] = useState(() => Object.assign(document.createElement('div'), { className: 'adv-in-plan' }))
  useEffect(() => {
    slotRef.current?.closest('section')?.lastElementChild?.before(container)
    return () => container.remove()
  }, [container])
  const dialogReview = review && { ...review, origin: { ...review.origin, held: null }, canSendOrDismiss: false }
  return (
    <span ref={slotRef} hidden>
      {dialogReview &&
        createPortal(
          <ReviewCard sessionId={sessionId} advice={dialogReview.advice} review={dialogReview} />,
          container,
        )}
    </span>
  )
}

/** Renders command output and reviews before the first turn, when the host does not display the conversation. */
export function EmptySessionDock({ sessionId, useProjection }: SessionProps) {
  const emptySession = useProjection('advisorPulse')?.blank
  const view = useView(sessionId, fullView => emptySession && fullView)
  const commandOutput = emptySession?.answer
  const runningReview = view?.running[0]
  const lastReview = view?.history.reviews.at(-1)
  if (!view || !(commandOutput || runningReview || lastReview)) return null
  return (
    <div className="adv adv-dock" data-advisor="dock">
      {commandOutput ? (
        <p className={`adv-card adv-text ${commandOutput.kind === 'error' ? 'adv-error' : ''}`} role="status">
          {commandOutput.text}
        </p>
      ) : runningReview ? (
        <RunningReviewCard sessionId={sessionId} review={runningReview} receivedAtMs={view.receivedAtMs} />
      ) : (
        lastReview && <ReviewCard sessionId={sessionId} advice={lastReview.advice} review={lastReview} />
      )}
    </div>
  )
}
