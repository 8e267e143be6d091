//! Ingests each entry of a session's log once and stores redacted data about it. It renders no prompt text: the data
//! that a prompt needs is emitted as [`TranscriptEvent`]s. All state depends only on the log and the privacy settings.

pub(crate) mod call_history;
mod call_parser;
pub(crate) mod check_history;
pub(crate) mod diff;
mod event;
pub(crate) mod file_activity;
mod ingest;
mod language;
mod patch;
mod program_analysis;
mod result_redaction;
mod secret_arguments;
mod state;
pub(crate) mod tool_call;
mod tool_result;

pub(crate) use call_parser::CallParser;
pub(crate) use event::{FinishedCall, PromptSection, TranscriptEvent, UserMessageKind};
pub(crate) use state::{EndedTurn, Transcript};
