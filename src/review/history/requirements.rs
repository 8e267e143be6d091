//! The texts that are part of the request although no user message contains them: the files and the issues that a
//! message names, and the approved plan.

use crate::paths::get_base_name;
use crate::prompts::quoting::{quote_inline, quote_value};
use crate::redact::{RedactedText, format_redacted};
use crate::regexes::pattern;
use crate::review::section::{RenderedSections, Section};
use crate::shell::RunStatus;
use crate::text;
use crate::transcript::FinishedCall;
use crate::transcript::tool_call::{Action, Visibility};
use crate::types::StepNumber;

const MAX_ENTRY_COUNT: usize = 12;
const MAX_SOURCE_FILE_COUNT: usize = 4;
const MAX_MESSAGE_COUNT: usize = 4;
const MAX_MESSAGE_BYTES: usize = 6_000;
const MAX_DOCUMENT_BYTES: usize = 60_000;
/// The total for all source files. A named source file is more often the subject of the work than its specification.
const MAX_SOURCE_BYTES: usize = 4_000;
/// A request up to this size, such as "continue", keeps the requirements of the preceding request.
const MAX_FOLLOW_UP_BYTES: usize = 120;
/// A follow-up above this size may be a new task, so only `MAX_FOLLOW_UP_COUNT` of them keep the requirements.
const MAX_CONTINUATION_BYTES: usize = 30;
const MAX_FOLLOW_UP_COUNT: u32 = 2;
const MAX_NAME_BYTES: usize = 120;
const SECTION_OVERHEAD_BYTES: usize = 180;

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
enum RequirementKind {
    SourceFile,
    Document,
    Issue,
    Plan,
}

#[derive(Clone, serde::Serialize)]
struct Requirement {
    kind: RequirementKind,
    step: StepNumber,
    /// The first step of the latest request that the text applies to.
    last_task_start: StepNumber,
    follow_up_count: u32,
    /// The base name of a file, or the call that fetched an issue.
    name: RedactedText,
    /// Distinguishes the pages of one document.
    call_hash: u64,
    content: RedactedText,
}

#[derive(Clone, Default, serde::Serialize)]
pub(crate) struct Requirements {
    /// The most recent user messages of the current request and of those that it follows up.
    user_messages: Vec<String>,
    entries: Vec<Requirement>,
    task_start: StepNumber,
}

impl Requirements {
    /// Records that a request of `request_bytes` starts at `step`.
    pub(super) fn start_task(&mut self, step: StepNumber, request_bytes: usize, continues_work: bool) {
        let previous_start = std::mem::replace(&mut self.task_start, step);
        if !continues_work && request_bytes > MAX_FOLLOW_UP_BYTES {
            self.user_messages.clear();
            return;
        }
        for entry in self.entries.iter_mut().filter(|entry| entry.last_task_start == previous_start) {
            entry.follow_up_count += u32::from(request_bytes > MAX_CONTINUATION_BYTES);
            if continues_work
                || (entry.kind != RequirementKind::SourceFile && entry.follow_up_count <= MAX_FOLLOW_UP_COUNT)
            {
                entry.last_task_start = step;
            }
        }
    }

    pub(super) fn record_user_message(&mut self, message: &str) {
        for entry in &mut self.entries {
            if entry.kind == RequirementKind::Document && message.contains(&*entry.name) {
                entry.last_task_start = self.task_start;
                entry.follow_up_count = 0;
            }
        }
        self.user_messages.push(text::truncate_middle(message, MAX_MESSAGE_BYTES));
        self.user_messages.drain(..self.user_messages.len().saturating_sub(MAX_MESSAGE_COUNT));
    }

    fn is_mentioned(&self, name: &str) -> bool {
        self.user_messages.iter().any(|message| message.contains(name))
    }

