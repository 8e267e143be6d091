//! The settings: their types, normalization and validation, and their schemas for the host and the settings card.

mod fields;
mod legacy_plugins;
mod normalize;
mod row_id_check;
mod schema;
mod settings;
mod validate;

pub use fields::{Field, FieldKind, list_fields};
pub(crate) use legacy_plugins::{LEGACY_PLUGINS, find_legacy_plugin};
pub use normalize::normalize_config;
pub(crate) use normalize::{merge_values, normalize_setting};
pub(crate) use row_id_check::check_row_ids;
pub use schema::{SCHEMA, build_host_schema};
pub(crate) use settings::get_non_blank;
pub use settings::{Config, FailureMode, FileTier, Mode, Price, Privacy, RepoContext, ToolName, ToolPolicy};
pub use validate::{Issue, Settings, Suggestion, ValidatedConfig};
