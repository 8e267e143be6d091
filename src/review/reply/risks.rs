//! Extracts the list of risks from the text of a reply.

use crate::regexes::pattern;

/// Returns `false` if `risk` is only punctuation or a placeholder such as "none" or "n/a".
pub(super) fn has_content(risk: &str) -> bool {
    risk.contains(char::is_alphanumeric)
        && !pattern!(r"(?i)^(?:none(?: \w+)?|n/a|暂?无(?:明显)?(?:风险)?)[.。]?$").is_match(risk.trim())
}

#[derive(Clone, Copy, PartialEq)]
enum ListState {
    OutsideList,
    /// After a heading that has no item on the same line. The next non-blank line is an item, even without a bullet.
    ExpectingItem,
    InsideList,
}

/// Returns `text` without its risk list, and the list's items. The list ends at the first line that is neither an item
/// nor the continuation of one.
pub(super) fn extract_risks(text: &str) -> (String, Vec<String>) {
    let heading_regex = pattern!(r"(?i)^#* ?(?:\*\*)?(?:risks?|风险)(?:\*\*)?(?: ?[:：](?:\*\*(?: |$))? *| *$)");
    let bullet_regex = pattern!(r"^ ?(?:[-*+•]|\d{1,2}[.)]) +");
    let mut guidance = String::new();
    let mut risks: Vec<String> = Vec::new();
    let mut state = ListState::OutsideList;
    let mut is_in_fence = false;
    for line in text.lines() {
        let was_in_fence = is_in_fence;
        if line.trim_start().starts_with("```") && line.matches("```").count() == 1 {
            is_in_fence = !is_in_fence;
        }
        let is_blank = line.trim().is_empty();
        let is_continuation = was_in_fence || is_in_fence || is_blank || line.starts_with([' ', '\t']);
        if !was_in_fence && let Some(heading) = heading_regex.find(line) {
            let item = &line[heading.end()..];
            if item.is_empty() {
                state = ListState::ExpectingItem;
            } else {
                risks.push(item.to_owned());
                state = ListState::InsideList;
            }
        } else if state == ListState::OutsideList {
            guidance.extend([line, "\n"]);
        } else if !was_in_fence && let Some(bullet) = bullet_regex.find(line) {
            risks.push(line[bullet.end()..].into());
            state = ListState::InsideList;
        } else if state == ListState::ExpectingItem {
            if !is_blank {
                risks.push(line.into());
                state = ListState::InsideList;
            }
        } else if is_continuation && let Some(risk) = risks.last_mut() {
            risk.extend(["\n", line]);
        } else {
            state = ListState::OutsideList;
            if !guidance.ends_with("\n\n") {
                guidance.push('\n');
            }
            guidance.extend([line, "\n"]);
        }
    }
    (guidance, risks)
}
