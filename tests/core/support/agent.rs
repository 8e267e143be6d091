//! Simulates the user and the working model: appends the host's log entries and calls the hooks in the host's order.

use dsh_advisor_rs::locale::Lang;
use dsh_advisor_rs::protocol::*;
use dsh_advisor_rs::types::{AdvisorMetadata, TurnNumber};
use serde_json::{Value, json};

use super::MockHost;
use super::temp_directory::TempDirectory;

fn create_message_entry(source: &str, text: &str, metadata: Value) -> LogEntry {
    LogEntry::Message { source: source.into(), text: text.into(), attachments: Vec::new(), metadata }
}

fn create_plugin_result(text: String, metadata: Option<AdvisorMetadata>) -> ToolResult {
    ToolResult { text, metadata: json!(metadata), ..Default::default() }
}

impl MockHost {
    /// Starts a turn with the user message `text`.
    pub fn start_turn(&mut self, text: &str) -> &mut Self {
        self.start_turn_from_source("user", text)
    }

    pub fn start_turn_from_source(&mut self, source: &str, text: &str) -> &mut Self {
        self.turn_number += 1;
        self.log.push(LogEntry::TurnStart(TurnNumber(self.turn_number)));
        self.queue_message(source, text)
    }

    /// Queues a message from `source`, which is logged when the next step begins.
    pub fn queue_message(&mut self, source: &str, text: &str) -> &mut Self {
        self.queued_messages.push(create_message_entry(source, text, Value::Null));
        self
    }

    pub(super) fn deliver_notice(&mut self, notice: Notice) {
        self.queued_messages.push(create_message_entry("advisor", &notice.text, json!(notice.metadata)));
        self.delivered_notices.push(notice.text);
    }

    /// Calls the step hook and logs the queued messages. Returns the hook's reply.
    pub fn begin_step(&mut self) -> Reply {
        let message_sources = self.queued_messages.iter().filter_map(|entry| match entry {
            LogEntry::Message { source, .. } => Some(source.clone()),
            _ => None,
        });
        let reply = self.call_hook(Hook::BeforeStep { source_kinds: message_sources.collect() });
        if let Reply::EnterStep { notices, .. } = reply.clone() {
            for notice in notices {
                self.deliver_notice(notice);
            }
        }
        self.log.append(&mut self.queued_messages);
        reply
    }

    /// Begins a step and logs `assistant_text` with one call of the tool `name`, without executing the call.
    pub fn begin_tool_call(&mut self, assistant_text: &str, name: &str, arguments: Value) -> ToolCall {
        self.begin_step();
        let call = ToolCall { id: format!("c{}", self.log.len()), name: name.into(), arguments: arguments.to_string() };
        self.log.push(LogEntry::Assistant { text: assistant_text.into(), calls: vec![call.clone()] });
        call
    }

    /// Passes `call` through the gates. Returns the text that the working model receives: that of `result`, the output
    /// of a plugin tool, or a denial.
    pub fn complete_tool_call(&mut self, call: ToolCall, result: ToolResult) -> String {
        self.execute_tool_call(call, |_| result)
    }

    fn execute_tool_call(&mut self, call: ToolCall, run_tool: impl FnOnce(&TempDirectory) -> ToolResult) -> String {
        let mut reply = self.call_hook(Hook::BeforeToolCall { call: call.clone(), is_nested: false });
        if reply == Reply::Pass && call.name.contains("advisor") {
            reply = self.call_hook(Hook::ExecuteTool { call: call.clone(), is_nested: false });
        }
        let result = match reply {
            Reply::Deny { reason, metadata } => ToolResult { is_error: true, ..create_plugin_result(reason, metadata) },
            Reply::ToolResult { text, metadata } => create_plugin_result(text, metadata),
            Reply::ToolError { message } => ToolResult { is_error: true, ..create_plugin_result(message, None) },
            _ => run_tool(&self.workspace),
        };
        self.log.push(LogEntry::Result(ToolResult { id: call.id, ..result.clone() }));
        result.text
    }

    /// Like [`Self::call_tool`], with `assistant_text` in the assistant message that contains the call.
    pub fn call_tool_with_text(&mut self, assistant_text: &str, name: &str, arguments: Value, output: &str) -> String {
        let call = self.begin_tool_call(assistant_text, name, arguments);
        let result = ToolResult { text: output.into(), is_error: output.starts_with("Error:"), ..Default::default() };
        self.complete_tool_call(call, result)
    }

    /// Runs a step that calls the tool `name` with the mock `output`. The prefix `Error:` marks a failed call.
    pub fn call_tool(&mut self, name: &str, arguments: Value, output: &str) -> String {
        self.call_tool_with_text("", name, arguments, output)
    }

    /// Calls the `bash` tool with the mock `output`, without executing `command`.
    pub fn mock_bash(&mut self, command: &str, output: &str) -> String {
        self.call_tool("bash", json!({ "command": command }), output)
    }

    /// Creates `path` with `content`, then calls the `read` tool on it.
    pub fn read_file(&mut self, path: &str, content: &str) -> String {
        self.workspace.write_file(path, content);
        self.call_tool("read", json!({ "file_path": path }), content)
    }

    /// Runs a step that calls the tool `name`. If the gates allow the call, `apply_effect` runs on the workspace and
    /// returns the tool's output.
    pub fn call_tool_with_effect(
        &mut self,
        name: &str,
        arguments: Value,
        apply_effect: impl FnOnce(&TempDirectory) -> String,
    ) -> String {
        let call = self.begin_tool_call("", name, arguments);
        self.execute_tool_call(call, |workspace| ToolResult { text: apply_effect(workspace), ..Default::default() })
    }

