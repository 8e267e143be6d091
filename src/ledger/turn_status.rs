//! The review status of a turn that has ended.

use serde::{Deserialize, Serialize};

use crate::types::Failure;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TurnReviewStatus {
    /// The ID of the final review: a completion or push review, or any review with the verdict `stop`.
    #[serde(rename = "judged")]
    Reviewed(String),
    /// The ID of a completion review that failed, returned no verdict, or returned `proceed` on a part of the work.
    Attempted(String),
    /// The failure that prevented a request to the advisor.
    #[serde(rename = "barred")]
    Unavailable(Failure),
    Unreviewed(UnreviewedReason),
}

/// Each variant has a message under `ui.reason` in `locale/`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum UnreviewedReason {
    /// Stored when the turn starts, so it persists if the DSH process is killed.
    Interrupted,
    Unchanged,
    /// The work was approved before the final answer was written. Only earlier releases store it.
    ApprovedBefore,
    /// The turn made no changes, but the preceding work is not approved.
    EarlierWork,
    NoAdvisor,
    NotAutomatic,
    Cancelled,
    Failed,
    #[serde(rename = "putOff")]
    Postponed,
    NoAnswer,
    /// Migrated from format version 1, which stores no reason.
    Unknown,
}
