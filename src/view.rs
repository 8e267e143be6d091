//! Builds the view model of a session for the browser. The client only renders it and contains no policy.

use futures_lite::future::or;
use regex::Captures;

use crate::ledger::citations::replace_citations;
use crate::ledger::coverage_format::format_named_only_files;
use crate::ledger::{Review, StepReference, TurnOutcome, UsageCost, format};
use crate::locale::Lang;
use crate::protocol::{ChipState, HistoryView, Reply, ReviewView, RunningReviewView, TurnView, View};
use crate::regexes::pattern;
use crate::session::{Session, citations};
use crate::text;
use crate::triggers::user_actions;
use crate::types::{Failure, PluginErrorCode, Trigger, TurnNumber, Verdict};

/// A long poll returns after this timeout even without a change, before a proxy would close the connection.
const LONG_POLL_TIMEOUT_MS: u32 = 25_000;
/// The size of the prefix of the advice from which its summary is built.
const MAX_SUMMARY_SOURCE_BYTES: usize = 400;
const MAX_SUMMARY_BYTES: usize = 200;

/// Replies with the view of `session`. If `known_revision` is the current revision, first waits for a change or for
/// `LONG_POLL_TIMEOUT_MS`.
pub(crate) async fn poll_view(session: &Session, known_revision: Option<u32>, lang: Lang) -> Reply {
    session.settings.set_browser_lang(lang);
    // The browser polls every session for its status chip, so one that was never enabled must cause no I/O.
    if session.settings.has_tools() {
        session.load_ledger().await;
        citations::backfill_step_references(session).await;
    }
    if known_revision == Some(session.notifier.revision()) {
        let revision_change =
            session.io.wait_until(|| (known_revision != Some(session.notifier.revision())).then_some(()));
        or(revision_change, session.io.sleep(LONG_POLL_TIMEOUT_MS)).await;
    }
    Reply::View { view: Box::new(build_view(session, known_revision, lang)) }
}

fn build_view(session: &Session, known_revision: Option<u32>, lang: Lang) -> View {
    let environment = session.settings.environment();
    let is_enabled = session.settings.is_enabled() && environment.settings.config.enabled;
    let route = session.settings.get_configured_route();
    let mut failure = environment.find_blocking_failure(lang);
    if failure.is_none() && is_enabled {
        failure = find_session_failure(session);
    }
    let error_message = failure.map(|failure| failure.format_explanation(lang));
    let running_reviews = session.queue.list_entries().into_iter().map(|entry| RunningReviewView {
        trigger: entry.trigger,
        origin: entry.origin.clone(),
        elapsed_ms: session.io.now_ms.get() - entry.enqueue_time_ms,
        status_text: entry.activity.borrow().translate(lang),
    });
    let state = if !is_enabled {
        ChipState::Off
    } else if session.queue.get_first_entry().is_some() {
        ChipState::Reviewing
    } else if error_message.is_some() {
        ChipState::Problem
    } else if route.is_none() {
        ChipState::Unset
    } else {
        get_latest_turn_state(session)
    };
    let is_history_stale = known_revision.is_none_or(|revision| {
        revision < session.notifier.history_revision() || revision > session.notifier.revision()
    });
    View {
        revision: session.notifier.revision(),
        is_enabled,
        route,
        working_model: session.settings.get_working_model(),
        is_busy: session.queue.get_first_entry().is_some() || session.approval.running_turn().is_some(),
        state,
        error_message,
        warnings: session.notifier.format_warnings(lang),
        running: running_reviews.collect(),
        history: is_history_stale.then(|| build_history(session, lang)),
    }
}

/// Returns the failure that prevents reviews in `session`, or else that of the last review on the current routes.
fn find_session_failure(session: &Session) -> Option<Failure> {
    if let Some(failure) = session.settings.find_ineligibility_reason() {
        return Some(failure);
    }
    let ledger = session.ledger.read();
    if let Some(limit) = ledger.find_exhausted_limit(&session.settings.config(), Trigger::Tool, TurnNumber(0)) {
        return Some(Failure::new(PluginErrorCode::Budget, text::to_serialized_name(limit)));
    }
    if session.ledger.get_remaining_pause_ms().is_some() {
        return Some(Failure::from(PluginErrorCode::Paused));
    }
    let last_review = ledger.reviews.last()?;
    if !session.settings.resolve_routes().is_ok_and(|routes| ledger.circuit_breaker.matches_routes(&routes)) {
        return None;
    }
    last_review.failure.clone().filter(|failure| !failure.is_plugin_initiated())
}

/// Returns the state of the latest turn. A review that the user requested after the turn takes precedence. A running
/// turn is never reported as approved.
fn get_latest_turn_state(session: &Session) -> ChipState {
    let ledger = session.ledger.read();
    let to_state = |verdict| match verdict {
        Some(Verdict::Proceed) => ChipState::Proceed,
        Some(Verdict::Revise) => ChipState::Revise,
        Some(Verdict::Stop) => ChipState::Stop,
        _ => ChipState::NotReviewed,
    };
    let Some(outcome) = ledger.turn_statuses.keys().next_back().and_then(|turn| ledger.get_turn_outcome(*turn)) else {
        return ChipState::Ready;
    };
    if session.approval.running_turn().is_some() {
        let objection = outcome.reviews.last().filter(|record| record.is_objection());
        return objection.map_or(ChipState::Ready, |record| to_state(Some(record.advice.verdict)));
    }
    match outcome.find_post_turn_review() {
        Some(record) => to_state(Some(record.get_effective_verdict())),
        None if outcome.was_review_required() => to_state(outcome.get_verdict()),
        None => ChipState::Ready,
    }
}

