//! Tests for command line classification in each shell dialect.

use dsh_advisor_rs::shell::Dialect::{Cmd, PowerShell, Sh};
use dsh_advisor_rs::shell::{CheckKind, DestructiveOperation, ExitStatus, classify_command, output};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::create_proptest_config;

#[test]
fn only_recognized_commands_are_read_only() {
    let read_only_commands = [
        (Sh, "ls -la | grep x && git status; sed -n 1,5p a.js"),
        (Sh, "for f in *.js; do wc -l \"$f\"; done 2>/dev/null"),
        (Sh, "echo 'rm -rf x' # rm y"),
        (Sh, "bash -c 'cat a' | sudo head"),
        (PowerShell, r#"cd "C:\proj\"; Get-ChildItem | ForEach-Object { $_.Name.Trim() }"#),
        (PowerShell, "gci -Recurse | Select-String x | Select-Object -First 3"),
    ];
    let other_commands = [
        (Sh, "echo $(rm a)"),
        (Sh, "echo \"`touch a`\""),
        (Sh, "cat <<EOF\n$(touch a)\nEOF"),
        (Sh, "cat a > b"),
        (Sh, "sed -i s/a/b/ c"),
        (Sh, "find . -exec chmod +x {} +"),
        (Sh, "ssh prod ls"),
        (Sh, "echo 'never closed"),
        (Sh, "./ls"),
        (PowerShell, r#"cd "C:\proj\"; Remove-Item -Recurse src"#),
        (PowerShell, "gci | % { $_.Delete() }"),
        (PowerShell, "[IO.File]::WriteAllText('a', 'b')"),
        (PowerShell, r#"cmd /c "dir & del a""#),
    ];
    for (dialect, line) in read_only_commands {
        assert!(classify_command(line, dialect).is_read_only, "expected {line:?} to be read-only");
    }
    for (dialect, line) in other_commands {
        assert!(!classify_command(line, dialect).is_read_only, "expected {line:?} not to be read-only");
    }
}

#[test]
fn detects_check_inside_wrapper_commands() {
    for (line, expected_kind) in [
        ("poetry run python -m pytest -x", Some(CheckKind::Tests)),
        ("CI=1 timeout 60 npx jest", Some(CheckKind::Tests)),
        ("docker compose run --rm api go test ./...", Some(CheckKind::Tests)),
        ("bash -lc 'cd api && cargo test'", Some(CheckKind::Tests)),
        ("cargo build --release", Some(CheckKind::Build)),
        ("pnpm exec eslint .", Some(CheckKind::Lint)),
        ("pip install pytest", None),
        ("curl localhost/test", None),
        ("echo npm test", None),
    ] {
        assert_eq!(classify_command(line, Sh).check_runs.iter().find_map(|run| run.kind), expected_kind, "{line}");
    }
}

const SHELL_TOKENS: &[&str] = &[
    "ls",
    "rm",
    "a",
    "-rf",
    "'",
    "\"",
    "`",
    "\\",
    "$(",
    ")",
    "(",
    "{",
    "}",
    "|",
    "&&",
    ";",
    "\n",
    "<<E",
    "E",
    ">",
    "@'",
    "'@",
    "#",
    "<#",
    "bash -c",
    "sudo",
    "cd",
    "$x",
    "x=",
    "git",
    "-C",
    "find",
    "-exec",
    "é",
    "pytest",
    "1 passed in 1s",
];

proptest! {
    #![proptest_config(create_proptest_config(2_000))]

    #[test]
    fn detects_removal_before_any_suffix(
        tokens in prop::collection::vec((select(SHELL_TOKENS), select(&["", " "][..])), 0..24),
        dialect in select(&[Sh, PowerShell, Cmd][..]),
    ) {
        let suffix: String = tokens.iter().flat_map(|(token, separator)| [*token, *separator]).collect();
        let command = classify_command(&format!("rm kept\n{suffix}"), dialect);
        prop_assert!(!command.is_read_only && command.destructive_operations.contains(&DestructiveOperation::RemovePath("kept".into())));
        prop_assert!(suffix.contains(output::analyze_output(&suffix, &command, ExitStatus::from_command_output(&suffix)).summary_line));
    }

    #[test]
    fn quoted_text_is_not_parsed_as_command(text in "[ -&(-~\n]{0,40}", dialect in select(&[Sh, PowerShell][..])) {
        let command = classify_command(&format!("echo 'x{text}; rm -rf a'"), dialect);
        prop_assert!(command.is_read_only && command.destructive_operations.is_empty());
    }

    #[test]
    fn detects_removal_inside_any_wrappers(wrappers in prop::collection::vec(0..5usize, 0..4)) {
        let line = wrappers.iter().fold("rm -rf data".to_owned(), |line, wrapper| {
            let quoted = format!("'{}'", line.replace('\'', r"'\''"));
            [format!("sudo {line}"), format!("bash -c {quoted}"), format!("env A=1 {line}"), format!("eval {quoted}"), format!("timeout 5 {line}")][*wrapper].clone()
        });
        prop_assert_eq!(classify_command(&line, Sh).destructive_operations, [DestructiveOperation::RemovePath("data".into())]);
    }
}
