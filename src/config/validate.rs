//! Validates the settings, and reports an issue for each invalid one.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::normalize::{normalize_config, split_dotted_key};
use super::schema::{SCHEMA, get_choices, get_property_schema, get_type};
use super::settings::{Config, Privacy, get_non_blank};
use crate::locale::{Lang, LocalizedMessage, localized_message};
use crate::regexes;
use crate::text::{find_closest_match, truncate_end};

const MAX_SUMMARY_ISSUE_COUNT: usize = 5;
/// The length to which an invalid value is truncated in a message.
const MAX_DISPLAYED_VALUE_LENGTH: usize = 80;

/// The effective settings. If there is any validation error, the advisor sends no requests. `config` then contains the
/// valid subset, so that a typo does not change which tools a session has.
#[derive(Debug, Default)]
pub struct Settings {
    pub config: Config,
    errors: Vec<ValidationError>,
}

/// An [`Issue`] before localization.
#[derive(Debug)]
struct ValidationError {
    keys: Vec<String>,
    message: LocalizedMessage,
    suggestion: Option<Suggestion>,
}

/// The valid key name or value that is most similar to an invalid one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Suggestion {
    Name(String),
    Value(String),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
pub struct Issue {
    pub keys: Vec<String>,
    /// `keys` joined with dots, or `config` if `keys` is empty.
    pub path: String,
    pub message: String,
    pub suggestion: Option<Suggestion>,
}

/// A normalized config and its issues, as the settings card displays them.
#[derive(Serialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
pub struct ValidatedConfig {
    pub value: Value,
    pub issues: Vec<Issue>,
}

impl ValidatedConfig {
    pub fn from_json(raw_config: &Value, language: Lang) -> Self {
        Self { value: normalize_config(raw_config), issues: Settings::from_json(raw_config).get_issues(language) }
    }
}

impl Settings {
    /// Normalizes and validates `raw_config`.
    pub fn from_json(raw_config: &Value) -> Self {
        let mut settings = Self::default();
        let valid_subset = settings.validate_value(&normalize_config(raw_config), &SCHEMA, &[]);
        settings.config = valid_subset.and_then(|subset| Config::deserialize(&subset).ok()).unwrap_or_default();
        settings.validate_constraints();
        settings
    }

    pub fn is_valid(&self) -> bool {
        self.errors.is_empty()
    }

    /// Returns the validation errors, with their messages in `language`.
    pub fn get_issues(&self, language: Lang) -> Vec<Issue> {
        let to_issue = |error: &ValidationError| Issue {
            keys: error.keys.clone(),
            path: if error.keys.is_empty() { "config".into() } else { error.keys.join(".") },
            message: error.message.translate(language),
            suggestion: error.suggestion.clone(),
        };
        self.errors.iter().map(to_issue).collect()
    }

    /// Formats the first `MAX_SUMMARY_ISSUE_COUNT` issues as one line.
    pub(crate) fn summarize_issues(&self, language: Lang) -> String {
        let first_issues = self.get_issues(language).into_iter().take(MAX_SUMMARY_ISSUE_COUNT);
        first_issues.map(|issue| format!("{}: {}", issue.path, issue.message)).collect::<Vec<_>>().join(" ")
    }

    fn record_error(&mut self, key_path: &[&str], message: LocalizedMessage) {
        self.record_error_with_suggestion(key_path, message, None);
    }

    fn record_error_with_suggestion(
        &mut self,
        key_path: &[&str],
        message: LocalizedMessage,
        suggestion: Option<Suggestion>,
    ) {
        let keys = key_path.iter().map(|key| (*key).to_owned()).collect();
        let suggested_text =
            suggestion.as_ref().map(|(Suggestion::Name(text) | Suggestion::Value(text))| text.as_str());
        let message = message.append_suggestion(suggested_text);
        self.errors.push(ValidationError { keys, message, suggestion });
    }

    /// Returns `value` without the parts that violate `schema`, and records an error for each such part.
    fn validate_value(&mut self, value: &Value, schema: &Value, key_path: &[&str]) -> Option<Value> {
        let choices = get_choices(schema);
        let is_in_range = |number: f64, min_keyword: &str, max_keyword: &str| {
            schema[min_keyword].as_f64().is_none_or(|min| number >= min)
                && schema[max_keyword].as_f64().is_none_or(|max| number <= max)
        };
        let is_valid = match (get_type(schema), value) {
            (_, Value::Null) => return None,
            ("object", Value::Object(entries)) => return self.validate_object(entries, schema, key_path),
            ("array", Value::Array(items)) if is_in_range(items.len() as f64, "minItems", "maxItems") => {
                let validate_item = |(index, item): (usize, _)| {
                    self.validate_value(item, &schema["items"], &[key_path, &[&index.to_string()]].concat())
                };
                return Some(items.iter().enumerate().filter_map(validate_item).collect());
            }
            ("boolean", Value::Bool(_)) => true,
            ("string", Value::String(text)) if !choices.is_empty() => choices.contains(&text.as_str()),
            ("string", Value::String(text)) => is_in_range(text.chars().count() as f64, "minLength", "maxLength"),
            (schema_type @ ("integer" | "number"), Value::Number(number)) => {
                (schema_type == "number" || number.is_u64())
                    && number.as_f64().is_some_and(|number| is_in_range(number, "minimum", "maximum"))
            }
            _ => false,
        };
        if is_valid {
            return Some(value.clone());
        }
        let similar_choice = value.as_str().and_then(|text| find_closest_match(text, choices.iter().copied()));
        let suggestion = similar_choice.map(|choice| Suggestion::Value(choice.into()));
        let message = localized_message!("settings.badValue", value = format_value(value))
            .append_message(describe_expected_value(schema));
        self.record_error_with_suggestion(key_path, message, suggestion);
        None
    }

