//! Parses and replaces step citations. The advisor cites a step as §N, numbered over the session; the UI identifies
//! it by its turn and its tool call.

use regex::{Captures, Regex};

use crate::locale::{Lang, translate};
use crate::regexes::pattern;
use crate::types::{StepNumber, TurnNumber, stored};

stored! { "camelCase"
    pub struct StepReference {
        /// The N of §N.
        pub number: StepNumber,
        /// `turn` and `step` use the host's numbering.
        pub turn: TurnNumber,
        pub step: u32,
        /// `call_id` and `call` are empty if the step is an answer without a tool call.
        pub call_id: String,
        pub call: String,
    }
}

impl StepReference {
    pub(crate) fn format_label(&self, lang: Lang) -> String {
        let call = if self.call.is_empty() { lang.get_text("ui.theAnswer") } else { &self.call };
        translate!(lang, "ui.place", turn = self.turn, step = self.step, call = call)
    }
}

/// Matches a citation or a range of citations. Also matches code and section references of standards, without
/// capturing, so that a `§` inside them is skipped.
fn get_citation_regex() -> &'static Regex {
    pattern!(
        r"(?s)```.*?```|\b(?:RFC|PEP|ISO|spec) ?\d*,? §|`§(\d{1,7})`|`[^`\n]*`|§ ?(\d{1,7})(?:[-–]§?(\d{1,7}))?(?:\.\d+)?"
    )
}

fn parse_step_numbers(captures: &Captures) -> Vec<StepNumber> {
    // "§4.2" refers to a section of a document, not to a step.
    if captures[0].contains('.') {
        return Vec::new();
    }
    captures.iter().skip(1).flatten().filter_map(|digits| digits.as_str().parse().ok().map(StepNumber)).collect()
}

pub(crate) fn find_cited_steps(text: &str) -> Vec<StepNumber> {
    get_citation_regex().captures_iter(text).flat_map(|captures| parse_step_numbers(&captures)).collect()
}

/// Returns `text` with each citation of a step in `references` replaced by the result of `format_reference`.
pub(crate) fn replace_citations(
    text: &str,
    references: &[StepReference],
    format_reference: impl Fn(&StepReference) -> String,
) -> String {
    let format_step = |number| references.iter().find(|reference| reference.number == number).map(&format_reference);
    let format_citation = |captures: &Captures| {
        let labels: Option<Vec<String>> = parse_step_numbers(captures).into_iter().map(format_step).collect();
        match labels {
            Some(labels) if !labels.is_empty() => labels.join(" – "),
            _ => captures[0].to_owned(),
        }
    };
    get_citation_regex().replace_all(text, format_citation).into_owned()
}
