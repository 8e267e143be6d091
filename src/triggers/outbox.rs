//! Selects the notices that the working model receives at a step boundary.

use std::cell::Cell;

use super::{delivery, messages};
use crate::ledger::Review;
use crate::locale::translate;
use crate::prompts::prompt;
use crate::protocol::Notice;
use crate::session::Session;
use crate::types::{AdvisorMetadata, Delivery, StepNumber, Trigger, Verdict};

#[derive(Default)]
pub(super) struct Outbox {
    /// The step before which patrol advice was last delivered.
    last_patrol_step: Cell<Option<StepNumber>>,
}

impl Outbox {
    /// Dequeues the notices that are due. `has_new_request` is true if the step starts with a new user request, which
    /// is not in the log yet.
    pub(super) fn take_notices(&self, session: &Session, has_new_request: bool) -> Vec<Notice> {
        let lang = session.settings.resolve_lang();
        let is_enabled = session.settings.is_enabled();
        let config = &session.settings.config();
        let step = session.log.transcript().get_last_step();
        let was_announced_enabled = session.log.transcript().is_announced_enabled;
        let turn_number = session.log.transcript().turn.number;
        let task_start = session.log.transcript().task_start;
        let build_notice = |text: &str, summary_key, metadata| Notice {
            text: text.into(),
            summary: translate!(lang, summary_key),
            metadata,
        };

        let mut notices = Vec::new();
        if is_enabled != was_announced_enabled {
            let (text, summary_key) =
                if is_enabled { (prompt!("notices/on"), "notice.on") } else { (prompt!("notices/off"), "notice.off") };
            notices.push(build_notice(text, summary_key, AdvisorMetadata::Toggled(is_enabled)));
        }
        if session.ledger.take_budget_notice()
            && is_enabled
            && session.ledger.read().find_exhausted_limit(config, Trigger::Patrol, turn_number).is_some()
        {
            notices.push(build_notice(prompt!("notices/budget"), "notice.budget", AdvisorMetadata::BudgetExhausted));
        }
        if !session.ledger.read().pending_dismissal_ids.is_empty() {
            let advice_ids = session.ledger.update(|ledger| std::mem::take(&mut ledger.pending_dismissal_ids));
            notices
                .extend(advice_ids.into_iter().map(|advice_id| messages::build_dismissal_notice(session, advice_id)));
        }

        let select_if_due = |record: &Review| {
            if record.advice.trigger != Trigger::Patrol {
                return true;
            }
            let is_in_cooldown =
                self.last_patrol_step.get().is_some_and(|last_step| step < last_step + config.patrol_immune_turns);
            if record.advice.verdict == Verdict::Revise && is_in_cooldown && record.turn == turn_number {
                return false;
            }
            self.last_patrol_step.set(Some(step));
            true
        };
        for Review { advice, .. } in session.ledger.take_pending_advice(select_if_due, Delivery::Delivered) {
            // A `stop` queued before the user's latest request applies neither to that request nor to its goal.
            let should_halt = advice.verdict == Verdict::Stop && !has_new_request && advice.step >= task_start;
            if should_halt {
                delivery::disarm_goal_on_stop(session, &advice);
            }
            let instruction = if should_halt {
                prompt!("notices/halt")
            } else if advice.trigger == Trigger::Manual && !advice.verdict.is_objection() {
                prompt!("notices/for-reference")
            } else {
                prompt!("notices/continue")
            };
            notices.push(messages::build_advice_notice(session, &advice, instruction));
        }
        notices
    }
}
