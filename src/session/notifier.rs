//! The session's warnings, and the revision numbers by which the browser detects that its view is stale.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::settings::SessionSettings;
use crate::locale::{Lang, LocalizedMessage, localized_message};
use crate::protocol::Effect;
use crate::runtime::Io;
use crate::types::Route;

pub(crate) struct Notifier {
    io: Rc<Io>,
    settings: Rc<SessionSettings>,
    warnings: RefCell<Vec<LocalizedMessage>>,
    /// Incremented whenever the browser's view may have changed.
    revision: Cell<u32>,
    /// The revision at which the reviews or their totals last changed.
    history_revision: Cell<u32>,
}

impl Notifier {
    pub(super) fn new(io: Rc<Io>, settings: Rc<SessionSettings>) -> Self {
        Self { io, settings, warnings: RefCell::default(), revision: Cell::new(0), history_revision: Cell::new(0) }
    }

    pub(crate) fn revision(&self) -> u32 {
        self.revision.get()
    }

    pub(crate) fn history_revision(&self) -> u32 {
        self.history_revision.get()
    }

    pub(crate) fn invalidate_history(&self) {
        self.invalidate_view();
        self.history_revision.set(self.revision.get());
    }

    pub(crate) fn invalidate_view(&self) {
        self.revision.set(self.revision.get().wrapping_add(1));
        self.io.wake_tasks();
    }

    /// Returns the localized warnings about conditions that do not prevent reviews.
    pub(crate) fn format_warnings(&self, lang: Lang) -> Vec<String> {
        let format_route = |route: Option<Route>| route.map(|route| route.to_string());
        let advisor_name = format_route(self.settings.get_configured_route());
        let mut messages: Vec<String> = self.warnings.borrow().iter().map(|warning| warning.translate(lang)).collect();
        if advisor_name.is_some() && advisor_name == format_route(self.settings.get_working_model()) {
            messages.push(localized_message!("ui.sameModel").translate(lang));
        }
        messages
    }

    /// Emits `warning` unless it is already active. It replaces any warning with the same key, and is displayed until
    /// it is cleared.
    pub(super) fn report_warning(&self, warning: LocalizedMessage) {
        if !self.warnings.borrow().contains(&warning) {
            self.clear_warning(warning.key());
            self.io.emit_effect(Effect::LogWarning { message: warning.translate(self.settings.resolve_lang()) });
            self.warnings.borrow_mut().push(warning);
        }
    }

    pub(super) fn clear_warning(&self, key: &str) {
        self.warnings.borrow_mut().retain(|warning| warning.key() != key);
        self.invalidate_view();
    }
}
