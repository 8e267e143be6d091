//! `uninstall`: removes the package, and installs the fallback preset so that Advisor Mode sessions can still resume.

use super::arguments::CliArguments;
use super::manifest::{get_dependency_specifier, has_presets, list_bundles};
use super::system::{CliResult, ConfirmPlanFn};
use super::target_profile::Profile;
use crate::locale::localized_message;
use crate::profile::fallback_preset;
use crate::profile::patch_file::PACKAGE_NAME;

pub(super) fn run_uninstall(profile: &Profile, arguments: &CliArguments, confirm_plan: ConfirmPlanFn) -> CliResult<()> {
    profile.ensure_exists()?;
    let system = profile.system;
    let manifest = profile.read_manifest()?;
    let is_installed = get_dependency_specifier(&manifest).is_some();
    let preset_path = profile.resolve_path(fallback_preset::FILE_NAME);
    // This also repairs a profile from which the package was removed with `dsh plugin remove`.
    let requires_fallback_preset = has_presets(&manifest)
        && !(fallback_preset::has_row(&profile.read_patch()?) && system.path_exists(&preset_path));
    let mut plan = Vec::new();
    if is_installed {
        plan.push(localized_message!("setup.planRemove", dsh = profile.dsh_executable));
    }
    if requires_fallback_preset {
        plan.push(localized_message!("setup.planFormer", path = preset_path));
    }
    if plan.is_empty() {
        system.print_message(localized_message!("setup.notInstalled"));
        return Ok(());
    }
    let source_path = format!("{}/dist/former-preset.js", arguments.package_directory);
    let preset_source =
        system.read_file(&source_path)?.ok_or(localized_message!("setup.noFile", path = source_path))?;
    let write_patch =
        if requires_fallback_preset { Some(profile.prepare_patch_edit(&fallback_preset::add_row)?) } else { None };
    if !confirm_plan(plan)? {
        return Ok(());
    }

    profile.run_transaction("uninstall", &|| {
        if is_installed {
            profile.run_plugin_command(&["remove", PACKAGE_NAME])?;
        }
        if let Some(write_patch) = &write_patch {
            system.update_file(&preset_path, Some(&preset_source))?;
            write_patch()?;
        }
        let manifest = profile.read_manifest()?;
        if get_dependency_specifier(&manifest).is_some() || list_bundles(&manifest).contains(&PACKAGE_NAME) {
            return Err(localized_message!("setup.stillThere"));
        }
        Ok(())
    })?;
    system.print_message(localized_message!("setup.uninstalled"));
    Ok(())
}
