//! A bounded log of the most recent steps, with the input and output of the most recent calls. A review of the result
//! uses it to show how the result was produced.

use std::collections::VecDeque;

use crate::redact::RedactedText;
use crate::types::StepNumber;

const MAX_ENTRY_COUNT: usize = 600;
const MAX_TOTAL_DETAIL_BYTES: usize = 160 * 1024;
/// The number of most recent checks whose details are exempt from eviction by size.
const PROTECTED_CHECK_COUNT: usize = 3;

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) enum CallKind {
    /// An edit through a file tool.
    Edit { replaces_file: bool },
    /// A run of the project's tests, build or linter.
    Check,
    /// Any other call with output.
    Run { may_edit: bool },
}

#[derive(Clone, serde::Serialize)]
pub(crate) struct CallDetail {
    pub(crate) kind: CallKind,
    /// Equal for equivalent calls.
    pub(crate) call_hash: u64,
    /// The paths that the call is known to write. Not redacted.
    pub(crate) written_paths: Vec<String>,
    /// The command, the arguments or the edit.
    pub(crate) input: RedactedText,
    pub(crate) is_input_truncated: bool,
    pub(crate) output: RedactedText,
}

#[derive(Clone, serde::Serialize)]
pub(crate) enum StepContent {
    /// Assistant text that accompanies tool calls.
    Commentary(RedactedText),
    Call {
        subject: RedactedText,
        outcome: RedactedText,
    },
    /// A call that a privacy rule withholds.
    WithheldCall {
        outcome: RedactedText,
    },
    /// The advisor's advice, rendered without further truncation.
    Advice(RedactedText),
    /// An answer or a notice, rendered without further truncation.
    Verbatim(RedactedText),
}

#[derive(Clone, serde::Serialize)]
pub(crate) struct StepLogEntry {
    pub(crate) step: StepNumber,
    pub(crate) label: RedactedText,
    pub(crate) content: StepContent,
    pub(crate) detail: Option<CallDetail>,
}

impl StepLogEntry {
    fn count_detail_bytes(&self) -> usize {
        self.detail.as_ref().map_or(0, |detail| detail.input.len() + detail.output.len())
    }
}

#[derive(Clone, Default, serde::Serialize)]
pub(crate) struct StepLog {
    entries: VecDeque<StepLogEntry>,
    total_detail_bytes: usize,
}

impl StepLog {
    pub(super) fn push(&mut self, entry: StepLogEntry) {
        self.total_detail_bytes += entry.count_detail_bytes();
        self.entries.push_back(entry);
        if self.entries.len() > MAX_ENTRY_COUNT
            && let Some(evicted_entry) = self.entries.pop_front()
        {
            self.total_detail_bytes -= evicted_entry.count_detail_bytes();
        }
        if self.total_detail_bytes > MAX_TOTAL_DETAIL_BYTES {
            self.evict_oldest_details();
        }
    }

    /// Retains the most recent details up to about three quarters of `MAX_TOTAL_DETAIL_BYTES`, and those of the last
    /// `PROTECTED_CHECK_COUNT` checks.
    fn evict_oldest_details(&mut self) {
        let mut check_count = 0;
        let mut retained_bytes = 0;
        for entry in self.entries.iter_mut().rev() {
            let is_check = entry.detail.as_ref().is_some_and(|detail| detail.kind == CallKind::Check);
            check_count += usize::from(is_check);
            let is_protected = is_check && check_count <= PROTECTED_CHECK_COUNT;
            if retained_bytes > MAX_TOTAL_DETAIL_BYTES * 3 / 4 && !is_protected {
                entry.detail = None;
            }
            retained_bytes += entry.count_detail_bytes();
        }
        self.total_detail_bytes = retained_bytes;
    }

    /// Yields the entries of `first_step` and all later steps, oldest first.
    pub(crate) fn iter_entries_since(&self, first_step: StepNumber) -> impl DoubleEndedIterator<Item = &StepLogEntry> {
        self.entries.iter().filter(move |entry| entry.step >= first_step)
    }
}
