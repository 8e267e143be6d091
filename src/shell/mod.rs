//! Static analysis of shell command lines and of their output. No command is executed.

mod check_kind;
mod check_status;
mod classify;
mod created_resources;
mod destructive;
mod exit_status;
mod external_effects;
mod heredoc;
mod housekeeping;
mod invocation;
pub mod output;
mod parser;
mod read_only;
mod resolver;
mod secrets;
mod test_runners;
mod wrappers;

pub use check_kind::CheckKind;
pub use check_status::{CheckOutcome, RunStatus, evaluate_checks};
pub use classify::{CheckRun, CommandAnalysis, classify_command};
pub use destructive::DestructiveOperation;
pub use exit_status::ExitStatus;
pub(crate) use external_effects::PUBLISH_REASON;
pub(crate) use heredoc::{elide_all_heredocs, elide_written_heredocs};
pub use parser::Dialect;
pub(crate) use secrets::find_secret_file_literal;
