//! Computes a line diff of two texts and renders it with a configurable amount of context.

use std::ops::Range;

use imara_diff::{Algorithm, InternedInput};

use crate::regexes::pattern;

/// Maximum number of lines searched before and after a hunk for the boundaries of its enclosing function.
const MAX_SEARCH_LINE_COUNT: usize = 80;
/// Context lines for a hunk that has no enclosing function within `MAX_SEARCH_LINE_COUNT`.
const FALLBACK_CONTEXT_LINE_COUNT: usize = 8;
/// Minimum context lines for a hunk that has an enclosing function.
const MIN_CONTEXT_LINE_COUNT: usize = 2;

/// The unchanged lines rendered around each hunk.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DiffContext {
    /// This number of lines on each side.
    Lines(usize),
    /// The enclosing function.
    Function,
}

/// One contiguous change: the line indices removed from the old text and the line indices added to the new text.
struct Hunk {
    removed: Range<usize>,
    added: Range<usize>,
}

/// Consecutive hunks that are rendered under one heading because their context ranges overlap or are at most one line
/// apart.
struct HunkGroup {
    /// Line indices in the new text, including context.
    line_range: Range<usize>,
    hunk_range: Range<usize>,
}

pub(crate) struct Diff<'a> {
    old_lines: Vec<&'a str>,
    new_lines: Vec<&'a str>,
    hunks: Vec<Hunk>,
}

/// Returns the indentation of `line` in bytes, or `None` if `line` is blank.
fn measure_indent(line: &str) -> Option<usize> {
    line.find(|character: char| !character.is_whitespace())
}

/// Returns whether the indentation of `line` is unrelated to its nesting depth: `line` continues a function signature,
/// or is a `#` line, which can start in column 0 at any depth.
fn is_indent_ignored(line: &str) -> bool {
    line.trim_start().starts_with([')', '{', '#']) || line.trim() == "where"
}

fn is_function_header(line: &str) -> bool {
    let header_regex =
        pattern!(r"^\s*(?:[\w()]+ )*(?:defp?|fn|func|function|fun|sub)\b|=> *[({]\s*$|^[^=(]*\w\([^;]*[{),(]\s*$");
    let statement_regex =
        pattern!(r"^[\s}]*(?:if|else|elif|for|foreach|while|switch|catch|with|match|return|await|using)\b");
    header_regex.is_match(line) && !statement_regex.is_match(line)
}

/// Returns the index range in `lines` of the innermost function that contains `changed_range`, inferred from
/// indentation. `change_indent` is the minimum indentation of the changed lines.
fn find_enclosing_function(lines: &[&str], changed_range: &Range<usize>, change_indent: usize) -> Option<Range<usize>> {
    let search_range =
        changed_range.start.saturating_sub(MAX_SEARCH_LINE_COUNT)..lines.len().min(changed_range.start + 1);
    let mut scope_indent = change_indent + 1;
    let start = search_range.rev().find(|&index| {
        let line = lines[index];
        let Some(indent) = measure_indent(line) else { return false };
        // The first changed line can itself be the function header.
        let indent_limit = if index == changed_range.start { change_indent + 1 } else { change_indent };
        if is_indent_ignored(line) || indent >= scope_indent.min(indent_limit) {
            return false;
        }
        scope_indent = indent;
        is_function_header(line)
            && lines
                .get(index + 1)
                .is_some_and(|next_line| measure_indent(next_line) > Some(indent) || is_indent_ignored(next_line))
    })?;
    let is_outside_body =
        |line: &str| measure_indent(line).is_some_and(|indent| indent <= scope_indent) && !is_indent_ignored(line);
    let search_start = changed_range.end.max(start + 1);
    let end = (search_start..search_start + MAX_SEARCH_LINE_COUNT)
        .find(|&index| lines.get(index).is_none_or(|line| is_outside_body(line)))?;
    let has_closing_line =
        lines.get(end).is_some_and(|line| line.trim_start().starts_with('}') || line.trim() == "end");
    Some(start..end + usize::from(has_closing_line))
}

impl<'a> Diff<'a> {
    pub(crate) fn new(old_text: &'a str, new_text: &'a str) -> Self {
        let old_lines: Vec<_> = old_text.lines().collect();
        let new_lines: Vec<_> = new_text.lines().collect();
        let mut input = InternedInput::default();
        input.update_before(old_lines.iter().copied());
        input.update_after(new_lines.iter().copied());
        let mut diff = imara_diff::Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        let to_index_range = |range: Range<u32>| range.start as usize..range.end as usize;
        let hunks = diff
            .hunks()
            .map(|hunk| Hunk { removed: to_index_range(hunk.before), added: to_index_range(hunk.after) })
            .collect();
        Self { old_lines, new_lines, hunks }
    }

