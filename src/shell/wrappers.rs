//! Extracts the command that a wrapper program (`sudo`, `docker exec`) or a nested shell (`bash -c`, `ssh`) executes.

use super::invocation::{Invocation, normalize_program_name, skip_leading_options};
use super::parser::Dialect;
use crate::regexes::pattern;
use crate::text::is_in_word_list;

const POSIX_SHELLS: &str = "sh bash zsh dash ksh ash";
const SSH_VALUE_OPTIONS: &str = "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W";
const DOCKER_VALUE_OPTIONS: &str = "-e --env --env-file -u --user -w --workdir -v --volume --mount --name --network -p \
    --publish --platform --entrypoint -n --namespace -c --container -f --file --profile --context";

/// A program that executes its remaining arguments as a command. The string fields are space-separated lists.
struct Wrapper {
    programs: &'static str,
    /// The subcommands of which one must precede the wrapped command. Empty if none is required.
    subcommands: &'static str,
    /// The options that take a value.
    value_options: &'static str,
    /// The number of operands before the wrapped command.
    leading_operand_count: usize,
    /// The wrapped command runs on a remote host or in a container.
    is_remote: bool,
}

const DEFAULT_WRAPPER: Wrapper =
    Wrapper { programs: "", subcommands: "", value_options: "", leading_operand_count: 0, is_remote: false };

const WRAPPERS: &[Wrapper] = &[
    Wrapper { programs: "sudo doas", value_options: "-u -g -C -h -p -U", ..DEFAULT_WRAPPER },
    Wrapper { programs: "env cross-env", value_options: "-u --unset", ..DEFAULT_WRAPPER },
    Wrapper {
        programs: "timeout",
        value_options: "-s -k --signal --kill-after",
        leading_operand_count: 1,
        ..DEFAULT_WRAPPER
    },
    Wrapper {
        programs: "time nice ionice nohup setsid stdbuf exec command builtin call xvfb-run wsl",
        value_options: "-n -c -d",
        ..DEFAULT_WRAPPER
    },
    Wrapper { programs: "xargs", value_options: "-n -I -P -L -d -a -E -s", ..DEFAULT_WRAPPER },
    Wrapper { programs: "npx pnpx bunx uvx", value_options: "-p --package --from --with", ..DEFAULT_WRAPPER },
    Wrapper {
        programs: "uv poetry pipenv pdm hatch rye pixi conda mamba micromamba coverage",
        subcommands: "run",
        value_options: "-n --name -p --prefix --extra --group --with --python --directory --project --package \
            --env-file -e --source",
        ..DEFAULT_WRAPPER
    },
    Wrapper {
        programs: "bundle npm pnpm yarn",
        subcommands: "exec dlx",
        value_options: "--filter -F -C --dir -w --workspace",
        ..DEFAULT_WRAPPER
    },
    Wrapper {
        programs: "docker podman docker-compose kubectl",
        subcommands: "exec run",
        value_options: DOCKER_VALUE_OPTIONS,
        leading_operand_count: 1,
        is_remote: true,
    },
];

pub(super) struct WrappedCommand<'a> {
    pub(super) argv: &'a [String],
    /// The command runs on a remote host or in a container.
    pub(super) is_remote: bool,
}

/// A command line that is passed to another shell.
pub(super) struct NestedScript {
    pub(super) command_line: String,
    pub(super) dialect: Dialect,
    /// The shell runs on a remote host.
    pub(super) is_remote: bool,
}

impl Wrapper {
    /// Returns the command that follows this wrapper's own options, subcommand and operands in `args`.
    fn extract_command<'a>(&self, args: &'a [String]) -> Option<WrappedCommand<'a>> {
        let mut remaining = skip_leading_options(args, self.value_options);
        if self.is_remote && remaining.first().is_some_and(|arg| arg == "compose") {
            remaining = skip_leading_options(&remaining[1..], self.value_options);
        }
        if !self.subcommands.is_empty() {
            let (subcommand, subcommand_args) = remaining.split_first()?;
            if !is_in_word_list(subcommand, self.subcommands) {
                return None;
            }
            remaining = skip_leading_options(subcommand_args, self.value_options);
        }
        let argv = skip_leading_options(remaining.get(self.leading_operand_count..)?, self.value_options);
        (!argv.is_empty()).then_some(WrappedCommand { argv, is_remote: self.is_remote })
    }
}

/// Returns the wrapped command if the program in `argv` is a wrapper.
pub(super) fn find_wrapped_command(argv: &[String]) -> Option<WrappedCommand<'_>> {
    let (program_path, args) = argv.split_first()?;
    let program = normalize_program_name(program_path);
    if program == "python" {
        let option_index = args.iter().take(3).position(|arg| arg == "-m")?;
        return Some(WrappedCommand { argv: &args[option_index + 1..], is_remote: false });
    }
    if program == "command" && args.first().is_some_and(|arg| is_in_word_list(arg, "-v")) {
        return None;
    }
    WRAPPERS
        .iter()
        .filter(|wrapper| is_in_word_list(&program, wrapper.programs))
        .find_map(|wrapper| wrapper.extract_command(args))
}

/// Returns the arguments after the first one in `args` for which `is_option` is true.
fn get_args_after(args: &[String], is_option: impl Fn(&str) -> bool) -> Option<&[String]> {
    args.iter().position(|arg| is_option(arg)).map(|index| &args[index + 1..])
}

/// Returns the command line that `invocation` passes to a shell. `outer_dialect` is the dialect that `eval` inherits.
pub(super) fn find_nested_script(invocation: &Invocation, outer_dialect: Dialect) -> Option<NestedScript> {
    let args = invocation.args();
    let get_stdin_script = || (!invocation.stdin_text.is_empty()).then(|| invocation.stdin_text.clone());
    let to_local_script = |command_line, dialect| Some(NestedScript { command_line, dialect, is_remote: false });
    match invocation.program.as_str() {
        program if is_in_word_list(program, POSIX_SHELLS) || program == "su" => {
            let script_args = get_args_after(args, |arg| pattern!(r"^-[a-z]*c$").is_match(arg));
            match script_args.and_then(<[_]>::first) {
                Some(command_line) => to_local_script(command_line.clone(), Dialect::Sh),
                None if invocation.get_operands().is_empty() => to_local_script(get_stdin_script()?, Dialect::Sh),
                None => None,
            }
        }
        "cmd" => to_local_script(get_args_after(args, |arg| is_in_word_list(arg, "/c /k"))?.join(" "), Dialect::Cmd),
        "powershell" | "pwsh" => to_local_script(
            get_args_after(args, |arg| is_in_word_list(arg, "-c -command"))?.join(" "),
            Dialect::PowerShell,
        ),
        "eval" | "invoke-expression" | "iex" if !args.is_empty() => to_local_script(args.join(" "), outer_dialect),
        "ssh" => {
            let args_after_host = skip_leading_options(args, SSH_VALUE_OPTIONS).get(1..)?;
            let remote_command = skip_leading_options(args_after_host, SSH_VALUE_OPTIONS).join(" ");
            let is_shell =
                remote_command.is_empty() || is_in_word_list(remote_command.trim_end_matches(" -s"), POSIX_SHELLS);
            let command_line = if is_shell { get_stdin_script()? } else { remote_command };
            Some(NestedScript { command_line, dialect: Dialect::Sh, is_remote: true })
        }
        _ => None,
    }
}
