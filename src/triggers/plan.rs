//! The plan gate: reviews a plan before it is presented to the user, and sends it back at most once per turn.

use super::gate::{Gate, GateFuture, InterceptedCall, Objection};
use super::per_turn::PerTurn;
use crate::config::ToolPolicy;
use crate::prompts::prompt;
use crate::protocol::host_tools;
use crate::redact::RedactedText;
use crate::review::Attachment;
use crate::session::{ReviewRequest, run_review};
use crate::transcript::tool_call::parse_arguments;
use crate::types::Trigger;

#[derive(Default)]
pub(super) struct PlanGate {
    has_sent_back: PerTurn<bool>,
}

impl Gate for PlanGate {
    fn check_call<'a>(&'a self, InterceptedCall { session, hook_id, call }: InterceptedCall<'a>) -> GateFuture<'a> {
        Box::pin(async move {
            let config = &session.settings.config();
            let is_visible = config.privacy.get_tool_policy(&call.name) == ToolPolicy::Full;
            let is_due = call.name == host_tools::EXIT_PLAN_MODE
                && config.gates.plan.enabled
                && is_visible
                && !*self.has_sent_back.borrow_mut(session);
            if !is_due || !session.io.get_activity().await.plan_mode {
                return None;
            }
            let plan = session.log.redact(parse_arguments(&call.arguments)["plan"].as_str()?);
            let request = ReviewRequest {
                is_call_attached: true,
                attachments: vec![Attachment::new("Its plan", plan)],
                ..ReviewRequest::new(Trigger::Plan, Some(hook_id), RedactedText::from_static(prompt!("questions/plan")))
                    .with_intercepted_call(session, call)
            };
            let advice = run_review(session, request).await.ok()?.advice;
            *self.has_sent_back.borrow_mut(session) = advice.verdict.is_objection();
            advice.verdict.is_objection().then(|| Objection::new(advice, prompt!("notices/plan-denied")))
        })
    }
}
