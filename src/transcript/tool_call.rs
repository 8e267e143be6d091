//! The parsed representation of a tool call of the working model.

use serde_json::Value;

use crate::redact::RedactedText;
use crate::regexes::pattern;
use crate::shell::CommandAnalysis;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Read,
    Edit,
    Write,
    Delete,
    /// One call that edits several files. After it returns, each nested edit is recorded as a separate call.
    Patch(Vec<Call>),
    Shell(Box<CommandAnalysis>),
    /// Reads the output of the job with this id, or of a terminal if the id is `None`.
    Poll(Option<String>),
    /// A program in code mode. Each call that it makes is a separate step.
    Program {
        bypasses_tools: bool,
    },
    Consult,
    AskUser,
    Plan,
    /// A call of a tool in `host_tools::READ_ONLY_TOOLS`.
    ReadOnly,
    Other,
}

/// The parts of a call and its result that may be sent to the advisor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Visibility {
    Full,
    /// The call without its body or its output.
    Summary,
    /// Only the tool name.
    NameOnly,
    /// Only the path and these key names, because the call references a `.env` or key file.
    KeyNames(RedactedText),
}

/// The hashes of the text that an edit removes and of the text that it inserts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Replacement {
    pub(crate) old_hash: u64,
    pub(crate) new_hash: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub(crate) name: RedactedText,
    pub(crate) action: Action,
    /// The path of the file that the call reads or writes. Not redacted.
    pub(crate) path: Option<String>,
    /// The `workdir` argument, or empty if there is none. Not redacted.
    pub(crate) workdir: String,
    /// `workdir` for display: relative to the workspace root, and redacted.
    pub(crate) redacted_workdir: RedactedText,
    /// The path, the command line or the flattened arguments, depending on `action`.
    pub(crate) subject: RedactedText,
    /// The diff, the new file's content, the plan or the program's code, depending on `action`.
    pub(crate) body: RedactedText,
    pub(crate) visibility: Visibility,
    /// The number of the first line that an `Action::Read` reads, if it is greater than 1.
    pub(crate) start_line: Option<usize>,
    /// Equal for calls that perform the same operation.
    pub(crate) identity_hash: u64,
    pub(crate) replacement: Replacement,
    /// Whether the call is a program whose output may contain variables that an earlier withheld call returned.
    pub(crate) is_output_withheld: bool,
}

impl Call {
    pub(crate) fn get_command(&self) -> Option<&CommandAnalysis> {
        if let Action::Shell(command) = &self.action { Some(command) } else { None }
    }

    /// Returns `output`, which is this call's, or a placeholder if it must not be sent.
    pub(crate) fn filter_output(&self, output: RedactedText) -> RedactedText {
        if self.is_output_withheld {
            RedactedText::from_static("[withheld: a program's variables may contain withheld data]")
        } else {
            output
        }
    }

    pub(crate) fn is_edit(&self) -> bool {
        matches!(self.action, Action::Edit | Action::Write | Action::Delete | Action::Patch(_))
    }

    /// Returns `true` unless the call is known to be read-only.
    pub(crate) fn is_mutating(&self) -> bool {
        let has_unknown_effects = matches!(self.action, Action::Other | Action::Program { bypasses_tools: true });
        self.is_edit() || has_unknown_effects || self.get_command().is_some_and(|command| !command.is_read_only)
    }
}

/// Parses `json`, the arguments of a call, or returns it as a string value if it is invalid. An unpaired surrogate is
/// valid in JSON but not in a Rust string, so it is replaced with U+FFFD.
pub(crate) fn parse_arguments(json: &str) -> Value {
    let replace_surrogates = || pattern!(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}").replace_all(json, r"\ufffd");
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&replace_surrogates())).unwrap_or_else(|_| json.into())
}

/// Withholds every program in `pending_calls` if `inner_call` is withheld, because a program's output may contain the
/// results of its calls.
pub(crate) fn withhold_programs<'a>(pending_calls: impl Iterator<Item = &'a mut Call>, inner_call: &Call) {
    let visibility = match inner_call.visibility {
        Visibility::Full => return,
        Visibility::KeyNames(_) => Visibility::KeyNames(RedactedText::default()),
        Visibility::Summary | Visibility::NameOnly => Visibility::Summary,
    };
    for program in pending_calls.filter(|call| matches!(call.action, Action::Program { .. })) {
        program.visibility = visibility.clone();
        program.body = RedactedText::default();
    }
}
