//! Edits a profile's `cordis.patch.yml`. Every byte outside the edited range is preserved, and each edit is verified
//! by parsing the result before it is committed.

use std::rc::Rc;

use serde_json::{Value, json};
use yaml_edit::{Sequence, YamlFile};

use super::js_expressions::{ExpressionConflict, apply_diff};
use super::key_path;
use super::yaml_comments::restore_comments;
use super::yaml_parse::{YamlError, parse_yaml};
use super::yaml_update::{format_block_mapping, parse_mapping, update_mapping};
use crate::config::check_row_ids;
use crate::locale::Lang;
use crate::regexes::pattern;

pub(crate) const PACKAGE_NAME: &str = env!("CARGO_PKG_NAME");

/// Why a patch file cannot be parsed or edited. The CLI embeds the message in a sentence that names the file.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PatchError {
    #[error(transparent)]
    Yaml(#[from] YamlError),
    #[error("it is not a list of rows")]
    NotARowList,
    #[error("its layout does not allow a safe edit")]
    UnsafeEdit,
    /// A row's id nearly matches the plugin's, so the host ignores its config.
    #[error("{message}")]
    MisnamedRow { message: String },
    #[error(transparent)]
    Expression(#[from] ExpressionConflict),
}

/// The source text of a patch file and the rows parsed from it.
#[derive(Clone)]
pub struct PatchFile {
    text: String,
    rows: Rc<[Value]>,
}

fn is_plugin_row(row: &Value) -> bool {
    row["id"] == "advisor" && row["name"].as_str().is_none_or(|name| name == PACKAGE_NAME)
}

impl PatchFile {
    pub fn parse(text: String) -> Result<Self, PatchError> {
        match parse_yaml(&text)? {
            Value::Array(rows) => Ok(Self { text, rows: rows.into() }),
            Value::Null => Ok(Self { text, rows: Rc::default() }),
            _ => Err(PatchError::NotARowList),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn rows(&self) -> &[Value] {
        &self.rows
    }

    /// Returns the rows that the patch inserts, as opposed to the existing rows that it configures.
    pub(crate) fn iter_inserted_rows(&self) -> impl Iterator<Item = &Value> {
        self.rows.iter().filter_map(|row| row["insert"].as_array()).flatten()
    }

    /// Returns the `config` of each row that configures this plugin. The host uses the last one, without merging.
    pub fn list_configs(&self) -> Vec<Value> {
        self.rows.iter().filter(|row| is_plugin_row(row)).filter_map(|row| row.get("config").cloned()).collect()
    }

    /// Returns the plugin config that the host takes from this file, or `null` if there is none.
    pub fn get_config(&self) -> Value {
        self.list_configs().pop().unwrap_or_default()
    }

    /// Returns the text that results from applying `edit` to the sequence of rows, or `None` if the edit fails.
    fn render_edit(&self, edit: impl FnOnce(Sequence) -> Option<()>) -> Option<String> {
        let file: YamlFile = self.text.parse().ok()?;
        edit(file.document()?.as_sequence()?)?;
        Some(file.to_string())
    }

    /// Replaces the contents with `text`, provided that an independent parser reads `expected_rows` from it.
    fn commit_edit(&mut self, text: Option<String>, expected_rows: &[Value]) -> Result<(), PatchError> {
        let edited_patch = text.and_then(|text| Self::parse(text).ok());
        *self = edited_patch.filter(|patch| patch.rows() == expected_rows).ok_or(PatchError::UnsafeEdit)?;
        Ok(())
    }

    /// Returns the text of a file that has no rows, with `row_yaml` added. The host's `[]` placeholder is replaced by
    /// a block sequence, which a user can extend.
    fn render_first_row(&self, row_yaml: &str) -> String {
        let text = &self.text;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let item = format!("- {}", row_yaml.replace('\n', &format!("{newline}  ")));
        match pattern!(r"(?m)^\u{feff}?\[ *\]").find(text) {
            Some(placeholder) => {
                let (prefix, suffix) = text.split_at(placeholder.end());
                format!("{}{item}{suffix}", prefix.trim_end_matches(['[', ' ', ']']))
            }
            None if text.is_empty() || text.ends_with('\n') => format!("{text}{item}{newline}"),
            None => format!("{text}{newline}{item}{newline}"),
        }
    }

    /// Appends a row. `row_yaml` is the source of a block mapping.
    pub(super) fn append_row(&mut self, row_yaml: &str) -> Result<(), PatchError> {
        let expected_rows = [self.rows(), &[parse_yaml(row_yaml)?]].concat();
        let text = if self.rows.is_empty() {
            Some(self.render_first_row(row_yaml))
        } else {
            self.render_edit(|rows| {
                rows.push(parse_mapping(row_yaml)?);
                Some(())
            })
        };
        self.commit_edit(text, &expected_rows)
    }

    /// Removes the first row that satisfies `predicate`. This is the inverse of appending that row.
    pub fn remove_row(&mut self, predicate: impl Fn(&Value) -> bool) -> Result<(), PatchError> {
        let Some(index) = self.rows.iter().position(predicate) else { return Ok(()) };
        let mut expected_rows = self.rows.to_vec();
        expected_rows.remove(index);
        let text = self.render_edit(|rows| {
            rows.remove(index)?;
            Some(())
        });
        self.commit_edit(text, &expected_rows)
    }

    /// Sets the plugin setting at `path` to `value`, under the keys that the file already uses for it.
    pub fn set_setting(&mut self, path: &[&str], value: &Value) -> Result<(), PatchError> {
        if let Some(reason) = check_row_ids(&self.rows) {
            return Err(PatchError::MisnamedRow {
                message: reason.translate(Lang::En).trim_end_matches('.').to_owned(),
            });
        }
        let mut new_config = self.get_config();
        key_path::set_value(&mut new_config, path, Some(value));
        let source_config = self.compute_source_config(&self.get_config(), &new_config)?;
        self.set_config(&source_config)
    }

    /// Returns the config to write to the file when the evaluated config changes from `old` to `new`.
    pub(super) fn compute_source_config(&self, old: &Value, new: &Value) -> Result<Value, ExpressionConflict> {
        apply_diff(&self.get_config(), old, new, "config")
    }

    /// Writes `config` to the row that the host uses, or to a new row. Only the values that differ are rewritten.
    pub(super) fn set_config(&mut self, config: &Value) -> Result<(), PatchError> {
        let configured_index = self.rows.iter().rposition(|row| is_plugin_row(row) && row.get("config").is_some());
        let Some(index) = configured_index.or_else(|| self.rows.iter().rposition(is_plugin_row)) else {
            return self.append_row(&format!("id: advisor\n{}", format_block_mapping(&json!({ "config": config }))));
        };
        let mut expected_rows = self.rows.to_vec();
        expected_rows[index]["config"] = config.clone();
        let text = self.render_edit(|rows| {
            update_mapping(rows.get(index)?.as_mapping()?, &self.rows[index], &expected_rows[index])
        });
        self.commit_edit(text.map(|text| restore_comments(&self.text, &text)), &expected_rows)
    }
}
