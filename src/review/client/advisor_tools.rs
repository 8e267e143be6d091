//! Defines and executes the advisor's read-only tools, and limits the number of calls and the size of their results.

use serde_json::{Value, json};

use crate::config::{Config, FileTier};
use crate::locale::localized_message;
use crate::prompts::quoting::quote_block;
use crate::protocol::{ModelMessage, ToolSpec};
use crate::redact::{RedactedText, format_redacted};
use crate::review::evidence::{AccessBasis, FileAccess};
use crate::review::host::ToolError;
use crate::text;
use crate::transcript::tool_call::parse_arguments;
use crate::types::StepNumber;

const MAX_ROUND_COUNT: u32 = 4;
const MAX_CALLS_PER_ROUND: usize = 6;
const MAX_RESULT_BYTES: usize = 12_000;
const MAX_TOTAL_RESULT_BYTES: usize = 48_000;
/// Calls are rejected when the remaining budget is below this size.
const MIN_RESULT_BYTES: usize = 400;

/// Returns the tools that `config` enables. The descriptions are minimal, because every request includes them.
pub(super) fn build_tool_specs(config: &Config) -> Vec<ToolSpec> {
    let build_spec = |name, description, required_property: &str, properties: Value| ToolSpec {
        name,
        description,
        parameters: json!({ "type": "object", "properties": properties, "required": [required_property] }),
    };
    let string_schema = json!({ "type": "string" });
    let integer_schema = json!({ "type": "integer" });
    let mut specs = vec![
        build_spec(
            "read_step",
            "A step uncut, and its subagent's. Read only what the verdict depends on.",
            "step",
            json!({ "step": integer_schema, "substep": integer_schema, "line": integer_schema }),
        ),
        build_spec(
            "read_file",
            "A file as it is now, from a line.",
            "path",
            json!({ "path": string_schema, "line": integer_schema }),
        ),
        build_spec(
            "search_files",
            "Lines matching a regex.",
            "pattern",
            json!({ "pattern": string_schema, "path": string_schema }),
        ),
    ];
    if !config.investigate {
        specs.clear();
    } else if config.privacy.files == FileTier::None {
        specs.truncate(1);
    }
    specs
}

pub(super) struct AdvisorTools<'a> {
    file_access: &'a FileAccess<'a>,
    tool_names: Vec<&'static str>,
    round_count: u32,
    remaining_bytes: usize,
    sent_result_hashes: Vec<u64>,
}

impl<'a> AdvisorTools<'a> {
    pub(super) fn new(file_access: &'a FileAccess<'a>, config: &Config) -> Self {
        Self {
            file_access,
            tool_names: build_tool_specs(config).iter().map(|spec| spec.name).collect(),
            round_count: 0,
            remaining_bytes: MAX_TOTAL_RESULT_BYTES,
            sent_result_hashes: Vec::new(),
        }
    }

    /// Returns one result for each tool call in `blocks`, using at most half of `free_context_bytes`. The round after
    /// [`MAX_ROUND_COUNT`] rejects every call, and any later round returns `None`.
    pub(super) async fn execute_calls(
        &mut self,
        blocks: &[Value],
        free_context_bytes: usize,
    ) -> Option<Vec<ModelMessage>> {
        self.round_count += 1;
        self.remaining_bytes = self.remaining_bytes.min(free_context_bytes / 2);
        if self.round_count > MAX_ROUND_COUNT + 1 {
            return None;
        }
        let mut tool_turns = Vec::new();
        for (index, call) in blocks.iter().filter(|block| block["type"] == "tool-call").enumerate() {
            let tool_name = call["name"].as_str().unwrap_or("");
            let result = if self.round_count > MAX_ROUND_COUNT || self.remaining_bytes < MIN_RESULT_BYTES {
                Err(ToolError::BudgetExhausted)
            } else if index >= MAX_CALLS_PER_ROUND {
                Err(ToolError::TooManyCalls)
            } else if !self.tool_names.contains(&tool_name) {
                Err(ToolError::UnknownTool)
            } else {
                self.execute_call(tool_name, &parse_arguments(call["arguments"].as_str().unwrap_or(""))).await
            };
            let is_error = result.is_err();
            let text = result.unwrap_or_else(|error| format_redacted!("Refused: {}.", error));
            self.remaining_bytes = self.remaining_bytes.saturating_sub(text.len());
            let last_round_notice = if self.round_count == MAX_ROUND_COUNT {
                "\nThis was the last round. Give your verdict now."
            } else {
                ""
            };
            let call_id = call["id"].as_str().unwrap_or("").to_owned();
            tool_turns.push(ModelMessage::Tool {
                call_id,
                text: format_redacted!("{}{}", text, last_round_notice),
                is_error,
            });
        }
        Some(tool_turns)
    }

