//! Which of JSON Schema's keywords hold other schemas, and what those apply to.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::pointer;

/// Keywords that hold a schema, or a list of them.
const HOLD_SCHEMAS: &str = "items prefixItems additionalItems unevaluatedItems contains \
    additionalProperties unevaluatedProperties propertyNames allOf anyOf oneOf not if then else";

/// Keywords that hold schemas by name.
const HOLD_NAMED_SCHEMAS: &str =
    "properties patternProperties dependentSchemas dependencies $defs definitions";

/// What a `$ref` of a folded schema points to.
pub(super) fn follow<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy())
}

/// The pointers to the schemas directly inside the one at `pointer`.
pub(super) fn inner_schemas(pointer: &str, keywords: &Map<String, Value>) -> Vec<String> {
    let mut inner = Vec::new();
    for (keyword, value) in keywords {
        let is_in = |list: &str| list.split(' ').any(|listed| listed == keyword);
        let at = pointer::child(pointer, keyword);
        match value {
            Value::Object(named) if is_in(HOLD_NAMED_SCHEMAS) => {
                inner.extend(named.keys().map(|name| pointer::child(&at, name)));
            }
            Value::Array(list) if is_in(HOLD_SCHEMAS) => {
                inner.extend((0..list.len()).map(|index| pointer::child(&at, index)));
            }
            _ if is_in(HOLD_SCHEMAS) => inner.push(at),
            _ => {}
        }
    }
    inner
}

/// The schemas that apply to the same value as this one, which lies in the folded `root`.
pub(super) fn applied_in_place<'a>(
    root: &'a Value,
    schema: &'a Value,
) -> impl Iterator<Item = &'a Value> {
    members(schema).flat_map(move |(keyword, value)| match (keyword.as_str(), value) {
        ("$ref" | "$dynamicRef", Value::String(target)) => Vec::from_iter(follow(root, target)),
        ("allOf" | "anyOf" | "oneOf", Value::Array(all)) => all.iter().collect(),
        ("dependentSchemas" | "dependencies", Value::Object(all)) => all.values().collect(),
        ("not" | "if" | "then" | "else", _) => vec![value],
        _ => Vec::new(),
    })
}

/// The schemas that may apply to the members or items of `value`, each with its member or item.
pub(super) fn applied_inside<'a>(
    schema: &'a Value,
    value: &'a Value,
) -> impl Iterator<Item = (&'a Value, &'a Value)> {
    let to_members = members(value).flat_map(move |(key, member)| {
        let own = schema["properties"].get(key).or(schema.get("additionalProperties"));
        let patterns = members(&schema["patternProperties"]).map(|(_, schema)| schema);
        let own = own.or(schema.get("unevaluatedProperties"));
        own.into_iter().chain(patterns).map(move |schema| (schema, member))
    });
    let to_items = list(value).iter().enumerate().flat_map(move |(at, item)| {
        let in_tuple = schema["prefixItems"].get(at).or(schema["items"].get(at));
        let rest = ["additionalItems", "items", "unevaluatedItems"];
        let own = in_tuple.or_else(|| rest.iter().find_map(|keyword| schema.get(keyword)));
        own.into_iter().chain(schema.get("contains")).map(move |schema| (schema, item))
    });
    to_members.chain(to_items)
}

pub(super) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
