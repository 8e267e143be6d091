//! Property tests for the core's invariants under any order of events, replies, failures and cancellations. `MockHost`
//! itself asserts that no hook receives two replies and that no two reviews run concurrently.

use dsh_advisor_rs::locale::Lang;
use dsh_advisor_rs::protocol::{Event, Hook, Reply, ToolResult};
use dsh_advisor_rs::types::{AdvisorMetadata, Trigger};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::support::*;

const MAX_REVIEWS_PER_TURN: usize = 4;
const MAX_REVIEWS_PER_SESSION: usize = 12;

#[derive(Clone, Debug)]
enum SimulationStep {
    RunReadOnlyCommand,
    EditFile,
    RunFailingTest,
    ConsultAdvisor,
    SubmitPlan,
    FinishTurn,
    /// A step of the working model, with a user action while the host waits for the core's reply.
    Interrupted(Box<SimulationStep>, UserAction),
    /// A user action between two steps of the working model.
    User(UserAction),
}

#[derive(Clone, Copy, Debug)]
enum UserAction {
    WaitMs(u32),
    RunCommand(&'static str),
    SendMessage,
    CancelTurn,
    WatchView,
    SetMode(&'static str),
    SetFileAccess(&'static str),
}

fn generate_response() -> impl Strategy<Value = MockResponse> {
    let responses = vec![
        mock_proceed_response(),
        mock_revise_response("The parser drops quoted commas."),
        mock_revise_response("The lock is never released."),
        mock_stop_response("Only the user has the key."),
        mock_text_response("Hm."),
        mock_text_response(""),
        mock_truncated_response("Verdict: proceed"),
        mock_error_response("SERVER"),
        mock_error_response("AUTH"),
        mock_error_response("CONTEXT_WINDOW_EXCEEDED"),
        mock_tool_call_response("read_step", json!({ "step": 1 })),
    ];
    (select(responses), select(vec![0.0, 50.0, 4_000.0, 1e9]))
        .prop_map(|(response, delay_ms)| response.with_delay_ms(delay_ms))
}

fn generate_step() -> impl Strategy<Value = SimulationStep> {
    let command_lines =
        vec!["/advisor off", "/advisor on", "/advisor on", "/advisor cancel", "/advisor-manual", "/advisor preview"];
    let generate_user_action = || {
        prop_oneof![
            (0..20_000u32).prop_map(UserAction::WaitMs),
            select(command_lines.clone()).prop_map(UserAction::RunCommand),
            select(vec![UserAction::SendMessage, UserAction::CancelTurn, UserAction::WatchView]),
            select(vec![
                UserAction::SetMode("hard"),
                UserAction::SetMode("auto"),
                UserAction::SetMode("typo"),
                UserAction::SetFileAccess("none"),
                UserAction::SetFileAccess("session")
            ]),
        ]
    };
    let generate_agent_step = || {
        select(vec![
            SimulationStep::RunReadOnlyCommand,
            SimulationStep::EditFile,
            SimulationStep::RunFailingTest,
            SimulationStep::RunFailingTest,
            SimulationStep::RunFailingTest,
            SimulationStep::ConsultAdvisor,
            SimulationStep::SubmitPlan,
            SimulationStep::FinishTurn,
        ])
    };
    prop_oneof![
        4 => generate_agent_step(),
        1 => generate_user_action().prop_map(SimulationStep::User),
        1 => (select(vec![SimulationStep::ConsultAdvisor, SimulationStep::FinishTurn]), generate_user_action())
            .prop_map(|(step, action)| SimulationStep::Interrupted(Box::new(step), action)),
    ]
}

struct Simulation {
    host: MockHost,
    is_disabled: bool,
    send_back_count: u32,
}

impl Simulation {
    /// Applies `action`. `pending_hook_id` identifies the hook that blocks the turn, if any.
    fn apply_user_action(&mut self, action: UserAction, pending_hook_id: Option<u32>) {
        let host = &mut self.host;
        match action {
            UserAction::WaitMs(duration_ms) => host.advance_time(duration_ms.into()),
            UserAction::RunCommand("/advisor-manual") => {
                host.send_command("/advisor-manual");
            }
            UserAction::RunCommand(line) => {
                let output = host.run_command(line);
                self.is_disabled = output.starts_with('○') || (self.is_disabled && !output.starts_with('●'));
            }
            UserAction::SendMessage => host.send_event(Event::UserMessageQueued),
            UserAction::CancelTurn => {
                if let Some(hook_id) = pending_hook_id {
                    host.send_event(Event::HookCancelled(hook_id));
                    assert!(
                        host.hook_replies[hook_id as usize].is_some(),
                        "hook {hook_id} is still pending after cancellation"
                    );
                }
                host.send_event(Event::UserCancelled);
            }
            UserAction::WatchView => {
                let known_revision = Some(host.get_view().revision);
                host.send_hook(Hook::WatchView { known_revision, lang: Lang::Zh });
            }
            UserAction::SetMode(mode) => host.update_settings(json!({ "mode": mode })),
            UserAction::SetFileAccess(files) => host.update_settings(json!({ "privacy": { "files": files } })),
        }
    }

    fn run_step(&mut self, step: &SimulationStep, action: Option<UserAction>) {
        let host = &mut self.host;
        match step {
            SimulationStep::RunReadOnlyCommand => host.run_read_only_steps(1),
            SimulationStep::EditFile => {
                host.edit_file("a.js", "x", &format!("x{}", host.log.len()));
            }
            SimulationStep::RunFailingTest => {
                host.mock_bash("npm test", "1 failed\n[exit code: 1]");
            }
            SimulationStep::SubmitPlan => {
                host.call_tool("exit_plan_mode", json!({ "plan": "# Plan" }), "Approved.");
            }
            SimulationStep::ConsultAdvisor => {
                let call = host.begin_tool_call("", "ask_advisor", json!({ "files": ["a.js"] }));
                let hook_id = host.send_hook(Hook::ExecuteTool { call: call.clone(), is_nested: true });
                self.interrupt_hook(action, hook_id);
                self.host.wait_for_reply(hook_id);
                self.host
                    .log
                    .push(dsh_advisor_rs::protocol::LogEntry::Result(ToolResult { id: call.id, ..Default::default() }));
            }
            SimulationStep::FinishTurn => {
                let hook_id = host.submit_final_answer("Done.");
                self.interrupt_hook(action, hook_id);
                self.send_back_count += 1;
                if self.host.wait_for_completion(hook_id).is_none() {
                    self.send_back_count = 0;
                    self.host.start_turn("Next.");
                }
                assert!(self.send_back_count <= 2, "expected at most 2 send-backs, got {}", self.send_back_count);
            }
            SimulationStep::Interrupted(step, action) => self.run_step(step, Some(*action)),
            SimulationStep::User(action) => self.apply_user_action(*action, None),
        }
    }

    /// Advances the clock by 10 ms, then applies `action`, if any, during the hook `hook_id`.
    fn interrupt_hook(&mut self, action: Option<UserAction>, hook_id: u32) {
        self.host.advance_time(10.0);
        if let Some(action) = action {
            self.apply_user_action(action, Some(hook_id));
        }
    }
}

fn contains_advice(reply: &Option<Reply>) -> bool {
    match reply {
        Some(Reply::EnterStep { notices, .. }) => {
            notices.iter().any(|notice| matches!(notice.metadata, AdvisorMetadata::Advice(_)))
        }
        Some(
            Reply::Deny { .. } | Reply::SendBack { .. } | Reply::EndTurn | Reply::ToolResult { metadata: Some(_), .. },
        ) => true,
        _ => false,
    }
}

proptest! {
    #![proptest_config(create_proptest_config(600))]

    #[test]
    fn invariants_hold_for_any_event_sequence(
        responses in prop::collection::vec(generate_response(), 0..60),
        steps in prop::collection::vec(generate_step(), 0..80),
        failure_mode in select(vec!["block-tool", "block-session", "warn-and-continue"]),
        closes_session in any::<bool>(),
    ) {
        let mut host = MockHost::new(json!({
            "patrolEverySteps": 2, "patrolMinSeconds": 0, "timeoutMs": 9_000, "failureMode": failure_mode,
            "fallbacks": [{ "provider": "p", "model": "spare" }],
            "budget": { "maxPerTurn": MAX_REVIEWS_PER_TURN, "maxPerSession": MAX_REVIEWS_PER_SESSION },
        }));
        host.responses = responses.into();
        host.activity.plan_mode = true;
        host.start_turn("Go.");
        let mut simulation = Simulation { host, is_disabled: false, send_back_count: 0 };
        for step in &steps {
            let was_disabled = simulation.is_disabled;
            let hook_count = simulation.host.hook_replies.len();
            let request_count = simulation.host.requests.len();
            simulation.run_step(step, None);
            if simulation.is_disabled {
                prop_assert_eq!(simulation.host.count_in_flight_calls(), 0, "model call in flight while disabled");
            }
            if was_disabled && simulation.is_disabled {
                prop_assert_eq!(simulation.host.requests.len(), request_count, "request sent while disabled");
                let new_replies = &simulation.host.hook_replies[hook_count..];
                prop_assert!(!new_replies.iter().any(contains_advice), "advice delivered while disabled");
            }
        }
        let mut host = simulation.host;
        if closes_session { host.send_event(Event::Close) } else { host.advance_time(1e6) }
        prop_assert!(host.hook_replies.iter().all(Option::is_some), "a hook never received a reply");
        prop_assert!(!host.deliver_next_outcome(f64::MAX), "a request is pending after its review ended");

        let ledger = host.load_ledger();
        let recorded_request_count: u32 = ledger.totals.values().map(|total| total.usage_cost.request_count).sum();
        prop_assert_eq!(recorded_request_count as usize, host.requests.len());
        let iter_budgeted_reviews = || {
            ledger.reviews.iter().filter(|review| review.advice.trigger != Trigger::Manual && review.usage_cost.request_count > 0)
        };
        prop_assert!(iter_budgeted_reviews().count() <= MAX_REVIEWS_PER_SESSION);
        for review in iter_budgeted_reviews() {
            let turn_review_count = iter_budgeted_reviews().filter(|other| other.turn == review.turn).count();
            prop_assert!(turn_review_count <= MAX_REVIEWS_PER_TURN);
        }
    }
}
