//! Tests for settings validation and the locale texts.

use dsh_advisor_rs::config::{Config, Settings, list_fields, normalize_config};
use dsh_advisor_rs::locale::Lang;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn empty_config_equals_explicit_defaults() {
    for raw_config in [json!(null), json!({}), json!(Config::default())] {
        let settings = Settings::from_json(&raw_config);
        assert_eq!((settings.get_issues(Lang::En), settings.config), (vec![], Config::default()));
    }
}

#[test]
fn normalizes_loosely_typed_settings() {
    let loose_config = json!({
        "maxTokens": " 4000", "timeoutMs": 6e4, "temperature": "0.5", "investigate": "No", "mode": "Hard", "failureMode": "BLOCK_SESSION",
        "gates": { "plan": false, "loop": "off" }, "gates.harm": false, "gates.loop.threshold": "4", "budget.maxPerSession": 5,
        "guidelines": "Ask, then act.", "tools": "advisor, Ask_Advisor", "fallbacks": "p/spare@Low",
        "privacy": { "repoContext": false, "extraPatterns": "a{1,3}" }, "privacy.toolPolicies.mcp.crm": "Exclude",
        "prices.p/v1.5": { "input": "2", "output": 8 },
    });
    let normalized_config = json!({
        "maxTokens": 4000, "timeoutMs": 60_000, "temperature": 0.5, "investigate": false, "mode": "hard", "failureMode": "block-session",
        "gates": { "plan": { "enabled": false }, "harm": { "enabled": false }, "loop": { "enabled": false, "threshold": 4 } },
        "budget": { "maxPerSession": 5 }, "guidelines": ["Ask, then act."], "tools": ["advisor", "ask_advisor"],
        "fallbacks": [{ "provider": "p", "model": "spare", "effort": "low" }],
        "privacy": { "repoContext": "off", "extraPatterns": ["a{1,3}"], "toolPolicies": { "mcp.crm": "exclude" } },
        "prices": { "p/v1.5": { "input": 2, "output": 8 } },
    });
    assert_eq!(
        (normalize_config(&loose_config), normalize_config(&normalized_config)),
        (normalized_config.clone(), normalized_config)
    );
    assert_eq!(Settings::from_json(&loose_config).get_issues(Lang::En), []);
}

#[test]
fn reports_each_issue_with_path_value_and_remedy() {
    for (raw_config, path, expected_message) in [
        (json!({ "patrolEveryStep": 4 }), "patrolEveryStep", "(its value is 4). Did you mean \"patrolEverySteps\"?"),
        (json!({ "gates": { "loop": { "treshold": 2 } } }), "gates.loop.treshold", "Did you mean \"threshold\"?"),
        (
            json!({ "mode": "hrad" }),
            "mode",
            "\"hrad\" is not valid. Use one of: auto, hard, soft. Did you mean \"hard\"?",
        ),
        (json!({ "timeoutMs": "60s" }), "timeoutMs", "Use a whole number from 100 to 3600000."),
        (json!({ "maxTokens": 1.5 }), "maxTokens", "whole number"),
        (json!({ "enabled": "maybe" }), "enabled", "Use true or false."),
        (json!({ "tools": ["advisr"] }), "tools.0", "Did you mean \"advisor\"?"),
        (json!({ "provider": "p" }), "model", "together"),
        (json!({ "fallbacks": [{ "provider": "p" }] }), "fallbacks.0.model", "required"),
        (json!({ "privacy": { "extraPatterns": ["ok", "("] } }), "privacy.extraPatterns.1", "unclosed group"),
        (
            json!({ "privacy": { "extraPatterns": ["(\\w{99}){999}"] } }),
            "privacy.extraPatterns.0",
            "exceeds size limit",
        ),
        (json!({ "budget": { "maxCost": 1 } }), "budget.maxCost", "needs a price"),
        (json!({ "prices": { "big": { "input": 1, "output": 1 } } }), "prices.big", "provider/model"),
        (json!({ "budget": { "maxPerTurn": 3 }, "budget.maxPerTurn": 4 }), "budget.maxPerTurn", "Keep one of the two."),
        (json!({ "budget.maxPerSesion": 4 }), "budget.maxPerSesion", "Did you mean \"maxPerSession\"?"),
        (json!({ "maxTokens": "4,000" }), "maxTokens", "whole number"),
        (json!({ "privacy": false }), "privacy", "Use keys with values."),
        (json!([1]), "config", "Use keys with values."),
    ] {
        let issues = Settings::from_json(&raw_config).get_issues(Lang::En);
        assert_eq!(issues.iter().map(|issue| &*issue.path).collect::<Vec<_>>(), [path]);
        assert_contains!(issues[0].message, expected_message);
    }
}

#[test]
fn invalid_setting_blocks_requests_until_fixed() {
    let api_key = generate_random_string(1, 32);
    let mut host = MockHost::new(json!({ "mode": "hard", "apiKey": format!("sk-{api_key}") }));
    let result = host.start_turn("Go.").consult_advisor();
    assert_contains!(result, "(BAD_SETTINGS)", "apiKey");
    assert_not_contains!(format!("{result}{:?}", host.warnings), api_key);
    assert_eq!((host.finish_turn("Done."), host.requests.len()), (None, 0));
    host.config.as_object_mut().unwrap().remove("apiKey");
    host.update_settings(json!({}));
    assert_contains!(host.start_turn("Again.").consult_advisor(), "Verdict: proceed");
}

#[test]
fn stricter_privacy_setting_applies_to_earlier_messages() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.start_turn("This is for Project Heron.").consult_advisor();
    host.update_settings(json!({ "privacy": { "extraPatterns": ["(?i)project (\\w+)"] } }));
    host.consult_advisor();
    assert_contains!(host.get_last_request_text(), "This is for [REDACTED:custom:");
}

#[test]
fn locales_have_same_keys_and_placeholders() {
    let list_keys_with_placeholders = |locale_json: &str| {
        let locale: Value = serde_json::from_str(locale_json).unwrap();
        let mut signatures = Vec::new();
        for (section, entries) in locale.as_object().unwrap() {
            for (key, text) in entries.as_object().unwrap() {
                let parts = text.as_str().unwrap().split('{').skip(1);
                let mut placeholders: Vec<_> = parts.filter_map(|part| Some(part.split_once('}')?.0)).collect();
                placeholders.sort();
                signatures.push(format!("{section}.{key} {placeholders:?}"));
            }
        }
        signatures
    };
    assert_eq!(
        list_keys_with_placeholders(include_str!("../../locale/en.json")),
        list_keys_with_placeholders(include_str!("../../locale/zh.json"))
    );
    for field in list_fields() {
        assert_ne!(Lang::Zh.get_text(&format!("ui.label.{}", field.path)), "");
    }
}

#[test]
fn troubleshooting_page_documents_every_error_code() {
    let locale: Value = serde_json::from_str(include_str!("../../locale/en.json")).unwrap();
    for code in locale["failure"].as_object().unwrap().keys().filter(|code| *code != "other") {
        assert_contains!(include_str!("../../docs/troubleshooting.md"), format!("`{code}`"));
    }
}
