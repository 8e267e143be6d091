//! Detects the natural language of a user message.

use crate::locale::Lang;
use crate::regexes::pattern;
use crate::text;

/// The length of the prefix and of the suffix of a message that are examined.
const MAX_SAMPLE_BYTES: usize = 2_000;
/// Shorter phrases, such as "ok" and "go on", are typed by speakers of every language.
const MIN_ENGLISH_WORD_COUNT: usize = 3;

/// Returns `Lang::Zh` if `message` is Chinese, `Lang::En` if it is other prose, and `None` if that cannot be
/// determined. Ignores code, and examines only the first and last lines, because pasted text is usually between them.
pub(super) fn detect_language(message: &str) -> Option<Lang> {
    let sample =
        format!("{}\n{}", text::take_prefix(message, MAX_SAMPLE_BYTES), text::take_suffix(message, MAX_SAMPLE_BYTES));
    let prose = pattern!(r#"(?s)```.*?(?:```|$)|`[^`]*`|"[^"\n]*"|[\w-]*[./_\\][\w./\\-]+"#).replace_all(&sample, "");
    let lines: Vec<&str> = prose.lines().filter(|line| line.contains(char::is_alphabetic)).collect();
    let sentences: Vec<&str> = [*lines.first()?, *lines.last()?].into_iter().filter(|line| is_sentence(line)).collect();
    if sentences.iter().any(|sentence| is_chinese(sentence)) {
        Some(Lang::Zh)
    } else if sentences.iter().any(|sentence| count_words(sentence) >= MIN_ENGLISH_WORD_COUNT) {
        Some(Lang::En)
    } else {
        None
    }
}

/// Returns `false` if `line` has the format of a log line or an error message.
fn is_sentence(line: &str) -> bool {
    !pattern!(r"^[[:punct:] ]*\d|^\s|^\[|Error|ERROR").is_match(line)
}

fn is_chinese(line: &str) -> bool {
    line.chars().filter(|character| text::is_han(*character)).count() > count_words(line)
}

fn count_words(line: &str) -> usize {
    line.split_ascii_whitespace().count()
}
