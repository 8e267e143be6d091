//! A chronological summary of every step. Its rendered text is append-only between compactions.

use crate::paths::get_base_name;
use crate::prompts::quoting::{quote_inline, quote_value};
use crate::redact::{RedactedText, format_redacted};
use crate::review::section::Section;
use crate::types::StepNumber;

/// Compaction runs when the history exceeds both this size and 1.5 times its size after the previous compaction.
const COMPACTION_THRESHOLD_BYTES: usize = 16_000;
/// The number of most recent steps that compaction does not modify.
const PROTECTED_STEP_COUNT: u32 = 10;
/// The size to which compaction truncates all advice except the latest.
const MAX_OLD_ADVICE_BYTES: usize = 240;
/// The maximum number of file names in the label of a merged entry.
const MAX_LISTED_FILE_COUNT: usize = 8;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) enum EntryKind {
    /// A user message or a goal's objective.
    UserMessage,
    Advice,
    /// The assistant message that ended a turn.
    Answer,
    /// Any other tool call, or a notice.
    Other,
    /// A tool call whose result is the user's reply.
    Question,
    Edit {
        path: RedactedText,
        /// The hashes of the added lines that no later edit has removed. `None` once all of them are removed.
        added_line_hashes: Option<Vec<u32>>,
    },
    /// A placeholder for the entries from `first_step` through this entry's step.
    Merged {
        first_step: StepNumber,
        changed_paths: Vec<RedactedText>,
    },
}

#[derive(Clone, Debug, serde::Serialize)]
pub(super) struct HistoryEntry {
    pub(super) step: StepNumber,
    /// The ordinal of the user request. All rounds of a goal share one number.
    pub(super) task_number: u32,
    pub(super) kind: EntryKind,
    /// The plugin-generated heading.
    pub(super) label: RedactedText,
    /// The untrusted text that follows `label`, already truncated to its size limit.
    pub(super) text: RedactedText,
}

impl HistoryEntry {
    fn to_section(&self) -> Section {
        if self.text.is_empty() {
            Section::from_heading(self.label.clone())
        } else {
            Section::new(self.label.clone(), quote_value(&self.text, usize::MAX))
        }
    }

    fn is_user_message(&self) -> bool {
        self.kind == EntryKind::UserMessage
    }

    fn is_merged(&self) -> bool {
        matches!(self.kind, EntryKind::Merged { .. })
    }

    /// Returns the approximate rendered size, including the line break or the quoting delimiters.
    fn estimate_bytes(&self) -> usize {
        self.label.len() + self.text.len() + if self.text.is_empty() { 1 } else { 10 }
    }

    fn truncate_text(&mut self, max_bytes: usize) {
        if self.text.len() > max_bytes {
            self.text =
                if max_bytes == 0 { RedactedText::from_static("[cut]") } else { self.text.truncate_middle(max_bytes) };
        }
    }
}

fn format_merged_label(first_step: StepNumber, last_step: StepNumber, changed_paths: &[RedactedText]) -> RedactedText {
    let step_range = if first_step < last_step {
        format_redacted!("{}-{}", first_step, last_step)
    } else {
        format_redacted!("{}", last_step)
    };
    let base_names = changed_paths
        .iter()
        .take(MAX_LISTED_FILE_COUNT)
        .map(|path| quote_inline(&path.copy_slice(get_base_name(path)), 60));
    let list_prefix = if changed_paths.is_empty() { "" } else { "; changed " };
    let list_suffix = if changed_paths.len() > MAX_LISTED_FILE_COUNT { ", …" } else { "" };
    format_redacted!("§{} cut{}{}{}", step_range, list_prefix, RedactedText::join(base_names, ", "), list_suffix)
}

#[derive(Clone, Debug, Default, serde::Serialize)]
pub(crate) struct CondensedHistory {
    entries: Vec<HistoryEntry>,
    total_bytes: usize,
    bytes_after_compaction: usize,
    /// Whether `truncate_to_fit` has removed content that compaction alone would have retained.
    pub(crate) is_truncated: bool,
}

impl CondensedHistory {
    pub(in crate::review) fn to_sections(&self) -> Vec<Section> {
        self.entries.iter().map(HistoryEntry::to_section).collect()
    }

