//! Decides whether a review may start, given the budget and the circuit breaker.

use super::budget::BudgetLimit;
use super::schema::Ledger;
use crate::config::Config;
use crate::text::to_serialized_name;
use crate::types::{BudgetClass, Failure, PluginErrorCode, Route, Trigger, TurnNumber};

impl Ledger {
    pub(crate) fn count_remaining_session_reviews(&self, config: &Config) -> u32 {
        config.budget.max_per_session.saturating_sub(self.sum_totals().review_count)
    }

    pub(crate) fn count_remaining_turn_reviews(&self, config: &Config, turn: TurnNumber) -> u32 {
        config.budget.max_per_turn.saturating_sub(self.count_turn_reviews(turn))
    }

    /// Returns the budget limit that prevents a review by `trigger` in `turn`, if any.
    pub(crate) fn find_exhausted_limit(
        &self,
        config: &Config,
        trigger: Trigger,
        turn: TurnNumber,
    ) -> Option<BudgetLimit> {
        let reserved_count =
            u32::from(config.is_completion_review_enabled() && trigger.get_policy().budget == BudgetClass::Automatic);
        let totals = self.sum_totals();
        let reserved_cost = f64::from(reserved_count) * totals.usage_cost.cost / f64::from(totals.review_count.max(1));
        if config.budget.max_cost.is_some_and(|max_cost| totals.usage_cost.cost + reserved_cost >= max_cost) {
            Some(BudgetLimit::Cost)
        } else if self.count_remaining_session_reviews(config) <= reserved_count {
            Some(BudgetLimit::ReviewsPerSession)
        } else if self.count_remaining_turn_reviews(config, turn) <= reserved_count {
            Some(BudgetLimit::ReviewsPerTurn)
        } else {
            None
        }
    }

    /// Returns an error if a review by `trigger` on `routes` may not start: `budget.maxCost` is set and a route has no
    /// price, a budget limit is exhausted, or the circuit breaker is open at `now_ms`.
    pub(crate) fn check_admission(
        &self,
        config: &Config,
        trigger: Trigger,
        turn: TurnNumber,
        routes: &[Route],
        now_ms: f64,
    ) -> Result<(), Failure> {
        if trigger.get_policy().budget == BudgetClass::Exempt {
            return Ok(());
        }
        if config.budget.max_cost.is_some()
            && let Some(route) = routes.iter().find(|route| !config.prices.contains_key(&route.to_string()))
        {
            return Err(Failure::new(PluginErrorCode::NoPrice, route));
        }
        if let Some(limit) = self.find_exhausted_limit(config, trigger, turn) {
            return Err(Failure::new(PluginErrorCode::Budget, to_serialized_name(limit)));
        }
        if trigger.is_automatic() && self.circuit_breaker.get_remaining_pause_ms(routes, now_ms).is_some() {
            return Err(Failure::from(PluginErrorCode::Paused));
        }
        Ok(())
    }
}
