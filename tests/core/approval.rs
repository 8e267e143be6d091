//! Tests for the unapproved work: what accumulates, what a review includes, and when `proceed` approves it.

use dsh_advisor_rs::protocol::AdviceAction;
use dsh_advisor_rs::types::{GapReason, Verdict};
use serde_json::json;

use crate::support::*;

const TWO_FILES: &str =
    "echo 'rate = 1' > rate.py; echo '# Notes' > notes.md; git init -q; git add -A; git commit -qm start";
const RAISE_RATE: &str = "echo 'rate = 404' > rate.py";
const ADD_NOTE: &str = "echo 'a new note' >> notes.md";

fn get_turn_verdict(host: &mut MockHost) -> Option<Verdict> {
    host.get_history().turns.last().unwrap().verdict
}

fn get_unreviewed_reason(host: &mut MockHost) -> String {
    host.get_history().turns.last().unwrap().unreviewed_reason.clone().unwrap()
}

fn run_hidden_script(host: &mut MockHost, script: &str) {
    host.call_tool_with_effect("bash", json!({ "command": "./tool" }), |workspace| workspace.run_script(script));
}

/// Returns a host whose first turn ended with an open finding on the change `RAISE_RATE`.
fn create_rejected_work() -> MockHost {
    let mut host = start_project(TWO_FILES, json!({}));
    host.default_response = Some(mock_revise_response("The rate is wrong."));
    run_hidden_script(&mut host, RAISE_RATE);
    while host.finish_turn("Done.").is_some() {}
    host.default_response = None;
    host
}

fn review_next_turn(host: &mut MockHost) -> String {
    host.start_turn("Add a note.");
    review_script_changes(host, ADD_NOTE)
}

#[test]
fn rejected_work_reaches_next_review_after_restart_and_ledger_damage() {
    let mut host = create_rejected_work();
    host.storage.insert("session", "{\"version\":2}".into());
    host.restart_engine();
    assert_contains!(review_next_turn(&mut host), "-rate = 1\n+rate = 404", "+a new note", "The rate is wrong.");
    assert_eq!(get_turn_verdict(&mut host), Some(Verdict::Proceed));
    assert_not_contains!(review_next_turn(&mut host), "rate = 404", "The rate is wrong.");
}

#[test]
fn missing_work_record_prevents_approval_until_dismissed() {
    let mut host = create_rejected_work();
    host.storage.remove("work-1");
    host.restart_engine();
    review_next_turn(&mut host);
    assert_contains!(get_unreviewed_reason(&mut host), "did not see", "/advisor dismiss");
    assert_contains!(host.run_command("/advisor dismiss"), "dismissed");
    review_next_turn(&mut host);
    assert_eq!(get_turn_verdict(&mut host), Some(Verdict::Proceed));
}

#[test]
fn stored_work_of_format_1_opens_with_every_field() {
    let fixture = include_str!("../fixtures/work-1.json");
    let mut host = start_project(&format!("{TWO_FILES}; {RAISE_RATE}"), json!({}));
    host.storage.insert("work-1", fixture.into());
    host.restart_engine();
    assert_contains!(review_script_changes(&mut host, ADD_NOTE), "-rate = 1\n+rate = 404", "The rate is wrong.");
    assert_contains!(get_unreviewed_reason(&mut host), "data/ (commands ran");
}

#[test]
fn dismissed_work_is_not_sent_again() {
    let mut host = create_rejected_work();
    assert!(host.press_button(AdviceAction::Dismiss));
    assert_not_contains!(review_next_turn(&mut host), "rate = 404", "still open");
    assert_eq!(get_turn_verdict(&mut host), Some(Verdict::Proceed));
}

#[test]
fn user_edit_between_turns_is_excluded() {
    let mut host = create_rejected_work();
    host.workspace.write_file("diary.md", "private thoughts\n");
    assert_not_contains!(review_next_turn(&mut host), "diary.md", "private thoughts");
}

