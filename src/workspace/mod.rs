//! Read-only access to the workspace's files and git repositories. Text returned from this module is not redacted.

mod base_versions;
mod branches;
mod change;
mod compare;
mod diff;
mod error;
pub(crate) mod file_types;
mod file_version;
pub(crate) mod files;
mod git;
mod git_history;
mod listing;
mod outside;
mod snapshot;
pub(crate) mod uncommitted;
mod unrecoverable_files;
mod walk;

pub(crate) use base_versions::BaseVersions;
pub(crate) use change::{ChangeSet, FileChange};
pub(crate) use compare::compare_snapshots;
pub(crate) use diff::WorkspaceDiff;
pub(crate) use error::{WithheldReason, WorkspaceError};
pub(crate) use file_version::{FileVersion, TextEncoding};
pub(crate) use files::WorkspaceRoot;
pub(crate) use git::{Git, GitProgram};
pub(crate) use snapshot::{Snapshot, take_snapshot};
pub(crate) use unrecoverable_files::FileScope;
