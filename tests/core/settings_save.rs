//! Tests for saving the settings card's edits to the profile's patch file.

use dsh_advisor_rs::config::{Config, Settings, list_fields, normalize_config};
use dsh_advisor_rs::locale::Lang;
use dsh_advisor_rs::profile::patch_file::PatchFile;
use dsh_advisor_rs::profile::save::{Change, ChangeTarget, SaveRequest, SaveResponse, save_settings};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const PATCH_TEXT: &str = "# mine
- id: advisor
  config:
    # the strong one
    provider: p # ours
    model: big
    budget.maxPerSession: 5 # for now
    gates:
      loop: false
    privacy:
      # customers
      extraPatterns:
        - 'one' # first
        # about the second
        - two
        - three # third
    section: |
      Ask early.
    timeoutMs: !!js 60000
# end
";

/// Returns the active config that the host would load from the patch file `text`.
fn load_active_config(text: &str) -> Value {
    evaluate_expressions(&PatchFile::parse(text.into()).unwrap().get_config())
}

/// Mocks the host's evaluation of `!!js` values. In these tests, an expression is the JSON text of its result.
fn evaluate_expressions(value: &Value) -> Value {
    match value {
        Value::Object(entries) => match value["__jsExpr"].as_str() {
            Some(source) => serde_json::from_str(source).unwrap(),
            None => entries.iter().map(|(key, value)| (key, evaluate_expressions(value))).collect(),
        },
        Value::Array(items) => items.iter().map(evaluate_expressions).collect(),
        other => other.clone(),
    }
}

/// Saves `edits` to the patch file `text`. Each edit is a space-separated key path and a target, and starts from the
/// value in `text`.
fn save_edits(text: &str, edits: &[(&str, ChangeTarget)]) -> SaveResponse {
    let create_edit = |(path, target): &(&str, ChangeTarget)| {
        let json_pointer = format!("/{}", path.replace('/', "~1").replace(' ', "/"));
        let original_value = normalize_config(&load_active_config(text)).pointer(&json_pointer).cloned();
        vec![Change {
            keys: path.split(' ').map(String::from).collect(),
            to: target.clone(),
            original_value: original_value.unwrap_or_default(),
        }]
    };
    save_settings(&SaveRequest {
        text: text.into(),
        active_config: load_active_config(text),
        edits: edits.iter().map(create_edit).collect(),
        lang: Lang::En,
    })
    .unwrap()
}

fn to_value_target(value: Value) -> ChangeTarget {
    ChangeTarget::Value(value)
}

#[test]
fn save_modifies_only_changed_values() {
    for (path, value, old_text, new_text) in [
        ("provider", json!("q"), "provider: p #", "provider: q #"),
        ("budget maxPerSession", json!("7"), "Session: 5", "Session: 7"),
        ("gates loop threshold", json!(4), "loop: false", "loop:\n        enabled: false\n        threshold: 4"),
        ("privacy extraPatterns", json!("one\ntwo\n\nthree\nfour\n"), "# third\n", "# third\n        - four\n"),
        ("privacy extraPatterns", json!("one\nthree"), "        - two\n", ""),
        ("privacy extraPatterns", json!("one\ntwo\nsix"), "three", "six"),
        ("section", json!(" "), "    section: |\n      Ask early.\n", ""),
        ("mode", json!(null), "", ""),
    ] {
        for newline in ["\n", "\r\n"] {
            let result = save_edits(&PATCH_TEXT.replace('\n', newline), &[(path, to_value_target(value.clone()))]);
            assert_eq!(
                (result.text, result.edit_errors),
                (PATCH_TEXT.replace(old_text, new_text).replace('\n', newline), vec![None]),
                "{path}"
            );
        }
    }
}

#[test]
fn invalid_edit_does_not_block_others_and_succeeds_with_its_dependency() {
    let cost_limit_edit = ("budget maxCost", to_value_target(json!("2")));
    let result = save_edits(
        PATCH_TEXT,
        &[
            cost_limit_edit.clone(),
            ("prices p/big", to_value_target(json!({}))),
            ("privacy toolPolicies bash", to_value_target(json!("exclude"))),
        ],
    );
    assert_contains!(result.edit_errors[0].as_ref().unwrap().message, "needs a price");
    assert_contains!(result.edit_errors[1].as_ref().unwrap().message, "input: This is required");
    assert_contains!(result.text, "bash: exclude");
    assert_not_contains!(result.text, "maxCost", "prices");
    let result = save_edits(
        PATCH_TEXT,
        &[cost_limit_edit, ("prices p/big", to_value_target(json!({ "input": "1", "output": "2.5" })))],
    );
    assert_eq!(result.edit_errors, [None, None]);
    assert_contains!(result.text, "maxCost: 2\n", "output: 2.5\n");
}

