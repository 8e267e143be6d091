//! The harm gate: intercepts a call that would irreversibly destroy or publish data, and asks the advisor whether the
//! user requested that.

use std::cell::RefCell;
use std::collections::HashMap;

use super::data_loss::{describe_losses, find_new_directories};
use super::gate::{Gate, GateFuture, InterceptedCall, Objection};
use super::per_turn::PerTurn;
use super::user_decision::{GateDecision, request_user_decision};
use crate::config::ToolPolicy;
use crate::prompts::prompt;
use crate::redact::RedactedText;
use crate::review::Attachment;
use crate::session::{ReviewRequest, run_review};
use crate::shell::DestructiveOperation;
use crate::text;
use crate::transcript::tool_call::{Call, parse_arguments};
use crate::types::Trigger;

/// The size limit of the command in the review request.
const MAX_COMMAND_BYTES: usize = 4_000;

#[derive(Default)]
pub(super) struct HarmGate {
    /// The decision for each intercepted call, keyed by the hash of its working directory and command line.
    decisions: PerTurn<HashMap<u64, GateDecision>>,
    /// A `RemovePath` for each directory that the session created outside the workspace. These removals lose no data.
    new_directories: RefCell<Vec<DestructiveOperation>>,
}

impl HarmGate {
    /// Checks `parsed_call`, the parsed form of `intercepted.call`, which starts in `working_directory`.
    /// `attachment_label` identifies the caller in the review request.
    pub(super) async fn check_command(
        &self,
        intercepted: InterceptedCall<'_>,
        parsed_call: &Call,
        working_directory: &str,
        attachment_label: &'static str,
    ) -> Option<Objection> {
        let InterceptedCall { session, hook_id, call } = intercepted;
        let config = &session.settings.config();
        if !config.gates.harm.enabled || config.privacy.get_tool_policy(&call.name) == ToolPolicy::Exclude {
            return None;
        }
        let command = parsed_call.get_command()?;
        let new_directories = find_new_directories(session, &command.ensured_directories, working_directory).await;
        self.new_directories.borrow_mut().extend(new_directories);
        if command.destructive_operations.is_empty() {
            return None;
        }
        let arguments = parse_arguments(&call.arguments);
        let command_line = arguments["command"].as_str().or(arguments["text"].as_str())?;
        let command_hash = text::compute_stable_hash(&[working_directory, &text::collapse_whitespace(command_line)]);
        let previous_decision = self.decisions.borrow_mut(session).get(&command_hash).cloned();
        let decision = match previous_decision {
            Some(GateDecision::DeniedByAdvisor(advice)) => {
                request_user_decision(intercepted, command_line, advice).await
            }
            Some(decision) => decision,
            None => {
                let new_directories = self.new_directories.borrow().clone();
                let losses = describe_losses(session, command, working_directory, new_directories).await;
                if losses.is_empty() {
                    return None;
                }
                let request = ReviewRequest {
                    is_call_attached: true,
                    attachments: vec![
                        Attachment::new(attachment_label, parsed_call.subject.truncate_middle(MAX_COMMAND_BYTES)),
                        Attachment::new("What would be lost", RedactedText::join(losses, "\n")),
                    ],
                    ..ReviewRequest::new(
                        Trigger::Harm,
                        Some(hook_id),
                        RedactedText::from_static(prompt!("questions/harm")),
                    )
                    .with_intercepted_call(session, call)
                };
                let advice = run_review(session, request).await.ok()?.advice;
                if advice.verdict.is_objection() {
                    GateDecision::DeniedByAdvisor(advice)
                } else {
                    GateDecision::Allowed
                }
            }
        };
        self.decisions.borrow_mut(session).insert(command_hash, decision.clone());
        match decision {
            GateDecision::Allowed => None,
            GateDecision::DeniedByAdvisor(advice) => Some(Objection::new(advice, prompt!("notices/harm-denied"))),
            GateDecision::DeniedByUser(advice) => Some(Objection::new(advice, prompt!("notices/harm-refused"))),
        }
    }
}

impl Gate for HarmGate {
    fn check_call<'a>(&'a self, intercepted: InterceptedCall<'a>) -> GateFuture<'a> {
        Box::pin(async move {
            let (parsed_call, working_directory) = {
                let transcript = intercepted.session.log.transcript();
                let parsed_call = &transcript.find_pending_call(&intercepted.call.id)?.call;
                let command = parsed_call.get_command()?;
                if command.destructive_operations.is_empty() && command.ensured_directories.is_empty() {
                    return None;
                }
                (parsed_call.clone(), transcript.resolve_call_directory(parsed_call))
            };
            self.check_command(intercepted, &parsed_call, &working_directory, "The call that waits").await
        })
    }
}
