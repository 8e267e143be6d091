//! Declares the slash commands and parses the subcommands of `/advisor`.

use crate::locale::{Lang, LocalizedMessage, localized_message};
use crate::protocol::CommandSpec;
use crate::text::{find_closest_match, truncate_end};
use crate::types::Route;

pub(super) const MANUAL_COMMAND_NAME: &str = "advisor-manual";
const SUBCOMMAND_NAMES: [&str; 13] = [
    "status", "on", "enable", "off", "disable", "toggle", "cancel", "gates", "log", "models", "use", "preview",
    "dismiss",
];

pub(super) enum Command {
    Status,
    On,
    Off,
    Toggle,
    Cancel,
    Gates,
    Log,
    Models,
    /// Overrides the route for the session. `None` restores the route from the settings.
    Use(Option<Route>),
    Preview,
    Dismiss,
}

pub(crate) fn build_command_specs(lang: Lang) -> Vec<CommandSpec> {
    vec![
        CommandSpec {
            name: "advisor",
            description: lang.get_text("command.about"),
            hint: "on|off|status|log|models|use|gates|preview|dismiss|cancel",
        },
        CommandSpec {
            name: MANUAL_COMMAND_NAME,
            description: lang.get_text("command.aboutManual"),
            hint: lang.get_text("command.manualHint"),
        },
    ]
}

impl Command {
    pub(super) fn parse(input: &str) -> Result<Self, LocalizedMessage> {
        let tokens: Vec<&str> = input.split_whitespace().take(3).collect();
        let subcommand = tokens.first().map_or("status".into(), |token| token.to_lowercase());
        Ok(match (subcommand.as_str(), tokens.get(1..).unwrap_or(&[])) {
            ("status", []) => Self::Status,
            ("on" | "enable", []) => Self::On,
            ("off" | "disable", []) => Self::Off,
            ("toggle", []) => Self::Toggle,
            ("cancel", []) => Self::Cancel,
            ("gates", []) => Self::Gates,
            ("log", []) => Self::Log,
            ("models", []) => Self::Models,
            ("preview", []) => Self::Preview,
            ("dismiss", []) => Self::Dismiss,
            ("use", ["default"]) => Self::Use(None),
            ("use", [route]) => Self::Use(Some(Route::parse(route).ok_or(localized_message!("command.useWhat"))?)),
            ("use", _) => return Err(localized_message!("command.useWhat")),
            _ => {
                return Err(localized_message!(
                    "command.unknown",
                    input = truncate_end(input.trim(), 60),
                    words = SUBCOMMAND_NAMES.join(", ")
                )
                .append_suggestion(find_closest_match(&subcommand, SUBCOMMAND_NAMES)));
            }
        })
    }
}
