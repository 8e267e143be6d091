//! The queue priority, the budget class and the cancellation rule of each trigger's reviews.

use super::advice::Trigger;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Priority {
    /// Any review that is queued later cancels it, and the working model does not wait for it.
    Background,
    Foreground,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BudgetClass {
    /// No limit applies.
    Exempt,
    /// The limits apply, and the circuit breaker does not.
    Requested,
    /// The limits and the circuit breaker apply.
    Reserved,
    /// Like `Reserved`, and the remaining budget must also cover one `Reserved` review.
    Automatic,
}

/// The events that cancel a running review, besides `/advisor cancel` and `/advisor off`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cancellation {
    /// The review does not belong to a turn, and a fork also inherits its pending advice.
    Never,
    OnTurnCancel,
    OnTurnCancelOrUserMessage,
}

pub(crate) struct TriggerPolicy {
    pub(crate) priority: Priority,
    pub(crate) budget: BudgetClass,
    pub(crate) cancellation: Cancellation,
    /// Whether the ledger records the review even if it is refused or cancelled before it is sent to a route.
    pub(crate) records_refusal: bool,
    /// Describes the review in the advice message to the working model.
    pub(crate) description: &'static str,
}

impl Trigger {
    pub(crate) const fn get_policy(self) -> TriggerPolicy {
        use {BudgetClass::*, Cancellation::*, Priority::*};
        const GATE_POLICY: TriggerPolicy = TriggerPolicy {
            priority: Foreground,
            budget: Automatic,
            cancellation: OnTurnCancel,
            records_refusal: false,
            description: "",
        };
        match self {
            Self::Tool => TriggerPolicy { budget: Requested, description: "your question", ..GATE_POLICY },
            Self::Manual => TriggerPolicy {
                budget: Exempt,
                cancellation: Never,
                records_refusal: true,
                description: "a review that the user asked for",
                ..GATE_POLICY
            },
            Self::Patrol => TriggerPolicy { priority: Background, description: "a routine look", ..GATE_POLICY },
            Self::Loop => TriggerPolicy { description: "repeated attempts", ..GATE_POLICY },
            Self::Plan => TriggerPolicy { description: "your plan", ..GATE_POLICY },
            Self::Harm => TriggerPolicy { description: "a call that cannot be undone", ..GATE_POLICY },
            Self::Push => TriggerPolicy { description: "the work that you are about to publish", ..GATE_POLICY },
            Self::Completion => TriggerPolicy {
                budget: Reserved,
                cancellation: OnTurnCancelOrUserMessage,
                records_refusal: true,
                description: "the finished work",
                ..GATE_POLICY
            },
        }
    }

    /// Whether neither the user nor the working model requested the review.
    pub(crate) fn is_automatic(self) -> bool {
        matches!(self.get_policy().budget, BudgetClass::Reserved | BudgetClass::Automatic)
    }

    /// Whether the review's verdict approves or rejects the unapproved work.
    pub(crate) fn judges_work(self) -> bool {
        matches!(self, Self::Completion | Self::Push)
    }

    pub(crate) fn belongs_to_turn(self) -> bool {
        self.get_policy().cancellation != Cancellation::Never
    }

    pub(crate) fn runs_in_background(self) -> bool {
        self.get_policy().priority == Priority::Background
    }
}
