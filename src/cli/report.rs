//! `report`: prints a session's reviews and the outcome of its last turn. It reads the DSH home directly, so DSH does
//! not have to be running.

use serde_json::{Value, json};

use super::arguments::CliArguments;
use super::system::{CliResult, StoredSession, SystemClient, SystemRequest, SystemResponse};
use crate::ledger::citations::replace_citations;
use crate::ledger::{Ledger, Review, format};
use crate::locale::{Lang, localized_message, translate};
use crate::regexes::pattern;
use crate::text::to_serialized_name;
use crate::workspace::WorkspaceRoot;

const MAX_LEDGER_BYTES: usize = 64 << 20;

struct SelectedSession {
    id: String,
    /// Empty if the session has no ledger file.
    ledger: Ledger,
}

/// Parses the ledger at `path`. Returns `None` if the file does not exist.
fn read_ledger(system: SystemClient, path: &str) -> CliResult<Option<Ledger>> {
    let Some(text) = system.read_file_with_limit(path, MAX_LEDGER_BYTES)? else { return Ok(None) };
    let create_error = |reason: String| localized_message!("report.unreadable", path = path, why = reason);
    let document: Value = serde_json::from_str(&text).map_err(|error| create_error(error.to_string()))?;
    Ledger::from_json(&document["record"]).map(Some).map_err(|error| create_error(error.to_string()))
}

/// Returns the session that `arguments` names, or else the most recent session of the working directory.
fn select_session(system: SystemClient, arguments: &CliArguments) -> CliResult<SelectedSession> {
    let requested_id = arguments.positionals.get(1);
    let CliArguments { dsh_home, working_directory, .. } = arguments;
    let request = SystemRequest::FindSessions {
        dsh_home: dsh_home.clone(),
        working_directory: working_directory.clone(),
        session_id: requested_id.cloned(),
    };
    let mut sessions = match system.send_request(dsh_home, request)? {
        SystemResponse::Sessions(sessions) => sessions,
        _ => Vec::new(),
    };
    sessions.sort_by(|left, right| right.modified_at_ms.total_cmp(&left.modified_at_ms));
    for StoredSession { id, ledger_path, .. } in sessions {
        let ledger = read_ledger(system, &ledger_path)?;
        let is_match = match &ledger {
            // Working directories whose paths differ only in a dash or a slash share one session directory.
            Some(ledger) => {
                requested_id.is_some()
                    || ledger.workspace_directory.is_empty()
                    || WorkspaceRoot::new(working_directory)
                        .directory()
                        .eq_ignore_ascii_case(&ledger.workspace_directory)
            }
            // An id that is a bare UUID belongs to a subagent.
            None => requested_id.is_none() && !pattern!(r"^[0-9a-f-]{36}$").is_match(&id),
        };
        if is_match {
            return Ok(SelectedSession { id, ledger: ledger.unwrap_or_default() });
        }
    }
    Err(match requested_id {
        Some(id) => localized_message!("report.noSuchSession", id = id, home = dsh_home),
        None => localized_message!("report.noSession", folder = working_directory, home = dsh_home),
    })
}

fn serialize_coverage(review: &Review) -> Option<Value> {
    let coverage = review.coverage.as_ref()?;
    let mut value = serde_json::to_value(coverage).ok()?;
    value["complete"] = (coverage.gap_count == 0).into();
    Some(value)
}

fn serialize_review(review: &Review, lang: Lang) -> Value {
    let advice = &review.advice;
    let expand_citations =
        |text: &String| replace_citations(text, review.step_references(), |reference| reference.format_label(lang));
    json!({
        "id": advice.id,
        "trigger": advice.trigger,
        "turn": review.turn,
        "at": review.end_time_ms as u64,
        "route": advice.route,
        "verdict": review.failure.is_none().then_some(advice.verdict),
        "guidance": expand_citations(&advice.guidance),
        "risks": advice.risks.iter().map(expand_citations).collect::<Vec<_>>(),
        "failure": review.failure.as_ref().map(|failure| json!({ "code": failure.code, "message": failure.format_explanation(lang) })),
        "coverage": serialize_coverage(review),
        "waitMs": review.wait_ms,
        "usage": review.usage_cost.usage,
        "cost": (review.usage_cost.unknown_cost_count == 0).then_some(review.usage_cost.cost),
    })
}

/// Prints the report. Returns false if `--check` is set and the last turn was neither approved nor exempt from review.
pub(super) fn run_report(system: SystemClient, arguments: &CliArguments) -> CliResult<bool> {
    let lang = system.lang;
    let SelectedSession { id, ledger } = select_session(system, arguments)?;
    let last_turn = ledger.turn_statuses.keys().next_back();
    let outcome = last_turn.and_then(|turn| ledger.get_turn_outcome(*turn));
    let is_success = outcome.as_ref().is_some_and(|outcome| outcome.is_approved_or_exempt());
    let totals = ledger.sum_totals();
    let get_no_record_reason = || Some(translate!(lang, "report.noRecord"));
    let output = if arguments.output_json {
        json!({
            "session": id,
            "ok": is_success,
            "turn": last_turn,
            "verdict": outcome.as_ref().and_then(|outcome| outcome.get_verdict()).map_or("not reviewed".into(), to_serialized_name),
            "reason": outcome.as_ref().map_or_else(get_no_record_reason, |outcome| outcome.format_unreviewed_reason(lang)),
            "coverage": outcome.as_ref().and_then(|outcome| outcome.final_review).and_then(serialize_coverage),
            "open": outcome.as_ref().and_then(|outcome| outcome.find_open_objection()).map(|review| serialize_review(review, lang)),
            "usage": totals.usage_cost.usage,
            "cost": (totals.usage_cost.unknown_cost_count == 0).then_some(totals.usage_cost.cost),
            "reviews": ledger.reviews.iter().map(|review| serialize_review(review, lang)).collect::<Vec<_>>(),
        })
        .to_string()
    } else {
        let mut lines = vec![translate!(lang, "report.session", id = id)];
        lines.extend(ledger.reviews.iter().map(|review| format::format_review(review, lang)));
        if totals.review_count > 0 {
            let label = lang.get_text("command.all");
            let cost_text = format::format_usage_cost(&totals.usage_cost, lang);
            lines.push(translate!(lang, "command.total", name = label, count = totals.review_count, spend = cost_text));
        }
        if let Some(route) = ledger.find_unpriced_route() {
            lines.push(translate!(lang, "command.noPrice", route = route));
        }
        lines.push(match outcome {
            Some(outcome) => format::format_turn_outcome(&outcome, lang),
            None => format::format_verdict_line(None, get_no_record_reason()),
        });
        lines.join("\n")
    };
    system.print_line(output);
    Ok(is_success || !arguments.check_outcome)
}
