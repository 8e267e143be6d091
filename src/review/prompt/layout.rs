//! The types and prompt parts that all layouts share.

use std::collections::HashSet;

use crate::locale::Lang;
use crate::prompts::quoting::quote_value;
use crate::redact::{RedactedText, format_redacted};
use crate::review::evidence::ChangeList;
use crate::review::input::{DiffScope, ReviewInput, ReviewTarget};
use crate::review::section::Section;
use crate::text;
use crate::types::StepNumber;

/// The bytes reserved for the delimiters of one attachment.
const ATTACHMENT_OVERHEAD_BYTES: usize = 16;

/// The content that was sent to the advisor in previous rounds of the same conversation.
#[derive(Clone, Default)]
pub(crate) struct SentContent {
    pub(in crate::review) last_step: StepNumber,
    pub(in crate::review) sections: HashSet<Section>,
}

impl SentContent {
    /// Returns `sections` with the quoted block of each previously sent section replaced by a back-reference.
    pub(super) fn deduplicate_sections(&self, sections: &[Section]) -> Vec<Section> {
        let deduplicate_section = |section: &Section| {
            if section.has_quoted_block() && self.sections.contains(section) {
                Section::new(section.heading.clone(), RedactedText::from_static(" as above\n"))
            } else {
                section.clone()
            }
        };
        sections.iter().map(deduplicate_section).collect()
    }
}

pub(crate) struct ReviewPrompt {
    pub(crate) text: RedactedText,
    /// The name and byte count of each non-empty part. The names are keys under `preview` in `locale/`.
    pub(crate) part_sizes: Vec<(&'static str, usize)>,
    /// Whether content was omitted to meet the size limit.
    pub(crate) is_truncated: bool,
    /// The sections that a later round can reference.
    pub(in crate::review) sections: Vec<Section>,
    /// For an exhaustive review, the changes that `text` contains and those that it does not.
    pub(in crate::review) included_changes: ChangeList,
    pub(in crate::review) omitted_changes: ChangeList,
    /// Whether an edit that only the log contains is truncated or omitted.
    pub(in crate::review) has_truncated_edits: bool,
}

impl ReviewPrompt {
    /// Concatenates the texts in `parts`, which are `(name, text)` pairs, and appends `question`.
    pub(super) fn new(
        mut parts: Vec<(&'static str, RedactedText)>,
        question: RedactedText,
        is_truncated: bool,
    ) -> Self {
        let warning = if is_truncated { "§ Parts of this session were cut to fit.\n" } else { "" };
        parts.push(("question", format_redacted!("{}{}", warning, question)));
        Self {
            text: RedactedText::join(parts.iter().map(|(_, text)| text), ""),
            part_sizes: parts.iter().map(|(name, text)| (*name, text.len())).filter(|(_, size)| *size > 0).collect(),
            is_truncated,
            sections: Vec::new(),
            included_changes: ChangeList::default(),
            omitted_changes: ChangeList::default(),
            has_truncated_edits: false,
        }
    }
}

/// The final part of a prompt: the attachments, followed by the question.
pub(super) struct RenderedQuestion {
    pub(super) text: RedactedText,
    pub(super) has_truncated_attachment: bool,
}

impl ReviewInput {
    /// Renders the attachments within `max_attachment_bytes` in total, followed by the question.
    pub(super) fn render_question(&self, max_attachment_bytes: usize) -> RenderedQuestion {
        let overhead_bytes =
            self.attachments.iter().map(|attachment| attachment.label.len() + ATTACHMENT_OVERHEAD_BYTES).sum();
        let text_sizes = self.attachments.iter().map(|attachment| attachment.text.len());
        let max_item_bytes =
            text::compute_item_limit(text_sizes.clone(), max_attachment_bytes.saturating_sub(overhead_bytes));
        let rendered_attachments = self.attachments.iter().map(|attachment| {
            format_redacted!("§ {}:{}", attachment.label, quote_value(&attachment.text, max_item_bytes))
        });
        let length_instruction = if self.target != ReviewTarget::Result { " At most 120 words." } else { "" };
        let language_instruction = if self.lang == Some(Lang::Zh) { " Answer in Chinese." } else { "" };
        RenderedQuestion {
            text: format_redacted!(
                "{}§ Question\n{}{}{}",
                RedactedText::join(rendered_attachments, ""),
                self.question,
                length_instruction,
                language_instruction
            ),
            has_truncated_attachment: text_sizes.max() > Some(max_item_bytes),
        }
    }

    /// Returns the heading of the change list. It is empty if there is no workspace diff, or if the diff has gaps and
    /// contains no changes.
    pub(super) fn render_changes_heading(&self) -> RedactedText {
        match self.diff_scope {
            Some(scope) if self.changes.is_empty() && scope.has_gaps => RedactedText::default(),
            Some(DiffScope { approved_step: Some(step), .. }) => {
                let summary = if self.changes.is_empty() { "none" } else { "only these are new" };
                format_redacted!("§ Changes since you approved the work at §{}: {}\n", step, summary)
            }
            Some(scope) if self.changes.is_empty() => {
                format_redacted!(
                    "§ Changes: none. The workspace is as before §{}, ignored files apart.\n",
                    scope.first_step
                )
            }
            Some(scope) => {
                format_redacted!("§ Changes: how the workspace now differs from before §{}\n", scope.first_step)
            }
            None => RedactedText::default(),
        }
    }
}
