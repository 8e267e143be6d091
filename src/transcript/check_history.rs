//! Tracks the latest run of each test, build and lint command and its outcome, including outcomes that a background job
//! reports later.

use std::collections::VecDeque;

use crate::redact::RedactedText;
use crate::shell::RunStatus;
use crate::shell::{CheckKind, CheckOutcome, CheckRun, ExitStatus, evaluate_checks};
use crate::text;
use crate::types::StepNumber;

const MAX_CHECK_COUNT: usize = 24;
const MAX_JOB_COUNT: usize = 16;
/// The length of the retained suffix of a job's output, which arrives in chunks.
const MAX_JOB_OUTPUT_BYTES: usize = 32_000;

/// The data about a check that is known when it starts.
#[derive(Clone, Debug)]
pub(crate) struct CheckInvocation {
    /// Equal for the same program with the same arguments in the same directory.
    pub(super) identity_hash: u64,
    pub(crate) command: RedactedText,
    /// The directory in which the check ran, or empty for the workspace root.
    pub(crate) directory: RedactedText,
    /// The paths of the files that the command line runs. Not redacted.
    pub(crate) script_paths: Vec<String>,
    /// According to the log, the session created all of `script_paths`.
    pub(crate) runs_session_scripts: bool,
    pub(crate) step: StepNumber,
    /// `FileActivity::mutating_call_count` including this call, or `None` if edits may follow the check.
    pub(crate) mutating_call_ordinal: Option<u32>,
    /// `privacy.toolPolicies` withholds the check's output.
    pub(crate) is_withheld: bool,
}

#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) invocation: CheckInvocation,
    pub(crate) outcome: CheckOutcome,
}

#[derive(Debug)]
struct BackgroundJob {
    id: String,
    check_runs: Vec<CheckRun>,
    invocations: Vec<CheckInvocation>,
    output: String,
}

#[derive(Debug, Default)]
pub(crate) struct CheckHistory {
    /// Sorted by step, oldest first.
    pub(crate) entries: Vec<Check>,
    jobs: VecDeque<BackgroundJob>,
}

impl CheckHistory {
    pub(super) fn count_failures(&self) -> usize {
        self.entries.iter().filter(|check| check.outcome.status == RunStatus::Failed).count()
    }

    /// Records each of `invocations` with the element of `outcomes` at the same index, unless that is `None`.
    pub(super) fn record_outcomes(&mut self, invocations: &[CheckInvocation], outcomes: &[Option<CheckOutcome>]) {
        for (invocation, outcome) in invocations.iter().zip(outcomes) {
            if let Some(outcome) = *outcome {
                self.insert_check(invocation, outcome);
                self.evict_excess_check();
            }
        }
    }

    /// Replaces the entry for the same command as `invocation`, unless that entry is from a later step.
    fn insert_check(&mut self, invocation: &CheckInvocation, outcome: CheckOutcome) {
        let is_same_command = |check: &Check| check.invocation.identity_hash == invocation.identity_hash;
        self.entries.retain(|check| !is_same_command(check) || check.invocation.step > invocation.step);
        if !self.entries.iter().any(is_same_command) {
            let index = self.entries.partition_point(|check| check.invocation.step <= invocation.step);
            self.entries.insert(index, Check { invocation: invocation.clone(), outcome });
        }
    }

    /// Removes the oldest entry if there are more than `MAX_CHECK_COUNT`. The only entry of a kind is skipped, so that
    /// many checks of one kind cannot evict the last check of another.
    fn evict_excess_check(&mut self) {
        let count_checks = |kind: CheckKind| self.entries.iter().filter(|check| check.outcome.kind == kind).count();
        if self.entries.len() > MAX_CHECK_COUNT
            && let Some(index) = self.entries.iter().position(|check| count_checks(check.outcome.kind) > 1)
        {
            self.entries.remove(index);
        }
    }

    pub(super) fn register_job(
        &mut self,
        job_id: &str,
        check_runs: &[CheckRun],
        invocations: Vec<CheckInvocation>,
        output: &str,
    ) {
        self.jobs.retain(|job| job.id != job_id);
        self.jobs.drain(..self.jobs.len().saturating_sub(MAX_JOB_COUNT - 1));
        self.jobs.push_back(BackgroundJob {
            id: job_id.into(),
            check_runs: check_runs.into(),
            invocations,
            output: text::take_suffix(output, MAX_JOB_OUTPUT_BYTES).into(),
        });
    }

    /// Evaluates the checks of the job `job_id` again. `new_output` is its output since the previous update.
    pub(super) fn update_job(&mut self, job_id: &str, exit_status: &ExitStatus, new_output: &str) {
        let Some(job) = self.jobs.iter_mut().find(|job| job.id == job_id) else { return };
        let combined_output = format!("{}\n{}", job.output, text::take_suffix(new_output, MAX_JOB_OUTPUT_BYTES));
        job.output = text::take_suffix(&combined_output, MAX_JOB_OUTPUT_BYTES).into();
        let invocations = job.invocations.clone();
        let outcomes = evaluate_checks(&job.check_runs, exit_status, &job.output);
        self.record_outcomes(&invocations, &outcomes);
    }
}
