//! Derives the review outcome of a turn, for the browser view, the verdict line on stderr and the `report` command.

use super::coverage_format::format_gaps;
use super::review_record::Review;
use super::schema::Ledger;
use super::turn_status::{TurnReviewStatus, UnreviewedReason};
use crate::locale::{Lang, translate};
use crate::text::to_serialized_name;
use crate::types::{PluginErrorCode, TurnNumber, Verdict};

pub(crate) struct TurnOutcome<'a> {
    status: &'a TurnReviewStatus,
    /// All reviews of the turn, including manual ones.
    pub(crate) reviews: &'a [Review],
    /// The review that determined `status`.
    pub(crate) final_review: Option<&'a Review>,
}

impl Ledger {
    pub(crate) fn get_turn_reviews(&self, turn: TurnNumber) -> &[Review] {
        let start_index = self.reviews.partition_point(|review| review.turn < turn);
        let end_index = self.reviews.partition_point(|review| review.turn < turn + 1);
        &self.reviews[start_index..end_index.max(start_index)]
    }

    /// Whether the latest turn has started and has no final status.
    pub(crate) fn was_last_turn_interrupted(&self) -> bool {
        self.turn_statuses.values().next_back() == Some(&TurnReviewStatus::Unreviewed(UnreviewedReason::Interrupted))
    }

    /// Whether the latest turn that ended left unapproved work.
    pub(crate) fn has_unapproved_work(&self) -> bool {
        let interrupted = TurnReviewStatus::Unreviewed(UnreviewedReason::Interrupted);
        let last_ended_turn = self.turn_statuses.iter().rfind(|(_, status)| **status != interrupted);
        last_ended_turn
            .and_then(|(turn, _)| self.get_turn_outcome(*turn))
            .is_some_and(|outcome| outcome.has_unapproved_work())
    }

    pub(crate) fn get_turn_outcome(&self, turn: TurnNumber) -> Option<TurnOutcome<'_>> {
        let status = self.turn_statuses.get(&turn)?;
        let reviews = self.get_turn_reviews(turn);
        let final_review = match status {
            TurnReviewStatus::Reviewed(id) | TurnReviewStatus::Attempted(id) => {
                reviews.iter().find(|review| review.advice.id == *id)
            }
            _ => None,
        };
        Some(TurnOutcome { status, reviews, final_review })
    }
}

impl<'a> TurnOutcome<'a> {
    /// Returns the verdict of `final_review`, or `None` if the turn was not reviewed.
    pub(crate) fn get_verdict(&self) -> Option<Verdict> {
        self.final_review.map(Review::get_effective_verdict).filter(|verdict| *verdict != Verdict::Note)
    }

    /// Returns the localized reason why the turn has no verdict, or `None` if it has one.
    pub(crate) fn format_unreviewed_reason(&self, lang: Lang) -> Option<String> {
        match (self.status, self.final_review.and_then(|review| review.failure.as_ref())) {
            (TurnReviewStatus::Reviewed(_), _) => None,
            (TurnReviewStatus::Unavailable(failure), _) | (_, Some(failure)) => Some(failure.format_user_message(lang)),
            (TurnReviewStatus::Attempted(_), None) => {
                let partial_review = self.final_review.filter(|review| review.advice.verdict == Verdict::Proceed);
                let gaps = partial_review.and_then(|review| format_gaps(review, lang));
                Some(gaps.unwrap_or_else(|| translate!(lang, "ui.reason.noVerdict")))
            }
            (TurnReviewStatus::Unreviewed(reason), _) => {
                Some(lang.get_text(&format!("ui.reason.{}", to_serialized_name(reason))).into())
            }
        }
    }

    /// Returns the review with a `revise` or `stop` verdict that no later review has superseded.
    pub(crate) fn find_open_objection(&self) -> Option<&'a Review> {
        let has_completion_verdict =
            |review: &&Review| review.advice.trigger.judges_work() && review.advice.verdict != Verdict::Note;
        let deciding_review = if self.get_verdict().is_some() {
            self.final_review
        } else {
            self.reviews.iter().rfind(has_completion_verdict)
        };
        deciding_review.filter(|review| review.is_objection())
    }

    /// Whether the turn was approved or required no review.
    pub(crate) fn is_approved_or_exempt(&self) -> bool {
        self.get_verdict() == Some(Verdict::Proceed)
            || matches!(
                self.status,
                TurnReviewStatus::Unreviewed(UnreviewedReason::Unchanged | UnreviewedReason::ApprovedBefore)
            )
    }

    /// Returns the most recent review requested after the turn ended that either has no question, and so covers all
    /// of the work, or is an objection.
    pub(crate) fn find_post_turn_review(&self) -> Option<&'a Review> {
        let is_relevant = |review: &&Review| review.is_objection() || review.origin.question.is_empty();
        self.reviews.iter().rev().take_while(|review| review.origin.is_after_turn).find(is_relevant)
    }

    /// Whether the turn required a review, no review approved it, and the user did not dismiss the objection.
    fn has_unapproved_work(&self) -> bool {
        let is_resolved = self.find_open_objection().is_some_and(Review::is_dismissed)
            || self.find_post_turn_review().is_some_and(|review| review.get_effective_verdict() == Verdict::Proceed);
        self.was_review_required() && !self.is_approved_or_exempt() && !is_resolved
    }

    /// Whether the settings and the session overrides required a review of the turn.
    pub(crate) fn was_review_required(&self) -> bool {
        match self.status {
            TurnReviewStatus::Unavailable(failure) => {
                ![PluginErrorCode::Off, PluginErrorCode::Disabled, PluginErrorCode::ModelExcluded]
                    .into_iter()
                    .any(|code| failure.has_code(code))
            }
            status => !matches!(
                status,
                TurnReviewStatus::Unreviewed(UnreviewedReason::Unchanged | UnreviewedReason::NotAutomatic)
            ),
        }
    }
}
