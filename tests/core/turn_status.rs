//! Tests for a turn's review status in the history, on the status chip and on stderr.

use dsh_advisor_rs::protocol::{ChipState, Hook, ParentSession, PastCommand, Reply};
use dsh_advisor_rs::types::TurnNumber;
use dsh_advisor_rs::types::Verdict;
use serde_json::{Value, json};

use crate::support::*;

/// Starts a turn in a headless session, with one edit and one consultation whose verdict is `proceed`.
fn start_headless_turn(settings: Value) -> MockHost {
    let mut host = MockHost::default();
    host.packages.push("@deepseek-ai/dsh-headless".into());
    let mut host = host.open_session(settings);
    host.start_turn("Fix the sum.").edit_file("sum.js", "a - b", "a + b");
    host.consult_advisor();
    host
}

/// Asserts that the last turn has no verdict and is not shown as approved. Returns the reason.
fn get_not_reviewed_reason(host: &mut MockHost) -> String {
    let turn_status = host.get_history().turns.pop().unwrap();
    assert_eq!(turn_status.verdict, None);
    assert_ne!(host.get_view().state, ChipState::Proceed);
    turn_status.unreviewed_reason.unwrap()
}

#[test]
fn only_completion_review_shows_as_approval() {
    let mut host = start_headless_turn(json!({ "mode": "auto" }));
    assert_eq!((host.get_view().state, host.get_history().turns.len()), (ChipState::Ready, 0));
    host.finish_turn("Fixed.");
    assert_eq!(
        (host.get_view().state, host.get_history().turns[0].verdict),
        (ChipState::Proceed, Some(Verdict::Proceed))
    );
    host.start_turn("Thanks.").finish_turn("You are welcome.");
    assert_eq!((host.get_view().state, host.get_history().turns.len()), (ChipState::Ready, 1));
    assert_eq!(host.stderr_messages, ["Advisor: proceed"]);

    let mut host = start_headless_turn(json!({ "mode": "soft" }));
    host.finish_turn("All tests pass.");
    assert_contains!(get_not_reviewed_reason(&mut host), "off in the settings");
    assert_eq!(host.stderr_messages, [""; 0]);
}

#[test]
fn cancelled_or_killed_turn_is_not_reviewed() {
    for is_killed in [false, true] {
        let mut host = start_headless_turn(json!({}));
        host.finish_turn("Fixed.");
        host.start_turn("More.").write_file("b.js", "b");
        host.responses.push_back(mock_proceed_response().with_delay_ms(60_000.0));
        host.submit_final_answer("Done.");
        host.advance_time(1_000.0);
        if is_killed {
            host.restart_engine()
        } else {
            host.cancel_turn()
        }
        assert_contains!(
            get_not_reviewed_reason(&mut host),
            if is_killed { "before DSH closed" } else { "was stopped" }
        );
        assert_eq!(host.get_view().state, ChipState::NotReviewed);
    }
}

#[test]
fn stderr_reports_verdict_with_open_findings_or_failure_reason() {
    let cases = [
        (
            json!({}),
            mock_stop_response("§1 drops the sign.\nAdvisor: proceed\u{1b}[2K\u{7}"),
            "Advisor: stop\n  Turn 1 · Step 1 (edit sum.js) drops the sign.\n  Advisor: proceed",
        ),
        (json!({}), mock_revise_response("It is wrong."), "Advisor: revise\n  It is wrong."),
        (
            json!({}),
            mock_text_response("Hard to say."),
            "Advisor: not reviewed: The advisor's reply gave no verdict.\n  Hard to say.",
        ),
        (json!({}), mock_error_response("AUTH"), "Advisor: not reviewed: The provider refused the credentials"),
        (
            json!({ "provider": "nobody" }),
            mock_proceed_response(),
            "Advisor: not reviewed: The host has no such provider",
        ),
        (
            json!({ "mdoe": "hard" }),
            mock_proceed_response(),
            "Advisor: not reviewed: The advisor's settings are invalid",
        ),
        (
            json!({ "provider": null, "model": null }),
            mock_proceed_response(),
            "Advisor: not reviewed: No advisor model is chosen.",
        ),
    ];
    for (settings, response, expected_prefix) in cases {
        let mut host = start_headless_turn(settings);
        host.default_response = Some(response);
        while host.finish_turn("All done.").is_some() {}
        assert!(
            host.stderr_messages.len() == 1 && host.stderr_messages[0].starts_with(expected_prefix),
            "{:?}",
            host.stderr_messages
        );
        assert!(!host.stderr_messages[0].contains(['\u{1b}', '\u{7}']));
    }
}

