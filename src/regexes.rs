//! Compiles built-in and external regular expressions so that they match correctly in text that mixes Chinese and code.

use regex::{Regex, RegexBuilder};

/// Limit on the compiled size of an external pattern, so that a very large one cannot block the host.
const MAX_COMPILED_BYTES: usize = 4 << 20;
/// With the Unicode `\b`, `\bword\b` does not match in `的word`.
const ASCII_BOUNDARIES: [(char, &str); 2] = [('b', r"(?-u:\b)"), ('B', r"(?-u:\B)")];
const ASCII_CLASSES: [(char, &str); 3] = [('d', "[0-9]"), ('s', "[[:space:]]"), ('w', "[[:word:]]")];

/// Returns a `&'static Regex` for the concatenated `$source` literals, compiled by [`compile_builtin_regex`] on first
/// use.
macro_rules! pattern {
    ($($source:literal)+) => {{
        static COMPILED: std::sync::LazyLock<::regex::Regex> =
            std::sync::LazyLock::new(|| $crate::regexes::compile_builtin_regex(concat!($($source),+)));
        &*COMPILED
    }};
}
pub(crate) use pattern;

/// Compiles `source` with ASCII-only `\b`, `\d`, `\s` and `\w`. Panics if `source` is invalid.
pub(crate) fn compile_builtin_regex(source: &str) -> Regex {
    Regex::new(&replace_escapes(&replace_escapes(source, &ASCII_CLASSES), &ASCII_BOUNDARIES))
        .unwrap_or_else(|error| panic!("invalid built-in regex source {source:?}: {error}"))
}

/// Compiles a `source` supplied by the user or the advisor, in multi-line mode: `^` and `$` match at every line.
/// The error message is a single line.
pub(crate) fn compile_external_regex(source: &str) -> Result<Regex, String> {
    RegexBuilder::new(&replace_escapes(source, &ASCII_BOUNDARIES))
        .multi_line(true)
        .size_limit(MAX_COMPILED_BYTES)
        .build()
        .map_err(|error| error.to_string().lines().last().unwrap_or("").trim_end_matches('.').replace("error: ", ""))
}

/// Replaces each escape `\letter` in `source` that has a `(letter, replacement)` entry in `replacements`.
fn replace_escapes(source: &str, replacements: &[(char, &str)]) -> String {
    let mut output = String::new();
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        let escaped_character = if character == '\\' { characters.next() } else { None };
        match replacements.iter().find(|(letter, _)| Some(*letter) == escaped_character) {
            Some((_, replacement)) => output.push_str(replacement),
            None => {
                output.push(character);
                output.extend(escaped_character);
            }
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn external_regex_uses_unicode_classes_and_ascii_boundaries() {
        for (source, text, expected) in [
            (r"\bid-\d+\b", "的id-12，grid-3", "的#，grid-3"),
            (r"^\w+$", "一行\ntwo words\nthree", "#\ntwo words\n#"),
            (r"\\b", r"a\b", "a#"),
            (r"\p{Han}+", "a张三b", "a#b"),
        ] {
            assert_eq!(compile_external_regex(source).unwrap().replace_all(text, "#"), expected, "{source}");
        }
    }
}
