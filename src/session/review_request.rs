//! The parameters of a review that a trigger requests.

use super::citations::summarize_call;
use super::state::Session;
use crate::config::RepoContext;
use crate::ledger::{GateOutcome, InterceptedCall, ReviewOrigin};
use crate::protocol::ToolCall;
use crate::redact::RedactedText;
use crate::review::client::Conversation;
use crate::review::{Attachment, ReviewTarget};
use crate::types::Trigger;

const MAX_CALL_SUMMARY_BYTES: usize = 300;

pub(crate) struct ReviewRequest {
    pub(crate) trigger: Trigger,
    /// The ID of the hook that awaits the result.
    pub(crate) hook_id: Option<u32>,
    /// The ID of the working model's tool call that the review concerns.
    pub(crate) call_id: String,
    /// Whether `attachments` contains the call `call_id`, which is then not also listed as pending.
    pub(crate) is_call_attached: bool,
    pub(crate) target: ReviewTarget,
    pub(crate) question: RedactedText,
    pub(crate) attachments: Vec<Attachment>,
    /// The paths of files to attach.
    pub(crate) file_paths: Vec<String>,
    /// The requested repository context, capped by `privacy.repoContext`. `None` defaults to that setting.
    pub(crate) repo_context: Option<RepoContext>,
    /// Whether to include the preceding work if the current work has made no changes.
    pub(crate) falls_back_to_earlier_work: bool,
    /// Whether the verdict applies to the unapproved work. The review then includes all of that work.
    pub(crate) can_approve: bool,
    pub(crate) origin: ReviewOrigin,
    /// The conversation of the first round, if this request is the second round.
    pub(crate) previous_conversation: Option<Box<Conversation>>,
}

impl ReviewRequest {
    pub(crate) fn new(trigger: Trigger, hook_id: Option<u32>, question: RedactedText) -> Self {
        Self {
            trigger,
            hook_id,
            call_id: String::new(),
            is_call_attached: false,
            target: ReviewTarget::default(),
            question,
            attachments: Vec::new(),
            file_paths: Vec::new(),
            repo_context: None,
            falls_back_to_earlier_work: false,
            can_approve: trigger.judges_work(),
            origin: ReviewOrigin::default(),
            previous_conversation: None,
        }
    }

    /// Marks this as the request of a gate that blocks `call` until the review completes.
    pub(crate) fn with_intercepted_call(mut self, session: &Session, call: &ToolCall) -> Self {
        let summary = summarize_call(session, call, MAX_CALL_SUMMARY_BYTES);
        self.origin.intercepted_call =
            Some(InterceptedCall { id: call.id.clone(), summary, outcome: GateOutcome::Passed });
        Self { call_id: call.id.clone(), ..self }
    }

    pub(crate) fn with_result_target(self) -> Self {
        Self { target: ReviewTarget::Result, falls_back_to_earlier_work: true, ..self }
    }

    pub(crate) fn with_direction_target(self) -> Self {
        Self { target: ReviewTarget::Direction, ..self }
    }
}
