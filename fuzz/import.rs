//! Invariants: any input is imported or rejected without a panic, the imported settings are valid, and a successful
//! edit round-trips.
#![no_main]

use dsh_advisor_rs::cli::legacy_settings::{find_legacy_configs, migrate_settings};
use dsh_advisor_rs::config::{Settings, normalize_config};
use dsh_advisor_rs::locale::Lang;
use dsh_advisor_rs::profile::patch_file::PatchFile;
use dsh_advisor_rs::profile::yaml_parse::parse_yaml;
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(document) = parse_yaml(text) else { return };
    let mut target_patch = PatchFile::parse(String::new()).unwrap();
    for setting in migrate_settings(&find_legacy_configs(&document), &Value::Null, Lang::En).imported {
        target_patch.set_setting(&setting.split_path(), &setting.value).unwrap();
    }
    assert_eq!(Settings::from_json(&target_patch.get_config()).get_issues(Lang::En), []);

    if let Ok(mut patch) = PatchFile::parse(text.into())
        && patch.set_setting(&["gates", "loop", "threshold"], &json!(4)).is_ok()
    {
        assert_eq!(normalize_config(&patch.get_config())["gates"]["loop"]["threshold"], 4);
    }
});
