//! Tests that every changed line of a text file reaches the advisor, whatever the file's type, encoding and size.

use dsh_advisor_rs::types::{Coverage, GapReason, Verdict};
use serde_json::json;

use crate::support::*;

fn get_coverage(host: &MockHost) -> Coverage {
    host.load_ledger().reviews.last().unwrap().coverage.clone().unwrap()
}

fn get_turn_verdict(host: &mut MockHost) -> Option<Verdict> {
    host.get_history().turns.last().unwrap().verdict
}

/// Returns a script that writes `file_count` files of 100 distinct lines, about 4 KB each.
fn build_generator_script(file_count: usize) -> String {
    format!(
        "for i in $(seq {file_count}); do seq -f \"export const limit_${{i}}_%g = clamp(low, high)\" 100 > m$i.js; done"
    )
}

#[test]
fn changed_text_is_diffed_for_every_type_and_encoding() {
    let gbk_line = r"printf '# \274\306\313\343\n' > a.py";
    for (setup, script, expected_texts) in [
        ("seq -f '\"key%g\": 1,' 4000 > en.json", "sed -i s/key77\\\"/other/ en.json", &["+\"other: 1,"][..]),
        ("seq 9000 > a.csv", "sed -i s/^77$/seventy/ a.csv", &["-77\n+seventy"]),
        ("seq 9000 > yarn.lock", "sed -i s/^77$/seventy/ yarn.lock", &["-77\n+seventy"]),
        ("echo 1 > '$id.tsx'", "echo 404 > '$id.tsx'", &["-1\n+404"]),
        ("mkdir .github; echo 1 > .github/ci.yml", "echo 404 > .github/ci.yml", &["-1\n+404"]),
        (r"printf '\377\376a\0\n\0' > a.ps1", r"printf '\377\376b\0\n\0' > a.ps1", &["UTF-16LE", "-a\n+b"]),
        ("echo a > a.js", r"printf '\357\273\277a\n' > a.js", &["was UTF-8 and is now UTF-8 with a BOM"]),
        ("echo a > a.sh", r"printf 'b\r\n' > a.sh", &["LF became CRLF", "-a\n+b"]),
        (r"printf 'a long first line\0\n' > a.py", "echo 'x = 1' >> a.py", &["+x = 1"]),
        (gbk_line, "echo 'x = 1' >> a.py", &["not valid UTF-8", "+x = 1"]),
        (gbk_line, r"printf '# \357\277\275\357\277\275\n' > a.py", &["2 characters lost to U+FFFD"]),
    ] {
        for repository_script in [INIT_REPOSITORY, "true"] {
            let mut host = start_project(&format!("{setup}; {repository_script}"), json!({}));
            let request = review_script_changes(&mut host, script);
            for expected_text in expected_texts {
                assert_contains!(request, expected_text);
            }
            assert!(request.len() < 8_000, "{script}: {} bytes", request.len());
            assert_eq!(get_turn_verdict(&mut host), Some(Verdict::Proceed), "{script}");
        }
    }
}

#[test]
fn change_in_undecodable_bytes_prevents_approval() {
    let mut host = start_project(r"printf '# \274\376\n' > a.py", json!({}));
    review_script_changes(&mut host, r"printf '# \275\376\n' > a.py");
    assert_eq!(get_coverage(&host).gaps[0].reason, GapReason::Undecodable);
    assert_eq!(get_turn_verdict(&mut host), None);
}

#[test]
fn files_that_git_status_skips_are_compared() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let mut host =
            start_project(&format!("echo 1 > a.py; {INIT_REPOSITORY}; git update-index {flag} a.py"), json!({}));
        assert_contains!(review_script_changes(&mut host, "echo 404 > a.py"), "-1\n+404");
    }
}

