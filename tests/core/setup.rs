//! Tests for editing a profile's patch file and for migrating the legacy plugins' settings.

use dsh_advisor_rs::cli::legacy_settings::{find_legacy_configs, migrate_settings};
use dsh_advisor_rs::locale::Lang;
use dsh_advisor_rs::profile::patch_file::{PatchError, PatchFile};
use dsh_advisor_rs::profile::yaml_parse::parse_yaml;
use serde_json::{Value, json};

use crate::support::assert_contains;

/// Returns the patch file `text` with the `model` setting set to `big`.
fn set_model(text: &str) -> Result<String, PatchError> {
    let mut patch = PatchFile::parse(text.into())?;
    patch.set_setting(&["model"], &json!("big"))?;
    Ok(patch.text().into())
}

#[test]
fn edit_preserves_all_other_bytes() {
    for (input, expected) in [
        ("", "- id: advisor\n  config:\n    model: big\n"),
        ("# mine", "# mine\n- id: advisor\n  config:\n    model: big\n"),
        ("# 注释\n[]\n", "# 注释\n- id: advisor\n  config:\n    model: big\n"),
        (
            "- id: x # why\n  disabled: !!js a.b\n# end\n",
            "- id: x # why\n  disabled: !!js a.b\n# end\n- id: advisor\n  config:\n    model: big\n",
        ),
        (
            "\u{feff}- id: x\r\n  k: 中文",
            "\u{feff}- id: x\r\n  k: 中文\r\n- id: advisor\r\n  config:\r\n    model: big",
        ),
        (
            "- id: advisor\n  config:\n      model: 'old' # note\n      mode: hard\n",
            "- id: advisor\n  config:\n      model: big # note\n      mode: hard\n",
        ),
        (
            "- id: advisor\n  config:\n    system: |\n      Be brief.\n\n- id: y\n",
            "- id: advisor\n  config:\n    system: |\n      Be brief.\n\n    model: big\n- id: y\n",
        ),
        ("- {id: advisor, config: {mode: hard}}", "- {id: advisor, config: {mode: hard, model: big}}"),
        ("- id: advisor\n  config:\n", "- id: advisor\n  config:\n    model: big\n"),
        ("- id: advisor\n  disabled: false\n", "- id: advisor\n  disabled: false\n  config:\n    model: big\n"),
        ("---\n  - id: x\n...\n", "---\n  - id: x\n  - id: advisor\n    config:\n      model: big\n...\n"),
        ("[{\"id\":\"x\"}]", "[{\"id\":\"x\"}, {id: advisor, config: {model: big}}]"),
        (
            "- &shared {mode: hard}\n- id: advisor\n  config: *shared\n",
            "- &shared {mode: hard}\n- id: advisor\n  config:\n    mode: hard\n    model: big\n",
        ),
    ] {
        assert_eq!(set_model(input).as_deref(), Ok(expected), "{input:?}");
    }
}

#[test]
fn remove_row_reverts_append_row() {
    for text in ["# mine\n[]\n", "- id: x # why\n# end\n", "- id: x\r\n", "[{id: x}]"] {
        let mut patch = PatchFile::parse(set_model(text).unwrap()).unwrap();
        patch.remove_row(|row| row["id"] == "advisor").unwrap();
        assert_eq!(patch.text(), text);
    }
}

#[test]
fn string_values_round_trip() {
    for model in ["no", "1.5", "a: b", "x #y", "!!js boom()", "第一\n\"二\"", "*a", ""] {
        let mut patch = PatchFile::parse("- id: advisor\r\n  config:\r\n    mode: hard\r\n".into()).unwrap();
        patch.set_setting(&["model"], &json!(model)).unwrap();
        assert_eq!(patch.list_configs(), [json!({ "mode": "hard", "model": model })]);
    }
}

#[test]
fn unsafe_edit_is_rejected_with_reason() {
    let nested_aliases: String =
        (1..12).map(|level| format!("- &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))).collect();
    for (text, expected_reason) in [
        ("- id: [x\n".to_owned(), "line"),
        ("key: value\n".into(), "not a list of rows"),
        ("- id: advisor\n  config: !!js load()\n".into(), "!!js expression"),
        ("- a\n---\n- b\n".into(), "a second document"),
        ("[".repeat(200), "nested more than 64 deep"),
        (format!("- &a0 x\n{nested_aliases}"), "too many values"),
    ] {
        assert_contains!(set_model(&text).unwrap_err().to_string(), expected_reason);
    }
}

struct ImportResult {
    /// An object that maps each dotted path to its value.
    imported: Value,
    /// One `label: reason` string per skipped setting.
    skipped: Vec<String>,
}

fn import_settings(text: &str) -> ImportResult {
    let migration = migrate_settings(&find_legacy_configs(&parse_yaml(text).unwrap()), &Value::Null, Lang::En);
    ImportResult {
        imported: migration.imported.into_iter().map(|setting| (setting.path, setting.value)).collect(),
        skipped: migration.skipped.iter().map(|setting| format!("{}: {}", setting.label, setting.reason)).collect(),
    }
}

#[test]
fn imports_advisor_mode_row_nested_in_preset() {
    let ImportResult { imported, skipped } = import_settings(include_str!("../fixtures/advisor-mode.yml"));
    assert_eq!(
        imported,
        json!({ "provider": "scripted", "model": "advisor", "maxTokens": 4000, "system": "Be brief.\n请用中文。\n" })
    );
    assert_contains!(skipped.concat(), "dsh-advisor-mode timeoutMs: It is a !!js expression");
}

#[test]
fn advisor_plugin_import_adds_tool_name_and_enables_all_presets() {
    let ImportResult { imported, skipped } = import_settings(include_str!("../fixtures/advisor-plugin.yml"));
    let tools = ["consult_advisor", "ask_advisor", "advisor"];
    assert_eq!(
        imported,
        json!({ "provider": "scripted", "model": "spare", "patrolEverySteps": 8, "allPresets": true, "tools": tools })
    );
    assert_contains!(skipped.concat(), "cardTheme: There is no such setting");
}

#[test]
fn advisor_flow_import_reads_nested_route_and_defaults_to_hard_mode() {
    let ImportResult { imported, skipped } = import_settings(include_str!("../fixtures/advisor-flow.yml"));
    let expected = json!({
        "provider": "scripted", "model": "advisor", "gates.loop.threshold": 4, "failureMode": "warn-and-continue",
        "privacy.repoContext": "off", "allPresets": true, "mode": "hard",
    });
    assert_eq!((imported, skipped), (expected, vec![]));
    assert_eq!(import_settings("advisor-flow: {mode: soft}").imported["mode"], "soft");
}

#[test]
fn import_skips_incomplete_route_and_cost_limit_without_price() {
    let ImportResult { imported, skipped } =
        import_settings("- id: advisor-mode\n  config: {model: big, budget: {maxCost: 2}, maxTokens: 500}");
    assert_eq!((imported, skipped.len()), (json!({ "maxTokens": 500 }), 2));
}

#[test]
fn import_normalizes_legacy_values() {
    let ImportResult { imported, skipped } =
        import_settings("advisor-mode: {maxTokens: '4000', gates.plan: false, mode: Soft, guidelines: Ask first}");
    let expected =
        json!({ "maxTokens": 4000, "gates.plan.enabled": false, "mode": "soft", "guidelines": ["Ask first"] });
    assert_eq!((imported, skipped), (expected, vec![]));
}
