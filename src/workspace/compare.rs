//! Computes the net difference between two snapshots, regardless of its cause and of whether it was committed.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::base_versions::BaseVersions;
use super::branches;
use super::change::{ChangeSet, FileChange};
use super::error::{WithheldReason, WorkspaceError};
use super::file_types::{WORKTREES_DIRECTORY, find_artifact_prefix};
use super::file_version::{FileVersion, LineEndings};
use super::git::Branch;
use super::git_history::{self, HeadUpdates};
use super::listing::MAX_FILE_COUNT;
use super::outside::list_outside_changes;
use super::snapshot::{ObservedTree, Snapshot};
use crate::paths::iter_ancestors;
use crate::runtime::Io;

/// The value is `None` if the file does not exist. A path is absent if its version is unknown.
type VersionsByPath<'a> = BTreeMap<&'a str, Option<Rc<FileVersion>>>;

/// Returns the version in `snapshot` of each of `paths`. Committed versions are read with the `Git` instances of
/// `current`, and a repository that cannot be read is added to `changes.unobserved`.
async fn load_versions<'a>(
    io: &Io,
    snapshot: &Snapshot,
    current: &Snapshot,
    paths: &'a BTreeSet<String>,
    changes: &mut ChangeSet,
) -> VersionsByPath<'a> {
    let mut versions = VersionsByPath::new();
    let mut committed_paths_by_tree: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in paths {
        if let Some(file_copy) = snapshot.file_copies.get(path) {
            versions.insert(path, file_copy.clone());
        } else if let Some(directory) = snapshot.find_tree_root(path)
            && snapshot.trees[directory].head_commit.is_some()
        {
            committed_paths_by_tree.entry(directory).or_default().push(path);
        } else {
            versions.insert(path, None);
        }
    }
    for (directory, committed_paths) in committed_paths_by_tree {
        let relative_paths: Vec<&str> = committed_paths.iter().map(|path| &path[directory.len()..]).collect();
        let Some(git) = current.trees.get(directory).and_then(|tree| tree.git.as_ref()) else { continue };
        let Some(head_commit) = &snapshot.trees[directory].head_commit else { continue };
        match git_history::read_file_versions(io, git, head_commit, &relative_paths).await {
            Ok(committed_versions) => {
                let committed_versions = committed_versions.into_iter().map(|version| version.map(Rc::new));
                versions.extend(committed_paths.into_iter().zip(committed_versions));
            }
            Err(error) => {
                changes.unobserved.insert(directory.into(), error);
            }
        }
    }
    versions
}

