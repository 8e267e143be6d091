//! Records a call that has returned in the file activity, the check history and the call history.

use super::check_history::CheckInvocation;
use super::event::{FinishedCall, TranscriptEvent, UserMessageKind};
use super::file_activity::{Exposure, create_path_matcher};
use super::patch;
use super::state::Transcript;
use super::tool_call::{Action, Call, Visibility, withhold_programs};
use crate::prompts::quoting::quote_inline;
use crate::protocol::{ToolResult, host_tools};
use crate::redact::{RedactedText, TextContext};
use crate::regexes::pattern;
use crate::shell::output::{self, OutputAnalysis};
use crate::shell::{CheckRun, CommandAnalysis, DestructiveOperation, ExitStatus, RunStatus};
use crate::text;
use crate::types::{LogSeq, StepNumber};

/// The length of the prefix of an error message that `OutputAnalysis::failure_hash` covers.
const MAX_HASHED_ERROR_BYTES: usize = 160;
const MAX_TOOL_NAME_BYTES: usize = 60;
const MAX_CHECK_COMMAND_BYTES: usize = 100;
const MAX_CHECK_DIRECTORY_BYTES: usize = 80;

/// Analyzes the `output` of a result that the host flagged as an error.
fn analyze_error_output<'a>(call: &Call, output: &'a str) -> OutputAnalysis<'a> {
    let summary_line = output
        .lines()
        .map(str::trim)
        .find(|line| line.contains(char::is_alphabetic) && *line != "Error:")
        .unwrap_or("");
    let failure_hash = text::compute_stable_hash(&[
        &call.name,
        call.path.as_deref().unwrap_or(""),
        &output::normalize_volatile_values(text::take_prefix(summary_line, MAX_HASHED_ERROR_BYTES)),
    ]);
    OutputAnalysis {
        status: RunStatus::Failed,
        exit_status: ExitStatus::Unknown,
        check_outcomes: Vec::new(),
        summary_line,
        failure_hash: Some(failure_hash),
    }
}

/// Analyzes the `output` of a result that the host did not flag as an error.
fn analyze_call_output<'a>(call: &Call, output: &'a str) -> OutputAnalysis<'a> {
    match &call.action {
        // A terminal reports no exit code.
        Action::Shell(command) if &*call.name == host_tools::TERMINAL_SEND => {
            output::analyze_output(output, command, ExitStatus::Unknown)
        }
        Action::Shell(command) => output::analyze_output(output, command, ExitStatus::from_command_output(output)),
        Action::Poll(_) => {
            output::analyze_output(output, &CommandAnalysis::default(), ExitStatus::from_job_output(output))
        }
        _ => OutputAnalysis {
            status: RunStatus::Passed,
            exit_status: ExitStatus::Unknown,
            check_outcomes: Vec::new(),
            summary_line: output::find_last_content_line(output),
            failure_hash: None,
        },
    }
}

/// Returns the user's answer to a question, or feedback on a rejected plan, from `output`, the text of `result`.
fn extract_user_reply(call: &Call, result: &ToolResult, output: &RedactedText) -> Option<RedactedText> {
    if call.visibility != Visibility::Full {
        return None;
    }
    match call.action {
        Action::AskUser if !result.is_error => Some(output.clone()),
        Action::Plan if result.is_error => {
            output.split_once("their feedback: ").map(|(_, feedback)| output.copy_slice(feedback))
        }
        _ => None,
    }
}

/// Returns the path that `operation` removes or restores, if it has one.
fn get_discarded_path(operation: &DestructiveOperation) -> Option<&str> {
    match operation {
        DestructiveOperation::RemovePath(path)
        | DestructiveOperation::DiscardChanges(path)
        | DestructiveOperation::Checkout(path) => Some(path),
        _ => None,
    }
}

impl Transcript {
    pub(super) fn ingest_result(&mut self, seq: LogSeq, step: StepNumber, call: Call, result: ToolResult) {
        match &call.action {
            Action::Patch(edits) if !result.is_error => self.finish_patch(seq, step, edits.clone(), call, result),
            _ => self.finish_call(seq, step, call, result),
        }
    }