#[test]
fn changes_between_turns_count_only_while_editing_job_runs() {
    for (command, is_change_expected) in [("python codemod.py", true), ("npm run dev", false)] {
        let mut host = start_project(TWO_FILES, json!({}));
        host.mock_bash(command, "started background job bash-1");
        host.finish_turn("Started.");
        host.workspace.run_script(RAISE_RATE);
        assert_eq!(review_next_turn(&mut host).contains("+rate = 404"), is_change_expected, "{command}");
    }
}

#[test]
fn edit_during_review_is_not_approved() {
    let mut host = start_project(TWO_FILES, json!({}));
    run_hidden_script(&mut host, RAISE_RATE);
    host.responses.push_back(mock_proceed_response().with_delay_ms(1_000.0));
    let hook_id = host.submit_final_answer("Done.");
    host.advance_time(500.0);
    host.workspace.write_file("rate.py", "rate = 500\n");
    host.wait_for_completion(hook_id);
    assert_contains!(get_unreviewed_reason(&mut host), "rate.py (changed during or after the review)");
    assert_contains!(review_next_turn(&mut host), "-rate = 404\n+rate = 500");
}

#[test]
fn fix_after_last_send_back_is_reviewed_without_another_send_back() {
    let mut host = start_project(TWO_FILES, json!({}));
    host.default_response = Some(mock_revise_response("The rate is wrong."));
    run_hidden_script(&mut host, RAISE_RATE);
    assert!(host.finish_turn("Done.").is_some() && host.finish_turn("Done again.").is_some());
    run_hidden_script(&mut host, "echo 'rate = 7' > rate.py");
    assert_eq!(host.finish_turn("Fixed."), None);
    assert_contains!(host.get_last_request_text(), "+rate = 7");
    assert_eq!((host.requests.len(), get_turn_verdict(&mut host)), (3, Some(Verdict::Revise)));
}

#[test]
fn stored_work_contains_no_secret() {
    let secret = ["ghp", "_", &"aB3dE6gH9".repeat(4)].concat();
    let mut host = start_project(&format!("echo 'token = \"{secret}\"' > a.py; echo PIN=kumquat77 > .env"), json!({}));
    host.default_response = Some(mock_error_response("AUTH"));
    review_script_changes(&mut host, "echo x >> a.py; echo X=1 >> .env");
    assert_contains!(host.storage["work-1"], "a.py", ".env");
    assert_not_contains!(host.storage["work-1"], &secret, "kumquat77");
}

#[test]
fn commands_before_restart_in_mid_turn_prevent_approval() {
    let mut host = start_project(TWO_FILES, json!({}));
    run_hidden_script(&mut host, RAISE_RATE);
    host.restart_engine();
    review_next_turn(&mut host);
    assert_eq!(host.load_ledger().reviews[0].coverage.as_ref().unwrap().gaps[0].reason, GapReason::NotCompared);
    assert_eq!(get_turn_verdict(&mut host), None);
}

#[test]
fn edit_before_restart_in_mid_turn_is_reviewed_with_next_answer() {
    let mut host = start_project(TWO_FILES, json!({}));
    host.edit_file("rate.py", "rate = 1", "rate = 404");
    host.restart_engine();
    host.start_turn("Continue.").finish_turn("It was already done.");
    assert_contains!(host.get_last_request_text(), "-rate = 1\n+rate = 404");
    assert_eq!(get_turn_verdict(&mut host), Some(Verdict::Proceed));
}

#[test]
fn claim_is_reviewed_after_failed_check_or_rejected_edit() {
    for (tool, arguments, output) in [
        ("bash", json!({ "command": "pytest" }), "2 failed in 0.1s\n[exit code: 1]"),
        ("edit", json!({ "file_path": "rate.py", "old_string": "x", "new_string": "y" }), "Error: not found"),
    ] {
        let mut host = start_project(TWO_FILES, json!({}));
        host.call_tool(tool, arguments, output);
        host.finish_turn("All tests pass.");
        assert_contains!(host.get_last_request_text(), "All tests pass.");
    }
}

#[test]
fn headless_reviews_every_turn_unless_mode_is_set() {
    for (settings, expected_count) in [(json!({}), 1), (json!({ "mode": "auto" }), 0)] {
        let mut host = MockHost::default();
        host.packages.push("@deepseek-ai/dsh-headless".into());
        let mut host = host.open_session(settings);
        host.start_turn("What is the rate?").finish_turn("It is 1.");
        assert_eq!(host.requests.len(), expected_count);
    }
}

