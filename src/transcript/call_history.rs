//! Stores the most recent calls and their results as hashes, which the loop gate and the patrol compare.

use std::collections::VecDeque;

use super::tool_call::{Action, Call, Replacement};
use crate::protocol::host_tools;
use crate::regexes::pattern;
use crate::shell::output::{self, OutputAnalysis};
use crate::shell::{CommandAnalysis, RunStatus};
use crate::text;
use crate::types::StepNumber;

const MAX_RECORD_COUNT: usize = 64;
/// A script's output up to this length is hashed after its volatile values are normalized.
const MAX_NORMALIZED_OUTPUT_BYTES: usize = 8_000;
/// The length of the suffix of an output that is searched for status keywords.
const MAX_STATUS_SUFFIX_BYTES: usize = 300;

/// A call and its result, reduced to the data that loop detection needs.
#[derive(Clone, Debug)]
pub(crate) struct CallRecord {
    pub(crate) step: StepNumber,
    pub(crate) tool_name_hash: u64,
    pub(crate) identity_hash: u64,
    pub(crate) output_hash: u64,
    pub(crate) failure_hash: Option<u64>,
    pub(crate) applied_edit: Option<AppliedEdit>,
    /// The call waits for another process, so a cycle of calls that contains it is not a loop.
    pub(crate) is_polling: bool,
    /// Repeating the call is legitimate: it polls, has an empty result, or is a passing check.
    pub(crate) is_benign: bool,
    /// A session-created script produced the same output as before an edit.
    pub(crate) has_unchanged_output: bool,
    /// `CallHistory::edit_count` at the time of the call.
    edit_count: u32,
    /// `CallHistory::source_edit_count` at the time of the call.
    source_edit_count: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AppliedEdit {
    pub(crate) path_hash: u64,
    pub(crate) replacement: Replacement,
}

/// An earlier identical call that produced the same output.
pub(super) struct DuplicateCall {
    pub(super) step: StepNumber,
    /// The call runs a session-created script, and a source file was edited between the two runs.
    pub(super) has_intervening_source_edit: bool,
}

#[derive(Default)]
pub(crate) struct CallHistory {
    /// The calls since the last user message, oldest first.
    pub(crate) records: VecDeque<CallRecord>,
    pub(super) edit_count: u32,
    /// The number of edits to source files, which are the files that the session did not create.
    pub(super) source_edit_count: u32,
}

impl CallHistory {
    /// Records `call` and returns its most recent duplicate, if any. `runs_session_scripts` means that `call` runs only
    /// scripts that this session created.
    pub(super) fn record_call(
        &mut self,
        step: StepNumber,
        call: &Call,
        output: &str,
        analysis: &OutputAnalysis,
        runs_session_scripts: bool,
    ) -> Option<DuplicateCall> {
        let output_hash = if runs_session_scripts && output.len() <= MAX_NORMALIZED_OUTPUT_BYTES {
            text::compute_stable_hash(&[&output::normalize_volatile_values(output)])
        } else {
            text::compute_stable_hash(&[output])
        };
        let duplicate = self
            .records
            .iter()
            .rev()
            .find(|record| record.identity_hash == call.identity_hash && record.output_hash == output_hash)
            .cloned();

        let has_failed = is_failure(analysis);
        let is_polling = is_polling_call(call, output, analysis);
        let is_benign = if is_polling {
            true
        } else if has_failed {
            false
        } else if runs_session_scripts {
            analysis.summary_line.is_empty() || reports_success(output)
        } else if call.get_command().is_some_and(|command| !command.is_read_only) {
            true
        } else {
            analysis.summary_line.is_empty()
                || analysis.summary_line.starts_with("No ")
                || (!call.is_edit() && reports_pending_status(output))
        };
        let is_non_benign_script = runs_session_scripts && !is_benign;
        let has_unchanged_output = is_non_benign_script
            && !has_failed
            && duplicate.as_ref().is_some_and(|record| record.edit_count < self.edit_count);
        // A failure without an error message matches only a failure of an identical call.
        let failure_hash = (has_failed && !is_benign)
            .then(|| analysis.failure_hash.unwrap_or(call.identity_hash) ^ text::compute_stable_hash(&[&call.workdir]));
        let path_hash = text::compute_stable_hash(&[call.path.as_deref().unwrap_or("")]);
        self.records.push_back(CallRecord {
            step,
            tool_name_hash: text::compute_stable_hash(&[&call.name]),
            identity_hash: call.identity_hash,
            output_hash,
            failure_hash,
            applied_edit: (call.is_edit() && !has_failed)
                .then_some(AppliedEdit { path_hash, replacement: call.replacement }),
            is_polling,
            is_benign,
            has_unchanged_output,
            edit_count: self.edit_count,
            source_edit_count: self.source_edit_count,
        });
        self.records.drain(..self.records.len().saturating_sub(MAX_RECORD_COUNT));
        duplicate.map(|record| DuplicateCall {
            step: record.step,
            has_intervening_source_edit: is_non_benign_script && record.source_edit_count < self.source_edit_count,
        })
    }
}

/// Returns whether `analysis` indicates a failure. If the exit code is unknown, an error in the output counts as one.
fn is_failure(analysis: &OutputAnalysis) -> bool {
    analysis.status == RunStatus::Failed || (analysis.status == RunStatus::Unknown && analysis.failure_hash.is_some())
}

fn is_polling_call(call: &Call, output: &str, analysis: &OutputAnalysis) -> bool {
    let is_polling_command = |command: &CommandAnalysis| {
        command.is_polling
            && (!is_failure(analysis) || call.subject.contains("sleep") || reports_pending_status(output))
    };
    matches!(call.action, Action::Poll(_))
        || analysis.status == RunStatus::Running
        || text::is_in_word_list(&call.name, host_tools::WAITING_TOOLS)
        || call.get_command().is_some_and(is_polling_command)
}

fn reports_pending_status(output: &str) -> bool {
    pattern!(r"(?i)\b(?:running|pending|waiting|queued|in.progress|starting|building)\b")
        .is_match(text::take_suffix(output, MAX_STATUS_SUFFIX_BYTES))
}

fn reports_success(output: &str) -> bool {
    pattern!(r"(?i)\b(?:pass|ok\b|success|all good|done\b)|✓|✔|通过|成功")
        .is_match(text::take_suffix(output, MAX_STATUS_SUFFIX_BYTES))
}
