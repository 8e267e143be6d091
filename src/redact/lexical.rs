//! Heuristics that distinguish natural-language words and identifiers from randomly generated strings.

use crate::text::is_in_word_list;

/// For each letter from `a` to `z`, the letters that commonly follow it in English and in identifiers.
const COMMON_SUCCESSORS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acefhiklorstuy",
    "abdegilorsuy",
    "abcdefgilmnpqrstvwxy",
    "aefgilortuy",
    "aeghilnorstu",
    "aeiortu",
    "abcdefglmnoprstvxz",
    "aeosuw",
    "aeinsw",
    "adefilostuy",
    "abdeilmopsu",
    "acdefgiklnopstuvy",
    "abcdfgiklmnoprstuvwx",
    "adehiloprstuwy",
    "lu",
    "acdefgiklmnoprstuvy",
    "acehiklmopqrstuwy",
    "acehilmoprstuwxy",
    "abcdefgilmnprst",
    "aeio",
    "adehinorst",
    "acept",
    "eilmnopst",
    "aeio",
];

/// Returns whether `second` commonly follows `first`, ignoring case. `first` must be an ASCII letter.
fn is_common_bigram(first: u8, second: u8) -> bool {
    let successors = COMMON_SUCCESSORS[usize::from(first.to_ascii_lowercase() - b'a')];
    successors.as_bytes().contains(&second.to_ascii_lowercase())
}

/// Splits `text` into words and numbers: `parseHTTPUrl_v2` yields `parse`, `HTTP`, `Url`, `v`, `2`.
pub(super) fn split_identifier(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset + bytes[offset..].iter().position(u8::is_ascii_alphanumeric)?;
        offset = start + 1;
        while let Some(&byte) = bytes.get(offset).filter(|byte| byte.is_ascii_alphanumeric()) {
            let previous = bytes[offset - 1];
            let is_next_to_lowercase =
                previous.is_ascii_lowercase() || bytes.get(offset + 1).is_some_and(u8::is_ascii_lowercase);
            if byte.is_ascii_digit() != previous.is_ascii_digit() || (byte.is_ascii_uppercase() && is_next_to_lowercase)
            {
                break;
            }
            offset += 1;
        }
        Some(&text[start..offset])
    })
}

/// Returns whether `text` consists of natural-language words, as `hashedPassword`, `task-scheduler` and `hunter2` do.
pub(super) fn is_word_like(text: &str) -> bool {
    let mut word_count = 0;
    let mut letter_count = 0;
    let mut digit_count = 0;
    let mut bigram_count = 0;
    let mut common_bigram_count = 0;
    for segment in split_identifier(text) {
        if segment.as_bytes()[0].is_ascii_digit() {
            digit_count += segment.len();
            // An identifier has its number at the end, and a random string has digits at any position. An infix number
            // therefore counts as two words, which lowers the mean word length.
            let segment_end = segment.as_ptr() as usize - text.as_ptr() as usize + segment.len();
            let is_infix =
                text[segment_end..].starts_with(char::is_alphabetic) && !is_in_word_list(segment, "16 32 64 256 512");
            word_count += usize::from(is_infix) * 2;
            continue;
        }
        word_count += 1;
        letter_count += segment.len();
        for bigram in segment.as_bytes().windows(2) {
            bigram_count += 1;
            common_bigram_count += usize::from(is_common_bigram(bigram[0], bigram[1]));
        }
    }
    word_count > 0
        && letter_count >= word_count * 3
        && digit_count * 2 <= letter_count
        && common_bigram_count * 6 >= bigram_count * 5
}

/// Returns the percentage of the alphanumeric bigrams in `text` that are rare in identifiers: about 70 for a random
/// string, and about 20 for an identifier.
pub(super) fn compute_rare_bigram_percent(text: &str) -> usize {
    let mut bigram_count = 0;
    let mut rare_bigram_count = 0;
    for bigram in text.as_bytes().windows(2).take(512).filter(|bigram| bigram.iter().all(u8::is_ascii_alphanumeric)) {
        let (first, second) = (bigram[0], bigram[1]);
        let is_rare = if first.is_ascii_digit() || second.is_ascii_digit() {
            first.is_ascii_digit() != second.is_ascii_digit()
        } else {
            (first.is_ascii_lowercase() && second.is_ascii_uppercase()) || !is_common_bigram(first, second)
        };
        bigram_count += 1;
        rare_bigram_count += usize::from(is_rare);
    }
    rare_bigram_count * 100 / bigram_count.max(1)
}

fn count_distinct_alphanumerics(text: &str) -> u32 {
    text.bytes().filter(u8::is_ascii_alphanumeric).fold(0u128, |bitset, byte| bitset | 1 << byte).count_ones()
}

/// Returns whether `text` has at least `min_bytes` bytes and could be randomly generated.
pub(super) fn is_random(text: &str, min_bytes: usize) -> bool {
    text.len() >= min_bytes
        && text.is_ascii()
        && !text.contains(' ')
        && count_distinct_alphanumerics(text) > 3
        && !is_word_like(text)
}
