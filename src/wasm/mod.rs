//! The WebAssembly exports. They are split into two modules, so that DSH does not load the CLI at every startup.

mod boundary;
#[cfg(feature = "wasm-core")]
mod core;
#[cfg(feature = "wasm-setup")]
mod setup;
