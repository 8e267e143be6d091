//! Tests for the advisor's tools and the access levels of `privacy.files`.

use dsh_advisor_rs::protocol::{LogEntry, ModelMessage, ModelReply};
use serde_json::{Value, json};

use crate::support::*;

fn start_turn_with_read(settings: Value) -> MockHost {
    let mut host = MockHost::new_on_demand(settings);
    host.workspace.write_file("unread.js", "const untouched = 1");
    host.start_turn("Go.").read_file("seen.js", "first line\nconst needle = 1\n");
    host
}

/// Runs a consultation in which the advisor calls `tool` with `arguments`. Returns the tool's output.
fn call_advisor_tool(host: &mut MockHost, tool: &str, arguments: Value) -> String {
    host.responses.push_back(mock_tool_call_response(tool, arguments));
    assert_contains!(host.consult_advisor(), "Verdict: proceed");
    let Some(ModelMessage::Tool { text, .. }) = host.requests.last().unwrap().messages.last() else {
        panic!("expected a result of tool {tool:?} as the last message")
    };
    text.to_string()
}

#[test]
fn read_step_paginates_output_truncated_in_prompt() {
    let mut host = start_turn_with_read(json!({}));
    host.mock_bash("./export", &(1..=2_000).map(|row| format!("row number {row}\n")).collect::<String>());
    assert_contains!(
        call_advisor_tool(&mut host, "read_step", json!({ "step": 2 })),
        "row number 500\n",
        "it goes on at line"
    );
    assert_not_contains!(get_request_text(&host.requests[0]), "row number 500\n");
    assert_contains!(
        call_advisor_tool(&mut host, "read_step", json!({ "step": "§2", "line": 1_900 })),
        "row number 2000"
    );
    assert_contains!(call_advisor_tool(&mut host, "read_step", json!({ "step": 99 })), "no such step");
}

#[test]
fn replays_assistant_messages_unmodified() {
    let mut host = start_turn_with_read(json!({}));
    let mut response = mock_tool_call_response("read_file", json!({ "path": "seen.js" }));
    response.reply.replay_state = json!({ "signature": "abc" });
    host.responses.push_back(response.clone());
    host.consult_advisor();
    let ModelReply { blocks, replay_state, .. } = response.reply;
    assert_eq!(
        host.requests[1].messages[..2],
        [host.requests[0].messages[0].clone(), ModelMessage::Assistant { blocks, replay_state }]
    );
}

#[test]
fn deduplicates_repeated_reads_and_requests_verdict_in_final_round() {
    let mut host = start_turn_with_read(json!({}));
    host.responses.extend(vec![mock_tool_call_response("read_file", json!({ "path": "seen.js" })); 5]);
    assert_contains!(host.consult_advisor(), "Verdict: proceed");
    assert_eq!(
        (
            host.get_last_request_text().matches("const needle").count(),
            host.get_last_request_text().matches("Unchanged").count()
        ),
        (1, 3)
    );
    assert_contains!(host.get_last_request_text(), "This was the last round", "Refused: no more reading");

    host.default_response = Some(mock_tool_call_response("read_file", json!({ "path": "seen.js" })));
    assert_contains!(host.consult_advisor(), "(NO_VERDICT)");
    assert_eq!(host.requests.len(), 12);
}

#[test]
fn rejects_call_to_unavailable_tool() {
    assert_contains!(
        call_advisor_tool(&mut start_turn_with_read(json!({})), "bash", json!({ "command": "rm -r ." })),
        "no such tool, and nothing ran"
    );
    let mut host = start_turn_with_read(json!({ "investigate": false }));
    assert_contains!(call_advisor_tool(&mut host, "read_file", json!({ "path": "seen.js" })), "no such tool");
    assert_eq!(host.requests[0].tools, []);
}

#[test]
fn session_level_allows_only_files_used_by_working_model() {
    let mut host = start_turn_with_read(json!({}));
    host.read_file(".env", "A=1");
    host.read_file("blob.bin", "a\0b");
    for (path, expected) in [
        ("/work/seen.js", "2 const needle = 1"),
        ("unread.js", "only files that the session read, printed or changed"),
        ("../other/seen.js", "outside the workspace"),
        (".env", "never sent"),
        (".GIT/config", "never sent"),
        ("blob.bin", "not a text file"),
    ] {
        assert_contains!(call_advisor_tool(&mut host, "read_file", json!({ "path": path })), expected);
    }
    let search_output = call_advisor_tool(&mut host, "search_files", json!({ "pattern": "const \\w+" }));
    assert_contains!(search_output, "Searched 1 files", "seen.js:2: const needle = 1");
    assert_not_contains!(search_output, "untouched");
    assert_contains!(
        call_advisor_tool(&mut host, "search_files", json!({ "pattern": "(" })),
        "not a valid regular expression"
    );
}

