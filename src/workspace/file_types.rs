//! Classifies a file by its path.

use crate::regexes::pattern;
use crate::text::is_in_word_list;

/// Files and directories that development tools create. They are treated as ignored unless git tracks them.
const TOOL_ARTIFACT_NAMES: &str = "node_modules __pycache__ .venv .tox .nox .pytest_cache .mypy_cache .ruff_cache \
    .hypothesis .gradle .next .nuxt .turbo .cache .coverage .DS_Store Thumbs.db";
/// Files that identify their directory as a build cache or a Python virtual environment.
pub(super) const CACHE_MARKER_FILE_NAMES: &str = "CACHEDIR.TAG pyvenv.cfg";
const BUILD_DIRECTORY_NAMES: &str =
    "dist build _build target obj coverage htmlcov .nyc_output .output .svelte-kit venv tmp temp";
/// Directory names that indicate build output only if git ignores the path.
const AMBIGUOUS_BUILD_DIRECTORY_NAMES: &str = "bin out lib vendor logs";
/// The directory in which the host stores the worktrees of all sessions.
pub(super) const WORKTREES_DIRECTORY: &str = ".agents/worktrees/";

/// Returns the shortest prefix of `path` that is a tool artifact, if any. A directory path must end in `/`.
pub(super) fn find_artifact_prefix(path: &str) -> Option<&str> {
    let mut end_offset = 0;
    for component in path.split_inclusive('/') {
        end_offset += component.len();
        if is_in_word_list(component.trim_end_matches('/'), TOOL_ARTIFACT_NAMES)
            || component.ends_with(".egg-info/")
            || &path[..end_offset] == WORKTREES_DIRECTORY
        {
            return Some(&path[..end_offset]);
        }
    }
    None
}

/// Returns whether the space-separated `directory_names` contains a directory component of `path`.
fn has_directory_component(path: &str, directory_names: &str) -> bool {
    path.split_inclusive('/')
        .filter_map(|component| component.strip_suffix('/'))
        .any(|name| is_in_word_list(name, directory_names))
}

/// Returns whether a build or a program run regenerates the file or directory at `path`.
pub(super) fn is_rebuildable(path: &str) -> bool {
    let has_artifact_extension = pattern!(r"(?i)\.(?:py[co]|o|class|log|tmp|pid|tsbuildinfo)$").is_match(path);
    has_artifact_extension
        || find_artifact_prefix(path).is_some_and(|prefix| prefix != WORKTREES_DIRECTORY)
        || has_directory_component(path, BUILD_DIRECTORY_NAMES)
}

/// Like [`is_rebuildable`], for a `path` that git ignores.
pub(super) fn is_rebuildable_when_ignored(path: &str) -> bool {
    is_rebuildable(path) || has_directory_component(path, AMBIGUOUS_BUILD_DIRECTORY_NAMES)
}

pub(crate) fn is_test_file(path: &str) -> bool {
    pattern!(
        r"(?:^|/)(?:(?i:tests?|specs?|__tests__)/.*|test_[^/]*|[^/]*(?:[._-](?:test|spec)s?|Tests?|Spec))"
        r"\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|kt|scala|cs|fs|swift|php|exs|c|cc|cpp|dart|lua|sh|ps1|bats|t)$"
    )
    .is_match(path)
}

/// The files in which a project declares its test command.
pub(crate) const MANIFEST_FILE_NAMES: [&str; 2] = ["package.json", "Makefile"];

/// Returns whether `manifest` declares a test command other than the placeholder that `npm init` generates.
pub(crate) fn declares_tests(manifest: &str) -> bool {
    pattern!(r#"(?m)"test" *: *"|^test *:"#).is_match(manifest) && !manifest.contains("no test specified")
}

/// Returns whether `path` names a lock file, a minified file or a source map.
pub(crate) fn is_generated_file(path: &str) -> bool {
    pattern!(r"(?:\.lock|[-.]lock\.(?:json|ya?ml)|shrinkwrap\.json|go\.sum|\.min\.(?:js|css)|\.(?:js|css)\.map)$")
        .is_match(path)
}