#[test]
fn notebook_is_diffed_by_cell_without_outputs() {
    let output = json!({ "output_type": "display_data", "data": { "image/png": "iVBORw0K".repeat(200_000) } });
    let cell = json!({ "cell_type": "code", "source": ["total = price.sum()\n", "plot(total)"], "outputs": [output] });
    let mut host = start_project("true", json!({}));
    host.workspace.write_file("sales.ipynb", &json!({ "cells": [cell], "metadata": {} }).to_string());
    let request = review_script_changes(&mut host, "sed -i s/price.sum/price.mean/ sales.ipynb");
    assert_contains!(request, "-total = price.sum()\n+total = price.mean()\n plot(total)");
    assert_not_contains!(request, "iVBORw0K");
}

#[test]
fn repeated_change_is_stated_once_with_its_files() {
    let mut host = start_project(&build_generator_script(200), json!({}));
    let request = review_script_changes(&mut host, "sed -i '1i // MIT licence' *.js; sed -i s/low,/404,/ m99.js");
    assert_eq!(request.matches("+// MIT licence").count(), 2);
    assert_contains!(request, "the same lines in 198 more files", "m200.js", "clamp(404, high)");
    assert_eq!((get_coverage(&host).part_count, get_coverage(&host).gap_count), (1, 0));
}

#[test]
fn large_change_is_sent_in_parts_and_strictest_verdict_stands() {
    let mut host = start_project("true", json!({}));
    host.responses = [mock_proceed_response(), mock_revise_response("Part fault."), mock_error_response("AUTH")].into();
    let script = format!("{}; seq -f 'row %g of one long file' 5000 > rows.txt", build_generator_script(45));
    host.call_tool_with_effect("bash", json!({ "command": "./tool" }), |workspace| workspace.run_script(&script));
    assert_contains!(host.finish_turn("Done.").unwrap(), "Verdict: revise", "Part fault.");
    let requests: Vec<String> = host.requests.iter().map(get_request_text).collect();
    for request in &requests {
        assert!(request.len() <= 80_000, "{} bytes", request.len());
        assert_contains!(request, "Make the change.", "All changed files: m1.js", "rows.txt");
    }
    let sent_lines: std::collections::HashSet<&str> = requests.iter().flat_map(|request| request.lines()).collect();
    assert!(host.workspace.run_script("cat *").lines().all(|line| sent_lines.contains(line)));
    host.finish_turn("Done again.");
    assert_eq!(get_turn_verdict(&mut host), Some(Verdict::Proceed));
}

#[test]
fn failed_part_prevents_approval() {
    let mut host = start_project("true", json!({}));
    host.responses = [mock_proceed_response(), mock_error_response("AUTH")].into();
    review_script_changes(&mut host, &build_generator_script(45));
    assert_eq!(get_turn_verdict(&mut host), None);
}

#[test]
fn changes_that_smaller_fallback_omits_get_further_requests() {
    let mut host = start_project("true", json!({ "fallbacks": [{ "provider": "p", "model": "small" }] }));
    host.responses.push_back(mock_error_response("AUTH"));
    review_script_changes(&mut host, &build_generator_script(14));
    let answered_text: String = host.requests[1..].iter().map(get_request_text).collect();
    assert!(host.workspace.run_script("cat *").lines().all(|line| answered_text.contains(line)));
    assert_eq!((get_coverage(&host).part_count, get_turn_verdict(&mut host)), (2, Some(Verdict::Proceed)));
}

#[test]
fn change_over_limit_costs_one_request_and_is_not_approved() {
    let mut host = start_project("true", json!({}));
    review_script_changes(&mut host, &build_generator_script(300));
    assert_eq!((host.requests.len(), get_turn_verdict(&mut host)), (1, None));
    assert!(get_coverage(&host).gap_count > 250);
    assert_contains!(host.get_history().turns[0].unreviewed_reason.clone().unwrap(), "more than eight requests");
}

#[test]
fn binary_and_large_generated_files_are_reported_as_named_only() {
    let mut host = start_project("true", json!({}));
    review_script_changes(&mut host, r"printf 'a\0b' > logo.png; seq 9000 > yarn.lock");
    assert_eq!(get_coverage(&host).named_only_paths, ["logo.png", "yarn.lock"]);
    assert_contains!(host.get_history().turns[0].named_only_files.clone().unwrap(), "logo.png, yarn.lock");
}
