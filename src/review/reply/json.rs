//! Parses a verdict given as a JSON object, including malformed JSON.

use std::ops::Range;

use regex::Regex;
use serde_json::Value;

use super::ParsedReply;
use super::keywords::{KeywordMatch, is_quoted};
use super::text::find_leading_verdict;
use crate::regexes::pattern;
use crate::text::is_in_word_list;
use crate::types::Verdict;

/// Limit on the number of candidate objects, which keeps parsing time linear.
const MAX_OBJECT_COUNT: usize = 32;
/// Limit on the number of known keys read from a malformed object.
const MAX_KEY_COUNT: usize = 16;
/// Text up to this size before the first object is a preamble, and is discarded.
const MAX_PREAMBLE_BYTES: usize = 40;
const VERDICT_KEYS: &str = "verdict decision 结论 裁决 判定";
const GUIDANCE_KEYS: &str = "guidance advice findings reason reasoning message summary 建议 理由";
const RISK_KEYS: &str = "risks risk 风险";

/// A JSON object that has a verdict key.
struct VerdictObject {
    reply: ParsedReply,
    /// Length of the object's source text.
    byte_length: usize,
}

/// Returns the regex for an opening brace followed by a key.
fn get_object_start_regex() -> &'static Regex {
    pattern!(r#"\{\s*["'“]?[\w结论裁决判定建议]{1,24}["'”]?\s*[:：]"#)
}

/// Parses the object at the start of `text`. Returns `None` if it has no verdict key.
fn parse_object(text: &str) -> Option<VerdictObject> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    match values.next() {
        Some(Ok(value)) => Some(VerdictObject { reply: convert_object(&value)?, byte_length: values.byte_offset() }),
        _ => parse_malformed_object(text),
    }
}

pub(super) fn starts_with_verdict_object(reply: &str) -> bool {
    let text = reply.trim_start().trim_start_matches("```json").trim_start();
    get_object_start_regex().find(text).is_some_and(|object_start| object_start.start() == 0)
        && parse_object(text).is_some()
}

/// Returns the first object in `reply` with the most severe verdict, and the text outside all verdict objects. If
/// `reply` starts with a plain-text verdict, its objects are part of the advice and are not extracted.
pub(super) fn extract_verdict_object(reply: &str) -> (Option<ParsedReply>, String) {
    if find_leading_verdict(reply).is_some() {
        return (None, reply.to_owned());
    }
    let mut candidates = Vec::new();
    let mut remaining_text = String::new();
    let mut cursor = 0;
    for object_start in get_object_start_regex().find_iter(reply).take(MAX_OBJECT_COUNT) {
        let offset = object_start.start();
        if offset < cursor || is_quoted(reply, offset) {
            continue;
        }
        let Some(object) = parse_object(&reply[offset..]) else { continue };
        let mut prefix = &reply[cursor..offset];
        let mut suffix = reply[offset + object.byte_length..].trim_start();
        if let Some(opening_fence) = pattern!(r"```\w*\s*$").find(prefix) {
            prefix = &prefix[..opening_fence.start()];
            suffix = suffix.strip_prefix("```").unwrap_or(suffix);
        }
        if cursor > 0 || prefix.len() > MAX_PREAMBLE_BYTES {
            remaining_text.extend([prefix, "\n"]);
        }
        cursor = reply.len() - suffix.len();
        candidates.push(object.reply);
    }
    remaining_text.push_str(&reply[cursor..]);
    (candidates.into_iter().rev().max_by_key(|candidate| candidate.verdict), remaining_text)
}

fn is_known_key(key: &str) -> bool {
    [VERDICT_KEYS, GUIDANCE_KEYS, RISK_KEYS].iter().any(|keys| is_in_word_list(key, keys))
}

/// Parses the `value` of a verdict key. An unrecognized `value` yields `Verdict::Note`.
fn parse_verdict_value(value: &str) -> Verdict {
    let value = value.trim_matches(|character: char| !character.is_alphanumeric() && character != '?');
    KeywordMatch::parse_prefix(value).map_or(Verdict::Note, |keyword| keyword.verdict)
}

