//! The exports of `core.wasm`.

use serde_json::Value;
use serde_wasm_bindgen::{Error, from_value};
use wasm_bindgen::prelude::*;

use super::boundary::{strip_quoted_values, to_js_value};
use crate::config::{self, ValidatedConfig};
use crate::engine::Engine;

#[wasm_bindgen]
#[derive(Default)]
pub struct Core(Engine);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies `host_config`, a `HostConfig`, and returns a `ConfigUpdate`.
    #[wasm_bindgen(js_name = applyConfig)]
    pub fn apply_config(&mut self, host_config: JsValue) -> Result<JsValue, Error> {
        to_js_value(&self.0.apply_config(&from_value(host_config)?))
    }

    /// Handles `event`, an `Event`, and returns an `Effect[]`. If `event` cannot be deserialized, returns the error
    /// message and changes no state.
    #[wasm_bindgen(js_name = handleEvent)]
    pub fn handle_event(&mut self, session_id: u32, now_ms: f64, event: JsValue) -> Result<JsValue, Error> {
        match from_value(event) {
            Ok(event) => to_js_value(&self.0.handle_event(session_id, now_ms, event)),
            Err(error) => to_js_value(&strip_quoted_values(&error.to_string())),
        }
    }
}

/// Validates `config` and returns the result, with messages in `lang`.
#[wasm_bindgen(js_name = validateConfig)]
pub fn validate_config(config: JsValue, lang: String) -> Result<JsValue, Error> {
    to_js_value(&ValidatedConfig::from_json(&from_value(config)?, lang.into()))
}

/// Returns a message in `lang` if one of the patch file's `rows` has a misspelling of the plugin's row id.
#[wasm_bindgen(js_name = describeMisnamedRow)]
pub fn describe_misnamed_row(rows: JsValue, lang: String) -> Result<Option<String>, Error> {
    Ok(config::check_row_ids(&from_value::<Vec<Value>>(rows)?).map(|reason| reason.translate(lang.into())))
}
