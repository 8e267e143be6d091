//! `import`: copies the legacy plugins' settings into the plugin's row, and lists the settings that it skips.

use serde_json::Value;

use super::legacy_settings::{ImportedSetting, LegacyConfig, find_legacy_configs, migrate_settings};
use super::manifest::find_legacy_plugins;
use super::system::{CliResult, ConfirmPlanFn};
use super::target_profile::{PATCH_FILE_NAME, Profile};
use crate::config::normalize_config;
use crate::locale::localized_message;
use crate::profile::patch_file::PatchFile;
use crate::profile::yaml_parse::parse_yaml;
use crate::text;

/// Reads the legacy configs from `input_path`, or from the default files if it is `None`. Fails if there are none.
fn read_legacy_configs(profile: &Profile, input_path: Option<&str>) -> CliResult<Vec<LegacyConfig>> {
    let paths = match input_path {
        Some(path) => vec![path.to_owned()],
        // The host migrates `settings.yaml` into the profile and then renames it, so the profile's rows are newer than
        // the renamed file.
        None => vec![
            format!("{}/settings.yaml", profile.dsh_home),
            profile.resolve_path(PATCH_FILE_NAME),
            format!("{}/settings.yaml.imported", profile.dsh_home),
        ],
    };
    let mut legacy_configs = Vec::new();
    for path in &paths {
        let Some(text) = profile.system.read_file(path)? else {
            if input_path.is_some() {
                return Err(localized_message!("setup.noFile", path = path));
            }
            continue;
        };
        let document =
            parse_yaml(&text).map_err(|error| localized_message!("setup.unreadable", path = path, why = error))?;
        for legacy_config in find_legacy_configs(&document) {
            profile.system.print_message(localized_message!(
                "setup.found",
                plugin = legacy_config.plugin_name,
                path = path
            ));
            legacy_configs.push(legacy_config);
        }
    }
    if legacy_configs.is_empty() {
        return Err(localized_message!("setup.nothingFound", paths = paths.join(", ")));
    }
    Ok(legacy_configs)
}

pub(super) fn run_import(profile: &Profile, input_path: Option<&str>, confirm_plan: ConfirmPlanFn) -> CliResult<()> {
    profile.ensure_exists()?;
    let system = profile.system;
    let legacy_configs = read_legacy_configs(profile, input_path)?;

    let patch = profile.read_patch()?;
    let current_config = normalize_config(&patch.get_config());
    let mut migration = migrate_settings(&legacy_configs, &current_config, system.lang);
    for setting in &migration.skipped {
        system.print_message(localized_message!("setup.left", key = setting.label, why = setting.reason));
    }
    let get_current_value = |path: &str| path.split('.').fold(&current_config, |group, key| &group[key]);
    migration.imported.retain(|setting| *get_current_value(&setting.path) != setting.value);
    if migration.imported.is_empty() {
        system.print_message(localized_message!("setup.nothingNew"));
        return Ok(());
    }

    let edit_patch = |patch: &mut PatchFile| {
        migration.imported.iter().try_for_each(|setting| patch.set_setting(&setting.split_path(), &setting.value))
    };
    let write_patch = profile.prepare_patch_edit(&edit_patch)?;
    let format_value = |value: &Value| text::truncate_end(&value.to_string(), 200);
    let plan = migration.imported.iter().map(|ImportedSetting { path, value }| match get_current_value(path) {
        Value::Null => localized_message!("setup.planSet", key = path, value = format_value(value)),
        old_value => {
            localized_message!(
                "setup.planReplace",
                key = path,
                value = format_value(value),
                old = format_value(old_value)
            )
        }
    });
    if !confirm_plan(plan.collect())? {
        return Ok(());
    }

    profile.run_transaction("import", &write_patch)?;
    system.print_message(localized_message!("setup.imported"));
    let legacy_plugins = find_legacy_plugins(&profile.read_manifest()?, &patch);
    if !legacy_plugins.is_empty() {
        system.print_message(localized_message!(
            "doctor.older",
            names = legacy_plugins.join(" "),
            profile = profile.name
        ));
    }
    Ok(())
}
