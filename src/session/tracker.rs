//! Schedules the workspace snapshots of a turn, and computes the diff of all unapproved work.

use std::cell::{Cell, Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::baseline::{Baseline, SnapshotLock};
use super::change_history::ChangeHistory;
use super::log_reader::LogReader;
use super::settings::SessionSettings;
use super::snapshot_reader::SnapshotReader;
use super::unapproved_work::WorkStore;
use crate::config::RepoContext;
use crate::paths::join_path;
use crate::runtime::Io;
use crate::types::{CoverageGap, GapReason, StepNumber};
use crate::workspace::{
    BaseVersions, ChangeSet, Git, GitProgram, Snapshot, WorkspaceDiff, WorkspaceError, WorkspaceRoot, file_types,
};

const MAX_CHECK_SNAPSHOT_COUNT: usize = 6;

/// A Git repository that was opened before the baseline snapshot requires it.
struct PrefetchedGit {
    /// The number of mutating calls when `git` was opened. A later call may change the Git configuration.
    mutating_call_count: u32,
    git: Result<Git, WorkspaceError>,
}

pub(crate) struct WorkspaceTracker {
    io: Rc<Io>,
    log: Rc<LogReader>,
    settings: Rc<SessionSettings>,
    work: Rc<WorkStore>,
    reader: SnapshotReader,
    lock: SnapshotLock,
    baseline: RefCell<Option<Baseline>>,
    /// The base of the most recent changes that are not unapproved work, for a review that the user requests later.
    recent_changes: RefCell<BaseVersions>,
    prefetched_git: RefCell<Option<PrefetchedGit>>,
    /// The first step of the user request for which the top-level secret files were last scanned.
    last_secret_scan_step: Cell<StepNumber>,
    history: RefCell<ChangeHistory>,
}

impl WorkspaceTracker {
    pub(super) fn new(
        io: Rc<Io>,
        root: WorkspaceRoot,
        log: Rc<LogReader>,
        settings: Rc<SessionSettings>,
        work: Rc<WorkStore>,
    ) -> Self {
        Self {
            reader: SnapshotReader::new(io.clone(), root, log.clone()),
            io,
            log,
            settings,
            work,
            lock: SnapshotLock::default(),
            baseline: RefCell::default(),
            recent_changes: RefCell::default(),
            prefetched_git: RefCell::default(),
            last_secret_scan_step: Cell::default(),
            history: RefCell::default(),
        }
    }

    pub(super) fn git_program(&self) -> &GitProgram {
        &self.reader.git_program
    }

    /// Returns the snapshot taken before the first mutating call of the running turn.
    pub(crate) fn get_baseline(&self) -> Option<Rc<Snapshot>> {
        self.baseline.borrow().as_ref().map(|baseline| baseline.snapshot.clone())
    }

    /// Whether the session has changed the file at `path`, and the file had no uncommitted changes before.
    pub(crate) fn has_only_session_changes(&self, path: &str) -> bool {
        self.history.borrow().session_only_paths.contains_key(path)
    }

    fn is_tracking_enabled(&self) -> bool {
        self.settings.check_review_allowed().is_ok() && self.settings.config().privacy.repo_context != RepoContext::Off
    }

    /// Scans the top-level secret files once per user request, because a read-only command may also print their values.
    pub(super) async fn scan_top_level_secrets(&self) {
        let task_start = self.log.transcript().task_start;
        if self.is_tracking_enabled() && self.last_secret_scan_step.replace(task_start) != task_start {
            self.reader.secret_scanner.scan_top_level_files().await;
        }
    }

    /// Returns the snapshots that a new snapshot is based on, or `None` if the baseline is missing or entirely
    /// unobserved, so that no comparison is possible.
    fn list_previous_snapshots(&self) -> Option<Vec<Rc<Snapshot>>> {
        let baseline = self.baseline.borrow();
        baseline.as_ref().filter(|baseline| !baseline.snapshot.is_fully_unobserved()).map(Baseline::list_snapshots)
    }

    fn update_baseline(&self, update: impl FnOnce(&mut Baseline)) {
        if let Some(baseline) = self.baseline.borrow_mut().as_mut() {
            update(baseline);
        }
    }

    /// Returns the ordinal of the last mutating call if that call was a check and has no snapshot yet.
    fn find_check_without_snapshot(&self) -> Option<u32> {
        let facts = &self.log.transcript().file_activity;
        let baseline = self.baseline.borrow();
        let ordinal = facts.checks.entries.last()?.invocation.mutating_call_ordinal?;
        (ordinal == facts.mutating_call_count && !baseline.as_ref()?.check_snapshots.contains_key(&ordinal))
            .then_some(ordinal)
    }

    /// Captures the workspace after a check that has just run. The caller must have acquired `self.lock`.
    async fn capture_check_snapshot(&self) {
        let Some(ordinal) = self.find_check_without_snapshot() else { return };
        let Some(previous_snapshots) = self.list_previous_snapshots() else { return };
        let snapshot = self.reader.capture_snapshot(None, &previous_snapshots).await;
        self.update_baseline(|baseline| {
            baseline.check_snapshots.insert(ordinal, snapshot);
            if baseline.check_snapshots.len() > MAX_CHECK_SNAPSHOT_COUNT {
                baseline.check_snapshots.pop_first();
            }
        });
    }

    /// Runs, while the working model generates its reply, the I/O that would otherwise delay its next mutating call.
    /// `has_request` means that a new user request is about to start new work.
    pub(crate) async fn prefetch_state(&self, has_request: bool) {
        if !self.is_tracking_enabled() {
            return;
        }
        let _guard = self.lock.acquire(&self.io).await;
        self.capture_check_snapshot().await;
        let mutating_call_count = self.log.transcript().file_activity.mutating_call_count;
        let is_prefetched = self
            .prefetched_git
            .borrow()
            .as_ref()
            .is_some_and(|prefetched| prefetched.mutating_call_count == mutating_call_count);
        if has_request || !(is_prefetched || self.get_baseline().is_some()) {
            let git = self.reader.open_repository().await;
            self.prefetched_git.replace(git.map(|git| PrefetchedGit { mutating_call_count, git }));
        }
    }

    /// Creates or updates the baseline. A tool call of `step` that may change files must wait for this.
    pub(crate) async fn prepare_for_change(&self, step: StepNumber) {
        let working_directory = self.log.transcript().working_directory.clone();
        let mutating_call_count = self.log.transcript().file_activity.mutating_call_count;
        let has_directory_changed =
            || self.baseline.borrow().as_ref().is_some_and(|baseline| baseline.working_directory != working_directory);
        if !self.is_tracking_enabled()
            || (self.get_baseline().is_some()
                && self.find_check_without_snapshot().is_none()
                && !has_directory_changed())
        {
            return;
        }
        let _guard = self.lock.acquire(&self.io).await;
        if self.get_baseline().is_none() {
            let prefetched =
                self.prefetched_git.take().filter(|prefetched| prefetched.mutating_call_count == mutating_call_count);
            if self.has_untracked_commands() {
                self.work.update(|work| work.gaps.insert(CoverageGap::new(GapReason::NotCompared, "")));
            }
            let mut base_versions = self.work.read().base_versions.clone();
            let baseline =
                self.capture_baseline(step, prefetched.map(|prefetched| prefetched.git), &base_versions).await;
            if base_versions.restore_displaced_files(&baseline.snapshot) {
                self.work.update(|work| work.base_versions = base_versions);
            }
            self.baseline.replace(Some(baseline));
            return;
        }
        self.capture_check_snapshot().await;
        if has_directory_changed() {
            let new_snapshot =
                self.reader.capture_snapshot(None, &self.list_previous_snapshots().unwrap_or_default()).await;
            self.update_baseline(|baseline| {
                let approved_snapshot = baseline.approval.as_mut().map(|(_, snapshot)| snapshot);
                for snapshot in
                    approved_snapshot.into_iter().chain(&mut baseline.reviewed_snapshot).chain([&mut baseline.snapshot])
                {
                    Rc::make_mut(snapshot).add_missing_trees(&new_snapshot);
                }
                baseline.working_directory = working_directory;
            });
        }
    }

    /// Takes the baseline snapshot before `step`. It also examines the files of `base_versions`.
    async fn capture_baseline(
        &self,
        step: StepNumber,
        git: Option<Result<Git, WorkspaceError>>,
        base_versions: &BaseVersions,
    ) -> Baseline {
        let snapshot = self.reader.capture_snapshot(git, &[base_versions.to_seed_snapshot()]).await;
        self.history.borrow_mut().remove_foreign_changes(&snapshot);
        let transcript = self.log.transcript();
        Baseline {
            snapshot,
            step,
            is_late: transcript.file_activity.last_mutation_step >= self.get_first_untracked_step(),
            working_directory: transcript.working_directory.clone(),
            check_snapshots: BTreeMap::new(),
            reviewed_snapshot: None,
            approval: None,
            special_paths: None,
        }
    }

    /// Returns the first step of the current work that the record of the unapproved work does not account for.
    pub(super) fn get_first_untracked_step(&self) -> StepNumber {
        self.log.transcript().work_start.max(self.work.read().tracked_through + 1)
    }

    /// Whether a call that is not yet accounted for may have made changes that the log does not show.
    fn has_untracked_commands(&self) -> bool {
        self.log.transcript().file_activity.unobserved_steps.back() >= Some(&self.get_first_untracked_step())
    }

    /// Returns the unknown changes in the unapproved work, of which `diff` contains the known ones.
    pub(super) fn list_gaps(&self, diff: Option<&WorkspaceDiff>) -> BTreeSet<CoverageGap> {
        let mut gaps = self.work.read().gaps.clone();
        if !self.has_untracked_commands() {
            return gaps;
        }
        let Some(diff) = diff.filter(|_| self.baseline.borrow().is_some()) else {
            gaps.insert(CoverageGap::new(GapReason::NotCompared, ""));
            return gaps;
        };
        gaps.extend(diff.changes.unobserved.keys().map(|directory| CoverageGap::new(GapReason::Unobserved, directory)));
        gaps.extend(diff.changes.outside_paths.iter().map(|path| CoverageGap::new(GapReason::OutsideWorkspace, path)));
        if diff.is_outside_workspace {
            gaps.insert(CoverageGap::new(GapReason::OutsideWorkspace, &self.log.transcript().working_directory));
        }
        gaps
    }

    /// Compares two snapshots, and removes from the result the paths that say nothing about the session's work.
    async fn compare_snapshots(
        &self,
        old_snapshot: &Snapshot,
        base_versions: &BaseVersions,
        new_snapshot: &Snapshot,
    ) -> ChangeSet {
        let mut changes = self.reader.compare_with_timeout(old_snapshot, base_versions, new_snapshot).await;
        let transcript = self.log.transcript();
        let is_edited = |path: &str| {
            transcript.file_activity.get_file(path).is_some_and(|file| file.last_change_step > StepNumber(0))
        };
        changes.newly_committed_paths.retain(|path| !is_edited(path) && !self.changed_paths().contains(path));
        // The log contains the edits of file tools. Without a command, any other change was made by someone else.
        let has_commands = self.has_untracked_commands();
        let root_directory = transcript.call_parser.root.directory();
        changes
            .outside_paths
            .retain(|path| has_commands && !is_edited(path) && !is_edited(&join_path(root_directory, path)));
        changes
    }

    /// Whether the workspace differs from the snapshot of the last answered review, or else from the baseline.
    pub(crate) async fn has_unreviewed_files(&self) -> bool {
        let _guard = self.lock.acquire(&self.io).await;
        let Some(previous_snapshots) = self.list_previous_snapshots().filter(|_| self.is_tracking_enabled()) else {
            return false;
        };
        let current_snapshot = self.reader.capture_snapshot(None, &previous_snapshots).await;
        let Some(Baseline { snapshot, reviewed_snapshot, .. }) = self.baseline.borrow().clone() else { return false };
        let changes = self
            .compare_snapshots(&reviewed_snapshot.unwrap_or(snapshot), &BaseVersions::default(), &current_snapshot)
            .await;
        !(changes.files.is_empty() && changes.newly_committed_paths.is_empty() && changes.outside_paths.is_empty())
    }

    pub(super) fn record_reviewed_snapshot(&self, diff: &WorkspaceDiff) {
        self.update_baseline(|baseline| baseline.reviewed_snapshot = Some(diff.current_snapshot.clone()));
    }

    /// Makes the last reviewed snapshot, which was taken after `step`, the reference of later diffs. Returns false if
    /// that snapshot has been released.
    pub(super) fn accept_reviewed_snapshot(&self, step: StepNumber) -> bool {
        let mut baseline = self.baseline.borrow_mut();
        let Some(baseline) = baseline.as_mut() else { return false };
        baseline.approval = baseline.reviewed_snapshot.clone().map(|snapshot| (step, snapshot));
        baseline.approval.is_some()
    }

    pub(super) fn set_recent_changes(&self, base_versions: BaseVersions) {
        if !base_versions.is_empty() {
            self.recent_changes.replace(base_versions);
        }
    }

    /// Releases all snapshots, unless a call after `last_step` uses them.
    pub(super) fn release_snapshots(&self, last_step: StepNumber) {
        let last_mutation_step = self.log.transcript().file_activity.last_mutation_step;
        self.baseline.borrow_mut().take_if(|baseline| baseline.step.max(last_mutation_step) <= last_step);
    }

    /// Whether a background job that started after the baseline snapshot may still edit files.
    pub(super) fn has_running_job(&self) -> bool {
        let jobs = &self.log.transcript().file_activity.running_jobs;
        self.baseline.borrow().as_ref().is_some_and(|baseline| jobs.values().any(|step| *step >= baseline.step))
    }

    pub(super) fn discard_snapshots(&self) {
        self.baseline.take();
    }

    /// Returns the diff of the unapproved work. If there is none, `includes_recent_changes` selects the most recent
    /// other changes. Returns `None` if there is nothing to compare, or if tracking is disabled.
    pub(crate) async fn compute_diff(&self, includes_recent_changes: bool) -> Option<WorkspaceDiff> {
        let _guard = self.lock.acquire(&self.io).await;
        let mut base_versions = self.work.read().base_versions.clone();
        let mut first_step = self.work.read().observed_since;
        if includes_recent_changes && base_versions.is_empty() && self.baseline.borrow().is_none() {
            base_versions = self.recent_changes.borrow().clone();
            first_step = (!base_versions.is_empty()).then(|| self.log.transcript().mutating_work_start);
        }
        let stored_baseline = self.baseline.borrow().clone();
        let (baseline, current_snapshot) = match (stored_baseline, self.list_previous_snapshots()) {
            _ if !self.is_tracking_enabled() => return None,
            (Some(baseline), Some(snapshots)) => (baseline, self.reader.capture_snapshot(None, &snapshots).await),
            (Some(baseline), None) => (baseline.clone(), baseline.snapshot),
            (None, _) if base_versions.is_empty() => return None,
            (None, _) => {
                let next_step = self.log.transcript().get_last_step() + 1;
                let baseline = self.capture_baseline(next_step, None, &base_versions).await;
                (baseline.clone(), baseline.snapshot)
            }
        };
        let Baseline { snapshot, step, is_late, check_snapshots, special_paths, approval, .. } = baseline;
        let (approved_step, approved_snapshot) = approval.unzip();
        let baseline_snapshot = approved_snapshot.unwrap_or(snapshot);
        let special_paths = match special_paths {
            Some(paths) => paths,
            None => self.reader.list_special_paths(&current_snapshot).await,
        };
        self.reader.secret_scanner.scan_files(special_paths.iter()).await;
        let has_tests = special_paths
            .iter()
            .chain(baseline_snapshot.iter_uncommitted_paths())
            .any(|path| file_types::is_test_file(path))
            || self.reader.has_manifest_with_tests().await;

        let mut changes = self.compare_snapshots(&baseline_snapshot, &base_versions, &current_snapshot).await;
        for directory in special_paths.iter().filter(|path| path.ends_with('/') && !current_snapshot.has_tree(path)) {
            if self.reader.is_git_repository(directory).await {
                changes.unobserved.insert(directory.clone(), WorkspaceError::EmbeddedRepository);
            }
        }
        self.update_baseline(|baseline| baseline.special_paths = Some(special_paths));
        self.reader.withhold_secret_file_copies(&mut changes);
        let paths_changed_after_check = self.list_changes_after_checks(check_snapshots, &current_snapshot).await;
        let is_outside_workspace = self.reader.resolve_working_directory().await.is_none();
        let transcript = self.log.transcript();
        self.history.borrow_mut().record_changes(&changes, &baseline_snapshot, &transcript);
        Some(WorkspaceDiff {
            baseline_step: first_step.filter(|_| !is_late).unwrap_or(step).min(step),
            approved_step,
            is_baseline_late: is_late,
            is_outside_workspace,
            changes,
            paths_changed_after_check,
            has_tests,
            baseline_snapshot,
            current_snapshot,
        })
    }

    /// Returns the paths that differ between each of `check_snapshots` and `current_snapshot`, keyed by the check's
    /// ordinal. Omits a check that is no longer in the transcript, or whose comparison is incomplete and empty.
    async fn list_changes_after_checks(
        &self,
        check_snapshots: BTreeMap<u32, Rc<Snapshot>>,
        current_snapshot: &Snapshot,
    ) -> BTreeMap<u32, Vec<String>> {
        let is_in_transcript = |ordinal: u32| {
            self.log
                .transcript()
                .file_activity
                .checks
                .entries
                .iter()
                .any(|check| check.invocation.mutating_call_ordinal == Some(ordinal))
        };
        let mut paths_by_ordinal = BTreeMap::new();
        for (ordinal, snapshot) in check_snapshots.into_iter().filter(|(ordinal, _)| is_in_transcript(*ordinal)) {
            let changes = self.reader.compare_with_timeout(&snapshot, &BaseVersions::default(), current_snapshot).await;
            if changes.unobserved.is_empty() || !changes.files.is_empty() {
                paths_by_ordinal.insert(ordinal, changes.files.into_iter().map(|change| change.path).collect());
            }
        }
        paths_by_ordinal
    }

    /// Returns the paths that `compute_diff` has reported as changed in this session since the DSH process started.
    pub(crate) fn changed_paths(&self) -> Ref<'_, BTreeSet<String>> {
        Ref::map(self.history.borrow(), |history| &history.changed_paths)
    }
}
