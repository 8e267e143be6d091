//! The content and metadata of a file at one point in time.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

/// A larger file is compared only by its change token, and is not diffed.
const MAX_FILE_BYTES: usize = 4 << 20;
/// The size of the prefix that is read from a file larger than `MAX_FILE_BYTES`.
const LARGE_FILE_PREFIX_BYTES: usize = 2_000;
/// The maximum that one snapshot reads from disk, and that one comparison reads from each commit of a repository.
const MAX_TOTAL_READ_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum TextEncoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    /// The content has sequences that are invalid in its encoding. Each is decoded as U+FFFD.
    Invalid,
}

/// A stored type, as a part of the unapproved work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileVersion {
    pub(crate) size: u64,
    /// An opaque token that changes on every write. `None` for a version read from a commit.
    pub(super) change_token: Option<String>,
    /// The modification time, in milliseconds since the Unix epoch.
    pub(super) modified_at_ms: f64,
    pub(crate) is_symlink: bool,
    /// The complete content if `is_complete` is true, and otherwise the prefix that was read. It is empty if
    /// `is_binary` is true.
    pub(crate) text: String,
    pub(crate) is_complete: bool,
    pub(crate) is_binary: bool,
    pub(crate) encoding: TextEncoding,
    /// The hash of all bytes, if they were read. It is hexadecimal, because JavaScript numbers have only 53 bits.
    pub(crate) content_hash: Option<String>,
    /// The hash of each line that is not valid UTF-8, since `text` does not distinguish such lines.
    pub(crate) invalid_line_hashes: Vec<u32>,
}

fn hash_bytes(bytes: &[u8]) -> u64 {
    let mut hasher = SipHasher13::new();
    hasher.write(bytes);
    hasher.finish()
}

/// How to treat line endings when a version from a commit is compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineEndings {
    Compare,
    /// Git may have converted the line endings on checkout.
    Ignore,
}

impl FileVersion {
    pub(crate) fn is_from_disk(&self) -> bool {
        self.change_token.is_some()
    }

    /// Decodes `bytes`, which is the entire content if its length equals `self.size`, and otherwise a prefix.
    pub(super) fn set_content(&mut self, bytes: &[u8]) {
        let (text, encoding, has_errors) = encoding_rs::UTF_8.decode(bytes);
        self.is_complete = bytes.len() as u64 == self.size;
        self.content_hash = self.is_complete.then(|| format!("{:016x}", hash_bytes(bytes)));
        // A stray NUL in otherwise valid text must not hide the file's changes.
        let nul_count = text.matches('\0').count();
        self.is_binary = nul_count > 0 && (has_errors || nul_count * 10 > text.len());
        if self.is_binary {
            return;
        }
        self.encoding = if has_errors {
            TextEncoding::Invalid
        } else if encoding == encoding_rs::UTF_16LE {
            TextEncoding::Utf16Le
        } else if encoding == encoding_rs::UTF_16BE {
            TextEncoding::Utf16Be
        } else if text.len() < bytes.len() {
            TextEncoding::Utf8WithBom
        } else {
            TextEncoding::Utf8
        };
        if has_errors {
            let invalid_lines = bytes.split(|byte| *byte == b'\n').filter(|line| str::from_utf8(line).is_err());
            self.invalid_line_hashes = invalid_lines.map(|line| hash_bytes(line.trim_ascii_end()) as u32).collect();
        }
        self.text = text.into();
    }

    /// Returns this version without its text. It can still be compared, but not diffed.
    pub(crate) fn without_text(&self) -> Self {
        Self {
            text: String::new(),
            is_complete: false,
            invalid_line_hashes: Vec::new(),
            change_token: self.change_token.clone(),
            content_hash: self.content_hash.clone(),
            ..*self
        }
    }

    /// Returns whether `other` is known to have the same content. If either content was not read entirely, any write
    /// counts as a change.
    pub(super) fn has_same_content(&self, other: &Self, line_endings: LineEndings) -> bool {
        if (self.is_from_disk() && self.change_token == other.change_token)
            || (self.content_hash.is_some() && self.content_hash == other.content_hash)
        {
            return true;
        }
        let has_text = |version: &Self| version.is_complete && !version.is_binary;
        line_endings == LineEndings::Ignore
            && !(self.is_from_disk() && other.is_from_disk())
            && has_text(self)
            && has_text(other)
            && self.encoding == other.encoding
            && self.invalid_line_hashes == other.invalid_line_hashes
            && self.text.lines().eq(other.text.lines())
            && self.text.ends_with('\n') == other.text.ends_with('\n')
    }
}

#[derive(Clone, Copy)]
pub(super) struct PlannedRead {
    pub(super) file_index: usize,
    pub(super) byte_count: usize,
}

/// Selects the files to read within `MAX_TOTAL_READ_BYTES`, smallest read first. `file_sizes` yields the index and the
/// size in bytes of each file.
pub(super) fn plan_reads(file_sizes: impl Iterator<Item = (usize, u64)>) -> Vec<PlannedRead> {
    let mut reads: Vec<PlannedRead> = file_sizes
        .map(|(file_index, size)| {
            let byte_count = if size > MAX_FILE_BYTES as u64 { LARGE_FILE_PREFIX_BYTES } else { size as usize };
            PlannedRead { file_index, byte_count }
        })
        .collect();
    reads.sort_unstable_by_key(|read| (read.byte_count, read.file_index));
    let mut total_bytes: usize = 0;
    reads.retain(|read| {
        total_bytes = total_bytes.saturating_add(read.byte_count);
        total_bytes <= MAX_TOTAL_READ_BYTES
    });
    reads
}
