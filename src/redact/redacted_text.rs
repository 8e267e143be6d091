//! The string type that prevents unredacted text from being included in requests.

use std::fmt::{self, Display};
use std::ops::Deref;

use serde::Serialize;

use crate::diff::{Diff, DiffContext};
use crate::text;
use crate::types::StepNumber;

/// Text that may be sent to a model: redactor output, a static string, or a composition of such text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
pub struct RedactedText(pub(super) String);

/// A type that [`format_redacted!`] accepts as an argument.
pub(crate) trait TrustedDisplay: Display {}
impl TrustedDisplay for RedactedText {}
impl TrustedDisplay for &RedactedText {}
impl TrustedDisplay for &'static str {}
impl TrustedDisplay for u32 {}
impl TrustedDisplay for u64 {}
impl TrustedDisplay for usize {}

impl TrustedDisplay for StepNumber {}

/// A parameter of [`RedactedText::transform_with`]: a number, or text that is already redacted.
pub(crate) trait TrustedParameter {}
impl TrustedParameter for usize {}
impl TrustedParameter for bool {}
impl TrustedParameter for &[(&'static str, RedactedText)] {}
impl<A: TrustedParameter, B: TrustedParameter> TrustedParameter for (A, B) {}

/// `format!` for [`RedactedText`]. It captures no variables, so every argument must implement [`TrustedDisplay`].
macro_rules! format_redacted {
    ($format:literal $(, $argument:expr)* $(,)?) => {
        $crate::redact::RedactedText::from_format_args(format_args!(concat!($format) $(, $crate::redact::RedactedText::as_trusted_display(&$argument))*))
    };
}
pub(crate) use format_redacted;

impl RedactedText {
    pub(crate) fn from_static(text: &'static str) -> Self {
        Self(text.to_owned())
    }

    #[doc(hidden)]
    pub(crate) fn from_format_args(arguments: fmt::Arguments) -> Self {
        Self(fmt::format(arguments))
    }

    #[doc(hidden)]
    pub(crate) fn as_trusted_display(value: &impl TrustedDisplay) -> &dyn Display {
        value
    }

    /// Returns `function` applied to this text. A function pointer captures nothing, so it cannot add unredacted text.
    pub(crate) fn transform(&self, function: fn(&str) -> String) -> Self {
        Self(function(&self.0))
    }

    /// Like [`Self::transform`], and also passes `parameter` to `function`.
    pub(crate) fn transform_with<P: TrustedParameter>(&self, parameter: P, function: fn(&str, P) -> String) -> Self {
        Self(function(&self.0, parameter))
    }

    /// Returns the diff from this text to `new`. `format_hunk_header` takes a hunk's first line number and its index.
    pub(crate) fn diff_with(
        &self,
        new: &RedactedText,
        context: DiffContext,
        format_hunk_header: fn(usize, usize) -> String,
    ) -> Self {
        Self(Diff::new(self, new).render_hunks(context, &format_hunk_header))
    }

    /// Returns a copy of `part`, which must be empty or a slice of this text.
    pub(crate) fn copy_slice(&self, part: &str) -> Self {
        let is_slice = part.is_empty() || self.0.as_bytes().as_ptr_range().contains(&part.as_ptr());
        assert!(is_slice, "part ({} bytes) is not a slice of this text", part.len());
        Self(part.to_owned())
    }

    /// Returns the start of this text within `max_bytes`, ending in `…` if it was truncated.
    pub(crate) fn truncate_end(&self, max_bytes: usize) -> Self {
        self.transform_with(max_bytes, text::truncate_end)
    }

    pub(crate) fn push(&mut self, suffix: &RedactedText) {
        self.0.push_str(suffix);
    }

    pub(crate) fn join<S: std::borrow::Borrow<RedactedText>>(
        parts: impl IntoIterator<Item = S>,
        separator: &'static str,
    ) -> Self {
        let mut output = String::new();
        for (index, part) in parts.into_iter().enumerate() {
            output.push_str(if index == 0 { "" } else { separator });
            output.push_str(part.borrow());
        }
        Self(output)
    }

    /// Trims trailing whitespace, then removes the middle of this text if it exceeds `max_bytes`.
    pub(crate) fn truncate_middle(&self, max_bytes: usize) -> Self {
        Self(text::truncate_middle(self.trim_end(), max_bytes))
    }
}

impl Deref for RedactedText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Display for RedactedText {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
