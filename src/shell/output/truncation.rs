//! Truncates the output of a command to a byte budget by selecting its most relevant lines.

use std::iter::successors;
use std::ops::Range;

use super::lines::{MAX_LINE_BYTES, find_failure_lines, find_line_range, is_content_line};
use crate::text;

/// The number of trailing lines that are searched for the result line.
const MAX_RESULT_SEARCH_LINE_COUNT: usize = 12;
const MIN_RESULT_LINE_BYTES: usize = 24;
/// The number of trailing lines that are always retained if there is no result line.
const DEFAULT_TRAILING_LINE_COUNT: usize = 3;
/// The number of lines after each failure line that may be retained.
const MAX_CONTEXT_LINE_COUNT: usize = 4;
const MAX_LEADING_LINE_COUNT: usize = 12;
/// The bytes that each retained line costs in addition to its text.
const LINE_OVERHEAD_BYTES: usize = 4;

/// Returns `output` in about `max_bytes`. If it does not fit, the retained lines are, by priority: the trailing lines,
/// the failure lines, the lines after those, and the leading lines.
pub fn condense_output(output: &str, max_bytes: usize) -> String {
    let output = output.trim_end();
    if output.len() <= max_bytes {
        return output.to_owned();
    }
    let find_previous_line = |line: &Range<usize>| Some(find_line_range(output, line.start.checked_sub(1)?));
    let find_next_line = |line: &Range<usize>| (line.end < output.len()).then(|| find_line_range(output, line.end + 1));
    let iter_lines_reversed = || successors(Some(find_line_range(output, output.len())), find_previous_line);
    let mut selection = LineSelection { output, line_ranges: Vec::new(), used_bytes: 0 };

    // The result line (the last long content line) and the lines after it are retained regardless of the budget.
    let required_line_count = iter_lines_reversed()
        .take(MAX_RESULT_SEARCH_LINE_COUNT)
        .position(|line| line.len() >= MIN_RESULT_LINE_BYTES && is_content_line(&output[line]))
        .map_or(DEFAULT_TRAILING_LINE_COUNT, |index| index + 1);
    selection.add_lines(iter_lines_reversed().take(required_line_count), usize::MAX);
    selection.add_lines(iter_lines_reversed(), max_bytes * 2 / 5);

    let failure_lines = find_failure_lines(output);
    selection.add_lines(failure_lines.iter().take(1).cloned(), usize::MAX);
    selection.add_lines(failure_lines.iter().cloned(), max_bytes * 4 / 5);

    let final_budget = max_bytes * 9 / 10;
    let context_lines = failure_lines
        .iter()
        .flat_map(|line| successors(find_next_line(line), find_next_line).take(MAX_CONTEXT_LINE_COUNT));
    let leading_lines = successors(Some(find_line_range(output, 0)), find_next_line).take(MAX_LEADING_LINE_COUNT);
    selection.add_lines(context_lines, final_budget);
    selection.add_lines(leading_lines, final_budget);
    selection.add_lines(iter_lines_reversed(), final_budget);
    selection.render_text()
}

struct LineSelection<'a> {
    output: &'a str,
    /// The byte ranges in `output` of the retained lines, sorted by offset.
    line_ranges: Vec<Range<usize>>,
    used_bytes: usize,
}

impl LineSelection<'_> {
    /// Adds `lines` in order, and stops at the first that would make `used_bytes` exceed `byte_budget`.
    fn add_lines(&mut self, lines: impl Iterator<Item = Range<usize>>, byte_budget: usize) {
        for line in lines {
            if let Err(insertion_index) = self.line_ranges.binary_search_by_key(&line.start, |range| range.start) {
                let line_bytes = line.len().min(MAX_LINE_BYTES) + LINE_OVERHEAD_BYTES;
                if self.used_bytes + line_bytes > byte_budget {
                    return;
                }
                self.used_bytes += line_bytes;
                self.line_ranges.insert(insertion_index, line);
            }
        }
    }

    /// Returns the retained lines, with a marker that states the line count of each omitted range.
    fn render_text(&self) -> String {
        let mut rendered_lines = Vec::new();
        let mut next_offset = 0;
        for (index, line) in self.line_ranges.iter().enumerate() {
            if line.start > next_offset {
                let omitted_count =
                    memchr::memchr_iter(b'\n', &self.output.as_bytes()[next_offset..line.start]).count();
                rendered_lines.push(format!("[… {omitted_count} lines …]"));
            }
            // The last two lines have a higher limit, because a long final line is often the result itself.
            let max_bytes = if index + 2 >= self.line_ranges.len() { MAX_LINE_BYTES * 2 } else { MAX_LINE_BYTES };
            rendered_lines.push(text::truncate_middle(&self.output[line.clone()], max_bytes));
            next_offset = line.end + 1;
        }
        rendered_lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retains_failure_and_trailing_lines_and_marks_omitted_lines() {
        let filler = "step completed without incident\n".repeat(500);
        let condensed = condense_output(
            &format!("{filler}AssertionError: totals differ\n  expected 3\n{filler}[exit code: 1]"),
            600,
        );
        assert!(condensed.len() <= 600 && condensed.ends_with("[exit code: 1]"), "{condensed}");
        assert!(condensed.contains("lines …]\nAssertionError: totals differ\n  expected 3\n"), "{condensed}");
    }
}
