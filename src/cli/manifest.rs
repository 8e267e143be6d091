//! Queries a profile's `package.json`.

use serde_json::Value;

use crate::config::{LEGACY_PLUGINS, find_legacy_plugin};
use crate::profile::patch_file::{PACKAGE_NAME, PatchFile};

pub(super) const MANIFEST_FILE_NAME: &str = "package.json";

/// Returns the version range or path under which `manifest` depends on this package.
pub(super) fn get_dependency_specifier(manifest: &Value) -> Option<&str> {
    manifest["dependencies"][PACKAGE_NAME].as_str()
}

pub(super) fn list_bundles(manifest: &Value) -> Vec<&str> {
    manifest["dsh"]["profile"]["bundles"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

pub(super) fn has_presets(manifest: &Value) -> bool {
    list_bundles(manifest).iter().any(|bundle| bundle.contains("web-app") || bundle.contains("desktop"))
}

/// Returns the legacy plugins that are a dependency or a bundle in `manifest`, or an enabled row that `patch` inserts.
pub(super) fn find_legacy_plugins(manifest: &Value, patch: &PatchFile) -> Vec<&'static str> {
    let row_names =
        patch.iter_inserted_rows().filter(|row| row["disabled"] != true).filter_map(|row| row["name"].as_str());
    let dependency_names = manifest["dependencies"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    let installed_plugins: Vec<&str> =
        dependency_names.chain(list_bundles(manifest)).chain(row_names).filter_map(find_legacy_plugin).collect();
    LEGACY_PLUGINS.into_iter().filter(|plugin_name| installed_plugins.contains(plugin_name)).collect()
}
