//! The list of changes in a review: orders the files by relevance, states a repeated change once, and renders an
//! excerpt within a byte budget.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::change_format::{ChangeExtent, FormattedChange, Omission, format_change};
use crate::paths::get_base_name;
use crate::prompts::quoting::{quote_block, quote_inline};
use crate::redact::{RedactedText, Redactor, format_redacted, is_secret_file};
use crate::review::history::SessionHistory;
use crate::review::section::{RenderedSections, Section, join_sections};
use crate::text;
use crate::transcript::Transcript;
use crate::transcript::file_activity::Exposure;
use crate::types::{CoverageGap, StepNumber};
use crate::workspace::{FileChange, WithheldReason};

/// Further files that have only a heading are counted per top-level directory.
const MAX_HEADING_ONLY_COUNT: usize = 150;
const MAX_LISTED_MOVE_COUNT: usize = 10;
/// Once the distinct changes total this size, the remaining files get only a heading.
const MAX_FORMATTED_BYTES: usize = 1 << 20;
/// A change in fewer files is stated for each of them, with its context.
const MIN_REPEAT_COUNT: usize = 4;
const MAX_REPEATED_PATH_BYTES: usize = 4_000;
/// A file's text is omitted rather than truncated below this size, because a shorter excerpt is not informative.
pub(super) const MIN_FILE_TEXT_BYTES: usize = 1_200;
pub(super) const FILE_OVERHEAD_BYTES: usize = 48;

/// The priority of a changed file. The variants are in descending order of relevance to the user.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub(super) enum FilePriority {
    NamedByUser,
    Existing,
    New,
    /// A script that the working model created and ran, and that neither a user message nor the answer mentions. The
    /// field is the last step that ran it.
    AdHocScript(#[serde(skip)] Reverse<StepNumber>),
    Removed,
    OnlyMoved,
}

#[derive(Clone, serde::Serialize)]
pub(super) struct ChangedFile {
    priority: FilePriority,
    /// The path of the file, followed by those of the files that have the same change. Not redacted.
    pub(super) paths: Vec<String>,
    pub(super) display_path: RedactedText,
    pub(super) change: FormattedChange,
}

impl ChangedFile {
    pub(super) fn with_change(&self, change: FormattedChange) -> Self {
        Self { priority: self.priority, paths: self.paths.clone(), display_path: self.display_path.clone(), change }
    }
}

/// The formatted changes, which can be rendered within any byte budget.
#[derive(Clone, Default, serde::Serialize)]
pub(crate) struct ChangeList {
    /// The number of entries in `files` whose content a privacy rule withholds.
    pub(in crate::review) withheld_count: usize,
    pub(super) files: Vec<ChangedFile>,
    /// A one-line summary of the changed files that are not in `files`.
    pub(super) unlisted_summary: RedactedText,
    /// The files whose change is not entirely in this list.
    pub(crate) gaps: Vec<CoverageGap>,
    /// The files whose content is omitted by design. Not redacted.
    pub(crate) named_only_paths: Vec<String>,
    /// The paths of the files in which an assertion was modified or a test was disabled.
    pub(super) weakened_test_files: Vec<RedactedText>,
}

/// The amount of file content that a prompt includes.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::review) enum DetailLevel {
    NamesOnly,
    /// Three lines of context for each hunk, and no ad hoc scripts.
    Brief,
    Full,
}

/// Joins `paths` with commas within `max_bytes`, followed by the number of omitted paths.
pub(super) fn format_path_list<'a>(paths: impl Iterator<Item = &'a RedactedText>, max_bytes: usize) -> RedactedText {
    let mut total_bytes = 0;
    let (listed_paths, omitted_paths): (Vec<_>, Vec<_>) = paths.partition(|path| {
        total_bytes += path.len() + 2;
        total_bytes <= max_bytes
    });
    let list = RedactedText::join(listed_paths, ", ");
    if omitted_paths.is_empty() { list } else { format_redacted!("{} and {} more", list, omitted_paths.len()) }
}

/// Merges each group of at least `MIN_REPEAT_COUNT` files that have the same changed lines into its first file.
fn merge_repeated_changes(files: Vec<ChangedFile>) -> Vec<ChangedFile> {
    let mut repeats_by_key: HashMap<u64, Vec<(String, RedactedText)>> = HashMap::new();
    for file in files.iter().filter(|file| !file.change.brief_body.is_empty()) {
        if let Some(key) = file.change.repeat_key {
            repeats_by_key.entry(key).or_default().push((file.paths[0].clone(), file.display_path.clone()));
        }
    }
    repeats_by_key.retain(|_, repeats| repeats.len() >= MIN_REPEAT_COUNT);
    let merge_file = |mut file: ChangedFile| {
        let Some(repeats) = file.change.repeat_key.and_then(|key| repeats_by_key.get_mut(&key)) else {
            return Some(file);
        };
        let (paths, display_paths): (Vec<_>, Vec<_>) = std::mem::take(repeats).into_iter().unzip();
        let other_paths = display_paths.get(1..)?;
        let path_list = format_path_list(other_paths.iter(), MAX_REPEATED_PATH_BYTES);
        let body = format_redacted!("{}\n[the same in {}]\n", file.change.brief_body, path_list);
        file.change.heading.push(&format_redacted!(", and the same lines in {} more files", other_paths.len()));
        file.display_path.push(&format_redacted!(" and {} with the same change", other_paths.len()));
        Some(ChangedFile { paths, change: file.change.with_body(body), ..file })
    };
    files.into_iter().filter_map(merge_file).collect()
}