#[test]
fn search_does_not_match_redacted_secret() {
    let mut host = start_turn_with_read(json!({}));
    let api_key = generate_random_string(2, 32);
    host.read_file("client.js", &format!("connect('sk-{api_key}')"));
    assert_contains!(call_advisor_tool(&mut host, "search_files", json!({ "pattern": api_key[..6] })), "No match.");
}

#[test]
fn attached_file_outside_access_level_requires_approval() {
    for grants_approval in [true, false] {
        let mut host = start_turn_with_read(json!({}));
        host.grants_approval = grants_approval;
        host.workspace.write_file("id_rsa", "key body");
        let result = host.call_tool("ask_advisor", json!({ "files": ["seen.js", "unread.js", "id_rsa"] }), "");
        assert_eq!(
            (host.get_last_request_text().contains("untouched"), result.contains("did not approve")),
            (grants_approval, !grants_approval)
        );
        assert_contains!(host.get_last_request_text(), "const needle", "id_rsa: .env and key files are never sent");
        assert_not_contains!(host.get_last_request_text(), "key body");
    }
}

#[test]
fn none_level_sends_no_file_content_in_completion_review() {
    let mut host = start_turn_with_read(json!({ "mode": "auto", "privacy": { "files": "none" } }));
    host.edit_file("seen.js", "needle = 1", "needle = 2");
    host.finish_turn("Done.");
    assert_not_contains!(host.get_last_request_text(), "first line");
    assert_eq!(host.requests[0].tools.iter().map(|tool| tool.name).collect::<Vec<_>>(), ["read_step"]);
}

#[test]
fn git_context_argument_cannot_override_repo_context_setting() {
    let mut host = start_turn_with_read(json!({ "privacy": { "repoContext": "off" } }));
    assert_contains!(
        host.call_tool("ask_advisor", json!({ "gitContext": "full" }), ""),
        "privacy.repoContext does not allow it"
    );
    assert_contains!(host.get_last_request_text(), "§ Not shown: git:");
}

#[test]
fn workspace_level_allows_files_not_ignored_by_git() {
    let mut host = start_turn_with_read(json!({ "privacy": { "files": "workspace", "repoContext": "full" } }));
    host.workspace.write_file(".gitignore", "local.js");
    host.workspace.write_file("local.js", "const ignored = 1");
    host.workspace.init_repository();
    host.workspace.write_file("unread.js", "const untouched = 2");
    assert_contains!(call_advisor_tool(&mut host, "read_file", json!({ "path": "local.js" })), "git ignores it");
    let search_output = call_advisor_tool(&mut host, "search_files", json!({ "pattern": "const \\w+" }));
    assert_contains!(search_output, "unread.js:1: const untouched = 2");
    assert_not_contains!(search_output, "local.js");
    host.call_tool("ask_advisor", json!({}), "");
    assert_contains!(host.get_last_request_text(), "+1 -1 unread.js", "-const untouched = 1");
}

#[test]
fn session_level_includes_changed_and_printed_files_unless_ignored() {
    let mut host = start_turn_with_read(json!({}));
    host.workspace.run_script(
        "mkdir lib; echo printed > lib/a.js; echo old > b.js; echo rows > dump.txt; echo dump.txt > .gitignore",
    );
    host.workspace.init_repository();
    host.run_bash("cd lib && sed -n 1,5p a.js");
    host.run_bash("head -1 dump.txt");
    host.run_bash("sh -c 'echo changed > b.js'");
    for (path, expected) in [("lib/a.js", "1 printed"), ("b.js", "1 changed"), ("dump.txt", "git ignores it")] {
        assert_contains!(call_advisor_tool(&mut host, "read_file", json!({ "path": path })), expected);
    }
    assert_contains!(
        call_advisor_tool(&mut host, "search_files", json!({ "pattern": "changed|rows" })),
        "Searched 3 files",
        "b.js:1: changed"
    );
}

#[test]
fn read_step_lists_and_reads_subagent_steps() {
    let mut child = MockHost::new_on_demand(json!({}));
    child.start_turn("The task.").mock_bash("./count", &format!("{}\nthe middle\n{0}", "row\n".repeat(3_000)));
    child.call_tool("crm", json!({ "customer": "Initech" }), "owes");
    let mut host = start_turn_with_read(json!({ "privacy": { "toolPolicies": { "crm": "exclude" } } }));
    host.subagent_log = child.log;
    let call = host.begin_tool_call("", "subagent", json!({ "prompt": "The task." }));
    host.log.push(LogEntry::Subagent("child".into()));
    host.complete_tool_call(call, Default::default());
    let overview = call_advisor_tool(&mut host, "read_step", json!({ "step": 2 }));
    assert_contains!(overview, "substep 1 $ ./count", "substep 2 crm (withheld");
    assert_not_contains!(overview, "Initech", "the middle");
    assert_contains!(
        call_advisor_tool(&mut host, "read_step", json!({ "step": 2, "substep": 1, "line": 2_900 })),
        "the middle"
    );
    assert_contains!(call_advisor_tool(&mut host, "read_step", json!({ "step": 2, "substep": 3 })), "no such substep");
}