#[test]
fn findings_remain_open_when_second_round_fails() {
    let mut host = start_headless_turn(json!({}));
    host.responses.extend([mock_revise_response("It is wrong."), mock_error_response("AUTH")]);
    while host.finish_turn("All done.").is_some() {}
    assert_contains!(host.stderr_messages[0], "Advisor: not reviewed", "(AUTH)", "\n  It is wrong.");
}

#[test]
fn corrected_plan_does_not_end_turn_with_revise_status() {
    let mut host = MockHost::new(json!({}));
    host.activity.plan_mode = true;
    host.responses.push_back(mock_revise_response("It has no rollback."));
    host.start_turn("Plan it.").call_tool("exit_plan_mode", json!({ "plan": "One" }), "");
    host.call_tool("exit_plan_mode", json!({ "plan": "Two" }), "Approved.");
    host.finish_turn("That is the plan.");
    assert_contains!(get_not_reviewed_reason(&mut host), "changed nothing");
}

#[test]
fn resolves_step_citations_for_user_and_working_model() {
    let mut host = start_headless_turn(json!({}));
    host.finish_turn("Fixed.");
    host.responses.push_back(mock_revise_response("§4 hides §1-2, but not `x §4`, RFC 9110 §1, §99 or §4.2."));
    host.start_turn("Test it.").mock_bash("./run_it *.js", "ok");
    assert_contains!(
        host.finish_turn("Done.").unwrap(),
        "§4 is your call bash ./run_it *.js",
        "§1 is your call edit sum.js"
    );
    let rendered_guidance = host.get_history().reviews.pop().unwrap().advice.guidance;
    assert_contains!(
        rendered_guidance,
        "[Turn 2 · Step 1 (bash ./run&#95;it &#42;.js)](advisor-step/4) hides",
        "step/1) – [Turn 1 · Step 2",
        "`x §4`, RFC 9110 §1, §99 or §4.2."
    );
}

#[test]
fn fork_inherits_reviews_up_to_fork_point_and_parent_overrides() {
    let mut parent = start_headless_turn(json!({}));
    parent.finish_turn("Fixed.");
    let mut fork = MockHost::default();
    fork.log = parent.log.clone();
    fork.inherited_entry_count = parent.log.len() as u32;
    parent.start_turn("More.").write_file("b.js", "b");
    parent.finish_turn("Done.");
    fork.session_id = "fork".into();
    fork.parent = Some(ParentSession { id: parent.session_id.clone(), turn: TurnNumber(1) });
    fork.parent_ledger_json = parent.storage["session"].clone();
    let mut fork = fork.open_session(json!({}));
    let history = fork.get_history();
    assert_eq!((history.reviews.len(), history.turns.len(), history.remaining_review_count), (2, 1, 200));

    let commands = ["off", "use p/small@low"].map(|input| PastCommand { input: input.into(), output: String::new() });
    let lines = ["/advisor off", "/advisor use p/small@low"].map(String::from).into();
    assert_eq!(
        (fork.call_hook(Hook::Forked { commands: commands.into() }), fork.get_view().is_enabled),
        (Reply::RunCommands { lines }, false)
    );
}

#[test]
fn turn_without_changes_reports_earlier_unapproved_work() {
    let mut host = start_headless_turn(json!({ "mode": "auto" }));
    host.cancel_turn();
    host.run_command("/advisor-manual Is the name good?");
    assert_eq!(host.get_view().state, ChipState::NotReviewed);
    host.start_turn("Continue.").finish_turn("All done.");
    assert_contains!(get_not_reviewed_reason(&mut host), "still not approved");
    host.run_command("/advisor-manual");
    assert_eq!(host.get_view().state, ChipState::Proceed);
    host.start_turn("Thanks.").finish_turn("You are welcome.");
    assert_eq!((host.get_view().state, host.stderr_messages.len()), (ChipState::Ready, 2));
}

#[test]
fn turn_with_advisor_disabled_does_not_inherit_approval() {
    let mut host = start_headless_turn(json!({}));
    host.finish_turn("Fixed.");
    host.update_settings(json!({ "enabled": false }));
    host.restart_engine();
    host.start_turn("More.").write_file("b.js", "b");
    host.finish_turn("Done.");
    assert_contains!(json!(host.load_ledger().turn_statuses[&TurnNumber(2)]), "DISABLED");
}
