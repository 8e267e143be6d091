//! Static analysis of the JavaScript programs that the working model runs in code mode.

use crate::config::{Privacy, ToolPolicy};
use crate::regexes::pattern;

/// Returns whether `code` can access the system other than through the host's tools. String literals are skipped,
/// because they contain the source files that the program writes.
pub(super) fn bypasses_tools(code: &str) -> bool {
    let literal_pattern = pattern!(r#"(?s)"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\.|\$[^{`])*`"#);
    let global_pattern = pattern!(r"\b(?:import|require|process|fetch|globalThis|eval|Function)\b");
    global_pattern.is_match(&literal_pattern.replace_all(code, "''"))
}

/// Returns whether `code` calls a tool whose policy in `privacy` is stricter than `ToolPolicy::Full`.
pub(super) fn calls_withheld_tool(code: &str, privacy: &Privacy) -> bool {
    let mut tool_references = pattern!(r#"\btools(?:\.|\[['"])([\w-]+)"#).captures_iter(code);
    tool_references.any(|captures| privacy.get_tool_policy(&captures[1]) != ToolPolicy::Full)
}
