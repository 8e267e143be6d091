//! Parses the input and the result of the host's `apply_patch` tool.

use crate::regexes::pattern;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OperationKind {
    Add,
    Update,
    Delete,
}

/// The section of a patch that applies to one file. No field is redacted.
#[derive(Debug, PartialEq)]
pub(super) struct Operation<'a> {
    pub(super) kind: OperationKind,
    pub(super) path: &'a str,
    pub(super) destination: Option<&'a str>,
    /// The context and removed lines of all hunks.
    pub(super) old_text: String,
    /// The context and added lines of all hunks.
    pub(super) new_text: String,
}

const HEADERS: [(&str, OperationKind); 3] = [
    ("*** Add File: ", OperationKind::Add),
    ("*** Update File: ", OperationKind::Update),
    ("*** Delete File: ", OperationKind::Delete),
];

/// Returns the operations of `input`. A line that the format does not allow ends the current operation, so the lines
/// under a malformed or truncated header are never attributed to the preceding file.
pub(super) fn parse_patch(input: &str) -> Vec<Operation<'_>> {
    let mut operations: Vec<Operation> = Vec::new();
    let mut is_in_operation = false;
    for line in input.lines() {
        let current_operation = if is_in_operation { operations.last_mut() } else { None };
        // Within an update, an indented header is a context line.
        let is_update = current_operation.as_ref().is_some_and(|operation| operation.kind == OperationKind::Update);
        let header = if is_update { line.trim_end() } else { line.trim() };
        if let Some((kind, path)) =
            HEADERS.iter().find_map(|(prefix, kind)| Some((*kind, header.strip_prefix(prefix)?)))
        {
            operations.push(Operation {
                kind,
                path,
                destination: None,
                old_text: String::new(),
                new_text: String::new(),
            });
            is_in_operation = true;
        } else if let Some(operation) = current_operation {
            is_in_operation = operation.add_line(line);
        }
    }
    operations
}

impl<'a> Operation<'a> {
    /// Adds `line` to this operation, and returns whether it belongs to it.
    fn add_line(&mut self, line: &'a str) -> bool {
        if let Some(destination) = line.strip_prefix("*** Move to: ") {
            self.destination = Some(destination.trim_end());
            return true;
        }
        let (prefix, text) = line.split_at_checked(1).unwrap_or((if line.is_empty() { " " } else { "?" }, ""));
        match prefix {
            "+" => self.new_text.extend([text, "\n"]),
            "-" => self.old_text.extend([text, "\n"]),
            " " if !text.trim_start().starts_with("*** ") => {
                self.old_text.extend([text, "\n"]);
                self.new_text.extend([text, "\n"]);
            }
            _ => return line.starts_with("@@") || line.trim_end() == "*** End of File",
        }
        true
    }
}

/// Returns whether the tool's `output` reports a failure partway through the patch. The host does not flag that as an
/// error, and does not roll back the applied operations.
pub(super) fn is_partially_applied(output: &str) -> bool {
    output.starts_with("Patch stopped after")
}

/// Returns the absolute path of each file that `output` lists as added, modified or deleted.
pub(super) fn list_applied_paths(output: &str) -> impl Iterator<Item = &str> {
    let applied_section =
        output.lines().take_while(|line| !["Failed:", "Outcome unknown:", "Not executed:"].contains(line));
    applied_section.filter(|line| pattern!(r"^[AMD] \S").is_match(line)).map(|line| &line[2..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_every_operation_inside_a_heredoc_with_crlf() {
        let input = "<<'EOF'\n*** Begin Patch\n  *** Add File: a b.txt\n+one\n*** Update File: c\n*** Move to: d\n\
            @@ fn main\n keep\n-old\n+新\n\n*** End of File\n*** Delete File: e\n*** End Patch\nEOF";
        let input = input.replace('\n', "\r\n");
        let operations = parse_patch(&input);
        let fields: Vec<_> = operations
            .iter()
            .map(|operation| {
                (operation.kind, operation.path, operation.destination, &*operation.old_text, &*operation.new_text)
            })
            .collect();
        assert_eq!(
            fields,
            [
                (OperationKind::Add, "a b.txt", None, "", "one\n"),
                (OperationKind::Update, "c", Some("d"), "keep\nold\n\n", "keep\n新\n\n"),
                (OperationKind::Delete, "e", None, "", ""),
            ]
        );
    }

    #[test]
    fn ignores_lines_after_a_malformed_or_truncated_header() {
        for invalid_header in
            ["*** Edit File: .env", " *** Update File: .env", "[… 90000 characters cut …]", "--- .env\ndiff"]
        {
            let input = format!("*** Update File: a\n+mine\n{invalid_header}\n+KEY=value");
            assert_eq!(parse_patch(&input)[0].new_text, "mine\n", "invalid_header: {invalid_header}");
        }
    }
}
