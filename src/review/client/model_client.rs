//! Sends requests to the advisor until it returns a verdict. Executes its tool calls, and selects the recovery action
//! for each request error.

use std::cell::{OnceCell, RefCell};

use futures_lite::future::{or, pending};

use super::advisor_tools::AdvisorTools;
use super::conversation::Conversation;
use super::request_error::{RequestError, to_failure};
use super::token_budget::{RequestLimits, estimate_request_bytes};
use crate::config::Config;
use crate::ledger::{RequestCompletion, UnpricedUsage, UsageCost};
use crate::protocol::{ModelCall, ModelMessage, ModelReply};
use crate::review::evidence::{ChangeList, FileAccess};
use crate::review::input::ReviewInput;
use crate::review::prompt::{ReviewPrompt, SentContent};
use crate::review::reply::{self, ParsedReply};
use crate::types::{Failure, FailureCode, HostErrorCode, PluginErrorCode, Route, Usage, Verdict};

const MAX_ATTEMPTS_PER_ROUTE: u32 = 3;

/// The accumulated metrics of a review. They outlive the [`ModelClient`], which is dropped on cancellation or timeout.
#[derive(Default)]
pub(crate) struct ReviewMetrics {
    pub(crate) usage_and_cost: UsageCost,
    pub(crate) unpriced_usage: Vec<UnpricedUsage>,
    /// The route that returned the verdict, or else the last route that was attempted.
    pub(crate) route: String,
    /// Whether the prompt for `route` was truncated.
    pub(crate) is_prompt_truncated: bool,
}

/// A guard that records a request in `metrics` on drop, so that a cancelled request is also recorded.
struct InFlightRequest<'a> {
    metrics: &'a RefCell<ReviewMetrics>,
    route: &'a Route,
    usage: Option<Usage>,
    progress: RequestCompletion,
}

impl Drop for InFlightRequest<'_> {
    fn drop(&mut self) {
        let metrics = &mut *self.metrics.borrow_mut();
        metrics.unpriced_usage.extend(metrics.usage_and_cost.add_request(self.route, self.usage, self.progress));
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ModelClient<'a> {
    pub(crate) config: &'a Config,
    pub(crate) file_access: &'a FileAccess<'a>,
    pub(crate) input: &'a ReviewInput,
    /// The conversation of the previous round, which this review continues.
    pub(crate) previous_conversation: Option<&'a Conversation>,
    pub(crate) metrics: &'a RefCell<ReviewMetrics>,
    /// The timestamp at which the review times out, in milliseconds since the Unix epoch.
    pub(crate) deadline: f64,
}

#[derive(Default)]
pub(crate) struct AdvisorResponse {
    pub(crate) reply: ParsedReply,
    /// `None` if the reply was truncated, and so cannot be continued.
    pub(crate) conversation: Option<Box<Conversation>>,
    /// The changes of an exhaustive review that the answered request did not contain.
    pub(super) omitted_changes: ChangeList,
    pub(super) has_truncated_edits: bool,
}

/// Parses the verdict in `reply`. A truncated, empty or failed reply never yields `proceed`, but a truncated reply
/// whose verdict is an objection is accepted.
fn parse_model_reply(reply: &ModelReply) -> Result<ParsedReply, RequestError> {
    if let Some(error) = &reply.error {
        return Err(error.clone().into());
    }
    let texts = reply.blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str());
    let parsed_reply = reply::parse_reply(&texts.collect::<Vec<_>>().join("\n"));
    match reply.finish_reason.as_str() {
        "max-tokens" if parsed_reply.verdict.is_objection() => Ok(parsed_reply),
        "max-tokens" => Err(RequestError::new(PluginErrorCode::ReplyTruncated, "the reply reached its token limit")),
        "stop" | "tool-calls" if parsed_reply.verdict != Verdict::Note || !parsed_reply.guidance.is_empty() => {
            Ok(parsed_reply)
        }
        "stop" | "tool-calls" => Err(RequestError::new(HostErrorCode::EmptyResponse, "the reply had no text")),
        _ => Err(RequestError::new(HostErrorCode::Transport, "the reply broke off")),
    }
}

