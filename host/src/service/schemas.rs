//! The JSON Schemas of the settings and of a record, generated from their types.

use std::sync::LazyLock;

use regex::Regex;
use schemars::{JsonSchema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json};

use crate::{call::Inspection, job::JobSettings, record::Record};

/// By name. Each lists the `commands` that take it.
pub(super) static SETTINGS: LazyLock<Map<String, Value>> = LazyLock::new(properties::<JobSettings>);

/// The JSON Schema of an [`AnyRecord`](super::AnyRecord). It allows the fields of later versions.
pub fn record_schema() -> Value {
    let mut all = properties::<Record>();
    for (name, schema) in properties::<Inspection>() {
        all.entry(name).or_insert(schema);
    }
    let about = "What became of one input. Fields that do not apply are left out.";
    json!({"type": "object", "description": about, "required": ["status"], "properties": all})
}

fn properties<T: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let schema = generator.into_root_schema_for::<T>();
    schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default()
}

/// Leaves what models and generators of clients take well. What is absent is left out, never null.
fn simplify(schema: &mut schemars::Schema) {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[([^\]]*)\]\([^)]*\)").expect("the pattern is valid"));
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(Value::Array(mut choices)) = schema.remove("anyOf")
        && let Value::Object(present) = choices.swap_remove(0)
    {
        present.into_iter().for_each(|(key, value)| _ = schema.entry(key).or_insert(value));
    }
    if let Some(Value::Array(choices)) = schema.remove("oneOf") {
        let names = Value::from_iter(choices.iter().map(|choice| choice["const"].clone()));
        schema.extend([("type".into(), "string".into()), ("enum".into(), names)]);
    }
    if let Some(kind) = schema.get_mut("type").filter(|kinds| kinds.is_array()) {
        *kind = kind[0].take();
    }
    if let Some(Value::String(about)) = schema.get_mut("description") {
        *about = LINK.replace_all(about, "$1").replace('\n', " ");
    }
    schema.retain(|keyword, _| !["default", "format", "writeOnly"].contains(&keyword.as_str()));
}
