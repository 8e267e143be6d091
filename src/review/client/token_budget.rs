//! Computes the request size limit and the reply token limit for one route, and builds a request within them.

use super::advisor_tools;
use super::conversation::Conversation;
use crate::config::Config;
use crate::protocol::{HostError, ModelCall, ModelMessage};
use crate::redact::Redactor;
use crate::review::input::ReviewInput;
use crate::review::prompt::{ReviewPrompt, SentContent, build_prompt, build_system_prompt};
use crate::runtime::{Io, ModelInfo};
use crate::types::{Route, find_nearest_effort, get_effort_rank};

/// A conservative estimate: code, logs and Chinese text all have more bytes per token.
const BYTES_PER_TOKEN: f64 = 2.5;
/// A smaller prompt cannot contain a question and its evidence.
const MIN_PROMPT_BYTES: usize = 1_500;
/// The upper bound to which `max_tokens` is raised after reasoning has exhausted it.
const MAX_REPLY_TOKEN_COUNT: u32 = 64_000;
/// The upper bound on the input tokens, which is also the default if the context window is unknown.
const MAX_INPUT_TOKEN_COUNT: u32 = 4_000_000;

pub(crate) struct RequestLimits {
    pub(crate) route: Route,
    /// `None` selects the model's default limit.
    pub(super) max_tokens: Option<u32>,
    pub(super) temperature: Option<f64>,
    model: ModelInfo,
    /// The size limit of the first request of a review.
    max_request_bytes: usize,
}

impl RequestLimits {
    pub(crate) async fn from_route(io: &Io, config: &Config, mut route: Route) -> Result<Self, HostError> {
        let model = io.get_model_info(&route).await?;
        // If `effort` is unset, pi-ai disables reasoning for most models.
        route.effort = find_nearest_effort(route.effort.as_deref(), &model.efforts).cloned();
        let token_limits = [
            Some(config.max_tokens),
            model.max_output_tokens,
            model.context_window.map(|context_tokens| (context_tokens / 4).max(16)),
        ];
        let max_tokens = token_limits.into_iter().flatten().min();
        let mut limits = Self { route, max_tokens, temperature: config.temperature, model, max_request_bytes: 0 };
        let context_bytes = limits.compute_context_bytes();
        // A quarter of the context is reserved for tool results.
        let available_bytes = if config.investigate { context_bytes / 4 * 3 } else { context_bytes };
        limits.max_request_bytes = config.max_transcript_chars.min(available_bytes);
        Ok(limits)
    }

    /// Returns the number of input bytes that fit in the model's context window, excluding the tokens for the reply.
    pub(super) fn compute_context_bytes(&self) -> usize {
        let input_tokens = self.model.context_window.map_or(MAX_INPUT_TOKEN_COUNT, |context_tokens| {
            context_tokens.saturating_sub(self.max_tokens.unwrap_or(context_tokens / 4))
        });
        (f64::from(input_tokens.min(MAX_INPUT_TOKEN_COUNT)) * BYTES_PER_TOKEN) as usize
    }

    /// Halves the request size limit after a request of `sent_bytes` was rejected as too large.
    pub(super) fn halve_request_limit(&mut self, sent_bytes: usize) {
        self.max_request_bytes = sent_bytes.min(self.max_request_bytes) / 2;
    }

    /// Scales the request of `sent_bytes` and the reply limit by `fraction`, since a per-minute limit counts both.
    pub(super) fn scale_limits(&mut self, sent_bytes: usize, fraction: f64) {
        const SAFETY_MARGIN: f64 = 0.9;
        let factor = fraction * SAFETY_MARGIN;
        self.max_request_bytes = (sent_bytes.min(self.max_request_bytes) as f64 * factor) as usize;
        self.max_tokens = self.max_tokens.map(|tokens| ((f64::from(tokens) * factor) as u32).max(16));
    }

