//! The effective settings of one session, combined from the profile, the session overrides and the agent's preset.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use super::environment::Environment;
use super::log_reader::LogReader;
use super::overrides::SessionOverrides;
use crate::config::Config;
use crate::locale::Lang;
use crate::protocol::AgentSetup;
use crate::types::{Failure, PluginErrorCode, Route};

const ADVISOR_PRESET_NAME: &str = "advisor";

pub(crate) struct SessionSettings {
    log: Rc<LogReader>,
    is_subagent: bool,
    environment: RefCell<Rc<Environment>>,
    agent: RefCell<AgentSetup>,
    overrides: RefCell<SessionOverrides>,
    /// The language of the page that last displayed this session.
    browser_lang: Cell<Option<Lang>>,
}

impl SessionSettings {
    pub(super) fn new(environment: Rc<Environment>, is_subagent: bool, log: Rc<LogReader>) -> Self {
        Self {
            log,
            is_subagent,
            environment: RefCell::new(environment),
            agent: RefCell::default(),
            overrides: RefCell::default(),
            browser_lang: Cell::default(),
        }
    }

    pub(crate) fn environment(&self) -> Rc<Environment> {
        self.environment.borrow().clone()
    }

    pub(crate) fn config(&self) -> Rc<Config> {
        self.environment.borrow().config.clone()
    }

    pub(super) fn set_environment(&self, environment: Rc<Environment>) {
        self.environment.replace(environment);
    }

    pub(crate) fn set_agent(&self, agent: AgentSetup) {
        self.agent.replace(agent);
    }

    pub(crate) fn get_working_model(&self) -> Option<Route> {
        self.agent.borrow().working_model.clone()
    }

    pub(crate) fn overrides(&self) -> Ref<'_, SessionOverrides> {
        self.overrides.borrow()
    }

    pub(crate) fn update_overrides(&self, update: impl FnOnce(&mut SessionOverrides)) {
        update(&mut self.overrides.borrow_mut());
    }

    pub(crate) fn set_browser_lang(&self, lang: Lang) {
        self.browser_lang.set(Some(lang));
    }

    /// Returns the first available language of: the host setting, the browser, the user's messages, the system.
    pub(crate) fn resolve_lang(&self) -> Lang {
        let environment = self.environment();
        environment.lang.or(self.browser_lang.get()).or(self.log.transcript().lang).unwrap_or(environment.system_lang)
    }

    fn is_enabled_by_default(&self) -> bool {
        let environment = self.environment();
        let config = &environment.settings.config;
        let has_preset = self.agent.borrow().preset.as_deref() == Some(ADVISOR_PRESET_NAME);
        config.default_on && (has_preset || config.all_presets || !environment.has_presets)
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.overrides.borrow().is_enabled.unwrap_or_else(|| self.is_enabled_by_default())
    }

    /// Returns the reason why this session cannot have an advisor, regardless of `overrides`.
    pub(crate) fn find_ineligibility_reason(&self) -> Option<Failure> {
        let environment = self.environment();
        let config = &environment.settings.config;
        if self.is_subagent {
            Some(Failure::from(PluginErrorCode::Subagent))
        } else if environment.conflicting_plugin.is_some() {
            environment.find_blocking_failure(self.resolve_lang())
        } else if !config.enabled {
            Some(Failure::from(PluginErrorCode::Disabled))
        } else {
            let excluded_model = self.get_working_model().filter(|model| config.is_disabled_for_model(model));
            excluded_model.map(|model| Failure::new(PluginErrorCode::ModelExcluded, model))
        }
    }

    /// A session that was ever enabled retains its tools and policy prompt, which preserves the working model's prompt
    /// cache.
    pub(crate) fn has_tools(&self) -> bool {
        (self.overrides.borrow().was_enabled || self.is_enabled_by_default())
            && self.find_ineligibility_reason().is_none()
    }

    pub(crate) fn check_review_allowed(&self) -> Result<(), Failure> {
        if let Some(failure) =
            self.find_ineligibility_reason().or_else(|| self.environment().find_blocking_failure(self.resolve_lang()))
        {
            return Err(failure);
        }
        if !self.is_enabled() {
            return Err(Failure::from(PluginErrorCode::Off));
        }
        Ok(())
    }

    /// Returns the advisor route from `overrides`, or else from the settings.
    pub(crate) fn get_configured_route(&self) -> Option<Route> {
        self.overrides.borrow().route.clone().or_else(|| self.environment().settings.config.get_route())
    }

    /// Automatic reviews require a configured route, because self-review by the working model can be worse than none.
    pub(crate) fn allows_automatic_reviews(&self) -> bool {
        self.check_review_allowed().is_ok() && self.get_configured_route().is_some()
    }

    /// Returns the primary route followed by the distinct fallback routes.
    pub(crate) fn resolve_routes(&self) -> Result<Vec<Route>, Failure> {
        let primary_route = self.get_configured_route().or_else(|| self.get_working_model());
        let mut routes = vec![primary_route.ok_or_else(|| Failure::from(PluginErrorCode::NoRoute))?];
        for fallback in &self.environment().settings.config.fallbacks {
            if !routes.contains(fallback) {
                routes.push(fallback.clone());
            }
        }
        Ok(routes)
    }
}