fn build_history(session: &Session, lang: Lang) -> HistoryView {
    let config = &session.settings.config();
    let ledger = session.ledger.read();
    let total = ledger.sum_totals();
    let ended_turns = ledger.turn_statuses.keys().filter(|turn| Some(**turn) != session.approval.running_turn());
    HistoryView {
        reviews: ledger.reviews.iter().map(|record| build_review_view(session, record, lang)).collect(),
        turns: ended_turns.filter_map(|turn| build_turn_view(*turn, &ledger.get_turn_outcome(*turn)?, lang)).collect(),
        usage_summary: (total.review_count > 0).then(|| format::format_usage_cost(&total.usage_cost, lang)),
        unpriced_route: ledger.find_unpriced_route().map(String::from),
        remaining_review_count: ledger.count_remaining_session_reviews(config),
        remaining_cost: config.budget.max_cost.map(|max_cost| (max_cost - total.usage_cost.cost).max(0.0)),
    }
}

/// Formats `reference` as a Markdown link to its step, or as escaped text if the step has no tool call.
fn format_step_link(reference: &StepReference, lang: Lang) -> String {
    let label = reference.format_label(lang);
    // Escapes with character references, because a backslash before a bracket starts a formula in the host's Markdown.
    let escaped_label = pattern!(r"[\[\]\\*_`<>&$~|!]")
        .replace_all(&label, |captures: &Captures| format!("&#{};", captures[0].as_bytes()[0]));
    if reference.call_id.is_empty() {
        escaped_label.into()
    } else {
        format!("[{escaped_label}](advisor-step/{})", reference.number)
    }
}

fn build_review_view(session: &Session, record: &Review, lang: Lang) -> ReviewView {
    let mut advice = record.advice.clone();
    for markdown in advice.risks.iter_mut().chain([&mut advice.guidance]) {
        *markdown =
            replace_citations(markdown, record.step_references(), |reference| format_step_link(reference, lang));
    }
    let failure = record.failure.as_ref().map(|failure| failure.format_user_message(lang));
    let advice_text = record.advice.to_text();
    let advice_prefix = text::take_prefix(&advice_text, MAX_SUMMARY_SOURCE_BYTES);
    let labeled_prefix =
        replace_citations(advice_prefix, record.step_references(), |reference| reference.format_label(lang));
    let summary = failure.clone().unwrap_or_else(|| format::strip_markdown(&labeled_prefix));
    let available_actions = user_actions::get_available_actions(session, record);
    ReviewView {
        advice,
        summary: text::truncate_end(&text::collapse_whitespace(&summary), MAX_SUMMARY_BYTES),
        turn: record.turn,
        timestamp_ms: record.end_time_ms,
        wait_ms: record.wait_ms,
        origin: record.origin.clone(),
        step_references: record.step_references().into(),
        failure,
        delivery: record.delivery,
        is_truncated: record.is_truncated || record.get_effective_verdict() != record.advice.verdict,
        user_decision: record.user_decision,
        can_send_or_dismiss: available_actions.can_send_or_dismiss,
        can_skip: available_actions.can_skip,
    }
}

/// Returns `None` if `turn` required no review and had none.
fn build_turn_view(turn: TurnNumber, outcome: &TurnOutcome, lang: Lang) -> Option<TurnView> {
    let iter_turn_reviews = || outcome.reviews.iter().filter(|record| record.advice.trigger.belongs_to_turn());
    if !outcome.was_review_required() && iter_turn_reviews().next().is_none() {
        return None;
    }
    let mut total = UsageCost::default();
    for record in iter_turn_reviews() {
        total.add(&record.usage_cost);
    }
    let blocking_reviews = iter_turn_reviews().filter(|record| !record.advice.trigger.runs_in_background());
    let get_advice_id = |record: &Review| record.advice.id.clone();
    Some(TurnView {
        turn,
        verdict: outcome.get_verdict(),
        unreviewed_reason: outcome.format_unreviewed_reason(lang),
        named_only_files: outcome.final_review.and_then(|record| format_named_only_files(record, lang)),
        final_review_id: outcome.final_review.map(get_advice_id),
        open_objection_id: outcome.find_open_objection().map(get_advice_id),
        wait_ms: blocking_reviews.map(|record| record.wait_ms).sum(),
        token_count: total.usage.count_prompt_tokens() + total.usage.output,
        cost: (total.unknown_cost_count == 0 && total.cost > 0.0).then_some(total.cost),
        gap: outcome
            .final_review
            .filter(|record| record.advice.trigger == Trigger::Completion)
            .and_then(|record| record.test_gap),
    })
}
