//! Tests for the prompt that is sent to the advisor.

use dsh_advisor_rs::protocol::{LogEntry, ToolCall, ToolResult};
use serde_json::json;

use crate::support::*;

fn start_rounding_task() -> MockHost {
    let mut host = MockHost::new_on_demand(json!({}));
    host.start_turn("Make totals round half up. Leave the public API alone.");
    host
}

#[test]
fn completion_request_matches_snapshot() {
    let mut host = MockHost::new(json!({ "patrolEnabled": false }));
    let text = "You are a coding agent.\n\nUse the glob tool — not find.".into();
    host.log.push(LogEntry::System {
        is_reset: true,
        sections: vec![dsh_advisor_rs::protocol::SystemSection { text, ..Default::default() }],
    });
    host.log.push(LogEntry::Tools(["bash", "consult_advisor", "edit", "read"].map(String::from).into()));
    host.start_turn("Make totals round half up. Leave the public API alone.")
        .queue_message("agent-instructions", "Run pytest before you finish.");
    host.read_file("cart.py", "import math\n\ndef total(items):\n    return round(sum(items), 2)\n\ndef tax(amount):\n    return amount * 0.2\n");
    let log = format!(
        "{}E   assert 2.67 == 2.68\n{}1 failed, 4 passed in 0.4s",
        "tests/test_cart.py::test_case PASSED\n".repeat(4),
        "cleaning up\n".repeat(3)
    );
    host.call_tool_with_text(
        "First the failure.",
        "bash",
        json!({ "command": "cd /work && pytest -v | tail -99" }),
        &log,
    );
    host.responses.push_back(mock_revise_response("Step 2 fails because 2.675 is not exact in binary. Use Decimal."));
    host.consult_advisor();
    host.edit_file("cart.py", "    return round(sum(items), 2)", "    return half_up(sum(map(Decimal, items)))");
    host.write_file("check.py", "from cart import total\nprint(total(['2.675']))\n");
    host.mock_bash("python check.py", "2.68");
    host.finish_turn("Totals now round half up, and all tests pass.");
    insta::assert_snapshot!(format!("{}\n\n{}", host.requests[1].system, host.get_last_request_text()));
}

#[test]
fn consecutive_requests_share_history_prefix_and_cache_id() {
    let mut host = MockHost::default();
    host.session_id = "session-real-id".into();
    let mut host = host.open_session(json!({ "mode": "soft", "patrolEnabled": false }));
    host.start_turn("Tidy the modules.");
    for round in 0..10 {
        host.edit_file(&format!("m{round}.js"), "var x", &format!("const x{round}"));
        host.mock_bash("npm test", &format!("running\n{round} passed"));
        host.consult_advisor();
    }
    for pair in host.requests.windows(2) {
        assert!(get_request_text(&pair[1]).starts_with(get_history_prefix(&get_request_text(&pair[0]))));
        assert_eq!(
            (&pair[0].system, &pair[0].tools, &pair[0].cache_id),
            (&pair[1].system, &pair[1].tools, &pair[1].cache_id)
        );
    }
    assert_not_contains!(host.requests[0].cache_id, "real-id");
    assert_contains!(host.run_command("/advisor status"), "Consultation ×10: 40000 tokens in (75% cached)");
}

#[test]
fn large_session_fits_small_context_window_on_first_attempt() {
    // One token encodes at least 3 bytes of English or 1 Chinese character.
    for (user_message, line) in [
        ("Keep the schema as it is.", "the row was written without trouble "),
        ("不要改动数据库结构。", "这一行已经顺利写入了数据库里面，"),
    ] {
        let mut host = MockHost::new_on_demand(json!({ "model": "small" }));
        host.start_turn(user_message);
        for step in 0..300 {
            host.write_file(&format!("f{step}.txt"), &format!("{step} {}\n", line.repeat(3)).repeat(30));
        }
        host.mock_bash("make", &format!("{}\nthe very last line", line.repeat(20_000)));
        let result = host.consult_advisor();
        let request = &host.requests[0];
        assert_eq!(host.requests.len(), 1);
        assert!(
            (request.system.len() + host.get_last_request_text().len()) / 3 + request.max_tokens.unwrap() as usize
                <= 32_000
        );
        assert_contains!(
            host.get_last_request_text(),
            user_message,
            "the very last line",
            "§ Parts of this session were cut to fit."
        );
        assert_contains!(result, "parts cut to fit");
        assert!(host.get_history().reviews[0].is_truncated);
    }
}

#[test]
fn compaction_retains_user_messages_and_changed_paths() {
    let mut host = MockHost::new_on_demand(json!({}));
    for turn in 0..30 {
        host.start_turn(&format!("Request number {turn}, please."));
        host.write_file(&format!("part{turn}.rs"), &format!("// body of part {turn}\n").repeat(100));
        host.run_read_only_steps(3);
        host.finish_turn("Done.");
    }
    host.start_turn("And now?").consult_advisor();
    for turn in 0..30 {
        assert_contains!(host.get_last_request_text(), format!("Request number {turn},"), format!("part{turn}.rs"));
    }
    assert_not_contains!(host.get_last_request_text(), "body of part 3\n", "were cut to fit");
    assert!(host.get_last_request_text().len() < 20_000);
}

