//! A gate is a trigger that intercepts a tool call of the working model and blocks it until the advisor responds.

use std::pin::Pin;

use crate::protocol::ToolCall;
use crate::session::Session;
use crate::types::Advice;

/// A tool call that is blocked until all gates have checked it.
#[derive(Clone, Copy)]
pub(super) struct InterceptedCall<'a> {
    pub(super) session: &'a Session,
    /// The id of the hook that awaits the result of the gates.
    pub(super) hook_id: u32,
    pub(super) call: &'a ToolCall,
}

/// Advice that denies a call.
pub(super) struct Objection {
    pub(super) advice: Advice,
    /// The prompt text that tells the working model how to proceed after the denial.
    pub(super) instruction: &'static str,
    /// Whether the denial also ends the turn.
    pub(super) ends_turn: bool,
}

impl Objection {
    pub(super) fn new(advice: Advice, instruction: &'static str) -> Self {
        Self { advice, instruction, ends_turn: false }
    }
}

pub(super) type GateFuture<'a> = Pin<Box<dyn Future<Output = Option<Objection>> + 'a>>;

pub(super) trait Gate {
    /// Resolves to `None` to pass `intercepted` to the next gate. A failed review also resolves to `None`.
    fn check_call<'a>(&'a self, intercepted: InterceptedCall<'a>) -> GateFuture<'a>;
}
