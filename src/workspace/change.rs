//! The file changes between two snapshots, with rename detection.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::error::{WithheldReason, WorkspaceError};
use super::file_version::{FileVersion, LineEndings};
use crate::paths::get_base_name;

/// Rename detection compares every deleted file with every added file only within both of these limits.
const MAX_PAIRWISE_DELETED_COUNT: usize = 20;
const MAX_PAIRWISE_CHANGE_COUNT: usize = 100;
/// The maximum number of deleted files with the same base name that an added file is compared with.
const MAX_SAME_NAME_CANDIDATE_COUNT: usize = 3;

/// The commit that precedes the unapproved commits of a branch. A stored type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BranchBase {
    /// The root directory of the repository's observed tree.
    pub(super) directory: String,
    pub(crate) ref_name: String,
    pub(super) commit: String,
}

/// One changed file. `old` is `None` for an added file, and `new` is `None` for a deleted file.
pub(crate) struct FileChange {
    pub(crate) path: String,
    /// The previous path, if the file was renamed.
    pub(crate) old_path: Option<String>,
    pub(crate) old: Option<Rc<FileVersion>>,
    pub(crate) new: Option<Rc<FileVersion>>,
    /// If set, the file's content must not be diffed or sent.
    pub(crate) withheld_reason: Option<WithheldReason>,
    /// Set if the change was committed to a branch, and the working tree does not contain it.
    pub(crate) branch: Option<BranchBase>,
}

#[derive(Default)]
pub(crate) struct ChangeSet {
    /// The changes in the working tree, sorted by path, followed by those on other branches.
    pub(crate) files: Vec<FileChange>,
    /// The directories whose changes may be missing from `files`, each with the reason.
    pub(crate) unobserved: BTreeMap<String, WorkspaceError>,
    /// Prompt text that qualifies the changes in a directory, keyed by directory.
    pub(crate) directory_annotations: BTreeMap<String, &'static str>,
    /// The changed paths above the workspace, in the same repository. Each starts with `../`.
    pub(crate) outside_paths: Vec<String>,
    /// The base of each checked-out branch that has new commits.
    pub(crate) head_branch_bases: Vec<BranchBase>,
    /// The ignored or unchanged files that were uncommitted in the baseline, and that a new commit contains.
    pub(crate) newly_committed_paths: Vec<String>,
}

/// An added or deleted file that may be one side of a rename.
#[derive(Clone, Copy)]
struct RenameCandidate<'a> {
    /// The index in `ChangeSet::files`.
    index: usize,
    base_name: &'a str,
    /// The content hash if the file is binary.
    text: &'a str,
}

impl<'a> RenameCandidate<'a> {
    /// Returns `None` unless the change has exactly one version, and that version is complete and not empty.
    fn from_change(index: usize, change: &'a FileChange) -> Option<Self> {
        let version = change.old.as_ref().xor(change.new.as_ref())?;
        if !version.is_complete || version.size == 0 {
            return None;
        }
        let text = if version.is_binary { version.content_hash.as_ref()? } else { &version.text };
        Some(Self { index, base_name: get_base_name(&change.path), text })
    }
}

/// Returns whether the lines that both texts share make up more than half of the longer text.
fn is_similar(old_text: &str, new_text: &str) -> bool {
    let old_lines: HashSet<&str> = old_text.lines().collect();
    let shared_bytes: usize = new_text.lines().filter(|line| old_lines.contains(line)).map(|line| line.len() + 1).sum();
    shared_bytes * 2 > old_text.len().max(new_text.len())
}

/// Returns, for each of `changes`, the index of the deleted file that it was renamed from. Identical content takes
/// priority over similar content.
fn find_rename_sources(changes: &[FileChange]) -> Vec<Option<usize>> {
    let (deleted_files, added_files): (Vec<_>, Vec<_>) = changes
        .iter()
        .enumerate()
        .filter_map(|(index, change)| RenameCandidate::from_change(index, change))
        .partition(|candidate| changes[candidate.index].new.is_none());
    let mut deleted_by_text: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut deleted_by_name: HashMap<&str, Vec<RenameCandidate>> = HashMap::new();
    for deleted_file in deleted_files.iter().rev() {
        deleted_by_text.entry(deleted_file.text).or_default().push(deleted_file.index);
        deleted_by_name.entry(deleted_file.base_name).or_default().push(*deleted_file);
    }

    let mut source_indices = vec![None; changes.len()];
    let mut is_matched = vec![false; changes.len()];
    for added_file in &added_files {
        if let Some(source_index) = deleted_by_text.get_mut(added_file.text).and_then(Vec::pop) {
            source_indices[added_file.index] = Some(source_index);
            is_matched[source_index] = true;
        }
    }

    let is_pairwise = deleted_files.len() <= MAX_PAIRWISE_DELETED_COUNT && changes.len() <= MAX_PAIRWISE_CHANGE_COUNT;
    let pairwise_candidates = if is_pairwise { &deleted_files[..] } else { &[] };
    for added_file in &added_files {
        if source_indices[added_file.index].is_some() {
            continue;
        }
        let same_name_candidates = deleted_by_name.get(added_file.base_name).into_iter().flatten();
        let source = same_name_candidates
            .filter(|candidate| !is_matched[candidate.index])
            .take(MAX_SAME_NAME_CANDIDATE_COUNT)
            .chain(pairwise_candidates)
            .find(|candidate| !is_matched[candidate.index] && is_similar(candidate.text, added_file.text));
        if let Some(source) = source {
            source_indices[added_file.index] = Some(source.index);
            is_matched[source.index] = true;
        }
    }
    source_indices
}

impl FileChange {
    pub(super) fn new(path: String, old: Option<Rc<FileVersion>>, new: Option<Rc<FileVersion>>) -> Self {
        Self { path, old_path: None, old, new, withheld_reason: None, branch: None }
    }

    /// Returns whether the file was renamed without any change to its content.
    pub(crate) fn is_pure_rename(&self) -> bool {
        let versions = self.old.as_ref().zip(self.new.as_ref());
        self.old_path.is_some() && versions.is_some_and(|(old, new)| old.has_same_content(new, LineEndings::Ignore))
    }
}

impl ChangeSet {
    /// Merges each deleted file with an added file that has identical or similar content into one change.
    pub(super) fn detect_renames(&mut self) {
        for (target_index, source_index) in find_rename_sources(&self.files).into_iter().enumerate() {
            let Some(source_index) = source_index else { continue };
            let source = &mut self.files[source_index];
            let source_path = source.path.clone();
            let source_version = source.old.take();
            let source_withheld_reason = source.withheld_reason;
            let target = &mut self.files[target_index];
            target.old_path = Some(source_path);
            target.old = source_version;
            target.withheld_reason = source_withheld_reason.or(target.withheld_reason);
        }
        self.files.retain(|change| change.old.is_some() || change.new.is_some());
    }
}
