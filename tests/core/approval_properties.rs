//! Plays random sessions, and asserts that a turn is approved only if every line that the session wrote, and that the
//! user did not dismiss, was in a request that the advisor answered with `proceed`.

use std::collections::BTreeSet;

use dsh_advisor_rs::types::Verdict;
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const FILE_COUNT: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Answer {
    Proceed,
    Revise,
    Stop,
    Failure,
    NoVerdict,
}

#[derive(Clone, Debug)]
enum Action {
    ScriptEdit(usize),
    ToolEdit(usize),
    Commit,
    Push(Answer),
    /// The user edits a file. During a turn, the edit is indistinguishable from the session's.
    UserEdit(usize),
    Finish(Answer),
    FinishWithConcurrentEdit(usize),
    Cancel,
    Restart,
    DamageRecord(&'static str),
    Dismiss,
}

fn generate_action() -> impl Strategy<Value = Action> {
    let generate_answer = || {
        use Answer::*;
        prop::sample::select(&[Proceed, Proceed, Proceed, Revise, Revise, Stop, Failure, NoVerdict][..])
    };
    prop_oneof![
        5 => (0..FILE_COUNT).prop_map(Action::ScriptEdit),
        3 => (0..FILE_COUNT).prop_map(Action::ToolEdit),
        1 => Just(Action::Commit),
        1 => generate_answer().prop_map(Action::Push),
        2 => (0..FILE_COUNT).prop_map(Action::UserEdit),
        7 => generate_answer().prop_map(Action::Finish),
        1 => (0..FILE_COUNT).prop_map(Action::FinishWithConcurrentEdit),
        1 => Just(Action::Cancel),
        1 => Just(Action::Restart),
        1 => prop::sample::select(&["session", "work-1"][..]).prop_map(Action::DamageRecord),
        1 => Just(Action::Dismiss),
    ]
}

struct Simulation {
    host: MockHost,
    is_turn_running: bool,
    line_count: usize,
    /// The lines that the session wrote, that no `proceed` covered and that the user did not dismiss.
    unapproved_lines: BTreeSet<String>,
    has_damaged_record: bool,
}

impl Simulation {
    fn ensure_turn(&mut self) {
        if !std::mem::replace(&mut self.is_turn_running, true) {
            self.host.start_turn("Continue the work.");
        }
    }

    fn create_line(&mut self) -> String {
        self.line_count += 1;
        format!("value_{}_end", self.line_count)
    }

    /// Runs `trigger_review` with `answer` as the advisor's response to every request.
    fn run_review(&mut self, answer: Answer, trigger_review: impl FnOnce(&mut Self)) {
        self.ensure_turn();
        let response = match answer {
            Answer::Proceed => mock_proceed_response(),
            Answer::Revise => mock_revise_response("Fix it."),
            Answer::Stop => mock_stop_response("Ask the user."),
            Answer::Failure => mock_error_response("AUTH"),
            Answer::NoVerdict => mock_text_response("Interesting."),
        };
        self.host.default_response = Some(response.with_delay_ms(1_000.0));
        let request_count = self.host.requests.len();
        trigger_review(self);
        if matches!(answer, Answer::Proceed) {
            let approved_text: String = self.host.requests[request_count..].iter().map(get_request_text).collect();
            self.unapproved_lines.retain(|line| !approved_text.contains(line));
        }
    }

    fn run_action(&mut self, action: &Action) {
        let build_append_script = |line: &str, file_index: usize| format!("echo {line} >> f{file_index}.txt");
        match *action {
            Action::ScriptEdit(file_index) => {
                self.ensure_turn();
                let line = self.create_line();
                let script = build_append_script(&line, file_index);
                self.host.call_tool_with_effect("bash", json!({ "command": "./tool" }), |workspace| {
                    workspace.run_script(&script)
                });
                self.unapproved_lines.insert(line);
            }
            Action::ToolEdit(file_index) => {
                self.ensure_turn();
                let line = self.create_line();
                self.host.edit_file(&format!("f{file_index}.txt"), "header\n", &format!("header\n{line}\n"));
                self.unapproved_lines.insert(line);
            }
            Action::Commit => {
                self.ensure_turn();
                self.host.run_bash("git add -A && git commit -q --allow-empty -m work");
            }
            Action::Push(answer) => {
                self.run_review(answer, |simulation| drop(simulation.host.mock_bash("git push", "ok")))
            }
            Action::UserEdit(file_index) => {
                let line = self.create_line();
                self.host.workspace.run_script(&build_append_script(&line, file_index));
            }
            Action::Finish(answer) => self.run_review(answer, |simulation| {
                simulation.is_turn_running = simulation.host.finish_turn("Done.").is_some();
            }),
            Action::FinishWithConcurrentEdit(file_index) => {
                self.run_action(&Action::ScriptEdit(file_index));
                self.run_review(Answer::Proceed, |simulation| {
                    let hook_id = simulation.host.submit_final_answer("Done.");
                    simulation.host.advance_time(500.0);
                    let line = simulation.create_line();
                    simulation.host.workspace.run_script(&build_append_script(&line, file_index));
                    simulation.unapproved_lines.insert(line);
                    simulation.is_turn_running = simulation.host.wait_for_completion(hook_id).is_some();
                });
            }
            Action::Cancel if self.is_turn_running => {
                self.host.begin_step();
                self.host.cancel_turn();
                self.is_turn_running = false;
            }
            Action::Restart => {
                self.host.restart_engine();
                self.is_turn_running = false;
            }
            // One of the two records may be lost.
            Action::DamageRecord(key) if !std::mem::replace(&mut self.has_damaged_record, true) => {
                self.host.storage.insert(key, "[]".into());
                self.run_action(&Action::Restart);
            }
            Action::Dismiss if !self.is_turn_running => {
                if self.host.run_command("/advisor dismiss").contains("are dismissed") {
                    self.unapproved_lines.clear();
                }
            }
            Action::Cancel | Action::DamageRecord(_) | Action::Dismiss => {}
        }
    }
}

proptest! {
    #![proptest_config(create_proptest_config(150))]

    #[test]
    fn approved_turn_has_no_unseen_line(uses_git in any::<bool>(), actions in prop::collection::vec(generate_action(), 1..25)) {
        let host = MockHost::new(json!({ "patrolEnabled": false, "gates": { "loop": { "enabled": false } } }));
        for file_index in 0..FILE_COUNT {
            host.workspace.write_file(&format!("f{file_index}.txt"), "header\n");
        }
        if uses_git {
            host.workspace.init_repository();
        }
        let mut simulation = Simulation { host, is_turn_running: false, line_count: 0, unapproved_lines: BTreeSet::new(), has_damaged_record: false };
        for action in actions.iter().filter(|action| uses_git || !matches!(action, Action::Commit)) {
            simulation.run_action(action);
            if matches!(action, Action::Finish(_) | Action::FinishWithConcurrentEdit(_)) && !simulation.is_turn_running {
                let last_turn = simulation.host.load_ledger().turn_statuses.into_keys().next_back();
                let turn_view = simulation.host.get_history().turns.pop().filter(|view| Some(view.turn) == last_turn);
                // A turn without a view required no review, which `report --check` accepts like `proceed`.
                let is_accepted = turn_view.is_none_or(|view| view.verdict == Some(Verdict::Proceed));
                prop_assert!(!is_accepted || simulation.unapproved_lines.is_empty(), "unseen: {:?}", simulation.unapproved_lines);
            }
        }
    }
}
