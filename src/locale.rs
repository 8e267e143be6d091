//! User-facing messages in English and Chinese, embedded from `locale/`.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "String")]
pub enum Lang {
    #[default]
    En,
    Zh,
}

impl From<String> for Lang {
    /// Parses `tag`, a language tag or a POSIX locale name. Every language other than Chinese maps to English.
    fn from(tag: String) -> Self {
        if tag.to_lowercase().starts_with("zh") { Self::Zh } else { Self::En }
    }
}

impl Lang {
    /// Returns the text for `key`, which has the form `section.name`; `name` may contain further dots. An unknown
    /// `key` panics in debug builds and returns `""` in release builds.
    pub fn get_text(self, key: &str) -> &'static str {
        let text = self.find_text(key);
        debug_assert!(text.is_some(), "locale {self:?} has no text for key {key:?}");
        text.unwrap_or("")
    }

    pub(crate) fn find_text(self, key: &str) -> Option<&'static str> {
        static EN: LazyLock<Value> = LazyLock::new(|| parse_catalog(Lang::En, include_str!("../locale/en.json")));
        static ZH: LazyLock<Value> = LazyLock::new(|| parse_catalog(Lang::Zh, include_str!("../locale/zh.json")));
        let catalog = match self {
            Self::En => &*EN,
            Self::Zh => &*ZH,
        };
        let (section, name) = key.split_once('.').unwrap_or((key, ""));
        catalog[section][name].as_str()
    }
}

fn parse_catalog(lang: Lang, json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("invalid JSON in the catalog of locale {lang:?}: {error}"))
}

/// The name and value of each placeholder in a template.
type TemplateArguments = Vec<(&'static str, String)>;

#[derive(Clone, Debug, PartialEq)]
struct Sentence {
    key: &'static str,
    arguments: TemplateArguments,
}

/// One or more sentences, stored as locale keys and arguments until [`LocalizedMessage::translate`] selects a language.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalizedMessage {
    sentences: Vec<Sentence>,
}

/// Creates a [`LocalizedMessage`]. `localized_message!("section.name", count = 3)` substitutes `3` for `{count}` in the
/// text for that key.
macro_rules! localized_message {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::locale::LocalizedMessage::new($key, vec![$((stringify!($name), $value.to_string())),*])
    };
}
pub(crate) use localized_message;

/// Creates a [`localized_message!`] and translates it into `$lang`.
macro_rules! translate {
    ($lang:expr, $($message:tt)+) => { $crate::locale::localized_message!($($message)+).translate($lang) };
}
pub(crate) use translate;

impl LocalizedMessage {
    pub(crate) fn new(key: &'static str, arguments: TemplateArguments) -> Self {
        Self { sentences: vec![Sentence { key, arguments }] }
    }

    /// Returns the locale key of the first sentence.
    pub(crate) fn key(&self) -> &'static str {
        self.sentences[0].key
    }

    pub(crate) fn append_message(mut self, message: LocalizedMessage) -> Self {
        self.sentences.extend(message.sentences);
        self
    }

    /// Appends a "did you mean" sentence if `suggestion`, the closest valid spelling, is `Some`.
    pub(crate) fn append_suggestion(self, suggestion: Option<&str>) -> Self {
        match suggestion {
            Some(name) => self.append_message(localized_message!("settings.didYouMean", name = name)),
            None => self,
        }
    }

    pub(crate) fn translate(&self, lang: Lang) -> String {
        let separator = if lang == Lang::En { " " } else { "" };
        let sentences =
            self.sentences.iter().map(|sentence| fill_template(lang.get_text(sentence.key), &sentence.arguments));
        sentences.collect::<Vec<_>>().join(separator)
    }
}

/// Replaces each `{name}` in `template` with its value in `arguments`. Substitution is single-pass, so braces inside a
/// value are not expanded. A placeholder that is not in `arguments` is left unchanged.
pub(crate) fn fill_template(template: &str, arguments: &[(&str, String)]) -> String {
    let mut segments = template.split('{');
    let mut output = segments.next().unwrap_or("").to_owned();
    for segment in segments {
        if let Some((placeholder, suffix)) = segment.split_once('}')
            && let Some((_, value)) = arguments.iter().find(|(name, _)| *name == placeholder)
        {
            output.extend([value, suffix]);
        } else {
            output.extend(["{", segment]);
        }
    }
    output
}
