//! Resolves a command line to the programs that it starts, through variables, wrappers, nested shells and remote hosts.

use std::collections::HashMap;

use super::invocation::{ExitPropagation, Invocation, join_shell_path, normalize_program_name};
use super::parser::{ControlOperator, Dialect, SUBSTITUTION_PLACEHOLDER, SimpleCommand, parse_script};
use super::wrappers::{NestedScript, find_nested_script, find_wrapped_command};
use crate::regexes::pattern;
use crate::text::{self, is_in_word_list};

/// The result is marked as incomplete if shells are nested more deeply.
const MAX_SHELL_DEPTH: usize = 4;
/// The result is marked as incomplete if there are more invocations.
const MAX_INVOCATION_COUNT: usize = 400;
const MAX_WRAPPER_COUNT: usize = 8;
/// The limit for a stored variable value, and for a word in which variables are expanded.
const MAX_VALUE_BYTES: usize = 256;
const MAX_DISPLAY_WORD_COUNT: usize = 24;
const MAX_DISPLAY_WORD_BYTES: usize = 200;

const SHELL_KEYWORDS: &str = "if then else elif while until do ! { } & . try finally return";

/// The words of a command after variable expansion.
#[derive(Clone, Copy)]
struct CommandWords<'a> {
    words: &'a [String],
    /// The first word is a literal, which PowerShell evaluates and does not execute.
    starts_with_literal: bool,
}

impl<'a> CommandWords<'a> {
    fn from_argv(argv: &'a [String]) -> Self {
        Self { words: argv, starts_with_literal: false }
    }
}

#[derive(Default)]
pub(super) struct ResolvedScript {
    pub(super) invocations: Vec<Invocation>,
    /// Part of the command line could not be analyzed.
    pub(super) is_incomplete: bool,
    variables: HashMap<String, String>,
    has_pipefail: bool,
}

impl ResolvedScript {
    pub(super) fn from_command_line(command_line: &str, dialect: Dialect) -> Self {
        let mut script = Self::default();
        script.add_command_line(command_line, dialect, &Invocation::default(), 0);
        script
    }

    fn expand_variables(&self, word: &str) -> String {
        if self.variables.is_empty() || word.len() > MAX_VALUE_BYTES {
            return word.into();
        }
        let get_value = |captures: &regex::Captures| {
            self.variables.get(&captures[1]).map_or(&captures[0], String::as_str).to_owned()
        };
        pattern!(r"\$\{?(\w+)\}?").replacen(word, 2, get_value).into()
    }

    fn set_variable(&mut self, name: &str, value: &str) {
        if value.len() <= MAX_VALUE_BYTES {
            self.variables.insert(name.trim_start_matches('$').into(), value.into());
        }
    }

