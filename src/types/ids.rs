//! Newtypes for the three counters that identify a step, a turn and a log event in a session.

use std::fmt;
use std::ops::{Add, Sub};

/// Declares a counter that is stored as a plain number. Subtraction saturates at zero.
macro_rules! define_counter {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "generate", derive(ts_rs::TS))]
        pub struct $name(pub u32);

        impl Add<u32> for $name {
            type Output = Self;

            fn add(self, count: u32) -> Self {
                Self(self.0.saturating_add(count))
            }
        }

        impl Sub<u32> for $name {
            type Output = Self;

            fn sub(self, count: u32) -> Self {
                Self(self.0.saturating_sub(count))
            }
        }

        impl Sub for $name {
            type Output = u32;

            fn sub(self, other: Self) -> u32 {
                self.0.saturating_sub(other.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

define_counter! {
    /// Counts the working model's messages, and the calls of its programs, from 1 over the whole session. The default
    /// precedes the first step.
    StepNumber
}

define_counter! {
    /// The host's number for a turn, from 1. The default precedes the first turn.
    TurnNumber
}

define_counter! {
    /// The index of an event in the host's log, from 0.
    LogSeq
}
