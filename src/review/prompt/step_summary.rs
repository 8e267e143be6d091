//! Renders the step log: one summary line per step, and the input and output of the most recent checks and runs.

use crate::prompts::quoting::quote_value;
use crate::redact::{RedactedText, format_redacted};
use crate::review::history::SessionHistory;
use crate::review::history::step_log::{CallDetail, CallKind, StepContent, StepLogEntry};
use crate::review::input::ReviewInput;
use crate::shell::output::condense_output;
use crate::shell::{elide_all_heredocs, elide_written_heredocs};
use crate::text;
use crate::types::StepNumber;

const MAX_RECENT_CHECK_COUNT: usize = 3;
const MAX_RECENT_RUN_COUNT: usize = 5;
/// The size limit of one command or one output.
const MAX_RUN_TEXT_BYTES: usize = 2_000;
/// A longer command that is not a check is an ad hoc script, which the advisor can read with `read_step`.
const MAX_NON_CHECK_COMMAND_BYTES: usize = 400;
const RUN_OVERHEAD_BYTES: usize = 200;
const RESERVED_HEADING_BYTES: usize = 60;

/// The size limits of the fields of a summary line.
#[derive(Clone, Copy)]
struct LineLimits {
    max_call_bytes: usize,
    max_outcome_bytes: usize,
    max_comment_bytes: usize,
}

/// In descending order. The first entry under which the summary fits its budget is used.
const LINE_LIMITS: [LineLimits; 3] = [
    LineLimits { max_call_bytes: 200, max_outcome_bytes: 140, max_comment_bytes: 600 },
    LineLimits { max_call_bytes: 110, max_outcome_bytes: 70, max_comment_bytes: 240 },
    LineLimits { max_call_bytes: 64, max_outcome_bytes: 40, max_comment_bytes: 140 },
];
const SUBAGENT_LINE_LIMITS: LineLimits =
    LineLimits { max_call_bytes: 160, max_outcome_bytes: 120, max_comment_bytes: 200 };

/// Returns one line per step in `history`, which is the history of the subagents that one step started.
pub(crate) fn summarize_subagent_steps(history: &SessionHistory) -> RedactedText {
    if history.current_step == StepNumber(0) {
        return RedactedText::from_static("\nThe subagent's steps cannot be read, or it has made none yet.\n");
    }
    let lines = history.step_log.iter_entries_since(StepNumber(1));
    let lines =
        lines.map(|line| format_line(line, SUBAGENT_LINE_LIMITS).transform(|text| text.replacen('§', "substep ", 1)));
    format_redacted!("\nThe subagent's steps. Add substep to read one uncut:\n{}", RedactedText::join(lines, ""))
}

fn format_line(line: &StepLogEntry, limits: LineLimits) -> RedactedText {
    let LineLimits { max_call_bytes, max_outcome_bytes, max_comment_bytes } = limits;
    match &line.content {
        StepContent::Commentary(comment) => {
            format_redacted!("{} {}\n", line.label, comment.truncate_end(max_comment_bytes))
        }
        StepContent::Call { subject, outcome } if subject.is_empty() => {
            format_redacted!("{}{}\n", line.label, outcome.truncate_end(max_outcome_bytes))
        }
        StepContent::Call { subject, outcome } => {
            format_redacted!(
                "{} {}{}\n",
                line.label,
                subject.truncate_end(max_call_bytes),
                outcome.truncate_end(max_outcome_bytes)
            )
        }
        StepContent::WithheldCall { outcome } => {
            format_redacted!("{}{}\n", line.label, outcome.truncate_end(max_outcome_bytes))
        }
        StepContent::Verbatim(text) | StepContent::Advice(text) if text.is_empty() => {
            format_redacted!("{}\n", line.label)
        }
        StepContent::Verbatim(text) | StepContent::Advice(text) => {
            format_redacted!("{}{}", line.label, quote_value(text, usize::MAX))
        }
    }
}

