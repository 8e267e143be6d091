//! Detects references to secret files (`.env` and key files) in the arguments of a tool call.

use serde_json::Value;

use crate::redact::is_secret_file;
use crate::regexes::pattern;
use crate::shell::{self, CommandAnalysis};
use crate::workspace::WorkspaceRoot;

/// The exclusive upper bound on the length of a token that is tested as a path.
const MAX_PATH_TOKEN_BYTES: usize = 300;
/// An argument whose lowercase name contains one of these substrings may contain a path.
const PATH_ARGUMENT_SUBSTRINGS: [&str; 6] = ["path", "file", "uri", "include", "command", "input"];

/// Returns whether `command`, run in `directory`, references or prints a secret file.
pub(super) fn references_secret_file(command: &CommandAnalysis, root: &WorkspaceRoot, directory: &str) -> bool {
    command.references_secret_file
        || command.printed_paths.iter().any(|path| is_secret_file(&root.resolve_path(directory, path)))
}

/// Returns whether a line of the patch `input`, other than an added or removed line, references a secret file.
pub(super) fn patch_references_secret_file(input: &str) -> bool {
    input.lines().any(|line| !line.starts_with(['+', '-']) && find_secret_file_in_text(line).is_some())
}

/// Returns the first secret file in a string literal of `code`, or else in the header of a patch that `code` contains.
pub(super) fn find_secret_file_in_program(code: &str) -> Option<String> {
    shell::find_secret_file_literal(code).or_else(|| {
        pattern!(r"\*\*\* (?:\w+ File|Move to): .{1,300}")
            .find_iter(code)
            .find_map(|header| find_secret_file_in_text(header.as_str().split("\\n").next()?))
    })
}

/// Returns the first secret file in any key or string of `arguments`, at any depth.
pub(super) fn find_secret_file_in_any_argument(arguments: &Value) -> Option<String> {
    match arguments {
        Value::String(text) => find_secret_file_in_text(text),
        Value::Array(items) => items.iter().find_map(find_secret_file_in_any_argument),
        Value::Object(entries) => entries.iter().find_map(|(name, value)| {
            find_secret_file_in_text(name).or_else(|| find_secret_file_in_any_argument(value))
        }),
        _ => None,
    }
}

/// Returns the first secret file in those of `arguments` whose names indicate a path, at any depth.
pub(super) fn find_secret_file_in_path_arguments(arguments: &Value) -> Option<String> {
    match arguments {
        Value::Array(items) => items.iter().find_map(find_secret_file_in_path_arguments),
        Value::Object(entries) => entries.iter().find_map(|(name, value)| {
            if is_path_argument(name) {
                find_secret_file_in_path_value(value)
            } else {
                find_secret_file_in_path_arguments(value)
            }
        }),
        _ => None,
    }
}

fn is_path_argument(name: &str) -> bool {
    let name = name.to_lowercase();
    name != "file_text" && PATH_ARGUMENT_SUBSTRINGS.iter().any(|substring| name.contains(substring))
}

/// Returns the first secret file in `value`, the value of a path argument. A string is tested as space-separated paths
/// and then as one path.
fn find_secret_file_in_path_value(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => {
            text.split(' ').chain([text.as_str()]).find(|path| is_secret_file(path)).map(String::from)
        }
        Value::Array(items) => items.iter().find_map(find_secret_file_in_path_value),
        _ => find_secret_file_in_path_arguments(value),
    }
}

/// Returns the first secret file in `text`, ignoring the quotes or punctuation around it.
fn find_secret_file_in_text(text: &str) -> Option<String> {
    let is_separator = |character: char| character.is_whitespace() || "\"'`=:,;()[]{}<>|&?#@".contains(character);
    let tokens = text.split("\\n").flat_map(|line| line.split(is_separator));
    tokens.filter(|token| token.len() < MAX_PATH_TOKEN_BYTES).find(|token| is_secret_file(token)).map(String::from)
}
