//! A mock of the shim: executes the core's effects on simulated time and asserts the protocol's invariants.

use std::collections::{BTreeMap, VecDeque};

use dsh_advisor_rs::Engine;
use dsh_advisor_rs::ledger::Ledger;
use dsh_advisor_rs::locale::Lang;
use dsh_advisor_rs::protocol::*;
use dsh_advisor_rs::types::{LogSeq, Route};
use serde_json::{Value, json};

use super::temp_directory::{TempDirectory, find_git_executable};
use super::{MockResponse, create_host_error, get_request_text, mock_proceed_response};

/// The host's result for a lookup of the `git` executable.
#[derive(Clone)]
pub struct GitProgram {
    pub path: String,
    pub platform: String,
}

/// The outcome of a request, scheduled for delivery at `due_time_ms`.
struct PendingOutcome {
    due_time_ms: f64,
    request_id: u32,
    outcome: Outcome,
}

impl PendingOutcome {
    fn is_model_call(&self) -> bool {
        matches!(self.outcome, Outcome::Model(_))
    }
}

#[derive(Default)]
pub struct MockHost {
    engine: Engine,
    pub session_id: String,
    pub now_ms: f64,
    pub log: Vec<LogEntry>,
    pub(super) past_commands: Vec<PastCommand>,
    pub(super) turn_number: u32,
    /// The messages that are logged when the next step begins.
    pub(super) queued_messages: Vec<LogEntry>,
    pub config: Value,
    pub packages: Vec<String>,
    pub missing_capabilities: Vec<String>,
    /// The workspace path that the host reports. Defaults to `/work`.
    pub workspace_root: Option<String>,
    pub preset: Option<String>,
    pub is_subagent: bool,
    pub parent: Option<ParentSession>,
    /// The number of log entries inherited from the parent session.
    pub inherited_entry_count: u32,
    pub parent_ledger_json: String,
    pub activity: Activity,
    /// The user's decision on every approval request.
    pub grants_approval: bool,
    pub is_storage_unavailable: bool,
    pub workspace: TempDirectory,
    /// Defaults to the first `git` in `PATH`, on the platform `linux`.
    pub git_program: Option<GitProgram>,
    /// The simulated duration of each program run.
    pub program_duration_ms: f64,
    pub subagent_log: Vec<LogEntry>,
    /// The advisor's next responses, in order.
    pub responses: VecDeque<MockResponse>,
    /// The advisor's response when `responses` is empty. `None` means the verdict `proceed`.
    pub default_response: Option<MockResponse>,

    pub requests: Vec<ModelCall>,
    /// The argv of each program run.
    pub executed_programs: Vec<Vec<String>>,
    pub registered_tools: Vec<&'static str>,
    pub policy_prompt: String,
    /// The text of each notice delivered to the working model.
    pub delivered_notices: Vec<String>,
    pub stderr_messages: Vec<String>,
    pub warnings: Vec<String>,
    pub storage: BTreeMap<&'static str, String>,
    pub cancelled_turn_count: u32,
    pub goal_disarm_count: u32,
    pub aborted_call_count: u32,

    pending_outcomes: Vec<PendingOutcome>,
    /// The reply to each hook, indexed by hook ID. `None` while the hook is pending.
    pub hook_replies: Vec<Option<Reply>>,
}

impl MockHost {
    /// Opens a session with the advisor route `p/big`, overridden by `settings`. A `null` value unsets its key.
    pub fn new(settings: Value) -> Self {
        Self::default().open_session(settings)
    }

    /// Like [`Self::new`], with the completion review, the patrol and the loop gate disabled.
    pub fn new_on_demand(settings: Value) -> Self {
        let mut host =
            Self::new(json!({ "mode": "soft", "patrolEnabled": false, "gates": { "loop": { "enabled": false } } }));
        host.update_settings(settings);
        host
    }

    /// Like [`Self::new`], for a host whose fields have already been set.
    pub fn open_session(mut self, settings: Value) -> Self {
        self.config = json!({ "provider": "p", "model": "big" });
        self.update_settings(settings);
        self.restart_engine();
        self
    }

