//! Derives the status, a summary line and a failure hash from the output of a command.

use super::lines::{MAX_LINE_BYTES, find_failure_lines, find_last_content_line};
use crate::regexes::pattern;
use crate::shell::check_status::{CheckOutcome, RunStatus, evaluate_checks};
use crate::shell::classify::CommandAnalysis;
use crate::shell::exit_status::ExitStatus;
use crate::text;

/// The numbers of failure lines, from the start and from the end, that the failure hash covers.
const MAX_HASHED_LEADING_LINE_COUNT: usize = 8;
const MAX_HASHED_TRAILING_LINE_COUNT: usize = 4;
/// The length of the output suffix that the failure hash covers if no line states the cause.
const MAX_HASHED_SUFFIX_BYTES: usize = 600;

#[derive(Debug)]
pub struct OutputAnalysis<'a> {
    /// The status of the complete command line.
    pub status: RunStatus,
    pub exit_status: ExitStatus,
    /// One entry for each of the command's `check_runs`: its outcome if it is a check.
    pub check_outcomes: Vec<Option<CheckOutcome>>,
    /// The output line that best describes the outcome.
    pub summary_line: &'a str,
    /// A hash that is equal for the same failure, regardless of timings and line numbers. It is also set for an error
    /// that a script prints without failing.
    pub failure_hash: Option<u64>,
}

/// Returns `output` on one line, with `#` in place of each value that varies between equivalent runs.
pub(crate) fn normalize_volatile_values(output: &str) -> String {
    let volatile_pattern = pattern!(
        r"0x[0-9a-fA-F]+|\b[0-9a-f]{8}[0-9a-f-]*\b|\d+(?:\.\d+)? ?(?:ms|s|sec|seconds|µs|ns)\b|\d+\.\d{3,}|\d{4}-\d\d-\d\d"
        r"|(?::\d+)+|\(\d+,\d+\)|\b(?:[Ll]ine|pid|PID|port) \d+|/tmp/[\w.-]+"
    );
    text::collapse_whitespace(&volatile_pattern.replace_all(output, "#"))
}

fn has_check_status(outcomes: &[Option<CheckOutcome>], status: RunStatus) -> bool {
    outcomes.iter().flatten().any(|outcome| outcome.status == status)
}

/// Returns the status of the complete command line, given its `exit_status` and the `outcomes` of its checks.
fn compute_overall_status(
    command: &CommandAnalysis,
    exit_status: &ExitStatus,
    outcomes: &[Option<CheckOutcome>],
) -> RunStatus {
    let has_failed = match *exit_status {
        ExitStatus::Running(_) => return RunStatus::Running,
        ExitStatus::Killed => true,
        ExitStatus::Exited(code) => code != 0 && !(code == 1 && command.ends_with_search),
        ExitStatus::Unknown => false,
    };
    if has_failed {
        return RunStatus::Failed;
    }
    let statuses_by_precedence = [RunStatus::Failed, RunStatus::NoTestRan, RunStatus::Unknown, RunStatus::Passed];
    if let Some(status) = statuses_by_precedence.into_iter().find(|status| has_check_status(outcomes, *status)) {
        status
    } else if matches!(exit_status, ExitStatus::Exited(_)) && !command.is_exit_code_masked {
        RunStatus::Passed
    } else {
        RunStatus::Unknown
    }
}

/// Selects the cause from `failure_lines`: the last if `output` contains a Python traceback, otherwise the first.
fn find_cause_line<'a>(output: &str, failure_lines: &[&'a str]) -> Option<&'a str> {
    let mut candidates =
        failure_lines.iter().copied().filter(|line| !line.starts_with("Traceback ") && !line.starts_with("npm "));
    if output.contains("Traceback (") { candidates.next_back() } else { candidates.next() }
}

/// Returns the input of the failure hash: the count of `failure_lines`, followed by the first and last of them.
fn format_failure_signature(failure_lines: &[&str]) -> String {
    let leading_lines = failure_lines.iter().take(MAX_HASHED_LEADING_LINE_COUNT);
    let trailing_lines =
        failure_lines.iter().skip(MAX_HASHED_LEADING_LINE_COUNT).rev().take(MAX_HASHED_TRAILING_LINE_COUNT);
    let lines: Vec<&str> =
        leading_lines.chain(trailing_lines).map(|line| text::take_prefix(line, MAX_LINE_BYTES)).collect();
    format!("{} {}", failure_lines.len(), lines.join("\n"))
}

pub fn analyze_output<'a>(output: &'a str, command: &CommandAnalysis, exit_status: ExitStatus) -> OutputAnalysis<'a> {
    let output = output.trim_end();
    let outcomes = evaluate_checks(&command.check_runs, &exit_status, output);
    let status = compute_overall_status(command, &exit_status, &outcomes);
    // A read-only command prints file contents, and passing tests often log the errors that they trigger.
    let ignores_failure_lines = command.is_read_only
        || status == RunStatus::Running
        || (status != RunStatus::Failed && has_check_status(&outcomes, RunStatus::Passed));
    let failure_ranges = if ignores_failure_lines { Vec::new() } else { find_failure_lines(output) };
    let failure_lines: Vec<&str> = failure_ranges.into_iter().map(|range| output[range].trim()).collect();
    if status != RunStatus::Failed && failure_lines.is_empty() {
        return OutputAnalysis {
            status,
            exit_status,
            check_outcomes: outcomes,
            summary_line: find_last_content_line(output),
            failure_hash: None,
        };
    }
    let cause_line = find_cause_line(output, &failure_lines);
    let summary = cause_line.unwrap_or_else(|| find_last_content_line(output));
    let signature = if cause_line.is_some() {
        format_failure_signature(&failure_lines)
    } else {
        text::take_suffix(output, MAX_HASHED_SUFFIX_BYTES).to_owned()
    };
    let hash = (!summary.is_empty()).then(|| text::compute_stable_hash(&[&normalize_volatile_values(&signature)]));
    OutputAnalysis { status, exit_status, check_outcomes: outcomes, summary_line: summary, failure_hash: hash }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::classify::classify_command;
    use crate::shell::parser::Dialect;

    #[test]
    fn failure_hash_ignores_line_numbers_and_timings_but_not_failure_counts() {
        let compute_hash = |output| {
            analyze_output(output, &classify_command("npm test", Dialect::Sh), ExitStatus::Exited(1))
                .failure_hash
                .unwrap()
        };
        assert_eq!(
            compute_hash("a.ts(3,1): error TS2304: no x\n1 failed in 0.31s"),
            compute_hash("a.ts(9,4): error TS2304: no x\n1 failed in 2s")
        );
        assert_ne!(compute_hash("3 failed"), compute_hash("2 failed"));
    }
}
