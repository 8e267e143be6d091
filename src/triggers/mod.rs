//! The triggers that start a review. Each trigger owns its state, its firing condition and its question. Only
//! `delivery` converts a verdict into effects.

mod arguments;
mod completion;
pub(crate) mod consultation;
mod data_loss;
mod deduplication;
mod delivery;
mod gate;
mod harm;
mod hooks;
mod loop_detection;
mod loops;
pub(crate) mod manual;
mod messages;
mod outbox;
mod package_scripts;
mod patrol;
pub(crate) mod patrol_interval;
mod per_turn;
mod plan;
mod push;
mod tool_registration;
mod tools;
pub(crate) mod turn_end;
pub(crate) mod user_actions;
mod user_decision;

pub(crate) use hooks::Triggers;
pub(crate) use tool_registration::build_tool_registration;
