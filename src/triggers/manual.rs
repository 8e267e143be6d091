//! The review that the user requests with `/advisor-manual`. It runs in the background, and its advice is delivered to
//! the working model regardless of the verdict.

use std::rc::Rc;

use super::delivery;
use crate::prompts::prompt;
use crate::redact::RedactedText;
use crate::review::Attachment;
use crate::session::{ReviewRequest, Session, run_review};
use crate::types::{Failure, Trigger};

/// The size limit of the question that is stored with a review in the ledger.
pub(super) const MAX_QUESTION_BYTES: usize = 2_000;

pub(crate) enum StartOutcome {
    Started,
    /// A manual review with the same question is already in the queue.
    AlreadyRunning,
}

/// Builds the request for a manual review. `focus` is the user's question and may be empty.
pub(crate) fn build_request(session: &Session, focus: &str) -> ReviewRequest {
    let question = if focus.is_empty() { prompt!("questions/general") } else { prompt!("questions/manual") };
    let mut request =
        ReviewRequest::new(Trigger::Manual, None, RedactedText::from_static(question)).with_result_target();
    let focus = session.log.redact(focus);
    request.origin.question = focus.truncate_middle(MAX_QUESTION_BYTES).to_string();
    request.can_approve = focus.is_empty() && session.approval.running_turn().is_none();
    if !focus.is_empty() {
        request.attachments.push(Attachment::new("User, to you", focus));
    }
    request
}

/// Spawns a manual review of `focus`. `command_id` is the host's id for the command invocation.
pub(crate) async fn start_review(
    session: &Rc<Session>,
    command_id: &str,
    focus: &str,
) -> Result<StartOutcome, Failure> {
    session.settings.check_review_allowed()?;
    session.settings.resolve_routes()?;
    session.wait_until_ready().await;
    session.instructions.reload_file_if_unmodified(&session.log, &session.workspace).await;
    let mut request = build_request(session, focus);
    request.origin.command_id = command_id.into();
    let mut manual_entries = session.queue.list_entries().into_iter().filter(|entry| entry.trigger == Trigger::Manual);
    if manual_entries.any(|entry| entry.origin.question == request.origin.question) {
        return Ok(StartOutcome::AlreadyRunning);
    }
    let task_session = session.clone();
    session.io.spawn_task(async move {
        if let Ok(output) = run_review(&task_session, request).await {
            delivery::queue_notice(&task_session, &output.advice);
        }
    });
    Ok(StartOutcome::Started)
}