    pub(crate) fn iter_added_lines(&self) -> impl Iterator<Item = &'a str> {
        self.hunks.iter().flat_map(|hunk| self.new_lines[hunk.added.clone()].iter().copied())
    }

    pub(crate) fn iter_removed_lines(&self) -> impl Iterator<Item = &'a str> {
        self.hunks.iter().flat_map(|hunk| self.old_lines[hunk.removed.clone()].iter().copied())
    }

    /// Returns the index range in `new_lines` that covers `hunk` and its `context`.
    fn compute_context_range(&self, hunk: &Hunk, context: DiffContext) -> Range<usize> {
        let expand_range = |line_count: usize| {
            hunk.added.start.saturating_sub(line_count)..self.new_lines.len().min(hunk.added.end + line_count)
        };
        match context {
            DiffContext::Lines(line_count) => expand_range(line_count),
            DiffContext::Function => {
                let changed_lines =
                    self.old_lines[hunk.removed.clone()].iter().chain(&self.new_lines[hunk.added.clone()]);
                let change_indent = changed_lines.filter_map(|line| measure_indent(line)).min();
                match change_indent.and_then(|indent| find_enclosing_function(&self.new_lines, &hunk.added, indent)) {
                    Some(function_range) => merge_ranges(&function_range, &expand_range(MIN_CONTEXT_LINE_COUNT)),
                    None => expand_range(FALLBACK_CONTEXT_LINE_COUNT),
                }
            }
        }
    }

    fn group_hunks(&self, context: DiffContext) -> Vec<HunkGroup> {
        let mut groups: Vec<HunkGroup> = Vec::new();
        for (index, hunk) in self.hunks.iter().enumerate() {
            let mut line_range = self.compute_context_range(hunk, context);
            let mut hunk_range = index..index + 1;
            while let Some(previous) = groups.pop_if(|previous| line_range.start <= previous.line_range.end + 1) {
                line_range = merge_ranges(&previous.line_range, &line_range);
                hunk_range.start = previous.hunk_range.start;
            }
            groups.push(HunkGroup { line_range, hunk_range });
        }
        groups
    }

    /// Renders the hunks and their `context`, with each line prefixed by `-`, `+` or a space. For each hunk group,
    /// `format_heading` receives the group's first line number in the new text (1-based) and the group's index.
    pub(crate) fn render_hunks(&self, context: DiffContext, format_heading: &dyn Fn(usize, usize) -> String) -> String {
        let mut output = String::new();
        for (index, HunkGroup { line_range, hunk_range }) in self.group_hunks(context).into_iter().enumerate() {
            output.push_str(&format_heading(line_range.start + 1, index));
            let mut append_lines =
                |prefix: &str, lines: &[&str]| output.extend(lines.iter().flat_map(|&line| [prefix, line, "\n"]));
            let mut line_index = line_range.start;
            for Hunk { removed, added } in &self.hunks[hunk_range] {
                append_lines(" ", &self.new_lines[line_index..added.start]);
                append_lines("-", &self.old_lines[removed.clone()]);
                append_lines("+", &self.new_lines[added.clone()]);
                line_index = added.end;
            }
            append_lines(" ", &self.new_lines[line_index..line_range.end.clamp(line_index, self.new_lines.len())]);
        }
        output
    }
}

/// Returns the smallest range that contains both `left` and `right`.
fn merge_ranges(left: &Range<usize>, right: &Range<usize>) -> Range<usize> {
    left.start.min(right.start)..left.end.max(right.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn function_context_covers_only_the_enclosing_function() {
        let build_padding = |indent: &str| format!("{indent}step();\n").repeat(20);
        for (header, indent, footer) in [
            ("def total(\n    items,\n) -> int:\n", "    ", ""),
            ("  async total(items) {\n    if (items) {\n", "      ", "    }\n  }\n"),
            ("static int total(int items)\n{\n", "\t", "}\n"),
            ("fn total<T>(items: T)\nwhere\n    T: Sum,\n{\n", "    ", "}\n"),
            ("int total(void) {\n#ifdef FAST\n", "    ", "#endif\n}\n"),
            ("const total = items => {\n", "  ", "}\n"),
            ("    pub(crate) fn total(&self) -> u32 {\n", "        ", "    }\n"),
        ] {
            let build_source = |line: &str| {
                let body = format!("{0}{indent}{line}\n{0}{indent}last();\n", build_padding(indent));
                format!("before\n\n\n\n{header}{body}{footer}\n\n\nafter\n")
            };
            let old_text = build_source("x = 1;");
            let new_text = build_source("x = 2;");
            let rendered =
                Diff::new(&old_text, &new_text).render_hunks(DiffContext::Function, &|line, _| format!("@{line}\n"));
            let expected_suffix =
                format!("last();\n{}", footer.lines().map(|line| format!(" {line}\n")).collect::<String>());
            assert!(
                rendered.starts_with("@5\n") && rendered.trim_end().ends_with(expected_suffix.trim_end()),
                "{rendered}"
            );
        }
    }
}