    /// Records each applied edit in `edits` as a separate call, and the remainder of a partially applied `patch` as a
    /// failed call.
    fn finish_patch(&mut self, seq: LogSeq, step: StepNumber, edits: Vec<Call>, patch: Call, result: ToolResult) {
        let root = self.call_parser.root.clone();
        let is_partial = patch::is_partially_applied(&result.text);
        let applied_paths: Vec<String> =
            patch::list_applied_paths(&result.text).map(|path| root.to_relative_path(path)).collect();
        let preexisting_paths: Vec<String> = result.diff_paths.iter().map(|path| root.to_relative_path(path)).collect();
        let resolve_path =
            |edit: &Call| root.resolve_path(&self.working_directory, edit.path.as_deref().unwrap_or_default());
        let edit_paths: Vec<String> = edits.iter().map(resolve_path).collect();
        // The result lists only the destination of a move. The source is matched by their common `identity_hash`.
        let applied_hashes: Vec<u64> = edits
            .iter()
            .zip(&edit_paths)
            .filter(|(_, path)| applied_paths.contains(path))
            .map(|(edit, _)| edit.identity_hash)
            .collect();
        for (edit, path) in edits.into_iter().zip(edit_paths) {
            if !is_partial || applied_hashes.contains(&edit.identity_hash) {
                let is_created = edit.action == Action::Write && !preexisting_paths.contains(&path);
                let edit_result = ToolResult { path: Some(path), created: Some(is_created), ..ToolResult::default() };
                self.finish_call(seq, step, edit, edit_result);
            }
        }
        if is_partial {
            // The operation that failed may have written part of its file.
            self.file_activity.record_call(step, &patch);
            let patch = Call { body: RedactedText::default(), ..patch };
            self.finish_call(seq, step, patch, ToolResult { is_error: true, ..result });
        }
    }

    fn finish_call(&mut self, seq: LogSeq, step: StepNumber, mut call: Call, mut result: ToolResult) {
        let output = self.call_parser.redact_result(&mut call, &mut result);
        if self.inner_call_count > 0 {
            withhold_programs(self.pending_calls.iter_mut().map(|pending| &mut pending.call), &call);
        }
        let was_denied = result.was_denied || (result.is_error && !result.metadata.is_null());
        let is_program = matches!(call.action, Action::Program { .. });
        if !is_program {
            self.did_last_call_fail = result.is_error;
        }
        if call.action == Action::Consult || was_denied {
            if call.is_edit() {
                self.file_activity.last_failure_step = step;
            }
            if &*call.name != host_tools::RECORD_ADVISOR_OUTCOME {
                self.events.push(TranscriptEvent::AdvisorCall { step, call: Box::new(call), was_denied });
            }
            self.apply_advisor_metadata(seq, result.metadata);
            return;
        }
        // Such a program only sequences its calls, which are already steps, and fails with their error. `read_step`
        // returns its code and output.
        if matches!(call.action, Action::Program { bypasses_tools: false })
            && self.inner_call_count > 0
            && (!result.is_error || self.did_last_call_fail)
        {
            return;
        }
        let analysis =
            if result.is_error { analyze_error_output(&call, &output) } else { analyze_call_output(&call, &output) };
        let runs_session_scripts =
            call.get_command().is_some_and(|command| self.file_activity.runs_session_scripts(command));
        let is_wrapper_program = is_program && self.inner_call_count > 0;
        let duplicate = if is_wrapper_program {
            None
        } else {
            self.call_history.record_call(step, &call, &output, &analysis, runs_session_scripts)
        };
        if duplicate.as_ref().is_some_and(|duplicate| duplicate.has_intervening_source_edit) {
            self.turn.first_unchanged_output_step.get_or_insert(step);
        }
        let written_paths = self.record_activity(step, &call, &output, &analysis, &result, runs_session_scripts);
        let user_reply = extract_user_reply(&call, &result, &output);
        let finished_call = FinishedCall {
            step,
            read_paths: self.list_unchanged_read_paths(&call),
            summary: call.filter_output(output.copy_slice(analysis.summary_line)),
            ran_check: analysis.check_outcomes.iter().any(Option::is_some),
            status: analysis.status,
            exit_status: analysis.exit_status,
            is_error: result.is_error,
            has_user_reply: user_reply.is_some(),
            duplicate_step: duplicate.map(|duplicate| duplicate.step),
            written_paths,
            output: call.filter_output(output),
            call,
        };
        self.events.push(TranscriptEvent::CallFinished(Box::new(finished_call)));
        if let Some(reply) = user_reply {
            self.record_user_message(UserMessageKind::Reply, reply);
        }
    }

    fn list_unchanged_read_paths(&self, call: &Call) -> Vec<RedactedText> {
        let read_paths = match call.get_command() {
            Some(command) => &command.printed_paths[..],
            None if call.action == Action::Read => call.path.as_slice(),
            None => &[],
        };
        let is_changed = |path: &str| {
            let matches_path = create_path_matcher(path);
            self.file_activity
                .files
                .iter()
                .any(|(tracked_path, file)| file.last_change_step > StepNumber(0) && matches_path(tracked_path))
        };
        read_paths.iter().filter(|path| !is_changed(path)).map(|path| self.redact_text(path)).collect()
    }

