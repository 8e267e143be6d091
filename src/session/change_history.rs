//! The paths that the session's diffs have contained since the DSH process started.

use std::collections::{BTreeMap, BTreeSet};

use crate::transcript::Transcript;
use crate::transcript::file_activity::Exposure;
use crate::workspace::{ChangeSet, FileChange, Snapshot};

const MAX_CHANGED_PATH_COUNT: usize = 20_000;

#[derive(Default)]
pub(super) struct ChangeHistory {
    /// The changed paths whose content is not withheld.
    pub(super) changed_paths: BTreeSet<String>,
    /// The changed paths that had no uncommitted changes in the baseline, each with its latest content hash.
    pub(super) session_only_paths: BTreeMap<String, Option<String>>,
}

impl ChangeHistory {
    /// Removes each of `session_only_paths` that someone else changed before the new `baseline_snapshot`.
    pub(super) fn remove_foreign_changes(&mut self, baseline_snapshot: &Snapshot) {
        self.session_only_paths.retain(|path, hash| baseline_snapshot.get_content_hash(path) == hash.as_deref());
    }

    /// Adds the paths in `changes` to `changed_paths` and `session_only_paths`. Clears both first if `changed_paths`
    /// exceeds `MAX_CHANGED_PATH_COUNT`.
    pub(super) fn record_changes(
        &mut self,
        changes: &ChangeSet,
        baseline_snapshot: &Snapshot,
        transcript: &Transcript,
    ) {
        let Self { changed_paths, session_only_paths } = self;
        if changed_paths.len() > MAX_CHANGED_PATH_COUNT {
            changed_paths.clear();
            session_only_paths.clear();
        }
        // Once the answer is given, a change may already be the user's.
        let ended_turn = &transcript.last_ended_turn;
        let is_after_answer = ended_turn.last_step == transcript.get_last_step() && !ended_turn.turn.was_interrupted;
        for change in changes.files.iter().filter(|change| change.branch.is_none() && !is_after_answer) {
            let was_clean = change.old_path.is_none() && !baseline_snapshot.has_copy(&change.path);
            if was_clean || session_only_paths.contains_key(&change.path) {
                session_only_paths
                    .insert(change.path.clone(), change.new.as_ref().and_then(|new| new.content_hash.clone()));
            }
        }
        let is_disclosable = |change: &&FileChange| {
            change.withheld_reason.is_none()
                && change
                    .old_path
                    .as_ref()
                    .is_none_or(|source_path| transcript.file_activity.get_exposure(source_path) != Exposure::Withheld)
        };
        changed_paths.extend(changes.files.iter().filter(is_disclosable).map(|change| change.path.clone()));
    }
}
