//! Detects secrets that are identified only by their label. The syntax of a value depends on the label's context.

use std::ops::Range;

use super::byte_scan::{count_leading, count_trailing, is_identifier_byte, take_leading};
use super::labels::{Confidence, LabelClass, STEM_SUFFIXES, classify_label, has_no_lowercase};
use super::lexical::{is_random, is_word_like, split_identifier};
use super::secret_match::{MAX_LOOKAHEAD_BYTES, PLACEHOLDER_PREFIX, SecretMatch};
use super::separator::{
    Separator, SeparatorMatch, find_quoted_content, measure_token, measure_unquoted_value, parse_nested_separator,
    parse_separator,
};
use super::text_context::TextContext;
use crate::regexes::pattern;
use crate::text::is_in_word_list;

/// Keywords, type names and dummy values that follow a label but are not secrets.
const NON_SECRET_VALUES: &str = "true false null none nil undefined string str text number int bool boolean any \
    unknown bytes required optional value example redacted hidden empty pass pwd password passwd secret token yes no \
    todo varchar await new async function lambda self this error failed incorrect invalid missing include omit \
    same-origin off read write inherit";
/// Words that describe a password in prose without being its value, as in "the password is wrong".
const DESCRIPTIVE_WORDS: &str = "the not wrong correct right too still now always never also only just set weak short \
    long same different fine null blank sent kept that what there here from for already being plain visible valid";

/// Returns whether `value` is a substitute for a secret: a variable reference, a template, a mask or a type name.
pub(super) fn is_placeholder_value(value: &str) -> bool {
    let placeholder_pattern = pattern!(
        r"^(?:\$(?:[A-Z_][A-Z_0-9]*|[a-z]+(?:_[a-z]+)+|env:\w+|\{[\w.]{3,}(?::[?-]?|:?[?-].*\}|:[\w.]*\}|\})?|\([a-z]{2,}(?: .*\)|\))?)|%[A-Za-z_]+%|\$?\{\{(?:.*\}\}|[a-z_.]*)|#?\{[a-z_.]+\}"
        r"|<[A-Za-z][a-z _-]*>?|<[A-Z _-]+>|[*xX._#-]+|.*xxxxxx|(?i:your)[A-Za-z_ -]+|\[REDACTED:[a-z-]+:[0-9a-f]{6}\]?)$"
    );
    value.len() < 3
        || is_in_word_list(value.trim_start_matches('$'), NON_SECRET_VALUES)
        || placeholder_pattern.is_match(value)
}

/// Returns whether `value` has the character classes of a user-chosen password, as opposed to a word, name or path.
pub(super) fn is_password_like(value: &str) -> bool {
    let contains_byte = |predicate: fn(&u8) -> bool| value.as_bytes().iter().any(predicate);
    let has_symbol = value
        .trim_end_matches(['?', '!'])
        .contains(|character: char| character.is_ascii_punctuation() && !"-_./:'".contains(character));
    value.len() >= 6
        && value.is_ascii()
        && !value.contains(' ')
        && contains_byte(u8::is_ascii_alphabetic)
        && (contains_byte(u8::is_ascii_digit) || has_symbol)
}

/// Returns whether `value` is an expression or a type, such as `lexer.next()`, `os.environ[name]`, `Option<String>`,
/// `c_long` or `0x01`.
fn is_code_expression(value: &str) -> bool {
    let value = value.trim_start_matches(['!', '&', '*', '@', '(', '[', '{', '$']);
    let name_length = count_leading(value, 64, |byte| byte.is_ascii_alphanumeric() || b"_.:?".contains(&byte));
    let (name, remainder) = value.split_at(name_length);
    let is_call = remainder.starts_with(['(', '[', '<']) || remainder.starts_with("->");
    let is_identifier_segment = |segment: &str| {
        segment.len() <= 4 && !segment.starts_with(|first: char| first.is_ascii_digit()) || is_word_like(segment)
    };
    let is_compound_name = remainder.is_empty() && value.contains(['.', ':', '_']);
    ((is_call || is_compound_name) && name.split(['.', '_', ':']).all(is_identifier_segment))
        || pattern!(r"^(?:0x[0-9a-fA-F]{1,8}|[uif](?:8|16|32|64|128)|'[a-z]+|)$").is_match(value)
}

