//! Tests for the workspace changes in a review prompt, using real files and git.

use dsh_advisor_rs::types::TestGap;
use serde_json::json;

use crate::support::*;

#[test]
fn labels_each_change_type() {
    for setup_script in [INIT_REPOSITORY, "true"] {
        let file_setup_script = "seq 9 > emptied; echo a > gone; seq 3 > before.c; echo same > touched; echo 1 > back";
        let mut host = start_project(&format!("{file_setup_script}; {setup_script}"), json!({}));
        let prompt = review_script_changes(
            &mut host,
            r": > emptied; rm gone; mv before.c after.c; touch touched; echo 1 > back;
            printf 'a\0b' > image.png; seq 5000 | sed 's/^/row,/' > rows.csv; ln -s /etc/passwd link; echo lock > Cargo.lock;
            echo scratch > try.py; rm try.py",
        );
        assert_contains!(
            prompt,
            "§ Changed emptied (now empty; it had 9 lines)",
            "§ Removed gone (1 line, 2 bytes)",
            "§ Moved before.c → after.c",
            "§ New image.png (3 bytes; binary",
            "§ New rows.csv (5000 lines, 43893 bytes)\n```\nrow,1\n",
            "a symbolic link to /etc/passwd)\n",
            "§ New Cargo.lock (1 line, 5 bytes)\n```\nlock",
        );
        assert_not_contains!(prompt, "touched", "back", "root:", "try.py", "Removed before.c");
    }
}

#[test]
fn excludes_preexisting_changes_even_after_commit() {
    let setup_script = format!(
        "seq 100 > both.txt; echo a > theirs.txt; {INIT_REPOSITORY}; sed -i s/^5$/users/ both.txt; echo b > theirs.txt; echo c > draft"
    );
    let prompt = review_script_changes(
        &mut start_project(&setup_script, json!({})),
        "sed -i s/^90$/models/ both.txt; git add -A; git commit -qm all --amend",
    );
    assert_contains!(prompt, "§ Changed both.txt (+1 -1)", "-90\n+models");
    assert_contains!(prompt, "probably the user's: draft, theirs.txt");
    assert_not_contains!(prompt, "users", "§ Changed theirs", "§ New draft");
}

#[test]
fn reports_discarded_uncommitted_user_changes() {
    let setup_script = format!("echo old > a.txt; {INIT_REPOSITORY}; echo precious > a.txt; echo draft > b.txt");
    assert_contains!(
        review_script_changes(&mut start_project(&setup_script, json!({})), "git reset -q --hard; git clean -qf"),
        "-precious\n+old",
        "§ Removed b.txt"
    );
}

#[test]
fn ignores_line_endings_converted_by_git() {
    let setup_script =
        format!(r"printf 'a\r\nb\r\n' > a.txt; echo '* text eol=crlf' > .gitattributes; {INIT_REPOSITORY}");
    assert_contains!(
        review_script_changes(&mut start_project(&setup_script, json!({})), r"printf 'a\r\nc\r\n' > a.txt"),
        "(+1 -1)",
        " a\n-b\n+c"
    );
}

#[test]
fn withholds_ignored_and_secret_file_content_after_any_change() {
    for setup_script in [INIT_REPOSITORY, "true"] {
        let secret = generate_random_string(7, 20);
        let file_setup_script = format!(
            "printf 'local/\n.env\n' > .gitignore; mkdir local; echo PRIVATE > local/a; echo UPSTREAM={secret} > .env"
        );
        let script =
            "rm .gitignore; echo PRIVATE >> local/a; echo PRIVATE > local/b; cut -d= -f2 .env > copy.txt; rm .env;
            echo PRIVATE > server.key; mkdir node_modules; echo PRIVATE > node_modules/a.js";
        let prompt = review_script_changes(
            &mut start_project(&format!("{file_setup_script}; {setup_script}"), json!({})),
            script,
        );
        assert_contains!(
            prompt,
            "§ New copy.txt",
            "[REDACTED:",
            "server.key (1 line, 8 bytes; a secret file, withheld)"
        );
        assert_not_contains!(prompt, "PRIVATE", "local/a", "node_modules", secret);
    }
}

#[test]
fn excludes_hidden_files_outside_git_repository() {
    let prompt = review_script_changes(
        &mut start_project("mkdir .config", json!({})),
        "echo PRIVATE | tee .bash_history .config/hosts.yml > /dev/null; echo x > a",
    );
    assert_contains!(prompt, "§ New a ");
    assert_not_contains!(prompt, "PRIVATE");
}