/// Returns one line that counts `files` per top-level directory, or nothing if `files` is empty.
fn summarize_unlisted_files(files: &[ChangedFile], redactor: &Redactor) -> RedactedText {
    let mut counts_by_directory = BTreeMap::<&str, usize>::new();
    for file in files {
        let top_level_directory = file.paths[0].split_once('/').map_or(".", |(directory, _)| directory);
        *counts_by_directory.entry(top_level_directory).or_default() += 1;
    }
    let formatted_counts = counts_by_directory.iter().take(12).map(|(directory, count)| {
        format_redacted!("{} in {}", *count, quote_inline(&redactor.redact(*directory), 200))
    });
    let have_priority = |priority| files.iter().all(|file| file.priority == priority);
    let description = if files.is_empty() {
        return RedactedText::default();
    } else if have_priority(FilePriority::OnlyMoved) {
        "were only moved"
    } else if have_priority(FilePriority::Removed) {
        "were removed"
    } else {
        "differ"
    };
    format_redacted!("§ {} more files {}: {}.", files.len(), description, RedactedText::join(formatted_counts, ", "))
}

impl ChangeList {
    /// If `default_withheld_reason` is set, the list contains only file names and sizes.
    pub(crate) fn new(
        changes: &[FileChange],
        transcript: &Transcript,
        history: &SessionHistory,
        redactor: &Redactor,
        default_withheld_reason: Option<WithheldReason>,
    ) -> Self {
        let user_text = join_sections(&history.condensed.extract_conversation(usize::MAX).to_sections());
        let get_priority = |change: &FileChange| {
            let is_mentioned_in = |text: &str| text.contains(get_base_name(&change.path));
            let last_run_step = transcript
                .file_activity
                .get_file(&change.path)
                .map_or_else(Default::default, |file| file.last_run_step);
            if change.is_pure_rename() {
                FilePriority::OnlyMoved
            } else if change.new.is_none() {
                FilePriority::Removed
            } else if is_mentioned_in(&user_text) {
                FilePriority::NamedByUser
            } else if change.old.is_some() {
                FilePriority::Existing
            } else if last_run_step > StepNumber(0) && !is_mentioned_in(&history.last_answer.text) {
                FilePriority::AdHocScript(Reverse(last_run_step))
            } else {
                FilePriority::New
            }
        };
        let mut sorted_entries: Vec<(FilePriority, usize)> = changes.iter().map(get_priority).zip(0..).collect();
        sorted_entries.sort_unstable();
        let format_path = |path: &str| quote_inline(&redactor.redact(path), 200);
        // The values of a removed secret file may still occur in another file.
        for version in
            changes.iter().filter(|change| is_secret_file(&change.path)).filter_map(|change| change.old.as_ref())
        {
            redactor.scan_secret_file(&version.text);
        }

        let mut list = Self::default();
        let mut formatted_bytes = 0;
        let mut repeat_keys = HashSet::new();
        for (priority, index) in sorted_entries {
            let change = &changes[index];
            let iter_paths = || change.old_path.iter().chain([&change.path]);
            let withheld_reason = if is_secret_file(&change.path) {
                Some(WithheldReason::SecretFile)
            } else if iter_paths().any(|path| transcript.file_activity.get_exposure(path) == Exposure::Withheld) {
                Some(WithheldReason::ToolPolicy)
            } else {
                change.withheld_reason.or(default_withheld_reason)
            };
            list.withheld_count += usize::from(withheld_reason.is_some());
            let mut display_path = RedactedText::join(iter_paths().map(|path| format_path(path)), " → ");
            if let Some(branch) = &change.branch {
                let branch_name = format_path(branch.ref_name.trim_start_matches("refs/heads/"));
                display_path.push(&format_redacted!(", as committed on the branch {}", branch_name));
            }
            let formatted_change = if priority == FilePriority::OnlyMoved {
                FormattedChange::from_heading(format_redacted!("§ Moved {}", display_path), ChangeExtent::Complete)
            } else {
                let size_omission = (formatted_bytes > MAX_FORMATTED_BYTES).then_some(Omission::OverLimit);
                format_change(
                    change,
                    &display_path,
                    withheld_reason.map(Omission::Withheld).or(size_omission),
                    redactor,
                )
            };
            if formatted_change.repeat_key.is_none_or(|key| repeat_keys.insert(key)) {
                formatted_bytes += formatted_change.brief_body.len();
            }
            if formatted_change.weakens_tests {
                list.weakened_test_files.push(display_path.clone());
            }
            match formatted_change.extent {
                ChangeExtent::Complete => {}
                ChangeExtent::NameOnly => list.named_only_paths.push(change.path.clone()),
                ChangeExtent::Incomplete(reason) => list.gaps.push(CoverageGap::new(reason, &change.path)),
            }
            let paths = vec![change.path.clone()];
            list.files.push(ChangedFile { priority, paths, display_path, change: formatted_change });
        }
        let (mut heading_only_count, mut move_count) = (0, 0);
        let is_listed = |file: &ChangedFile| {
            let has_body = !file.change.brief_body.is_empty();
            let is_move = file.priority == FilePriority::OnlyMoved;
            heading_only_count += usize::from(!has_body);
            move_count += usize::from(is_move);
            has_body || (heading_only_count <= MAX_HEADING_ONLY_COUNT && move_count <= MAX_LISTED_MOVE_COUNT)
        };
        let (files, unlisted_files): (Vec<_>, Vec<_>) =
            merge_repeated_changes(list.files).into_iter().partition(is_listed);
        Self { files, unlisted_summary: summarize_unlisted_files(&unlisted_files, redactor), ..list }
    }