    async fn execute_call(&mut self, tool_name: &str, arguments: &Value) -> Result<RedactedText, ToolError> {
        let parse_integer = |name: &str| {
            arguments[name].as_u64().or_else(|| arguments[name].as_str()?.trim_start_matches('§').parse().ok())
        };
        self.file_access.host.report_progress(match arguments["path"].as_str() {
            Some(path) if tool_name == "read_file" => {
                localized_message!("ui.doing.reading", path = text::truncate_end(path, 80))
            }
            _ => localized_message!(if tool_name == "read_step" { "ui.doing.rereading" } else { "ui.doing.searching" }),
        });
        let to_step = |number: u64| StepNumber(u32::try_from(number).unwrap_or(0));
        let content = match tool_name {
            "read_step" => {
                let step = to_step(parse_integer("step").ok_or(ToolError::MissingStep)?);
                let substep = parse_integer("substep").filter(|number| *number > 0).map(to_step);
                self.file_access.host.read_step(step, substep).await?
            }
            "read_file" => {
                self.file_access
                    .read_file(arguments["path"].as_str().ok_or(ToolError::MissingPath)?, AccessBasis::PrivacySettings)
                    .await?
            }
            _ => {
                let pattern = arguments["pattern"].as_str().ok_or(ToolError::MissingPattern)?;
                self.file_access.search_files(pattern, arguments["path"].as_str()).await?
            }
        };
        let first_line_number = parse_integer("line").map_or(1, |line| line.clamp(1, u32::MAX.into()) as usize);
        let has_line_numbers = tool_name == "read_file";
        let page_text =
            render_page(&content, first_line_number, has_line_numbers, self.remaining_bytes.min(MAX_RESULT_BYTES))
                .ok_or(ToolError::UnknownLine)?;
        let result_hash = text::compute_stable_hash(&[&page_text]);
        if self.sent_result_hashes.contains(&result_hash) {
            return Ok(RedactedText::from_static("Unchanged: you have read this already."));
        }
        self.sent_result_hashes.push(result_hash);
        Ok(quote_block(&self.file_access.redactor.redact_known_secrets(page_text)))
    }
}

/// Returns the lines of `content` from `first_line_number` (1-based) that fit in `max_bytes`, followed by the next line
/// number if lines remain. Returns `None` if `first_line_number` is greater than 1 and past the end of `content`.
pub(crate) fn render_page(
    content: &RedactedText,
    first_line_number: usize,
    has_line_numbers: bool,
    max_bytes: usize,
) -> Option<RedactedText> {
    let parameters = (first_line_number, (has_line_numbers, max_bytes));
    let page_text =
        content.transform_with(parameters, |content, (first_line_number, (has_line_numbers, max_bytes))| {
            let mut output = String::new();
            for (line, line_number) in content.lines().zip(1..).skip(first_line_number - 1) {
                let line = text::truncate_middle(line, max_bytes.saturating_sub(80).min(4_000));
                if output.len() + line.len() + 60 > max_bytes && !output.is_empty() {
                    return format!("{output}[… cut; it goes on at line {line_number} of {}]", content.lines().count());
                }
                output.push_str(&if has_line_numbers { format!("{line_number} {line}\n") } else { line + "\n" });
            }
            output
        });
    (first_line_number == 1 || !page_text.is_empty()).then_some(page_text)
}
