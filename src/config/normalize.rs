//! Normalizes user-entered settings. An unambiguous value is converted to its canonical form. Any other value is left
//! unchanged, for validation to report.

use serde_json::{Map, Value, json};

use super::schema::{SCHEMA, get_choices, get_property_schema, get_type};
use crate::text::is_in_word_list;
use crate::types::Route;

pub fn normalize_config(config: &Value) -> Value {
    normalize_value(config, &SCHEMA)
}

/// Normalizes the `value` of the setting at `key_path`. Returns `value` unchanged if `key_path` is not in the schema.
pub(crate) fn normalize_setting(key_path: &[String], value: &Value) -> Value {
    let schema = key_path.iter().try_fold(&*SCHEMA, |schema, key| get_property_schema(schema, key));
    schema.map_or_else(|| value.clone(), |schema| normalize_value(value, schema))
}

fn normalize_choice(choice: &str) -> String {
    choice.trim().to_lowercase().replace(['_', ' '], "-")
}

/// Converts `number` to a JSON integer if it is integral and in `0..1e15`, and otherwise to a JSON float.
fn to_json_number(number: f64) -> Value {
    if number.fract() == 0.0 && (0.0..1e15).contains(&number) { json!(number as u64) } else { json!(number) }
}

fn normalize_value(value: &Value, schema: &Value) -> Value {
    let choices = get_choices(schema);
    let item_schema = &schema["items"];
    let normalized = match (get_type(schema), value) {
        (_, Value::Null) => None,
        ("object", Value::Object(entries)) => Some(normalize_object(entries, schema)),
        ("object", Value::String(text)) if schema["properties"]["provider"].is_object() => {
            Route::parse(text.trim()).map(|route| json!(route))
        }
        // `gates.plan: false` is shorthand for `gates.plan.enabled: false`.
        ("object", _) if schema["properties"]["enabled"].is_object() && !std::ptr::eq(schema, &*SCHEMA) => {
            let enabled = normalize_value(value, &schema["properties"]["enabled"]).as_bool();
            enabled.map(|enabled| json!({ "enabled": enabled }))
        }
        ("array", Value::Array(items)) => {
            let non_blank_items = items.iter().filter(|item| item.as_str().is_none_or(|text| !text.trim().is_empty()));
            Some(non_blank_items.map(|item| normalize_value(item, item_schema)).collect())
        }
        ("array", Value::String(text)) => {
            let delimiters: &[char] = if get_choices(item_schema).is_empty() { &['\n'] } else { &['\n', ','] };
            Some(normalize_value(&text.split(delimiters).collect(), schema))
        }
        ("array", Value::Object(_)) if get_type(item_schema) == "object" => {
            Some(json!([normalize_value(value, item_schema)]))
        }
        ("boolean", Value::String(text)) if is_in_word_list(text.trim(), "true yes on") => Some(json!(true)),
        ("boolean", Value::String(text)) if is_in_word_list(text.trim(), "false no off") => Some(json!(false)),
        ("integer" | "number", Value::String(text)) => {
            text.trim().parse().ok().filter(|number: &f64| number.is_finite()).map(to_json_number)
        }
        ("integer", Value::Number(number)) => number.as_f64().map(to_json_number),
        ("string", Value::String(text)) => {
            choices.iter().find(|choice| normalize_choice(choice) == normalize_choice(text)).map(|choice| json!(choice))
        }
        ("string", Value::Bool(false)) if choices.contains(&"off") => Some(json!("off")),
        _ => None,
    };
    normalized.unwrap_or_else(|| value.clone())
}

/// Splits `key` at its first dot into a group name and a nested key, if `schema` has an object property of that name.
pub(super) fn split_dotted_key<'a>(key: &'a str, schema: &Value) -> Option<(&'a str, &'a str)> {
    key.split_once('.').filter(|(group_name, _)| get_type(&schema["properties"][group_name]) == "object")
}

/// Normalizes `entries` and moves each dotted key into its group. A dotted key whose value conflicts with the value in
/// the group is left unchanged.
fn normalize_object(entries: &Map<String, Value>, schema: &Value) -> Value {
    let normalize_property = |key: &str, value: &Value| match get_property_schema(schema, key) {
        Some(property_schema) => normalize_value(value, property_schema),
        None => value.clone(),
    };
    let undotted_entries = entries.iter().filter(|(key, _)| split_dotted_key(key, schema).is_none());
    let mut object =
        Value::Object(undotted_entries.map(|(key, value)| (key.clone(), normalize_property(key, value))).collect());
    for (key, value) in entries {
        let Some((group_name, nested_key)) = split_dotted_key(key, schema) else { continue };
        let nested_entry = normalize_property(group_name, &json!({ nested_key: value }));
        match merge_values(&object[group_name], &nested_entry) {
            Some(group) => object[group_name] = group,
            None => object[key] = value.clone(),
        }
    }
    object
}

/// Merges `first` and `second` recursively. Returns `None` if they have different non-null values at one key path.
pub(crate) fn merge_values(first: &Value, second: &Value) -> Option<Value> {
    match (first, second) {
        (Value::Null, other) | (other, Value::Null) => Some(other.clone()),
        (Value::Object(_), Value::Object(second_entries)) => {
            let mut object = first.clone();
            for (key, value) in second_entries {
                object[key] = merge_values(&object[key], value)?;
            }
            Some(object)
        }
        _ => (first == second).then(|| first.clone()),
    }
}
