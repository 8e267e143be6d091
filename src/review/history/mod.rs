//! The session's history as rendered in prompts, updated incrementally from transcript events.

mod agent_instructions;
mod condensed;
mod format_call;
mod full_step;
mod recent_output;
mod requirements;
mod state;
pub(super) mod step_log;

pub(crate) use format_call::FormattedCall;
pub(crate) use full_step::render_full_step;
pub(crate) use state::{HistoryLimits, SessionHistory};
