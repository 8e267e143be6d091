//! Records the review status of a turn after it has ended.

use crate::ledger::format;
use crate::protocol::Reply;
use crate::session::Session;
use crate::types::TurnNumber;

/// Stores the status of `turn`. In a headless profile, the reply prints it.
pub(crate) async fn finalize_turn(session: &Session, turn: TurnNumber, was_cancelled: bool) -> Reply {
    if !session.settings.has_tools() {
        // A session with earlier statuses needs one for this turn too, or it would still be displayed as approved.
        session.load_ledger().await;
        if session.ledger.read().turn_statuses.is_empty() {
            return Reply::Pass;
        }
    }
    session.wait_until_ready().await;
    // A review that the user's cancellation interrupted must be recorded before the turn status.
    session
        .io
        .wait_until(|| session.queue.list_entries().iter().all(|entry| !entry.is_interrupted()).then_some(()))
        .await;
    session.approval.end_turn(turn, was_cancelled).await;
    match session.ledger.read().get_turn_outcome(turn) {
        Some(outcome) if outcome.was_review_required() && session.settings.environment().is_headless => {
            Reply::Print { text: format::format_turn_outcome(&outcome, session.settings.resolve_lang()) }
        }
        _ => Reply::Pass,
    }
}
