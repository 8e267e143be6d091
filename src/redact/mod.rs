//! Redacts secrets, and keeps text that has not passed through the redactor out of model requests.

mod byte_scan;
mod high_entropy;
mod known_formats;
mod known_secrets;
mod labeled_values;
mod labels;
mod lexical;
mod prefilter;
mod redacted_text;
mod redactor;
mod scanner;
mod secret_file_values;
mod secret_files;
mod secret_match;
mod separator;
mod text_context;

pub(crate) use labels::is_secret_name;
pub use redacted_text::RedactedText;
pub(crate) use redacted_text::{TrustedDisplay, format_redacted};
pub use redactor::Redactor;
pub(crate) use secret_files::is_secret_file;
pub(crate) use secret_match::PLACEHOLDER_PREFIX;
pub use text_context::TextContext;
