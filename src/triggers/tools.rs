//! The specifications of the tools that the plugin registers for the working model.

use serde_json::{Value, json};

use crate::config::{Config, ToolName};
use crate::protocol::ToolSpec;
use crate::protocol::host_tools;

fn build_spec(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> ToolSpec {
    ToolSpec {
        name,
        description,
        parameters: json!({ "type": "object", "properties": properties, "required": required }),
    }
}

/// Returns the specifications of the tools that `config` enables.
pub(super) fn build_tool_specs(config: &Config) -> Vec<ToolSpec> {
    let build_string_schema = |description: &str| json!({ "type": "string", "description": description });
    let build_enum_schema = |values: &[&str]| json!({ "type": "string", "enum": values });
    let build_context_schema = |description: &str| {
        let values = ["off", "summary", "session", "full"];
        json!({ "type": "string", "enum": values, "description": description })
    };
    let consult_spec = build_spec(
        host_tools::CONSULT_ADVISOR,
        "Have a stronger model check a decision. It sees this session, so do not retell it. Ask after reading the code \
         and before the first real edit, and when stuck. It answers proceed, revise or stop, and permits nothing.",
        json!({
            "purpose": build_enum_schema(&["approach", "debug", "review"]),
            "question": build_string_schema("The decision to check, and what you intend."),
            "focus": build_string_schema("A file, step or concern to look at most."),
        }),
        &["purpose", "question"],
    );
    let ask_spec = build_spec(
        host_tools::ASK_ADVISOR,
        "Have a stronger model read a draft or files along with this session and its changes. With no arguments it \
         reviews the work so far. It answers proceed, revise or stop, and permits nothing.",
        json!({
            "question": build_string_schema("What you want to know."),
            "draft": build_string_schema("A plan, patch or answer that you have not used yet."),
            "files": { "type": "array", "items": { "type": "string" }, "description": "Up to 10 files in the workspace." },
            "repoContext": build_context_schema("Which changes to show, within the user's settings."),
            "gitContext": build_context_schema("The same as repoContext."),
        }),
        &[],
    );
    let advisor_spec = build_spec(
        host_tools::ADVISOR,
        "Have a stronger model review this session so far. It answers proceed, revise or stop.",
        json!({}),
        &[],
    );
    let outcome_spec = build_spec(
        host_tools::RECORD_ADVISOR_OUTCOME,
        "Record whether you followed a piece of advice, and how the check afterwards went.",
        json!({
            "adviceId": build_string_schema("From the end of the advice."),
            "adoption": build_enum_schema(&["followed", "not-followed", "unknown"]),
            "validationStatus": build_enum_schema(&["passed", "failed", "not-run", "unknown"]),
        }),
        &["adviceId", "adoption", "validationStatus"],
    );
    let review_tools =
        [(ToolName::ConsultAdvisor, consult_spec), (ToolName::AskAdvisor, ask_spec), (ToolName::Advisor, advisor_spec)];
    let mut specs: Vec<ToolSpec> =
        review_tools.into_iter().filter(|(name, _)| config.tools.contains(name)).map(|(_, spec)| spec).collect();
    if config.outcome_logging {
        specs.push(outcome_spec);
    }
    specs
}