/// Returns the strings and numbers in `value`. The values of a nested object are joined into one string.
fn collect_strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(collect_strings).collect(),
        Value::Object(entries) => vec![entries.values().flat_map(collect_strings).collect::<Vec<_>>().join(" ")],
        Value::Number(number) => vec![number.to_string()],
        _ => Vec::new(),
    }
}

/// Converts `value` to a reply, or returns `None` if it has no verdict key. Non-numeric values of unknown keys are
/// appended to the guidance.
fn convert_object(value: &Value) -> Option<ParsedReply> {
    let entries = value.as_object()?;
    let select_strings = |keys| {
        entries.iter().filter(move |(key, _)| is_in_word_list(key, keys)).flat_map(|(_, value)| collect_strings(value))
    };
    let verdict = select_strings(VERDICT_KEYS).map(|value| parse_verdict_value(&value)).max()?;
    let unknown_entries = entries
        .iter()
        .filter(|(key, value)| !is_known_key(key) && !value.is_number())
        .map(|(key, value)| (key, collect_strings(value).join("\n")))
        .filter(|(_, text)| !text.is_empty())
        .map(|(key, text)| format!("{key}: {text}"));
    let guidance = select_strings(GUIDANCE_KEYS).chain(unknown_entries).collect::<Vec<_>>().join("\n");
    Some(ParsedReply { verdict, guidance, risks: select_strings(RISK_KEYS).collect() })
}

/// Parses an object at the start of `text` that has unescaped quotes, unescaped newlines, Chinese punctuation or no
/// closing brace. Each value is the text between two known keys.
fn parse_malformed_object(text: &str) -> Option<VerdictObject> {
    let closing_brace_offset = pattern!(r#"["'”\]\s,，]\}[ \t]*(?:\n|$)"#)
        .find(text)
        .map(|object_end| object_end.start() + object_end.as_str().find('}').unwrap_or(0))
        .or_else(|| text.rfind('}'));
    let body = &text[..closing_brace_offset.unwrap_or(text.len())];
    let key_regex = pattern!(r#"[{,，\n]\s*["'“]?([A-Za-z结论裁决判定建议理由风险]{2,12})["'”]?\s*[:：]"#);
    let keys: Vec<(&str, Range<usize>)> = key_regex
        .find_iter(body)
        .map(|key| (key.as_str().trim_matches(|character: char| !character.is_alphabetic()), key.range()))
        .filter(|(key, _)| is_known_key(key))
        .take(MAX_KEY_COUNT)
        .collect();
    let mut reply = ParsedReply::default();
    let mut has_verdict = false;
    for (index, (key, key_span)) in keys.iter().enumerate() {
        let value_end = keys.get(index + 1).map_or(body.len(), |(_, next_span)| next_span.start);
        let value = &body[key_span.end..value_end];
        let items = pattern!(r#"["'”]\s*[,，]\s*["'“]"#).split(value).map(unquote_item);
        if is_in_word_list(key, VERDICT_KEYS) {
            reply.verdict = reply.verdict.max(parse_verdict_value(value));
            has_verdict = true;
        } else if is_in_word_list(key, RISK_KEYS) {
            reply.risks.extend(items);
        } else {
            reply.guidance.extend(items.map(|item| item + "\n"));
        }
    }
    if !has_verdict {
        return None;
    }
    // An object without a closing brace was truncated, regardless of the provider's finish reason.
    if closing_brace_offset.is_none() && reply.verdict == Verdict::Proceed {
        reply.verdict = Verdict::Note;
    }
    Some(VerdictObject { reply, byte_length: closing_brace_offset.map_or(text.len(), |offset| offset + 1) })
}

/// Trims quotes, brackets and commas from `item`, and decodes its `\n` and `\"` escapes.
fn unquote_item(item: &str) -> String {
    item.trim_matches(|character: char| character.is_whitespace() || "\"'“”[],，".contains(character))
        .replace("\\n", "\n")
        .replace("\\\"", "\"")
}
