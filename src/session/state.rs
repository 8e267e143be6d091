//! Owns and wires the components of one session.

use std::rc::Rc;

use super::approval::ApprovalState;
use super::custom_instructions::CustomInstructions;
use super::environment::Environment;
use super::ledger_store::LedgerStore;
use super::log_reader::LogReader;
use super::notifier::Notifier;
use super::queue::ReviewQueue;
use super::settings::SessionSettings;
use super::tracker::WorkspaceTracker;
use super::unapproved_work::WorkStore;
use super::work_transitions::WorkTransitions;
use crate::locale::localized_message;
use crate::runtime::Io;
use crate::types::{Failure, LogSeq, PluginErrorCode, StepNumber, Trigger};
use crate::workspace::WorkspaceRoot;

pub(crate) struct SessionIdentity {
    pub(crate) id: String,
    pub(crate) root: WorkspaceRoot,
    pub(crate) is_subagent: bool,
    /// The length of the log that a fork inherited.
    pub(crate) inherited_length: LogSeq,
}

pub(crate) struct Session {
    pub(crate) identity: SessionIdentity,
    pub(crate) io: Rc<Io>,
    pub(crate) log: Rc<LogReader>,
    pub(crate) settings: Rc<SessionSettings>,
    pub(crate) notifier: Rc<Notifier>,
    pub(crate) ledger: Rc<LedgerStore>,
    pub(crate) workspace: Rc<WorkspaceTracker>,
    pub(crate) work_store: Rc<WorkStore>,
    pub(crate) work: Rc<WorkTransitions>,
    pub(crate) approval: ApprovalState,
    pub(crate) instructions: CustomInstructions,
    pub(crate) queue: ReviewQueue,
}

impl Session {
    pub(crate) fn new(environment: Rc<Environment>, identity: SessionIdentity) -> Self {
        let io = Rc::new(Io::default());
        let log = Rc::new(LogReader::new(io.clone(), &identity.id, &identity.root, &environment.settings.config));
        let settings = Rc::new(SessionSettings::new(environment, identity.is_subagent, log.clone()));
        let notifier = Rc::new(Notifier::new(io.clone(), settings.clone()));
        let ledger = Rc::new(LedgerStore::new(io.clone(), log.clone(), settings.clone(), notifier.clone()));
        let work_store = Rc::new(WorkStore::new(io.clone(), log.clone()));
        let workspace = Rc::new(WorkspaceTracker::new(
            io.clone(),
            identity.root.clone(),
            log.clone(),
            settings.clone(),
            work_store.clone(),
        ));
        let work = Rc::new(WorkTransitions::new(log.clone(), work_store.clone(), workspace.clone()));
        Self {
            approval: ApprovalState::new(
                log.clone(),
                settings.clone(),
                ledger.clone(),
                workspace.clone(),
                work.clone(),
            ),
            instructions: CustomInstructions::new(io.clone(), notifier.clone()),
            queue: ReviewQueue::new(notifier.clone()),
            identity,
            io,
            log,
            settings,
            notifier,
            ledger,
            workspace,
            work_store,
            work,
        }
    }

    pub(crate) fn reconfigure(&self, environment: &Rc<Environment>) {
        self.settings.set_environment(environment.clone());
        if self.log.reconfigure(&environment.settings.config) {
            // A running review collected its input under the previous privacy settings.
            self.queue.interrupt_reviews(|_| true, &PluginErrorCode::Preempted.into());
        }
    }

    pub(crate) async fn load_ledger(&self) {
        let SessionIdentity { id, root, inherited_length, .. } = &self.identity;
        self.ledger.load(id, root, *inherited_length).await;
    }

    /// Waits until the stored records are loaded and the log is read to its end.
    pub(crate) async fn wait_until_ready(&self) {
        self.load_ledger().await;
        self.log.read_to_end().await;
        if !self.work_store.is_loaded() {
            let has_changes = self.log.transcript().file_activity.last_mutation_step > StepNumber(0);
            let is_expected = has_changes && self.ledger.read().has_unapproved_work();
            self.work_store.load(&self.identity.id, is_expected).await;
            if self.approval.running_turn().is_none() && self.ledger.read().was_last_turn_interrupted() {
                self.work_store.add_interrupted_turn();
            }
        }
        let unmatched_names = self.log.take_unmatched_rules();
        if !unmatched_names.is_empty() {
            self.notifier.report_warning(localized_message!("notice.idleRules", names = unmatched_names));
        }
        let has_non_inherited_advice = self.log.transcript().advice_seq >= Some(self.identity.inherited_length);
        if self.ledger.take_was_absent() && has_non_inherited_advice {
            self.notifier.report_warning(localized_message!("notice.ledgerMissing"));
        }
    }

    /// Aborts the reviews whose trigger satisfies `is_selected`, and drops their undelivered advice.
    pub(crate) fn cancel_reviews(&self, reason: &Failure, is_selected: impl Fn(Trigger) -> bool) {
        self.queue.interrupt_reviews(|entry| is_selected(entry.trigger), reason);
        self.ledger.drop_pending_advice(is_selected);
    }
}
