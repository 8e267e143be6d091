//! Describes, for the user, the changes whose content a review did not include.

use super::review_record::Review;
use crate::locale::{Lang, translate};
use crate::text::to_serialized_name;

/// Lists the first of `paths`, followed by the number of the others in `total_count`.
fn format_paths<'a>(paths: impl Iterator<Item = &'a String>, total_count: usize, lang: Lang) -> String {
    const MAX_LISTED_COUNT: usize = 5;
    let format_path = |path: &String| match path.as_str() {
        "" => translate!(lang, "coverage.workspace"),
        _ => path.replace(char::is_control, "?"),
    };
    let list = paths.take(MAX_LISTED_COUNT).map(format_path).collect::<Vec<_>>().join(", ");
    match total_count.saturating_sub(MAX_LISTED_COUNT) {
        0 => list,
        count => translate!(lang, "coverage.more", list = list, count = count),
    }
}

/// Describes the unapproved work that `review` did not include, or returns `None` if it included all of it.
pub(crate) fn format_gaps(review: &Review, lang: Lang) -> Option<String> {
    let coverage = review.coverage.as_ref().filter(|coverage| coverage.gap_count > 0)?;
    let mut unlisted_count = coverage.gap_count as usize - coverage.gaps.len().min(coverage.gap_count as usize);
    let mut descriptions = Vec::new();
    // The gaps that are not listed follow the last listed one.
    for group in coverage.gaps.chunk_by(|left, right| left.reason == right.reason).rev() {
        let total_count = group.len() + std::mem::take(&mut unlisted_count);
        let paths = format_paths(group.iter().map(|gap| &gap.path), total_count, lang);
        let reason = lang.get_text(&format!("coverage.{}", to_serialized_name(group[0].reason)));
        descriptions.insert(0, translate!(lang, "coverage.gap", paths = paths, reason = reason));
    }
    Some(translate!(lang, "coverage.partial", gaps = descriptions.join("; ")))
}

/// Lists the changed files whose content `review` did not include by design, or returns `None` if there are none.
pub(crate) fn format_named_only_files(review: &Review, lang: Lang) -> Option<String> {
    let coverage = review.coverage.as_ref().filter(|coverage| coverage.named_only_count > 0)?;
    let paths = format_paths(coverage.named_only_paths.iter(), coverage.named_only_count as usize, lang);
    Some(translate!(lang, "coverage.namedOnly", paths = paths))
}
