//! Mock responses of the advisor model, and helpers that inspect the requests sent to it.

use dsh_advisor_rs::protocol::{HostError, ModelCall, ModelMessage, ModelReply};
use dsh_advisor_rs::types::Usage;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct MockResponse {
    pub reply: ModelReply,
    pub delay_ms: f64,
}

impl MockResponse {
    pub fn with_delay_ms(self, delay_ms: f64) -> Self {
        Self { delay_ms, ..self }
    }
}

fn create_response(finish_reason: &str, blocks: Vec<Value>) -> MockResponse {
    let usage = Some(Usage { input: 1_000.0, cache_read: 3_000.0, cache_write: 0.0, output: 100.0 });
    let reply = ModelReply { blocks, finish_reason: finish_reason.into(), usage, ..ModelReply::default() };
    MockResponse { reply, delay_ms: 0.0 }
}

pub fn mock_text_response(text: &str) -> MockResponse {
    create_response("stop", vec![json!({ "type": "text", "text": text })])
}

pub fn mock_proceed_response() -> MockResponse {
    mock_text_response("Verdict: proceed")
}

pub fn mock_revise_response(guidance: &str) -> MockResponse {
    mock_text_response(&format!("Verdict: revise\n{guidance}"))
}

pub fn mock_stop_response(guidance: &str) -> MockResponse {
    mock_text_response(&format!("Verdict: stop\n{guidance}"))
}

/// Returns a response that reaches the output token limit after `text`.
pub fn mock_truncated_response(text: &str) -> MockResponse {
    create_response("max-tokens", mock_text_response(text).reply.blocks)
}

pub fn mock_tool_call_response(tool_name: &str, arguments: Value) -> MockResponse {
    let call = json!({ "type": "tool-call", "id": "look", "name": tool_name, "arguments": arguments.to_string() });
    create_response("tool-calls", vec![json!({ "type": "reasoning", "text": "Let me see." }), call])
}

pub fn create_host_error(code: &str) -> HostError {
    HostError { code: serde_json::from_value(json!(code)).unwrap(), message: "scripted".into(), retry_after_ms: None }
}

pub fn mock_error_response(code: &str) -> MockResponse {
    MockResponse { reply: ModelReply { error: Some(create_host_error(code)), ..ModelReply::default() }, delay_ms: 0.0 }
}

/// Returns the user and tool messages of `request`, joined by newlines. Omits the system prompt and assistant messages.
pub fn get_request_text(request: &ModelCall) -> String {
    let texts = request.messages.iter().filter_map(|message| match message {
        ModelMessage::User { text } | ModelMessage::Tool { text, .. } => Some(&**text),
        ModelMessage::Assistant { .. } => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

/// Returns the prefix of `prompt` that ends with the condensed history section.
pub fn get_history_prefix(prompt: &str) -> &str {
    let next_headings = ["\n§ Window\n", "\n§ Changes", "\n§ Facts\n"];
    &prompt[..=next_headings.iter().find_map(|heading| prompt.find(heading)).unwrap()]
}
