//! Detects the values in the lines of a secret file, including lines that appear in search results and diffs.

use std::ops::Range;

use super::byte_scan::{count_leading, count_trailing, is_identifier_byte};
use super::labeled_values::{is_password_like, is_placeholder_value};
use super::labels::classify_label;
use super::lexical::{is_random, is_word_like};
use super::secret_files::is_secret_file;
use super::secret_match::SecretMatch;
use crate::regexes::pattern;

/// The `NAME=value` on one line.
pub(super) struct Assignment<'a> {
    pub(super) name: &'a str,
    /// The byte range of the value in the line, excluding quotes and a trailing comment.
    pub(super) value_range: Range<usize>,
}

/// Parses the `NAME=value` in `line`, after any line number, path or diff marker.
pub(super) fn parse_assignment(line: &str) -> Option<Assignment<'_>> {
    let equals_offset = line.find('=')?;
    let left = line[..equals_offset].trim_end();
    let name = left[left.len() - count_trailing(left, 128, is_identifier_byte)..].trim_start_matches('-');
    let right = line[equals_offset + 1..].trim();
    let value = match right.chars().next() {
        Some(quote @ ('"' | '\'')) => right[1..].split(quote).next()?,
        _ => right.split(" #").next()?.trim_end(),
    };
    // A value that consists only of `=` is the padding at the end of a base64 line.
    if name.is_empty() || value.trim_matches('=').is_empty() || name.as_bytes()[0].is_ascii_digit() {
        return None;
    }
    let value_start = value.as_ptr() as usize - line.as_ptr() as usize;
    Some(Assignment { name, value_range: value_start..value_start + value.len() })
}

/// Returns whether `value`, assigned to `name` in a secret file, should be redacted wherever it recurs. Values such as
/// `production`, `eu-west-1` and port numbers should not.
pub(super) fn is_secret_value(name: &str, value: &str) -> bool {
    if is_placeholder_value(value) || value.contains("://") {
        return false;
    }
    let is_ip_address = value.contains('.') && value.bytes().all(|byte| b"0123456789.:".contains(&byte));
    let is_path = value.starts_with(['/', '.', '~']);
    let is_identifier = pattern!(r"^[a-z0-9_./:@,*-]+$|^[A-Z0-9_./:-]+$").is_match(value);
    let has_random_segment = value.split(['-', '.', ':', '/', '@']).any(|segment| is_random(segment, 8));
    let is_secret_like = has_random_segment || (is_password_like(value) && !is_identifier);
    (is_secret_like && !is_path && !is_ip_address) || classify_label(name, true).is_some()
}

/// Returns the value in `line`, a line of a secret file at the byte offset `line_start` of the scanned text. If `line`
/// is not an assignment, the entire line is the value.
fn match_line_value(line: &str, line_start: usize) -> SecretMatch {
    let (start, is_global) = match parse_assignment(line) {
        Some(Assignment { name, value_range }) => (value_range.start, is_secret_value(name, &line[value_range])),
        None => (0, false),
    };
    let end = start + line[start..line.trim_end().len()].trim_end_matches(['"', '\'']).len();
    SecretMatch { range: line_start + start..line_start + end, kind: "env-value", is_global }
}

/// Returns the text before `path_start`, excluding the drive letter and colon of a Windows path.
fn get_text_before_path(text: &str, path_start: usize) -> &str {
    let (prefix, path) = text.split_at(path_start);
    if path.starts_with('\\')
        && let Some(without_colon) = prefix.strip_suffix(':')
        && let Some(drive_offset) = without_colon.len().checked_sub(1)
        && let Some(without_drive) = without_colon.get(..drive_offset)
    {
        return without_drive;
    }
    prefix
}

/// Appends to `matches` the values that a search result or a diff lists under the path of a secret file.
/// `anchor_offset` is an offset within that path. Returns the end offset of the listing.
pub(super) fn find_listed_values(text: &str, anchor_offset: usize, matches: &mut Vec<SecretMatch>) -> usize {
    let is_path_byte = |byte: u8| is_identifier_byte(byte) || b"./\\~".contains(&byte);
    let path_start = anchor_offset - count_trailing(&text[..anchor_offset], 256, is_path_byte);
    let path_end = anchor_offset + count_leading(&text[anchor_offset..], 64, |byte| is_path_byte(byte) && byte != b'-');
    let prefix = get_text_before_path(text, path_start);
    let is_line_start = prefix.is_empty() || prefix.ends_with('\n');
    let is_diff = prefix.ends_with("+++ ") || prefix.ends_with("--- ");
    if !(is_line_start || is_diff) || !is_secret_file(&text[path_start..path_end]) {
        return path_end;
    }
    let mut cursor = path_end;
    for (line_index, line) in text[path_end..].split_inclusive('\n').enumerate() {
        let line_prefix = if line_index == 0 && line.starts_with([':', '-']) {
            // `self.key: int` is code, and `.env: No such file` is an error message.
            pattern!(r"^[\w.-]*?[:-]\d+[:-]|^[:-]")
                .find(line)
                .filter(|delimiter| !line[delimiter.end()..].starts_with(' ') || delimiter.len() > 1)
        } else if line_index == 0 {
            pattern!(r"^\n").find(line)
        } else if !is_diff {
            pattern!(r"^Line \d+: ?|^\d+[:-]").find(line)
        } else if line_index > 1 && line.starts_with("--- ") {
            // The header of the next file in the diff.
            None
        } else {
            pattern!(r"^(?:\+\+\+ .*|@@.*|\\.*|[+ -])").find(line)
        };
        let Some(line_prefix) = line_prefix else { break };
        matches.push(match_line_value(&line[line_prefix.end()..], cursor + line_prefix.end()));
        cursor += line.len();
    }
    cursor
}

/// Appends to `matches` the assigned values in `text`, and the secret-like tokens that are alone on their line. `text`
/// may contain lines of a secret file mixed with other output.
pub(super) fn find_sensitive_values(text: &str, matches: &mut Vec<SecretMatch>) {
    let assignment_pattern = pattern!(r"^\s*(?:\d+[:\t-])?[\s+#-]*(?:export )?[\w./:@-]+ ?= ?[^=\s]");
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let trimmed = line.trim();
        if assignment_pattern.is_match(line) {
            matches.push(match_line_value(line, line_start));
        } else if !trimmed.contains(' ')
            && trimmed.len() >= 6
            && (trimmed.matches(':').count() >= 2
                || is_random(trimmed, 6)
                || (is_password_like(trimmed) && !(trimmed.contains('/') && is_word_like(trimmed))))
        {
            matches.push(SecretMatch::new_local(line_start..line_start + line.trim_end().len(), "env-value"));
        } else {
            let inline_assignments =
                pattern!(r#"\b[A-Z][A-Z0-9_]*=["']?([^\s"']{3,})|\bpassword +(\S+)|"\w+": *"((?:[^"\\]|\\.)+)""#)
                    .captures_iter(line);
            for value in inline_assignments.filter_map(|captures| captures.iter().skip(1).flatten().next()) {
                matches.push(SecretMatch::new_local(line_start + value.start()..line_start + value.end(), "env-value"));
            }
        }
        line_start += line.len();
    }
}
