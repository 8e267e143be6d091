//! Converts values directly to and from JavaScript objects, because a JSON round trip would cost more than all other
//! processing of a tool's output.

use serde::Serialize;
use serde_wasm_bindgen::{Error, Serializer};
use wasm_bindgen::prelude::*;

pub(super) fn to_js_value(value: &impl Serialize) -> Result<JsValue, Error> {
    value.serialize(&Serializer::json_compatible())
}

/// Truncates the error `message` before its first quoted value, which may be a secret.
pub(super) fn strip_quoted_values(message: &str) -> &str {
    message.split(['`', '"', '\'']).next().unwrap_or("").trim_end()
}

/// Throws each panic's location and message to the shim, which would otherwise receive only "unreachable".
#[wasm_bindgen(start)]
fn install_panic_hook() {
    std::panic::set_hook(Box::new(|panic_info| {
        let location = panic_info.location().map(ToString::to_string).unwrap_or_default();
        let message = strip_quoted_values(panic_info.payload_as_str().unwrap_or(""));
        wasm_bindgen::throw_str(&format!("panic at {location}: {message}"));
    }));
}
