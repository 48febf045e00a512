use std::{ffi::OsStr, fs};

use tempfile::TempDir;

use super::*;

pub(super) fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn argument(text: impl AsRef<OsStr>) -> Result<Schema> {
    Schema::from_argument(text.as_ref())
}

#[test]
fn an_argument_is_a_file_json_or_short() {
    let expected = short("a, b int");
    let json = format!("\u{feff}{:#}", expected.value()).replace('\n', "\r\n");
    let files = [("my schema.JSON", &*json), ("json.txt", &json), ("short.json", "a\r\nb int\r\n")];
    let folder = folder(&files);
    for (name, _) in files {
        assert_eq!(argument(folder.path().join(name)).unwrap().value(), expected.value());
    }
    assert_eq!(argument(&json).unwrap().value(), expected.value());
    for fields in ["total", "file: such as a.json", "w/h float", "src"] {
        assert_eq!(argument(fields).unwrap().columns(None).unwrap().paths.len(), 1, "{fields}");
    }
}

#[test]
fn a_missing_or_damaged_file_is_never_a_short_schema() {
    for name in ["receipt.json", "my receipt.JSON", "schemas/receipt", "./a b", "receipt.jsn"] {
        assert_has(&complaint(argument(name)), &[name, "no such file"]);
    }
    let folder =
        folder(&[("a.json", "oops"), ("b.json", " \n"), ("c", "type: object\nproperties:")]);
    for (name, says) in [("a.json", "not valid JSON"), ("b.json", "empty"), ("c", "YAML")] {
        assert_has(&complaint(argument(folder.path().join(name))), &[name, says]);
    }
}

#[test]
fn a_mistake_names_its_place() {
    let cases: [(&str, &[&str]); 10] = [
        ("{\n // total\n}", &["line 2, column 2", "comments"]),
        (r#"{"properties": {"a": "string"}}"#, &[r#"write {"type": "string"}"#]),
        (r#"{"type": ["string", "nul"]}"#, &["/type/1", "did you mean `null`"]),
        ("{\n \"é\": 1,,\n}", &["line 2, column 9", "not valid JSON"]),
        (
            "{\"properties\": {\n\"a\": {},\n\"b\": {\"type\": \"strng\"}}}",
            &["line 3", "/properties/b/type", "did you mean `string`"],
        ),
        (r#"{"properties": {"a": {"required": true}}}"#, &["beside `properties`"]),
        (r#"{"type": "string", "pattern": "("}"#, &["/pattern"]),
        ("{\"allOf\": [{},\n{\"minimum\": \"1\"}]}", &["line 2", "/allOf/1/minimum"]),
        (r##"{"$ref": "#/$defs/adress", "$defs": {"address": {}}}"##, &["did you mean `address`"]),
        (r#"{"$ref": "other.json"}"#, &["only a schema in a file"]),
    ];
    for (json, says) in cases {
        assert_has(&complaint(json.parse::<Schema>()), says);
    }
}

#[test]
fn json_that_is_no_schema_is_refused_with_advice() {
    let cases = [
        (r#"{"vendor": "Acme", "total": 1.5}"#, "sample"),
        (r#"{"title": "Lunch", "items": [{"name": "tea"}], "total": 3}"#, "sample"),
        (r#"{"type": "invoice", "total": "number"}"#, "sample"),
        (r#"[{"name": "tea"}]"#, "sample"),
        (r#"{"vendor": {"type": "string"}}"#, "put the fields inside"),
        (r#"{"name": "a", "strict": true, "schema": {"type": "object"}}"#, "API request"),
    ];
    for (json, says) in cases {
        assert_has(&complaint(json.parse::<Schema>()), &["not a JSON Schema", says]);
    }
    for json in ["true", "false", "{}", r#"{"type": "object", "own": 1}"#, r#"{"minimum": 1}"#] {
        json.parse::<Schema>().unwrap();
    }
}

#[test]
fn each_draft_asserts_formats_and_tuples() {
    let date = json!({"type": "string", "format": "date"});
    let schemas = [
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "items": [date]}),
        json!({"$schema": "https://json-schema.org/draft-07/schema", "items": [date]}),
        json!({"$schema": "https://json-schema.org/draft/2019-09/schema", "items": [date]}),
        json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "prefixItems": [date]}),
        json!({"$schema": "urn:example:own-dialect", "prefixItems": [date]}),
        json!({"items": [date]}),
    ];
    for schema in schemas.map(schema) {
        schema.validate(&json!(["2024-02-29", 1])).unwrap();
        assert!(schema.validate(&json!(["2023-02-29"])).is_err(), "{schema:?}");
    }
}

#[test]
fn files_that_a_schema_refers_to_are_folded_in() {
    let main = r##"{"$id": "urn:example:order", "$defs": {"money": {"type": "boolean"}},
        "properties": {
            "$ref": {"const": {"$ref": "data.json"}},
            "own": {"$ref": "#/$defs/money"},
            "total": {"$ref": "parts/money.json"},
            "code": {"$ref": "parts/money.json#code"},
            "name": {"$ref": "shared types.json#/any/full%20name"}}}"##;
    let money = r##"{"$id": "urn:example:money", "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {"in": {"$ref": "#/$defs/code"}, "order": {"$ref": "../main.json"}},
        "$defs": {"code": {"$anchor": "code", "enum": ["EUR"]}}}"##;
    let shared = r##"{"any": {"full name": {"$ref": "#/any/text"}, "text": {"type": "string"}}}"##;
    let folder =
        folder(&[("main.json", main), ("parts/money.json", money), ("shared types.json", shared)]);
    let folded = Schema::from_file(folder.path().join("main.json")).unwrap();

    let alone = schema(folded.value().clone());
    let valid = json!({"own": true, "total": {"in": "EUR", "order": {"code": "EUR"}}, "name": "A"});
    alone.validate(&valid).unwrap();
    let invalid = json!({"own": 1, "total": {"in": "X", "order": {"code": "X"}}, "name": 1});
    let message = alone.validate(&invalid).unwrap_err().message;
    assert_has(&message, &["/own:", "/total/in:", "/total/order/code:", "/name:"]);
}

#[test]
fn a_reference_that_cannot_be_followed_says_why() {
    let cases = [
        ("http://localhost/a.json", "relative path"),
        ("file:///a.json", "relative path"),
        ("missing.json", "no such file"),
        ("broken.json", "line 1, column 2"),
    ];
    for (target, says) in cases {
        let main = json!({"$ref": target}).to_string();
        let folder = folder(&[("main.json", &main), ("broken.json", "{,")]);
        assert_has(&complaint(Schema::from_file(folder.path().join("main.json"))), &[target, says]);
    }
}

#[test]
fn the_name_is_given_or_the_title_or_result() {
    let titled = schema(json!({"title": "Lab report"}));
    assert_eq!(titled.name(), "Lab report");
    assert_eq!(titled.named("assay").name(), "assay");
    assert_eq!(short("a").named(" ").name(), "result");
}
