//! Reads a repository's commits, index and reflog. Paths are relative to the directory in which `git` was opened.

use super::error::WorkspaceError;
use super::file_version::{FileVersion, plan_reads};
use super::git::{Branches, Git};
use crate::runtime::Io;

/// The file mode of an index entry that refers to a nested repository.
const GITLINK_MODE: &str = "160000";

#[derive(Clone, Copy)]
struct BlobInfo<'a> {
    object_id: &'a str,
    size: u64,
}

fn split_nul_terminated(output: &str) -> Vec<String> {
    output.split_terminator('\0').map(String::from).collect()
}

/// Returns the paths that differ between `old_commit` and `new_commit`. `None` is treated as an empty tree.
pub(super) async fn list_changed_paths(
    io: &Io,
    git: &Git,
    old_commit: Option<&str>,
    new_commit: Option<&str>,
) -> Result<Vec<String>, WorkspaceError> {
    let args = match (old_commit, new_commit) {
        (Some(old), Some(new)) if old != new => {
            vec!["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--relative", "--ignore-submodules", old, new]
        }
        (Some(commit), None) | (None, Some(commit)) => vec!["ls-tree", "-rz", "--name-only", commit],
        _ => return Ok(Vec::new()),
    };
    Ok(split_nul_terminated(&git.read_output(io, &args, None).await?))
}

/// Returns the paths in the index. The path of a gitlink ends in `/`.
pub(super) async fn list_tracked_paths(io: &Io, git: &Git) -> Vec<String> {
    let output = git.read_output(io, &["ls-files", "-z", "--stage"], None).await.unwrap_or_default();
    let parse_path = |entry: &str| {
        let (_, path) = entry.split_once('\t')?;
        let suffix = if entry.starts_with(GITLINK_MODE) { "/" } else { "" };
        Some(format!("{path}{suffix}"))
    };
    output.split_terminator('\0').filter_map(parse_path).collect()
}

/// Returns, for each of `paths`, whether git converts the file's line endings when it stores the file.
pub(super) async fn detect_conversions(io: &Io, git: &Git, paths: &[&str]) -> Result<Vec<bool>, WorkspaceError> {
    // Git resolves the paths on standard input against the repository root.
    let stdin: String = paths.iter().map(|path| format!("{}{path}\n", git.prefix)).collect();
    let converted_hashes = git.read_output(io, &["hash-object", "--stdin-paths"], Some(stdin.clone())).await?;
    let literal_hashes = git.read_output(io, &["hash-object", "--stdin-paths", "--no-filters"], Some(stdin)).await?;
    Ok(converted_hashes.lines().zip(literal_hashes.lines()).map(|(converted, literal)| converted != literal).collect())
}

/// Returns the subset of `paths` that have a `filter` attribute, as used by Git LFS and git-crypt.
pub(super) async fn list_filtered_paths(io: &Io, git: &Git, paths: &[&str]) -> Result<Vec<String>, WorkspaceError> {
    let output = git.read_output(io, &["check-attr", "-z", "--stdin", "filter"], Some(paths.join("\0") + "\0")).await?;
    let fields = split_nul_terminated(&output);
    let (records, _) = fields.as_chunks();
    Ok(records
        .iter()
        .filter(|[_, _, filter]| !matches!(filter.as_str(), "unset" | "unspecified"))
        .map(|[path, ..]| path.clone())
        .collect())
}

/// Returns the reflog of `ref_name` as `<commit> <subject>` lines, newest first.
pub(super) async fn read_reflog(io: &Io, git: &Git, ref_name: &str) -> String {
    let args = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref_name, "--"];
    git.read_output(io, &args, None).await.unwrap_or_default()
}

/// Returns the commit at which a clone or a worktree was created, or `None` if the repository was initialized empty.
/// Returns `head_commit` if there is no reflog.
pub(super) async fn find_checkout_base(io: &Io, git: &Git, head_commit: &str) -> Option<String> {
    let reflog = read_reflog(io, git, "HEAD").await;
    let (commit, subject) =
        reflog.lines().last().and_then(|oldest_entry| oldest_entry.split_once(' ')).unwrap_or((head_commit, ""));
    if subject.starts_with("commit (initial)") { None } else { Some(commit.into()) }
}

