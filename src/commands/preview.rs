//! `/advisor preview`: renders the request that `/advisor-manual` would send, without sending it.

use std::collections::BTreeMap;

use crate::locale::{Lang, translate};
use crate::protocol::ModelMessage;
use crate::redact::PLACEHOLDER_PREFIX;
use crate::review::client::{RequestLimits, estimate_request_bytes, to_failure};
use crate::session::{Session, preview_review_input};
use crate::triggers::manual;
use crate::types::Failure;

pub(super) async fn render_preview(session: &Session, lang: Lang) -> Result<String, Failure> {
    let route = session.settings.resolve_routes()?.remove(0);
    let environment = session.settings.environment();
    let config = &environment.settings.config;
    // If some settings are ignored as invalid, the preview would display a request that is never sent.
    if let Some(failure) = environment.find_blocking_failure(lang) {
        return Err(failure);
    }
    let token_budget = RequestLimits::from_route(&session.io, config, route.clone())
        .await
        .map_err(|error| to_failure(&session.log.redactor(), error, &route))?;
    session.wait_until_ready().await;
    session.instructions.reload_file_if_unmodified(&session.log, &session.workspace).await;
    let input = preview_review_input(session, &manual::build_request(session, "")).await;
    let (request, review_prompt) = token_budget.build_request(&input, None, config, &session.log.redactor());
    let Some(ModelMessage::User { text: user_text }) = request.messages.first() else { return Ok(String::new()) };

    let request_bytes = estimate_request_bytes(&request);
    let section_sizes: Vec<String> = [("prompt", request_bytes - user_text.len())]
        .into_iter()
        .chain(review_prompt.part_sizes)
        .map(|(section, byte_count)| format!("{} {byte_count}", lang.get_text(&format!("preview.{section}"))))
        .collect();
    let redaction_counts = count_redactions_by_kind(user_text);
    let total_redaction_count: usize = redaction_counts.values().sum();
    let redaction_labels: Vec<String> =
        redaction_counts.iter().map(|(kind, count)| format!("{kind} ×{count}")).collect();
    let lines = [
        translate!(lang, "preview.heading", bytes = request_bytes, route = route),
        section_sizes.join(", "),
        format!(
            "{} {}",
            translate!(lang, "preview.hidden", count = total_redaction_count),
            redaction_labels.join(", ")
        ),
        translate!(lang, "preview.withheld", count = input.count_withheld_items()),
        translate!(lang, "preview.others"),
        format!("\n--- system ---\n{}", request.system),
        format!("\n--- tools ---\n{}", serde_json::to_string(&request.tools).unwrap_or_default()),
        format!("\n--- user ---\n{user_text}"),
    ];
    Ok(lines.join("\n"))
}

/// Counts the `[REDACTED:kind:hash]` placeholders in `text` for each `kind`.
fn count_redactions_by_kind(text: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for (kind, _) in text.split(PLACEHOLDER_PREFIX).skip(1).filter_map(|remainder| remainder.split_once(':')) {
        *counts.entry(kind).or_default() += 1;
    }
    counts
}
