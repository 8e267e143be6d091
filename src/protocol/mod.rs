//! The protocol between the core and the shim: input events and output effects. The shim's types are generated from it.

mod effects;
mod events;
pub(crate) mod host_tools;
mod view;
mod wire;

pub use effects::*;
pub use events::*;
pub use view::*;
pub(crate) use wire::{incoming, outgoing};
