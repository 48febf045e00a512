use medialens_plugin_api::SchemaDialect::{self, *};

use super::*;

/// The schema that is sent, checked against the dialect's rules.
#[track_caller]
fn sent(schema: &Schema, dialect: SchemaDialect) -> Value {
    let wire = schema.wire(dialect);
    let sent = wire.request_schema().unwrap_or_else(|| panic!("{:?}", wire.note())).value;
    subsets::check(&sent, dialect);
    assert_eq!((wire.prompt_schema(), wire.note()), (&sent, None));
    sent
}

fn read(schema: &Schema, dialect: SchemaDialect, reply: &Value) -> Result<Value> {
    schema.wire(dialect).read(&reply.to_string())
}

fn fields(count: usize, field: &str) -> Schema {
    short(&(0..count).map(|index| format!("f{index}{field},")).collect::<String>())
}

#[test]
fn strict_mode_takes_an_open_schema_and_absent_properties_stay_absent() {
    let schema = schema(json!({"type": "object", "required": ["z"], "properties": {
        "z": {"type": "string"},
        "tip": {"type": "number"},
        "note": {"type": ["string", "null"]},
        "lines": {"items": {"properties": {"unit": {"enum": ["kg"]}}}},
    }}));
    assert_eq!(sent(&schema, OpenaiStrict)["required"], json!(["z", "tip", "note", "lines"]));
    let reply = json!({"z": "a", "tip": null, "note": null, "lines": [{"unit": null}]});
    let expected = json!({"z": "a", "note": null, "lines": [{}]});
    assert_eq!(read(&schema, OpenaiStrict, &reply), Ok(expected));

    for dialect in [Full, PromptOnly, Anthropic, Gemini] {
        assert_eq!(read(&schema, dialect, &reply).unwrap_err().kind, ErrorKind::SchemaMismatch);
    }
    assert!(read(&schema, OpenaiStrict, &json!({"z": null})).is_err());
}

#[test]
fn a_root_that_is_no_object_is_wrapped_and_read_either_way() {
    let list = short("[int]");
    for dialect in [OpenaiStrict, Anthropic] {
        assert_eq!(sent(&list, dialect)["properties"]["value"]["type"], "array");
        assert_eq!(read(&list, dialect, &json!({"value": [1]})), Ok(json!([1])));
        assert_eq!(read(&list, dialect, &json!([1])), Ok(json!([1])));
    }
    assert_eq!(
        read(&short("value"), OpenaiStrict, &json!({"value": "a"})),
        Ok(json!({"value": "a"}))
    );
}

#[test]
fn dropped_constraints_are_put_in_words_and_still_enforced() {
    let schema = schema(json!({"required": ["n", "s"], "properties": {
        "n": {"type": "integer", "minimum": 3, "description": "Guests."},
        "s": {"type": "string", "maxLength": 5, "pattern": "^(?!x)"},
    }}));
    let properties = &sent(&schema, Anthropic)["properties"];
    assert_eq!(properties["n"], json!({"type": "integer", "description": "Guests.\nAt least 3."}));
    assert_has(properties["s"]["description"].as_str().unwrap(), &["5 characters", "^(?!x)"]);
    assert_eq!(sent(&schema, OpenaiStrict)["properties"]["n"]["minimum"], 3);
    assert!(read(&schema, Anthropic, &json!({"n": 2, "s": "a"})).is_err());
}

#[test]
fn only_anthropic_has_the_case_of_choices_restored() {
    let schema = short("by [Cash|Card], unit mW|MW, name");
    let reply = json!({"by": ["CASH"], "unit": "MW", "name": "cash"});
    let expected = json!({"by": ["Cash"], "unit": "MW", "name": "cash"});
    assert_eq!(read(&schema, Anthropic, &reply), Ok(expected));
    assert!(read(&schema, OpenaiStrict, &reply).is_err());
    assert!(read(&schema, Anthropic, &json!({"by": [], "unit": "mw", "name": ""})).is_err());
}

#[test]
fn anthropic_takes_forty_optional_fields_by_using_both_its_allowances() {
    sent(&fields(40, "? int"), Anthropic);
    assert_has(fields(41, "? int").wire(Anthropic).note().unwrap(), &["41 optional", "24"]);
}

#[test]
fn properties_declared_under_a_condition_can_be_given() {
    let schema = schema(json!({
        "properties": {"card": {"type": "boolean"}},
        "if": {"properties": {"card": {"const": true}}},
        "then": {"properties": {"digits": {"type": "string"}}, "required": ["digits"]},
    }));
    assert_eq!(sent(&schema, OpenaiStrict)["required"], json!(["card", "digits"]));
    let cash = json!({"card": false, "digits": null});
    assert_eq!(read(&schema, OpenaiStrict, &cash), Ok(json!({"card": false})));
    assert!(read(&schema, OpenaiStrict, &json!({"card": true, "digits": null})).is_err());
}

#[test]
fn what_a_dialect_cannot_express_goes_in_the_prompt_with_a_note() {
    let tree = json!({"properties": {"parts": {"items": {"$ref": "#"}}}, "required": ["parts"]});
    let deep = (0..11).fold("a".to_owned(), |inner, _| format!("a {{{inner}}}"));
    let choices: Vec<_> = (0..1_001).collect();
    let cases = [
        (schema(json!(true)), Gemini, "any type"),
        (schema(json!(false)), OpenaiStrict, "nothing"),
        (schema(json!({"type": "object"})), Anthropic, "free-form"),
        (schema(json!({"additionalProperties": {"type": "number"}})), OpenaiStrict, "free-form"),
        (schema(json!({"properties": {"a": {}}})), OpenaiStrict, "any type"),
        (schema(tree.clone()), Anthropic, "recursion"),
        (schema(tree.clone()), Gemini, "recursion"),
        (short(&deep), OpenaiStrict, "12 levels"),
        (schema(json!({"enum": choices})), OpenaiStrict, "1001 choices"),
    ];
    for (schema, dialect, says) in cases {
        let wire = schema.wire(dialect);
        assert_has(wire.note().unwrap(), &[says]);
        assert_eq!((wire.request_schema(), wire.prompt_schema()), (None, schema.value()));
    }
    sent(&schema(tree), OpenaiStrict);
}

#[test]
fn schemas_that_multiply_or_loop_are_given_up_on() {
    let mut doubling = json!({"$ref": "#/$defs/0", "$defs": {"40": {"type": "string"}}});
    for level in 0..40 {
        let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
        doubling["$defs"][level.to_string()] = json!({"properties": {"a": next, "b": next}});
    }
    let union = json!({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]});
    for value in [doubling.clone(), json!({"allOf": vec![union; 40]}), json!({"$ref": "#"})] {
        assert!(schema(value).wire(OpenaiStrict).note().is_some());
    }
    assert_has(&complaint(schema(doubling).columns(None)), &["columns"]);
}

#[test]
fn other_dialects_get_the_original_under_a_safe_name() {
    let schema = short("a? int").named(&format!("Reçu / {}", "x".repeat(99)));
    let sent = schema.wire(Full).request_schema().unwrap();
    assert_eq!((&sent.value, &sent.name[..6], sent.name.len()), (schema.value(), "Re_u_x", 64));
    let wire = schema.wire(PromptOnly);
    assert_eq!((wire.request_schema(), wire.note()), (None, None));
    assert_eq!(schema.named("領収書").wire(Gemini).request_schema().unwrap().name, "result");
}