/// Returns whether `value`, a string literal in code, is a message, a name, a URL path, a selector or a version.
fn is_non_secret_literal(value: &str) -> bool {
    let has_secret_keyword = || {
        split_identifier(value)
            .any(|word| is_in_word_list(word, "password passwords passwd pwd secret token key pw auth"))
    };
    let is_plain_text = value.bytes().all(|byte| byte.is_ascii_alphabetic() || b" _-.:!?,'".contains(&byte));
    let is_message =
        || value.contains(' ') && value.starts_with(|first: char| first.is_ascii_uppercase()) && is_word_like(value);
    (is_plain_text && has_secret_keyword() && is_word_like(value))
        || is_message()
        || (!value.is_ascii() && !value.contains(|character: char| character.is_ascii_digit()))
        || pattern!(r"^(?:[/#.][a-z]+[/-][a-z/-]+|[~^]?\d+\.\d+\.\d+|(?:node|npm|python) [\w./ -]+)$").is_match(value)
}

/// Returns whether the label that follows `prefix` is first on its line, ignoring a line number, a diff marker or a
/// keyword such as `export`.
fn is_at_line_start(prefix: &str) -> bool {
    let line_prefix = &prefix[prefix.len() - count_trailing(prefix, 160, |byte| byte.is_ascii() && byte != b'\n')..];
    pattern!(r"^\s*(?:\d+[:\t]|Line \d+:)?[\s+#-]*(?:export |set |ENV |\$env:)?(?:[\w-]+\.)*$").is_match(line_prefix)
}

/// Returns the range from `value_start` to the end of the line, or the content of a string literal that spans it.
fn find_setting_value(text: &str, value_start: usize) -> Range<usize> {
    let line = take_leading(&text[value_start..], usize::MAX, |byte| byte != b'\n').trim_end();
    let is_entire_value = |content: &Range<usize>| {
        pattern!(r"^[\x22\x27`”][,;]?(?:\s+# .*)?$").is_match(line.get(content.end - value_start..).unwrap_or(""))
    };
    find_quoted_content(text, value_start).filter(is_entire_value).unwrap_or(value_start..value_start + line.len())
}