    /// Doubles `max_tokens`, up to what the model allows for a request of `sent_bytes`, and selects the next lower
    /// reasoning effort. Called after reasoning has exhausted `max_tokens`.
    pub(super) fn increase_reply_budget(&mut self, sent_bytes: usize) {
        let sent_tokens = (sent_bytes as f64 / BYTES_PER_TOKEN) as u32;
        let free_tokens = self.model.context_window.map(|context_tokens| context_tokens.saturating_sub(sent_tokens));
        let upper_bound =
            [free_tokens, self.model.max_output_tokens].into_iter().flatten().fold(MAX_REPLY_TOKEN_COUNT, u32::min);
        self.max_tokens = self.max_tokens.map(|tokens| (tokens * 2).min(upper_bound).max(tokens));
        let current_rank = self.route.effort.as_deref().and_then(get_effort_rank);
        let lower_efforts =
            self.model.efforts.iter().filter(|effort| (Some(1)..current_rank).contains(&get_effort_rank(effort)));
        if let Some(effort) = lower_efforts.max_by_key(|effort| get_effort_rank(effort)) {
            self.route.effort = Some(effort.clone());
        }
    }

    /// Returns the first request of a review, and its prompt. The request continues `previous_conversation` if that is
    /// still valid and fits within the limits.
    pub(crate) fn build_request(
        &self,
        input: &ReviewInput,
        previous_conversation: Option<&Conversation>,
        config: &Config,
        redactor: &Redactor,
    ) -> (ModelCall, ReviewPrompt) {
        let mut call = ModelCall {
            route: self.route.clone(),
            system: build_system_prompt(input, redactor, config.max_system_chars, self.max_request_bytes),
            tools: advisor_tools::build_tool_specs(config),
            messages: Vec::new(),
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            cache_id: input.cache_id.clone(),
        };
        let max_prompt_bytes =
            self.max_request_bytes.saturating_sub(estimate_request_bytes(&call)).max(MIN_PROMPT_BYTES);
        let build_user_prompt =
            |sent_content: Option<&SentContent>| build_prompt(input, sent_content, redactor, max_prompt_bytes);
        let mut continuation = None;
        if let Some(conversation) = previous_conversation
            && conversation.can_precede_call(&call, config, redactor)
        {
            let mut prompt = build_user_prompt(Some(&conversation.sent_content));
            let total_bytes = estimate_request_bytes(&conversation.call) + prompt.text.len();
            // The configured limit applies to the plugin's content, and excludes the advisor's reply and reasoning.
            let reply_bytes = conversation.call.messages.last().map_or(0, count_turn_bytes);
            if total_bytes - reply_bytes <= self.max_request_bytes && total_bytes <= self.compute_context_bytes() {
                call.messages.clone_from(&conversation.call.messages);
                prompt.sections.extend(conversation.sent_content.sections.iter().cloned());
                continuation = Some(prompt);
            }
        }
        let prompt = continuation.unwrap_or_else(|| build_user_prompt(None));
        call.messages.push(ModelMessage::User { text: prompt.text.clone() });
        (call, prompt)
    }

    pub(super) fn apply_parameters(&self, call: &mut ModelCall) {
        call.route = self.route.clone();
        call.max_tokens = self.max_tokens;
        call.temperature = self.temperature;
    }
}

/// Returns the approximate serialized size of `call` in bytes.
pub(crate) fn estimate_request_bytes(call: &ModelCall) -> usize {
    /// The bytes that a provider's request format adds to each tool definition.
    const TOOL_OVERHEAD_BYTES: usize = 100;
    let tool_sizes =
        call.tools.iter().map(|tool| tool.description.len() + tool.parameters.to_string().len() + TOOL_OVERHEAD_BYTES);
    call.system.len() + tool_sizes.chain(call.messages.iter().map(count_turn_bytes)).sum::<usize>()
}

fn count_turn_bytes(turn: &ModelMessage) -> usize {
    match turn {
        ModelMessage::User { text } | ModelMessage::Tool { text, .. } => text.len(),
        ModelMessage::Assistant { blocks, .. } => blocks.iter().map(|block| block.to_string().len()).sum(),
    }
}
