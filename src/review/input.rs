//! The input of the prompt builder. It is plain data, and all text that can be rendered in the prompt is redacted.

use std::collections::BTreeSet;

use serde::Serialize;

use super::evidence::{ChangeList, Facts};
use super::history::step_log::StepContent;
use super::history::{FormattedCall, SessionHistory};
use crate::locale::Lang;
use crate::redact::RedactedText;
use crate::transcript::Transcript;
use crate::transcript::file_activity::Exposure;
use crate::types::StepNumber;
use crate::workspace::WorkspaceDiff;

/// The subject of a review, which selects the prompt layout.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) enum ReviewTarget {
    /// The current step. The prompt is chronological, so the provider's cache serves most of it.
    #[default]
    Progress,
    /// The direction of unfinished work. The provider's cache expires between such reviews, so they use the layout of
    /// `Result`.
    Direction,
    /// The finished work. The prompt starts with the user's messages and the changes.
    Result,
}

/// A question, a draft or a file to include in the prompt. The plugin generates `label`.
#[derive(Clone, Serialize)]
pub(crate) struct Attachment {
    pub(crate) label: RedactedText,
    pub(crate) text: RedactedText,
}

impl Attachment {
    pub(crate) fn new(label: &'static str, text: RedactedText) -> Self {
        Self { label: RedactedText::from_static(label), text }
    }
}

/// The coverage of the workspace diff.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct DiffScope {
    /// The first step after the baseline snapshot.
    pub(super) first_step: StepNumber,
    /// The step through which the advisor has approved the current turn, if it has.
    pub(super) approved_step: Option<StepNumber>,
    /// Whether files may have changed without being observed.
    pub(super) has_gaps: bool,
    /// Whether the change list contains file contents in addition to file names.
    pub(super) has_text: bool,
}

impl DiffScope {
    /// Returns `None` if `diff` covers no directory.
    pub(crate) fn new(diff: &WorkspaceDiff, has_text: bool) -> Option<Self> {
        if diff.is_fully_unobserved() {
            return None;
        }
        Some(Self {
            first_step: diff.baseline_step,
            approved_step: diff.approved_step,
            has_gaps: diff.is_incomplete(),
            has_text,
        })
    }
}

/// Records which files in the step log are covered by the workspace diff and which were removed. The paths are lookup
/// keys, and are never rendered.
#[derive(Clone, Default, Serialize)]
pub(crate) struct LoggedFiles {
    pub(super) diffed_paths: BTreeSet<String>,
    pub(super) removed_paths: BTreeSet<String>,
}

impl LoggedFiles {
    pub(crate) fn new(history: &SessionHistory, transcript: &Transcript, diff: Option<&WorkspaceDiff>) -> Self {
        let mut files = Self::default();
        let details = history.step_log.iter_entries_since(StepNumber(0)).filter_map(|line| line.detail.as_ref());
        for path in details.flat_map(|detail| &detail.written_paths) {
            let is_diffed = diff.is_some_and(|diff| diff.covers_change(path, diff.baseline_step));
            if is_diffed && transcript.file_activity.get_exposure(path) != Exposure::Withheld {
                files.diffed_paths.insert(path.clone());
            }
            if transcript.file_activity.get_file(path).is_some_and(|file| file.is_removed) {
                files.removed_paths.insert(path.clone());
            }
        }
        files
    }
}

/// For a review without a session, the step numbers are the defaults and `history` contains only user messages.
#[derive(Clone, Default, Serialize)]
pub(crate) struct ReviewInput {
    pub(crate) target: ReviewTarget,
    pub(crate) question: RedactedText,
    pub(crate) attachments: Vec<Attachment>,
    /// The language of the user's messages.
    pub(crate) lang: Option<Lang>,
    /// The setting `system`, which replaces the built-in system prompt.
    pub(crate) custom_system_prompt: Option<RedactedText>,
    /// The setting `instructions`, and `ADVISOR.md`.
    pub(crate) custom_instructions: RedactedText,
    pub(crate) changes: ChangeList,
    /// Whether the review can approve the work. Its prompt then truncates no change, and reports the omitted ones.
    pub(crate) is_exhaustive: bool,
    /// The list of all changed files, if `changes` is only one part of them.
    pub(crate) all_changed_files: Option<RedactedText>,
    /// `None` if the workspace was not compared.
    pub(crate) diff_scope: Option<DiffScope>,
    /// The check outcomes and the gaps in the evidence.
    pub(crate) facts: Facts,
    /// The user's messages, and the steps that followed them.
    pub(crate) history: SessionHistory,
    pub(crate) logged_files: LoggedFiles,
    pub(crate) pending_calls: Vec<FormattedCall>,
    /// The first step of the work under review.
    pub(crate) work_start: StepNumber,
    /// The last step that a previous review included.
    pub(crate) last_reviewed_step: StepNumber,
    /// Identifies the series of reviews to providers that key their cache on a session id.
    pub(crate) cache_id: String,
}

impl ReviewInput {
    pub(crate) fn last_step(&self) -> StepNumber {
        self.history.current_step
    }

    /// Returns whether `changes` includes the modification that `step` made to the file at `path`.
    pub(super) fn is_in_diff(&self, path: &str, step: StepNumber) -> bool {
        self.diff_scope.is_some_and(|scope| scope.has_text && step >= scope.first_step)
            && self.logged_files.diffed_paths.contains(path)
    }

    /// Counts the changed files, and the calls since `work_start`, whose content a privacy rule withholds.
    pub(crate) fn count_withheld_items(&self) -> usize {
        let lines = self.history.step_log.iter_entries_since(self.work_start);
        self.changes.withheld_count
            + lines.filter(|line| matches!(line.content, StepContent::WithheldCall { .. })).count()
    }
}
