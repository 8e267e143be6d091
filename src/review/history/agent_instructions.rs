//! The working model's instructions: its tool names, the project instructions and its system prompt.

use std::collections::BTreeMap;

use crate::prompts::quoting::{quote_inline, quote_value};
use crate::protocol::host_tools::is_plugin_tool;
use crate::redact::{RedactedText, format_redacted};
use crate::regexes::pattern;
use crate::transcript::PromptSection;

const MAX_TOOL_NAMES_BYTES: usize = 1_000;
const MAX_PROJECT_INSTRUCTION_COUNT: usize = 8;

/// Prefixes of the system prompt paragraphs that document the host's tools. These paragraphs are identical in every
/// session and affect no verdict.
const TOOL_MANUAL_PREFIXES: &[&str] = &[
    "Check the [exit code: N] marker",
    "Use the read tool —",
    "Read an existing file before overwriting it",
    "Read a file before editing it (",
    "Use the glob tool —",
    "Use the grep tool —",
    "Track every background job id",
    "web_search results are external",
    "web_fetch returns external",
    "create_goal may infer goal intent",
    "Use the workflow tool ONLY",
    "Start independent delegations with",
    crate::prompts::POLICY_HEADING,
];

#[derive(Clone, serde::Serialize)]
struct SystemPromptSection {
    order: f64,
    text: RedactedText,
}

#[derive(Clone, Default, serde::Serialize)]
pub(crate) struct AgentInstructions {
    tool_names: RedactedText,
    project_instructions: Vec<RedactedText>,
    sections_by_name: BTreeMap<String, SystemPromptSection>,
    system_prompt: RedactedText,
}

fn is_tool_manual(paragraph: &str) -> bool {
    TOOL_MANUAL_PREFIXES.iter().any(|prefix| paragraph.starts_with(prefix))
}

/// Removes the manual of code mode, which a host without named sections embeds in `system_prompt`.
fn remove_sdk_manual(system_prompt: &str) -> String {
    pattern!(r"(?s)## Writing code for run_code\n.*?\ndeclare const tools\b.*?\n```").replace(system_prompt, "").into()
}

impl AgentInstructions {
    /// Stores the space-separated `tool_names`, excluding the plugin's tools.
    pub(super) fn set_tool_names(&mut self, tool_names: &RedactedText) {
        let host_tool_names =
            tool_names.split(' ').filter(|name| !is_plugin_tool(name)).map(|name| tool_names.copy_slice(name));
        self.tool_names = quote_inline(&RedactedText::join(host_tool_names, " "), MAX_TOOL_NAMES_BYTES);
    }

    /// Inserts or replaces `sections`, excluding tool manuals, and rebuilds the system prompt within `max_bytes`.
    /// If `is_reset` is true, the previous sections are discarded first.
    pub(super) fn update_system_prompt(&mut self, is_reset: bool, sections: Vec<PromptSection>, max_bytes: usize) {
        if is_reset {
            self.sections_by_name.clear();
        }
        for PromptSection { name, order, text } in sections {
            if !name.starts_with("tool:") && !name.starts_with("tools:") {
                let text = text.transform(remove_sdk_manual);
                let paragraphs = text.split("\n\n").filter(|paragraph| !is_tool_manual(paragraph));
                let text = RedactedText::join(paragraphs.map(|paragraph| text.copy_slice(paragraph)), "\n\n");
                self.sections_by_name.insert(name, SystemPromptSection { order, text });
            }
        }
        let mut sorted_sections: Vec<_> =
            self.sections_by_name.values().filter(|section| !section.text.is_empty()).collect();
        sorted_sections.sort_by(|left, right| left.order.total_cmp(&right.order));
        self.system_prompt = RedactedText::join(sorted_sections.into_iter().map(|section| &section.text), "\n\n")
            .truncate_middle(max_bytes);
    }

    pub(super) fn add_project_instructions(&mut self, text: &RedactedText, max_bytes: usize) {
        let text = text
            .transform(|text| text.replace("<system-reminder>\n", "").replace("</system-reminder>", ""))
            .truncate_middle(max_bytes);
        if !self.project_instructions.contains(&text) {
            self.project_instructions.push(text);
            // Index 0 applies to the entire project. The others are updates or apply to a subdirectory, and the oldest
            // of those is evicted.
            if self.project_instructions.len() > MAX_PROJECT_INSTRUCTION_COUNT {
                self.project_instructions.remove(1);
            }
        }
    }

    /// Renders the instructions within `max_bytes`. The project instructions take priority over the system prompt,
    /// for which at most a quarter of `max_bytes` is reserved.
    pub(crate) fn render(&self, max_bytes: usize) -> RedactedText {
        const OVERHEAD_BYTES: usize = 80;
        let mut output = RedactedText::default();
        let project_instructions = RedactedText::join(&self.project_instructions, "\n");
        let parts = [
            ("§ Its tools:", &self.tool_names, 0),
            ("§ Project instructions:", &project_instructions, self.system_prompt.len().min(max_bytes / 4)),
            ("§ Its system prompt, less tool manuals:", &self.system_prompt, 0),
        ];
        for (label, text, reserved_bytes) in parts {
            let available_bytes = max_bytes.saturating_sub(output.len() + reserved_bytes + OVERHEAD_BYTES);
            if !text.is_empty() && available_bytes >= OVERHEAD_BYTES {
                output.push(&format_redacted!("{}{}", label, quote_value(text, available_bytes)));
            }
        }
        output
    }
}