#[test]
fn compaction_drops_overwritten_edit_and_retains_current_edit() {
    let mut host = start_rounding_task();
    host.edit_file("a.py", "pass", "first_attempt()\nthat_goes_again()");
    host.edit_file("b.py", "pass", "this_stays()\nfor_good()");
    host.write_file("a.py", "rewritten()");
    for step in 0..25 {
        host.write_file(&format!("n{step}.py"), &"x = 'filler'\n".repeat(60));
    }
    host.consult_advisor();
    assert_contains!(host.get_last_request_text(), "this_stays()", "[since replaced]");
    assert_not_contains!(host.get_last_request_text(), "first_attempt");
}

#[test]
fn truncation_retains_first_and_latest_user_messages() {
    let mut host = MockHost::new_on_demand(json!({ "maxTranscriptChars": 6_000 }));
    for turn in 0..80 {
        host.start_turn(&format!("Message {turn}. {}", "Some detail. ".repeat(30)));
        host.finish_turn("Noted.");
    }
    host.start_turn("The newest wish.").consult_advisor();
    assert_contains!(host.get_last_request_text(), "Message 0. Some detail.", "The newest wish.", "were cut to fit");
}

#[test]
fn goal_question_answer_and_plan_feedback_are_attributed_to_user() {
    let mut host = start_rounding_task();
    host.log.push(LogEntry::Goal("Ship the importer.".into()));
    host.call_tool("ask_user_question", json!({ "question": "Which database?" }), "Postgres, never SQLite.");
    host.call_tool(
        "exit_plan_mode",
        json!({ "plan": "# Plan" }),
        "Error: The user chose to keep planning; their feedback: skip the cache",
    );
    host.consult_advisor();
    assert_contains!(
        host.get_last_request_text(),
        "§ Goal: Ship the importer.",
        "§ User answered: Postgres, never SQLite.",
        "§ User answered: skip the cache"
    );
}

#[test]
fn includes_short_output_and_code_verbatim() {
    let mut host = start_rounding_task();
    let output = "row 1: 10.00\nrow 2: 10.01 <b>&\"x\"\nrow 3: 10.00";
    host.mock_bash("python report.py", output);
    host.edit_file("a.tsx", "<a>", "if (a < b && c > d) return `<p>${x}</p>`");
    host.consult_advisor();
    assert_contains!(host.get_last_request_text(), output, "+if (a < b && c > d) return `<p>${x}</p>`");
}

#[test]
fn omits_read_file_body_and_references_repeated_output() {
    let mut host = start_rounding_task();
    host.read_file("lib.rs", "fn parse(text: &str) {\n    body_text();\n}\nstruct Row {}\n");
    let output = "warning: one thing\nwarning: another thing that is long enough to matter";
    host.mock_bash("cargo build", output);
    host.mock_bash("cargo build", output);
    host.consult_advisor();
    assert_contains!(host.get_last_request_text(), "§1 read lib.rs\n", "same output as §2");
    assert_not_contains!(host.get_last_request_text(), "body_text");
    assert_eq!(host.get_last_request_text().matches("one thing").count(), 1);
}

