//! Saves the settings card's edits. The host's own save would rewrite the entire config and discard its comments.

use serde_json::Value;

use super::key_path::{self, get_value};
use super::patch_file::{PatchError, PatchFile};
use crate::config::{Issue, Settings, check_row_ids, merge_values, normalize_config, normalize_setting};
use crate::locale::{Lang, translate};
use crate::protocol::{incoming, outgoing};

incoming! {
    /// A request to save settings.
    pub struct SaveRequest {
        /// The contents of the profile's patch file.
        pub text: String,
        /// The active config, in which the host has evaluated all `!!js` values.
        pub active_config: Value,
        /// Each edit is a list of changes that is applied atomically.
        pub edits: Vec<Vec<Change>>,
        #[cfg_attr(feature = "generate", ts(as = "String"))]
        pub lang: Lang,
    }

    pub struct Change {
        pub keys: Vec<String>,
        pub to: ChangeTarget,
        /// The value that was displayed when the user started the edit, for conflict detection.
        pub original_value: Value,
    }

    pub enum ChangeTarget {
        /// Sets the value. `null` and a blank string remove the setting.
        Value(Value),
        /// Renames the last key and retains the value.
        Name(String),
    }
}

outgoing! {
    /// The response to a [`SaveRequest`] request.
    pub struct SaveResponse {
        /// The new contents of the patch file.
        pub text: String,
        /// For each edit, the reason why it was not applied to `text`, if any.
        pub edit_errors: Vec<Option<EditError>>,
    }

    pub struct EditError {
        pub message: String,
        /// Whether the setting was modified concurrently.
        pub is_conflict: bool,
    }
}

/// Returns `value` normalized for the setting at `keys`, or `None` if it is `null` or a blank string.
fn normalize_input_value(keys: &[String], value: &Value) -> Option<Value> {
    let normalized = normalize_setting(keys, value);
    let is_blank = normalized.is_null() || normalized.as_str().is_some_and(|text| text.trim().is_empty());
    if is_blank { None } else { Some(normalized) }
}

/// Returns `config` with `change` applied, or `None` if a rename collides with a value that cannot be merged.
fn apply_change(mut config: Value, change: &Change) -> Option<Value> {
    let keys = &change.keys;
    let path: Vec<&str> = keys.iter().map(String::as_str).collect();
    // A list may be written as a single string, whose items are not addressable until it is normalized.
    if let [list_keys @ .., index] = &keys[..]
        && index.parse::<usize>().is_ok()
    {
        let normalized_list = get_value(&normalize_config(&config), list_keys).clone();
        key_path::set_value(&mut config, &path[..list_keys.len()], Some(&normalized_list));
    }
    match &change.to {
        ChangeTarget::Value(value) => {
            key_path::set_value(&mut config, &path, normalize_input_value(keys, value).as_ref());
        }
        ChangeTarget::Name(name) => {
            let old_keys = key_path::resolve_keys(&config, &path);
            let value = get_value(&config, &old_keys).clone();
            let (_, parent_keys) = keys.split_last()?;
            let new_keys = [parent_keys, std::slice::from_ref(name)].concat();
            let merged_value =
                match (get_value(&normalize_config(&config), &new_keys), normalize_setting(&new_keys, &value)) {
                    (Value::Null, _) => value,
                    (Value::Array(existing_items), Value::Array(moved_items)) => {
                        let added_items = moved_items.iter().filter(|item| !existing_items.contains(item));
                        existing_items.iter().chain(added_items).cloned().collect()
                    }
                    (existing_value, moved_value) => merge_values(existing_value, &moved_value)?,
                };
            key_path::set_value_at_keys(&mut config, &old_keys, None);
            let new_path: Vec<&str> = new_keys.iter().map(String::as_str).collect();
            key_path::set_value(&mut config, &new_path, Some(&merged_value));
        }
    }
    Some(config)
}

fn apply_edit(config: &Value, edit: &[Change]) -> Option<Value> {
    edit.iter().try_fold(config.clone(), apply_change)
}

