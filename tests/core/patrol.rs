//! Tests for the patrol and the asynchronous delivery of advice.

use dsh_advisor_rs::protocol::{Event, Reply, ToolResult};
use dsh_advisor_rs::types::{Delivery, Trigger};
use serde_json::json;

use crate::support::*;

/// Starts a turn in which a patrol is due every 2 steps.
fn start_turn_with_frequent_patrols() -> MockHost {
    let mut host = MockHost::new(json!({
        "mode": "soft", "patrolEverySteps": 2, "patrolMinSeconds": 0, "patrolImmuneTurns": 0, "budget": { "maxPerTurn": 99 },
    }));
    host.start_turn("Build the importer.");
    host
}

/// Runs a turn of `step_count` steps of 20 s each, with `format_output(step)` as the output of each. Returns the step
/// numbers at which a patrol ran.
fn collect_patrol_steps(host: &mut MockHost, step_count: u32, format_output: impl Fn(u32) -> String) -> Vec<u32> {
    host.start_turn("Go.");
    for step in 1..=step_count {
        host.mock_bash(&format!("./try {step}"), &format_output(step));
        host.advance_time(20_000.0);
    }
    host.load_ledger().reviews.iter().map(|review| review.advice.step.0).collect()
}

fn format_success_output(step: u32) -> String {
    format!("part {step}")
}

#[test]
fn requires_both_step_interval_and_time_interval() {
    let mut host = MockHost::new(json!({}));
    host.start_turn("Go.").run_read_only_steps(40);
    assert_eq!(host.requests.len(), 0);
    host.advance_time(540_000.0);
    host.run_read_only_steps(1);
    assert_eq!(host.requests.len(), 1);
    host.advance_time(900_000.0);
    host.run_read_only_steps(29);
    assert_eq!(host.requests.len(), 1);
    host.run_read_only_steps(1);
    assert_eq!((host.requests.len(), host.delivered_notices.len()), (2, 0));
}

#[test]
fn interval_grows_after_proceed_and_shrinks_after_revise() {
    let mut host = MockHost::new(json!({}));
    host.responses.extend([mock_proceed_response(), mock_revise_response("The header row is imported as data.")]);
    assert_eq!(collect_patrol_steps(&mut host, 140, format_success_output), [30, 60, 66, 78, 102, 132]);
    let mut host = MockHost::new(json!({ "patrolEverySteps": 5 }));
    assert_eq!(collect_patrol_steps(&mut host, 70, format_success_output), [5, 15, 35, 65]);
    let mut host = MockHost::new(json!({ "patrolEverySteps": 40 }));
    assert_eq!(collect_patrol_steps(&mut host, 90, format_success_output), [40, 80]);
}

#[test]
fn stall_triggers_early_patrol_with_backoff() {
    let format_failure_output = |step: u32| {
        format!(
            "Error: no {}\n[exit code: 1]",
            generate_random_string(step.into(), 6).to_lowercase().replace(char::is_numeric, "x")
        )
    };
    let mut host = MockHost::new(json!({ "gates": { "loop": { "enabled": false } } }));
    assert_eq!(collect_patrol_steps(&mut host, 50, format_failure_output), [6, 18, 42]);
    assert_contains!(host.get_last_request_text(), "got nowhere");
}

#[test]
fn reserves_half_of_turn_budget_for_late_patrols() {
    let mut host = MockHost::new(json!({ "budget": { "maxPerTurn": 8 } }));
    host.responses.extend((0..8).map(|index| mock_revise_response(&format!("`part_{index}.py` is broken."))));
    assert_eq!(collect_patrol_steps(&mut host, 120, format_success_output), [30, 36, 42, 48, 54, 84, 114]);
}

#[test]
fn prompt_includes_deliverable_and_failing_check_but_no_scratch_script() {
    let mut host = start_turn_with_frequent_patrols();
    host.update_settings(json!({ "patrolEverySteps": 6 }));
    host.write_file("import.js", "export const theResult = 1");
    host.write_file("probe.py", "import sys\nprint('scratch file')");
    host.mock_bash("python probe.py", "1");
    host.mock_bash("npm test", "not ok 1 - quoted commas\n[exit code: 1]");
    host.mock_bash(&format!("python - <<'EOF'\n{}print('scratch inline')\nEOF", "x = 1\n".repeat(60)), "3 rows\nlost");
    host.run_read_only_steps(2);
    assert_contains!(host.get_last_request_text(), "theResult", "quoted commas", "probe.py", "3 rows\nlost");
    assert_not_contains!(host.get_last_request_text(), "scratch file", "scratch inline");
}

