//! Collects a `ReviewInput` from a session: the requested files, the changes, the facts and the history.

use super::review_request::ReviewRequest;
use super::state::Session;
use super::work_transitions::ReviewedWork;
use crate::config::{Config, FileTier, RepoContext, get_non_blank};
use crate::locale::translate;
use crate::prompts::quoting::quote_inline;
use crate::protocol::host_tools;
use crate::redact::{RedactedText, TrustedDisplay, format_redacted};
use crate::review::client::render_page;
use crate::review::evidence::{AccessBasis, ChangeList, FactCollector, FileAccess};
use crate::review::history::FormattedCall;
use crate::review::{AccessError, Attachment, DiffScope, LoggedFiles, ReviewInput, ReviewTarget};
use crate::text;
use crate::transcript::tool_call::Action;
use crate::types::{CoverageGap, GapReason};
use crate::workspace::{WithheldReason, WorkspaceDiff, WorkspaceError, uncommitted};

const MAX_FILE_BYTES: usize = 16_000;
const MAX_DISMISSED_COUNT: usize = 10;
const MAX_DISMISSED_BYTES: usize = 1_500;
const MAX_PATCH_BYTES: usize = 24_000;

pub(super) struct InputCollector<'a> {
    session: &'a Session,
    config: &'a Config,
    access: &'a FileAccess<'a>,
    request: &'a ReviewRequest,
    readable_files: Vec<(String, AccessBasis)>,
    attachments: Vec<Attachment>,
    omissions: Vec<RedactedText>,
}

pub(super) struct CollectedInput {
    pub(super) input: ReviewInput,
    pub(super) work: ReviewedWork,
    /// One message per requested item that is omitted from `input`, with the reason.
    pub(super) omissions: Vec<RedactedText>,
}

impl<'a> InputCollector<'a> {
    pub(super) fn new(
        session: &'a Session,
        config: &'a Config,
        access: &'a FileAccess<'a>,
        request: &'a ReviewRequest,
    ) -> Self {
        Self {
            session,
            config,
            access,
            request,
            readable_files: Vec::new(),
            attachments: Vec::new(),
            omissions: Vec::new(),
        }
    }

    /// Requests one user approval for all requested files that `privacy.files` does not allow, listing their canonical
    /// paths and `route_names`.
    pub(super) async fn authorize_files(&mut self, route_names: &str) {
        let mut restricted_paths = Vec::new();
        for path in &self.request.file_paths {
            match self.access.authorize_path(path, AccessBasis::PrivacySettings).await {
                Ok(_) => self.readable_files.push((path.clone(), AccessBasis::PrivacySettings)),
                Err(AccessError::Workspace(error)) => self.record_omission(path, error),
                Err(_) => restricted_paths.extend(self.access.authorize_path(path, AccessBasis::UserApproval).await),
            }
        }
        if restricted_paths.is_empty() {
            return;
        }
        let lang = self.session.settings.resolve_lang();
        let reason = translate!(lang, "notice.approve", files = format!("{restricted_paths:?}"), route = route_names);
        let is_approved =
            self.session.io.request_approval(host_tools::ASK_ADVISOR, &self.request.call_id, reason).await;
        for path in restricted_paths {
            if is_approved {
                self.readable_files.push((path, AccessBasis::UserApproval));
            } else {
                self.record_omission(&path, "it is beyond privacy.files, and the user did not approve it");
            }
        }
    }

    fn record_omission(&mut self, subject: &str, reason: impl TrustedDisplay) {
        self.omissions.push(format_redacted!("{}: {}", quote_inline(&self.session.log.redact(subject), 120), reason));
    }

