//! The core's entry point for the shim. It owns the shared configuration and one router per session key.

use std::collections::HashMap;
use std::rc::Rc;

use crate::commands;
use crate::protocol::{ConfigUpdate, Effect, Event, HostConfig};
use crate::router::Router;
use crate::session::{Environment, Session, SessionIdentity};
use crate::workspace::WorkspaceRoot;

#[derive(Default)]
pub struct Engine {
    environment: Rc<Environment>,
    /// Keyed by session key.
    routers: HashMap<u32, Rc<Router>>,
}

impl Engine {
    /// Replaces the configuration with `host_config`. Each session applies it on its next event; send
    /// [`Event::Refresh`] to apply it immediately.
    pub fn apply_config(&mut self, host_config: &HostConfig) -> ConfigUpdate {
        self.environment = Rc::new(Environment::new(host_config));
        let lang = host_config.lang.unwrap_or(host_config.system_lang);
        let warning = self.environment.find_blocking_failure(lang).map(|failure| failure.format_model_message(lang));
        ConfigUpdate {
            commands: commands::build_command_specs(lang),
            defers_registration: self.environment.conflicting_plugin.is_some(),
            warning,
        }
    }

    /// Dispatches `event` to the session with `session_key` and returns the resulting effects, or none if no such
    /// session is open. `now_ms` is the Unix time in milliseconds.
    pub fn handle_event(&mut self, session_key: u32, now_ms: f64, event: Event) -> Vec<Effect> {
        if let Event::Open {
            id, workspace_root: root, is_subagent: subagent, inherited_event_count: inherited, ..
        } = &event
        {
            let session = Session::new(
                self.environment.clone(),
                SessionIdentity {
                    id: id.clone(),
                    root: WorkspaceRoot::new(root),
                    is_subagent: *subagent,
                    inherited_length: *inherited,
                },
            );
            self.routers.insert(session_key, Rc::new(Router::new(session)));
        }
        let router = if matches!(event, Event::Close) {
            self.routers.remove(&session_key)
        } else {
            self.routers.get(&session_key).cloned()
        };
        router.map(|router| router.handle_event(&self.environment, now_ms, event)).unwrap_or_default()
    }
}
