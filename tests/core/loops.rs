//! Tests for the loop gate and the plan gate.

use dsh_advisor_rs::protocol::Reply;
use serde_json::{Value, json};

use crate::support::*;

const FAILURE_OUTPUT: &str = "AssertionError: expected 4, got 3\n[exit code: 1]";

fn start_turn_with_gates(settings: Value) -> MockHost {
    let mut host = MockHost::new(json!({ "mode": "soft", "patrolEnabled": false }));
    host.update_settings(settings);
    host.default_response = Some(mock_revise_response("The test imports the built copy."));
    host.start_turn("Fix the sum.");
    host
}

/// Calls `run_iteration` 6 times with the iteration index. Returns whether the loop gate requested a review.
fn triggers_loop_gate(run_iteration: impl Fn(&mut MockHost, u32) -> String) -> bool {
    let mut host = start_turn_with_gates(json!({}));
    for iteration in 0..6 {
        run_iteration(&mut host, iteration);
    }
    !host.requests.is_empty()
}

#[test]
fn detects_repeated_failure_across_varying_calls() {
    assert!(triggers_loop_gate(
        |host, iteration| host.mock_bash(&format!("pytest -k sum --seed {iteration}"), FAILURE_OUTPUT)
    ));
    assert!(triggers_loop_gate(|host, iteration| {
        host.edit_file("sum.ts", &format!("try{iteration}"), &format!("try{}", iteration + 1));
        host.run_read_only_steps(2);
        host.mock_bash(
            "npx tsc | head",
            &format!("sum.ts({},4): error TS2322: not a number\nDone in 0.{iteration}s", 10 + iteration),
        )
    }));
    assert!(triggers_loop_gate(|host, iteration| {
        host.call_tool(
            "edit",
            json!({ "file_path": "a.go", "old_string": format!("guess {iteration}") }),
            "Error: old_string was not found",
        )
    }));
    assert!(triggers_loop_gate(
        |host, iteration| host.mock_bash(&format!("./deploy.sh --try {iteration}"), "错误：连接被拒绝\n[exit code: 1]")
    ));
}

#[test]
fn detects_cycle_of_calls() {
    assert!(triggers_loop_gate(|host, _| {
        host.read_file("a.js", "one");
        host.mock_bash("grep -n total a.js", "1: total")
    }));
}

#[test]
fn detects_repeated_edit_and_revert() {
    assert!(triggers_loop_gate(|host, iteration| {
        host.run_read_only_steps(1);
        if iteration % 2 == 0 { host.edit_file("a.js", "<", "<=") } else { host.edit_file("a.js", "<=", "<") }
    }));
}

#[test]
fn detects_edits_that_do_not_change_script_output() {
    assert!(triggers_loop_gate(|host, iteration| {
        if iteration == 0 {
            host.write_file("repro.py", "print(f())");
        }
        host.edit_file("lib.py", &format!("v{iteration}"), &format!("v{}", iteration + 1));
        host.mock_bash("python repro.py", "result: 3")
    }));
}

#[test]
fn ignores_polling_pagination_and_repetition_with_progress() {
    assert!(!triggers_loop_gate(|host, _| host.call_tool("job_output", json!({ "id": 1 }), "[status: running]")));
    assert!(!triggers_loop_gate(
        |host, _| host.mock_bash("sleep 5; curl -s localhost:3000", "Connection refused\n[exit code: 7]")
    ));
    assert!(!triggers_loop_gate(|host, iteration| host.call_tool(
        "read",
        json!({ "file_path": "big.log", "offset": iteration * 100 }),
        "same lines"
    )));
    assert!(!triggers_loop_gate(|host, iteration| host.mock_bash(&format!("rg name{iteration}"), "[exit code: 1]")));
    assert!(!triggers_loop_gate(|host, iteration| {
        host.edit_file("a.js", &format!("bug{iteration}"), &format!("fix{iteration}"));
        host.mock_bash("npm test", &format!("Tests: {} failed\n[exit code: 1]", 9 - iteration))
    }));
    assert!(!triggers_loop_gate(|host, iteration| {
        host.edit_file("a.js", &format!("old{iteration}"), &format!("new{iteration}"));
        host.mock_bash("npm test", "12 passed")
    }));
    assert!(!triggers_loop_gate(|host, _| {
        host.finish_turn("It fails.");
        host.start_turn("Run it again.").mock_bash("npm test", FAILURE_OUTPUT)
    }));
}

