//! The result type and the constants that all secret detectors share.

use std::ops::Range;

/// The maximum number of bytes that a detector reads to decide on a match. This bound keeps the scan linear.
pub(super) const MAX_LOOKAHEAD_BYTES: usize = 512;

/// The prefix of every redaction placeholder, `[REDACTED:kind:hash]`.
pub(crate) const PLACEHOLDER_PREFIX: &str = "[REDACTED:";

/// One occurrence of a secret.
pub(super) struct SecretMatch {
    /// The byte range in the scanned text.
    pub(super) range: Range<usize>,
    /// The `kind` field of the placeholder.
    pub(super) kind: &'static str,
    /// Whether every other occurrence of the value in the session is redacted too.
    pub(super) is_global: bool,
}

impl SecretMatch {
    /// Creates a match whose value is redacted wherever it recurs.
    pub(super) fn new_global(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, kind, is_global: true }
    }

    /// Creates a match that redacts `range` only.
    pub(super) fn new_local(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, kind, is_global: false }
    }
}
