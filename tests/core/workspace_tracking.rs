//! Tests for the timing and scope of workspace snapshots, and for how unobserved changes are reported.

use dsh_advisor_rs::protocol::LogEntry;
use serde_json::json;

use crate::support::*;

#[test]
fn only_first_mutating_call_waits_for_git_status() {
    let mut host = start_project(&format!("echo 1 > a.js; {INIT_REPOSITORY}"), json!({}));
    host.program_duration_ms = 100.0;
    host.run_read_only_steps(2);
    assert_eq!(host.now_ms, 0.0);
    host.advance_time(1_000.0);
    host.run_bash("echo 2 > a.js");
    assert_eq!(host.now_ms, 1_100.0);
    host.run_bash("echo 3 > a.js");
    assert_eq!(host.now_ms, 1_100.0);
}

#[test]
fn falls_back_to_log_after_snapshot_timeouts() {
    let mut host = start_project(&format!("echo 1 > a.js; {INIT_REPOSITORY}"), json!({}));
    host.program_duration_ms = 60_000.0;
    let durations_ms = ["2", "3", "4"].map(|new_text| {
        let start_time_ms = host.now_ms;
        host.edit_file("a.js", "1", new_text);
        host.finish_turn("Done.");
        assert_contains!(
            host.get_last_request_text(),
            "Unknown: changes in the workspace: looking at it takes over five seconds",
            format!("-1\n+{new_text}")
        );
        host.start_turn("More.");
        host.now_ms - start_time_ms
    });
    assert!(durations_ms[0] <= 10_000.0 && durations_ms[2] == 0.0, "{durations_ms:?}");
}

#[test]
fn falls_back_to_log_after_restart_and_reports_it() {
    let mut host = start_project("echo one > a.js; echo one > b.js", json!({}));
    host.edit_file("a.js", "one", "two");
    host.restart_engine();
    host.run_command("/advisor-manual Is it right?");
    assert_contains!(
        host.get_last_request_text(),
        "§ Edits that only the calls show\n§1 edit a.js\n```\n-one\n+two",
        "not compared, since DSH restarted"
    );
    let prompt = review_script_changes(&mut host, "echo three > b.js");
    assert_contains!(prompt, "+two", "§ Changed b.js", "Unknown: changes before §2 beyond what the calls show");
}

#[test]
fn reports_external_edit_from_tool_call_unless_it_is_scratch_file() {
    let mut host = start_project("true", json!({}));
    host.mock_bash("cat > /etc/site.conf <<EOF\nlisten 80\nEOF", "");
    host.mock_bash("cd /etc && cat > site.conf <<EOF\nlisten 443\nEOF", "");
    host.call_tool("write", json!({ "file_path": "/tmp/probe.py", "content": "scratch work" }), "Created.");
    host.finish_turn("Done.");
    assert_contains!(host.get_last_request_text(), "listen 443", "Written by calls: /etc/site.conf\n");
    assert_not_contains!(host.get_last_request_text(), "listen 80", "scratch work");
}

#[test]
fn file_count_limit_excludes_only_oversized_directory() {
    for setup_script in [INIT_REPOSITORY, "true"] {
        let mut host = start_project(
            &format!("echo 1 > a.js; {setup_script}; mkdir photos; cd photos; seq 5100 | xargs touch"),
            json!({}),
        );
        assert_contains!(
            review_script_changes(&mut host, "echo 2 > a.js"),
            "-1\n+2",
            "Unknown: changes in photos/: it has too many files"
        );
    }
    let mut host = start_project("for n in 1 2 3; do mkdir $n; (cd $n; seq 1900 | xargs touch); done", json!({}));
    let prompt = review_script_changes(&mut host, "echo 2 > a.js");
    assert_contains!(
        prompt,
        "Unknown: changes in the workspace: it has too many files",
        "May have changed other files: §1"
    );
    assert_not_contains!(prompt, "§ Changes");
}

