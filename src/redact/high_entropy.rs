//! Detects randomly generated strings, with any prefix. The advisor does not need their values, except those of hashes
//! and IDs, which are not redacted.

use std::ops::Range;

use super::byte_scan::{count_leading, count_trailing, is_base64_byte, is_identifier_byte};
use super::lexical::compute_rare_bigram_percent;
use super::secret_match::SecretMatch;
use crate::regexes::pattern;

const MIN_TOKEN_BYTES: usize = 20;
const MIN_HEX_TOKEN_BYTES: usize = 32;
/// The character statistics of a candidate are computed over a prefix of this length.
const MAX_SAMPLE_BYTES: usize = 512;

/// For each byte value, whether it is in the standard or the URL-safe base64 alphabet, excluding padding.
static TOKEN_BYTE_TABLE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte != b'=' && (is_base64_byte(byte) || is_identifier_byte(byte));
        byte += 1;
    }
    table
};

/// Returns the ranges in `text` of at least [`MIN_TOKEN_BYTES`] consecutive bytes of any base64 alphabet. Each window
/// is checked from its end, so most bytes are never read.
fn find_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_token_byte = |byte: u8| TOKEN_BYTE_TABLE[usize::from(byte)];
    let mut offset = 0;
    std::iter::from_fn(move || {
        while let Some(delimiter_index) =
            text.as_bytes().get(offset..offset + MIN_TOKEN_BYTES)?.iter().rposition(|byte| !is_token_byte(*byte))
        {
            offset += delimiter_index + 1;
        }
        let start = offset;
        offset += count_leading(&text[offset..], usize::MAX, is_token_byte);
        Some(start..offset)
    })
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_high_entropy(candidate: &str) -> bool {
    let mut uppercase_count = 0;
    let mut lowercase_count = 0;
    let mut digit_count = 0;
    let mut sequential_count = 0;
    let mut byte_set = 0u128;
    let mut previous_byte = 0;
    for byte in candidate.bytes().take(MAX_SAMPLE_BYTES) {
        uppercase_count += usize::from(byte.is_ascii_uppercase());
        lowercase_count += usize::from(byte.is_ascii_lowercase());
        digit_count += usize::from(byte.is_ascii_digit());
        sequential_count += usize::from(byte == previous_byte + 1);
        byte_set |= 1 << byte;
        previous_byte = byte;
    }
    let alphanumeric_count = uppercase_count + lowercase_count + digit_count;
    let distinct_count = byte_set.count_ones() as usize;
    let slash_count = candidate.bytes().take(MAX_SAMPLE_BYTES).filter(|byte| *byte == b'/').count();
    // Padding, a list of short slash-separated fields and an alphabet constant are not secrets.
    if alphanumeric_count < MIN_TOKEN_BYTES
        || (slash_count >= 6 && slash_count * 12 > alphanumeric_count)
        || sequential_count * 3 > alphanumeric_count
        || uppercase_count + lowercase_count < 4
    {
        false
    } else if is_hex(candidate) {
        candidate.len() >= MIN_HEX_TOKEN_BYTES && distinct_count >= 9
    } else if uppercase_count.min(lowercase_count) * 8 >= alphanumeric_count {
        distinct_count >= 13 && compute_rare_bigram_percent(candidate) >= 45
    } else {
        distinct_count >= 13
            && digit_count >= 2
            && candidate.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && compute_rare_bigram_percent(candidate) >= 55
    }
}

/// Returns whether the text around `candidate`, a subrange of `token`, identifies it as a hash or an ID.
fn is_hash_or_id(text: &str, token: &Range<usize>, candidate: &Range<usize>) -> bool {
    let lookbehind = &text.as_bytes()[candidate.start.saturating_sub(48)..candidate.start];
    let line_prefix = String::from_utf8_lossy(lookbehind.rsplit(|byte| *byte == b'\n').next().unwrap_or(lookbehind));
    let value = &text[candidate.clone()];
    let suffix = &text[candidate.end..];
    let hash_label_pattern = pattern!(
        r"(?i:sha-?\d*(?:sum)?|md5|hash(?:es)?|checksum|digest|integrity|fingerprint|etag|\bh1|\b(?:git ?head|commit|rev|revision|tree|parent|blob|index|object|merge)"
        r"|(?:\b|_)(?:uu|gu|o)?id)\W{0,6}$|[a-z](?:Id|ID)\W{0,6}$|0x$|(?:cache|tmp|store)/[\w./-]*$"
    );
    let has_secret_label = || pattern!(r"(?i)(?:sess|secret|token)\w*\W*$").is_match(&line_prefix);
    // A checksum before its file name, a revision in a URL, or a content-addressed file or directory name.
    let is_in_hash_position = || {
        (line_prefix.is_empty() && pattern!(r"\A(?:[ \t]+\S)").is_match(suffix))
            || line_prefix.ends_with(['#', '@', '['])
            || pattern!(r#"/[\w.-]+": "$"#).is_match(&line_prefix)
            || (text[token.start..candidate.start].contains('/') && !line_prefix.contains("hook"))
            || pattern!(r"\A(?:/|\.[a-z]{1,5}\b)").is_match(suffix)
    };
    pattern!(r"^sha\d+-").is_match(value)
        || (hash_label_pattern.is_match(&line_prefix) && !has_secret_label())
        || (is_hex(value) && is_in_hash_position())
}

/// Appends to `matches` the high-entropy strings in `text` that are not hashes or IDs.
pub(super) fn find_high_entropy_strings(text: &str, matches: &mut Vec<SecretMatch>) {
    for token in find_tokens(text) {
        let mut candidates = Vec::new();
        if is_high_entropy(&text[token.clone()]) {
            candidates.push(token.clone());
        } else {
            // A prefix or a path can lower the entropy of the token, so each alphanumeric segment is tested separately.
            let mut end = token.end;
            while end >= token.start + MIN_TOKEN_BYTES {
                let start =
                    end - count_trailing(&text[token.start..end], usize::MAX, |byte| byte.is_ascii_alphanumeric());
                if end - start >= MIN_TOKEN_BYTES && is_high_entropy(&text[start..end]) {
                    candidates.push(start..end);
                }
                end = start.saturating_sub(1);
            }
        }
        for candidate in candidates {
            if !is_hash_or_id(text, &token, &candidate) && !is_hash_or_id(text, &token, &(token.start..candidate.end)) {
                matches.push(SecretMatch::new_local(candidate, "random"));
            }
        }
    }
}
