//! Classifies the error of a model request that returned no verdict, and computes the retry delay.

use crate::protocol::HostError;
use crate::redact::Redactor;
use crate::regexes::pattern;
use crate::text;
use crate::types::{Failure, FailureCode, HostErrorCode, Route};

pub(crate) struct RequestError {
    pub(super) code: FailureCode,
    /// Not redacted.
    message: String,
    retry_after_ms: Option<f64>,
}

/// Returns the code that the provider's `message` implies. The host's adapters classify by substring, so a 404 whose
/// body contains `invalid_request_error` arrives as `INVALID_REQUEST`, and an error inside a stream has no code.
fn classify_error(code: HostErrorCode, message: &str) -> HostErrorCode {
    let is_unclassified =
        matches!(&code, HostErrorCode::Other(name) if name == "PI_AI_ERROR" || name.starts_with("HTTP_"));
    if !is_unclassified && !matches!(code, HostErrorCode::InvalidRequest | HostErrorCode::RateLimit) {
        return code;
    }
    let status = match &code {
        HostErrorCode::Other(name) if name.starts_with("HTTP_") => name.strip_prefix("HTTP_"),
        _ => pattern!(r#"^(?:[\w ]*\()?(4\d\d)\b|"(?:code|status)": ?(4\d\d)\b"#)
            .captures(message)
            .and_then(|groups| groups.get(1).or(groups.get(2)))
            .map(|status| status.as_str()),
    };
    match status {
        Some("402") => HostErrorCode::Quota,
        Some("404") => HostErrorCode::NotFound,
        Some("408") => HostErrorCode::Timeout,
        Some("413") => HostErrorCode::RequestTooLarge,
        _ if pattern!(r"(?i)credit balance|billing_error|insufficient[ _](?:balance|credit|quota)")
            .is_match(message) =>
        {
            HostErrorCode::Quota
        }
        _ if pattern!(r"model_not_found|not_found_error").is_match(message) => HostErrorCode::NotFound,
        _ if pattern!(r"(?i)request[ _]too[ _]large").is_match(message) => HostErrorCode::RequestTooLarge,
        None if is_unclassified && pattern!(r"(?i)content.?filter|refus|safety|sensitive").is_match(message) => {
            HostErrorCode::ContentRefused
        }
        // Without an HTTP status, the provider accepted the request and then failed inside the stream.
        None if is_unclassified => HostErrorCode::Server,
        _ => code,
    }
}

impl From<HostError> for RequestError {
    fn from(HostError { code, message, retry_after_ms }: HostError) -> Self {
        let code = classify_error(code, &message);
        let delay_match =
            pattern!(r"(?i)(?:again|retry) (?:in|after) (\d+(?:\.\d+)?) ?(ms|s|sec\w*)\b").captures(&message);
        let message_delay_ms = delay_match.and_then(|groups| {
            let unit_ms = if &groups[2] == "ms" { 1.0 } else { 1e3 };
            Some(groups[1].parse::<f64>().ok()? * unit_ms)
        });
        Self { code: code.into(), retry_after_ms: retry_after_ms.or(message_delay_ms), message }
    }
}

impl RequestError {
    pub(super) fn new(code: impl Into<FailureCode>, message: &str) -> Self {
        Self { code: code.into(), message: message.into(), retry_after_ms: None }
    }

    /// Returns whether the provider may have processed the request, and may therefore bill it.
    pub(super) fn may_be_billed(&self) -> bool {
        use HostErrorCode::*;
        matches!(
            self.code,
            FailureCode::Host(
                Timeout
                    | Transport
                    | StreamClosed
                    | EmptyResponse
                    | MalformedResponse
                    | ContentRefused
                    | InvalidToolArguments
            )
        )
    }

    pub(super) fn rejects_temperature(&self) -> bool {
        let is_rejection =
            matches!(self.code, FailureCode::Host(HostErrorCode::InvalidRequest | HostErrorCode::Other(_)));
        is_rejection && pattern!(r"(?i)temperature").is_match(&self.message)
    }

    /// Returns the provider's token limit divided by the tokens that it counted, if the message states both.
    pub(super) fn get_allowed_fraction(&self) -> Option<f64> {
        let groups = pattern!(r"Limit:? (\d+), Requested:? (\d+)").captures(&self.message)?;
        let fraction = groups[1].parse::<f64>().ok()? / groups[2].parse::<f64>().ok()?;
        (fraction > 0.0 && fraction < 1.0).then_some(fraction)
    }

    /// Returns whether the requested `max_tokens` exceeds the model's limit. The host does not expose that limit for
    /// models in its catalogue.
    pub(super) fn rejects_max_tokens(&self) -> bool {
        self.code == HostErrorCode::InvalidRequest.into()
            && pattern!(r"(?i)max_?(?:completion_?|output_?)?tokens").is_match(&self.message)
    }

    /// Returns the delay after attempt `attempt_number` (1-based), or `None` if the error is not retryable. If the
    /// provider specifies no delay, it is a fraction of `timeout_ms`. Rate limits apply per minute, so their delay is
    /// longer unless `has_fallback` is true.
    pub(super) fn compute_retry_delay_ms(
        &self,
        attempt_number: u32,
        timeout_ms: u32,
        has_fallback: bool,
    ) -> Option<f64> {
        let (first_divisor, later_divisor) = match self.code {
            FailureCode::Host(HostErrorCode::ContentRefused) => return None,
            FailureCode::Host(HostErrorCode::RateLimit) if !has_fallback => (30.0, 10.0),
            FailureCode::Host(HostErrorCode::RateLimit | HostErrorCode::Server) => (300.0, 60.0),
            _ if self.may_be_billed() => (300.0, 60.0),
            _ => return None,
        };
        let divisor = if attempt_number > 1 { later_divisor } else { first_divisor };
        Some(self.retry_after_ms.unwrap_or(f64::from(timeout_ms) / divisor))
    }
}

/// Replaces the JSON body in `message` with the value of its error text field. Returns `message` unchanged if it has no
/// such field.
fn extract_error_text(message: &str) -> String {
    let field_match = pattern!(r#""(?:message|msg|detail|error)"\s*:\s*("(?:[^"\\]|\\.)*")"#).captures(message);
    match field_match.and_then(|groups| serde_json::from_str::<String>(&groups[1]).ok()) {
        Some(error_text) => format!("{} {error_text}", message.split(['{', '[']).next().unwrap_or("")),
        None => message.into(),
    }
}

/// Converts `error` on `route` to a `Failure`. The message is redacted, because providers echo a rejected API key.
pub(crate) fn to_failure(redactor: &Redactor, error: impl Into<RequestError>, route: &Route) -> Failure {
    let RequestError { code, message, .. } = error.into();
    let redacted_message = redactor.redact(extract_error_text(&message));
    Failure::new(code, format!("{route}: {}", text::truncate_end(&text::collapse_whitespace(&redacted_message), 240)))
}
