//! Detects commands and source code that reference a secret file or print secrets.

use super::invocation::Invocation;
use crate::redact::{is_secret_file, is_secret_name};
use crate::regexes::pattern;
use crate::text::is_in_word_list;

/// The exclusive upper bound on the length of a string literal that is treated as a path.
const MAX_PATH_LITERAL_BYTES: usize = 300;

/// Returns the first string literal in `source_code` that is the path of a secret file.
pub(crate) fn find_secret_file_literal(source_code: &str) -> Option<String> {
    let mut literals =
        source_code.split(['"', '\'', '`']).skip(1).filter(|literal| !literal.contains([' ', '\n', '(', '=']));
    let is_path = |text: &str| {
        text.contains(['/', '\\']) || !(text.ends_with(".key") || text.ends_with(".env")) || text == ".env"
    };
    literals
        .find(|literal| literal.len() < MAX_PATH_LITERAL_BYTES && is_path(literal) && is_secret_file(literal))
        .map(String::from)
}

/// Returns the first operand if `invocation` is a search program that takes its pattern from that operand.
fn find_search_pattern(invocation: &Invocation) -> Option<&str> {
    let is_pattern_option = |arg: &String| pattern!(r"^-[a-zA-Z]*[ef]|^--(?:regexp|file)").is_match(arg);
    if is_in_word_list(&invocation.program, "grep egrep fgrep rg ag")
        && !invocation.args().iter().any(is_pattern_option)
    {
        invocation.get_operands().first().copied()
    } else {
        None
    }
}

pub(super) fn references_secret_file(invocation: &Invocation) -> bool {
    if is_in_word_list(&invocation.program, "ls dir rm chmod touch stat test [ test-path remove-item")
        && invocation.output_files.is_empty()
    {
        return false;
    }
    let search_pattern = find_search_pattern(invocation);
    let argv_and_redirections = invocation.argv.iter().chain(&invocation.output_files).chain(&invocation.input_files);
    invocation
        .command_text
        .split(' ')
        .chain(argv_and_redirections.map(String::as_str))
        .filter(|word| Some(*word) != search_pattern && !word.starts_with("--exclude") && !word.contains(['\n', '(']))
        .flat_map(|word| word.split([' ', '=', ':', '@', ',']))
        .any(|path| is_secret_file(&invocation.resolve_path(path)))
}

/// Returns whether `invocation` prints a variable whose name indicates a secret.
pub(super) fn prints_secret(invocation: &Invocation) -> bool {
    if invocation.program == "printenv" {
        return invocation.get_operands().into_iter().any(is_secret_name);
    }
    let has_secret_variable = |word: &String| {
        pattern!(r"\$\{?(?i:env:)?(\w+)").captures_iter(word).any(|captures| is_secret_name(&captures[1]))
    };
    (invocation.is_expression || is_in_word_list(&invocation.program, "echo printf write-output write-host"))
        && invocation.argv.iter().any(has_secret_variable)
}

/// Returns whether `invocation` prints environment variables or a configuration.
pub(super) fn prints_settings(invocation: &Invocation) -> bool {
    let operands = invocation.get_operands();
    match invocation.program.as_str() {
        "env" | "set" | "export" => operands.is_empty() && !invocation.has_option("-e -x -u"),
        "printenv" => true,
        "docker" | "docker-compose" | "kubectl" | "helm" | "heroku" | "vault" => {
            operands.iter().take(2).any(|operand| is_in_word_list(operand, "config inspect describe get"))
        }
        _ => operands.first().is_some_and(|operand| is_in_word_list(operand, "env: env:*")),
    }
}
