//! Classifies a command line as read-only, a check, or a possible modification. A command line that cannot be analyzed
//! completely is never read-only.

use super::check_kind::{CheckKind, detect_check_kind, skips_tests};
use super::created_resources::{find_created_resources, find_ensured_directories, find_moved_paths};
use super::destructive::{DestructiveOperation, find_destructive_operations};
use super::external_effects::{DATABASE_DELETION_REASON, is_destructive_sql};
use super::housekeeping::{is_housekeeping, publishes_work, starts_server};
use super::invocation::{ExitPropagation, Invocation};
use super::parser::Dialect;
use super::read_only::{is_read_only, is_search, prints_files};
use super::resolver::ResolvedScript;
use super::secrets::{find_secret_file_literal, prints_secret, prints_settings, references_secret_file};
use crate::paths::is_temporary;
use crate::regexes::pattern;
use crate::text::{is_in_word_list, take_prefix};

/// A longer command line is classified by its prefix, and is never read-only.
const MAX_COMMAND_BYTES: usize = 256 * 1024;
/// The limit for each list in a [`CommandAnalysis`], except its destructive operations.
const MAX_ITEM_COUNT: usize = 50;
const MAX_DESTRUCTIVE_OPERATION_COUNT: usize = 200;
/// The number of preceding invocations that are searched for the source of an invocation's input.
const MAX_UPSTREAM_COUNT: usize = 4;
const INTERPRETERS: &str = "python node deno bun tsx ts-node ruby perl php bash sh zsh pwsh lua rscript java";
/// Programs that download or copy the output of other programs, so a test summary in their output is not a test run.
const PASSTHROUGH_PROGRAMS: &str =
    "curl wget gh glab git cp mv rm mkdir chmod touch tee tee-object source . invoke-webrequest invoke-restmethod";
/// Read-only programs that either do not fail or fail with a known error message.
const RELIABLE_PROGRAMS: &str = "cd pushd set-location echo printf write-host write-output sleep export set pwd true";
const POLLING_PROGRAMS: &str = "sleep start-sleep watch wait ps pgrep jobs tail gh kubectl docker";

/// An invocation that is a check, or whose output may identify it as one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckRun {
    pub kind: Option<CheckKind>,
    /// The text of this invocation only. It is not redacted.
    pub command_text: String,
    /// The working directory, relative to the initial working directory of the command line.
    pub directory: String,
    /// An option makes the runner list or skip its tests.
    pub skips_tests: bool,
    /// The command line succeeds only if this invocation succeeds.
    pub propagates_exit_code: bool,
    /// Only one invocation can make the command line fail. With `propagates_exit_code`, it is this one.
    pub has_single_failure_source: bool,
    /// A downstream program may drop part of the output.
    pub is_output_truncated: bool,
    /// A downstream program may select lines other than a suffix of the output.
    pub is_output_filtered: bool,
}

/// The effects of a command line. File paths are relative to its initial working directory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandAnalysis {
    pub is_read_only: bool,
    /// An invocation is neither read-only, nor a check, nor housekeeping such as `mkdir` and `git commit`.
    pub has_non_check_effects: bool,
    /// An invocation is neither read-only, nor a check, nor the execution of a script.
    pub may_edit: bool,
    /// An invocation after the last check may edit files, so that check does not cover their final state.
    pub edits_after_check: bool,
    pub check_runs: Vec<CheckRun>,
    /// The files that are executed or passed to a test runner, verbatim from the command line.
    pub script_paths: Vec<String>,
    pub written_paths: Vec<String>,
    pub printed_paths: Vec<String>,
    pub destructive_operations: Vec<DestructiveOperation>,
    /// Each created path or branch, represented by the operation that would delete it.
    pub created_resources: Vec<DestructiveOperation>,
    /// The directories that are created unless they already exist.
    pub ensured_directories: Vec<String>,
    /// The `(source, destination)` of each move.
    pub moved_paths: Vec<(String, String)>,
    /// A pipe or a later command masks the exit code of an invocation that is not read-only.
    pub is_exit_code_masked: bool,
    /// An invocation pushes commits or creates a pull request.
    pub publishes_work: bool,
    pub starts_server: bool,
    pub ends_with_search: bool,
    /// The command line waits for a process or queries its status.
    pub is_polling: bool,
    pub references_secret_file: bool,
    /// An invocation prints a variable whose name indicates a secret.
    pub prints_secret: bool,
    /// An invocation prints environment variables or a configuration.
    pub prints_settings: bool,
    /// The output consists only of the contents of the printed files.
    pub only_prints_files: bool,
}

