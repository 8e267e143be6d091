//! Quotes untrusted text so that it cannot imitate the prompt's structure. Each structural line starts with `§`, and
//! all other text is quoted.

use crate::redact::{RedactedText, format_redacted};
use crate::text;

const MAX_SAME_LINE_BYTES: usize = 400;

/// Formats `text` for use inside a structural line: collapses whitespace, truncates to `max_bytes` and escapes `§`.
pub(crate) fn quote_inline(text: &RedactedText, max_bytes: usize) -> RedactedText {
    text.transform_with(max_bytes, |text, max_bytes| {
        let trimmed = text.trim_start();
        // Only a prefix fits in the output, so the remainder is not processed.
        let prefix = text::take_prefix(trimmed, max_bytes.saturating_mul(4));
        let line = text::truncate_end(&text::collapse_whitespace(prefix), max_bytes).replace('§', "\\§");
        if prefix.len() < trimmed.len() && !line.ends_with('…') { line + "…" } else { line }
    })
}

/// Wraps `text` in a code fence that is longer than any fence in `text`. Escapes only a `§` that starts a line.
pub(crate) fn quote_block(text: &RedactedText) -> RedactedText {
    text.transform(|text| {
        let max_backtick_count =
            if text.contains("```") { text.split(|character| character != '`').map(str::len).max() } else { None };
        let fence = "`".repeat(max_backtick_count.unwrap_or(2) + 1);
        let mut output = format!("{fence}\n");
        let mut segments = text.trim_matches('\n').split('§');
        output.push_str(segments.next().unwrap_or(""));
        for segment in segments {
            let previous_character =
                output.chars().rev().find(|&character| is_line_break(character) || is_visible(character));
            output.push_str(if previous_character.is_none_or(is_line_break) { "\\§" } else { "§" });
            output.push_str(segment);
        }
        output + "\n" + &fence + "\n"
    })
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether `character` is known to render as a glyph.
fn is_visible(character: char) -> bool {
    character.is_alphanumeric() || character.is_ascii_graphic() || character == '§'
}

/// Formats `text`, truncated to `max_bytes`, as the value after a label: on the same line if it is short and needs no
/// escaping, otherwise as a fenced block.
pub(crate) fn quote_value(text: &RedactedText, max_bytes: usize) -> RedactedText {
    let text = text.truncate_middle(max_bytes);
    let requires_block = |character: char| (character.is_whitespace() && character != ' ') || character == '§';
    if text.len() <= MAX_SAME_LINE_BYTES && !text.contains(requires_block) {
        format_redacted!(" {}\n", text)
    } else {
        format_redacted!("\n{}", quote_block(&text))
    }
}