    /// Replaces the top-level config keys that `settings` contains.
    pub fn update_settings(&mut self, settings: Value) {
        self.config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        self.configure_engine();
        self.send_event(Event::Refresh(self.get_agent_setup()));
    }

    fn configure_engine(&mut self) {
        let result = self.engine.apply_config(&HostConfig {
            config: self.config.clone(),
            packages: self.packages.clone(),
            missing_capabilities: self.missing_capabilities.clone(),
            lang: None,
            system_lang: Lang::En,
        });
        self.warnings.extend(result.warning);
    }

    /// Simulates a restart after the process is killed: only the log and the storage are retained.
    pub fn restart_engine(&mut self) {
        self.engine = Engine::default();
        self.pending_outcomes.clear();
        self.configure_engine();
        self.send_event(Event::Open {
            id: self.session_id.clone(),
            workspace_root: self.workspace_root.clone().unwrap_or("/work".into()),
            is_subagent: self.is_subagent,
            inherited_event_count: LogSeq(self.inherited_entry_count),
            commands: self.past_commands.clone(),
            agent: self.get_agent_setup(),
        });
    }

    fn get_agent_setup(&self) -> AgentSetup {
        let worker = Route { provider: "p".into(), model: "cheap".into(), effort: Some("medium".into()) };
        AgentSetup { preset: self.preset.clone(), working_model: Some(worker) }
    }

    /// Sends `event` to the engine and executes the resulting effects.
    pub fn send_event(&mut self, event: Event) {
        let mut write_count = 0;
        for effect in self.engine.handle_event(1, self.now_ms, event) {
            match effect {
                Effect::Reply { id, reply } => {
                    assert_eq!(self.hook_replies[id as usize].replace(reply), None, "hook {id} received two replies")
                }
                Effect::SendRequest { id, request } => {
                    let (delay_ms, outcome) = self.execute_request(request);
                    let due_time_ms = self.now_ms + delay_ms;
                    self.pending_outcomes.push(PendingOutcome { due_time_ms, request_id: id, outcome });
                }
                Effect::AbortRequest { id } => {
                    let Some(index) = self.pending_outcomes.iter().position(|pending| pending.request_id == id) else {
                        panic!("cannot abort request {id}: it is not pending")
                    };
                    if self.pending_outcomes.remove(index).is_model_call() {
                        self.aborted_call_count += 1;
                    }
                }
                Effect::ConfigureAgent { tools, policy, .. } => {
                    self.registered_tools = tools.iter().map(|tool| tool.name).collect();
                    self.policy_prompt = policy;
                }
                Effect::StoreLedger { key, record } => {
                    if !self.is_storage_unavailable {
                        self.storage.insert(key, record);
                    }
                    write_count += 1;
                }
                Effect::WakeAgent { notice } => self.deliver_notice(notice),
                Effect::CancelTurn => self.cancelled_turn_count += 1,
                Effect::DisarmGoal => self.goal_disarm_count += 1,
                Effect::LogWarning { message } => self.warnings.push(message),
            }
        }
        let route_count = 1 + self.config["fallbacks"].as_array().map_or(0, Vec::len);
        let call_count = self.count_in_flight_calls();
        let is_split_review =
            self.requests.last().is_some_and(|call| get_request_text(call).contains("only part of the"));
        assert!(
            call_count <= route_count || is_split_review,
            "concurrent reviews: {call_count} calls in flight for {route_count} routes"
        );
        for _ in 0..write_count {
            self.send_event(Event::LedgerStored(self.is_storage_unavailable.then(|| "disk full".into())));
        }
    }