#[test]
fn housekeeping_requires_review_only_if_commit_includes_user_file() {
    let mut host = start_project(&format!("{TWO_FILES}; echo mine > diary.md"), json!({}));
    review_script_changes(&mut host, RAISE_RATE);
    for command in ["mkdir docs", "git checkout -q -b rate", "git add rate.py && git commit -qm rate", "git tag v1"] {
        host.start_turn("Next.").run_bash(command);
        host.finish_turn("Done.");
        assert_eq!(host.requests.len(), 1, "{command}");
    }
    host.start_turn("Commit.").run_bash("git add -A && git commit -qm all");
    host.finish_turn("Done.");
    assert_contains!(host.get_last_request_text(), "probably the user's: diary.md");
}

#[test]
fn push_is_denied_until_changes_are_approved_and_final_review_adds_only_new_changes() {
    let mut host = start_project(TWO_FILES, json!({}));
    run_hidden_script(&mut host, RAISE_RATE);
    host.responses.push_back(mock_revise_response("The rate is wrong."));
    assert_contains!(host.mock_bash("git push origin HEAD", "pushed"), "The rate is wrong.");
    assert_contains!(host.mock_bash("gh pr create --fill", "created"), "did not allow it");
    assert_eq!(host.requests.len(), 1);
    run_hidden_script(&mut host, "echo 'rate = 7' > rate.py");
    assert_eq!(host.mock_bash("git push origin HEAD", "pushed"), "pushed");
    assert_contains!(host.get_last_request_text(), "-rate = 1\n+rate = 7", "still open");
    let final_request = review_script_changes(&mut host, ADD_NOTE);
    assert_contains!(final_request, "Changes since you approved", "+a new note");
    assert_not_contains!(final_request, "rate = 7");
    host.start_turn("Push it.").mock_bash("git push", "pushed");
    host.finish_turn("Pushed.");
    assert_eq!(host.requests.len(), 3);
}

#[test]
fn push_reviews_work_that_earlier_turn_left_unapproved() {
    let mut host = create_rejected_work();
    host.start_turn("Push it.").mock_bash("git push", "pushed");
    assert_contains!(host.get_last_request_text(), "+rate = 404", "about to push");
    host.finish_turn("Pushed.");
    assert_eq!(get_turn_verdict(&mut host), Some(Verdict::Proceed));
}

#[test]
fn commit_on_abandoned_branch_stays_unapproved() {
    let mut host = start_project(TWO_FILES, json!({}));
    host.responses.push_back(mock_error_response("AUTH"));
    let script = format!("git checkout -qb rate; {RAISE_RATE}; git commit -qam rate; git checkout -q -");
    assert_contains!(
        review_script_changes(&mut host, &script),
        "rate.py, as committed on the branch rate",
        "+rate = 404"
    );
    assert_contains!(review_next_turn(&mut host), "+rate = 404");
    assert_not_contains!(review_next_turn(&mut host), "+rate = 404");
}

#[test]
fn rejected_work_is_reviewed_before_push_after_user_switches_branch() {
    let mut host = start_project(TWO_FILES, json!({}));
    host.default_response = Some(mock_revise_response("The rate is wrong."));
    run_hidden_script(&mut host, &format!("git checkout -qb rate; {RAISE_RATE}; git commit -qam rate"));
    while host.finish_turn("Done.").is_some() {}
    host.workspace.run_script("git checkout -q -");
    assert_contains!(host.start_turn("Push it.").mock_bash("git push origin rate", "pushed"), "did not run");
    assert_contains!(host.get_last_request_text(), "about to push", "+rate = 404");
}

#[test]
fn stashed_work_is_unapproved_when_it_returns() {
    let mut host = create_rejected_work();
    host.workspace.run_script("git stash -q");
    assert_not_contains!(review_next_turn(&mut host), "+rate = 404");
    host.workspace.run_script("git stash pop -q");
    host.restart_engine();
    host.start_turn("Push it.").mock_bash("git commit -am rate && git push", "pushed");
    assert_contains!(host.get_last_request_text(), "about to push", "+rate = 404");
}

