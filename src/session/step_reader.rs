//! Rereads one step from the log, with the steps of the subagents that it started, for the advisor's `read_step`.

use super::log_reader::ParsedLog;
use super::state::Session;
use crate::protocol::LogEntry;
use crate::redact::{RedactedText, format_redacted};
use crate::review::ToolError;
use crate::review::history::render_full_step;
use crate::review::prompt::summarize_subagent_steps;
use crate::types::{LogSeq, StepNumber};

const MAX_SUBAGENT_COUNT: usize = 8;

pub(super) async fn read_step(
    session: &Session,
    step: StepNumber,
    substep: Option<StepNumber>,
) -> Result<RedactedText, ToolError> {
    let mut range = session.log.transcript().get_step_range(step).ok_or(ToolError::UnknownStep)?;
    let mut entries = Vec::new();
    while range.start < range.end {
        let (chunk, next_seq) = session.io.read_log(range.start, range.end).await;
        entries.extend(chunk.into_iter().map(|(_, entry)| entry));
        range.start = next_seq;
    }
    let mut subagent_summary = RedactedText::default();
    if let Some((log, subagent_entries)) = read_subagent_logs(session, &entries).await {
        if let Some(substep) = substep {
            let range = log.transcript.get_step_range(substep).ok_or(ToolError::UnknownSubstep)?;
            let entries = subagent_entries[range.start.0 as usize..range.end.0 as usize].to_vec();
            return Ok(render_full_step(&log.transcript.call_parser, substep, entries));
        }
        subagent_summary = summarize_subagent_steps(&log.history);
    }
    Ok(format_redacted!(
        "{}{}",
        render_full_step(&session.log.transcript().call_parser, step, entries),
        subagent_summary
    ))
}

/// Concatenates the logs of the subagents that `step_entries` started, under this session's privacy settings.
/// Returns `None` if they started none.
async fn read_subagent_logs(session: &Session, step_entries: &[LogEntry]) -> Option<(ParsedLog, Vec<LogEntry>)> {
    let subagent_ids: Vec<&String> = (step_entries.iter())
        .filter_map(|entry| if let LogEntry::Subagent(id) = entry { Some(id) } else { None })
        .take(MAX_SUBAGENT_COUNT)
        .collect();
    if subagent_ids.is_empty() {
        return None;
    }
    let mut log = ParsedLog::new(&session.settings.config(), session.log.redactor(), session.identity.root.clone());
    let mut entries = Vec::new();
    for id in subagent_ids {
        for (_, entry) in session.io.read_subagent_log(id.clone()).await.unwrap_or_default() {
            // A subagent's task may be logged as a user message although the user did not write it.
            if matches!(entry, LogEntry::Assistant { .. } | LogEntry::Result(_) | LogEntry::NestedCall(..)) {
                log.ingest_entry(LogSeq(entries.len() as u32), entry.clone());
                entries.push(entry);
            }
        }
    }
    log.transcript.cursor = LogSeq(entries.len() as u32);
    Some((log, entries))
}
