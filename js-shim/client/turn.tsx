// The summary line at the end of a turn, with the findings and actions of its final review.

import { Findings, ReviewActions } from './advice.tsx'
import { formatSeconds, VerdictTag } from './components.tsx'
import { useHost } from './context.tsx'
import { useView } from './views.ts'

const MIN_DISPLAYED_WAIT_MS = 50

export function TurnSummary({ sessionId, turn }: { sessionId: string; turn: { turn: number } }) {
  const { t, lang } = useHost()
  const history = useView(sessionId, view => view.history)
  const turnView = history?.turns.findLast(candidate => candidate.turn === turn.turn)
  if (!history || !turnView) return null
  const findReview = (adviceId: string | null) => history.reviews.findLast(({ advice }) => advice.id === adviceId)
  const finalReview = findReview(turnView.finalReviewId)
  const openObjection = findReview(turnView.openObjectionId)
  const { verdict, unreviewedReason, namedOnlyFiles, gap, waitMs, tokenCount, cost } = turnView
  const formattedTokenCount = new Intl.NumberFormat(lang, { notation: 'compact' }).format(tokenCount)
  const segments = [
    unreviewedReason,
    namedOnlyFiles,
    openObjection && !openObjection.userDecision && t('open'),
    gap && t(`gap.${gap}`),
    waitMs >= MIN_DISPLAYED_WAIT_MS && t('waited', { seconds: formatSeconds(waitMs) }),
    cost === null
      ? tokenCount > 0 && t('tokens', { count: formattedTokenCount })
      : t('cost', { cost: cost.toFixed(4) }),
  ]
  // An objection is already rendered in a separate card above this line.
  const inlineReview = finalReview !== openObjection ? finalReview : undefined
  const actionableReview = openObjection ?? inlineReview
  return (
    <div className="adv adv-turn" data-advisor="turn" data-verdict={verdict ?? 'none'}>
      <p className="adv-quiet">
        <VerdictTag hasAdvisorPrefix verdict={verdict} /> {segments.filter(Boolean).join(' · ')}
      </p>
      {inlineReview && (
        <Findings sessionId={sessionId} advice={inlineReview.advice} stepReferences={inlineReview.stepReferences} />
      )}
      {actionableReview && <ReviewActions sessionId={sessionId} review={actionableReview} />}
    </div>
  )
}
