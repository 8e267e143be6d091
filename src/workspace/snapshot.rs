//! The state of the workspace at one point in time: the HEAD commit of each repository, and an in-memory copy of every
//! modified or untracked file. Taking a snapshot runs `git status` and writes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::error::WorkspaceError;
use super::file_version::{FileVersion, PlannedRead, plan_reads};
use super::files::WorkspaceRoot;
use super::git::{Branches, Git, GitProgram};
use super::git_history;
use super::listing::{Listing, read_git_status};
use super::outside::{OutsideFiles, hash_outside_files};
use super::walk::walk_directory;
use crate::paths::iter_ancestors;
use crate::protocol::{FileStat, HostError};
use crate::runtime::Io;

const MAX_REPOSITORY_COUNT: usize = 24;
/// Files are copied in batches of approximately this size, so that no single request blocks the host for long.
const TARGET_BATCH_BYTES: usize = 1 << 20;

/// An observed directory tree: a git repository, or a plain directory if `git` is `None`.
#[derive(Clone, Default)]
pub(super) struct ObservedTree {
    pub(super) git: Option<Git>,
    pub(super) head_commit: Option<String>,
    pub(super) branches: Branches,
}

/// All paths are relative to the workspace. A directory path ends in `/`, except the workspace root, which is `""`.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    /// Keyed by the tree's root directory.
    pub(super) trees: BTreeMap<String, ObservedTree>,
    /// Keyed by path. The value is `None` for a deleted file.
    pub(super) file_copies: BTreeMap<String, Option<Rc<FileVersion>>>,
    /// The paths in `file_copies` that git tracks and reports as modified.
    pub(super) modified_paths: BTreeSet<String>,
    pub(super) ignored_paths: BTreeSet<String>,
    pub(super) outside_files: OutsideFiles,
    /// Milliseconds since the Unix epoch.
    pub(super) timestamp_ms: f64,
    /// The directories whose content is unknown, each with the reason.
    pub(crate) unobserved: BTreeMap<String, WorkspaceError>,
}

impl Snapshot {
    /// Returns a snapshot in which the entire workspace is unobserved because of `reason`.
    pub(crate) fn new_unobserved(reason: WorkspaceError) -> Self {
        Self { unobserved: [(String::new(), reason)].into(), ..Self::default() }
    }

    pub(crate) fn is_fully_unobserved(&self) -> bool {
        self.trees.is_empty()
    }

    pub(crate) fn has_tree(&self, directory: &str) -> bool {
        self.trees.contains_key(directory)
    }

    pub(crate) fn has_copy(&self, path: &str) -> bool {
        self.file_copies.get(path).is_some_and(Option::is_some)
    }

    /// Returns the content hash of the copy of `path`, if there is one and it is complete.
    pub(crate) fn get_content_hash(&self, path: &str) -> Option<&str> {
        self.file_copies.get(path)?.as_ref()?.content_hash.as_deref()
    }

    pub(crate) fn is_clean(&self) -> bool {
        self.file_copies.is_empty()
    }

