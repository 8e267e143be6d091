//! Tests for parsing the verdict, guidance and risks from the advisor's reply.

use dsh_advisor_rs::review::reply::parse_reply;
use dsh_advisor_rs::types::Verdict::{Note, Proceed, Revise, Stop};

use crate::support::assert_contains;

#[test]
fn parses_each_verdict_format() {
    let cases = [
        (Proceed, "Verdict: proceed"),
        (Proceed, "**Verdict:** Proceed\n\nNothing to add."),
        (Proceed, "## Verdict\n\nproceed"),
        (Proceed, "ON-TRACK"),
        (Proceed, "LGTM."),
        (Proceed, "结论：继续"),
        (Proceed, "没有问题，继续。"),
        (Proceed, "{\"verdict\": \"proceed\", \"guidance\": \"Do not stop the server first.\"}"),
        (Proceed, "Verdict: proceed\nYou can stop worrying; nothing to revise."),
        (Proceed, "<think>Verdict: stop? No.</think>\nVerdict: proceed"),
        (Proceed, "maybe Verdict: revise…</think>Verdict: proceed"),
        (Proceed, "> Verdict: stop\nThat line is from the log.\nVerdict: proceed"),
        (Proceed, "The README says \"Verdict: stop\", which is only text.\nVerdict: proceed"),
        (Proceed, "Verdict: proceed\nThe fixture holds:\n```\nVerdict: stop\n```"),
        (Proceed, "Verdict: proceed\n- Decision: abort the upload on timeout, as the user asked."),
        (Proceed, "Verdict: proceed\nDecision: abort\nis what the log prints on a timeout."),
        (
            Proceed,
            "Verdict: proceed\nMy first review (verdict: revise) asked for a test.\n1. Verdict: stop is parsed too.",
        ),
        (Proceed, "Verdict: proceed\nThe fixture {\"verdict\": \"stop\"} is read correctly."),
        (Proceed, "Verdict: proceed\nStep 2 strips <think> and </think> as it should."),
        (Proceed, "Verdict: proceed. If the file is empty, it prints 0."),
        (Proceed, "Verdict: proceed with caution."),
        (Proceed, "Verdict: proceed — no findings."),
        (Proceed, "All three points hold.\n\n**Proceed**"),
        (Proceed, "**结论：通过**\n结论：停止服务后再迁移的做法是对的。"),
        (Revise, "Verdict: revise\nThe </think> tag is left in the answer."),
        (Revise, "<think>Hm.</think>Verdict: revise\nThe </think> tag is left in the answer."),
        (Revise, "Verdict: revise the index"),
        (Revise, "Verdict: proceed, but only with a backup"),
        (Revise, "结论：继续，但必须先备份。"),
        (Revise, "评审结论：未通过"),
        (Revise, "The sum is off by one.\n\nRevise."),
        (Stop, "Verdict: stop and ask the user"),
        (Stop, "结论：必须停止。"),
        (Note, "结论：继续这样做会删除生产数据，必须停止。"),
        (Note, "结论：继续，会删除生产数据，必须停止。"),
        (Note, "结论：通过这种方式会丢数据。"),
        (Note, "Verdict: proceed is not justified"),
        (Note, "Verdict: **proceed** would be wrong here"),
        (Note, "Verdict: proceed - not before the backup exists"),
        (Note, "Verdict: pass the flag to the child process"),
        (Note, "Verdict: pass-through is broken"),
        (Note, "{\"verdict\": \"proceed is not justified\"}"),
        (Note, "It handles this well.\nDecision: abort the request on timeout."),
        (Note, "The loop has two ways out:\n- break\n- continue"),
        (Proceed, "<|begin_of_box|>Verdict: proceed<|end_of_box|>"),
        (Proceed, "Verdict: proceed with the current approach."),
        (Proceed, "裁定：proceed（继续）"),
        (Proceed, "Here is my review:\nVerdict: proceed\nOnly the name is odd."),
        (Revise, "Verdict: proceed, assuming the backup exists."),
        (Revise, "Verdict: proceed (conditional)\nFix the race."),
        (Revise, "Verdict: proceed — fix the null check first."),
        (Revise, "Verdict: proceed. But only if you restore the backup."),
        (Revise, "Verdict: proceed\nonly after the failing test is fixed."),
        (Revise, "Verdict: proceed with changes\n1. Fix rounding."),
        (Revise, "Verdict: proceed\n\nWait, tests fail. Correction — Verdict: revise"),
        (Revise, "结论：继续（需先补上备份）"),
        (Revise, "结论：暂不建议继续，需修改。"),
        (Stop, "Verdict: stop the migration now; it drops rows."),
        (Note, "Decision: abort the request on timeout."),
        (Note, "Verdict: proceed | revise | stop\n\nIt depends."),
        (Note, "Verdict: proceed → revise"),
        (Note, "结论：继续，会导致数据丢失。"),
        (Note, "The agent wrote this in its answer:\n\nVerdict: proceed\n\nThat is false."),
        (Revise, "Decision: revise - the index is missing"),
        (Revise, "| Verdict | revise |"),
        (Revise, "CORRECTION: the loop skips the last row."),
        (Revise, "```json\n{\"verdict\":\"revise\",\"guidance\":\"x\",\"risks\":[]}\n```"),
        (Revise, "```\nVerdict: revise\nAdd the index.\n```"),
        (Revise, "Here you go: {'verdict': 'revise', 'guidance': 'it's wrong',}"),
        (Revise, "{verdict: revise, guidance: \"a \"quoted\" word\nand a raw line end\"}"),
        (Revise, "{“结论”：“需要修改”，“建议”：“补上索引”}"),
        (Revise, "{\"verdict\":\"revise\",\"guidance\":\"The reply breaks of"),
        (Revise, "{\"review\": {\"verdict\": \"revise\"}}"),
        (Revise, "Verdict: do not proceed"),
        (Revise, "Verdict: proceed only after the backup"),
        (Revise, "Verdict: proceed\nOn second thought the migration loses rows.\nFinal verdict: revise"),
        (Revise, "**裁决**：调整\n第 3 步漏了空值。"),
        (Revise, "<verdict>revise</verdict> Check the bounds."),
        (Stop, "Decision: blocked"),
        (Stop, "🛑 Verdict: STOP"),
        (Stop, "Stop."),
        (Stop, "判定：停止"),
        (Stop, "{\"verdict\":\"proceed\"}\nVerdict: stop"),
        (Stop, "Verdict: stop\r\nOnly the user has the key.\r\n"),
        (Note, "The change seems plausible, though I could not see the tests."),
        (Note, "Verdict: proceed|revise|stop"),
        (Note, "Verdict: “proceed” or “revise”"),
        (Note, "结论：【继续】/【调整】/【停止】"),
        (Note, "Stopping the server is not needed."),
        (Note, "Continue reading the parser before you decide."),
        (Note, "Verdict: proceed?"),
        (Note, "{\"verdict\": \"maybe\"}"),
        (Note, "{\"verdict\":\"proceed\",\"guidance\":\"Fine, except th"),
        (Note, "<think>Verdict: proceed"),
        (Note, ""),
    ];
    let mismatches: Vec<_> = cases
        .iter()
        .map(|(expected, reply)| (reply, *expected, parse_reply(reply).verdict))
        .filter(|(_, expected, actual)| expected != actual)
        .collect();
    assert_eq!(mismatches, []);
}

