//! Integration tests that run the core on simulated time, with one module per feature.

mod changes;
mod checks;
mod commands;
mod completion;
mod event_properties;
mod harm;
mod host_tools;
mod investigation;
mod ledger;
mod loops;
mod patrol;
mod prompt;
mod recovery;
mod redaction;
mod replies;
mod settings;
mod settings_save;
mod setup;
mod shell;
mod support;
mod text_properties;
mod tools;
mod turn_status;
mod user_actions;
mod workspace_tracking;