/// Returns whether the first line of `text` consists of unquoted words, of which one after the first is random.
fn is_passphrase(text: &str) -> bool {
    let line = take_leading(text, 128, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    text[line.len()..].chars().next().is_none_or(|terminator| terminator == '\n')
        && line.split(' ').skip(1).any(|word| is_random(word, 8))
}

/// Returns whether the unquoted `value` of a high-confidence label is a secret, on a line that may be code. `suffix` is
/// the text after `value`.
fn is_unquoted_secret(value: &str, separator: Separator, suffix: &str) -> bool {
    let line_suffix = take_leading(suffix, 128, |byte| byte != b'\n').trim_end();
    let is_lowercase_word =
        separator == Separator::KeyValue && value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let has_digit_or_symbol = value.bytes().any(|byte| !byte.is_ascii_alphabetic() && !b"_.?!&-".contains(&byte));
    !is_code_expression(value)
        && (is_random(value, 6) && !line_suffix.starts_with(',')
            || (has_digit_or_symbol && !line_suffix.starts_with([',', ')']))
            || (is_lowercase_word && (line_suffix.is_empty() || line_suffix.starts_with(" #"))))
}

/// Returns the range of the label that contains `stem`. Returns `None` if the stem is part of an unrelated word, a
/// redaction placeholder or a path.
fn find_label(text: &str, stem: Range<usize>) -> Option<Range<usize>> {
    let Range { mut start, mut end } = stem;
    if text[start..end].is_ascii() {
        start -= count_trailing(&text[..start], 64, is_identifier_byte);
        end += count_leading(&text[end..], 32, is_identifier_byte);
    }
    // Most stems are part of an unrelated word, such as `design` or `passed`.
    let stem_suffix = take_leading(&text[stem.end..end], 32, |byte| byte.is_ascii_lowercase());
    let prefix = &text[..start];
    if (!stem_suffix.is_empty() && !is_in_word_list(stem_suffix, STEM_SUFFIXES))
        || prefix.ends_with(PLACEHOLDER_PREFIX)
        || (prefix.ends_with('/') && !prefix.ends_with("//") && !text[end..].starts_with('='))
    {
        return None;
    }
    Some(start..end)
}

/// Returns whether `label`, `separator` and `value_text`, the text from the start of the value, have the syntax of a
/// setting in `context`.
fn has_setting_syntax(context: TextContext, label: &str, separator: Separator, value_text: &str) -> bool {
    if matches!(context, TextContext::Settings | TextContext::Sensitive) {
        return matches!(separator, Separator::KeyValue | Separator::Assignment | Separator::Shell);
    }
    if separator == Separator::KeyValue && is_passphrase(value_text) {
        return true;
    }
    if matches!(context, TextContext::Code | TextContext::Command) {
        return false;
    }
    // A line of code rarely ends in a value without trailing punctuation, and never in these forms.
    separator == Separator::Shell
        || (separator == Separator::KeyValue
            && has_no_lowercase(label)
            && label.is_ascii()
            && !value_text.starts_with(['"', '\'']))
}

/// Returns the secret value of the label that contains the byte range `stem` of `text`.
pub(super) fn find_labeled_secret(text: &str, stem: Range<usize>, context: TextContext) -> Option<SecretMatch> {
    let Range { start: label_start, end: label_end } = find_label(text, stem)?;
    let label = &text[label_start..label_end];
    let prefix = &text[..label_start];
    let adjacent_separator = parse_separator(text, label, label_end);
    if adjacent_separator.is_none() && !text[label_end..].starts_with(['"', '<', '\n']) {
        return None;
    }
    let is_settings_context = matches!(context, TextContext::Settings | TextContext::Sensitive);
    let LabelClass { confidence, kind } = classify_label(label, is_settings_context)?;
    let SeparatorMatch { separator, value_start } = parse_nested_separator(text, label_end).or(adjacent_separator)?;
    let value_text = &text[value_start..];
    let is_setting = confidence == Confidence::High
        && has_setting_syntax(context, label, separator, value_text)
        && !label.starts_with("--")
        && is_at_line_start(prefix);

    // In prose, a closing quote in the middle of a token is part of the password.
    let quoted_range = find_quoted_content(text, value_start)
        .filter(|content| context != TextContext::Prose || measure_token(&text[content.end..]) <= 3);
    let is_literal = quoted_range.is_some() || separator == Separator::XmlTag;
    let range = if is_setting {
        find_setting_value(text, value_start)
    } else if separator == Separator::XmlTag {
        value_start..value_start + take_leading(value_text, MAX_LOOKAHEAD_BYTES, |byte| byte != b'\n').find("</")?
    } else if let Some(content) = quoted_range {
        content
    } else if context == TextContext::Prose {
        value_start..value_start + value_text[..measure_token(value_text)].trim_end_matches([',', '.']).len()
    } else {
        value_start..value_start + measure_unquoted_value(value_text)
    };
    let value = &text[range.clone()];
    if value.len() < 3 {
        return None;
    }

    let leading_token = if is_settings_context {
        value
    } else {
        value.split(' ').next().filter(|token| token.len() > 6).unwrap_or(value)
    };
    let is_url_or_path = pattern!(r"^[a-z+]+://").is_match(value)
        || (is_in_word_list(label, "pwd") && pattern!(r"^(?:[/~]|\w:)").is_match(value));
    if value.len() < MAX_LOOKAHEAD_BYTES
        && (is_placeholder_value(value) || (is_setting && is_placeholder_value(leading_token)) || is_url_or_path)
    {
        return None;
    }

    let candidate = LabeledValue {
        context,
        prefix,
        label,
        separator,
        separator_text: &text[label_end..value_start],
        value,
        is_literal,
        suffix: &text[range.end..],
    };
    if !is_setting && !candidate.is_secret(confidence, kind) {
        return None;
    }
    Some(SecretMatch { range, kind, is_global: candidate.is_global_secret(confidence) })
}

/// A label, its candidate value and the text around them.
struct LabeledValue<'a> {
    context: TextContext,
    /// The text before `label`.
    prefix: &'a str,
    label: &'a str,
    separator: Separator,
    /// The text between `label` and the value.
    separator_text: &'a str,
    value: &'a str,
    /// Whether `value` is quoted or is the content of an XML element.
    is_literal: bool,
    /// The text after `value`.
    suffix: &'a str,
}