    /// Returns the root directory of the innermost tree that contains `path`, or `None` if `path` is ignored,
    /// unobserved or outside the workspace.
    pub(super) fn find_tree_root<'a>(&self, path: &'a str) -> Option<&'a str> {
        // `path` is a literal file name, which may start with `$`, `%` or `~`.
        if path.starts_with('/') || path.get(1..3) == Some(":/") || path.split('/').next() == Some("..") {
            return None;
        }
        let is_classified = |ancestor: &&str| {
            self.has_tree(ancestor) || self.ignored_paths.contains(*ancestor) || self.unobserved.contains_key(*ancestor)
        };
        iter_ancestors(path).find(is_classified).filter(|ancestor| self.has_tree(ancestor))
    }

    /// Returns whether a comparison with this snapshot can detect a change to `path`.
    pub(crate) fn observes_path(&self, path: &str) -> bool {
        self.find_tree_root(path).is_some()
    }

    /// Adds the trees of `later_snapshot` that this snapshot does not observe.
    pub(crate) fn add_missing_trees(&mut self, later_snapshot: &Self) {
        let is_newly_observed = |path: &str| !self.observes_path(path) && later_snapshot.observes_path(path);
        let new_trees: Vec<_> =
            later_snapshot.trees.clone().into_iter().filter(|(directory, _)| is_newly_observed(directory)).collect();
        let is_in_new_tree = |path: &str| new_trees.iter().any(|(directory, _)| path.starts_with(directory));
        self.file_copies
            .extend(later_snapshot.file_copies.clone().into_iter().filter(|(path, _)| is_in_new_tree(path)));
        self.modified_paths.extend(later_snapshot.modified_paths.iter().filter(|path| is_in_new_tree(path)).cloned());
        self.ignored_paths.extend(later_snapshot.ignored_paths.iter().filter(|path| is_in_new_tree(path)).cloned());
        self.unobserved
            .extend(later_snapshot.unobserved.clone().into_iter().filter(|(directory, _)| is_in_new_tree(directory)));
        self.trees.extend(new_trees);
    }

    /// Yields the paths of modified and untracked files, then those of ignored files and directories.
    pub(crate) fn iter_uncommitted_paths(&self) -> impl Iterator<Item = &String> {
        self.file_copies.keys().chain(&self.ignored_paths)
    }

    /// Returns the paths that git tracks in all repositories. The path of a gitlink (a nested repository) ends in `/`.
    pub(crate) async fn list_tracked_paths(&self, io: &Io) -> Vec<String> {
        let mut paths = Vec::new();
        for (directory, tree) in &self.trees {
            let Some(git) = &tree.git else { continue };
            let tracked_paths = git_history::list_tracked_paths(io, git).await;
            paths.extend(tracked_paths.iter().map(|path| format!("{directory}{path}")));
        }
        paths
    }

    /// Adds the tree at `directory`, with the modified, ignored and unobserved paths of its `listing`.
    fn add_tree(&mut self, directory: &str, git: Option<Git>, listing: Listing) -> PendingPaths {
        if listing.unobserved.iter().all(|(unobserved_directory, _)| unobserved_directory != directory) {
            self.trees.insert(
                directory.into(),
                ObservedTree { git, head_commit: listing.head_commit, branches: listing.branches },
            );
        }
        self.modified_paths.extend(listing.modified_paths);
        self.ignored_paths.extend(listing.ignored_paths);
        self.unobserved.extend(listing.unobserved);
        PendingPaths { file_paths: listing.file_paths, nested_repositories: listing.nested_repositories }
    }

    /// Copies the files at `paths`. A copy in `earlier_snapshots` is reused if its change token is still current.
    async fn copy_files(
        &mut self,
        io: &Io,
        paths: Vec<String>,
        earlier_snapshots: &[Rc<Self>],
    ) -> Result<(), HostError> {
        let stats = if paths.is_empty() { Vec::new() } else { io.stat_files(paths.clone()).await? };
        let mut unread_paths = Vec::new();
        let mut unread_versions = Vec::new();
        for (path, stat) in paths.into_iter().zip(stats) {
            let Some(FileStat { size, fingerprint: change_token, modified_at_ms, is_symlink }) = stat else {
                self.file_copies.insert(path, None);
                continue;
            };
            let cached_version = earlier_snapshots
                .iter()
                .filter_map(|snapshot| snapshot.file_copies.get(&path)?.as_ref())
                .find(|version| version.change_token.as_ref() == Some(&change_token));
            if let Some(version) = cached_version {
                self.file_copies.insert(path, Some(version.clone()));
            } else {
                unread_paths.push(path);
                unread_versions.push(FileVersion {
                    size: size as u64,
                    change_token: Some(change_token),
                    modified_at_ms,
                    is_symlink,
                    ..FileVersion::default()
                });
            }
        }
        let mut pending_reads = plan_reads(unread_versions.iter().map(|version| version.size).enumerate());
        while !pending_reads.is_empty() {
            let batch = take_next_batch(&mut pending_reads);
            let requests = batch.iter().map(|read| (unread_paths[read.file_index].clone(), read.byte_count)).collect();
            for (bytes, read) in io.read_byte_prefixes(requests).await?.into_iter().zip(batch) {
                if let Some(bytes) = bytes {
                    unread_versions[read.file_index].set_content(&bytes);
                }
            }
        }
        let new_copies = unread_versions.into_iter().map(|version| Some(Rc::new(version)));
        self.file_copies.extend(unread_paths.into_iter().zip(new_copies));
        Ok(())
    }
}

/// The files of a tree that remain to be copied, and its nested repositories, which remain to be listed.
struct PendingPaths {
    file_paths: Vec<String>,
    nested_repositories: Vec<String>,
}

struct PendingDirectory {
    path: String,
    /// Whether the listing of an enclosing tree reported the directory as a repository.
    is_nested_repository: bool,
}

