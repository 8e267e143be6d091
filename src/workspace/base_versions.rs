//! The versions that a set of changed files had before they changed. Applied to a later snapshot, they make a
//! comparison include those changes without retaining the earlier snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::change::{BranchBase, ChangeSet, FileChange};
use super::error::WithheldReason;
use super::file_version::FileVersion;
use super::snapshot::Snapshot;

/// The limit on the text that is retained in memory and in storage.
const MAX_TOTAL_TEXT_BYTES: usize = 2 << 20;
const MAX_DISPLACED_FILE_COUNT: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BaseFile {
    /// `None` if the file did not exist.
    pub(super) version: Option<Rc<FileVersion>>,
    /// Retained, because the evidence for it may be absent from later snapshots.
    pub(super) withheld_reason: Option<WithheldReason>,
    /// The content hash of the changed file.
    changed_hash: Option<String>,
}

/// A stored type, as a part of the unapproved work.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BaseVersions {
    /// Keyed by path.
    pub(super) files: BTreeMap<String, BaseFile>,
    pub(super) branches: BTreeSet<BranchBase>,
    /// The entries whose change has left the working tree, as in `git stash`, and may return to it.
    displaced_files: BTreeMap<String, BaseFile>,
    /// The root directories of the trees that contain `files`, which a later snapshot must observe.
    tree_roots: BTreeSet<String>,
}

impl BaseVersions {
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.branches.is_empty()
    }

    /// Yields the path of each file, then the name of each branch.
    pub(crate) fn iter_names(&self) -> impl Iterator<Item = &String> {
        self.files.keys().chain(self.branches.iter().map(|base| &base.ref_name))
    }

    /// Moves each displaced entry back to `files` if `snapshot` has its changed content. Returns whether any moved.
    pub(crate) fn restore_displaced_files(&mut self, snapshot: &Snapshot) -> bool {
        let has_returned = |path: &String, file: &mut BaseFile| {
            snapshot
                .file_copies
                .get(path)
                .is_some_and(|copy| copy.as_ref().is_some_and(|copy| copy.content_hash == file.changed_hash))
        };
        let previous_count = self.files.len();
        self.files.extend(self.displaced_files.extract_if(.., has_returned));
        self.files.len() > previous_count
    }

    /// Returns the entries of `self` that `changes` may be missing. An entry that `changes` shows to be reverted is
    /// retained as displaced.
    pub(crate) fn select_unobserved(&self, changes: &ChangeSet) -> Self {
        let is_unobserved = |path: &str| changes.unobserved.keys().any(|directory| path.starts_with(directory));
        let mut selected = self.clone();
        let changed_paths: BTreeSet<&String> = changes.files.iter().map(|change| &change.path).collect();
        for (path, file) in selected.files.extract_if(.., |path, _| !is_unobserved(path)) {
            if !changed_paths.contains(&path)
                && file.changed_hash.is_some()
                && selected.displaced_files.len() < MAX_DISPLACED_FILE_COUNT
            {
                selected.displaced_files.insert(path, file);
            }
        }
        selected.branches.retain(|base| is_unobserved(&base.directory));
        selected.tree_roots.retain(|directory| is_unobserved(directory));
        selected
    }

    /// Adds the old version of each of `changes`, which lead to `snapshot`.
    pub(crate) fn add_changes<'a>(&mut self, changes: impl Iterator<Item = &'a FileChange>, snapshot: &Snapshot) {
        for FileChange { path, old_path, old, new, withheld_reason, branch } in changes {
            self.tree_roots.extend(snapshot.find_tree_root(path).map(String::from));
            if let Some(base) = branch {
                self.branches.insert(base.clone());
                continue;
            }
            let changed_hash = new.as_ref().and_then(|new| new.content_hash.clone());
            let create_entry =
                |version| BaseFile { version, withheld_reason: *withheld_reason, changed_hash: changed_hash.clone() };
            if old_path.is_some() {
                self.files.insert(path.clone(), create_entry(None));
            }
            self.files.insert(old_path.as_ref().unwrap_or(path).clone(), create_entry(old.clone()));
        }
    }

    /// Adds the new commits of the checked-out branches, so that their changes stay visible after a checkout.
    pub(crate) fn add_head_branches(&mut self, changes: &ChangeSet) {
        self.branches.extend(changes.head_branch_bases.iter().filter(|_| !changes.files.is_empty()).cloned());
    }

    /// Discards the text of the largest versions, until the remainder fits in `MAX_TOTAL_TEXT_BYTES`.
    pub(crate) fn enforce_size_limit(&mut self) {
        let mut versions: Vec<_> = self
            .files
            .values_mut()
            .chain(self.displaced_files.values_mut())
            .filter_map(|file| file.version.as_mut())
            .collect();
        versions.sort_by_key(|version| version.text.len());
        let mut total_bytes = 0;
        for version in versions {
            total_bytes += version.text.len();
            if total_bytes > MAX_TOTAL_TEXT_BYTES {
                *version = Rc::new(version.without_text());
            }
        }
    }

    /// Returns a copy for storage. `redact_text` receives each path and its text, and returns `None` to omit the text.
    pub(crate) fn to_redacted(&self, redact_text: impl Fn(&str, &str) -> Option<String>) -> Self {
        let mut copy = self.clone();
        for (path, file) in copy.files.iter_mut().chain(&mut copy.displaced_files) {
            let Some(version) = &mut file.version else { continue };
            match redact_text(path, &version.text).filter(|_| file.withheld_reason.is_none()) {
                Some(text) => Rc::make_mut(version).text = text,
                None => *version = Rc::new(version.without_text()),
            }
        }
        copy
    }

    /// Returns an argument for `take_snapshot` that makes it examine the files and trees of `self`.
    pub(crate) fn to_seed_snapshot(&self) -> Rc<Snapshot> {
        Rc::new(Snapshot {
            trees: self.tree_roots.iter().map(|directory| (directory.clone(), Default::default())).collect(),
            file_copies: self
                .files
                .keys()
                .chain(self.displaced_files.keys())
                .map(|path| (path.clone(), None))
                .collect(),
            ..Snapshot::default()
        })
    }
}
