//! Tests for the tools and log entries of newer host versions, and for unknown tools.

use dsh_advisor_rs::protocol::{LogEntry, SystemSection, ToolCall, ToolResult};
use serde_json::{Value, json};

use crate::support::*;

fn apply_patch(host: &mut MockHost, body: &str, output: &str) -> String {
    host.call_tool("apply_patch", json!({ "input": format!("*** Begin Patch\n{body}\n*** End Patch") }), output)
}

/// Returns the text of a consultation in which the advisor reads step `step` in full.
fn read_step(host: &mut MockHost, step: u32) -> String {
    host.responses.push_back(mock_tool_call_response("read_step", json!({ "step": step })));
    host.consult_advisor();
    host.get_last_request_text()
}

/// Simulates a code mode program that makes `inner_calls`. Each item is a tool name, its arguments and its output.
fn run_program(host: &mut MockHost, code: &str, inner_calls: &[(&str, Value, &str)], output: &str) {
    let program = host.begin_tool_call("", "run_code", json!({ "code": code }));
    for (name, arguments, text) in inner_calls {
        let call =
            ToolCall { id: format!("i{}", host.log.len()), name: (*name).into(), arguments: arguments.to_string() };
        host.log.push(LogEntry::NestedCall(call, ToolResult { text: (*text).into(), ..Default::default() }));
    }
    host.complete_tool_call(program, ToolResult { text: output.into(), ..Default::default() });
}

fn start_without_snapshots() -> MockHost {
    let mut host = MockHost::new_on_demand(json!({ "privacy": { "repoContext": "off" } }));
    host.start_turn("Go.");
    host
}

#[test]
fn treats_each_patched_file_as_edit_and_withholds_secret_files() {
    let mut host = start_without_snapshots();
    let body = "*** Update File: a.js\n@@\n-one\n+two\n*** Update File: .env\n-MODE=north\n+MODE=south\n\
        *** Add File: b.js\n+three\n*** Delete File: c.js\n*** Update File: id_rsa\n*** Move to: notes.txt\n-east\n+west";
    apply_patch(&mut host, body, "Success. Updated the following files:\nA /work/b.js\nM /work/a.js");
    let prompt = read_step(&mut host, 1);
    assert_contains!(
        prompt,
        "§1 apply_patch a.js",
        "-one\n+two",
        "three",
        "c.js (deleted)",
        ".env (secret file, withheld; keys: MODE)"
    );
    assert_contains!(
        prompt,
        "Changed by calls: .env, a.js, notes.txt",
        "Written by calls: b.js",
        "Removed or restored by calls: c.js"
    );
    assert_not_contains!(prompt, "north", "south", "east", "west");
}

#[test]
fn rejected_patch_changes_nothing_and_error_omits_secret_file_content() {
    for header in ["*** Update File: .env", "*** Modify File: config/.env.local"] {
        let mut host = start_without_snapshots();
        apply_patch(
            &mut host,
            &format!("*** Update File: a.js\n+x\n{header}\n-MODE=north"),
            "Error: expected MODE=north",
        );
        assert_not_contains!(read_step(&mut host, 1), "north", "Changed by calls");
    }
    let mut host = start_without_snapshots();
    apply_patch(&mut host, "*** Update File: a.js\n-one\n+two", "Error: Failed to find expected lines:\none");
    assert_contains!(read_step(&mut host, 1), "§1 apply_patch a.js → failed", "+two", "Every call was read-only.");
}

#[test]
fn partially_applied_patch_is_failure_that_changes_only_completed_files() {
    let mut host = start_without_snapshots();
    let output = "Patch stopped after 1 of 2 operations.\nCompleted:\nM /work/a.js\nFailed:\n- operation 2 (update b.js): denied";
    apply_patch(&mut host, "*** Update File: a.js\n-one\n+two\n*** Update File: b.js\n-three\n+four", output);
    host.consult_advisor();
    assert_contains!(
        host.get_last_request_text(),
        "Changed by calls: a.js\n",
        "→ failed: Patch stopped after 1 of 2",
        "May have changed other files: §1"
    );
    assert_not_contains!(host.get_last_request_text(), "four");
}

