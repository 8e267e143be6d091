//! Splits a list of changes into parts that each fit in one request without truncation.

use super::change_format::FormattedChange;
use super::changes::{ChangeList, ChangedFile, FILE_OVERHEAD_BYTES, MIN_FILE_TEXT_BYTES, format_path_list};
use crate::prompts::quoting::quote_block;
use crate::redact::{RedactedText, format_redacted};
use crate::review::section::Section;

impl ChangedFile {
    fn count_bytes(&self) -> usize {
        self.change.heading.len() + self.change.brief_body.len() + FILE_OVERHEAD_BYTES
    }

    /// Splits the body after at most `max_body_bytes`, at a line boundary unless one line is longer.
    fn split_body(&self, max_body_bytes: usize) -> (Self, Self) {
        let body = &self.change.brief_body;
        let max_offset = body.floor_char_boundary(max_body_bytes);
        let line_offset = body[..max_offset].rfind('\n').filter(|offset| *offset > max_offset / 2);
        let (prefix, suffix) = body.split_at(line_offset.map_or(max_offset, |offset| offset + 1));
        let create_segment = |heading, text| {
            let change = FormattedChange::from_heading(heading, self.change.extent).with_body(body.copy_slice(text));
            self.with_change(change)
        };
        (
            create_segment(format_redacted!("{}, up to a cut", self.change.heading), prefix),
            create_segment(format_redacted!("§ The change to {}, continued", self.display_path), suffix),
        )
    }
}

impl ChangeList {
    /// Returns the size of all changes with minimal context.
    pub(in crate::review) fn count_bytes(&self) -> usize {
        self.unlisted_summary.len() + self.files.iter().map(ChangedFile::count_bytes).sum::<usize>()
    }

    /// Returns the longest prefix of the changes that fits in `max_bytes`, and the remainder.
    pub(in crate::review) fn split_at_size(&self, max_bytes: usize) -> (Self, Self) {
        let mut remaining_bytes = max_bytes.saturating_sub(self.unlisted_summary.len());
        let mut prefix = Self { unlisted_summary: self.unlisted_summary.clone(), ..Self::default() };
        let mut remainder = Self::default();
        for file in &self.files {
            let max_body_bytes = remaining_bytes.saturating_sub(file.change.heading.len() + 2 * FILE_OVERHEAD_BYTES);
            // A file is split only if it would fill most of a part by itself.
            let is_splittable =
                prefix.is_empty() || (file.count_bytes() > max_bytes / 2 && max_body_bytes >= MIN_FILE_TEXT_BYTES);
            if !remainder.is_empty() {
                remainder.files.push(file.clone());
            } else if file.count_bytes() <= remaining_bytes {
                remaining_bytes -= file.count_bytes();
                prefix.files.push(file.clone());
            } else if is_splittable && max_body_bytes > 0 {
                let (first_segment, second_segment) = file.split_body(max_body_bytes);
                prefix.files.push(first_segment);
                remainder.files.push(second_segment);
            } else {
                remainder.files.push(file.clone());
            }
        }
        (prefix, remainder)
    }

    pub(in crate::review) fn append(&mut self, other: Self) {
        self.files.extend(other.files);
    }

    /// Yields the unredacted path of every listed file.
    pub(in crate::review) fn iter_paths(&self) -> impl Iterator<Item = &String> {
        self.files.iter().flat_map(|file| &file.paths)
    }

    pub(in crate::review) fn format_file_list(&self, max_bytes: usize) -> RedactedText {
        format_path_list(self.files.iter().map(|file| &file.display_path), max_bytes)
    }

    /// Renders every change without truncation. The hunks get their enclosing functions if those fit in `max_bytes`.
    pub(in crate::review) fn render_entirely(&self, max_bytes: usize) -> Vec<Section> {
        let count_context_bytes =
            |file: &ChangedFile| file.change.full_body.len().saturating_sub(file.change.brief_body.len());
        let uses_full_bodies =
            self.count_bytes() + self.files.iter().map(count_context_bytes).sum::<usize>() <= max_bytes;
        let render_file = |ChangedFile { change, .. }: &ChangedFile| {
            let body = if uses_full_bodies { &change.full_body } else { &change.brief_body };
            if body.trim().is_empty() {
                return Section::from_heading(change.heading.clone());
            }
            Section::new(
                change.heading.clone(),
                format_redacted!("\n{}", quote_block(&body.truncate_middle(usize::MAX))),
            )
        };
        let summary = (!self.unlisted_summary.is_empty()).then(|| Section::from_heading(self.unlisted_summary.clone()));
        self.files.iter().map(render_file).chain(summary).collect()
    }
}
