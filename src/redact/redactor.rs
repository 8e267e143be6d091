//! The redactor that all text sent to the advisor passes through, before any truncation.

use std::cell::RefCell;
use std::ops::Range;

use regex::Regex;

use super::known_secrets::KnownSecrets;
use super::labeled_values::is_password_like;
use super::lexical::is_random;
use super::redacted_text::RedactedText;
use super::scanner::find_secrets;
use super::secret_file_values::{Assignment, find_sensitive_values, is_secret_value, parse_assignment};
use super::secret_match::{PLACEHOLDER_PREFIX, SecretMatch};
use super::text_context::TextContext;
use crate::regexes::{self, pattern};
use crate::text;

/// The maximum number of key names that are reported for one secret file.
const MAX_KEY_NAME_COUNT: usize = 40;

/// The redactor of one session.
pub struct Redactor {
    use_built_in_detectors: bool,
    extra_patterns: Vec<Regex>,
    /// Prevents a placeholder's hash from confirming a guessed value, and sessions from sharing placeholders.
    salt: String,
    known_secrets: RefCell<KnownSecrets>,
}

impl Redactor {
    /// Creates a redactor. An element of `patterns` that does not compile is ignored.
    pub(crate) fn new(use_built_in_detectors: bool, patterns: &[String], salt: &str) -> Self {
        // Leading or trailing whitespace is a typo: the pattern would miss every secret that has none around it.
        let compile_pattern = |source: &String| {
            regexes::compile_external_regex(source.trim()).or_else(|_| regexes::compile_external_regex(source)).ok()
        };
        let extra_patterns = patterns.iter().filter_map(compile_pattern).collect();
        Self { use_built_in_detectors, extra_patterns, salt: salt.to_owned(), known_secrets: RefCell::default() }
    }

    /// Redacts `text` in the context `TextContext::Unknown`.
    pub fn redact(&self, text: impl Into<String>) -> RedactedText {
        self.redact_with_context(TextContext::Unknown, text)
    }

    /// Replaces each secret in `text` with a placeholder, and adds the values of global matches to `known_secrets`.
    pub fn redact_with_context(&self, context: TextContext, text: impl Into<String>) -> RedactedText {
        let text = text::normalize_terminal_text(text.into());
        let mut matches = Vec::new();
        if self.use_built_in_detectors {
            find_secrets(&text, context, &mut matches);
        } else if context == TextContext::Sensitive {
            find_sensitive_values(&text, &mut matches);
        }
        for pattern in &self.extra_patterns {
            let ranges = pattern.find_iter(&text).map(|regex_match| regex_match.range());
            matches.extend(ranges.map(|range| SecretMatch::new_global(range, "custom")));
        }
        for secret in matches.iter().filter(|secret| secret.is_global) {
            let value = &text[secret.range.clone()];
            if !value.contains(PLACEHOLDER_PREFIX) {
                self.known_secrets.borrow_mut().insert(value, secret.kind);
            }
        }
        self.replace_matches(text, matches)
    }

    /// Redacts `text`, the output of a command that prints a secret variable. A token that is alone on its line or is
    /// password-like is treated as the value of the variable.
    pub(crate) fn redact_secret_output(&self, context: TextContext, text: String) -> RedactedText {
        let context = if context == TextContext::Sensitive { context } else { TextContext::Settings };
        let text = self.redact_with_context(context, text).0;
        let is_secret = |token: &regex::Match| {
            let is_alone_on_line =
                (token.start() == 0 || text[..token.start()].ends_with('\n')) && !text[token.end()..].starts_with(' ');
            self.use_built_in_detectors
                && !pattern!(r"^\[stderr|\[REDACTED").is_match(token.as_str())
                && (is_alone_on_line || is_password_like(token.as_str()))
        };
        let tokens = pattern!(r"\S{4,}").find_iter(&text).filter(is_secret);
        let matches = tokens.map(|token| SecretMatch::new_local(token.range(), "secret")).collect();
        self.replace_matches(text, matches)
    }

    /// Replaces the secrets in `text` that were detected after `text` was first redacted.
    pub(crate) fn redact_known_secrets(&self, text: RedactedText) -> RedactedText {
        self.replace_matches(text.0, Vec::new())
    }

    /// Adds the secret values in `text`, the content of a `.env` or key file, to `known_secrets`. Returns the
    /// comma-separated key names, which are the only part of such a file that may be sent.
    pub(crate) fn scan_secret_file(&self, text: &str) -> RedactedText {
        let text = text::normalize_terminal_text(text.to_owned());
        self.redact_with_context(TextContext::Settings, &text);
        let mut key_names = Vec::new();
        for line in text.lines() {
            if let Some(Assignment { name, value_range }) = parse_assignment(line) {
                let value = &line[value_range];
                if is_secret_value(name, value) {
                    self.known_secrets.borrow_mut().insert(value, "env-value");
                }
                if key_names.len() < MAX_KEY_NAME_COUNT
                    && !key_names.contains(&name)
                    && !(name.len() > 20 && is_random(name, 20))
                {
                    key_names.push(name);
                }
            } else if let Some((connection_fields, password)) = line.rsplit_once(':')
                && !connection_fields.contains(' ')
                && connection_fields.matches(':').count() == 3
            {
                // A `.pgpass` line: `host:port:database:user:password`.
                self.known_secrets.borrow_mut().insert(password.trim(), "password");
            } else if let Some(token) = line.split_whitespace().last()
                && is_random(token, 16)
                && !token.contains(['<', '>'])
            {
                self.known_secrets.borrow_mut().insert(token, "private-key");
            }
        }
        self.redact(key_names.join(", "))
    }

    /// Replaces `matches` and all known secrets in `text` with placeholders. Merges overlapping and adjacent ranges.
    fn replace_matches(&self, text: String, mut matches: Vec<SecretMatch>) -> RedactedText {
        self.known_secrets.borrow().find_occurrences(&text, &mut matches);
        matches.retain(|secret| !secret.range.is_empty());
        if matches.is_empty() {
            return RedactedText(text);
        }
        matches.sort_by_key(|secret| secret.range.start);
        let mut existing_placeholders = pattern!(r"\[REDACTED:[a-z-]+:[0-9a-f]{6}\]")
            .find_iter(&text)
            .map(|placeholder| placeholder.range())
            .peekable();
        let mut output = String::with_capacity(text.len());
        let mut copied_end = 0;
        let mut matches = matches.into_iter().peekable();
        while let Some(SecretMatch { range: Range { start, mut end }, kind, .. }) = matches.next() {
            while let Some(next) = matches.next_if(|next| next.range.start <= end) {
                end = end.max(next.range.end);
            }
            while existing_placeholders.next_if(|placeholder| placeholder.end <= start).is_some() {}
            // A match within an existing placeholder is that placeholder, detected again.
            if existing_placeholders
                .peek()
                .is_some_and(|placeholder| placeholder.start <= start && end <= placeholder.end)
            {
                continue;
            }
            let value = &text[start..end];
            let kind = self.known_secrets.borrow().get_kind(value).unwrap_or(kind);
            let value_hash = text::compute_stable_hash(&[&self.salt, value]) & 0xff_ffff;
            output.push_str(&text[copied_end..start]);
            output.push_str(PLACEHOLDER_PREFIX);
            output.push_str(&format!("{kind}:{value_hash:06x}]"));
            copied_end = end;
        }
        RedactedText(output + &text[copied_end..])
    }
}
