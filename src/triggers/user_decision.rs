//! Asks the user about a call that a gate denied and the working model repeated.

use super::gate::InterceptedCall;
use crate::ledger::{GateOutcome, format};
use crate::locale::translate;
use crate::text;
use crate::types::Advice;

/// The size limit of the command in the user's approval prompt.
const MAX_APPROVAL_COMMAND_BYTES: usize = 400;

#[derive(Clone)]
pub(super) enum GateDecision {
    Allowed,
    DeniedByAdvisor(Advice),
    /// The call was repeated after a denial, and the user rejected it or could not be prompted.
    DeniedByUser(Advice),
}

/// Prompts the user to approve `command_line`, which `advice` denied, and records the response in the ledger.
pub(super) async fn request_user_decision(
    intercepted: InterceptedCall<'_>,
    command_line: &str,
    advice: Advice,
) -> GateDecision {
    let InterceptedCall { session, call, .. } = intercepted;
    let lang = session.settings.resolve_lang();
    let findings = session
        .ledger
        .read()
        .find_review(&advice.id)
        .map(|record| format::strip_markdown(&format::format_findings(record, lang)));
    let reason = translate!(
        lang,
        "notice.harm",
        command = text::truncate_middle(command_line, MAX_APPROVAL_COMMAND_BYTES),
        advice = findings.unwrap_or_default()
    );
    let is_approved = session.io.request_approval(&call.name, &call.id, reason).await;
    session.ledger.set_gate_outcome(&advice.id, if is_approved { GateOutcome::Allowed } else { GateOutcome::Refused });
    if is_approved { GateDecision::Allowed } else { GateDecision::DeniedByUser(advice) }
}
