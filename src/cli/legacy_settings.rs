//! Finds the settings of the three legacy plugins in a YAML document, and migrates them to this plugin's settings.

use serde_json::{Value, json};

use crate::config::{Config, LEGACY_PLUGINS, Settings, find_legacy_plugin, list_fields, normalize_config};
use crate::locale::{Lang, translate};
use crate::profile::js_expressions::{EXPRESSION_KEY, contains_expression};
use crate::profile::key_path;

const ADVISOR_MODE: &str = LEGACY_PLUGINS[0];
const ADVISOR_PLUGIN: &str = LEGACY_PLUGINS[1];
const ADVISOR_FLOW: &str = LEGACY_PLUGINS[2];

/// The config of one legacy plugin in one document.
pub struct LegacyConfig {
    pub plugin_name: &'static str,
    config: Value,
}

#[derive(Debug)]
pub struct ImportedSetting {
    /// The dotted path of the setting in this plugin's config.
    pub path: String,
    pub value: Value,
}

impl ImportedSetting {
    pub fn split_path(&self) -> Vec<&str> {
        self.path.split('.').collect()
    }
}

#[derive(Debug)]
pub struct SkippedSetting {
    /// The setting's path, preceded by the legacy plugin's name if the setting is invalid on its own.
    pub label: String,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct SettingsMigration {
    pub imported: Vec<ImportedSetting>,
    pub skipped: Vec<SkippedSetting>,
}

/// Returns the legacy plugin that `row` configures, by its package name or else by its id. The id is required.
fn identify_legacy_plugin(row: &Value) -> Option<&'static str> {
    let plugin_by_id = match row["id"].as_str()? {
        "advisor-mode" => Some(ADVISOR_MODE),
        ADVISOR_PLUGIN => Some(ADVISOR_PLUGIN),
        "advisor-flow" => Some(ADVISOR_FLOW),
        _ => None,
    };
    row["name"].as_str().and_then(find_legacy_plugin).or(plugin_by_id)
}

/// Collects the config of each legacy plugin row at any depth of `value`. Later rows are placed first in `configs`.
fn collect_row_configs(value: &Value, configs: &mut Vec<LegacyConfig>) {
    if let Some(plugin_name) = identify_legacy_plugin(value) {
        configs.insert(0, LegacyConfig { plugin_name, config: value["config"].clone() });
        return;
    }
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_row_configs(item, configs)),
        Value::Object(entries) => entries.values().for_each(|child| collect_row_configs(child, configs)),
        _ => {}
    }
}

/// Returns the legacy configs in `document` in descending precedence: the rows of a patch file or the sections of a
/// settings file.
pub fn find_legacy_configs(document: &Value) -> Vec<LegacyConfig> {
    let mut configs = Vec::new();
    collect_row_configs(document, &mut configs);
    for (section_name, plugin_name) in [
        ("advisor-mode", ADVISOR_MODE),
        ("advisor", ADVISOR_PLUGIN),
        (ADVISOR_PLUGIN, ADVISOR_PLUGIN),
        ("advisor-flow", ADVISOR_FLOW),
    ] {
        if let Some(config @ Value::Object(_)) = document.get(section_name) {
            configs.push(LegacyConfig { plugin_name, config: config.clone() });
        }
    }
    configs
}

/// Appends the individual settings in `value`, which is at `path`, to `settings`. An object is split only if its path
/// is a prefix of one of `field_paths`.
fn flatten_settings(value: &Value, path: &str, field_paths: &[String], settings: &mut Vec<ImportedSetting>) {
    let is_group = path.is_empty() || field_paths.iter().any(|field_path| field_path.starts_with(&format!("{path}.")));
    match value {
        Value::Object(entries) if is_group && !entries.contains_key(EXPRESSION_KEY) => {
            for (key, child) in entries {
                flatten_settings(child, format!("{path}.{key}").trim_start_matches('.'), field_paths, settings);
            }
        }
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        _ => settings.push(ImportedSetting { path: path.to_owned(), value: value.clone() }),
    }
}

/// Returns the normalized settings of `legacy_config`. Advisor Flow nests its route under the key `advisor`.
fn list_explicit_settings(legacy_config: &LegacyConfig, field_paths: &[String]) -> Vec<ImportedSetting> {
    let mut config = legacy_config.config.clone();
    let mut settings = Vec::new();
    if legacy_config.plugin_name == ADVISOR_FLOW
        && let Some(route) = config.as_object_mut().and_then(|entries| entries.remove("advisor"))
    {
        flatten_settings(&normalize_config(&route), "", field_paths, &mut settings);
    }
    flatten_settings(&normalize_config(&config), "", field_paths, &mut settings);
    settings
}

