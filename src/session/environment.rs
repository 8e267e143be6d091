//! The state that all sessions share: the settings and the properties of the DSH profile.

use std::rc::Rc;

use crate::config::{Config, Mode, Settings, find_legacy_plugin};
use crate::locale::Lang;
use crate::protocol::HostConfig;
use crate::types::{Failure, PluginErrorCode};

#[derive(Default)]
pub(crate) struct Environment {
    pub(crate) settings: Settings,
    /// A reference-counted copy of `settings.config`.
    pub(super) config: Rc<Config>,
    pub(crate) has_presets: bool,
    /// Whether DSH runs a single task from the command line, without a browser UI.
    pub(crate) is_headless: bool,
    /// The package name of a legacy advisor plugin that is also loaded.
    pub(crate) conflicting_plugin: Option<&'static str>,
    pub(crate) missing_capabilities: Vec<String>,
    pub(crate) lang: Option<Lang>,
    pub(crate) system_lang: Lang,
}

impl Environment {
    pub(crate) fn new(host: &HostConfig) -> Self {
        let mut settings = Settings::from_json(&host.config);
        let is_headless = host.packages.iter().any(|name| name == "@deepseek-ai/dsh-headless");
        // No user reads a headless answer before a script relies on it, so every answer is reviewed.
        if is_headless && host.config["mode"].is_null() {
            settings.config.mode = Mode::Hard;
        }
        Self {
            config: Rc::new(settings.config.clone()),
            settings,
            has_presets: host.packages.iter().any(|name| name == "@deepseek-ai/dsh-agent-preset"),
            is_headless,
            conflicting_plugin: host.packages.iter().find_map(|name| find_legacy_plugin(name)),
            missing_capabilities: host.missing_capabilities.clone(),
            lang: host.lang,
            system_lang: host.system_lang,
        }
    }

    /// Returns the failure that prevents advisor requests in all sessions, if any.
    pub(crate) fn find_blocking_failure(&self, lang: Lang) -> Option<Failure> {
        if !self.missing_capabilities.is_empty() {
            Some(Failure::new(PluginErrorCode::HostIncompatible, self.missing_capabilities.join(", ")))
        } else if let Some(package) = self.conflicting_plugin {
            Some(Failure::new(PluginErrorCode::Conflict, package))
        } else if !self.settings.is_valid() {
            Some(Failure::new(PluginErrorCode::InvalidSettings, self.settings.summarize_issues(lang)))
        } else {
            None
        }
    }
}
