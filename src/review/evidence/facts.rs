//! Builds the facts section of a prompt: the file changes and check outcomes that the workspace diff and the transcript
//! establish, and the gaps in that evidence.

use super::change_format::weakens_tests;
use super::changes::ChangeList;
use crate::paths::is_temporary;
use crate::prompts::quoting::quote_inline;
use crate::redact::{RedactedText, Redactor, format_redacted};
use crate::review::history::SessionHistory;
use crate::review::history::step_log::{CallKind, StepContent};
use crate::shell::{CheckKind, RunStatus};
use crate::transcript::check_history::{Check, CheckInvocation};
use crate::transcript::file_activity::{FileRecord, create_path_matcher};
use crate::transcript::{Transcript, diff};
use crate::types::{StepNumber, TestGap};
use crate::workspace::{WorkspaceDiff, file_types};

const MAX_LIST_ITEM_COUNT: usize = 8;
const CHECK_KIND_LABELS: [(CheckKind, &str); 4] = [
    (CheckKind::Tests, "project tests"),
    (CheckKind::Build, "build"),
    (CheckKind::Lint, "lint or types"),
    (CheckKind::SessionCreatedTests, "its own new tests"),
];

#[derive(Clone, Default, serde::Serialize)]
pub(crate) struct Facts {
    pub(crate) text: RedactedText,
    /// The reason that the project's tests do not verify the changes, if any.
    pub(crate) gap: Option<TestGap>,
    /// Whether a call other than a file tool call may have modified files.
    pub(crate) may_have_command_edits: bool,
}

/// Whether a check ran against the current file contents.
enum Freshness {
    Fresh,
    /// `description` states what changed after the check.
    Stale {
        description: RedactedText,
        is_certain: bool,
    },
}

pub(crate) struct FactCollector<'a> {
    pub(crate) transcript: &'a Transcript,
    pub(crate) history: &'a SessionHistory,
    pub(crate) redactor: &'a Redactor,
    pub(crate) workspace_diff: Option<&'a WorkspaceDiff>,
    pub(crate) changes: &'a ChangeList,
    /// The first step of the work under review.
    pub(crate) work_start: StepNumber,
}

/// Joins the first `max_count` of `items` with commas, and appends the number of omitted items.
fn format_list(items: &[RedactedText], max_count: usize) -> RedactedText {
    let mut list = RedactedText::join(items.iter().take(max_count), ", ");
    if items.len() > max_count {
        list.push(&format_redacted!(" and {} more", items.len() - max_count));
    }
    list
}

