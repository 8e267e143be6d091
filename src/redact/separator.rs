//! Parses the separator after a label and delimits the value, in the syntax of settings, code, commands and prose.

use std::ops::Range;

use super::byte_scan::{count_leading, is_identifier_byte, take_leading};
use super::labels::has_no_lowercase;
use super::secret_match::MAX_LOOKAHEAD_BYTES;
use crate::regexes::pattern;

/// The tokens that can separate a label from its value. The first match is used.
#[rustfmt::skip]
const SEPARATOR_TOKENS: &[&str] = &[
    ":=", "=>", "=", "::", ":-", ":", "：", "＝", "是", "为", "改成", "改为", "设为", "is ", "to ", "(", ",", ">", "|",
];

/// The syntax between a label and its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    /// `NAME=value` or `--flag value`. No programming language uses this syntax.
    Shell,
    /// `<tag>value`.
    XmlTag,
    /// `name: value` or `name=value`.
    KeyValue,
    /// `name = value`.
    Assignment,
    /// `name is value`.
    NaturalLanguage,
    /// A comma, a function call, a comparison or a table column delimiter.
    Ambiguous,
}

pub(super) struct SeparatorMatch {
    pub(super) separator: Separator,
    /// The byte offset of the value, including any opening quote.
    pub(super) value_start: usize,
}

