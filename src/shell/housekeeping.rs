//! Recognizes the invocations that record, publish or serve existing work without editing it.

use super::invocation::Invocation;
use crate::text::is_in_word_list;

/// Returns whether `invocation` pushes commits or creates a pull request.
pub(super) fn publishes_work(invocation: &Invocation) -> bool {
    let has_option = |names: &str| invocation.args().iter().any(|arg| is_in_word_list(arg, names));
    let is_publication = matches!(
        (invocation.program.as_str(), &invocation.get_operands()[..]),
        ("git", ["push", ..]) | ("gh" | "glab", ["pr" | "mr", "create" | "new", ..])
    );
    is_publication && !invocation.is_remote && !has_option("--dry-run --help")
}

/// Returns whether `invocation` only creates a directory, or stages, commits, labels or publishes existing content.
pub(super) fn is_housekeeping(invocation: &Invocation) -> bool {
    let has_argument = |names: &str| invocation.args().iter().any(|arg| is_in_word_list(&arg.to_lowercase(), names));
    match (invocation.program.as_str(), &invocation.get_operands()[..]) {
        _ if invocation.is_remote => false,
        ("mkdir" | "md", _) => true,
        ("new-item", _) => has_argument("directory"),
        ("git", ["add" | "commit" | "tag" | "branch" | "fetch" | "init", ..]) => true,
        // With a start point, the new branch has different files.
        ("git", ["checkout" | "switch", _]) => has_argument("-b -qb -c -qc --create"),
        _ => publishes_work(invocation),
    }
}

/// Returns whether `invocation` starts a development server or a watcher, which runs until it is stopped.
pub(super) fn starts_server(invocation: &Invocation) -> bool {
    const SERVER_WORDS: &str = "dev serve server start watch preview runserver http.server --watch vite nodemon \
        uvicorn gunicorn flask streamlit jupyter up";
    invocation.argv.iter().take(4).any(|word| is_in_word_list(word, SERVER_WORDS))
}
