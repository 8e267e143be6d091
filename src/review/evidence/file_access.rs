//! Access control for files. Every file that is sent to the advisor is read through this module.

use std::cell::OnceCell;

use regex_syntax::hir::literal::Extractor;

use crate::config::FileTier;
use crate::prompts::quoting::quote_inline;
use crate::redact::{RedactedText, Redactor, TextContext, format_redacted};
use crate::regexes;
use crate::review::host::{AccessError, ReviewHost, ToolError};
use crate::runtime::Io;
use crate::transcript::file_activity::Exposure;
use crate::workspace::{Git, GitProgram, WorkspaceError, WorkspaceRoot, files};

const MAX_SEARCHED_FILE_COUNT: usize = 300;
const MAX_SEARCHED_BYTES: usize = 8 << 20;
const MAX_MATCH_COUNT: usize = 60;
const MAX_FILE_MATCH_COUNT: usize = MAX_MATCH_COUNT / 3;
const MAX_PATTERN_BYTES: usize = 1_000;

/// The authorization under which a file is requested.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AccessBasis {
    /// The setting `privacy.files` determines access.
    PrivacySettings,
    /// `git grep` has just listed the file, so git does not ignore it.
    GitListing,
    /// The user approved access to the file.
    UserApproval,
}

pub(crate) struct FileAccess<'a> {
    pub(in crate::review) io: &'a Io,
    pub(in crate::review) redactor: &'a Redactor,
    pub(in crate::review) host: &'a dyn ReviewHost,
    root: &'a WorkspaceRoot,
    git_program: &'a GitProgram,
    tier: FileTier,
    git: OnceCell<Result<Git, WorkspaceError>>,
}

impl<'a> FileAccess<'a> {
    pub(crate) fn new(
        io: &'a Io,
        redactor: &'a Redactor,
        host: &'a dyn ReviewHost,
        root: &'a WorkspaceRoot,
        git_program: &'a GitProgram,
        tier: FileTier,
    ) -> Self {
        Self { io, redactor, host, root, git_program, tier, git: OnceCell::new() }
    }

    /// Opens the repository at the workspace root on the first call, and caches the result.
    pub(crate) async fn open_git(&self) -> Result<&Git, WorkspaceError> {
        if self.git.get().is_none() {
            let open_result = self.git_program.open_repository(self.io, self.root, "").await;
            self.git.get_or_init(|| open_result);
        }
        self.git.get().expect("self.git is empty after get_or_init").as_ref().map_err(|error| *error)
    }

    async fn is_ignored(&self, path: &str) -> Result<bool, WorkspaceError> {
        let args = ["check-ignore", "--quiet", "--", &format!("./{path}")];
        Ok(self.open_git().await?.run_command(self.io, &args).await?.exit_code != 1)
    }

    /// Returns the real path of `requested_path`, relative to the workspace, if `basis` allows the advisor to read it.
    pub(crate) async fn authorize_path(&self, requested_path: &str, basis: AccessBasis) -> Result<String, AccessError> {
        let relative_path = self.root.to_relative_path(requested_path);
        let real_path = files::canonicalize_path(self.io, &relative_path).await?;
        let exposures = [self.host.get_exposure(&real_path), self.host.get_exposure(&relative_path)];
        match self.tier {
            _ if basis == AccessBasis::UserApproval => Ok(real_path),
            FileTier::None => Err(AccessError::FilesDisabled),
            _ if exposures.contains(&Exposure::Withheld) => Err(AccessError::UsedByWithheldTool),
            _ if exposures.contains(&Exposure::Opened)
                || (basis == AccessBasis::GitListing && real_path == relative_path) =>
            {
                Ok(real_path)
            }
            FileTier::Session if !exposures.contains(&Exposure::Printed) => Err(AccessError::NotInSession),
            _ => match self.is_ignored(&real_path).await {
                Ok(true) => Err(AccessError::Ignored),
                Err(error) if !exposures.contains(&Exposure::Printed) => Err(AccessError::IgnoreStatusUnknown(error)),
                // Outside a repository, a file that a command printed is not ignored.
                _ => Ok(real_path),
            },
        }
    }