#[test]
fn renaming_misspelled_key_preserves_value() {
    let rename_edits = [("privacy extraPattern", ChangeTarget::Name("extraPatterns".into()))];
    assert_eq!(save_edits(&PATCH_TEXT.replace("extraPatterns", "extraPattern"), &rename_edits).text, PATCH_TEXT);
    let merged_text =
        save_edits(&PATCH_TEXT.replace("      # customers\n", "      extraPattern: [zero, one]\n"), &rename_edits).text;
    assert_eq!(
        load_active_config(&merged_text)["privacy"],
        json!({ "extraPatterns": ["one", "two", "three", "zero"] })
    );
    let collision_result = save_edits(
        &PATCH_TEXT.replace("    model: big\n", "    model: big\n    modle: other\n"),
        &[("modle", ChangeTarget::Name("model".into()))],
    );
    assert_contains!(collision_result.edit_errors[0].as_ref().unwrap().message, "in use");
}

fn build_patch_text(config: &str) -> String {
    format!("- id: advisor\n  config:\n    {}\n", config.replace('\n', "\n    "))
}

#[test]
fn unwritable_edit_is_rejected_without_affecting_others() {
    for (config, path, value, expected_reason) in [
        (r#"privacy: !!js '{"files": "none"}'"#, "privacy repoContext", json!("summary"), "config.privacy is computed"),
        (r#"privacy: !!js '{"files": "none"}'"#, "privacy files", json!(null), "config.privacy is computed"),
        (r#"guidelines: !!js '["a"]'"#, "guidelines", json!("a\nb"), "config.guidelines is computed"),
        (r#"instructions: !!js '"Mind."'"#, "instructions", json!("Mind. More."), "config.instructions is computed"),
        ("maxTokens: &n 4000\ntimeoutMs: *n", "maxTokens", json!("5000"), "through an anchor"),
    ] {
        let text = build_patch_text(config);
        let result = save_edits(&text, &[(path, to_value_target(value)), ("enabled", to_value_target(json!(false)))]);
        assert_contains!(result.edit_errors[0].as_ref().unwrap().message, expected_reason);
        assert_eq!((result.text, &result.edit_errors[1]), (text + "    enabled: false\n", &None));
    }
    let mut patch = PatchFile::parse(build_patch_text("budget: !!js limits()")).unwrap();
    assert_contains!(
        patch.set_setting(&["budget", "maxPerTurn"], &json!(3)).unwrap_err().to_string(),
        "config.budget is a !!js expression"
    );
}

#[test]
fn expression_result_is_never_written_to_file() {
    let list_yaml = build_patch_text("guidelines:\n  - !!js '\"Heron\"'\n  - one\n  - !!js '\"\"'");
    let text_after_insert = save_edits(&list_yaml, &[("guidelines", to_value_target(json!("zero\nHeron\none")))]).text;
    assert_eq!(text_after_insert, list_yaml.replace("guidelines:\n", "guidelines:\n      - zero\n"));
    let misspelled_yaml = list_yaml.replace("guidelines", "guideline");
    assert_eq!(save_edits(&misspelled_yaml, &[("guideline", ChangeTarget::Name("guidelines".into()))]).text, list_yaml);
    let merge_result = save_edits(
        &(misspelled_yaml + "    guidelines: [two]\n"),
        &[("guideline", ChangeTarget::Name("guidelines".into()))],
    );
    assert_contains!(merge_result.edit_errors[0].as_ref().unwrap().message, "config.guideline is computed");
}

#[test]
fn preserves_comments_after_item_reordering_and_value_removal() {
    let list_yaml = "guidelines:\n  # from the audit\n  - a # A\n  - 'b' # B\nmode: soft";
    for (config, path, value, expected) in [
        (list_yaml, "guidelines", json!("b\na"), "guidelines:\n  # from the audit\n  - b # B\n  - a # A\nmode: soft"),
        (list_yaml, "guidelines", json!(""), "# from the audit\n# - a # A\n# - 'b' # B\nguidelines: []\nmode: soft"),
        ("mode: soft\nmaxTokens: 4000 # agreed", "maxTokens", json!(""), "mode: soft\n# maxTokens: 4000 # agreed"),
        ("mode: soft\nsection: |\n  # Heading\n  Text", "section", json!(""), "mode: soft"),
    ] {
        for newline in ["\n", "\r\n"] {
            let result =
                save_edits(&build_patch_text(config).replace('\n', newline), &[(path, to_value_target(value.clone()))]);
            assert_eq!(result.text, build_patch_text(expected).replace('\n', newline), "{:?}", result.edit_errors);
        }
    }
}

#[test]
fn edits_are_rejected_when_row_id_is_misspelled() {
    for id in ["Advisor", "advisor.", "ａｄｖｉｓｏｒ", "dsh-advisor-rs"] {
        let text = PATCH_TEXT.replace("id: advisor", &format!("id: {id}"));
        assert_contains!(
            PatchFile::parse(text.clone()).unwrap().set_setting(&["model"], &json!("m")).unwrap_err().to_string(),
            id,
            "not in force"
        );
        let request = SaveRequest { text, active_config: Value::Null, edits: vec![], lang: Lang::En };
        assert_contains!(save_settings(&request).unwrap_err().to_string(), id, "not in force");
    }
    let legacy_text = PATCH_TEXT.replace("id: advisor", "id: advisor-flow");
    assert_eq!(save_edits(&legacy_text, &[("mode", to_value_target(json!("hard")))]).edit_errors, [None]);
}

#[test]
fn concurrent_modification_is_reported_as_conflict() {
    let edits = vec![vec![Change {
        keys: vec!["model".into()],
        to: to_value_target(json!("mine")),
        original_value: json!("older"),
    }]];
    let result = save_settings(&SaveRequest {
        text: PATCH_TEXT.into(),
        active_config: load_active_config(PATCH_TEXT),
        edits,
        lang: Lang::En,
    })
    .unwrap();
    assert_eq!((&*result.text, result.edit_errors[0].as_ref().unwrap().is_conflict), (PATCH_TEXT, true));
}

/// Returns a valid value for the setting at `path`, selected by `seed`. Returns `null` if `seed` is 0.
fn generate_setting_value(path: &str, seed: usize) -> Value {
    let field = list_fields().into_iter().find(|field| field.path == path).unwrap();
    let sample_strings = ["a: b", "two", "# no comment", "一\n二", "[x]"];
    match (json!(Config::default()).pointer(&format!("/{}", path.replace('.', "/"))).unwrap(), &field.choices[..]) {
        _ if seed == 0 => Value::Null,
        (Value::Bool(_), _) => json!(seed.is_multiple_of(2)),
        (Value::Object(_), []) => json!({ "p/big": { "input": seed, "output": 1 } }),
        (Value::Object(_), choices) => json!({ sample_strings[seed % 5]: choices[seed % 3] }),
        (Value::Array(_), []) if path == "fallbacks" => {
            json!(vec![json!({ "provider": "p", "model": sample_strings[seed % 5] }); seed % 3])
        }
        (Value::Array(_), []) => json!(sample_strings.iter().cycle().skip(seed).take(seed % 4).collect::<Vec<_>>()),
        (Value::Array(_), choices) => json!(choices[seed % 3..]),
        (_, []) => field.min.map_or(json!(sample_strings[seed % 5]), |min| json!(min as usize + seed % 2)),
        (_, choices) => json!(choices[seed % choices.len()]),
    }
}

proptest! {
    #![proptest_config(create_proptest_config(150))]

    #[test]
    fn any_sequence_of_valid_edits_is_saved(
        template_index in 0..4_usize,
        edits in prop::collection::vec((0..99_usize, 0..9_usize), 1..14),
    ) {
        let flow_style_text = r#"[{"id":"advisor","config":{"provider":"p","model":"big","tools":["advisor"]}}]"#;
        let crlf_text = PATCH_TEXT.replace('\n', "\r\n");
        let mut text = [PATCH_TEXT, &crlf_text, flow_style_text, "[]\n"][template_index].to_owned();
        let paths: Vec<String> = list_fields().into_iter().map(|field| field.path).collect();
        for (path_index, seed) in edits {
            let path = &paths[path_index % paths.len()];
            let target = to_value_target(generate_setting_value(path, seed));
            let result = save_edits(&text, &[(&path.replace('.', " "), target)]);
            let has_cross_field_constraint =
                ["provider", "model", "fallbacks", "budget.maxCost", "prices"].contains(&&**path);
            prop_assert!(result.edit_errors[0].is_none() || has_cross_field_constraint, "{path}: {:?}", result.edit_errors);
            text = result.text;
            prop_assert!(Settings::from_json(&load_active_config(&text)).is_valid());
        }
        let has_all_comments = PATCH_TEXT
            .lines()
            .filter_map(|line| line.split_once('#'))
            .all(|(_, comment)| text.contains(&format!("#{comment}")));
        prop_assert!(template_index > 1 || has_all_comments, "{text}");
    }
}