impl ModelClient<'_> {
    /// Returns the first successful response from any of `routes`. A fallback route starts when the preceding route
    /// fails or reaches its idle timeout. An idle route may be reasoning without streaming, so it keeps running
    /// concurrently with the fallback.
    pub(crate) async fn request_verdict(&self, routes: &[Route]) -> Result<AdvisorResponse, Failure> {
        let (primary_route, fallback_routes) = routes.split_first().ok_or(PluginErrorCode::NoRoute)?;
        let io = self.file_access.io;
        let primary_failure = OnceCell::new();
        let wait_for_primary_failure = || io.wait_until(|| primary_failure.get().cloned());
        let primary_request = async {
            self.metrics.borrow_mut().route = primary_route.to_string();
            match self.try_route(primary_route, !fallback_routes.is_empty()).await {
                Ok(response) => Ok(response),
                Err(error) => {
                    primary_failure.get_or_init(|| to_failure(self.file_access.redactor, error, primary_route));
                    pending().await
                }
            }
        };
        let fallback_request = async {
            if fallback_routes.is_empty() {
                return Err(wait_for_primary_failure().await);
            }
            or(io.wait_until(|| primary_failure.get().map(drop)), self.wait_for_idle_timeout()).await;
            match Box::pin(self.request_verdict(fallback_routes)).await {
                Ok(response) => Ok(response),
                Err(fallback_failure) => {
                    // Reports the primary route's code, because that is the failure that the user has to fix.
                    let Failure { code, detail } = wait_for_primary_failure().await;
                    Err(Failure::new(code, format!("{detail}; {}", fallback_failure.detail)))
                }
            }
        };
        or(primary_request, fallback_request).await
    }

    /// Completes when no reply chunk has arrived for half of the interval between this call and `deadline`.
    async fn wait_for_idle_timeout(&self) {
        let io = self.file_access.io;
        let start_time = io.now_ms.get();
        let idle_timeout_ms = (self.deadline - start_time) / 2.0;
        loop {
            let last_activity_time = start_time.max(self.file_access.host.get_last_chunk_time());
            let remaining_ms = last_activity_time + idle_timeout_ms - io.now_ms.get();
            if remaining_ms <= 0.0 {
                return;
            }
            io.sleep(remaining_ms.ceil() as u32).await;
        }
    }

    async fn try_route(&self, route: &Route, has_fallback: bool) -> Result<AdvisorResponse, RequestError> {
        let mut limits = RequestLimits::from_route(self.file_access.io, self.config, route.clone()).await?;
        let (mut call, mut prompt, mut tools) = self.prepare_request(&limits);
        let mut attempt_number = 1;
        loop {
            let reply = self.send_request(&call).await;
            if reply.finish_reason == "tool-calls" && reply.blocks.iter().any(|block| block["type"] == "tool-call") {
                let free_context_bytes = limits.compute_context_bytes().saturating_sub(estimate_request_bytes(&call));
                let Some(tool_turns) = tools.execute_calls(&reply.blocks, free_context_bytes).await else {
                    return Err(RequestError::new(PluginErrorCode::NoVerdict, "it kept calling tools"));
                };
                call.messages.push(ModelMessage::Assistant { blocks: reply.blocks, replay_state: reply.replay_state });
                call.messages.extend(tool_turns);
                continue;
            }
            let error = match parse_model_reply(&reply) {
                Ok(parsed_reply) => {
                    let mut metrics = self.metrics.borrow_mut();
                    metrics.route = route.to_string();
                    metrics.is_prompt_truncated = prompt.is_truncated;
                    call.messages
                        .push(ModelMessage::Assistant { blocks: reply.blocks, replay_state: reply.replay_state });
                    let sent_content = SentContent {
                        last_step: self.input.last_step(),
                        sections: prompt.sections.into_iter().collect(),
                    };
                    let conversation = (reply.finish_reason == "stop")
                        .then(|| Box::new(Conversation { call, sent_content, config: self.config.clone() }));
                    return Ok(AdvisorResponse {
                        reply: parsed_reply,
                        conversation,
                        omitted_changes: prompt.omitted_changes,
                        has_truncated_edits: prompt.has_truncated_edits,
                    });
                }
                Err(error) if attempt_number == MAX_ATTEMPTS_PER_ROUTE => return Err(error),
                Err(error) => error,
            };
            match error.code {
                FailureCode::Host(HostErrorCode::UnsupportedReasoningEffort) if limits.route.effort.is_some() => {
                    limits.route.effort = None;
                }
                FailureCode::Plugin(PluginErrorCode::ReplyTruncated) => {
                    limits.increase_reply_budget(estimate_request_bytes(&call))
                }
                FailureCode::Host(HostErrorCode::ContextWindowExceeded | HostErrorCode::RequestTooLarge) => {
                    match error.get_allowed_fraction() {
                        Some(fraction) => limits.scale_limits(estimate_request_bytes(&call), fraction),
                        None => limits.halve_request_limit(estimate_request_bytes(&call)),
                    }
                    (call, prompt, tools) = self.prepare_request(&limits);
                }
                _ if error.rejects_temperature() && limits.temperature.is_some() => limits.temperature = None,
                _ if error.rejects_max_tokens() && limits.max_tokens.is_some() => limits.max_tokens = None,
                _ => {
                    let remaining_ms = self.deadline - self.file_access.io.now_ms.get();
                    let max_delay_ms = if has_fallback { remaining_ms / 3.0 } else { remaining_ms };
                    match error.compute_retry_delay_ms(attempt_number, self.config.timeout_ms, has_fallback) {
                        Some(delay_ms) if delay_ms < max_delay_ms => {
                            self.file_access.io.sleep(delay_ms.ceil() as u32).await
                        }
                        _ => return Err(error),
                    }
                }
            }
            limits.apply_parameters(&mut call);
            attempt_number += 1;
        }
    }

    fn prepare_request(&self, limits: &RequestLimits) -> (ModelCall, ReviewPrompt, AdvisorTools<'_>) {
        let (call, prompt) =
            limits.build_request(self.input, self.previous_conversation, self.config, self.file_access.redactor);
        self.metrics.borrow_mut().is_prompt_truncated = prompt.is_truncated;
        (call, prompt, AdvisorTools::new(self.file_access, self.config))
    }

    /// Sends `call`, and records its usage in `metrics`.
    async fn send_request(&self, call: &ModelCall) -> ModelReply {
        let mut request = InFlightRequest {
            metrics: self.metrics,
            route: &call.route,
            usage: None,
            progress: RequestCompletion::Interrupted,
        };
        let start_time = self.file_access.io.now_ms.get();
        let reply = self.file_access.io.call_model(call.clone()).await;
        let has_output = !reply.blocks.is_empty() || self.file_access.host.get_last_chunk_time() > start_time;
        request.usage = reply.usage;
        request.progress = match reply.error.clone().map(RequestError::from) {
            None if !reply.finish_reason.is_empty() => RequestCompletion::Complete,
            Some(error) if !has_output && !error.may_be_billed() => RequestCompletion::Rejected,
            _ => RequestCompletion::Interrupted,
        };
        reply
    }
}