    /// Returns whether `subject`, a call of `tool_name`, fetches an issue or a page that a user message identifies.
    fn fetches_named_issue(&self, tool_name: &str, subject: &str) -> bool {
        let tracker_pattern = pattern!(
            r"(?i)\b(?:gh|glab) (?:issue|pr|mr) view\b|(?:get|read|view)_?(?:jira_?)?(?:issue|ticket)|issue_read"
        );
        if tracker_pattern.is_match(subject) || tracker_pattern.is_match(tool_name) {
            return pattern!(r"\d+").find_iter(subject).any(|number| self.is_mentioned(number.as_str()));
        }
        let is_download = tool_name.contains("fetch") || pattern!(r"^(?:curl|wget) ").is_match(subject);
        is_download && pattern!(r#"https://[^\s"']+"#).find_iter(subject).any(|url| self.is_mentioned(url.as_str()))
    }

    /// Returns the kind and the name of the requirement in `finished_call`, if it has one.
    fn classify_call(&self, finished_call: &FinishedCall) -> Option<(RequirementKind, RedactedText)> {
        let FinishedCall { call, read_paths, .. } = finished_call;
        if call.action == Action::Plan {
            return Some((RequirementKind::Plan, RedactedText::default()));
        }
        let is_named =
            |path: &&RedactedText| get_base_name(path).contains('.') && self.is_mentioned(get_base_name(path));
        if let Some(path) = read_paths.iter().find(is_named) {
            let is_document = pattern!(
                r"(?i)\.(?:mdx?|markdown|txt|rst|adoc|org|feature|proto|graphql)$|spec|require|openapi|schema"
            )
            .is_match(get_base_name(path));
            let kind = if is_document { RequirementKind::Document } else { RequirementKind::SourceFile };
            return Some((kind, path.copy_slice(get_base_name(path))));
        }
        self.fetches_named_issue(&call.name, &call.subject).then(|| (RequirementKind::Issue, call.subject.clone()))
    }

    pub(super) fn record_call(&mut self, finished_call: &FinishedCall) {
        let FinishedCall { step, call, output, .. } = finished_call;
        if call.visibility != Visibility::Full || finished_call.is_error || finished_call.status == RunStatus::Failed {
            return;
        }
        let Some((kind, name)) = self.classify_call(finished_call) else { return };
        let content = if kind == RequirementKind::Plan { &call.body } else { output };
        let name = quote_inline(&name, MAX_NAME_BYTES);
        let is_source = kind == RequirementKind::SourceFile;
        if is_source {
            let iter_sources =
                || self.entries.iter().filter(|entry| entry.kind == kind && entry.last_task_start == self.task_start);
            if iter_sources().count() >= MAX_SOURCE_FILE_COUNT || iter_sources().any(|entry| entry.name == name) {
                return;
            }
        }
        if content.trim().is_empty() {
            return;
        }
        let is_replaced = |entry: &Requirement| {
            entry.kind == kind
                && entry.name == name
                && (kind != RequirementKind::Document || entry.call_hash == call.identity_hash)
        };
        self.entries.retain(|entry| !is_replaced(entry));
        self.entries.push(Requirement {
            kind,
            step: *step,
            last_task_start: self.task_start,
            follow_up_count: 0,
            name,
            call_hash: call.identity_hash,
            content: content.truncate_middle(if is_source { MAX_SOURCE_BYTES } else { MAX_DOCUMENT_BYTES }),
        });
        if self.entries.len() > MAX_ENTRY_COUNT {
            let oldest_source_index = self.entries.iter().position(|entry| entry.kind == RequirementKind::SourceFile);
            self.entries.remove(oldest_source_index.unwrap_or(0));
        }
    }

    /// Returns whether the output of `step` is a fetched issue, which the prompt must not repeat.
    pub(in crate::review) fn has_step(&self, step: StepNumber) -> bool {
        self.entries.iter().any(|entry| entry.kind == RequirementKind::Issue && entry.step == step)
    }

    /// Renders the requirements of the work since `work_start` within approximately `max_bytes`. Skips each source
    /// file for whose base name `is_in_diff` is true.
    pub(in crate::review) fn render(
        &self,
        work_start: StepNumber,
        max_bytes: usize,
        is_in_diff: impl Fn(&str) -> bool,
    ) -> RenderedSections {
        let (mut sources, documents): (Vec<_>, Vec<_>) = (self.entries.iter())
            .filter(|entry| entry.last_task_start >= work_start.min(self.task_start))
            .partition(|entry| entry.kind == RequirementKind::SourceFile);
        sources.retain(|entry| !is_in_diff(&entry.name));
        let compute_limit = |entries: &[&Requirement], byte_budget: usize| {
            let sizes = entries.iter().map(|entry| entry.content.len());
            text::compute_item_limit(sizes, byte_budget.saturating_sub(entries.len() * SECTION_OVERHEAD_BYTES))
        };
        let max_document_bytes = compute_limit(&documents, max_bytes);
        let document_bytes: usize = documents.iter().map(|entry| entry.content.len() + SECTION_OVERHEAD_BYTES).sum();
        let max_source_bytes =
            compute_limit(&sources, MAX_SOURCE_BYTES.min(max_bytes.saturating_sub(document_bytes) / 2));
        let render_entry = |entry: &&Requirement| {
            let Requirement { kind, step, name, content, .. } = entry;
            let heading = match kind {
                RequirementKind::Plan => format_redacted!("§{} the plan that the user approved:", *step),
                RequirementKind::Issue => format_redacted!("§{} fetched what the user named, with {}:", *step, name),
                _ => format_redacted!("§{} read {}, which the user named:", *step, name),
            };
            let max_entry_bytes =
                if *kind == RequirementKind::SourceFile { max_source_bytes } else { max_document_bytes };
            (max_entry_bytes > 0).then(|| Section::new(heading, quote_value(content, max_entry_bytes)))
        };
        RenderedSections {
            sections: documents.iter().chain(&sources).filter_map(render_entry).collect(),
            is_truncated: documents.iter().any(|entry| entry.content.len() > max_document_bytes),
        }
    }
}
