//! The prompt layout for a review of work in progress. Its parts are ordered from least to most frequently changing.

use super::layout::ReviewPrompt;
use crate::redact::{RedactedText, format_redacted};
use crate::review::evidence::changes::DetailLevel;
use crate::review::history::FormattedCall;
use crate::review::input::ReviewInput;
use crate::review::section::{count_bytes, join_sections};
use crate::types::StepNumber;

const MIN_RECENT_STEP_COUNT: u32 = 3;
/// Output beyond this limit does not justify its token cost, because the advisor can read any step or file in full.
const MAX_RECENT_OUTPUT_BYTES: usize = 24_000;
const MAX_CHANGES_BYTES: usize = 6_000;
const RESERVED_HEADING_BYTES: usize = 200;

pub(super) fn build_prompt(input: &ReviewInput, max_bytes: usize) -> ReviewPrompt {
    let history = &input.history;
    let last_step = input.last_step();
    let question = input.render_question(max_bytes / 3);
    let facts = input.facts.text.truncate_middle(max_bytes / 6);
    let pending_calls = FormattedCall::render_pending_calls(&input.pending_calls, max_bytes / 6);
    // The condensed history already contains the edits that file tools made.
    let detail_level = if input.facts.may_have_command_edits { DetailLevel::Brief } else { DetailLevel::NamesOnly };
    let change_sections = input.changes.render_sections(detail_level, MAX_CHANGES_BYTES.min(max_bytes / 8)).sections;
    let changes = format_redacted!("{}{}", input.render_changes_heading(), join_sections(&change_sections));
    let fixed_bytes = question.text.len() + facts.len() + pending_calls.len() + changes.len();
    let remaining_bytes = max_bytes.saturating_sub(fixed_bytes + RESERVED_HEADING_BYTES);

    let first_recent_step =
        (input.last_reviewed_step + 1).min(last_step + 1 - MIN_RECENT_STEP_COUNT).max(StepNumber(1));
    let history_bytes = count_bytes(&history.condensed.to_sections());
    let output_budget = remaining_bytes.saturating_sub(history_bytes).max(remaining_bytes * 2 / 5);
    let (recent_output, is_output_truncated) =
        history.recent_output.render(first_recent_step, last_step, output_budget.min(MAX_RECENT_OUTPUT_BYTES));
    let history_budget = remaining_bytes.saturating_sub(recent_output.len());
    let mut condensed_history = history.condensed.clone();
    if history_bytes > history_budget {
        condensed_history.truncate_to_fit(history_budget);
    }

    let is_truncated = condensed_history.is_truncated
        || question.has_truncated_attachment
        || (is_output_truncated && output_budget < MAX_RECENT_OUTPUT_BYTES);
    let output_heading = RedactedText::from_static(if recent_output.is_empty() { "" } else { "§ Window\n" });
    let parts = vec![
        ("record", format_redacted!("§ Record\n{}", join_sections(&condensed_history.to_sections()))),
        ("window", format_redacted!("{}{}{}", pending_calls, output_heading, recent_output)),
        ("changes", changes),
        ("facts", format_redacted!("{}\n", facts)),
    ];
    ReviewPrompt::new(parts, question.text, is_truncated)
}