/// Returns the settings that reproduce the default behavior of `plugin_name`. `current_tools` is the `tools` setting.
fn list_implied_settings(plugin_name: &str, current_tools: &Value) -> Vec<ImportedSetting> {
    let mut tools = current_tools
        .as_array()
        .cloned()
        .or_else(|| json!(Config::default().tools).as_array().cloned())
        .unwrap_or_default();
    if !tools.contains(&json!("advisor")) {
        tools.push(json!("advisor"));
    }
    let create_setting = |path: &str, value| ImportedSetting { path: path.into(), value };
    match plugin_name {
        ADVISOR_PLUGIN => vec![create_setting("allPresets", json!(true)), create_setting("tools", json!(tools))],
        ADVISOR_FLOW => vec![create_setting("allPresets", json!(true)), create_setting("mode", json!("hard"))],
        _ => Vec::new(),
    }
}

fn is_route_path(path: &str) -> bool {
    path == "provider" || path == "model"
}

impl SettingsMigration {
    fn get_imported_value(&self, path: &str) -> Option<&Value> {
        self.imported.iter().find(|setting| setting.path == path).map(|setting| &setting.value)
    }

    /// Imports each of `settings` that is valid and not overridden by a setting that was imported before.
    fn add_explicit_settings(&mut self, plugin_name: &str, settings: Vec<ImportedSetting>, lang: Lang) {
        // Combining the provider of one config with the model of another would produce a route that nobody selected.
        let has_complete_route =
            settings.iter().filter(|setting| is_route_path(&setting.path) && setting.value.is_string()).count() == 2;
        for ImportedSetting { path, value } in settings {
            let skip_reason = match self.get_imported_value(&path) {
                Some(imported_value) if *imported_value == value => continue,
                Some(_) => Some(translate!(lang, "setup.overruled")),
                None if contains_expression(&value) => Some(translate!(lang, "setup.expression")),
                None if is_route_path(&path) && !has_complete_route => Some(translate!(lang, "settings.halfRoute")),
                // These cannot be validated in isolation.
                None if is_route_path(&path) || path == "budget.maxCost" => None,
                None => {
                    let issues = Settings::from_json(&json!({ &path: value })).get_issues(lang);
                    issues.into_iter().next().map(|issue| issue.message)
                }
            };
            match skip_reason {
                Some(reason) => self.skipped.push(SkippedSetting { label: format!("{plugin_name} {path}"), reason }),
                None => self.imported.push(ImportedSetting { path, value }),
            }
        }
    }

    /// Imports the implied settings of `plugin_name`. An explicit setting takes precedence, except that `tools` is
    /// extended.
    fn add_implied_settings(&mut self, plugin_name: &str, current_config: &Value) {
        let current_tools = self.get_imported_value("tools").unwrap_or(&current_config["tools"]);
        for setting in list_implied_settings(plugin_name, current_tools) {
            if setting.path == "tools" {
                self.imported.retain(|imported| imported.path != "tools");
            }
            if self.get_imported_value(&setting.path).is_none() {
                self.imported.push(setting);
            }
        }
    }

    /// Skips the imported settings that are invalid once they are merged into `current_config`. A cost limit, for
    /// example, is valid only together with the prices and the route.
    fn skip_invalid_settings(&mut self, current_config: &Value, lang: Lang) {
        let mut merged_config = current_config.clone();
        for setting in &self.imported {
            key_path::set_value(&mut merged_config, &setting.split_path(), Some(&setting.value));
        }
        for issue in Settings::from_json(&merged_config).get_issues(lang) {
            if let Some(index) = self.imported.iter().position(|setting| setting.path == issue.path) {
                self.skipped.push(SkippedSetting { label: self.imported.remove(index).path, reason: issue.message });
            }
        }
    }
}

/// Migrates `legacy_configs`, of which the first takes precedence in a conflict. `current_config` is this plugin's
/// config, into which the caller merges the result.
pub fn migrate_settings(legacy_configs: &[LegacyConfig], current_config: &Value, lang: Lang) -> SettingsMigration {
    let field_paths: Vec<String> = list_fields().into_iter().map(|field| field.path).collect();
    let mut migration = SettingsMigration::default();
    for legacy_config in legacy_configs {
        let settings = list_explicit_settings(legacy_config, &field_paths);
        migration.add_explicit_settings(legacy_config.plugin_name, settings, lang);
    }
    for legacy_config in legacy_configs {
        migration.add_implied_settings(legacy_config.plugin_name, current_config);
    }
    migration.skip_invalid_settings(current_config, lang);
    migration
}