/// Compares `current` with `baseline`, in which `base_versions` replace the versions of their files.
pub(crate) async fn compare_snapshots(
    io: &Io,
    baseline: &Snapshot,
    base_versions: &BaseVersions,
    current: &Snapshot,
) -> ChangeSet {
    let mut baseline = baseline.clone();
    baseline.file_copies.extend(base_versions.files.iter().map(|(path, file)| (path.clone(), file.version.clone())));
    let mut committed_paths = BTreeSet::new();
    let mut changes = ChangeSet {
        unobserved: baseline.unobserved.clone().into_iter().chain(current.unobserved.clone()).collect(),
        ..ChangeSet::default()
    };
    let mut paths: BTreeSet<String> = baseline.file_copies.keys().chain(current.file_copies.keys()).cloned().collect();
    for (directory, _) in baseline.trees.iter().filter(|(_, tree)| tree.head_commit.is_some()) {
        if current.trees.get(directory).is_none_or(|tree| tree.git.is_none()) {
            changes.unobserved.entry(directory.clone()).or_insert(WorkspaceError::RepositoryRemoved);
        }
    }
    for (directory, ObservedTree { git, head_commit, .. }) in &current.trees {
        let Some(git) = git else { continue };
        if !baseline.observes_path(directory) {
            continue;
        }
        let mut base_commit = baseline.trees.get(directory).and_then(|tree| tree.head_commit.clone());
        // The initial content of a new clone or worktree does not count as a change.
        if !baseline.has_tree(directory)
            && let Some(head_commit) = head_commit
            && let Some(checkout_base) = git_history::find_checkout_base(io, git, head_commit).await
        {
            changes
                .directory_annotations
                .insert(directory.clone(), "a new checkout, only what changed since it was made is shown");
            base_commit = Some(checkout_base);
            baseline.trees.insert(
                directory.clone(),
                ObservedTree { git: None, head_commit: base_commit.clone(), ..ObservedTree::default() },
            );
        }
        if base_commit != *head_commit
            && let Some(old_commit) = &base_commit
            && let Some(old_tree) = baseline.trees.get_mut(directory)
        {
            let HeadUpdates { adopted_commit, has_other_update } =
                git_history::classify_head_updates(io, git, old_commit, &old_tree.branches).await;
            if adopted_commit.is_some() {
                let note = "a pull or a checkout brought in existing commits, whose changes are not shown";
                changes.directory_annotations.insert(directory.clone(), note);
                old_tree.head_commit.clone_from(&adopted_commit);
                base_commit = adopted_commit;
            }
            if has_other_update {
                let note = "a checkout, merge, pull, rebase or reset brought in some of the changes";
                changes.directory_annotations.insert(directory.clone(), note);
            }
        }
        match git_history::list_changed_paths(io, git, base_commit.as_deref(), head_commit.as_deref()).await {
            Ok(changed_paths) if changed_paths.len() <= MAX_FILE_COUNT => {
                committed_paths.extend(changed_paths.iter().map(|path| format!("{directory}{path}")));
            }
            Ok(_) => {
                changes.unobserved.insert(directory.clone(), WorkspaceError::TooManyCommittedFiles);
            }
            Err(error) => {
                changes.unobserved.insert(directory.clone(), error);
            }
        }
    }
    paths.extend(committed_paths.iter().cloned());
    let was_ignored = |path: &&String| iter_ancestors(path).any(|ancestor| baseline.ignored_paths.contains(ancestor));
    changes.newly_committed_paths.extend(committed_paths.iter().filter(was_ignored).cloned());
    // A file that is ignored in either snapshot is excluded, even if the ignore rules have changed since.
    paths.retain(|path| baseline.observes_path(path) && current.observes_path(path));
    let mut old_versions = load_versions(io, &baseline, current, &paths, &mut changes).await;
    for (path, new) in load_versions(io, current, current, &paths, &mut changes).await {
        let Some(old) = old_versions.remove(path) else { continue };
        let is_unchanged = match (&old, &new) {
            (None, None) => true,
            (Some(old), Some(new)) => {
                let may_be_converted = new.is_from_disk() && !current.modified_paths.contains(path);
                old.has_same_content(new, if may_be_converted { LineEndings::Ignore } else { LineEndings::Compare })
            }
            _ => false,
        };
        if !is_unchanged {
            let withheld_reason = base_versions.files.get(path).and_then(|file| file.withheld_reason);
            changes.files.push(FileChange { withheld_reason, ..FileChange::new(path.into(), old, new) });
        } else if committed_paths.contains(path) && baseline.file_copies.contains_key(path) {
            changes.newly_committed_paths.push(path.into());
        }
    }
    withhold_filtered_files(io, current, &mut changes).await;
    convert_committed_line_endings(io, current, &mut changes).await;
    changes.detect_renames();
    withhold_possibly_ignored_files(&baseline, current, &mut changes);
    add_branch_changes(io, &baseline, base_versions, current, &mut changes).await;
    add_outside_paths(io, &baseline, current, &mut changes).await;
    changes
}

/// Adds the changes that were committed to a branch, unless `baseline` or the working tree has the same content.
async fn add_branch_changes(
    io: &Io,
    baseline: &Snapshot,
    base_versions: &BaseVersions,
    current: &Snapshot,
    changes: &mut ChangeSet,
) {
    let mut working_versions = current.file_copies.clone();
    working_versions.extend(changes.files.iter().map(|change| (change.path.clone(), change.new.clone())));
    let is_known = |change: &FileChange| {
        [&baseline.file_copies, &working_versions].iter().any(|versions| {
            match (versions.get(&change.path), &change.new) {
                (Some(Some(known)), Some(new)) => known.has_same_content(new, LineEndings::Ignore),
                (Some(None), None) => true,
                _ => false,
            }
        })
    };
    let mut visited_branches = BTreeSet::new();
    for (directory, tree) in &current.trees {
        let old_tree = baseline.trees.get(directory).filter(|old_tree| old_tree.git.is_some());
        let Some((git, old_tree)) = tree.git.as_ref().zip(old_tree) else { continue };
        // A worktree has its own author if it existed before or the host created it, and its own diff if it is observed.
        let is_in_other_tree = |ref_name: &String, Branch { worktree_path, is_head, .. }: &Branch| {
            let is_observed =
                |root: &String| !root.is_empty() && format!("{worktree_path}/").ends_with(&format!("/{root}"));
            let has_same_worktree =
                old_tree.branches.get(ref_name).is_some_and(|old| old.worktree_path == *worktree_path);
            !is_head
                && !worktree_path.is_empty()
                && (has_same_worktree
                    || worktree_path.contains(WORKTREES_DIRECTORY)
                    || current.trees.keys().any(is_observed))
        };
        let candidates = tree.branches.iter().filter(|(ref_name, branch)| {
            !is_in_other_tree(ref_name, branch) && visited_branches.insert((*ref_name, &branch.tip_commit))
        });
        let mut bases = branches::find_advanced_branches(io, git, directory, &old_tree.branches, candidates).await;
        for earlier_base in base_versions.branches.iter().filter(|base| base.directory == *directory) {
            bases.retain(|base| base.ref_name != earlier_base.ref_name);
            bases.push(earlier_base.clone());
        }
        for base in bases {
            match branches::list_branch_changes(io, git, &base, &tree.branches, &current.modified_paths).await {
                Ok(branch_changes) => {
                    changes.files.extend(branch_changes.into_iter().filter(|change| !is_known(change)))
                }
                Err(error) => drop(changes.unobserved.insert(directory.clone(), error)),
            }
            if tree.branches.get(&base.ref_name).is_some_and(|branch| branch.is_head) {
                changes.head_branch_bases.push(base);
            }
        }
    }
}

