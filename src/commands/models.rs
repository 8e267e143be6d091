//! Lists the candidate models for the advisor, ranked by suitability.

use crate::locale::{Lang, translate};
use crate::protocol::{ListedModel, ModelChoice};
use crate::regexes::pattern;
use crate::session::Session;
use crate::types::Route;

/// Returns the host's models, with those from the provider of `working_model` first, because that provider already
/// receives the session's data. The host has no ranking, so a stronger model is identified by its description. If
/// `working_model` is `None`, the working model of `session` is used.
pub(crate) async fn list_candidates(session: &Session, working_model: Option<Route>) -> Vec<ModelChoice> {
    let working_model = working_model.or_else(|| session.settings.get_working_model());
    let is_same_provider =
        |route: &Route| working_model.as_ref().is_some_and(|working| working.provider == route.provider);
    let to_candidate = |ListedModel { route, provider_name, name, description }| {
        let is_working_model =
            is_same_provider(&route) && working_model.as_ref().is_some_and(|working| working.model == route.model);
        let is_described_as_stronger =
            pattern!(r"(?i)\b(?:strong(?:er|est)|most capable|flagship)\b|更强|最强|旗舰").is_match(&description);
        ModelChoice {
            is_stronger: is_same_provider(&route) && !is_working_model && is_described_as_stronger,
            is_working_model,
            route,
            provider_name,
            name,
        }
    };
    let mut candidates: Vec<ModelChoice> =
        session.io.list_models().await.unwrap_or_default().into_iter().map(to_candidate).collect();
    candidates.sort_by_key(|candidate| {
        (!is_same_provider(&candidate.route), !candidate.is_stronger, candidate.is_working_model)
    });
    candidates
}

pub(super) async fn format_model_list(session: &Session, lang: Lang) -> String {
    let candidates = list_candidates(session, None).await;
    let selected_route = session.settings.get_configured_route().map(|route| route.to_string());
    let format_line = |candidate: &ModelChoice| {
        let route = candidate.route.to_string();
        let bullet = if selected_route.as_ref() == Some(&route) { "*" } else { "-" };
        let annotation = if candidate.is_stronger {
            format!(" ({})", lang.get_text("ui.stronger"))
        } else if candidate.is_working_model {
            format!(" ({})", lang.get_text("ui.isWorker"))
        } else {
            String::new()
        };
        format!("\n{bullet} {route}{annotation}")
    };
    let heading = translate!(lang, if candidates.is_empty() { "command.noModels" } else { "command.models" });
    heading + &candidates.iter().map(format_line).collect::<String>()
}
