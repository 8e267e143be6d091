//! Resolves the profile that a subcommand operates on and the DSH executable that may modify it, and reads its state.

use std::cell::RefCell;

use serde_json::Value;

use super::arguments::CliArguments;
use super::manifest::MANIFEST_FILE_NAME;
use super::system::{CliResult, SystemClient, SystemRequest, SystemResponse};
use crate::locale::localized_message;
use crate::profile::patch_file::{PatchError, PatchFile};
use crate::text;

pub(super) const PATCH_FILE_NAME: &str = "cordis.patch.yml";
const APP_NAME: &str = "DeepSeek Harness";
/// The path of the `dsh` executable relative to the desktop app's directory: on macOS, on Windows and on Linux.
const APP_EXECUTABLE_PATHS: [&str; 3] =
    ["Contents/Resources/runtime/cli/bin/dsh", "resources/runtime/cli/bin/dsh.cmd", "resources/runtime/cli/bin/dsh"];

pub(super) struct Profile<'a> {
    pub(super) system: SystemClient<'a>,
    pub(super) name: String,
    pub(super) dsh_home: String,
    pub(super) dsh_executable: String,
    package_directory: String,
    /// The patch files parsed so far, looked up by their text. A subcommand reads the same file many times.
    patch_cache: RefCell<Vec<PatchFile>>,
}

impl<'a> Profile<'a> {
    pub(super) fn from_arguments(system: SystemClient<'a>, arguments: &CliArguments) -> CliResult<Self> {
        let app_executable = find_app_executable(system, arguments);
        if let Some(app_directory) = &arguments.app_directory
            && app_executable.is_none()
        {
            return Err(localized_message!("setup.notAnApp", path = app_directory));
        }
        let default_name = if app_executable.is_some() { "desktop" } else { "web" };
        let name = arguments.profile_name.as_deref().unwrap_or(default_name);
        let has_profile =
            |name: &str| system.path_exists(&format!("{}/profiles/{name}/{MANIFEST_FILE_NAME}", arguments.dsh_home));
        // A user who has only the desktop profile does not intend to create a web profile.
        let targets_desktop =
            name == "desktop" || (arguments.profile_name.is_none() && has_profile("desktop") && !has_profile("web"));
        if targets_desktop && app_executable.is_none() && arguments.dsh_executable.is_none() {
            return Err(localized_message!("setup.appNotFound"));
        }
        if name.is_empty() || name.starts_with(['.', '-']) || name.contains(['/', '\\']) {
            return Err(localized_message!("setup.badProfile", name = name));
        }
        Ok(Self {
            system,
            name: name.into(),
            dsh_home: arguments.dsh_home.clone(),
            dsh_executable: arguments.dsh_executable.clone().or(app_executable).unwrap_or("dsh".into()),
            package_directory: arguments.package_directory.clone(),
            patch_cache: RefCell::default(),
        })
    }

    /// Returns the profile's directory, with a trailing slash.
    pub(super) fn get_directory(&self) -> String {
        format!("{}/profiles/{}/", self.dsh_home, self.name)
    }

    /// Resolves `relative_path` against the profile's directory.
    pub(super) fn resolve_path(&self, relative_path: &str) -> String {
        self.get_directory() + relative_path
    }

    pub(super) fn exists(&self) -> bool {
        self.system.path_exists(&self.resolve_path(MANIFEST_FILE_NAME))
    }

    /// Returns an error if the profile does not exist. Only the desktop app can create the `desktop` profile.
    pub(super) fn ensure_exists(&self) -> CliResult<()> {
        if self.exists() {
            Ok(())
        } else if self.name == "desktop" {
            Err(localized_message!("setup.openApp"))
        } else {
            Err(localized_message!("setup.noProfile", path = self.get_directory()))
        }
    }

