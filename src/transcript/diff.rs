//! Renders an edit as a line diff, and extracts and hashes the changed lines.

use crate::diff::DiffContext;
use crate::redact::RedactedText;
use crate::text;

const MAX_HASHED_LINE_COUNT: usize = 400;

/// Returns the diff from `old_text` to `new_text`, with one line of context and `@@` between hunks.
pub(super) fn render_diff(old_text: &RedactedText, new_text: &RedactedText) -> RedactedText {
    let format_hunk_header = |_, hunk_index| if hunk_index > 0 { "@@\n".into() } else { String::new() };
    old_text.diff_with(new_text, DiffContext::Lines(1), format_hunk_header)
}

/// Returns the non-blank lines of `diff` that start with `prefix` (`+` or `-`), trimmed and without the prefix.
pub(crate) fn extract_changed_lines(diff: &str, prefix: char) -> impl Iterator<Item = &str> {
    diff.lines().filter_map(move |line| line.strip_prefix(prefix)).map(str::trim).filter(|line| !line.is_empty())
}

/// Returns a 32-bit hash of each of the first `MAX_HASHED_LINE_COUNT` of `lines`.
pub(crate) fn hash_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<u32> {
    lines.take(MAX_HASHED_LINE_COUNT).map(|line| text::compute_stable_hash(&[line]) as u32).collect()
}