    /// Calls the `bash` tool and executes `command` in the workspace.
    pub fn run_bash(&mut self, command: &str) -> String {
        self.call_tool_with_effect("bash", json!({ "command": command }), |workspace| workspace.run_script(command))
    }

    pub fn write_file(&mut self, path: &str, content: &str) -> String {
        let call = self.begin_tool_call("", "write", json!({ "file_path": path, "content": content }));
        self.execute_tool_call(call, |workspace| {
            let is_new_file = workspace.read_file(path).is_none();
            workspace.write_file(path, content);
            ToolResult { text: "Created.".into(), created: Some(is_new_file), ..Default::default() }
        })
    }

    /// Calls the `edit` tool. If `path` does not exist, it is first created with `old_text` as its content.
    pub fn edit_file(&mut self, path: &str, old_text: &str, new_text: &str) -> String {
        let content = self.workspace.read_file(path).unwrap_or_else(|| old_text.into());
        self.workspace.write_file(path, &content);
        let arguments = json!({ "file_path": path, "old_string": old_text, "new_string": new_text });
        self.call_tool_with_effect("edit", arguments, |workspace| {
            workspace.write_file(path, &content.replacen(old_text, new_text, 1));
            "Updated.".into()
        })
    }

    /// Runs `step_count` read-only steps, each with a unique command and output.
    pub fn run_read_only_steps(&mut self, step_count: u32) {
        for _ in 0..step_count {
            let log_index = self.log.len();
            self.mock_bash(&format!("ls dir{log_index}"), &format!("file{log_index}.txt"));
        }
    }

    pub fn consult_advisor(&mut self) -> String {
        self.call_tool("consult_advisor", json!({ "purpose": "approach", "question": "Is this right?" }), "")
    }

    /// Logs the working model's `final_answer` and sends the stopping hook. Returns the hook's ID.
    pub fn submit_final_answer(&mut self, final_answer: &str) -> u32 {
        self.begin_step();
        self.log.push(LogEntry::Assistant { text: final_answer.into(), calls: Vec::new() });
        self.send_hook(Hook::TurnStopping)
    }

    /// Waits for the stopping hook `hook_id`. Returns the notice if the work is sent back; otherwise ends the turn and
    /// returns `None`.
    pub fn wait_for_completion(&mut self, hook_id: u32) -> Option<String> {
        let Reply::SendBack { notice } = self.wait_for_reply(hook_id) else {
            self.end_turn();
            return None;
        };
        self.deliver_notice(notice);
        self.delivered_notices.last().cloned()
    }

    /// Submits `final_answer` and returns the result of [`Self::wait_for_completion`].
    pub fn finish_turn(&mut self, final_answer: &str) -> Option<String> {
        let hook_id = self.submit_final_answer(final_answer);
        self.wait_for_completion(hook_id)
    }

    fn end_turn(&mut self) {
        self.log.push(LogEntry::TurnEnd(true));
        self.call_turn_end_hook(Hook::TurnEnded { turn: TurnNumber(self.turn_number), was_cancelled: false });
    }

    pub fn cancel_turn(&mut self) {
        self.log.push(LogEntry::TurnEnd(false));
        self.send_event(Event::UserCancelled);
        self.call_turn_end_hook(Hook::TurnEnded { turn: TurnNumber(self.turn_number), was_cancelled: true });
    }

    fn call_turn_end_hook(&mut self, hook: Hook) {
        if let Reply::Print { text } = self.call_hook(hook) {
            self.stderr_messages.push(text);
        }
    }

    pub fn get_history(&mut self) -> HistoryView {
        self.get_view().history.unwrap()
    }

    /// Applies `action` to the latest review, as its button in the UI does. Returns whether the action succeeded.
    pub fn press_button(&mut self, action: AdviceAction) -> bool {
        let id = self.load_ledger().reviews.last().unwrap().advice.id.clone();
        matches!(
            self.call_hook(Hook::ApplyAction { advice_id: id, action }),
            Reply::CommandResult { is_success: true, .. }
        )
    }

    /// Sends the slash command `line` without waiting for its reply. Returns the hook's ID.
    pub fn send_command(&mut self, line: &str) -> u32 {
        let (name, input) = line[1..].split_once(' ').unwrap_or((&line[1..], ""));
        self.send_hook(Hook::ExecuteCommand {
            id: format!("command-{}", self.hook_replies.len()),
            name: name.into(),
            input: input.into(),
        })
    }

    /// Runs the slash command `line` and returns its output, prefixed with `error: ` if the command failed.
    pub fn run_command(&mut self, line: &str) -> String {
        let hook_id = self.send_command(line);
        let reply = self.wait_for_reply(hook_id);
        let Reply::CommandResult { is_success: succeeded, text } = reply else {
            panic!("expected a command reply to {line:?}, got {reply:?}")
        };
        if !succeeded {
            return format!("error: {text}");
        }
        if let Some(input) = line.strip_prefix("/advisor ") {
            self.past_commands.push(PastCommand { input: input.into(), output: text.clone() });
        }
        text
    }

    pub fn get_view(&mut self) -> View {
        match self.call_hook(Hook::WatchView { known_revision: None, lang: Lang::En }) {
            Reply::View { view } => *view,
            reply => panic!("expected a view reply, got {reply:?}"),
        }
    }
}
