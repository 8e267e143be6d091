//! The state machine that decides whether work requires a completion review, and the final review status of a turn.
//!
//! A turn starts in `NotStarted`. Each completion review advances the state, and a new user message resets it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::ledger_store::LedgerStore;
use super::log_reader::LogReader;
use super::settings::SessionSettings;
use super::tracker::WorkspaceTracker;
use super::work_transitions::{TurnWork, WorkTransitions};
use crate::config::Mode;
use crate::ledger::{Review, TurnReviewStatus, UnreviewedReason, UserDecision};
use crate::transcript::EndedTurn;
use crate::types::{PluginErrorCode, StepNumber, Trigger, TurnNumber, Verdict};

const MAX_REVISION_REQUEST_COUNT: u32 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum RoundState {
    #[default]
    NotStarted,
    /// The review returned `proceed` or no verdict, so only work after `last_step` requires another review.
    Passed { last_step: StepNumber },
    /// The review returned `revise`, so the next answer requires a review.
    RevisionRequested,
    /// The review returned `revise`, and `MAX_REVISION_REQUEST_COUNT` is reached for this turn. Work after `last_step`
    /// gets one more review, whose objection is not sent back.
    RevisionLimitReached { last_step: StepNumber },
    /// The review returned `stop`, or objected to the work after the last revision request.
    Closed,
}

/// The state of the completion reviews since the start of the turn or the last user message.
#[derive(Clone, Copy, Default)]
struct CompletionRounds {
    turn: TurnNumber,
    user_message_count: u32,
    revision_request_count: u32,
    state: RoundState,
}

/// The step numbers that are compared to detect unreviewed work.
#[derive(Clone, Copy)]
struct WorkSteps {
    /// The last step before the work that the working model reports as complete.
    step_before_work: StepNumber,
    last_work: StepNumber,
    last_change: StepNumber,
    /// The last step at which a check failed or an edit was rejected.
    last_failure: StepNumber,
    /// Whether a background job or a subagent reported a result in this turn.
    has_report: bool,
}

pub(crate) struct ApprovalState {
    log: Rc<LogReader>,
    settings: Rc<SessionSettings>,
    ledger: Rc<LedgerStore>,
    workspace: Rc<WorkspaceTracker>,
    work: Rc<WorkTransitions>,
    rounds: RefCell<CompletionRounds>,
    /// The running turn, if this process observed its start.
    running_turn: Cell<Option<TurnNumber>>,
}

impl ApprovalState {
    pub(super) fn new(
        log: Rc<LogReader>,
        settings: Rc<SessionSettings>,
        ledger: Rc<LedgerStore>,
        workspace: Rc<WorkspaceTracker>,
        work: Rc<WorkTransitions>,
    ) -> Self {
        Self { log, settings, ledger, workspace, work, rounds: RefCell::default(), running_turn: Cell::default() }
    }

    pub(crate) fn running_turn(&self) -> Option<TurnNumber> {
        self.running_turn.get()
    }

    /// Returns the first step of the work that the next completion review covers.
    pub(crate) fn get_work_start(&self) -> StepNumber {
        let start = self.log.transcript().work_start;
        let start = self.work.get_first_step().map_or(start, |first_step| first_step.min(start));
        let ledger = self.ledger.read();
        if ledger.is_completion_postponed { start.min(ledger.approved_through + 1) } else { start }
    }

    pub(crate) fn is_postponed(&self) -> bool {
        self.ledger.read().is_completion_postponed
    }

    /// While the review is postponed, the next turn gets one even if it makes no changes.
    pub(crate) fn set_postponed(&self, is_postponed: bool) {
        if self.is_postponed() != is_postponed {
            let step_before_work = self.get_work_start() - 1;
            self.ledger.update(|ledger| {
                ledger.is_completion_postponed = is_postponed;
                // Earlier work is already reviewed, so the postponed review starts after `step_before_work`.
                ledger.approved_through = ledger.approved_through.max(step_before_work);
            });
        }
    }

    fn get_rounds(&self) -> CompletionRounds {
        let rounds = *self.rounds.borrow();
        let transcript = self.log.transcript();
        let turn = transcript.turn.number;
        let user_message_count = transcript.user_message_count;
        if rounds.turn == turn && rounds.user_message_count == user_message_count {
            rounds
        } else {
            CompletionRounds { turn, user_message_count, ..CompletionRounds::default() }
        }
    }

    pub(crate) fn get_round_state(&self) -> RoundState {
        self.get_rounds().state
    }

    /// Whether the work after `step_before_work`, which the working model reports as complete, requires a review.
    pub(crate) async fn is_review_due(&self, step_before_work: StepNumber) -> bool {
        let steps = {
            let transcript = self.log.transcript();
            WorkSteps {
                step_before_work,
                last_work: transcript.file_activity.last_work_step,
                last_change: transcript.file_activity.last_mutation_step,
                last_failure: transcript.file_activity.last_failure_step,
                has_report: transcript.turn.has_report,
            }
        };
        self.settings.config().is_completion_review_enabled()
            && self.has_unreviewed_work(self.get_round_state(), steps).await
    }

