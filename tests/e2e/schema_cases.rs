//! Schemas as generators write them, and values that are easily cited wrongly.

use serde_json::{Value, json};

use crate::support::{Home, Run};

/// Extracts from these texts, with an `echo` that always gives `reply`.
fn extract(texts: &[(&str, &str)], schema: &str, reply: Value, more: &[&str]) -> Run {
    let home = Home::new();
    home.config(format!("providers.echo.options.replies = [{}]", json!(reply.to_string())));
    let mut args = vec!["extract", "--provider", "echo", "--json", "--schema", schema];
    for (name, text) in texts {
        home.write(name, text);
        args.push(name);
    }
    home.run(&[&args, more].concat())
}

#[test]
fn a_dynamic_reference_is_validated_in_its_scope() {
    let schema = json!({"$id": "https://example.com/names", "$ref": "any-list", "$defs": {
        "name": {"$dynamicAnchor": "entry", "type": "string"},
        "list": {"$id": "any-list", "type": "array", "items": {"$dynamicRef": "#entry"},
            "$defs": {"any": {"$dynamicAnchor": "entry"}}}}});
    let run = extract(&[("a.txt", "pen, 7")], &schema.to_string(), json!(["pen", 7]), &[]);
    assert_eq!(run.exits(1).json()["error"]["kind"], "schema_mismatch");
}

#[test]
fn pydantics_datetime_gets_a_warning_that_names_the_way_round() {
    let schema = r#"{"properties": {"at": {"type": "string", "format": "date-time"}}}"#;
    let run = extract(&[("a.txt", "09:41")], schema, json!({"at": "2026-03-14T09:41:00"}), &[]);
    run.exits(1).says(&["warning", "/properties/at", "WithJsonSchema"]);
}

#[test]
fn zods_exclusive_bound_is_understood() {
    let schema = r#"{"$schema": "https://json-schema.org/draft/2019-09/schema#",
        "properties": {"total": {"type": "number", "exclusiveMinimum": true, "minimum": 0}}}"#;
    extract(&[("a.txt", "239.10")], schema, json!({"total": 239.1}), &[]).ok();
    extract(&[("a.txt", "0")], schema, json!({"total": 0}), &[]).exits(1);
}

#[test]
fn a_presets_name_as_a_schema_is_one_field_and_gets_a_hint() {
    let run = extract(&[("a.txt", "A7")], "invoice", json!({"invoice": "A7"}), &[]);
    assert_eq!(run.ok().says(&["--preset invoice"]).json()["data"], json!({"invoice": "A7"}));
}

#[test]
fn a_part_of_a_spaced_number_is_for_review() {
    let texts = [("a.txt", "Facture\nTotal 1 234,50 €\n")];
    let record =
        extract(&texts, "a float, b float", json!({"a": 234.5, "b": 1234.5}), &["--evidence"]);
    let evidence = &record.ok().json()["evidence"];
    assert_eq!(
        evidence["/a"]["review"],
        "This may be only a part of 1 234,50, so compare it with the page."
    );
    assert_eq!(
        (&evidence["/b"]["status"], &evidence["/b"]["review"]),
        (&json!("found"), &Value::Null)
    );
}

#[test]
fn inputs_that_go_together_are_cited_apart() {
    let texts = [("a.txt", "one\ntwo\nthree\n"), ("b.txt", "Total 18.09\n")];
    let run =
        extract(&texts, "total float", json!({"total": 18.09}), &["--together", "--evidence"]);
    let total = &run.ok().json()["evidence"]["/total"];
    assert_eq!((&total["source"], &total["line"]), (&json!("b.txt"), &json!(1)));
}
