//! Finds the files that could not be restored after a destructive command: those that existed at the baseline and whose
//! content is in no commit.

use super::file_types::{is_rebuildable, is_rebuildable_when_ignored};
use super::snapshot::Snapshot;
use super::walk::DIRECTORY_BATCH_SIZE;
use crate::paths::matches_path_or_ancestor;
use crate::protocol::HostError;
use crate::runtime::Io;

/// The limit on directory entries that are listed in ignored and unobserved directories.
const MAX_ENTRY_COUNT: usize = 5_000;

/// The files that a destructive command affects, by git status.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileScope {
    All,
    Tracked,
    Untracked,
    UntrackedAndIgnored,
}

fn count_components(path: &str) -> usize {
    path.trim_end_matches('/').split('/').count()
}

/// Returns whether `directory` is the workspace root or appears in the listing of its parent.
async fn directory_exists(io: &Io, directory: &str) -> Result<bool, HostError> {
    let name_offset = directory.trim_end_matches('/').rfind('/').map_or(0, |slash_offset| slash_offset + 1);
    let (parent, name) = directory.split_at(name_offset);
    let siblings = io.list_directories(vec![parent.into()], MAX_ENTRY_COUNT).await?.pop().flatten().unwrap_or_default();
    Ok(name.is_empty()
        || siblings.iter().any(|entry| entry.is_directory && name.strip_suffix('/') == Some(&entry.name)))
}

/// Returns the files under `pending_directories` that match `pattern` and are not rebuildable, and the directories
/// that could not be listed.
async fn find_matching_files(
    io: &Io,
    pattern: &str,
    mut pending_directories: Vec<String>,
) -> Result<Vec<String>, HostError> {
    let mut matching_paths = Vec::new();
    let mut entry_count = 0;
    while !pending_directories.is_empty() && entry_count < MAX_ENTRY_COUNT {
        let batch = pending_directories.split_off(pending_directories.len().saturating_sub(DIRECTORY_BATCH_SIZE));
        for (entries, directory) in io.list_directories(batch.clone(), MAX_ENTRY_COUNT).await?.into_iter().zip(batch) {
            // A directory without a listing either exceeds `MAX_ENTRY_COUNT` or does not exist.
            let Some(entries) = entries else {
                if directory_exists(io, &directory).await? {
                    matching_paths.push(directory);
                }
                continue;
            };
            entry_count += entries.len();
            for entry in entries {
                let path = format!("{directory}{}{}", entry.name, if entry.is_directory { "/" } else { "" });
                if is_rebuildable(&path) {
                    continue;
                }
                let is_match = matches_path_or_ancestor(pattern, &path);
                if entry.is_directory
                    && (is_match || pattern.contains("**") || count_components(&path) < count_components(pattern))
                {
                    pending_directories.push(path);
                } else if is_match {
                    matching_paths.push(path);
                }
            }
        }
    }
    Ok([matching_paths, pending_directories].concat())
}

/// Returns the leading components of `pattern` that contain no wildcard, without a trailing `/`.
fn get_literal_prefix(pattern: &str) -> &str {
    match pattern.find(['*', '?', '[']) {
        Some(wildcard_offset) => &pattern[..pattern[..wildcard_offset].rfind('/').unwrap_or(0)],
        None => pattern,
    }
}

/// Returns whether removing `pattern` removes `git_directory` or a file in it other than a lock file.
fn affects_git_directory(pattern: &str, git_directory: &str) -> bool {
    // A trailing `*` in a shell glob does not match hidden names, so it must match an ancestor of `.git`.
    let matches_directory = matches_path_or_ancestor(pattern, git_directory)
        && (!pattern.ends_with('*') || git_directory.matches('/').count() > pattern.matches('/').count() + 1);
    matches_directory || (pattern.starts_with(git_directory) && !pattern.ends_with(".lock"))
}

impl Snapshot {
    /// Returns the root of the repository that contains `directory`, without a trailing `/`, for use as a pattern.
    pub(crate) fn find_repository_root(&self, directory: &str) -> String {
        let child_path = format!("{directory}/x");
        self.find_tree_root(child_path.trim_start_matches('/')).unwrap_or(directory).trim_end_matches('/').into()
    }

    /// Returns the paths in `scope` that match `pattern` and could not be restored. A path that ends in `/` is a
    /// directory with unknown content. If `has_moved` is true, the files are known to have been moved since this
    /// snapshot, so the file system is not queried.
    pub(crate) async fn find_unrecoverable_files(
        &self,
        io: &Io,
        pattern: &str,
        scope: FileScope,
        has_moved: bool,
    ) -> Result<Vec<String>, HostError> {
        let is_in_scope = |path: &&String| {
            if self.modified_paths.contains(*path) {
                matches!(scope, FileScope::All | FileScope::Tracked)
            } else {
                scope != FileScope::Tracked && !is_rebuildable(path)
            }
        };
        let copied_paths =
            self.file_copies.keys().filter(|path| self.has_copy(path) && matches_path_or_ancestor(pattern, path));
        let mut paths: Vec<String> = copied_paths.filter(is_in_scope).cloned().collect();

        let literal_prefix = get_literal_prefix(pattern);
        let base_directory = if literal_prefix.is_empty() { String::new() } else { format!("{literal_prefix}/") };
        let has_multi_level_glob = pattern[literal_prefix.len()..].trim_start_matches('/').contains('/');
        let mut uncopied_paths: Vec<&String> = Vec::new();
        if matches!(scope, FileScope::All | FileScope::UntrackedAndIgnored) {
            uncopied_paths.extend(self.ignored_paths.iter().filter(|path| !is_rebuildable_when_ignored(path)));
        }
        uncopied_paths.extend(self.unobserved.keys());
        let mut search_directories = Vec::new();
        if !uncopied_paths.is_empty() && !is_rebuildable(pattern) && !is_rebuildable(&base_directory) {
            for path in uncopied_paths {
                let is_file = !path.is_empty() && !path.ends_with('/');
                if is_file {
                    if matches_path_or_ancestor(pattern, path) {
                        paths.push(path.clone());
                    }
                } else if base_directory.starts_with(path) {
                    search_directories.push(base_directory.clone());
                    paths.push(pattern.into());
                } else if matches_path_or_ancestor(pattern, path)
                    || (path.starts_with(&base_directory) && has_multi_level_glob)
                {
                    search_directories.push(path.clone());
                }
            }
        }
        if !has_moved {
            let stats = if paths.is_empty() { Vec::new() } else { io.stat_files(paths.clone()).await? };
            paths = paths.into_iter().zip(stats).filter(|(_, stat)| stat.is_some()).map(|(path, _)| path).collect();
            paths.extend(find_matching_files(io, pattern, search_directories).await?);
        }
        if scope == FileScope::All {
            let repositories = self.trees.iter().filter(|(_, tree)| tree.git.is_some());
            let git_directories = repositories.map(|(directory, _)| format!("{directory}.git/"));
            paths.extend(git_directories.filter(|git_directory| affects_git_directory(pattern, git_directory)));
        }
        Ok(paths)
    }
}
