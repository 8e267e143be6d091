//! The prompt layout for a review of the result. The user's messages and the changes come first, and have priority in
//! the byte budget.

use super::layout::{ReviewPrompt, SentContent};
use super::{logged_edits, step_summary};
use crate::prompts::prompt;
use crate::prompts::quoting::quote_value;
use crate::redact::{RedactedText, format_redacted};
use crate::review::evidence::changes::{ChangeList, DetailLevel};
use crate::review::history::FormattedCall;
use crate::review::input::{ReviewInput, ReviewTarget};
use crate::review::section::{RenderedSections, Section, count_bytes, join_sections};

/// Applies regardless of the available budget, because the advisor can read any step in full.
const MAX_STEP_SUMMARY_BYTES: usize = 6_000;
const MAX_RECENT_RUNS_BYTES: usize = 6_000;
pub(in crate::review) const MAX_FILE_LIST_BYTES: usize = 4_000;
/// The size limit of the changes, and that of the requirements, for `ReviewTarget::Direction`.
const MAX_UNFINISHED_CHANGES_BYTES: usize = 12_000;
const RESERVED_HEADING_BYTES: usize = 250;

/// Renders, without truncation, the changes of `input` that fit in `max_bytes`. Also returns those changes, and the
/// remaining ones.
fn render_changes_part(input: &ReviewInput, max_bytes: usize) -> (RenderedSections, ChangeList, ChangeList) {
    let mut sections = Vec::new();
    if input.all_changed_files.is_some() || input.changes.count_bytes() > max_bytes {
        let max_list_bytes = MAX_FILE_LIST_BYTES.min(max_bytes / 6);
        let all_files =
            input.all_changed_files.clone().unwrap_or_else(|| input.changes.format_file_list(max_list_bytes));
        let heading = RedactedText::from_static(prompt!("part"));
        sections.push(Section::new(heading, format_redacted!(" {}\n", all_files.truncate_end(max_list_bytes + 32))));
    }
    let remaining_bytes = max_bytes.saturating_sub(count_bytes(&sections));
    let (included_changes, omitted_changes) = input.changes.split_at_size(remaining_bytes);
    sections.extend(included_changes.render_entirely(remaining_bytes));
    (RenderedSections { sections, is_truncated: false }, included_changes, omitted_changes)
}

pub(super) fn build_prompt(input: &ReviewInput, sent_content: Option<&SentContent>, max_bytes: usize) -> ReviewPrompt {
    let history = &input.history;
    let question = input.render_question(max_bytes / 3);
    let user_messages = history.condensed.extract_conversation(max_bytes / 3);
    let user_sections = user_messages.to_sections();
    let user_text = join_sections(&user_sections);
    let facts = input.facts.text.truncate_middle(max_bytes / 8);
    let pending_calls = FormattedCall::render_pending_calls(&input.pending_calls, max_bytes / 8);
    let has_final_answer = history.last_answer.step == history.current_step && !history.last_answer.text.is_empty();
    let final_answer = if has_final_answer {
        format_redacted!(
            "§{} told the user:{}",
            history.last_answer.step,
            quote_value(&history.last_answer.text, max_bytes / 5)
        )
    } else {
        RedactedText::default()
    };
    let fixed_bytes = question.text.len() + user_text.len() + facts.len() + pending_calls.len() + final_answer.len();
    let remaining_bytes = max_bytes.saturating_sub(fixed_bytes + RESERVED_HEADING_BYTES);

    let max_changes_bytes =
        if input.target == ReviewTarget::Direction { MAX_UNFINISHED_CHANGES_BYTES } else { usize::MAX };
    // The requirements may take the space that the changes leave, and half of it in any case.
    let unused_bytes = remaining_bytes.saturating_sub(input.changes.count_bytes()) * 4 / 5;
    let requirements_budget = unused_bytes.max(remaining_bytes / 2).min(max_changes_bytes);
    let requirements = history
        .requirements
        .render(input.work_start, requirements_budget, |base_name| input.changes.has_file_text(base_name));
    let remaining_bytes = remaining_bytes.saturating_sub(count_bytes(&requirements.sections));

    let first_unsent_step = sent_content.map_or(input.work_start, |content| content.last_step + 1);
    let recent_runs =
        step_summary::render_recent_runs(input, first_unsent_step, MAX_RECENT_RUNS_BYTES.min(remaining_bytes / 4));
    let last_summarized_step = history.current_step - u32::from(has_final_answer);
    let summarize_steps = |byte_budget: usize| {
        let max_summary_bytes = MAX_STEP_SUMMARY_BYTES.min(byte_budget);
        step_summary::summarize_steps(history, first_unsent_step, last_summarized_step, max_summary_bytes)
    };
    let remaining_bytes = remaining_bytes.saturating_sub(recent_runs.len());
    let changes_budget =
        remaining_bytes.saturating_sub(summarize_steps(remaining_bytes / 5).len()).min(max_changes_bytes);

    let edits = logged_edits::collect_edits(input, &user_text);
    let reserved_edit_bytes = logged_edits::count_edit_bytes(&edits).min(changes_budget / 2);
    let diff_budget = changes_budget - reserved_edit_bytes;
    let (rendered_changes, included_changes, omitted_changes) = if input.is_exhaustive {
        render_changes_part(input, diff_budget)
    } else {
        (input.changes.render_sections(DetailLevel::Full, diff_budget), Default::default(), Default::default())
    };
    let rendered_edits =
        logged_edits::render_edits(&edits, changes_budget.saturating_sub(count_bytes(&rendered_changes.sections)));
    let are_changes_truncated = rendered_changes.is_truncated || rendered_edits.is_truncated;
    let change_sections = [rendered_changes.sections, rendered_edits.sections].concat();
    let steps = summarize_steps(remaining_bytes.saturating_sub(count_bytes(&change_sections)));
    let user_sections = [user_sections, requirements.sections].concat();
    let join_deduplicated = |sections: &[Section]| match sent_content {
        Some(content) => join_sections(&content.deduplicate_sections(sections)),
        None => join_sections(sections),
    };
    let parts = vec![
        ("user", join_deduplicated(&user_sections)),
        ("changes", format_redacted!("{}{}", input.render_changes_heading(), join_deduplicated(&change_sections))),
        ("steps", format_redacted!("{}{}{}", steps, pending_calls, recent_runs)),
        ("answer", final_answer),
        ("facts", format_redacted!("{}\n", facts)),
    ];
    let is_truncated = question.has_truncated_attachment
        || user_messages.is_truncated
        || (requirements.is_truncated && requirements_budget < max_changes_bytes)
        || (are_changes_truncated && changes_budget < max_changes_bytes);
    ReviewPrompt {
        sections: [user_sections, change_sections].concat(),
        included_changes,
        omitted_changes,
        has_truncated_edits: rendered_edits.is_truncated,
        ..ReviewPrompt::new(parts, question.text, is_truncated)
    }
}
