//! Detects the paths and branches that a command creates or moves.

use super::destructive::DestructiveOperation;
use super::invocation::Invocation;
use crate::regexes::pattern;
use crate::text::is_in_word_list;

/// The options with which `mkdir` accepts an existing directory.
const MKDIR_EXIST_OK_OPTIONS: &str = "-p --parents -Force";

/// Returns the directories that `invocation` creates unless they already exist.
pub(super) fn find_ensured_directories(invocation: &Invocation) -> Vec<String> {
    if invocation.program != "mkdir" || !invocation.has_option(MKDIR_EXIST_OK_OPTIONS) || invocation.is_remote {
        return Vec::new();
    }
    invocation.get_operands().iter().map(|directory| invocation.resolve_path(directory)).collect()
}

/// Returns the paths and branches that `invocation` creates, which the session may therefore delete again. Each is
/// represented by the operation that would delete it.
pub(super) fn find_created_resources(invocation: &Invocation) -> Vec<DestructiveOperation> {
    let operands = invocation.get_operands();
    let to_removal = |path: &str| DestructiveOperation::RemovePath(invocation.resolve_path(path));
    match (invocation.program.as_str(), &operands[..]) {
        // With `-p`, the directory may have existed before.
        ("mkdir" | "md", _) if !invocation.has_option(MKDIR_EXIST_OK_OPTIONS) => {
            operands.iter().map(|directory| to_removal(directory)).collect()
        }
        ("git", ["clone", .., _, directory]) => vec![to_removal(directory)],
        // A destination with an extension is a file, whose entire content is now the copy.
        ("cp" | "copy-item", [_, destination])
            if pattern!(r"\w\.\w{2,5}$").is_match(destination) && !invocation.has_option("-r -R -a -n -Recurse") =>
        {
            vec![to_removal(destination)]
        }
        ("git", ["checkout" | "switch", name, ..]) if invocation.has_option("-b -c") => {
            vec![DestructiveOperation::from_deleted_branch(name)]
        }
        ("git", ["branch", name, ..]) if invocation.args().len() == operands.len() => {
            vec![DestructiveOperation::from_deleted_branch(name)]
        }
        _ => Vec::new(),
    }
}

/// Returns the `(source, destination)` of each path that `invocation` moves.
pub(super) fn find_moved_paths(invocation: &Invocation) -> Vec<(String, String)> {
    if !is_in_word_list(&invocation.program, "mv move move-item mi") || invocation.is_remote {
        return Vec::new();
    }
    let operands = invocation.get_operands();
    let Some((destination, sources)) = operands.split_last() else { return Vec::new() };
    sources.iter().map(|source| (invocation.resolve_path(source), invocation.resolve_path(destination))).collect()
}
