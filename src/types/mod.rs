//! The data types that all layers share.

mod advice;
mod coverage;
mod failure;
mod ids;
mod route;
mod trigger_policy;
mod usage;

pub(crate) use advice::stored;
pub use advice::{Advice, AdvisorMetadata, Delivery, TestGap, Trigger, Verdict};
pub use coverage::{Coverage, CoverageGap, GapReason};
pub use failure::{Failure, FailureCode, HostErrorCode, PluginErrorCode};
pub use ids::{LogSeq, StepNumber, TurnNumber};
pub use route::Route;
pub(crate) use route::{find_nearest_effort, get_effort_rank, split_effort};
pub(crate) use trigger_policy::{BudgetClass, Cancellation};
pub use usage::Usage;
