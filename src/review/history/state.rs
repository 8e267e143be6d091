//! Applies each transcript event to the condensed history, the recent output and the step log.

use serde::Serialize;

use super::agent_instructions::AgentInstructions;
use super::condensed::{CondensedHistory, EntryKind, HistoryEntry};
use super::format_call::{FormattedCall, OutputLabel};
use super::recent_output::{OutputKind, RecentOutput};
use super::requirements::Requirements;
use super::step_log::{StepContent, StepLog, StepLogEntry};
use crate::config::Config;
use crate::prompts::quoting::quote_inline;
use crate::redact::{RedactedText, format_redacted};
use crate::regexes::pattern;
use crate::transcript::tool_call::{Action, Call, Visibility};
use crate::transcript::{FinishedCall, TranscriptEvent, UserMessageKind, diff};
use crate::types::{StepNumber, Verdict};

const MAX_ADVICE_BYTES: usize = 2_400;
const MAX_CONDENSED_ANSWER_BYTES: usize = 400;
const MAX_ANSWER_BYTES: usize = 16_000;
const MAX_COMMENTARY_BYTES: usize = 600;
const MAX_NOTICE_LINE_BYTES: usize = 160;
/// A request up to this size is assumed to refer to the preceding answer, of which `MAX_REFERENCED_ANSWER_BYTES` are
/// then retained.
const MAX_FOLLOW_UP_BYTES: usize = 300;
const MAX_REFERENCED_ANSWER_BYTES: usize = 4_000;

/// The settings that a `SessionHistory` depends on. The history is rebuilt when they change.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct HistoryLimits {
    max_transcript_bytes: usize,
    max_system_bytes: usize,
}

impl From<&Config> for HistoryLimits {
    fn from(config: &Config) -> Self {
        Self { max_transcript_bytes: config.max_transcript_chars, max_system_bytes: config.max_system_chars }
    }
}

/// An assistant message without tool calls, which is addressed to the user.
#[derive(Clone, Default, Serialize)]
pub(in crate::review) struct AssistantAnswer {
    pub(in crate::review) step: StepNumber,
    pub(in crate::review) text: RedactedText,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct SessionHistory {
    pub(in crate::review) agent_instructions: AgentInstructions,
    pub(in crate::review) condensed: CondensedHistory,
    pub(in crate::review) recent_output: RecentOutput,
    pub(in crate::review) step_log: StepLog,
    pub(in crate::review) requirements: Requirements,
    pub(in crate::review) last_answer: AssistantAnswer,
    pub(in crate::review) current_step: StepNumber,
    limits: HistoryLimits,
    /// Incremented for each user request.
    task_number: u32,
    task_start_step: StepNumber,
    /// Whether the latest advice has a verdict other than `Proceed` and no assistant text has followed it.
    awaits_rebuttal: bool,
}

impl SessionHistory {
    pub(crate) fn new(limits: HistoryLimits) -> Self {
        Self { limits, ..Self::default() }
    }

