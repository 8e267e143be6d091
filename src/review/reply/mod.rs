//! Parses the verdict from a model reply in any of the formats that models produce, and preserves the advice verbatim.

mod json;
mod keywords;
mod reasoning;
mod risks;
mod text;

use crate::regexes::pattern;
use crate::text::truncate_middle;
use crate::types::Verdict;

/// Several times the length that the prompt requests.
const MAX_GUIDANCE_BYTES: usize = 16_000;
const MAX_RISK_BYTES: usize = 2_000;
/// Risks beyond this count are appended to the guidance.
const MAX_RISK_COUNT: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedReply {
    pub verdict: Verdict,
    pub guidance: String,
    pub risks: Vec<String>,
}

/// Splits `reply` into verdict, guidance and risks. A `reply` without a recognizable verdict yields `Verdict::Note`.
pub fn parse_reply(reply: &str) -> ParsedReply {
    let reply = reasoning::strip_reasoning(&pattern!(r"<\|(?:begin|end)_of_box\|>|\r").replace_all(reply, ""));
    let (json_reply, remaining_text) = json::extract_verdict_object(&reply);
    let (verdict, advice) = text::extract_verdict(&remaining_text, json_reply.as_ref().map(|parsed| parsed.verdict));
    let (text_guidance, text_risks) = risks::extract_risks(&advice);
    let json_reply = json_reply.unwrap_or_default();

    let mut risks = json_reply.risks;
    risks.extend(text_risks);
    risks.retain(|risk| risks::has_content(risk));
    let excess_risks = risks.split_off(risks.len().min(MAX_RISK_COUNT));

    let sections =
        [json_reply.guidance.trim(), text_guidance.trim_end().trim_start_matches('\n'), &excess_risks.join("\n")];
    let sections: Vec<&str> = sections.into_iter().filter(|section| !section.trim().is_empty()).collect();
    ParsedReply {
        verdict,
        guidance: truncate_middle(&sections.join("\n\n"), MAX_GUIDANCE_BYTES),
        risks: risks.iter().map(|risk| truncate_middle(risk.trim(), MAX_RISK_BYTES)).collect(),
    }
}