    /// Returns the simulated duration of `request` in milliseconds, and its outcome.
    fn execute_request(&mut self, request: Request) -> (f64, Outcome) {
        let create_failure = |code| Outcome::Failed(create_host_error(code));
        let outcome = match request {
            Request::Sleep { ms } => return (ms.into(), Outcome::Done),
            Request::CallModel(call) => {
                let response =
                    self.responses.pop_front().or(self.default_response.clone()).unwrap_or_else(mock_proceed_response);
                self.requests.push(call);
                return (response.delay_ms, Outcome::Model(response.reply));
            }
            Request::ReadLog { from, to } => {
                let next = to.min(from + 50);
                Outcome::Log {
                    entries: (from.0..next.0).map(|seq| (LogSeq(seq), self.log[seq as usize].clone())).collect(),
                    next_seq: next,
                }
            }
            Request::LoadLedger { .. } if self.is_storage_unavailable => create_failure("EIO"),
            Request::LoadLedger { session_id: session, .. } if session != self.session_id => {
                Outcome::Ledger(serde_json::from_str(&self.parent_ledger_json).unwrap())
            }
            Request::FindParent => Outcome::Parent(self.parent.clone()),
            Request::ReadSteps { seqs } => {
                Outcome::Steps(seqs.into_iter().map(|seq| self.find_logged_step(seq.0 as usize)).collect())
            }
            Request::LoadLedger { key, .. } => {
                Outcome::Ledger(self.storage.get(key).map_or(Value::Null, |text| serde_json::from_str(text).unwrap()))
            }
            Request::GetModelInfo { route } if route.provider != "p" => create_failure("NO_ADAPTER"),
            Request::GetModelInfo { route } => Outcome::ModelInfo {
                context_window: Some(if route.model == "small" { 32_000 } else { 200_000 }),
                efforts: vec!["low".into(), "high".into()],
                max_output_tokens: (route.model == "terse").then_some(4_096),
            },
            Request::ListModels => {
                let to_listed_model = |(provider, model, description): (&str, &str, &str)| ListedModel {
                    route: Route { provider: provider.into(), model: model.into(), effort: None },
                    provider_name: provider.into(),
                    name: model.into(),
                    description: description.into(),
                };
                let models = [
                    ("a", "far", "Stronger."),
                    ("p", "cheap", ""),
                    ("p", "small", ""),
                    ("p", "big", "Stronger coding."),
                ];
                Outcome::Models(models.map(to_listed_model).into())
            }
            Request::ResolvePath { path } => {
                let path = path.strip_prefix("/work/").unwrap_or(&path);
                Outcome::ResolvedPath { path: (!path.starts_with('/') && !path.contains("..")).then(|| path.into()) }
            }
            Request::FindRepositoryRoot { path } => {
                Outcome::ResolvedPath { path: self.workspace.find_repository_root(&path) }
            }
            Request::ReadFile { path, .. } => {
                self.workspace.read_file(&path).map_or(create_failure("FS_NOT_FOUND"), Outcome::Text)
            }
            Request::InspectPath { path, .. } => Outcome::PathContents(self.workspace.probe_file(&path)),
            Request::ListDirectories { paths, max_entries } => Outcome::Directories(
                paths.iter().map(|path| self.workspace.list_directory(path, max_entries)).collect(),
            ),
            Request::StatFiles { paths } => {
                Outcome::Stats(paths.iter().map(|path| self.workspace.stat_file(path)).collect())
            }
            Request::ReadFilePrefixes { files } => Outcome::FilePrefixes(
                files.iter().map(|(path, max_bytes)| self.workspace.read_prefix(path, *max_bytes)).collect(),
            ),
            Request::FindProgram { .. } => match self.git_program.clone() {
                Some(GitProgram { path, platform }) => Outcome::Program { path, platform },
                None => Outcome::Program { path: find_git_executable(), platform: "linux".into() },
            },
            Request::RunProcess { argv, env, input, .. } => {
                // On every platform, `xcode-select` fails as it does on macOS without the developer tools.
                let outcome = if argv[0].ends_with("xcode-select") {
                    Outcome::ProcessOutput { exit_code: 2, output: Default::default(), is_truncated: false }
                } else {
                    self.workspace.run_program(&argv, env, input)
                };
                self.executed_programs.push(argv);
                return (self.program_duration_ms, outcome);
            }
            Request::ReadSubagentLog { .. } => Outcome::Log {
                entries: (0..).map(LogSeq).zip(self.subagent_log.clone()).collect(),
                next_seq: LogSeq(0),
            },
            Request::GetActivity => Outcome::Activity(self.activity),
            Request::RequestApproval { .. } => Outcome::Approved(self.grants_approval),
        };
        (0.0, outcome)
    }

