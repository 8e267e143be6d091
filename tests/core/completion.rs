//! Tests for the completion review.

use dsh_advisor_rs::protocol::{Event, Hook, LogEntry, Reply};
use dsh_advisor_rs::types::TestGap;
use serde_json::{Value, json};

use crate::support::*;

fn start_turn_with_edit(settings: Value) -> MockHost {
    let mut host = MockHost::new(json!({ "patrolEnabled": false }));
    host.update_settings(settings);
    host.start_turn("Fix the sum.").edit_file("sum.js", "a - b", "a + b");
    host
}

#[test]
fn mode_determines_which_turns_are_reviewed() {
    for (mode, tool, arguments, expected_review_count) in [
        ("auto", "bash", json!({ "command": "git log | head" }), 0),
        ("auto", "web_search", json!({ "query": "x" }), 0),
        ("auto", "bash", json!({ "command": "sed -i s/a/b/ x" }), 1),
        ("auto", "bash", json!({ "command": "git push" }), 0),
        ("auto", "subagent", json!({ "prompt": "x" }), 1),
        ("auto", "mcp__tracker__close", json!({}), 1),
        ("hard", "read", json!({ "file_path": "x" }), 1),
        ("soft", "write", json!({ "file_path": "x" }), 0),
    ] {
        let mut host = MockHost::new(json!({ "mode": mode }));
        host.start_turn("Go.").call_tool(tool, arguments, "ok");
        assert_eq!((host.finish_turn("Done."), host.requests.len()), (None, expected_review_count), "{mode} {tool}");
    }
}

#[test]
fn consultation_and_manual_review_do_not_replace_completion_review() {
    let mut host = start_turn_with_edit(json!({}));
    host.consult_advisor();
    host.run_command("/advisor-manual");
    host.finish_turn("All 458 tests pass.");
    assert_contains!(host.get_last_request_text(), "All 458 tests pass.");
    host.start_turn("What did you do?").finish_turn("I fixed the sum.");
    assert_eq!(host.requests.len(), 3);
}

#[test]
fn check_only_turn_is_reviewed_only_if_it_changes_a_file() {
    for (output_path, expected_review_count) in [(None, 0), (Some("__pycache__/a.pyc"), 0), (Some("sum.snap"), 1)] {
        let mut host = MockHost::new(json!({}));
        host.start_turn("Run the tests.").call_tool_with_effect(
            "bash",
            json!({ "command": "npm test 2>&1 | tail" }),
            |workspace| {
                if let Some(path) = output_path {
                    workspace.write_file(path, "x");
                }
                "3 passed".into()
            },
        );
        assert_eq!(
            (host.finish_turn("They pass."), host.requests.len()),
            (None, expected_review_count),
            "{output_path:?}"
        );
    }
}

#[test]
fn reviews_edits_made_after_goal_approval() {
    for (edits_again, expected_review_count) in [(false, 1), (true, 2)] {
        let mut host = start_turn_with_edit(json!({}));
        host.activity.goal_active = true;
        host.call_tool("update_goal", json!({ "action": "complete" }), "Goal complete.");
        host.activity.goal_active = false;
        if edits_again {
            host.edit_file("sum.js", "a + b", "b + a");
        }
        assert_eq!((host.finish_turn("Done."), host.requests.len()), (None, expected_review_count));
    }
}

#[test]
fn reviews_work_requested_by_user_after_stop_verdict() {
    let mut host = start_turn_with_edit(json!({}));
    host.responses.push_back(mock_stop_response("Only the user knows the sign."));
    host.finish_turn("Done.").unwrap();
    host.queue_message("user", "It is a product.").edit_file("sum.js", "a + b", "a * b");
    host.finish_turn("Now it multiplies.");
    assert_contains!(host.get_last_request_text(), "+a * b", "Now it multiplies.", "Would the user");
}

#[test]
fn reviews_turn_started_by_finished_job_only_if_job_may_change_files() {
    for (command, expected_review_count) in [("./migrate.sh", 2), ("npm test", 0)] {
        let mut host = MockHost::new(json!({}));
        host.start_turn("Go.").call_tool(
            "bash",
            json!({ "command": command, "run_in_background": true }),
            "started background job 1",
        );
        host.finish_turn("It is running.");
        host.start_turn_from_source("tool-jobs", "job 1 [status: completed, exit code: 1]")
            .finish_turn("It went well.");
        assert_eq!(host.requests.len(), expected_review_count, "{command}");
    }
}

#[test]
fn reviews_interrupted_work_together_with_next_turn() {
    let mut host = start_turn_with_edit(json!({}));
    host.log.push(LogEntry::TurnEnd(false));
    host.start_turn("Go on.").write_file("more.js", "more");
    host.finish_turn("Done.");
    assert_contains!(host.get_last_request_text(), "+a + b", "§ New more.js");
    host.start_turn("Another thing.").write_file("other.js", "other");
    host.finish_turn("Done.");
    assert_not_contains!(host.get_last_request_text(), "sum.js", "more.js");
}

#[test]
fn prompt_includes_final_answer_and_stale_test_result() {
    let mut host = MockHost::new(json!({ "patrolEnabled": false }));
    host.start_turn("Fix the sum.").read_file("sum.js", "// adds\nconst sum = (a, b) => a - b\nexport default sum\n");
    host.mock_bash("npm test", "4 passed");
    host.edit_file("sum.js", "a - b", "a + b");
    host.finish_turn("All tests pass.");
    assert_contains!(
        host.get_last_request_text(),
        "§4 told the user: All tests pass.",
        "project tests: `npm test` §2 passed, before the changes to sum.js",
        "=> a + b\n export default sum"
    );
    assert_eq!(host.get_history().turns[0].gap, Some(TestGap::EditedAfterTests));
}

