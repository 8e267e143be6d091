//! Parses a plain-text verdict. A verdict at the start of the reply takes precedence, unless a more severe one is
//! stated unambiguously later.

use std::ops::Range;

use regex::Regex;

use super::keywords::{KeywordMatch, MAX_CONTEXT_BYTES, is_quoted, strip_keyword_delimiters};
use crate::regexes::pattern;
use crate::types::Verdict;

pub(super) struct VerdictMatch {
    verdict: Verdict,
    /// The byte range of the reply that contains only the verdict, and can be removed from the advice.
    span: Range<usize>,
}

impl VerdictMatch {
    /// Creates the match for `keyword`, which is at `keyword_offset` in `text`. The span begins at `span_start`.
    fn new(text: &str, span_start: usize, keyword_offset: usize, keyword: KeywordMatch) -> Self {
        let span_end = if keyword.removable_bytes == 0 {
            keyword_offset
        } else {
            text.len() - strip_keyword_delimiters(&text[keyword_offset + keyword.removable_bytes..]).len()
        };
        Self { verdict: keyword.verdict, span: span_start..span_end }
    }
}

/// Returns the regex for a label that precedes a verdict keyword, such as `Verdict:` or `Decision:`.
fn get_label_regex() -> &'static Regex {
    pattern!(
        r#"(?i)(?:(?:my|final|overall|revised|updated|review|最终|审查|评审) ?)*(?:<verdict>|(?:verdict|decision|结论|裁决|裁定|判定|决定|判断)"#
        r#"[*_ ]{0,4}(?:[:：=|]| is |[-–—] |\n))[\s*_`"'“「【\[✅⚠🛑❌️]{0,12}"#
    )
}

/// Returns whether `label` can only introduce a verdict. A label such as "decision" can refer to any subject.
fn is_explicit_label(label: &str) -> bool {
    pattern!(r"(?i)verdict|final|结论|裁决|裁定|判定").is_match(label)
}

/// Returns the byte offset of the first word in `text`. The search stops at a quotation mark, an angle bracket or `{`,
/// so that a quoted word is not parsed as a keyword.
fn find_first_word(text: &str) -> usize {
    let is_skipped = |character: char| !character.is_alphanumeric() && !"\"'“<>{".contains(character);
    text.len() - text.trim_start_matches(is_skipped).len()
}

/// Returns the verdict at the start of `text`, with or without a label.
pub(super) fn find_leading_verdict(text: &str) -> Option<VerdictMatch> {
    let start = find_first_word(text);
    if text[..start].contains("```") {
        return None;
    }
    if let Some(label) = get_label_regex().find(text)
        && label.start() == start
    {
        let keyword = KeywordMatch::parse_prefix(&text[label.end()..])?;
        if keyword.verdict == Verdict::Stop && !keyword.is_standalone && !is_explicit_label(label.as_str()) {
            return None;
        }
        return Some(VerdictMatch::new(text, 0, label.end(), keyword));
    }
    let keyword = KeywordMatch::parse_prefix(&text[start..])?;
    // In "OK, let me look", the keyword is an interjection.
    let is_interjection =
        !keyword.verdict.is_objection() && text[start + keyword.removable_bytes..].starts_with([',', '，']);
    if !keyword.is_standalone || keyword.removable_bytes == 0 || is_interjection {
        return None;
    }
    Some(VerdictMatch::new(text, 0, start, keyword))
}

/// Returns the labeled verdicts in `text` from `start_offset` on. If `has_prior_verdict`, only an unambiguous new
/// verdict is accepted, because a finding can mention a "decision" or the verdict of an earlier round.
fn find_labeled_verdicts(text: &str, start_offset: usize, has_prior_verdict: bool) -> Vec<VerdictMatch> {
    let mut matches: Vec<VerdictMatch> = Vec::new();
    let mut is_in_fence = false;
    let mut fence_offsets = pattern!(r"(?m)```|^ {0,3}~~~").find_iter(text).map(|fence| fence.start()).peekable();
    for label in get_label_regex().find_iter(text) {
        while fence_offsets.next_if(|offset| *offset < label.start()).is_some() {
            is_in_fence = !is_in_fence;
        }
        let context_start = text.ceil_char_boundary(label.start().saturating_sub(MAX_CONTEXT_BYTES));
        let line_prefix = text[context_start..label.start()].rsplit('\n').next().unwrap_or("");
        let preceding_text = line_prefix.trim_end_matches([' ', '*', '_', '#', '`', '|']);
        let markup_start = label.start() - (line_prefix.len() - preceding_text.len());
        let previous_end = matches.last().map_or(start_offset, |previous| previous.span.end);
        if markup_start < previous_end || is_in_fence || is_quoted(text, label.start()) {
            continue;
        }
        let Some(keyword) = KeywordMatch::parse_prefix(&text[label.end()..]) else { continue };
        let is_explicit = is_explicit_label(label.as_str());
        let is_accepted = if has_prior_verdict {
            let is_list_item = line_prefix.trim_start().starts_with("* ");
            !is_list_item && is_explicit && keyword.is_standalone && is_sentence_boundary(preceding_text)
        } else {
            (is_explicit || keyword.is_standalone) && is_clause_boundary(preceding_text)
        };
        if is_accepted {
            // Retain one separator between `preceding_text` and the text after the verdict.
            let span_start =
                if preceding_text.is_empty() { markup_start } else { (markup_start + 1).min(label.start()) };
            matches.push(VerdictMatch::new(text, span_start, label.end(), keyword));
        }
    }
    matches
}

