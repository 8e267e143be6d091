//! Shared string utilities. All sizes and offsets are in UTF-8 bytes.

use std::hash::Hasher;

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;

/// Returns a hash of `parts` that is identical on every platform and in every release.
pub(crate) fn compute_stable_hash(parts: &[&str]) -> u64 {
    let mut hasher = siphasher::sip::SipHasher13::new();
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write_u8(0xff);
    }
    hasher.finish()
}

/// Removes ANSI escape sequences and NUL bytes from `text`, and converts every line ending to `\n`.
pub(crate) fn normalize_terminal_text(text: String) -> String {
    let bytes = text.as_bytes();
    let mut control_offsets = memchr::memchr3_iter(ESCAPE, b'\r', 0, bytes).peekable();
    if control_offsets.peek().is_none() {
        return text;
    }
    let mut output = String::with_capacity(text.len());
    let mut cursor = 0;
    for control_offset in control_offsets {
        if control_offset < cursor {
            continue;
        }
        output.push_str(&text[cursor..control_offset]);
        cursor = control_offset + 1;
        match (bytes[control_offset], bytes.get(cursor)) {
            (b'\r', Some(b'\n' | b'\r')) => {}
            (b'\r', _) => output.push('\n'),
            // CSI sequence: parameter bytes, then a final byte.
            (ESCAPE, Some(b'[')) => {
                cursor += 1;
                cursor += bytes[cursor..].iter().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
                if matches!(bytes.get(cursor), Some(b'@'..=b'~')) {
                    cursor += 1;
                }
            }
            // OSC sequence: ends with BEL, or with the string terminator that the next arm removes.
            (ESCAPE, Some(b']')) => {
                cursor += bytes[cursor..].iter().take_while(|byte| **byte >= b' ').count();
                if bytes.get(cursor) == Some(&BELL) {
                    cursor += 1;
                }
            }
            (ESCAPE, Some(b'\\')) => cursor += 1,
            _ => {}
        }
    }
    output + &text[cursor..]
}

/// Returns whether `byte` can be part of a token. Truncation never splits a token, so a secret that the redactor
/// detects later is either complete or absent.
fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b"\"'`,;".contains(&byte)
}

/// Returns whether `text` can be split at `offset` without splitting a character or a token.
fn is_token_boundary(text: &str, offset: usize) -> bool {
    let bytes = text.as_bytes();
    text.is_char_boundary(offset)
        && !(offset > 0 && offset < bytes.len() && is_token_byte(bytes[offset - 1]) && is_token_byte(bytes[offset]))
}

/// Returns the longest prefix of `text` that has at most `max_bytes` and ends at a token boundary.
pub(crate) fn take_prefix(text: &str, max_bytes: usize) -> &str {
    let end = (0..=max_bytes.min(text.len())).rev().find(|&offset| is_token_boundary(text, offset));
    &text[..end.unwrap_or(0)]
}

/// Returns the longest suffix of `text` that has at most `max_bytes` and starts at a token boundary.
pub(crate) fn take_suffix(text: &str, max_bytes: usize) -> &str {
    let start = (text.len().saturating_sub(max_bytes)..text.len()).find(|&offset| is_token_boundary(text, offset));
    &text[start.unwrap_or(text.len())..]
}

/// Truncates `text` to `max_bytes`, including the `…` that replaces the removed suffix.
pub(crate) fn truncate_end(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    format!("{}…", take_prefix(text, max_bytes.saturating_sub('…'.len_utf8())).trim_end())
}

/// Truncates `text` to `max_bytes` by replacing its middle with a marker that states the removed byte count.
pub(crate) fn truncate_middle(text: &str, max_bytes: usize) -> String {
    const MAX_MARKER_BYTES: usize = 24;
    if text.len() <= max_bytes.max(MAX_MARKER_BYTES) {
        return text.to_owned();
    }
    let available_bytes = max_bytes.saturating_sub(MAX_MARKER_BYTES);
    let prefix_bytes = available_bytes * 3 / 5;
    let prefix = take_prefix(text, prefix_bytes);
    let suffix = take_suffix(text, available_bytes - prefix_bytes);
    format!("{prefix}[… {} cut …]{suffix}", text.len() - prefix.len() - suffix.len())
}

/// Returns a per-item size limit under which `sizes` sum to at most `byte_budget`. Items below the limit stay
/// complete, and the larger items share the remaining budget equally.
pub(crate) fn compute_item_limit(sizes: impl Iterator<Item = usize> + Clone, byte_budget: usize) -> usize {
    let mut item_limit = byte_budget;
    while sizes.clone().map(|size| size.min(item_limit)).sum::<usize>() > byte_budget {
        item_limit -= item_limit.div_ceil(16);
    }
    item_limit
}

/// Trims `text` and replaces each run of whitespace, including line breaks, with one space.
pub(crate) fn collapse_whitespace(text: &str) -> String {
    let is_collapsed = |pair: &[u8]| pair[0].is_ascii_graphic() || (pair[0] == b' ' && pair[1] != b' ');
    let text = text.trim();
    if text.as_bytes().windows(2).all(is_collapsed) {
        text.to_owned()
    } else {
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// Returns whether the space-separated `word_list` contains `word`, ignoring ASCII case.
pub(crate) fn is_in_word_list(word: &str, word_list: &str) -> bool {
    !word.is_empty()
        && word_list.as_bytes().split(|byte| *byte == b' ').any(|item| item.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}')
}

/// Returns the item of `candidates` most similar to `word`, or `None` if `word` is not a likely misspelling of any.
pub(crate) fn find_closest_match<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_COMPARED_CHAR_COUNT: usize = 64;
    const SIMILARITY_THRESHOLD: f64 = 0.7;
    let word: String = word.chars().take(MAX_COMPARED_CHAR_COUNT).flat_map(char::to_lowercase).collect();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity > SIMILARITY_THRESHOLD)
        .max_by(|(left, _), (right, _)| left.total_cmp(right))
        .map(|(_, candidate)| candidate)
}

/// Returns the serde name of the enum `variant`, as used in settings and messages. Returns an empty string if
/// `variant` does not serialize to a string.
pub(crate) fn to_serialized_name(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_escape_sequences_and_normalizes_line_endings() {
        let terminal_output = "\x1b[1;31mred\x1b[0m\r\nnext\0\r50%\r\r\n\x1b]0;title\x07end\x1b[";
        assert_eq!(normalize_terminal_text(terminal_output.into()), "red\nnext\n50%\nend");
    }

    #[test]
    fn truncates_at_token_and_character_boundaries() {
        assert_eq!(truncate_end("alpha beta gamma", 12), "alpha…");
        assert_eq!(truncate_end("一二三四五", 10), "一二…");
        let long_text = format!("keep this {} and this", "x".repeat(500));
        assert_eq!(truncate_middle(&long_text, 80), "keep this [… 500 cut …] and this");
    }
}