    async fn has_unreviewed_work(&self, state: RoundState, steps: WorkSteps) -> bool {
        let last_reviewed_step = match state {
            RoundState::Closed => return false,
            RoundState::RevisionRequested => return true,
            RoundState::Passed { last_step } | RoundState::RevisionLimitReached { last_step } => last_step,
            RoundState::NotStarted if self.settings.config().mode == Mode::Hard => return true,
            RoundState::NotStarted if self.is_postponed() => self.get_work_start() - 1,
            RoundState::NotStarted => {
                // After the process was killed, the work of the interrupted turn is also new.
                let last_tracked_step = self.workspace.get_first_untracked_step() - 1;
                steps.step_before_work.min(last_tracked_step).max(self.ledger.read().approved_through)
            }
        };
        // The report of a job or a subagent, and the answer after it, belong to the work that started the job.
        let has_report = steps.has_report && state == RoundState::NotStarted;
        // Without a baseline, the comparison returns false. A job that outlived its turn retains the baseline.
        let may_have_changes = has_report || steps.last_change > last_reviewed_step || state == RoundState::NotStarted;
        steps.last_work.max(steps.last_failure) > last_reviewed_step
            || (has_report && steps.last_work >= self.get_work_start())
            || (may_have_changes && self.workspace.has_unreviewed_files().await)
    }

    /// Whether there are changes that a push would publish without approval. `last_reviewed_step` is that of the
    /// previous push review in this turn, if any.
    pub(crate) async fn has_new_changes(&self, last_reviewed_step: Option<StepNumber>) -> bool {
        let (last_work, preceding_step) = {
            let transcript = self.log.transcript();
            (transcript.file_activity.last_work_step, transcript.turn.preceding_step)
        };
        let approved_step = preceding_step.max(self.ledger.read().approved_through);
        let is_untracked = self.workspace.get_baseline().is_none_or(|baseline| baseline.is_fully_unobserved());
        (last_reviewed_step.is_none() && self.work.has_earlier_changes())
            || (is_untracked && last_work > last_reviewed_step.unwrap_or(approved_step))
            || self.workspace.has_unreviewed_files().await
    }

    /// Transitions to the state that follows a completion review. `verdict` is `None` if the review failed.
    pub(crate) fn record_verdict(&self, verdict: Option<Verdict>) {
        let last_step = self.log.transcript().get_last_step();
        if verdict == Some(Verdict::Proceed) {
            self.ledger.update(|ledger| ledger.approved_through = last_step);
        }
        let mut rounds = self.get_rounds();
        rounds.revision_request_count += u32::from(verdict.is_some_and(Verdict::is_objection));
        let is_last_round = matches!(rounds.state, RoundState::RevisionLimitReached { .. });
        rounds.state = match verdict {
            Some(Verdict::Revise) if is_last_round => RoundState::Closed,
            Some(Verdict::Revise) if rounds.revision_request_count < MAX_REVISION_REQUEST_COUNT => {
                RoundState::RevisionRequested
            }
            Some(Verdict::Revise) => RoundState::RevisionLimitReached { last_step },
            Some(Verdict::Stop) => RoundState::Closed,
            _ => RoundState::Passed { last_step },
        };
        self.rounds.replace(rounds);
    }

    /// Stores the status that persists if the DSH process is killed during the current turn.
    pub(crate) fn begin_turn(&self) {
        let turn = self.log.transcript().turn.number;
        if self.running_turn.replace(Some(turn)) != Some(turn) {
            self.ledger.update(|ledger| {
                ledger.turn_statuses.insert(turn, TurnReviewStatus::Unreviewed(UnreviewedReason::Interrupted))
            });
        }
    }

    /// Stores the final status of `turn`, whose end event must already be in the transcript.
    pub(crate) async fn end_turn(&self, turn: TurnNumber, was_cancelled: bool) {
        let ended_turn = self.log.transcript().last_ended_turn;
        let first_step = self.get_work_start().min(ended_turn.turn.preceding_step + 1);
        let reviewed_status =
            get_reviewed_status(self.ledger.read().get_turn_reviews(turn), &ended_turn, was_cancelled);
        let mut status = match (self.settings.check_review_allowed(), reviewed_status) {
            // The log may be unreadable on such a host, so `Unchanged` cannot be determined.
            (Err(failure), _) if failure.has_code(PluginErrorCode::HostIncompatible) => {
                TurnReviewStatus::Unavailable(failure)
            }
            (_, Some(status)) => status,
            (_, None) => self.get_unreviewed_status(&ended_turn, was_cancelled).await,
        };
        let last_step = ended_turn.last_step;
        let has_job = self.workspace.has_running_job();
        if self.settings.find_ineligibility_reason().is_some_and(|failure| !failure.has_code(PluginErrorCode::Conflict))
            || !self.settings.config().is_completion_review_enabled()
            || !self.settings.is_enabled()
        {
            self.work.exempt_turn(last_step).await;
        } else {
            let has_background_work = has_job || (self.is_postponed() && self.workspace.get_baseline().is_some());
            let needs_approval = self.needs_approval(&status);
            self.work.add_turn(TurnWork { first_step, last_step, needs_approval, has_background_work }).await;
            status = self.account_for_remaining_work(status);
        }
        if !has_job && !self.is_postponed() {
            self.workspace.release_snapshots(last_step);
        }
        if self.running_turn.get() == Some(turn) {
            self.running_turn.set(None);
        }
        self.ledger.update(|ledger| ledger.turn_statuses.insert(turn, status));
    }

