//! Builds the effect that registers the plugin's tools and their usage policy with the working model.

use super::tools::build_tool_specs;
use crate::config::{Config, Mode, ToolName, get_non_blank};
use crate::locale::fill_template;
use crate::prompts::{POLICY_HEADING, prompt};
use crate::protocol::Effect;
use crate::session::Session;
use crate::text::to_serialized_name;

pub(crate) fn build_tool_registration(session: &Session) -> Effect {
    if !session.settings.has_tools() {
        return Effect::ConfigureAgent { tools: Vec::new(), policy: String::new(), needs_hooks: false };
    }
    let config = &session.settings.config();
    Effect::ConfigureAgent { tools: build_tool_specs(config), policy: build_policy(config), needs_hooks: true }
}

/// Returns the policy section of the working model's system prompt. The result depends only on `config`.
fn build_policy(config: &Config) -> String {
    let Some(body) = get_non_blank(&config.section).map(String::from).or_else(|| build_default_policy(config)) else {
        return String::new();
    };
    let guidelines: String = config.guidelines.iter().map(|guideline| format!("\n- {}", guideline.trim())).collect();
    let guidelines_heading = if guidelines.is_empty() { "" } else { "\nThe user's own rules on when to ask:" };
    format!("{POLICY_HEADING}{body}{guidelines_heading}{guidelines}")
}

/// Renders the built-in policy template. A line with the prefix `[condition]` is included only if `config` satisfies
/// that condition. Returns `None` if `config.tools` is empty.
fn build_default_policy(config: &Config) -> Option<String> {
    let tool_name: ToolName = *config.tools.iter().min()?;
    let is_gated = config.mode != Mode::Soft && config.get_route().is_some();
    let is_satisfied = |condition: &str| match condition {
        "plan" => config.gates.plan.enabled,
        "failure" => config.gates.failure.enabled,
        "completion-asked" => config.gates.completion.enabled && config.mode == Mode::Soft,
        "completion-gated" => config.gates.completion.enabled && is_gated,
        _ => config.outcome_logging,
    };
    let lines = prompt!("policy").lines().filter_map(|line| {
        match line.strip_prefix('[').and_then(|remainder| remainder.split_once("] ")) {
            Some((condition, text)) => is_satisfied(condition).then_some(text),
            None => Some(line),
        }
    });
    Some(fill_template(&lines.collect::<Vec<_>>().join("\n"), &[("tool", to_serialized_name(tool_name))]))
}
