//! Reads and writes a setting in the source config, where one key may contain several dot-separated path segments.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::js_expressions::EXPRESSION_KEY;

/// Returns the entry `key` of an object, or the item of an array if `key` is an index.
fn get_child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

/// Returns the descendant of `root` at the literal `keys`, or `null` if there is none.
pub(crate) fn get_value<'a>(root: &'a Value, keys: &[impl AsRef<str>]) -> &'a Value {
    keys.iter().try_fold(root, |value, key| get_child(value, key.as_ref())).unwrap_or(&Value::Null)
}

/// Returns the literal keys that address the segments of `path`, preferring keys that exist in `config`.
pub(super) fn resolve_keys(config: &Value, path: &[&str]) -> Vec<String> {
    let candidates = (1..=path.len()).filter_map(|segment_count| {
        let key = path[..segment_count].join(".");
        let remaining_keys = resolve_keys(get_child(config, &key)?, &path[segment_count..]);
        Some([vec![key], remaining_keys].concat())
    });
    let best_candidate = candidates.max_by_key(|keys| (!get_value(config, keys).is_null(), Reverse(keys.len())));
    best_candidate.unwrap_or_else(|| path.iter().map(|key| (*key).to_owned()).collect())
}

/// Sets the setting at `path` under the keys that `config` already uses for it. Removes it if `value` is `None`.
pub(crate) fn set_value(config: &mut Value, path: &[&str], value: Option<&Value>) {
    set_value_at_keys(config, &resolve_keys(config, path), value);
}

/// Sets the descendant of `target` at the literal `keys`. Removes it if `value` is `None`.
pub(super) fn set_value_at_keys(target: &mut Value, keys: &[String], value: Option<&Value>) {
    let Some((key, remaining_keys)) = keys.split_first() else {
        *target = value.cloned().unwrap_or(json!({}));
        return;
    };
    if value.is_none() && get_child(target, key).is_none() {
        return;
    }
    let should_remove = remaining_keys.is_empty() && value.is_none();
    match (target, key.parse::<usize>()) {
        (Value::Array(items), Ok(index)) if index < items.len() => {
            if should_remove {
                items.remove(index);
            } else {
                set_value_at_keys(&mut items[index], remaining_keys, value);
            }
        }
        (Value::Object(entries), _) if should_remove => {
            entries.remove(key);
        }
        (Value::Object(entries), _) if !entries.contains_key(EXPRESSION_KEY) => {
            set_value_at_keys(entries.entry(key).or_insert(Value::Null), remaining_keys, value);
        }
        (target, _) => {
            // A gate in shorthand form (`loop: false`) retains its enabled state when it becomes a mapping.
            let is_gate_shorthand = key == "threshold" && (target.is_boolean() || target.is_string());
            *target = if is_gate_shorthand { json!({ "enabled": target }) } else { json!({}) };
            set_value_at_keys(target, keys, value);
        }
    }
}
