//! The token usage of one or more requests.

use serde::{Deserialize, Serialize};

/// Token counts as reported by the host. `input` excludes the tokens that were read from or written to the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub output: f64,
}

impl Usage {
    pub(crate) fn count_prompt_tokens(&self) -> f64 {
        self.input + self.cache_read + self.cache_write
    }
}
