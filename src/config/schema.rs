//! The JSON Schema of the settings, accessors for its nodes, and the schema that is registered with the host.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

/// The JSON Schema of `Config`, with all subschemas inlined. It is derived at build time, so the core only parses it.
pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    #[cfg(not(feature = "generate"))]
    return serde_json::from_str(include_str!("schema.json")).expect("src/config/schema.json should be valid JSON");
    #[cfg(feature = "generate")]
    {
        let settings = schemars::generate::SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        settings.into_generator().into_root_schema_for::<super::settings::Config>().to_value()
    }
});

/// Returns the `type` of `schema`, excluding the `null` that an optional value adds.
pub(super) fn get_type(schema: &Value) -> &str {
    schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("")
}

/// Returns the schema of the property `key` in `schema`, which describes a settings group or a map.
pub(super) fn get_property_schema<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    let map_value_schema = schema.get("additionalProperties").filter(|additional| additional.is_object());
    schema["properties"].get(key).or(map_value_schema)
}

/// Returns the strings in the `enum` of `schema`, or an empty vector if it has none.
pub(super) fn get_choices(schema: &Value) -> Vec<&str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Builds the schema for the host, in the host's serialization format.
///
/// - It lists every key and accepts any value: the host stops a row whose config is rejected, and the settings card
///   could then not repair it.
/// - The root is `volatile`, so every change applies without a restart.
/// - The `intersect` node prevents the host from dropping a misspelled key when it saves.
/// - The keys have no defaults, because a default inserted by the host is indistinguishable from a user's value.
pub fn build_host_schema() -> Value {
    let mut refs = Map::new();
    let mut ref_ids_by_key = Map::new();
    for (index, key) in SCHEMA["properties"].as_object().into_iter().flat_map(Map::keys).enumerate() {
        let ref_id = index + 2;
        ref_ids_by_key.insert(key.clone(), json!(ref_id));
        refs.insert(ref_id.to_string(), json!({ "type": "any", "meta": {} }));
    }
    refs.insert("0".into(), json!({ "type": "intersect", "list": [1], "meta": { "default": {}, "volatile": true } }));
    refs.insert("1".into(), json!({ "type": "object", "dict": ref_ids_by_key, "meta": { "default": {} } }));
    json!({ "uid": 0, "refs": refs })
}
