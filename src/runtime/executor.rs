//! A single-threaded executor that lets the core use `async` code without performing I/O.
//!
//! Awaiting a request queues it as an effect, its outcome arrives as an event, and dropping the future aborts it. Tasks
//! are polled only inside [`Io::run_until_stalled`], in spawn order, so the same events produce the same effects.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::protocol::{Effect, Outcome, Request};

type Task = Pin<Box<dyn Future<Output = ()>>>;

#[derive(Default)]
pub(crate) struct Io {
    /// Timestamp of the event being handled, in milliseconds since the Unix epoch.
    pub(crate) now_ms: Cell<f64>,
    effects: RefCell<Vec<Effect>>,
    /// The requests that tasks are awaiting, by request id. The value is `None` until the outcome arrives.
    pending_requests: RefCell<HashMap<u32, Option<Outcome>>>,
    last_request_id: Cell<u32>,
    tasks: RefCell<Vec<Task>>,
    /// Set when a task makes progress, which can unblock another task.
    needs_poll: Cell<bool>,
}

/// Aborts the request `request_id` when dropped, unless its outcome has arrived.
struct AbortGuard<'a> {
    io: &'a Io,
    request_id: u32,
}

impl Drop for AbortGuard<'_> {
    fn drop(&mut self) {
        if let Some(None) = self.io.pending_requests.borrow_mut().remove(&self.request_id) {
            self.io.emit_effect(Effect::AbortRequest { id: self.request_id });
        }
        self.io.wake_tasks();
    }
}

impl Io {
    /// Schedules another poll of every task.
    pub(crate) fn wake_tasks(&self) {
        self.needs_poll.set(true);
    }

    pub(crate) fn emit_effect(&self, effect: Effect) {
        self.effects.borrow_mut().push(effect);
        self.wake_tasks();
    }

    pub(super) async fn send_request(&self, request: Request) -> Outcome {
        let id = self.last_request_id.get() + 1;
        self.last_request_id.set(id);
        self.pending_requests.borrow_mut().insert(id, None);
        self.emit_effect(Effect::SendRequest { id, request });
        let _abort_guard = AbortGuard { io: self, request_id: id };
        self.wait_until(|| self.take_outcome(id)).await
    }

    /// Removes the request `request_id` and returns its outcome, if the outcome has arrived.
    fn take_outcome(&self, request_id: u32) -> Option<Outcome> {
        let mut pending_requests = self.pending_requests.borrow_mut();
        let outcome = pending_requests.get_mut(&request_id)?.take()?;
        pending_requests.remove(&request_id);
        Some(outcome)
    }

    /// Calls `poll_value` on every poll until it returns `Some`, and returns that value.
    pub(crate) async fn wait_until<T>(&self, mut poll_value: impl FnMut() -> Option<T>) -> T {
        let value = poll_fn(|_| poll_value().map_or(Poll::Pending, Poll::Ready)).await;
        self.wake_tasks();
        value
    }

    pub(crate) fn spawn_task(&self, task: impl Future<Output = ()> + 'static) {
        self.tasks.borrow_mut().push(Box::pin(task));
        self.wake_tasks();
    }

    /// Stores `outcome` for the task that awaits `request_id`. Discards `outcome` if the request was aborted.
    pub(crate) fn resolve_request(&self, request_id: u32, outcome: Outcome) {
        if let Some(slot) = self.pending_requests.borrow_mut().get_mut(&request_id) {
            *slot = Some(outcome);
        }
    }

    /// Polls all tasks until none makes progress, and returns the queued effects.
    pub(crate) fn run_until_stalled(&self) -> Vec<Effect> {
        let mut context = Context::from_waker(Waker::noop());
        loop {
            self.needs_poll.set(false);
            let mut tasks = self.tasks.take();
            tasks.retain_mut(|task| task.as_mut().poll(&mut context).is_pending());
            tasks.append(&mut self.tasks.borrow_mut());
            self.tasks.replace(tasks);
            if !self.needs_poll.get() {
                return self.effects.take();
            }
        }
    }

    /// Drops all unfinished tasks, which aborts their requests, and returns the queued effects.
    pub(crate) fn cancel_tasks(&self) -> Vec<Effect> {
        drop(self.tasks.take());
        self.effects.take()
    }
}