/// The facts about an invocation that [`CommandAnalysis::record_invocation`] receives from the whole command line.
struct InvocationContext<'a> {
    is_read_only: bool,
    /// The invocations that the output is piped through.
    downstream: &'a [Invocation],
    /// Exactly one invocation can make the command line fail.
    has_single_failure_source: bool,
}

pub fn classify_command(command_line: &str, dialect: Dialect) -> CommandAnalysis {
    let script = ResolvedScript::from_command_line(take_prefix(command_line, MAX_COMMAND_BYTES), dialect);
    let invocations = &script.invocations;
    let is_incomplete = script.is_incomplete || command_line.len() > MAX_COMMAND_BYTES;
    let mut analysis = CommandAnalysis {
        is_read_only: !is_incomplete,
        has_non_check_effects: is_incomplete,
        may_edit: is_incomplete,
        ..CommandAnalysis::default()
    };
    let read_only_flags: Vec<bool> = invocations.iter().map(is_read_only).collect();
    let failure_sources = invocations.iter().zip(&read_only_flags).filter(|&(invocation, &is_read_only)| {
        invocation.exit_propagation == ExitPropagation::Propagated
            && (!is_read_only || can_read_only_invocation_fail(invocation))
    });
    let has_single_failure_source = failure_sources.count() == 1;
    let mut pipeline_start = 0;
    for pipeline in invocations.chunk_by(|_, next| next.has_piped_input) {
        for (index, invocation) in pipeline.iter().enumerate() {
            let context = InvocationContext {
                is_read_only: read_only_flags[pipeline_start + index],
                downstream: &pipeline[index + 1..],
                has_single_failure_source,
            };
            analysis.record_invocation(invocation, &context);
            // A script block or a loop body directly follows the pipeline that supplies its input.
            let upstream = if index == 0 && invocation.args().iter().any(|arg| arg.starts_with("$_") || arg == "{}") {
                &invocations[..pipeline_start]
            } else {
                &pipeline[..index]
            };
            let nearest_upstream = &upstream[upstream.len().saturating_sub(MAX_UPSTREAM_COUNT)..];
            analysis.destructive_operations.extend(find_destructive_operations(invocation, nearest_upstream));
            extend_to_limit(&mut analysis.ensured_directories, find_ensured_directories(invocation));
            extend_to_limit(&mut analysis.moved_paths, find_moved_paths(invocation));
            extend_to_limit(&mut analysis.created_resources, find_created_resources(invocation));
        }
        pipeline_start += pipeline.len();
    }
    let runs_check_or_script = analysis.has_check() || !analysis.script_paths.is_empty();
    analysis.is_polling = !runs_check_or_script && invocations.iter().any(is_polling);
    if analysis.destructive_operations.len() > MAX_DESTRUCTIVE_OPERATION_COUNT {
        analysis.destructive_operations =
            vec![DestructiveOperation::ExternalEffect("it removes more paths than can be looked at")];
    }
    analysis.references_secret_file =
        invocations.iter().any(references_secret_file) || find_secret_file_literal(command_line).is_some();
    // A forced push or the deletion of a branch is not housekeeping.
    analysis.has_non_check_effects |=
        !analysis.is_read_only && !analysis.has_check() && !analysis.destructive_operations.is_empty();
    analysis.publishes_work = invocations.iter().any(publishes_work);
    analysis.starts_server = invocations.iter().any(starts_server);
    analysis.prints_secret = invocations.iter().any(prints_secret);
    analysis.prints_settings = invocations.iter().any(prints_settings);
    analysis.only_prints_files =
        invocations.iter().all(|invocation| prints_files(invocation) || invocation.program == "cd");
    for paths in [&mut analysis.script_paths, &mut analysis.written_paths, &mut analysis.printed_paths] {
        paths.truncate(MAX_ITEM_COUNT);
    }
    analysis
}

impl CommandAnalysis {
    /// Classifies `input` that is sent to a terminal, where any program may be reading it, including an SQL client.
    pub(crate) fn from_terminal_input(input: &str, dialect: Dialect) -> Self {
        let mut analysis = classify_command(input, dialect);
        if analysis.destructive_operations.is_empty()
            && input.trim_end().ends_with(';')
            && is_destructive_sql(take_prefix(input, MAX_COMMAND_BYTES))
        {
            analysis.destructive_operations.push(DestructiveOperation::ExternalEffect(DATABASE_DELETION_REASON));
        }
        analysis
    }

    pub fn has_check(&self) -> bool {
        self.check_runs.iter().any(|run| run.kind.is_some())
    }

