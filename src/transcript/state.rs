//! The state that is derived from the log entries ingested so far.

use std::ops::Range;
use std::rc::Rc;

use super::call_history::CallHistory;
use super::call_parser::CallParser;
use super::event::{TranscriptEvent, UserMessageKind};
use super::file_activity::FileActivity;
use super::tool_call::Call;
use crate::config::Privacy;
use crate::locale::Lang;
use crate::protocol::ToolCall;
use crate::redact::{RedactedText, Redactor};
use crate::types::{AdvisorMetadata, LogSeq, StepNumber, TurnNumber};
use crate::workspace::WorkspaceRoot;

/// A call that has not returned.
pub(crate) struct PendingCall {
    pub(crate) id: String,
    pub(crate) step: StepNumber,
    pub(crate) call: Call,
}

/// The first log entry of a step.
pub(super) struct StepStart {
    pub(super) seq: LogSeq,
    /// The step is a call that a program made, so it consists of this one entry.
    pub(super) is_inner: bool,
}

/// The state of one of the host's turns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TurnState {
    pub(crate) number: TurnNumber,
    /// The last step before this turn.
    pub(crate) preceding_step: StepNumber,
    pub(crate) is_running: bool,
    /// The previous turn was cancelled or failed. After this turn ends, the value refers to this turn.
    pub(crate) was_interrupted: bool,
    /// A background job or a subagent sent a report during this turn.
    pub(crate) has_report: bool,
    /// The latest step of this turn made calls. If the turn ends in this state, a tool result ended it.
    pub(crate) last_step_has_calls: bool,
    /// The first step that edited a file that the session did not create.
    pub(crate) first_source_edit_step: Option<StepNumber>,
    /// The first step at which a session-created script produced the same output as before a source edit.
    pub(crate) first_unchanged_output_step: Option<StepNumber>,
}

/// A snapshot taken at the end of a turn, because the next turn may start immediately.
#[derive(Clone, Copy, Default)]
pub(crate) struct EndedTurn {
    pub(crate) turn: TurnState,
    pub(crate) last_step: StepNumber,
    pub(crate) last_work_step: StepNumber,
    pub(crate) last_mutation_step: StepNumber,
}

pub(crate) struct Transcript {
    pub(crate) last_ended_turn: EndedTurn,
    pub(crate) call_parser: CallParser,
    pub(crate) file_activity: FileActivity,
    /// The session's working directory, or empty until the log reports a change of directory. Not redacted.
    pub(crate) working_directory: String,
    pub(crate) user_message_count: u32,
    /// The comma-separated names in `privacy.toolPolicies` that match none of the session's tools.
    pub(crate) unmatched_rules: String,
    pub(crate) turn: TurnState,
    /// The most recent calls since the last user message, for the loop gate.
    pub(crate) call_history: CallHistory,
    /// The language of the user's messages, excluding code and pasted text.
    pub(crate) lang: Option<Lang>,
    /// Whether the advisor is enabled according to the plugin's last notice to the working model.
    pub(crate) is_announced_enabled: bool,
    /// The sequence number of the log entry with the latest advice.
    pub(crate) advice_seq: Option<LogSeq>,
    /// The sequence number of the next log entry to ingest.
    pub(crate) cursor: LogSeq,
    /// The first step of the user's current request.
    pub(crate) task_start: StepNumber,
    /// `task_start`, or the first step of an earlier request if the current one continues its interrupted turn.
    pub(crate) work_start: StepNumber,
    /// The value of `work_start` at the latest mutating call.
    pub(crate) mutating_work_start: StepNumber,
    pub(crate) pending_calls: Vec<PendingCall>,
    pub(super) step_starts: Vec<StepStart>,
    /// The number of calls that programs have made since the working model's last message.
    pub(super) inner_call_count: u32,
    /// Whether the last finished call other than a program returned an error.
    pub(super) did_last_call_fail: bool,
    last_advice_id: String,
    /// The hash of the current goal's objective.
    pub(super) goal_hash: u64,
    /// The events of the entry that is being ingested.
    pub(super) events: Vec<TranscriptEvent>,
}

