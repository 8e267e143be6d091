//! Takes and compares workspace snapshots within a timeout, and scans the secret files that they reveal.

use std::cell::Cell;
use std::rc::Rc;

use futures_lite::future::or;

use super::log_reader::LogReader;
use super::secret_scanner::SecretScanner;
use crate::redact::is_secret_file;
use crate::runtime::Io;
use crate::workspace::{
    BaseVersions, ChangeSet, Git, GitProgram, Snapshot, WithheldReason, WorkspaceError, WorkspaceRoot,
    compare_snapshots, file_types, files, take_snapshot,
};

const SNAPSHOT_TIMEOUT_MS: u32 = 5_000;
/// After this many consecutive timeouts, the session's tool calls no longer wait for workspace operations.
const MAX_CONSECUTIVE_TIMEOUT_COUNT: u32 = 2;
const MAX_MANIFEST_BYTES: usize = 64 << 10;

pub(super) struct SnapshotReader {
    io: Rc<Io>,
    root: WorkspaceRoot,
    log: Rc<LogReader>,
    pub(super) git_program: GitProgram,
    pub(super) secret_scanner: SecretScanner,
    consecutive_timeout_count: Cell<u32>,
}

impl SnapshotReader {
    pub(super) fn new(io: Rc<Io>, root: WorkspaceRoot, log: Rc<LogReader>) -> Self {
        let secret_scanner = SecretScanner::new(io.clone(), log.clone());
        Self {
            io,
            root,
            log,
            git_program: GitProgram::default(),
            secret_scanner,
            consecutive_timeout_count: Cell::new(0),
        }
    }

    /// Opens the repository at the workspace root and prefetches its state. Returns `None` on a timeout.
    pub(super) async fn open_repository(&self) -> Option<Result<Git, WorkspaceError>> {
        self.run_with_timeout(async {
            let git = self.git_program.open_repository(&self.io, &self.root, "").await?;
            // The snapshot repeats a failed attempt, and reports its error.
            git.load_state(&self.io).await.ok();
            Ok(git)
        })
        .await
    }

    /// Returns the working directory relative to the workspace root, or `None` if it is outside the workspace.
    pub(super) async fn resolve_working_directory(&self) -> Option<String> {
        if self.log.transcript().call_parser.root.is_remote {
            return None;
        }
        let directory = self.log.transcript().working_directory.clone();
        let relative_path =
            if directory.is_empty() { directory } else { files::canonicalize_path(&self.io, &directory).await.ok()? };
        Some(if relative_path.is_empty() { relative_path } else { relative_path + "/" })
    }

    /// Returns `None` if `operation` exceeds `SNAPSHOT_TIMEOUT_MS`, or without running it once
    /// `MAX_CONSECUTIVE_TIMEOUT_COUNT` is reached.
    async fn run_with_timeout<T>(&self, operation: impl Future<Output = T>) -> Option<T> {
        let timeout_count = &self.consecutive_timeout_count;
        if timeout_count.get() >= MAX_CONSECUTIVE_TIMEOUT_COUNT {
            return None;
        }
        let timeout = async {
            self.io.sleep(SNAPSHOT_TIMEOUT_MS).await;
            timeout_count.set(timeout_count.get() + 1);
            None
        };
        or(async { Some(operation.await) }, timeout).await
    }

    /// The caller must have acquired the `SnapshotLock`.
    pub(super) async fn capture_snapshot(
        &self,
        prefetched_git: Option<Result<Git, WorkspaceError>>,
        previous_snapshots: &[Rc<Snapshot>],
    ) -> Rc<Snapshot> {
        let capture = self.run_with_timeout(async {
            let directory = self.resolve_working_directory().await.unwrap_or_default();
            let snapshot = take_snapshot(
                (&self.io, &self.root, &self.git_program),
                prefetched_git,
                &directory,
                previous_snapshots,
            )
            .await;
            self.secret_scanner.scan_files(snapshot.iter_uncommitted_paths()).await;
            self.consecutive_timeout_count.set(0);
            snapshot
        });
        Rc::new(capture.await.unwrap_or_else(|| Snapshot::new_unobserved(WorkspaceError::SnapshotTimeout)))
    }

    pub(super) async fn compare_with_timeout(
        &self,
        old_snapshot: &Snapshot,
        base_versions: &BaseVersions,
        new_snapshot: &Snapshot,
    ) -> ChangeSet {
        let changes =
            self.run_with_timeout(compare_snapshots(&self.io, old_snapshot, base_versions, new_snapshot)).await;
        changes.unwrap_or_else(|| ChangeSet {
            unobserved: Snapshot::new_unobserved(WorkspaceError::SnapshotTimeout).unobserved,
            ..ChangeSet::default()
        })
    }

    pub(super) async fn has_manifest_with_tests(&self) -> bool {
        let manifests = self
            .io
            .read_text_prefixes(file_types::MANIFEST_FILE_NAMES.map(|name| (name.into(), MAX_MANIFEST_BYTES)).into())
            .await;
        manifests.unwrap_or_default().iter().flatten().any(|text| file_types::declares_tests(text))
    }

    /// Returns the tracked paths in `snapshot` of secret files, nested repositories and the first test file.
    pub(super) async fn list_special_paths(&self, snapshot: &Snapshot) -> Vec<String> {
        let tracked_paths = self.run_with_timeout(snapshot.list_tracked_paths(&self.io)).await.unwrap_or_default();
        let test_path = tracked_paths.iter().find(|path| file_types::is_test_file(path));
        tracked_paths
            .iter()
            .filter(|path| is_secret_file(path) || path.ends_with('/'))
            .chain(test_path)
            .cloned()
            .collect()
    }

    /// `directory` must end with `/`.
    pub(super) async fn is_git_repository(&self, directory: &str) -> bool {
        let stat_result = self.io.stat_files(vec![format!("{directory}.git/HEAD")]).await;
        stat_result.is_ok_and(|stats| stats.iter().any(Option::is_some))
    }

    /// Withholds the content of each file in `changes` that was renamed or copied from a secret file.
    pub(super) fn withhold_secret_file_copies(&self, changes: &mut ChangeSet) {
        for change in &mut changes.files {
            let is_copy =
                change.new.as_ref().is_some_and(|version| self.secret_scanner.is_copy_of_secret_file(version));
            if change.old_path.as_deref().is_some_and(is_secret_file) || is_copy {
                change.withheld_reason = Some(WithheldReason::SecretFile);
            }
        }
    }
}
