//! Dispatches the events of one session to the triggers and the commands, and replies to each hook exactly once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures_lite::future::or;

use crate::protocol::{Effect, Event, Hook, Reply};
use crate::session::{Environment, Session};
use crate::triggers::{self, Triggers};
use crate::types::{Cancellation, PluginErrorCode, Trigger};
use crate::{commands, view};

/// A hook that has not received its reply.
struct PendingHook {
    is_abandoned: bool,
}

pub(crate) struct Router {
    session: Rc<Session>,
    triggers: Triggers,
    /// Keyed by hook id.
    pending_hooks: RefCell<HashMap<u32, PendingHook>>,
    /// The last emitted effect that registered the tools and the policy.
    last_registration: RefCell<Option<Effect>>,
}

impl Router {
    pub(crate) fn new(session: Session) -> Self {
        Self {
            session: Rc::new(session),
            triggers: Triggers::default(),
            pending_hooks: RefCell::default(),
            last_registration: RefCell::default(),
        }
    }

    pub(crate) fn handle_event(
        self: &Rc<Self>,
        environment: &Rc<Environment>,
        now_ms: f64,
        event: Event,
    ) -> Vec<Effect> {
        let session = &self.session;
        session.io.now_ms.set(now_ms);
        if !Rc::ptr_eq(&session.settings.environment(), environment) {
            session.reconfigure(environment);
            self.apply_settings();
        }
        match event {
            Event::Open { commands, agent, .. } => {
                session.settings.update_overrides(|overrides| commands::replay_commands(overrides, &commands));
                session.settings.set_agent(agent);
                self.apply_settings();
            }
            Event::Refresh(agent) => {
                session.settings.set_agent(agent);
                self.apply_settings();
            }
            Event::Hook { id, log_length, hook } => {
                session.log.set_length(log_length);
                self.spawn_hook(id, hook);
            }
            Event::HookCancelled(hook_id) => {
                if let Some(hook) = self.pending_hooks.borrow_mut().get_mut(&hook_id) {
                    hook.is_abandoned = true;
                }
                session
                    .queue
                    .interrupt_reviews(|entry| entry.hook_id == Some(hook_id), &PluginErrorCode::Cancelled.into());
            }
            Event::RequestCompleted { id, outcome } => session.io.resolve_request(id, outcome),
            Event::StreamProgress(phase) => session.queue.record_chunk(phase, now_ms),
            Event::LedgerStored(error) => {
                if error.is_some() {
                    session.work_store.handle_write_failure();
                }
                session.ledger.handle_write_result(error);
            }
            Event::UserMessageQueued => {
                session.queue.interrupt_reviews(
                    |entry| entry.trigger.get_policy().cancellation == Cancellation::OnTurnCancelOrUserMessage,
                    &PluginErrorCode::Preempted.into(),
                );
            }
            Event::UserCancelled => {
                session.cancel_reviews(&PluginErrorCode::Cancelled.into(), Trigger::belongs_to_turn)
            }
            Event::Close => {
                for hook in self.pending_hooks.borrow_mut().values_mut() {
                    hook.is_abandoned = true;
                }
                session.queue.interrupt_reviews(|_| true, &PluginErrorCode::Cancelled.into());
                session.ledger.retry_failed_write();
                return [self.run_tasks(), session.io.cancel_tasks()].concat();
            }
        }
        self.run_tasks()
    }

    /// Polls the session's tasks until all are blocked, and returns their effects.
    fn run_tasks(&self) -> Vec<Effect> {
        let mut effects = self.session.io.run_until_stalled();
        // The writes precede the replies, so that every delivered review is also persisted.
        let ledger_effect = self.session.ledger.take_store_effect();
        let work_effect = self.session.work_store.take_store_effect(ledger_effect.is_some());
        effects.splice(..0, work_effect.into_iter().chain(ledger_effect));
        effects
    }

    fn spawn_hook(self: &Rc<Self>, hook_id: u32, hook: Hook) {
        self.pending_hooks.borrow_mut().insert(hook_id, PendingHook { is_abandoned: false });
        let router = self.clone();
        self.session.io.spawn_task(async move {
            let io = &router.session.io;
            let abandonment =
                io.wait_until(|| router.pending_hooks.borrow()[&hook_id].is_abandoned.then_some(Reply::Pass));
            let reply = or(router.dispatch_hook(hook_id, hook), abandonment).await;
            router.pending_hooks.borrow_mut().remove(&hook_id);
            io.emit_effect(Effect::Reply { id: hook_id, reply });
        });
    }

    async fn dispatch_hook(&self, hook_id: u32, hook: Hook) -> Reply {
        let session = &self.session;
        match hook {
            Hook::BeforeStep { source_kinds: incoming } => self.triggers.handle_step(session, &incoming).await,
            Hook::BeforeToolCall { call, is_nested: inner } => {
                self.triggers.handle_call(session, hook_id, &call, inner).await
            }
            Hook::BeforeSubagentToolCall { call, working_directory: directory } => {
                self.triggers.handle_subagent_call(session, hook_id, &call, &directory).await
            }
            Hook::TurnStopping => self.triggers.handle_turn_stopping(session, hook_id).await,
            Hook::TurnEnded { turn, was_cancelled } => {
                triggers::turn_end::finalize_turn(session, turn, was_cancelled).await
            }
            Hook::ApplyAction { advice_id, action } => {
                triggers::user_actions::apply_action(session, &advice_id, action).await
            }
            Hook::ListModels { working_model } => {
                Reply::Models { choices: commands::models::list_candidates(session, working_model).await }
            }
            Hook::Forked { commands } => {
                let lines = commands::inherit_overrides(session, &commands);
                self.apply_settings();
                Reply::RunCommands { lines }
            }
            Hook::ExecuteTool { call, is_nested: inner } => {
                triggers::consultation::execute_tool(session, hook_id, &call, inner).await
            }
            Hook::ExecuteCommand { id: command_id, name, input } => {
                let reply = commands::run_command(session, &command_id, &name, &input).await;
                self.apply_settings();
                reply
            }
            Hook::WatchView { known_revision, lang } => view::poll_view(session, known_revision, lang).await,
            Hook::TestConnection { route, lang } => {
                commands::connection_test::test_connection(session, route, lang).await
            }
        }
    }

    /// Synchronizes the running reviews and the registered tools with the session's overrides and the settings.
    fn apply_settings(&self) {
        let session = &self.session;
        if let Err(failure) = session.settings.check_review_allowed() {
            session.cancel_reviews(&failure, |_| true);
        }
        session.ledger.apply_prices();
        let registration = triggers::build_tool_registration(session);
        let previous_registration = self.last_registration.replace(Some(registration.clone()));
        if previous_registration.as_ref() != Some(&registration) {
            session.io.emit_effect(registration);
        }
        session.notifier.invalidate_history();
    }
}
