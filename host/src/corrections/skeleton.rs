//! An empty value of the right shape, for a person to fill in.

use serde_json::Value;

use crate::{
    pointer,
    schema::{Field, FieldKind, Schema},
};

/// An object may require one like itself.
const MAX_DEPTH: usize = 8;

/// The outline of a value, and the pointers to what there is to fill in. Nothing is made up, so a
/// field that may not be null leaves it invalid.
pub fn skeleton(schema: &Schema, at: &str) -> (Value, Vec<String>) {
    let mut gaps = Vec::new();
    (outline(schema, at, schema.field(at).unwrap_or_default(), 0, &mut gaps), gaps)
}

fn outline(schema: &Schema, at: &str, field: Field, depth: usize, gaps: &mut Vec<String>) -> Value {
    let is_wanted = depth == 0 || !(field.is_nullable || field.is_optional);
    let has_parts = field.kind == FieldKind::Object && !field.properties.is_empty();
    if !(has_parts && is_wanted && depth < MAX_DEPTH) {
        gaps.push(at.into());
        return if field.kind == FieldKind::List { Value::Array(Vec::new()) } else { Value::Null };
    }
    let member = |name: String| {
        let at = pointer::child(at, &name);
        let field = schema.field(&at)?;
        let is_optional = field.is_optional;
        let value = outline(schema, &at, field, depth + 1, gaps);
        (!is_optional).then_some((name, value))
    };
    Value::Object(field.properties.into_iter().filter_map(member).collect())
}

/// Whether a value is still as its outline has it.
pub fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}