/// Removes and returns the shortest prefix of `pending_reads` that reaches `TARGET_BATCH_BYTES`, or all of them.
fn take_next_batch(pending_reads: &mut Vec<PlannedRead>) -> Vec<PlannedRead> {
    let mut batch_bytes = 0;
    let mut read_count = 0;
    while read_count < pending_reads.len() && batch_bytes < TARGET_BATCH_BYTES {
        batch_bytes += pending_reads[read_count].byte_count;
        read_count += 1;
    }
    pending_reads.drain(..read_count).collect()
}

/// Takes a snapshot of the workspace. `root_git` is the result of opening git at the workspace root, if that is still
/// current. `working_directory` is observed even if its enclosing tree is not. Every tree and file copy in
/// `earlier_snapshots` is checked again.
pub(crate) async fn take_snapshot(
    (io, root, git_program): (&Io, &WorkspaceRoot, &GitProgram),
    mut root_git: Option<Result<Git, WorkspaceError>>,
    working_directory: &str,
    earlier_snapshots: &[Rc<Snapshot>],
) -> Snapshot {
    let mut snapshot = Snapshot { timestamp_ms: io.now_ms.get(), ..Snapshot::default() };
    let mut file_paths: BTreeSet<String> =
        earlier_snapshots.iter().flat_map(|snapshot| snapshot.file_copies.keys().cloned()).collect();
    let earlier_tree_roots =
        earlier_snapshots.iter().flat_map(|snapshot| snapshot.trees.keys().rev().map(String::as_str));
    // The stack is ordered so that outer directories are popped first.
    let mut directory_stack: Vec<PendingDirectory> = [working_directory]
        .into_iter()
        .chain(earlier_tree_roots)
        .chain([""])
        .map(|path| PendingDirectory { path: path.into(), is_nested_repository: false })
        .collect();
    let mut visited_directories = BTreeSet::new();
    while let Some(PendingDirectory { path: directory, is_nested_repository }) = directory_stack.pop() {
        if (!is_nested_repository && snapshot.observes_path(&directory))
            || !visited_directories.insert(directory.clone())
        {
            continue;
        }
        if visited_directories.len() > MAX_REPOSITORY_COUNT {
            snapshot.unobserved.insert(directory, WorkspaceError::TooManyRepositories);
            continue;
        }
        let git = match root_git.take() {
            Some(git) => git,
            None => git_program.open_repository(io, root, &directory).await,
        };
        let is_ignored = || iter_ancestors(&directory).any(|ancestor| snapshot.ignored_paths.contains(ancestor));
        let git_listing = match &git {
            // The repository root may be an unvisited ancestor of `directory`, as in a worktree that git ignores.
            Ok(git) if !directory.is_empty() && !git.prefix.is_empty() => {
                if let Some(repository_root) = directory.strip_suffix(&git.prefix) {
                    directory_stack
                        .push(PendingDirectory { path: repository_root.into(), is_nested_repository: false });
                }
                continue;
            }
            Ok(git) => read_git_status(io, git, &directory)
                .await
                .unwrap_or_else(|error| Some(Listing::new_unobserved(&directory, error))),
            Err(_) if !is_nested_repository && is_ignored() => continue,
            Err(_) => None,
        };
        let pending_paths = match git_listing {
            Some(listing) => snapshot.add_tree(&directory, git.ok(), listing),
            None => {
                let listing = walk_directory(io, &directory)
                    .await
                    .unwrap_or_else(|_| Listing::new_unobserved(&directory, WorkspaceError::FilesUnreadable));
                snapshot.add_tree(&directory, None, listing)
            }
        };
        file_paths.extend(pending_paths.file_paths);
        for path in pending_paths.nested_repositories {
            directory_stack.push(PendingDirectory { path, is_nested_repository: true });
        }
    }
    if let Some(git) = snapshot.trees.get("").and_then(|tree| tree.git.as_ref()).filter(|git| !git.prefix.is_empty()) {
        let earlier_paths = earlier_snapshots.iter().flat_map(|snapshot| snapshot.outside_files.keys().cloned());
        match hash_outside_files(io, git, earlier_paths.collect()).await {
            Ok(files) => snapshot.outside_files = files,
            Err(error) => drop(snapshot.unobserved.insert("../".into(), error)),
        }
    }
    let observed_paths = file_paths.into_iter().filter(|path| snapshot.observes_path(path)).collect();
    match snapshot.copy_files(io, observed_paths, earlier_snapshots).await {
        Ok(()) => snapshot,
        Err(_) => Snapshot::new_unobserved(WorkspaceError::FilesUnreadable),
    }
}
