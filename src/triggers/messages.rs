//! Formats advice for the working model, as a tool result or as an unsolicited notice or denial.

use crate::ledger::{Review, citations, format};
use crate::locale::{Lang, fill_template, translate};
use crate::prompts::prompt;
use crate::protocol::Notice;
use crate::redact::PLACEHOLDER_PREFIX;
use crate::session::Session;
use crate::text::to_serialized_name;
use crate::types::{Advice, AdvisorMetadata, Failure, Trigger};

pub(super) fn format_unavailable(failure: &Failure, lang: Lang) -> String {
    format!("{}\n{}", failure.format_model_message(lang), prompt!("notices/unavailable"))
}

/// Maps each step number cited in `record` to its call, because the working model does not know the plugin's step
/// numbers. Returns `None` if no citation is resolved.
fn format_citation_legend(record: &Review) -> Option<String> {
    let cited_steps = citations::find_cited_steps(&record.advice.to_text());
    let entries: Vec<String> = record
        .step_references()
        .iter()
        .filter(|reference| cited_steps.contains(&reference.number))
        .map(|reference| match &*reference.call {
            "" => format!("§{} is your answer", reference.number),
            call => format!("§{} is your call {call}", reference.number),
        })
        .collect();
    if entries.is_empty() { None } else { Some(format!("({})", entries.join("; "))) }
}

pub(super) fn format_advice(session: &Session, advice: &Advice) -> String {
    let mut lines =
        vec![format!("ADVISOR_REVIEW ({})", advice.route), format!("Verdict: {}", to_serialized_name(advice.verdict))];
    if !advice.guidance.is_empty() {
        lines.push(advice.guidance.clone());
    }
    if !advice.risks.is_empty() {
        lines.push(format!("Risks:\n- {}", advice.risks.join("\n- ")));
    }
    lines.extend(session.ledger.read().find_review(&advice.id).and_then(format_citation_legend));
    if lines.iter().any(|line| line.contains(PLACEHOLDER_PREFIX)) {
        lines.push(prompt!("notices/placeholder").into());
    }
    lines.push(format!("adviceId: {}", advice.id));
    lines.join("\n")
}

/// Formats `advice` between a header that identifies the sender and `instruction`, which states how to proceed.
pub(super) fn format_unsolicited_advice(session: &Session, advice: &Advice, instruction: &str) -> String {
    let trigger_description = advice.trigger.get_policy().description;
    let header = fill_template(
        prompt!("notices/advice-header"),
        &[("step", advice.step.to_string()), ("occasion", trigger_description.into())],
    );
    let question_line = match session.ledger.read().find_review(&advice.id) {
        Some(record) if advice.trigger == Trigger::Manual && !record.origin.question.is_empty() => {
            format!("\nThe user had asked it: {}", record.origin.question)
        }
        _ => String::new(),
    };
    format!("{header}{question_line}\n{}\n{instruction}", format_advice(session, advice))
}

pub(super) fn build_advice_notice(session: &Session, advice: &Advice, instruction: &str) -> Notice {
    let lang = session.settings.resolve_lang();
    let summary = translate!(lang, "notice.advice", verdict = format::get_label(lang, "verdict", advice.verdict));
    Notice {
        text: format_unsolicited_advice(session, advice, instruction),
        summary,
        metadata: AdvisorMetadata::Advice(advice.clone()),
    }
}

/// Builds the notice for `advice` that the user forwarded to the working model.
pub(super) fn build_forwarded_notice(session: &Session, advice: &Advice) -> Notice {
    let text = format_unsolicited_advice(session, advice, prompt!("notices/sent"));
    Notice {
        text,
        summary: translate!(session.settings.resolve_lang(), "notice.sent"),
        metadata: AdvisorMetadata::Sent(advice.id.clone()),
    }
}

pub(super) fn build_dismissal_notice(session: &Session, advice_id: String) -> Notice {
    let text = fill_template(prompt!("notices/dismissed"), &[("id", advice_id.clone())]);
    Notice {
        text,
        summary: translate!(session.settings.resolve_lang(), "notice.dismissed"),
        metadata: AdvisorMetadata::Dismissed(advice_id),
    }
}
