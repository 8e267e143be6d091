//! The core of the advisor plugin for DeepSeek Harness. It performs no I/O: the shim passes it the host's events and
//! executes the returned effects. See `docs/architecture.md`.
//!
//! The modules are grouped into layers, lowest first. `npm run lint` parses this order, and fails on an import from a
//! higher layer and on any import cycle.

// Layer: text
mod diff;
pub mod locale;
mod paths;
mod regexes;
mod text;

// Layer: plain types
pub mod types;

// Layer: foundations
pub mod config;
pub mod ledger;
mod prompts;
pub mod protocol;
pub mod redact;
mod runtime;

// Layer: shell
pub mod shell;

// Layer: workspace
mod workspace;

// Layer: transcript
mod transcript;

// Layer: review
pub mod review;

// Layer: session
mod session;

// Layer: triggers
mod triggers;

// Layer: entry points
pub mod cli;
mod commands;
mod engine;
pub mod profile;
mod router;
mod view;
#[cfg(any(feature = "wasm-core", feature = "wasm-setup"))]
mod wasm;

pub use engine::Engine;
