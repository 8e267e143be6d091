//! Reads the workspace's secret files, so that their values are redacted wherever they recur.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::log_reader::LogReader;
use crate::redact::is_secret_file;
use crate::runtime::Io;
use crate::text;
use crate::workspace::FileVersion;

const MAX_SECRET_FILE_COUNT: usize = 40;
const MAX_SECRET_FILE_BYTES: usize = 32 << 10;
const MAX_DIRECTORY_COUNT: usize = 40;
const MAX_DIRECTORY_ENTRY_COUNT: usize = 500;
const MAX_SCAN_DEPTH: usize = 2;

pub(super) struct SecretScanner {
    io: Rc<Io>,
    log: Rc<LogReader>,
    /// The content hash of each scanned secret file, used to detect copies.
    content_hashes: RefCell<BTreeSet<u64>>,
}

impl SecretScanner {
    pub(super) fn new(io: Rc<Io>, log: Rc<LogReader>) -> Self {
        Self { io, log, content_hashes: RefCell::default() }
    }

    pub(super) fn is_copy_of_secret_file(&self, version: &FileVersion) -> bool {
        !version.text.is_empty() && self.content_hashes.borrow().contains(&text::compute_stable_hash(&[&version.text]))
    }

    /// Registers the values of the secret files in `paths` with the redactor, because a script may copy them into a
    /// file whose content is sent.
    pub(super) async fn scan_files(&self, paths: impl Iterator<Item = &String>) {
        let secret_paths = paths.filter(|path| is_secret_file(path)).take(MAX_SECRET_FILE_COUNT);
        let read_requests: Vec<_> = secret_paths.map(|path| (path.clone(), MAX_SECRET_FILE_BYTES)).collect();
        if !read_requests.is_empty() {
            for content in self.io.read_text_prefixes(read_requests).await.unwrap_or_default().iter().flatten() {
                self.log.redactor().scan_secret_file(content);
                self.content_hashes.borrow_mut().insert(text::compute_stable_hash(&[content]));
            }
        }
    }

    /// Scans the secret files in the workspace root and its immediate subdirectories, because a read-only command may
    /// also print their values.
    pub(super) async fn scan_top_level_files(&self) {
        let mut pending_directories = vec![String::new()];
        let mut file_paths = Vec::new();
        for _ in 0..MAX_SCAN_DEPTH {
            let directories = std::mem::take(&mut pending_directories);
            let listings =
                self.io.list_directories(directories.clone(), MAX_DIRECTORY_ENTRY_COUNT).await.unwrap_or_default();
            for (entries, directory) in listings.into_iter().zip(directories) {
                for entry in entries.into_iter().flatten() {
                    if !entry.is_directory {
                        file_paths.push(format!("{directory}{}", entry.name));
                    } else if pending_directories.len() < MAX_DIRECTORY_COUNT && entry.name != "node_modules" {
                        pending_directories.push(entry.name + "/");
                    }
                }
            }
        }
        self.scan_files(file_paths.iter()).await;
    }
}
