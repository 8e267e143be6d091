//! Resolves and reads workspace files. Access to git's internal files and to secret files is denied regardless of the
//! settings.

use super::error::WorkspaceError;
use crate::paths::{eq_ignore_case, join_path, matches_path_or_ancestor};
use crate::protocol::HostError;
use crate::redact::is_secret_file;
use crate::runtime::Io;
use crate::text;
use crate::types::HostErrorCode;

const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(crate) struct WorkspaceRoot {
    /// The workspace directory, with forward slashes and a trailing slash.
    directory: String,
    /// Whether tools run on a remote host, in which case no absolute path refers to the workspace.
    pub(crate) is_remote: bool,
}

impl WorkspaceRoot {
    pub(crate) fn new(directory: &str) -> Self {
        Self { directory: format!("{}/", directory.replace('\\', "/").trim_end_matches('/')), is_remote: false }
    }

    pub(crate) fn is_on_windows(&self) -> bool {
        self.directory.get(1..2) == Some(":") || self.directory.starts_with("//")
    }

    /// Returns whether the absolute glob `pattern` matches the workspace directory or one of its ancestors.
    pub(crate) fn matches_pattern(&self, pattern: &str) -> bool {
        matches_path_or_ancestor(pattern, &self.directory)
    }

    /// Returns `path` with forward slashes, relative to the workspace if it is inside the workspace.
    pub(crate) fn to_relative_path(&self, path: &str) -> String {
        self.resolve_path("", path)
    }

    /// Returns the workspace directory, with forward slashes and a trailing slash.
    pub(crate) fn directory(&self) -> &str {
        &self.directory
    }

    /// Resolves `path` against `base_directory`. The result has the same form as that of `to_relative_path`.
    pub(crate) fn resolve_path(&self, base_directory: &str, path: &str) -> String {
        let path = join_path(&base_directory.replace('\\', "/"), &text::take_prefix(path, 1024).replace('\\', "/"));
        let path_with_slash = format!("{path}/");
        let is_workspace_directory = |prefix: &str| {
            prefix == self.directory || (self.is_on_windows() && eq_ignore_case(prefix, &self.directory))
        };
        match path_with_slash.split_at_checked(self.directory.len()) {
            Some((prefix, suffix)) if is_workspace_directory(prefix) && !self.is_remote => {
                suffix.trim_end_matches('/').to_owned()
            }
            _ => path,
        }
    }
}

fn check_path_allowed(path: &str) -> Result<(), WorkspaceError> {
    // Windows ignores trailing dots and spaces in a file name, and treats `name::$DATA` as `name`.
    let path = path.split("::").next().unwrap_or(path);
    if path.split(['/', '\\']).any(|component| component.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git")) {
        Err(WorkspaceError::GitInternalFile)
    } else if is_secret_file(path) {
        Err(WorkspaceError::SecretFile)
    } else {
        Ok(())
    }
}

fn to_workspace_error(host_error: HostError) -> WorkspaceError {
    match host_error.code {
        HostErrorCode::FsNotFound => WorkspaceError::FileNotFound,
        HostErrorCode::FsNotText => WorkspaceError::NotText,
        HostErrorCode::FsNotRegularFile => WorkspaceError::NotAFile,
        HostErrorCode::FsTooLarge => WorkspaceError::FileTooLarge,
        _ => WorkspaceError::FileUnreadable,
    }
}

/// Resolves the symlinks in `path` and returns the result relative to the workspace. Fails if it is outside the
/// workspace, or if either path is a secret file or inside `.git`.
pub(crate) async fn canonicalize_path(io: &Io, path: &str) -> Result<String, WorkspaceError> {
    check_path_allowed(path)?;
    let canonical_path = io
        .resolve_path(path.into())
        .await
        .map_err(to_workspace_error)?
        .ok_or(WorkspaceError::OutsideWorkspace)?
        .replace('\\', "/");
    check_path_allowed(&canonical_path)?;
    Ok(canonical_path)
}

/// Returns the unredacted content of `canonical_path`, which must be a result of [`canonicalize_path`].
pub(crate) async fn read_text_file(io: &Io, canonical_path: String) -> Result<String, WorkspaceError> {
    let text = io.read_file(canonical_path, MAX_FILE_BYTES).await.map_err(to_workspace_error)?;
    if text.contains('\0') { Err(WorkspaceError::NotText) } else { Ok(text) }
}
