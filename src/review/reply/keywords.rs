//! Matches verdict keywords, and detects the contexts in which a keyword is not a verdict.

use crate::regexes::pattern;
use crate::text::take_prefix;
use crate::types::Verdict;

/// Limit on the text examined before or after a keyword or label.
pub(super) const MAX_CONTEXT_BYTES: usize = 400;
const CLOSING_DELIMITERS: [char; 9] = ['*', '_', '`', '"', '\'', '”', '」', '】', ']'];

/// A verdict keyword at the start of a string.
#[derive(Clone, Copy)]
pub(super) struct KeywordMatch {
    pub(super) verdict: Verdict,
    /// Length of the prefix that contains only the verdict. It is 0 if the keyword is also part of the advice.
    pub(super) removable_bytes: usize,
    /// Whether the keyword is a complete statement, as opposed to the first word of a sentence.
    pub(super) is_standalone: bool,
}

impl KeywordMatch {
    /// Parses the keyword at the start of `text`. Returns `None` if the keyword only starts a sentence about another
    /// subject. A `proceed` keyword must be unambiguous.
    pub(super) fn parse_prefix(text: &str) -> Option<Self> {
        let (verdict, keyword_bytes) = match_keyword(text)?;
        let line_suffix = take_prefix(&text[keyword_bytes..], MAX_CONTEXT_BYTES).split('\n').next().unwrap_or("");
        let following_text = line_suffix.trim_start_matches(CLOSING_DELIMITERS).trim_start();
        // For example, "stop" in "stopping".
        let is_partial_word = pattern!(r"^-?[0-9A-Za-z]").is_match(line_suffix);
        if is_partial_word || following_text.starts_with(['?', '？']) || starts_with_alternative(line_suffix) {
            return None;
        }
        let is_standalone =
            !following_text.starts_with(|character: char| character.is_alphanumeric() || "`\"'“".contains(character));
        let may_start_sentence = match verdict {
            Verdict::Proceed => {
                let clause = following_text.trim_start_matches(|character: char| !character.is_alphanumeric());
                let next_lines = text[keyword_bytes + line_suffix.len()..].trim_start();
                let is_conditional = (starts_with_condition(clause)
                    && !following_text.starts_with(['.', '。', '!', '！']))
                    || starts_with_prerequisite(if clause.is_empty() { next_lines } else { clause });
                if is_conditional {
                    return Some(Self { verdict: Verdict::Revise, removable_bytes: 0, is_standalone });
                }
                if contains_retraction(clause) {
                    return None;
                }
                starts_with_qualifier(following_text)
            }
            // In Chinese, "停止" can also start a clause such as "once the service is stopped".
            Verdict::Stop
                if !text[..keyword_bytes].is_ascii() && !pattern!(r"^(?:执行|操作|并)").is_match(following_text) =>
            {
                false
            }
            Verdict::Revise | Verdict::Stop => !pattern!(r"(?i)^(?:is|was|would|isn't) ").is_match(following_text),
            Verdict::Note => false,
        };
        if !is_standalone && !may_start_sentence {
            return None;
        }
        Some(Self { verdict, removable_bytes: if is_standalone { keyword_bytes } else { 0 }, is_standalone })
    }
}

/// Returns the verdict and the byte length of the keyword at the start of `text`, regardless of its context.
fn match_keyword(text: &str) -> Option<(Verdict, usize)> {
    let stop_regex = pattern!(
        r"(?i)^(?:stop|halt|abort|block(?:ed)?|(?:必须|立即|应当?|建议|请)?(?:停止|中止|终止|暂停|阻止|阻塞))"
    );
    let revise_regex = pattern!(
        r"(?i)^(?:revise|revision|correction|off[- _]track|reject(?:ed)?|fail(?:ed)?|needs?[ _-](?:revision|changes|work)"
        r"|changes[ _-]requested|request[ _-]changes|(?:do not|don't|cannot|can't|not) (?:proceed|continue|approved?|ok|pass(?:ed)?)"
        r"|(?:需要?|建议|请)?(?:调整|修改|修正|修订|纠正|返工)|[不未]予?通过|暂?不(?:能|可以?|要|建议|应)继续)"
    );
    let proceed_regex = pattern!(
        r"(?i)^(?:proceed|continue|approved?|on[- _]track|lgtm|ok(?:ay)?|pass(?:ed)?|go ahead|looks good"
        r"|(?:没有?问题[，,]? ?)?(?:可以?|建议|请)?继续(?:执行|进行|推进)?|通过|没有?问题|无需(?:修改|调整))"
    );
    [(Verdict::Stop, stop_regex), (Verdict::Revise, revise_regex), (Verdict::Proceed, proceed_regex)]
        .into_iter()
        .find_map(|(verdict, regex)| Some((verdict, regex.find(text)?.end())))
}