#[test]
fn polling_steps_do_not_trigger_patrol() {
    let mut host = start_turn_with_frequent_patrols();
    for _ in 0..5 {
        host.call_tool("job_output", json!({ "id": 1 }), "[status: running]");
        host.mock_bash("sleep 30; tail -1 build.log", "compiling");
    }
    host.mock_bash("docker rm db", "db");
    assert_eq!(host.requests.len(), 0);
    host.begin_step();
    assert_eq!(host.requests.len(), 1);
}

#[test]
fn first_edit_of_existing_file_triggers_patrol_unless_early_or_recently_reviewed() {
    for (preceding_step_count, consults, expected_patrol_count) in [(4, false, 1), (2, false, 0), (4, true, 0)] {
        let mut host = MockHost::new(json!({}));
        host.start_turn("Go.").run_read_only_steps(preceding_step_count);
        if consults {
            host.consult_advisor();
        }
        host.edit_file("a.py", "x", "y");
        host.run_read_only_steps(4);
        host.edit_file("b.py", "x", "y");
        host.run_read_only_steps(1);
        assert_eq!(
            host.requests.len() - usize::from(consults),
            expected_patrol_count,
            "{preceding_step_count} {consults}"
        );
    }
}

#[test]
fn edit_that_does_not_change_script_output_triggers_patrol() {
    let mut host = MockHost::new(json!({}));
    host.start_turn("Go.").write_file("repro.py", "print(f())");
    host.mock_bash("python repro.py", "got 3, expected 4");
    host.edit_file("lib.py", "x", "y");
    host.mock_bash("python repro.py", "got 3, expected 4");
    host.run_read_only_steps(1);
    assert_contains!(host.get_last_request_text(), "left the output of the session's own script unchanged");
}

#[test]
fn does_not_deliver_advice_without_findings() {
    let mut host = start_turn_with_frequent_patrols();
    host.responses
        .extend(["Stop.", "没有问题，继续。", "Verdict: revise", "Hard to say from here."].map(mock_text_response));
    host.run_read_only_steps(32);
    assert_eq!((host.responses.len(), host.delivered_notices.len()), (0, 0));
}

#[test]
fn deduplicates_paraphrased_findings() {
    let mut host = start_turn_with_frequent_patrols();
    let paraphrases = [
        "Finding N: the importer swallows parse errors, so bad rows vanish.",
        "(N) Bad rows vanish because parse errors are swallowed by the importer.",
        "Reminder N: parse errors are still being swallowed; the bad rows vanish.",
        "At step N the importer keeps swallowing errors from parsing bad rows.",
    ];
    host.responses
        .extend((0..8).map(|index| mock_revise_response(&paraphrases[index % 4].replace('N', &index.to_string()))));
    host.run_read_only_steps(130);
    assert_eq!((host.responses.len(), host.delivered_notices.len()), (0, 1));
    let review_count = host.requests.len();
    host.advance_time(3_600_000.0);
    assert_eq!(host.requests.len(), review_count);
}

#[test]
fn delivers_all_distinct_findings_at_cooldown_intervals() {
    let mut host = start_turn_with_frequent_patrols();
    host.update_settings(json!({ "patrolImmuneTurns": 3 }));
    let findings = [
        "The header row is imported as data.",
        "Dates are parsed in the server's time zone.",
        "The file handle leaks when a row throws.",
        "Amounts go through floating point.",
        "重复的邮箱会覆盖已有用户。",
        "整个文件被一次读进内存。",
        "No transaction wraps the inserts.",
        "The test mocks the function that it tests.",
    ];
    host.responses.extend(findings.map(mock_revise_response));
    let mut delivery_steps = Vec::new();
    for step in 0..40 {
        host.run_read_only_steps(1);
        delivery_steps.resize(host.delivered_notices.len(), step);
    }
    assert_eq!(host.delivered_notices.len(), 8);
    assert!(delivery_steps.windows(2).all(|pair| pair[1] - pair[0] >= 3), "{delivery_steps:?}");
}

