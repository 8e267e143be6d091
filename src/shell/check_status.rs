//! Determines the status of a check from its exit code and its test summary. Without evidence, the status is unknown.

use super::check_kind::CheckKind;
use super::classify::CheckRun;
use super::exit_status::ExitStatus;
use super::test_runners::{TestCounts, TestSummary, parse_test_summary};
use crate::regexes::pattern;
use crate::text;

/// The exit code of the `timeout` program when its command times out.
const TIMEOUT_EXIT_CODE: i64 = 124;
const COMMAND_NOT_FOUND_EXIT_CODE: i64 = 127;
/// The length of the output suffix that is searched for the success message of a build or lint.
const MAX_SUCCESS_SEARCH_BYTES: usize = 800;
/// The length of the output suffix that is searched for a startup error.
const MAX_STARTUP_ERROR_SEARCH_BYTES: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunStatus {
    Passed,
    Failed,
    NoTestRan,
    Running,
    /// The exit code is masked or missing, and the output is inconclusive.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CheckOutcome {
    pub kind: CheckKind,
    pub status: RunStatus,
    pub counts: Option<TestCounts>,
}

/// Returns the status of a test run that has no usable summary. `exit_code` is that of `run` itself, if known.
fn evaluate_test_exit_code(run: &CheckRun, exit_code: Option<i64>) -> RunStatus {
    if run.skips_tests {
        return RunStatus::NoTestRan;
    }
    match exit_code {
        Some(0) => RunStatus::Passed,
        Some(_) => RunStatus::Failed,
        None => RunStatus::Unknown,
    }
}

/// Returns the status of a test run. `exit_code` is that of `run` itself, if known.
fn evaluate_test_run(run: &CheckRun, exit_code: Option<i64>, summary: Option<&TestSummary>) -> RunStatus {
    let Some(summary) = summary else { return evaluate_test_exit_code(run, exit_code) };
    if summary.has_failure {
        // A test runner's own passing tests print failures, but a script may also discard a failing runner's exit code.
        let is_ambiguous = exit_code == Some(0) && !summary.ends_with_failure;
        return if is_ambiguous { RunStatus::Unknown } else { RunStatus::Failed };
    }
    if !summary.has_pass {
        // A pipe may have dropped the line with the count of passed tests.
        let may_lack_pass_line =
            run.is_output_truncated && (summary.is_partial || summary.counts.is_some_and(|counts| counts.skipped == 0));
        return if may_lack_pass_line { evaluate_test_exit_code(run, exit_code) } else { RunStatus::NoTestRan };
    }
    match exit_code {
        Some(0) => RunStatus::Passed,
        Some(_) => RunStatus::Failed,
        None if run.is_output_filtered || (run.is_output_truncated && summary.lacks_file_counts) => RunStatus::Unknown,
        None => RunStatus::Passed,
    }
}

/// Returns the status of a build or lint. Without an `exit_code`, `output` is evidence only if `run_count` is 1.
fn evaluate_build_or_lint(exit_code: Option<i64>, output: &str, run_count: usize) -> RunStatus {
    let error_pattern = pattern!(
        r"(?m)\berror(?: [A-Z]+\d+|\[E\d+\]):|^\S+:\d+(?::\d+)?: (?:fatal )?error\b|BUILD FAIL|\b[1-9]\d* errors?\b|^make: \*\*\*"
    );
    let success_pattern = pattern!(
        r"(?m)BUILD SUCCESS|^ *Finished `|no issues found|All checks passed|(?i:compiled successfully)|built in \d"
    );
    match exit_code {
        Some(0) => RunStatus::Passed,
        Some(_) => RunStatus::Failed,
        None if run_count != 1 => RunStatus::Unknown,
        None if error_pattern.is_match(output) => RunStatus::Failed,
        None if success_pattern.is_match(text::take_suffix(output, MAX_SUCCESS_SEARCH_BYTES)) => RunStatus::Passed,
        None => RunStatus::Unknown,
    }
}

/// Returns whether `exit_code` and `output` indicate that the program of a check did not start.
fn is_startup_failure(exit_code: i64, output: &str) -> bool {
    let error_pattern = pattern!(
        r"(?m)^npm (?:error|ERR!) Missing script|No module named pytest|^\S*sh: .*\bcd: |is not recognized as "
    );
    exit_code == COMMAND_NOT_FOUND_EXIT_CODE
        || (exit_code != 0 && error_pattern.is_match(text::take_suffix(output, MAX_STARTUP_ERROR_SEARCH_BYTES)))
}

/// Returns the outcome of each of a command line's `runs`, or `None` for a run that is not a check. A run whose argv
/// does not identify it as a check is a test run if `output` contains a test summary that is attributed to it.
pub fn evaluate_checks(runs: &[CheckRun], exit_status: &ExitStatus, output: &str) -> Vec<Option<CheckOutcome>> {
    let summary = if runs.is_empty() { None } else { parse_test_summary(output) };
    let test_run_count = runs.iter().filter(|run| run.kind == Some(CheckKind::Tests)).count();
    // Without a recognized test command, the summary is attributed to the last program that could have printed it.
    let inferred_test_index = if test_run_count == 0 && summary.is_some() {
        runs.iter().rposition(|run| run.kind.is_none()).or(runs.len().checked_sub(1))
    } else {
        None
    };
    // The output of multiple test commands cannot be attributed to the individual commands.
    let is_summary_shared = test_run_count > 1;
    let was_interrupted = matches!(exit_status, ExitStatus::Killed | ExitStatus::Exited(TIMEOUT_EXIT_CODE));
    let evaluate_run = |(index, run): (usize, &CheckRun)| {
        let kind = if inferred_test_index == Some(index) { CheckKind::Tests } else { run.kind? };
        let exit_code = match *exit_status {
            ExitStatus::Exited(code) if run.propagates_exit_code && (code == 0 || run.has_single_failure_source) => {
                Some(code)
            }
            _ => None,
        };
        let failed_to_start = exit_code.is_some_and(|code| is_startup_failure(code, output));
        let run_summary = summary
            .as_ref()
            .filter(|summary| !is_summary_shared || (summary.has_pass && !summary.has_failure && exit_code.is_some()));
        let status = if matches!(exit_status, ExitStatus::Running(_)) {
            RunStatus::Running
        } else if kind != CheckKind::Tests {
            if failed_to_start { RunStatus::Unknown } else { evaluate_build_or_lint(exit_code, output, runs.len()) }
        } else if failed_to_start && summary.is_none() {
            RunStatus::NoTestRan
        } else if was_interrupted && run_summary.is_none_or(|summary| !summary.has_failure) {
            RunStatus::Unknown
        } else {
            evaluate_test_run(run, exit_code, run_summary)
        };
        let has_counts = kind == CheckKind::Tests
            && !is_summary_shared
            && !matches!(status, RunStatus::Unknown | RunStatus::Running);
        let may_lack_lines = run.is_output_truncated || run.is_output_filtered;
        let counts = match run_summary {
            Some(summary) if has_counts && !(summary.is_partial && may_lack_lines) => summary.counts,
            _ => None,
        };
        Some(CheckOutcome { kind, status, counts })
    };
    runs.iter().enumerate().map(evaluate_run).collect()
}
