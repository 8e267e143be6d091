//! Recursively lists a directory outside any git repository. It applies `.gitignore` rules, and excludes the hidden
//! entries in which other programs store histories and credentials.

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

use super::error::WorkspaceError;
use super::file_types::{CACHE_MARKER_FILE_NAMES, find_artifact_prefix};
use super::listing::{Listing, MAX_FILE_COUNT};
use crate::protocol::{DirectoryEntry, HostError};
use crate::runtime::Io;
use crate::text::is_in_word_list;

/// A directory with more entries is reported as unobserved, and the traversal continues with the others.
const MAX_DIRECTORY_ENTRY_COUNT: usize = 2_000;
const MAX_GITIGNORE_BYTES: usize = 256 << 10;
/// The number of directories that are listed in one host request.
pub(super) const DIRECTORY_BATCH_SIZE: usize = 32;
/// Entries that identify their directory as a home directory, in which all hidden entries are excluded.
const HOME_MARKER_NAMES: &str = ".ssh .bashrc .bash_history .bash_profile .zshrc .zsh_history .profile .dsh NTUSER.DAT";
/// Hidden entries that are excluded in any directory.
const PRIVATE_ENTRY_NAMES: &str = ".git .hg .svn .jj .aws .azure .gnupg .kube .docker .local .terraform .idea .vs";

struct IgnoreRule {
    /// The directory of the `.gitignore` file that defines `pattern`.
    directory: String,
    pattern: Pattern,
}

/// The rules of all `.gitignore` files loaded so far. The last matching rule takes precedence.
#[derive(Default)]
struct IgnoreRules(Vec<IgnoreRule>);

impl IgnoreRules {
    async fn load_gitignore(&mut self, io: &Io, directory: &str) -> Result<(), HostError> {
        let mut texts = io.read_text_prefixes(vec![(format!("{directory}.gitignore"), MAX_GITIGNORE_BYTES)]).await?;
        let text = texts.pop().flatten().unwrap_or_default();
        for (pattern, ..) in gix_ignore::parse(text.as_bytes(), false) {
            self.0.push(IgnoreRule { directory: directory.to_owned(), pattern });
        }
        Ok(())
    }

    fn is_ignored(&self, path: &str, is_directory: bool) -> bool {
        let matches_path = |rule: &&IgnoreRule| {
            path.strip_prefix(&rule.directory).is_some_and(|relative_path| {
                let base_name_offset = relative_path.rfind('/').map(|slash_offset| slash_offset + 1);
                rule.pattern.matches_repo_relative_path(
                    relative_path.into(),
                    base_name_offset,
                    Some(is_directory),
                    Case::Fold,
                    wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
                )
            })
        };
        self.0.iter().rfind(matches_path).is_some_and(|rule| !rule.pattern.is_negative())
    }
}

pub(super) async fn walk_directory(io: &Io, root_directory: &str) -> Result<Listing, HostError> {
    let mut listing = Listing::default();
    let mut ignore_rules = IgnoreRules::default();
    let mut pending_directories = vec![root_directory.to_owned()];
    let mut entry_count = 0;
    while !pending_directories.is_empty() {
        let batch = pending_directories.split_off(pending_directories.len().saturating_sub(DIRECTORY_BATCH_SIZE));
        let batch_entries = io.list_directories(batch.clone(), MAX_DIRECTORY_ENTRY_COUNT).await?;
        for (entries, directory) in batch_entries.into_iter().zip(batch) {
            let Some(entries) = entries else {
                listing.unobserved.push((directory, WorkspaceError::DirectoryNotListed));
                continue;
            };
            let has_any_entry = |names: &str| entries.iter().any(|entry| is_in_word_list(&entry.name, names));
            if directory != root_directory && has_any_entry(".git") {
                listing.nested_repositories.push(directory);
                continue;
            }
            if directory != root_directory && has_any_entry(CACHE_MARKER_FILE_NAMES) {
                listing.ignored_paths.push(directory);
                continue;
            }
            if has_any_entry(".gitignore") {
                ignore_rules.load_gitignore(io, &directory).await?;
            }
            entry_count += entries.len();
            if entry_count > MAX_FILE_COUNT {
                return Ok(Listing::new_unobserved(root_directory, WorkspaceError::TooManyFiles));
            }
            let is_home = has_any_entry(HOME_MARKER_NAMES);
            for DirectoryEntry { name, is_directory } in entries {
                let path = format!("{directory}{name}");
                let is_private = name.starts_with('.')
                    && (is_home || name.ends_with("history") || is_in_word_list(&name, PRIVATE_ENTRY_NAMES));
                let is_excluded = is_private || ignore_rules.is_ignored(&path, is_directory);
                let path = if is_directory { path + "/" } else { path };
                if is_excluded || find_artifact_prefix(&path[directory.len()..]).is_some() {
                    listing.ignored_paths.push(path);
                } else if is_directory {
                    pending_directories.push(path);
                } else {
                    listing.file_paths.push(path);
                }
            }
        }
    }
    Ok(listing)
}
