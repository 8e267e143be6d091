//! Byte classes, and bounded scans for consecutive bytes of one class.

/// Returns the length of the longest prefix of `text`, up to `max_bytes`, whose bytes all satisfy `predicate`. The
/// length is rounded down to a character boundary.
pub(super) fn count_leading(text: &str, max_bytes: usize, predicate: impl Fn(u8) -> bool) -> usize {
    text.floor_char_boundary(text.bytes().take(max_bytes).take_while(|&byte| predicate(byte)).count())
}

/// Returns the prefix of `text` that [`count_leading`] measures.
pub(super) fn take_leading(text: &str, max_bytes: usize, predicate: impl Fn(u8) -> bool) -> &str {
    &text[..count_leading(text, max_bytes, predicate)]
}

/// Like [`count_leading`], for a suffix of `text`. `predicate` must accept ASCII bytes only.
pub(super) fn count_trailing(text: &str, max_bytes: usize, predicate: impl Fn(u8) -> bool) -> usize {
    text.bytes().rev().take(max_bytes).take_while(|&byte| predicate(byte)).count()
}

pub(super) const fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

pub(super) const fn is_base64_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Returns whether `offset` is at the start of `text` or follows a word delimiter.
pub(super) fn is_word_start(text: &str, offset: usize) -> bool {
    // `\n` in a JSON string and `%3D` in a URL end in a letter, but are delimiters.
    match &text.as_bytes()[offset.saturating_sub(3)..offset] {
        [.., b'\\', _] | [b'%', _, _] | [] => true,
        [.., previous] => !previous.is_ascii_alphanumeric(),
    }
}
