//! Tests for retries, fallbacks and error reporting when the provider fails.

use dsh_advisor_rs::protocol::{Event, Hook, StreamPhase};
use serde_json::{Value, json};

use crate::support::*;

struct Consultation {
    host: MockHost,
    /// The tool result that the working model received.
    result: String,
}

fn run_consultation(settings: Value, responses: impl IntoIterator<Item = MockResponse>) -> Consultation {
    let mut host = MockHost::new_on_demand(settings);
    host.responses.extend(responses);
    let result = host.start_turn("Go.").consult_advisor();
    Consultation { host, result }
}

fn create_fallback_settings() -> Value {
    json!({ "fallbacks": [{ "provider": "p", "model": "spare" }] })
}

#[test]
fn attempts_request_at_most_three_times_on_transient_error() {
    for response in [
        mock_error_response("SERVER"),
        mock_error_response("RATE_LIMIT"),
        mock_error_response("TRANSPORT"),
        mock_error_response("MALFORMED_RESPONSE"),
        mock_text_response(" "),
    ] {
        assert_contains!(run_consultation(json!({}), [response.clone(), response.clone()]).result, "Verdict: proceed");
        let Consultation { mut host, result } = run_consultation(json!({}), vec![response; 3]);
        assert_contains!(result, "Advisor unavailable (");
        assert_eq!(host.requests.len(), 3);
        assert_contains!(host.consult_advisor(), "Verdict: proceed");
    }
}

#[test]
fn honors_retry_after_delay_within_timeout() {
    let mock_rate_limit_response = |retry_after_ms| {
        let mut response = mock_error_response("RATE_LIMIT");
        response.reply.error.as_mut().unwrap().retry_after_ms = Some(retry_after_ms);
        response
    };
    assert_eq!(run_consultation(json!({}), [mock_rate_limit_response(7_000.0)]).host.now_ms, 7_000.0);
    let Consultation { host, result } = run_consultation(json!({}), [mock_rate_limit_response(600_000.0)]);
    assert_eq!(host.now_ms, 0.0);
    assert_contains!(result, "(RATE_LIMIT)");
}

#[test]
fn permanent_error_switches_to_fallback_with_same_prompt() {
    let Consultation { host, result } = run_consultation(create_fallback_settings(), [mock_error_response("AUTH")]);
    assert_contains!(result, "ADVISOR_REVIEW (p/spare)");
    assert_eq!((host.requests.len(), &host.requests[0].messages), (2, &host.requests[1].messages));
}

#[test]
fn starts_fallback_at_half_timeout_and_uses_first_response() {
    for (primary_delay_ms, expected_route, expected_time_ms) in
        [(140_000.0, "p/big", 140_000.0), (160_000.0, "p/big", 160_000.0), (1e9, "p/spare", 180_000.0)]
    {
        let Consultation { host, result } = run_consultation(
            create_fallback_settings(),
            [mock_proceed_response().with_delay_ms(primary_delay_ms), mock_proceed_response().with_delay_ms(30_000.0)],
        );
        assert_contains!(result, format!("ADVISOR_REVIEW ({expected_route})"));
        assert_eq!((host.now_ms, host.count_in_flight_calls()), (expected_time_ms, 0));
        assert_eq!(
            host.load_ledger().reviews[0].usage_cost.request_count,
            if primary_delay_ms < 150_000.0 { 1 } else { 2 }
        );
    }
}

#[test]
fn does_not_start_fallback_while_primary_route_streams() {
    let mut host = MockHost::new_on_demand(create_fallback_settings());
    host.responses.push_back(mock_proceed_response().with_delay_ms(250_000.0));
    let call = host.start_turn("Go.").begin_tool_call("", "ask_advisor", json!({}));
    let hook_id = host.send_hook(Hook::ExecuteTool { call, is_nested: false });
    host.advance_time(120_000.0);
    host.send_event(Event::StreamProgress(StreamPhase::Thinking));
    host.wait_for_reply(hook_id);
    assert_eq!((host.now_ms, host.requests.len()), (250_000.0, 1));
}

