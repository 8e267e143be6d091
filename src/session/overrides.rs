//! The per-session overrides that slash commands set. The settings apply wherever an override is `None`.

use crate::types::Route;

#[derive(Default)]
pub(crate) struct SessionOverrides {
    pub(super) is_enabled: Option<bool>,
    /// Whether `is_enabled` has ever been `Some(true)`.
    pub(super) was_enabled: bool,
    pub(crate) route: Option<Route>,
}

impl SessionOverrides {
    pub(crate) fn set_enabled(&mut self, is_enabled: bool) {
        self.is_enabled = Some(is_enabled);
        self.was_enabled |= is_enabled;
    }
}
