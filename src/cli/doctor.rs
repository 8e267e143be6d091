//! `doctor`: checks an installation without modifying it, and prints a remedy for each problem.

use serde_json::{Value, json};

use super::arguments::CliArguments;
use super::manifest::{find_legacy_plugins, get_dependency_specifier, list_bundles};
use super::providers::list_providers;
use super::system::{CliResult, SystemRequest, SystemResponse};
use super::target_profile::{PATCH_FILE_NAME, Profile};
use crate::config::{Settings, check_row_ids};
use crate::locale::{LocalizedMessage, localized_message};
use crate::profile::js_expressions::{EXPRESSION_KEY, is_expression};
use crate::profile::key_path;
use crate::profile::patch_file::PACKAGE_NAME;
use crate::text::find_closest_match;

const REQUIRED_FILES: [&str; 10] = [
    "package.json",
    PATCH_FILE_NAME,
    "dist/index.js",
    "dist/preset.js",
    "dist/client.js",
    "dist/core.wasm",
    "dist/setup.wasm",
    "dist/former-preset.js",
    "locale/en.json",
    "locale/zh.json",
];

/// Displayed instead of a provider or model name that is an expression.
const EXPRESSION_PLACEHOLDER: &str = "!!js";

/// The outcome of a check that did not fail. A failed check returns an error.
enum CheckOutcome {
    Pass(LocalizedMessage),
    Warn(LocalizedMessage),
}

struct DoctorCheck {
    id: &'static str,
    run: fn(&Profile) -> CliResult<CheckOutcome>,
}

/// One line of the output.
struct CheckReport {
    id: &'static str,
    status: &'static str,
    message: String,
}

const HOST_CHECK: DoctorCheck = DoctorCheck { id: "host", run: check_host };
const INSTALLATION_CHECKS: [DoctorCheck; 4] = [
    DoctorCheck { id: "dependency", run: check_dependency },
    DoctorCheck { id: "bundle", run: check_bundle },
    DoctorCheck { id: "files", run: check_files },
    DoctorCheck { id: "wasm", run: check_wasm },
];
const CONFIGURATION_CHECKS: [DoctorCheck; 5] = [
    DoctorCheck { id: "settings", run: check_settings },
    DoctorCheck { id: "route", run: check_route },
    DoctorCheck { id: "rows", run: check_duplicate_rows },
    DoctorCheck { id: "older", run: check_legacy_plugins },
    DoctorCheck { id: "backup", run: check_backup },
];

/// Resolves `relative_path` against the installed copy of this package.
fn resolve_installed_path(profile: &Profile, relative_path: &str) -> String {
    profile.resolve_path(&format!("node_modules/{PACKAGE_NAME}/{relative_path}"))
}

fn check_host(profile: &Profile) -> CliResult<CheckOutcome> {
    let version = profile.verify_host_version()?;
    // The running plugin writes this file while the host lacks a capability, and deletes it otherwise.
    match profile.system.read_file(&profile.resolve_path("advisor-missing-capabilities.txt"))? {
        Some(capability_names) => Err(localized_message!("doctor.incompatibleHost", names = capability_names.trim())),
        None => Ok(CheckOutcome::Pass(localized_message!("doctor.host", version = version))),
    }
}

fn check_dependency(profile: &Profile) -> CliResult<CheckOutcome> {
    profile.ensure_exists()?;
    let manifest = profile.read_manifest()?;
    let specifier = get_dependency_specifier(&manifest).ok_or(localized_message!("doctor.noDependency"))?;
    Ok(CheckOutcome::Pass(localized_message!("doctor.dependency", source = specifier)))
}

/// Checks that the plugin's bundle is listed exactly once, after the host's base and app bundles.
fn check_bundle(profile: &Profile) -> CliResult<CheckOutcome> {
    let manifest = profile.read_manifest()?;
    let bundles = list_bundles(&manifest);
    let plugin_index =
        bundles.iter().position(|bundle| *bundle == PACKAGE_NAME).ok_or(localized_message!("doctor.noBundle"))?;
    let is_host_bundle = |bundle: &str| {
        bundle.starts_with("@deepseek-ai/")
            && ["/dsh-base", "-app", "/dsh-headless"].iter().any(|suffix| bundle.ends_with(suffix))
    };
    match bundles[plugin_index + 1..].iter().find(|bundle| **bundle == PACKAGE_NAME || is_host_bundle(bundle)) {
        Some(bundle) => Err(localized_message!("doctor.bundleOrder", later = bundle)),
        None => Ok(CheckOutcome::Pass(localized_message!("doctor.bundle"))),
    }
}

