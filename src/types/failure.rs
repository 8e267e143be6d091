//! The error codes of reviews that return no verdict, and their localized messages.

use std::fmt;

use serde::de::IntoDeserializer;
use serde::de::value::Error;
use serde::{Deserialize, Serialize};

use crate::locale::{Lang, fill_template, translate};
use crate::text::to_serialized_name;

const MAX_CODE_LENGTH: usize = 40;

/// The error codes that the plugin defines. Each has a message under `failure` in `locale/`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PluginErrorCode {
    Off,
    Disabled,
    ModelExcluded,
    Subagent,
    #[serde(rename = "BAD_SETTINGS")]
    InvalidSettings,
    Conflict,
    HostIncompatible,
    NoRoute,
    NoPrice,
    Budget,
    Paused,
    Cancelled,
    #[serde(rename = "DISPLACED")]
    Preempted,
    #[serde(rename = "CUT_OFF")]
    ReplyTruncated,
    NoVerdict,
}

/// The error codes of the host and its providers. `Other` contains any code that the plugin does not distinguish.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum HostErrorCode {
    Timeout,
    Auth,
    Quota,
    RateLimit,
    Server,
    Transport,
    StreamClosed,
    NoAdapter,
    UnknownModel,
    UnsupportedReasoningEffort,
    ContextWindowExceeded,
    EmptyResponse,
    MalformedResponse,
    InvalidRequest,
    ContentRefused,
    InvalidToolArguments,
    /// Assigned by the plugin, for HTTP status 404.
    NotFound,
    /// Assigned by the plugin, for a request that exceeds a size limit or a per-minute token limit by itself.
    RequestTooLarge,
    FsNotFound,
    FsNotText,
    FsNotRegularFile,
    FsTooLarge,
    #[serde(untagged)]
    Other(String),
}

/// Serialized and displayed as the name of the inner code, without a tag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum FailureCode {
    Plugin(PluginErrorCode),
    Host(HostErrorCode),
}

impl From<PluginErrorCode> for FailureCode {
    fn from(code: PluginErrorCode) -> Self {
        Self::Plugin(code)
    }
}

impl From<HostErrorCode> for FailureCode {
    /// Sanitizes `code`, which may be arbitrary provider text, into an identifier that cannot collide with a
    /// `PluginErrorCode`.
    fn from(code: HostErrorCode) -> Self {
        let HostErrorCode::Other(name) = code else { return Self::Host(code) };
        let name: String = name
            .chars()
            .filter(|character| character.is_ascii_alphanumeric() || *character == '_')
            .take(MAX_CODE_LENGTH)
            .collect();
        let plugin_code: Result<PluginErrorCode, Error> =
            PluginErrorCode::deserialize(name.as_str().into_deserializer());
        Self::Host(HostErrorCode::Other(match plugin_code {
            Ok(_) => format!("PROVIDER_{name}"),
            Err(_) if name.is_empty() => "UNKNOWN".into(),
            Err(_) => name,
        }))
    }
}

impl fmt::Display for FailureCode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&to_serialized_name(self))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub code: FailureCode,
    /// The route and the provider's error message, or the setting that caused the failure. Redacted.
    #[serde(default)]
    pub detail: String,
}

impl From<PluginErrorCode> for Failure {
    fn from(code: PluginErrorCode) -> Self {
        Self::new(code, "")
    }
}

impl Failure {
    pub(crate) fn new(code: impl Into<FailureCode>, detail: impl ToString) -> Self {
        Self { code: code.into(), detail: detail.to_string() }
    }

    pub(crate) fn has_code(&self, code: PluginErrorCode) -> bool {
        self.code == FailureCode::Plugin(code)
    }

    /// Whether the plugin aborted or refused the review. Such a failure does not indicate a provider error.
    pub(crate) fn is_plugin_initiated(&self) -> bool {
        matches!(self.code, FailureCode::Plugin(code) if !matches!(code, PluginErrorCode::ReplyTruncated | PluginErrorCode::NoVerdict))
    }

    /// Returns the localized cause and remedy, including `detail`.
    pub(crate) fn format_explanation(&self, lang: Lang) -> String {
        let template =
            lang.find_text(&format!("failure.{}", self.code)).unwrap_or_else(|| lang.get_text("failure.other"));
        let detail = if self.detail.is_empty() { String::new() } else { format!(" [{}]", self.detail) };
        fill_template(template, &[("detail", detail)])
    }

    pub(crate) fn format_user_message(&self, lang: Lang) -> String {
        translate!(lang, "ui.because", why = self.format_explanation(lang), code = self.code)
    }

    /// Formats the message for the working model and the host's log.
    pub(crate) fn format_model_message(&self, lang: Lang) -> String {
        format!("Advisor unavailable ({}): {}", self.code, self.format_explanation(lang))
    }
}
