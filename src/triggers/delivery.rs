//! Converts a verdict into effects. Advice reaches the working model only as a tool result, a denial, a send-back or a
//! notice at the next step.

use super::gate::Objection;
use super::messages;
use crate::ledger::{GateOutcome, Review};
use crate::locale::translate;
use crate::prompts::prompt;
use crate::protocol::{Effect, Reply};
use crate::session::Session;
use crate::types::{Advice, AdvisorMetadata, Delivery, Verdict};

/// The originator of a tool call, which receives the result or the denial.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caller {
    WorkingModel,
    /// A code-mode program. It may discard the advice, and the working model receives only the program's output.
    Program,
    Subagent,
}

impl Caller {
    pub(super) fn from_inner_flag(is_inner: bool) -> Self {
        if is_inner { Self::Program } else { Self::WorkingModel }
    }
}

pub(super) fn disarm_goal_on_stop(session: &Session, advice: &Advice) {
    if advice.verdict == Verdict::Stop {
        session.io.emit_effect(Effect::DisarmGoal);
    }
}

/// Applies the side effects of returning `advice` to `caller`. If `caller` is not the working model, `advice` is also
/// queued as a notice.
fn apply_side_effects(session: &Session, advice: &Advice, caller: Caller) {
    disarm_goal_on_stop(session, advice);
    if caller != Caller::WorkingModel {
        queue_notice(session, advice);
    }
}

/// Queues `advice` for delivery at the next step.
pub(super) fn queue_notice(session: &Session, advice: &Advice) {
    session.ledger.set_delivery(&advice.id, Delivery::Pending);
}

/// Returns `advice` as a tool result. `footer` contains plugin-generated lines and is appended to the text.
pub(super) fn deliver_as_tool_result(session: &Session, advice: Advice, footer: &str, caller: Caller) -> Reply {
    apply_side_effects(session, &advice, caller);
    Reply::ToolResult {
        text: messages::format_advice(session, &advice) + footer,
        metadata: Some(AdvisorMetadata::Advice(advice)),
    }
}

pub(super) fn deliver_as_denial(session: &Session, objection: Objection, caller: Caller) -> Reply {
    let Objection { advice, instruction, .. } = objection;
    apply_side_effects(session, &advice, caller);
    let is_recorded_as_passed = |record: &Review| {
        record.origin.intercepted_call.as_ref().is_some_and(|call| call.outcome == GateOutcome::Passed)
    };
    if session.ledger.read().find_review(&advice.id).is_some_and(is_recorded_as_passed) {
        session.ledger.set_gate_outcome(&advice.id, GateOutcome::Denied);
    }
    // The host displays the first line of `reason` to the user.
    let reason = format!(
        "{}\n{}",
        translate!(session.settings.resolve_lang(), "notice.held"),
        messages::format_unsolicited_advice(session, &advice, instruction)
    );
    Reply::Deny { reason, metadata: (caller == Caller::WorkingModel).then_some(AdvisorMetadata::Advice(advice)) }
}

pub(super) fn deliver_as_send_back(session: &Session, advice: &Advice) -> Reply {
    disarm_goal_on_stop(session, advice);
    let instruction =
        if advice.verdict == Verdict::Stop { prompt!("notices/final-step") } else { prompt!("notices/send-back") };
    Reply::SendBack { notice: messages::build_advice_notice(session, advice, instruction) }
}
