//! The CLI's access to files, processes and the terminal. The shim executes each request and contains no policy.

use crate::locale::{Lang, LocalizedMessage, localized_message};
use crate::protocol::{incoming, outgoing};

/// Profiles and settings files have a few kilobytes; lock files may reach one or two megabytes.
const MAX_FILE_BYTES: usize = 8 << 20;

incoming! {
    pub struct StoredSession {
        pub id: String,
        /// The modification time of the session log, in milliseconds since the Unix epoch.
        pub modified_at_ms: f64,
        /// The path of the session's ledger. The file may not exist.
        pub ledger_path: String,
    }

    pub enum SystemResponse {
        Success,
        /// The file, directory or program does not exist.
        NotFound,
        Text(String),
        EntryNames(Vec<String>),
        Sessions(Vec<StoredSession>),
        #[serde(rename_all = "camelCase")]
        ProcessOutput { exit_code: i32, stdout: String, stderr: String },
        Failure(String),
    }
}

outgoing! {
    #[serde(tag = "type", rename_all_fields = "camelCase")]
    pub enum SystemRequest {
        CheckExists { path: String },
        /// Decodes the file as UTF-8 and retains any byte order mark.
        ReadFile { path: String, max_bytes: usize },
        /// Writes atomically, and creates the parent directory if necessary.
        WriteFile { path: String, text: String },
        RemovePath { path: String },
        ListDirectory { path: String },
        /// Copies `entry_names` from `source_directory` to `target_directory`, which is created atomically.
        CopyEntries { source_directory: String, entry_names: Vec<String>, target_directory: String },
        RunProcess { program: String, args: Vec<String>, dsh_home: String },
        /// Returns the session with `session_id` if it is set, otherwise the sessions started in `working_directory`.
        FindSessions { dsh_home: String, working_directory: String, session_id: Option<String> },
        ValidateWasm { path: String },
        PrintLine { text: String, is_error: bool },
        /// Prints `prompt` and reads a line from standard input.
        ReadLine { prompt: String },
    }
}

/// A result whose error is a localized message for the user.
pub(super) type CliResult<T> = Result<T, LocalizedMessage>;

/// Prints the steps of a plan and returns whether to execute it, which is false in a dry run. Returns an error if the
/// user declines, so that a calling script stops.
pub(super) type ConfirmPlanFn<'a> = &'a dyn Fn(Vec<LocalizedMessage>) -> CliResult<bool>;

#[derive(Clone, Copy)]
pub(super) struct SystemClient<'a> {
    pub(super) handle_request: &'a dyn Fn(SystemRequest) -> SystemResponse,
    pub(super) lang: Lang,
}

impl SystemClient<'_> {
    /// Sends `request` and converts a failure to an error that names `subject`, the file or program concerned.
    pub(super) fn send_request(self, subject: &str, request: SystemRequest) -> CliResult<SystemResponse> {
        match (self.handle_request)(request) {
            SystemResponse::Failure(reason) => Err(localized_message!("setup.io", subject = subject, why = reason)),
            response => Ok(response),
        }
    }

    pub(super) fn path_exists(self, path: &str) -> bool {
        matches!((self.handle_request)(SystemRequest::CheckExists { path: path.into() }), SystemResponse::Success)
    }

    /// Returns the contents of `path`, or `None` if it does not exist.
    pub(super) fn read_file(self, path: &str) -> CliResult<Option<String>> {
        self.read_file_with_limit(path, MAX_FILE_BYTES)
    }

    pub(super) fn read_file_with_limit(self, path: &str, max_bytes: usize) -> CliResult<Option<String>> {
        match self.send_request(path, SystemRequest::ReadFile { path: path.into(), max_bytes })? {
            SystemResponse::Text(text) => Ok(Some(text)),
            _ => Ok(None),
        }
    }

    /// Writes `text` to `path`, or removes the file if `text` is `None`. Skips a file that is already in that state.
    pub(super) fn update_file(self, path: &str, text: Option<&str>) -> CliResult<()> {
        if self.read_file(path).is_ok_and(|current_text| current_text.as_deref() == text) {
            return Ok(());
        }
        let request = match text {
            Some(text) => SystemRequest::WriteFile { path: path.into(), text: text.into() },
            None => SystemRequest::RemovePath { path: path.into() },
        };
        self.send_request(path, request)?;
        Ok(())
    }

    /// Returns the names of the entries in `path`, or an empty list if it cannot be read.
    pub(super) fn list_directory(self, path: &str) -> Vec<String> {
        match (self.handle_request)(SystemRequest::ListDirectory { path: path.into() }) {
            SystemResponse::EntryNames(names) => names,
            _ => Vec::new(),
        }
    }

    /// Prints `prompt` and returns the user's input, or `None` if standard input cannot be read.
    pub(super) fn read_line(self, prompt: String) -> Option<String> {
        match (self.handle_request)(SystemRequest::ReadLine { prompt }) {
            SystemResponse::Text(line) => Some(line),
            _ => None,
        }
    }

    pub(super) fn print_line(self, text: String) {
        (self.handle_request)(SystemRequest::PrintLine { text, is_error: false });
    }

    pub(super) fn print_message(self, message: LocalizedMessage) {
        self.print_line(message.translate(self.lang));
    }

    pub(super) fn print_error(self, message: LocalizedMessage) {
        (self.handle_request)(SystemRequest::PrintLine { text: message.translate(self.lang), is_error: true });
    }
}