/// Parses the text from `label_end` to a value in a sibling field, in the next XML element or in a nested block.
pub(super) fn parse_nested_separator(text: &str, label_end: usize) -> Option<SeparatorMatch> {
    let lookahead = &text[label_end..text.floor_char_boundary(label_end + 240)];
    if !lookahead.starts_with(['"', '\'', '<', '\n', ' ', ':']) {
        return None;
    }
    let regex_match =
        pattern!(r#"\A["']?(?:</key>\s*<string>|(?: *:? *\{[^{}]*?\b(?:value|default)|,?\s+"?(?i:value))"? *[:=] *)"#)
            .find(lookahead)?;
    let separator = if regex_match.as_str().ends_with('>') { Separator::XmlTag } else { Separator::KeyValue };
    Some(SeparatorMatch { separator, value_start: label_end + regex_match.end() })
}

/// Parses the separator directly after `label`, which ends at the byte offset `label_end` in `text`.
pub(super) fn parse_separator(text: &str, label: &str, label_end: usize) -> Option<SeparatorMatch> {
    let quotes_end = label_end + count_leading(&text[label_end..], 8, |byte| b"\\\"'`]*".contains(&byte));
    let token_start = quotes_end + count_leading(&text[quotes_end..], 64, |byte| byte == b' ' || byte == b'\t');
    let remainder = &text[token_start..];
    let is_adjacent = token_start == label_end;
    let is_uppercase = has_no_lowercase(label);
    let first_byte = *remainder.as_bytes().first()?;
    let mut token = *SEPARATOR_TOKENS
        .iter()
        .find(|token| token.as_bytes()[0] == first_byte && remainder.starts_with(**token))
        .unwrap_or(&"");
    // A value may itself start with `>` or `=`.
    if is_adjacent && token == "=>" && (is_uppercase || !remainder[2..].starts_with([' ', '\'', '"'])) {
        token = "=";
    } else if !is_adjacent && token == "=" && remainder.starts_with("==") || remainder.starts_with("!=") {
        let value_start = token_start + count_leading(remainder, 6, |byte| b"!= ".contains(&byte));
        return Some(SeparatorMatch { separator: Separator::Ambiguous, value_start });
    }
    let token_end = token_start + token.len();
    let mut value_start = token_end + if text[token_end..].starts_with("** ") { 2 } else { 0 };
    value_start += count_leading(&text[value_start..], 64, |byte| b" \t".contains(&byte));
    let separator = match token {
        "" if token_start == quotes_end && label.is_ascii() => return None,
        "::" => return None,
        "" if label.starts_with('-') && value_start == quotes_end + 1 => Separator::Shell,
        "=" | ":-" if is_adjacent && value_start == token_end && (is_uppercase || label.starts_with('-')) => {
            Separator::Shell
        }
        ">" if text[..label_end - label.len()].ends_with('<')
            || (quotes_end > label_end && token_start == quotes_end) =>
        {
            return Some(SeparatorMatch { separator: Separator::XmlTag, value_start: token_end });
        }
        "=" | ":=" | "=>" if value_start > token_end => Separator::Assignment,
        "=" | ":" | "：" | "＝" => Separator::KeyValue,
        "" | "(" | "," | ">" | "|" | ":=" | "=>" | ":-" => Separator::Ambiguous,
        _ => Separator::NaturalLanguage,
    };
    if token == ":" {
        // Skip a type annotation, as in `password: string = "…"`, or the header of a YAML block scalar.
        let value_text = &text[value_start..];
        let annotation = take_leading(value_text, 24, |byte| byte.is_ascii_alphabetic() || b"&' ".contains(&byte));
        let initializer = &value_text[annotation.len()..];
        if annotation.ends_with(' ') && (initializer.starts_with("= \"") || initializer.starts_with("= '")) {
            value_start += annotation.len() + 2;
            return Some(SeparatorMatch { separator: Separator::Assignment, value_start });
        }
        if ["|\n", ">\n", "|-\n", ">-\n"].iter().any(|header| value_text.starts_with(header)) {
            value_start += count_leading(value_text, 32, |byte| b"|>-\n ".contains(&byte));
        }
    }
    Some(SeparatorMatch { separator, value_start })
}

/// Returns the content range of the string literal at `literal_start`. Its quotes may be escaped, once for each level
/// of JSON encoding. An unterminated literal ends with its first token.
pub(super) fn find_quoted_content(text: &str, literal_start: usize) -> Option<Range<usize>> {
    let is_byte_string = text[literal_start..].starts_with("b'") || text[literal_start..].starts_with("b\"");
    let escape_start = literal_start + usize::from(is_byte_string);
    let escape_count = count_leading(&text[escape_start..], 7, |byte| byte == b'\\');
    let quote = text[escape_start + escape_count..].chars().next().filter(|quote| "\"'`“".contains(*quote))?;
    let content_start = escape_start + escape_count + quote.len_utf8();
    let line = take_leading(&text[content_start..], MAX_LOOKAHEAD_BYTES, |byte| byte != b'\n');
    let is_terminator = |offset: &usize| {
        let backslash_count = line[..*offset].bytes().rev().take_while(|byte| *byte == b'\\').count();
        let is_doubled = line[..*offset].ends_with(quote) != line[offset + quote.len_utf8()..].starts_with(quote);
        backslash_count % (2 * escape_count + 2) == escape_count && !(is_doubled && quote == '\'')
    };
    let closing_quote = if quote == '“' { '”' } else { quote };
    let content_length = match line.match_indices(closing_quote).map(|(offset, _)| offset).find(is_terminator) {
        Some(closing_offset) => closing_offset - escape_count,
        None => measure_token(&text[content_start..]),
    };
    Some(content_start..content_start + content_length)
}

/// Returns the number of printable, non-whitespace ASCII bytes at the start of `text`.
pub(super) fn measure_token(text: &str) -> usize {
    count_leading(text, usize::MAX, |byte| byte.is_ascii_graphic())
}

/// Returns the byte length of the unquoted value at the start of `text`. The value may be one of several in a query
/// string, a connection string, a list or a string literal.
pub(super) fn measure_unquoted_value(text: &str) -> usize {
    let token = take_leading(text, MAX_LOOKAHEAD_BYTES, |byte| byte.is_ascii_graphic());
    if token.len() == MAX_LOOKAHEAD_BYTES && !token.contains(['"', '\'']) {
        return measure_token(text);
    }
    let is_terminator = |&offset: &usize| match token.as_bytes()[offset..] {
        [b';' | b'&' | b',', ..] => {
            let next_field = &token[offset + 1..];
            next_field[count_leading(next_field, 32, is_identifier_byte)..].starts_with('=')
        }
        [b'<', b'/', ..] | [b'\\', b'n', ..] => true,
        [b'"' | b'\'' | b'`', next, ..] => b",;)]}>".contains(&next),
        _ => false,
    };
    let end = (0..token.len()).find(is_terminator).unwrap_or(token.len());
    token[..end].trim_end_matches([',', ';', ')', ']', '}', '.', '\\', ':', '"', '\'', '`']).len()
}