impl FactCollector<'_> {
    fn format_path(&self, path: &str) -> RedactedText {
        quote_inline(&self.redactor.redact(path), 160)
    }

    fn format_directory(&self, directory: &str) -> RedactedText {
        if directory.is_empty() { RedactedText::from_static("the workspace") } else { self.format_path(directory) }
    }

    /// Returns whether the workspace diff covers the modification that `step` made to `path`.
    fn is_covered_by_diff(&self, path: &str, step: StepNumber) -> bool {
        self.workspace_diff.is_some_and(|diff| diff.covers_change(path, step))
    }

    /// Returns the non-temporary files that the work modified and the workspace diff does not cover, newest first.
    fn list_undiffed_files(&self) -> Vec<(&String, &FileRecord)> {
        let is_undiffed = |(path, file): &(&String, &FileRecord)| {
            file.last_change_step >= self.work_start
                && !is_temporary(path)
                && !self.is_covered_by_diff(path, file.last_change_step)
        };
        let mut files: Vec<_> = self.transcript.file_activity.files.iter().filter(is_undiffed).collect();
        files.sort_by_key(|(_, file)| std::cmp::Reverse(file.last_change_step));
        files
    }

    /// Returns whether a file tool made an edit that neither the workspace diff nor the step log contains.
    pub(crate) fn has_evicted_edits(&self) -> bool {
        let is_in_log = |step: StepNumber| {
            let mut entries = self.history.step_log.iter_entries_since(step).take_while(|entry| entry.step == step);
            entries.any(|entry| entry.detail.is_some() || matches!(entry.content, StepContent::WithheldCall { .. }))
        };
        self.list_undiffed_files().iter().any(|(_, file)| !file.is_removed && !is_in_log(file.last_change_step))
    }

    fn get_freshness(&self, check: &CheckInvocation) -> Freshness {
        let activity = &self.transcript.file_activity;
        let observed_paths = self
            .workspace_diff
            .zip(check.mutating_call_ordinal)
            .and_then(|(diff, ordinal)| diff.paths_changed_after_check.get(&ordinal));
        if let Some(paths) = observed_paths
            && !paths.is_empty()
        {
            let display_paths: Vec<RedactedText> = paths.iter().map(|path| self.format_path(path)).collect();
            return Freshness::Stale {
                description: format_redacted!("before the changes to {}", format_list(&display_paths, 3)),
                is_certain: true,
            };
        }
        let is_unobserved = |(path, file): &(&String, &FileRecord)| {
            !is_temporary(path) && (observed_paths.is_none() || !self.is_covered_by_diff(path, file.last_change_step))
        };
        let last_edit_step = activity
            .files
            .iter()
            .filter(|(_, file)| file.last_change_step > check.step)
            .filter(is_unobserved)
            .map(|(_, file)| file.last_change_step)
            .max();
        if let Some(step) = last_edit_step {
            return Freshness::Stale {
                description: format_redacted!("before the change at §{}", step),
                is_certain: true,
            };
        }
        if observed_paths.is_none()
            && let Some(&step) = activity.unobserved_steps.back()
            && (step > check.step || (step == check.step && check.mutating_call_ordinal.is_none()))
        {
            return Freshness::Stale {
                description: format_redacted!("before what §{} may have changed", step),
                is_certain: false,
            };
        }
        Freshness::Fresh
    }

    /// Returns whether `check` ran only files that the session created. The workspace diff takes precedence over the
    /// transcript.
    fn runs_only_created_files(&self, check: &CheckInvocation) -> bool {
        let is_created = |script: &String| {
            let matches_script = create_path_matcher(script);
            let mut changes = self.workspace_diff.iter().flat_map(|diff| &diff.changes.files);
            changes
                .find(|change| matches_script(&change.path))
                .map_or(check.runs_session_scripts, |change| change.old.is_none())
        };
        !check.script_paths.is_empty() && check.script_paths.iter().all(is_created)
    }

    /// Iterates over the checks of `kind`, newest first.
    fn iter_checks(&self, kind: CheckKind) -> impl Iterator<Item = &Check> {
        self.transcript.file_activity.checks.entries.iter().rev().filter(move |Check { invocation: start, outcome }| {
            // A build or lint run in a temporary directory does not check the project.
            if outcome.kind != CheckKind::Tests && is_temporary(&format!("{}/", &*start.directory)) {
                return false;
            }
            let effective_kind = if outcome.kind == CheckKind::Tests && self.runs_only_created_files(start) {
                CheckKind::SessionCreatedTests
            } else {
                outcome.kind
            };
            effective_kind == kind
        })
    }

    fn is_fresh_failure(&self, Check { invocation: start, outcome }: &Check) -> bool {
        outcome.status == RunStatus::Failed
            && start.step >= self.work_start
            && !matches!(self.get_freshness(start), Freshness::Stale { is_certain: true, .. })
    }

    fn format_checks(&self, kind: CheckKind) -> Vec<RedactedText> {
        let is_relevant = |(index, check): &(usize, &Check)| match index {
            0 if kind != CheckKind::SessionCreatedTests => true,
            0..3 => check.invocation.step >= self.work_start,
            _ => self.is_fresh_failure(check),
        };
        self.iter_checks(kind).enumerate().filter(is_relevant).map(|(_, check)| self.format_check(check)).collect()
    }

    fn format_check(&self, Check { invocation: start, outcome }: &Check) -> RedactedText {
        let status = match outcome.status {
            RunStatus::Passed => "passed",
            RunStatus::Failed => "failed",
            RunStatus::NoTestRan => "no test ran",
            RunStatus::Running => "still running",
            RunStatus::Unknown => "outcome unknown",
        };
        let counts = if start.is_withheld { Default::default() } else { outcome.counts.unwrap_or_default() };
        let labeled_counts = [(counts.failed, "failing"), (counts.passed, "passing"), (counts.skipped, "skipped")];
        let count_list = RedactedText::join(
            labeled_counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, label)| format_redacted!("{} {}", *count, *label)),
            ", ",
        );
        let count_suffix = if count_list.is_empty() { count_list } else { format_redacted!(" ({})", count_list) };
        let directory_suffix = if start.directory.is_empty() {
            RedactedText::default()
        } else {
            format_redacted!(" in {}", start.directory)
        };
        let stale_suffix = match self.get_freshness(start) {
            Freshness::Stale { description, .. } => format_redacted!(", {}", description),
            Freshness::Fresh => RedactedText::default(),
        };
        format_redacted!(
            "`{}`{} §{} {}{}{}",
            start.command,
            directory_suffix,
            start.step,
            status,
            count_suffix,
            stale_suffix
        )
    }

    fn find_verification_gap(&self) -> Option<TestGap> {
        if self.changes.is_empty() && self.list_undiffed_files().is_empty() {
            return None;
        }
        let has_project_tests = || {
            self.workspace_diff.is_some_and(|diff| diff.has_tests)
                || self
                    .transcript
                    .file_activity
                    .files
                    .iter()
                    .any(|(path, file)| !file.is_created && file_types::is_test_file(path))
        };
        let has_run_created_tests = || self.iter_checks(CheckKind::SessionCreatedTests).next().is_some();
        let iter_test_runs = || self.iter_checks(CheckKind::Tests);
        // A later passing run supersedes a failure only if it runs the entire suite in the same directory.
        let is_superseded = |failed_run: &Check| {
            iter_test_runs().any(|run| {
                run.invocation.step > failed_run.invocation.step
                    && run.outcome.status == RunStatus::Passed
                    && run.invocation.directory == failed_run.invocation.directory
                    && failed_run.invocation.command.starts_with(&*run.invocation.command)
            })
        };
        let decisive_run = iter_test_runs()
            .find(|run| self.is_fresh_failure(run) && !is_superseded(run))
            .or_else(|| iter_test_runs().find(|run| run.outcome.status != RunStatus::NoTestRan));
        let Some(run) = decisive_run else {
            let are_tests_expected =
                iter_test_runs().next().is_some() || (has_project_tests() && !has_run_created_tests());
            return are_tests_expected.then_some(TestGap::TestsNeverRun);
        };
        match (self.get_freshness(&run.invocation), run.outcome.status) {
            (Freshness::Stale { is_certain: true, .. }, _) => Some(TestGap::EditedAfterTests),
            (_, RunStatus::Failed) => Some(TestGap::TestsFailed),
            (_, RunStatus::Passed) => None,
            _ => Some(TestGap::TestsUnknown),
        }
    }

    /// Returns one description for each category of change that the workspace diff cannot detect.
    fn describe_diff_gaps(&self, is_diff_disabled: bool) -> Vec<RedactedText> {
        let mut descriptions = Vec::new();
        let Some(diff) = self.workspace_diff else {
            if self.transcript.file_activity.last_mutation_step >= self.work_start {
                let reason = if is_diff_disabled {
                    "by the user's settings"
                } else {
                    "since DSH restarted or the advisor was off"
                };
                descriptions
                    .push(format_redacted!("all but what the calls show: the workspace was not compared, {}", reason));
            }
            return descriptions;
        };
        if diff.is_baseline_late {
            descriptions.push(format_redacted!(
                "changes before §{} beyond what the calls show, since DSH restarted or the advisor was off",
                diff.baseline_step
            ));
        }
        if diff.is_outside_workspace {
            descriptions.push(RedactedText::from_static(
                "changes in the session's working directory, which is outside the workspace",
            ));
        }
        for (directory, reason) in diff.changes.unobserved.iter() {
            descriptions.push(format_redacted!("changes in {}: {}", self.format_directory(directory), *reason));
        }
        descriptions
    }

    /// Returns the paths of the files in which an assertion was modified or a test was disabled.
    fn list_weakened_test_files(&self) -> Vec<RedactedText> {
        let mut display_paths = self.changes.weakened_test_files.clone();
        for line in self.history.step_log.iter_entries_since(self.work_start) {
            if let (Some(detail), StepContent::Call { subject, .. }) = (&line.detail, &line.content)
                && let (CallKind::Edit { replaces_file: false }, [path]) = (detail.kind, &detail.written_paths[..])
                && !self.is_covered_by_diff(path, line.step)
                && self.transcript.file_activity.get_file(path).is_some_and(|file| !file.is_created)
                && weakens_tests(
                    diff::extract_changed_lines(&detail.input, '-'),
                    diff::extract_changed_lines(&detail.input, '+'),
                )
                && !display_paths.contains(subject)
            {
                display_paths.push(subject.clone());
            }
        }
        display_paths
    }

    /// `is_diff_disabled` is true if the user's settings disable the workspace diff.
    pub(crate) fn collect_facts(&self, is_diff_disabled: bool) -> Facts {
        let activity = &self.transcript.file_activity;
        let mut text = RedactedText::from_static("§ Facts\n");
        let mut append_list = |label: &'static str, items: Vec<RedactedText>| {
            if !items.is_empty() {
                text.push(&format_redacted!("{}: {}\n", label, format_list(&items, MAX_LIST_ITEM_COUNT)));
            }
        };
        let undiffed_files = self.list_undiffed_files();
        let select_paths = |predicate: fn(&FileRecord) -> bool| {
            undiffed_files.iter().filter(|(_, file)| predicate(file)).map(|(path, _)| self.format_path(path)).collect()
        };
        append_list("Changed by calls", select_paths(|file| !file.is_created && !file.is_removed));
        append_list("Written by calls", select_paths(|file| file.is_created && !file.is_removed));
        append_list("Removed or restored by calls", select_paths(|file| !file.is_created && file.is_removed));
        append_list("Assertions changed or tests switched off", self.list_weakened_test_files());
        let format_paths = |paths: &[String]| paths.iter().map(|path| self.format_path(path)).collect();
        if let Some(WorkspaceDiff { changes, .. }) = self.workspace_diff {
            append_list(
                "Changed above the workspace, in its repository (not shown)",
                format_paths(&changes.outside_paths),
            );
            let label = "A commit took in uncommitted files that this work did not change, probably the user's";
            append_list(label, format_paths(&changes.newly_committed_paths));
        }
        for description in self.describe_diff_gaps(is_diff_disabled).into_iter().take(MAX_LIST_ITEM_COUNT) {
            append_list("Unknown", vec![description]);
        }
        for (directory, note) in
            self.workspace_diff.iter().flat_map(|diff| &diff.changes.directory_annotations).take(MAX_LIST_ITEM_COUNT)
        {
            append_list("Note", vec![format_redacted!("in {}, {}", self.format_directory(directory), *note)]);
        }
        let has_turn_ended = !self.transcript.turn.is_running || self.work_start < self.transcript.task_start;
        if has_turn_ended && !self.changes.is_empty() {
            let note = "a turn has ended since the changes began, so the user may have made some in these files";
            append_list("Note", vec![RedactedText::from_static(note)]);
        }
        if self.workspace_diff.is_none_or(WorkspaceDiff::is_incomplete) {
            let unobserved_steps = activity.unobserved_steps.iter().filter(|step| **step >= self.work_start);
            append_list(
                "May have changed other files",
                unobserved_steps.map(|step| format_redacted!("§{}", *step)).collect(),
            );
        }
        for (kind, label) in CHECK_KIND_LABELS {
            append_list(label, self.format_checks(kind));
        }

        let gap = self.find_verification_gap();
        if gap == Some(TestGap::TestsNeverRun) && self.iter_checks(CheckKind::Tests).next().is_none() {
            text.push(&RedactedText::from_static(
                "The project has tests, and no call was recognised as running them.\n",
            ));
        } else if activity.last_mutation_step < self.work_start {
            text.push(&RedactedText::from_static("Every call was read-only.\n"));
        }
        Facts { text, gap, may_have_command_edits: activity.last_command_step >= self.work_start }
    }
}