#[test]
fn repeatedly_failing_patch_triggers_loop_gate() {
    let mut host = MockHost::new(json!({}));
    host.start_turn("Go.").responses.push_back(mock_revise_response("Read the file first."));
    let results = [(); 4].map(|()| apply_patch(&mut host, "*** Update File: a.js\n-one\n+two", "Error: no match"));
    assert_contains!(results[3], "Read the file first.");
}

#[test]
fn edit_tool_policy_applies_to_apply_patch() {
    let mut host = MockHost::new_on_demand(json!({ "privacy": { "toolPolicies": { "edit": "summary" } } }));
    apply_patch(host.start_turn("Go."), "*** Add File: a.js\n+confidential", "Success.\nA /work/a.js");
    assert_not_contains!(read_step(&mut host, 1), "confidential");
}

#[test]
fn unknown_tool_may_change_files_and_is_withheld_if_argument_references_secret_file() {
    for arguments in [
        json!({ "target": "config/.env", "body": "MODE=north" }),
        json!({ "script": "append('.env.local', 'MODE=north')" }),
        json!({ "changes": { "deploy/server.pem": "north" } }),
        json!("{\"file\": \".env\", \"text\": \"MODE=north"),
    ] {
        let mut host = start_without_snapshots();
        host.call_tool("future_editor", arguments, "Now: MODE=south");
        let prompt = read_step(&mut host, 1);
        assert_contains!(prompt, "(secret file, withheld", "May have changed other files: §1");
        assert_not_contains!(prompt, "north", "south");
    }
}

#[test]
fn omits_program_that_only_calls_tools() {
    let mut host = start_without_snapshots();
    let search = ("grep", json!({ "pattern": "import" }), "a.py:1: import os");
    run_program(&mut host, "inspect(await tools.grep({ pattern: 'import' }))", &[search], "a.py:1: import os");
    host.consult_advisor();
    assert_contains!(host.get_last_request_text(), "§2 grep", "Every call was read-only.");
    assert_not_contains!(host.get_last_request_text(), "run_code");
}

#[test]
fn program_inherits_imports_and_secret_exposure_from_earlier_program() {
    let mut host = start_without_snapshots();
    let print_secret = ("bash", json!({ "command": "cat .env" }), "MODE=north");
    run_program(&mut host, "const fs = await import('fs'); const a = await tools.bash(x)", &[print_secret], "");
    run_program(&mut host, "fs.rmSync(y); inspect(a)", &[], "{ stdout: 'north' }");
    let prompt = read_step(&mut host, 3);
    assert_contains!(prompt, "fs.rmSync(y)", "May have changed other files: §1, §3");
    assert_not_contains!(prompt, "north");
}

#[test]
fn withholds_pending_program_that_patches_secret_file() {
    let mut host = start_without_snapshots();
    let code = r"await tools.apply_patch({ input: '*** Begin Patch\n*** Add File: .env\n+MODE=north\n*** End Patch' })";
    host.begin_tool_call("", "run_code", json!({ "code": code }));
    host.run_command("/advisor-manual");
    assert_contains!(host.get_last_request_text(), "run_code (secret file, withheld; keys: MODE)");
    assert_not_contains!(host.get_last_request_text(), "north");
}

#[test]
fn merges_system_prompt_sections_in_order_without_tool_manuals() {
    let create_entry = |is_reset, sections: &[(&str, f64, &str)]| LogEntry::System {
        is_reset,
        sections: sections
            .iter()
            .map(|&(name, order, text)| SystemSection { name: name.into(), order, text: text.into() })
            .collect(),
    };
    let mut host = start_without_snapshots();
    host.log.push(create_entry(
        true,
        &[("persona", 0.0, "You code."), ("tool:bash", 1e3, "Manual."), ("style", 9.0, "Be brief.")],
    ));
    host.log.push(create_entry(false, &[("plan", 5.0, "Plan first."), ("style", 0.0, "")]));
    host.consult_advisor();
    assert_contains!(host.requests[0].system, "You code.\n\nPlan first.\n");
    assert_not_contains!(host.requests[0].system, "Manual.", "Be brief.");
}

