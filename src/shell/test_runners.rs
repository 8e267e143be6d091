//! The table of test runners, and the parser for the summary lines that they print.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use crate::regexes::{compile_builtin_regex, pattern};
use crate::text::is_in_word_list;

const MAX_SUMMARY_LINE_COUNT: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
enum SummaryLineKind {
    /// The test counts of the complete run.
    RunCounts,
    /// The test counts of one package or binary, or counts that exclude a test file that failed to load.
    PartialCounts,
    /// The counts of test files, which complete a [`SummaryLineKind::PartialCounts`] line.
    FileCounts,
    Pass,
    Failure,
    NoTests,
}
use SummaryLineKind::{Failure, FileCounts, NoTests, PartialCounts, Pass, RunCounts};

struct TestRunner {
    /// A space-separated list of programs that run only tests.
    programs: &'static str,
    /// The kind and regex of each summary line. Each regex is anchored at the start of a line.
    line_patterns: &'static [(SummaryLineKind, &'static str)],
}

#[rustfmt::skip]
const TEST_RUNNERS: &[TestRunner] = &[
    TestRunner { programs: "pytest py.test tox nox", line_patterns: &[
        (RunCounts, r"=* ?(?:\d+ (?:passed|failed|errors?|skipped|deselected|x?xfailed|xpassed|warnings?|rerun|subtests \w+),? )+in [\d.]+ ?s"),
        (NoTests, r"=* ?no tests ran in "),
    ] },
    TestRunner { programs: "unittest", line_patterns: &[(RunCounts, r"Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN).*")] },
    TestRunner { programs: "jest vitest", line_patterns: &[
        (PartialCounts, r" *Tests:? +\d+ (?:passed|failed|skipped|todo)\b.*"),
        (FileCounts, r" *Test (?:Suites:|Files) +\d+ (?:passed|failed|skipped).*"),
        (NoTests, r"No tests? (?:files )?found"),
    ] },
    TestRunner { programs: "mocha ava jasmine", line_patterns: &[(RunCounts, r" +\d+ (?:passing|failing|pending|passed|failed|flaky|skipped|pass|fail|skip)(?: \([\d.]+m?s?\))?$")] },
    // `node --test`, Deno and Cargo.
    TestRunner { programs: "", line_patterns: &[
        (RunCounts, r"[#ℹ] (?:pass|fail|cancelled|skipped) +\d+$"),
        (RunCounts, r"(?:ok|FAILED) \| \d+ passed.*"),
        (PartialCounts, r"test result: (?:ok|FAILED)\. \d+ passed.*"),
        (RunCounts, r" *Summary \[ *[\d.]+s\] [\d/]+ tests? run: .*"),
    ] },
    TestRunner { programs: "gotestsum", line_patterns: &[
        (NoTests, r"(?:ok|\?) +\t.*\[no test(?: files|s to run)\]$"),
        (Pass, r"ok +\t\S+\t(?:\(cached\)|[\d.]+s)"),
        (Failure, r"FAIL(?:\t\S+[\t ].*)?$|--- FAIL: "),
    ] },
    TestRunner { programs: "rspec", line_patterns: &[(RunCounts, r"\d+ (?:examples?|tests?|specs?|runs, \d+ assertions), \d+ failures?.*")] },
    TestRunner { programs: "phpunit pest", line_patterns: &[(RunCounts, r"OK \(\d+ tests?,|Tests: \d+, Assertions: .*"), (NoTests, r"No tests executed")] },
    TestRunner { programs: "ctest", line_patterns: &[
        (RunCounts, r"\d+% tests passed, \d+ tests failed out of \d+"),
        (NoTests, r"No tests were found"),
        (Pass, r"\[  PASSED  \] [1-9]"),
        (Failure, r"\[  FAILED  \] "),
    ] },
    // Maven, Gradle, .NET and Swift.
    TestRunner { programs: "", line_patterns: &[
        (PartialCounts, r"(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$"),
        (NoTests, r"\[INFO\] (?:Tests are skipped|No tests to run)|> Task \S*:test(?:\w+Test)? (?:NO-SOURCE|SKIPPED)"),
        (Failure, r"> Task \S*:test(?:\w+Test)? FAILED"),
        (Pass, r"> Task \S*:test(?:\w+Test)?(?: UP-TO-DATE| FROM-CACHE)?$"),
        (PartialCounts, r"\d+ tests? completed, \d+ failed.*"),
        (PartialCounts, r"(?:Passed|Failed|已通过|失败)! +- (?:Failed|失败): .*|Test summary: total: .*"),
        (NoTests, r"No test (?:matches the given|is available in)"),
        (PartialCounts, r"\s*Executed \d+ tests?, with .*"),
    ] },
    TestRunner { programs: "invoke-pester bats prove", line_patterns: &[(RunCounts, r"Tests Passed: \d+,? Failed: \d+.*")] },
];

pub(super) fn is_test_runner(program: &str) -> bool {
    TEST_RUNNERS.iter().any(|runner| is_in_word_list(program, runner.programs))
}

