//! Backs up a profile's files before a change, and restores them when the change fails or on `restore`.
//! A backup is a directory of plain copies, named after its sequence number and the subcommand that created it.

use super::manifest::MANIFEST_FILE_NAME;
use super::system::{CliResult, ConfirmPlanFn, SystemRequest};
use super::target_profile::{PATCH_FILE_NAME, Profile};
use crate::locale::localized_message;
use crate::profile::fallback_preset;
use crate::profile::patch_file::PatchFile;

const LOCK_FILE_NAME: &str = "pnpm-lock.yaml";
const RESTORE_SUBCOMMAND: &str = "restore";

/// The contents of the files in a backup. `None` means that the file does not exist.
#[derive(PartialEq)]
struct ProfileSnapshot {
    manifest: Option<String>,
    patch: Option<String>,
    lock_file: Option<String>,
    fallback_preset: Option<String>,
}

impl ProfileSnapshot {
    /// Returns the name and the contents of each file.
    fn list_files(&self) -> [(&'static str, Option<&str>); 4] {
        [
            (MANIFEST_FILE_NAME, self.manifest.as_deref()),
            (PATCH_FILE_NAME, self.patch.as_deref()),
            (LOCK_FILE_NAME, self.lock_file.as_deref()),
            (fallback_preset::FILE_NAME, self.fallback_preset.as_deref()),
        ]
    }

    /// Copies the fallback preset from `current`, because sessions that were started after the backup require it.
    fn retain_fallback_preset(&mut self, current: &Self) {
        if current.fallback_preset.is_some()
            && let Ok(mut patch) = PatchFile::parse(self.patch.clone().unwrap_or_default())
            && fallback_preset::add_row(&mut patch).is_ok()
        {
            self.patch = Some(patch.text().into());
            self.fallback_preset = current.fallback_preset.clone();
        }
    }
}

/// Ordered by `sequence_number` first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BackupEntry {
    sequence_number: u32,
    directory_name: String,
}

impl BackupEntry {
    fn from_directory_name(directory_name: String) -> Option<Self> {
        let (number_text, _) = directory_name.split_once('-')?;
        Some(Self { sequence_number: number_text.parse().ok()?, directory_name })
    }
}

impl Profile<'_> {
    fn get_backup_root(&self) -> String {
        format!("{}/advisor/backups/{}", self.dsh_home, self.name)
    }

    fn iter_backups(&self) -> impl Iterator<Item = BackupEntry> {
        self.system.list_directory(&self.get_backup_root()).into_iter().filter_map(BackupEntry::from_directory_name)
    }

    /// Returns the directory of the latest backup, with a trailing slash. Backups created by `restore` are skipped, so
    /// that a second `restore` does not revert the first.
    pub(super) fn find_latest_backup(&self) -> Option<String> {
        let backup = self.iter_backups().filter(|backup| !backup.directory_name.ends_with(RESTORE_SUBCOMMAND)).max()?;
        Some(format!("{}/{}/", self.get_backup_root(), backup.directory_name))
    }

    /// Reads the files in `directory`, which must end in a slash.
    fn read_snapshot(&self, directory: &str) -> CliResult<ProfileSnapshot> {
        let read_file = |file_name: &str| self.system.read_file(&format!("{directory}{file_name}"));
        Ok(ProfileSnapshot {
            manifest: read_file(MANIFEST_FILE_NAME)?,
            patch: read_file(PATCH_FILE_NAME)?,
            lock_file: read_file(LOCK_FILE_NAME)?,
            fallback_preset: read_file(fallback_preset::FILE_NAME)?,
        })
    }

    fn write_snapshot(&self, snapshot: &ProfileSnapshot) -> CliResult<()> {
        for (file_name, text) in snapshot.list_files() {
            self.system.update_file(&self.resolve_path(file_name), text)?;
        }
        Ok(())
    }

    /// Restores the files of `snapshot`, and reinstalls the packages if the manifest changed.
    fn restore_snapshot(&self, snapshot: &ProfileSnapshot) -> CliResult<()> {
        let current_manifest = self.system.read_file(&self.resolve_path(MANIFEST_FILE_NAME));
        let is_manifest_unchanged = current_manifest.is_ok_and(|manifest| manifest == snapshot.manifest);
        self.write_snapshot(snapshot)?;
        let install_result =
            if is_manifest_unchanged { Ok(()) } else { self.run_plugin_command(&["install", "--no-frozen-lockfile"]) };
        // The package manager rewrites these files during installation.
        self.write_snapshot(snapshot)?;
        install_result
    }

    /// Creates a backup named after `subcommand` and calls `apply_change`. Rolls back completely if that fails.
    pub(super) fn run_transaction(&self, subcommand: &str, apply_change: &dyn Fn() -> CliResult<()>) -> CliResult<()> {
        let original = self.read_snapshot(&self.get_directory())?;
        let sequence_number = self.iter_backups().map(|backup| backup.sequence_number).max().unwrap_or(0) + 1;
        let backup_directory = format!("{}/{sequence_number:04}-{subcommand}", self.get_backup_root());
        let existing_files = original.list_files().into_iter().filter(|(_, text)| text.is_some());
        let copy_request = SystemRequest::CopyEntries {
            source_directory: self.get_directory(),
            entry_names: existing_files.map(|(file_name, _)| file_name.to_owned()).collect(),
            target_directory: backup_directory.clone(),
        };
        self.system.send_request(&backup_directory, copy_request)?;
        let Err(error) = apply_change() else {
            self.system.print_message(localized_message!("setup.backedUp", path = backup_directory));
            return Ok(());
        };
        let is_rolled_back = self.restore_snapshot(&original).is_ok()
            || self.read_snapshot(&self.get_directory()).is_ok_and(|current| current == original);
        if !is_rolled_back {
            return Err(error.append_message(localized_message!("setup.notUndone", path = backup_directory)));
        }
        self.system.send_request(&backup_directory, SystemRequest::RemovePath { path: backup_directory.clone() })?;
        Err(error.append_message(localized_message!("setup.undone")))
    }
}

pub(super) fn run_restore(profile: &Profile, confirm_plan: ConfirmPlanFn) -> CliResult<()> {
    profile.ensure_exists()?;
    let backup_directory = profile.find_latest_backup().ok_or(localized_message!("setup.noBackup"))?;
    let mut backup = profile.read_snapshot(&backup_directory)?;
    let current = profile.read_snapshot(&profile.get_directory())?;
    if backup.manifest.is_none() {
        return Err(localized_message!("setup.unreadable", path = backup_directory, why = MANIFEST_FILE_NAME));
    }
    backup.retain_fallback_preset(&current);
    if backup == current {
        profile.system.print_message(localized_message!("setup.alreadyRestored", path = backup_directory));
    } else if confirm_plan(vec![localized_message!("setup.planRestore", path = backup_directory)])? {
        profile.run_transaction(RESTORE_SUBCOMMAND, &|| profile.restore_snapshot(&backup))?;
        profile.system.print_message(localized_message!("setup.restored"));
    }
    Ok(())
}
