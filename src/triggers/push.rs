//! The push gate: reviews unapproved changes before a call pushes commits or creates a pull request, and denies the
//! call on an objection.

use super::gate::{Gate, GateFuture, InterceptedCall, Objection};
use super::per_turn::PerTurn;
use super::user_decision::{GateDecision, request_user_decision};
use crate::prompts::prompt;
use crate::redact::RedactedText;
use crate::session::{ReviewRequest, run_review};
use crate::transcript::tool_call::{Call, parse_arguments};
use crate::types::{StepNumber, Trigger};

/// After this many objections in one turn, the user decides without another review.
const MAX_OBJECTION_COUNT: u32 = 3;

#[derive(Clone, Default)]
struct PushState {
    /// The last step of the latest push review, and its outcome.
    last_review: Option<(StepNumber, GateDecision)>,
    objection_count: u32,
}

#[derive(Default)]
pub(super) struct PushGate {
    state: PerTurn<PushState>,
}

impl PushGate {
    /// Checks `parsed_call`, the parsed form of `intercepted.call`.
    pub(super) async fn check_command(
        &self,
        intercepted: InterceptedCall<'_>,
        parsed_call: &Call,
    ) -> Option<Objection> {
        let InterceptedCall { session, hook_id, call } = intercepted;
        if !parsed_call.get_command()?.publishes_work || !session.settings.config().is_completion_review_enabled() {
            return None;
        }
        // The baseline shows whether unapproved changes have returned to the working tree.
        let step = session.log.transcript().get_last_step();
        session.workspace.prepare_for_change(step).await;
        let PushState { last_review, objection_count } = self.state.borrow_mut(session).clone();
        let (last_step, last_decision) = last_review.unzip();
        let is_denied = matches!(last_decision, Some(GateDecision::DeniedByAdvisor(_) | GateDecision::DeniedByUser(_)));
        let may_review = !is_denied || objection_count < MAX_OBJECTION_COUNT;
        let decision = if may_review && session.approval.has_new_changes(last_step).await {
            let question = RedactedText::from_static(prompt!("questions/push"));
            let mut request = ReviewRequest::new(Trigger::Push, Some(hook_id), question).with_result_target();
            request.falls_back_to_earlier_work = false;
            let advice = run_review(session, request.with_intercepted_call(session, call)).await.ok()?.advice;
            self.state.borrow_mut(session).objection_count += u32::from(advice.verdict.is_objection());
            if advice.verdict.is_objection() { GateDecision::DeniedByAdvisor(advice) } else { GateDecision::Allowed }
        } else {
            match last_decision? {
                GateDecision::DeniedByAdvisor(advice) => {
                    let arguments = parse_arguments(&call.arguments);
                    let command_line = arguments["command"].as_str().or(arguments["text"].as_str());
                    request_user_decision(intercepted, command_line.unwrap_or_default(), advice).await
                }
                decision => decision,
            }
        };
        self.state.borrow_mut(session).last_review = Some((step, decision.clone()));
        match decision {
            GateDecision::Allowed => None,
            GateDecision::DeniedByAdvisor(advice) => Some(Objection::new(advice, prompt!("notices/push-denied"))),
            GateDecision::DeniedByUser(advice) => Some(Objection::new(advice, prompt!("notices/harm-refused"))),
        }
    }
}

impl Gate for PushGate {
    fn check_call<'a>(&'a self, intercepted: InterceptedCall<'a>) -> GateFuture<'a> {
        Box::pin(async move {
            let parsed_call = {
                let transcript = intercepted.session.log.transcript();
                let parsed_call = &transcript.find_pending_call(&intercepted.call.id)?.call;
                parsed_call.get_command().filter(|command| command.publishes_work)?;
                parsed_call.clone()
            };
            self.check_command(intercepted, &parsed_call).await
        })
    }
}
