//! Invariants: redaction never panics, and an API key on its own line is redacted regardless of the surrounding text.
#![no_main]

use dsh_advisor_rs::config::Privacy;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let secret: String = (0..32u8).map(|index| char::from(b"Zq7xK2"[usize::from(index * 7 % 11 % 6)])).collect();
    let redacted = Privacy::default().create_redactor("").redact(format!("{text}\n sk-{secret}\n{text}"));
    assert!(!redacted.contains(&format!("\n sk-{secret}")));
});