fn check_files(profile: &Profile) -> CliResult<CheckOutcome> {
    let missing_files: Vec<&str> = REQUIRED_FILES
        .into_iter()
        .filter(|file| !profile.system.path_exists(&resolve_installed_path(profile, file)))
        .collect();
    if missing_files.is_empty() {
        Ok(CheckOutcome::Pass(localized_message!("doctor.files")))
    } else {
        Err(localized_message!("doctor.noFiles", names = missing_files.join(", ")))
    }
}

fn check_wasm(profile: &Profile) -> CliResult<CheckOutcome> {
    let path = resolve_installed_path(profile, "dist/core.wasm");
    match (profile.system.handle_request)(SystemRequest::ValidateWasm { path }) {
        SystemResponse::Success => Ok(CheckOutcome::Pass(localized_message!("doctor.wasm"))),
        _ => Err(localized_message!("doctor.noWasm")),
    }
}

/// Returns the configs of the plugin's row in ascending precedence: the profile's, then those of the DSH home.
fn read_configs(profile: &Profile) -> CliResult<Vec<Value>> {
    let profile_patch = profile.read_patch()?;
    let home_patch = profile.read_patch_file(&format!("{}/{PATCH_FILE_NAME}", profile.dsh_home))?;
    Ok([profile_patch.list_configs(), home_patch.list_configs()].concat())
}

/// Replaces each `!!js` expression in `value` with `null`, because only the host can evaluate it.
fn clear_expressions(value: &mut Value) {
    match value {
        Value::Object(entries) if entries.contains_key(EXPRESSION_KEY) => *value = Value::Null,
        Value::Object(entries) => entries.values_mut().for_each(clear_expressions),
        Value::Array(items) => items.iter_mut().for_each(clear_expressions),
        _ => {}
    }
}

fn check_settings(profile: &Profile) -> CliResult<CheckOutcome> {
    if let Some(reason) = check_row_ids(profile.read_patch()?.rows()) {
        return Err(reason);
    }
    let lang = profile.system.lang;
    let source_config = read_configs(profile)?.pop().unwrap_or_default();
    let mut literal_config = source_config.clone();
    clear_expressions(&mut literal_config);
    let settings = Settings::from_json(&literal_config);
    let has_literal_issue =
        settings.get_issues(lang).iter().any(|issue| !is_expression(key_path::get_value(&source_config, &issue.keys)));
    if has_literal_issue {
        let path = profile.resolve_path(PATCH_FILE_NAME);
        return Err(localized_message!("doctor.badSettings", issues = settings.summarize_issues(lang), path = path));
    }
    let message_key = if literal_config == source_config { "doctor.settings" } else { "doctor.settingsPartly" };
    Ok(CheckOutcome::Pass(localized_message!(message_key)))
}

/// Returns the provider or model name in `value`, or `None` if it is unset or empty.
fn get_route_component(value: &Value) -> Option<&str> {
    if is_expression(value) { Some(EXPRESSION_PLACEHOLDER) } else { value.as_str().filter(|name| !name.is_empty()) }
}

