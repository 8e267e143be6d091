//! The settings types. `Config` is the single source of the defaults, the validation rules, the host's schema, the
//! TypeScript types, the settings card's fields and the reference page.
//!
//! A doc comment on one of these types becomes a `description` in the generated `schema.json`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::protocol::host_tools;
use crate::redact::Redactor;
use crate::text::is_in_word_list;
use crate::types::{Route, get_effort_rank, split_effort};

/// Defines the struct `$name` for a group of settings, and a `Default` implementation from each `$default`.
macro_rules! define_settings {
    ($(#[$doc:meta])* $name:ident { $($(#[$constraint:meta])* $field:ident: $ty:ty = $default:expr),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "generate", derive(schemars::JsonSchema))]
        #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name { $($(#[cfg_attr(feature = "generate", $constraint)])* pub $field: $ty,)+ }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }
    };
}

/// Defines the enum `$name` for a multiple-choice setting. `$case` is the `rename_all` rule for its variants.
macro_rules! define_choice {
    ($case:literal $name:ident { $($variant:ident),+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[cfg_attr(feature = "generate", derive(schemars::JsonSchema))]
        #[serde(rename_all = $case)]
        pub enum $name { $($variant),+ }
    };
}

define_settings!(Config {
    enabled: bool = true,
    default_on: bool = true,
    all_presets: bool = false,
    provider: Option<String> = None,
    model: Option<String> = None,
    effort: Option<String> = None,
    #[schemars(length(max = 8))]
    fallbacks: Vec<Route> = Vec::new(),
    tools: Vec<ToolName> = vec![ToolName::ConsultAdvisor, ToolName::AskAdvisor],
    disabled_for_models: Vec<String> = Vec::new(),
    #[schemars(length(max = 20_000))]
    section: Option<String> = None,
    #[schemars(length(max = 20_000))]
    system: Option<String> = None,
    #[schemars(length(max = 20_000))]
    instructions: Option<String> = None,
    #[schemars(length(max = 50))]
    guidelines: Vec<String> = Vec::new(),
    #[schemars(range(min = 4_000, max = 1_000_000))]
    max_transcript_chars: usize = 80_000,
    #[schemars(range(min = 0, max = 200_000))]
    max_system_chars: usize = 12_000,
    #[schemars(range(min = 16, max = 256_000))]
    max_tokens: u32 = 32_000,
    #[schemars(range(min = 0, max = 2))]
    temperature: Option<f64> = None,
    #[schemars(range(min = 100, max = 3_600_000))]
    timeout_ms: u32 = 300_000,
    mode: Mode = Mode::Auto,
    gates: Gates = Gates::default(),
    failure_mode: FailureMode = FailureMode::BlockTool,
    patrol_enabled: bool = true,
    #[schemars(range(min = 1, max = 10_000))]
    patrol_every_steps: Option<u32> = None,
    #[schemars(range(min = 0, max = 86_400))]
    patrol_min_seconds: Option<u32> = None,
    #[schemars(range(min = 0, max = 1_000))]
    patrol_immune_turns: u32 = 3,
    investigate: bool = true,
    privacy: Privacy = Privacy::default(),
    budget: Budget = Budget::default(),
    prices: HashMap<String, Price> = HashMap::new(),
    outcome_logging: bool = false,
});

define_settings!(Gates {
    plan: Gate = Gate::default(),
    failure: Gate = Gate::default(),
    r#loop: LoopGate = LoopGate::default(),
    completion: Gate = Gate::default(),
    harm: Gate = Gate::default(),
});

define_settings!(Gate { enabled: bool = true });

define_settings!(LoopGate {
    enabled: bool = true,
    #[schemars(range(min = 2, max = 20))]
    threshold: usize = 3,
});

define_settings!(Privacy {
    redact_secrets: bool = true,
    files: FileTier = FileTier::Session,
    repo_context: RepoContext = RepoContext::Session,
    tool_policies: HashMap<String, ToolPolicy> = HashMap::new(),
    #[schemars(length(max = 100))]
    extra_patterns: Vec<String> = Vec::new(),
});

define_settings!(Budget {
    #[schemars(range(min = 0, max = 1_000_000))]
    max_per_turn: u32 = 20,
    #[schemars(range(min = 0, max = 1_000_000))]
    max_per_session: u32 = 200,
    #[schemars(range(min = 0))]
    max_cost: Option<f64> = None,
});

define_choice!("snake_case" ToolName { ConsultAdvisor, AskAdvisor, Advisor });
define_choice!("kebab-case" Mode { Auto, Hard, Soft });
define_choice!("kebab-case" FailureMode { BlockTool, BlockSession, WarnAndContinue });
define_choice!("kebab-case" FileTier { Session, Workspace, None });
define_choice!("kebab-case" RepoContext { Off, Summary, Session, Full });
define_choice!("kebab-case" ToolPolicy { Full, Summary, Exclude });

/// Per million tokens, in any one currency. Cached tokens cost as much as `input` unless they have a price.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "generate", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Price {
    #[cfg_attr(feature = "generate", schemars(range(min = 0)))]
    pub input: f64,
    #[cfg_attr(feature = "generate", schemars(range(min = 0)))]
    pub cache_read: Option<f64>,
    #[cfg_attr(feature = "generate", schemars(range(min = 0)))]
    pub cache_write: Option<f64>,
    #[cfg_attr(feature = "generate", schemars(range(min = 0)))]
    pub output: f64,
}

/// Returns the trimmed `value`, or `None` if it is blank: a cleared form field means "not set".
pub(crate) fn get_non_blank(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

fn normalize_tool_name(name: &str) -> String {
    name.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}

/// Returns whether the `toolPolicies` key `rule_name` applies to `tool_name`, ignoring case and punctuation. A rule for
/// one shell applies to every tool that runs commands or returns their output.
fn is_rule_applicable(rule_name: &str, tool_name: &str) -> bool {
    let rule_name = normalize_tool_name(rule_name);
    let is_shell_rule = is_in_word_list(&rule_name, "bash pwsh shell powershell");
    let is_edit_rule = is_in_word_list(&rule_name, "edit write");
    rule_name == normalize_tool_name(tool_name)
        || (is_shell_rule && host_tools::is_shell_tool(tool_name))
        || (is_edit_rule && tool_name == host_tools::APPLY_PATCH)
}

impl Privacy {
    /// Returns the strictest policy among the rules that apply to `tool_name`, or `ToolPolicy::Full` if none applies.
    pub(crate) fn get_tool_policy(&self, tool_name: &str) -> ToolPolicy {
        let is_configured = |policy: &ToolPolicy| {
            self.tool_policies
                .iter()
                .any(|(rule_name, rule_policy)| rule_policy == policy && is_rule_applicable(rule_name, tool_name))
        };
        [ToolPolicy::Exclude, ToolPolicy::Summary].into_iter().find(is_configured).unwrap_or(ToolPolicy::Full)
    }

    /// Returns the names of the rules that are stricter than `ToolPolicy::Full` and apply to none of `tool_names`.
    pub(crate) fn find_unmatched_rules(&self, tool_names: &[String]) -> Vec<&str> {
        let restrictive_rules = self.tool_policies.iter().filter(|(_, policy)| **policy != ToolPolicy::Full);
        restrictive_rules
            .map(|(rule_name, _)| rule_name.as_str())
            .filter(|rule_name| !tool_names.iter().any(|tool_name| is_rule_applicable(rule_name, tool_name)))
            .collect()
    }

    /// Creates a redactor with these settings. `salt` must differ between sessions.
    pub fn create_redactor(&self, salt: &str) -> Redactor {
        Redactor::new(self.redact_secrets, &self.extra_patterns, salt)
    }
}

impl Config {
    /// Returns the advisor's route, or `None` if `provider` or `model` is not set.
    pub(crate) fn get_route(&self) -> Option<Route> {
        let effort = get_non_blank(&self.effort).map(String::from);
        Some(Route {
            provider: get_non_blank(&self.provider)?.into(),
            model: get_non_blank(&self.model)?.into(),
            effort,
        })
    }

    pub(crate) fn is_completion_review_enabled(&self) -> bool {
        self.mode != Mode::Soft && self.gates.completion.enabled
    }

    /// Returns whether an entry of `disabled_for_models` names `working_model`, at or above the entry's effort.
    pub(crate) fn is_disabled_for_model(&self, working_model: &Route) -> bool {
        self.disabled_for_models.iter().any(|entry| {
            let (model_name, min_effort) = split_effort(entry.trim());
            let is_same_model = model_name.eq_ignore_ascii_case(&working_model.model)
                || model_name.eq_ignore_ascii_case(&working_model.to_string());
            is_same_model
                && working_model.effort.as_deref().and_then(get_effort_rank) >= min_effort.and_then(get_effort_rank)
        })
    }
}
