//! The interval between patrols. It backs off exponentially while the advisor has no objection, and shrinks after an
//! objection or a stall.

use crate::config::Config;
use crate::ledger::Review;
use crate::types::{Delivery, Trigger, Verdict};

/// An interval has elapsed when both `step_count` and `seconds` have elapsed.
#[derive(Clone, Copy)]
pub(crate) struct PatrolInterval {
    pub(crate) step_count: u32,
    pub(crate) seconds: u32,
}

const DEFAULT_MIN_INTERVAL: PatrolInterval = PatrolInterval { step_count: 6, seconds: 90 };
const MAX_INTERVAL: PatrolInterval = PatrolInterval { step_count: 30, seconds: 540 };
/// Large enough to scale any nonzero interval to `MAX_INTERVAL`.
const MAX_BACKOFF_EXPONENT: u32 = 10;

impl PatrolInterval {
    pub(crate) fn get_min(config: &Config) -> Self {
        Self {
            step_count: config.patrol_every_steps.unwrap_or(DEFAULT_MIN_INTERVAL.step_count),
            seconds: config.patrol_min_seconds.unwrap_or(DEFAULT_MIN_INTERVAL.seconds),
        }
    }

    pub(crate) fn get_max(config: &Config) -> Self {
        Self::get_min(config).apply_backoff(MAX_BACKOFF_EXPONENT)
    }

    /// Doubles both fields `exponent` times, up to `MAX_INTERVAL`. A field that already exceeds it is unchanged.
    pub(super) fn apply_backoff(self, exponent: u32) -> Self {
        let scale_value =
            |value: u32, max_value: u32| (value << exponent.min(MAX_BACKOFF_EXPONENT)).min(max_value).max(value);
        Self {
            step_count: scale_value(self.step_count, MAX_INTERVAL.step_count),
            seconds: scale_value(self.seconds, MAX_INTERVAL.seconds),
        }
    }

    /// Returns the interval that follows `turn_reviews`. Early patrols rarely produce a finding, so a turn starts at
    /// the maximum interval unless `config` sets one.
    pub(super) fn from_reviews(config: &Config, turn_reviews: &[Review]) -> Self {
        let is_configured = config.patrol_every_steps.is_some() || config.patrol_min_seconds.is_some();
        let mut exponent = if is_configured { 0 } else { MAX_BACKOFF_EXPONENT };
        for record in turn_reviews.iter().filter(|record| record.failure.is_none()) {
            if matches!(record.advice.verdict, Verdict::Revise | Verdict::Stop)
                && record.delivery != Delivery::Duplicate
            {
                exponent = 0;
            } else if record.advice.trigger == Trigger::Patrol {
                exponent += 1;
            }
        }
        Self::get_min(config).apply_backoff(exponent)
    }
}
