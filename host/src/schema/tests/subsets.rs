//! The providers' published rules, stated apart from the code that is to obey them.

use medialens_plugin_api::SchemaDialect::{self, Anthropic, Gemini, OpenaiStrict};
use serde_json::Value;

const EVERYWHERE: &str =
    "type description enum anyOf properties required additionalProperties items format $defs $ref";

/// Panics unless the provider would accept `root`.
pub(super) fn check(root: &Value, dialect: SchemaDialect) {
    let own = match dialect {
        OpenaiStrict => {
            "pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems"
        }
        Anthropic => "pattern minItems const",
        _ => "prefixItems minItems maxItems minimum maximum",
    };
    assert!(dialect == Gemini || root["type"] == "object", "the root of {root}");
    let (mut optional, mut unions) = (0, 0);
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        let keywords = schema.as_object().unwrap();
        for keyword in keywords.keys() {
            let is_allowed = EVERYWHERE.split(' ').chain(own.split(' ')).any(|it| it == keyword);
            assert!(is_allowed, "{keyword} for {dialect:?} in {root}");
        }
        let is_typed = ["type", "anyOf", "$ref"].iter().any(|it| keywords.contains_key(*it));
        assert!(is_typed || dialect == Gemini, "no type in {root}");
        if let Some(reference) = schema["$ref"].as_str() {
            assert!(root.pointer(&reference[1..]).is_some() && keywords.len() == 1, "{root}");
            assert_ne!(dialect, Anthropic, "recursion in {root}");
        }
        let properties = schema["properties"].as_object().map_or(0, |all| all.len());
        optional += properties - schema["required"].as_array().map_or(0, Vec::len);
        unions += usize::from(schema["type"].is_array() || schema["anyOf"].is_array());
        if schema["type"].to_string().contains("object") && dialect != Gemini {
            assert_eq!(schema["additionalProperties"], false, "{root}");
        }
        assert!(schema["type"] != "array" || dialect == Gemini || schema["items"].is_object());
        assert!(schema["pattern"].as_str().is_none_or(|it| !it.contains("(?=")), "{root}");
        assert!(schema["format"] != "uri" || dialect == Anthropic, "{root}");
        assert!(schema["minItems"].as_u64() < Some(2) || dialect != Anthropic, "{root}");
        for choice in schema["enum"].as_array().into_iter().flatten() {
            let is_plain = choice.is_string() || choice.is_number();
            assert!(is_plain || (choice.is_boolean() && dialect != Gemini), "{root}");
        }

        for keyword in ["properties", "$defs"] {
            pending.extend(schema[keyword].as_object().into_iter().flat_map(|all| all.values()));
        }
        for keyword in ["anyOf", "prefixItems"] {
            pending.extend(schema[keyword].as_array().into_iter().flatten());
        }
        let single = [&schema["items"], &schema["additionalProperties"]];
        pending.extend(single.into_iter().filter(|it| it.is_object()));
    }
    match dialect {
        OpenaiStrict => assert_eq!(optional, 0, "{root}"),
        Anthropic => assert!(optional <= 24 && unions <= 16, "{root}"),
        _ => {}
    }
}
