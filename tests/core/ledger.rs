//! Tests for review cost accounting and the stored ledger.

use dsh_advisor_rs::ledger::{Ledger, TurnReviewStatus};
use dsh_advisor_rs::types::{AdvisorMetadata, Failure, FailureCode, HostErrorCode, Trigger};
use serde_json::{Value, json};

use crate::support::*;

/// A ledger written by the first release. Never edit it: each new format version adds its own fixture.
const LEDGER_V1_JSON: &str = include_str!("../fixtures/ledger-1.json");

/// Contains every field and every variant of format 2, each with a value other than its default.
const LEDGER_V2_JSON: &str = include_str!("../fixtures/ledger-2.json");

fn start_turn_with_prices(budget: Value) -> MockHost {
    let mut host = MockHost::new_on_demand(
        json!({ "prices": { "p/big": { "input": 10, "cacheRead": 1, "output": 20 } }, "budget": budget }),
    );
    host.start_turn("Go.");
    host
}

#[test]
fn counts_reply_without_usage_as_unknown_cost() {
    let mut host = start_turn_with_prices(json!({}));
    host.consult_advisor();
    assert_contains!(host.run_command("/advisor status"), "All ×1: 4000 tokens in (75% cached), 100 out, cost 0.0150");
    let mut response_without_usage = mock_proceed_response();
    response_without_usage.reply.usage = None;
    host.responses.push_back(response_without_usage);
    host.consult_advisor();
    assert_contains!(host.run_command("/advisor status"), "All ×2", "cost 0.0150 plus 1 unknown");
    assert_contains!(host.run_command("/advisor log"), "tokens unknown, cost unknown");
}

#[test]
fn cost_is_unknown_without_price() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.start_turn("Go.").consult_advisor();
    assert_contains!(host.run_command("/advisor status"), "cost unknown");
}

#[test]
fn cost_limit_persists_across_restart_and_route_change() {
    let mut host = start_turn_with_prices(json!({ "maxCost": 0.02 }));
    host.consult_advisor();
    host.run_command("/advisor use p/other");
    assert_contains!(host.consult_advisor(), "(NO_PRICE)");
    host.run_command("/advisor use default");
    host.consult_advisor();
    host.restart_engine();
    assert_contains!(host.consult_advisor(), "(BUDGET)", "budget.maxCost");
    assert_eq!(host.requests.len(), 2);
}

#[test]
fn stores_every_review_untruncated() {
    let mut host = start_turn_with_prices(json!({ "maxPerTurn": 999, "maxPerSession": 999 }));
    let finding = "A long finding. ".repeat(100);
    host.default_response = Some(mock_revise_response(&format!("{finding}\nRisks: a leak")));
    for _ in 0..210 {
        host.consult_advisor();
    }
    let ledger = host.load_ledger();
    assert_eq!((ledger.reviews.len(), ledger.totals[&Trigger::Tool].review_count), (210, 210));
    assert_eq!((&*ledger.reviews[0].advice.guidance, ledger.reviews[0].advice.risks.len()), (finding.trim(), 1));
}

#[test]
fn interrupted_stream_has_unknown_cost_and_rejected_request_has_none() {
    let mut interrupted_response = mock_error_response("SERVER");
    interrupted_response.reply.usage = mock_proceed_response().reply.usage;
    for (response, expected_cost) in [
        (mock_error_response("TRANSPORT"), "0.0150 plus 1 unknown"),
        (interrupted_response, "0.0300 plus 1 unknown"),
        (mock_error_response("SERVER"), "0.0150\n"),
    ] {
        let mut host = start_turn_with_prices(json!({}));
        host.responses.push_back(response);
        host.consult_advisor();
        assert_contains!(host.run_command("/advisor status"), format!("cost {expected_cost}"));
    }
}

#[test]
fn earlier_tokens_count_toward_cost_limit_once_price_is_set() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.start_turn("Go.").consult_advisor();
    host.restart_engine();
    host.update_settings(
        json!({ "prices": { "p/big": { "input": 10, "output": 20 } }, "budget": { "maxCost": 0.04 } }),
    );
    assert_contains!(host.consult_advisor(), "(BUDGET)");
    assert_contains!(host.run_command("/advisor status"), "cost 0.0420\n");
}

