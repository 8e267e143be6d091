//! Parses a tool call of the working model into a [`Call`]: its action, its redacted text and its visibility.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::diff::render_diff;
use super::patch::{Operation, OperationKind, parse_patch};
use super::program_analysis::{bypasses_tools, calls_withheld_tool};
use super::secret_arguments::{
    find_secret_file_in_any_argument, find_secret_file_in_path_arguments, find_secret_file_in_program,
    patch_references_secret_file, references_secret_file,
};
use super::tool_call::{Action, Call, Replacement, Visibility, parse_arguments};
use crate::config::{Privacy, ToolPolicy};
use crate::protocol::{ToolCall, host_tools};
use crate::redact::{RedactedText, Redactor, TextContext, format_redacted, is_secret_file};
use crate::shell::{self, CommandAnalysis, Dialect};
use crate::text::{self, is_in_word_list};
use crate::workspace::WorkspaceRoot;

/// The names of the arguments that do not describe a call's operation.
const IGNORED_ARGUMENTS: &str = "description justification timeoutMs timeout_ms sandbox_permissions";
const MAX_WORKDIR_BYTES: usize = 1024;
/// The length of the prefix of a call's subject that `Call::identity_hash` covers.
const MAX_HASHED_SUBJECT_BYTES: usize = 4096;

/// Parses the calls of one session in log order. The methods that redact their results are in `result_redaction`.
pub(crate) struct CallParser {
    pub(crate) redactor: Rc<Redactor>,
    pub(crate) root: WorkspaceRoot,
    pub(super) privacy: Privacy,
    /// A background job or a terminal referenced a secret file, and may print its content later.
    pub(super) has_sensitive_job: Cell<bool>,
    /// Variables persist between programs in code mode, so a later program can print a withheld result that an earlier
    /// one received.
    pub(super) has_withheld_variables: Cell<bool>,
    /// Imports persist too, so a later program can use a module that an earlier one imported.
    has_imported_modules: Cell<bool>,
}

impl CallParser {
    pub(super) fn new(redactor: Rc<Redactor>, root: WorkspaceRoot, privacy: Privacy) -> Self {
        Self {
            redactor,
            root,
            privacy,
            has_sensitive_job: Cell::new(false),
            has_withheld_variables: Cell::new(false),
            has_imported_modules: Cell::new(false),
        }
    }

    /// Returns whether a tool that `privacy.toolPolicies` withholds may have read or written files during `call`
    /// without logging their paths.
    pub(super) fn may_have_withheld_file_access(&self, call: &Call) -> bool {
        let is_withheld = |policy: &ToolPolicy| *policy != ToolPolicy::Full;
        // A subagent has the same tools, and its calls are not in this log.
        if is_in_word_list(&call.name, host_tools::DELEGATING_TOOLS)
            && self.privacy.tool_policies.values().any(is_withheld)
        {
            return true;
        }
        let may_access_files = call.is_mutating() || call.get_command().is_some() || &*call.name == host_tools::GREP;
        may_access_files
            && call.path.is_none()
            && !call.is_edit()
            && is_withheld(&self.privacy.get_tool_policy(&call.name))
    }

    pub(crate) fn parse_call(&self, call: &ToolCall) -> Call {
        let arguments = parse_arguments(&call.arguments);
        if call.name == host_tools::APPLY_PATCH
            && let Some(input) = arguments["input"].as_str()
        {
            return self.parse_patch_call(&call.name, input);
        }
        self.build_call(&call.name, &arguments, self.classify_call(&call.name, &arguments))
    }

    fn classify_call(&self, tool_name: &str, arguments: &Value) -> Action {
        if !arguments.is_object() && !host_tools::is_plugin_tool(tool_name) {
            return Action::Other;
        }
        match (tool_name, get_string_argument(arguments, &["command"])) {
            (host_tools::READ, _) | (host_tools::STR_REPLACE_EDITOR, "view") => Action::Read,
            (host_tools::WRITE, _) | (host_tools::STR_REPLACE_EDITOR, "create") => Action::Write,
            (host_tools::EDIT | host_tools::STR_REPLACE_EDITOR, _) => Action::Edit,
            (host_tools::BASH, command) => Action::Shell(Box::new(shell::classify_command(command, Dialect::Sh))),
            (host_tools::PWSH, command) => {
                Action::Shell(Box::new(shell::classify_command(command, Dialect::PowerShell)))
            }
            (host_tools::TERMINAL_SEND, _) => {
                let dialect = if self.root.is_on_windows() { Dialect::PowerShell } else { Dialect::Sh };
                let input = get_string_argument(arguments, &["text"]);
                Action::Shell(Box::new(CommandAnalysis::from_terminal_input(input, dialect)))
            }
            (name, _) if is_in_word_list(name, host_tools::OUTPUT_TOOLS) => {
                Action::Poll(arguments["job_id"].as_str().map(String::from))
            }
            (host_tools::RUN_CODE, _) => {
                let code = get_string_argument(arguments, &["code"]);
                self.has_imported_modules.update(|has_imported| has_imported || bypasses_tools(code));
                Action::Program { bypasses_tools: self.has_imported_modules.get() }
            }
            (host_tools::ASK_USER_QUESTION, _) => Action::AskUser,
            (host_tools::EXIT_PLAN_MODE, _) => Action::Plan,
            (name, _) if host_tools::is_plugin_tool(name) => Action::Consult,
            (name, _) if is_in_word_list(name, host_tools::READ_ONLY_TOOLS) => Action::ReadOnly,
            _ => Action::Other,
        }
    }