#[test]
fn slow_patrol_does_not_block_and_cites_reviewed_step() {
    let mut host = start_turn_with_frequent_patrols();
    host.responses.push_back(mock_revise_response("The parser drops quoted commas.").with_delay_ms(30_000.0));
    host.run_read_only_steps(2);
    host.edit_file("parser.js", "a", "b");
    host.run_read_only_steps(3);
    assert_eq!((host.now_ms, host.requests.len()), (0.0, 1));
    let call = host.begin_tool_call("", "bash", json!({ "command": "make" }));
    host.advance_time(30_000.0);
    assert_eq!(host.complete_tool_call(call, ToolResult { text: "built".into(), ..Default::default() }), "built");
    assert_eq!(host.delivered_notices.len(), 0);
    host.run_read_only_steps(1);
    assert_contains!(host.delivered_notices[0], "on step 2", "drops quoted commas", "not the user");
}

#[test]
fn defers_advice_after_final_answer_to_next_turn() {
    let mut host = start_turn_with_frequent_patrols();
    host.responses.push_back(mock_stop_response("The script deletes the only copy.").with_delay_ms(30_000.0));
    host.run_read_only_steps(2);
    assert_eq!(host.finish_turn("Done."), None);
    host.advance_time(30_000.0);
    assert_eq!(host.begin_step(), Reply::Pass);
    host.start_turn("Next.").run_read_only_steps(1);
    assert_contains!(host.delivered_notices[0], "deletes the only copy", "Check this against the current state");
    assert_eq!(host.goal_disarm_count, 0);
}

#[test]
fn late_stop_verdict_halts_next_round_of_same_goal() {
    let mut host = start_turn_with_frequent_patrols();
    host.responses.push_back(mock_stop_response("The script deletes the only copy.").with_delay_ms(30_000.0));
    host.run_read_only_steps(2);
    host.finish_turn("Round one.");
    host.advance_time(30_000.0);
    host.start_turn_from_source("goal", "Round two.").run_read_only_steps(1);
    assert_contains!(host.delivered_notices[0], "Make no more changes");
    assert_eq!(host.goal_disarm_count, 1);
}

#[test]
fn user_cancel_and_off_abort_patrol_and_discard_advice() {
    for (uses_off_command, is_review_complete) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut host = start_turn_with_frequent_patrols();
        host.responses.push_back(mock_revise_response("The parser drops quoted commas.").with_delay_ms(5_000.0));
        host.run_read_only_steps(3);
        host.advance_time(if is_review_complete { 6_000.0 } else { 1_000.0 });
        if uses_off_command {
            host.run_command("/advisor off");
            host.run_command("/advisor on");
        } else {
            host.send_event(Event::UserCancelled);
        }
        assert_eq!(host.aborted_call_count, u32::from(!is_review_complete));
        host.advance_time(10_000.0);
        host.start_turn("Again.").run_read_only_steps(2);
        assert_eq!(host.delivered_notices, [""; 0]);
        assert_eq!(host.load_ledger().reviews[0].delivery == Delivery::Dropped, is_review_complete);
    }
}

#[test]
fn blocking_review_preempts_patrol() {
    let mut host = start_turn_with_frequent_patrols();
    host.responses.push_back(mock_proceed_response().with_delay_ms(60_000.0));
    host.run_read_only_steps(3);
    assert_contains!(host.consult_advisor(), "Verdict: proceed");
    assert_eq!((host.now_ms, host.aborted_call_count), (0.0, 1));
}

#[test]
fn reserves_budget_for_completion_review_and_reports_exhaustion_once() {
    let mut host = start_turn_with_frequent_patrols();
    host.update_settings(json!({ "mode": "auto", "budget": { "maxPerTurn": 3 } }));
    host.write_file("a.js", "x");
    host.run_read_only_steps(40);
    host.finish_turn("Done.");
    let triggers: Vec<_> = host.load_ledger().reviews.iter().map(|review| review.advice.trigger).collect();
    assert_eq!(triggers, [Trigger::Patrol, Trigger::Patrol, Trigger::Completion]);
    assert_eq!((host.delivered_notices.len(), host.warnings.len()), (1, 1));
    assert_contains!(host.delivered_notices[0], "budget is spent");
}

#[test]
fn three_failures_pause_automatic_reviews_until_cooldown_expires() {
    let mut host = start_turn_with_frequent_patrols();
    host.default_response = Some(mock_error_response("AUTH"));
    host.run_read_only_steps(20);
    assert_eq!(host.requests.len(), 3);
    assert_contains!(host.run_command("/advisor status"), "paused for 300 s");
    host.default_response = None;
    host.advance_time(300_000.0);
    host.run_read_only_steps(4);
    assert_eq!((host.requests.len(), host.get_view().error_message), (4, None));
}
