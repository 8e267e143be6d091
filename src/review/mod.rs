//! The reviewer. It takes a [`ReviewInput`], builds the prompt in a pure function and requests a verdict from a
//! model. It depends on neither the session nor the trigger of the review.

pub(crate) mod client;
pub(crate) mod evidence;
pub(crate) mod history;
mod host;
mod input;
pub(crate) mod prompt;
pub mod reply;
mod section;

pub(crate) use host::{AccessError, ReviewHost, StepFuture, ToolError};
pub(crate) use input::{Attachment, DiffScope, LoggedFiles, ReviewInput, ReviewTarget};