    pub(super) async fn collect(mut self) -> CollectedInput {
        let session = self.session;
        let request = self.request;
        let mut work_start = session.approval.get_work_start();
        session.workspace.scan_top_level_secrets().await;
        self.attach_files().await;
        let context = self.resolve_repo_context();
        let has_current_changes = {
            let transcript = session.log.transcript();
            transcript.turn.is_running && transcript.file_activity.last_mutation_step >= work_start
        };
        let includes_earlier_work = request.falls_back_to_earlier_work && !has_current_changes;
        let diff = if context == RepoContext::Off {
            None
        } else {
            session.workspace.compute_diff(includes_earlier_work).await
        };
        let mut gaps = session.workspace.list_gaps(diff.as_ref());
        match &diff {
            Some(diff) => work_start = work_start.min(diff.baseline_step),
            None if includes_earlier_work => work_start = work_start.min(session.log.transcript().mutating_work_start),
            None => {}
        }
        let allows_text = match context {
            RepoContext::Off | RepoContext::Summary => false,
            RepoContext::Session => self.config.privacy.files != FileTier::None,
            RepoContext::Full => true,
        };
        let has_text = allows_text && !session.log.transcript().file_activity.has_untracked_withheld_files;
        if request.target == ReviewTarget::Result && matches!(context, RepoContext::Summary | RepoContext::Full) {
            // If the work started from a clean working tree, `diff` already contains everything in the patch.
            let is_patch_redundant = has_text && diff.as_ref().is_some_and(WorkspaceDiff::has_clean_baseline);
            if let Err(error) = self.attach_uncommitted_changes(context, is_patch_redundant).await {
                self.record_omission("git", error);
            }
        }
        self.attach_dismissed_findings();
        if request.target == ReviewTarget::Result && request.previous_conversation.is_none() {
            self.attach_open_findings();
        }
        if !self.omissions.is_empty() {
            self.attachments.push(Attachment::new("Not shown", RedactedText::join(&self.omissions, "\n")));
        }
        self.attachments.extend_from_slice(&request.attachments);

        let transcript = session.log.transcript();
        let history = session.log.history();
        let redactor = session.log.redactor();
        let withheld_reason = (!has_text).then_some(WithheldReason::PrivacySettings);
        let changes = (diff.as_ref())
            .map(|diff| ChangeList::new(&diff.changes.files, &transcript, &history, &redactor, withheld_reason))
            .unwrap_or_default();
        let sources = FactCollector {
            transcript: &transcript,
            history: &history,
            redactor: &redactor,
            workspace_diff: diff.as_ref(),
            changes: &changes,
            work_start,
        };
        gaps.extend(changes.gaps.iter().cloned());
        if sources.has_evicted_edits() {
            gaps.insert(CoverageGap::new(GapReason::EditsTruncated, ""));
        }
        let pending_calls = (transcript.pending_calls.iter())
            .filter(|pending| pending.call.action != Action::Consult)
            .filter(|pending| !(request.is_call_attached && pending.id == request.call_id))
            .map(|pending| FormattedCall::new(pending.step, &pending.call));
        let input = ReviewInput {
            target: request.target,
            question: request.question.clone(),
            attachments: self.attachments,
            lang: transcript.lang,
            custom_system_prompt: get_non_blank(&self.config.system).map(|prompt| redactor.redact(prompt)),
            custom_instructions: session.instructions.render_text(self.config, &redactor),
            facts: sources.collect_facts(context == RepoContext::Off),
            changes,
            is_exhaustive: request.can_approve,
            all_changed_files: None,
            diff_scope: diff.as_ref().and_then(|diff| DiffScope::new(diff, has_text)),
            history: history.clone(),
            logged_files: LoggedFiles::new(&history, &transcript, diff.as_ref()),
            pending_calls: pending_calls.collect(),
            work_start,
            last_reviewed_step: session.ledger.read().get_last_reviewed_step(),
            cache_id: format!("advisor-{:016x}", text::compute_stable_hash(&["cache", &session.identity.id])),
        };
        CollectedInput { input, work: ReviewedWork { diff, gaps }, omissions: self.omissions }
    }

    fn resolve_repo_context(&mut self) -> RepoContext {
        let max_context = self.config.privacy.repo_context;
        if self.request.repo_context > Some(max_context) {
            let subject = if max_context == RepoContext::Off { "git" } else { "the git patch" };
            self.record_omission(subject, "privacy.repoContext does not allow it");
        }
        self.request.repo_context.unwrap_or(max_context).min(max_context)
    }

    async fn attach_files(&mut self) {
        for (path, access_basis) in std::mem::take(&mut self.readable_files) {
            match self.access.read_file(&path, access_basis).await {
                Ok(content) => {
                    let label = format_redacted!("File {}", quote_inline(&self.session.log.redact(path), 200));
                    let text = render_page(&content, 1, false, MAX_FILE_BYTES).unwrap_or_default();
                    self.attachments.push(Attachment { label, text });
                }
                Err(error) => self.record_omission(&path, error),
            }
        }
    }

    fn attach_open_findings(&mut self) {
        let findings = self.session.work.list_findings();
        if !findings.is_empty() {
            let label = "Your earlier findings on this work are still open. Check that each is fixed or refuted";
            self.attachments.push(Attachment::new(label, self.session.log.redact(findings.join("\n\n"))));
        }
    }

    fn attach_dismissed_findings(&mut self) {
        let ledger = self.session.ledger.read();
        let dismissed_reviews =
            ledger.reviews.iter().rev().filter(|review| review.is_dismissed()).take(MAX_DISMISSED_COUNT);
        let texts: Vec<RedactedText> = dismissed_reviews
            .map(|review| self.session.log.redact(review.advice.to_text()).truncate_middle(MAX_DISMISSED_BYTES))
            .collect();
        if !texts.is_empty() {
            let label = "The user dismissed these points of yours. Do not raise them again";
            self.attachments.push(Attachment::new(label, RedactedText::join(texts, "\n\n")));
        }
    }

    async fn attach_uncommitted_changes(
        &mut self,
        context: RepoContext,
        is_patch_redundant: bool,
    ) -> Result<(), WorkspaceError> {
        let Session { io, log, .. } = self.session;
        let git = self.access.open_git().await?;
        let (summary, has_commit) = uncommitted::summarize_changes(io, git).await?;
        let label = if context == RepoContext::Full { "Git, uncommitted" } else { "Git, uncommitted (patch withheld)" };
        self.attachments.push(Attachment::new(label, log.redact(summary)));
        if context != RepoContext::Full || !has_commit || is_patch_redundant {
            return Ok(());
        }
        if log.transcript().file_activity.has_withheld_files() {
            self.record_omission("git", "the patch may hold what a withheld tool read or wrote");
            return Ok(());
        }
        let (patch, secret_patch) = uncommitted::read_patch(io, git).await?;
        log.redactor().scan_secret_file(&secret_patch);
        self.attachments.push(Attachment::new("Git patch", log.redact(patch).truncate_middle(MAX_PATCH_BYTES)));
        Ok(())
    }
}
