//! Loads, updates and saves one session's ledger.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use serde_json::Value;

use super::log_reader::LogReader;
use super::notifier::Notifier;
use super::settings::SessionSettings;
use crate::ledger::{BudgetLimit, GateOutcome, Ledger, Review};
use crate::locale::{localized_message, translate};
use crate::protocol::Effect;
use crate::runtime::Io;
use crate::types::{Delivery, LogSeq, Trigger, TurnNumber};
use crate::workspace::WorkspaceRoot;

const LEDGER_KEY: &str = "session";
/// A record that cannot be parsed is copied to this key, because the next review overwrites `LEDGER_KEY`.
const BACKUP_KEY: &str = "unreadable";
const INITIAL_RETRY_DELAY_MS: u32 = 1_000;
const MAX_BACKOFF_EXPONENT: u32 = 6;

pub(crate) struct LedgerStore {
    io: Rc<Io>,
    log: Rc<LogReader>,
    settings: Rc<SessionSettings>,
    notifier: Rc<Notifier>,
    ledger: RefCell<Ledger>,
    /// Whether the working model has yet to be notified that the budget is exhausted.
    has_pending_budget_notice: Cell<bool>,
    is_loaded: Cell<bool>,
    /// Whether the host returned no record, which it also does for a file that is not valid JSON.
    was_absent: Cell<bool>,
    /// Set if loading the stored record failed, because saving would then overwrite reviews that were never loaded.
    is_saving_disabled: Cell<bool>,
    is_dirty: Cell<bool>,
    /// The number of consecutive failed writes.
    write_failure_count: Cell<u32>,
}

impl LedgerStore {
    pub(super) fn new(io: Rc<Io>, log: Rc<LogReader>, settings: Rc<SessionSettings>, notifier: Rc<Notifier>) -> Self {
        Self {
            io,
            log,
            settings,
            notifier,
            ledger: RefCell::default(),
            has_pending_budget_notice: Cell::new(false),
            is_loaded: Cell::new(false),
            was_absent: Cell::new(false),
            is_saving_disabled: Cell::new(false),
            is_dirty: Cell::new(false),
            write_failure_count: Cell::new(0),
        }
    }

