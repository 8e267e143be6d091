//! The observed changes in the workspace, and the limits of that observation.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::change::ChangeSet;
use super::snapshot::Snapshot;
use crate::paths::is_outside_workspace;
use crate::types::StepNumber;

/// The difference between the baseline snapshot and the current one. Its text is not redacted.
pub(crate) struct WorkspaceDiff {
    /// The step since which all changes have been observed.
    pub(crate) baseline_step: StepNumber,
    /// The step through which the current turn is already approved. The diff then contains only later changes.
    pub(crate) approved_step: Option<StepNumber>,
    /// Whether calls of the same work may have changed files before the baseline was taken.
    pub(crate) is_baseline_late: bool,
    /// Whether the session's working directory is outside the workspace.
    pub(crate) is_outside_workspace: bool,
    pub(crate) changes: ChangeSet,
    /// The paths that changed after a check, keyed by the check's ordinal. A missing key means that they are unknown.
    pub(crate) paths_changed_after_check: BTreeMap<u32, Vec<String>>,
    pub(crate) has_tests: bool,
    pub(crate) baseline_snapshot: Rc<Snapshot>,
    pub(crate) current_snapshot: Rc<Snapshot>,
}

impl WorkspaceDiff {
    /// Returns whether a change to `path` at `step` is included in `changes`, unless it has been reverted.
    pub(crate) fn covers_change(&self, path: &str, step: StepNumber) -> bool {
        // The `path` of a logged call may start with a variable.
        let is_literal = !is_outside_workspace(path) || self.changes.files.iter().any(|change| change.path == path);
        step >= self.baseline_step
            && is_literal
            && self.baseline_snapshot.observes_path(path)
            && self.current_snapshot.observes_path(path)
    }

    /// Returns whether a change to a file that is not ignored may be missing from `changes`.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.is_baseline_late || self.is_outside_workspace || !self.changes.unobserved.is_empty()
    }

    /// Returns whether the diff is complete and the baseline has no uncommitted changes.
    pub(crate) fn has_clean_baseline(&self) -> bool {
        !self.is_incomplete() && self.baseline_snapshot.is_clean()
    }

    pub(crate) fn is_fully_unobserved(&self) -> bool {
        self.baseline_snapshot.is_fully_unobserved() || self.current_snapshot.is_fully_unobserved()
    }
}
