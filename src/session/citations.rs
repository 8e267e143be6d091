//! Resolves the step numbers that reviews cite to the turn and the tool call by which the UI identifies a step.

use super::state::Session;
use crate::ledger::{self, Review, StepReference};
use crate::protocol::{LoggedStep, ToolCall};
use crate::text;
use crate::types::{LogSeq, StepNumber};

const MAX_STEP_REFERENCE_COUNT: usize = 24;
const MAX_CITED_CALL_BYTES: usize = 48;

/// Returns the tool name and the command or path of `call`, redacted and truncated to `max_bytes`.
pub(crate) fn summarize_call(session: &Session, call: &ToolCall, max_bytes: usize) -> String {
    let call = session.log.transcript().call_parser.parse_call(call);
    let subject = if call.subject.starts_with('{') { "" } else { text::take_prefix(&call.subject, max_bytes * 4) };
    text::truncate_end(&text::collapse_whitespace(&format!("{} {subject}", call.name)), max_bytes)
}

/// Returns the references to `step` and to the steps that `text` cites.
pub(crate) async fn resolve_step_references(session: &Session, step: StepNumber, text: &str) -> Vec<StepReference> {
    let mut step_numbers = vec![step];
    for number in ledger::citations::find_cited_steps(text) {
        if !step_numbers.contains(&number) && step_numbers.len() < MAX_STEP_REFERENCE_COUNT {
            step_numbers.push(number);
        }
    }
    let locate_step = |number| Some((number, session.log.transcript().get_step_range(number)?.start));
    let (step_numbers, start_seqs): (Vec<StepNumber>, Vec<LogSeq>) =
        step_numbers.into_iter().filter_map(locate_step).unzip();
    let create_reference = |(number, logged_step): (StepNumber, Option<LoggedStep>)| {
        let LoggedStep { turn, step, call } = logged_step?;
        let call_summary =
            call.as_ref().map_or_else(Default::default, |call| summarize_call(session, call, MAX_CITED_CALL_BYTES));
        Some(StepReference {
            number,
            turn,
            step,
            call_id: call.map_or_else(Default::default, |call| call.id),
            call: call_summary,
        })
    };
    step_numbers.into_iter().zip(session.io.read_steps(start_seqs).await).filter_map(create_reference).collect()
}

/// Resolves the step references of reviews migrated from format version 1, which stores none.
pub(crate) async fn backfill_step_references(session: &Session) {
    let lacks_references = |review: &&Review| review.step_references.is_none();
    let legacy_advice: Vec<_> =
        session.ledger.read().reviews.iter().filter(lacks_references).map(|review| review.advice.clone()).collect();
    let mut updates = Vec::new();
    for advice in legacy_advice {
        session.wait_until_ready().await;
        let references = resolve_step_references(session, advice.step, &advice.to_text()).await;
        updates.push((advice.id, references));
    }
    for (advice_id, references) in updates {
        session.ledger.update(|ledger| {
            if let Some(review) = ledger.find_review_mut(&advice_id) {
                review.step_references = Some(references);
            }
        });
    }
}