    /// Returns whether the list contains the content or the diff of a file named `base_name`.
    pub(in crate::review) fn has_file_text(&self, base_name: &str) -> bool {
        self.files.iter().any(|file| get_base_name(&file.paths[0]) == base_name && !file.change.full_body.is_empty())
    }

    pub(in crate::review) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Renders an excerpt of the changes at `detail_level` within `max_bytes`.
    /// Omitting an ad hoc script's body is not truncation.
    pub(in crate::review) fn render_sections(&self, detail_level: DetailLevel, max_bytes: usize) -> RenderedSections {
        let summary_bytes = self.unlisted_summary.len() + usize::from(!self.unlisted_summary.is_empty());
        let mut body_budget = max_bytes.saturating_sub(summary_bytes);
        let mut listed_count = 0;
        for file in &self.files {
            let heading_bytes = file.change.heading.len() + FILE_OVERHEAD_BYTES;
            if heading_bytes > body_budget {
                break;
            }
            body_budget -= heading_bytes;
            listed_count += 1;
        }
        let listed_files = &self.files[..listed_count];
        let omitted_count = self.files.len() - listed_count;
        // The bodies of ad hoc scripts are included only if no file of a higher priority has a body.
        let has_primary_body =
            listed_files.iter().any(|file| file.priority <= FilePriority::New && !file.change.full_body.is_empty());
        let should_include_body = |file: &&ChangedFile| match detail_level {
            DetailLevel::NamesOnly => false,
            DetailLevel::Full if !has_primary_body => true,
            DetailLevel::Brief | DetailLevel::Full => !matches!(file.priority, FilePriority::AdHocScript(_)),
        };
        let mut included_changes: Vec<&FormattedChange> =
            listed_files.iter().take_while(should_include_body).map(|file| &file.change).collect();
        let uses_full_bodies = detail_level == DetailLevel::Full
            && included_changes.iter().map(|change| change.full_body.len()).sum::<usize>() <= body_budget;
        let count_min_bytes = |changes: &[&FormattedChange]| {
            changes.iter().map(|change| change.brief_body.len().min(MIN_FILE_TEXT_BYTES)).sum::<usize>()
        };
        let mut is_truncated = omitted_count > 0;
        while !uses_full_bodies && included_changes.len() > 1 && count_min_bytes(&included_changes) > body_budget {
            included_changes.pop();
            is_truncated = true;
        }
        let bodies: Vec<&RedactedText> = included_changes
            .into_iter()
            .map(|change| if uses_full_bodies { &change.full_body } else { &change.brief_body })
            .collect();
        let max_body_bytes = text::compute_item_limit(bodies.iter().map(|body| body.len()), body_budget);
        is_truncated |= bodies.iter().any(|body| body.len() > max_body_bytes);
        let mut sections = Vec::new();
        for (index, file) in listed_files.iter().enumerate() {
            let section_body = match bodies.get(index) {
                Some(body) if !body.trim().is_empty() => {
                    format_redacted!("\n{}", quote_block(&body.truncate_middle(max_body_bytes)))
                }
                None if detail_level != DetailLevel::NamesOnly && !file.change.brief_body.is_empty() => {
                    RedactedText::from_static(", not shown\n")
                }
                _ => RedactedText::from_static("\n"),
            };
            sections.push(Section::new(file.change.heading.clone(), section_body));
        }
        if omitted_count > 0 {
            sections.push(Section::from_heading(format_redacted!("§ {} more files differ.", omitted_count)));
        }
        if !self.unlisted_summary.is_empty() {
            sections.push(Section::from_heading(self.unlisted_summary.clone()));
        }
        RenderedSections { sections, is_truncated }
    }
}
