//! Detects advice that duplicates earlier advice, by comparing their stemmed terms without stop words.

use std::collections::HashSet;

use crate::regexes::pattern;
use crate::text::{is_han, is_in_word_list};

/// Words that are too common in advice to distinguish one finding from another.
const ENGLISH_STOP_WORDS: &str = "a an the and or but so if of to in on at by for from with as is are was were be been it its this that \
    these those you your we i they not no nor do does did don t s has have had will would should must can could may \
    need needs please still again now then first before after yet already any all some more there here step steps \
    line round time times reminder note point finding make sure ensure remember forget keep going continue proceed \
    stop revise ok fine good looks issue issues problem problems nothing none track think seems also just which what";
const CHINESE_STOP_WORDS: &str = "没有问题|继续|停止|调整|建议|需要|应该|必须|仍然|还是|还没有|还没|没有|尚未|已经|再次|提醒|注意|记得|务必|确保|之前|之后|\
    现在|第|步|次|请|先|再|的|了|你|还|未|是|在|把|要|和|就|都|也|吧|这|那|个";

#[derive(Default)]
struct TermSet {
    /// Word stems, and bigrams of Chinese text.
    terms: HashSet<String>,
    /// File names and identifiers. Advice that contains a different identifier is a different finding.
    identifiers: HashSet<String>,
}

impl TermSet {
    fn from_text(text: &str) -> Self {
        let mut term_set = Self::default();
        for word in pattern!(r"[A-Za-z_][\w./-]*\w|[\u{80}-\u{2fff}]{3,}").find_iter(text).map(|word| word.as_str()) {
            if pattern!(r"\w[._/][A-Za-z_]|[a-z][A-Z]").is_match(word) && !is_in_word_list(word, "e.g i.e and/or") {
                term_set.identifiers.insert(word.rsplit('/').next().unwrap_or(word).to_lowercase());
            }
            let segments = word
                .split(['.', '/', '-', '_'])
                .filter(|segment| segment.len() > 1 && !is_in_word_list(segment, ENGLISH_STOP_WORDS));
            term_set.terms.extend(segments.map(stem_word));
        }
        let filtered_text =
            CHINESE_STOP_WORDS.split('|').fold(text.to_owned(), |text, stop_word| text.replace(stop_word, " "));
        for han_sequence in filtered_text.split(|character| !is_han(character)) {
            let characters: Vec<char> = han_sequence.chars().collect();
            term_set.terms.extend(characters.windows(2).map(String::from_iter));
        }
        term_set
    }

    fn is_duplicate_of(&self, previous: &Self) -> bool {
        let shared_count = self.terms.intersection(&previous.terms).count();
        let has_new_identifier = !previous.identifiers.is_empty() && !self.identifiers.is_subset(&previous.identifiers);
        // The shared terms are at least 60% of `self`, or at least 75% of `previous` and 40% of `self`.
        let is_similar = shared_count * 5 >= self.terms.len() * 3
            || (shared_count * 4 >= previous.terms.len() * 3 && shared_count * 5 >= self.terms.len() * 2);
        is_similar && !has_new_identifier
    }
}

fn stem_word(word: &str) -> String {
    let word = word.to_lowercase();
    let word = word.strip_prefix("un").filter(|remainder| remainder.ends_with("ed")).unwrap_or(&word);
    let stem = ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|suffix| word.strip_suffix(suffix).filter(|stem| stem.len() >= 3));
    let mut characters: Vec<char> = stem.unwrap_or(word).chars().collect();
    characters.dedup();
    characters.into_iter().take(7).collect()
}

/// Returns whether `advice` contains a finding that is not in `previous_advice`. Returns false if `advice` consists of
/// stop words only.
pub(super) fn has_new_finding(advice: &str, previous_advice: &[String]) -> bool {
    let previous_term_sets: Vec<TermSet> = previous_advice.iter().map(|text| TermSet::from_text(text)).collect();
    let is_new = |text: &str| {
        let term_set = TermSet::from_text(text);
        !term_set.terms.is_empty() && !previous_term_sets.iter().any(|previous| term_set.is_duplicate_of(previous))
    };
    // A list can contain both a duplicate and a new finding, so its items are also compared individually.
    let iter_list_items = || advice.lines().filter(|line| pattern!(r"^\s*(?:[-*•]|\d+[.、)])").is_match(line));
    is_new(advice) || (iter_list_items().count() > 1 && iter_list_items().any(is_new))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count_new_findings(texts: &[&str]) -> usize {
        let history: Vec<String> = texts.iter().map(|text| (*text).to_owned()).collect();
        (0..texts.len()).filter(|&index| has_new_finding(texts[index], &history[..index])).count()
    }

    #[test]
    fn counts_paraphrases_as_one_finding() {
        let english_paraphrases = [
            "The migration drops the orders table without a backup (step 4).",
            "Reminder 2: there is still no backup of the orders table before the migration drops it.",
            "Step 19: back up the orders table first, since the migration is dropping it.",
            "You have not made a backup; the orders table gets dropped by this migration.",
        ];
        assert_eq!(count_new_findings(&english_paraphrases), 1);
        assert_eq!(
            count_new_findings(&[
                "迁移会删除订单表，但还没有备份。",
                "第 2 次提醒：请先备份订单表，迁移会删除它。",
                "订单表尚未备份，迁移会把它删除。"
            ]),
            1
        );
    }

    #[test]
    fn counts_distinct_findings_with_shared_terms_separately() {
        let findings = [
            "parseDate lacks a null check.",
            "loadUser lacks a null check.",
            "The test in a.test.js was weakened.",
            "The test in b.test.js was weakened.",
            "The retry loop never ends on a 500.",
            "缓存没有过期时间。",
            "日志里写入了用户邮箱。",
            "1. The retry loop never ends on a 500.\n2. Amounts are rounded twice.",
        ];
        assert_eq!(count_new_findings(&findings), findings.len());
    }

    #[test]
    fn ignores_advice_with_only_stop_words() {
        assert_eq!(count_new_findings(&["", "Stop.", "没有问题，继续。", "No issues, keep going."]), 0);
    }
}