async fn add_outside_paths(io: &Io, baseline: &Snapshot, current: &Snapshot, changes: &mut ChangeSet) {
    let Some((old_tree, new_tree)) = baseline.trees.get("").zip(current.trees.get("")) else { return };
    let Some(git) = new_tree.git.as_ref().filter(|git| !git.prefix.is_empty()) else { return };
    let commits = old_tree.head_commit.as_deref().zip(new_tree.head_commit.as_deref());
    match list_outside_changes(io, git, (&baseline.outside_files, &current.outside_files), commits).await {
        Ok(paths) => changes.outside_paths = paths,
        Err(error) => drop(changes.unobserved.insert("../".into(), error)),
    }
}

/// Gives each committed old version the CRLF line endings that it had in the working tree, if git converts them.
async fn convert_committed_line_endings(io: &Io, current: &Snapshot, changes: &mut ChangeSet) {
    for (directory, tree) in &current.trees {
        let Some(git) = &tree.git else { continue };
        let may_be_converted = |change: &&mut FileChange| {
            change.old.as_ref().is_some_and(|old| !old.is_from_disk() && !old.text.contains("\r\n"))
                && change.new.as_ref().is_some_and(|new| new.text.contains("\r\n"))
                && current.find_tree_root(&change.path) == Some(directory)
        };
        let candidates: Vec<&mut FileChange> = changes.files.iter_mut().filter(may_be_converted).collect();
        if candidates.is_empty() {
            continue;
        }
        let relative_paths: Vec<&str> = candidates.iter().map(|change| &change.path[directory.len()..]).collect();
        let conversions = git_history::detect_conversions(io, git, &relative_paths).await.unwrap_or_default();
        for (change, is_converted) in candidates.into_iter().zip(conversions) {
            if is_converted && let Some(old) = change.old.as_mut().map(Rc::make_mut) {
                old.text = old.text.replace('\n', "\r\n");
            }
        }
    }
}

/// Withholds each added file that may predate `baseline`, if an ignored path has disappeared since `baseline`. Such a
/// file was moved, possibly from the ignored path.
fn withhold_possibly_ignored_files(baseline: &Snapshot, current: &Snapshot, changes: &mut ChangeSet) {
    let has_disappeared = |path: &String| find_artifact_prefix(path).is_none() && !current.ignored_paths.contains(path);
    if !baseline.ignored_paths.iter().any(has_disappeared) {
        return;
    }
    for change in &mut changes.files {
        if change.old.is_none()
            && let Some(new) = &change.new
            && (!new.is_from_disk() || new.modified_at_ms < baseline.timestamp_ms)
        {
            change.withheld_reason = Some(WithheldReason::PossiblyIgnored);
        }
    }
}

/// Withholds each changed file that has a git filter. With filters disabled, git detects only that such a file was
/// written, and the filter may encrypt its content.
async fn withhold_filtered_files(io: &Io, current: &Snapshot, changes: &mut ChangeSet) {
    for (directory, tree) in &current.trees {
        let Some(git) = tree.git.as_ref().filter(|git| git.has_filters) else { continue };
        let tree_changes: Vec<&mut FileChange> =
            changes.files.iter_mut().filter(|change| current.find_tree_root(&change.path) == Some(directory)).collect();
        if tree_changes.is_empty() {
            continue;
        }
        let relative_paths: Vec<&str> = tree_changes.iter().map(|change| &change.path[directory.len()..]).collect();
        let filtered_paths = git_history::list_filtered_paths(io, git, &relative_paths).await;
        for change in tree_changes {
            let may_be_filtered = match &filtered_paths {
                Ok(paths) => paths.iter().any(|path| *path == change.path[directory.len()..]),
                Err(_) => true,
            };
            if may_be_filtered {
                change.withheld_reason = Some(WithheldReason::GitFilter);
            }
        }
    }
}
