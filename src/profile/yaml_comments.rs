//! Restores the comments that an edit removed together with a value.

use yaml_edit::{SyntaxKind, lex};

use super::yaml_parse::parse_yaml;

/// A line that ends in a comment. `code` is empty if the line contains only the comment.
struct CommentedLine<'a> {
    code: &'a str,
    comment: &'a str,
}

fn find_commented_lines(text: &str) -> Vec<CommentedLine<'_>> {
    let comment_tokens = lex(text).into_iter().filter(|(kind, _)| *kind == SyntaxKind::COMMENT);
    let to_commented_line = |(_, comment): (_, &str)| {
        let offset = comment.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
        let code = text.get(..offset)?.rsplit('\n').next()?.trim();
        Some(CommentedLine { code, comment: text.get(offset..offset + comment.len())?.trim_end() })
    };
    comment_tokens.filter_map(to_commented_line).collect()
}

/// Returns the commented lines of `old_text` whose comments are missing from `new_text`.
fn find_removed_comments<'a>(old_text: &'a str, new_text: &str) -> Vec<CommentedLine<'a>> {
    let mut removed_lines = find_commented_lines(old_text);
    for retained in find_commented_lines(new_text) {
        let match_index = removed_lines
            .iter()
            .position(|line| line.comment == retained.comment && line.code == retained.code)
            .or_else(|| removed_lines.iter().position(|line| line.comment == retained.comment));
        if let Some(index) = match_index {
            removed_lines.remove(index);
        }
    }
    removed_lines
}

/// Returns `new_text` with the comments of `old_text` that it lacks.
///
/// The comment of a sequence item that only moved is appended to the item's new line. The others are inserted at the
/// first line where the texts differ, each preceded by its original code, commented out.
pub(super) fn restore_comments(old_text: &str, new_text: &str) -> String {
    let newline = if old_text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = new_text.split(newline).map(String::from).collect();
    let first_diff_index = old_text.split(newline).zip(&lines).take_while(|(old, new)| old == new).count();
    let indent =
        old_text.split(newline).nth(first_diff_index).map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let mut orphaned_comments = Vec::new();
    for CommentedLine { code, comment } in find_removed_comments(old_text, new_text) {
        let is_moved_item = |line: &&mut String| {
            code.starts_with("- ")
                && !line.contains('#')
                && parse_yaml(line).is_ok_and(|value| Ok(value) == parse_yaml(code))
        };
        match lines[first_diff_index..].iter_mut().find(is_moved_item) {
            Some(line) => *line += &format!(" {comment}"),
            None if code.is_empty() => orphaned_comments.push(format!("{indent}{comment}")),
            None => orphaned_comments.push(format!("{indent}# {code} {comment}")),
        }
    }
    lines.splice(first_diff_index..first_diff_index, orphaned_comments);
    lines.join(newline)
}