/// Returns whether `line_suffix` continues a list of keywords, as in the prompt's template "proceed|revise|stop".
fn starts_with_alternative(line_suffix: &str) -> bool {
    pattern!(
        r"(?i)^[[:punct:]\s“”‘’「」【】]{0,4}(?:[|/／→]|->|, |or )[[:punct:]\s“”‘’「」【】]{0,4}"
        r"(?:proceed|revise|stop|继续|调整|修改|停止)(?: ?[^a-z ]| or|$)"
    )
    .is_match(line_suffix)
}

/// Returns whether `clause` qualifies a `proceed` keyword without adding a condition, as "with caution" does.
fn starts_with_qualifier(clause: &str) -> bool {
    pattern!(
        r"(?i)^(?:with (?:caution|care|risks?|notes?|(?:the|this) (?:current )?(?:plan|approach|implementation))"
        r"|as (?:is|planned))(?: ?[^\w ]|$)"
    )
    .is_match(clause)
}

/// Returns whether `clause` makes a `proceed` keyword conditional when it follows in the same sentence.
fn starts_with_condition(clause: &str) -> bool {
    pattern!(
        r"(?i)^(?:(?:only|after|once|if|but|unless|provid(?:ed|ing)|assuming|pending|conditional(?:ly)?|subject to|as long as"
        r"|with (?:\w+ )?(?:changes|fixes|revisions))\b|但|前提|不过|有?条件|待)"
    )
    .is_match(clause)
}

/// Returns whether `clause` makes a `proceed` keyword conditional even when it is a separate sentence.
fn starts_with_prerequisite(clause: &str) -> bool {
    pattern!(r"(?i)^(?:but )?only (?:if|after|once|when)\b|^(?:fix|add|run|restore|remove|update)\b[^\n]{0,200} first\W*$|^(?:需要?|必须|请|要)先")
        .is_match(take_prefix(clause, MAX_CONTEXT_BYTES))
}

/// Returns whether `clause` negates the `proceed` keyword that precedes it.
fn contains_retraction(clause: &str) -> bool {
    pattern!(
        r"(?i)^(?:not|never)\b|^no[.!)]?$|^不(?:行|可|能|安全)|\b(?:must|should) stop\b|\b(?:do not|don't|cannot) (?:proceed|continue)\b"
        r"|^(?:将|就?会)(?:导致|造成|删除|丢|破坏)|(?:必须|应该?|应当|请)(?:立即)?停止|不(?:能|要|可以?)继续"
    )
    .is_match(clause)
}

/// Removes the closing delimiters and one separator from the start of `suffix`, the text after a keyword.
pub(super) fn strip_keyword_delimiters(suffix: &str) -> &str {
    let suffix = suffix.strip_prefix("</verdict>").unwrap_or(suffix).trim_start_matches(CLOSING_DELIMITERS);
    let separator = pattern!(r"^(?: ?[.:,;!|–-](?:\*\*|__)?(?: +|\n|$)| ?[—。：，；！]+(?:\*\*)? *| +)").find(suffix);
    &suffix[separator.map_or(0, |separator| separator.end())..]
}

/// Returns whether `offset` in `text` is in a block quote, on the line after an attribution such as "it wrote:", or
/// inside quotation marks or backticks on a line that has other words before `offset`.
pub(super) fn is_quoted(text: &str, offset: usize) -> bool {
    let context = &text[text.ceil_char_boundary(offset.saturating_sub(MAX_CONTEXT_BYTES))..offset];
    let line_prefix = context.rsplit('\n').next().unwrap_or("").trim_start();
    let is_unclosed = |delimiter: char| line_prefix.matches(delimiter).count() % 2 == 1;
    let is_inside_delimiters = is_unclosed('"')
        || (is_unclosed('`') && !line_prefix.contains("```"))
        || line_prefix.rfind(['“', '「']) > line_prefix.rfind(['”', '」']);
    let previous_lines = context.rsplit_once('\n').map_or("", |(lines, _)| lines.trim_end());
    let follows_attribution =
        pattern!(r"(?i)(?:\b(?:wrote|says|said|claims?|claimed|prints|printed)\b|写道|声称|写了)[^\n]*[:：]$")
            .is_match(previous_lines);
    follows_attribution
        || line_prefix.starts_with('>')
        || ((is_inside_delimiters || line_prefix.ends_with('\'')) && line_prefix.contains(char::is_alphanumeric))
}
