//! Schemas as `extract` takes them, and replies as it reads them.

use serde_json::json;

use crate::support::{Home, Run, pictures};

/// A home with a picture to extract from, whose `echo` always gives `reply`.
fn replying(reply: &str) -> Home {
    let home = Home::new();
    home.config(format!("[providers.echo.options]\nreplies = [{}]", json!(reply)));
    home.write("a.png", pictures::png(32, 32));
    home
}

fn extract(home: &Home, schema: &str) -> Run {
    home.run(&["extract", "a.png", "--provider", "echo", "--schema", schema])
}

#[test]
fn a_short_schema_gets_the_json_out_of_a_chatty_reply() {
    let home = replying("Sure!\n```json\n{\"vendor\": \"a ``` b\", \"total\": 4.5}\n```\nMore?");
    let run = extract(&home, "vendor, total float, tip? float").ok();
    assert_eq!(run.json(), json!({"vendor": "a ``` b", "total": 4.5}));
}

#[test]
fn a_file_saved_on_windows_may_refer_to_its_neighbour() {
    let home = replying(r#"{"total": "4.50"}"#);
    let schema = "\u{feff}{\r\n\"properties\": {\"total\": {\"$ref\": \"money.json\"}}\r\n}";
    let utf16: Vec<u8> = schema.encode_utf16().flat_map(u16::to_le_bytes).collect();
    home.write("schemas/receipt.json", utf16);
    home.write("schemas/money.json", r#"{"type": "string"}"#);
    assert_eq!(extract(&home, "schemas/receipt.json").ok().json(), json!({"total": "4.50"}));

    home.write("schemas/money.json", r#"{"type": "number"}"#);
    let run = extract(&home, "schemas/receipt.json").exits(1).says(&["/total", "number"]);
    assert_eq!(run.stdout, "");
}

#[test]
fn no_part_of_an_unfinished_reply_is_printed() {
    let home = replying(r#"{"items": [{"total": 1}, {"tot"#);
    assert_eq!(extract(&home, "total float").exits(1).says(&["cut off"]).stdout, "");
}

#[test]
fn a_mistake_in_the_schema_is_bad_usage() {
    let home = replying("{}");
    home.write("typo.json", "{\n\"type\": \"objet\"\n}");
    extract(&home, "typo.json").exits(2).says(&["typo.json", "line 2", "did you mean `object`"]);
    extract(&home, "gone.json").exits(2).says(&["gone.json", "no such file"]);
    extract(&home, "vendor, total flaot").exits(2).says(&["column 15", "did you mean `float`"]);
    extract(&home, r#"{"vendor": "Acme"}"#).exits(2).says(&["not a JSON Schema"]);
}

#[test]
fn a_keyword_that_would_have_no_effect_is_a_warning() {
    let schema = r#"{"type": "object", "properties": {"a": {}}, "require": ["a"]}"#;
    extract(&replying("{}"), schema).ok().says(&["warning", "did you mean `required`"]);
}

#[test]
fn a_number_that_would_be_rounded_is_refused() {
    let digits = "9400111899223197428490";
    let run = extract(&replying(&format!(r#"{{"parcel": {digits}}}"#)), "parcel int");
    assert_eq!(run.exits(1).says(&[digits, "a string"]).stdout, "");
    let run = extract(&replying(&format!(r#"{{"parcel": "{digits}"}}"#)), "parcel");
    assert_eq!(run.ok().json()["parcel"], digits);
}

#[test]
fn reasoning_is_no_part_of_a_description() {
    let home = replying("<think>\nFive points.\n</think>\n\nA star.");
    assert_eq!(home.run(&["describe", "a.png", "--provider", "echo"]).ok().stdout, "A star.\n");
}
