//! The components of one session, and the review pipeline that uses them.

pub(crate) mod approval;
mod baseline;
mod change_history;
pub(crate) mod citations;
mod custom_instructions;
mod environment;
mod ledger_store;
mod log_reader;
mod notifier;
mod overrides;
mod queue;
mod review_host;
mod review_input;
mod review_request;
mod review_runner;
mod secret_scanner;
mod settings;
mod snapshot_reader;
mod state;
mod step_reader;
mod tracker;
mod unapproved_work;
mod work_transitions;

pub(crate) use custom_instructions::FILE_NAME as INSTRUCTIONS_FILE_NAME;
pub(crate) use environment::Environment;
pub(crate) use overrides::SessionOverrides;
pub(crate) use review_request::ReviewRequest;
pub(crate) use review_runner::{preview_review_input, run_review};
pub(crate) use state::{Session, SessionIdentity};
