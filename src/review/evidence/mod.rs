//! Converts a workspace diff and a transcript into the redacted evidence of a review.

mod change_format;
mod change_parts;
pub(super) mod changes;
pub(super) mod facts;
pub(super) mod file_access;
mod notebook;

pub(crate) use changes::ChangeList;
pub(crate) use facts::{FactCollector, Facts};
pub(crate) use file_access::{AccessBasis, FileAccess};
