//! Lexical operations on paths that use `/` as the separator. No function accesses the file system.

use gix_ignore::glob::wildmatch;

use crate::regexes::pattern;

/// Returns whether `path` starts with `/`, a drive letter, `~` or an environment variable.
pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~', '$', '%']) || path.get(1..2) == Some(":")
}

/// Returns whether `path`, interpreted relative to the workspace root, is absolute or starts with `..`.
pub(crate) fn is_outside_workspace(path: &str) -> bool {
    is_absolute(path) || path.split('/').next() == Some("..")
}

/// Resolves `path` against `directory` and normalizes `.`, `..` and repeated separators, without following symlinks.
/// A `..` that has no preceding component to remove is retained.
pub(crate) fn join_path(directory: &str, path: &str) -> String {
    let joined =
        if is_absolute(path) || directory.is_empty() { path.to_owned() } else { format!("{directory}/{path}") };
    let mut components: Vec<&str> = Vec::new();
    for (index, component) in joined.split('/').enumerate() {
        match component {
            "." => {}
            // An empty component at index 0 represents the root.
            "" if index > 0 => {}
            ".." if components.last().is_some_and(|last| !matches!(*last, "" | "..")) => {
                components.pop();
            }
            _ => components.push(component),
        }
    }
    // A UNC path starts with two slashes.
    let prefix = if joined.starts_with("//") && components.len() > 2 { "/" } else { "" };
    format!("{prefix}{}", components.join("/"))
}

/// Compares the paths `left` and `right` case-insensitively, as Windows does.
pub(crate) fn eq_ignore_case(left: &str, right: &str) -> bool {
    left.len() == right.len()
        && left.chars().flat_map(char::to_lowercase).eq(right.chars().flat_map(char::to_lowercase))
}

/// Returns the part of `path` after the last `/` or `\`.
pub(crate) fn get_base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Returns whether `path` is in a system temporary directory or in `/dev`.
pub(crate) fn is_temporary(path: &str) -> bool {
    pattern!(r"(?i)^(?:/private)?(?:/var)?/(?:tmp|folders)/|^/dev/|/Local/Temp/|^[$%]\{?(?:env:)?te?mp").is_match(path)
}

/// Yields `path`, then each ancestor directory with a trailing `/`, innermost first, then `""` for the workspace root.
pub(crate) fn iter_ancestors(path: &str) -> impl Iterator<Item = &str> {
    let directories = path.trim_end_matches('/').rmatch_indices('/').map(|(offset, _)| &path[..=offset]);
    std::iter::once(path).chain(directories).chain([""])
}

/// Returns whether `glob` matches `path` or one of its ancestor directories, ignoring case. An empty `glob` matches
/// the workspace root.
pub(crate) fn matches_path_or_ancestor(glob: &str, path: &str) -> bool {
    let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL | wildmatch::Mode::IGNORE_CASE;
    iter_ancestors(path)
        .map(|ancestor| ancestor.trim_end_matches('/'))
        .any(|ancestor| ancestor == glob || (!ancestor.is_empty() && wildmatch(glob.into(), ancestor.into(), mode)))
}
