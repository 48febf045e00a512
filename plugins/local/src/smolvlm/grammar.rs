//! Holds the model to a JSON Schema, token by token.

use llguidance::{Matcher, ParserFactory, api::TopLevelGrammar};
use medialens_plugin_api::{Result, Value, json};

use crate::failure::failed;

/// A matcher for `schema`. Keywords that it cannot enforce are left to the host's validation.
pub fn matcher(factory: &ParserFactory, schema: &Value) -> Result<Matcher> {
    let mut schema = if schema.is_object() { schema.clone() } else { json!({}) };
    close_objects(&mut schema);
    // Free white space would let the model write nothing else.
    schema["x-guidance"] = json!({
        "whitespace_flexible": false,
        "item_separator": ", ",
        "key_separator": ": ",
        "coerce_one_of": true,
        "lenient": true,
    });
    let parser =
        factory.create_parser(TopLevelGrammar::from_json_schema(schema)).map_err(failed)?;
    Ok(Matcher::new(Ok(parser)))
}

/// Left open, an object with known properties gets invented ones without end. One that is combined
/// with others, or that requires more than it lists, has to stay open.
fn close_objects(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let is_combined = ["allOf", "anyOf", "oneOf", "$ref", "patternProperties", "minProperties"]
        .iter()
        .any(|key| keywords.contains_key(*key));
    if let Some(Value::Object(properties)) = keywords.get("properties") {
        let mut required = keywords.get("required").and_then(Value::as_array).into_iter().flatten();
        if !is_combined
            && required.all(|name| name.as_str().is_some_and(|name| properties.contains_key(name)))
        {
            keywords.entry("additionalProperties").or_insert(false.into());
        }
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(schemas)) => schemas.values_mut().for_each(close_objects),
            ("items", schema) => close_objects(schema),
            _ => {}
        }
    }
}
