//! Invariants: any command line is classified without a panic, a read-only command has no side effects, and no suffix
//! makes a destructive command read-only.
#![no_main]

use dsh_advisor_rs::shell::{Dialect, classify_command};

libfuzzer_sys::fuzz_target!(|line: &str| {
    for dialect in [Dialect::Sh, Dialect::PowerShell, Dialect::Cmd] {
        let command = classify_command(line, dialect);
        if command.is_read_only {
            assert!(command.written_paths.is_empty() && !command.has_check() && !command.may_edit);
        }
        let command = classify_command(&format!("rm file\n{line}"), dialect);
        assert!(!command.is_read_only && !command.destructive_operations.is_empty());
    }
});
