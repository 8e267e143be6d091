//! The workspace snapshots that a session retains, and the lock that serializes taking them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::runtime::Io;
use crate::types::StepNumber;
use crate::workspace::Snapshot;

/// The state of the workspace before the first mutating tool call of a turn.
#[derive(Clone)]
pub(super) struct Baseline {
    pub(super) snapshot: Rc<Snapshot>,
    /// The step of that call.
    pub(super) step: StepNumber,
    /// Whether earlier calls of the same work ran untracked, before a restart or before the advisor was turned on.
    pub(super) is_late: bool,
    /// The working directory, as recorded in the log, that `snapshot` was last extended to cover.
    pub(super) working_directory: String,
    /// The snapshot after each of the most recent checks, keyed by the check's ordinal.
    pub(super) check_snapshots: BTreeMap<u32, Rc<Snapshot>>,
    /// The last step and the snapshot of the latest approved or dismissed review since `snapshot`.
    pub(super) approval: Option<(StepNumber, Rc<Snapshot>)>,
    /// The snapshot of the last answered review that could approve the work.
    pub(super) reviewed_snapshot: Option<Rc<Snapshot>>,
    /// The tracked paths of secret files, nested repositories and one test file. `None` until they have been listed.
    pub(super) special_paths: Option<Vec<String>>,
}

impl Baseline {
    pub(super) fn list_snapshots(&self) -> Vec<Rc<Snapshot>> {
        [&self.snapshot]
            .into_iter()
            .chain(self.check_snapshots.values())
            .chain(self.approval.as_ref().map(|(_, snapshot)| snapshot))
            .chain(&self.reviewed_snapshot)
            .cloned()
            .collect()
    }
}

/// An asynchronous mutex that allows one task at a time to take snapshots.
#[derive(Default)]
pub(super) struct SnapshotLock {
    is_locked: Cell<bool>,
}

pub(super) struct SnapshotGuard<'a> {
    lock: &'a SnapshotLock,
    io: &'a Io,
}

impl SnapshotLock {
    pub(super) async fn acquire<'a>(&'a self, io: &'a Io) -> SnapshotGuard<'a> {
        io.wait_until(|| self.try_acquire(io)).await
    }

    fn try_acquire<'a>(&'a self, io: &'a Io) -> Option<SnapshotGuard<'a>> {
        if self.is_locked.replace(true) {
            return None;
        }
        Some(SnapshotGuard { lock: self, io })
    }
}

impl Drop for SnapshotGuard<'_> {
    fn drop(&mut self) {
        self.lock.is_locked.set(false);
        self.io.wake_tasks();
    }
}
