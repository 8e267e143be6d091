//! Analyzes the output of a command: its status, the cause of a failure, and the lines that a review needs.

mod analysis;
mod lines;
mod symbols;
mod truncation;

pub(crate) use analysis::normalize_volatile_values;
pub use analysis::{OutputAnalysis, analyze_output};
pub(crate) use lines::find_last_content_line;
pub(crate) use symbols::build_outline;
pub use truncation::condense_output;
