//! The assistant text and tool output of the most recent steps, which the condensed history omits.

use std::collections::VecDeque;

use crate::prompts::quoting::quote_value;
use crate::redact::{RedactedText, format_redacted};
use crate::shell::output::{build_outline, condense_output};
use crate::text;
use crate::types::StepNumber;

/// The maximum number of retained steps, regardless of when the last review ran.
const MAX_STEP_COUNT: u32 = 40;
const MAX_TOTAL_BYTES: usize = 384 * 1024;
/// The maximum retained size of one entry. `read_step` reads the complete text from the log.
const MAX_ENTRY_BYTES: usize = 6_000;
/// Duplicate text up to this size is repeated instead of being replaced with a step reference.
const MAX_REPEATED_TEXT_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(super) enum OutputKind {
    /// Assistant text that accompanies tool calls.
    Commentary,
    /// The content of a file that was read. Only the symbols that it defines are rendered.
    FileOutline,
    /// A directory listing, a search result or a web page.
    LookupResult,
    /// Command output, an error or a report.
    ExecutionResult,
    /// The working model's answer to the user, rendered only while it is the current step. The condensed history
    /// contains a truncated copy.
    Answer,
}

#[derive(Clone, serde::Serialize)]
struct OutputEntry {
    step: StepNumber,
    label: RedactedText,
    text: RedactedText,
    kind: OutputKind,
}

#[derive(Clone, Default, serde::Serialize)]
pub(crate) struct RecentOutput {
    entries: VecDeque<OutputEntry>,
    total_bytes: usize,
}

impl OutputKind {
    /// Reduces `text` to `max_bytes` with the method that suits this kind of output.
    fn condense_text(self, text: &RedactedText, max_bytes: usize) -> RedactedText {
        match self {
            Self::Commentary | Self::Answer => text.truncate_middle(max_bytes),
            Self::FileOutline => text.transform_with(max_bytes, build_outline),
            Self::LookupResult | Self::ExecutionResult => text.transform_with(max_bytes, condense_output),
        }
    }

    fn get_max_rendered_bytes(self) -> usize {
        match self {
            Self::FileOutline => 120,
            Self::Commentary | Self::LookupResult => 400,
            Self::ExecutionResult => 1_000,
            Self::Answer => MAX_ENTRY_BYTES,
        }
    }
}

impl RecentOutput {
    /// Appends an entry, evicts the oldest entries that exceed the limits, and returns the retained part of `text`.
    pub(super) fn push(
        &mut self,
        step: StepNumber,
        label: RedactedText,
        text: &RedactedText,
        kind: OutputKind,
    ) -> RedactedText {
        let max_bytes = if kind == OutputKind::LookupResult { MAX_ENTRY_BYTES / 4 } else { MAX_ENTRY_BYTES };
        // Most file reads of a resumed session are never rendered, so the outline is built lazily in `render`.
        let retained_text = if kind == OutputKind::FileOutline {
            text.copy_slice(text::take_prefix(text, max_bytes))
        } else {
            kind.condense_text(text, max_bytes)
        };
        self.total_bytes += label.len() + retained_text.len();
        self.entries.push_back(OutputEntry { step, label, text: retained_text.clone(), kind });
        while let Some(oldest_entry) = self.entries.front()
            && (oldest_entry.step + MAX_STEP_COUNT <= step || self.total_bytes > MAX_TOTAL_BYTES)
        {
            self.total_bytes -= oldest_entry.label.len() + oldest_entry.text.len();
            self.entries.pop_front();
        }
        retained_text
    }

    /// Renders the entries from `first_step` to `current_step` within `max_bytes`. Also returns whether `max_bytes`
    /// required truncation.
    pub(crate) fn render(
        &self,
        first_step: StepNumber,
        current_step: StepNumber,
        max_bytes: usize,
    ) -> (RedactedText, bool) {
        const OVERHEAD_BYTES: usize = 40;
        let is_included = |entry: &&OutputEntry| {
            entry.step >= first_step && (entry.kind != OutputKind::Answer || entry.step == current_step)
        };
        let entries: Vec<&OutputEntry> = self.entries.iter().filter(is_included).collect();
        let mut parts = Vec::new();
        for size_divisor in [1, 2, 4] {
            parts = render_entries(&entries, size_divisor);
            if parts.iter().map(|part| part.len()).sum::<usize>() <= max_bytes {
                return (RedactedText::join(parts, ""), size_divisor > 1);
            }
        }
        // Newer entries take priority. If the newest entry alone exceeds the limit, it is truncated to fit.
        let mut remaining_bytes = max_bytes.saturating_sub(OVERHEAD_BYTES);
        let mut retained_parts = VecDeque::new();
        for (mut part, entry) in parts.into_iter().zip(entries).rev() {
            if part.len() > remaining_bytes && retained_parts.is_empty() {
                let max_text_bytes = remaining_bytes.saturating_sub(entry.label.len() + OVERHEAD_BYTES);
                let condensed_text = entry.kind.condense_text(&entry.text, max_text_bytes);
                part = format_redacted!("{}:{}", entry.label, quote_value(&condensed_text, max_text_bytes));
            }
            if part.len() > remaining_bytes {
                break;
            }
            remaining_bytes -= part.len();
            retained_parts.push_front(part);
        }
        (format_redacted!("§ Older details are cut.\n{}", RedactedText::join(retained_parts, "")), true)
    }
}

/// Renders each of `entries` within the size limit of its kind divided by `size_divisor`.
fn render_entries(entries: &[&OutputEntry], size_divisor: usize) -> Vec<RedactedText> {
    // A review most often concerns the last execution result, so its size limit is doubled.
    let last_execution_index = entries.iter().rposition(|entry| entry.kind == OutputKind::ExecutionResult);
    let mut steps_by_hash: Vec<(u64, StepNumber)> = Vec::new();
    let render_entry = |(index, entry): (usize, &&OutputEntry)| {
        let max_bytes = entry.kind.get_max_rendered_bytes() * if Some(index) == last_execution_index { 2 } else { 1 };
        let condensed_text = entry.kind.condense_text(&entry.text, max_bytes / size_divisor);
        if condensed_text.is_empty() {
            return condensed_text;
        }
        let text_hash = text::compute_stable_hash(&[&entry.text]);
        if entry.text.len() > MAX_REPEATED_TEXT_BYTES
            && let Some((_, earlier_step)) = steps_by_hash.iter().find(|(hash, _)| *hash == text_hash)
        {
            return format_redacted!("{}: as in §{}\n", entry.label, *earlier_step);
        }
        steps_by_hash.push((text_hash, entry.step));
        format_redacted!("{}:{}", entry.label, quote_value(&condensed_text, usize::MAX))
    };
    entries.iter().enumerate().map(render_entry).collect()
}
