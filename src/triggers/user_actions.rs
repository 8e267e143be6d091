//! The user's actions on advice: send it to the working model, dismiss it, or skip the rework that it requested.

use super::messages;
use crate::ledger::{Review, UserDecision};
use crate::locale::translate;
use crate::protocol::{AdviceAction, Effect, Reply};
use crate::session::Session;
use crate::types::{Delivery, Trigger, Verdict};

#[derive(Default)]
pub(crate) struct AvailableActions {
    pub(crate) can_send_or_dismiss: bool,
    pub(crate) can_skip: bool,
}

pub(crate) fn get_available_actions(session: &Session, record: &Review) -> AvailableActions {
    let advice = &record.advice;
    if record.user_decision.is_some() || advice.to_text().is_empty() {
        return AvailableActions::default();
    }
    if advice.trigger.judges_work() && record.is_objection() {
        let ledger = session.ledger.read();
        let unresolved_objection =
            ledger.get_turn_outcome(record.turn).and_then(|outcome| outcome.find_open_objection());
        let is_unresolved = unresolved_objection.is_some_and(|objection| objection.advice.id == advice.id);
        let is_turn_active = session.approval.running_turn() == Some(record.turn);
        return AvailableActions {
            can_send_or_dismiss: is_unresolved && !is_turn_active,
            can_skip: is_unresolved && is_turn_active && record.origin.intercepted_call.is_none(),
        };
    }
    // Other objections are delivered automatically, and the working model responds to them within its turn.
    let is_undelivered = !matches!(record.delivery, Delivery::Direct | Delivery::Delivered);
    let is_addressed_to_user =
        advice.trigger == Trigger::Manual || (advice.trigger == Trigger::Completion && advice.verdict == Verdict::Note);
    let is_actionable = if record.is_objection() { is_undelivered } else { !advice.risks.is_empty() };
    AvailableActions { can_send_or_dismiss: is_addressed_to_user || is_actionable, can_skip: false }
}

/// Dismisses all unapproved work and its open findings. Returns false if there is none.
pub(crate) fn dismiss_work(session: &Session) -> bool {
    if session.work.is_empty() {
        return false;
    }
    session.approval.set_postponed(false);
    let advice_ids = session.work.dismiss_all();
    session.ledger.update(|ledger| {
        for advice_id in advice_ids {
            let Some(review) = ledger.find_review_mut(&advice_id) else { continue };
            review.user_decision = Some(UserDecision::Dismissed);
            if review.delivery != Delivery::Dropped {
                ledger.pending_dismissal_ids.push(advice_id);
            }
        }
    });
    true
}

/// Applies `action` to the advice with `advice_id`. Replies with `ok: false` if `action` is not available for it.
pub(crate) async fn apply_action(session: &Session, advice_id: &str, action: AdviceAction) -> Reply {
    session.wait_until_ready().await;
    let record = session.ledger.read().find_review(advice_id).cloned();
    let is_action_available = |record: &Review| {
        let available_actions = get_available_actions(session, record);
        if action == AdviceAction::Skip { available_actions.can_skip } else { available_actions.can_send_or_dismiss }
    };
    let Some(record) = record.filter(is_action_available) else {
        return Reply::CommandResult {
            is_success: false,
            text: translate!(session.settings.resolve_lang(), "ui.tooLate"),
        };
    };
    let was_delivered = record.advice.trigger == Trigger::Tool
        || record.delivery == Delivery::Delivered
        || (record.delivery == Delivery::Direct && record.is_objection());
    let (user_action, final_delivery) = match action {
        AdviceAction::Send => (UserDecision::Sent, Delivery::Delivered),
        AdviceAction::Dismiss => (UserDecision::Dismissed, Delivery::Dropped),
        AdviceAction::Skip => (UserDecision::Skipped, Delivery::Dropped),
    };
    session.ledger.take_pending_advice(|queued_record| queued_record.advice.id == advice_id, final_delivery);
    session.ledger.update(|ledger| {
        if was_delivered && action != AdviceAction::Send {
            ledger.pending_dismissal_ids.push(advice_id.to_owned());
        }
        if let Some(stored_record) = ledger.find_review_mut(advice_id) {
            stored_record.user_decision = Some(user_action);
        }
    });
    if action == AdviceAction::Send && record.advice.trigger.judges_work() && record.is_objection() {
        // The findings remain unresolved until a review has evaluated the working model's response.
        session.approval.set_postponed(true);
    }
    if action != AdviceAction::Send {
        session.work.dismiss_advice(&record.advice);
    }
    match action {
        AdviceAction::Send => session
            .io
            .emit_effect(Effect::WakeAgent { notice: messages::build_forwarded_notice(session, &record.advice) }),
        AdviceAction::Skip => session.io.emit_effect(Effect::CancelTurn),
        AdviceAction::Dismiss => {}
    }
    Reply::CommandResult { is_success: true, text: String::new() }
}