    /// Parses `input`, the argument of `apply_patch`, into an `Action::Patch` with one nested call per file.
    fn parse_patch_call(&self, tool_name: &str, input: &str) -> Call {
        let mut edits = Vec::new();
        for operation in parse_patch(input) {
            self.append_patch_edits(tool_name, &operation, &mut edits);
        }
        let mut patch = self.build_call(tool_name, &json!({}), Action::Other);
        let visible_edits = edits.iter().filter(|edit| !edit.body.is_empty());
        patch.body =
            RedactedText::join(visible_edits.map(|edit| format_redacted!("*** {}\n{}", edit.subject, edit.body)), "");
        patch.subject =
            RedactedText::join(edits.iter().map(|edit| &edit.subject).filter(|path| !path.is_empty()), ", ");
        // The error of a rejected patch quotes its lines, even those under a malformed or truncated header.
        let may_contain_secret_file = edits.iter().any(|edit| edit.visibility != Visibility::Full)
            || patch_references_secret_file(input)
            || input.contains("characters cut …]");
        if patch.visibility == Visibility::Full && may_contain_secret_file {
            patch.visibility = Visibility::KeyNames(RedactedText::default());
            patch.body = RedactedText::default();
        }
        // The call history records a patch as its edits, so a repeated single-file patch must match its edit's hash.
        patch.identity_hash =
            edits.first().map_or_else(|| text::compute_stable_hash(&[input]), |edit| edit.identity_hash);
        Call { action: Action::Patch(edits), ..patch }
    }

    /// Appends the call for `operation` to `edits`. For a move, the deletion of the source file precedes it.
    fn append_patch_edits(&self, tool_name: &str, operation: &Operation, edits: &mut Vec<Call>) {
        let action = match operation.kind {
            OperationKind::Add => Action::Write,
            OperationKind::Update => Action::Edit,
            OperationKind::Delete => Action::Delete,
        };
        let path = operation.destination.unwrap_or(operation.path);
        let arguments = json!({ "path": path, "old_string": operation.old_text, "new_string": operation.new_text });
        let mut edit = self.build_call(tool_name, &arguments, action);
        if operation.destination.is_some() {
            let source_deletion = self.build_call(tool_name, &json!({ "path": operation.path }), Action::Delete);
            if edit.visibility == Visibility::Full && source_deletion.visibility != Visibility::Full {
                let content = format!("{}{}", operation.old_text, operation.new_text);
                edit.visibility = Visibility::KeyNames(self.redactor.scan_secret_file(&content));
                edit.body = RedactedText::default();
            }
            edits.push(Call { identity_hash: edit.identity_hash, ..source_deletion });
        }
        edits.push(edit);
    }

