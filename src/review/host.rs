//! The interface that the caller of a review implements, and the errors of the advisor's tools.

use std::pin::Pin;

use crate::locale::LocalizedMessage;
use crate::redact::{RedactedText, TrustedDisplay};
use crate::transcript::file_activity::Exposure;
use crate::types::StepNumber;
use crate::workspace::WorkspaceError;

pub(crate) type StepFuture<'a> = Pin<Box<dyn Future<Output = Result<RedactedText, ToolError>> + 'a>>;

pub(crate) trait ReviewHost {
    fn report_progress(&self, activity: LocalizedMessage);

    /// Returns the timestamp of the last reply chunk from the advisor, in milliseconds since the Unix epoch.
    fn get_last_chunk_time(&self) -> f64;

    /// Returns how the work under review has used the file at `path`, which decides whether the advisor may read it.
    fn get_exposure(&self, path: &str) -> Exposure;

    /// Returns the paths of all files that the work under review has used.
    fn list_known_paths(&self) -> Vec<String>;

    /// Returns the full text of `step`, or of `substep` of the subagents that it started.
    fn read_step(&self, step: StepNumber, substep: Option<StepNumber>) -> StepFuture<'_>;
}

/// The reason that a tool call from the advisor is rejected. Each message is sent to the advisor.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error("no more reading. Give your verdict now")]
    BudgetExhausted,
    #[error("too many calls at once")]
    TooManyCalls,
    #[error("you have no such tool, and nothing ran")]
    UnknownTool,
    #[error("give the step's number")]
    MissingStep,
    #[error("give a path")]
    MissingPath,
    #[error("give a pattern")]
    MissingPattern,
    #[error("the pattern is not a valid regular expression, or is too long")]
    InvalidPattern,
    #[error("there is no such step")]
    UnknownStep,
    #[error("there is no such substep")]
    UnknownSubstep,
    #[error("it has no such line")]
    UnknownLine,
    #[error(transparent)]
    Access(#[from] AccessError),
}

/// The reason that the advisor is denied read access to a file.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum AccessError {
    /// The only variant that the user cannot override by approving the file.
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
    #[error("the user's settings send no files")]
    FilesDisabled,
    #[error("a tool that the user's settings withhold has used it")]
    UsedByWithheldTool,
    #[error("the user's settings send only files that the session read, printed or changed")]
    NotInSession,
    #[error("git ignores it")]
    Ignored,
    #[error(transparent)]
    IgnoreStatusUnknown(WorkspaceError),
}

impl TrustedDisplay for ToolError {}
impl TrustedDisplay for AccessError {}