    fn record_invocation(&mut self, invocation: &Invocation, context: &InvocationContext) {
        let is_read_only = context.is_read_only;
        let operands = invocation.get_operands();
        let is_file_writer = is_in_word_list(&invocation.program, "tee tee-object out-file set-content add-content");
        let mut written_paths = invocation.output_files.clone();
        if is_file_writer
            && let Some(path) =
                invocation.get_option_value("-path -filepath -literalpath").or(operands.first().copied())
        {
            written_paths.push(invocation.resolve_path(path));
        }
        let writes_non_log_file = !written_paths.iter().all(|path| path.ends_with(".log") || is_temporary(path));
        let kind = if is_read_only { None } else { detect_check_kind(invocation) };
        let has_known_effects = is_read_only || is_file_writer || kind.is_some() || is_housekeeping(invocation);
        let script_path = match operands.first() {
            Some(path) if is_in_word_list(&invocation.program, INTERPRETERS) && is_file_name(path) => Some(*path),
            _ => invocation
                .argv
                .first()
                .map(String::as_str)
                .filter(|path| path.starts_with("./") || path.starts_with(".\\")),
        };

        self.is_read_only &= is_read_only && written_paths.is_empty();
        self.ends_with_search = is_search(invocation);
        self.is_exit_code_masked |= !is_read_only && invocation.exit_propagation == ExitPropagation::Masked;
        self.may_edit |= writes_non_log_file || !(has_known_effects || script_path.is_some());
        self.has_non_check_effects |= writes_non_log_file || !has_known_effects;
        self.edits_after_check =
            kind.is_none() && self.has_check() && (self.edits_after_check || writes_non_log_file || !has_known_effects);
        if !invocation.is_remote {
            self.written_paths.extend(written_paths);
            if is_read_only && prints_files(invocation) {
                self.printed_paths.extend(operands.iter().map(|path| invocation.resolve_path(path)));
            }
        }
        if kind == Some(CheckKind::Tests) {
            let test_paths = operands.iter().copied().filter(|operand| is_file_name(operand) && *operand != ".");
            self.script_paths.extend(test_paths.map(String::from));
        } else if kind.is_none() && !is_read_only {
            self.script_paths.extend(script_path.map(|path| path.replace('\\', "/")));
        }
        if !is_read_only
            && !is_file_writer
            && !is_in_word_list(&invocation.program, PASSTHROUGH_PROGRAMS)
            && invocation.program != "ssh"
            && self.check_runs.len() < MAX_ITEM_COUNT
        {
            self.check_runs.push(CheckRun::from_invocation(invocation, kind, context));
        }
    }
}

impl CheckRun {
    fn from_invocation(invocation: &Invocation, kind: Option<CheckKind>, context: &InvocationContext) -> Self {
        let keeps_suffix =
            |consumer: &Invocation| consumer.program == "tail" || consumer.get_option_value("-last").is_some();
        let keeps_all_lines =
            |consumer: &Invocation| is_in_word_list(&consumer.program, "tee tee-object cat out-string out-host");
        Self {
            kind,
            command_text: pattern!(r"^(?:timeout [\d.]+[smh]?|time) ").replace(&invocation.command_text, "").into(),
            directory: invocation.directory.clone(),
            skips_tests: skips_tests(invocation),
            propagates_exit_code: invocation.exit_propagation == ExitPropagation::Propagated,
            has_single_failure_source: context.has_single_failure_source,
            is_output_truncated: !context.downstream.iter().all(keeps_all_lines),
            is_output_filtered: !context
                .downstream
                .iter()
                .all(|consumer| keeps_all_lines(consumer) || keeps_suffix(consumer)),
        }
    }
}

/// Returns whether the read-only `invocation` is a plausible cause of a nonzero exit code.
fn can_read_only_invocation_fail(invocation: &Invocation) -> bool {
    is_search(invocation)
        || !(invocation.has_piped_input
            || invocation.is_expression
            || is_in_word_list(&invocation.program, RELIABLE_PROGRAMS)
            || invocation.program.is_empty())
}

fn is_polling(invocation: &Invocation) -> bool {
    is_in_word_list(&invocation.program, POLLING_PROGRAMS)
        && (invocation.program != "tail" || !invocation.has_piped_input)
}

/// Appends `new_items` to `items` until that has [`MAX_ITEM_COUNT`] elements.
fn extend_to_limit<T>(items: &mut Vec<T>, new_items: Vec<T>) {
    items.extend(new_items.into_iter().take(MAX_ITEM_COUNT - items.len()));
}

fn is_file_name(word: &str) -> bool {
    word.contains('.') && !word.contains([' ', '\n', '(', ';'])
}
