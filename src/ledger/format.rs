//! Formats ledger records as plain text, for slash commands and terminal output.

use super::citations::replace_citations;
use super::cost::UsageCost;
use super::coverage_format::{format_gaps, format_named_only_files};
use super::review_record::Review;
use super::turn_outcome::TurnOutcome;
use crate::locale::{Lang, translate};
use crate::regexes::pattern;
use crate::text::to_serialized_name;
use crate::types::Verdict;

/// Formats the token counts, the cache hit rate and the cost of `usage_cost`, for all user-facing output.
pub(crate) fn format_usage_cost(usage_cost: &UsageCost, lang: Lang) -> String {
    let cost_text = if usage_cost.unknown_cost_count == 0 {
        format!("{:.4}", usage_cost.cost)
    } else if usage_cost.cost > 0.0 {
        translate!(
            lang,
            "command.partlyUnknown",
            cost = format!("{:.4}", usage_cost.cost),
            count = usage_cost.unknown_cost_count
        )
    } else {
        translate!(lang, "ui.unknown")
    };
    let usage = usage_cost.usage;
    let prompt_tokens = usage.count_prompt_tokens();
    if prompt_tokens == 0.0 && usage_cost.unknown_cost_count > 0 {
        return translate!(lang, "command.noUsage");
    }
    translate!(
        lang,
        "command.spend",
        input = prompt_tokens,
        output = usage.output,
        share = (usage.cache_read * 100.0 / prompt_tokens.max(1.0)).round(),
        cost = cost_text
    )
}

/// Returns the locale text with the key `ui.<kind>.<serialized name of value>`.
pub(crate) fn get_label(lang: Lang, kind: &str, value: impl serde::Serialize) -> &'static str {
    lang.get_text(&format!("ui.{kind}.{}", to_serialized_name(value)))
}

/// Formats the guidance and the risks of `review`, with each step citation replaced by its label.
pub(crate) fn format_findings(review: &Review, lang: Lang) -> String {
    let risks = review.advice.risks.iter().map(|risk| format!("\n- {risk}")).collect::<String>();
    let heading = if risks.is_empty() { String::new() } else { format!("\n{}:", lang.get_text("ui.risks")) };
    let text = format!("{}{heading}{risks}", review.advice.guidance);
    replace_citations(text.trim(), review.step_references(), |reference| reference.format_label(lang))
}

/// Removes Markdown markup from `text`, for UI elements that render plain text only.
pub(crate) fn strip_markdown(text: &str) -> String {
    pattern!(r"(?m)^(?:#+|>|[-*]|\d+\.) |\*\*([^*\n]+)\*\*|`").replace_all(text, "$1").into()
}

/// Appends the lines of `body` to `header`, indented, and removes control characters, so that text from a model or a
/// provider can neither imitate a header line nor inject terminal escape sequences.
fn append_indented(header: String, body: &str) -> String {
    let output = body.lines().fold(header, |output, line| output + "\n  " + line);
    output.replace(|character: char| character.is_control() && !['\n', '\t'].contains(&character), "")
}

pub(crate) fn format_review(review: &Review, lang: Lang) -> String {
    let advice = &review.advice;
    let (verdict_label, body) = match &review.failure {
        Some(failure) => (lang.get_text("ui.notReviewed"), failure.format_user_message(lang)),
        None => (get_label(lang, "verdict", advice.verdict), format_findings(review, lang)),
    };
    let step_label = match review.find_reviewed_step_reference() {
        Some(reference) => reference.format_label(lang),
        None => translate!(lang, "ui.turn", turn = review.turn),
    };
    let mut fields = vec![
        advice.id.clone(),
        get_label(lang, "trigger", advice.trigger).into(),
        step_label,
        verdict_label.into(),
        advice.route.clone(),
        translate!(lang, "ui.seconds", seconds = format!("{:.1}", f64::from(review.wait_ms) / 1e3)),
    ];
    if let Some(outcome) = review.outcome {
        fields.push(format!(
            "{}, {}",
            to_serialized_name(outcome.adoption),
            to_serialized_name(outcome.validation_status)
        ));
    }
    fields.push(format_usage_cost(&review.usage_cost, lang));
    if let Some(decision) = review.user_decision {
        fields.push(get_label(lang, "handling", decision).into());
    }
    if review.is_truncated {
        fields.push(translate!(lang, "ui.cut"));
    }
    fields.retain(|field| !field.is_empty());
    append_indented(fields.join(" · "), [body, format_gaps(review, lang).unwrap_or_default()].join("\n").trim())
}

/// Formats `Advisor: <verdict>[: <unreviewed_reason>]`. Scripts parse the prefix, so it is not localized.
pub(crate) fn format_verdict_line(verdict: Option<Verdict>, unreviewed_reason: Option<String>) -> String {
    let verdict_name = verdict.map_or("not reviewed".into(), to_serialized_name);
    format!("Advisor: {verdict_name}{}", unreviewed_reason.map_or(String::new(), |reason| format!(": {reason}")))
}

/// Formats the verdict line of `outcome`, followed by the findings of its open objection, or else of its final review.
pub(crate) fn format_turn_outcome(outcome: &TurnOutcome, lang: Lang) -> String {
    let body = outcome.find_open_objection().or(outcome.final_review).map(|review| format_findings(review, lang));
    let named_only_files = outcome.final_review.and_then(|review| format_named_only_files(review, lang));
    append_indented(
        format_verdict_line(outcome.get_verdict(), outcome.format_unreviewed_reason(lang)),
        body.into_iter().chain(named_only_files).collect::<Vec<_>>().join("\n").trim(),
    )
}
