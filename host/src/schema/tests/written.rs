//! Validation by the schema as it was written, also after a trip through JSON.

use super::{loading::folder, *};

fn restored(schema: &Schema) -> Schema {
    let restored: Schema = serde_json::from_str(&json!(schema).to_string()).unwrap();
    assert_eq!(
        format!("{restored:?}{:?}", restored.rules()),
        format!("{schema:?}{:?}", schema.rules())
    );
    restored
}

#[track_caller]
fn assert_tells_apart(schema: &Schema, valid: Value, invalid: Value) {
    for schema in [schema, &restored(schema)] {
        schema.validate(&valid).unwrap();
        assert!(schema.validate(&invalid).is_err(), "{invalid}");
    }
}

#[test]
fn a_dynamic_reference_keeps_its_scope_in_one_file_or_two() {
    let list = json!({"$id": "any-list", "type": "array", "items": {"$dynamicRef": "#entry"},
        "$defs": {"any": {"$dynamicAnchor": "entry"}}});
    let mut names = json!({"$id": "https://example.com/names", "$ref": "any-list",
        "$defs": {"name": {"$dynamicAnchor": "entry", "type": "string"}}});
    let folder = folder(&[("names.json", &names.to_string()), ("any-list", &list.to_string())]);
    names["$defs"]["list"] = list;
    for schema in [schema(names), Schema::from_file(folder.path().join("names.json")).unwrap()] {
        assert_tells_apart(&schema, json!(["pen"]), json!(["pen", 7]));
    }
}

#[test]
fn the_standards_meta_schema_can_be_referred_to() {
    let schema = schema(json!({"$ref": "https://json-schema.org/draft/2020-12/schema"}));
    assert_tells_apart(&schema, json!({"minLength": 1}), json!({"minLength": -1}));
}

#[test]
fn a_flag_makes_a_bound_exclusive_in_any_draft() {
    for draft in
        ["https://json-schema.org/draft/2019-09/schema#", "http://json-schema.org/draft-04/schema#"]
    {
        let total = json!({"exclusiveMinimum": true, "minimum": 0, "exclusiveMaximum": false, "maximum": 9});
        let schema = schema(json!({"$schema": draft, "properties": {"total": total}}));
        assert_tells_apart(&schema, json!({"total": 9}), json!({"total": 0}));
    }
}

#[test]
fn a_serialized_schema_brings_its_files_and_opens_none() {
    let main = r#"{"properties": {"a": {"$ref": "../own/a.json"}, "b": {"$ref": "../b c.json"}}, "x-checks": ["a > 0"]}"#;
    let files =
        [("own/main.json", main), ("own/a.json", r#"{"type": "number"}"#), ("b c.json", "false")];
    let folder = folder(&files);
    let schema = Schema::from_file(folder.path().join("own/main.json")).unwrap().named("pair");
    assert_tells_apart(&schema, json!({"a": 1}), json!({"b": 1}));

    let (mut stored, place) = (json!(schema), folder.path().to_str().unwrap());
    assert!(!stored.to_string().contains(place), "{stored}");
    stored["files"] = json!({});
    for file in [
        "own/main.json",
        &format!("{place}/own/main.json"),
        &format!("file://{place}/own/main.json"),
    ] {
        stored["file"] = file.into();
        let error = serde_json::from_value::<Schema>(stored.clone()).unwrap_err();
        assert_has(&error.to_string(), &["did not come with the schema"]);
    }
}
