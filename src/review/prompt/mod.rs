//! Builds the prompt from a `ReviewInput`. This module performs no I/O.

mod builder;
mod layout;
mod logged_edits;
mod progress_layout;
mod result_layout;
mod step_summary;

pub(super) use builder::{build_prompt, build_system_prompt};
pub(crate) use layout::{ReviewPrompt, SentContent};
pub(super) use result_layout::MAX_FILE_LIST_BYTES;
pub(crate) use step_summary::summarize_subagent_steps;
