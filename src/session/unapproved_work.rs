//! The work that no review has approved and the user has not dismissed. It is stored separately from the ledger, so
//! that damage to one record does not erase the other's evidence of it.

use std::cell::{Cell, Ref, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::log_reader::LogReader;
use crate::protocol::Effect;
use crate::redact::{TextContext, is_secret_file};
use crate::runtime::Io;
use crate::text;
use crate::transcript::file_activity::Exposure;
use crate::types::{CoverageGap, GapReason, StepNumber};
use crate::workspace::BaseVersions;

/// The key contains the format version, so a release never misreads the record of another format.
const WORK_KEY: &str = "work-1";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OpenFinding {
    pub(super) advice_id: String,
    pub(super) text: String,
}

/// A stored type; see `tests/fixtures/work-1.json`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct UnapprovedWork {
    /// The first step of the earliest request whose work is unapproved.
    pub(super) first_step: Option<StepNumber>,
    pub(super) base_versions: BaseVersions,
    /// `base_versions` accounts for every change from this step on.
    pub(super) observed_since: Option<StepNumber>,
    /// The calls up to and including this step are accounted for, in `base_versions` or in `gaps`.
    pub(super) tracked_through: StepNumber,
    /// The changes that are unknown, and that no later review can include. Their paths are not redacted.
    pub(super) gaps: BTreeSet<CoverageGap>,
    /// Whether a job or a subagent outlived the last turn, so that only a snapshot in memory detects its changes.
    pub(super) has_background_work: bool,
    /// Oldest first.
    pub(super) findings: Vec<OpenFinding>,
}

impl UnapprovedWork {
    pub(super) fn is_empty(&self) -> bool {
        self.first_step.is_none() && self.base_versions.is_empty() && self.gaps.is_empty() && self.findings.is_empty()
    }
}

pub(crate) struct WorkStore {
    io: Rc<Io>,
    log: Rc<LogReader>,
    work: RefCell<UnapprovedWork>,
    is_loaded: Cell<bool>,
    is_dirty: Cell<bool>,
    /// Whether a write has failed since the last attempt to store `work`.
    may_be_unsaved: Cell<bool>,
    /// The hash of the record that was last stored.
    stored_hash: Cell<u64>,
}

impl WorkStore {
    pub(super) fn new(io: Rc<Io>, log: Rc<LogReader>) -> Self {
        let (work, is_loaded, is_dirty, may_be_unsaved, stored_hash) = Default::default();
        Self { io, log, work, is_loaded, is_dirty, may_be_unsaved, stored_hash }
    }

    pub(super) fn read(&self) -> Ref<'_, UnapprovedWork> {
        self.work.borrow()
    }

    pub(super) fn update<T>(&self, edit: impl FnOnce(&mut UnapprovedWork) -> T) -> T {
        self.is_dirty.set(true);
        edit(&mut self.work.borrow_mut())
    }

    pub(super) fn is_loaded(&self) -> bool {
        self.is_loaded.get()
    }

    async fn read_record(&self, session_id: &str) -> Option<UnapprovedWork> {
        UnapprovedWork::deserialize(self.io.load_ledger(session_id, WORK_KEY).await.ok()?).ok()
    }

    /// Loads the record of `session_id`. `is_expected` means that the ledger shows unapproved work. If the record is
    /// then missing or damaged, a fork uses that of its parent, and otherwise the work counts as unknown.
    pub(super) async fn load(&self, session_id: &str, is_expected: bool) {
        let mut record = self.read_record(session_id).await;
        let (last_step, work_start) = {
            let transcript = self.log.transcript();
            (transcript.get_last_step(), transcript.mutating_work_start)
        };
        if record.is_none()
            && is_expected
            && let Some(parent) = self.io.find_parent().await
        {
            record = self.read_record(&parent.id).await.map(|work| UnapprovedWork {
                first_step: work.first_step.map(|step| step.min(work_start)),
                observed_since: None,
                tracked_through: work.tracked_through.min(last_step),
                ..work
            });
            self.is_dirty.set(record.is_some());
        }
        if self.is_loaded.replace(true) {
            return;
        }
        match record {
            Some(mut work) => {
                if std::mem::take(&mut work.has_background_work) {
                    work.gaps.insert(CoverageGap::new(GapReason::NotCompared, ""));
                }
                self.work.replace(work);
            }
            None if is_expected => self.update(|work| {
                work.first_step = Some(work_start);
                work.gaps.insert(CoverageGap::new(GapReason::NotCompared, ""));
            }),
            None => {}
        }
    }

    /// Adds the calls that the record does not account for, because the process was killed before their turn ended.
    pub(super) fn add_interrupted_turn(&self) {
        let transcript = self.log.transcript();
        let activity = &transcript.file_activity;
        let first_step = transcript.mutating_work_start.max(self.read().tracked_through + 1);
        if activity.last_work_step < first_step {
            return;
        }
        self.update(|work| {
            work.first_step.get_or_insert(transcript.mutating_work_start);
            work.observed_since = None;
            if activity.unobserved_steps.back() >= Some(&first_step) {
                work.gaps.insert(CoverageGap::new(GapReason::NotCompared, ""));
            }
        });
    }

    pub(crate) fn handle_write_failure(&self) {
        self.may_be_unsaved.set(true);
    }

    /// Returns the effect that stores the record if it has changed. After a failed write, the record is also stored
    /// whenever `is_ledger_stored` is true.
    pub(crate) fn take_store_effect(&self, is_ledger_stored: bool) -> Option<Effect> {
        let needs_retry = is_ledger_stored && self.may_be_unsaved.take();
        if !self.is_loaded.get() || !(self.is_dirty.take() || needs_retry) {
            return None;
        }
        let redact_text = |path: &str, text: &str| {
            let is_private =
                is_secret_file(path) || self.log.transcript().file_activity.get_exposure(path) == Exposure::Withheld;
            (!is_private)
                .then(|| self.log.redactor().redact_with_context(TextContext::from_path(path), text).to_string())
        };
        let work = self.read();
        let stored_work = UnapprovedWork { base_versions: work.base_versions.to_redacted(redact_text), ..work.clone() };
        let record = serde_json::to_string(&stored_work).ok()?;
        let hash = text::compute_stable_hash(&[&record]);
        (self.stored_hash.replace(hash) != hash || needs_retry).then_some(Effect::StoreLedger { key: WORK_KEY, record })
    }
}
