//! Parses and edits a profile's `cordis.patch.yml`, for both the CLI and the running plugin.

pub mod fallback_preset;
pub(crate) mod js_expressions;
pub(crate) mod key_path;
pub mod patch_file;
pub mod save;
mod yaml_comments;
pub mod yaml_parse;
mod yaml_update;