    /// Extracts the fields that `action` uses from `arguments`, determines the call's visibility and redacts its text.
    fn build_call(&self, tool_name: &str, arguments: &Value, action: Action) -> Call {
        let path = matches!(action, Action::Read | Action::Edit | Action::Write | Action::Delete)
            .then(|| self.root.to_relative_path(get_string_argument(arguments, &["file_path", "path"])));
        let old_text = get_string_argument(arguments, &["old_string", "old_str"]);
        let new_text =
            get_string_argument(arguments, &["new_string", "new_str", "content", "file_text", "plan", "code"]);
        let workdir =
            text::take_prefix(get_string_argument(arguments, &["workdir"]), MAX_WORKDIR_BYTES).replace('\\', "/");
        let mut subject = format_subject(&action, arguments, path.as_deref());

        let replacement = Replacement {
            old_hash: text::compute_stable_hash(&[old_text]),
            new_hash: text::compute_stable_hash(&[new_text]),
        };
        let [offset, view_range] =
            ["offset", "view_range"].map(|name| arguments.get(name).map(Value::to_string).unwrap_or_default());
        let subject_prefix = text::collapse_whitespace(text::take_prefix(&subject, MAX_HASHED_SUBJECT_BYTES));
        let identity_hash = text::compute_stable_hash(&[
            tool_name,
            &subject_prefix,
            &workdir,
            &offset,
            &view_range,
            old_text,
            new_text,
        ]);

        let secret_file = match &action {
            Action::Program { .. } => find_secret_file_in_program(new_text),
            Action::Shell(_) | Action::Consult | Action::Plan | Action::AskUser => None,
            Action::Read | Action::Edit | Action::Write | Action::Delete => {
                path.clone().filter(|path| is_secret_file(path))
            }
            // Any argument of an unknown tool may be a path.
            Action::Other if !is_in_word_list(tool_name, host_tools::DELEGATING_TOOLS) => {
                find_secret_file_in_any_argument(arguments)
            }
            _ => find_secret_file_in_path_arguments(arguments),
        };
        let mut visibility = self.get_policy_visibility(tool_name, &action, new_text);
        if let Some(secret_file) = secret_file {
            // Assignments are delimited by quotes in flattened arguments, and by `\n` escapes in a program.
            let subject_lines = subject.replace("\\n", "\n").replace("\"\n", "\n").replace("'\n", "\n");
            let content = format!("{old_text}\n{new_text}\n{subject_lines}");
            let is_file_content = path.is_some() || content.contains('=');
            let key_names = self.redactor.scan_secret_file(if is_file_content { &content } else { "" });
            subject = self.root.to_relative_path(&secret_file);
            if visibility != Visibility::NameOnly {
                visibility = Visibility::KeyNames(key_names);
            }
        }

        // Withheld text is redacted too, so that the redactor recognizes its secrets when they recur.
        let mut subject = self.redactor.redact_with_context(self.get_subject_context(&action, &workdir), subject);
        let redact_content = |content: &str| {
            let context = path.as_deref().map_or(TextContext::Unknown, TextContext::from_path);
            self.redactor.redact_with_context(context, content)
        };
        let mut body = match action {
            Action::Edit => render_diff(&redact_content(old_text), &redact_content(new_text)),
            Action::Write | Action::Plan | Action::Program { .. } => redact_content(new_text),
            _ => RedactedText::default(),
        };
        if visibility != Visibility::Full {
            body = RedactedText::default();
            let visible_line =
                if visibility == Visibility::NameOnly { "" } else { subject.lines().next().unwrap_or("") };
            subject = subject.copy_slice(visible_line);
        }
        let start_line = match action {
            Action::Read => arguments["offset"].as_u64().filter(|line| *line > 1).map(|line| line as usize),
            _ => None,
        };
        let redacted_workdir = self.redactor.redact(self.root.to_relative_path(&workdir));
        Call {
            name: self.redactor.redact(tool_name),
            action,
            path,
            workdir,
            redacted_workdir,
            subject,
            body,
            visibility,
            start_line,
            identity_hash,
            replacement,
            is_output_withheld: false,
        }
    }

    /// Returns the visibility that `privacy.toolPolicies` allows. `code` is read only if `action` is a program.
    fn get_policy_visibility(&self, tool_name: &str, action: &Action, code: &str) -> Visibility {
        match self.privacy.get_tool_policy(tool_name) {
            ToolPolicy::Exclude => Visibility::NameOnly,
            ToolPolicy::Summary => Visibility::Summary,
            ToolPolicy::Full
                if matches!(action, Action::Program { .. }) && calls_withheld_tool(code, &self.privacy) =>
            {
                Visibility::Summary
            }
            ToolPolicy::Full => Visibility::Full,
        }
    }

    fn get_subject_context(&self, action: &Action, workdir: &str) -> TextContext {
        match action {
            Action::Shell(command) if references_secret_file(command, &self.root, workdir) && !command.is_read_only => {
                TextContext::Sensitive
            }
            Action::Shell(_) => TextContext::Command,
            _ => TextContext::Unknown,
        }
    }
}

/// Returns the value of the first of `names` that is a string in `arguments`, or `""` if none is.
fn get_string_argument<'a>(arguments: &'a Value, names: &[&str]) -> &'a str {
    names.iter().find_map(|name| arguments[name].as_str()).unwrap_or("")
}

/// Returns the unredacted `Call::subject`. `path` is set only if `action` is a file operation.
fn format_subject(action: &Action, arguments: &Value, path: Option<&str>) -> String {
    let mut subject = path.unwrap_or_default().to_owned();
    match action {
        Action::Shell(_) => subject.push_str(get_string_argument(arguments, &["command", "text"]).trim()),
        Action::Consult => subject.push_str(get_string_argument(arguments, &["question", "draft"])),
        Action::Plan | Action::Program { .. } | Action::Read | Action::Edit | Action::Write | Action::Delete => {}
        _ => flatten_arguments(arguments, &mut subject),
    }
    subject
}

/// Appends `name: value` to `output` for each of `arguments`. Strings are not escaped, so that the redactor can match
/// labels and line breaks.
fn flatten_arguments(arguments: &Value, output: &mut String) {
    match arguments {
        Value::String(text) => output.extend(["\"", text, "\" "]),
        Value::Array(items) => items.iter().for_each(|item| flatten_arguments(item, output)),
        Value::Object(entries) => {
            for (name, value) in entries.iter().filter(|(name, _)| !is_in_word_list(name, IGNORED_ARGUMENTS)) {
                output.extend([name, ": "]);
                flatten_arguments(value, output);
            }
        }
        scalar => output.extend([&scalar.to_string(), " "]),
    }
}