#[test]
fn reports_large_file_by_size_without_diff() {
    let mut host =
        start_project(&format!("seq 800000 > kept.py; {INIT_REPOSITORY}; seq 800001 > theirs.py"), json!({}));
    let prompt = review_script_changes(&mut host, "echo more >> kept.py; git add -A; git commit -qm all");
    assert_contains!(prompt, "§ Changed kept.py (from 5488895 bytes to 5488900 bytes; too large");
    assert_not_contains!(prompt, "§ New theirs.py", "§ Changed theirs.py");
}

#[test]
fn tracks_submodules_and_nested_repositories() {
    let build_nested_repository_script =
        |name: &str| format!("mkdir {name}; (cd {name}; echo one > a.js; {INIT_REPOSITORY})");
    for outer_setup_script in [format!("git init -q; git submodule -q add ./sub sub; {INIT_REPOSITORY}"), "true".into()]
    {
        let mut host = start_project(
            &format!(
                "{}; {outer_setup_script}; {}; echo theirs > plain/b",
                build_nested_repository_script("sub"),
                build_nested_repository_script("plain")
            ),
            json!({}),
        );
        let script = format!(
            "(cd sub; echo two > a.js; git commit -qam two); echo three > plain/a.js; {};
            git clone -q sub copy; echo four > copy/c.js",
            build_nested_repository_script("fresh")
        );
        let prompt = review_script_changes(&mut host, &script);
        assert_contains!(
            prompt,
            "§ Changed sub/a.js",
            "+two",
            "§ Changed plain/a.js",
            "§ New fresh/a.js",
            "§ New copy/c.js",
            "in copy/, a new checkout"
        );
        assert_not_contains!(prompt, "theirs", "copy/a.js");
    }
}

#[test]
fn tracks_worktree_after_session_moves_into_it() {
    let setup_script =
        format!("mkdir src; echo one > src/a.js; {INIT_REPOSITORY}; git worktree add -q .agents/worktrees/other");
    let mut host = start_project(&setup_script, json!({}));
    host.run_bash("git worktree add -q .agents/worktrees/ours");
    host.log
        .push(LogEntry::DirectoryChanged { directory: "/work/.agents/worktrees/ours/src".into(), is_remote: false });
    let prompt = review_script_changes(
        &mut host,
        "cd .agents/worktrees; echo two > ours/src/a.js; echo elsewhere > other/src/a.js",
    );
    assert_contains!(prompt, "§ Changed .agents/worktrees/ours/src/a.js", "-one\n+two");
    assert_not_contains!(prompt, "elsewhere");

    host.log.push(LogEntry::DirectoryChanged { directory: "/elsewhere".into(), is_remote: false });
    assert_contains!(
        review_script_changes(host.start_turn("More."), "true"),
        "working directory, which is outside the workspace"
    );
}

#[test]
fn handles_repository_created_or_removed_during_turn() {
    let prompt = review_script_changes(
        &mut start_project("echo one > a.js; echo b > b.js", json!({})),
        &format!("echo two > a.js; {INIT_REPOSITORY}"),
    );
    assert_contains!(prompt, "-one\n+two");
    assert_not_contains!(prompt, "§ New b.js");
    let prompt = review_script_changes(
        &mut start_project(&format!("echo one > a.js; {INIT_REPOSITORY}"), json!({})),
        "rm -rf .git",
    );
    assert_contains!(prompt, "it was a git repository, and is none now");
    assert_not_contains!(prompt, "a.js", "The workspace is as before");
}

#[test]
fn does_not_run_git_from_workspace_or_macos_stub() {
    for (path, platform) in [("/work/git.exe", "win32"), ("/usr/bin/git", "darwin")] {
        let mut host = start_project(&format!("echo one > a.js; {INIT_REPOSITORY}"), json!({}));
        host.git_program = Some(GitProgram { path: path.into(), platform: platform.into() });
        assert_contains!(review_script_changes(&mut host, "echo two > a.js"), "-one\n+two");
        assert!(host.executed_programs.iter().all(|argv| argv[0] != path));
    }
}
