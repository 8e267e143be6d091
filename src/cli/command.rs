//! Validates the command line and dispatches to the subcommand.

use super::arguments::CliArguments;
use super::system::{CliResult, SystemClient, SystemRequest, SystemResponse};
use super::target_profile::Profile;
use super::{backup, doctor, import, install, report, uninstall};
use crate::locale::{LocalizedMessage, localized_message, translate};
use crate::text::{find_closest_match, is_in_word_list};

const SUBCOMMANDS: [&str; 6] = ["install", "doctor", "report", "import", "uninstall", "restore"];

const EXIT_SUCCESS: u8 = 0;
const EXIT_FAILURE: u8 = 1;
const EXIT_USAGE_ERROR: u8 = 2;

/// Runs the subcommand in `arguments` and returns the exit code. All I/O goes through `handle_request`.
pub fn run_cli(arguments: &CliArguments, handle_request: &dyn Fn(SystemRequest) -> SystemResponse) -> u8 {
    let system = SystemClient { handle_request, lang: arguments.lang };
    let subcommand = arguments.positionals.first().map_or("help", String::as_str);
    if arguments.show_help || subcommand == "help" {
        system.print_message(localized_message!("setup.usage"));
        return EXIT_SUCCESS;
    }
    if let Err(error) = validate_arguments(arguments, subcommand) {
        system.print_error(error);
        return EXIT_USAGE_ERROR;
    }
    match run_subcommand(system, arguments, subcommand) {
        Ok(true) => EXIT_SUCCESS,
        Ok(false) => EXIT_FAILURE,
        Err(error) => {
            system.print_error(error);
            EXIT_FAILURE
        }
    }
}

fn validate_arguments(arguments: &CliArguments, subcommand: &str) -> CliResult<()> {
    if !SUBCOMMANDS.contains(&subcommand) {
        return Err(localized_message!("setup.unknown", word = subcommand)
            .append_suggestion(find_closest_match(subcommand, SUBCOMMANDS)));
    }
    match find_unexpected_argument(arguments, subcommand) {
        Some(argument) => Err(localized_message!("setup.extra", command = subcommand, word = argument)),
        None => Ok(()),
    }
}

/// Returns the first positional argument or option in `arguments` that `subcommand` does not accept.
fn find_unexpected_argument<'a>(arguments: &'a CliArguments, subcommand: &str) -> Option<&'a str> {
    let max_positional_count = if matches!(subcommand, "import" | "report") { 2 } else { 1 };
    if let Some(positional) = arguments.positionals.get(max_positional_count) {
        Some(positional)
    } else if (arguments.provider.is_some() || arguments.model.is_some()) && subcommand != "install" {
        Some("--provider, --model")
    } else if arguments.output_json && !matches!(subcommand, "doctor" | "report") {
        Some("--json")
    } else if arguments.check_outcome && subcommand != "report" {
        Some("--check")
    } else {
        None
    }
}

/// Returns `Ok(false)` if `subcommand` ran to completion but one of its checks failed.
fn run_subcommand(system: SystemClient, arguments: &CliArguments, subcommand: &str) -> CliResult<bool> {
    if subcommand == "report" {
        return report::run_report(system, arguments);
    }
    let profile = Profile::from_arguments(system, arguments)?;
    let confirm_plan = |plan| request_confirmation(&profile, arguments, plan);
    match subcommand {
        "doctor" => return Ok(doctor::run_doctor(&profile, arguments)),
        "install" => install::run_install(&profile, arguments, &confirm_plan)?,
        "import" => import::run_import(&profile, arguments.input_path.as_deref(), &confirm_plan)?,
        "uninstall" => uninstall::run_uninstall(&profile, arguments, &confirm_plan)?,
        _ => backup::run_restore(&profile, &confirm_plan)?,
    }
    Ok(true)
}

/// Prints `plan` and returns whether to execute it. Returns an error if the user declines.
fn request_confirmation(profile: &Profile, arguments: &CliArguments, plan: Vec<LocalizedMessage>) -> CliResult<bool> {
    let system = profile.system;
    system.print_message(localized_message!("setup.plan", path = profile.get_directory()));
    for step in std::iter::once(localized_message!("setup.planBackup")).chain(plan) {
        system.print_line(format!("  - {}", step.translate(system.lang)));
    }
    if arguments.dry_run {
        system.print_message(localized_message!("setup.dryRun"));
        return Ok(false);
    }
    let is_confirmed = arguments.assume_yes
        || system
            .read_line(translate!(system.lang, "setup.question"))
            .is_some_and(|line| is_in_word_list(line.trim(), "y yes 是"));
    if is_confirmed { Ok(true) } else { Err(localized_message!("setup.declined")) }
}
