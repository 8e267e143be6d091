//! Pauses automatic reviews after consecutive failures.

use serde::{Deserialize, Serialize};

use crate::types::Route;

const MAX_CONSECUTIVE_FAILURE_COUNT: u32 = 3;
const PAUSE_DURATION_MS: f64 = 300_000.0;

/// Counts the most recent consecutive reviews that failed on the same `routes`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CircuitBreaker {
    routes: Vec<Route>,
    #[serde(rename = "failures")]
    failure_count: u32,
    /// In milliseconds since the Unix epoch.
    #[serde(rename = "at")]
    last_failure_time_ms: f64,
}

impl CircuitBreaker {
    pub(crate) fn record_failure(&mut self, routes: Vec<Route>, now_ms: f64) {
        let previous_count = if self.matches_routes(&routes) { self.failure_count } else { 0 };
        *self = Self { routes, failure_count: previous_count + 1, last_failure_time_ms: now_ms };
    }

    pub(crate) fn record_success(&mut self) {
        *self = Self::default();
    }

    pub(crate) fn matches_routes(&self, routes: &[Route]) -> bool {
        self.routes == routes
    }

    /// Returns how long after `now_ms` automatic reviews on `routes` remain paused, or `None` if they are not paused.
    pub(crate) fn get_remaining_pause_ms(&self, routes: &[Route], now_ms: f64) -> Option<f64> {
        let is_tripped = self.matches_routes(routes) && self.failure_count >= MAX_CONSECUTIVE_FAILURE_COUNT;
        let remaining_ms = self.last_failure_time_ms + PAUSE_DURATION_MS - now_ms;
        (is_tripped && remaining_ms > 0.0).then_some(remaining_ms)
    }
}
