//! Stores the secrets detected in a session, so that every later occurrence is redacted too.

use super::byte_scan::is_word_start;
use super::lexical::is_word_like;
use super::prefilter::Prefilter;
use super::secret_match::SecretMatch;

const MIN_SECRET_BYTES: usize = 6;
/// A value of at least this length matches even inside a longer word or number. A shorter one occurs there by chance.
const MIN_SUBSTRING_MATCH_BYTES: usize = 14;
/// A longer ASCII value is stored in chunks of this size.
const MAX_CHUNK_BYTES: usize = 256;
/// Above this size, new secrets are still redacted where they are detected, but are not stored.
const MAX_TOTAL_BYTES: usize = 256 * 1024;
/// The size that each entry adds to `total_bytes`, in addition to its value.
const ENTRY_OVERHEAD_BYTES: usize = 32;

struct KnownSecret {
    value: Box<[u8]>,
    kind: &'static str,
}

#[derive(Default)]
pub(super) struct KnownSecrets {
    /// Sorted by `value`.
    entries: Vec<KnownSecret>,
    prefilter: Prefilter<4, { MIN_SECRET_BYTES - 3 }>,
    total_bytes: usize,
}

impl KnownSecrets {
    /// Returns the index of `value` in `entries`, or its insertion index as the error.
    fn find_index(&self, value: &[u8]) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| (*entry.value).cmp(value))
    }

    pub(super) fn get_kind(&self, value: &str) -> Option<&'static str> {
        self.find_index(value.as_bytes()).ok().map(|index| self.entries[index].kind)
    }

    pub(super) fn insert(&mut self, value: &str, kind: &'static str) {
        // Redacting every `postgres` because it is also a password would remove text that the advisor needs, and would
        // reveal the password.
        if value.len() < 10 && value.bytes().all(|byte| byte.is_ascii_alphabetic()) && is_word_like(value) {
            return;
        }
        let chunk_size = if value.is_ascii() { MAX_CHUNK_BYTES } else { value.len() };
        for chunk in value.as_bytes().chunks(chunk_size.max(1)) {
            if (MIN_SECRET_BYTES..=MAX_CHUNK_BYTES).contains(&chunk.len())
                && self.total_bytes < MAX_TOTAL_BYTES
                && let Err(index) = self.find_index(chunk)
            {
                self.prefilter.add_needle(chunk);
                self.total_bytes += chunk.len() + ENTRY_OVERHEAD_BYTES;
                self.entries.insert(index, KnownSecret { value: chunk.into(), kind });
            }
        }
    }

    /// Appends to `matches` every occurrence of a stored secret in `text`.
    pub(super) fn find_occurrences(&self, text: &str, matches: &mut Vec<SecretMatch>) {
        let bytes = text.as_bytes();
        self.prefilter.visit_candidates(bytes, &mut |start| {
            let window = &bytes[start..bytes.len().min(start + MAX_CHUNK_BYTES)];
            let Some(secret) = self.find_longest_prefix(window) else { return };
            let end = start + secret.value.len();
            let is_whole_word = || is_word_start(text, start) && !bytes.get(end).is_some_and(u8::is_ascii_alphanumeric);
            if secret.value.len() >= MIN_SUBSTRING_MATCH_BYTES || is_whole_word() {
                matches.push(SecretMatch::new_local(start..end, secret.kind));
            }
        });
    }

    /// Returns the longest stored secret that is a prefix of `window`.
    fn find_longest_prefix(&self, mut window: &[u8]) -> Option<&KnownSecret> {
        while window.len() >= MIN_SECRET_BYTES {
            let index = match self.find_index(window) {
                Ok(index) => index,
                Err(insertion_index) => insertion_index.checked_sub(1)?,
            };
            let entry = &self.entries[index];
            if window.starts_with(&entry.value) {
                return Some(entry);
            }
            let common_prefix_length = entry.value.iter().zip(window).take_while(|(left, right)| left == right).count();
            window = &window[..common_prefix_length];
        }
        None
    }
}