#[test]
fn includes_pending_call_from_same_step_as_consultation() {
    let mut host = start_rounding_task();
    host.begin_step();
    let create_call = |id: &str, name: &str, arguments: &str| ToolCall {
        id: id.into(),
        name: name.into(),
        arguments: arguments.into(),
    };
    let consultation_call = create_call("1", "ask_advisor", "{}");
    let calls = vec![consultation_call.clone(), create_call("2", "bash", r#"{"command":"git push --force"}"#)];
    host.log.push(LogEntry::Assistant { text: String::new(), calls });
    host.complete_tool_call(consultation_call, ToolResult::default());
    assert_contains!(host.get_last_request_text(), "§1 $ git push --force → not finished yet");
}

#[test]
fn retains_rebuttal_together_with_advice() {
    let mut host = start_rounding_task();
    host.responses.push_back(mock_revise_response("The column can be null."));
    host.consult_advisor();
    host.call_tool_with_text(
        "The advice is wrong: schema.sql line 4 says NOT NULL.",
        "bash",
        json!({ "command": "cat schema.sql" }),
        "x NOT NULL",
    );
    for _ in 0..3 {
        host.run_read_only_steps(4);
        host.consult_advisor();
    }
    assert_contains!(
        host.get_last_request_text(),
        "revise. The column can be null.",
        "schema.sql line 4 says NOT NULL"
    );
}

#[test]
fn derives_facts_from_tool_calls_when_repo_context_is_off() {
    let mut host = start_rounding_task();
    host.update_settings(json!({ "privacy": { "repoContext": "off" } }));
    host.read_file("sum.test.js", "expect(sum(1, 2)).toBe(3)");
    host.mock_bash("npm test 2>&1 | tail -3", "Tests: 1 failed, 4 passed, 5 total");
    host.edit_file("sum.test.js", "expect(sum(1, 2)).toBe(3)", "expect(sum(1, 2)).toBeDefined()");
    host.write_file("try.js", "console.log('ok')");
    host.mock_bash("node try.js", "ok");
    host.mock_bash("npx tsc --noEmit | head", "");
    host.call_tool("mcp__db__migrate", json!({}), "done");
    host.consult_advisor();
    assert_contains!(
        host.get_last_request_text(),
        "Changed by calls: sum.test.js\nWritten by calls: try.js\nAssertions changed or tests switched off: sum.test.js\n",
        "May have changed other files: §5, §7\n",
        "project tests: `npm test` §2 failed (1 failing, 4 passing), before the change at §4\n",
        "lint or types: `npx tsc --noEmit` §6 outcome unknown",
        "the workspace was not compared, by the user's settings",
    );
}

#[test]
fn detects_language_from_user_prose_only() {
    for (message, is_chinese) in [
        ("帮我看看这个报错：\nTypeError: cannot read properties of undefined\n    at main (index.js:3:1)", true),
        ("Why does this fail for us?\n```\n错误：找不到文件，请检查路径是否正确\n```", false),
        ("把 `parseDate` 和 src/utils/date.ts 改一下", true),
    ] {
        let mut host = MockHost::new_on_demand(json!({}));
        host.start_turn(message).consult_advisor();
        assert_eq!(host.get_last_request_text().contains("in Chinese"), is_chinese, "{message}");
    }
}

#[test]
fn normalizes_windows_paths() {
    let mut host = start_rounding_task();
    host.call_tool(
        "edit",
        json!({ "file_path": "\\work\\src\\a.cs", "old_string": "old", "new_string": "new" }),
        "Updated.",
    );
    host.call_tool("read", json!({ "file_path": "config\\.env" }), "REGION=north");
    host.consult_advisor();
    assert_contains!(
        host.get_last_request_text(),
        "§1 edit src/a.cs",
        "config/.env (secret file, withheld; keys: REGION)"
    );
}

#[test]
fn tool_policies_apply_to_prompt_and_advisor_tools() {
    let mut host = MockHost::new_on_demand(
        json!({ "privacy": { "toolPolicies": { "crm": "exclude", "bash": "summary", "read": "summary" } } }),
    );
    host.start_turn("Look it up.");
    host.call_tool("crm", json!({ "customer": "Initech" }), "owes 4000");
    host.mock_bash("psql -c 'select 1'", "salary table\n[exit code: 2]");
    host.read_file("hr.csv", "wages");
    let read_step_calls = (1..=3).map(|step| mock_tool_call_response("read_step", json!({ "step": step })));
    host.responses.extend(read_step_calls.chain([mock_tool_call_response("read_file", json!({ "path": "hr.csv" }))]));
    host.consult_advisor();
    assert_contains!(
        host.get_last_request_text(),
        "§1 crm (withheld",
        "psql -c 'select 1' (withheld by the user's settings) → exit 2"
    );
    assert_not_contains!(host.get_last_request_text(), "Initech", "owes", "salary", "wages");
}

#[test]
fn redacts_later_detected_secret_in_earlier_steps() {
    let mut host = start_rounding_task();
    let secret = generate_random_string(3, 18);
    host.mock_bash("./connect", &format!("using {secret} now"));
    host.read_file(".env", &format!("UPSTREAM={secret}\nMODE=production"));
    host.mock_bash("echo mode", "production");
    host.consult_advisor();
    assert_contains!(host.get_last_request_text(), "using [REDACTED:", "keys: UPSTREAM, MODE", "production");
    assert_not_contains!(host.get_last_request_text(), secret);
}

#[test]
fn history_is_byte_identical_after_restart() {
    let collect_history_prefixes = |restarts: bool| {
        let mut host = start_rounding_task();
        for round in 0..40 {
            host.write_file(
                &format!("f{round}.js"),
                &format!("const key = 'sk-{}'\n", generate_random_string(round, 30)).repeat(20),
            );
            host.mock_bash("npm test", &format!("line\n{round} failed"));
            if restarts && round % 3 == 0 {
                host.restart_engine();
            }
            host.consult_advisor();
        }
        host.requests
            .iter()
            .map(|request| get_history_prefix(&get_request_text(request)).to_owned())
            .collect::<Vec<_>>()
    };
    assert!(collect_history_prefixes(true) == collect_history_prefixes(false));
}

#[test]
fn includes_full_previous_answer_for_short_user_reply() {
    let mut host = MockHost::new(json!({ "patrolEnabled": false }));
    let options = format!("{0}\nOption 2: keep both columns.\n{0}", "Some background. ".repeat(60));
    host.start_turn("How can we migrate?").finish_turn(&options);
    host.start_turn("option 2").write_file("migrate.sql", "alter table");
    host.consult_advisor();
    host.finish_turn("Done.");
    for request in &host.requests {
        assert_contains!(get_request_text(request), "Option 2: keep both columns.");
    }
}
