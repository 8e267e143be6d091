//! Detects the destructive operations of an invocation. A later stage decides whether they would cause data loss.

use super::check_kind::detect_check_kind;
use super::external_effects::{DATABASE_DELETION_REASON, find_external_effect, is_destructive_sql};
use super::invocation::Invocation;
use super::parser::SUBSTITUTION_PLACEHOLDER;
use crate::redact::is_secret_file;
use crate::regexes::pattern;
use crate::text::is_in_word_list;

/// The suffix that marks a path of which only a subset of files is removed.
const SUBSET_SUFFIX: &str = "\0";
const MAX_INLINE_SCRIPT_REMOVAL_COUNT: usize = 50;
const REMOVAL_PROGRAMS: &str = "rm rmdir unlink shred truncate remove-item ri del erase rd clear-content rimraf";
const SQL_CLIENTS: &str =
    "psql mysql mariadb sqlcmd invoke-sqlcmd clickhouse-client sqlplus mongosh mongo sqlite3 duckdb";

/// An operation that may destroy data. Paths are relative to the initial working directory of the command line, and may
/// contain the globs `*` and `**`.
#[derive(Clone, Debug, PartialEq)]
pub enum DestructiveOperation {
    RemovePath(String),
    /// Removes a subset of the files under the path, which is selected at run time.
    RemoveSubset(String),
    /// Removes a path on a remote host or in a container.
    RemoveRemotePath(String),
    /// Restores the tracked files under the path to their committed content.
    DiscardChanges(String),
    /// Equivalent to [`Self::DiscardChanges`] if the operand is a path. Not destructive if it is a branch.
    Checkout(String),
    /// Equivalent to [`Self::DiscardChanges`] for the entire repository that contains the directory.
    DiscardAllChanges(String),
    /// Removes the untracked files under the path, and also the ignored files if the flag is `true`.
    CleanUntracked {
        path: String,
        includes_ignored: bool,
    },
    /// Deletes the branch, stash or commits that the string describes.
    DropGitRef(String),
    /// Runs a `package.json` script, whose definition determines the effect. Contains the package directory and the
    /// script name.
    RunPackageScript {
        directory: String,
        script_name: String,
    },
    /// Affects a resource that cannot be inspected. Contains a description of the effect.
    ExternalEffect(&'static str),
}

impl DestructiveOperation {
    pub(super) fn from_deleted_branch(name: &str) -> Self {
        Self::DropGitRef(format!("the branch {name}"))
    }

    /// Returns a copy in which the local path, if there is one, is replaced by `resolve_path(path)`.
    pub(crate) fn map_path(&self, resolve_path: impl Fn(&str) -> String) -> Self {
        let mut operation = self.clone();
        if let Self::RemovePath(path)
        | Self::RemoveSubset(path)
        | Self::DiscardChanges(path)
        | Self::Checkout(path)
        | Self::DiscardAllChanges(path)
        | Self::RunPackageScript { directory: path, .. }
        | Self::CleanUntracked { path, .. } = &mut operation
        {
            *path = resolve_path(path);
        }
        operation
    }
}

/// The files that the arguments of a listing or removal command select.
struct FileSelection<'a> {
    root_paths: Vec<&'a str>,
    name_glob: Option<&'a str>,
    is_recursive: bool,
}

fn parse_find_selection(invocation: &Invocation) -> FileSelection<'_> {
    let args = invocation.args();
    let has_logical_operator = args.iter().any(|arg| is_in_word_list(arg, "-o -or -not !"));
    FileSelection {
        root_paths: args.iter().map(String::as_str).take_while(|arg| !arg.starts_with(['-', '(', '!'])).collect(),
        name_glob: if has_logical_operator { None } else { invocation.get_option_value("-name -iname") },
        is_recursive: invocation.get_option_value("-maxdepth") != Some("1"),
    }
}

fn parse_operand_selection(invocation: &Invocation) -> FileSelection<'_> {
    let name_glob = invocation.get_option_value("-filter -include");
    let option_values = [name_glob, invocation.get_option_value("-erroraction -ea -exclude -s --size")];
    let is_path = |operand: &&str| {
        !option_values.contains(&Some(*operand)) && *operand != "{}" && !pattern!(r"(?i)^/[sqfap]$").is_match(operand)
    };
    FileSelection {
        root_paths: invocation.get_operands().into_iter().filter(is_path).collect(),
        name_glob,
        is_recursive: invocation.args().iter().any(|arg| pattern!(r"(?i)^-r(?:ec\w*)?$|^/s$").is_match(arg)),
    }
}

/// Returns globs for the files that the arguments of `invocation` select.
fn build_selection_globs(invocation: &Invocation) -> Vec<String> {
    let FileSelection { root_paths, name_glob, is_recursive } = if invocation.program == "find" {
        parse_find_selection(invocation)
    } else {
        parse_operand_selection(invocation)
    };
    let build_glob = |root: &str| match name_glob {
        Some(name) => invocation.resolve_path(&format!("{root}/{}{name}", if is_recursive { "**/" } else { "" })),
        None => invocation.resolve_path(root),
    };
    if root_paths.is_empty() { vec![build_glob(".")] } else { root_paths.into_iter().map(build_glob).collect() }
}

