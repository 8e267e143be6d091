//! Validates the arguments of a tool call against the tool's schema. The host does not validate them.

use serde_json::{Map, Value};

use crate::protocol::ToolSpec;
use crate::text::{find_closest_match, truncate_end};
use crate::transcript::tool_call::parse_arguments;

const MAX_FILE_COUNT: usize = 10;
const MAX_ARGUMENT_NAME_BYTES: usize = 40;

/// The reason for rejecting a tool call. The message is sent to the working model.
#[derive(Debug, thiserror::Error)]
pub(super) enum InvalidCallError {
    #[error("the settings no longer offer this tool")]
    ToolDisabled,
    #[error("the arguments are not a JSON object")]
    NotAnObject,
    #[error("there is no argument `{name}`. Use `{suggestion}`")]
    MisspelledArgument { name: String, suggestion: String },
    #[error("there is no argument `{name}`. It takes {valid_names:?}")]
    UnknownArgument { name: String, valid_names: Vec<String> },
    #[error("`{name}` must be one of {allowed_values}")]
    InvalidEnumValue { name: String, allowed_values: Value },
    #[error("`{name}` must be a list of at most {MAX_FILE_COUNT} paths")]
    NotAPathList { name: String },
    #[error("`{name}` must be a string")]
    NotAString { name: String },
    #[error("`{name}` is required")]
    MissingArgument { name: String },
}

/// Parses `json` and validates it against `spec.parameters`. A `null` or blank value is treated as an omitted argument.
pub(super) fn validate_arguments(spec: &ToolSpec, json: &str) -> Result<Map<String, Value>, InvalidCallError> {
    let json = if ["", "\"\"", "null"].contains(&json.trim()) { "{}" } else { json };
    let Value::Object(mut arguments) = parse_arguments(json) else {
        return Err(InvalidCallError::NotAnObject);
    };
    arguments.retain(|_, value| !value.is_null() && !value.as_str().is_some_and(|text| text.trim().is_empty()));
    for (name, value) in &arguments {
        validate_argument(&spec.parameters["properties"], name, value)?;
    }
    let mut required_names = spec.parameters["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required_names.find(|name| !arguments.contains_key(*name)) {
        Some(name) => Err(InvalidCallError::MissingArgument { name: name.into() }),
        None => Ok(arguments),
    }
}

/// Validates `value` against the schema `properties[name]`.
fn validate_argument(properties: &Value, name: &str, value: &Value) -> Result<(), InvalidCallError> {
    let schema = &properties[name];
    if schema.is_null() {
        let valid_names = properties.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
        let suggestion = find_closest_match(name, valid_names.clone());
        let name = truncate_end(name, MAX_ARGUMENT_NAME_BYTES);
        return Err(match suggestion {
            Some(suggestion) => InvalidCallError::MisspelledArgument { name, suggestion: suggestion.into() },
            None => InvalidCallError::UnknownArgument { name, valid_names: valid_names.map(String::from).collect() },
        });
    }
    if schema["enum"].as_array().is_some_and(|allowed_values| !allowed_values.contains(value)) {
        return Err(InvalidCallError::InvalidEnumValue { name: name.into(), allowed_values: schema["enum"].clone() });
    }
    let is_path_list = |items: &Vec<Value>| items.len() <= MAX_FILE_COUNT && items.iter().all(Value::is_string);
    if schema["type"] == "array" && !value.as_array().is_some_and(is_path_list) {
        return Err(InvalidCallError::NotAPathList { name: name.into() });
    }
    if schema["type"] == "string" && !value.is_string() {
        return Err(InvalidCallError::NotAString { name: name.into() });
    }
    Ok(())
}
