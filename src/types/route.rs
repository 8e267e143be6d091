//! A route: a provider, one of its models, and an optional reasoning effort.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "generate", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Route {
    #[cfg_attr(feature = "generate", schemars(length(min = 1)))]
    pub provider: String,
    #[cfg_attr(feature = "generate", schemars(length(min = 1)))]
    pub model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
}

/// The reasoning effort levels, in ascending order.
const EFFORT_LEVELS: [&str; 7] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

/// Returns the index of `effort` in [`EFFORT_LEVELS`], ignoring ASCII case.
pub(crate) fn get_effort_rank(effort: &str) -> Option<usize> {
    EFFORT_LEVELS.iter().position(|level| level.eq_ignore_ascii_case(effort))
}

/// Returns the effort in `supported` that is nearest to `requested`, which defaults to `high`. Returns `off` only if it
/// was requested. A tie resolves to the effort nearer to `high`, then to the lower effort.
pub(crate) fn find_nearest_effort<'a>(requested: Option<&str>, supported: &'a [String]) -> Option<&'a String> {
    const OFF_RANK: usize = 0;
    const HIGH_RANK: usize = 4;
    if let Some(exact_match) = supported.iter().find(|effort| Some(effort.as_str()) == requested) {
        return Some(exact_match);
    }
    let target_rank = requested.and_then(get_effort_rank).unwrap_or(HIGH_RANK);
    supported
        .iter()
        .filter_map(|effort| Some((get_effort_rank(effort)?, effort)))
        .filter(|(rank, _)| *rank != OFF_RANK || target_rank == OFF_RANK)
        .min_by_key(|(rank, _)| (rank.abs_diff(target_rank), rank.abs_diff(HIGH_RANK), *rank))
        .map(|(_, effort)| effort)
}

impl Route {
    /// Parses `text` as `provider/model[@effort]`. The model ID may contain `/` and `@`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (name, effort) = split_effort(text);
        let (provider, model) = name.split_once('/')?;
        if provider.is_empty() || model.is_empty() || text.contains(char::is_whitespace) {
            return None;
        }
        Some(Self { provider: provider.into(), model: model.into(), effort: effort.map(str::to_lowercase) })
    }
}

pub(crate) fn split_effort(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once('@') {
        Some((name, effort)) if get_effort_rank(effort).is_some() => (name, Some(effort)),
        _ => (text, None),
    }
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.provider, self.model)
    }
}