    /// Parses the JSON file at `path`. Returns `null` if it does not exist.
    fn read_json(&self, path: &str) -> CliResult<Value> {
        let Some(text) = self.system.read_file(path)? else { return Ok(Value::Null) };
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| localized_message!("setup.unreadable", path = path, why = error))
    }

    pub(super) fn read_manifest(&self) -> CliResult<Value> {
        self.read_json(&self.resolve_path(MANIFEST_FILE_NAME))
    }

    /// Parses the patch file at `path`. A missing file has no rows.
    pub(super) fn read_patch_file(&self, path: &str) -> CliResult<PatchFile> {
        let text = self.system.read_file(path)?.unwrap_or_default();
        if let Some(cached_patch) = self.patch_cache.borrow().iter().find(|patch| patch.text() == text) {
            return Ok(cached_patch.clone());
        }
        let patch =
            PatchFile::parse(text).map_err(|error| localized_message!("setup.unreadable", path = path, why = error))?;
        self.patch_cache.borrow_mut().push(patch.clone());
        Ok(patch)
    }

    pub(super) fn read_patch(&self) -> CliResult<PatchFile> {
        self.read_patch_file(&self.resolve_path(PATCH_FILE_NAME))
    }

    /// Applies `edit_patch` in memory, so that a failure is detected before anything is written. Returns a function
    /// that writes the edited patch file.
    pub(super) fn prepare_patch_edit<'edit>(
        &'edit self,
        edit_patch: &'edit dyn Fn(&mut PatchFile) -> Result<(), PatchError>,
    ) -> CliResult<impl Fn() -> CliResult<()> + 'edit> {
        let apply_edit = move |mut patch: PatchFile| match edit_patch(&mut patch) {
            Ok(()) => Ok(patch),
            Err(error) => {
                Err(localized_message!("setup.uneditable", path = self.resolve_path(PATCH_FILE_NAME), why = error))
            }
        };
        let original_patch = self.read_patch()?;
        let prepared_patch = apply_edit(original_patch.clone())?;
        Ok(move || {
            // The user or the host may have modified the file since the edit was prepared.
            let current_patch = self.read_patch()?;
            let new_patch = if current_patch.text() == original_patch.text() {
                prepared_patch.clone()
            } else {
                apply_edit(current_patch.clone())?
            };
            if new_patch.text() == current_patch.text() {
                return Ok(());
            }
            self.system.update_file(&self.resolve_path(PATCH_FILE_NAME), Some(new_patch.text()))
        })
    }

    /// Runs `dsh` with `args` and returns its standard output. A nonzero exit code is an error.
    pub(super) fn run_dsh(&self, args: &[&str]) -> CliResult<String> {
        let request = SystemRequest::RunProcess {
            program: self.dsh_executable.clone(),
            args: args.iter().map(|arg| (*arg).to_owned()).collect(),
            dsh_home: self.dsh_home.clone(),
        };
        match self.system.send_request(&self.dsh_executable, request)? {
            SystemResponse::ProcessOutput { exit_code: 0, stdout, .. } => Ok(stdout),
            SystemResponse::ProcessOutput { exit_code, stdout, stderr } => Err(localized_message!(
                "setup.dshFailed",
                command = format!("{} {}", self.dsh_executable, args.join(" ")),
                code = exit_code,
                output = text::truncate_middle((stdout + &stderr).trim(), 2_000)
            )),
            _ => Err(localized_message!("setup.noDsh", program = self.dsh_executable)),
        }
    }

    /// Runs `dsh plugin` with `args` on this profile.
    pub(super) fn run_plugin_command(&self, args: &[&str]) -> CliResult<()> {
        self.run_dsh(&[&["plugin", "--profile", &self.name], args].concat())?;
        Ok(())
    }

    /// Returns the host's version, or an error if this plugin does not support it.
    pub(super) fn verify_host_version(&self) -> CliResult<String> {
        let output = self.run_dsh(&["--version"])?;
        let version = output.split_whitespace().find_map(|token| semver::Version::parse(token).ok());
        let version_text = version.as_ref().map_or_else(|| text::truncate_end(output.trim(), 80), ToString::to_string);
        let minimum_version = self.read_minimum_host_version()?;
        if version.is_some_and(|version| version >= minimum_version) {
            Ok(version_text)
        } else {
            Err(localized_message!("setup.wrongHost", version = version_text, minimum = minimum_version))
        }
    }

    /// Reads `engines.dsh` of this package, which has the form `>=VERSION`.
    fn read_minimum_host_version(&self) -> CliResult<semver::Version> {
        let path = format!("{}/{MANIFEST_FILE_NAME}", self.package_directory);
        let manifest = self.read_json(&path)?;
        let range = manifest["engines"]["dsh"].as_str().unwrap_or_default();
        semver::Version::parse(range.trim_start_matches(">="))
            .map_err(|error| localized_message!("setup.unreadable", path = path, why = error))
    }
}

/// Returns the path of the desktop app's `dsh` executable, searching `--app` or else the default directories.
fn find_app_executable(system: SystemClient, arguments: &CliArguments) -> Option<String> {
    let app_directories = match &arguments.app_directory {
        Some(directory) => vec![directory.clone()],
        None => list_default_app_directories(arguments),
    };
    app_directories
        .iter()
        .flat_map(|directory| APP_EXECUTABLE_PATHS.map(|relative_path| format!("{directory}/{relative_path}")))
        .find(|path| system.path_exists(path))
}

/// Returns the desktop app's default installation directories and, on Windows, the common custom ones.
fn list_default_app_directories(arguments: &CliArguments) -> Vec<String> {
    let Some(local_app_data) = &arguments.local_app_data else {
        return ["", &arguments.user_home].map(|prefix| format!("{prefix}/Applications/{APP_NAME}.app")).into();
    };
    let drive_directories = ('C'..='H')
        .flat_map(|drive| ["", "/Program Files", "/Programs"].map(|directory| format!("{drive}:{directory}")));
    let parent_directories = [format!("{local_app_data}/Programs")].into_iter().chain(drive_directories);
    parent_directories.map(|directory| format!("{directory}/{APP_NAME}")).collect()
}
