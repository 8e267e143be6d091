//! Invariants: the summary line of any command output is a substring of it, and the condensed output size is bounded.
#![no_main]

use dsh_advisor_rs::shell::{Dialect, ExitStatus, classify_command, output};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let command = classify_command("npm test | tail", Dialect::Sh);
    for exit_status in [ExitStatus::from_command_output(text), ExitStatus::from_job_output(text)] {
        assert!(text.contains(output::analyze_output(text, &command, exit_status).summary_line));
    }
    for max_bytes in [0, 100, 1_000] {
        // The last lines and the first failure are retained even beyond `max_bytes`, and each omission adds a marker.
        assert!(output::condense_output(text, max_bytes).len() <= max_bytes * 4 + 5_000);
    }
});
