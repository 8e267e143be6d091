//! A cell whose value is reset at the start of each turn.

use std::cell::{Cell, RefCell, RefMut};

use crate::session::Session;
use crate::types::TurnNumber;

#[derive(Default)]
pub(super) struct PerTurn<T> {
    /// The turn to which `value` belongs.
    turn_number: Cell<TurnNumber>,
    value: RefCell<T>,
}

impl<T: Default> PerTurn<T> {
    /// Borrows the value for the current turn of `session`. The first access in a turn resets it to `T::default()`.
    pub(super) fn borrow_mut(&self, session: &Session) -> RefMut<'_, T> {
        let mut value = self.value.borrow_mut();
        let current_turn = session.log.transcript().turn.number;
        if self.turn_number.get() != current_turn {
            self.turn_number.set(current_turn);
            *value = T::default();
        }
        value
    }
}
