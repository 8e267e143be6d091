//! The test workspace: a temporary directory in which real programs, including git, run.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use dsh_advisor_rs::protocol::{DirectoryEntry, FileStat, Outcome};
use serde_bytes::ByteBuf;
use tempfile::TempDir;

use super::{INIT_REPOSITORY, create_host_error};

pub struct TempDirectory(TempDir);

impl Default for TempDirectory {
    fn default() -> Self {
        Self(TempDir::new().unwrap())
    }
}

impl TempDirectory {
    /// Writes `content` to `path` and creates its parent directories. An absolute `path` is rooted at this directory.
    pub fn write_file(&self, path: &str, content: &str) {
        let absolute_path = self.0.path().join(path.trim_start_matches('/'));
        fs::create_dir_all(absolute_path.parent().unwrap()).unwrap();
        fs::write(absolute_path, content).unwrap();
    }

    pub fn read_file(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(path)).ok()
    }

    /// Returns the text of `path` (empty if unreadable), or `None` if it does not exist or contains `..`. An absolute
    /// `path` is rooted at this directory, as in [`Self::write_file`].
    pub fn probe_file(&self, path: &str) -> Option<String> {
        let path = path.trim_start_matches('/');
        if path.contains("..") || !self.0.path().join(path).exists() {
            return None;
        }
        Some(self.read_file(path).unwrap_or_default())
    }

    /// Returns a command that runs `program` in this directory, isolated from the global and system git configuration.
    fn create_command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command
    }

    /// Runs `script` with `sh -e` and returns its stdout. Panics if the exit code is not 0.
    pub fn run_script(&self, script: &str) -> String {
        let output = self.create_command("sh").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "script {script:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// Initializes a git repository with one commit that contains all files.
    pub fn init_repository(&self) {
        self.run_script(INIT_REPOSITORY);
    }

    pub(super) fn run_program(&self, argv: &[String], env: Vec<(&str, &str)>, input: Option<String>) -> Outcome {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.unwrap_or_default().as_bytes()).unwrap();
        stdin.rewind().unwrap();
        match self.create_command(&argv[0]).args(&argv[1..]).envs(env).stdin(stdin).output() {
            Ok(output) => Outcome::ProcessOutput {
                exit_code: output.status.code().unwrap(),
                output: output.stdout.into(),
                is_truncated: false,
            },
            Err(_) => Outcome::Failed(create_host_error("ENOENT")),
        }
    }

    /// Returns the entries of `path`, or `None` if it is unreadable or has more than `max_entries`.
    pub(super) fn list_directory(&self, path: &str, max_entries: usize) -> Option<Vec<DirectoryEntry>> {
        let entries: Vec<_> = fs::read_dir(self.0.path().join(path))
            .ok()?
            .flatten()
            .map(|entry| DirectoryEntry {
                name: entry.file_name().to_string_lossy().into(),
                is_directory: entry.file_type().unwrap().is_dir(),
            })
            .collect();
        (entries.len() <= max_entries).then_some(entries)
    }

    /// Returns the metadata of `path`. The version stamp is a content hash, because consecutive writes in these tests
    /// can fall within the file system's timestamp resolution.
    pub(super) fn stat_file(&self, path: &str) -> Option<FileStat> {
        let bytes = self.read_bytes(path)?;
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        let modified_time = fs::symlink_metadata(self.0.path().join(path)).ok()?.modified().ok()?;
        Some(FileStat {
            size: bytes.len() as f64,
            fingerprint: hasher.finish().to_string(),
            modified_at_ms: modified_time.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs_f64() * 1e3,
            is_symlink: self.0.path().join(path).is_symlink(),
        })
    }

    /// Returns the first `max_bytes` of `path`.
    pub(super) fn read_prefix(&self, path: &str, max_bytes: usize) -> Option<ByteBuf> {
        self.read_bytes(path).map(|bytes| ByteBuf::from(&bytes[..bytes.len().min(max_bytes)]))
    }

    /// Returns the nearest of `directory` and its ancestors within this directory that has a `.git` entry.
    pub(super) fn find_repository_root(&self, directory: &str) -> Option<String> {
        let root = Path::new(directory).ancestors().find(|path| self.0.path().join(path).join(".git").exists())?;
        Some(root.display().to_string())
    }

    /// Returns the content of `path`, or the target path if it is a symlink.
    fn read_bytes(&self, path: &str) -> Option<Vec<u8>> {
        let absolute_path = self.0.path().join(path);
        match fs::read_link(&absolute_path) {
            Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
            Err(_) => fs::read(absolute_path).ok(),
        }
    }
}

/// Returns the path of the first `git` executable in `PATH`.
pub(super) fn find_git_executable() -> String {
    let search_path = std::env::var_os("PATH").unwrap();
    std::env::split_paths(&search_path)
        .map(|directory| directory.join("git"))
        .find(|candidate| candidate.is_file())
        .unwrap()
        .display()
        .to_string()
}
