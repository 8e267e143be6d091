//! `install`: adds a copy of this package to the profile, and sets the route if one is specified.

use serde_json::Value;

use super::arguments::CliArguments;
use super::doctor::verify_installation;
use super::manifest::{find_legacy_plugins, get_dependency_specifier, has_presets};
use super::system::{CliResult, ConfirmPlanFn, SystemClient, SystemRequest};
use super::target_profile::Profile;
use crate::locale::localized_message;
use crate::profile::patch_file::{PACKAGE_NAME, PatchFile};
use crate::text;

/// The entries of the package directory that the host requires.
const PACKAGE_ENTRIES: [&str; 6] = ["package.json", "cordis.patch.yml", "icon.svg", "LICENSE", "locale", "dist"];

/// The values of `--provider` and `--model`.
#[derive(Clone, Copy)]
struct RouteArguments<'a> {
    provider: &'a str,
    model: &'a str,
}

/// Returns `None` if neither option is specified, and an error if one of them is missing or blank.
fn parse_route_arguments(arguments: &CliArguments) -> CliResult<Option<RouteArguments<'_>>> {
    match (arguments.provider.as_deref(), arguments.model.as_deref()) {
        (Some(provider), Some(model)) if !provider.trim().is_empty() && !model.trim().is_empty() => {
            Ok(Some(RouteArguments { provider, model }))
        }
        (None, None) => Ok(None),
        _ => Err(localized_message!("setup.halfRoute")),
    }
}

/// Returns a directory name that is unique to the build in `package_directory`. Each build has its own copy, so that
/// `restore` finds the one that a backup refers to.
fn compute_build_name(system: SystemClient, package_directory: &str) -> CliResult<String> {
    let source_hash = system.read_file(&format!("{package_directory}/dist/sources.sha256"))?.unwrap_or_default();
    Ok(format!(
        "{PACKAGE_NAME}-{}-{:08x}",
        env!("CARGO_PKG_VERSION"),
        text::compute_stable_hash(&[source_hash.trim()]) as u32
    ))
}

/// Copies the package from `source_directory` to `target_directory`, unless they are the same directory.
fn copy_package(system: SystemClient, source_directory: &str, target_directory: &str) -> CliResult<()> {
    if source_directory.replace('\\', "/").trim_end_matches('/') == target_directory.replace('\\', "/") {
        return Ok(());
    }
    let request = SystemRequest::CopyEntries {
        source_directory: source_directory.into(),
        entry_names: PACKAGE_ENTRIES.map(String::from).into(),
        target_directory: target_directory.into(),
    };
    system.send_request(target_directory, request)?;
    Ok(())
}

pub(super) fn run_install(profile: &Profile, arguments: &CliArguments, confirm_plan: ConfirmPlanFn) -> CliResult<()> {
    let system = profile.system;
    let route = parse_route_arguments(arguments)?;
    if profile.name == "desktop" {
        profile.ensure_exists()?;
    }
    profile.verify_host_version()?;
    let manifest = profile.read_manifest()?;
    let patch = profile.read_patch()?;
    let edit_patch = |patch: &mut PatchFile| {
        let Some(route) = route else { return Ok(()) };
        patch.set_setting(&["provider"], &Value::from(route.provider))?;
        patch.set_setting(&["model"], &Value::from(route.model))
    };
    let write_patch = profile.prepare_patch_edit(&edit_patch)?;

    let build_name = compute_build_name(system, &arguments.package_directory)?;
    let build_directory = format!("{}/advisor/packages/{build_name}", profile.dsh_home);
    let specifier = get_dependency_specifier(&manifest);
    let is_up_to_date =
        specifier.is_some_and(|specifier| specifier.ends_with(&build_name)) && verify_installation(profile).is_ok();
    let config = patch.get_config();
    let mut plan = Vec::new();
    if !is_up_to_date {
        plan.push(localized_message!("setup.planAdd", path = build_directory, dsh = profile.dsh_executable));
    }
    if let Some(RouteArguments { provider, model }) = route
        && (config["provider"] != provider || config["model"] != model)
    {
        plan.push(localized_message!("setup.planRoute", route = format!("{provider}/{model}")));
    }
    if plan.is_empty() {
        system.print_message(localized_message!("setup.alreadyInstalled"));
        return Ok(());
    }
    if patch.iter_inserted_rows().any(|row| row["name"] == PACKAGE_NAME) {
        return Err(localized_message!("doctor.insertedTwice"));
    }
    if !confirm_plan(plan)? {
        return Ok(());
    }

    if !profile.exists() {
        // Any DSH command creates the profile, and the backup requires an initial state to restore.
        profile.run_dsh(&["--profile", &profile.name, "--dump-default-config"])?;
    }
    profile.run_transaction("install", &|| {
        if !is_up_to_date {
            copy_package(system, &arguments.package_directory, &build_directory)?;
            // The host registers a bundle only when its dependency is new, and an interrupted run may have added the
            // dependency already.
            if specifier.is_some() && verify_installation(profile).is_err() {
                profile.run_plugin_command(&["remove", PACKAGE_NAME])?;
            }
            profile.run_plugin_command(&["add", &build_directory])?;
        }
        write_patch()?;
        verify_installation(profile)
    })?;

    let next_step_key = if has_presets(&profile.read_manifest()?) { "setup.pickMode" } else { "setup.everySession" };
    system.print_message(
        localized_message!("setup.installed", profile = profile.name).append_message(localized_message!(next_step_key)),
    );
    if route.is_none() && config["model"].is_null() {
        system.print_message(localized_message!("doctor.noRoute"));
    }
    let legacy_plugins = find_legacy_plugins(&manifest, &patch);
    if !legacy_plugins.is_empty() {
        system.print_message(localized_message!(
            "doctor.older",
            names = legacy_plugins.join(" "),
            profile = profile.name
        ));
    }
    Ok(())
}