pub(super) struct HeadUpdates {
    /// The latest commit that a pull or a checkout of existing history moved HEAD to, before any other update.
    pub(super) adopted_commit: Option<String>,
    /// Whether a later operation other than `git commit` moved HEAD.
    pub(super) has_other_update: bool,
}

/// Classifies the updates of HEAD since it pointed to `old_commit`, at which time `old_branches` existed.
pub(super) async fn classify_head_updates(
    io: &Io,
    git: &Git,
    old_commit: &str,
    old_branches: &Branches,
) -> HeadUpdates {
    let reflog = read_reflog(io, git, "HEAD").await;
    let entries: Vec<(&str, &str)> = reflog.lines().filter_map(|line| line.split_once(' ')).collect();
    // HEAD may have returned to `old_commit` after a commit elsewhere, which the branch comparison finds.
    let Some(new_count) = entries.iter().position(|(commit, _)| *commit == old_commit) else {
        return HeadUpdates { adopted_commit: None, has_other_update: true };
    };
    let mut new_entries = entries[..new_count].iter().rev().peekable();
    let mut adopted_commit = None;
    while let Some((commit, subject)) = new_entries.peek() {
        let is_known_commit = async || {
            let args = ["for-each-ref", "--count=1", "--contains", commit, "refs/remotes"];
            old_branches.values().any(|branch| branch.tip_commit == *commit)
                || git.read_output(io, &args, None).await.is_ok_and(|refs| !refs.is_empty())
        };
        let may_adopt = subject.starts_with("checkout:") || subject.ends_with("Fast-forward");
        // A pull that merges or rebases creates commits, and no commit of the session precedes it here.
        let is_adopted = if may_adopt { is_known_commit().await } else { subject.starts_with("pull") };
        if !is_adopted {
            break;
        }
        adopted_commit = Some((*commit).to_owned());
        new_entries.next();
    }
    let has_other_update =
        new_entries.any(|(_, subject)| !subject.starts_with("commit:") && !subject.starts_with("commit (amend):"));
    HeadUpdates { adopted_commit, has_other_update }
}

/// Parses a `blob <object id> <size>` line of `git cat-file --batch-check`.
fn parse_blob_info(line: &str) -> Option<BlobInfo<'_>> {
    let (object_id, size) = line.strip_prefix("blob ")?.split_once(' ')?;
    Some(BlobInfo { object_id, size: size.parse().ok()? })
}

/// Returns the version in `commit` of each of `paths`, or `None` for a path that `commit` does not contain.
pub(super) async fn read_file_versions(
    io: &Io,
    git: &Git,
    commit: &str,
    paths: &[&str],
) -> Result<Vec<Option<FileVersion>>, WorkspaceError> {
    let object_names: String =
        paths.iter().map(|path| format!("{commit}:./{}\n", path.replace(['\n', '\r'], "?"))).collect();
    let args = ["cat-file", "--batch-check=%(objecttype) %(objectname) %(objectsize)"];
    let metadata = git.read_output(io, &args, Some(format!("{commit}\n{object_names}"))).await?;
    let mut lines = metadata.lines();
    if !lines.next().is_some_and(|line| line.starts_with("commit ")) {
        return Err(WorkspaceError::CommitMissing);
    }
    let blobs: Vec<Option<BlobInfo>> = lines.map(parse_blob_info).collect();
    let mut versions: Vec<_> =
        blobs.iter().map(|blob| blob.map(|blob| FileVersion { size: blob.size, ..FileVersion::default() })).collect();

    let mut reads = plan_reads(blobs.iter().enumerate().filter_map(|(index, blob)| Some((index, blob.as_ref()?.size))));
    reads.retain(|read| blobs[read.file_index].is_some_and(|blob| blob.size == read.byte_count as u64));
    if !reads.is_empty() {
        let object_ids = reads
            .iter()
            .filter_map(|read| blobs[read.file_index])
            .map(|blob| format!("{}\n", blob.object_id))
            .collect();
        // With an empty format, each blob is preceded and followed by one newline.
        let output = git.read_bytes(io, &["cat-file", "--batch="], Some(object_ids)).await?;
        let mut offset = 1;
        for read in reads {
            let content = output.get(offset..offset + read.byte_count).ok_or(WorkspaceError::GitFailed)?;
            offset += read.byte_count + 2;
            if let Some(version) = &mut versions[read.file_index] {
                version.set_content(content);
            }
        }
    }
    Ok(versions)
}