/// Runs a failing command `threshold` times without a review, then once more. Returns the result of that last call,
/// which the loop gate intercepts.
fn repeat_failure_past_threshold(host: &mut MockHost, threshold: usize) -> String {
    for _ in 0..threshold {
        assert_eq!(host.mock_bash("npm test", FAILURE_OUTPUT), FAILURE_OUTPUT);
    }
    assert_eq!(host.requests.len(), 0);
    host.mock_bash("npm test", FAILURE_OUTPUT)
}

#[test]
fn block_tool_denies_once_and_explains_how_to_retry() {
    let mut host = start_turn_with_gates(json!({ "gates": { "loop": { "threshold": 4 } } }));
    assert_contains!(
        repeat_failure_past_threshold(&mut host, 4),
        "imports the built copy",
        "make it again: it will run"
    );
    assert_contains!(host.get_last_request_text(), "(§1, §2, §3, §4)");
    assert_eq!(
        host.begin_step(),
        Reply::EnterStep { notices: Vec::new(), excluded_source_kinds: vec!["repeat-tool-reminder"] }
    );
    assert_eq!(host.mock_bash("npm test", FAILURE_OUTPUT), FAILURE_OUTPUT);
}

#[test]
fn warn_and_continue_runs_call_and_delivers_advice() {
    let mut host = start_turn_with_gates(json!({ "failureMode": "warn-and-continue" }));
    assert_eq!(repeat_failure_past_threshold(&mut host, 3), FAILURE_OUTPUT);
    host.begin_step();
    assert_contains!(host.delivered_notices[0], "imports the built copy");
}

#[test]
fn block_session_ends_only_current_turn_on_stop() {
    let mut host = start_turn_with_gates(json!({ "failureMode": "block-session", "mode": "hard" }));
    host.responses.push_back(mock_stop_response("Only the user can start the database."));
    assert_contains!(repeat_failure_past_threshold(&mut host, 3), "the turn ends here");
    assert_eq!(host.begin_step(), Reply::EndTurn);
    assert_eq!(host.start_turn("It runs now.").mock_bash("npm test", "3 passed"), "3 passed");
    assert_eq!(host.requests.len(), 1);
}

#[test]
fn allows_call_on_proceed_error_timeout_or_missing_verdict() {
    for response in [
        mock_proceed_response(),
        mock_error_response("SERVER"),
        mock_revise_response("Late.").with_delay_ms(1e9),
        mock_text_response("Interesting."),
        mock_truncated_response("Verdict: pro"),
    ] {
        let mut host = start_turn_with_gates(json!({ "failureMode": "block-session" }));
        host.default_response = Some(response);
        assert_eq!(repeat_failure_past_threshold(&mut host, 3), FAILURE_OUTPUT);
        assert!(host.now_ms <= 300_000.0);
    }
}

#[test]
fn sends_plan_back_once_per_turn() {
    let mut host = start_turn_with_gates(json!({}));
    host.activity.plan_mode = true;
    let submit_plan =
        |host: &mut MockHost| host.call_tool("exit_plan_mode", json!({ "plan": "# Drop the table" }), "Approved.");
    assert_contains!(submit_plan(&mut host), "The user has not seen this plan");
    assert_eq!(host.get_last_request_text().matches("# Drop the table").count(), 1);
    assert_eq!(submit_plan(&mut host), "Approved.");
    host.finish_turn("Done.");
    host.start_turn("Plan again.");
    assert_contains!(submit_plan(&mut host), "Verdict: revise");
}

#[test]
fn sends_back_turn_ending_in_loop_once_when_completion_review_is_disabled() {
    let collect_send_backs = |iteration_count: u32, makes_edits: bool| {
        let mut host = start_turn_with_gates(json!({}));
        for iteration in 0..iteration_count {
            if makes_edits {
                host.edit_file("a.py", &format!("try{iteration}"), &format!("try{}", iteration + 1));
            }
            host.mock_bash("sleep 2; pytest", FAILURE_OUTPUT);
        }
        [host.finish_turn("I cannot fix it."), host.finish_turn("Still not.")].map(|notice| notice.is_some())
    };
    assert_eq!(
        [collect_send_backs(3, true), collect_send_backs(2, true), collect_send_backs(3, false)],
        [[true, false], [false; 2], [false; 2]]
    );
}