    /// Whether a turn with `status` did work that is neither approved nor dismissed.
    fn needs_approval(&self, status: &TurnReviewStatus) -> bool {
        match status {
            TurnReviewStatus::Reviewed(id) | TurnReviewStatus::Attempted(id) => {
                let is_resolved = |review: &Review| review.advice.verdict == Verdict::Proceed || review.is_dismissed();
                !self.ledger.read().find_review(id).is_some_and(is_resolved)
            }
            TurnReviewStatus::Unreviewed(reason) => *reason != UnreviewedReason::Unchanged,
            TurnReviewStatus::Unavailable(_) => true,
        }
    }

    /// Returns `status`, unless it states that all work is approved while some is not.
    fn account_for_remaining_work(&self, status: TurnReviewStatus) -> TurnReviewStatus {
        match status {
            _ if self.work.is_empty() => status,
            TurnReviewStatus::Unreviewed(UnreviewedReason::Unchanged) => {
                TurnReviewStatus::Unreviewed(UnreviewedReason::EarlierWork)
            }
            TurnReviewStatus::Reviewed(id) => self.ledger.update(|ledger| {
                let Some(review) = ledger.find_review_mut(&id).filter(|review| !review.is_objection()) else {
                    return TurnReviewStatus::Reviewed(id);
                };
                let coverage = review.coverage.get_or_insert_default();
                if coverage.gap_count == 0 {
                    coverage.add_gaps(self.work.list_remaining_gaps(), |path| self.log.redact(path).to_string());
                }
                if coverage.gap_count == 0 {
                    return TurnReviewStatus::Unreviewed(UnreviewedReason::Unknown);
                }
                TurnReviewStatus::Attempted(id)
            }),
            _ => status,
        }
    }

    async fn get_unreviewed_status(&self, ended_turn: &EndedTurn, was_cancelled: bool) -> TurnReviewStatus {
        let EndedTurn { turn, last_work_step: last_work, last_mutation_step: last_change, .. } = *ended_turn;
        let steps = WorkSteps {
            step_before_work: turn.preceding_step,
            last_work,
            last_change,
            last_failure: StepNumber(0),
            has_report: false,
        };
        let has_work = self.is_postponed() || self.has_unreviewed_work(RoundState::NotStarted, steps).await;
        let reason = match self.settings.check_review_allowed() {
            _ if !has_work => UnreviewedReason::Unchanged,
            Err(failure) => return TurnReviewStatus::Unavailable(failure),
            Ok(()) if !self.settings.config().is_completion_review_enabled() => UnreviewedReason::NotAutomatic,
            Ok(()) if self.settings.get_configured_route().is_none() => UnreviewedReason::NoAdvisor,
            Ok(()) if turn.was_interrupted => get_abort_reason(was_cancelled),
            Ok(()) if self.is_postponed() => UnreviewedReason::Postponed,
            Ok(()) => UnreviewedReason::NoAnswer,
        };
        TurnReviewStatus::Unreviewed(reason)
    }
}

fn get_reviewed_status(reviews: &[Review], ended_turn: &EndedTurn, was_cancelled: bool) -> Option<TurnReviewStatus> {
    let determines_status = |review: &&Review| match review.advice.trigger {
        Trigger::Completion => {
            !review.failure.as_ref().is_some_and(|failure| failure.has_code(PluginErrorCode::Preempted))
        }
        Trigger::Manual => false,
        Trigger::Push => review.advice.verdict != Verdict::Note,
        _ => review.advice.verdict == Verdict::Stop,
    };
    let last_review = reviews.iter().rfind(determines_status)?;
    let id = last_review.advice.id.clone();
    let is_unfinished = ended_turn.turn.was_interrupted && last_review.user_decision != Some(UserDecision::Skipped);
    match last_review.advice.verdict {
        Verdict::Note if was_cancelled => Some(TurnReviewStatus::Unreviewed(UnreviewedReason::Cancelled)),
        Verdict::Note => Some(TurnReviewStatus::Attempted(id)),
        Verdict::Revise if is_unfinished => Some(TurnReviewStatus::Unreviewed(get_abort_reason(was_cancelled))),
        Verdict::Proceed if ended_turn.last_work_step > last_review.advice.step => None,
        // The work that a push review approved may be unfinished.
        Verdict::Proceed if last_review.advice.trigger == Trigger::Push && ended_turn.turn.was_interrupted => None,
        _ => Some(TurnReviewStatus::Reviewed(id)),
    }
}

fn get_abort_reason(was_cancelled: bool) -> UnreviewedReason {
    if was_cancelled { UnreviewedReason::Cancelled } else { UnreviewedReason::Failed }
}
