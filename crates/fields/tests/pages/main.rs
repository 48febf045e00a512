//! The chooser on small made-up pages.

mod doubts;
mod kinds;
mod languages;
mod long;
mod prompts;
mod robustness;
mod roles;

use medialens_document::{Document, Page, ReadBy, printed::Conventions};
use medialens_fields::{Answer, Chooser, Form};
use serde_json::{Map, Value, json};

fn text(text: &str) -> Document {
    Document::new(vec![Page::from_text(1, ReadBy::Text, text)])
}

fn answers(document: &Document, properties: Value, is_required: bool) -> Vec<Answer> {
    let names = properties.as_object().into_iter().flat_map(Map::keys);
    let required: Vec<&String> = names.filter(|_| is_required).collect();
    let conventions = Conventions::of(document, &Default::default());
    let form = Form::of(&json!({"properties": properties, "required": required}), &conventions);
    Chooser::default().answer(&form.expect("the schema is a form"), document, &conventions)
}

fn answer(page: &str, name: &str, schema: Value) -> Answer {
    answers(&text(page), json!({name: schema}), false).remove(0)
}

/// Asks for the keys of `expected`, with the types of its values, both as required fields and not.
/// A description may follow a key's `:`, and `a|b` are two names for one field.
#[track_caller]
fn assert_reads(page: &str, expected: Value) {
    let (document, mut wrong) = (text(page), Vec::new());
    for (keys, value) in expected.as_object().into_iter().flatten() {
        let (names, description) = keys.split_once(": ").unwrap_or((keys, ""));
        let is_date = value
            .as_str()
            .is_some_and(|it| it.parse::<jiff::civil::Date>().is_ok() && it.contains('-'));
        let mut schema = match value {
            _ if is_date => json!({"type": "string", "format": "date"}),
            Value::String(_) => json!({"type": "string"}),
            Value::Bool(_) => json!({"type": "boolean"}),
            _ => json!({"type": "number"}),
        };
        schema["description"] = description.into();
        for (name, is_required) in names.split('|').flat_map(|name| [(name, false), (name, true)]) {
            let answer = answers(&document, json!({name: schema}), is_required).remove(0);
            let own = answer.value.unwrap_or_default();
            if own != *value && !(is_required && value.is_null()) {
                wrong.push(format!("{name}: {own}, not {value}"));
            }
        }
    }
    wrong.dedup();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