    /// Returns the user messages, each preceded by the question or answer that it replies to, within `max_bytes`.
    pub(in crate::review) fn extract_conversation(&self, max_bytes: usize) -> Self {
        let mut conversation = Self::default();
        for (index, entry) in self.entries.iter().enumerate() {
            let has_reply = self.entries.get(index + 1).is_some_and(HistoryEntry::is_user_message);
            if entry.is_user_message() || (has_reply && matches!(entry.kind, EntryKind::Question | EntryKind::Answer)) {
                conversation.push(entry.clone());
            }
        }
        conversation.truncate_to_fit(max_bytes);
        conversation
    }

    pub(super) fn push(&mut self, entry: HistoryEntry) {
        self.total_bytes += entry.estimate_bytes();
        self.entries.push(entry);
    }

    /// Records that the lines with `removed_hashes` were removed from `edited_path`. `None` means all of its lines.
    pub(super) fn record_removed_lines(&mut self, edited_path: &str, removed_hashes: Option<&[u32]>) {
        for entry in &mut self.entries {
            if let EntryKind::Edit { path, added_line_hashes } = &mut entry.kind
                && let Some(hashes) = added_line_hashes
                && &**path == edited_path
            {
                let had_lines = !hashes.is_empty();
                hashes.retain(|hash| removed_hashes.is_some_and(|removed_hashes| !removed_hashes.contains(hash)));
                if hashes.is_empty() && (had_lines || removed_hashes.is_none()) {
                    *added_line_hashes = None;
                }
            }
        }
    }

    /// Compacts and truncates the history if it exceeds the compaction threshold or `max_bytes`.
    pub(super) fn compact_if_needed(&mut self, current_step: StepNumber, current_task_number: u32, max_bytes: usize) {
        if self.total_bytes > COMPACTION_THRESHOLD_BYTES.max(self.bytes_after_compaction * 3 / 2).min(max_bytes) {
            self.compact_entries(current_step - PROTECTED_STEP_COUNT, current_task_number);
            // Truncating below `max_bytes` prevents a compaction on every following step.
            self.truncate_to_fit(max_bytes * 3 / 4);
            self.bytes_after_compaction = self.total_bytes;
        }
    }

    /// Compacts the entries through `last_step`: reduces finished tasks to their user messages and changed file names,
    /// removes the text of superseded edits, and truncates old advice.
    fn compact_entries(&mut self, last_step: StepNumber, current_task_number: u32) {
        let latest_advice_step =
            self.entries.iter().rev().find(|entry| entry.kind == EntryKind::Advice).map(|entry| entry.step);
        for entry in self.entries.iter_mut().filter(|entry| entry.step <= last_step) {
            match entry.kind {
                EntryKind::Edit { added_line_hashes: None, .. } if !entry.text.is_empty() => {
                    entry.text = RedactedText::from_static("[since replaced]")
                }
                EntryKind::Advice if Some(entry.step) != latest_advice_step => {
                    entry.truncate_text(MAX_OLD_ADVICE_BYTES)
                }
                _ => {}
            }
        }
        self.merge_entries(|entry| {
            // The current request often refers to the answer of the previous task.
            let is_previous_answer = entry.kind == EntryKind::Answer && entry.task_number + 1 == current_task_number;
            entry.step <= last_step
                && entry.task_number < current_task_number
                && !entry.is_user_message()
                && !is_previous_answer
        });
    }

    /// Replaces each sequence of consecutive entries that satisfy `should_merge` with one `EntryKind::Merged` entry.
    fn merge_entries(&mut self, mut should_merge: impl FnMut(&HistoryEntry) -> bool) {
        let mut retained_entries: Vec<HistoryEntry> = Vec::new();
        for entry in std::mem::take(&mut self.entries) {
            let follows_merged_entry = retained_entries.last().is_some_and(HistoryEntry::is_merged);
            if !should_merge(&entry) || (entry.is_merged() && !follows_merged_entry) {
                retained_entries.push(entry);
                continue;
            }
            let (mut first_step, mut changed_paths) = match entry.kind {
                EntryKind::Merged { first_step, changed_paths } => (first_step, changed_paths),
                EntryKind::Edit { path, .. } => (entry.step, vec![path]),
                _ => (entry.step, Vec::new()),
            };
            if let Some(previous_entry) = retained_entries.pop_if(|previous_entry| previous_entry.is_merged())
                && let EntryKind::Merged { first_step: previous_first_step, changed_paths: previous_paths } =
                    previous_entry.kind
            {
                first_step = previous_first_step;
                changed_paths.retain(|path| !previous_paths.contains(path));
                // One additional path tells `format_merged_label` that the list is incomplete.
                changed_paths =
                    previous_paths.into_iter().chain(changed_paths).take(MAX_LISTED_FILE_COUNT + 1).collect();
            }
            retained_entries.push(HistoryEntry {
                kind: EntryKind::Merged { first_step, changed_paths },
                label: RedactedText::default(),
                text: RedactedText::default(),
                ..entry
            });
        }
        for entry in retained_entries.iter_mut().filter(|entry| entry.label.is_empty()) {
            if let EntryKind::Merged { first_step, changed_paths } = &entry.kind {
                entry.label = format_merged_label(*first_step, entry.step, changed_paths);
            }
        }
        self.total_bytes = retained_entries.iter().map(HistoryEntry::estimate_bytes).sum();
        self.entries = retained_entries;
    }

