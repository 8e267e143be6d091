//! The budget limits on reviews. Each is serialized and displayed as the key of its setting.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BudgetLimit {
    #[serde(rename = "budget.maxCost")]
    Cost,
    #[serde(rename = "budget.maxPerSession")]
    ReviewsPerSession,
    #[serde(rename = "budget.maxPerTurn")]
    ReviewsPerTurn,
}