    /// Returns `command` without its leading keywords and assignments, and records the assigned variables.
    fn consume_keywords_and_assignments<'a>(
        &mut self,
        mut command: CommandWords<'a>,
        dialect: Dialect,
    ) -> CommandWords<'a> {
        loop {
            command.words = match command.words {
                [keyword, name, in_keyword, values @ ..] if keyword == "for" && in_keyword == "in" => {
                    let brace_list = format!("{{{}}}", values.join(","));
                    // The wildcard remains the value if the next one exceeds `MAX_VALUE_BYTES`.
                    self.set_variable(name, "*");
                    self.set_variable(name, if let [value] = values { value } else { &brace_list });
                    &[]
                }
                [program, .., name] if program == "read" => {
                    self.set_variable(name, "{}");
                    return command;
                }
                [name, operator, remaining @ ..]
                    if dialect == Dialect::PowerShell && is_in_word_list(operator, "= += -=") =>
                {
                    let literal = match remaining {
                        [value] if !pattern!(r"^[A-Za-z]+-[A-Za-z]+$").is_match(value) => Some(value.as_str()),
                        _ => None,
                    };
                    self.set_variable(name, literal.unwrap_or(SUBSTITUTION_PLACEHOLDER));
                    command.starts_with_literal = literal.is_some();
                    remaining
                }
                [keyword, remaining @ ..]
                    if is_in_word_list(keyword, SHELL_KEYWORDS) && !(keyword == "." && dialect == Dialect::Sh) =>
                {
                    remaining
                }
                [keyword, remaining @ ..]
                    if is_in_word_list(keyword, "export local") && remaining.iter().all(|word| word.contains('=')) =>
                {
                    remaining
                }
                [assignment, remaining @ ..] if pattern!(r"^\$?[A-Za-z_][\w:]*=").is_match(assignment) => {
                    let (name, value) = assignment.split_once('=').unwrap_or_default();
                    self.set_variable(name, value);
                    remaining
                }
                _ => return command,
            };
        }
    }

    /// Returns the exit propagation of each of `commands`, computed from last to first: an exit code propagates if
    /// every later command requires its success. The last command inherits `parent_propagation`.
    fn compute_exit_propagations(
        &self,
        commands: &[SimpleCommand],
        dialect: Dialect,
        parent_propagation: ExitPropagation,
    ) -> Vec<ExitPropagation> {
        let is_cmdlet = |command: &SimpleCommand| {
            dialect == Dialect::PowerShell
                && command
                    .words
                    .first()
                    .is_some_and(|word| word.contains('-') || is_in_word_list(word, "select sls tee % ?"))
        };
        let mut propagations = vec![ExitPropagation::Masked; commands.len()];
        let mut next_index: Option<usize> = None;
        for (index, command) in commands.iter().enumerate().rev() {
            if command.is_in_substitution {
                continue;
            }
            propagations[index] = match (next_index, command.operator) {
                (_, ControlOperator::Background) => ExitPropagation::Masked,
                (None, _) => parent_propagation,
                (Some(next_index), ControlOperator::And) => propagations[next_index],
                (Some(next_index), ControlOperator::Pipe) if self.has_pipefail || is_cmdlet(&commands[next_index]) => {
                    propagations[next_index]
                }
                _ => ExitPropagation::Masked,
            };
            next_index = Some(index);
        }
        propagations
    }

    /// Adds the invocations of `command_line`, which the shell invocation `parent` executes at nesting level `depth`.
    fn add_command_line(&mut self, command_line: &str, dialect: Dialect, parent: &Invocation, depth: usize) {
        let script = parse_script(command_line, dialect);
        self.is_incomplete |= script.is_incomplete;
        self.has_pipefail |= script.commands.iter().any(|command| command.words.iter().any(|word| word == "pipefail"));
        let propagations = self.compute_exit_propagations(&script.commands, dialect, parent.exit_propagation);
        let mut directory_by_scope = HashMap::from([(0, parent.directory.clone())]);
        // For each scope, whether its most recent command pipes into the next one.
        let mut is_piping_by_scope = HashMap::from([(0, parent.has_piped_input)]);
        for (command, exit_propagation) in script.commands.into_iter().zip(propagations) {
            let mut enclosing_scopes =
                std::iter::successors(Some(command.scope_index), |index| Some(script.parent_scopes[*index]));
            let directory =
                enclosing_scopes.find_map(|index| directory_by_scope.get(&index)).cloned().unwrap_or_default();
            let is_piping = command.operator == ControlOperator::Pipe;
            let has_piped_input = is_piping_by_scope.insert(command.scope_index, is_piping).unwrap_or(false);
            let output_files = command
                .output_files
                .iter()
                .map(|path| join_shell_path(&directory, &self.expand_variables(path)))
                .collect();
            let invocation = Invocation {
                output_files,
                appends_output: command.appends_output,
                input_files: command.input_files,
                stdin_text: command.stdin_text,
                directory,
                is_remote: parent.is_remote,
                has_piped_input,
                exit_propagation,
                ..Invocation::default()
            };
            let mut words: Vec<String> = command.words.iter().map(|word| self.expand_variables(word)).collect();
            if self
                .invocations
                .last()
                .is_some_and(|previous| is_in_word_list(&previous.program, "mktemp new-temporaryfile"))
            {
                for word in &mut words {
                    *word = word.replace(SUBSTITUTION_PLACEHOLDER, "/tmp/new");
                }
            }
            let command_words = CommandWords { words: &words, starts_with_literal: command.starts_quoted };
            if let Some(new_directory) = self.add_command(invocation, command_words, dialect, depth) {
                directory_by_scope.insert(command.scope_index, new_directory);
            }
        }
    }

    /// Sets the fields of `invocation` that derive from `command`, and returns the argv without wrapper programs.
    fn resolve_program<'a>(
        &mut self,
        invocation: &mut Invocation,
        command: CommandWords<'a>,
        dialect: Dialect,
    ) -> &'a [String] {
        let has_call_operator = command.words.first().is_some_and(|word| is_in_word_list(word, "& ."));
        let CommandWords { words: mut argv, starts_with_literal } =
            self.consume_keywords_and_assignments(command, dialect);
        let display_words =
            argv.iter().take(MAX_DISPLAY_WORD_COUNT).map(|word| text::take_prefix(word, MAX_DISPLAY_WORD_BYTES));
        invocation.command_text = display_words.collect::<Vec<_>>().join(" ");
        invocation.is_expression = dialect == Dialect::PowerShell
            && !has_call_operator
            && (starts_with_literal || argv.first().is_some_and(|word| pattern!(r"^[$\[@!-]|^[\d.]+$").is_match(word)));
        if !invocation.is_expression {
            for _ in 0..MAX_WRAPPER_COUNT {
                let Some(wrapped) = find_wrapped_command(argv) else { break };
                argv = self.consume_keywords_and_assignments(CommandWords::from_argv(wrapped.argv), Dialect::Sh).words;
                invocation.is_remote |= wrapped.is_remote;
            }
        }
        invocation.program = argv.first().map(|path| normalize_program_name(path)).unwrap_or_default();
        invocation.argv = argv.to_vec();
        argv
    }

    /// Adds the invocations that `command` starts. Returns the new working directory if `command` is a `cd`.
    fn add_command(
        &mut self,
        mut invocation: Invocation,
        command: CommandWords,
        dialect: Dialect,
        depth: usize,
    ) -> Option<String> {
        if self.invocations.len() >= MAX_INVOCATION_COUNT {
            self.is_incomplete = true;
            return None;
        }
        let argv = self.resolve_program(&mut invocation, command, dialect);
        let new_directory = find_cd_target(&invocation);
        let nested_script = find_nested_script(&invocation, dialect);
        let exec_index = if invocation.program == "find" {
            argv.iter().position(|arg| is_in_word_list(arg, "-exec -execdir -ok -okdir"))
        } else {
            None
        };
        if depth == MAX_SHELL_DEPTH && (nested_script.is_some() || exec_index.is_some()) {
            self.is_incomplete = true;
        } else if let Some(script) = nested_script {
            self.add_nested_script(invocation, &script, depth);
        } else if let Some(exec_index) = exec_index {
            self.add_find_exec(invocation, argv, exec_index, dialect, depth);
        } else {
            self.invocations.push(invocation);
        }
        new_directory
    }

    /// Adds the invocations of `script`, which the invocation `shell` executes.
    fn add_nested_script(&mut self, mut shell: Invocation, script: &NestedScript, depth: usize) {
        let first_index = self.invocations.len();
        shell.is_remote |= script.is_remote;
        self.add_command_line(&script.command_line, script.dialect, &shell, depth + 1);
        if let Some(last_invocation) = self.invocations[first_index..].last_mut()
            && last_invocation.stdin_text.is_empty()
            && script.command_line != shell.stdin_text
        {
            last_invocation.stdin_text = std::mem::take(&mut shell.stdin_text);
        }
        // A remote shell can have effects that its commands do not show, so it remains an invocation. Of a local shell,
        // only the output redirections remain.
        if script.is_remote || !shell.output_files.is_empty() {
            self.invocations.push(Invocation {
                program: if script.is_remote { shell.program } else { String::new() },
                command_text: shell.command_text,
                output_files: shell.output_files,
                ..Invocation::default()
            });
        }
    }

    /// Adds `find_invocation` up to the `-exec` at `exec_index` in `argv`, then the executed command, then the
    /// remaining expression as another `find`.
    fn add_find_exec(
        &mut self,
        mut find_invocation: Invocation,
        argv: &[String],
        exec_index: usize,
        dialect: Dialect,
        depth: usize,
    ) {
        let terminator_index = argv[exec_index..]
            .iter()
            .position(|arg| is_in_word_list(arg, "; +"))
            .map_or(argv.len(), |offset| exec_index + offset);
        let child_invocation = Invocation {
            has_piped_input: true,
            output_files: Vec::new(),
            exit_propagation: ExitPropagation::Masked,
            ..find_invocation.clone()
        };
        let remaining_argv: Vec<String> =
            argv[..1].iter().chain(argv.iter().skip(terminator_index + 1)).cloned().collect();
        find_invocation.argv.truncate(exec_index);
        self.invocations.push(find_invocation);
        let executed_command = CommandWords::from_argv(&argv[exec_index + 1..terminator_index]);
        self.add_command(child_invocation.clone(), executed_command, dialect, depth + 1);
        if remaining_argv.len() > 1 {
            self.add_command(child_invocation, CommandWords::from_argv(&remaining_argv), dialect, depth + 1);
        }
    }
}

/// Returns the resolved target directory if `invocation` changes the working directory.
fn find_cd_target(invocation: &Invocation) -> Option<String> {
    if !is_in_word_list(&invocation.program, "cd chdir pushd set-location push-location sl") {
        return None;
    }
    let target = invocation.get_operands().into_iter().find(|operand| !is_in_word_list(operand, "/d")).unwrap_or("~");
    Some(invocation.resolve_path(target))
}
