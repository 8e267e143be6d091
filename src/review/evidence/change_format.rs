//! Formats one changed file for a prompt, and determines how much of the change that text contains.

use std::collections::HashSet;

use super::notebook::format_notebook;
use crate::diff::{Diff, DiffContext};
use crate::prompts::quoting::quote_inline;
use crate::redact::{RedactedText, Redactor, TextContext, format_redacted};
use crate::regexes::pattern;
use crate::text;
use crate::types::GapReason;
use crate::workspace::{FileChange, FileVersion, TextEncoding, WithheldReason, file_types};

/// The diff of a file with at most this many lines includes the entire file as context.
const MAX_SHORT_FILE_LINE_COUNT: usize = 40;
/// A generated file whose changed lines exceed this size is listed by name only.
const MAX_GENERATED_CHANGE_BYTES: usize = 8_000;

/// How much of a change its [`FormattedChange`] contains.
#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub(super) enum ChangeExtent {
    Complete,
    /// The file is private, binary or generated, so its content is omitted by design.
    NameOnly,
    Incomplete(GapReason),
}

/// The redacted description of one file change.
#[derive(Clone, serde::Serialize)]
pub(super) struct FormattedChange {
    pub(super) heading: RedactedText,
    /// The body with the enclosing function as context for each hunk.
    pub(super) full_body: RedactedText,
    /// The body with three lines of context for each hunk.
    pub(super) brief_body: RedactedText,
    pub(super) extent: ChangeExtent,
    /// Equal for changes that add and remove the same lines. `None` if the change must be stated individually.
    pub(super) repeat_key: Option<u64>,
    /// Whether an assertion was modified or a test was disabled.
    pub(super) weakens_tests: bool,
}

impl FormattedChange {
    pub(super) fn from_heading(heading: RedactedText, extent: ChangeExtent) -> Self {
        let (full_body, brief_body) = Default::default();
        Self { heading, full_body, brief_body, extent, repeat_key: None, weakens_tests: false }
    }

    /// Uses `body` at every detail level.
    pub(super) fn with_body(self, body: RedactedText) -> Self {
        Self { full_body: body.clone(), brief_body: body, ..self }
    }
}

/// Returns whether `removed_lines` contains an assertion absent from `added_lines`, or `added_lines` disables a test.
pub(super) fn weakens_tests<'a>(
    mut removed_lines: impl Iterator<Item = &'a str>,
    added_lines: impl Iterator<Item = &'a str>,
) -> bool {
    let added_lines: HashSet<&str> = added_lines.map(str::trim).collect();
    let assertion_regex = pattern!(r"\b[aA]ssert|\bexpect\(|\.should\b|\bEXPECT_|\bASSERT_");
    let skip_regex = pattern!(
        r"\b(?:it|test|describe|mark|unittest|pytest)\.(?:skip|only|xfail)|#\[ignore|\bxit\(|@Disabled|\bt\.Skip"
    );
    removed_lines.any(|line| assertion_regex.is_match(line) && !added_lines.contains(line.trim()))
        || added_lines.iter().any(|line| skip_regex.is_match(line))
}

fn format_size(version: &FileVersion) -> RedactedText {
    if !version.is_complete || version.is_binary {
        return format_redacted!("{} bytes", version.size);
    }
    match version.text.lines().count() {
        1 => format_redacted!("1 line, {} bytes", version.size),
        line_count => format_redacted!("{} lines, {} bytes", line_count, version.size),
    }
}

fn describe_encoding(encoding: TextEncoding) -> &'static str {
    match encoding {
        TextEncoding::Utf8 => "UTF-8",
        TextEncoding::Utf8WithBom => "UTF-8 with a BOM",
        TextEncoding::Utf16Le => "UTF-16LE",
        TextEncoding::Utf16Be => "UTF-16BE",
        TextEncoding::Invalid => "not valid UTF-8 (undecodable bytes show as U+FFFD)",
    }
}