    /// Reduces the history to `max_bytes`. The oldest and least informative content is removed first, and user messages
    /// last.
    pub(crate) fn truncate_to_fit(&mut self, max_bytes: usize) {
        self.is_truncated |= self.total_bytes > max_bytes;
        let task_numbers = self.entries.iter().filter(|entry| entry.is_user_message()).map(|entry| entry.task_number);
        let first_and_last_tasks = [task_numbers.clone().next(), task_numbers.clone().next_back()];
        let is_intermediate_message = move |entry: &HistoryEntry| {
            entry.is_user_message() && !first_and_last_tasks.contains(&Some(entry.task_number))
        };
        let is_agent_entry = |entry: &HistoryEntry| !entry.is_user_message();
        let is_removable = |entry: &HistoryEntry| is_agent_entry(entry) || is_intermediate_message(entry);
        self.truncate_entries(max_bytes, 1_500, is_intermediate_message);
        self.truncate_entries(max_bytes, 1_200, is_agent_entry);
        self.truncate_entries(max_bytes, 300, is_intermediate_message);
        self.merge_oldest_entries(max_bytes, 40, is_agent_entry);
        self.truncate_entries(max_bytes, 100, is_intermediate_message);
        self.truncate_entries(max_bytes, 300, is_agent_entry);
        self.merge_oldest_entries(max_bytes, 12, is_removable);
        self.truncate_entries(max_bytes, max_bytes / 4, |_| true);
        self.merge_oldest_entries(max_bytes, 0, is_removable);
        self.truncate_entries(max_bytes, 100, |_| true);
        let mut visited_count = 0;
        self.merge_oldest_entries(max_bytes, 1, |_| {
            visited_count += 1;
            visited_count > 1
        });
    }

    /// Truncates the entries that satisfy `predicate` to `max_entry_bytes`, oldest first, until the history fits in
    /// `max_total_bytes`.
    fn truncate_entries(
        &mut self,
        max_total_bytes: usize,
        max_entry_bytes: usize,
        predicate: impl Fn(&HistoryEntry) -> bool,
    ) {
        for entry in self.entries.iter_mut().filter(|entry| predicate(entry)) {
            if self.total_bytes <= max_total_bytes {
                return;
            }
            self.total_bytes -= entry.estimate_bytes();
            entry.truncate_text(max_entry_bytes);
            self.total_bytes += entry.estimate_bytes();
        }
    }

    /// Merges the entries that satisfy `predicate`, oldest first, until the history fits in `max_total_bytes`. The last
    /// `protected_count` entries are never merged.
    fn merge_oldest_entries(
        &mut self,
        max_total_bytes: usize,
        protected_count: usize,
        mut predicate: impl FnMut(&HistoryEntry) -> bool,
    ) {
        /// The approximate size of an `EntryKind::Merged` entry.
        const MERGED_ENTRY_BYTES: usize = 48;
        while self.total_bytes > max_total_bytes {
            let previous_total_bytes = self.total_bytes;
            let mut excess_bytes = self.total_bytes - max_total_bytes + MERGED_ENTRY_BYTES;
            let mut remaining_count = self.entries.len().saturating_sub(protected_count);
            let mut was_previous_merged = false;
            self.merge_entries(|entry| {
                let should_merge = remaining_count > 0 && predicate(entry) && excess_bytes > 0;
                remaining_count = remaining_count.saturating_sub(1);
                if should_merge {
                    if !was_previous_merged {
                        excess_bytes += MERGED_ENTRY_BYTES;
                    }
                    excess_bytes = excess_bytes.saturating_sub(entry.estimate_bytes());
                }
                was_previous_merged = should_merge;
                should_merge
            });
            if self.total_bytes >= previous_total_bytes {
                return;
            }
        }
    }
}
