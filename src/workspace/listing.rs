//! Lists the files of a directory tree that a snapshot must copy, because no commit contains their content.

use std::collections::BTreeMap;

use futures_lite::future::zip;

use super::error::WorkspaceError;
use super::file_types::{CACHE_MARKER_FILE_NAMES, find_artifact_prefix};
use super::git::{Branches, Git, RepositoryState};
use crate::paths::get_base_name;
use crate::regexes::pattern;
use crate::runtime::Io;
use crate::text::is_in_word_list;

/// The limit, per tree, on files outside git, on uncommitted files, and on files changed between two commits.
pub(super) const MAX_FILE_COUNT: usize = 5_000;
/// The maximum number of subdirectories that are excluded to satisfy `MAX_FILE_COUNT`.
const MAX_EXCLUDED_DIRECTORY_COUNT: usize = 8;
const MAX_UNEXAMINED_FILE_COUNT: usize = 1_000;
const MAX_GITMODULES_BYTES: usize = 64 << 10;

/// All paths are relative to the workspace. A directory path ends in `/`.
#[derive(Default)]
pub(super) struct Listing {
    pub(super) file_paths: Vec<String>,
    /// The subset of `file_paths` that git tracks and reports as modified.
    pub(super) modified_paths: Vec<String>,
    /// The files and directories that are excluded from the snapshot.
    pub(super) ignored_paths: Vec<String>,
    pub(super) nested_repositories: Vec<String>,
    /// The directories that could not be listed, each with the reason.
    pub(super) unobserved: Vec<(String, WorkspaceError)>,
    /// The commit that contains the content of every unlisted file.
    pub(super) head_commit: Option<String>,
    pub(super) branches: Branches,
}

impl Listing {
    pub(super) fn new_unobserved(directory: &str, reason: WorkspaceError) -> Self {
        Self { unobserved: vec![(directory.into(), reason)], ..Self::default() }
    }

    /// Ignores each subdirectory of `root_directory` that has a new cache marker and no modified tracked file.
    fn exclude_marked_directories(&mut self, root_directory: &str) {
        let get_marked_directory = |path: &String| {
            let name = get_base_name(path);
            let directory = &path[..path.len() - name.len()];
            let is_marker = is_in_word_list(name, CACHE_MARKER_FILE_NAMES);
            (is_marker && directory != root_directory).then(|| directory.to_owned())
        };
        let mut directories: Vec<String> = self.file_paths.iter().filter_map(get_marked_directory).collect();
        directories.retain(|directory| !self.modified_paths.iter().any(|path| path.starts_with(directory)));
        self.file_paths.retain(|path| !directories.iter().any(|directory| path.starts_with(directory)));
        self.ignored_paths.extend(directories);
    }

    /// Marks the subdirectories of `directory` with the most files as unobserved until at most `MAX_FILE_COUNT` files
    /// remain, so that one large data directory does not hide the changes in the others.
    fn enforce_file_limit(mut self, directory: &str) -> Self {
        while self.file_paths.len() > MAX_FILE_COUNT {
            let mut file_counts: BTreeMap<&str, usize> = BTreeMap::new();
            for path in &self.file_paths {
                let subdirectory_length = path[directory.len()..].find('/').map_or(0, |slash_offset| slash_offset + 1);
                *file_counts.entry(&path[..directory.len() + subdirectory_length]).or_default() += 1;
            }
            let largest_directory =
                file_counts.into_iter().max_by_key(|(_, count)| *count).map_or(directory, |(path, _)| path).to_owned();
            if largest_directory == directory || self.unobserved.len() == MAX_EXCLUDED_DIRECTORY_COUNT {
                return Self::new_unobserved(directory, WorkspaceError::TooManyFiles);
            }
            self.file_paths.retain(|path| !path.starts_with(&largest_directory));
            self.unobserved.push((largest_directory, WorkspaceError::TooManyFiles));
        }
        self
    }
}

/// Lists `directory` with `git status`. Returns `None` if the repository ignores `directory` itself.
pub(super) async fn read_git_status(io: &Io, git: &Git, directory: &str) -> Result<Option<Listing>, WorkspaceError> {
    // Each submodule is opened separately, because git would otherwise run in it with the submodule's config.
    let command_line = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames --untracked-files=all \
        --ignored=matching --ignore-submodules=all -- .";
    let args: Vec<&str> = command_line.split(' ').collect();
    let gitmodules_request = io.read_text_prefixes(vec![(format!("{directory}.gitmodules"), MAX_GITMODULES_BYTES)]);
    let ((status_result, gitmodules_result), state_result) =
        zip(zip(git.read_output(io, &args, None), gitmodules_request), git.load_state(io)).await;
    let RepositoryState { unexamined_paths, branches } = state_result?;
    let mut listing = Listing { branches: branches.clone(), ..Listing::default() };
    // More indicate a sparse checkout, in which git examines every file that exists.
    if unexamined_paths.len() <= MAX_UNEXAMINED_FILE_COUNT {
        listing.file_paths.extend(unexamined_paths.iter().map(|path| format!("{directory}{path}")));
    }
    for entry in status_result?.split_terminator('\0') {
        // The number of space-separated fields that precede the path.
        let field_count = match entry.split(' ').next() {
            Some("1") => 8,
            Some("u") => 10,
            Some("?" | "!") => 1,
            _ => {
                let head_commit = entry.strip_prefix("# branch.oid ").filter(|commit| *commit != "(initial)");
                listing.head_commit = listing.head_commit.or(head_commit.map(String::from));
                continue;
            }
        };
        let path = entry.splitn(field_count + 1, ' ').last().unwrap_or("");
        let Some(path) = path.strip_prefix(&git.prefix).filter(|path| !path.is_empty()) else { return Ok(None) };
        let workspace_path = format!("{directory}{path}");
        let is_tracked = field_count > 1;
        if is_tracked {
            listing.modified_paths.push(workspace_path.clone());
        }
        if entry.starts_with('!') {
            listing.ignored_paths.push(workspace_path);
        } else if entry.starts_with('?')
            && let Some(artifact_prefix) = find_artifact_prefix(path)
        {
            listing.ignored_paths.push(format!("{directory}{artifact_prefix}"));
        } else if path.ends_with('/') {
            listing.nested_repositories.push(workspace_path);
        } else {
            listing.file_paths.push(workspace_path);
        }
    }
    listing.ignored_paths.dedup();
    listing.exclude_marked_directories(directory);
    let gitmodules_text = gitmodules_result.ok().and_then(|mut texts| texts.pop()?).unwrap_or_default();
    let path_captures = pattern!(r#"(?m)^\s*path\s*=\s*"?(.*?)/?"?\s*$"#).captures_iter(&gitmodules_text);
    listing.nested_repositories.extend(path_captures.map(|captures| format!("{directory}{}/", &captures[1])));
    Ok(Some(listing.enforce_file_limit(directory)))
}
