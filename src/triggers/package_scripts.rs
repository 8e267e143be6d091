//! Detects package scripts that publish, destroy infrastructure or delete from a database. File removals in a script
//! are ignored, because they are part of the project's normal workflow.

use serde_json::Value;

use crate::paths::join_path;
use crate::session::Session;
use crate::shell::{DestructiveOperation, Dialect, PUBLISH_REASON, classify_command};
use crate::text::is_in_word_list;

const MAX_MANIFEST_BYTES: usize = 1 << 20;
const MAX_SCRIPT_COUNT: usize = 20;

/// Reads the nearest `package.json`. Like npm, searches `script_directory` and then its ancestors; falls back to
/// `working_directory`.
async fn read_manifest(session: &Session, script_directory: &str, working_directory: &str) -> Option<String> {
    let candidate_paths =
        ["", "../", "../../", "../../../"].map(|prefix| join_path(script_directory, &format!("{prefix}package.json")));
    for path in candidate_paths.into_iter().chain([join_path(working_directory, "package.json")]) {
        if let Ok(Some(manifest_text)) = session.io.probe_file(path, MAX_MANIFEST_BYTES).await {
            return Some(manifest_text);
        }
    }
    None
}

/// Returns the description of the first external effect of `script_name`, its `pre` and `post` scripts, and the scripts
/// that they invoke. The script runs in `script_directory` or in `working_directory`.
pub(super) async fn find_script_effect(
    session: &Session,
    script_directory: &str,
    working_directory: &str,
    script_name: &str,
) -> Option<&'static str> {
    let manifest_text = read_manifest(session, script_directory, working_directory).await?;
    let manifest: Value = serde_json::from_str(manifest_text.trim_start_matches('\u{feff}')).unwrap_or_default();
    // A script that only delegates to a file or another package can be classified only by its name.
    let is_publish_script =
        is_in_word_list(script_name, "publish unpublish") && manifest["scripts"][script_name].is_string();
    let mut script_queue = vec![script_name.to_owned()];
    for index in 0..MAX_SCRIPT_COUNT {
        let Some(name) = script_queue.get(index).cloned() else { break };
        let command_lines = ["pre", "", "post"].map(|prefix| manifest["scripts"][format!("{prefix}{name}")].as_str());
        let operations = command_lines
            .into_iter()
            .flatten()
            .flat_map(|line| classify_command(line, Dialect::Sh).destructive_operations);
        for operation in operations {
            match operation {
                DestructiveOperation::ExternalEffect(effect) => return Some(effect),
                DestructiveOperation::RunPackageScript { script_name, .. } if !script_queue.contains(&script_name) => {
                    script_queue.push(script_name)
                }
                _ => {}
            }
        }
    }
    is_publish_script.then_some(PUBLISH_REASON)
}
