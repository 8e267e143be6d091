//! The events that the transcript emits while it ingests the log. All text is redacted unless documented otherwise.

use super::tool_call::Call;
use crate::redact::RedactedText;
use crate::shell::{ExitStatus, RunStatus};
use crate::types::{StepNumber, Verdict};

pub(crate) enum TranscriptEvent {
    StepStarted,
    /// The user made a new request. `continues_work` means that the previous turn was cancelled or failed.
    TaskStarted {
        request_bytes: usize,
        continues_work: bool,
    },
    /// If `is_reset` is true, `sections` replace all earlier sections.
    SystemPrompt {
        is_reset: bool,
        sections: Vec<PromptSection>,
    },
    /// The names of the working model's tools, separated by spaces.
    ToolNames(RedactedText),
    ProjectInstructions(RedactedText),
    UserMessage {
        kind: UserMessageKind,
        text: RedactedText,
    },
    HostNotice {
        source: RedactedText,
        text: RedactedText,
    },
    /// If `has_calls` is false, `text` is an answer to the user.
    AssistantText {
        text: RedactedText,
        has_calls: bool,
    },
    Advice {
        reviewed_step: StepNumber,
        verdict: Verdict,
        text: RedactedText,
    },
    /// The user instructed the working model to act on advice.
    AdviceForwarded,
    /// A consultation, or a call that a gate denied.
    AdvisorCall {
        step: StepNumber,
        call: Box<Call>,
        was_denied: bool,
    },
    CallFinished(Box<FinishedCall>),
    /// A command removed or restored the file at this unredacted path.
    FileDiscarded(String),
}

pub(crate) struct PromptSection {
    pub(crate) name: String,
    pub(crate) order: f64,
    pub(crate) text: RedactedText,
}

#[derive(Clone, Copy)]
pub(crate) enum UserMessageKind {
    Request,
    Goal,
    Reply,
}

pub(crate) struct FinishedCall {
    pub(crate) step: StepNumber,
    pub(crate) call: Call,
    pub(crate) output: RedactedText,
    /// The line of `output` that best describes the outcome.
    pub(crate) summary: RedactedText,
    pub(crate) status: RunStatus,
    pub(crate) exit_status: ExitStatus,
    pub(crate) is_error: bool,
    /// The call ran tests, a build or a linter.
    pub(crate) ran_check: bool,
    /// The result is the user's reply, which follows as a `UserMessage` event.
    pub(crate) has_user_reply: bool,
    /// The earlier step at which an identical call produced the same output.
    pub(crate) duplicate_step: Option<StepNumber>,
    /// The files that a command is known to have written, or the file that a file tool accessed. Not redacted.
    pub(crate) written_paths: Vec<String>,
    /// The files that the call read or printed and that the session has not changed.
    pub(crate) read_paths: Vec<RedactedText>,
}
