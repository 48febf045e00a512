mod checks;
mod dialects;
mod limits;
mod loading;
mod pieces;
mod replies;
mod round_trip;
mod short_syntax;
mod subsets;
mod written;

use serde_json::{Value, json};

use super::*;
use crate::error::ErrorKind;

fn schema(value: Value) -> Schema {
    Schema::new(value).unwrap()
}

fn short(text: &str) -> Schema {
    text.parse().unwrap()
}

/// The message and hint of a `config` error.
#[track_caller]
fn complaint<T: fmt::Debug>(result: Result<T>) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Config, "{error}");
    format!("{error}\n{}", error.hint.as_deref().unwrap_or_default())
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}

#[test]
fn a_mismatch_lists_each_pointer_and_cause() {
    let schema = short("vendor, date date, items [qty int]");
    let reply = json!({"date": "2025-02-30", "items": [{"qty": 1}, {"qty": "2"}]});
    let error = schema.validate(&reply).unwrap_err();
    assert_eq!(error.kind, ErrorKind::SchemaMismatch);
    assert_has(
        &error.message,
        &[r#"(root): "vendor" is a required"#, "/date: ", r#"/items/1/qty: "2" is not of type"#],
    );
}

#[test]
fn a_mismatch_in_a_union_is_explained_by_the_nearest_alternative() {
    let address = json!({"type": "object", "properties": {"zip": {"type": "string"}}});
    let schema = schema(json!({"anyOf": [address, {"type": "null"}]}));
    let message = schema.validate(&json!({"zip": 1})).unwrap_err().message;
    assert!(message.ends_with(r#"schema: /zip: 1 is not of type "string""#), "{message}");
}

#[test]
fn a_mismatch_is_bounded() {
    let reply = json!(vec!["long ".repeat(2_000); 500]);
    let message = short("[int]").validate(&reply).unwrap_err().message;
    assert!(message.len() < 3_000 && message.ends_with("and 480 more"), "{message}");
}

#[test]
fn cents_are_multiples_of_a_hundredth() {
    let schema = schema(json!({"type": "number", "multipleOf": 0.01}));
    for cents in 0..2_000 {
        schema.validate(&json!(f64::from(cents) / 100.)).unwrap();
    }
    assert!(schema.validate(&json!(1.005)).is_err());
}

fn columns(schema: &Schema, rows: Option<&str>) -> Vec<String> {
    schema.columns(rows).unwrap().paths.iter().map(|path| path.join(".")).collect()
}

#[test]
fn columns_follow_the_schema_through_references_and_unions() {
    let schema = schema(json!({
        "allOf": [{"$ref": "#/$defs/party"}, {"properties": {
            "payer": {"anyOf": [{"$ref": "#/$defs/party"}, {"type": "null"}]},
            "tags": {"type": "array"},
            "either": {"type": ["object", "string"], "properties": {"a": {}}},
            "map": {"type": "object"},
            "whole": {"$ref": "#"},
        }}],
        "$defs": {"party": {"properties": {"name": {"type": "string"}, "id": {}}}},
    }));
    let expected = ["name", "id", "payer.name", "payer.id", "tags", "either", "map", "whole"];
    assert_eq!(columns(&schema, None), expected);
}

#[test]
fn a_list_for_rows_gives_way_to_its_items() {
    let order = short("shop, order {lines? [name, price {net float}], tags [str]}, total");
    let by_line = ["shop", "order.lines.name", "order.lines.price.net", "order.tags", "total"];
    assert_eq!(columns(&order, Some("order.lines")), by_line);
    assert_eq!(columns(&order, Some("order.tags")), columns(&order, None));
    assert_has(&complaint(order.columns(Some("order.line"))), &["did you mean `order.lines`"]);
    assert_has(&complaint(order.columns(Some("shop"))), &["not a list"]);

    assert_eq!(short("[a, b]").columns(None).unwrap().paths, [Vec::<String>::new()]);
    assert_eq!(columns(&short("[a, b]"), Some(".")), ["a", "b"]);
}

#[test]
fn rows_may_be_a_list_inside_a_list() {
    let orders = short("shop, orders [id, lines [name], tags [str]]");
    let by_line = ["shop", "orders.id", "orders.lines.name", "orders.tags"];
    assert_eq!(columns(&orders, Some("orders.lines")), by_line);
    assert_eq!(orders.columns(Some("orders.lines")).unwrap().rows.unwrap(), ["orders", "lines"]);
    assert_has(&complaint(orders.columns(Some("orders.line"))), &["did you mean `orders.lines`"]);
    assert_eq!(columns(&short("[id, lines [name]]"), Some("lines")), ["id", "lines.name"]);
}

#[test]
fn columns_that_would_collide_get_other_names() {
    let schema = short("a.b, a {b}, c.d, Status, data {Status}, Total, total");
    let names = schema.columns(None).unwrap().names(&["status"]);
    assert_eq!(names, ["`a.b`", "a.b", "c.d", "data.Status", "data.Status (2)", "Total", "total"]);
}

#[test]
fn a_mistake_in_options_has_a_path_and_a_hint_but_no_value() {
    let schema = json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["url"],
        "properties": {
            "url": {"type": "string", "pattern": "^http"},
            "effort": {"enum": ["low", "high"]},
            "limits": {"$ref": "#/$defs/limits"},
            "replies": {"type": "array", "items": {"type": "integer"}},
            "nothing": {"type": "object", "additionalProperties": false},
        },
        "$defs": {"limits": {"additionalProperties": false, "properties": {"pages": {}}}},
    });
    let cases = [
        (json!({"urll": "SECRET"}), "urll", "did you mean `url`?"),
        (json!({}), "", "`url` is missing"),
        (json!({"url": "SECRET"}), "url", "does not match"),
        (json!({"url": "http", "effort": "hihg"}), "effort", "did you mean `high`?"),
        (json!({"url": "http", "effort": "SECRET"}), "effort", "choose from"),
        (json!({"url": "http", "limits": {"page": 1}}), "limits.page", "did you mean `pages`?"),
        (json!({"url": "http", "replies": [1, "SECRET"]}), "replies.1", "integer"),
        (json!({"url": "http", "nothing": {"a": "SECRET"}}), "nothing.a", "unknown option"),
    ];
    for (options, path, says) in cases {
        let error = check_options(&schema, &options).unwrap_err();
        let text = format!("{} {}", error.message, error.hint.unwrap_or_default());
        assert_eq!(error.path.join("."), path, "{text}");
        assert!(text.contains(says) && !text.contains("SECRET"), "{text}");
    }
    assert_eq!(check_options(&schema, &json!({"url": "http://a"})), Ok(()));
}
