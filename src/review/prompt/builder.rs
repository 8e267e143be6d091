//! Builds the system prompt and the user prompt of one request, within a size limit.

use super::layout::{ReviewPrompt, SentContent};
use super::{progress_layout, result_layout};
use crate::prompts::prompt;
use crate::prompts::quoting::quote_value;
use crate::redact::{RedactedText, Redactor, format_redacted};
use crate::review::input::{ReviewInput, ReviewTarget};

/// Returns the system prompt. It contains all text that is constant across reviews, because Anthropic caches nothing
/// else between reviews. `max_request_bytes` is the size limit of the entire request.
pub(in crate::review) fn build_system_prompt(
    input: &ReviewInput,
    redactor: &Redactor,
    max_agent_instruction_bytes: usize,
    max_request_bytes: usize,
) -> RedactedText {
    let base_prompt =
        input.custom_system_prompt.clone().unwrap_or_else(|| RedactedText::from_static(prompt!("system")));
    let agent_instructions =
        input.history.agent_instructions.render(max_agent_instruction_bytes.min(max_request_bytes / 6));
    let custom_instructions = if input.custom_instructions.is_empty() {
        RedactedText::default()
    } else {
        format_redacted!("{}{}\n", prompt!("guidance"), quote_value(&input.custom_instructions, max_request_bytes / 4))
    };
    format_redacted!("{}\n\n{}{}", base_prompt, custom_instructions, redactor.redact_known_secrets(agent_instructions))
        .truncate_middle(usize::MAX)
}

/// Returns a prompt of at most `max_bytes`, which does not repeat `sent_content`.
pub(in crate::review) fn build_prompt(
    input: &ReviewInput,
    sent_content: Option<&SentContent>,
    redactor: &Redactor,
    max_bytes: usize,
) -> ReviewPrompt {
    let mut byte_budget = max_bytes;
    loop {
        let mut prompt = match input.target {
            ReviewTarget::Progress => progress_layout::build_prompt(input, byte_budget),
            ReviewTarget::Direction | ReviewTarget::Result => {
                result_layout::build_prompt(input, sent_content, byte_budget)
            }
        };
        // Text may contain a secret that was detected after the text was redacted, and the placeholder may be longer
        // than the secret.
        prompt.text = redactor.redact_known_secrets(prompt.text);
        if prompt.text.len() <= max_bytes {
            return prompt;
        }
        if byte_budget < max_bytes / 4 {
            return ReviewPrompt {
                text: prompt.text.truncate_middle(max_bytes),
                is_truncated: true,
                sections: Vec::new(),
                included_changes: Default::default(),
                omitted_changes: input.changes.clone(),
                has_truncated_edits: true,
                ..prompt
            };
        }
        byte_budget = byte_budget * 3 / 4;
    }
}