#[test]
fn reports_and_retries_failed_write() {
    let mut host = start_turn_with_prices(json!({}));
    host.consult_advisor();
    host.is_storage_unavailable = true;
    host.consult_advisor();
    host.advance_time(600_000.0);
    assert_contains!(host.run_command("/advisor status"), "cannot be saved (disk full)");
    assert_eq!((host.warnings.len(), host.load_ledger().reviews.len()), (1, 1));
    host.is_storage_unavailable = false;
    host.advance_time(64_000.0);
    assert_eq!(host.load_ledger().reviews.len(), 2);
    assert_not_contains!(host.run_command("/advisor status"), "cannot be saved");
}

/// Returns whether `superset` contains every value of `subset` at the same path, ignoring `version` keys.
fn is_json_subset(subset: &Value, superset: &Value) -> bool {
    match subset {
        Value::Object(entries) => {
            entries.iter().all(|(key, subset)| key == "version" || is_json_subset(subset, &superset[key]))
        }
        Value::Array(items) => items.iter().enumerate().all(|(index, subset)| is_json_subset(subset, &superset[index])),
        _ => subset == superset,
    }
}

#[test]
fn version_1_ledger_loads_without_data_loss() {
    let fixture: Value = serde_json::from_str(LEDGER_V1_JSON).unwrap();
    assert!(is_json_subset(&fixture, &json!(Ledger::from_json(&fixture).unwrap())));
    let mut host = MockHost::new_on_demand(json!({}));
    host.storage.insert("session", LEDGER_V1_JSON.into());
    host.restart_engine();
    assert_contains!(host.run_command("/advisor status"), "All ×4");
    host.start_turn("Go on.").run_read_only_steps(1);
    assert_contains!(host.delivered_notices[0], "The lock is never released.");
}

#[test]
fn version_2_ledger_round_trips_every_field_and_variant() {
    let mut fixture: Value = serde_json::from_str(LEDGER_V2_JSON).unwrap();
    for limit in ["budget.maxCost", "budget.maxPerSession", "budget.maxPerTurn"] {
        fixture["announced"][0] = limit.into();
        assert_eq!(json!(Ledger::from_json(&fixture).unwrap()), fixture);
    }
}

#[test]
fn stored_error_codes_deserialize_to_dedicated_variants() {
    let ledger = Ledger::from_json(&serde_json::from_str(LEDGER_V2_JSON).unwrap()).unwrap();
    let unrecognized_codes: Vec<&str> = (ledger.turn_statuses.values())
        .filter_map(|status| match status {
            TurnReviewStatus::Unavailable(Failure { code: FailureCode::Host(HostErrorCode::Other(name)), .. }) => {
                Some(name.as_str())
            }
            _ => None,
        })
        .collect();
    assert_eq!(unrecognized_codes, ["ACCOUNT_QUOTA"]);
}

#[test]
fn host_log_metadata_round_trips() {
    let advice = &serde_json::from_str::<Value>(LEDGER_V2_JSON).unwrap()["reviews"][0]["advice"];
    let metadata_entries =
        json!([{ "advice": advice }, { "switched": true }, "budgetSpent", { "sent": "a1" }, { "dismissed": "a1" }]);
    assert_eq!(
        json!(serde_json::from_value::<Vec<AdvisorMetadata>>(metadata_entries.clone()).unwrap()),
        metadata_entries
    );
}

#[test]
fn backs_up_unreadable_ledger_and_continues_review() {
    for (ledger_json, expected_reason) in
        [(r#"{"reviews":7,"version":1}"#, "invalid type"), (r#"{"version":99}"#, "from a newer release")]
    {
        let mut host = MockHost::new_on_demand(json!({}));
        host.storage.insert("session", ledger_json.into());
        assert_contains!(host.start_turn("Go.").consult_advisor(), "Verdict: proceed");
        assert_eq!((&*host.storage["unreadable"], host.load_ledger().reviews.len()), (ledger_json, 1));
        assert_contains!(host.run_command("/advisor status"), expected_reason, "set aside");
    }
}

#[test]
fn does_not_overwrite_ledger_after_load_failure() {
    let mut host = MockHost::new_on_demand(json!({}));
    host.storage.insert("session", LEDGER_V1_JSON.into());
    host.is_storage_unavailable = true;
    assert_contains!(host.start_turn("Go.").consult_advisor(), "Verdict: proceed");
    assert_contains!(host.run_command("/advisor status"), "storage cannot be opened", "All ×1");
    assert_eq!(host.storage["session"], LEDGER_V1_JSON);
}
