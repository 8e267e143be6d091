//! The effects that the core emits for the shim to execute.

use serde_json::Value;

use super::view::{ModelChoice, View};
use super::wire::outgoing;
use crate::redact::RedactedText;
use crate::types::{AdvisorMetadata, LogSeq, Route};

outgoing! {
    /// The result of applying a `HostConfig`.
    pub struct ConfigUpdate {
        pub commands: Vec<CommandSpec>,
        /// Whether a legacy plugin is loaded, which must register its command names first.
        pub defers_registration: bool,
        pub warning: Option<String>,
    }

    pub struct CommandSpec {
        pub name: &'static str,
        pub description: &'static str,
        pub hint: &'static str,
    }

    #[serde(tag = "type", rename_all_fields = "camelCase")]
    pub enum Effect {
        /// Replaces the working model's advisor `tools` and `policy` prompt. Unless `needs_hooks` is set, the shim
        /// skips the session's step, tool call and turn-stopping hooks.
        ConfigureAgent {
            tools: Vec<ToolSpec>,
            policy: String,
            needs_hooks: bool,
        },
        Reply { id: u32, reply: Reply },
        /// Starts `request`. Unless it is aborted, an `Event::RequestCompleted` with the same `id` follows.
        SendRequest { id: u32, request: Request },
        AbortRequest { id: u32 },
        /// Stores the ledger under `key`. Subsequent replies wait for the write, and an `Event::LedgerStored` follows.
        StoreLedger { key: &'static str, record: String },
        DisarmGoal,
        /// Sends `notice` to the working model, and resumes the agent if it is idle.
        WakeAgent { notice: Notice },
        CancelTurn,
        LogWarning { message: String },
    }

    #[serde(tag = "type", rename_all_fields = "camelCase")]
    pub enum Request {
        /// Reads the log entries in `from..to`. The shim may return only a prefix of the range.
        ReadLog { from: LogSeq, to: LogSeq },
        /// Reads the log of the subagent session `id`, excluding its inherited events.
        ReadSubagentLog { id: String },
        /// Reads the steps that start at the log sequence numbers `seqs`.
        ReadSteps { seqs: Vec<LogSeq> },
        LoadLedger {
            session_id: String,
            key: &'static str,
        },
        FindParent,
        Sleep { ms: u32 },
        GetModelInfo { route: Route },
        ListModels,
        GetActivity,
        CallModel(ModelCall),
        ResolvePath { path: String },
        /// Finds the nearest ancestor of the workspace directory `path`, or `path` itself, that has a `.git` entry. The
        /// outcome is a `ResolvedPath`, which starts with `..` above the workspace and is `None` if there is none.
        FindRepositoryRoot { path: String },
        /// `path` is relative to the workspace.
        ReadFile { path: String, max_bytes: usize },
        /// Inspects a command's operand `path`, which may be outside the workspace. The caller decides what may be sent.
        InspectPath { path: String, max_bytes: usize },
        /// Lists each workspace directory in `paths` that has at most `max_entries` entries.
        ListDirectories { paths: Vec<String>, max_entries: usize },
        StatFiles { paths: Vec<String> },
        /// Reads a prefix of each `(path, max_bytes)` in `files`. For a symlink, the text is its target path.
        ReadFilePrefixes { files: Vec<(String, usize)> },
        /// Searches only `PATH` for `name`.
        FindProgram { name: &'static str },
        /// Runs `argv` with the workspace root as its working directory.
        RunProcess { argv: Vec<String>, env: Vec<(&'static str, &'static str)>, input: Option<String>, max_bytes: usize },
        RequestApproval { tool: String, call_id: String, reason: String },
    }

    /// One request to the advisor. It can contain only redacted text, the plugin's text and the advisor's replies.
    pub struct ModelCall {
        pub route: Route,
        pub system: RedactedText,
        pub tools: Vec<ToolSpec>,
        pub messages: Vec<ModelMessage>,
        /// If `None`, the model's default output limit applies.
        pub max_tokens: Option<u32>,
        pub temperature: Option<f64>,
        /// Sent as the session id, for providers that key their prompt cache on it.
        pub cache_id: String,
    }

    #[serde(tag = "role", rename_all_fields = "camelCase")]
    pub enum ModelMessage {
        User { text: RedactedText },
        Assistant { blocks: Vec<Value>, replay_state: Value },
        Tool { call_id: String, text: RedactedText, is_error: bool },
    }

    pub struct ToolSpec {
        pub name: &'static str,
        pub description: &'static str,
        pub parameters: Value,
    }

    /// The core's reply to a `Hook`.
    #[serde(tag = "type", rename_all_fields = "camelCase")]
    pub enum Reply {
        /// The host continues with its default behavior.
        Pass,
        /// Appends `notices` to the step's messages, and removes those whose source kind is in `excluded_source_kinds`.
        EnterStep {
            notices: Vec<Notice>,
            excluded_source_kinds: Vec<&'static str>,
        },
        EndTurn,
        Deny {
            reason: String,
            metadata: Option<AdvisorMetadata>,
        },
        /// Continues the turn with `notice` as the next message.
        SendBack { notice: Notice },
        ToolResult {
            text: String,
            metadata: Option<AdvisorMetadata>,
        },
        ToolError { message: String },
        CommandResult {
            is_success: bool,
            text: String,
        },
        /// Executes each of `lines` as a slash command in the session.
        RunCommands { lines: Vec<String> },
        /// Prints `text` to stderr.
        Print { text: String },
        View { view: Box<View> },
        Models { choices: Vec<ModelChoice> },
    }

    /// A message for the working model.
    pub struct Notice {
        pub text: String,
        pub summary: String,
        pub metadata: AdvisorMetadata,
    }
}
