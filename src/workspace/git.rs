//! Locates and runs git, preventing both workspace files and repository config from executing other programs.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures_lite::future::zip;

use super::error::WorkspaceError;
use super::files::WorkspaceRoot;
use crate::paths::is_absolute;
use crate::runtime::{Io, ProgramOutput};

const MAX_OUTPUT_BYTES: usize = 12 << 20;
const MAX_FILTER_KEY_COUNT: usize = 100;
/// On macOS, this executable opens an installer dialog unless the developer tools are installed.
const MACOS_STUB_PATH: &str = "/usr/bin/git";
const CONFIG_OVERRIDES: [&str; 7] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "color.ui=never",
    "submodule.recurse=false",
    "diff.autoRefreshIndex=false",
    "grep.fullName=false",
];
/// Disables fetching, because a partial clone fetches missing objects through a command specified in its config.
const ENVIRONMENT_VARIABLES: [(&str, &str); 5] = [
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("LC_ALL", "C"),
];

/// The lazily resolved path of the git executable.
#[derive(Default)]
pub(crate) struct GitProgram(OnceCell<Result<String, WorkspaceError>>);

impl GitProgram {
    /// Returns the absolute path of git. Windows would resolve a bare program name against the workspace first.
    async fn find_executable(io: &Io, root: &WorkspaceRoot) -> Result<String, WorkspaceError> {
        let (path, platform) = io.find_program("git").await.map_err(|_| WorkspaceError::GitNotInstalled)?;
        if !is_absolute(&root.to_relative_path(&path)) {
            return Err(WorkspaceError::GitInsideWorkspace);
        }
        if platform == "darwin" && path == MACOS_STUB_PATH {
            let argv = ["/usr/bin/xcode-select", "-p"].map(String::from).into();
            io.run_program(argv, Vec::new(), None, 1024)
                .await
                .ok()
                .filter(|output| output.exit_code == 0)
                .ok_or(WorkspaceError::GitNotInstalled)?;
        }
        Ok(path)
    }

    /// Opens the repository that contains `directory`, which is empty for the workspace root and otherwise ends in `/`.
    /// The repository config is read once, so callers must reopen it after any command that may have modified it.
    pub(crate) async fn open_repository(
        &self,
        io: &Io,
        root: &WorkspaceRoot,
        directory: &str,
    ) -> Result<Git, WorkspaceError> {
        // Starting git takes much longer than this lookup.
        if let Ok(None) = io.find_repository_root(directory.into()).await {
            return Err(WorkspaceError::NotARepository);
        }
        let executable_path = match self.0.get() {
            Some(cached_result) => cached_result,
            None => {
                let lookup_result = Self::find_executable(io, root).await;
                self.0.get_or_init(|| lookup_result)
            }
        };
        let mut git = Git {
            argv: vec![executable_path.clone()?, "--no-pager".into()],
            prefix: String::new(),
            has_filters: false,
            state: Rc::default(),
        };
        git.argv.extend(["-C".into(), format!("./{directory}")]);
        git.argv.extend(CONFIG_OVERRIDES.into_iter().flat_map(|setting| ["-c", setting]).map(String::from));
        let (rev_parse_result, filter_config_result) = zip(
            git.run_command(io, &["rev-parse", "--is-inside-work-tree", "--show-prefix"]),
            git.run_command(io, &["config", "--null", "--name-only", "--get-regexp", r"^filter\."]),
        )
        .await;
        let rev_parse_text = rev_parse_result?.to_text();
        let filter_config = filter_config_result?;
        // This also fails if the config sets the work tree to a different directory.
        let prefix = rev_parse_text.strip_prefix("true\n").ok_or(WorkspaceError::NotARepository)?;
        git.prefix = prefix.trim_end_matches('\n').into();
        let filter_text = filter_config.to_text();
        let filter_keys: Vec<&str> = filter_text.split_terminator('\0').collect();
        if filter_config.exit_code > 1
            || filter_keys.len() > MAX_FILTER_KEY_COUNT
            || filter_keys.iter().any(|key| key.contains(['=', '\u{fffd}']))
        {
            return Err(WorkspaceError::UnsafeGitFilters);
        }
        git.has_filters = !filter_keys.is_empty();
        git.argv.extend(filter_keys.iter().flat_map(|key| ["-c".into(), format!("{key}=")]));
        Ok(git)
    }
}