fn describe_line_endings(text: &str) -> Option<&'static str> {
    match (text.matches("\r\n").count(), text.matches('\n').count()) {
        (_, 0) => None,
        (0, _) => Some("LF"),
        (crlf_count, total_count) if crlf_count == total_count => Some("CRLF"),
        _ => Some("mixed LF and CRLF"),
    }
}

/// Describes the differences between `old` and `new` that a line diff does not show. Each starts with `; `.
fn describe_format_changes(old: Option<&FileVersion>, new: &FileVersion) -> RedactedText {
    let mut notes = match old.map(|old| old.encoding).filter(|encoding| *encoding != new.encoding) {
        Some(old_encoding) => format_redacted!(
            "; its encoding was {} and is now {}",
            describe_encoding(old_encoding),
            describe_encoding(new.encoding)
        ),
        None if new.encoding == TextEncoding::Utf8 => RedactedText::default(),
        None => format_redacted!("; its encoding is {}", describe_encoding(new.encoding)),
    };
    let Some(old) = old else { return notes };
    let count_replacements = |version: &FileVersion| version.text.matches('\u{fffd}').count();
    if old.encoding == TextEncoding::Invalid && new.encoding != TextEncoding::Invalid && count_replacements(new) > 0 {
        notes.push(&format_redacted!(", with {} characters lost to U+FFFD", count_replacements(new)));
    }
    if let (Some(old_endings), Some(new_endings)) = (describe_line_endings(&old.text), describe_line_endings(&new.text))
        && old_endings != new_endings
    {
        notes.push(&format_redacted!("; {} became {}", old_endings, new_endings));
    }
    if old.text.ends_with('\n') && !new.text.ends_with('\n') && !new.text.is_empty() {
        notes.push(&RedactedText::from_static("; the last line end was removed"));
    }
    notes
}

/// Returns whether `new` has more new undecodable lines than `diff` shows.
fn has_invisible_changes(old: &FileVersion, new: &FileVersion, diff: &Diff) -> bool {
    let old_hashes: HashSet<&u32> = old.invalid_line_hashes.iter().collect();
    let new_line_count = new.invalid_line_hashes.iter().filter(|hash| !old_hashes.contains(hash)).count();
    new_line_count > diff.iter_added_lines().filter(|line| line.contains('\u{fffd}')).count()
}

