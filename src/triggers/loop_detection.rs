//! Detects tool calls that repeat without progress. The detectors compare the results as well as the calls.

use crate::text;
use crate::transcript::call_history::CallRecord;
use crate::transcript::tool_call::{Action, Call, Replacement};
use crate::types::StepNumber;

/// The number of recent calls that the detectors compare. Calls at a greater distance are treated as unrelated.
const WINDOW_CALL_COUNT: usize = 20;
const MAX_CYCLE_LENGTH: usize = 6;
const REPEATED_FAILURE_DESCRIPTION: &str = "the same failure keeps coming back";

pub(super) struct DetectedLoop {
    /// The prompt text that describes the kind of loop.
    pub(super) description: &'static str,
    /// The step of each iteration.
    pub(super) steps: Vec<StepNumber>,
}

/// Detects a failure that occurs at least `threshold` times in `history` and that `next_call` retries or tries to fix.
fn detect_repeated_failure(history: &[&CallRecord], next_call: &Call, threshold: usize) -> Option<DetectedLoop> {
    history.iter().enumerate().rev().find_map(|(index, failed_call)| {
        let failure_hash = failed_call.failure_hash?;
        // It is not a loop if a later run of the call had a different result, or if `next_call` only investigates.
        let is_superseded = history[index + 1..].iter().any(|record| record.identity_hash == failed_call.identity_hash);
        let continues_loop = next_call.is_mutating()
            || next_call.identity_hash == failed_call.identity_hash
            || (failed_call.tool_name_hash == text::compute_stable_hash(&[&next_call.name])
                && next_call.get_command().is_none());
        // A successful run of the same call resets the count.
        let start_index = history[..index]
            .iter()
            .rposition(|record| record.identity_hash == failed_call.identity_hash && record.failure_hash.is_none())
            .map_or(0, |success_index| success_index + 1);
        let occurrences =
            history[start_index..=index].iter().filter(|record| record.failure_hash == Some(failure_hash));
        let steps: Vec<StepNumber> = occurrences.map(|record| record.step).collect();
        (steps.len() >= threshold && continues_loop && !is_superseded)
            .then_some(DetectedLoop { description: REPEATED_FAILURE_DESCRIPTION, steps })
    })
}

/// Detects a call sequence that repeats `threshold` times with identical results and that `next_call` restarts.
fn detect_call_cycle(history: &[&CallRecord], next_call: &Call, threshold: usize) -> Option<DetectedLoop> {
    (1..=MAX_CYCLE_LENGTH).find_map(|cycle_length| {
        let window = &history[history.len().checked_sub(cycle_length * threshold)?..];
        let is_periodic = window.iter().zip(&window[cycle_length..]).all(|(earlier, later)| {
            earlier.identity_hash == later.identity_hash && earlier.output_hash == later.output_hash
        });
        let is_unproductive =
            window.iter().any(|record| !record.is_benign) && !window.iter().any(|record| record.is_polling);
        let steps = window.iter().step_by(cycle_length).map(|record| record.step).collect();
        (is_periodic && is_unproductive && next_call.identity_hash == window[0].identity_hash)
            .then_some(DetectedLoop { description: "the same calls keep giving the same results", steps })
    })
}

/// Detects at least `threshold` edits that alternate between two contents of the most recently edited file.
fn detect_edit_oscillation(history: &[&CallRecord], next_call: &Call, threshold: usize) -> Option<DetectedLoop> {
    if !next_call.is_mutating() {
        return None;
    }
    let mut edits = history.iter().rev().filter_map(|record| Some((record.step, record.applied_edit?)));
    let (last_step, last_edit) = edits.next()?;
    let Replacement { old_hash, new_hash } = last_edit.replacement;
    let mut earlier_edits = edits.filter(|(_, edit)| edit.path_hash == last_edit.path_hash).peekable();
    // A whole-file write has no old text, so the alternate content is that of the preceding edit.
    let alternate_hash = if old_hash == text::compute_stable_hash(&[""]) {
        let (_, previous_edit) = earlier_edits.peek()?;
        previous_edit.replacement.new_hash
    } else {
        old_hash
    };
    let mut steps = vec![last_step];
    for ((step, edit), expected_hash) in earlier_edits.zip([alternate_hash, new_hash].into_iter().cycle()) {
        if edit.replacement.new_hash != expected_hash {
            break;
        }
        steps.push(step);
    }
    steps.reverse();
    (steps.len() >= threshold && alternate_hash != new_hash)
        .then_some(DetectedLoop { description: "an edit is made and taken back", steps })
}

/// Detects `threshold` runs of a session-created script whose output is unchanged by the edits between them.
fn detect_ineffective_edits(history: &[&CallRecord], next_call: &Call, threshold: usize) -> Option<DetectedLoop> {
    let steps: Vec<StepNumber> =
        history.iter().filter(|record| record.has_unchanged_output).map(|record| record.step).collect();
    let last_index = history.iter().rposition(|record| record.has_unchanged_output)?;
    let is_superseded =
        history[last_index + 1..].iter().any(|record| record.identity_hash == history[last_index].identity_hash);
    // The original run is not in `steps` but counts toward `threshold`.
    (steps.len() + 1 >= threshold && next_call.is_mutating() && !is_superseded)
        .then_some(DetectedLoop { description: "edits leave the script's output as it was", steps })
}

/// Detects a failure that ends `history` and that occurred at least `threshold` times with edits in between.
pub(super) fn detect_unresolved_failure(history: &[&CallRecord], threshold: usize) -> Option<DetectedLoop> {
    let window = &history[history.len().saturating_sub(WINDOW_CALL_COUNT)..];
    let failure_hash = window.last()?.failure_hash?;
    let segments = window.split(|record| record.applied_edit.is_some());
    let occurrences =
        segments.filter_map(|segment| segment.iter().rfind(|record| record.failure_hash == Some(failure_hash)));
    let steps: Vec<StepNumber> = occurrences.map(|record| record.step).collect();
    (steps.len() >= threshold).then_some(DetectedLoop { description: REPEATED_FAILURE_DESCRIPTION, steps })
}

/// Returns the loop in `history` that `next_call` would continue.
pub(super) fn detect_loop(history: &[&CallRecord], next_call: &Call, threshold: usize) -> Option<DetectedLoop> {
    if matches!(next_call.action, Action::Consult | Action::AskUser | Action::Plan) {
        return None;
    }
    // A program's own calls meet this gate, so the program itself is blocked only if it repeats unchanged.
    if matches!(next_call.action, Action::Program { .. }) {
        return detect_call_cycle(history, next_call, threshold);
    }
    let window = &history[history.len().saturating_sub(WINDOW_CALL_COUNT.max(threshold * 2))..];
    detect_repeated_failure(window, next_call, threshold)
        .or_else(|| detect_edit_oscillation(window, next_call, threshold))
        .or_else(|| detect_ineffective_edits(window, next_call, threshold))
        .or_else(|| detect_call_cycle(history, next_call, threshold))
}
