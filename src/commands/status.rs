//! Formats the output of the read-only subcommands `status`, `gates` and `log`.

use crate::ledger::format;
use crate::locale::{Lang, translate};
use crate::session::Session;
use crate::text::to_serialized_name;
use crate::triggers::patrol_interval::PatrolInterval;
use crate::types::{PluginErrorCode, Route, Trigger};

const MAX_LOG_ENTRY_COUNT: usize = 10;

/// Formats `route`, with the suffix `@effort` if it has a reasoning effort.
pub(super) fn format_route(route: &Route) -> String {
    route.effort.as_ref().map_or_else(|| route.to_string(), |effort| format!("{route}@{effort}"))
}

pub(super) fn format_selected_route(session: &Session, lang: Lang) -> String {
    match session.settings.get_configured_route() {
        Some(route) if session.settings.overrides().route.is_some() => {
            translate!(lang, "command.ownRoute", route = format_route(&route))
        }
        Some(route) => translate!(lang, "command.route", route = format_route(&route)),
        None => translate!(lang, "command.noRoute"),
    }
}

/// Formats the enabled state and the route on one line, because the host displays only the first line of a command's
/// output until the user expands it.
pub(super) fn format_state_line(session: &Session, lang: Lang) -> String {
    match session.settings.check_review_allowed() {
        Ok(()) => format!("{} {}", translate!(lang, "command.on"), format_selected_route(session, lang)),
        Err(failure) if failure.has_code(PluginErrorCode::Off) => {
            format!("{} {}", translate!(lang, "command.off"), format_selected_route(session, lang))
        }
        Err(failure) => failure.format_user_message(lang),
    }
}

pub(super) fn format_status(session: &Session, lang: Lang) -> String {
    let config = &session.settings.config();
    let ledger = session.ledger.read();
    let mut lines = vec![format_state_line(session, lang)];
    if !config.fallbacks.is_empty() {
        let routes = config.fallbacks.iter().map(format_route).collect::<Vec<_>>().join(", ");
        lines.push(translate!(lang, "command.fallbacks", routes = routes));
    }
    if let Some(entry) = session.queue.get_first_entry() {
        lines.push(translate!(
            lang,
            "command.reviewing",
            trigger = format::get_label(lang, "trigger", entry.trigger),
            seconds = ((session.io.now_ms.get() - entry.enqueue_time_ms) / 1e3).round()
        ));
    }
    if let Some(remaining_ms) = session.ledger.get_remaining_pause_ms() {
        lines.push(translate!(lang, "command.paused", seconds = (remaining_ms / 1e3).ceil()));
    }
    lines.extend(session.notifier.format_warnings(lang));
    if let Some(last_review) = ledger.reviews.last() {
        if let Some(failure) = &last_review.failure {
            lines.push(translate!(lang, "command.lastFailed", why = failure.format_user_message(lang)));
        }
        if last_review.is_truncated {
            lines.push(translate!(lang, "ui.cut"));
        }
    }

    let turn = session.log.transcript().turn;
    let session_total = ledger.sum_totals();
    let remaining_in_turn = if turn.is_running {
        ledger.count_remaining_turn_reviews(config, turn.number)
    } else {
        config.budget.max_per_turn
    };
    lines.push(translate!(
        lang,
        "command.budget",
        turn = remaining_in_turn,
        session = ledger.count_remaining_session_reviews(config)
    ));
    if let Some(max_cost) = config.budget.max_cost {
        let remaining_cost = (max_cost - session_total.usage_cost.cost).max(0.0);
        lines.push(translate!(lang, "command.costLeft", left = format!("{remaining_cost:.4}"), max = max_cost));
    }
    let trigger_rows =
        ledger.totals.iter().map(|(trigger, total)| (format::get_label(lang, "trigger", trigger), total));
    let summary_row = (session_total.review_count > 0).then(|| (lang.get_text("command.all"), &session_total));
    for (name, total) in trigger_rows.chain(summary_row) {
        let usage = format::format_usage_cost(&total.usage_cost, lang);
        lines.push(translate!(lang, "command.total", name = name, count = total.review_count, spend = usage));
    }
    if let Some(route) = ledger.find_unpriced_route() {
        lines.push(translate!(lang, "command.noPrice", route = route));
    }
    lines.join("\n")
}

/// One line of the output of `/advisor gates`.
struct TriggerRow {
    trigger: Trigger,
    is_enabled: bool,
    description: String,
}

pub(super) fn format_gates(session: &Session, lang: Lang) -> String {
    let config = &session.settings.config();
    let gates = &config.gates;
    let min_interval = PatrolInterval::get_min(config);
    let max_interval = PatrolInterval::get_max(config);
    let rows = [
        TriggerRow {
            trigger: Trigger::Patrol,
            is_enabled: config.patrol_enabled,
            description: translate!(
                lang,
                "command.patrolRule",
                steps = min_interval.step_count,
                seconds = min_interval.seconds,
                mostSteps = max_interval.step_count,
                mostSeconds = max_interval.seconds
            ),
        },
        TriggerRow {
            trigger: Trigger::Loop,
            is_enabled: gates.r#loop.enabled,
            description: translate!(
                lang,
                "command.loopRule",
                count = gates.r#loop.threshold,
                mode = to_serialized_name(config.failure_mode)
            ),
        },
        TriggerRow {
            trigger: Trigger::Harm,
            is_enabled: gates.harm.enabled,
            description: translate!(lang, "command.harmRule"),
        },
        TriggerRow {
            trigger: Trigger::Plan,
            is_enabled: gates.plan.enabled,
            description: translate!(lang, "command.planRule"),
        },
        TriggerRow {
            trigger: Trigger::Push,
            is_enabled: config.is_completion_review_enabled(),
            description: translate!(lang, "command.pushRule"),
        },
        TriggerRow {
            trigger: Trigger::Completion,
            is_enabled: gates.completion.enabled,
            description: format!(
                "{} ({})",
                to_serialized_name(config.mode),
                format::get_label(lang, "choice", config.mode)
            ),
        },
    ];
    let heading = if session.settings.allows_automatic_reviews() {
        translate!(lang, "command.gates")
    } else {
        format!("{} {}", translate!(lang, "command.noGates"), format_state_line(session, lang))
    };
    let lines = rows.map(|row| {
        let description = if row.is_enabled { &row.description } else { lang.get_text("ui.off") };
        format!("{}: {description}", format::get_label(lang, "trigger", row.trigger))
    });
    format!("{heading}\n{}", lines.join("\n"))
}

pub(super) fn format_log(session: &Session, lang: Lang) -> String {
    let ledger = session.ledger.read();
    let entries: Vec<String> = ledger
        .reviews
        .iter()
        .rev()
        .take(MAX_LOG_ENTRY_COUNT)
        .map(|record| format::format_review(record, lang))
        .collect();
    if entries.is_empty() { translate!(lang, "ui.noReviews") } else { entries.join("\n") }
}
