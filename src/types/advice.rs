//! The result and the trigger of a review. All of these types are stored, in the ledger or in the host's log.

use serde::{Deserialize, Serialize};

use super::ids::StepNumber;

/// Declares stored types. `$case` is the `rename_all` rule for their serialized field and variant names.
macro_rules! stored {
    ($case:literal $($item:item)+) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "generate", derive(ts_rs::TS))]
        #[serde(rename_all = $case)]
        $item
    )+};
}
pub(crate) use stored;

stored! { "kebab-case"
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Trigger { Tool, Manual, Patrol, Loop, Plan, Completion, Harm, Push }

    /// The reason why the project's tests do not verify the changes.
    #[derive(Copy)]
    pub enum TestGap { TestsNeverRun, EditedAfterTests, TestsFailed, TestsUnknown }

    /// The status of delivering advice to the working model at a step boundary.
    #[derive(Copy, Default)]
    pub enum Delivery {
        /// The advice was returned as a tool result, a denial or a revision request, or required no delivery.
        #[default]
        Direct,
        #[serde(rename = "waiting")]
        Pending,
        Delivered,
        /// The advice duplicates earlier advice.
        #[serde(rename = "repeat")]
        Duplicate,
        /// The user turned the advisor off or cancelled before delivery.
        Dropped,
    }
}

/// Ordered by ascending severity. `Note` is a reply without a verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Note,
    Proceed,
    Revise,
    Stop,
}

impl Advice {
    /// Returns `guidance` and `risks`, joined by newlines.
    pub(crate) fn to_text(&self) -> String {
        [&self.guidance].into_iter().chain(&self.risks).map(String::as_str).collect::<Vec<_>>().join("\n").trim().into()
    }
}

impl Verdict {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Proceed => "proceed",
            Self::Revise => "revise",
            Self::Stop => "stop",
        }
    }

    pub(crate) fn is_objection(self) -> bool {
        self >= Self::Revise
    }
}

/// Metadata attached to the plugin's messages, tool results and denials. The host logs it, so it is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum AdvisorMetadata {
    Advice(Advice),
    /// The user turned the advisor on (`true`) or off.
    #[serde(rename = "switched")]
    Toggled(bool),
    #[serde(rename = "budgetSpent")]
    BudgetExhausted,
    /// The ID of advice that the user forwarded to the working model.
    Sent(String),
    /// The ID of advice that the user dismissed.
    Dismissed(String),
}

/// The result of one review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
pub struct Advice {
    pub id: String,
    pub trigger: Trigger,
    /// The last step included in the review input.
    pub step: StepNumber,
    pub route: String,
    pub verdict: Verdict,
    pub guidance: String,
    pub risks: Vec<String>,
}
