//! Parses a command's exit status from the marker lines that the host's shell and job tools append to its output.

use crate::regexes::pattern;
use crate::text;

/// The length of the output suffix that is searched for markers.
const MAX_MARKER_SEARCH_BYTES: usize = 600;

#[derive(Clone, Debug, PartialEq)]
pub enum ExitStatus {
    Exited(i64),
    /// The command continues in the background. Contains the job id if the output states one.
    Running(Option<String>),
    /// The command was killed or timed out.
    Killed,
    Unknown,
}

impl ExitStatus {
    /// Parses a result of the `bash` or `pwsh` tool, one-shot or persistent. These tools append no marker on success.
    pub fn from_command_output(output: &str) -> Self {
        let suffix = text::take_suffix(output.trim_end(), MAX_MARKER_SEARCH_BYTES);
        let job_pattern = pattern!(
            r"(?m)\Astarted background job (\S+)|^\[still running after \d+ ?ms; moved to background job ([^\s\]]+)\]"
        );
        if let Some(captures) = job_pattern.captures(suffix) {
            return Self::Running(captures.get(1).or(captures.get(2)).map(|job_id| job_id.as_str().into()));
        }
        // A truncation notice may follow the host's last status marker.
        let last_line = suffix.lines().rfind(|line| !line.starts_with("[output truncated")).unwrap_or("");
        let exit_code_captures = pattern!(r"(?m)^\[shell exited: code (-?\d+)\]")
            .captures(suffix)
            .or_else(|| pattern!(r"^\[(?:exit code:|Command finished with exit code) (-?\d+)\]$").captures(last_line));
        let was_killed = output.starts_with("Your command timed out after")
            || pattern!(r"^\[(?:timed out|killed by signal|stopped:)").is_match(last_line)
            || pattern!(r"(?m)^\[(?:shell killed by signal|timed out after)").is_match(suffix);
        if was_killed {
            return Self::Killed;
        }
        match exit_code_captures.and_then(|captures| captures[1].parse().ok()) {
            Some(exit_code) => Self::Exited(exit_code),
            None if last_line.starts_with("[sandbox:") => Self::Unknown,
            None => Self::Exited(0),
        }
    }

    /// Parses a result of the `job_output` tool, or a job completion notice.
    pub fn from_job_output(output: &str) -> Self {
        let suffix = text::take_suffix(output, MAX_MARKER_SEARCH_BYTES);
        let Some(captures) = pattern!(r"\[status: (\w+)(?:, exit code: (-?\d+))?").captures_iter(suffix).last() else {
            return Self::Unknown;
        };
        match &captures[1] {
            "running" | "stopping" => Self::Running(None),
            "killed" => Self::Killed,
            _ => captures.get(2).and_then(|digits| digits.as_str().parse().ok()).map_or(Self::Unknown, Self::Exited),
        }
    }
}