    pub(crate) fn apply_event(&mut self, event: TranscriptEvent) {
        let HistoryLimits { max_transcript_bytes, max_system_bytes } = self.limits;
        match event {
            TranscriptEvent::StepStarted => {
                self.condensed.compact_if_needed(self.current_step, self.task_number, max_transcript_bytes * 3 / 5);
                self.current_step = self.current_step + 1;
            }
            TranscriptEvent::TaskStarted { request_bytes, continues_work } => {
                self.start_task(request_bytes, continues_work)
            }
            TranscriptEvent::SystemPrompt { is_reset, sections } => {
                self.agent_instructions.update_system_prompt(is_reset, sections, max_system_bytes)
            }
            TranscriptEvent::ToolNames(names) => self.agent_instructions.set_tool_names(&names),
            TranscriptEvent::ProjectInstructions(text) => {
                self.agent_instructions.add_project_instructions(&text, max_system_bytes)
            }
            TranscriptEvent::UserMessage { kind, text } => self.add_user_message(kind, &text),
            TranscriptEvent::HostNotice { source, text } => self.add_host_notice(&quote_inline(&source, 40), &text),
            TranscriptEvent::AssistantText { text, has_calls } => self.add_assistant_text(&text, has_calls),
            TranscriptEvent::Advice { reviewed_step, verdict, text } => {
                let label = format_redacted!("§ You, on §{}: {}.", reviewed_step, verdict.as_str());
                let text = text.truncate_middle(MAX_ADVICE_BYTES);
                self.add_step_log_entry(label.clone(), StepContent::Advice(text.clone()));
                self.add_condensed_entry(EntryKind::Advice, label, text);
                self.awaits_rebuttal = verdict != Verdict::Proceed;
            }
            TranscriptEvent::AdviceForwarded => {
                let label = RedactedText::from_static("§ The user told the working model to act on your advice.");
                self.add_entries(EntryKind::Other, label, RedactedText::default());
            }
            TranscriptEvent::AdvisorCall { step, call, was_denied } => {
                let FormattedCall { label, body } = FormattedCall::new(step, &call);
                let label =
                    format_redacted!("{}{}", label, if was_denied { " → held back by your advice" } else { "" });
                self.add_entries(EntryKind::Other, label, body);
            }
            TranscriptEvent::CallFinished(finished_call) => self.add_finished_call(&finished_call),
            TranscriptEvent::FileDiscarded(path) => self.condensed.record_removed_lines(&path, None),
        }
    }

    fn add_condensed_entry(&mut self, kind: EntryKind, label: RedactedText, text: RedactedText) {
        self.condensed.push(HistoryEntry { step: self.current_step, task_number: self.task_number, kind, label, text });
    }

    fn add_step_log_entry(&mut self, label: RedactedText, content: StepContent) {
        self.step_log.push(StepLogEntry { step: self.current_step, label, content, detail: None });
    }

    /// Adds `label` and `text` to both the step log and the condensed history.
    fn add_entries(&mut self, kind: EntryKind, label: RedactedText, text: RedactedText) {
        self.add_step_log_entry(label.clone(), StepContent::Verbatim(text.clone()));
        self.add_condensed_entry(kind, label, text);
    }

    fn start_task(&mut self, request_bytes: usize, continues_work: bool) {
        let AssistantAnswer { step, text } = &self.last_answer;
        // A request such as "Option 2" refers to text that may have been truncated from the condensed answer.
        if request_bytes <= MAX_FOLLOW_UP_BYTES
            && text.len() > MAX_CONDENSED_ANSWER_BYTES
            && *step >= self.task_start_step
        {
            self.add_condensed_entry(
                EntryKind::Answer,
                format_redacted!("§{} told the user, in full:", *step),
                text.truncate_middle(MAX_REFERENCED_ANSWER_BYTES),
            );
        }
        self.task_number += 1;
        self.task_start_step = self.current_step + 1;
        self.requirements.start_task(self.task_start_step, request_bytes, continues_work);
    }

    fn add_user_message(&mut self, kind: UserMessageKind, text: &RedactedText) {
        let label = match kind {
            UserMessageKind::Request => "§ User:",
            UserMessageKind::Goal => "§ Goal:",
            UserMessageKind::Reply => "§ User answered:",
        };
        self.requirements.record_user_message(text);
        self.add_step_log_entry(
            RedactedText::from_static("§ The user's next words above came here."),
            StepContent::Verbatim(RedactedText::default()),
        );
        self.add_condensed_entry(
            EntryKind::UserMessage,
            RedactedText::from_static(label),
            text.truncate_middle(self.limits.max_transcript_bytes / 4),
        );
    }

    fn add_host_notice(&mut self, source: &RedactedText, text: &RedactedText) {
        let label = format_redacted!("§ Host notice ({})", source);
        self.add_entries(
            EntryKind::Other,
            format_redacted!("{}: {}", label, quote_inline(text, MAX_NOTICE_LINE_BYTES)),
            RedactedText::default(),
        );
        if text.len() > MAX_NOTICE_LINE_BYTES {
            self.recent_output.push(self.current_step + 1, label, text, OutputKind::ExecutionResult);
        }
    }

