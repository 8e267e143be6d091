//! Flattens the settings schema into field descriptors for the settings card and the reference page.

use serde::Serialize;
use serde_json::Value;

use super::schema::{SCHEMA, get_choices, get_type};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum FieldKind {
    Switch,
    Number,
    Text,
    LongText,
    Choice,
    Choices,
    Lines,
    Routes,
    ChoiceMap,
    Prices,
}

/// The descriptor of one user-editable setting.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
pub struct Field {
    /// The dot-separated key path.
    pub path: String,
    pub kind: FieldKind,
    pub default: Value,
    pub choices: Vec<String>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

pub fn list_fields() -> Vec<Field> {
    let mut descriptors = Vec::new();
    collect_fields(&SCHEMA, "", &mut descriptors);
    descriptors
}

/// Appends to `descriptors` the settings in `group_schema` and its nested groups. Each path starts with `path_prefix`.
fn collect_fields(group_schema: &Value, path_prefix: &str, descriptors: &mut Vec<Field>) {
    for (key, schema) in group_schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path_prefix}{key}");
        if schema["properties"].is_object() {
            collect_fields(schema, &format!("{path}."), descriptors);
            continue;
        }
        let element_schema = schema.get("items").or(schema.get("additionalProperties")).unwrap_or(schema);
        let choices: Vec<String> = get_choices(element_schema).into_iter().map(String::from).collect();
        let has_choices = !choices.is_empty();
        let kind = match get_type(schema) {
            "boolean" => FieldKind::Switch,
            "integer" | "number" => FieldKind::Number,
            "array" if has_choices => FieldKind::Choices,
            "array" if get_type(element_schema) == "object" => FieldKind::Routes,
            "array" => FieldKind::Lines,
            "object" if has_choices => FieldKind::ChoiceMap,
            "object" => FieldKind::Prices,
            _ if has_choices => FieldKind::Choice,
            _ if schema["maxLength"].is_number() => FieldKind::LongText,
            _ => FieldKind::Text,
        };
        descriptors.push(Field {
            path,
            kind,
            default: schema["default"].clone(),
            choices,
            min: schema["minimum"].as_f64(),
            max: schema["maximum"].as_f64(),
        });
    }
}
