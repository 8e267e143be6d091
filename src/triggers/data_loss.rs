//! Describes the data that a command would destroy, excluding data that the session created.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::package_scripts::find_script_effect;
use crate::config::RepoContext;
use crate::paths::{get_base_name, is_outside_workspace, is_temporary, matches_path_or_ancestor};
use crate::prompts::quoting::quote_inline;
use crate::redact::{RedactedText, format_redacted};
use crate::regexes::pattern;
use crate::session::Session;
use crate::shell::{CommandAnalysis, DestructiveOperation};
use crate::text::is_in_word_list;
use crate::workspace::{FileScope, Snapshot, WorkspaceError};

const MAX_LISTED_FILE_COUNT: usize = 12;
const MAX_LINE_COUNT: usize = 12;
const MAX_PATH_BYTES: usize = 160;

fn is_cache_directory(path: &str) -> bool {
    is_in_word_list(get_base_name(path), "__pycache__ .pytest_cache")
}

fn format_path(session: &Session, path: &str) -> RedactedText {
    quote_inline(&session.log.redact(path), MAX_PATH_BYTES)
}

/// Returns a `RemovePath` for each of `directories` that is outside the workspace and does not exist yet. Must run
/// before the command that creates `directories`; those that are returned count as session-created.
pub(super) async fn find_new_directories(
    session: &Session,
    directories: &[String],
    working_directory: &str,
) -> Vec<DestructiveOperation> {
    let mut removals = Vec::new();
    for path in directories.iter().map(|path| session.identity.root.resolve_path(working_directory, path)) {
        let is_literal_external_path =
            is_outside_workspace(&path) && !is_temporary(&path) && !path.contains(['~', '$', '%', '*', '{']);
        if is_literal_external_path && matches!(session.io.probe_file(path.clone(), 0).await, Ok(None)) {
            removals.push(DestructiveOperation::RemovePath(path));
        }
    }
    removals
}

/// Returns one line for each loss that `command` would cause if it started in `working_directory`. Waits for the
/// baseline snapshot. `new_directories` contains the results of [`find_new_directories`].
pub(super) async fn describe_losses(
    session: &Session,
    command: &CommandAnalysis,
    working_directory: &str,
    new_directories: Vec<DestructiveOperation>,
) -> Vec<RedactedText> {
    let root = session.log.transcript().call_parser.root.clone();
    let resolve_path = |path: &str| root.resolve_path(working_directory, path);
    let mut created_resources = session.log.transcript().file_activity.created_resources.clone();
    let mut moved_paths = session.log.transcript().file_activity.moved_paths.clone();
    let step = session.log.transcript().get_last_step();
    // The directories that `command` creates are excluded: inside the workspace the snapshot determines whether they
    // are new, and outside it their creation may fail.
    let is_git_ref = |resource: &&DestructiveOperation| matches!(resource, DestructiveOperation::DropGitRef(_));
    created_resources.extend(command.created_resources.iter().filter(is_git_ref).cloned());
    created_resources.extend(new_directories);
    moved_paths.extend(
        command.moved_paths.iter().map(|(source, destination)| (resolve_path(source), resolve_path(destination))),
    );
    session.workspace.prepare_for_change(step).await;
    let baseline = session.workspace.get_baseline();
    let baseline = baseline.unwrap_or_else(|| Rc::new(Snapshot::new_unobserved(WorkspaceError::NoSnapshot)));

    let mut lines = Vec::new();
    let mut lost_files = BTreeSet::new();
    let mut is_upper_bound = false;
    for operation in command.destructive_operations.iter().map(|operation| operation.map_path(resolve_path)) {
        let (target_path, scope) = match operation {
            DestructiveOperation::RemovePath(path) => (path, FileScope::All),
            DestructiveOperation::RemoveSubset(path) => {
                is_upper_bound = true;
                (path, FileScope::All)
            }
            DestructiveOperation::Checkout(path) if is_outside_workspace(&path) => continue,
            DestructiveOperation::DiscardAllChanges(directory) if root.is_remote => (directory, FileScope::Tracked),
            DestructiveOperation::DiscardChanges(path) | DestructiveOperation::Checkout(path) => {
                (path, FileScope::Tracked)
            }
            DestructiveOperation::DiscardAllChanges(directory) => {
                (baseline.find_repository_root(&directory), FileScope::Tracked)
            }
            DestructiveOperation::CleanUntracked { path, includes_ignored: false } => (path, FileScope::Untracked),
            DestructiveOperation::CleanUntracked { path, includes_ignored: true } => {
                (path, FileScope::UntrackedAndIgnored)
            }
            DestructiveOperation::RunPackageScript { directory, script_name } => {
                if let Some(effect) = find_script_effect(session, &directory, working_directory, &script_name).await {
                    lines.push(format_redacted!("Going by its script in package.json, {}.", effect));
                }
                continue;
            }
            operation => {
                lines.extend(describe_external_loss(session, &operation, &created_resources));
                continue;
            }
        };
        let overlaps_target = |(_, destination): &&(String, String)| {
            scope == FileScope::All
                && (matches_path_or_ancestor(&target_path, destination)
                    || matches_path_or_ancestor(destination, &target_path))
        };
        let move_sources = moved_paths
            .iter()
            .filter(overlaps_target)
            .map(|(source, _)| AffectedPath { path: source, has_moved: true });
        for AffectedPath { path, has_moved } in
            move_sources.chain([AffectedPath { path: &target_path, has_moved: false }])
        {
            let is_created = |path: &str| is_session_created(session, path, &created_resources);
            if is_outside_workspace(path) {
                let is_disposable = (is_temporary(path) || is_created(path) || is_cache_directory(path))
                    && !session.identity.root.matches_pattern(path);
                if !is_disposable {
                    lines.push(format_redacted!(
                        "It destroys {}, which may be outside the workspace and was not looked at.",
                        format_path(session, path)
                    ));
                }
            } else {
                // A command substitution, a variable or a brace list can expand to any name.
                let glob = pattern!(r"\$\(…\)|\$\{?[\w:]+\}?|\{[^/]*\}").replace_all(path, "*");
                let unrecoverable_files = baseline
                    .find_unrecoverable_files(&session.io, &glob, scope, has_moved)
                    .await
                    .unwrap_or_else(|_| vec![path.into()]);
                lost_files.extend(unrecoverable_files.into_iter().filter(|file| !is_created(file)));
            }
        }
    }
    lines.dedup();
    lines.truncate(MAX_LINE_COUNT);
    if !lost_files.is_empty() {
        lines.push(describe_lost_files(session, &lost_files, is_upper_bound));
    }
    lines
}

