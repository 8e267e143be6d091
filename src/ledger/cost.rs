//! Token usage and cost. A cost that cannot be computed is counted as unknown, never as zero.

use serde::{Deserialize, Serialize};

use crate::config::Price;
use crate::types::{Route, Usage};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "generate", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct UsageCost {
    #[serde(rename = "requests")]
    pub request_count: u32,
    pub usage: Usage,
    /// The total cost of the requests whose cost is known.
    pub cost: f64,
    /// The number of requests that reported no usage or had no price.
    #[serde(rename = "unknown")]
    pub unknown_cost_count: u32,
}

/// The token usage of one route that has no configured price yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnpricedUsage {
    pub(super) route: String,
    pub(super) usage: Usage,
    /// The number of requests whose cost becomes known once `route` has a price.
    #[serde(rename = "requests")]
    pub(super) request_count: u32,
}

impl UnpricedUsage {
    pub(super) fn compute_cost(&self, price: &Price) -> f64 {
        let cache_cost = self.usage.cache_read * price.cache_read.unwrap_or(price.input)
            + self.usage.cache_write * price.cache_write.unwrap_or(price.input);
        (self.usage.input * price.input + cache_cost + self.usage.output * price.output) / 1e6
    }
}

/// How a request ended, which determines whether its reported usage is complete.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RequestCompletion {
    /// The provider rejected the request, so its cost is zero.
    Rejected,
    /// The actual usage may exceed the reported usage.
    Interrupted,
    Complete,
}

impl UsageCost {
    /// Adds one request. Its cost counts as unknown until a price is applied to the returned usage.
    pub(crate) fn add_request(
        &mut self,
        route: &Route,
        usage: Option<Usage>,
        completion: RequestCompletion,
    ) -> Option<UnpricedUsage> {
        // Some adapters report zeros when the provider reported no usage.
        let usage = usage.filter(|usage| usage.count_prompt_tokens() + usage.output > 0.0);
        let is_cost_unknown = completion != RequestCompletion::Rejected || usage.is_some();
        self.add(&Self {
            request_count: 1,
            usage: usage.unwrap_or_default(),
            cost: 0.0,
            unknown_cost_count: u32::from(is_cost_unknown),
        });
        let request_count = u32::from(completion == RequestCompletion::Complete);
        Some(UnpricedUsage { route: route.to_string(), usage: usage?, request_count })
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.request_count += other.request_count;
        self.usage.input += other.usage.input;
        self.usage.cache_read += other.usage.cache_read;
        self.usage.cache_write += other.usage.cache_write;
        self.usage.output += other.usage.output;
        self.cost += other.cost;
        self.unknown_cost_count += other.unknown_cost_count;
    }
}
