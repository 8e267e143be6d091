//! Elides the bodies of here-documents in a command line.

use crate::regexes::pattern;

/// Returns `command_line` with the body of each here-document that is written to a file replaced by its line count.
pub(crate) fn elide_written_heredocs(command_line: &str) -> String {
    elide_matching_heredocs(command_line, |line| pattern!(r"\bcat\b[^|;&]*>|\btee\b").is_match(line))
}

/// Returns `command_line` with the body of every here-document replaced by its line count, including a script that is
/// passed to an interpreter.
pub(crate) fn elide_all_heredocs(command_line: &str) -> String {
    elide_matching_heredocs(command_line, |_| true)
}

/// `should_elide` receives the line that contains the `<<` operator.
fn elide_matching_heredocs(command_line: &str, should_elide: impl Fn(&str) -> bool) -> String {
    let mut output_lines = Vec::new();
    let mut lines = command_line.lines();
    while let Some(line) = lines.next() {
        output_lines.push(line.to_owned());
        let Some(captures) = pattern!(r#"(?:^|[^<])<<-? *['"\\]?(\w+)"#).captures(line) else { continue };
        let delimiter = &captures[1];
        let body_lines: Vec<&str> = lines.by_ref().take_while(|line| line.trim() != delimiter).collect();
        if should_elide(line) {
            output_lines.push(format!("[{} lines]", body_lines.len()));
        } else {
            output_lines.extend(body_lines.into_iter().chain([delimiter]).map(String::from));
        }
    }
    output_lines.join("\n")
}