    fn add_assistant_text(&mut self, text: &RedactedText, has_calls: bool) {
        if text.trim().is_empty() {
            return;
        }
        let step = self.current_step;
        let may_be_rebuttal = std::mem::take(&mut self.awaits_rebuttal)
            && pattern!(r"(?i)advis|advice|review|disagree|however|\bbut\b|actually|already|\bnot\b|顾问|建议|但|不")
                .is_match(text);
        if !has_calls {
            self.add_entries(
                EntryKind::Answer,
                format_redacted!("§{} told the user:", step),
                text.truncate_middle(MAX_CONDENSED_ANSWER_BYTES),
            );
            self.last_answer = AssistantAnswer { step, text: text.truncate_middle(MAX_ANSWER_BYTES) };
            if text.len() > MAX_CONDENSED_ANSWER_BYTES {
                self.recent_output.push(
                    step,
                    format_redacted!("§{} told the user, in full", step),
                    text,
                    OutputKind::Answer,
                );
            }
        } else if may_be_rebuttal {
            // `EntryKind::Advice` retains a rebuttal for as long as the advice that it disputes.
            self.add_entries(
                EntryKind::Advice,
                format_redacted!("§{} said:", step),
                text.truncate_middle(MAX_ADVICE_BYTES),
            );
        } else {
            self.recent_output.push(step, format_redacted!("§{} said", step), text, OutputKind::Commentary);
            self.add_step_log_entry(
                format_redacted!("§{} said:", step),
                StepContent::Commentary(quote_inline(text, MAX_COMMENTARY_BYTES)),
            );
        }
    }

    fn add_finished_call(&mut self, finished_call: &FinishedCall) {
        let FinishedCall { step, call, output, is_error, .. } = finished_call;
        self.requirements.record_call(finished_call);
        let FormattedCall { label, mut body } = FormattedCall::new(*step, call);
        if finished_call.has_user_reply {
            self.add_condensed_entry(EntryKind::Question, label, body);
            return;
        }
        let mut entry_kind = EntryKind::Other;
        if call.is_edit() && *is_error && !body.is_empty() {
            let failed_edit = std::mem::take(&mut body);
            self.recent_output.push(
                *step,
                format_redacted!("§{} tried", *step),
                &failed_edit,
                OutputKind::ExecutionResult,
            );
        } else if call.is_edit() && !is_error && call.visibility != Visibility::NameOnly {
            entry_kind = self.supersede_earlier_edits(call);
        }
        let outcome = finished_call.format_outcome();
        self.add_condensed_entry(entry_kind, format_redacted!("{}{}", label, outcome), body);
        let mut retained_output = None;
        if let Some(OutputLabel { label, kind }) = finished_call.classify_output() {
            let text = self.recent_output.push(self.current_step, label, output, kind);
            if kind != OutputKind::FileOutline {
                retained_output = Some(text);
            }
        }
        self.step_log.push(finished_call.to_step_log_entry(outcome, retained_output));
    }

    /// Records the lines of earlier edits that `call` removes, and returns the `EntryKind` for `call`.
    fn supersede_earlier_edits(&mut self, call: &Call) -> EntryKind {
        let added_line_hashes = if matches!(call.action, Action::Write | Action::Delete) {
            self.condensed.record_removed_lines(&call.subject, None);
            diff::hash_lines(call.body.lines().map(str::trim).filter(|line| !line.is_empty()))
        } else {
            let removed_line_hashes = diff::hash_lines(diff::extract_changed_lines(&call.body, '-'));
            self.condensed.record_removed_lines(&call.subject, Some(&removed_line_hashes));
            diff::hash_lines(diff::extract_changed_lines(&call.body, '+'))
        };
        EntryKind::Edit { path: call.subject.clone(), added_line_hashes: Some(added_line_hashes) }
    }
}
