//! The allowlist of read-only programs. A program that is not listed is assumed to have arbitrary side effects.

use super::invocation::Invocation;
use crate::regexes::pattern;
use crate::text::is_in_word_list;

const READ_ONLY_PROGRAMS: &str = "ls dir cat head tail wc pwd cd chdir pushd popd echo printf which where whereis type \
    file stat du df cut tr nl column basename dirname realpath readlink whoami id uname hostname printenv env ps lsof \
    true false sleep jq od hexdump strings less more bat md5sum sha1sum sha256sum shasum comm tac rev seq set export \
    unset read wait exit for done fi case esac break continue : nproc free uptime ss netstat readelf objdump nm paste \
    fold expr command gci gc gi gl gcm gps gm sl select sort measure ft fl foreach % ? switch elseif catch cls \
    tasklist";
/// Read-only cmdlets whose verb is not in [`READ_ONLY_CMDLET_VERBS`].
const READ_ONLY_CMDLETS: &str = "foreach-object out-string out-null out-host set-location push-location pop-location \
    start-sleep import-csv write-output write-host write-error write-warning";
/// By PowerShell's naming convention, the verb of a cmdlet identifies its effect.
const READ_ONLY_CMDLET_VERBS: &str =
    "get select where sort measure format test resolve split join compare convertto convertfrom group";
/// Read-only programs for which exit code 1 is a result and not an error: no match, or the inputs differ.
const SEARCH_PROGRAMS: &str =
    "grep egrep fgrep rg ag ack diff cmp test [ [[ pgrep which where command select-string sls findstr";
const READ_ONLY_GIT_SUBCOMMANDS: &str = "status log diff show blame grep ls-files ls-tree ls-remote rev-parse rev-list \
    describe shortlog cat-file check-ignore merge-base show-ref for-each-ref diff-tree count-objects";
const FILE_PRINTING_PROGRAMS: &str = "cat head tail sed nl less more bat tac type get-content gc";
/// .NET methods on strings, numbers and paths that have no side effects.
const PURE_METHODS: &str = "trim trimstart trimend split join replace substring tostring tolower toupper contains \
    startswith endswith indexof padleft padright round floor ceiling min max adddays addhours addminutes gettype \
    readalltext readalllines getfilename getfullpath combine isnullorempty match matches";

pub(super) fn is_search(invocation: &Invocation) -> bool {
    is_in_word_list(&invocation.program, SEARCH_PROGRAMS)
        || (invocation.program == "git" && invocation.get_operands().first() == Some(&"grep"))
}

pub(super) fn prints_files(invocation: &Invocation) -> bool {
    is_in_word_list(&invocation.program, FILE_PRINTING_PROGRAMS) && invocation.output_files.is_empty()
}

/// Returns whether `invocation` has no side effects, ignoring its redirections.
pub(super) fn is_read_only(invocation: &Invocation) -> bool {
    // PowerShell evaluates a method call at any position in a command.
    let mut method_calls =
        invocation.argv.iter().flat_map(|word| pattern!(r"(?:\.|::)(\w+)\$\(…\)").captures_iter(word));
    if method_calls.any(|captures| !is_in_word_list(&captures[1], PURE_METHODS)) {
        return false;
    }
    let args = invocation.args();
    let is_version_or_help = matches!(args, [arg] if arg == "--version" || arg == "--help");
    if invocation.is_expression || invocation.program.is_empty() || is_version_or_help {
        return true;
    }
    let operands = invocation.get_operands();
    let subcommand = operands.first().copied().unwrap_or("");
    match invocation.program.as_str() {
        "find" => !args.iter().any(|arg| pattern!(r"^-(?:delete|fprint|fls)").is_match(arg)),
        "fd" => !invocation.has_option("--exec --exec-batch -x -X"),
        "rg" => !invocation.has_option("--pre"),
        "sed" => !args.iter().any(|arg| pattern!(r"^-[a-zA-Z]*i|^--in-place|(^|[;/0-9])[we] ").is_match(arg)),
        "awk" => {
            !args.iter().any(|arg| pattern!(r"system|inplace|print.*[>|]").is_match(arg))
                && !invocation.has_option("-f")
        }
        "sort" | "tree" => !invocation.has_option("-o --output"),
        "date" => !invocation.has_option("-s --set"),
        "uniq" | "xxd" => operands.len() < 2,
        // `ForEach-Object Delete` calls the `Delete` method of each input object.
        "foreach-object" | "%" => {
            operands.iter().all(|operand| operand.starts_with('$') || is_in_word_list(operand, "name fullname length"))
        }
        "git" if is_in_word_list(subcommand, "branch tag remote reflog") => {
            (operands.len() == 1 || invocation.has_option("--list --contains"))
                && !invocation.has_option("--unset-upstream --set-upstream-to --edit-description")
        }
        "git" if is_in_word_list(subcommand, "stash worktree config") => {
            operands.get(1).is_some_and(|operand| is_in_word_list(operand, "list show"))
                || invocation.has_option("--get --get-all --list -l")
        }
        "git" if subcommand == "clean" => invocation.has_option("-n --dry-run"),
        "git" => is_in_word_list(subcommand, READ_ONLY_GIT_SUBCOMMANDS) && !invocation.has_option("--output"),
        "npm" | "pnpm" | "yarn" | "pip" | "pip3" => {
            is_in_word_list(subcommand, "ls list view info show why freeze outdated")
        }
        "docker" | "kubectl" => is_in_word_list(subcommand, "ps images logs get describe inspect"),
        program => {
            let has_read_only_verb = program.split_once('-').is_some_and(|(verb, noun)| {
                is_in_word_list(verb, READ_ONLY_CMDLET_VERBS) && !noun.contains('.') && noun != "volume"
            });
            // A project script can have the same file name as a listed program.
            let is_system_program = invocation
                .argv
                .first()
                .is_some_and(|path| !path.contains(['/', '\\']) || pattern!(r"^(?:/usr)?/bin/").is_match(path));
            is_system_program
                && (has_read_only_verb
                    || is_in_word_list(program, READ_ONLY_CMDLETS)
                    || is_in_word_list(program, READ_ONLY_PROGRAMS)
                    || is_in_word_list(program, SEARCH_PROGRAMS))
        }
    }
}
