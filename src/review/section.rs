//! A prompt section, which consists of a heading and a body.

use crate::redact::{RedactedText, format_redacted};

/// `heading` is a line that the plugin generates, without a trailing newline. `body` starts with a space if it
/// continues that line, and otherwise with a newline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Section {
    pub(super) heading: RedactedText,
    pub(super) body: RedactedText,
}

impl Section {
    pub(super) fn new(heading: RedactedText, body: RedactedText) -> Self {
        Self { heading, body }
    }

    pub(super) fn from_heading(heading: RedactedText) -> Self {
        Self::new(heading, RedactedText::from_static("\n"))
    }

    pub(super) fn has_quoted_block(&self) -> bool {
        self.body.len() > 1 && self.body.starts_with('\n')
    }
}

pub(super) fn count_bytes(sections: &[Section]) -> usize {
    sections.iter().map(|section| section.heading.len() + section.body.len()).sum()
}

pub(super) fn join_sections(sections: &[Section]) -> RedactedText {
    RedactedText::join(sections.iter().map(|section| format_redacted!("{}{}", section.heading, section.body)), "")
}

/// The result of rendering content within a size limit.
pub(super) struct RenderedSections {
    pub(super) sections: Vec<Section>,
    /// Whether content was omitted to meet the size limit.
    pub(super) is_truncated: bool,
}