/// Returns the paths that `invocation` removes. `upstream` contains the preceding pipeline stages, in order.
fn find_removed_paths(invocation: &Invocation, upstream: &[Invocation]) -> Vec<String> {
    let args = invocation.args();
    let is_placeholder =
        |operand: &&str| *operand == "{}" || operand.starts_with("$_") || operand.ends_with(SUBSTITUTION_PLACEHOLDER);
    match invocation.program.as_str() {
        "find" if invocation.has_option("-empty") => Vec::new(),
        "find" if args.iter().any(|arg| arg == "-delete") => build_selection_globs(invocation),
        "rsync" if args.iter().any(|arg| arg.starts_with("--delete")) => match invocation.get_operands().last() {
            Some(target) if target.contains(':') => vec![format!("/{target}")],
            Some(target) => vec![invocation.resolve_path(target)],
            None => Vec::new(),
        },
        // Without a recursive option, `rmdir` removes only empty directories.
        "rmdir" if !args.iter().any(|arg| is_in_word_list(arg, "/s -r -recurse")) => Vec::new(),
        program if !is_in_word_list(program, REMOVAL_PROGRAMS) => Vec::new(),
        _ if invocation.get_operands().iter().all(is_placeholder) => find_piped_paths(invocation, upstream),
        _ => build_selection_globs(invocation),
    }
}

/// Returns the paths that `invocation` receives at run time from `upstream` or from a substitution.
fn find_piped_paths(invocation: &Invocation, upstream: &[Invocation]) -> Vec<String> {
    match upstream.iter().find(|source| is_in_word_list(&source.program, "find ls dir gci get-childitem get-item gi")) {
        Some(source) if upstream.iter().any(|filter| is_in_word_list(&filter.program, "grep where-object where ?")) => {
            build_selection_globs(source).into_iter().map(|path| path + SUBSET_SUFFIX).collect()
        }
        Some(source) => build_selection_globs(source),
        None if invocation.has_piped_input || !invocation.get_operands().is_empty() => {
            vec![format!("{}{SUBSET_SUFFIX}", invocation.resolve_path("."))]
        }
        None => Vec::new(),
    }
}

/// Applies brace expansion to the first `{a,b}` list in `path`.
fn expand_braces(path: &str) -> Vec<String> {
    match pattern!(r"^([^{]*)\{([^{}]*,[^{}]*)\}(.*)$").captures(path) {
        Some(captures) => {
            captures[2].split(',').map(|name| format!("{}{name}{}", &captures[1], &captures[3])).collect()
        }
        None => vec![path.into()],
    }
}

/// Returns the secret files that `invocation` overwrites. Overwriting other files is a normal edit, but the values in a
/// secret file cannot be restored from a commit.
fn find_overwritten_secret_files(invocation: &Invocation) -> Vec<String> {
    let operands = invocation.get_operands();
    let destination = match invocation.program.as_str() {
        "cp" | "mv" | "copy" | "copy-item" | "move-item" => operands.get(1..).and_then(<[_]>::last),
        "set-content" | "out-file" | "tee" => operands.first(),
        _ => None,
    };
    let mut paths = if invocation.appends_output { Vec::new() } else { invocation.output_files.clone() };
    if let Some(destination) = destination
        && !invocation.has_option("-n -a --no-clobber -Append")
    {
        paths.push(invocation.resolve_path(destination));
    }
    paths.retain(|path| is_secret_file(path));
    paths
}

