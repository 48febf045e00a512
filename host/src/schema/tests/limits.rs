use std::fs::File;

use medialens_plugin_api::SchemaDialect;

use super::*;

/// Levels that each refer to the next one twice, through `link`.
fn doubling(levels: usize, link: fn(Value) -> Value) -> Value {
    let level = |at: usize| {
        let next = link(json!({"$ref": format!("#/$defs/{}", at + 1)}));
        (
            at.to_string(),
            if at < levels { json!({"anyOf": [next, next]}) } else { json!({"type": "string"}) },
        )
    };
    json!({"$ref": "#/$defs/0", "$defs": (0..=levels).map(level).collect::<Value>()})
}

#[test]
fn a_huge_file_is_refused_unread() {
    let folder = loading::folder(&[("main.json", r#"{"$ref": "huge.json"}"#)]);
    File::create(folder.path().join("huge.json")).unwrap().set_len(300 << 20).unwrap();
    for name in ["huge.json", "main.json"] {
        assert_has(
            &complaint(Schema::from_file(folder.path().join(name))),
            &["larger than 16 MiB"],
        );
    }
    assert_has(&complaint("a".repeat(17 << 20).parse::<Schema>()), &["larger than 16 MiB"]);
}

#[test]
fn unions_that_multiply_are_refused() {
    assert_has(&complaint(Schema::new(doubling(30, |it| it))), &["apply to one value"]);
    assert!(schema(doubling(10, |it| it)).validate(&json!(1)).is_err());

    let all: Vec<_> = (0..14).map(|at| json!({"$ref": format!("#/$defs/{at}")})).collect();
    let knot: Value = (0..14).map(|at| (at.to_string(), json!({"anyOf": all}))).collect();
    assert_has(&complaint(Schema::new(json!({"anyOf": all, "$defs": knot}))), &["one value"]);

    let deep = (0..200).fold(json!({}), |inner, _| json!({"items": inner}));
    assert_has(&complaint(Schema::new(deep)), &["nested more than 128"]);
}

#[test]
fn unions_that_multiply_inside_a_value_are_not_written_out() {
    let schema = schema(doubling(30, |it| json!({"type": "array", "items": it})));
    for schema in [&schema, &schema.for_piece().unwrap()] {
        assert!(schema.wire(SchemaDialect::Gemini).note().is_some());
    }
    let nested = |core| (0..30).fold(core, |inner, _| json!([inner]));
    schema.validate(&nested(json!("a"))).unwrap();
    assert_has(&schema.validate(&nested(json!(1))).unwrap_err().message, &["too many ways"]);
}

#[test]
fn a_ring_of_references_loads_up_to_the_limit() {
    let ring = |length: usize| {
        let link = |at: usize| {
            (at.to_string(), json!({"items": {"$ref": format!("#/$defs/{}", (at + 1) % length)}}))
        };
        Schema::new(json!({"$ref": "#/$defs/0", "$defs": (0..length).map(link).collect::<Value>()}))
    };
    ring(3_000).unwrap().for_piece().unwrap().validate(&json!([[]])).unwrap();
    assert_has(&complaint(ring(10_001)), &["more than 10000 places"]);
}