    /// Returns the turn, the step number and the first call of the assistant message at `log_index`.
    fn find_logged_step(&self, log_index: usize) -> Option<LoggedStep> {
        let turn_start = self.log[..log_index].iter().rposition(|entry| matches!(entry, LogEntry::TurnStart(_)))?;
        let (LogEntry::TurnStart(turn), LogEntry::Assistant { calls, .. }) =
            (&self.log[turn_start], &self.log[log_index])
        else {
            return None;
        };
        let step_number =
            self.log[turn_start..=log_index].iter().filter(|entry| matches!(entry, LogEntry::Assistant { .. })).count();
        Some(LoggedStep { turn: *turn, step: step_number as u32, call: calls.first().cloned() })
    }

    pub fn count_in_flight_calls(&self) -> usize {
        self.pending_outcomes.iter().filter(|pending| pending.is_model_call()).count()
    }

    /// Delivers the earliest pending outcome if it is due by `deadline_ms`. Returns whether one was delivered.
    pub fn deliver_next_outcome(&mut self, deadline_ms: f64) -> bool {
        let due_outcomes =
            self.pending_outcomes.iter().enumerate().filter(|(_, pending)| pending.due_time_ms <= deadline_ms);
        let earliest = due_outcomes.min_by(|(_, left), (_, right)| left.due_time_ms.total_cmp(&right.due_time_ms));
        let Some((index, _)) = earliest else { return false };
        let PendingOutcome { due_time_ms, request_id, outcome } = self.pending_outcomes.remove(index);
        self.now_ms = self.now_ms.max(due_time_ms);
        self.send_event(Event::RequestCompleted { id: request_id, outcome });
        true
    }

    /// Advances the clock by `duration_ms` and delivers every outcome that becomes due.
    pub fn advance_time(&mut self, duration_ms: f64) {
        let deadline_ms = self.now_ms + duration_ms;
        while self.deliver_next_outcome(deadline_ms) {}
        self.now_ms = deadline_ms;
    }

    /// Sends `hook` without waiting for its reply. Returns the hook's ID.
    pub fn send_hook(&mut self, hook: Hook) -> u32 {
        let id = self.hook_replies.len() as u32;
        self.hook_replies.push(None);
        self.send_event(Event::Hook { id, log_length: LogSeq(self.log.len() as u32), hook });
        id
    }

    /// Advances the clock until the hook `hook_id` has a reply, and returns the reply.
    pub fn wait_for_reply(&mut self, hook_id: u32) -> Reply {
        while self.hook_replies[hook_id as usize].is_none() {
            assert!(
                self.deliver_next_outcome(f64::MAX),
                "deadlock: hook {hook_id} has no reply and no request is pending"
            );
        }
        self.advance_time(0.0);
        self.hook_replies[hook_id as usize].clone().unwrap()
    }

    pub fn call_hook(&mut self, hook: Hook) -> Reply {
        let hook_id = self.send_hook(hook);
        self.wait_for_reply(hook_id)
    }

    pub fn get_last_request_text(&self) -> String {
        get_request_text(self.requests.last().expect("expected at least 1 model request, got 0"))
    }

    /// Returns the stored ledger, or an empty ledger if none is stored.
    pub fn load_ledger(&self) -> Ledger {
        let parse_ledger = |text: &String| Ledger::from_json(&serde_json::from_str(text).unwrap()).unwrap();
        self.storage.get("session").map(parse_ledger).unwrap_or_default()
    }
}