#[test]
fn privacy_settings_restrict_reported_changes() {
    for (privacy, expected, unexpected) in [
        (json!({}), "+after", "theirs"),
        (json!({ "repoContext": "summary" }), "new theirs", "after"),
        (json!({ "repoContext": "full" }), "§ Git patch", "withheld"),
        (json!({ "repoContext": "off" }), "was not compared, by the user's settings", "a.txt"),
        (json!({ "files": "none" }), "§ Changed a.txt", "after\n"),
        (json!({ "toolPolicies": { "bash": "summary" } }), "§ Changed a.txt", "after\n"),
        (json!({ "repoContext": "full", "toolPolicies": { "bash": "exclude" } }), "§ Changed a.txt", "after\n"),
        (json!({ "toolPolicies": { "crm": "exclude" } }), "+after", "withheld"),
    ] {
        let mut host = start_project(
            &format!("echo before > a.txt; {INIT_REPOSITORY}; touch theirs"),
            json!({ "privacy": privacy }),
        );
        let prompt = review_script_changes(&mut host, "echo after > a.txt");
        assert_contains!(prompt, expected);
        assert_not_contains!(prompt, unexpected);
    }
}

#[test]
fn diff_context_omits_content_read_by_excluded_tool() {
    let mut host = start_project("true", json!({ "privacy": { "toolPolicies": { "read": "exclude" } } }));
    host.read_file("staff.md", "wages\nsecond\nthird\n");
    host.edit_file("staff.md", "third", "last");
    host.responses.push_back(mock_tool_call_response("read_file", json!({ "path": "staff.md" })));
    host.finish_turn("Done.");
    assert_contains!(host.get_last_request_text(), "+last", "a tool that the user's settings withhold");
    assert_not_contains!(host.get_last_request_text(), "wages");
}

#[test]
fn sends_deliverable_before_scratch_scripts() {
    let mut host = start_project("true", json!({}));
    let body: String = (0..900).map(|line| format!("export const step{line} = value => value + {line}\n")).collect();
    host.run_bash(&format!("cat > app.js <<'EOF'\n{body}EOF"));
    for script_index in 0..30 {
        host.run_bash(&format!(
            "cat > probe{script_index}.sh <<'EOF'\n{}EOF\nsh probe{script_index}.sh",
            format!("true {script_index} filler\n").repeat(200)
        ));
    }
    host.finish_turn("Done.");
    assert_contains!(get_request_text(&host.requests[0]), body);
    assert_contains!(host.get_last_request_text(), "§ New probe0.sh (200 lines, 2800 bytes)\n```\ntrue 0 filler");
}

#[test]
fn fits_many_changes_in_limit_and_lists_user_referenced_file_first() {
    for max_chars in [5_000, 20_000, 80_000] {
        let setup_script = format!("mkdir src; for n in $(seq 400); do seq 200 > src/m$n.js; done; {INIT_REPOSITORY}");
        let mut host = start_project(&setup_script, json!({ "maxTranscriptChars": max_chars }));
        host.queue_message("user", "Above all m99.js.");
        review_script_changes(&mut host, "sed -i 's/0$/zero/' src/*.js");
        let first_request = get_request_text(&host.requests[0]);
        assert_contains!(first_request, "§ Changed src/m99.js (+20 -20), and the same lines in 399 more files");
        assert!(host.requests.iter().all(|request| get_request_text(request).len() < max_chars));
    }
}

#[test]
fn patrol_includes_changes_made_by_script() {
    let mut host = start_project(
        "seq 100 > a.txt",
        json!({ "patrolEnabled": true, "patrolEverySteps": 2, "patrolMinSeconds": 0 }),
    );
    host.run_bash("sed -i s/^50$/half/ a.txt");
    host.run_read_only_steps(2);
    assert_contains!(host.get_last_request_text(), "routine look", " 47\n 48\n 49\n-50\n+half");
}

#[test]
fn test_run_is_stale_only_if_files_changed_afterwards() {
    for (script, expected) in [
        ("git commit -qam work", "§2 passed\n"),
        ("echo x > try.py; rm try.py", "§2 passed\n"),
        ("git checkout -q a.js", "§2 passed, before the changes to a.js\n"),
        ("echo 3 > a.js; git commit -qam work", "§2 passed, before the changes to a.js\n"),
    ] {
        let mut host = start_project(&format!("echo 1 > a.js; {INIT_REPOSITORY}"), json!({}));
        host.run_bash("echo 2 > a.js; echo b > b.js; git add b.js");
        host.mock_bash("npm test", "3 passed");
        assert_contains!(review_script_changes(&mut host, script), expected);
    }
}

