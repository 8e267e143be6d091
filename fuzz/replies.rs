//! Invariants: any reply is parsed without a panic, into at most 16,000 bytes of guidance and 20 risks.
#![no_main]

libfuzzer_sys::fuzz_target!(|reply: &str| {
    let parsed = dsh_advisor_rs::review::reply::parse_reply(reply);
    assert!(parsed.guidance.len() <= 16_000 && parsed.risks.len() <= 20);
});
