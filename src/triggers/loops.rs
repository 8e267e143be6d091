//! The loop gate: intercepts the next call when the working model repeats calls without progress.

use super::delivery;
use super::gate::{Gate, GateFuture, InterceptedCall, Objection};
use super::loop_detection::{self, DetectedLoop};
use super::per_turn::PerTurn;
use crate::config::FailureMode;
use crate::ledger::GateOutcome;
use crate::prompts::{fill_prompt, prompt};
use crate::protocol::{ToolCall, host_tools};
use crate::redact::{RedactedText, format_redacted};
use crate::session::{ReviewRequest, Session, run_review};
use crate::types::{Advice, StepNumber, Trigger, Verdict};

struct DeniedCall {
    call_key: u64,
    advice_id: String,
}

#[derive(Default)]
pub(super) struct LoopGate {
    /// The step at which this gate last intercepted a call.
    last_intercepted_step: PerTurn<StepNumber>,
    /// Whether this gate objected in the current step.
    has_objected: PerTurn<bool>,
    last_denied_call: PerTurn<Option<DeniedCall>>,
}

impl LoopGate {
    /// Returns the source kinds of the host notices that would duplicate this gate's objection, and resets
    /// `has_objected`.
    pub(super) fn take_redundant_sources(&self, session: &Session) -> Vec<&'static str> {
        let has_objected = std::mem::take(&mut *self.has_objected.borrow_mut(session));
        if has_objected { vec!["repeat-tool-reminder"] } else { Vec::new() }
    }

    /// Detects a loop in the calls that the advisor has not reviewed. `next_call` is `None` at the end of a turn.
    fn find_loop(&self, session: &Session, next_call: Option<&ToolCall>, threshold: usize) -> Option<DetectedLoop> {
        let last_intercepted_step = *self.last_intercepted_step.borrow_mut(session);
        let ledger = session.ledger.read();
        let transcript = session.log.transcript();
        // The advisor has already evaluated the calls that precede a successful consultation or gate review.
        let last_blocking_review = ledger
            .reviews
            .iter()
            .rfind(|record| record.failure.is_none() && !record.advice.trigger.runs_in_background());
        let last_reviewed_step =
            last_blocking_review.map_or_else(Default::default, |record| record.advice.step).max(last_intercepted_step);
        let unreviewed_calls: Vec<_> =
            transcript.call_history.records.iter().filter(|record| record.step >= last_reviewed_step).collect();
        let Some(next_call) = next_call else {
            return loop_detection::detect_unresolved_failure(&unreviewed_calls, threshold);
        };
        if last_intercepted_step == transcript.get_last_step() {
            return None;
        }
        let parsed_call = &transcript.find_pending_call(&next_call.id)?.call;
        loop_detection::detect_loop(&unreviewed_calls, parsed_call, threshold)
    }

    /// Runs a review if a loop is detected. Returns the advice if its verdict is an objection.
    async fn review_loop(&self, session: &Session, hook_id: u32, next_call: Option<&ToolCall>) -> Option<Advice> {
        let config = session.settings.config();
        let gate_config = &config.gates.r#loop;
        if !gate_config.enabled {
            return None;
        }
        let DetectedLoop { description, steps } = self.find_loop(session, next_call, gate_config.threshold)?;
        *self.last_intercepted_step.borrow_mut(session) = session.log.transcript().get_last_step();
        let step_list = RedactedText::join(steps.iter().map(|step| format_redacted!("§{}", *step)), ", ");
        let question = fill_prompt(
            prompt!("questions/loop"),
            &[("pattern", RedactedText::from_static(description)), ("steps", step_list)],
        );
        let mut request = ReviewRequest::new(Trigger::Loop, Some(hook_id), question);
        if let Some(call) = next_call {
            request = request.with_intercepted_call(session, call);
        }
        let advice = run_review(session, request).await.ok()?.advice;
        advice.verdict.is_objection().then_some(advice)
    }

    /// Reviews a loop that ends the turn. Applies only if the completion review is disabled, because no other review
    /// would then cover that loop.
    pub(super) async fn check_turn_end(&self, session: &Session, hook_id: u32) -> Option<Advice> {
        let config = &session.settings.config();
        if config.is_completion_review_enabled()
            || config.failure_mode == FailureMode::WarnAndContinue
            || *self.last_intercepted_step.borrow_mut(session) > StepNumber(0)
        {
            return None;
        }
        self.review_loop(session, hook_id, None).await
    }

    async fn check_next_call(&self, intercepted: InterceptedCall<'_>) -> Option<Objection> {
        let InterceptedCall { session, hook_id, call } = intercepted;
        if call.name == host_tools::UPDATE_GOAL {
            return None;
        }
        let call_key = session.log.transcript().find_pending_call(&call.id).map(|pending| pending.call.identity_hash);
        let repeated_call =
            self.last_denied_call.borrow_mut(session).take_if(|denied| Some(denied.call_key) == call_key);
        if let Some(repeated_call) = repeated_call {
            session.ledger.set_gate_outcome(&repeated_call.advice_id, GateOutcome::Repeated);
        }
        let advice = self.review_loop(session, hook_id, Some(call)).await?;
        let failure_mode = session.settings.config().failure_mode;
        *self.last_denied_call.borrow_mut(session) = if failure_mode == FailureMode::WarnAndContinue {
            None
        } else {
            call_key.map(|call_key| DeniedCall { call_key, advice_id: advice.id.clone() })
        };
        *self.has_objected.borrow_mut(session) = true;
        match (failure_mode, advice.verdict) {
            (FailureMode::WarnAndContinue, _) => {
                delivery::queue_notice(session, &advice);
                None
            }
            (FailureMode::BlockSession, Verdict::Stop) => {
                Some(Objection { advice, instruction: prompt!("notices/loop-ends-turn"), ends_turn: true })
            }
            (_, Verdict::Stop) => Some(Objection::new(advice, prompt!("notices/loop-stopped"))),
            _ => Some(Objection::new(advice, prompt!("notices/loop-denied"))),
        }
    }
}

impl Gate for LoopGate {
    fn check_call<'a>(&'a self, intercepted: InterceptedCall<'a>) -> GateFuture<'a> {
        Box::pin(self.check_next_call(intercepted))
    }
}
