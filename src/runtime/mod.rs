//! The core's only I/O interface: requests that the shim executes.

mod executor;
mod requests;

pub(crate) use executor::Io;
pub(crate) use requests::{ModelInfo, ProgramOutput};
