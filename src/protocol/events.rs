//! The events that the shim sends to the core.

use serde_bytes::ByteBuf;
use serde_json::Value;

use super::wire::incoming;
use crate::locale::Lang;
use crate::types::{HostErrorCode, LogSeq, Route, TurnNumber, Usage};

incoming! {
    /// The plugin's settings and the relevant state of the profile.
    pub struct HostConfig {
        pub config: Value,
        /// The package name of every enabled row, including the rows nested in presets.
        pub packages: Vec<String>,
        /// The services, methods and events that the plugin requires and the host lacks.
        pub missing_capabilities: Vec<String>,
        /// The language that the user selected in the host.
        #[cfg_attr(feature = "generate", ts(as = "Option<String>"))]
        pub lang: Option<Lang>,
        #[cfg_attr(feature = "generate", ts(as = "String"))]
        pub system_lang: Lang,
    }

    #[serde(rename_all_fields = "camelCase")]
    pub enum Event {
        /// Opens a session. `commands` are its earlier successful `/advisor` commands.
        Open {
            id: String,
            workspace_root: String,
            is_subagent: bool,
            inherited_event_count: LogSeq,
            commands: Vec<PastCommand>,
            agent: AgentSetup,
        },
        /// The preset, the working model or the profile changed.
        Refresh(AgentSetup),
        /// The host blocks until it receives an `Effect::Reply` with the same `id`.
        Hook {
            id: u32,
            log_length: LogSeq,
            hook: Hook,
        },
        /// The caller of the hook with this id was cancelled.
        HookCancelled(u32),
        /// The outcome of the `Effect::SendRequest` with the same `id`.
        RequestCompleted { id: u32, outcome: Outcome },
        /// The advisor's reply is streaming. Sent on each phase change, and otherwise at most once per second.
        StreamProgress(StreamPhase),
        /// An `Effect::StoreLedger` completed. Contains the error message if the write failed.
        LedgerStored(Option<String>),
        /// The user sent a message that no step has consumed yet.
        UserMessageQueued,
        /// The user cancelled the turn.
        UserCancelled,
        Close,
    }

    #[derive(Copy, PartialEq)]
    pub enum StreamPhase { Thinking, Writing }

    /// The session from which a fork was created, and the turn at the fork point.
    pub struct ParentSession {
        pub id: String,
        pub turn: TurnNumber,
    }

    #[derive(Copy, PartialEq)]
    pub enum AdviceAction { Send, Dismiss, Skip }

    pub struct PastCommand {
        pub input: String,
        pub output: String,
    }

    /// The session's preset and working model.
    #[derive(Default)]
    pub struct AgentSetup {
        pub preset: Option<String>,
        pub working_model: Option<Route>,
    }

    #[serde(rename_all_fields = "camelCase")]
    pub enum Hook {
        /// A step is about to start. `source_kinds` contains the source kind of each of its input messages.
        BeforeStep {
            source_kinds: Vec<String>,
        },
        /// `call` is about to run. `is_nested` is set if a code-mode program made the call.
        BeforeToolCall {
            call: ToolCall,
            is_nested: bool,
        },
        /// `call` is about to run in a subagent of this session.
        BeforeSubagentToolCall {
            call: ToolCall,
            working_directory: String,
        },
        TurnStopping,
        /// The host has logged the end of `turn`.
        TurnEnded { turn: TurnNumber, was_cancelled: bool },
        /// This session was just created as a fork. `commands` are those that its parent ran after the fork point.
        Forked { commands: Vec<PastCommand> },
        /// The user clicked an action button of the advice `advice_id`.
        ApplyAction {
            advice_id: String,
            action: AdviceAction,
        },
        /// The browser requests the available advisor models. `working_model` defaults to the session's.
        ListModels {
            working_model: Option<Route>,
        },
        /// The host executes one of the plugin's tools.
        ExecuteTool {
            call: ToolCall,
            is_nested: bool,
        },
        ExecuteCommand { id: String, name: String, input: String },
        /// The browser requests the session's view. The reply is deferred while its revision equals `known_revision`.
        WatchView {
            known_revision: Option<u32>,
            #[cfg_attr(feature = "generate", ts(as = "String"))]
            lang: Lang,
        },
        /// The settings card tests the connection to `route`.
        TestConnection {
            route: Route,
            #[cfg_attr(feature = "generate", ts(as = "String"))]
            lang: Lang,
        },
    }

    /// The session's plan mode, goal and subagent status.
    #[derive(Copy, Default)]
    pub struct Activity {
        pub plan_mode: bool,
        pub goal_active: bool,
        pub subagents_running: bool,
    }

    pub struct ToolCall {
        pub id: String,
        pub name: String,
        /// The arguments as JSON text.
        pub arguments: String,
    }

    /// The result of a `Request`.
    #[serde(rename_all_fields = "camelCase")]
    pub enum Outcome {
        Log {
            entries: Vec<(LogSeq, LogEntry)>,
            next_seq: LogSeq,
        },
        /// The stored record, or `null`.
        Ledger(Value),
        /// `None` if the session is not a fork, or if its parent no longer exists.
        Parent(Option<ParentSession>),
        /// `max_output_tokens` is set only if the user's provider settings specify it.
        ModelInfo {
            context_window: Option<u32>,
            max_output_tokens: Option<u32>,
            efforts: Vec<String>,
        },
        Models(Vec<ListedModel>),
        Steps(Vec<Option<LoggedStep>>),
        Model(ModelReply),
        /// `path` is relative to the workspace, with symlinks resolved. It is `None` outside the workspace.
        ResolvedPath { path: Option<String> },
        Text(String),
        /// `None` if the path does not exist. Empty if it is not a regular file or exceeds `max_bytes`.
        PathContents(Option<String>),
        /// The entries of each directory, or `None` if it exceeds `max_entries` or is unreadable.
        Directories(Vec<Option<Vec<DirectoryEntry>>>),
        /// `None` for a path that is neither a regular file nor a symlink.
        Stats(Vec<Option<FileStat>>),
        /// `None` for an unreadable file.
        FilePrefixes(#[cfg_attr(feature = "generate", ts(type = "(Uint8Array | null)[]"))] Vec<Option<ByteBuf>>),
        /// `platform` is Node's `process.platform`.
        Program { path: String, platform: String },
        /// If `is_truncated` is set, `output` is only the tail of stdout.
        ProcessOutput {
            exit_code: i32,
            #[cfg_attr(feature = "generate", ts(type = "Uint8Array"))]
            output: ByteBuf,
            is_truncated: bool,
        },
        Approved(bool),
        Activity(Activity),
        Done,
        Failed(HostError),
    }

    pub struct ListedModel {
        pub route: Route,
        pub provider_name: String,
        pub name: String,
        pub description: String,
    }

    /// A step in the host's numbering, with its first tool call.
    pub struct LoggedStep {
        pub turn: TurnNumber,
        pub step: u32,
        pub call: Option<ToolCall>,
    }

    pub struct DirectoryEntry {
        pub name: String,
        pub is_directory: bool,
    }

    pub struct FileStat {
        pub size: f64,
        /// An opaque value that changes with every write to the file.
        pub fingerprint: String,
        /// The modification time, in milliseconds since the Unix epoch.
        pub modified_at_ms: f64,
        pub is_symlink: bool,
    }

    /// An error reported by the host or by a provider.
    pub struct HostError {
        #[cfg_attr(feature = "generate", ts(as = "String"))]
        pub code: HostErrorCode,
        pub message: String,
        pub retry_after_ms: Option<f64>,
    }

    #[derive(Default)]
    pub struct ModelReply {
        /// The host's content blocks, unmodified.
        pub blocks: Vec<Value>,
        pub replay_state: Value,
        /// Empty if the stream ended without the host's `finish` chunk.
        pub finish_reason: String,
        pub error: Option<HostError>,
        pub usage: Option<Usage>,
    }

    /// The fields of a log event that the core reads. Reasoning and attachment contents are never included.
    #[serde(rename_all_fields = "camelCase")]
    pub enum LogEntry {
        TurnStart(TurnNumber),
        /// `false` if the turn was cancelled or failed.
        TurnEnd(bool),
        /// Updates the system prompt's sections. With `is_reset`, all earlier sections are removed first.
        System { is_reset: bool, sections: Vec<SystemSection> },
        Tools(Vec<String>),
        Goal(String),
        /// The session's tools now run in `directory`, which is on a remote host if `is_remote` is set.
        DirectoryChanged { directory: String, is_remote: bool },
        /// A subagent with this session id was started.
        Subagent(String),
        /// A message with the user role. `metadata` is the `AdvisorMetadata` of a plugin message, and otherwise `null`.
        Message {
            source: String,
            text: String,
            attachments: Vec<String>,
            metadata: Value,
        },
        Assistant { text: String, calls: Vec<ToolCall> },
        Result(ToolResult),
        /// A tool call that a code-mode program made, with its result.
        NestedCall(ToolCall, ToolResult),
    }

    #[derive(Default)]
    pub struct SystemSection {
        pub name: String,
        pub order: f64,
        /// Empty if the section was removed.
        pub text: String,
    }

    #[derive(Default)]
    pub struct ToolResult {
        pub id: String,
        pub text: String,
        pub attachments: Vec<String>,
        pub is_error: bool,
        /// The working directory of a shell command.
        pub cwd: Option<String>,
        /// `path`, `created` and `hunks` come from the result metadata of the host's file tools.
        pub path: Option<String>,
        pub created: Option<bool>,
        pub hunks: Vec<(String, String)>,
        /// The files for which the host reports a diff, which existed before the call.
        pub diff_paths: Vec<String>,
        /// Whether one of the plugin's gates denied the call.
        pub was_denied: bool,
        /// The `AdvisorMetadata` of a plugin tool's result or of a gate's denial, and otherwise `null`.
        pub metadata: Value,
    }
}
