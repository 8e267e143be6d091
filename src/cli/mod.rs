//! The `dsh-advisor-rs` command: `install`, `doctor`, `report`, `import`, `uninstall` and `restore`.

mod arguments;
mod backup;
mod command;
mod doctor;
mod import;
mod install;
pub mod legacy_settings;
mod manifest;
mod providers;
mod report;
mod system;
mod target_profile;
mod uninstall;

pub use arguments::CliArguments;
pub use command::run_cli;
pub use system::{SystemRequest, SystemResponse};
