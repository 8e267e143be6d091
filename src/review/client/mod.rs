//! Sends a review to the advisor: limits the request size, executes the advisor's tool calls, retries failed requests
//! and switches to fallback routes.

mod advisor_tools;
mod conversation;
mod model_client;
mod parts;
mod request_error;
mod token_budget;

pub(crate) use advisor_tools::render_page;
pub(crate) use conversation::Conversation;
pub(crate) use model_client::{AdvisorResponse, ModelClient, ReviewMetrics};
pub(crate) use parts::CombinedResponse;
pub(crate) use request_error::to_failure;
pub(crate) use token_budget::{RequestLimits, estimate_request_bytes};
