//! Detects a row that configures this plugin under a misspelled ID. The host skips such a row, so its privacy rules
//! would not apply.

use serde_json::Value;

use crate::locale::{LocalizedMessage, localized_message};

/// Converts a `character` in the fullwidth range `Ａ` to `ｚ` to its ASCII equivalent.
fn to_halfwidth(character: char) -> char {
    if ('Ａ'..='ｚ').contains(&character) { char::from((character as u32 - 0xfee0) as u8) } else { character }
}

/// Returns the alphanumeric characters of `id`, in lowercase and halfwidth form.
fn normalize_id(id: &str) -> String {
    id.chars().filter(|character| character.is_alphanumeric()).map(to_halfwidth).collect::<String>().to_lowercase()
}

/// Returns the error message for the first of a patch file's `rows` that has a `config` and a misspelling of the ID
/// `advisor`.
pub(crate) fn check_row_ids(rows: &[Value]) -> Option<LocalizedMessage> {
    let mut ids = rows.iter().filter(|row| row.get("config").is_some()).filter_map(|row| row["id"].as_str());
    let id = ids.find(|id| *id != "advisor" && matches!(&*normalize_id(id), "advisor" | "dshadvisorrs"))?;
    Some(localized_message!("settings.misnamed", id = id))
}