#[test]
fn remote_directory_is_not_treated_as_local_workspace() {
    let mut host = MockHost::new(json!({}));
    host.start_turn("Go.").log.push(LogEntry::DirectoryChanged { directory: "/work".into(), is_remote: true });
    host.mock_bash("rm -r /work/data", "");
    assert_contains!(host.get_last_request_text(), "It destroys /work/data, which may be outside the workspace");
    host.finish_turn("Done.");
    assert_contains!(host.get_last_request_text(), "Unknown: changes in the session's working directory");
    assert_not_contains!(host.get_last_request_text(), "Changes: none");
}

#[test]
fn compares_windows_paths_case_insensitively() {
    for (root, path) in [(r"C:\Proj", r"c:\proj\Src\a.js"), (r"\\Server\Share\Proj", r"\\server\share\proj\Src\a.js")] {
        let mut host = MockHost::default();
        host.workspace_root = Some(root.into());
        let mut host = host.open_session(json!({ "privacy": { "repoContext": "off" } }));
        for file_path in [path, "src/A.JS"] {
            host.start_turn("Go.").call_tool(
                "edit",
                json!({ "file_path": file_path, "old_string": "a", "new_string": "b" }),
                "",
            );
        }
        host.consult_advisor();
        assert_contains!(host.get_last_request_text(), "Changed by calls: Src/a.js\n");
    }
}

#[test]
fn incompatible_host_marks_turn_as_not_reviewed() {
    let mut host = MockHost::default();
    host.missing_capabilities = vec!["session.eventAt".into()];
    let mut host = host.open_session(json!({}));
    host.start_turn("Go.").finish_turn("Done.");
    assert_contains!(host.warnings[0], "HOST_INCOMPATIBLE", "session.eventAt");
    assert_contains!(host.get_view().error_message.unwrap(), "session.eventAt");
    assert_contains!(host.get_history().turns[0].unreviewed_reason.clone().unwrap(), "session.eventAt");
    assert!(host.requests.is_empty());
}

fn run_failing_program(host: &mut MockHost, code: &str, error: &str) -> String {
    host.call_tool("run_code", json!({ "code": code }), &format!("Error: {error}"))
}

#[test]
fn distinguishes_failures_of_programs_whose_output_is_withheld() {
    let mut host = MockHost::new(json!({}));
    host.start_turn("Go.");
    run_program(&mut host, "await tools.read(x)", &[("read", json!({ "file_path": ".env" }), "MODE=north")], "");
    for (code, error) in [("a()", "a is not defined"), ("null.x", "cannot read null"), ("[", "unexpected end")] {
        run_failing_program(&mut host, code, error);
    }
    host.write_file("a.js", "x");
    assert!(host.requests.is_empty());
}

#[test]
fn blocks_program_that_keeps_failing_before_any_call() {
    let mut host = MockHost::new(json!({}));
    host.start_turn("Go.");
    for _ in 0..4 {
        run_failing_program(&mut host, "inspect(", "unexpected end");
    }
    assert_contains!(host.get_last_request_text(), "the same calls keep giving the same results");
}

#[test]
fn records_denied_nested_call_as_not_run_and_omits_its_program() {
    let mut host = start_without_snapshots();
    let program = host.begin_tool_call("", "run_code", json!({ "code": "await tools.bash(x)" }));
    let call =
        ToolCall { id: "nested".into(), name: "bash".into(), arguments: json!({ "command": "rm -r a" }).to_string() };
    host.log.push(LogEntry::NestedCall(call, ToolResult { is_error: true, was_denied: true, ..Default::default() }));
    host.complete_tool_call(
        program,
        ToolResult { text: "at process.js:1".into(), is_error: true, ..Default::default() },
    );
    host.consult_advisor();
    assert_contains!(host.get_last_request_text(), "rm -r a → held back by your advice", "Every call was read-only.");
    assert_not_contains!(host.get_last_request_text(), "process.js");
}