fn iter_line_patterns() -> impl Iterator<Item = (SummaryLineKind, &'static str)> {
    TEST_RUNNERS.iter().flat_map(|runner| runner.line_patterns).copied()
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TestCounts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

impl TestCounts {
    fn add_counts(&mut self, other: Self) {
        self.passed = self.passed.saturating_add(other.passed);
        self.failed = self.failed.saturating_add(other.failed);
        self.skipped = self.skipped.saturating_add(other.skipped);
    }
}

/// The meaning of a number in a summary line.
#[derive(Clone, Copy, PartialEq)]
enum CountKind {
    Passed,
    Failed,
    Skipped,
    Total,
}

fn parse_count_label(label: &str) -> Option<CountKind> {
    if is_in_word_list(label, "passed passing pass succeeded flaky xfailed xpassed 通过") {
        Some(CountKind::Passed)
    } else if is_in_word_list(label, "failed failing fail failure failures error errors cancelled 失败") {
        Some(CountKind::Failed)
    } else if is_in_word_list(label, "skipped skip skips ignored pending todo 跳过") {
        Some(CountKind::Skipped)
    } else if is_in_word_list(label, "test tests example examples spec specs run runs total of") {
        Some(CountKind::Total)
    } else {
        None
    }
}

fn parse_test_counts(line: &str) -> TestCounts {
    let count_pattern = pattern!(r"(?:([A-Za-z]+|失败|通过|跳过)[:= ] *)?\b(\d+)\b(?: +(?:tests? )?([a-z]+)\b)?");
    let mut counts = TestCounts::default();
    let mut total_count: u32 = 0;
    let mut has_passed_label = false;
    let mut offset = 0;
    while let Some(captures) = count_pattern.captures_at(line, offset) {
        offset = captures.get(2).map_or(line.len(), |digits| digits.end());
        // unittest's `expected failures=1` does not count as a failure.
        if line[..captures.get_match().start()].ends_with("expected ") {
            continue;
        }
        let trailing_label = captures.get(3).map(|label| label.as_str());
        let tests_label = line[offset..].starts_with(" test").then_some("tests");
        let leading_label = captures.get(1).map(|label| label.as_str());
        let Some(kind) = [trailing_label, tests_label, leading_label].into_iter().flatten().find_map(parse_count_label)
        else {
            continue;
        };
        has_passed_label |= kind == CountKind::Passed;
        let counter = match kind {
            CountKind::Passed => &mut counts.passed,
            CountKind::Failed => &mut counts.failed,
            CountKind::Skipped => &mut counts.skipped,
            CountKind::Total => &mut total_count,
        };
        *counter = counter.saturating_add(captures[2].parse().unwrap_or(0));
    }
    let is_ctest = line.contains("% tests");
    if !has_passed_label || is_ctest {
        counts.passed = total_count.saturating_sub(counts.failed).saturating_sub(counts.skipped);
    }
    counts
}

/// The aggregate of all test runner summary lines in an output.
#[derive(Debug, Default)]
pub(super) struct TestSummary {
    pub(super) counts: Option<TestCounts>,
    pub(super) has_pass: bool,
    pub(super) has_failure: bool,
    /// A line reports a failure, and no later line reports a complete run that passed.
    pub(super) ends_with_failure: bool,
    /// The run may have printed other summary lines, so truncated output is weaker evidence.
    pub(super) is_partial: bool,
    /// The output has test counts, but not the file counts that would report a test file that failed to load.
    pub(super) lacks_file_counts: bool,
}

/// Returns the kind of the first pattern in [`TEST_RUNNERS`] that matches `line`.
fn classify_summary_line(line: &str) -> Option<SummaryLineKind> {
    static REGEX_CACHE: LazyLock<Vec<OnceLock<Regex>>> =
        LazyLock::new(|| iter_line_patterns().map(|_| OnceLock::new()).collect());
    iter_line_patterns().zip(REGEX_CACHE.iter()).find_map(|((kind, source), regex)| {
        regex.get_or_init(|| compile_builtin_regex(&format!("^(?:{source})"))).is_match(line).then_some(kind)
    })
}

/// Returns `None` if `output` contains no summary line of a test runner.
pub(super) fn parse_test_summary(output: &str) -> Option<TestSummary> {
    static SUMMARY_LINE_REGEX: LazyLock<Regex> = LazyLock::new(|| {
        let sources: Vec<&str> = iter_line_patterns().map(|(_, source)| source).collect();
        compile_builtin_regex(&format!("(?m)^(?:{}).*", sources.join("|")))
    });
    let mut summary: Option<TestSummary> = None;
    let mut has_file_counts = false;
    let mut expects_file_counts = false;
    for line in SUMMARY_LINE_REGEX.find_iter(output).take(MAX_SUMMARY_LINE_COUNT).map(|line| line.as_str()) {
        let Some(kind) = classify_summary_line(line) else { continue };
        let summary = summary.get_or_insert_default();
        let has_counts = matches!(kind, RunCounts | PartialCounts | FileCounts);
        let counts = if has_counts { parse_test_counts(line) } else { TestCounts::default() };
        if matches!(kind, RunCounts | PartialCounts) {
            summary.counts.get_or_insert_default().add_counts(counts);
        }
        let is_failure = kind == Failure || counts.failed > 0;
        let is_pass = kind == Pass || (kind != FileCounts && counts.passed > 0);
        summary.has_pass |= is_pass;
        summary.has_failure |= is_failure;
        summary.ends_with_failure = is_failure || (summary.ends_with_failure && !(is_pass && kind == RunCounts));
        // Jest and Vitest print their file counts on a separate line.
        let is_jest_style = kind == PartialCounts && line.trim_start().starts_with("Tests") && !line.contains("run:");
        summary.is_partial |= !matches!(kind, RunCounts | FileCounts) && !is_jest_style;
        has_file_counts |= kind == FileCounts;
        expects_file_counts |= is_jest_style;
        summary.lacks_file_counts = expects_file_counts && !has_file_counts;
    }
    summary
}
