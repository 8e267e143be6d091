//! The user's additions to the advisor's prompt: `ADVISOR.md` at the repository root and in the workspace, and the
//! setting `instructions`.

use std::cell::RefCell;
use std::rc::Rc;

use super::log_reader::LogReader;
use super::notifier::Notifier;
use super::tracker::WorkspaceTracker;
use crate::config::{Config, get_non_blank};
use crate::locale::localized_message;
use crate::redact::{RedactedText, Redactor, TextContext};
use crate::runtime::Io;
use crate::workspace::{WorkspaceError, files};

pub(crate) const FILE_NAME: &str = "ADVISOR.md";
const MAX_FILE_BYTES: usize = 20_000;
const WARNING_KEY: &str = "notice.guidanceUnread";

pub(crate) struct CustomInstructions {
    io: Rc<Io>,
    notifier: Rc<Notifier>,
    /// The text of `ADVISOR.md`, not redacted.
    file_text: RefCell<String>,
}

impl CustomInstructions {
    pub(super) fn new(io: Rc<Io>, notifier: Rc<Notifier>) -> Self {
        Self { io, notifier, file_text: RefCell::default() }
    }

    /// Returns the text of the file at the repository root, or nothing if that is the workspace or has no such file.
    async fn read_repository_file(&self) -> String {
        let root = self.io.find_repository_root(String::new()).await.ok().flatten().unwrap_or_default();
        if root.is_empty() {
            return String::new();
        }
        // The read limit exceeds `MAX_FILE_BYTES`, so that an oversized file is reported.
        let text = self.io.probe_file(format!("{root}/{FILE_NAME}"), 1 << 20).await;
        text.ok().flatten().unwrap_or_default()
    }

    /// Loads `ADVISOR.md`. Must be called before the working model has run a step that could modify the file.
    pub(crate) async fn load_file(&self) {
        let read_result = match files::canonicalize_path(&self.io, FILE_NAME).await {
            Ok(path) => files::read_text_file(&self.io, path).await,
            // The workspace root is inaccessible.
            Err(WorkspaceError::FileUnreadable) => Err(WorkspaceError::FileNotFound),
            Err(error) => Err(error),
        };
        let usable_text = match read_result {
            Ok(text) if text.len() <= MAX_FILE_BYTES => Some(text),
            Err(WorkspaceError::FileNotFound) => Some(String::new()),
            _ => None,
        };
        let repository_text = Some(self.read_repository_file().await).filter(|text| text.len() <= MAX_FILE_BYTES);
        if usable_text.is_some() && repository_text.is_some() {
            self.notifier.clear_warning(WARNING_KEY);
        } else {
            self.notifier.report_warning(localized_message!(WARNING_KEY, most = MAX_FILE_BYTES));
        }
        self.file_text.replace([repository_text, usable_text].map(Option::unwrap_or_default).join("\n\n"));
    }

    /// Reloads `ADVISOR.md` without a new user request, unless the running turn has executed a step or the session
    /// has accessed or changed the file.
    pub(crate) async fn reload_file_if_unmodified(&self, log: &LogReader, workspace: &WorkspaceTracker) {
        let may_be_modified = {
            let transcript = log.transcript();
            (transcript.turn.is_running && transcript.turn.preceding_step < transcript.get_last_step())
                || transcript.file_activity.get_file(FILE_NAME).is_some()
                || workspace.changed_paths().contains(FILE_NAME)
        };
        if !may_be_modified {
            self.load_file().await;
        }
    }

    /// Returns `config.instructions` followed by the text of `ADVISOR.md`, redacted.
    pub(super) fn render_text(&self, config: &Config, redactor: &Redactor) -> RedactedText {
        let file_text = self.file_text.borrow();
        let parts = [get_non_blank(&config.instructions).unwrap_or(""), file_text.trim()];
        redactor.redact_with_context(TextContext::Prose, parts.join("\n\n").trim())
    }
}