fn mock_error_with_message(code: &str, message: &str) -> MockResponse {
    let mut response = mock_error_response(code);
    response.reply.error.as_mut().unwrap().message = message.into();
    response
}

#[test]
fn backs_off_on_rate_limit_without_retry_after_header() {
    let Consultation { host, result } = run_consultation(json!({}), vec![mock_error_response("RATE_LIMIT"); 2]);
    assert_eq!((host.now_ms, result.contains("proceed")), (40_000.0, true));
    assert_eq!(
        run_consultation(json!({}), [mock_error_with_message("RATE_LIMIT", "429 Please try again in 2.5s.")])
            .host
            .now_ms,
        2_500.0
    );
    assert_eq!(
        run_consultation(create_fallback_settings(), vec![mock_error_response("RATE_LIMIT"); 3]).host.now_ms,
        6_000.0
    );
}

#[test]
fn provider_error_message_includes_specific_remedy() {
    for (code, message, expected_remedy) in [
        (
            "PI_AI_ERROR",
            r#"402: {"error":{"message":"Add \"credit\"","type":"x"}}"#,
            r#"balance is used up [p/big: 402: Add "credit"]"#,
        ),
        ("HTTP_402", "", "Top it up"),
        ("PI_AI_ERROR", "404 no such model", "base URL"),
        ("HTTP_404", "", "base URL"),
        ("MISSING_CREDENTIAL", "", "No API key is stored"),
        ("ACCOUNT_SIGN_IN_REQUIRED", "", "Sign in"),
        ("ACCOUNT_QUOTA", "", "allowance"),
        ("PI_AI_ERROR", "content filter", "[p/big: content filter]. Add a fallback"),
    ] {
        assert_contains!(run_consultation(json!({}), [mock_error_with_message(code, message)]).result, expected_remedy);
    }
}

#[test]
fn max_tokens_respects_model_limits() {
    for (model, expected_max_tokens) in [("big", 32_000), ("terse", 4_096), ("small", 8_000)] {
        assert_eq!(
            run_consultation(json!({ "model": model }), []).host.requests[0].max_tokens,
            Some(expected_max_tokens)
        );
    }
    let Consultation { host, result } = run_consultation(
        json!({}),
        [mock_error_with_message("INVALID_REQUEST", "400 Range of max_tokens should be [1, 16384]")],
    );
    assert_eq!((host.requests[1].max_tokens, result.contains("proceed")), (None, true));
}

#[test]
fn route_change_resets_circuit_breaker() {
    let mut host = MockHost::new(json!({ "mode": "hard" }));
    host.responses.extend(vec![mock_error_response("AUTH"); 3]);
    for _ in 0..4 {
        host.start_turn("Go.").finish_turn("Done.");
    }
    assert_eq!(host.requests.len(), 3);
    host.run_command("/advisor use p/other");
    host.start_turn("Go.").finish_turn("Done.");
    assert_eq!((host.requests.len(), host.get_view().error_message), (4, None));
}

#[test]
fn aborts_unresponsive_call_at_timeout() {
    let Consultation { host, result } =
        run_consultation(json!({ "timeoutMs": 5_000 }), [mock_proceed_response().with_delay_ms(1e9)]);
    assert_contains!(result, "(TIMEOUT)", "Raise timeoutMs");
    assert_eq!((host.now_ms, host.aborted_call_count), (5_000.0, 1));
}

#[test]
fn unknown_provider_error_includes_route_and_remedy() {
    assert_contains!(
        run_consultation(json!({ "provider": "nowhere" }), []).result,
        "(NO_ADAPTER)",
        "nowhere/big",
        "/advisor models"
    );
}

#[test]
fn sends_closest_supported_effort() {
    for (configured_effort, expected_effort) in
        [(None, "high"), (Some("max"), "high"), (Some("medium"), "high"), (Some("off"), "low")]
    {
        assert_eq!(
            run_consultation(json!({ "effort": configured_effort }), []).host.requests[0].route.effort.as_deref(),
            Some(expected_effort)
        );
    }
    let Consultation { host, .. } =
        run_consultation(json!({ "effort": "high" }), [mock_error_response("UNSUPPORTED_REASONING_EFFORT")]);
    assert_eq!(host.requests.iter().map(|call| call.route.effort.as_deref()).collect::<Vec<_>>(), [Some("high"), None]);
}

