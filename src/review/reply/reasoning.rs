//! Removes reasoning blocks, such as `<think>…</think>`, from a reply.

use super::json::starts_with_verdict_object;
use super::text::find_leading_verdict;
use crate::regexes::pattern;

/// Limit on the number of removed blocks, which keeps parsing time linear.
const MAX_REASONING_BLOCK_COUNT: usize = 8;

fn starts_with_verdict(text: &str) -> bool {
    find_leading_verdict(text).is_some() || starts_with_verdict_object(text)
}

/// Returns `reply` without its reasoning blocks. A tag in the advice that follows the verdict is literal text.
pub(super) fn strip_reasoning(reply: &str) -> String {
    let mut output = String::new();
    let mut remaining = reply;
    for _ in 0..MAX_REASONING_BLOCK_COUNT {
        let mut tags = pattern!(r"(?i)</?(?:think|thinking|thought|reasoning)>")
            .find_iter(remaining)
            .filter(|tag| !remaining[..tag.start()].ends_with('`'));
        let Some(first_tag) = tags.next() else { break };
        // Some servers put the opening tag in the prompt, so the reply contains only the closing tag.
        let has_opening_tag = !first_tag.as_str().starts_with("</");
        let closing_tag =
            if has_opening_tag { tags.find(|tag| tag.as_str().starts_with("</")) } else { Some(first_tag) };
        let prefix = &remaining[..first_tag.start()];
        let suffix = closing_tag.map_or("", |tag| &remaining[tag.end()..]);
        let may_be_literal = prefix.ends_with(' ') || has_opening_tag || !starts_with_verdict(suffix);
        let leading_text = if output.trim().is_empty() { remaining } else { &output };
        if may_be_literal && starts_with_verdict(leading_text) {
            break;
        }
        if has_opening_tag {
            output.push_str(prefix);
        }
        remaining = suffix;
    }
    output + remaining
}