fn check_route(profile: &Profile) -> CliResult<CheckOutcome> {
    let config = read_configs(profile)?.pop().unwrap_or_default();
    let (Some(provider_id), Some(model)) =
        (get_route_component(&config["provider"]), get_route_component(&config["model"]))
    else {
        return Ok(CheckOutcome::Warn(localized_message!("doctor.noRoute")));
    };
    let provider_list = list_providers(profile)?;
    let Some(provider) = provider_list.providers.iter().find(|provider| provider.id == provider_id) else {
        let known_ids: Vec<&str> = provider_list.providers.iter().map(|provider| provider.id.as_str()).collect();
        let reason = localized_message!("doctor.noProvider", provider = provider_id, names = known_ids.join(", "))
            .append_suggestion(find_closest_match(provider_id, known_ids.iter().copied()));
        if provider_list.may_be_incomplete || provider_id == EXPRESSION_PLACEHOLDER {
            return Ok(CheckOutcome::Warn(reason.append_message(localized_message!("doctor.mayBeAdded"))));
        }
        return Err(reason);
    };
    let route = format!("{provider_id}/{model}");
    if provider.models.iter().any(|listed_model| listed_model == model) {
        return Ok(CheckOutcome::Pass(localized_message!("doctor.route", route = route)));
    }
    if provider.models.is_empty() || model == EXPRESSION_PLACEHOLDER {
        return Ok(CheckOutcome::Warn(localized_message!("doctor.modelUnchecked", route = route)));
    }
    let reason = localized_message!("doctor.noModel", route = route, names = provider.models.join(", "));
    if provider.rejects_unlisted_models { Err(reason) } else { Ok(CheckOutcome::Warn(reason)) }
}

fn check_duplicate_rows(profile: &Profile) -> CliResult<CheckOutcome> {
    let config_count = read_configs(profile)?.len();
    let is_plugin_row =
        |row: &Value| row["id"] == "advisor" || row["id"] == "advisor-preset" || row["name"] == PACKAGE_NAME;
    if profile.read_patch()?.iter_inserted_rows().any(is_plugin_row) {
        Err(localized_message!("doctor.insertedTwice"))
    } else if config_count > 1 {
        Ok(CheckOutcome::Warn(localized_message!("doctor.configuredTwice", count = config_count)))
    } else {
        Ok(CheckOutcome::Pass(localized_message!("doctor.rows")))
    }
}

fn check_legacy_plugins(profile: &Profile) -> CliResult<CheckOutcome> {
    let legacy_plugins = find_legacy_plugins(&profile.read_manifest()?, &profile.read_patch()?);
    if legacy_plugins.is_empty() {
        Ok(CheckOutcome::Pass(localized_message!("doctor.noOlder")))
    } else {
        Err(localized_message!("doctor.older", names = legacy_plugins.join(" "), profile = profile.name))
    }
}

fn check_backup(profile: &Profile) -> CliResult<CheckOutcome> {
    Ok(match profile.find_latest_backup() {
        Some(directory) => CheckOutcome::Pass(localized_message!("doctor.backup", path = directory)),
        None => CheckOutcome::Warn(localized_message!("doctor.noBackup")),
    })
}

/// Returns the error of the first installation check that fails for `profile`.
pub(super) fn verify_installation(profile: &Profile) -> CliResult<()> {
    for check in INSTALLATION_CHECKS {
        (check.run)(profile)?;
    }
    Ok(())
}

fn run_check(profile: &Profile, check: DoctorCheck) -> CheckReport {
    let (status, message) = match (check.run)(profile) {
        Ok(CheckOutcome::Pass(message)) => ("PASS", message),
        Ok(CheckOutcome::Warn(message)) => ("WARN", message),
        Err(message) => ("FAIL", message),
    };
    CheckReport { id: check.id, status, message: message.translate(profile.system.lang) }
}

/// Runs every check and prints the results. Returns whether no check failed.
pub(super) fn run_doctor(profile: &Profile, arguments: &CliArguments) -> bool {
    let checks = [HOST_CHECK].into_iter().chain(INSTALLATION_CHECKS).chain(CONFIGURATION_CHECKS);
    let reports: Vec<CheckReport> = checks.map(|check| run_check(profile, check)).collect();
    let is_healthy = reports.iter().all(|report| report.status != "FAIL");
    let output = if arguments.output_json {
        let json_reports: Vec<Value> = reports
            .iter()
            .map(|CheckReport { id, status, message }| json!({ "id": id, "status": status, "message": message }))
            .collect();
        json!({ "ok": is_healthy, "profile": profile.name, "checks": json_reports }).to_string()
    } else {
        let lines: Vec<String> =
            reports.iter().map(|CheckReport { id, status, message }| format!("{status} {id:<10} {message}")).collect();
        lines.join("\n")
    };
    profile.system.print_line(output);
    is_healthy
}
