//! Identifies the legacy plugins that this plugin replaces.

/// These plugins register the same command, tool and preset names as this plugin.
pub(crate) const LEGACY_PLUGINS: [&str; 3] = ["dsh-advisor-mode", "dsh-advisor-plugin", "dsh-advisor-flow"];

/// Returns the legacy plugin that `name` refers to. `name` is the name of a row or a dependency, and may include a
/// scope, a directory or a subpath.
pub(crate) fn find_legacy_plugin(name: &str) -> Option<&'static str> {
    LEGACY_PLUGINS.into_iter().find(|plugin| name.split(['/', '\\']).any(|component| component == *plugin))
}
