//! Handles the working model's calls to the plugin's tools.

use serde::Deserialize;
use serde_json::Value;

use super::arguments::{InvalidCallError, validate_arguments};
use super::delivery::{self, Caller};
use super::manual::MAX_QUESTION_BYTES;
use super::messages;
use super::tools::build_tool_specs;
use crate::config::{Config, RepoContext};
use crate::ledger::AdviceOutcome;
use crate::prompts::{fill_prompt, prompt};
use crate::protocol::{Reply, ToolCall, host_tools};
use crate::redact::RedactedText;
use crate::review::Attachment;
use crate::session::{ReviewRequest, Session, run_review};
use crate::types::{Failure, Trigger};

/// Executes `call` and returns its tool result. `is_inner` is true if a code-mode program made the call.
pub(crate) async fn execute_tool(session: &Session, hook_id: u32, call: &ToolCall, is_inner: bool) -> Reply {
    let config = &session.settings.config();
    if let Err(failure) = session.settings.check_review_allowed() {
        return build_unavailable_reply(session, &failure);
    }
    let arguments = match validate_call(config, call) {
        Ok(arguments) => arguments,
        Err(error) => {
            return Reply::ToolError {
                message: format!("{} was not run: {error}. Correct the call and make it again.", call.name),
            };
        }
    };
    session.wait_until_ready().await;
    if call.name == host_tools::RECORD_ADVISOR_OUTCOME {
        return record_outcome(session, arguments);
    }
    let output = match run_review(session, build_request(session, hook_id, call, &arguments)).await {
        Ok(output) => output,
        Err(failure) => return build_unavailable_reply(session, &failure),
    };
    let mut footer =
        String::from(if output.is_truncated { "\nThe advisor saw the session with parts cut to fit." } else { "" });
    footer.extend(output.omissions.iter().map(|description| format!("\nNot shown to the advisor: {description}.")));
    delivery::deliver_as_tool_result(session, output.advice, &footer, Caller::from_inner_flag(is_inner))
}

/// Returns the validated arguments of `call` as a JSON object.
fn validate_call(config: &Config, call: &ToolCall) -> Result<Value, InvalidCallError> {
    let specs = build_tool_specs(config);
    let spec = specs.iter().find(|spec| spec.name == call.name).ok_or(InvalidCallError::ToolDisabled)?;
    validate_arguments(spec, &call.arguments).map(Value::Object)
}

fn build_unavailable_reply(session: &Session, failure: &Failure) -> Reply {
    Reply::ToolResult { text: messages::format_unavailable(failure, session.settings.resolve_lang()), metadata: None }
}

fn build_request(session: &Session, hook_id: u32, call: &ToolCall, arguments: &Value) -> ReviewRequest {
    let argument_labels = [("draft", "Its draft"), ("focus", "Its focus"), ("question", "Its question")];
    let to_attachment =
        |(name, label)| Some(Attachment::new(label, session.log.redact(arguments.get(name)?.as_str()?)));
    let attachments: Vec<Attachment> = argument_labels.into_iter().filter_map(to_attachment).collect();
    let purpose = session.log.redact(arguments["purpose"].as_str().unwrap_or("review"));
    let question = if attachments.is_empty() {
        RedactedText::from_static(prompt!("questions/general"))
    } else {
        fill_prompt(prompt!("questions/consultation"), &[("purpose", purpose)])
    };
    let mut request = ReviewRequest {
        call_id: call.id.clone(),
        attachments,
        ..ReviewRequest::new(Trigger::Tool, Some(hook_id), question)
    };
    request.origin.question = session
        .log
        .redact(arguments["question"].as_str().unwrap_or(""))
        .truncate_middle(MAX_QUESTION_BYTES)
        .to_string();
    if call.name != host_tools::CONSULT_ADVISOR {
        request = request.with_result_target();
        let requested_contexts =
            ["repoContext", "gitContext"].map(|name| RepoContext::deserialize(&arguments[name]).ok());
        request.repo_context = requested_contexts.into_iter().flatten().min();
        request.file_paths = Vec::deserialize(&arguments["files"]).unwrap_or_default();
    }
    request
}

fn record_outcome(session: &Session, arguments: Value) -> Reply {
    let advice_id = arguments["adviceId"].as_str().unwrap_or("").trim().to_owned();
    let outcome = AdviceOutcome::deserialize(&arguments).ok();
    let is_recorded = session.ledger.update(|ledger| {
        let Some(record) = ledger.find_review_mut(&advice_id) else { return false };
        record.outcome = outcome;
        true
    });
    if is_recorded {
        Reply::ToolResult { text: format!("Recorded for {advice_id}."), metadata: None }
    } else {
        Reply::ToolError {
            message: "This session has no advice with that adviceId. Copy it from the end of the advice.".into(),
        }
    }
}
