//! Reads the session's log from a cursor into the transcript and the history.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use crate::config::{Config, Privacy};
use crate::protocol::{LogEntry, ToolCall};
use crate::redact::{RedactedText, Redactor};
use crate::review::history::{HistoryLimits, SessionHistory};
use crate::runtime::Io;
use crate::transcript::Transcript;
use crate::types::LogSeq;
use crate::workspace::WorkspaceRoot;

/// The state derived from one log.
pub(super) struct ParsedLog {
    pub(super) transcript: Transcript,
    pub(super) history: SessionHistory,
    privacy: Privacy,
    limits: HistoryLimits,
}

impl ParsedLog {
    pub(super) fn new(config: &Config, redactor: Rc<Redactor>, root: WorkspaceRoot) -> Self {
        let privacy = config.privacy.clone();
        let limits = HistoryLimits::from(config);
        Self {
            transcript: Transcript::new(privacy.clone(), redactor, root),
            history: SessionHistory::new(limits),
            privacy,
            limits,
        }
    }

    pub(super) fn ingest_entry(&mut self, seq: LogSeq, entry: LogEntry) {
        for event in self.transcript.ingest_entry(seq, entry) {
            self.history.apply_event(event);
        }
    }
}

pub(crate) struct LogReader {
    io: Rc<Io>,
    /// Makes the redactor's placeholders differ between sessions.
    salt: String,
    root: WorkspaceRoot,
    parsed: RefCell<ParsedLog>,
    /// The length of the log as of the last hook.
    length: Cell<LogSeq>,
}

impl LogReader {
    pub(super) fn new(io: Rc<Io>, salt: &str, root: &WorkspaceRoot, config: &Config) -> Self {
        let parsed = ParsedLog::new(config, Rc::new(config.privacy.create_redactor(salt)), root.clone());
        Self { io, salt: salt.into(), root: root.clone(), parsed: RefCell::new(parsed), length: Cell::default() }
    }

    /// Resets the cursor to the first entry if `config` changes how the log is parsed, and returns whether it did.
    pub(super) fn reconfigure(&self, config: &Config) -> bool {
        let mut parsed = self.parsed.borrow_mut();
        let has_changed = parsed.privacy != config.privacy || parsed.limits != HistoryLimits::from(config);
        if has_changed {
            *parsed = ParsedLog::new(config, Rc::new(config.privacy.create_redactor(&self.salt)), self.root.clone());
        }
        has_changed
    }

    pub(super) async fn read_to_end(&self) {
        loop {
            let start_seq = self.transcript().cursor;
            let end_seq = self.length.get();
            if start_seq >= end_seq {
                return;
            }
            let (entries, next_seq) = self.io.read_log(start_seq, end_seq).await;
            let mut parsed = self.parsed.borrow_mut();
            // Another hook may have read the same entries concurrently.
            if parsed.transcript.cursor == start_seq {
                for (seq, entry) in entries {
                    parsed.ingest_entry(seq, entry);
                }
                parsed.transcript.cursor = next_seq;
            }
        }
    }

    pub(crate) fn length(&self) -> LogSeq {
        self.length.get()
    }

    pub(crate) fn set_length(&self, length: LogSeq) {
        self.length.set(length);
    }

    pub(crate) fn transcript(&self) -> Ref<'_, Transcript> {
        Ref::map(self.parsed.borrow(), |parsed| &parsed.transcript)
    }

    pub(super) fn history(&self) -> Ref<'_, SessionHistory> {
        Ref::map(self.parsed.borrow(), |parsed| &parsed.history)
    }

    pub(crate) fn expect_call(&self, call: &ToolCall) {
        self.parsed.borrow_mut().transcript.register_pending_call(call);
    }

    /// Returns and clears the names in `privacy.toolPolicies` that match none of the session's tools.
    pub(super) fn take_unmatched_rules(&self) -> String {
        std::mem::take(&mut self.parsed.borrow_mut().transcript.unmatched_rules)
    }

    pub(crate) fn redactor(&self) -> Rc<Redactor> {
        self.transcript().call_parser.redactor.clone()
    }

    pub(crate) fn redact(&self, text: impl Into<String>) -> RedactedText {
        self.redactor().redact(text)
    }
}
