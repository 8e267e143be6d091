//! Tests for the slash commands `/advisor` and `/advisor-manual`.

use dsh_advisor_rs::locale::Lang;
use dsh_advisor_rs::protocol::{Event, Hook, StreamPhase};
use serde_json::json;

use crate::support::*;

#[test]
fn off_keeps_tools_registered_rejects_calls_and_notifies_once() {
    let mut host = MockHost::new_on_demand(json!({}));
    let initial_tools = host.registered_tools.clone();
    let initial_policy = host.policy_prompt.clone();
    host.run_command("/advisor off");
    assert_contains!(host.start_turn("Go.").consult_advisor(), "Advisor unavailable (OFF)", "/advisor on");
    host.restart_engine();
    host.run_read_only_steps(2);
    assert_eq!((&host.registered_tools, &host.policy_prompt), (&initial_tools, &initial_policy));
    assert_eq!((host.delivered_notices.len(), host.requests.len()), (1, 0));
    host.run_command("/advisor enable");
    assert_contains!(host.consult_advisor(), "Verdict: proceed");
    assert_contains!(host.delivered_notices[1], "on again");
}

#[test]
fn toggle_state_persists_after_default_changes() {
    let mut host = MockHost::new_on_demand(json!({}));
    assert_contains!(host.run_command("/advisor toggle"), "is off");
    host.update_settings(json!({ "defaultOn": false }));
    host.restart_engine();
    assert_contains!(host.run_command("/advisor status"), "is off");
}

#[test]
fn use_sets_session_model_and_persists_across_restart() {
    let mut host = MockHost::new_on_demand(json!({}));
    assert_contains!(host.run_command("/advisor use nowhere/big"), "error: ", "NO_ADAPTER", "/advisor models");
    assert_contains!(host.run_command("/advisor use big"), "error: Write /advisor use provider/model");
    assert_contains!(host.run_command("/advisor models"), "* p/big");
    host.run_command("/advisor use p/vendor/other@high");
    host.restart_engine();
    host.start_turn("Go.").consult_advisor();
    assert_eq!(
        (&*host.requests[0].route.model, host.requests[0].route.effort.as_deref()),
        ("vendor/other", Some("high"))
    );
    assert_contains!(host.run_command("/advisor use default"), "Model: p/big.");
}

#[test]
fn unknown_subcommand_suggests_closest_match() {
    assert_contains!(MockHost::new(json!({})).run_command("/advisor stauts"), "error: ", "Did you mean \"status\"?");
}

#[test]
fn preview_matches_next_manual_review_request() {
    let mut host = MockHost::new_on_demand(json!({}));
    let api_key = generate_random_string(1, 32);
    host.start_turn(&format!("Use sk-{api_key} for the call.")).run_read_only_steps(2);
    let preview = host.run_command("/advisor preview");
    assert_eq!(host.requests, []);
    host.run_command("/advisor-manual");
    assert_contains!(preview, host.get_last_request_text(), host.requests[0].system, "within text: 1 api-key ×1");
    assert_not_contains!(preview, api_key);
}

#[test]
fn manual_review_runs_in_background_and_is_delivered_with_question() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.responses.push_back(mock_text_response("Verdict: proceed\nUse a read lock.").with_delay_ms(9_000.0));
    host.start_turn("Go.").finish_turn("Done.");
    assert_contains!(host.run_command("/advisor-manual the locking"), "in the background");
    assert_contains!(host.run_command("/advisor-manual the locking"), "running already");
    host.send_event(Event::StreamProgress(StreamPhase::Thinking));
    let running_reviews = host.get_view().running;
    assert_eq!(
        (host.now_ms, &*running_reviews[0].status_text, &*running_reviews[0].origin.question, running_reviews.len()),
        (0.0, "thinking", "the locking", 1)
    );
    host.advance_time(9_000.0);
    assert_contains!(host.get_last_request_text(), "§ User, to you: the locking");
    assert_contains!(host.run_command("/advisor cancel"), "No review is running");
    host.restart_engine();
    host.start_turn("Do what the advisor said.").run_read_only_steps(2);
    assert_eq!(host.delivered_notices.len(), 1);
    assert_contains!(host.delivered_notices[0], "had asked it: the locking", "Use a read lock.");
}

#[test]
fn preview_counts_fully_withheld_files() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.start_turn("Go.").read_file(".env", &format!("KEY={}", generate_random_string(2, 24)));
    assert_contains!(host.run_command("/advisor preview"), "withheld whole: 1");
}

#[test]
fn command_output_uses_browser_language_and_user_facing_text() {
    let mut host = MockHost::new(json!({}));
    host.call_hook(Hook::WatchView { known_revision: None, lang: Lang::Zh });
    host.start_turn("Please go on with the work.").finish_turn("Done.");
    host.run_command("/advisor off");
    assert_contains!(host.run_command("/advisor-manual"), "本会话的顾问已关闭");
    assert_not_contains!(host.run_command("/advisor-manual"), "Advisor unavailable");
}

#[test]
fn models_lists_stronger_same_provider_model_first_and_use_warns_about_working_model() {
    let mut host = MockHost::new(json!({}));
    assert_contains!(
        host.run_command("/advisor models"),
        "* p/big (stronger)\n- p/small\n- p/cheap (the working model)\n- a/far"
    );
    assert_eq!(host.get_view().warnings, [""; 0]);
    assert_contains!(host.run_command("/advisor use p/cheap@high"), "the working model itself");
    assert_contains!(host.get_view().warnings[0], "the working model itself");
}

#[test]
fn cancel_and_off_abort_review_immediately_and_discard_its_advice() {
    for (command_line, expected_code) in [("/advisor cancel", "CANCELLED"), ("/advisor off", "OFF")] {
        let mut host = MockHost::new_on_demand(json!({}));
        host.responses.push_back(mock_revise_response("Too late.").with_delay_ms(60_000.0));
        host.start_turn("Go.").run_read_only_steps(1);
        host.run_command("/advisor-manual");
        host.advance_time(1_000.0);
        host.run_command(command_line);
        assert_contains!(host.get_history().reviews[0].failure.as_ref().unwrap(), expected_code);
        assert_eq!((host.now_ms, host.aborted_call_count), (1_000.0, 1));
        host.advance_time(100_000.0);
        host.run_read_only_steps(2);
        assert_not_contains!(host.delivered_notices.concat(), "Too late.");
    }
}

#[test]
fn gates_lists_each_rule() {
    let mut host = MockHost::new(json!({ "gates": { "plan": { "enabled": false }, "loop": { "threshold": 4 } } }));
    assert_contains!(
        host.run_command("/advisor gates"),
        "every 30 steps",
        "down to 6 steps",
        "after 4 repeats, block-tool",
        "Plan gate: off",
        "auto"
    );
}

#[test]
fn command_output_is_chinese_when_user_writes_chinese() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.start_turn("请修复登录页面的问题").run_read_only_steps(1);
    assert_contains!(host.run_command("/advisor status"), "顾问");
}