/// Returns a message for the validation issues that `edit` would add to `config`. Existing issues are ignored, so that
/// an error in one setting does not block the repair of another.
fn describe_new_issues(config: &Value, edit: &[Change], lang: Lang) -> Option<String> {
    let Some(new_config) = apply_edit(config, edit) else { return Some(translate!(lang, "ui.nameTaken")) };
    let old_issues = Settings::from_json(config).get_issues(lang);
    let new_issues = Settings::from_json(&new_config).get_issues(lang);
    let is_rename = edit.iter().any(|change| matches!(change.to, ChangeTarget::Name(_)));
    let is_repair = new_issues.len() < old_issues.len() || is_rename;
    if is_repair {
        return None;
    }
    let format_issue = |issue: &Issue| {
        if edit.iter().any(|change| change.keys == issue.keys) {
            issue.message.clone()
        } else {
            format!("{}: {}", issue.path, issue.message)
        }
    };
    let added_issues = new_issues.iter().filter(|issue| !old_issues.contains(issue));
    let message = added_issues.map(format_issue).collect::<Vec<_>>().join(" ");
    if message.is_empty() { None } else { Some(message) }
}

/// Returns a edit_error if a value in the normalized `config` is neither the one that `edit` started from nor its target.
fn detect_conflict(config: &Value, edit: &[Change], lang: Lang) -> Option<EditError> {
    let is_conflicting = |change: &&Change| {
        let current_value = get_value(config, &change.keys);
        let is_already_applied = match &change.to {
            ChangeTarget::Value(value) => {
                normalize_input_value(&change.keys, value).unwrap_or_default() == *current_value
            }
            ChangeTarget::Name(_) => false,
        };
        normalize_setting(&change.keys, &change.original_value) != *current_value && !is_already_applied
    };
    let conflicting_change = edit.iter().find(is_conflicting)?;
    let message = match get_value(config, &conflicting_change.keys) {
        Value::Null => translate!(lang, "ui.conflictUnset"),
        value => translate!(lang, "ui.conflict", value = value),
    };
    Some(EditError { message, is_conflict: true })
}

/// Writes the change of the evaluated config from `old` to `new` to `patch`.
fn write_config(patch: &mut PatchFile, old: &Value, new: &Value, lang: Lang) -> Result<(), EditError> {
    let create_error = |message| EditError { message, is_conflict: false };
    let source_config = patch
        .compute_source_config(old, new)
        .map_err(|conflict| create_error(translate!(lang, "ui.computed", path = conflict.key_path)))?;
    patch.set_config(&source_config).map_err(|_| create_error(translate!(lang, "ui.entangled")))
}

/// Applies every valid edit of `request`, so that one invalid value does not block the others.
pub fn save_settings(request: &SaveRequest) -> Result<SaveResponse, PatchError> {
    let edits = &request.edits;
    let lang = request.lang;
    let mut patch = PatchFile::parse(request.text.clone())?;
    if let Some(reason) = check_row_ids(patch.rows()) {
        return Err(PatchError::MisnamedRow { message: reason.translate(lang) });
    }
    let mut config = request.active_config.clone();
    let mut edit_errors: Vec<Option<EditError>> =
        edits.iter().map(|edit| detect_conflict(&normalize_config(&config), edit, lang)).collect();
    let mut pending_indices: Vec<usize> = (0..edits.len()).filter(|index| edit_errors[*index].is_none()).collect();
    // One edit may depend on another: a cost limit requires a price, for example.
    while let Some(position) =
        pending_indices.iter().position(|index| describe_new_issues(&config, &edits[*index], lang).is_none())
    {
        let index = pending_indices.remove(position);
        let Some(new_config) = apply_edit(&config, &edits[index]) else { continue };
        if new_config == config {
            continue;
        }
        match write_config(&mut patch, &config, &new_config, lang) {
            Ok(()) => config = new_config,
            Err(edit_error) => edit_errors[index] = Some(edit_error),
        }
    }
    for index in pending_indices {
        edit_errors[index] =
            describe_new_issues(&config, &edits[index], lang).map(|message| EditError { message, is_conflict: false });
    }
    Ok(SaveResponse { text: patch.text().into(), edit_errors })
}
