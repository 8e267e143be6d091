//! Tests for the test run outcomes in the prompt's facts section.

use dsh_advisor_rs::types::TestGap;
use serde_json::json;

use crate::support::*;

fn start_turn_with_edit() -> MockHost {
    let mut host = start_project("echo 1 > a.py", json!({}));
    host.edit_file("a.py", "1", "2");
    host
}

/// Consults the advisor and returns the value of the `project tests` fact, or an empty string if there is none.
fn request_test_status(host: &mut MockHost) -> String {
    host.consult_advisor();
    host.get_last_request_text().lines().find_map(|line| line.strip_prefix("project tests: ")).unwrap_or("").into()
}

#[test]
fn reports_test_outcome_from_output_or_as_unknown() {
    for (command, output, expected) in [
        ("pytest", "test_失败 PASSED\n2 passed, 1 skipped in 0.1s", "`pytest` §2 passed (2 passing, 1 skipped)"),
        ("pytest", "3 skipped in 0.1s", "`pytest` §2 no test ran (3 skipped)"),
        ("mvn test -DskipTests", "BUILD SUCCESS", "`mvn test -DskipTests` §2 no test ran"),
        ("npm test", "[exit code: 3221225477]", "`npm test` §2 failed"),
        ("npm test", "no\n[Command finished with exit code 2]", "`npm test` §2 failed"),
        ("npm test | head -1", "> app@1.0.0 test", "`npm test` §2 outcome unknown"),
        ("npm test", "[timed out after 5ms]\n[killed by signal: SIGTERM]", "`npm test` §2 outcome unknown"),
        (
            "cd api && ./verify",
            "1 failed, 4 passed in 2s\n[exit code: 1]",
            "`./verify` in api §2 failed (1 failing, 4 passing)",
        ),
        ("source .env && pytest", "1 failed in 2s\n[exit code: 1]", "`pytest` §2 failed (1 failing)"),
        ("npm test > o.log 2>&1 &", "(no output)", "`npm test` §2 outcome unknown"),
        ("npm test | tail -2", "# skipped 0\n# duration_ms 5", "`npm test` §2 outcome unknown"),
        ("timeout 1 pytest", "[exit code: 124]", "`pytest` §2 outcome unknown"),
        ("pytest && ls gone", "3 passed in 1s\nls: gone\n[exit code: 2]", "`pytest` §2 passed (3 passing)"),
        ("cat old.log", "4 passed in 2s", ""),
    ] {
        let mut host = start_turn_with_edit();
        host.mock_bash(command, output);
        assert_eq!(request_test_status(&mut host), expected);
    }
}

#[test]
fn background_job_is_running_until_output_or_notice_reports_exit() {
    let mut host = start_turn_with_edit();
    host.mock_bash("pytest", "...\n[still running after 60000ms; moved to background job bash-1]\nUse job_output.");
    host.mock_bash("go test ./...", "started background job bash-2");
    assert_eq!(request_test_status(&mut host), "`go test ./...` §3 still running, `pytest` §2 still running");
    host.call_tool("job_output", json!({ "job_id": "bash-1" }), "1 failed in 90s\n[status: completed, exit code: 1]");
    host.queue_message(
        "tool-jobs",
        "background job bash-2 (bash: go test ./...) finished [status: completed, exit code: 0].",
    );
    assert_eq!(request_test_status(&mut host), "`go test ./...` §3 passed, `pytest` §2 failed (1 failing)");
}

#[test]
fn full_suite_pass_clears_failure_only_in_same_directory() {
    for (command, directory, expected_gap) in [("pytest", "web", Some(TestGap::TestsFailed)), ("pytest", "api", None)] {
        let mut host = start_turn_with_edit();
        host.call_tool(
            "bash",
            json!({ "command": "pytest -k sum", "workdir": "api" }),
            "1 failed in 1s\n[exit code: 1]",
        );
        host.call_tool("bash", json!({ "command": command, "workdir": directory }), "9 passed in 1s");
        host.finish_turn("Done.");
        assert_eq!(host.load_ledger().reviews.iter().last().unwrap().test_gap, expected_gap);
    }
}