#[test]
fn reports_missing_test_run_only_if_project_has_tests() {
    for (file_setup_script, expected_gap) in [
        ("touch lib/a.test.js", Some(TestGap::TestsNeverRun)),
        (r#"echo '{"scripts": {"test": "node check.js"}}' > package.json"#, Some(TestGap::TestsNeverRun)),
        (r#"echo '{"scripts": {"test": "echo Error: no test specified"}}' > package.json"#, None),
        ("touch lib/latest.js", None),
    ] {
        for setup_script in [INIT_REPOSITORY, "true"] {
            let mut host = start_project(&format!("mkdir lib; {file_setup_script}; {setup_script}"), json!({}));
            assert_eq!(review_script_changes(&mut host, "echo 1 > a.js").contains("has tests"), expected_gap.is_some());
            assert_eq!(host.get_history().turns[0].gap, expected_gap);
        }
    }
}

#[test]
fn reports_removed_assertion_but_not_moved_assertion() {
    let mut host = start_project("printf 'assert a\nb\nc\n' | tee gone.py > moved.py", json!({}));
    let prompt = review_script_changes(&mut host, "sed -i 1d gone.py moved.py; echo '  assert a' >> moved.py");
    assert_contains!(prompt, "Assertions changed or tests switched off: gone.py\n");
}

#[test]
fn includes_user_referenced_file_as_read_by_working_model() {
    let mut host =
        start_project("printf 'Rules\nRound half up.\n' | tee SPEC.md | sed s/up/down/ > other.md", json!({}));
    host.queue_message("user", "Follow SPEC.md.").run_bash("cat other.md");
    host.run_bash("cat SPEC.md");
    host.run_read_only_steps(8);
    let prompt = review_script_changes(&mut host, "echo x > a.js");
    assert_contains!(prompt, "§2 read SPEC.md, which the user named:\n```\nRules\nRound half up.");
    assert_not_contains!(prompt, "half down");
}

#[test]
fn reports_edit_inside_renamed_directory() {
    let setup_script = format!(
        "mkdir src; for n in $(seq 200); do seq $n 300 > src/f$n.js; done; echo 'assert(1)' > a.test.js; {INIT_REPOSITORY}"
    );
    let prompt = review_script_changes(
        &mut start_project(&setup_script, json!({})),
        "git mv src lib; sed -i s/^250$/bug/ lib/f99.js; rm a.test.js",
    );
    assert_contains!(
        prompt,
        "§ Changed src/f99.js → lib/f99.js (+1 -1)",
        "189 more files were only moved",
        "switched off: a.test.js"
    );
    assert!(prompt.len() < 2_000, "{prompt}");
}

#[test]
fn withholds_protected_file_after_rename_or_copy() {
    let setup_script = format!(
        "echo /private > .gitignore; mkdir private; echo WAGES > private/a.md; echo PIN=4711 > .env; {INIT_REPOSITORY}"
    );
    let mut host = start_project(&setup_script, json!({ "privacy": { "toolPolicies": { "read": "exclude" } } }));
    host.workspace.run_script("touch -t 200001010000 private/a.md");
    host.advance_time(1e12);
    host.read_file("staff.md", "CUSTOMERS and their addresses\n");
    host.responses.push_back(mock_tool_call_response("search_files", json!({ "pattern": "." })));
    let prompt = review_script_changes(
        &mut host,
        "mv private personal; cp .env saved.bak; mv staff.md c.md; echo x >> c.md; echo shown > d.md",
    );
    assert_contains!(prompt, "personal/a.md", "saved.bak", "c.md", "shown\n");
    assert_not_contains!(prompt, "WAGES", "4711", "CUSTOMERS");
}

#[test]
fn reports_line_endings_converted_by_working_model() {
    let setup_script = format!(r"printf 'a\r\nb\r\n' | tee run.sh > both.sh; {INIT_REPOSITORY}");
    let prompt = review_script_changes(
        &mut start_project(&setup_script, json!({})),
        r"printf 'a\nb\n' > run.sh; printf 'a\nc\n' > both.sh",
    );
    assert_contains!(prompt, "run.sh (no line differs; CRLF became LF)", "both.sh (+1 -1; CRLF became LF)");
}

#[test]
fn does_not_diff_file_with_git_filter() {
    let setup_script = "git init -q; git config filter.crypt.clean 'tr a-z b-za'; echo 'kept filter=crypt' > .gitattributes; echo plaintext > kept";
    let prompt = review_script_changes(
        &mut start_project(&format!("{setup_script}; {INIT_REPOSITORY}"), json!({})),
        "echo more >> kept; echo other > a.txt",
    );
    assert_contains!(prompt, "through a filter", "other\n");
    assert_not_contains!(prompt, "plaintext");
}

#[test]
fn annotates_changes_of_uncertain_authorship() {
    let setup_script = format!(
        "touch a; {INIT_REPOSITORY}; git switch -qc theirs; echo x > b; git add b; git commit -qm b; git switch -q -"
    );
    assert_contains!(
        review_script_changes(&mut start_project(&setup_script, json!({})), "git merge -q --no-ff -m merge theirs"),
        "§ New b",
        "a checkout, merge, pull, rebase or reset"
    );
    let mut host = start_project(&setup_script, json!({}));
    assert_not_contains!(
        review_script_changes(&mut host, "git switch -qc ours; echo y > a; git commit -qam a"),
        "Note:"
    );
    host.run_command("/advisor-manual");
    assert_contains!(host.get_last_request_text(), "the user may have made some");

    let setup_script = format!("mkdir sub; (cd sub; touch a; {INIT_REPOSITORY}); {INIT_REPOSITORY}");
    assert_contains!(
        review_script_changes(&mut start_project(&setup_script, json!({})), "echo x > sub/a"),
        "Unknown: changes in sub/"
    );
}