impl Transcript {
    pub(crate) fn new(privacy: Privacy, redactor: Rc<Redactor>, root: WorkspaceRoot) -> Self {
        Self {
            file_activity: FileActivity::new(root.is_on_windows()),
            call_parser: CallParser::new(redactor, root, privacy),
            last_ended_turn: EndedTurn::default(),
            working_directory: String::new(),
            user_message_count: 0,
            unmatched_rules: String::new(),
            work_start: StepNumber(1),
            mutating_work_start: StepNumber(1),
            turn: TurnState::default(),
            call_history: CallHistory::default(),
            lang: None,
            is_announced_enabled: true,
            advice_seq: None,
            cursor: LogSeq(0),
            task_start: StepNumber(1),
            step_starts: Vec::new(),
            pending_calls: Vec::new(),
            inner_call_count: 0,
            did_last_call_fail: false,
            last_advice_id: String::new(),
            goal_hash: 0,
            events: Vec::new(),
        }
    }

    /// Returns the number of the latest step, or 0 before the first step.
    pub(crate) fn get_last_step(&self) -> StepNumber {
        StepNumber(self.step_starts.len() as u32)
    }

    /// Returns the range of the log entries of `step`, or `None` if `step` does not exist.
    pub(crate) fn get_step_range(&self, step: StepNumber) -> Option<Range<LogSeq>> {
        let index = (step.0 as usize).checked_sub(1)?;
        let (start, later_starts) = self.step_starts.get(index..)?.split_first()?;
        let end_seq = if start.is_inner {
            start.seq + 1
        } else {
            later_starts.iter().find(|later| !later.is_inner).map_or(self.cursor, |later| later.seq)
        };
        Some(start.seq..end_seq)
    }

    pub(super) fn redact_text(&self, text: impl Into<String>) -> RedactedText {
        self.call_parser.redactor.redact(text)
    }

    /// Adds `call`, which is about to run, to `pending_calls` unless it is already there. The log contains a program's
    /// calls only after they return.
    pub(crate) fn register_pending_call(&mut self, call: &ToolCall) {
        if self.find_pending_call(&call.id).is_none() {
            self.pending_calls.push(PendingCall {
                id: call.id.clone(),
                step: self.get_last_step() + 1,
                call: self.call_parser.parse_call(call),
            });
        }
    }

    /// Returns the directory in which the command of `call` starts. Not redacted.
    pub(crate) fn resolve_call_directory(&self, call: &Call) -> String {
        crate::paths::join_path(&self.working_directory.replace('\\', "/"), &call.workdir)
    }

    pub(crate) fn find_pending_call(&self, id: &str) -> Option<&PendingCall> {
        self.pending_calls.iter().find(|pending| pending.id == id)
    }

    pub(super) fn record_user_message(&mut self, kind: UserMessageKind, text: RedactedText) {
        self.user_message_count += 1;
        self.call_history.records.clear();
        self.events.push(TranscriptEvent::UserMessage { kind, text });
    }

    /// Applies `metadata`, which the plugin attached to the log entry at `seq`. Invalid metadata is ignored.
    pub(super) fn apply_advisor_metadata(&mut self, seq: LogSeq, metadata: serde_json::Value) {
        match serde::Deserialize::deserialize(&metadata) {
            Ok(AdvisorMetadata::Toggled(is_enabled)) => self.is_announced_enabled = is_enabled,
            Ok(AdvisorMetadata::Sent(_)) => self.events.push(TranscriptEvent::AdviceForwarded),
            // In code mode the same advice is logged twice: as a call's result and then as a notice.
            Ok(AdvisorMetadata::Advice(advice)) if advice.id != self.last_advice_id => {
                let text = self.redact_text([vec![advice.guidance], advice.risks].concat().join(" "));
                self.events.push(TranscriptEvent::Advice { reviewed_step: advice.step, verdict: advice.verdict, text });
                self.last_advice_id = advice.id;
                self.advice_seq = Some(seq);
            }
            _ => {}
        }
    }
}
