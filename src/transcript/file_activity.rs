//! Tracks the file accesses and side effects that the logged calls show, independently of the working model's claims.

use std::collections::{BTreeMap, VecDeque};

use super::check_history::CheckHistory;
use super::tool_call::{Action, Call, Visibility};
use crate::paths::eq_ignore_case;
use crate::redact::is_secret_file;
use crate::shell::{CommandAnalysis, DestructiveOperation, ExitStatus};
use crate::types::StepNumber;

const MAX_FILE_COUNT: usize = 2_000;
const MAX_CREATED_RESOURCE_COUNT: usize = 200;
const MAX_MOVED_PATH_COUNT: usize = 200;
const MAX_UNOBSERVED_STEP_COUNT: usize = 8;

/// How the session has accessed a file's content. A later variant takes precedence over an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) enum Exposure {
    #[default]
    None,
    /// A command printed the file.
    Printed,
    /// A file tool read or wrote the file.
    Opened,
    /// A call whose visibility is not `Visibility::Full` read or wrote the file.
    Withheld,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FileRecord {
    /// The last step that is known to have changed the file, or 0 if there is none.
    pub(crate) last_change_step: StepNumber,
    pub(crate) is_created: bool,
    /// The host reported that a file tool created the file. A file that a command writes may have existed before.
    pub(crate) is_creation_confirmed: bool,
    pub(crate) is_removed: bool,
    pub(crate) exposure: Exposure,
    /// The last step that ran the file as a script, or 0 if there is none.
    pub(crate) last_run_step: StepNumber,
}

#[derive(Debug, Default)]
pub(crate) struct FileActivity {
    /// Keyed by unredacted path.
    pub(crate) files: BTreeMap<String, FileRecord>,
    pub(crate) checks: CheckHistory,
    /// The resources that commands created, each as the operation that would remove it. Paths are relative to the
    /// workspace root.
    pub(crate) created_resources: Vec<DestructiveOperation>,
    /// The source and the destination of each path that a command moved.
    pub(crate) moved_paths: Vec<(String, String)>,
    /// The most recent steps that may have made file changes that the log does not show.
    pub(crate) unobserved_steps: VecDeque<StepNumber>,
    /// The number of mutating calls, which are those not known to be read-only.
    pub(crate) mutating_call_count: u32,
    /// The latest step with a mutating call.
    pub(crate) last_mutation_step: StepNumber,
    /// The latest step with a mutating call that is not only a check.
    pub(crate) last_work_step: StepNumber,
    /// The latest step with a mutating call that is not a call of a file tool.
    pub(crate) last_command_step: StepNumber,
    /// The latest step at which a check failed or an edit was rejected.
    pub(crate) last_failure_step: StepNumber,
    /// The step that started each background job that may still edit files, which excludes servers and checks, keyed by job ID.
    pub(crate) running_jobs: BTreeMap<String, StepNumber>,
    /// A tool that `privacy.toolPolicies` withholds may have read or written files that are not in `files`.
    pub(crate) has_untracked_withheld_files: bool,
    /// Paths that differ only in letter case refer to the same file.
    ignores_case: bool,
}

/// Returns a predicate that tests whether `operand`, a command-line path that may be relative to any directory, refers
/// to a given path.
pub(crate) fn create_path_matcher(operand: &str) -> impl Fn(&str) -> bool {
    let operand = operand.split("::").next().unwrap_or(operand).trim_start_matches("./");
    move |path| !operand.is_empty() && (has_path_suffix(path, operand) || has_path_suffix(operand, path))
}

/// Returns whether `path` ends with `suffix` at a component boundary.
fn has_path_suffix(path: &str, suffix: &str) -> bool {
    path.strip_suffix(suffix).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('/'))
}

impl FileActivity {
    pub(super) fn new(ignores_case: bool) -> Self {
        Self { ignores_case, ..Self::default() }
    }

    /// Returns the key of `files` that matches `path`, or `path` if none does.
    fn find_key<'a>(&'a self, path: &'a str) -> &'a str {
        if !self.ignores_case {
            return path;
        }
        self.files.keys().find(|key| eq_ignore_case(key, path)).map_or(path, String::as_str)
    }

    pub(crate) fn get_file(&self, path: &str) -> Option<&FileRecord> {
        self.files.get(self.find_key(path))
    }

    fn get_or_insert_file(&mut self, path: &str) -> &mut FileRecord {
        let key = self.find_key(path).to_owned();
        if self.files.len() >= MAX_FILE_COUNT && !self.files.contains_key(&key) {
            self.evict_oldest_files();
        }
        self.files.entry(key).or_default()
    }

    /// Removes the files whose `last_change_step` is at most the median. Requires `MAX_FILE_COUNT` files.
    fn evict_oldest_files(&mut self) {
        let mut change_steps: Vec<StepNumber> = self.files.values().map(|file| file.last_change_step).collect();
        let (_, &mut median_step, _) = change_steps.select_nth_unstable(MAX_FILE_COUNT / 2);
        // Without this flag, a diff could disclose the content of an evicted withheld file.
        self.has_untracked_withheld_files = self.has_withheld_files();
        self.files.retain(|_, file| file.last_change_step > median_step);
    }

    /// Sets the exposure of `path` to `exposure`, unless its current exposure takes precedence.
    pub(super) fn record_exposure(&mut self, path: &str, exposure: Exposure) {
        let file = self.get_or_insert_file(path);
        if exposure > file.exposure {
            file.exposure = exposure;
        }
    }

