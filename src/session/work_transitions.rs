//! The transitions of the unapproved work. Work is approved only if each changed line since the last approval was in
//! a request that the advisor answered with `proceed`, and the workspace has not changed since.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::log_reader::LogReader;
use super::tracker::WorkspaceTracker;
use super::unapproved_work::{OpenFinding, UnapprovedWork, WorkStore};
use crate::types::{Advice, CoverageGap, GapReason, StepNumber, Verdict};
use crate::workspace::{BaseVersions, FileChange, WorkspaceDiff};

const MAX_FINDING_COUNT: usize = 4;

/// The work that one answered review was sent.
pub(super) struct ReviewedWork {
    pub(super) diff: Option<WorkspaceDiff>,
    /// The unapproved work that no answered request contained. The paths are not redacted.
    pub(super) gaps: BTreeSet<CoverageGap>,
}

/// The work of a turn that has ended.
#[derive(Clone, Copy)]
pub(super) struct TurnWork {
    pub(super) first_step: StepNumber,
    pub(super) last_step: StepNumber,
    /// Whether the turn needs approval even if it changed no file.
    pub(super) needs_approval: bool,
    pub(super) has_background_work: bool,
}

pub(crate) struct WorkTransitions {
    log: Rc<LogReader>,
    store: Rc<WorkStore>,
    workspace: Rc<WorkspaceTracker>,
}

/// Returns the base versions of the changes in `diff` that satisfy `is_selected`, and the entries of `earlier` that
/// `diff` could not compare.
fn collect_base_versions(
    earlier: &BaseVersions,
    diff: &WorkspaceDiff,
    is_selected: impl Fn(&&FileChange) -> bool,
) -> BaseVersions {
    let mut base_versions = earlier.select_unobserved(&diff.changes);
    base_versions.add_changes(diff.changes.files.iter().filter(is_selected), &diff.current_snapshot);
    base_versions.enforce_size_limit();
    base_versions
}

impl WorkTransitions {
    pub(super) fn new(log: Rc<LogReader>, store: Rc<WorkStore>, workspace: Rc<WorkspaceTracker>) -> Self {
        Self { log, store, workspace }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.store.read().is_empty()
    }

    pub(super) fn get_first_step(&self) -> Option<StepNumber> {
        self.store.read().first_step
    }

    /// Whether earlier turns left changes that a review can include.
    pub(super) fn has_earlier_changes(&self) -> bool {
        let work = self.store.read();
        !work.base_versions.is_empty() || (work.first_step.is_some() && work.gaps.is_empty())
    }

    /// Whether the unapproved work changed a file named `base_name`.
    pub(crate) fn has_changed_file(&self, base_name: &str) -> bool {
        self.store.read().base_versions.iter_names().any(|path| path == base_name)
    }

    pub(super) fn list_findings(&self) -> Vec<String> {
        self.store.read().findings.iter().map(|finding| finding.text.clone()).collect()
    }

    /// Returns the unapproved work that remains after an approval, as gaps.
    pub(super) fn list_remaining_gaps(&self) -> Vec<CoverageGap> {
        let work = self.store.read();
        let changed_files =
            work.base_versions.iter_names().map(|path| CoverageGap::new(GapReason::ChangedAfterReview, path));
        work.gaps.iter().cloned().chain(changed_files).collect()
    }

    /// Applies `advice`, the advisor's answer on `reviewed_work`.
    pub(super) fn apply_review(&self, advice: &Advice, ReviewedWork { diff, gaps }: ReviewedWork) {
        if let Some(diff) = &diff {
            self.workspace.record_reviewed_snapshot(diff);
        }
        if advice.verdict.is_objection() {
            self.store.update(|work| {
                work.findings.retain(|finding| finding.text != advice.to_text());
                work.findings.push(OpenFinding { advice_id: advice.id.clone(), text: advice.to_text() });
                work.findings.drain(..work.findings.len().saturating_sub(MAX_FINDING_COUNT));
            });
        }
        if advice.verdict != Verdict::Proceed {
            return;
        }
        // A later review may include a file that this one omitted, so such a file stays a change and is not a gap.
        let (file_gaps, gaps): (BTreeSet<_>, BTreeSet<_>) =
            gaps.into_iter().partition(|gap| gap.reason.is_file_omission());
        let omitted_paths: HashSet<&String> = file_gaps.iter().map(|gap| &gap.path).collect();
        let mut base_versions = self.store.read().base_versions.clone();
        if let Some(diff) = &diff {
            self.workspace.set_recent_changes(collect_base_versions(&BaseVersions::default(), diff, |_| true));
            base_versions = collect_base_versions(&base_versions, diff, |change| omitted_paths.contains(&change.path));
            self.workspace.accept_reviewed_snapshot(advice.step);
        }
        self.store.update(|work| {
            let (first_step, observed_since) =
                if base_versions.is_empty() { (None, None) } else { (work.first_step, work.observed_since) };
            *work = UnapprovedWork {
                first_step,
                observed_since,
                base_versions,
                tracked_through: advice.step,
                gaps,
                has_background_work: work.has_background_work,
                findings: Vec::new(),
            }
        });
    }

