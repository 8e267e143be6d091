//! Lists the symbols that source code defines.

use crate::regexes::pattern;

/// Returns the distinct names that `source_code` defines, comma-separated in source order, in about `max_bytes`.
pub(crate) fn build_outline(source_code: &str, max_bytes: usize) -> String {
    let definition_pattern =
        pattern!(r"\b(?:def|class|fn|func|function|interface|struct|enum|trait|impl) [A-Za-z_]\w*[ ]?[(:<{]");
    let mut names = String::new();
    for definition in definition_pattern.find_iter(source_code) {
        let name = definition.as_str().split([' ', '(', ':', '<', '{']).nth(1).unwrap_or("");
        if names.len() + name.len() > max_bytes {
            return names + ", …";
        }
        if names.split(", ").any(|listed_name| listed_name == name) {
            continue;
        }
        if !names.is_empty() {
            names.push_str(", ");
        }
        names.push_str(name);
    }
    names
}
