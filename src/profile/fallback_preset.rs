//! The fallback preset: a row outside the plugin's bundle through which Advisor Mode sessions continue as Standard.
//!
//! Without a preset that has the plugin's preset id, the host cannot resume those sessions. If that preset was the
//! user's default, it cannot start any session.

use super::patch_file::{PatchError, PatchFile};

const ROW_ID: &str = "advisor-former-preset";
pub(crate) const FILE_NAME: &str = "advisor-former-preset.mjs";

pub(crate) fn has_row(patch: &PatchFile) -> bool {
    patch.iter_inserted_rows().any(|row| row["id"] == ROW_ID)
}

/// Appends the fallback preset's row to `patch`, unless it is already present.
pub fn add_row(patch: &mut PatchFile) -> Result<(), PatchError> {
    if has_row(patch) {
        return Ok(());
    }
    patch.append_row(&format!("insert: [{{id: {ROW_ID}, name: ./{FILE_NAME}}}]"))
}