/// Formats `change` under `display_path`. If `omission` is set, the result contains no file content.
pub(super) fn format_change(
    change: &FileChange,
    display_path: &RedactedText,
    omission: Option<Omission>,
    redactor: &Redactor,
) -> FormattedChange {
    let FileChange { path, old, new, .. } = change;
    let old = old.as_deref();
    let (change_type, sizes) = match (old, new) {
        (Some(old), Some(new)) => ("Changed", format_redacted!("from {} to {}", format_size(old), format_size(new))),
        (None, Some(new)) => ("New", format_size(new)),
        (old, None) => ("Removed", old.map(format_size).unwrap_or_default()),
    };
    let create_change = |details: RedactedText, extent| {
        FormattedChange::from_heading(format_redacted!("§ {} {} ({})", change_type, display_path, details), extent)
    };
    let omit_content = |reason: &'static str, extent| create_change(format_redacted!("{}; {}", sizes, reason), extent);
    let Some(new) = new else {
        let had_assertions = old.is_some_and(|old| weakens_tests(old.text.lines(), std::iter::empty()));
        let weakens_tests = file_types::is_test_file(path) && had_assertions;
        return FormattedChange { weakens_tests, ..create_change(sizes.clone(), ChangeExtent::Complete) };
    };
    let is_generated = file_types::is_generated_file(path);
    match omission {
        Some(Omission::Withheld(reason)) => {
            return create_change(format_redacted!("{}; {}", sizes, reason), ChangeExtent::NameOnly);
        }
        _ if new.is_symlink => {
            let target = quote_inline(&redactor.redact(&new.text), 200);
            return create_change(format_redacted!("a symbolic link to {}", target), ChangeExtent::Complete);
        }
        _ if new.is_binary && old.is_some_and(|old| !old.is_binary && old.is_complete && old.size > 0) => {
            return omit_content("it was text and is now binary", ChangeExtent::Incomplete(GapReason::Undecodable));
        }
        _ if new.is_binary => return omit_content("binary", ChangeExtent::NameOnly),
        _ if is_generated && (omission.is_some() || !new.is_complete || old.is_some_and(|old| !old.is_complete)) => {
            return omit_content("generated", ChangeExtent::NameOnly);
        }
        _ if !new.is_complete => return omit_content("too large", ChangeExtent::Incomplete(GapReason::TooLarge)),
        Some(Omission::OverLimit) => return omit_content("not shown", ChangeExtent::Incomplete(GapReason::OverLimit)),
        None => {}
    }

    let redact_text = |version: &FileVersion| {
        let cells = if path.ends_with(".ipynb") { format_notebook(&version.text) } else { None };
        match cells {
            Some(cells) => redactor.redact(cells),
            None => redactor.redact_with_context(TextContext::from_path(path), &version.text),
        }
    };
    let new_text = redact_text(new);
    let Some(old) = old.filter(|old| old.is_complete && !old.is_binary) else {
        if is_generated && new_text.len() > MAX_GENERATED_CHANGE_BYTES {
            return omit_content("generated", ChangeExtent::NameOnly);
        }
        if old.is_some_and(|old| !old.is_binary) {
            let extent = ChangeExtent::Incomplete(GapReason::TooLarge);
            return omit_content("its earlier text is unknown, so this is all of it", extent).with_body(new_text);
        }
        let notes = describe_format_changes(None, new);
        return FormattedChange {
            repeat_key: Some(text::compute_stable_hash(&["new", &notes, &new_text])),
            ..create_change(format_redacted!("{}{}", sizes, notes), ChangeExtent::Complete).with_body(new_text)
        };
    };
    let old_text = redact_text(old);
    let diff = Diff::new(&old_text, &new_text);
    let notes = describe_format_changes(Some(old), new);
    let extent = if has_invisible_changes(old, new, &diff) {
        ChangeExtent::Incomplete(GapReason::Undecodable)
    } else {
        ChangeExtent::Complete
    };
    let weakens_tests = weakens_tests(diff.iter_removed_lines(), diff.iter_added_lines());
    let line_counts = match (diff.iter_added_lines().count(), diff.iter_removed_lines().count()) {
        (0, 0) => {
            let summary = if path.ends_with(".ipynb") { "only in its outputs" } else { "no line differs" };
            return create_change(format_redacted!("{}{}", summary, notes), extent);
        }
        (_, removed_count) if new_text.is_empty() => {
            let emptied_file = create_change(format_redacted!("now empty; it had {} lines", removed_count), extent);
            return FormattedChange { weakens_tests, ..emptied_file };
        }
        (added_count, removed_count) => format_redacted!("+{} -{}{}", added_count, removed_count, notes),
    };
    let changed_lines = diff.render_hunks(DiffContext::Lines(0), &|_, _| "@@\n".into());
    if is_generated && changed_lines.len() > MAX_GENERATED_CHANGE_BYTES {
        return omit_content("generated", ChangeExtent::NameOnly);
    }
    let render_diff = |context| old_text.diff_with(&new_text, context, |line, _| format!("@@ line {line}\n"));
    let full_context = if new_text.lines().count() <= MAX_SHORT_FILE_LINE_COUNT {
        DiffContext::Lines(MAX_SHORT_FILE_LINE_COUNT)
    } else {
        DiffContext::Function
    };
    FormattedChange {
        full_body: render_diff(full_context),
        brief_body: render_diff(DiffContext::Lines(3)),
        repeat_key: (extent == ChangeExtent::Complete).then(|| text::compute_stable_hash(&[&notes, &changed_lines])),
        weakens_tests,
        ..create_change(line_counts, extent)
    }
}

/// The reason to format a change without reading its content.
#[derive(Clone, Copy)]
pub(super) enum Omission {
    Withheld(WithheldReason),
    OverLimit,
}