    pub(crate) async fn read_file(
        &self,
        requested_path: &str,
        basis: AccessBasis,
    ) -> Result<RedactedText, AccessError> {
        let path = self.authorize_path(requested_path, basis).await?;
        let context = TextContext::from_path(&path);
        Ok(self.redactor.redact_with_context(context, files::read_text_file(self.io, path).await?))
    }

    /// Returns the lines that match `pattern` in the readable files whose paths start with `path_prefix`. `pattern` is
    /// matched against redacted text, so a search cannot reveal a secret.
    pub(in crate::review) async fn search_files(
        &self,
        pattern: &str,
        path_prefix: Option<&str>,
    ) -> Result<RedactedText, ToolError> {
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(ToolError::InvalidPattern);
        }
        let regex = regexes::compile_external_regex(pattern).map_err(|_| ToolError::InvalidPattern)?;
        let path_prefix = self.root.to_relative_path(path_prefix.unwrap_or(""));
        let (mut files, scope_description) = self.list_candidate_files(pattern).await;
        files.retain(|(path, _)| path_prefix.is_empty() || path.starts_with(&path_prefix));
        let mut matches = Vec::new();
        let mut searched_bytes = 0;
        let mut searched_file_count = 0_usize;
        for (index, (path, basis)) in files.iter().enumerate() {
            if index == MAX_SEARCHED_FILE_COUNT
                || searched_bytes > MAX_SEARCHED_BYTES
                || matches.len() >= MAX_MATCH_COUNT
            {
                matches.push(format_redacted!("[… {} more files were not searched]", files.len() - index));
                break;
            }
            let Ok(content) = self.read_file(path, *basis).await else { continue };
            searched_bytes += content.len();
            searched_file_count += 1;
            let display_path = quote_inline(&self.redactor.redact(path), 200);
            for (line, line_number) in
                content.lines().zip(1_usize..).filter(|(line, _)| regex.is_match(line)).take(MAX_FILE_MATCH_COUNT)
            {
                matches.push(format_redacted!(
                    "{}:{}: {}",
                    display_path,
                    line_number,
                    content.copy_slice(line.trim()).truncate_middle(200)
                ));
            }
        }
        Ok(format_redacted!(
            "Searched {} files {}:\n{}",
            searched_file_count,
            scope_description,
            if matches.is_empty() { RedactedText::from_static("No match.") } else { RedactedText::join(matches, "\n") }
        ))
    }

    /// Returns the files that may match `pattern`, and a description of the search scope for the advisor.
    async fn list_candidate_files(&self, pattern: &str) -> (Vec<(String, AccessBasis)>, RedactedText) {
        let mut scope_description = RedactedText::from_static("that the session read, printed or changed");
        if self.tier == FileTier::Workspace {
            // `git grep` uses a different regex dialect, so it searches only for the literal prefixes of `pattern`.
            let prefix_sequence =
                regex_syntax::parse(pattern).ok().map(|hir| Extractor::new().limit_total(64).extract(&hir));
            let prefixes = prefix_sequence.as_ref().and_then(|sequence| sequence.literals()).map(|literals| {
                literals.iter().map(|literal| literal.as_bytes().utf8_chunks().next().map_or("", |chunk| chunk.valid()))
            });
            let mut args = vec!["grep", "-lIFz", "--untracked", "--no-textconv"];
            args.extend(prefixes.map_or(vec![""], Iterator::collect).into_iter().flat_map(|prefix| ["-e", prefix]));
            match async { self.open_git().await?.run_command(self.io, &args).await }.await {
                Ok(output) => {
                    let text = output.to_text();
                    let files = text.split_terminator('\0').map(|path| (path.to_owned(), AccessBasis::GitListing));
                    return (
                        files.collect(),
                        RedactedText::from_static("that git does not ignore and that hold how a match starts"),
                    );
                }
                Err(error) => scope_description = format_redacted!("{}, since {}", scope_description, error),
            }
        }
        let is_exposed = |path: &String| matches!(self.host.get_exposure(path), Exposure::Printed | Exposure::Opened);
        (
            self.host
                .list_known_paths()
                .into_iter()
                .filter(is_exposed)
                .map(|path| (path, AccessBasis::PrivacySettings))
                .collect(),
            scope_description,
        )
    }
}
