//! One session's ledger: its review records, the review status of each turn, the cost, and the remaining budget.

mod admission;
mod budget;
mod circuit_breaker;
pub(crate) mod citations;
mod cost;
pub(crate) mod coverage_format;
pub(crate) mod format;
mod review_record;
mod schema;
mod turn_outcome;
mod turn_status;

pub use budget::BudgetLimit;
pub use citations::StepReference;
pub(crate) use cost::RequestCompletion;
pub use cost::{UnpricedUsage, UsageCost};
pub use review_record::{AdviceOutcome, GateOutcome, InterceptedCall, Review, ReviewOrigin, UserDecision};
pub use schema::{Ledger, LedgerParseError};
pub(crate) use turn_outcome::TurnOutcome;
pub use turn_status::{TurnReviewStatus, UnreviewedReason};
