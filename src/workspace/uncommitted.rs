//! Reads a repository's uncommitted changes, including those that the session did not make.

use super::error::WorkspaceError;
use super::git::Git;
use crate::redact::is_secret_file;
use crate::regexes::pattern;
use crate::runtime::{Io, ProgramOutput};

const MAX_LISTED_FILE_COUNT: usize = 40;
const DIFF_ARGS: [&str; 9] = [
    "diff",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-renames",
    "--ignore-submodules",
    "--relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

async fn run_diff(io: &Io, git: &Git, options: &[&str]) -> Result<ProgramOutput, WorkspaceError> {
    git.run_command(io, &[&DIFF_ARGS[..], options, &["HEAD", "--", "."]].concat()).await
}

/// Returns a list of the changed files with their line counts and of the new files, and whether HEAD exists.
pub(crate) async fn summarize_changes(io: &Io, git: &Git) -> Result<(String, bool), WorkspaceError> {
    let numstat_output = run_diff(io, git, &["--numstat"]).await?;
    let has_commit = numstat_output.exit_code == 0;
    let ls_files_args =
        ["ls-files", "--others", "--exclude-standard", if has_commit { "--directory" } else { "--cached" }];
    let new_files_output = git.run_command(io, &ls_files_args).await?;
    let numstat_text = numstat_output.to_text();
    let changed_file_lines = numstat_text.lines().filter_map(|line| {
        let mut fields = line.splitn(3, '\t');
        Some(format!("+{} -{} {}", fields.next()?, fields.next()?, fields.next()?))
    });
    let mut lines: Vec<String> =
        changed_file_lines.chain(new_files_output.to_text().lines().map(|name| format!("new {name}"))).collect();
    if lines.len() > MAX_LISTED_FILE_COUNT {
        let omitted_count = lines.drain(MAX_LISTED_FILE_COUNT..).count();
        lines.push(format!("[… {omitted_count} more]"));
    }
    if !has_commit {
        lines.insert(0, "(the repository has no commit yet)".into());
    } else if lines.is_empty() {
        lines.push("(no changes)".into());
    }
    Ok((lines.join("\n"), has_commit))
}

/// Returns the patch against HEAD with the diffs of secret files withheld, and those diffs as a second patch.
pub(crate) async fn read_patch(io: &Io, git: &Git) -> Result<(String, String), WorkspaceError> {
    let output = run_diff(io, git, &[]).await?;
    let text = output.to_text();
    let header_offsets: Vec<usize> =
        pattern!(r"(?m)^diff --git ").find_iter(&text).map(|header| header.start()).collect();
    let mut patch = String::from(if output.is_truncated { "[… the start of the patch is cut]\n" } else { "" });
    let mut secret_patch = String::new();
    for (index, start_offset) in header_offsets.iter().enumerate() {
        let end_offset = header_offsets.get(index + 1).copied().unwrap_or(text.len());
        let file_diff = &text[*start_offset..end_offset];
        let header = file_diff.lines().next().unwrap_or("");
        if is_secret_file(header.trim_end_matches('"')) {
            patch.extend([header, "\n(secret file, withheld)\n"]);
            secret_patch.push_str(file_diff);
        } else {
            patch.push_str(file_diff);
        }
    }
    Ok((patch, secret_patch))
}