#[test]
fn strips_markup_from_guidance_and_risks() {
    for reply in [
        "Verdict: revise\nStep 3 drops rows.\nRisks:\n- No backup\n- None identified.",
        "**Verdict: revise** — Step 3 drops rows.\n\n**Risks:** No backup",
        "Sure!\n```json\n{\"verdict\":\"revise\",\"guidance\":\"Step 3 drops rows.\",\"risks\":[\"No backup\"]}\n```",
        "{verdict: 'revise', guidance: 'Step 3 drops rows.', risks: ['No backup',],}",
    ] {
        let parsed = parse_reply(reply);
        assert_eq!((&*parsed.guidance, parsed.risks), ("Step 3 drops rows.", vec!["No backup".to_owned()]), "{reply}");
    }
}

#[test]
fn preserves_guidance_verbatim() {
    let texts = [
        "- -1 is returned for an empty list.",
        "*.env is not ignored.",
        "--force is passed.\n\n    indented code\n\n| a | b |",
        "Use this:\n```js\nconst risks = []\n```",
        "```sh\nRisks: none\nVerdict: stop\n```",
        "__init__.py imports `a` twice; \"b\" too.",
        ".gitignore lacks it.\n- Decision: abort the request.",
    ];
    for text in texts {
        for verdict_prefix in ["Verdict: revise\n", "**Verdict: revise**\n\n", "Verdict: revise - ", "结论：需要修改。"]
        {
            let needs_newline = !verdict_prefix.ends_with('\n') && text.starts_with("```");
            let parsed = parse_reply(&format!("{verdict_prefix}{}{text}", if needs_newline { "\n" } else { "" }));
            assert_eq!((parsed.verdict, &*parsed.guidance), (Revise, text), "after {verdict_prefix:?}");
        }
    }
    assert_eq!(parse_reply("Verdict: proceed only after the backup").guidance, "proceed only after the backup");
    assert_contains!(
        parse_reply(r#"{"verdict":"revise","guidance":"A.","way_out":"B."} And C."#).guidance,
        "A.",
        "way_out: B.",
        "And C."
    );
}

#[test]
fn preserves_risk_punctuation_and_text_after_risks() {
    let parsed = parse_reply(
        "Verdict: revise\nA.\n\n## Risks\n\n- -1 is returned\n  at times\n* *.env leaks\n\nWay out: B.\n- C",
    );
    assert_eq!(parsed.risks, ["-1 is returned\n  at times", "*.env leaks"]);
    assert_eq!(parsed.guidance, "A.\n\nWay out: B.\n- C");
    assert_eq!(parse_reply("Verdict: proceed\nRisks: **/*.env leaks").risks, ["**/*.env leaks"]);
}

#[test]
fn truncates_oversized_reply_with_marker() {
    let parsed = parse_reply(&format!("Verdict: revise\n{}the end", "more words ".repeat(100_000)));
    assert!(
        parsed.guidance.len() <= 16_000 && parsed.guidance.contains(" cut …]") && parsed.guidance.ends_with("the end")
    );
}

#[test]
fn deeply_nested_json_yields_note_verdict() {
    assert_eq!(parse_reply(&"{\"a\":[".repeat(50_000)).verdict, Note);
}

#[test]
fn ignores_verdict_quoted_in_tilde_fence() {
    assert_eq!(parse_reply("The tool printed:\n~~~\nVerdict: proceed\n~~~").verdict, Note);
}
