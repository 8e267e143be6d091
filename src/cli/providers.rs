//! Infers a profile's providers and models from its rows. Only a running host has the complete list.

use serde_json::Value;

use super::system::CliResult;
use super::target_profile::Profile;
use crate::locale::localized_message;
use crate::profile::js_expressions::is_expression;
use crate::profile::yaml_parse::parse_yaml;

/// The models of the host's DeepSeek adapter if its config lists none.
const DEFAULT_DEEPSEEK_MODELS: [&str; 2] = ["deepseek-flash", "deepseek-v4-pro"];

pub(super) struct Provider {
    pub(super) id: String,
    /// Empty if the provider loads its models from a catalog.
    pub(super) models: Vec<String>,
    pub(super) rejects_unlisted_models: bool,
}

pub(super) struct ProviderList {
    pub(super) providers: Vec<Provider>,
    /// Whether a third-party plugin or a `!!js` expression may register more providers.
    pub(super) may_be_incomplete: bool,
}

fn list_model_ids(provider_config: &Value) -> Vec<String> {
    let models = provider_config["models"].as_array().into_iter().flatten();
    models.filter_map(|model| model["id"].as_str()).map(String::from).collect()
}

fn is_third_party_plugin(package_name: &str) -> bool {
    !package_name.starts_with("@deepseek-ai/")
        && !package_name.starts_with("cordis:")
        && !package_name.contains("advisor")
        && !package_name.is_empty()
}

/// Returns the providers of the enabled rows that `dsh --dump-config` prints for `profile`.
pub(super) fn list_providers(profile: &Profile) -> CliResult<ProviderList> {
    let config_dump = profile.run_dsh(&["--profile", &profile.name, "--dump-config"])?;
    let rows = parse_yaml(&config_dump)
        .map_err(|error| localized_message!("setup.unreadable", path = "dsh --dump-config", why = error))?;
    let mut providers = Vec::new();
    let mut may_be_incomplete = false;
    for row in rows.as_array().into_iter().flatten().filter(|row| row["disabled"] != true) {
        let package_name = row["name"].as_str().unwrap_or("");
        let config = &row["config"];
        match package_name.strip_prefix("@deepseek-ai/dsh-") {
            Some("llm-deepseek-api-key") => {
                let mut models = list_model_ids(config);
                if models.is_empty() {
                    models = DEFAULT_DEEPSEEK_MODELS.map(String::from).into();
                }
                providers.push(Provider { id: "deepseek-official".into(), models, rejects_unlisted_models: false });
            }
            Some("llm-deepseek-account") => {
                let id = "deepseek-account".into();
                providers.push(Provider { id, models: Vec::new(), rejects_unlisted_models: false });
            }
            Some("llm-pi-ai") => {
                may_be_incomplete |= is_expression(&config["providers"]) || is_expression(config);
                for (id, provider_config) in config["providers"].as_object().into_iter().flatten() {
                    let models = list_model_ids(provider_config);
                    providers.push(Provider { id: id.clone(), models, rejects_unlisted_models: true });
                }
            }
            _ => may_be_incomplete |= is_third_party_plugin(package_name),
        }
    }
    Ok(ProviderList { providers, may_be_incomplete })
}