#[derive(Clone)]
pub(super) struct Branch {
    pub(super) tip_commit: String,
    /// Whether the branch is checked out in the tree in which git was opened.
    pub(super) is_head: bool,
    /// The absolute path of the worktree that has the branch checked out, or empty if there is none.
    pub(super) worktree_path: String,
}

/// Keyed by the full ref name.
pub(super) type Branches = BTreeMap<String, Branch>;

/// The parts of a snapshot that `git status` does not report.
pub(crate) struct RepositoryState {
    /// The paths that are marked `skip-worktree` or `assume-unchanged`.
    pub(super) unexamined_paths: Vec<String>,
    pub(super) branches: Branches,
}

/// Runs git commands in one directory of a repository.
#[derive(Clone)]
pub(crate) struct Git {
    argv: Vec<String>,
    /// The directory's path relative to the repository root, as printed by `git rev-parse --show-prefix`.
    pub(super) prefix: String,
    pub(super) has_filters: bool,
    state: Rc<OnceCell<RepositoryState>>,
}

impl Git {
    /// Returns the state of the repository at the first call, which a caller can make early to prefetch it.
    pub(crate) async fn load_state(&self, io: &Io) -> Result<&RepositoryState, WorkspaceError> {
        if let Some(state) = self.state.get() {
            return Ok(state);
        }
        let format = "--format=%(refname) %(objectname) %(if)%(HEAD)%(then)*%(end) %(worktreepath)";
        let (index_output, branch_output) = zip(
            self.read_output(io, &["ls-files", "-z", "-v"], None),
            self.read_output(io, &["for-each-ref", format, "refs/heads"], None),
        )
        .await;
        let parse_entry = |entry: &str| {
            let (tag, path) = entry.split_once(' ')?;
            (tag == "S" || tag.starts_with(char::is_lowercase)).then(|| path.to_owned())
        };
        let parse_branch = |line: &str| {
            let mut fields = line.splitn(4, ' ');
            let ref_name = fields.next()?.to_owned();
            Some((
                ref_name,
                Branch {
                    tip_commit: fields.next()?.into(),
                    is_head: fields.next()? == "*",
                    worktree_path: fields.next()?.into(),
                },
            ))
        };
        let state = RepositoryState {
            unexamined_paths: index_output?.split_terminator('\0').filter_map(parse_entry).collect(),
            branches: branch_output?.lines().filter_map(parse_branch).collect(),
        };
        Ok(self.state.get_or_init(|| state))
    }

    pub(crate) async fn run_command(&self, io: &Io, args: &[&str]) -> Result<ProgramOutput, WorkspaceError> {
        self.run_with_stdin(io, args, None).await
    }

    async fn run_with_stdin(
        &self,
        io: &Io,
        args: &[&str],
        stdin: Option<String>,
    ) -> Result<ProgramOutput, WorkspaceError> {
        let argv = self.argv.iter().cloned().chain(args.iter().map(|arg| (*arg).to_owned())).collect();
        io.run_program(argv, ENVIRONMENT_VARIABLES.into(), stdin, MAX_OUTPUT_BYTES)
            .await
            .map_err(|_| WorkspaceError::GitNotStarted)
    }

    /// Runs git with `args` and returns its output. Fails if the output is truncated or the exit code is nonzero.
    pub(super) async fn read_bytes(
        &self,
        io: &Io,
        args: &[&str],
        stdin: Option<String>,
    ) -> Result<Vec<u8>, WorkspaceError> {
        match self.run_with_stdin(io, args, stdin).await? {
            ProgramOutput { is_truncated: true, .. } => Err(WorkspaceError::GitOutputTooLarge),
            ProgramOutput { exit_code: 0, bytes, .. } => Ok(bytes),
            _ => Err(WorkspaceError::GitFailed),
        }
    }

    /// Like [`Self::read_bytes`], and decodes the output as UTF-8.
    pub(super) async fn read_output(
        &self,
        io: &Io,
        args: &[&str],
        stdin: Option<String>,
    ) -> Result<String, WorkspaceError> {
        Ok(String::from_utf8_lossy(&self.read_bytes(io, args, stdin).await?).into())
    }
}
