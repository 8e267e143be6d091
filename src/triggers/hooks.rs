//! The handlers for the hooks of the host's agent loop. They define the order in which the triggers run.

use std::rc::Rc;

use super::completion::CompletionGate;
use super::delivery::{self, Caller};
use super::gate::{Gate, InterceptedCall};
use super::harm::HarmGate;
use super::loops::LoopGate;
use super::outbox::Outbox;
use super::patrol::Patrol;
use super::per_turn::PerTurn;
use super::plan::PlanGate;
use super::push::PushGate;
use crate::paths;
use crate::protocol::{Reply, ToolCall};
use crate::session::{INSTRUCTIONS_FILE_NAME, Session};

#[derive(Default)]
pub(crate) struct Triggers {
    plan_gate: PlanGate,
    completion_gate: CompletionGate,
    loop_gate: LoopGate,
    push_gate: PushGate,
    harm_gate: HarmGate,
    patrol: Patrol,
    outbox: Outbox,
    /// Whether a gate is ending the current turn.
    is_halted: PerTurn<bool>,
}

impl Triggers {
    /// Returns the gates in evaluation order. The first objection denies the call.
    fn list_gates(&self) -> [&dyn Gate; 5] {
        [&self.plan_gate, &self.completion_gate, &self.loop_gate, &self.push_gate, &self.harm_gate]
    }

    /// Delivers the queued notices and starts a patrol if one is due. Never waits for the advisor. `message_sources`
    /// contains the source kind of each message that the step is about to consume.
    pub(crate) async fn handle_step(&self, session: &Rc<Session>, message_sources: &[String]) -> Reply {
        if !session.settings.has_tools() {
            return Reply::Pass;
        }
        session.wait_until_ready().await;
        session.approval.begin_turn();
        let suppressed_sources = self.loop_gate.take_redundant_sources(session);
        let has_user_message = message_sources.iter().any(|source| source == "user");
        *self.is_halted.borrow_mut(session) &= session.settings.is_enabled() && !has_user_message;
        if *self.is_halted.borrow_mut(session) {
            return Reply::EndTurn;
        }
        // With no message and no tool result to process, the host ends the turn here. A notice would add a step.
        if message_sources.is_empty() && !session.log.transcript().turn.last_step_has_calls {
            return Reply::Pass;
        }
        let is_first_step = session.log.transcript().turn.preceding_step == session.log.transcript().get_last_step();
        let has_new_request = has_user_message && is_first_step;
        let is_new_work = !session.approval.is_postponed() && !session.log.transcript().turn.was_interrupted;
        if session.work.has_changed_file(INSTRUCTIONS_FILE_NAME) {
            // Unapproved work must not instruct its own review.
        } else if has_new_request && is_new_work {
            session.instructions.load_file().await;
        } else if is_first_step {
            session.instructions.reload_file_if_unmodified(&session.log, &session.workspace).await;
        }
        let notices = self.outbox.take_notices(session, has_new_request);
        let task_session = session.clone();
        session.io.spawn_task(async move { task_session.workspace.prefetch_state(has_new_request).await });
        self.patrol.start_if_due(session);
        if notices.is_empty() && suppressed_sources.is_empty() {
            Reply::Pass
        } else {
            Reply::EnterStep { notices, excluded_source_kinds: suppressed_sources }
        }
    }

    /// Runs the gates on `call` before it executes. `is_inner` is true if a code-mode program made the call.
    pub(crate) async fn handle_call(&self, session: &Session, hook_id: u32, call: &ToolCall, is_inner: bool) -> Reply {
        if session.settings.check_review_allowed().is_err() {
            return Reply::Pass;
        }
        session.wait_until_ready().await;
        session.log.expect_call(call);
        if *self.is_halted.borrow_mut(session) {
            return Reply::Deny {
                reason: "The advisor stopped this turn, so this call did not run.".into(),
                metadata: None,
            };
        }
        for gate in self.list_gates() {
            // Checked for each gate, because the settings can change while a gate awaits a review.
            if session.settings.allows_automatic_reviews()
                && let Some(objection) = gate.check_call(InterceptedCall { session, hook_id, call }).await
            {
                *self.is_halted.borrow_mut(session) = objection.ends_turn;
                return delivery::deliver_as_denial(session, objection, Caller::from_inner_flag(is_inner));
            }
        }
        let mutating_step = session
            .log
            .transcript()
            .find_pending_call(&call.id)
            .filter(|pending| pending.call.is_mutating())
            .map(|pending| pending.step);
        if let Some(step) = mutating_step {
            session.workspace.prepare_for_change(step).await;
        }
        Reply::Pass
    }

    /// Runs only the push gate and the harm gate on `call`. `subagent_directory` is the working directory of the calling subagent.
    pub(crate) async fn handle_subagent_call(
        &self,
        session: &Session,
        hook_id: u32,
        call: &ToolCall,
        subagent_directory: &str,
    ) -> Reply {
        if !session.settings.allows_automatic_reviews() {
            return Reply::Pass;
        }
        session.wait_until_ready().await;
        let parsed_call = session.log.transcript().call_parser.parse_call(call);
        let working_directory = paths::join_path(&subagent_directory.replace('\\', "/"), &parsed_call.workdir);
        let intercepted = InterceptedCall { session, hook_id, call };
        if let Some(objection) = self.push_gate.check_command(intercepted, &parsed_call).await {
            return delivery::deliver_as_denial(session, objection, Caller::Subagent);
        }
        let objection = self
            .harm_gate
            .check_command(intercepted, &parsed_call, &working_directory, "A subagent's call, which waits")
            .await;
        objection.map_or(Reply::Pass, |objection| delivery::deliver_as_denial(session, objection, Caller::Subagent))
    }

    /// Runs the loop gate and then the completion gate before the turn ends. An objection continues the turn.
    pub(crate) async fn handle_turn_stopping(&self, session: &Session, hook_id: u32) -> Reply {
        if !session.settings.allows_automatic_reviews() {
            return Reply::Pass;
        }
        session.wait_until_ready().await;
        if *self.is_halted.borrow_mut(session) {
            return Reply::Pass;
        }
        let mut objection = self.loop_gate.check_turn_end(session, hook_id).await;
        if objection.is_none() {
            objection = self.completion_gate.review_answer(session, hook_id).await;
        }
        objection.map_or(Reply::Pass, |advice| delivery::deliver_as_send_back(session, &advice))
    }
}
