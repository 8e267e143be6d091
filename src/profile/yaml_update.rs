//! Updates a YAML syntax tree in place. Only the nodes that differ are modified, which preserves comments.

use serde_json::{Value, json};
use yaml_edit::{Document, Mapping, Sequence, YamlNode};

use super::js_expressions::EXPRESSION_KEY;

/// Returns whether YAML parses `text` as a string even without quotes.
fn is_plain_string(text: &str) -> bool {
    text.starts_with(|character: char| character.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_./-".contains(&byte))
        && !crate::text::is_in_word_list(text, "true false null yes no on off y n")
}

/// Formats `value` in flow style, on a single line.
fn format_flow_value(value: &Value) -> String {
    match value {
        Value::String(text) if is_plain_string(text) => text.clone(),
        Value::Object(entries) if entries.contains_key(EXPRESSION_KEY) => format!("!!js {}", entries[EXPRESSION_KEY]),
        Value::Array(items) => format!("[{}]", items.iter().map(format_flow_value).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let formatted_entries: Vec<String> =
                entries.iter().map(|(key, value)| format_flow_entry(key, value)).collect();
            format!("{{{}}}", formatted_entries.join(", "))
        }
        scalar => scalar.to_string(),
    }
}

fn format_flow_entry(key: &str, value: &Value) -> String {
    format!("{}: {}", format_flow_value(&json!(key)), format_flow_value(value))
}

/// Formats `mapping` and its nested mappings in block style, with one entry per line.
pub(super) fn format_block_mapping(mapping: &Value) -> String {
    let format_entry = |(key, value): (&String, &Value)| match value.as_object() {
        Some(entries) if !entries.is_empty() && !entries.contains_key(EXPRESSION_KEY) => {
            format!("{}:\n  {}", format_flow_value(&json!(key)), format_block_mapping(value).replace('\n', "\n  "))
        }
        _ => format_flow_entry(key, value),
    };
    mapping.as_object().into_iter().flatten().map(format_entry).collect::<Vec<_>>().join("\n")
}

pub(super) fn parse_mapping(text: &str) -> Option<Mapping> {
    format!("{text}\n").parse::<Document>().ok()?.as_mapping()
}

/// Parses `entry_yaml`, a `key: value` entry, and returns the value's node.
fn parse_entry_value(entry_yaml: &str) -> Option<YamlNode> {
    parse_mapping(entry_yaml)?.values().next()
}

/// Updates the children of `node` from `old` to `new`. Returns `None` if the caller must replace the node instead.
/// That includes an alias, which is replaced by its expanded value.
fn update_children(node: Option<YamlNode>, old: &Value, new: &Value) -> Option<()> {
    let node = node?;
    match (old, new) {
        (Value::Object(_), Value::Object(new_entries)) if !new_entries.is_empty() => {
            update_mapping(node.as_mapping()?, old, new)
        }
        (Value::Array(old_items), Value::Array(new_items)) if !new_items.is_empty() && !old_items.is_empty() => {
            update_sequence(node.as_sequence()?, old_items, new_items)
        }
        _ => None,
    }
}

/// Updates `sequence` from `old_items` to `new_items`. Returns `None` if the syntax tree does not support the edit.
fn update_sequence(sequence: &Sequence, old_items: &[Value], new_items: &[Value]) -> Option<()> {
    let create_node = |value: &Value| parse_entry_value(&format!("item: {}", format_flow_value(value)));
    let mut remaining_items = old_items;
    for (index, value) in new_items.iter().enumerate() {
        let is_deleted = |old_item: &Value| !new_items[index..].contains(old_item);
        // Remove a run of deleted items if a retained item follows it.
        if let Some(deleted_count) = remaining_items.iter().position(|old_item| old_item == value)
            && remaining_items[..deleted_count].iter().all(is_deleted)
        {
            for _ in 0..deleted_count {
                sequence.remove(index)?;
            }
            remaining_items = &remaining_items[deleted_count..];
        }
        match remaining_items.split_first() {
            Some((old_item, tail)) if old_item == value => remaining_items = tail,
            Some((old_item, tail)) if is_deleted(old_item) => {
                if update_children(sequence.get(index), old_item, value).is_none() {
                    sequence.set(index, create_node(value)?);
                }
                remaining_items = tail;
            }
            _ => sequence.insert(index, create_node(value)?),
        }
    }
    for _ in remaining_items {
        sequence.remove(new_items.len())?;
    }
    Some(())
}

/// Updates `mapping` from the object `old` to `new`. Returns `None` if the syntax tree does not support the edit.
pub(super) fn update_mapping(mapping: &Mapping, old: &Value, new: &Value) -> Option<()> {
    let old_entries = old.as_object()?;
    let new_entries = new.as_object()?;
    let mut removed_keys: Vec<&String> = old_entries.keys().filter(|key| !new_entries.contains_key(*key)).collect();
    for (key, value) in new_entries.iter().filter(|(key, value)| old_entries.get(*key) != Some(value)) {
        let renamed_index = removed_keys
            .iter()
            .position(|removed_key| old_entries[*removed_key] == *value && !old_entries.contains_key(key));
        if let Some(index) = renamed_index {
            mapping.rename_key(removed_keys.remove(index).as_str(), key.as_str());
            continue;
        }
        let is_updated = old_entries
            .get(key)
            .is_some_and(|old_value| update_children(mapping.get(key.as_str()), old_value, value).is_some());
        if !is_updated {
            mapping.set(key.as_str(), parse_entry_value(&format_block_mapping(&json!({ key: value })))?);
        }
    }
    for key in removed_keys {
        mapping.remove(key.as_str())?;
    }
    Some(())
}
