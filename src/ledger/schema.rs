//! The stored format of one session's reviews and their cost; see `tests/fixtures/`. Increment [`FORMAT_VERSION`] and
//! add a migration for any change that is incompatible with existing records.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::budget::BudgetLimit;
use super::circuit_breaker::CircuitBreaker;
use super::cost::{UnpricedUsage, UsageCost};
use super::review_record::Review;
use super::turn_status::{TurnReviewStatus, UnreviewedReason};
use crate::config::Price;
use crate::text;
use crate::types::{Delivery, LogSeq, StepNumber, Trigger, TurnNumber, Verdict};

const FORMAT_VERSION: u32 = 2;
const MAX_ERROR_MESSAGE_BYTES: usize = 120;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReviewTotals {
    #[serde(rename = "reviews")]
    pub review_count: u32,
    #[serde(rename = "spend")]
    pub usage_cost: UsageCost,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct TurnReviewCount {
    #[serde(rename = "number")]
    turn: TurnNumber,
    #[serde(rename = "reviews")]
    review_count: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
    version: FormatVersion,
    /// The number of reviews ever added to this ledger.
    #[serde(rename = "written")]
    added_review_count: u32,
    /// Sorted by turn number.
    pub reviews: Vec<Review>,
    pub totals: BTreeMap<Trigger, ReviewTotals>,
    #[serde(rename = "turn")]
    latest_turn: TurnReviewCount,
    /// The changes up to and including this step require no further completion review.
    #[serde(rename = "covered")]
    pub approved_through: StepNumber,
    /// Whether a completion review was postponed, so that the next turn gets one even if it changes no file.
    #[serde(rename = "owed")]
    pub is_completion_postponed: bool,
    /// The limit whose exhaustion was last announced, and the turn of the announcement.
    #[serde(rename = "announced")]
    pub announced_limit: Option<(BudgetLimit, TurnNumber)>,
    #[serde(rename = "streak", default)]
    pub(crate) circuit_breaker: CircuitBreaker,
    #[serde(rename = "standings", default)]
    pub turn_statuses: BTreeMap<TurnNumber, TurnReviewStatus>,
    /// The IDs of delivered advice that the user has dismissed, until the working model is notified of the dismissal.
    #[serde(rename = "withdrawn", default)]
    pub(crate) pending_dismissal_ids: Vec<String>,
    #[serde(rename = "folder", default)]
    pub(crate) workspace_directory: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct FormatVersion(u32);

impl Default for FormatVersion {
    fn default() -> Self {
        Self(FORMAT_VERSION)
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LedgerParseError {
    #[error("format {0} is from a newer release")]
    UnsupportedVersion(u64),
    #[error("{0}")]
    Malformed(String),
}

impl Ledger {
    /// Deserializes `record` and migrates it to [`FORMAT_VERSION`].
    pub fn from_json(record: &Value) -> Result<Self, LedgerParseError> {
        match record["version"].as_u64() {
            Some(version) if version > FORMAT_VERSION.into() => Err(LedgerParseError::UnsupportedVersion(version)),
            _ => Self::deserialize(record).map(Self::migrate_format).map_err(|error| {
                LedgerParseError::Malformed(text::truncate_end(&error.to_string(), MAX_ERROR_MESSAGE_BYTES))
            }),
        }
    }

    fn migrate_format(mut self) -> Self {
        if self.version == FormatVersion(1) {
            self.migrate_from_version_1();
        }
        Self { version: FormatVersion::default(), ..self }
    }

    /// Format version 1 has no turn statuses, and stores unpriced usage only as an unknown cost.
    fn migrate_from_version_1(&mut self) {
        for review in &mut self.reviews {
            let advice = &review.advice;
            match advice.trigger {
                Trigger::Manual => {}
                Trigger::Completion => {
                    let id = advice.id.clone();
                    let status = if advice.verdict == Verdict::Note {
                        TurnReviewStatus::Attempted(id)
                    } else {
                        TurnReviewStatus::Reviewed(id)
                    };
                    self.turn_statuses.insert(review.turn, status);
                }
                _ => {
                    self.turn_statuses
                        .entry(review.turn)
                        .or_insert(TurnReviewStatus::Unreviewed(UnreviewedReason::Unknown));
                }
            }
            let usage_cost = review.usage_cost;
            if usage_cost.unknown_cost_count > 0 && usage_cost.cost == 0.0 && usage_cost.usage != Default::default() {
                // With several requests, some may have reported no usage, so their cost remains unknown.
                let request_count = u32::from(usage_cost.request_count == 1);
                review.unpriced_usage.push(UnpricedUsage {
                    route: advice.route.clone(),
                    usage: usage_cost.usage,
                    request_count,
                });
            }
        }
    }

    /// Returns the ledger of a fork that starts in `turn` and inherits `log_length` log entries. The fork's budget and
    /// totals start at zero.
    pub(crate) fn into_fork(mut self, turn: TurnNumber, log_length: LogSeq) -> Self {
        self.reviews.retain(|review| review.turn <= turn && review.origin.log_length <= log_length);
        self.turn_statuses.split_off(&(turn + 1));
        for review in &mut self.reviews {
            review.unpriced_usage.clear();
            if review.delivery == Delivery::Pending && review.advice.trigger.belongs_to_turn() {
                review.delivery = Delivery::Dropped;
            }
        }
        Self {
            added_review_count: self.added_review_count,
            reviews: self.reviews,
            turn_statuses: self.turn_statuses,
            ..Self::default()
        }
    }

    /// The ID includes a hash of `session_id`, because the logs of a session and its forks contain the same advice.
    pub(crate) fn generate_advice_id(&self, session_id: &str) -> String {
        format!("a{}-{:04x}", self.added_review_count + 1, text::compute_stable_hash(&["advice", session_id]) & 0xffff)
    }

    /// Returns the number of reviews that count against the per-turn budget of `turn`.
    pub(super) fn count_turn_reviews(&self, turn: TurnNumber) -> u32 {
        if self.latest_turn.turn == turn { self.latest_turn.review_count } else { 0 }
    }

    pub(crate) fn add_review(&mut self, review: Review) {
        self.added_review_count += 1;
        // Only a review that was sent to a route counts against the budget.
        if !review.advice.route.is_empty() {
            let totals = self.totals.entry(review.advice.trigger).or_default();
            totals.review_count += 1;
            totals.usage_cost.add(&review.usage_cost);
            self.latest_turn =
                TurnReviewCount { turn: review.turn, review_count: self.count_turn_reviews(review.turn) + 1 };
        }
        let index = self.reviews.partition_point(|existing| existing.turn <= review.turn);
        self.reviews.insert(index, review);
    }

    /// Adds the cost of all unpriced usage whose route is in `prices`. Returns whether there was any.
    pub(crate) fn apply_prices(&mut self, prices: &HashMap<String, Price>) -> bool {
        let mut has_changed = false;
        for review in &mut self.reviews {
            for usage in review.unpriced_usage.extract_if(.., |usage| prices.contains_key(&usage.route)) {
                let totals = self.totals.entry(review.advice.trigger).or_default();
                for usage_cost in [&mut review.usage_cost, &mut totals.usage_cost] {
                    usage_cost.cost += usage.compute_cost(&prices[&usage.route]);
                    usage_cost.unknown_cost_count = usage_cost.unknown_cost_count.saturating_sub(usage.request_count);
                }
                has_changed = true;
            }
        }
        has_changed
    }

    /// Returns a route of the most recent review that has unpriced usage.
    pub(crate) fn find_unpriced_route(&self) -> Option<&str> {
        self.reviews.iter().rev().find_map(|review| Some(&*review.unpriced_usage.first()?.route))
    }

    /// Returns the sum of `totals` over all triggers.
    pub(crate) fn sum_totals(&self) -> ReviewTotals {
        self.totals.values().fold(ReviewTotals::default(), |mut sum, totals| {
            sum.review_count += totals.review_count;
            sum.usage_cost.add(&totals.usage_cost);
            sum
        })
    }

    /// Returns `advice.step` of the most recent review that did not fail.
    pub(crate) fn get_last_reviewed_step(&self) -> StepNumber {
        self.reviews
            .iter()
            .rev()
            .find(|review| review.failure.is_none())
            .map_or_else(Default::default, |review| review.advice.step)
    }

    pub(crate) fn find_review(&self, advice_id: &str) -> Option<&Review> {
        self.reviews.iter().rfind(|review| review.advice.id == advice_id)
    }

    pub(crate) fn find_review_mut(&mut self, advice_id: &str) -> Option<&mut Review> {
        self.reviews.iter_mut().rev().find(|review| review.advice.id == advice_id)
    }
}
