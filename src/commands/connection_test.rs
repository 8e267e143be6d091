//! The "Test" button of the settings card: sends one minimal model request that contains no session data.

use futures_lite::future::or;

use crate::locale::{Lang, translate};
use crate::protocol::{ModelCall, ModelMessage, Reply};
use crate::redact::RedactedText;
use crate::review::client::{RequestLimits, to_failure};
use crate::session::Session;
use crate::types::{Failure, HostErrorCode, Route};

const MAX_TIMEOUT_MS: u32 = 30_000;

/// Sends the test request to `route`, and replies with the latency or the error.
pub(crate) async fn test_connection(session: &Session, route: Route, lang: Lang) -> Reply {
    let config = &session.settings.config();
    let start_ms = session.io.now_ms.get();
    let to_failure = |error| to_failure(&session.log.redactor(), error, &route);
    let response = async {
        let token_budget = RequestLimits::from_route(&session.io, config, route.clone()).await.map_err(to_failure)?;
        let request = ModelCall {
            route: token_budget.route,
            system: RedactedText::from_static("This is a connection test."),
            tools: Vec::new(),
            messages: vec![ModelMessage::User { text: RedactedText::from_static("Answer with the word ok.") }],
            // Reasoning consumes output tokens even for a one-word reply.
            max_tokens: Some(2_048),
            // A review retries without a temperature that the model rejects, so the test must not fail because of it.
            temperature: None,
            cache_id: "advisor-test".into(),
        };
        match session.io.call_model(request).await.error {
            Some(error) => Err(to_failure(error)),
            None => Ok(()),
        }
    };
    let timeout = async {
        session.io.sleep(config.timeout_ms.min(MAX_TIMEOUT_MS)).await;
        Err(Failure::new(HostErrorCode::Timeout, &route))
    };
    match or(response, timeout).await {
        Ok(()) => {
            let latency_ms = (session.io.now_ms.get() - start_ms).round();
            Reply::CommandResult {
                is_success: true,
                text: translate!(lang, "command.answered", route = route, ms = latency_ms),
            }
        }
        Err(failure) => Reply::CommandResult { is_success: false, text: failure.format_user_message(lang) },
    }
}
