//! The exports of `setup.wasm`: the CLI and the profile editor.

use serde_wasm_bindgen::{Error, from_value};
use wasm_bindgen::prelude::*;

use super::boundary::to_js_value;
use crate::cli::{self, SystemResponse};
use crate::profile::patch_file::PatchFile;
use crate::profile::{fallback_preset, save};

#[wasm_bindgen]
extern "C" {
    pub type SystemRequestHandler;

    /// Executes `request`, a `SystemRequest`, and returns a `SystemResponse`.
    #[wasm_bindgen(method, js_name = handleRequest)]
    fn handle_request(this: &SystemRequestHandler, request: JsValue) -> JsValue;
}

/// Runs the CLI with `cli_arguments`, a `CliArguments`, and returns the exit code.
#[wasm_bindgen(js_name = runCli)]
pub fn run_cli(cli_arguments: JsValue, handler: &SystemRequestHandler) -> Result<u8, Error> {
    let handle_request = |request| {
        let response = to_js_value(&request).and_then(|request| from_value(handler.handle_request(request)));
        response.unwrap_or_else(|error| SystemResponse::Failure(error.to_string()))
    };
    Ok(cli::run_cli(&from_value(cli_arguments)?, &handle_request))
}

/// Applies the edits in `request`, a `SaveRequest`, and returns a `SaveResponse`.
#[wasm_bindgen(js_name = saveSettings)]
pub fn save_settings(request: JsValue) -> Result<JsValue, JsError> {
    let response = save::save_settings(&from_value(request)?)?;
    Ok(to_js_value(&response)?)
}

/// Returns the patch file `text` with the fallback preset's row added.
#[wasm_bindgen(js_name = addFallbackPresetRow)]
pub fn add_fallback_preset_row(text: String) -> Result<String, JsError> {
    let mut patch = PatchFile::parse(text)?;
    fallback_preset::add_row(&mut patch)?;
    Ok(patch.text().into())
}
