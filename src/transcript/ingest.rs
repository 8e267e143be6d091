//! Applies each log entry to the transcript.

use super::event::{PromptSection, TranscriptEvent, UserMessageKind};
use super::language::detect_language;
use super::state::{EndedTurn, PendingCall, StepStart, Transcript, TurnState};
use crate::protocol::{LogEntry, SystemSection, host_tools};
use crate::redact::{RedactedText, TextContext};
use crate::regexes::pattern;
use crate::shell::ExitStatus;
use crate::text::{self, is_in_word_list};
use crate::types::LogSeq;

/// The sources of host notices that duplicate other input of the advisor or concern only the host's internal state.
const IGNORED_NOTICE_SOURCES: &str =
    "runtime-context time-context repeat-tool-reminder goal tool-goal skill-catalog compact-checkpoint";
/// The sources of host notices that are reports from a background job or a subagent.
const REPORT_SOURCES: &str = "tool-jobs subagent-settled agent-message";

impl Transcript {
    /// Applies `entry`, whose sequence number is `seq`, and returns the events that it produces.
    pub(crate) fn ingest_entry(&mut self, seq: LogSeq, entry: LogEntry) -> Vec<TranscriptEvent> {
        match entry {
            LogEntry::TurnStart(number) => {
                self.turn = TurnState {
                    number,
                    preceding_step: self.get_last_step(),
                    is_running: true,
                    was_interrupted: self.turn.was_interrupted || self.turn.is_running,
                    ..TurnState::default()
                };
            }
            LogEntry::DirectoryChanged { directory, is_remote } => {
                self.working_directory = directory;
                self.call_parser.root.is_remote = is_remote;
            }
            LogEntry::Subagent(_) => {}
            LogEntry::TurnEnd(is_complete) => {
                self.turn.is_running = false;
                self.turn.was_interrupted = !is_complete;
                self.pending_calls.clear();
                self.last_ended_turn = EndedTurn {
                    turn: self.turn,
                    last_step: self.get_last_step(),
                    last_work_step: self.file_activity.last_work_step,
                    last_mutation_step: self.file_activity.last_mutation_step,
                };
            }
            LogEntry::System { is_reset, sections } => {
                let redact_section =
                    |SystemSection { name, order, text }| PromptSection { name, order, text: self.redact_text(text) };
                let sections = sections.into_iter().map(redact_section).collect();
                self.events.push(TranscriptEvent::SystemPrompt { is_reset, sections });
            }
            LogEntry::Tools(tool_names) => {
                // In code mode the log does not list the tools.
                if !tool_names.iter().any(|name| name == host_tools::RUN_CODE) {
                    self.unmatched_rules = self.call_parser.privacy.find_unmatched_rules(&tool_names).join(", ");
                }
                self.events.push(TranscriptEvent::ToolNames(self.redact_text(tool_names.join(" "))));
            }
            LogEntry::Goal(objective) => self.ingest_goal(objective),
            LogEntry::Message { source, text, attachments, metadata } => {
                let context = if source.starts_with("user") { TextContext::Prose } else { TextContext::Unknown };
                let text = self.call_parser.redact_with_attachments(context, text, &attachments);
                self.ingest_message(seq, &source, text, metadata);
            }
            LogEntry::Assistant { text, calls } => {
                self.begin_step(StepStart { seq, is_inner: false });
                let step = self.get_last_step();
                let text = self.redact_text(text);
                self.turn.last_step_has_calls = !calls.is_empty();
                self.inner_call_count = 0;
                self.pending_calls = calls
                    .iter()
                    .map(|call| PendingCall { id: call.id.clone(), step, call: self.call_parser.parse_call(call) })
                    .collect();
                self.events.push(TranscriptEvent::AssistantText { text, has_calls: self.turn.last_step_has_calls });
            }
            LogEntry::Result(result) => {
                if let Some(index) = self.pending_calls.iter().position(|pending| pending.id == result.id) {
                    let PendingCall { step, call, .. } = self.pending_calls.remove(index);
                    self.ingest_result(seq, step, call, result);
                }
            }
            LogEntry::NestedCall(call, result) => {
                self.begin_step(StepStart { seq, is_inner: true });
                self.pending_calls.retain(|pending| pending.id != call.id);
                let call = self.call_parser.parse_call(&call);
                self.inner_call_count += 1;
                self.ingest_result(seq, self.get_last_step(), call, result);
            }
        }
        std::mem::take(&mut self.events)
    }

    fn begin_task(&mut self, request: &str) {
        let continues_work = self.turn.was_interrupted;
        self.events.push(TranscriptEvent::TaskStarted { request_bytes: request.len(), continues_work });
        self.task_start = self.get_last_step() + 1;
        if !continues_work {
            self.work_start = self.task_start;
        }
    }

    fn begin_step(&mut self, start: StepStart) {
        self.events.push(TranscriptEvent::StepStarted);
        self.step_starts.push(start);
    }

    /// Records `objective` as a user message, unless it equals the current goal's objective.
    fn ingest_goal(&mut self, objective: String) {
        let goal_hash = text::compute_stable_hash(&[&objective]);
        if goal_hash == self.goal_hash {
            return;
        }
        self.goal_hash = goal_hash;
        let objective = self.call_parser.redactor.redact_with_context(TextContext::Prose, objective);
        if !self.turn.is_running {
            self.begin_task(&objective);
        }
        self.record_user_message(UserMessageKind::Goal, objective);
    }

    fn ingest_message(&mut self, seq: LogSeq, source: &str, text: RedactedText, metadata: serde_json::Value) {
        match source {
            "user" => {
                if self.get_last_step() == self.turn.preceding_step {
                    self.begin_task(&text);
                }
                self.lang = detect_language(&text).or(self.lang);
                self.record_user_message(UserMessageKind::Request, text);
            }
            "user-question-reply" => self.record_user_message(UserMessageKind::Reply, text),
            "agent-instructions" => self.events.push(TranscriptEvent::ProjectInstructions(text)),
            "advisor" => self.apply_advisor_metadata(seq, metadata),
            _ => self.ingest_host_notice(source, text),
        }
    }

    fn ingest_host_notice(&mut self, source: &str, text: RedactedText) {
        if is_in_word_list(source, IGNORED_NOTICE_SOURCES) {
            return;
        }
        self.turn.has_report |= is_in_word_list(source, REPORT_SOURCES);
        if source == "tool-jobs"
            && let Some(captures) = pattern!(r"^background job (\S+)").captures(&text)
        {
            let next_step = self.get_last_step() + 1;
            self.file_activity.update_job(next_step, &captures[1], &ExitStatus::from_job_output(&text), "");
            self.file_activity.running_jobs.remove(&captures[1]);
        }
        self.events.push(TranscriptEvent::HostNotice { source: self.redact_text(source), text });
    }
}
