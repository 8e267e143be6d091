//! The part of the unapproved work that a review did not include. These types are stored.

use super::advice::stored;

/// The limit for each list in a [`Coverage`].
const MAX_LISTED_COUNT: usize = 100;

stored! { "camelCase"
    /// Each variant has a message under `coverage` in `locale/`.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum GapReason {
        /// The change exceeds the requests that one review may send.
        OverLimit,
        /// The request for this part failed, or was not sent because another part drew an objection.
        Unanswered,
        /// A version of the file is too large to diff.
        TooLarge,
        /// The file changed in bytes that cannot be decoded as text.
        Undecodable,
        /// Commands ran while no baseline snapshot existed.
        NotCompared,
        /// Commands ran, and a snapshot could not observe the directory.
        Unobserved,
        OutsideWorkspace,
        /// Edits that only the log contains did not fit in the request.
        EditsTruncated,
        ChangedAfterReview,
    }

    #[derive(Eq, PartialOrd, Ord)]
    pub struct CoverageGap {
        pub reason: GapReason,
        /// A file or a directory. It is empty for the entire workspace.
        pub path: String,
    }

    #[derive(Default)]
    pub struct Coverage {
        /// The number of parts in which the changes were sent.
        pub part_count: u32,
        /// A review with a gap cannot approve the work. The count includes gaps that are not listed.
        pub gap_count: u32,
        pub gaps: Vec<CoverageGap>,
        /// The changed files that were sent by name only: private, binary and large generated files.
        pub named_only_count: u32,
        pub named_only_paths: Vec<String>,
    }
}

impl GapReason {
    /// Whether the gap is a known change to one file, which the review omitted.
    pub(crate) fn is_file_omission(self) -> bool {
        matches!(self, Self::OverLimit | Self::Unanswered | Self::TooLarge | Self::Undecodable)
    }
}

impl CoverageGap {
    pub(crate) fn new(reason: GapReason, path: impl Into<String>) -> Self {
        Self { reason, path: path.into() }
    }
}

impl Coverage {
    /// Adds `gaps`. `redact_path` is applied to each path that is listed.
    pub(crate) fn add_gaps(
        &mut self,
        gaps: impl IntoIterator<Item = CoverageGap>,
        redact_path: impl Fn(&str) -> String,
    ) {
        for CoverageGap { reason, path } in gaps {
            self.gap_count += 1;
            if self.gaps.len() < MAX_LISTED_COUNT {
                self.gaps.push(CoverageGap::new(reason, redact_path(&path)));
            }
        }
    }

    pub(crate) fn set_named_only_paths(&mut self, paths: &[String], redact_path: impl Fn(&str) -> String) {
        self.named_only_count = paths.len() as u32;
        self.named_only_paths = paths.iter().take(MAX_LISTED_COUNT).map(|path| redact_path(path)).collect();
    }
}
