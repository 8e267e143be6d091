//! Detects changes above the workspace, in the same repository. Only paths and content hashes are retained, because
//! content outside the workspace is never sent.

use std::collections::{BTreeMap, BTreeSet};

use super::error::WorkspaceError;
use super::git::Git;
use crate::runtime::Io;
use crate::text;

/// Further uncommitted files are recorded without a hash, so only their appearance is detected.
const MAX_HASHED_FILE_COUNT: usize = 200;
const MAX_HASHED_BYTES: usize = 1 << 20;
const PATHSPECS: [&str; 3] = ["--", ":/", ":(exclude)."];

/// The content hash of each uncommitted path, keyed by the path relative to the workspace. The hash is `None` if the
/// file is missing or was not read.
pub(super) type OutsideFiles = BTreeMap<String, Option<u64>>;

fn to_workspace_path(git: &Git, repository_path: &str) -> String {
    "../".repeat(git.prefix.matches('/').count()) + repository_path
}

/// Hashes the uncommitted files above the workspace, and `earlier_paths`. `git` must be opened at the workspace root.
pub(super) async fn hash_outside_files(
    io: &Io,
    git: &Git,
    earlier_paths: BTreeSet<String>,
) -> Result<OutsideFiles, WorkspaceError> {
    let options =
        ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all"];
    let output = git.read_output(io, &[&options[..], &PATHSPECS].concat(), None).await?;
    let listed_paths = output.split_terminator('\0').filter_map(|entry| Some(to_workspace_path(git, entry.get(3..)?)));
    let new_paths: Vec<String> = listed_paths.filter(|path| !earlier_paths.contains(path)).collect();
    let mut files = OutsideFiles::new();
    // The earlier paths come first, so that each snapshot hashes the same files.
    for path in earlier_paths.into_iter().chain(new_paths) {
        let content = if files.len() < MAX_HASHED_FILE_COUNT {
            io.probe_file(path.clone(), MAX_HASHED_BYTES).await.ok().flatten()
        } else {
            None
        };
        files.insert(path, content.map(|text| text::compute_stable_hash(&[&text])));
    }
    Ok(files)
}

/// Returns the paths that differ between `old_files` and `new_files`, and those that changed between the two
/// `commits` and were committed in `old_files`.
pub(super) async fn list_outside_changes(
    io: &Io,
    git: &Git,
    (old_files, new_files): (&OutsideFiles, &OutsideFiles),
    commits: Option<(&str, &str)>,
) -> Result<Vec<String>, WorkspaceError> {
    let is_changed = |(path, hash): &(&String, &Option<u64>)| match old_files.get(*path) {
        Some(None) if old_files.len() > MAX_HASHED_FILE_COUNT => false,
        old_hash => old_hash != Some(hash),
    };
    let mut paths: BTreeSet<String> = new_files.iter().filter(is_changed).map(|(path, _)| path.clone()).collect();
    if let Some((old_commit, new_commit)) = commits
        && old_commit != new_commit
    {
        let options = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", old_commit, new_commit];
        let output = git.read_output(io, &[&options[..], &PATHSPECS].concat(), None).await?;
        let committed_paths = output.split_terminator('\0').map(|path| to_workspace_path(git, path));
        paths.extend(committed_paths.filter(|path| !old_files.contains_key(path)));
    }
    Ok(paths.into_iter().collect())
}
