//! The stored record of one review.

use serde::{Deserialize, Serialize};

use super::citations::StepReference;
use super::cost::{UnpricedUsage, UsageCost};
use crate::types::{Advice, Coverage, Delivery, Failure, LogSeq, TestGap, TurnNumber, Verdict, stored};

stored! { "kebab-case"
    #[derive(Copy)]
    pub enum Adoption { Followed, NotFollowed, Unknown }

    #[derive(Copy)]
    pub enum ValidationStatus { Passed, Failed, NotRun, Unknown }

    /// The outcome of a tool call that a gate intercepted.
    #[derive(Copy)]
    pub enum GateOutcome {
        Passed,
        Denied,
        /// The gate denied the call, and passed it when the working model retried it.
        Repeated,
        /// The gate denied the call, the working model retried it, and the user approved it.
        Allowed,
        /// The gate denied the call, the working model retried it, and the user rejected it.
        Refused,
    }

    /// The action that the user took on the advice.
    #[derive(Copy)]
    pub enum UserDecision { Sent, Dismissed, Skipped }
}

stored! { "camelCase"
    /// The outcome of advice, as reported by the working model.
    #[derive(Copy)]
    pub struct AdviceOutcome {
        pub adoption: Adoption,
        pub validation_status: ValidationStatus,
    }

    pub struct InterceptedCall {
        pub id: String,
        /// The tool name and the command or path, redacted.
        #[serde(rename = "words")]
        pub summary: String,
        #[serde(rename = "fate")]
        pub outcome: GateOutcome,
    }

    /// The context in which a review was requested.
    #[derive(Default)]
    pub struct ReviewOrigin {
        /// The question from the user or the working model, redacted.
        pub question: String,
        /// The host's ID of the slash command that requested the review.
        #[serde(rename = "command")]
        pub command_id: String,
        /// The length of the log when the review was requested.
        #[serde(rename = "seq")]
        pub log_length: LogSeq,
        /// Whether no turn was running, so that the review input included the final answer.
        pub is_after_turn: bool,
        #[serde(rename = "held")]
        pub intercepted_call: Option<InterceptedCall>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// If `failure` is set, the verdict is `note` and the text is empty.
    pub advice: Advice,
    pub turn: TurnNumber,
    /// In milliseconds since the Unix epoch.
    #[serde(rename = "at")]
    pub end_time_ms: f64,
    pub wait_ms: u32,
    #[serde(rename = "spend")]
    pub usage_cost: UsageCost,
    #[serde(rename = "unpriced", default, skip_serializing_if = "Vec::is_empty")]
    pub unpriced_usage: Vec<UnpricedUsage>,
    pub failure: Option<Failure>,
    #[serde(rename = "gap")]
    pub test_gap: Option<TestGap>,
    /// Whether the prompt was truncated to fit its size limit.
    #[serde(rename = "cut")]
    pub is_truncated: bool,
    /// Set if the advisor answered a request that can approve the work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    pub delivery: Delivery,
    pub outcome: Option<AdviceOutcome>,
    #[serde(default)]
    pub origin: ReviewOrigin,
    /// The reviewed step and the cited steps. `None` until they have been looked up in the log.
    #[serde(rename = "places")]
    pub step_references: Option<Vec<StepReference>>,
    #[serde(rename = "handling")]
    pub user_decision: Option<UserDecision>,
}

impl Review {
    pub(crate) fn is_objection(&self) -> bool {
        self.advice.verdict.is_objection()
    }

    /// Returns the verdict, unless it is `proceed` and the review did not include all unapproved work.
    pub(crate) fn get_effective_verdict(&self) -> Verdict {
        let has_gaps = self.coverage.as_ref().is_some_and(|coverage| coverage.gap_count > 0);
        if has_gaps && self.advice.verdict == Verdict::Proceed { Verdict::Note } else { self.advice.verdict }
    }

    pub(crate) fn is_dismissed(&self) -> bool {
        matches!(self.user_decision, Some(UserDecision::Dismissed | UserDecision::Skipped))
    }

    pub(crate) fn step_references(&self) -> &[StepReference] {
        self.step_references.as_deref().unwrap_or_default()
    }

    /// Returns the reference to the step `advice.step`.
    pub(crate) fn find_reviewed_step_reference(&self) -> Option<&StepReference> {
        self.step_references().iter().find(|reference| reference.number == self.advice.step)
    }
}
