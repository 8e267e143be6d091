//! Measures how many lines of real source files, lock files and logs the redactor modifies.
//! `cargo run --release --example altered -- FILE...` prints each modified line, then the rate per 10,000 lines.

use std::collections::HashSet;

use dsh_advisor_rs::config::Privacy;
use dsh_advisor_rs::redact::TextContext;

fn main() {
    let mut byte_count = 0;
    let mut line_count = 0;
    let mut modified_line_count = 0;
    // With `redact_secrets` disabled, the redactor only normalizes the text.
    let baseline_redactor = Privacy { redact_secrets: false, ..Privacy::default() }.create_redactor("");
    for path in std::env::args().skip(1) {
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let redacted_text =
            Privacy::default().create_redactor("").redact_with_context(TextContext::from_path(&path), &text);
        let baseline_text = baseline_redactor.redact(text);
        let baseline_lines: HashSet<&str> = baseline_text.lines().collect();
        for line in redacted_text.lines().filter(|line| !baseline_lines.contains(line)) {
            println!("{path}: {}", line.trim());
            modified_line_count += 1;
        }
        byte_count += baseline_text.len();
        line_count += baseline_text.lines().count();
    }
    let rate = modified_line_count as f64 * 1e4 / line_count as f64;
    println!("{modified_line_count} of {line_count} lines in {byte_count} bytes: {rate:.2} in 10,000");
}
