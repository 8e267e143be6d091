//! Formats a tool call for the condensed history, the recent output and the step log.

use super::recent_output::OutputKind;
use super::step_log::{CallDetail, CallKind, StepContent, StepLogEntry};
use crate::prompts::quoting::{quote_inline, quote_value};
use crate::redact::{RedactedText, format_redacted};
use crate::regexes::pattern;
use crate::shell::{ExitStatus, RunStatus, elide_written_heredocs};
use crate::transcript::FinishedCall;
use crate::transcript::tool_call::{Action, Call, Visibility};
use crate::types::StepNumber;

const MAX_EDIT_BYTES: usize = 8_000;
const MAX_PLAN_BYTES: usize = 4_000;
/// The limit for a command that embeds a script or file content, which is effectively an edit.
const MAX_SCRIPT_BYTES: usize = 1_500;
const MAX_SUBJECT_BYTES: usize = 200;
const MAX_SUMMARY_BYTES: usize = 120;
const MAX_TOOL_NAME_BYTES: usize = 60;
/// The maximum size of a command or an edit in the step log.
const MAX_INPUT_BYTES: usize = 24_000;

fn strip_cd_prefix(command: &str) -> &str {
    command.strip_prefix("cd ").and_then(|suffix| suffix.split_once(" && ")).map_or(command, |(_, suffix)| suffix)
}

