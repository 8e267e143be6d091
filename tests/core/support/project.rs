//! Helpers for sessions whose workspace is set up and modified by shell scripts.

use serde_json::{Value, json};

use super::MockHost;

/// A script that initializes a git repository and commits all files.
pub const INIT_REPOSITORY: &str = "git init -q; git add -A; git commit -qm start";

/// Runs `setup_script` in a new workspace and starts a turn. The patrol and the loop gate are disabled unless
/// `settings` overrides them.
pub fn start_project(setup_script: &str, settings: Value) -> MockHost {
    let mut host = MockHost::new(json!({ "patrolEnabled": false, "gates": { "loop": { "enabled": false } } }));
    host.update_settings(settings);
    host.workspace.run_script(setup_script);
    host.start_turn("Make the change.");
    host
}

/// Runs `script` as the side effect of a tool call that does not log it, and finishes the turn. Returns the text of
/// the completion review request.
pub fn review_script_changes(host: &mut MockHost, script: &str) -> String {
    host.call_tool_with_effect("bash", json!({ "command": "./tool" }), |workspace| workspace.run_script(script));
    host.finish_turn("Done.");
    host.get_last_request_text()
}
