//! Extracts from the step log the edits that the workspace diff does not cover: edits outside the workspace, edits to
//! ignored files, and all edits if there is no diff.

use std::collections::HashSet;

use crate::paths::{get_base_name, is_temporary};
use crate::prompts::quoting::quote_value;
use crate::redact::{RedactedText, format_redacted};
use crate::regexes::pattern;
use crate::review::history::step_log::{CallKind, StepContent};
use crate::review::input::ReviewInput;
use crate::review::section::{RenderedSections, Section};
use crate::text;

/// The total size limit of the commands that may have edited files but have no known target file.
const MAX_COMMAND_BYTES: usize = 6_000;
/// An edit is omitted rather than truncated below this size.
const MIN_EDIT_BYTES: usize = 600;
const EDIT_OVERHEAD_BYTES: usize = 16;
const RESERVED_HEADING_BYTES: usize = 60;

pub(super) struct LoggedEdit<'a> {
    label: RedactedText,
    text: &'a RedactedText,
    /// Whether the step log has already truncated `text`.
    is_truncated: bool,
}

/// Returns the edits since `input.work_start` whose files were not later removed or overwritten, newest first. An edit
/// to a temporary file is included only if `user_text` contains the file name. If the diff is incomplete, the result
/// also includes commands with no known target file.
pub(super) fn collect_edits<'a>(input: &'a ReviewInput, user_text: &str) -> Vec<LoggedEdit<'a>> {
    let is_diff_incomplete = !input.diff_scope.is_some_and(|scope| scope.has_text && !scope.has_gaps);
    let mut edits = Vec::new();
    let mut overwritten_paths = HashSet::new();
    let mut command_bytes = 0;
    for line in input.history.step_log.iter_entries_since(input.work_start).rev() {
        let (Some(detail), StepContent::Call { subject, .. }) = (&line.detail, &line.content) else { continue };
        let is_relevant = |path: &&String| {
            let is_obsolete = input.logged_files.removed_paths.contains(*path) || overwritten_paths.contains(*path);
            !is_obsolete
                && !input.is_in_diff(path, line.step)
                && (!is_temporary(path) || user_text.contains(get_base_name(path)))
        };
        let relevant_paths: Vec<&String> = detail.written_paths.iter().filter(is_relevant).collect();
        let text = &detail.input;
        let is_truncated = detail.is_input_truncated;
        match detail.kind {
            CallKind::Edit { .. } if !relevant_paths.is_empty() => {
                edits.push(LoggedEdit { label: format_redacted!("{} {}", line.label, subject), text, is_truncated });
            }
            CallKind::Run { may_edit: true } if !relevant_paths.is_empty() => {
                edits.push(LoggedEdit { label: line.label.clone(), text, is_truncated });
            }
            CallKind::Run { may_edit: true }
                if is_diff_incomplete
                    && detail.written_paths.is_empty()
                    && text.len() > 100
                    && command_bytes < MAX_COMMAND_BYTES =>
            {
                command_bytes += text.len();
                edits.push(LoggedEdit { label: line.label.clone(), text, is_truncated });
            }
            _ => {}
        }
        let overwrites_files = matches!(detail.kind, CallKind::Edit { replaces_file: true })
            || (matches!(detail.kind, CallKind::Run { may_edit: true }) && !pattern!(r">>|tee +-").is_match(subject));
        if overwrites_files {
            overwritten_paths.extend(relevant_paths);
        }
    }
    edits
}

pub(super) fn count_edit_bytes(edits: &[LoggedEdit]) -> usize {
    edits.iter().map(|edit| edit.label.len() + edit.text.len() + EDIT_OVERHEAD_BYTES).sum()
}

/// Renders, in chronological order, the newest of `edits` that fit in `max_bytes`. `edits` is ordered newest first.
pub(super) fn render_edits(edits: &[LoggedEdit], max_bytes: usize) -> RenderedSections {
    let mut text_budget = max_bytes.saturating_sub(RESERVED_HEADING_BYTES);
    let mut min_text_bytes = 0;
    let mut retained_count = 0;
    for edit in edits {
        min_text_bytes += edit.text.len().min(MIN_EDIT_BYTES);
        text_budget = text_budget.saturating_sub(edit.label.len() + EDIT_OVERHEAD_BYTES);
        if min_text_bytes > text_budget {
            break;
        }
        retained_count += 1;
    }
    let retained_edits = &edits[..retained_count];
    let max_edit_bytes = text::compute_item_limit(retained_edits.iter().map(|edit| edit.text.len()), text_budget);
    let mut sections = Vec::new();
    if !retained_edits.is_empty() {
        sections.push(Section::from_heading(RedactedText::from_static("§ Edits that only the calls show")));
    }
    for edit in retained_edits.iter().rev() {
        sections.push(Section::new(edit.label.clone(), quote_value(edit.text, max_edit_bytes)));
    }
    let is_truncated = retained_count < edits.len()
        || retained_edits.iter().any(|edit| edit.is_truncated || edit.text.len() > max_edit_bytes);
    RenderedSections { sections, is_truncated }
}
