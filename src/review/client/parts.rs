//! Sends a change that exceeds one request in several parts, and combines the replies.

use std::pin::Pin;

use futures_lite::future::zip;

use super::model_client::{AdvisorResponse, ModelClient};
use super::token_budget::RequestLimits;
use crate::review::evidence::ChangeList;
use crate::review::input::ReviewInput;
use crate::review::prompt::MAX_FILE_LIST_BYTES;
use crate::review::reply::ParsedReply;
use crate::types::{CoverageGap, Failure, GapReason, Route, Verdict};

const MAX_PART_COUNT: usize = 8;

pub(crate) struct CombinedResponse {
    pub(crate) response: AdvisorResponse,
    pub(crate) part_count: usize,
    /// The changes that no answered request contained.
    pub(crate) gaps: Vec<CoverageGap>,
}

/// Combines `replies` under the strictest verdict. A reply without a verdict outranks `proceed`.
fn combine_replies(replies: Vec<ParsedReply>) -> ParsedReply {
    let get_strictness = |verdict: &Verdict| (verdict.is_objection(), *verdict != Verdict::Proceed, *verdict);
    let verdict = replies.iter().map(|reply| reply.verdict).max_by_key(get_strictness).unwrap_or_default();
    let mut combined = ParsedReply { verdict, ..ParsedReply::default() };
    for reply in replies {
        let is_relevant = reply.verdict == verdict || reply.verdict.is_objection();
        if is_relevant && !combined.guidance.contains(&reply.guidance) {
            combined.guidance = format!("{}\n\n{}", combined.guidance, reply.guidance).trim().into();
        }
        for risk in reply.risks {
            if !combined.risks.contains(&risk) {
                combined.risks.push(risk);
            }
        }
    }
    combined
}

impl ModelClient<'_> {
    /// Splits the changes of `input` for the request limit of `route`. Returns `None` if they need more than
    /// `max_part_count` parts. A request reports what it omits, so a wrong split costs only another request.
    async fn split_changes(
        &self,
        mut input: ReviewInput,
        route: &Route,
        max_part_count: usize,
    ) -> Option<Vec<ChangeList>> {
        let Ok(limits) = RequestLimits::from_route(self.file_access.io, self.config, route.clone()).await else {
            return Some(vec![input.changes]);
        };
        let mut parts = Vec::new();
        while parts.len() < max_part_count {
            let (_, prompt) = limits.build_request(&input, None, self.config, self.file_access.redactor);
            parts.push(prompt.included_changes);
            if prompt.omitted_changes.is_empty() {
                return Some(parts);
            }
            input.changes = prompt.omitted_changes;
            input.all_changed_files = Some(self.input.changes.format_file_list(MAX_FILE_LIST_BYTES));
        }
        None
    }

    /// Requests a verdict on each of `inputs` concurrently.
    async fn request_verdicts(
        &self,
        inputs: &[ReviewInput],
        routes: &[Route],
    ) -> Vec<Result<AdvisorResponse, Failure>> {
        let Some((input, other_inputs)) = inputs.split_last() else { return Vec::new() };
        let previous_conversation = self.previous_conversation.filter(|_| input.all_changed_files.is_none());
        let client = ModelClient { input, previous_conversation, ..*self };
        let other_requests: Pin<Box<dyn Future<Output = _>>> = Box::pin(self.request_verdicts(other_inputs, routes));
        let (mut results, result): (Vec<_>, _) = zip(other_requests, client.request_verdict(routes)).await;
        results.push(result);
        results
    }

    /// Requests verdicts until the advisor has answered on every change of an exhaustive review. Changes that need
    /// more than `MAX_PART_COUNT` parts get only one request, because they cannot be approved.
    pub(crate) async fn request_combined_verdict(&self, routes: &[Route]) -> Result<CombinedResponse, Failure> {
        let mut responses: Vec<AdvisorResponse> = Vec::new();
        let mut remaining_input = self.input.clone();
        let mut failure = None;
        loop {
            let max_part_count = MAX_PART_COUNT - responses.len();
            let may_need_parts = self.input.is_exhaustive
                && remaining_input.changes.count_bytes() > self.config.max_transcript_chars / 4;
            let parts = match routes.first() {
                Some(route) if may_need_parts => {
                    self.split_changes(remaining_input.clone(), route, max_part_count).await
                }
                _ => Some(Vec::new()),
            };
            let is_over_limit = parts.is_none();
            let all_changed_files = Some(self.input.changes.format_file_list(MAX_FILE_LIST_BYTES));
            let inputs = match parts {
                Some(parts) if parts.len() > 1 => {
                    let template = ReviewInput {
                        changes: ChangeList::default(),
                        all_changed_files: all_changed_files.clone(),
                        ..remaining_input
                    };
                    parts.into_iter().map(|changes| ReviewInput { changes, ..template.clone() }).collect()
                }
                _ => vec![remaining_input],
            };
            let mut omitted_changes = ChangeList::default();
            for (result, input) in self.request_verdicts(&inputs, routes).await.into_iter().zip(inputs) {
                match result {
                    Ok(mut response) => {
                        omitted_changes.append(std::mem::take(&mut response.omitted_changes));
                        responses.push(response);
                    }
                    Err(part_failure) => {
                        omitted_changes.append(input.changes);
                        failure.get_or_insert(part_failure);
                    }
                }
            }
            let has_objection = responses.iter().any(|response| response.reply.verdict.is_objection());
            if let Some(failure) = failure.take_if(|_| !has_objection) {
                return Err(failure);
            }
            if omitted_changes.is_empty() || has_objection || is_over_limit || responses.len() == MAX_PART_COUNT {
                let reason = if has_objection && !is_over_limit { GapReason::Unanswered } else { GapReason::OverLimit };
                return Ok(combine_responses(responses, &omitted_changes, reason));
            }
            remaining_input = ReviewInput { changes: omitted_changes, all_changed_files, ..self.input.clone() };
        }
    }
}

fn combine_responses(
    mut responses: Vec<AdvisorResponse>,
    omitted_changes: &ChangeList,
    reason: GapReason,
) -> CombinedResponse {
    let mut gaps: Vec<_> = omitted_changes.iter_paths().map(|path| CoverageGap::new(reason, path)).collect();
    if responses.iter().all(|response| response.has_truncated_edits) {
        gaps.push(CoverageGap::new(GapReason::EditsTruncated, ""));
    }
    let part_count = responses.len();
    let response = responses.pop_if(|_| part_count == 1).unwrap_or_else(|| AdvisorResponse {
        reply: combine_replies(responses.into_iter().map(|response| response.reply).collect()),
        ..AdvisorResponse::default()
    });
    // The conversation of a part cannot be continued as a review of all changes.
    let conversation = response.conversation.filter(|_| omitted_changes.is_empty());
    CombinedResponse { response: AdvisorResponse { conversation, ..response }, part_count, gaps }
}
