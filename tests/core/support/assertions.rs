//! Substring assertions that print the searched text on failure.

/// Asserts that `text` contains every `substring`.
macro_rules! assert_contains {
    ($text:expr, $($substring:expr),+ $(,)?) => {{
        let text = $text.to_string();
        $(assert!(text.contains(&*$substring.to_string()), "expected substring {:?} in:\n{text}", $substring);)+
    }};
}

/// Asserts that `text` contains no `substring`.
macro_rules! assert_not_contains {
    ($text:expr, $($substring:expr),+ $(,)?) => {{
        let text = $text.to_string();
        $(assert!(!text.contains(&*$substring.to_string()), "unexpected substring {:?} in:\n{text}", $substring);)+
    }};
}

pub(crate) use {assert_contains, assert_not_contains};
