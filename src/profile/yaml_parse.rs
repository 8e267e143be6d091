//! Parses YAML into JSON values, with the same semantics as the host.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};
use serde_json::{Map, Number, Value, json};

use super::js_expressions::EXPRESSION_KEY;

const MAX_DEPTH: usize = 64;
/// Bounds alias expansion, which can grow a small file exponentially.
const MAX_VALUE_COUNT: usize = 200_000;
/// The anchor id that the parser reports for a node without an anchor.
const NO_ANCHOR_ID: usize = 0;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum YamlError {
    #[error(transparent)]
    Syntax(#[from] ScanError),
    #[error("nested more than {MAX_DEPTH} deep at line {line_number}")]
    TooDeep { line_number: usize },
    #[error("an alias of itself at line {line_number}")]
    RecursiveAlias { line_number: usize },
    #[error("too many values at line {line_number}")]
    TooManyValues { line_number: usize },
    #[error("a second document at line {line_number}")]
    MultipleDocuments { line_number: usize },
}

/// A parsed value and the cost of cloning it.
#[derive(Clone)]
struct Node {
    value: Value,
    /// The number of values in the subtree. Every 64 bytes of a scalar count as one more.
    size: usize,
    depth: usize,
}

/// A sequence or mapping whose end event has not been read yet.
struct OpenCollection {
    children: Vec<Node>,
    anchor_id: usize,
}

fn parse_scalar(text: &str, style: ScalarStyle, tag: Option<&str>) -> Value {
    match (tag, text) {
        (Some("js"), _) => json!({ EXPRESSION_KEY: text }),
        _ if style != ScalarStyle::Plain || tag == Some("str") => text.into(),
        (_, "" | "~" | "null" | "Null" | "NULL") => Value::Null,
        (_, "true" | "True" | "TRUE") => true.into(),
        (_, "false" | "False" | "FALSE") => false.into(),
        _ => parse_number(text).map_or_else(|| text.into(), Value::Number),
    }
}

fn parse_number(text: &str) -> Option<Number> {
    match text.parse::<i64>() {
        Ok(integer) => Some(integer.into()),
        Err(_) => Number::from_f64(text.parse().ok()?),
    }
}

/// Builds an object from `children`, in which keys and values alternate. Expands `<<` merge keys.
fn build_mapping(children: Vec<Value>) -> Value {
    let mut entries = Map::new();
    let mut children = children.into_iter();
    while let Some(entry) = children.next().zip(children.next()) {
        match entry {
            (key, Value::Object(merged_entries)) if key == "<<" => {
                for (key, value) in merged_entries {
                    entries.entry(key).or_insert(value);
                }
            }
            (Value::String(key), value) => {
                entries.insert(key, value);
            }
            (key, value) => {
                entries.insert(key.to_string(), value);
            }
        }
    }
    Value::Object(entries)
}

/// Parses the single document in `text`. Returns `null` if `text` is empty or contains only comments.
pub fn parse_yaml(text: &str) -> Result<Value, YamlError> {
    let mut stack: Vec<OpenCollection> = Vec::new();
    let mut anchored_nodes: HashMap<usize, Node> = HashMap::new();
    let mut root = None;
    let mut value_count = 0;
    for parse_result in Parser::new_from_str(text.trim_start_matches('\u{feff}')) {
        let (event, span) = parse_result?;
        let line_number = span.start.line();
        let (node, anchor_id) = match event {
            Event::SequenceStart(anchor_id, _) | Event::MappingStart(anchor_id, _) => {
                if stack.len() == MAX_DEPTH {
                    return Err(YamlError::TooDeep { line_number });
                }
                stack.push(OpenCollection { children: Vec::new(), anchor_id });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(OpenCollection { children, anchor_id }) = stack.pop() else { continue };
                let size = children.iter().map(|child| child.size).sum::<usize>() + 1;
                let depth = children.iter().map(|child| child.depth).max().unwrap_or(0) + 1;
                let values = children.into_iter().map(|child| child.value).collect();
                let value = if event == Event::MappingEnd { build_mapping(values) } else { Value::Array(values) };
                (Node { value, size, depth }, anchor_id)
            }
            Event::Scalar(text, style, anchor_id, tag) => {
                let value = parse_scalar(&text, style, tag.as_ref().map(|tag| tag.suffix.as_str()));
                (Node { value, size: 1 + text.len() / 64, depth: 1 }, anchor_id)
            }
            Event::Alias(anchor_id) => {
                let target = anchored_nodes.get(&anchor_id).ok_or(YamlError::RecursiveAlias { line_number })?;
                value_count += target.size;
                (target.clone(), NO_ANCHOR_ID)
            }
            _ => continue,
        };
        let has_anchor = anchor_id != NO_ANCHOR_ID;
        value_count += if has_anchor { node.size } else { 1 };
        if value_count > MAX_VALUE_COUNT || node.depth > MAX_DEPTH {
            return Err(YamlError::TooManyValues { line_number });
        }
        if has_anchor {
            anchored_nodes.insert(anchor_id, node.clone());
        }
        if let Some(parent) = stack.last_mut() {
            parent.children.push(node);
        } else if root.is_none() {
            root = Some(node.value);
        } else if !node.value.is_null() {
            return Err(YamlError::MultipleDocuments { line_number });
        }
    }
    Ok(root.unwrap_or_default())
}
