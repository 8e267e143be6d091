//! Tests for the working model's tools: registration, arguments, results and budget.

use serde_json::json;

use crate::support::*;

const PRESET_PACKAGE: &str = "@deepseek-ai/dsh-agent-preset";

#[test]
fn result_lists_route_verdict_guidance_risks_and_id_in_order() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.responses.push_back(mock_revise_response("Step 1 skips the header.\nRisks:\n- Old files have none."));
    let result = host.start_turn("Parse it.").consult_advisor();
    let advice_id = &host.load_ledger().reviews[0].advice.id;
    assert_eq!(
        result,
        format!(
            "ADVISOR_REVIEW (p/big)\nVerdict: revise\nStep 1 skips the header.\nRisks:\n- Old files have none.\nadviceId: {advice_id}"
        )
    );
}

#[test]
fn invalid_arguments_return_error_without_request() {
    let mut host = MockHost::new_on_demand(json!({ "tools": ["consult_advisor", "ask_advisor", "advisor"] }));
    host.start_turn("Go.");
    for (tool, arguments, expected_error) in [
        ("consult_advisor", json!({ "purpose": "approach" }), "`question` is required"),
        ("consult_advisor", json!({ "purpose": "approach", "question": "  " }), "`question` is required"),
        ("consult_advisor", json!({ "purpose": "plan", "question": "x" }), r#"one of ["approach","debug","review"]"#),
        ("consult_advisor", json!({ "purpose": "debug", "qestion": "x" }), "Use `question`"),
        ("ask_advisor", json!({ "question": 7 }), "`question` must be a string"),
        ("ask_advisor", json!({ "files": "a.js" }), "a list of at most 10 paths"),
        ("ask_advisor", json!([1]), "not a JSON object"),
        ("advisor", json!({ "topic": "x" }), "no argument `topic`"),
    ] {
        assert_contains!(host.call_tool(tool, arguments, ""), expected_error, "Correct the call");
    }
    assert_eq!(host.requests, []);
}

#[test]
fn accepts_question_draft_or_no_arguments() {
    let mut host = MockHost::new_on_demand(json!({ "tools": ["ask_advisor", "advisor"] }));
    host.start_turn("Go.").call_tool("ask_advisor", json!({ "question": "Clear enough?", "draft": "Dear team" }), "");
    assert_contains!(host.get_last_request_text(), "§ Its draft: Dear team", "§ Its question: Clear enough?");
    for tool in ["ask_advisor", "advisor"] {
        assert_contains!(host.call_tool(tool, json!({}), ""), "Verdict: proceed");
        assert_contains!(host.get_last_request_text(), "Review the work so far.");
    }
}

#[test]
fn advice_with_redaction_placeholder_includes_warning() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.responses.push_back(mock_revise_response("Move [REDACTED:api-key:0a1b2c] out of the source."));
    assert_contains!(host.start_turn("Go.").consult_advisor(), "Never write it into a file");
}

#[test]
fn budget_counts_every_verdict_and_exempts_manual_review() {
    let mut host = MockHost::new_on_demand(json!({ "budget": { "maxPerTurn": 2, "maxPerSession": 3 } }));
    host.default_response = Some(mock_stop_response("Ask the user."));
    host.start_turn("One.").consult_advisor();
    host.consult_advisor();
    assert_contains!(host.consult_advisor(), "Advisor unavailable (BUDGET)", "budget.maxPerTurn");
    host.finish_turn("Done.");
    assert_contains!(host.start_turn("Two.").consult_advisor(), "Verdict: stop");
    assert_contains!(host.consult_advisor(), "(BUDGET)", "budget.maxPerSession");
    host.run_command("/advisor-manual");
    assert_contains!(host.run_command("/advisor log"), "Manual review");
    assert_eq!(host.requests.len(), 4);
}

#[test]
fn missing_route_uses_working_model_and_disables_automatic_reviews() {
    let mut host = MockHost::new(json!({ "provider": null, "model": null, "mode": "hard", "patrolMinSeconds": 0 }));
    host.start_turn("Go.").run_read_only_steps(14);
    assert_eq!((host.finish_turn("Done."), host.requests.len()), (None, 0));
    assert_contains!(host.start_turn("More.").consult_advisor(), "ADVISOR_REVIEW (p/cheap)");
    assert_contains!(host.run_command("/advisor"), "No advisor model is chosen", "/advisor use");
}

#[test]
fn tool_registration_depends_on_packages_preset_and_settings() {
    for (packages, preset, settings, expects_tools) in [
        (None, None, json!({}), true),
        (None, None, json!({ "defaultOn": false }), false),
        (None, None, json!({ "enabled": false }), false),
        (Some(PRESET_PACKAGE), Some("advisor"), json!({}), true),
        (Some(PRESET_PACKAGE), Some("standard"), json!({}), false),
        (Some(PRESET_PACKAGE), Some("standard"), json!({ "allPresets": true }), true),
        (Some("dsh-advisor-flow"), None, json!({}), false),
        (None, None, json!({ "disabledForModels": ["cheap"] }), false),
        (None, None, json!({ "disabledForModels": ["p/cheap@low"] }), false),
        (None, None, json!({ "disabledForModels": ["cheap@high", "q/cheap"] }), true),
    ] {
        let mut host = MockHost::default();
        host.packages = packages.into_iter().map(String::from).collect();
        host.preset = preset.map(String::from);
        let host = host.open_session(settings.clone());
        assert_eq!(
            (!host.registered_tools.is_empty(), !host.policy_prompt.is_empty()),
            (expects_tools, expects_tools),
            "{preset:?} {settings}"
        );
    }
}

#[test]
fn subagent_has_no_tools_or_reviews() {
    let mut host = MockHost::default();
    host.is_subagent = true;
    let mut host = host.open_session(json!({ "mode": "hard" }));
    host.start_turn("Go.").write_file("a", "b");
    assert_eq!((host.finish_turn("Done."), host.requests.len(), host.registered_tools.len()), (None, 0, 0));
}

#[test]
fn policy_prompt_reflects_settings() {
    let get_policy_prompt = |settings| MockHost::new(settings).policy_prompt;
    assert_contains!(
        get_policy_prompt(json!({})),
        "consult_advisor",
        "In plan mode",
        "failed twice",
        "do not ask for a final review"
    );
    assert_contains!(get_policy_prompt(json!({ "mode": "soft" })), "Before your final answer");
    let disabled_gate = json!({ "enabled": false });
    assert_not_contains!(
        get_policy_prompt(
            json!({ "gates": { "plan": disabled_gate, "failure": disabled_gate, "completion": disabled_gate } })
        ),
        "plan mode",
        "failed twice",
        "final"
    );
    assert_contains!(
        get_policy_prompt(json!({ "section": "Ask rarely.", "guidelines": ["Ask before any migration."] })),
        "Ask rarely.",
        "- Ask before any migration."
    );
}

#[test]
fn records_outcome_for_advice_id() {
    let mut host = MockHost::new_on_demand(json!({ "outcomeLogging": true }));
    let result = host.start_turn("Go.").consult_advisor();
    let create_outcome_arguments =
        |advice_id: &str| json!({ "adviceId": advice_id, "adoption": "not-followed", "validationStatus": "passed" });
    assert_contains!(
        host.call_tool("record_advisor_outcome", create_outcome_arguments("a9"), ""),
        "no advice with that adviceId"
    );
    assert_contains!(
        host.call_tool("record_advisor_outcome", create_outcome_arguments(result.rsplit(' ').next().unwrap()), ""),
        "Recorded"
    );
    assert_contains!(host.run_command("/advisor log"), "not-followed, passed");
}
