//! A typed method per `Request` variant. Any request can fail; a mismatched `Outcome` variant is a bug in the shim.

use serde_bytes::ByteBuf;
use serde_json::Value;

use super::executor::Io;
use crate::protocol::{
    Activity, DirectoryEntry, FileStat, HostError, ListedModel, LogEntry, LoggedStep, ModelCall, ModelReply, Outcome,
    ParentSession, Request,
};
use crate::types::{LogSeq, Route};

/// Sends `$request` and returns `Ok($value)` if the outcome matches `$expected`, or `Err` if the request failed.
/// Panics on any other outcome.
macro_rules! send_request {
    ($io:expr, $request:expr, $expected:pat => $value:expr) => {
        match $io.send_request($request).await {
            $expected => Ok($value),
            Outcome::Failed(error) => Err(error),
            _ => panic!("the shim returned an outcome that does not match {}", stringify!($expected)),
        }
    };
}

pub(crate) struct ModelInfo {
    pub(crate) context_window: Option<u32>,
    pub(crate) max_output_tokens: Option<u32>,
    /// The reasoning effort levels that the model supports.
    pub(crate) efforts: Vec<String>,
}

/// The exit code and captured output of a subprocess.
pub(crate) struct ProgramOutput {
    pub(crate) exit_code: i32,
    pub(crate) bytes: Vec<u8>,
    /// Whether `bytes` is only a suffix of the output.
    pub(crate) is_truncated: bool,
}

impl ProgramOutput {
    pub(crate) fn to_text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }
}

impl Io {
    pub(crate) async fn sleep(&self, duration_ms: u32) {
        let result = send_request!(self, Request::Sleep { ms: duration_ms }, Outcome::Done => ());
        if let Err(error) = result {
            panic!("sleep request with duration_ms={duration_ms} failed: {error:?}");
        }
    }

    /// Returns log entries between the sequence numbers `start_seq` and `end_seq`, and the sequence number at which to
    /// resume. An unreadable entry is skipped.
    pub(crate) async fn read_log(&self, start_seq: LogSeq, end_seq: LogSeq) -> (Vec<(LogSeq, LogEntry)>, LogSeq) {
        let request = Request::ReadLog { from: start_seq, to: end_seq };
        let result = send_request!(self, request, Outcome::Log { entries, next_seq: next } => (entries, next));
        let (entries, next_seq) = result.unwrap_or_default();
        (entries, next_seq.max(start_seq + 1))
    }

    pub(crate) async fn read_subagent_log(&self, id: String) -> Result<Vec<(LogSeq, LogEntry)>, HostError> {
        send_request!(self, Request::ReadSubagentLog { id }, Outcome::Log { entries, .. } => entries)
    }

    pub(crate) async fn read_steps(&self, seqs: Vec<LogSeq>) -> Vec<Option<LoggedStep>> {
        send_request!(self, Request::ReadSteps { seqs }, Outcome::Steps(steps) => steps).unwrap_or_default()
    }

    /// Returns the record stored under `key` for `session_id`, or `Value::Null` if there is none.
    pub(crate) async fn load_ledger(&self, session_id: &str, key: &'static str) -> Result<Value, HostError> {
        send_request!(self, Request::LoadLedger { session_id: session_id.into(), key }, Outcome::Ledger(record) => record)
    }

    pub(crate) async fn find_parent(&self) -> Option<ParentSession> {
        send_request!(self, Request::FindParent, Outcome::Parent(parent) => parent).ok().flatten()
    }

    pub(crate) async fn get_model_info(&self, route: &Route) -> Result<ModelInfo, HostError> {
        send_request!(
            self,
            Request::GetModelInfo { route: route.clone() },
            Outcome::ModelInfo { context_window, max_output_tokens: output_limit, efforts } =>
                ModelInfo { context_window, max_output_tokens: output_limit, efforts }
        )
    }

    pub(crate) async fn list_models(&self) -> Result<Vec<ListedModel>, HostError> {
        send_request!(self, Request::ListModels, Outcome::Models(models) => models)
    }

    /// Returns the session's activity, or no activity if the request fails. This request is slow in the host, so send
    /// it only when the result affects a decision.
    pub(crate) async fn get_activity(&self) -> Activity {
        send_request!(self, Request::GetActivity, Outcome::Activity(activity) => activity).unwrap_or_default()
    }