    /// Describes `check_run`, one of the checks in the command of `call`, which started in `call_directory`.
    fn build_check_invocation(
        &self,
        step: StepNumber,
        call: &Call,
        check_run: &CheckRun,
        call_directory: &str,
        runs_session_scripts: bool,
    ) -> CheckInvocation {
        let directory = self.call_parser.root.resolve_path(call_directory, &check_run.directory);
        let is_withheld = matches!(call.visibility, Visibility::Summary | Visibility::NameOnly);
        let redact_inline = |text: &str, max_bytes| {
            quote_inline(&self.call_parser.redactor.redact_with_context(TextContext::Command, text), max_bytes)
        };
        let command = if is_withheld {
            quote_inline(&call.name, MAX_TOOL_NAME_BYTES)
        } else {
            redact_inline(&check_run.command_text, MAX_CHECK_COMMAND_BYTES)
        };
        let is_after_all_edits = call.get_command().is_some_and(|command| !command.edits_after_check);
        CheckInvocation {
            identity_hash: text::compute_stable_hash(&[&directory, &check_run.command_text]),
            command,
            directory: redact_inline(if is_withheld { "" } else { &directory }, MAX_CHECK_DIRECTORY_BYTES),
            script_paths: call.get_command().map(|command| command.script_paths.clone()).unwrap_or_default(),
            step,
            mutating_call_ordinal: is_after_all_edits.then_some(self.file_activity.mutating_call_count),
            runs_session_scripts,
            is_withheld,
        }
    }

    /// Records the effects of `command`, which ran in `directory`, on files. Returns the paths that it wrote.
    fn record_command_effects(
        &mut self,
        step: StepNumber,
        call: &Call,
        command: &CommandAnalysis,
        status: RunStatus,
        directory: &str,
    ) -> Vec<String> {
        let root = self.call_parser.root.clone();
        let resolve_path = |path: &str| root.resolve_path(directory, path);
        let has_failed = status == RunStatus::Failed;
        let mut written_paths = Vec::new();
        if call.visibility != Visibility::NameOnly {
            written_paths.extend(command.written_paths.iter().map(|path| resolve_path(path)));
        }
        if !has_failed && call.visibility == Visibility::Full {
            for path in command.printed_paths.iter().map(|path| resolve_path(path)) {
                // `printed_paths` also contains operands that are not files: `sed` scripts and line counts.
                if path.contains(char::is_alphabetic) && !pattern!(r"(?:^|/)[\d,$]+p$").is_match(&path) {
                    self.file_activity.record_exposure(&path, Exposure::Printed);
                }
            }
        }
        let mut discarded_paths = Vec::new();
        if !has_failed {
            discarded_paths
                .extend(command.destructive_operations.iter().filter_map(get_discarded_path).map(resolve_path));
        }
        self.file_activity.record_command(step, command, &written_paths, &discarded_paths);
        if !has_failed {
            self.file_activity.record_resources(command, resolve_path);
        }
        self.call_history.edit_count += u32::from(command.may_edit);
        self.events.extend(discarded_paths.into_iter().map(TranscriptEvent::FileDiscarded));
        written_paths
    }

    /// Records `call` in the file activity and the check history. Returns its `FinishedCall::written_paths`.
    fn record_activity(
        &mut self,
        step: StepNumber,
        call: &Call,
        output: &str,
        analysis: &OutputAnalysis,
        result: &ToolResult,
        runs_session_scripts: bool,
    ) -> Vec<String> {
        let is_failed_edit = call.is_edit() && result.is_error;
        if !is_failed_edit {
            self.file_activity.record_call(step, call);
        }
        if is_failed_edit || analysis.check_outcomes.iter().flatten().any(|check| check.status == RunStatus::Failed) {
            self.file_activity.last_failure_step = step;
        }
        if call.is_mutating() {
            self.mutating_work_start = self.work_start;
        }
        self.file_activity.has_untracked_withheld_files |= self.call_parser.may_have_withheld_file_access(call);
        if let Action::Poll(Some(job_id)) = &call.action
            && !result.is_error
        {
            self.file_activity.update_job(step, job_id, &analysis.exit_status, output);
        } else if let Some(command) = call.get_command() {
            let directory = result.cwd.clone().unwrap_or_else(|| self.resolve_call_directory(call));
            let invocations: Vec<CheckInvocation> = command
                .check_runs
                .iter()
                .map(|check_run| self.build_check_invocation(step, call, check_run, &directory, runs_session_scripts))
                .collect();
            self.file_activity.checks.record_outcomes(&invocations, &analysis.check_outcomes);
            if let ExitStatus::Running(Some(job_id)) = &analysis.exit_status {
                if command.has_non_check_effects && !command.starts_server {
                    self.file_activity.running_jobs.insert(job_id.clone(), step);
                }
                self.file_activity.checks.register_job(job_id, &command.check_runs, invocations, output);
            }
            return self.record_command_effects(step, call, command, analysis.status, &directory);
        }
        if result.is_error {
            return Vec::new();
        }
        if &*call.name == host_tools::JOB_KILL {
            self.file_activity.running_jobs.retain(|job_id, _| !call.subject.contains(job_id));
        }
        let Some(path) = &call.path else { return Vec::new() };
        self.file_activity.record_file_access(step, call, path, result.created);
        self.call_history.edit_count += u32::from(call.is_edit());
        if call.is_edit() && self.file_activity.get_file(path).is_some_and(|file| !file.is_created) {
            self.call_history.source_edit_count += 1;
            self.turn.first_source_edit_step.get_or_insert(step);
        }
        vec![path.clone()]
    }
}