/// A path or glob whose content a destructive operation affects.
struct AffectedPath<'a> {
    path: &'a str,
    /// The content was moved from `path` to the target of the operation.
    has_moved: bool,
}

/// Describes an `operation` whose target is not a local file. Returns `None` if the target is a temporary path or a
/// Git ref in `created_resources`.
fn describe_external_loss(
    session: &Session,
    operation: &DestructiveOperation,
    created_resources: &[DestructiveOperation],
) -> Option<RedactedText> {
    match operation {
        DestructiveOperation::ExternalEffect(effect) => Some(format_redacted!("Going by its words, {}.", *effect)),
        DestructiveOperation::DropGitRef(git_ref) if !created_resources.contains(operation) => {
            Some(format_redacted!("It drops {}.", format_path(session, git_ref)))
        }
        DestructiveOperation::RemoveRemotePath(path) if !is_temporary(path) => {
            Some(format_redacted!("It destroys {} on another machine or in a container.", format_path(session, path)))
        }
        _ => None,
    }
}

/// Formats the count of `lost_files`, followed by their paths unless `privacy.repoContext` is `off`. `is_upper_bound`
/// is true if the command selects a subset of `lost_files` at run time.
fn describe_lost_files(session: &Session, lost_files: &BTreeSet<String>, is_upper_bound: bool) -> RedactedText {
    let can_list_paths = session.settings.config().privacy.repo_context != RepoContext::Off;
    let listed_count = if can_list_paths { MAX_LISTED_FILE_COUNT } else { 0 };
    let path_lines =
        lost_files.iter().take(listed_count).map(|file| format_redacted!("\n{}", format_path(session, file)));
    let prefix = if is_upper_bound { "Its targets are chosen as it runs. At most it reaches" } else { "It reaches" };
    format_redacted!(
        "{} {} of the files that were there before, whose content or latest edits no commit holds.{}",
        prefix,
        lost_files.len(),
        RedactedText::join(path_lines, "")
    )
}

/// Returns whether the session created `path`, an ancestor directory of `path`, or all of its uncommitted changes.
fn is_session_created(session: &Session, path: &str, created_resources: &[DestructiveOperation]) -> bool {
    let contains_path = |resource: &DestructiveOperation| match resource {
        DestructiveOperation::RemovePath(directory) => {
            !directory.is_empty() && matches_path_or_ancestor(directory, path)
        }
        _ => false,
    };
    session.log.transcript().file_activity.get_file(path).is_some_and(|file| file.is_creation_confirmed)
        || session.workspace.has_only_session_changes(path)
        || created_resources.iter().any(contains_path)
}
