//! The completion gate: reviews work that the working model is about to declare complete, and sends it back on an
//! objection. The work after the last send-back is also reviewed, but not sent back.

use super::delivery;
use super::gate::{Gate, GateFuture, InterceptedCall, Objection};
use super::per_turn::PerTurn;
use crate::prompts::{fill_prompt, prompt};
use crate::protocol::{ToolCall, host_tools};
use crate::redact::RedactedText;
use crate::review::client::Conversation;
use crate::session::approval::RoundState;
use crate::session::{ReviewRequest, Session, run_review};
use crate::transcript::tool_call::parse_arguments;
use crate::types::{Advice, Delivery, PluginErrorCode, Trigger, Verdict};

#[derive(Default)]
pub(super) struct CompletionGate {
    /// The advisor conversation of the last round that sent the work back.
    previous_conversation: PerTurn<Option<Box<Conversation>>>,
}

impl CompletionGate {
    /// Reviews the final answer of the current turn. Returns the advice if its verdict is an objection.
    pub(super) async fn review_answer(&self, session: &Session, hook_id: u32) -> Option<Advice> {
        let turn = session.log.transcript().turn;
        if !session.approval.is_review_due(turn.preceding_step).await {
            return None;
        }
        let activity = session.io.get_activity().await;
        if activity.goal_active || activity.subagents_running {
            session.approval.set_postponed(true);
            return None;
        }
        // If the last step made tool calls, a tool result ended the turn and there is no final answer.
        if turn.last_step_has_calls {
            return None;
        }
        self.run_round(session, hook_id, None).await
    }

    /// Runs one review round on `goal_call`, the call that completes a goal, or on the final answer if `goal_call` is
    /// `None`. Returns the advice if it sends the work back.
    async fn run_round(&self, session: &Session, hook_id: u32, goal_call: Option<&ToolCall>) -> Option<Advice> {
        let claim = if goal_call.is_some() {
            "is about to mark the goal complete"
        } else {
            "has given the user its final answer"
        };
        let state = session.approval.get_round_state();
        let is_last_round = matches!(state, RoundState::RevisionLimitReached { .. });
        let previous_conversation = self.previous_conversation.borrow_mut(session).take();
        // Only an advisor that has the whole previous round can restrict itself to its findings.
        let is_second_round =
            (is_last_round || state == RoundState::RevisionRequested) && previous_conversation.is_some();
        let template =
            if is_second_round { prompt!("questions/second-round") } else { prompt!("questions/completion") };
        let question = fill_prompt(template, &[("claim", RedactedText::from_static(claim))]);
        let mut request = ReviewRequest::new(Trigger::Completion, Some(hook_id), question).with_result_target();
        request.falls_back_to_earlier_work = session.log.transcript().turn.has_report;
        if let Some(call) = goal_call {
            request = request.with_intercepted_call(session, call);
        }
        if is_second_round {
            request.previous_conversation = previous_conversation;
        }
        let result = run_review(session, request).await;
        let is_postponed = result.as_ref().is_err_and(|failure| failure.has_code(PluginErrorCode::Preempted));
        session.approval.set_postponed(is_postponed);
        if is_postponed {
            return None;
        }
        let (advice, conversation) = match result {
            Ok(output) => (Some(output.advice), output.conversation),
            Err(_) => (None, None),
        };
        session.approval.record_verdict(advice.as_ref().map(|advice| advice.verdict));
        let objection = advice.filter(|advice| advice.verdict.is_objection())?;
        if is_last_round {
            session.ledger.set_delivery(&objection.id, Delivery::Dropped);
            delivery::disarm_goal_on_stop(session, &objection);
            return None;
        }
        *self.previous_conversation.borrow_mut(session) = conversation;
        Some(objection)
    }
}

/// While a goal is active, the call that marks it complete is reviewed instead of the final answer.
impl Gate for CompletionGate {
    fn check_call<'a>(&'a self, InterceptedCall { session, hook_id, call }: InterceptedCall<'a>) -> GateFuture<'a> {
        Box::pin(async move {
            let step_before_task = session.log.transcript().task_start - 1;
            let completes_goal =
                call.name == host_tools::UPDATE_GOAL && parse_arguments(&call.arguments)["action"] == "complete";
            if !completes_goal || !session.approval.is_review_due(step_before_task).await {
                return None;
            }
            let activity = session.io.get_activity().await;
            if !activity.goal_active {
                return None;
            }
            if activity.subagents_running {
                session.approval.set_postponed(true);
                return None;
            }
            let advice = self.run_round(session, hook_id, Some(call)).await?;
            let instruction =
                if advice.verdict == Verdict::Stop { prompt!("notices/halt") } else { prompt!("notices/goal-denied") };
            Some(Objection::new(advice, instruction))
        })
    }
}
