//! The review pipeline: enqueue, check the budget, collect the input, send the request, and record the outcome.

use std::cell::RefCell;

use futures_lite::future::or;

use super::citations;
use super::review_input::{CollectedInput, InputCollector};
use super::review_request::ReviewRequest;
use super::state::Session;
use super::work_transitions::ReviewedWork;
use crate::config::Config;
use crate::ledger::{Review, StepReference};
use crate::locale::localized_message;
use crate::protocol::Effect;
use crate::redact::{RedactedText, Redactor};
use crate::review::ReviewInput;
use crate::review::client::{AdvisorResponse, CombinedResponse, Conversation, ModelClient, ReviewMetrics};
use crate::review::evidence::FileAccess;
use crate::types::{Advice, Coverage, Failure, HostErrorCode, PluginErrorCode, Route, StepNumber, TestGap, TurnNumber};

pub(crate) struct CompletedReview {
    pub(crate) advice: Advice,
    /// One message per requested item that was omitted from the prompt, with the reason.
    pub(crate) omissions: Vec<RedactedText>,
    /// Whether the prompt was truncated to fit its size limit.
    pub(crate) is_truncated: bool,
    pub(crate) conversation: Option<Box<Conversation>>,
}

/// The state of a running review. It outlives the request future, which is dropped on cancellation or timeout.
#[derive(Default)]
struct ReviewProgress {
    turn: TurnNumber,
    start_time_ms: f64,
    routes: Vec<Route>,
    /// The last step in the review input. `None` until the input is collected.
    last_step: Option<StepNumber>,
    test_gap: Option<TestGap>,
    omissions: Vec<RedactedText>,
    cited_steps: Vec<StepReference>,
    /// Set once the advisor has answered a request that can approve the work.
    reviewed_work: Option<(ReviewedWork, Coverage)>,
    metrics: RefCell<ReviewMetrics>,
}

fn create_file_access<'a>(session: &'a Session, config: &Config, redactor: &'a Redactor) -> FileAccess<'a> {
    let git_program = session.workspace.git_program();
    FileAccess::new(&session.io, redactor, session, &session.identity.root, git_program, config.privacy.files)
}

/// Returns the input that a review of `request` would use now, without sending it.
pub(crate) async fn preview_review_input(session: &Session, request: &ReviewRequest) -> ReviewInput {
    let config = session.settings.config();
    let redactor = session.log.redactor();
    let access = create_file_access(session, &config, &redactor);
    InputCollector::new(session, &config, &access, request).collect().await.input
}

pub(crate) async fn run_review(session: &Session, mut request: ReviewRequest) -> Result<CompletedReview, Failure> {
    request.origin.log_length = session.log.length();
    request.origin.is_after_turn = session.approval.running_turn().is_none();
    let config = session.settings.config();
    let turn = session.log.transcript().turn.number;
    let mut progress = ReviewProgress { turn, start_time_ms: session.io.now_ms.get(), ..ReviewProgress::default() };
    let queue_guard =
        session.queue.enqueue_review(request.trigger, request.hook_id, request.origin.clone(), progress.start_time_ms);
    session.notifier.invalidate_view();

    let interrupted = async { Err(session.io.wait_until(|| queue_guard.get_interruption()).await) };
    let result = or(interrupted, async {
        session.settings.check_review_allowed()?;
        session.io.wait_until(|| queue_guard.is_first().then_some(())).await;
        session.queue.set_activity(localized_message!("ui.doing.gathering"));
        session.wait_until_ready().await;
        let answer = request_advice(session, &config, &request, &mut progress).await?;
        let advice_text = format!("{}\n{}", answer.reply.guidance, answer.reply.risks.join("\n"));
        progress.cited_steps =
            citations::resolve_step_references(session, progress.last_step.unwrap_or_default(), &advice_text).await;
        Ok(answer)
    })
    .await;
    drop(queue_guard);
    session.notifier.invalidate_view();
    record_review(session, &request, progress, result)
}

async fn request_advice(
    session: &Session,
    config: &Config,
    request: &ReviewRequest,
    progress: &mut ReviewProgress,
) -> Result<AdvisorResponse, Failure> {
    let routes = session.settings.resolve_routes()?;
    session.ledger.read().check_admission(config, request.trigger, progress.turn, &routes, session.io.now_ms.get())?;
    let route_names = routes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    progress.routes.clone_from(&routes);

    let redactor = session.log.redactor();
    let access = create_file_access(session, config, &redactor);
    let mut collector = InputCollector::new(session, config, &access, request);
    // The time that the user takes to approve a file does not count towards the timeout.
    collector.authorize_files(&route_names).await;
    let deadline = session.io.now_ms.get() + f64::from(config.timeout_ms);
    let timeout = async {
        session.io.sleep(config.timeout_ms).await;
        Err(Failure::new(HostErrorCode::Timeout, format!("{route_names}, {} ms", config.timeout_ms)))
    };
    let answer = async {
        let CollectedInput { input, mut work, omissions } = collector.collect().await;
        progress.last_step = Some(input.last_step());
        progress.test_gap = input.facts.gap;
        progress.omissions = omissions;
        session.queue.set_activity(localized_message!("ui.doing.asking"));
        let previous_conversation = request.previous_conversation.as_deref();
        let client = ModelClient {
            config,
            file_access: &access,
            input: &input,
            previous_conversation,
            metrics: &progress.metrics,
            deadline,
        };
        let CombinedResponse { response, part_count, gaps } = client.request_combined_verdict(&routes).await?;
        if request.can_approve {
            work.gaps.extend(gaps);
            let redact_path = |path: &str| redactor.redact(path).to_string();
            let mut coverage = Coverage { part_count: part_count as u32, ..Coverage::default() };
            coverage.add_gaps(work.gaps.iter().cloned(), redact_path);
            coverage.set_named_only_paths(&input.changes.named_only_paths, redact_path);
            progress.reviewed_work = Some((work, coverage));
        }
        Ok(response)
    };
    or(answer, timeout).await
}

