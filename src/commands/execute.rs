//! Executes slash commands, and replays logged ones to restore the session's overrides.

use std::rc::Rc;

use super::parse::{Command, MANUAL_COMMAND_NAME};
use super::{models, preview, status};
use crate::locale::{Lang, translate};
use crate::protocol::{PastCommand, Reply};
use crate::review::client::to_failure;
use crate::session::{Session, SessionOverrides, citations};
use crate::triggers::manual::{self, StartOutcome};
use crate::triggers::user_actions;
use crate::types::{Failure, PluginErrorCode};

/// The output prefixes of the commands that enable or disable the advisor. The log stores the output, so its prefix
/// records the result of a `toggle`.
const ENABLED_PREFIX: &str = "●";
const DISABLED_PREFIX: &str = "○";

/// Applies the enabled state and the route that `commands` selected to `overrides`.
pub(crate) fn replay_commands(overrides: &mut SessionOverrides, commands: &[PastCommand]) {
    for command in commands {
        match Command::parse(&command.input) {
            Ok(Command::On) => overrides.set_enabled(true),
            Ok(Command::Off) => overrides.set_enabled(false),
            Ok(Command::Toggle) => overrides.set_enabled(command.output.starts_with(ENABLED_PREFIX)),
            Ok(Command::Use(route)) => overrides.route = route,
            _ => {}
        }
    }
}

/// Replays `parent_commands` so that the forked `session` has the current enabled state and route of its parent.
/// Returns the command lines that record the changes in the log of `session`.
pub(crate) fn inherit_overrides(session: &Session, parent_commands: &[PastCommand]) -> Vec<String> {
    let format_route_override = || session.settings.overrides().route.as_ref().map(status::format_route);
    let was_enabled = session.settings.is_enabled();
    let previous_route = format_route_override();
    session.settings.update_overrides(|overrides| replay_commands(overrides, parent_commands));
    let is_enabled = session.settings.is_enabled();
    let route = format_route_override();

    let mut command_lines = Vec::new();
    if is_enabled != was_enabled {
        command_lines.push(format!("/advisor {}", if is_enabled { "on" } else { "off" }));
    }
    if route != previous_route {
        command_lines.push(format!("/advisor use {}", route.as_deref().unwrap_or("default")));
    }
    command_lines
}

/// Runs the slash command `name` with the argument text `input`. `command_id` is the host's id for this invocation.
pub(crate) async fn run_command(session: &Rc<Session>, command_id: &str, name: &str, input: &str) -> Reply {
    session.load_ledger().await;
    if session.settings.has_tools() {
        session.wait_until_ready().await;
    }
    let lang = session.settings.resolve_lang();
    let result = if name == MANUAL_COMMAND_NAME {
        match manual::start_review(session, command_id, input.trim()).await {
            Ok(StartOutcome::Started) => Ok(translate!(lang, "command.started")),
            Ok(StartOutcome::AlreadyRunning) => {
                return Reply::CommandResult { is_success: false, text: translate!(lang, "command.alreadyRunning") };
            }
            Err(failure) => Err(failure),
        }
    } else {
        match Command::parse(input) {
            Ok(command) => execute_subcommand(session, command, lang).await,
            Err(error) => return Reply::CommandResult { is_success: false, text: error.translate(lang) },
        }
    };
    match result {
        Ok(text) => Reply::CommandResult { is_success: true, text },
        Err(failure) => Reply::CommandResult { is_success: false, text: failure.format_user_message(lang) },
    }
}

async fn execute_subcommand(session: &Session, command: Command, lang: Lang) -> Result<String, Failure> {
    Ok(match command {
        Command::On => enable_advisor(session, lang)?,
        Command::Off => disable_advisor(session, lang),
        Command::Toggle if session.settings.is_enabled() => disable_advisor(session, lang),
        Command::Toggle => enable_advisor(session, lang)?,
        Command::Cancel => {
            let was_running = session.queue.get_first_entry().is_some();
            session.queue.interrupt_reviews(|_| true, &PluginErrorCode::Cancelled.into());
            translate!(lang, if was_running { "command.cancelled" } else { "command.nothingToCancel" })
        }
        Command::Use(route) => {
            if let Some(route) = &route {
                let model_info = session.io.get_model_info(route).await;
                model_info.map_err(|error| to_failure(&session.log.redactor(), error, route))?;
            }
            session.settings.update_overrides(|overrides| overrides.route = route);
            [vec![status::format_selected_route(session, lang)], session.notifier.format_warnings(lang)]
                .concat()
                .join(" ")
        }
        Command::Dismiss if session.approval.running_turn().is_some() => translate!(lang, "command.dismissBusy"),
        Command::Dismiss => {
            translate!(
                lang,
                if user_actions::dismiss_work(session) { "command.dismissed" } else { "command.nothingToDismiss" }
            )
        }
        Command::Status => status::format_status(session, lang),
        Command::Gates => status::format_gates(session, lang),
        Command::Log => {
            citations::backfill_step_references(session).await;
            status::format_log(session, lang)
        }
        Command::Models => models::format_model_list(session, lang).await,
        Command::Preview => preview::render_preview(session, lang).await?,
    })
}

fn enable_advisor(session: &Session, lang: Lang) -> Result<String, Failure> {
    if let Some(failure) = session.settings.find_ineligibility_reason() {
        return Err(failure);
    }
    session.settings.update_overrides(|overrides| overrides.set_enabled(true));
    Ok(format!("{ENABLED_PREFIX} {}", status::format_state_line(session, lang)))
}

fn disable_advisor(session: &Session, lang: Lang) -> String {
    session.settings.update_overrides(|overrides| overrides.set_enabled(false));
    format!("{DISABLED_PREFIX} {}", translate!(lang, "command.off"))
}