#[test]
fn committed_content_is_shown_if_working_tree_lacks_it() {
    for script in [
        format!("{RAISE_RATE}; git commit -qam rate; git checkout -q HEAD~1 -- rate.py"),
        format!(
            "d=$(mktemp -d); git worktree add -q $d/w -b rate; cd $d/w; {RAISE_RATE}; git commit -qam rate; rm -r $d"
        ),
    ] {
        let request = review_script_changes(&mut start_project(TWO_FILES, json!({})), &script);
        assert_contains!(request, "rate.py, as committed on the branch", "+rate = 404");
    }
}

#[test]
fn pulled_commits_and_virtual_environment_are_not_session_work() {
    let setup_script = format!(
        "{TWO_FILES}; git clone -q . .git/upstream; git remote add origin .git/upstream;
        (cd .git/upstream; echo upstream-line > theirs.py; git add -A; git commit -qm theirs)"
    );
    let script = format!(
        "git pull -q origin $(git branch --show-current); {RAISE_RATE}; mkdir myenv; touch myenv/pyvenv.cfg myenv/a.py"
    );
    let request = review_script_changes(&mut start_project(&setup_script, json!({})), &script);
    assert_contains!(request, "+rate = 404", "brought in existing commits");
    assert_not_contains!(request, "theirs.py", "myenv");
}

#[test]
fn committing_ignored_file_names_it() {
    let mut host = start_project(&format!("echo dump.sql > .gitignore; echo rows > dump.sql; {TWO_FILES}"), json!({}));
    host.run_bash("git add -f dump.sql && git commit -qm dump");
    host.finish_turn("Done.");
    assert_contains!(host.get_last_request_text(), "probably the user's: dump.sql");
}

#[test]
fn dismissing_finding_does_not_accept_later_edits() {
    let mut host = start_project(TWO_FILES, json!({}));
    host.responses.push_back(mock_stop_response("Ask the user."));
    review_script_changes(&mut host, RAISE_RATE);
    review_script_changes(&mut host, "echo unseen > late.py");
    assert!(host.press_button(AdviceAction::Dismiss));
    assert_contains!(review_next_turn(&mut host), "unseen");
}

#[test]
fn restart_while_job_runs_prevents_approval() {
    let mut host = start_project(TWO_FILES, json!({}));
    host.mock_bash("python codemod.py", "started background job bash-1");
    host.finish_turn("Started.");
    host.restart_engine();
    review_next_turn(&mut host);
    assert_eq!(get_turn_verdict(&mut host), None);
}

#[test]
fn reverted_work_is_no_longer_reported() {
    let mut host = start_project(TWO_FILES, json!({}));
    run_hidden_script(&mut host, RAISE_RATE);
    host.cancel_turn();
    host.workspace.run_script("git checkout -q .");
    host.start_turn("What is the rate?").finish_turn("It is 1.");
    assert_eq!(host.get_history().turns.len(), 1);
}

#[test]
fn requirements_are_complete_and_persist_for_follow_up() {
    let specification: String =
        (0..200).map(|index| format!("Requirement {index} applies to every export.\n")).collect();
    let issue: String = (0..60).map(|index| format!("Acceptance criterion {index} of the issue.\n")).collect();
    let plan: String = (0..30).map(|index| format!("Plan item {index} changes one module.\n")).collect();
    let mut host = MockHost::new(json!({ "patrolEnabled": false }));
    host.start_turn("Implement SPEC.md and issue 5512.").read_file("SPEC.md", &specification);
    host.mock_bash("gh issue view 5512", &issue);
    host.call_tool("exit_plan_mode", json!({ "plan": plan }), "Approved.");
    for next_message in ["continue", &"Now for something else. ".repeat(8)] {
        assert_contains!(review_script_changes(&mut host, ADD_NOTE), &specification, &issue, &plan);
        host.start_turn(next_message);
    }
    assert_not_contains!(review_script_changes(&mut host, ADD_NOTE), "Requirement 7", "criterion 7", "item 7");
}