/// Adds the review to the ledger. If the plugin aborted it before it was sent to a route, it is added only if its
/// trigger's policy sets `records_refusal`.
fn record_review(
    session: &Session,
    request: &ReviewRequest,
    progress: ReviewProgress,
    result: Result<AdvisorResponse, Failure>,
) -> Result<CompletedReview, Failure> {
    let metrics = progress.metrics.into_inner();
    if let Err(failure) = &result {
        if failure.has_code(PluginErrorCode::Budget) && request.trigger.is_automatic() {
            session.ledger.announce_exhausted_budget();
        }
        if !failure.is_plugin_initiated() {
            session.io.emit_effect(Effect::LogWarning {
                message: failure.format_model_message(session.settings.resolve_lang()),
            });
        } else if metrics.route.is_empty() && !request.trigger.get_policy().records_refusal {
            return Err(failure.clone());
        }
    }
    let failure = result.as_ref().err().cloned();
    let AdvisorResponse { reply, conversation, .. } = result.unwrap_or_default();
    let advice = Advice {
        id: session.ledger.read().generate_advice_id(&session.identity.id),
        trigger: request.trigger,
        step: progress.last_step.unwrap_or_else(|| session.log.transcript().get_last_step()),
        route: metrics.route,
        verdict: reply.verdict,
        guidance: session.log.redact(reply.guidance).to_string(),
        risks: reply.risks.into_iter().map(|risk| session.log.redact(risk).to_string()).collect(),
    };
    let (reviewed_work, coverage) = progress.reviewed_work.filter(|_| failure.is_none()).unzip();
    // A turn that started during a manual review has made the reviewed work obsolete.
    let is_current = request.trigger.belongs_to_turn() || session.log.transcript().turn.number == progress.turn;
    if let Some(work) = reviewed_work.filter(|_| is_current) {
        session.work.apply_review(&advice, work);
    }
    let now_ms = session.io.now_ms.get();
    let review = Review {
        advice: advice.clone(),
        turn: progress.turn,
        end_time_ms: now_ms,
        wait_ms: (now_ms - progress.start_time_ms) as u32,
        usage_cost: metrics.usage_and_cost,
        unpriced_usage: metrics.unpriced_usage,
        failure: failure.clone(),
        test_gap: progress.test_gap,
        is_truncated: metrics.is_prompt_truncated,
        coverage,
        delivery: Default::default(),
        outcome: None,
        origin: request.origin.clone(),
        step_references: Some(progress.cited_steps),
        user_decision: None,
    };
    session.ledger.update(|ledger| {
        ledger.add_review(review);
        match &failure {
            None => ledger.circuit_breaker.record_success(),
            Some(failure) if failure.is_plugin_initiated() => {}
            Some(_) => ledger.circuit_breaker.record_failure(progress.routes, now_ms),
        }
    });
    session.ledger.apply_prices();
    match failure {
        Some(failure) => Err(failure),
        None => Ok(CompletedReview {
            advice,
            omissions: progress.omissions,
            is_truncated: metrics.is_prompt_truncated,
            conversation,
        }),
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::protocol::HostConfig;
    use crate::session::{Environment, SessionIdentity};
    use crate::types::Trigger;
    use crate::workspace::WorkspaceRoot;

    #[test]
    fn cancelling_hook_between_two_reviews_empties_queue() {
        let host = HostConfig {
            config: Default::default(),
            packages: Vec::new(),
            missing_capabilities: Vec::new(),
            lang: None,
            system_lang: Default::default(),
        };
        let session = Rc::new(Session::new(
            Rc::new(Environment::new(&host)),
            SessionIdentity {
                id: String::new(),
                root: WorkspaceRoot::new(""),
                is_subagent: false,
                inherited_length: Default::default(),
            },
        ));
        let task_session = session.clone();
        let is_hook_cancelled = Rc::new(std::cell::Cell::new(false));
        let cancellation_flag = is_hook_cancelled.clone();
        session.io.spawn_task(async move {
            let sequential_reviews = async {
                for _ in 0..2 {
                    let request = ReviewRequest::new(Trigger::Loop, Some(1), RedactedText::default());
                    assert!(run_review(&task_session, request).await.is_err());
                }
            };
            or(sequential_reviews, task_session.io.wait_until(|| cancellation_flag.get().then_some(()))).await;
        });
        session.io.run_until_stalled();
        assert!(session.queue.get_first_entry().is_some());

        is_hook_cancelled.set(true);
        session.queue.interrupt_reviews(|_| true, &PluginErrorCode::Cancelled.into());
        session.io.run_until_stalled();
        assert!(session.queue.get_first_entry().is_none());
    }
}