/// Removes boilerplate from `command`: a leading `cd`, heredocs that are written to files, and import statements.
fn summarize_command(command: &str) -> String {
    let boilerplate_pattern = pattern!(r#"(?m)^(?:from \S+ )?import .*\n|<<-? *['"]?\w+['"]?$"#);
    boilerplate_pattern.replace_all(&elide_written_heredocs(strip_cd_prefix(command)), "").into()
}

/// Returns the tool name of `call`, or for a visible shell command a shell prompt with its working directory.
fn format_call_name(call: &Call) -> RedactedText {
    if call.get_command().is_some() && call.visibility == Visibility::Full {
        format_redacted!("{}$", quote_inline(&call.redacted_workdir, 80))
    } else {
        quote_inline(&call.name, MAX_TOOL_NAME_BYTES)
    }
}

/// A tool call without its result, formatted for a prompt.
#[derive(Clone, serde::Serialize)]
pub(crate) struct FormattedCall {
    /// The call's first line, excluding the outcome.
    pub(super) label: RedactedText,
    /// The text that is quoted below `label`. May be empty.
    pub(super) body: RedactedText,
}

impl FormattedCall {
    pub(crate) fn new(step: StepNumber, call: &Call) -> Self {
        let name = format_call_name(call);
        let has_long_subject = call.subject.len() > MAX_SUBJECT_BYTES || call.subject.contains('\n');
        let (subject, body) = match call.action {
            Action::Consult if call.visibility == Visibility::Full => {
                let label = format_redacted!("§{} asked you: {}", step, quote_inline(&call.subject, MAX_SUBJECT_BYTES));
                return Self { label, body: RedactedText::default() };
            }
            Action::Shell(_) | Action::Other | Action::AskUser
                if has_long_subject && call.visibility == Visibility::Full =>
            {
                (RedactedText::default(), call.subject.truncate_middle(MAX_SCRIPT_BYTES))
            }
            Action::Program { .. } => (RedactedText::default(), call.body.truncate_middle(MAX_SCRIPT_BYTES)),
            Action::Plan => (RedactedText::default(), call.body.truncate_middle(MAX_PLAN_BYTES)),
            _ => (quote_inline(&call.subject, MAX_SUBJECT_BYTES), call.body.truncate_middle(MAX_EDIT_BYTES)),
        };
        let suffix = match &call.visibility {
            Visibility::Full if call.action == Action::Delete => RedactedText::from_static(" (deleted)"),
            Visibility::Full => {
                call.start_line.map(|line_number| format_redacted!(":{}", line_number)).unwrap_or_default()
            }
            Visibility::Summary | Visibility::NameOnly => {
                RedactedText::from_static(" (withheld by the user's settings)")
            }
            Visibility::KeyNames(keys) if keys.is_empty() => RedactedText::from_static(" (secret file, withheld)"),
            Visibility::KeyNames(keys) => {
                format_redacted!(" (secret file, withheld; keys: {})", quote_inline(keys, 400))
            }
        };
        let separator = if subject.is_empty() { "" } else { " " };
        Self { label: format_redacted!("§{} {}{}{}{}", step, name, separator, subject, suffix), body }
    }

    /// Renders the pending `calls` within `max_bytes`.
    pub(in crate::review) fn render_pending_calls(calls: &[Self], max_bytes: usize) -> RedactedText {
        let max_body_bytes = (max_bytes / calls.len().max(1)).saturating_sub(300).max(100);
        let mut output = RedactedText::default();
        for (index, Self { label, body }) in calls.iter().enumerate() {
            let body =
                if body.is_empty() { RedactedText::from_static("\n") } else { quote_value(body, max_body_bytes) };
            let line = format_redacted!("{} → not finished yet{}", label, body);
            if output.len() + line.len() > max_bytes {
                return format_redacted!("{}§ {} more calls are waiting.\n", output, calls.len() - index);
            }
            output.push(&line);
        }
        output
    }
}

/// The label and kind of a call's entry in `RecentOutput`.
pub(super) struct OutputLabel {
    pub(super) label: RedactedText,
    pub(super) kind: OutputKind,
}

impl FinishedCall {
    fn is_read_only(&self) -> bool {
        matches!(self.call.action, Action::ReadOnly | Action::Read)
            || self.call.get_command().is_some_and(|command| command.is_read_only)
    }

    fn count_output_lines(&self) -> usize {
        memchr::memchr_iter(b'\n', self.output.trim_end().as_bytes()).count() + 1
    }

    /// Returns whether the complete output fits on the call's first line.
    fn has_inline_output(&self) -> bool {
        self.output.len() <= MAX_SUMMARY_BYTES && self.count_output_lines() == 1
    }

    /// Returns the suffix of the call's first line, such as ` → exit 1: <summary>`. It is empty for a successful file
    /// read or edit.
    pub(super) fn format_outcome(&self) -> RedactedText {
        let has_failed = self.status == RunStatus::Failed;
        if !has_failed && (self.call.is_edit() || self.call.action == Action::Read) {
            return RedactedText::default();
        }
        let status = match self.exit_status {
            ExitStatus::Exited(code) if has_failed && code != 0 => format_redacted!("exit {}", code.unsigned_abs()),
            ExitStatus::Killed => RedactedText::from_static("killed"),
            ExitStatus::Running(_) => RedactedText::from_static("still running"),
            _ => RedactedText::from_static(match self.status {
                RunStatus::NoTestRan => "no test ran",
                RunStatus::Failed => "failed",
                RunStatus::Unknown => "exit unknown",
                _ => "ok",
            }),
        };
        if self.call.visibility != Visibility::Full || (self.summary.is_empty() && !self.is_read_only()) {
            format_redacted!(" → {}", status)
        } else if self.summary.is_empty() && !has_failed {
            RedactedText::from_static(" → nothing")
        } else if let Some(earlier_step) = self.duplicate_step
            && !self.has_inline_output()
        {
            format_redacted!(" → {}, same output as §{}", status, earlier_step)
        } else if !has_failed && self.is_read_only() && !self.has_inline_output() {
            format_redacted!(" → {} lines", self.count_output_lines())
        } else {
            format_redacted!(" → {}: {}", status, quote_inline(&self.summary, MAX_SUMMARY_BYTES))
        }
    }

    /// Returns the call's `CallKind`, or `None` if the step log retains neither its input nor its output.
    fn classify_call(&self) -> Option<CallKind> {
        let call = &self.call;
        match call.get_command() {
            Some(_) if self.ran_check => Some(CallKind::Check),
            // The output is file content, which the advisor receives in the changes or can read with its tools.
            Some(command) if command.is_read_only && !command.printed_paths.is_empty() => None,
            Some(command) => Some(CallKind::Run { may_edit: command.may_edit }),
            None if call.is_edit() && self.is_error => None,
            None if call.is_edit() => Some(CallKind::Edit { replaces_file: call.action == Action::Write }),
            None if matches!(call.action, Action::Read | Action::ReadOnly) => None,
            None => Some(CallKind::Run { may_edit: false }),
        }
    }

    /// `outcome` is the result of `format_outcome`. `retained_output` is the text that `RecentOutput` retains.
    pub(super) fn to_step_log_entry(
        &self,
        outcome: RedactedText,
        retained_output: Option<RedactedText>,
    ) -> StepLogEntry {
        let step = self.step;
        let call = &self.call;
        if call.visibility != Visibility::Full {
            let content = StepContent::WithheldCall { outcome };
            return StepLogEntry { step, label: FormattedCall::new(step, call).label, content, detail: None };
        }
        let subject = if call.get_command().is_some() {
            call.subject.transform(summarize_command)
        } else if call.action == Action::Delete {
            format_redacted!("{} (deleted)", call.subject)
        } else {
            call.subject.clone()
        };
        let input = if call.body.is_empty() { &call.subject } else { &call.body };
        let detail = self.classify_call().map(|kind| CallDetail {
            kind,
            call_hash: call.identity_hash,
            written_paths: self.written_paths.clone(),
            input: input.truncate_middle(MAX_INPUT_BYTES),
            is_input_truncated: input.trim_end().len() > MAX_INPUT_BYTES,
            output: retained_output.unwrap_or_default(),
        });
        let content = StepContent::Call { subject: quote_inline(&subject, MAX_SUBJECT_BYTES), outcome };
        StepLogEntry { step, label: format_redacted!("§{} {}", step, format_call_name(call)), content, detail }
    }

    /// Returns how the output is stored in `RecentOutput`, or `None` if it is withheld or adds nothing to the outcome.
    pub(super) fn classify_output(&self) -> Option<OutputLabel> {
        let create_label = |description: &'static str, kind: OutputKind| OutputLabel {
            label: format_redacted!("§{} {}", self.step, description),
            kind,
        };
        if self.call.visibility != Visibility::Full {
            return None;
        }
        if self.call.action == Action::Read && !self.is_error {
            return self.duplicate_step.is_none().then(|| create_label("read, defining", OutputKind::FileOutline));
        }
        if self.has_inline_output() || (self.call.is_edit() && !self.is_error) || self.summary.is_empty() {
            return None;
        }
        let is_lookup = self.is_read_only() && self.status != RunStatus::Failed;
        Some(create_label("output", if is_lookup { OutputKind::LookupResult } else { OutputKind::ExecutionResult }))
    }
}
