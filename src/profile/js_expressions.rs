//! Applies a change of the evaluated config to the source config, in which some values are `!!js` expressions.
//! The result of an expression may be a secret, so it must never replace the expression in the file.

use serde_json::Value;

/// The host represents a `!!js` value as an object that has the expression's source under this key.
pub(crate) const EXPRESSION_KEY: &str = "__jsExpr";

/// The change cannot be applied without writing the result of the expression at `key_path` to the file.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{key_path} is a !!js expression")]
pub struct ExpressionConflict {
    pub key_path: String,
}

pub(crate) fn is_expression(value: &Value) -> bool {
    value.get(EXPRESSION_KEY).is_some()
}

/// Returns whether `value` or any of its descendants is an expression.
pub(crate) fn contains_expression(value: &Value) -> bool {
    match value {
        Value::Object(entries) => is_expression(value) || entries.values().any(contains_expression),
        Value::Array(items) => items.iter().any(contains_expression),
        _ => false,
    }
}

/// Returns `source` with the difference between the evaluated values `old` and `new` applied to it.
/// `key_path` is the dotted path of `source`, for the error.
pub(super) fn apply_diff(
    source: &Value,
    old: &Value,
    new: &Value,
    key_path: &str,
) -> Result<Value, ExpressionConflict> {
    let join_key_path = |key: &str| format!("{key_path}.{key}");
    let report_conflict = || Err(ExpressionConflict { key_path: key_path.into() });
    match (source, old, new) {
        (Value::Null, ..) => Ok(new.clone()),
        _ if old == new => Ok(source.clone()),
        _ if is_expression(source) => match (old, new) {
            (_, Value::Object(_) | Value::Array(_)) => report_conflict(),
            (Value::String(old), Value::String(new)) if !old.is_empty() && new.contains(old) => report_conflict(),
            _ => Ok(new.clone()),
        },
        (Value::Object(source_entries), Value::Object(old_entries), Value::Object(new_entries)) => {
            let mut removed_keys: Vec<&String> =
                old_entries.keys().filter(|key| !new_entries.contains_key(*key)).collect();
            let mut entries = source_entries.clone();
            entries.retain(|key, _| !removed_keys.contains(&key));
            let mut has_changed_entry = false;
            for (key, value) in new_entries.iter().filter(|(key, value)| old_entries.get(*key) != Some(value)) {
                let renamed_index = removed_keys
                    .iter()
                    .position(|removed_key| old[removed_key] == *value && !old_entries.contains_key(key));
                let old_key = renamed_index.map_or(key, |index| removed_keys.remove(index));
                let updated_value = apply_diff(&source[old_key], &old[old_key], value, &join_key_path(old_key))?;
                entries.insert(key.clone(), updated_value);
                has_changed_entry = true;
            }
            // The result of a removed expression may have been merged into a changed entry.
            if has_changed_entry && let Some(key) = removed_keys.iter().find(|key| contains_expression(&source[key])) {
                return Err(ExpressionConflict { key_path: join_key_path(key) });
            }
            Ok(entries.into())
        }
        (Value::Array(source_items), Value::Array(old_items), Value::Array(new_items)) => {
            let mut items = Vec::new();
            for (new_index, value) in new_items.iter().enumerate() {
                let equal_index = old_items.iter().position(|old_item| old_item == value);
                let is_edited = old_items.get(new_index).is_some_and(|old_item| !new_items.contains(old_item));
                items.push(match equal_index.or(is_edited.then_some(new_index)) {
                    Some(index) => apply_diff(&source[index], &old[index], value, &join_key_path(&index.to_string()))?,
                    None => value.clone(),
                });
            }
            // An expression that evaluated to an empty string was not displayed, so the user did not remove it.
            for (source_item, old_item) in source_items.iter().zip(old_items) {
                if is_expression(source_item) && old_item == "" {
                    items.push(source_item.clone());
                }
            }
            Ok(items.into())
        }
        _ if contains_expression(source) && (new.is_object() || new.is_array()) => report_conflict(),
        _ => Ok(new.clone()),
    }
}