    /// Adds the changes of an ended turn to the unapproved work, so that its snapshots can be released. Later changes
    /// to other files are then the user's.
    pub(super) async fn add_turn(
        &self,
        TurnWork { first_step, last_step, needs_approval, has_background_work }: TurnWork,
    ) {
        let has_baseline = self.workspace.get_baseline().is_some();
        let has_new_calls = self.log.transcript().file_activity.last_mutation_step >= first_step;
        let had_changes = !self.store.read().base_versions.is_empty();
        if !has_baseline && !has_new_calls && !needs_approval && !had_changes {
            return;
        }
        let diff = self.workspace.compute_diff(false).await;
        let gaps = self.workspace.list_gaps(diff.as_ref());
        self.store.update(|work| {
            if let Some(diff) = &diff {
                work.base_versions = collect_base_versions(&work.base_versions, diff, |_| true);
                work.base_versions.add_head_branches(&diff.changes);
            }
            if had_changes && work.base_versions.is_empty() && work.findings.is_empty() && work.observed_since.is_some()
            {
                // All changes were reverted.
                (work.first_step, work.observed_since) = (None, None);
            }
            work.has_background_work = has_background_work;
            work.gaps = gaps;
            work.tracked_through = last_step;
            if needs_approval || !work.base_versions.is_empty() {
                work.first_step.get_or_insert(first_step);
                if has_baseline || has_new_calls {
                    work.observed_since = diff.filter(|diff| !diff.is_incomplete()).map(|diff| diff.baseline_step);
                }
            }
        });
    }

    /// Retains the changes of an ended turn that required no review, for a review that the user requests later.
    pub(super) async fn exempt_turn(&self, last_step: StepNumber) {
        if self.workspace.get_baseline().is_some()
            && let Some(diff) = self.workspace.compute_diff(false).await
        {
            self.workspace.set_recent_changes(collect_base_versions(&BaseVersions::default(), &diff, |_| true));
        }
        if !self.is_empty() {
            self.store.update(|work| work.tracked_through = last_step);
        }
    }

    /// Removes all unapproved work, and returns the advice IDs of its findings.
    pub(crate) fn dismiss_all(&self) -> Vec<String> {
        let advice_ids = self.store.read().findings.iter().map(|finding| finding.advice_id.clone()).collect();
        self.workspace.discard_snapshots();
        self.clear_work();
        advice_ids
    }

    fn clear_work(&self) {
        let tracked_through = self.log.transcript().get_last_step();
        let work =
            self.store.update(|work| std::mem::replace(work, UnapprovedWork { tracked_through, ..Default::default() }));
        self.workspace.set_recent_changes(work.base_versions);
    }

    /// Removes the finding of `advice`. If it is the latest finding, the changes that it judged are also removed,
    /// provided that later changes can be told apart from them.
    pub(crate) fn dismiss_advice(&self, advice: &Advice) {
        if self.is_empty() {
            return;
        }
        let is_latest = self.store.read().findings.last().is_some_and(|finding| finding.advice_id == advice.id);
        let has_later_work = self.log.transcript().file_activity.last_work_step > advice.step;
        if is_latest && (self.workspace.accept_reviewed_snapshot(advice.step) || !has_later_work) {
            let gaps = self.store.read().gaps.clone();
            self.clear_work();
            self.store.update(|work| work.gaps = gaps);
        } else {
            self.store.update(|work| work.findings.retain(|finding| finding.advice_id != advice.id));
        }
    }
}