    pub(crate) fn read(&self) -> Ref<'_, Ledger> {
        self.ledger.borrow()
    }

    pub(super) fn take_was_absent(&self) -> bool {
        self.was_absent.take()
    }

    pub(crate) fn take_budget_notice(&self) -> bool {
        self.has_pending_budget_notice.take()
    }

    pub(super) async fn load(&self, session_id: &str, root: &WorkspaceRoot, inherited_length: LogSeq) {
        if self.is_loaded.get() {
            return;
        }
        let load_result = self.io.load_ledger(session_id, LEDGER_KEY).await;
        let inherited_ledger = if load_result.as_ref().is_ok_and(Value::is_null) {
            self.load_inherited_ledger(inherited_length).await
        } else {
            None
        };
        if self.is_loaded.replace(true) {
            return;
        }
        match load_result {
            Ok(record) if record.is_null() => {
                self.was_absent.set(true);
                if let Some(inherited_ledger) = inherited_ledger {
                    self.update(|ledger| *ledger = inherited_ledger);
                }
            }
            Ok(record) => match Ledger::from_json(&record) {
                Ok(ledger) => *self.ledger.borrow_mut() = ledger,
                Err(error) => {
                    self.io.emit_effect(Effect::StoreLedger { key: BACKUP_KEY, record: record.to_string() });
                    let reason = self.log.redact(error.to_string());
                    self.notifier.report_warning(localized_message!("notice.ledgerDamaged", why = reason));
                }
            },
            Err(error) => {
                self.is_saving_disabled.set(true);
                let reason = self.log.redact(error.message);
                self.notifier.report_warning(localized_message!("notice.ledgerClosed", why = reason));
            }
        }
        self.ledger.borrow_mut().workspace_directory = root.directory().into();
        self.notifier.invalidate_history();
        self.apply_prices();
        if !self.settings.is_enabled() {
            self.drop_pending_advice(|_| true);
        }
    }

    /// Returns the parent session's ledger, restricted to the turns that this fork inherited.
    async fn load_inherited_ledger(&self, inherited_length: LogSeq) -> Option<Ledger> {
        if inherited_length == LogSeq(0) || !self.settings.has_tools() {
            return None;
        }
        let parent = self.io.find_parent().await?;
        let record = self.io.load_ledger(&parent.id, LEDGER_KEY).await.ok()?;
        Some(Ledger::from_json(&record).ok()?.into_fork(parent.turn, inherited_length))
    }

    pub(crate) fn update<T>(&self, edit: impl FnOnce(&mut Ledger) -> T) -> T {
        self.mark_modified();
        edit(&mut self.ledger.borrow_mut())
    }

    fn mark_modified(&self) {
        self.is_dirty.set(true);
        self.notifier.invalidate_history();
    }

    pub(crate) fn set_delivery(&self, advice_id: &str, delivery: Delivery) {
        self.update(|ledger| {
            if let Some(review) = ledger.find_review_mut(advice_id) {
                review.delivery = delivery;
            }
        });
    }

    pub(crate) fn set_gate_outcome(&self, advice_id: &str, outcome: GateOutcome) {
        self.update(|ledger| {
            if let Some(call) =
                ledger.find_review_mut(advice_id).and_then(|review| review.origin.intercepted_call.as_mut())
            {
                call.outcome = outcome;
            }
        });
    }

    pub(super) fn drop_pending_advice(&self, is_selected: impl Fn(Trigger) -> bool) {
        self.take_pending_advice(|review| is_selected(review.advice.trigger), Delivery::Dropped);
    }

    /// Returns the reviews with pending advice that satisfy `is_selected`, and sets their stored status to `delivery`.
    /// Pending advice is stored in the ledger so that it persists across restarts.
    pub(crate) fn take_pending_advice(
        &self,
        mut is_selected: impl FnMut(&Review) -> bool,
        delivery: Delivery,
    ) -> Vec<Review> {
        let selected_reviews: Vec<Review> = {
            let ledger = self.ledger.borrow();
            ledger
                .reviews
                .iter()
                .filter(|review| review.delivery == Delivery::Pending && is_selected(review))
                .cloned()
                .collect()
        };
        for review in &selected_reviews {
            self.set_delivery(&review.advice.id, delivery);
        }
        selected_reviews
    }

    /// Emits a warning once per exhausted limit, or once per turn for `BudgetLimit::ReviewsPerTurn`.
    pub(crate) fn announce_exhausted_budget(&self) {
        let environment = self.settings.environment();
        let turn = self.log.transcript().turn.number;
        let limit = self.ledger.borrow().find_exhausted_limit(&environment.settings.config, Trigger::Patrol, turn);
        let announcement =
            limit.map(|limit| (limit, if limit == BudgetLimit::ReviewsPerTurn { turn } else { TurnNumber(0) }));
        if self.ledger.borrow().announced_limit != announcement {
            self.update(|ledger| ledger.announced_limit = announcement);
            self.has_pending_budget_notice.set(true);
            self.io
                .emit_effect(Effect::LogWarning { message: translate!(self.settings.resolve_lang(), "notice.budget") });
        }
    }

    /// Adds the cost of usage that was recorded before its route's price was configured.
    pub(crate) fn apply_prices(&self) {
        if self.ledger.borrow_mut().apply_prices(&self.settings.environment().settings.config.prices) {
            self.mark_modified();
        }
    }

    /// Returns how long automatic reviews remain paused, or `None` if they are not paused.
    pub(crate) fn get_remaining_pause_ms(&self) -> Option<f64> {
        self.ledger
            .borrow()
            .circuit_breaker
            .get_remaining_pause_ms(&self.settings.resolve_routes().ok()?, self.io.now_ms.get())
    }

    /// Handles the result of a write; `error_message` is `None` on success. A failed write is retried with exponential
    /// backoff until one succeeds.
    pub(crate) fn handle_write_result(self: &Rc<Self>, error_message: Option<String>) {
        let previous_failure_count = self.write_failure_count.get();
        let Some(error_message) = error_message else {
            self.write_failure_count.set(0);
            if previous_failure_count > 0 {
                self.notifier.clear_warning("notice.ledgerUnsaved");
            }
            return;
        };
        self.write_failure_count.set(previous_failure_count + 1);
        if previous_failure_count == 0 {
            self.notifier
                .report_warning(localized_message!("notice.ledgerUnsaved", why = self.log.redact(error_message)));
        }
        let store = self.clone();
        self.io.spawn_task(async move {
            store.io.sleep(INITIAL_RETRY_DELAY_MS << previous_failure_count.min(MAX_BACKOFF_EXPONENT)).await;
            if store.write_failure_count.get() == previous_failure_count + 1 {
                store.is_dirty.set(true);
            }
        });
    }

    /// If the last write failed, schedules a retry without the backoff delay.
    pub(crate) fn retry_failed_write(&self) {
        if self.write_failure_count.get() > 0 {
            self.is_dirty.set(true);
        }
    }

    /// Returns the effect that saves the ledger if it has unsaved changes, and clears `is_dirty`.
    pub(crate) fn take_store_effect(&self) -> Option<Effect> {
        if !self.is_loaded.get() || self.is_saving_disabled.get() || !self.is_dirty.take() {
            return None;
        }
        let record = serde_json::to_string(&*self.ledger.borrow()).ok()?;
        Some(Effect::StoreLedger { key: LEDGER_KEY, record })
    }
}
