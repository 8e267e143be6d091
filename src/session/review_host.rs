//! Implements `ReviewHost`, the reviewer's interface to a session.

use std::collections::BTreeSet;

use super::state::Session;
use super::step_reader::read_step;
use crate::locale::LocalizedMessage;
use crate::review::{ReviewHost, StepFuture};
use crate::transcript::file_activity::Exposure;
use crate::types::StepNumber;

impl ReviewHost for Session {
    fn report_progress(&self, activity: LocalizedMessage) {
        self.queue.set_activity(activity);
    }

    fn get_last_chunk_time(&self) -> f64 {
        self.queue.last_chunk_time()
    }

    /// If the work changed `path`, its exposure is `Exposure::Opened`, unless a withheld tool may have changed it.
    fn get_exposure(&self, path: &str) -> Exposure {
        let facts = &self.log.transcript().file_activity;
        let is_changed = !facts.has_untracked_withheld_files && self.workspace.changed_paths().contains(path);
        match facts.get_exposure(path) {
            Exposure::None | Exposure::Printed if is_changed => Exposure::Opened,
            exposure => exposure,
        }
    }

    fn list_known_paths(&self) -> Vec<String> {
        let transcript = self.log.transcript();
        let changed_paths = self.workspace.changed_paths();
        let paths: BTreeSet<&String> = transcript.file_activity.files.keys().chain(changed_paths.iter()).collect();
        paths.into_iter().cloned().collect()
    }

    fn read_step(&self, step: StepNumber, substep: Option<StepNumber>) -> StepFuture<'_> {
        Box::pin(read_step(self, step, substep))
    }
}
