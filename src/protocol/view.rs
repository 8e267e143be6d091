//! The view model that the browser renders for a session.

use super::wire::outgoing;
use crate::ledger::{ReviewOrigin, StepReference, UserDecision};
use crate::types::{Advice, Delivery, Route, TestGap, Trigger, TurnNumber, Verdict};

outgoing! {
    pub struct View {
        pub revision: u32,
        pub is_enabled: bool,
        /// The advisor route that the user selected, if any.
        pub route: Option<Route>,
        /// Whether further updates are expected, because a review is running or a turn's end is not recorded yet.
        pub is_busy: bool,
        pub working_model: Option<Route>,
        pub state: ChipState,
        /// The reason why reviews cannot run, or why the last review failed.
        pub error_message: Option<String>,
        pub warnings: Vec<String>,
        /// The running review, followed by the queued reviews.
        pub running: Vec<RunningReviewView>,
        /// `None` if it is unchanged since the browser's known revision.
        pub history: Option<HistoryView>,
    }

    /// The status that the chip displays.
    #[derive(Copy)]
    pub enum ChipState { Off, Reviewing, Problem, Unset, Ready, NotReviewed, Proceed, Revise, Stop }

    pub struct RunningReviewView {
        pub trigger: Trigger,
        pub origin: ReviewOrigin,
        pub elapsed_ms: f64,
        pub status_text: String,
    }

    pub struct HistoryView {
        pub reviews: Vec<ReviewView>,
        pub turns: Vec<TurnView>,
        /// The formatted token count, cache hit rate and cost.
        pub usage_summary: Option<String>,
        /// A route that has consumed tokens and has no configured price.
        pub unpriced_route: Option<String>,
        pub remaining_review_count: u32,
        pub remaining_cost: Option<f64>,
    }

    pub struct ReviewView {
        /// Its text is Markdown, in which each cited step is a link to `advisor-step/N`.
        pub advice: Advice,
        /// A plain-text prefix of the advice or of the failure message.
        pub summary: String,
        pub turn: TurnNumber,
        pub timestamp_ms: f64,
        pub wait_ms: u32,
        pub origin: ReviewOrigin,
        pub step_references: Vec<StepReference>,
        pub failure: Option<String>,
        pub delivery: Delivery,
        pub is_truncated: bool,
        pub user_decision: Option<UserDecision>,
        /// Whether the user can send the advice to the working model or dismiss it.
        pub can_send_or_dismiss: bool,
        /// Whether the user can skip the rework that the review requested.
        pub can_skip: bool,
    }

    /// The summary line at the end of a turn.
    pub struct TurnView {
        pub turn: TurnNumber,
        /// If `None`, `unreviewed_reason` explains why the final answer was not reviewed.
        pub verdict: Option<Verdict>,
        pub unreviewed_reason: Option<String>,
        /// A sentence that lists the changed files whose content the final review did not include.
        pub named_only_files: Option<String>,
        /// The advice id of the turn's final review.
        pub final_review_id: Option<String>,
        /// The advice id of the unresolved objection.
        pub open_objection_id: Option<String>,
        /// The time for which the working model was blocked on the advisor.
        pub wait_ms: u32,
        pub token_count: f64,
        pub cost: Option<f64>,
        pub gap: Option<TestGap>,
    }

    /// A model that can be selected as the advisor.
    pub struct ModelChoice {
        pub route: Route,
        pub provider_name: String,
        pub name: String,
        /// Whether the host describes the model as stronger and it has the same provider as the working model.
        pub is_stronger: bool,
        pub is_working_model: bool,
    }
}
