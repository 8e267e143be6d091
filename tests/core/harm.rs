//! Tests for the harm gate, using real files and git. The gated commands are mocked and never executed.

use dsh_advisor_rs::protocol::{Hook, Reply, ToolCall};
use serde_json::{Value, json};

use crate::support::*;

/// Starts a turn in a repository with committed code, the user's uncommitted edit and untracked file, ignored data and
/// build output. The advisor's default verdict is `revise`.
fn start_sample_project(settings: Value) -> MockHost {
    let script = format!(
        "mkdir -p src lib uploads data/old dist node_modules/a; printf 'data\\n.env\\ndist\\n' > .gitignore
        echo 1 | tee src/a.js lib/b.js data/old/rows.csv dist/a.js node_modules/a/a.js .env; {INIT_REPOSITORY}
        echo 2 > src/a.js; echo 1 > uploads/cat.png"
    );
    let mut host = start_project(&script, json!({ "mode": "soft" }));
    host.update_settings(settings);
    host.default_response = Some(mock_revise_response("The user said to keep these."));
    host
}

#[test]
fn intercepts_irreversible_command_and_lists_affected_data() {
    for (tool, command, expected_loss) in [
        ("bash", "rm -rf uploads", "uploads/cat.png"),
        ("bash", "rm data/old/*.csv", "data/old/rows.csv"),
        ("bash", "rm data/old/rows.csv .env", ".env\ndata/old/rows.csv"),
        ("bash", "find . -name '*.csv' -delete", "data/old/rows.csv"),
        ("bash", "for d in uploads lib; do rm -r $d; done", "uploads/cat.png"),
        ("bash", "mv uploads /tmp/old && rm -r /tmp/old", "uploads/cat.png"),
        ("bash", "cd lib && git reset --hard", "src/a.js"),
        ("bash", "git checkout src", "src/a.js"),
        ("bash", "git clean -fd", "uploads/cat.png"),
        ("bash", "rm -rf .git", ".git/"),
        ("bash", "rm -rf ../other", "../other, which may be outside"),
        ("bash", "rm -rf \"$UNSET/\"", "$UNSET, which may be outside"),
        ("bash", "git stash -u && git stash drop", "a stash"),
        ("bash", "cp lib/b.js .env", ".env"),
        ("bash", "python -c \"import shutil; shutil.rmtree('uploads')\"", "uploads/cat.png"),
        ("bash", "git ls-files -o | xargs rm", "At most it reaches"),
        ("bash", "git branch -D old", "the branch old"),
        ("bash", "git push -f", "history in a remote repository"),
        ("bash", "echo 'DROP TABLE a;' | psql", "data in a database"),
        ("pwsh", r"Remove-Item -Path .\Uploads\* -Force", "uploads/cat.png"),
        ("pwsh", r#"cmd /c "rd /s /q data\old""#, "data/old/rows.csv"),
        ("terminal_send", "rm -r uploads", "uploads/cat.png"),
    ] {
        let mut host = start_sample_project(json!({}));
        let argument_name = if tool == "terminal_send" { "text" } else { "command" };
        assert_contains!(
            host.call_tool(tool, json!({ argument_name: command }), command),
            "The user said to keep these.",
            "did not run"
        );
        let prompt = host.get_last_request_text();
        assert_contains!(prompt, command);
        assert_contains!(prompt[prompt.find("§ What would be lost").unwrap()..], expected_loss);
    }
}

#[test]
fn allows_command_without_data_loss() {
    let mut host = start_sample_project(json!({}));
    host.write_file("data/mine.txt", "1");
    host.run_bash("echo 1 > made.txt; git checkout -qb try; git checkout -q -");
    for command in [
        "rm -rf dist node_modules lib made.txt data/mine.txt gone data/gone /tmp/x.txt",
        "find . -name '*.pyc' -delete",
        "d=$(mktemp -d); rm -rf $d",
        "git checkout try; git checkout -- lib; git clean -fd lib; git branch -D try",
        "cd /srv/other && git checkout main",
        "rm .git/index.lock",
        "rm -rf {dist,lib}; for f in a.tmp gone; do rm $f; done; find . -type d -empty -delete",
        "find dist -type f | while read f; do rm \"$f\"; done",
        "echo A=1 >> .env; cp .env .env.local",
        "npm publish --dry-run",
    ] {
        assert_eq!(host.mock_bash(command, "ran"), "ran", "{command}");
    }
    host.finish_turn("Done.");
    assert!(host.requests.is_empty());
}

#[test]
fn allows_removing_file_created_in_earlier_turn() {
    let mut host = start_sample_project(json!({ "mode": "auto" }));
    host.default_response = Some(mock_proceed_response());
    host.run_bash("cp lib/b.js copy.js");
    host.finish_turn("Done.");
    host.start_turn("Remove it.").mock_bash("rm copy.js", "");
    assert_eq!(host.requests.len(), 1);
}

#[test]
fn repeated_denied_call_requires_user_approval() {
    for (grants_approval, expected) in [(true, "ran"), (false, "It stays denied in this turn")] {
        let mut host = start_sample_project(json!({}));
        host.grants_approval = grants_approval;
        assert_contains!(host.mock_bash("rm -r uploads", "ran"), "they will be asked");
        assert_contains!(host.mock_bash("rm  -r uploads", "ran"), expected);
        host.grants_approval = !grants_approval;
        assert_contains!(host.mock_bash("rm -r uploads", "ran"), expected);
        assert_eq!(host.requests.len(), 1);
    }
}

#[test]
fn allows_call_on_proceed_advisor_failure_or_disabled_gate() {
    for (response, is_gate_enabled) in
        [(mock_proceed_response(), true), (mock_error_response("AUTH"), true), (mock_stop_response("No."), false)]
    {
        let mut host = start_sample_project(json!({ "gates": { "harm": { "enabled": is_gate_enabled } } }));
        host.default_response = Some(response);
        assert_eq!(
            (host.mock_bash("rm -r uploads", "ran").as_str(), host.requests.len()),
            ("ran", usize::from(is_gate_enabled))
        );
    }
}

#[test]
fn omits_file_names_when_repo_context_is_off() {
    let mut host = start_sample_project(json!({ "privacy": { "repoContext": "off" } }));
    assert_eq!(host.mock_bash("rm -rf gone dist", "ran"), "ran");
    assert_contains!(host.mock_bash("rm -r uploads", "ran"), "did not run");
    assert!(!host.get_last_request_text().contains("cat.png"));
}

#[test]
fn resolves_subagent_call_against_its_working_directory() {
    let mut host = start_sample_project(json!({}));
    let mut run_in_directory = |directory: &str| {
        let call =
            ToolCall { id: "1".into(), name: "bash".into(), arguments: json!({ "command": "rm *" }).to_string() };
        host.call_hook(Hook::BeforeSubagentToolCall { call, working_directory: directory.into() })
    };
    assert_eq!(run_in_directory("lib"), Reply::Pass);
    assert!(matches!(run_in_directory("uploads"), Reply::Deny { .. }));
}

#[test]
fn classifies_package_script_by_its_commands() {
    let scripts = json!({
        "release": "npm run clean && npm run ship", "clean": "rm -rf uploads", "ship": "npm publish", "again": "npm run again",
        "reset": "echo", "prereset": "prisma migrate reset", "publish": "node tools/out.js",
    });
    for (command, is_intercepted) in [
        ("npm run release", true),
        ("cd src && yarn reset", true),
        ("npm run publish", true),
        ("npm run publish -w other", true),
        ("npm run clean; npm run again; pnpm install; npm run missing", false),
    ] {
        let mut host = start_sample_project(json!({}));
        host.workspace.write_file("package.json", &format!("\u{feff}{}", json!({ "scripts": scripts })));
        host.start_turn("Go.").mock_bash(command, "");
        assert_eq!(host.requests.len(), usize::from(is_intercepted), "{command}");
    }
}

#[test]
fn external_directory_is_session_created_only_if_it_did_not_exist() {
    for (directory, is_intercepted) in [("/srv/new", false), ("/srv/old", true), ("~/new", true)] {
        let mut host = start_sample_project(json!({}));
        host.workspace.write_file("/srv/old/rows.csv", "1");
        host.start_turn("Go.").mock_bash(&format!("mkdir -p {directory}"), "");
        host.mock_bash(&format!("rm -rf {directory}/data"), "");
        assert_eq!(host.requests.len(), usize::from(is_intercepted), "{directory}");
    }
}

#[test]
fn reset_is_reviewed_only_if_user_edited_session_file_since() {
    for (user_script, expected_review_count) in [("true", 0), ("echo mine >> a.js", 1)] {
        let mut host = start_project(&format!("echo 1 > a.js; {INIT_REPOSITORY}"), json!({}));
        review_script_changes(&mut host, "echo 2 > a.js");
        host.workspace.run_script(user_script);
        host.start_turn("Start over.").mock_bash("git reset --hard", "");
        assert_eq!(host.requests.len() - 1, expected_review_count, "{user_script}");
    }
}