    /// Sends `call` to the model. A host error is returned inside the `ModelReply`, like a provider error.
    pub(crate) async fn call_model(&self, call: ModelCall) -> ModelReply {
        let result = send_request!(self, Request::CallModel(call), Outcome::Model(reply) => reply);
        result.unwrap_or_else(|error| ModelReply { error: Some(error), ..ModelReply::default() })
    }

    /// Resolves the symlinks in `path`. Returns the target relative to the workspace, or `None` if it is outside.
    pub(crate) async fn resolve_path(&self, path: String) -> Result<Option<String>, HostError> {
        send_request!(self, Request::ResolvePath { path }, Outcome::ResolvedPath { path } => path)
    }

    pub(crate) async fn read_file(&self, path: String, max_bytes: usize) -> Result<String, HostError> {
        send_request!(self, Request::ReadFile { path, max_bytes }, Outcome::Text(text) => text)
    }

    /// Reads `path`, which may be outside the workspace. Returns `None` if `path` does not
    /// exist, and an empty string if it is not a file or exceeds `max_bytes`.
    pub(crate) async fn probe_file(&self, path: String, max_bytes: usize) -> Result<Option<String>, HostError> {
        send_request!(self, Request::InspectPath { path, max_bytes }, Outcome::PathContents(text) => text)
    }

    pub(crate) async fn list_directories(
        &self,
        paths: Vec<String>,
        max_entries: usize,
    ) -> Result<Vec<Option<Vec<DirectoryEntry>>>, HostError> {
        send_request!(self, Request::ListDirectories { paths, max_entries }, Outcome::Directories(listings) => listings)
    }

    pub(crate) async fn stat_files(&self, paths: Vec<String>) -> Result<Vec<Option<FileStat>>, HostError> {
        send_request!(self, Request::StatFiles { paths }, Outcome::Stats(stats) => stats)
    }

    /// Reads a prefix of each `(path, max_bytes)` in `files`. The result is `None` for an unreadable file.
    pub(crate) async fn read_byte_prefixes(
        &self,
        files: Vec<(String, usize)>,
    ) -> Result<Vec<Option<ByteBuf>>, HostError> {
        send_request!(self, Request::ReadFilePrefixes { files }, Outcome::FilePrefixes(prefixes) => prefixes)
    }

    /// Like [`Self::read_byte_prefixes`], and decodes each prefix as UTF-8 or as its byte order mark specifies.
    pub(crate) async fn read_text_prefixes(
        &self,
        files: Vec<(String, usize)>,
    ) -> Result<Vec<Option<String>>, HostError> {
        let prefixes = self.read_byte_prefixes(files).await?;
        Ok(prefixes.into_iter().map(|bytes| Some(encoding_rs::UTF_8.decode(&bytes?).0.into())).collect())
    }

    /// Returns the root of the repository that contains the directory `path`, relative to the workspace.
    pub(crate) async fn find_repository_root(&self, path: String) -> Result<Option<String>, HostError> {
        send_request!(self, Request::FindRepositoryRoot { path }, Outcome::ResolvedPath { path } => path)
    }

    /// Returns the path of the executable `name`, and Node's name for the platform.
    pub(crate) async fn find_program(&self, name: &'static str) -> Result<(String, String), HostError> {
        send_request!(self, Request::FindProgram { name }, Outcome::Program { path, platform } => (path, platform))
    }

    pub(crate) async fn run_program(
        &self,
        argv: Vec<String>,
        env: Vec<(&'static str, &'static str)>,
        input: Option<String>,
        max_bytes: usize,
    ) -> Result<ProgramOutput, HostError> {
        send_request!(
            self,
            Request::RunProcess { argv, env, input, max_bytes },
            Outcome::ProcessOutput { exit_code, output, is_truncated } =>
                ProgramOutput { exit_code, bytes: output.into_vec(), is_truncated }
        )
    }

    /// Asks the user to approve the call `call_id` of `tool_name`. Returns `false` if the host cannot prompt a user.
    pub(crate) async fn request_approval(&self, tool_name: &str, call_id: &str, reason: String) -> bool {
        let request = Request::RequestApproval { tool: tool_name.into(), call_id: call_id.into(), reason };
        send_request!(self, request, Outcome::Approved(is_approved) => is_approved).unwrap_or(false)
    }
}
