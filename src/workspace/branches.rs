//! Finds work that was committed to a branch, and that the working tree does not contain.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::change::{BranchBase, FileChange};
use super::error::WorkspaceError;
use super::git::{Branch, Branches, Git};
use super::git_history;
use super::listing::MAX_FILE_COUNT;
use crate::runtime::Io;

/// Returns the commit that precedes the first local commit in `reflog` after `old_tip`, or `None` if the branch was
/// only created, fetched or pulled since.
fn find_base_commit<'a>(reflog: &'a str, old_tip: Option<&str>) -> Option<&'a str> {
    let entries: Vec<(&str, &str)> = reflog.lines().filter_map(|line| line.split_once(' ')).collect();
    let new_count = entries.iter().take_while(|(commit, _)| Some(*commit) != old_tip).count();
    let is_local_commit = |(_, subject): &(&str, &str)| {
        ["commit", "cherry-pick", "revert", "merge", "rebase", "am"].iter().any(|name| subject.starts_with(name))
    };
    Some(entries.get(entries[..new_count].iter().rposition(is_local_commit)? + 1)?.0)
}

/// Returns the base of each of `new_branches` that has local commits that `old_branches` lacks.
pub(super) async fn find_advanced_branches<'a>(
    io: &Io,
    git: &Git,
    directory: &str,
    old_branches: &Branches,
    new_branches: impl Iterator<Item = (&'a String, &'a Branch)>,
) -> Vec<BranchBase> {
    let mut bases = Vec::new();
    for (ref_name, branch) in new_branches {
        let old_tip = old_branches.get(ref_name).map(|old_branch| old_branch.tip_commit.as_str());
        if old_tip != Some(&branch.tip_commit) {
            let reflog = git_history::read_reflog(io, git, ref_name).await;
            if let Some(commit) = find_base_commit(&reflog, old_tip) {
                bases.push(BranchBase {
                    directory: directory.into(),
                    ref_name: ref_name.clone(),
                    commit: commit.into(),
                });
            }
        }
    }
    bases
}

/// Returns the changes from `base` to the tip of its branch in `branches`, or none if the branch was deleted. For the
/// branch that is checked out, these are limited to `modified_paths`, since the other files equal the tip.
pub(super) async fn list_branch_changes(
    io: &Io,
    git: &Git,
    base: &BranchBase,
    branches: &Branches,
    modified_paths: &BTreeSet<String>,
) -> Result<Vec<FileChange>, WorkspaceError> {
    let Some(Branch { tip_commit, is_head, .. }) = branches.get(&base.ref_name) else { return Ok(Vec::new()) };
    let mut paths = git_history::list_changed_paths(io, git, Some(&base.commit), Some(tip_commit)).await?;
    paths.retain(|path| !is_head || modified_paths.contains(&format!("{}{path}", base.directory)));
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    if paths.len() > MAX_FILE_COUNT {
        return Err(WorkspaceError::TooManyCommittedFiles);
    }
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    let old_versions = git_history::read_file_versions(io, git, &base.commit, &paths).await?;
    let new_versions = git_history::read_file_versions(io, git, tip_commit, &paths).await?;
    let changes = paths.iter().zip(old_versions).zip(new_versions).map(|((path, old), new)| FileChange {
        branch: Some(base.clone()),
        ..FileChange::new(format!("{}{path}", base.directory), old.map(Rc::new), new.map(Rc::new))
    });
    Ok(changes.collect())
}