    pub(crate) fn has_withheld_files(&self) -> bool {
        // Secret files are excluded, because they are recognized by name wherever they occur.
        let is_withheld =
            |(path, file): (&String, &FileRecord)| file.exposure == Exposure::Withheld && !is_secret_file(path);
        self.has_untracked_withheld_files || self.files.iter().any(is_withheld)
    }

    pub(crate) fn get_exposure(&self, path: &str) -> Exposure {
        self.get_file(path).map_or(Exposure::None, |file| file.exposure)
    }

    /// Returns whether `command` runs at least one script, and only scripts that this session created.
    pub(super) fn runs_session_scripts(&self, command: &CommandAnalysis) -> bool {
        let list_created_paths =
            || self.files.iter().filter(|(_, file)| file.is_created).map(|(path, _)| path.as_str());
        !command.script_paths.is_empty()
            && command.script_paths.iter().all(|script_path| list_created_paths().any(create_path_matcher(script_path)))
    }

    /// Records the `exit_status` and the `new_output` of the background job `job_id`, as reported at `step`.
    pub(super) fn update_job(&mut self, step: StepNumber, job_id: &str, exit_status: &ExitStatus, new_output: &str) {
        let previous_failure_count = self.checks.count_failures();
        self.checks.update_job(job_id, exit_status, new_output);
        if matches!(exit_status, ExitStatus::Exited(_) | ExitStatus::Killed) {
            self.running_jobs.remove(job_id);
        }
        if self.checks.count_failures() > previous_failure_count {
            self.last_failure_step = step;
        }
    }

    /// Updates the mutation counter and steps. Must precede the other `record_*` methods for the same `call`.
    pub(super) fn record_call(&mut self, step: StepNumber, call: &Call) {
        if !call.is_mutating() {
            return;
        }
        self.mutating_call_count += 1;
        self.last_mutation_step = step;
        if call.get_command().is_none_or(|command| command.has_non_check_effects) {
            self.last_work_step = step;
        }
        if call.path.is_none() {
            self.last_command_step = step;
        }
        let has_visible_path = call.path.is_some() && call.visibility != Visibility::NameOnly;
        let may_have_unobserved_changes =
            call.get_command().map_or(!has_visible_path, |command| command.has_non_check_effects);
        if may_have_unobserved_changes && self.unobserved_steps.back() != Some(&step) {
            self.unobserved_steps.push_back(step);
            self.unobserved_steps.drain(..self.unobserved_steps.len().saturating_sub(MAX_UNOBSERVED_STEP_COUNT));
        }
    }

    /// Records that `call` read or wrote `path`. `was_created` is the host's report, or `None` if it made none.
    pub(super) fn record_file_access(&mut self, step: StepNumber, call: &Call, path: &str, was_created: Option<bool>) {
        let is_first_access = self.get_file(path).is_none();
        self.record_exposure(
            path,
            if call.visibility == Visibility::Full { Exposure::Opened } else { Exposure::Withheld },
        );
        if call.is_edit() && call.visibility != Visibility::NameOnly {
            let file = self.get_or_insert_file(path);
            // A write needs no prior read, so only the host's report proves that it created the file.
            file.is_creation_confirmed |= was_created == Some(true);
            file.is_created |= was_created.unwrap_or(call.action == Action::Write && is_first_access);
            file.last_change_step = step;
            file.is_removed = call.action == Action::Delete;
        }
    }

    /// `written_paths` are the files that receive the output of `command`, and `discarded_paths` are the files that it
    /// removed or restored.
    pub(super) fn record_command(
        &mut self,
        step: StepNumber,
        command: &CommandAnalysis,
        written_paths: &[String],
        discarded_paths: &[String],
    ) {
        for path in written_paths {
            let is_first_access = self.get_file(path).is_none();
            let file = self.get_or_insert_file(path);
            file.last_change_step = step;
            file.is_removed = false;
            file.is_created |= is_first_access;
        }
        for path in discarded_paths {
            let key = self.find_key(path).to_owned();
            if let Some(file) = self.files.get_mut(&key) {
                file.last_change_step = step;
                file.is_removed = true;
            }
        }
        if self.runs_session_scripts(command) && !command.has_check() {
            for script_path in &command.script_paths {
                let matches_script = create_path_matcher(script_path);
                for (_, file) in self.files.iter_mut().filter(|(path, _)| matches_script(path)) {
                    file.last_run_step = step;
                }
            }
        }
    }

    /// Records the resources that `command` created, dropped or moved. `resolve_path` converts one of its operands to a
    /// path relative to the workspace root.
    pub(super) fn record_resources(&mut self, command: &CommandAnalysis, resolve_path: impl Fn(&str) -> String) {
        let is_dropped_git_ref = |resource: &DestructiveOperation| {
            matches!(resource, DestructiveOperation::DropGitRef(_)) && command.destructive_operations.contains(resource)
        };
        self.created_resources.retain(|resource| !is_dropped_git_ref(resource));
        self.created_resources
            .extend(command.created_resources.iter().map(|resource| resource.map_path(&resolve_path)));
        self.moved_paths.extend(
            command.moved_paths.iter().map(|(source, destination)| (resolve_path(source), resolve_path(destination))),
        );
        self.created_resources.drain(..self.created_resources.len().saturating_sub(MAX_CREATED_RESOURCE_COUNT));
        self.moved_paths.drain(..self.moved_paths.len().saturating_sub(MAX_MOVED_PATH_COUNT));
    }
}