#[test]
fn rejects_truncated_proceed_and_accepts_truncated_stop() {
    let Consultation { host, result } =
        run_consultation(json!({ "effort": "high" }), vec![mock_truncated_response("Verdict: proceed\nAlthough"); 3]);
    assert_contains!(result, "(CUT_OFF)");
    assert_eq!((host.requests[1].max_tokens, host.requests[1].route.effort.as_deref()), (Some(64_000), Some("low")));
    assert_contains!(
        run_consultation(json!({}), [mock_truncated_response("Verdict: stop\nThis would delete")]).result,
        "Verdict: stop"
    );
}

#[test]
fn retries_context_overflow_with_smaller_prompt() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.responses.push_back(mock_error_response("CONTEXT_WINDOW_EXCEEDED"));
    host.start_turn("Keep the old names.");
    for file_index in 0..12 {
        host.write_file(&format!("{file_index}.txt"), &"some words\n".repeat(100));
    }
    assert_contains!(host.consult_advisor(), "Verdict: proceed");
    assert!(host.get_last_request_text().len() * 2 < get_request_text(&host.requests[0]).len());
    assert_contains!(host.get_last_request_text(), "Keep the old names.");
}

#[test]
fn redacts_api_key_echoed_in_provider_error() {
    let mut response = mock_error_response("AUTH");
    let api_key = generate_random_string(5, 32);
    response.reply.error.as_mut().unwrap().message = format!("Incorrect API key sk-{api_key}");
    let Consultation { host, result } = run_consultation(json!({}), [response]);
    assert_not_contains!(format!("{result} {:?} {:?}", host.storage, host.warnings), api_key);
}

#[test]
fn sends_temperature_only_if_configured() {
    assert_eq!(run_consultation(json!({}), []).host.requests[0].temperature, None);
    assert_eq!(run_consultation(json!({ "temperature": 0.2 }), []).host.requests[0].temperature, Some(0.2));
}

#[test]
fn prefixes_provider_code_that_collides_with_plugin_code() {
    let mut host = MockHost::new(json!({ "mode": "hard" }));
    host.default_response = Some(mock_error_response("CANCELLED"));
    for _ in 0..3 {
        host.start_turn("Go.").finish_turn("Done.");
    }
    host.restart_engine();
    assert_contains!(host.run_command("/advisor status"), "(PROVIDER_CANCELLED)", "paused");
}

#[test]
fn content_refusal_and_invalid_tool_arguments_have_unknown_cost_and_only_latter_is_retried() {
    for (code, request_count) in [("CONTENT_REFUSED", 1), ("INVALID_TOOL_ARGUMENTS", 2)] {
        let Consultation { host, .. } = run_consultation(
            json!({ "prices": { "p/big": { "input": 1, "output": 1 } } }),
            [mock_error_response(code)],
        );
        assert_eq!(
            (host.requests.len(), host.load_ledger().reviews[0].usage_cost.unknown_cost_count),
            (request_count, 1),
            "{code}"
        );
    }
}

#[test]
fn shrinks_request_proportionally_to_token_rate_limit() {
    let mut response = mock_error_response("RATE_LIMIT");
    response.reply.error.as_mut().unwrap().message = "429 Request too large: Limit 10000, Requested 40000.".into();
    let mut host = MockHost::new_on_demand(json!({}));
    host.responses.push_back(response);
    host.start_turn(&"A long request. ".repeat(2_000)).consult_advisor();
    let [first_bytes, second_bytes] = [0, 1].map(|index| get_request_text(&host.requests[index]).len());
    assert!(second_bytes < first_bytes / 4, "{second_bytes} of {first_bytes} bytes");
    assert_eq!((host.requests[1].max_tokens, host.now_ms), (Some(7_200), 0.0));
}
