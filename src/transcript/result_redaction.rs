//! Redacts the result of a tool call, and updates the call with the paths and diffs that the host reports.

use super::call_parser::CallParser;
use super::diff::render_diff;
use super::secret_arguments::references_secret_file;
use super::tool_call::{Action, Call, Visibility};
use crate::protocol::{ToolResult, host_tools};
use crate::redact::{RedactedText, TextContext, format_redacted, is_secret_file};
use crate::shell::{CommandAnalysis, ExitStatus};

impl CallParser {
    /// Takes the text out of `result` and returns it redacted, and updates `call` with the metadata of `result`. The
    /// text may always be used to determine the outcome, but may be sent only if `call` has [`Visibility::Full`].
    pub(crate) fn redact_result(&self, call: &mut Call, result: &mut ToolResult) -> RedactedText {
        self.apply_reported_paths(call, result);
        self.scan_secret_file_result(call, result);
        let context = self.detect_output_context(call, result);
        self.apply_reported_hunks(call, result, context);
        strip_truncation_notice(&mut result.text);

        let text = std::mem::take(&mut result.text);
        let prints_secret = call.get_command().is_some_and(|command| command.prints_secret);
        // An edit returns nothing but what the program passed to it.
        let returns_withheld_data = call.visibility != Visibility::Full && !call.is_edit();
        if returns_withheld_data || context == TextContext::Sensitive || prints_secret {
            self.has_withheld_variables.set(true);
        }
        call.is_output_withheld = matches!(call.action, Action::Program { .. }) && self.has_withheld_variables.get();
        if prints_secret {
            return self.redactor.redact_secret_output(context, text);
        }
        self.redact_with_attachments(context, text, &result.attachments)
    }

    /// Redacts `text` in `context` and appends one placeholder line for each of `attachment_names`.
    pub(super) fn redact_with_attachments(
        &self,
        context: TextContext,
        text: String,
        attachment_names: &[String],
    ) -> RedactedText {
        let mut text = self.redactor.redact_with_context(context, text);
        for name in attachment_names {
            text.push(&format_redacted!("\n[attached, not shown: {}]", self.redactor.redact(name)));
        }
        text
    }

    /// Replaces the path of `call` with the one in `result`, and withholds `call` if `result` reports a secret file.
    fn apply_reported_paths(&self, call: &mut Call, result: &ToolResult) {
        if call.path.is_some()
            && let Some(path) = &result.path
        {
            let path = self.root.to_relative_path(path);
            if is_secret_file(&path) && call.visibility == Visibility::Full {
                call.visibility = Visibility::KeyNames(RedactedText::default());
                call.body = RedactedText::default();
            }
            if call.visibility != Visibility::NameOnly {
                call.subject = self.redactor.redact(&path);
            }
            call.path = Some(path);
        }
        let mut reported_paths = result.path.iter().chain(&result.diff_paths);
        if call.action == Action::Other
            && call.visibility == Visibility::Full
            && let Some(path) = reported_paths.find(|path| is_secret_file(path))
        {
            call.visibility = Visibility::KeyNames(RedactedText::default());
            call.subject = self.redactor.redact(self.root.to_relative_path(path));
        }
    }

    /// If `call` references a secret file, registers the secrets in `result` and updates the key names of `call`.
    fn scan_secret_file_result(&self, call: &mut Call, result: &ToolResult) {
        let Visibility::KeyNames(key_names) = &mut call.visibility else { return };
        let result_key_names = self.redactor.scan_secret_file(&result.text);
        if !result_key_names.is_empty() {
            *key_names = result_key_names;
        }
        for (old_text, _) in &result.hunks {
            self.redactor.scan_secret_file(old_text);
        }
    }

    /// Converts a write that overwrote a file into an edit. Only `result.hunks` contains the overwritten text.
    fn apply_reported_hunks(&self, call: &mut Call, result: &mut ToolResult, context: TextContext) {
        if call.action != Action::Write || call.visibility != Visibility::Full || result.hunks.is_empty() {
            return;
        }
        let redact_content = |content: String| self.redactor.redact_with_context(context, content);
        let diffs = std::mem::take(&mut result.hunks)
            .into_iter()
            .map(|(old_text, new_text)| render_diff(&redact_content(old_text), &redact_content(new_text)));
        call.action = Action::Edit;
        call.body = RedactedText::join(diffs, "@@\n");
    }

    /// Returns the redaction context of `result.text`. Sets `has_sensitive_job` if `call` references a secret file and
    /// may produce more output.
    fn detect_output_context(&self, call: &Call, result: &ToolResult) -> TextContext {
        let directory = result.cwd.as_deref().unwrap_or(&call.workdir);
        match &call.action {
            Action::Shell(command) if references_secret_file(command, &self.root, directory) => {
                let may_be_running = &*call.name == host_tools::TERMINAL_SEND
                    || matches!(ExitStatus::from_command_output(&result.text), ExitStatus::Running(_));
                if may_be_running {
                    self.has_sensitive_job.set(true);
                }
                TextContext::Sensitive
            }
            Action::Shell(command) if command.prints_settings => TextContext::Settings,
            Action::Shell(command) => get_printed_files_context(command),
            Action::Poll(_) if self.has_sensitive_job.get() => TextContext::Sensitive,
            Action::AskUser => TextContext::Prose,
            _ => call.path.as_deref().map_or(TextContext::Unknown, TextContext::from_path),
        }
    }
}

/// Returns the context that all files printed by `command` share, provided that they are settings files or that
/// `command` prints nothing else. Otherwise returns the default context.
fn get_printed_files_context(command: &CommandAnalysis) -> TextContext {
    // An operand without a dot, such as `1,5p`, is not treated as a file.
    let mut contexts =
        command.printed_paths.iter().filter(|path| path.contains('.')).map(|path| TextContext::from_path(path));
    if let Some(first_context) = contexts.next()
        && contexts.all(|context| context == first_context)
        && (first_context == TextContext::Settings || command.only_prints_files)
    {
        return first_context;
    }
    TextContext::default()
}

/// Removes the last line of `text` if it is the host's truncation notice, which follows the exit code and gives the
/// path of the full result.
fn strip_truncation_notice(text: &mut String) {
    if let Some((content, last_line)) = text.rsplit_once('\n')
        && last_line.starts_with("(Omitted ")
        && last_line.contains("Full formatted result stored at: ")
    {
        text.truncate(content.len());
    }
}