/// Summarizes the steps `first_step..=last_step` within `max_bytes`. If they do not fit, the middle steps are omitted,
/// because the first steps show how the task was interpreted and the last steps show how it ended.
pub(super) fn summarize_steps(
    history: &SessionHistory,
    first_step: StepNumber,
    last_step: StepNumber,
    max_bytes: usize,
) -> RedactedText {
    let lines: Vec<&StepLogEntry> =
        history.step_log.iter_entries_since(first_step).filter(|line| line.step <= last_step).collect();
    let count_summary_bytes = |limits| lines.iter().map(|line| format_line(line, limits).len()).sum::<usize>();
    let limits = LINE_LIMITS
        .into_iter()
        .find(|limits| count_summary_bytes(*limits) + RESERVED_HEADING_BYTES <= max_bytes)
        .unwrap_or(LINE_LIMITS[2]);
    let formatted_lines: Vec<RedactedText> = lines.iter().map(|line| format_line(line, limits)).collect();
    // The most recent advice is always retained, regardless of how many steps follow it.
    let advice_index = lines.iter().rposition(|line| matches!(line.content, StepContent::Advice(_)));
    let advice_bytes = advice_index.map_or(0, |index| formatted_lines[index].len());
    let byte_budget = max_bytes.saturating_sub(RESERVED_HEADING_BYTES + advice_bytes);
    let mut used_bytes = 0;
    let mut try_reserve_line = |index: usize, max_used_bytes: usize| {
        let line_bytes = if Some(index) == advice_index { 0 } else { formatted_lines[index].len() };
        if used_bytes + line_bytes > max_used_bytes {
            return false;
        }
        used_bytes += line_bytes;
        true
    };
    let head_count = (0..lines.len()).take_while(|index| try_reserve_line(*index, byte_budget / 4)).count();
    let tail_count = (head_count..lines.len()).rev().take_while(|index| try_reserve_line(*index, byte_budget)).count();
    let omitted_range = head_count..lines.len() - tail_count;
    let mut summary = RedactedText::from_static(if lines.is_empty() { "" } else { "§ Steps\n" });
    for (index, formatted_line) in formatted_lines.iter().enumerate() {
        if index == omitted_range.start && !omitted_range.is_empty() {
            summary.push(&format_redacted!("§{}-{} cut\n", lines[index].step, lines[omitted_range.end - 1].step));
        }
        if !omitted_range.contains(&index) || Some(index) == advice_index {
            summary.push(formatted_line);
        }
    }
    summary
}

/// Returns the most recent distinct checks and other runs in `history` since `first_step`, newest first.
fn select_recent_runs(history: &SessionHistory, first_step: StepNumber) -> Vec<(&StepLogEntry, &CallDetail)> {
    let mut selected_runs = Vec::<(&StepLogEntry, &CallDetail)>::new();
    let mut check_count = 0;
    let mut run_count = 0;
    for line in history.step_log.iter_entries_since(first_step).rev() {
        let Some(detail) = &line.detail else { continue };
        if history.requirements.has_step(line.step)
            || selected_runs.iter().any(|(_, later_detail)| later_detail.call_hash == detail.call_hash)
        {
            continue;
        }
        let (count, max_count) = match detail.kind {
            CallKind::Check => (&mut check_count, MAX_RECENT_CHECK_COUNT),
            CallKind::Run { .. } => (&mut run_count, MAX_RECENT_RUN_COUNT),
            CallKind::Edit { .. } => continue,
        };
        if *count < max_count {
            *count += 1;
            selected_runs.push((line, detail));
        }
    }
    selected_runs
}

struct RecentRun<'a> {
    line: &'a StepLogEntry,
    command: RedactedText,
    output: &'a RedactedText,
}

/// Renders the command and output of the most recent checks and other runs since `first_step`, within `max_bytes`.
pub(super) fn render_recent_runs(input: &ReviewInput, first_step: StepNumber, max_bytes: usize) -> RedactedText {
    let mut runs = Vec::new();
    for (line, detail) in select_recent_runs(&input.history, first_step).into_iter().rev() {
        let are_files_in_diff = detail.written_paths.iter().all(|path| input.is_in_diff(path, line.step));
        let command = match detail.kind {
            CallKind::Run { .. } => {
                detail.input.transform(elide_all_heredocs).truncate_middle(MAX_NON_CHECK_COMMAND_BYTES)
            }
            _ if are_files_in_diff => detail.input.transform(elide_written_heredocs),
            _ => detail.input.clone(),
        };
        // The summary line already contains a short command with short output, and a file write is not a run.
        let is_redundant = detail.output.is_empty()
            && (command.len() <= LINE_LIMITS[0].max_call_bytes || !detail.written_paths.is_empty());
        if detail.kind == CallKind::Check || !is_redundant {
            runs.push(RecentRun { line, command, output: &detail.output });
        }
    }
    let overhead_bytes = runs.len() * RUN_OVERHEAD_BYTES;
    if runs.is_empty() || max_bytes < overhead_bytes {
        return RedactedText::default();
    }
    let text_sizes = runs.iter().flat_map(|run| [run.command.len(), run.output.len()]);
    let max_text_bytes = text::compute_item_limit(text_sizes, max_bytes - overhead_bytes).min(MAX_RUN_TEXT_BYTES);
    let rendered_runs = runs.iter().map(|RecentRun { line, command, output }| {
        let rendered_output = match &line.content {
            StepContent::Call { outcome, .. } if output.is_empty() => format_redacted!("{}\n", outcome),
            _ => format_redacted!(
                " output:{}",
                quote_value(&output.transform_with(max_text_bytes, condense_output), usize::MAX)
            ),
        };
        format_redacted!("{}{}§{}{}", line.label, quote_value(command, max_text_bytes), line.step, rendered_output)
    });
    format_redacted!("§ Last checks and runs\n{}", RedactedText::join(rendered_runs, ""))
}
