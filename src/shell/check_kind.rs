//! Detects from its argv whether an invocation is a test run, a build or a lint.

use super::invocation::Invocation;
use super::test_runners::is_test_runner;
use crate::paths::get_base_name;
use crate::regexes::pattern;
use crate::text::is_in_word_list;

/// Programs whose first operands are task names.
const TASK_RUNNERS: &str = "npm pnpm yarn bun deno cargo go make just task mvn mvnw gradle gradlew dotnet swift mix \
    rake rails sbt bazel composer turbo nx flutter dart zig cmake ng";
const LINTERS: &str = "eslint oxlint ruff flake8 pylint mypy pyright rubocop shellcheck golangci-lint biome stylelint";
const COMPILERS: &str = "tsc tsgo vue-tsc gcc g++ clang clang++ javac rustc ninja webpack esbuild msbuild xcodebuild";
const SCRIPT_INTERPRETERS: &str = "python node bash sh pwsh powershell ruby php";
/// The number of leading operands that are searched for task names.
const MAX_TASK_OPERAND_COUNT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckKind {
    Tests,
    Build,
    /// A linter, a format check or a type check.
    Lint,
    /// Tests that were all created in this session.
    SessionCreatedTests,
}

/// Returns the task names in `operands`. There are none unless `program` is a task runner, and none for a subcommand
/// that manages dependencies or creates a project.
fn find_task_names<'a>(program: &str, operands: &[&'a str]) -> Vec<&'a str> {
    let is_setup_subcommand =
        |subcommand: &&str| is_in_word_list(subcommand, "add install i ci remove uninstall update get new init create");
    if !is_in_word_list(program, TASK_RUNNERS) || operands.first().is_some_and(is_setup_subcommand) {
        return Vec::new();
    }
    operands.iter().copied().take(MAX_TASK_OPERAND_COUNT).filter(|operand| !operand.contains(['/', '.', '='])).collect()
}

fn is_test_script(path: &str) -> bool {
    pattern!(r"(?i)^run[-_]?tests?\.(?:py|sh|ps1|js)$|^tests?\.(?:sh|ps1)$").is_match(get_base_name(path))
}

/// Returns the kind of check that `invocation` is, based on its argv only.
pub(super) fn detect_check_kind(invocation: &Invocation) -> Option<CheckKind> {
    if invocation.has_option("--fix --write") {
        return None;
    }
    let program = invocation.program.as_str();
    let operands = invocation.get_operands();
    let task_names = find_task_names(program, &operands);
    let has_task_keyword = |keywords: &str| {
        task_names.iter().any(|name| name.split([':', '-', '_']).any(|segment| is_in_word_list(segment, keywords)))
    };
    let runs_program = |programs: &str| {
        is_in_word_list(program, programs) || task_names.iter().any(|name| is_in_word_list(name, programs))
    };
    let is_interpreter = is_in_word_list(program, SCRIPT_INTERPRETERS);
    if is_test_runner(program)
        || task_names.iter().any(|name| is_test_runner(name) || pattern!(r":?test\w+Test$").is_match(name))
        || (has_task_keyword("test tests nextest spec e2e verify")
            && !has_task_keyword("build lint")
            && !operands.starts_with(&["mod"]))
        || (is_in_word_list(program, "playwright cypress")
            && operands.first().is_some_and(|subcommand| is_in_word_list(subcommand, "test run")))
        || (is_in_word_list(program, "node tsx") && invocation.has_option("--test"))
        || (is_interpreter
            && matches!(operands[..], [script, "test", ..] if is_in_word_list(get_base_name(script), "manage.py artisan setup.py")))
        || (is_interpreter && operands.first().is_some_and(|script| is_test_script(script)))
        || is_test_script(program)
    {
        Some(CheckKind::Tests)
    } else if runs_program(LINTERS)
        || has_task_keyword("lint check typecheck clippy vet types")
        || invocation.has_option("--noEmit --check")
    {
        (!operands.contains(&"format") || invocation.has_option("--check")).then_some(CheckKind::Lint)
    } else {
        let is_default_make_target = program == "make" && operands.is_empty();
        (runs_program(COMPILERS) || is_default_make_target || has_task_keyword("build compile package"))
            .then_some(CheckKind::Build)
    }
}

/// Returns whether an option of `invocation` makes a test runner list or skip its tests.
pub(super) fn skips_tests(invocation: &Invocation) -> bool {
    let skip_options = "--collect-only --co --list --listTests --list-tests -list --no-run --dry-run -DskipTests \
        -Dmaven.test.skip --show-only";
    invocation.has_option(skip_options) && !invocation.args().iter().any(|arg| arg.ends_with("=false"))
}