#[test]
fn sends_work_back_at_most_twice_and_shows_open_findings() {
    let mut host = start_turn_with_edit(json!({}));
    host.default_response = Some(mock_revise_response("No test ran."));
    assert_contains!(host.finish_turn("Done.").unwrap(), "No test ran.", "whole final answer again");
    assert!(host.finish_turn("Done, really.").is_some());
    assert_contains!(host.get_last_request_text(), "Judge only your earlier findings");
    assert_contains!(json!(host.requests[1].messages[1]), "No test ran.");
    assert_eq!((host.finish_turn("Done."), host.requests.len()), (None, 2));
    assert!(host.get_history().turns[0].open_objection_id.is_some());
}

#[test]
fn stop_verdict_allows_one_final_step() {
    let mut host = start_turn_with_edit(json!({}));
    host.default_response = Some(mock_stop_response("The key is the user's to rotate."));
    assert_contains!(host.finish_turn("Done.").unwrap(), "Make no more calls");
    assert_eq!((host.finish_turn("You have to rotate the key."), host.requests.len()), (None, 1));
}

#[test]
fn provider_failure_ends_turn_as_not_reviewed() {
    let mut host = start_turn_with_edit(json!({}));
    host.default_response = Some(mock_error_response("SERVER"));
    assert_eq!(host.finish_turn("Done."), None);
    assert_contains!(host.get_history().turns[0].unreviewed_reason.clone().unwrap(), "SERVER", "add a fallback");
    assert_contains!(host.run_command("/advisor log"), "not reviewed", "(SERVER)");
}

#[test]
fn user_message_cancels_review_and_defers_changes_to_next_review() {
    let mut host = start_turn_with_edit(json!({}));
    host.responses.push_back(mock_revise_response("Late.").with_delay_ms(60_000.0));
    let hook_id = host.submit_final_answer("Done.");
    host.advance_time(500.0);
    host.send_event(Event::UserMessageQueued);
    assert_eq!((host.wait_for_completion(hook_id), host.now_ms), (None, 500.0));
    host.start_turn("And what time is it?").finish_turn("Noon.");
    assert_eq!(host.requests.len(), 2);
    assert_contains!(host.get_last_request_text(), "§ Changed sum.js");
}

#[test]
fn skips_review_when_tool_result_ends_turn() {
    let mut host = start_turn_with_edit(json!({ "mode": "hard" }));
    assert_eq!((host.call_hook(Hook::TurnStopping), host.requests.len()), (Reply::Pass, 0));
}

#[test]
fn hard_mode_with_subagents_and_manual_review_triggers_no_extra_reviews() {
    let mut host = start_turn_with_edit(json!({ "mode": "hard" }));
    host.activity.subagents_running = true;
    host.finish_turn("They are at work.");
    host.run_command("/advisor-manual");
    host.advance_time(600_000.0);
    assert_eq!(host.requests.len(), 1);
    host.activity.subagents_running = false;
    host.start_turn("They have reported.").finish_turn("All done.");
    host.advance_time(600_000.0);
    assert_eq!(host.requests.len(), 2);
}

#[test]
fn reviews_goal_on_completion_and_disarms_it_on_stop() {
    let mut host = start_turn_with_edit(json!({}));
    host.activity.goal_active = true;
    host.responses.extend([
        mock_revise_response("The second file is untouched."),
        mock_stop_response("The schema is the user's call."),
    ]);
    let complete_goal =
        |host: &mut MockHost| host.call_tool("update_goal", json!({ "action": "complete" }), "Goal complete.");
    assert_eq!((host.finish_turn("Round one is done."), host.requests.len()), (None, 0));
    assert_contains!(complete_goal(host.start_turn("Round two.")), "The goal is not marked complete");
    assert_eq!(host.goal_disarm_count, 0);
    assert_contains!(complete_goal(&mut host), "Verdict: stop");
    assert_eq!(host.goal_disarm_count, 1);
}

#[test]
fn second_round_appends_only_new_content_to_first_request() {
    for changes_settings in [false, true] {
        let mut host = MockHost::new(json!({}));
        host.responses.push_back(mock_revise_response("b.js lacks the header."));
        host.start_turn("Write both.\nKeep them short.").write_file("a.js", "const first = 1\nconst more = 2");
        host.write_file("b.js", "const second = 1");
        host.finish_turn("Done.");
        host.write_file("b.js", "// the header\nconst second = 1");
        if changes_settings {
            host.update_settings(json!({ "privacy": { "files": "workspace" } }));
        }
        host.finish_turn("Fixed.");
        let [first, second] = &host.requests[..] else { panic!("expected 2 requests, got {}", host.requests.len()) };
        assert_eq!((second.messages.starts_with(&first.messages), &second.system), (!changes_settings, &first.system));
        assert_contains!(host.get_last_request_text(), "// the header", "Fixed.", "You sent this work back");
        assert_eq!(host.get_last_request_text().matches("const more").count(), 1);
        assert_eq!(host.get_last_request_text().matches("Keep them short").count(), 1);
    }
}