impl LabeledValue<'_> {
    /// Returns whether `value` is a secret of `kind`, on a line that does not have the syntax of a setting.
    fn is_secret(&self, confidence: Confidence, kind: &str) -> bool {
        if self.is_excluded_by_syntax() {
            return false;
        }
        match confidence {
            Confidence::High => self.is_high_confidence_secret(),
            Confidence::Low { min_bytes } => self.is_low_confidence_secret(min_bytes, kind),
        }
    }

    /// Returns whether `value` is certain enough to be redacted wherever it recurs. An uncertain match stays local, so
    /// that a false positive affects one line only.
    fn is_global_secret(&self, confidence: Confidence) -> bool {
        let &Self { context, separator, value, is_literal, .. } = self;
        if context == TextContext::Code && !is_literal {
            false
        } else if confidence == Confidence::High && (separator != Separator::Ambiguous || context == TextContext::Prose)
        {
            is_password_like(value) || is_random(value, 6)
        } else {
            is_random(value, 16)
        }
    }

    /// Returns whether the syntax shows that `value` is not a value of `label`.
    fn is_excluded_by_syntax(&self) -> bool {
        let &Self { context, prefix, label, separator, separator_text, value, is_literal, .. } = self;
        let is_secret_like = is_random(value, 10) || (separator == Separator::Shell && is_password_like(value));
        let is_identifier =
            context == TextContext::Code && !is_literal && (is_code_expression(value) || !is_secret_like);
        let is_test_status = label == "PASS" && separator != Separator::Shell;
        let is_unrelated_token = !is_literal
            && context != TextContext::Prose
            && separator_text.contains(|character| !" \t|".contains(character));
        // For example, `libsecret-1:amd64`.
        let is_qualified_name = separator_text == ":" && label.ends_with(|last: char| last.is_ascii_digit());
        is_identifier
            || is_test_status
            || is_qualified_name
            || (separator == Separator::Ambiguous && (is_unrelated_token || prefix.ends_with('$')))
    }

    /// Returns whether `value` is a secret of `kind` under a `Confidence::Low` label with the given `min_bytes`.
    fn is_low_confidence_secret(&self, min_bytes: usize, kind: &str) -> bool {
        let &Self { context, separator, value, is_literal, .. } = self;
        let is_password = kind == "password";
        let is_template = !is_password && (value.contains("${") || value.contains("]{"));
        if is_template || (!is_literal && context != TextContext::Prose && is_code_expression(value)) {
            false
        } else if matches!(separator, Separator::Ambiguous | Separator::NaturalLanguage)
            && context != TextContext::Prose
        {
            is_random(value, min_bytes.max(20)) && !value.contains('/')
        } else if is_password {
            is_password_like(value) || (is_literal && value.len() >= 12 && !is_word_like(value))
        } else if context == TextContext::Code {
            is_random(value, if is_literal { min_bytes } else { min_bytes.max(16) }) && !is_non_secret_literal(value)
        } else {
            is_random(value, min_bytes)
        }
    }

    /// Returns whether `value` is a secret under a `Confidence::High` label.
    fn is_high_confidence_secret(&self) -> bool {
        let &Self { context, prefix, label, separator, separator_text, value, is_literal, suffix } = self;
        let is_description = || {
            is_in_word_list(value, DESCRIPTIVE_WORDS)
                || pattern!(r"^[a-z]+(?:ed|ing)$|^[a-z][\w.]+\(\)$").is_match(value)
        };
        let is_secret_like = is_password_like(value) || is_random(value, 8);
        match (context, separator) {
            (TextContext::Prose, Separator::Ambiguous) => is_secret_like,
            (TextContext::Prose, _) => is_literal || separator != Separator::NaturalLanguage || !is_description(),
            (TextContext::Sensitive, Separator::Ambiguous) if is_at_line_start(prefix) => true,
            (_, Separator::Ambiguous | Separator::NaturalLanguage) => {
                is_secret_like && (is_literal || !(is_code_expression(value) || value.contains('/')))
            }
            (TextContext::Settings | TextContext::Sensitive, _) => true,
            _ if is_literal => context == TextContext::Command || !is_non_secret_literal(value),
            (_, Separator::Shell) => true,
            (TextContext::Command, Separator::KeyValue) if separator_text == "=" => !is_code_expression(value),
            _ if label.is_ascii() => is_unquoted_secret(value, separator, suffix),
            _ => is_random(value, 6) || (is_password_like(value) && is_unquoted_secret(value, separator, suffix)),
        }
    }
}