/// Returns whether a label after `preceding_text` starts a line, a sentence or a self-correction.
fn is_sentence_boundary(preceding_text: &str) -> bool {
    preceding_text.is_empty()
        || pattern!(r"(?i)[^\d][.!。！]$|\b(?:correction|actually)[ ,:–—-]*$").is_match(preceding_text)
}

/// Returns whether a label after `preceding_text` starts a clause: it follows "so", or follows neither a word nor an
/// opening parenthesis.
fn is_clause_boundary(preceding_text: &str) -> bool {
    !preceding_text.ends_with(|character: char| character.is_alphanumeric() || "(（".contains(character))
        || pattern!(r"(?: so|所以)$").is_match(preceding_text)
}

/// Returns the verdict on the last line of `text`, if that line contains only a keyword and is not a list item.
fn find_trailing_verdict(text: &str) -> Option<VerdictMatch> {
    let line_start = text.trim_end().rfind('\n')? + 1;
    let keyword_offset = line_start + find_first_word(&text[line_start..]);
    let keyword = KeywordMatch::parse_prefix(&text[keyword_offset..]).filter(|keyword| keyword.removable_bytes > 0)?;
    let verdict_match = VerdictMatch::new(text, line_start, keyword_offset, keyword);
    let is_list_item = pattern!(r"^\s*[-*+] ").is_match(&text[line_start..]);
    if is_list_item || text[verdict_match.span.end..].contains(char::is_alphanumeric) {
        return None;
    }
    Some(verdict_match)
}

/// Returns the content of the code fence if `text` is a single fenced block that starts with a verdict, and otherwise
/// `text`. A fence next to other content is a quotation.
fn strip_enclosing_fence(text: &str) -> &str {
    pattern!(r"(?s)^\s*```\w*\n(.*)\n```\s*$")
        .captures(text)
        .and_then(|captures| captures.get(1))
        .map(|content| content.as_str())
        .filter(|content| find_leading_verdict(content).is_some())
        .unwrap_or(text)
}

/// Returns the most severe verdict, and `text` with that verdict and any leading verdict removed. `json_verdict` is the
/// verdict of a JSON object that was extracted from the same reply.
pub(super) fn extract_verdict(text: &str, json_verdict: Option<Verdict>) -> (Verdict, String) {
    let text = if json_verdict.is_none() { strip_enclosing_fence(text) } else { text };
    let leading_match =
        if json_verdict.is_none() || get_label_regex().is_match(text) { find_leading_verdict(text) } else { None };
    let has_prior_verdict = leading_match.is_some() || json_verdict.is_some_and(|verdict| verdict != Verdict::Note);
    let search_start = leading_match.as_ref().map_or(0, |verdict_match| verdict_match.span.end);
    let labeled_matches = find_labeled_verdicts(text, search_start, has_prior_verdict);
    let mut matches: Vec<VerdictMatch> = leading_match.into_iter().chain(labeled_matches).collect();
    if matches.is_empty() && json_verdict.is_none() {
        matches.extend(find_trailing_verdict(text));
    }
    let final_verdict =
        matches.iter().map(|verdict_match| verdict_match.verdict).chain(json_verdict).max().unwrap_or_default();

    let mut advice = String::new();
    let mut cursor = 0;
    for VerdictMatch { verdict, span } in matches {
        if verdict == final_verdict || span.start == 0 {
            advice.push_str(&text[cursor..span.start]);
            cursor = span.end;
        }
    }
    (final_verdict, advice + &text[cursor..])
}
