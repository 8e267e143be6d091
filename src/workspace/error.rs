//! Reasons that a file or directory cannot be read or sent. Each message is inserted into a prompt after the path.

use crate::redact::TrustedDisplay;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, thiserror::Error)]
pub(crate) enum WorkspaceError {
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is not a text file")]
    NotText,
    #[error("there is no such file")]
    FileNotFound,
    #[error("it is larger than 1 MB")]
    FileTooLarge,
    #[error("it could not be read")]
    FileUnreadable,
    #[error("it is outside the workspace")]
    OutsideWorkspace,
    #[error("git's own files are never sent")]
    GitInternalFile,
    #[error(".env and key files are never sent")]
    SecretFile,
    #[error("git is not installed")]
    GitNotInstalled,
    #[error("the git on the PATH is a file of the workspace")]
    GitInsideWorkspace,
    #[error("git could not be started")]
    GitNotStarted,
    #[error("git could not read the repository")]
    GitFailed,
    #[error("git lists too many files there")]
    GitOutputTooLarge,
    #[error("the workspace is not in a git repository that git will open")]
    NotARepository,
    #[error("the repository's config has filters that cannot be switched off")]
    UnsafeGitFilters,
    #[error("it was a git repository, and is none now")]
    RepositoryRemoved,
    #[error("the commit that it stood at is gone")]
    CommitMissing,
    #[error("it is a repository that is committed here but is no submodule")]
    EmbeddedRepository,
    #[error("the workspace has too many repositories to follow")]
    TooManyRepositories,
    #[error("it has too many files to follow")]
    TooManyFiles,
    #[error("its commits changed too many files to follow")]
    TooManyCommittedFiles,
    #[error("it has too many files to follow, or cannot be read")]
    DirectoryNotListed,
    #[error("its files cannot be read")]
    FilesUnreadable,
    #[error("looking at it takes over five seconds")]
    SnapshotTimeout,
    #[error("no snapshot was taken")]
    NoSnapshot,
}

impl TrustedDisplay for WorkspaceError {}

/// The reason that a changed file's content is omitted from the prompt. A stored type.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
pub(crate) enum WithheldReason {
    #[error("a secret file, withheld")]
    SecretFile,
    #[error("withheld by the user's settings")]
    ToolPolicy,
    #[error("text withheld by the user's settings")]
    PrivacySettings,
    #[error("it may have come from an ignored place")]
    PossiblyIgnored,
    #[error("git stores it through a filter, so it may only have been touched")]
    GitFilter,
}

impl TrustedDisplay for WithheldReason {}
