//! The `/advisor` and `/advisor-manual` commands, and the connection test of the settings card.

pub(crate) mod connection_test;
mod execute;
pub(crate) mod models;
mod parse;
mod preview;
mod status;

pub(crate) use execute::{inherit_overrides, replay_commands, run_command};
pub(crate) use parse::build_command_specs;
