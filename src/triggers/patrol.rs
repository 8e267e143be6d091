//! The patrol: a periodic background review. Its advice is delivered only if it is an objection with a new finding.

use std::rc::Rc;

use super::patrol_interval::PatrolInterval;
use super::per_turn::PerTurn;
use super::{deduplication, delivery};
use crate::config::Config;
use crate::ledger::Review;
use crate::prompts::{fill_prompt, prompt};
use crate::redact::RedactedText;
use crate::session::{ReviewRequest, Session, run_review};
use crate::types::{Advice, Delivery, StepNumber, Trigger};

/// The minimum step offset in a turn at which the first edit triggers a patrol. An earlier edit was specified by the
/// user, or belongs to a task that is too small to need a review.
const MIN_FIRST_EDIT_OFFSET: u32 = 5;
/// An edit triggers no patrol within this many steps after a review.
const COOLDOWN_STEP_COUNT: u32 = 2;
/// The work is stalled if this many of the last `2 * STALL_FAILURE_COUNT` calls failed.
const STALL_FAILURE_COUNT: usize = 5;
/// The maximum number of previous reviews that are compared for deduplication.
const MAX_COMPARED_REVIEW_COUNT: usize = 30;

#[derive(Default)]
pub(super) struct Patrol {
    schedule: PerTurn<PatrolSchedule>,
}

/// The scheduling state for the patrols of one turn.
#[derive(Default)]
struct PatrolSchedule {
    turn_start_ms: Option<f64>,
    /// The step at which the last patrol was due, whether or not it ran.
    last_due_step: StepNumber,
    is_first_edit_handled: bool,
    is_ineffective_edit_handled: bool,
    /// The number of patrols that a stall triggered early.
    stall_count: u32,
}

impl PatrolSchedule {
    /// If a patrol is due, records that and returns the reason as a clause for the patrol question. The clause is empty
    /// if the regular interval has elapsed.
    fn take_due_reason(&mut self, session: &Session, config: &Config) -> Option<&'static str> {
        let transcript = session.log.transcript();
        let ledger = session.ledger.read();
        let step = transcript.get_last_step();
        let turn = transcript.turn;
        let last_review = ledger.reviews.last().filter(|record| record.turn == turn.number);
        let is_in_cooldown = last_review.is_some_and(|record| step <= record.advice.step + COOLDOWN_STEP_COUNT);

        // Each edit event is handled once per turn, even if the cooldown suppresses its patrol.
        let is_first_edit_due = !self.is_first_edit_handled
            && !is_in_cooldown
            && turn
                .first_source_edit_step
                .is_some_and(|edit_step| edit_step - turn.preceding_step >= MIN_FIRST_EDIT_OFFSET);
        let is_ineffective_edit_due =
            !self.is_ineffective_edit_handled && !is_in_cooldown && turn.first_unchanged_output_step.is_some();
        self.is_first_edit_handled |= turn.first_source_edit_step.is_some();
        self.is_ineffective_edit_handled |= turn.first_unchanged_output_step.is_some();

        let interval_start_step = turn
            .preceding_step
            .max(self.last_due_step)
            .max(last_review.map_or_else(Default::default, |record| record.advice.step));
        let elapsed_steps = step - interval_start_step;
        let elapsed_ms =
            session.io.now_ms.get() - self.turn_start_ms?.max(last_review.map_or(0.0, |record| record.end_time_ms));
        let has_elapsed = |interval: PatrolInterval| {
            elapsed_steps >= interval.step_count && elapsed_ms >= f64::from(interval.seconds) * 1e3
        };
        let iter_new_calls =
            || transcript.call_history.records.iter().filter(|record| record.step > interval_start_step);
        // Polling a background job produces no new information for the advisor.
        let has_only_polled = || {
            transcript.file_activity.last_mutation_step <= interval_start_step
                && iter_new_calls().count() > 0
                && iter_new_calls().all(|record| record.is_polling)
        };
        let is_stalled = || {
            let latest_calls = iter_new_calls().rev().take(STALL_FAILURE_COUNT * 2);
            latest_calls.filter(|record| record.failure_hash.is_some() || record.has_unchanged_output).count()
                >= STALL_FAILURE_COUNT
        };
        // The second half of the turn's budget is reserved for late patrols, which are the most useful.
        let is_budget_low = ledger.count_remaining_turn_reviews(config, turn.number) * 2 < config.budget.max_per_turn;
        let interval = if is_budget_low {
            PatrolInterval::get_max(config)
        } else {
            PatrolInterval::from_reviews(config, ledger.get_turn_reviews(turn.number))
        };

        let reason = if is_ineffective_edit_due {
            ", because a source edit left the output of the session's own script unchanged"
        } else if is_first_edit_due {
            ", at the first edit of an existing file"
        } else if has_elapsed(interval) && !has_only_polled() {
            ""
        } else if !is_budget_low
            && has_elapsed(PatrolInterval::get_min(config).apply_backoff(self.stall_count))
            && is_stalled()
        {
            self.stall_count += 1;
            ", because many of the newest calls got nowhere"
        } else {
            return None;
        };
        self.last_due_step = step;
        Some(reason)
    }
}

impl Patrol {
    pub(super) fn start_if_due(&self, session: &Rc<Session>) {
        let mut schedule = self.schedule.borrow_mut(session);
        schedule.turn_start_ms.get_or_insert(session.io.now_ms.get());
        let config = &session.settings.config();
        if !config.patrol_enabled
            || !session.settings.allows_automatic_reviews()
            || session.queue.get_first_entry().is_some()
        {
            return;
        }
        let Some(reason) = schedule.take_due_reason(session, config) else { return };
        let question = fill_prompt(prompt!("questions/patrol"), &[("occasion", RedactedText::from_static(reason))]);
        let request = ReviewRequest::new(Trigger::Patrol, None, question).with_direction_target();
        let task_session = session.clone();
        session.io.spawn_task(async move {
            if let Ok(output) = run_review(&task_session, request).await
                && output.advice.verdict.is_objection()
            {
                if is_new_advice(&task_session, &output.advice) {
                    delivery::queue_notice(&task_session, &output.advice)
                } else {
                    task_session.ledger.set_delivery(&output.advice.id, Delivery::Duplicate)
                }
            }
        });
    }
}

/// Returns whether `advice` contains a finding that the working model has not received during the current user request
/// and that the user has not dismissed.
fn is_new_advice(session: &Session, advice: &Advice) -> bool {
    let ledger = session.ledger.read();
    let task_start = session.log.transcript().task_start;
    let is_comparable = |record: &&Review| {
        let is_current = record.advice.step >= task_start || record.delivery == Delivery::Pending;
        let is_reported = is_current && record.advice.verdict >= advice.verdict && record.delivery != Delivery::Dropped;
        record.advice.id != advice.id && (is_reported || record.is_dismissed())
    };
    let previous_reviews = ledger.reviews.iter().rev().filter(is_comparable).take(MAX_COMPARED_REVIEW_COUNT);
    let previous_advice: Vec<String> = previous_reviews.map(|record| record.advice.to_text()).collect();
    deduplication::has_new_finding(&advice.to_text(), &previous_advice)
}
