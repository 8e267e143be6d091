//! Runs one review at a time, in FIFO order. A newly enqueued review preempts any background review.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::notifier::Notifier;
use crate::ledger::ReviewOrigin;
use crate::locale::{LocalizedMessage, localized_message};
use crate::protocol::StreamPhase;
use crate::types::{Failure, PluginErrorCode, Trigger};

pub(crate) struct QueueEntry {
    pub(crate) trigger: Trigger,
    pub(crate) hook_id: Option<u32>,
    pub(crate) enqueue_time_ms: f64,
    pub(crate) origin: ReviewOrigin,
    pub(crate) activity: RefCell<LocalizedMessage>,
    interruption: OnceCell<Failure>,
}

impl QueueEntry {
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interruption.get().is_some()
    }
}

/// Removes a review's entry from the queue when dropped.
pub(crate) struct QueueGuard<'a> {
    queue: &'a ReviewQueue,
    entry: Rc<QueueEntry>,
}

impl QueueGuard<'_> {
    pub(crate) fn get_interruption(&self) -> Option<Failure> {
        self.entry.interruption.get().cloned()
    }

    pub(crate) fn is_first(&self) -> bool {
        self.queue.get_first_entry().is_some_and(|first_entry| Rc::ptr_eq(&first_entry, &self.entry))
    }
}

impl Drop for QueueGuard<'_> {
    fn drop(&mut self) {
        self.queue.entries.borrow_mut().retain(|other| !Rc::ptr_eq(other, &self.entry));
    }
}

pub(crate) struct ReviewQueue {
    notifier: Rc<Notifier>,
    entries: RefCell<Vec<Rc<QueueEntry>>>,
    /// The time of the last streamed reply chunk, in milliseconds since the Unix epoch.
    last_chunk_time: Cell<f64>,
}

impl ReviewQueue {
    pub(super) fn new(notifier: Rc<Notifier>) -> Self {
        Self { notifier, entries: RefCell::default(), last_chunk_time: Cell::new(0.0) }
    }

    /// Sets the activity message of the running review, and invalidates the view if it changed.
    pub(crate) fn set_activity(&self, activity: LocalizedMessage) {
        let Some(entry) = self.get_first_entry() else { return };
        let previous_activity = entry.activity.replace(activity.clone());
        if previous_activity != activity {
            self.notifier.invalidate_view();
        }
    }

    pub(crate) fn record_chunk(&self, phase: StreamPhase, now_ms: f64) {
        self.last_chunk_time.set(now_ms);
        self.set_activity(localized_message!(if phase == StreamPhase::Thinking {
            "ui.doing.thinking"
        } else {
            "ui.doing.writing"
        }));
    }

    pub(super) fn last_chunk_time(&self) -> f64 {
        self.last_chunk_time.get()
    }

    pub(crate) fn enqueue_review(
        &self,
        trigger: Trigger,
        hook_id: Option<u32>,
        origin: ReviewOrigin,
        now_ms: f64,
    ) -> QueueGuard<'_> {
        self.interrupt_reviews(|entry| entry.trigger.runs_in_background(), &PluginErrorCode::Preempted.into());
        let entry = Rc::new(QueueEntry {
            trigger,
            hook_id,
            enqueue_time_ms: now_ms,
            origin,
            activity: RefCell::new(localized_message!("ui.doing.queued")),
            interruption: OnceCell::new(),
        });
        self.entries.borrow_mut().push(entry.clone());
        QueueGuard { queue: self, entry }
    }

    pub(crate) fn get_first_entry(&self) -> Option<Rc<QueueEntry>> {
        self.entries.borrow().first().cloned()
    }

    pub(crate) fn list_entries(&self) -> Vec<Rc<QueueEntry>> {
        self.entries.borrow().clone()
    }

    /// Interrupts each entry that satisfies `is_selected`. An entry retains the first `reason` that it receives.
    pub(crate) fn interrupt_reviews(&self, is_selected: impl Fn(&QueueEntry) -> bool, reason: &Failure) {
        for entry in self.entries.borrow().iter().filter(|entry| is_selected(entry)) {
            entry.interruption.get_or_init(|| reason.clone());
        }
    }
}
