//! The plugin's prompt templates, loaded from the `.md` files in this directory.

pub(crate) mod quoting;

use crate::locale::fill_template;
use crate::redact::RedactedText;

/// Expands to the text of `src/prompts/<name>.md`.
macro_rules! prompt {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/prompts/", $name, ".md")).trim_end()
    };
}
pub(crate) use prompt;

/// The heading of the plugin's section in the working model's system prompt.
pub(crate) const POLICY_HEADING: &str = "## Advisor\n";

/// Returns `template` with each `{name}` placeholder replaced by its entry in `values`.
pub(crate) fn fill_prompt(template: &'static str, values: &[(&'static str, RedactedText)]) -> RedactedText {
    RedactedText::from_static(template).transform_with(values, |template, values| {
        let values: Vec<_> = values.iter().map(|(name, value)| (*name, value.to_string())).collect();
        fill_template(template, &values)
    })
}
