//! Renders one step without truncation, for the `read_step` tool. The step is parsed from the log again, under the same
//! privacy rules as the condensed history.

use super::format_call::FormattedCall;
use crate::protocol::{LogEntry, ToolResult};
use crate::redact::{RedactedText, format_redacted};
use crate::transcript::CallParser;
use crate::transcript::tool_call::{Call, Visibility, withhold_programs};
use crate::types::StepNumber;

/// Renders `step` from `entries`, which start with the log entry of `step` and end at the next assistant message.
pub(crate) fn render_full_step(call_parser: &CallParser, step: StepNumber, entries: Vec<LogEntry>) -> RedactedText {
    let mut output = RedactedText::default();
    let mut pending_calls: Vec<(String, Call)> = Vec::new();
    for (entry_index, entry) in entries.into_iter().enumerate() {
        match entry {
            LogEntry::Assistant { text, calls } if entry_index == 0 => {
                output.push(&call_parser.redactor.redact(text));
                pending_calls.extend(calls.iter().map(|call| (call.id.clone(), call_parser.parse_call(call))));
            }
            LogEntry::NestedCall(inner_call, mut result) => {
                let mut inner_call = call_parser.parse_call(&inner_call);
                let text = render_call_with_result(call_parser, step, &mut inner_call, &mut result);
                if entry_index == 0 {
                    return text;
                }
                withhold_programs(pending_calls.iter_mut().map(|(_, call)| call), &inner_call);
            }
            LogEntry::Result(mut result) => {
                if let Some(call_index) = pending_calls.iter().position(|(call_id, _)| *call_id == result.id) {
                    let (_, mut call) = pending_calls.remove(call_index);
                    output.push(&render_call_with_result(call_parser, step, &mut call, &mut result));
                }
            }
            _ => {}
        }
    }
    for (_, call) in pending_calls {
        output.push(&render_call(step, &call));
    }
    output
}

fn render_call(step: StepNumber, call: &Call) -> RedactedText {
    if call.visibility == Visibility::Full {
        format_redacted!("\ncall: {} {}\n{}", call.name, call.subject, call.body)
    } else {
        let label = FormattedCall::new(step, call).label;
        format_redacted!("\ncall: {}\n", label.transform(|label| label.trim_start_matches('§').into()))
    }
}

fn render_call_with_result(
    call_parser: &CallParser,
    step: StepNumber,
    call: &mut Call,
    result: &mut ToolResult,
) -> RedactedText {
    let output = call_parser.redact_result(call, result);
    if call.visibility == Visibility::Full {
        format_redacted!("{}\nresult:\n{}\n", render_call(step, call), call.filter_output(output))
    } else {
        render_call(step, call)
    }
}
