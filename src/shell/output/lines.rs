//! Finds failure lines and content lines in the output of a command.

use std::ops::Range;

use crate::regexes::pattern;

/// The search for failure lines stops at this count.
const MAX_FAILURE_LINE_COUNT: usize = 64;
/// The length to which a line is truncated for display and for hashing.
pub(super) const MAX_LINE_BYTES: usize = 300;

/// Returns the byte range, without the newline, of the line of `text` that contains `offset`.
pub(super) fn find_line_range(text: &str, offset: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline_offset| newline_offset + 1);
    let end = memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length);
    start..end
}

/// Returns the byte ranges of the lines of `output` that report a failure.
pub(super) fn find_failure_lines(output: &str) -> Vec<Range<usize>> {
    let failure_pattern = pattern!(
        r"(?m)^[ \t]*(?:not ok |FAIL|Failed |ERROR|E   |✗|✖|✘|×|●|--- FAIL|panic:|fatal:|Traceback )|(?:Error|Exception)(?::| \[|$)"
        r"|\berror(?: [A-Z]+\d+|\[E\d+\])?:|\bFAILED\b|\b[1-9]\d* (?:failed|failing|failures?|errors?)\b"
        r"|\b(?:[Ff]ail|[Ff]ailed|[Ff]ailures|[Ee]rrors)[:=]? ?[1-9]|panicked at|command not found|No such file or dir"
        r"|Permission denied|Connection refused|Segmentation fault|npm (?:ERR!|error)|[Aa]ssertion failed|\*\*\* \["
        r"|错误[:：]|失败"
    );
    let mut ranges = Vec::new();
    let mut offset = 0;
    while ranges.len() < MAX_FAILURE_LINE_COUNT
        && let Some(match_end) = failure_pattern.shortest_match_at(output, offset)
    {
        let range = find_line_range(output, match_end);
        offset = output.len().min(range.end + 1);
        let line = output[range.clone()].trim_start();
        let is_passed_test =
            ["ok ", "✓", "✔", "PASS"].iter().any(|prefix| line.starts_with(prefix)) || line.ends_with(" ok");
        if !is_passed_test {
            ranges.push(range);
        }
    }
    ranges
}

/// Returns whether `line` contains an alphanumeric character and is not a marker that the host added.
pub(super) fn is_content_line(line: &str) -> bool {
    let marker_prefixes = ["[exit code: ", "[stderr]", "[status: ", "[Command finished with ", "(no output)"];
    line.contains(char::is_alphanumeric) && !marker_prefixes.iter().any(|prefix| line.starts_with(prefix))
}

/// Returns the last content line of `output`, trimmed, or the empty string if there is none.
pub(crate) fn find_last_content_line(output: &str) -> &str {
    output.lines().rev().map(str::trim).find(|line| is_content_line(line)).unwrap_or("")
}