    /// Returns the valid subset of `entries`, or `None` if a required property is missing or invalid.
    fn validate_object(&mut self, entries: &Map<String, Value>, schema: &Value, key_path: &[&str]) -> Option<Value> {
        let mut valid_entries = Map::new();
        for (key, value) in entries {
            let property_path = [key_path, &[key]].concat();
            if let Some(property_schema) = get_property_schema(schema, key) {
                if let Some(valid_value) = self.validate_value(value, property_schema, &property_path) {
                    valid_entries.insert(key.clone(), valid_value);
                }
            } else if split_dotted_key(key, schema).is_some() {
                // Normalization leaves a dotted key only if it conflicts with the value in its group.
                self.record_error(&property_path, localized_message!("settings.twice", value = format_value(value)));
            } else {
                let known_keys = schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
                let suggestion = find_closest_match(key, known_keys).map(|name| Suggestion::Name(name.into()));
                let message = localized_message!("settings.unknownKey", value = format_value(value));
                self.record_error_with_suggestion(&property_path, message, suggestion);
            }
        }
        let get_required_keys = || schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for key in get_required_keys().filter(|key| entries.get(*key).is_none_or(Value::is_null)) {
            self.record_error(&[key_path, &[key]].concat(), localized_message!("settings.missing"));
        }
        get_required_keys().all(|key| valid_entries.contains_key(key)).then_some(Value::Object(valid_entries))
    }

    /// Checks the constraints that the schema does not express: dependencies between settings, regex syntax and the
    /// format of the keys in `prices`.
    fn validate_constraints(&mut self) {
        let config = self.config.clone();
        match (get_non_blank(&config.provider), get_non_blank(&config.model)) {
            (Some(_), None) => self.record_error(&["model"], localized_message!("settings.halfRoute")),
            (None, Some(_)) => self.record_error(&["provider"], localized_message!("settings.halfRoute")),
            _ => {}
        }
        for (index, source) in config.privacy.extra_patterns.iter().enumerate() {
            if let Err(error) = regexes::compile_external_regex(source) {
                self.record_error(
                    &["privacy", "extraPatterns", &index.to_string()],
                    localized_message!("settings.badPattern", why = error),
                );
            }
        }
        for key in config.prices.keys().filter(|key| !key.contains('/')) {
            self.record_error(&["prices", key], localized_message!("settings.priceKey"));
        }
        if config.budget.max_cost.is_some() {
            let mut routes = config.get_route().into_iter().chain(config.fallbacks).map(|route| route.to_string());
            let mut unpriced_route = routes.find(|route| !config.prices.contains_key(route));
            if unpriced_route.is_none() && config.prices.is_empty() {
                unpriced_route = Some("provider/model".into());
            }
            if let Some(route) = unpriced_route {
                self.record_error(&["budget", "maxCost"], localized_message!("settings.noPrice", route = route));
            }
        }
    }
}

/// Formats an invalid `value` for a message. It is redacted, because users paste API keys into settings.
fn format_value(value: &Value) -> String {
    truncate_end(&Privacy::default().create_redactor("").redact(value.to_string()), MAX_DISPLAYED_VALUE_LENGTH)
}

/// Returns a message that states the type and the range that `schema` accepts.
fn describe_expected_value(schema: &Value) -> LocalizedMessage {
    let choices = get_choices(schema);
    if !choices.is_empty() {
        return localized_message!("settings.wantChoice", choices = choices.join(", "));
    }
    let find_bound =
        |keywords: [&str; 3]| keywords.iter().find_map(|keyword| schema.get(keyword)).map(Value::to_string);
    let min = find_bound(["minimum", "minItems", "minLength"]).unwrap_or("0".into());
    match (get_type(schema), find_bound(["maximum", "maxItems", "maxLength"])) {
        ("boolean", _) => localized_message!("settings.wantSwitch"),
        ("integer", Some(max)) => localized_message!("settings.wantInteger", min = min, max = max),
        ("number", Some(max)) => localized_message!("settings.wantRange", min = min, max = max),
        ("number", None) => localized_message!("settings.wantNumber", min = min),
        ("array", Some(max)) => localized_message!("settings.wantShortList", max = max),
        ("array", None) => localized_message!("settings.wantList"),
        ("string", Some(max)) => localized_message!("settings.wantShortText", max = max),
        ("string", None) => localized_message!("settings.wantText"),
        _ => localized_message!("settings.wantKeys"),
    }
}