/// Returns the literal paths that a script in the arguments or the stdin of `invocation` removes.
fn find_inline_script_removals(invocation: &Invocation) -> Vec<String> {
    if !is_in_word_list(&invocation.program, "python node ruby bun") {
        return Vec::new();
    }
    let removal_pattern =
        pattern!(r#"\b(?:rmtree|os\.(?:remove|unlink)|rmSync|unlinkSync|rm_rf)\( *['"]([^'"\n]+)['"] *[,)]"#);
    let sources = invocation.args().iter().chain([&invocation.stdin_text]);
    sources
        .flat_map(|source| removal_pattern.captures_iter(source))
        .take(MAX_INLINE_SCRIPT_REMOVAL_COUNT)
        .map(|captures| invocation.resolve_path(&captures[1]))
        .collect()
}

fn find_git_operations(invocation: &Invocation) -> Vec<DestructiveOperation> {
    let operands = invocation.get_operands();
    let Some((&subcommand, targets)) = operands.split_first() else { return Vec::new() };
    let resolve_targets = || {
        let paths = if targets.is_empty() { &["."] } else { targets };
        paths.iter().map(|path| invocation.resolve_path(path))
    };
    let discard_targets = || resolve_targets().map(DestructiveOperation::DiscardChanges).collect();
    let discard_all = || DestructiveOperation::DiscardAllChanges(invocation.resolve_path("."));
    match subcommand {
        "reset" if invocation.has_option("--hard") => match targets {
            [] | ["HEAD"] => vec![discard_all()],
            _ => vec![
                discard_all(),
                DestructiveOperation::DropGitRef("the commits after the one that it resets to".into()),
            ],
        },
        "checkout" | "switch" if invocation.has_option("-f --force --discard-changes") => vec![discard_all()],
        "checkout" if targets.len() == 1 && targets[0] != "." && !invocation.has_option("-- -b -B") => {
            vec![DestructiveOperation::Checkout(invocation.resolve_path(targets[0]))]
        }
        "checkout" if !targets.is_empty() && !invocation.has_option("-b -B") => discard_targets(),
        "restore" if !invocation.has_option("--staged -S") || invocation.has_option("--worktree -W") => {
            discard_targets()
        }
        "rm" if invocation.has_option("-f --force") && !invocation.has_option("--cached") => discard_targets(),
        "clean" if !invocation.has_option("-n") => {
            let includes_ignored = invocation.has_option("-x -X");
            resolve_targets().map(|path| DestructiveOperation::CleanUntracked { path, includes_ignored }).collect()
        }
        "branch" if invocation.has_option("-D") => {
            targets.iter().map(|name| DestructiveOperation::from_deleted_branch(name)).collect()
        }
        "stash" if targets.first() == Some(&"drop") => vec![DestructiveOperation::DropGitRef("a stash".into())],
        "stash" if targets.first() == Some(&"clear") => vec![DestructiveOperation::DropGitRef("every stash".into())],
        _ => Vec::new(),
    }
}

/// Returns the package script that `invocation` runs, unless the package is ambiguous or the script is a check.
fn find_package_script(invocation: &Invocation) -> Option<DestructiveOperation> {
    let has_known_directory = !invocation.is_remote && !invocation.directory.contains(['~', '$', '%']);
    if !has_known_directory || !is_in_word_list(&invocation.program, "npm pnpm yarn bun") {
        return None;
    }
    let package_manager_args = invocation.args().split(|arg| arg == "--").next()?;
    let script_name = match package_manager_args {
        [subcommand, name] if is_in_word_list(subcommand, "run run-script") => name,
        [name] if invocation.program != "npm" => name,
        _ => return None,
    };
    if detect_check_kind(invocation).is_some() {
        return None;
    }
    Some(DestructiveOperation::RunPackageScript {
        directory: invocation.resolve_path("."),
        script_name: script_name.clone(),
    })
}

/// Returns the operation with which `invocation` removes `path`, which may end with [`SUBSET_SUFFIX`].
fn build_removal(invocation: &Invocation, path: String) -> DestructiveOperation {
    if invocation.is_remote {
        DestructiveOperation::RemoveRemotePath(path.replace(SUBSET_SUFFIX, ""))
    } else if let Some(directory) = path.strip_suffix(SUBSET_SUFFIX) {
        DestructiveOperation::RemoveSubset(directory.into())
    } else {
        DestructiveOperation::RemovePath(path)
    }
}

/// Returns an operation if `invocation` is a database client that receives a destructive statement, directly or from
/// `upstream`.
fn find_database_operation(invocation: &Invocation, upstream: &[Invocation]) -> Option<DestructiveOperation> {
    let mut inputs =
        upstream.iter().chain([invocation]).flat_map(|stage| stage.args().iter().chain([&stage.stdin_text]));
    if !is_in_word_list(&invocation.program, SQL_CLIENTS) || !inputs.any(|sql| is_destructive_sql(sql)) {
        return None;
    }
    if !is_in_word_list(&invocation.program, "sqlite3 duckdb") {
        return Some(DestructiveOperation::ExternalEffect(DATABASE_DELETION_REASON));
    }
    // An embedded database is a file, which the session may have created.
    let database_path = invocation.get_operands().first().copied().filter(|path| *path != ":memory:")?;
    Some(build_removal(invocation, invocation.resolve_path(database_path)))
}

/// Returns the destructive operations of `invocation`. `upstream` contains the invocations that pipe into it.
pub(super) fn find_destructive_operations(
    invocation: &Invocation,
    upstream: &[Invocation],
) -> Vec<DestructiveOperation> {
    if invocation.args().iter().any(|arg| pattern!(r"(?i)^--?(?:dry-?run|whatif|help)\b").is_match(arg)) {
        return Vec::new();
    }
    let mut removed_paths = find_removed_paths(invocation, upstream);
    removed_paths.extend(find_overwritten_secret_files(invocation));
    removed_paths.extend(find_inline_script_removals(invocation));
    let mut operations: Vec<DestructiveOperation> =
        removed_paths.iter().flat_map(|path| expand_braces(path)).map(|path| build_removal(invocation, path)).collect();
    let package_script = find_package_script(invocation);
    let is_explicit_script_run = package_script.is_some() && invocation.args()[0].starts_with("run");
    operations.extend(package_script);
    if !is_explicit_script_run {
        operations.extend(find_external_effect(invocation).map(DestructiveOperation::ExternalEffect));
    }
    if invocation.program == "git" {
        for operation in find_git_operations(invocation) {
            operations.push(if invocation.is_remote {
                DestructiveOperation::ExternalEffect("it discards work in a repository elsewhere")
            } else {
                operation
            });
        }
    }
    operations.extend(find_database_operation(invocation, upstream));
    operations
}
