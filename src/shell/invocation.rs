//! A single program invocation, with queries on its options, operands and paths.

use crate::paths::{self, get_base_name};
use crate::regexes::pattern;
use crate::text::{self, is_in_word_list};

const MAX_PATH_BYTES: usize = 1024;
/// The maximum length, including the `-`, of an argument that is treated as a cluster of short options.
const MAX_OPTION_CLUSTER_BYTES: usize = 6;

/// Whether a program's exit code affects the exit code of the command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) enum ExitPropagation {
    /// The command line succeeds only if the program succeeds.
    #[default]
    Propagated,
    Masked,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Invocation {
    /// The result of [`normalize_program_name`]. Empty if the command is only an assignment or a redirection.
    pub(super) program: String,
    /// The program and its arguments, without wrapper programs.
    pub(super) argv: Vec<String>,
    /// The command including its wrapper programs, for display.
    pub(super) command_text: String,
    pub(super) output_files: Vec<String>,
    pub(super) appends_output: bool,
    pub(super) input_files: Vec<String>,
    pub(super) stdin_text: String,
    /// The working directory after the preceding `cd` commands of the command line.
    pub(super) directory: String,
    /// The program runs on a remote host or in a container.
    pub(super) is_remote: bool,
    /// The previous invocation pipes its output into this one.
    pub(super) has_piped_input: bool,
    pub(super) exit_propagation: ExitPropagation,
    /// The command is a PowerShell expression and starts no program.
    pub(super) is_expression: bool,
}

impl Invocation {
    pub(super) fn args(&self) -> &[String] {
        self.argv.get(1..).unwrap_or(&[])
    }

    /// Returns the arguments that are not options. For git, the global options and their values are skipped first.
    pub(super) fn get_operands(&self) -> Vec<&str> {
        let args = if self.program == "git" { skip_leading_options(self.args(), "-C -c") } else { self.args() };
        args.iter().map(String::as_str).filter(|arg| !arg.starts_with('-')).collect()
    }

    /// Returns whether an argument matches one of the space-separated `options`, case-sensitively. A single-letter
    /// option also matches inside a cluster such as `-rf`.
    pub(super) fn has_option(&self, options: &str) -> bool {
        let matches_option = |arg: &str, option: &str| match option.as_bytes() {
            [b'-', letter] => {
                !arg.starts_with("--")
                    && arg.starts_with('-')
                    && arg.len() <= MAX_OPTION_CLUSTER_BYTES
                    && arg.contains(char::from(*letter))
            }
            _ => arg.split('=').next() == Some(option),
        };
        self.args().iter().any(|arg| options.split(' ').any(|option| matches_option(arg, option)))
    }

    /// Returns the argument after the first case-insensitive match of one of the space-separated `options`.
    pub(super) fn get_option_value(&self, options: &str) -> Option<&str> {
        self.args().windows(2).find(|pair| is_in_word_list(&pair[0], options)).map(|pair| pair[1].as_str())
    }

    /// Returns `path` relative to the initial working directory of the command line, applying `cd` and `git -C`.
    pub(super) fn resolve_path(&self, path: &str) -> String {
        match &self.argv[..] {
            [_, option, git_directory, ..] if self.program == "git" && option == "-C" => {
                join_shell_path(&join_shell_path(&self.directory, git_directory), path)
            }
            _ => join_shell_path(&self.directory, path),
        }
    }
}

/// Joins `path` to `directory`, after replacing backslashes with slashes and a leading `$PWD` with `.`.
pub(super) fn join_shell_path(directory: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    let path = pattern!(r"(?i)^\$\{?pwd\b\}?").replace(&path, ".");
    paths::join_path(directory, text::take_prefix(&path, MAX_PATH_BYTES))
}

/// Returns `args` without its leading options. Each of the space-separated `value_options` also consumes a value.
pub(super) fn skip_leading_options<'a>(mut args: &'a [String], value_options: &str) -> &'a [String] {
    while let [option, remaining @ ..] = args
        && option.starts_with('-')
    {
        let takes_value = value_options.split(' ').any(|value_option| value_option == option);
        args = if takes_value { remaining.get(1..).unwrap_or(&[]) } else { remaining };
    }
    args
}

/// Returns the lowercase file name of `program_path` without a Windows executable extension. Every Python interpreter
/// name maps to `python`.
pub(super) fn normalize_program_name(program_path: &str) -> String {
    let file_name = get_base_name(program_path).to_lowercase();
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|extension| file_name.strip_suffix(extension)).unwrap_or(&file_name);
    if pattern!(r"^(?:python[\d.]*|py)$").is_match(name) { "python" } else { name }.to_owned()
}
