//! The chooser: with the first line as the names of fields and the rest as a page, every field gets
//! a value of its type or none, and a confidence.
#![no_main]

use medialens_document::{Document, Page, ReadBy, printed::Conventions};
use medialens_fields::{Chooser, Form};
use serde_json::{Map, Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (names, page) = text.split_once('\n').unwrap_or((text, text));
    let names = names.split(',').chain(["total", "date", "supplier", "city", "tax", "address"]);
    let typed = names.zip(["number", "string", "string"].into_iter().cycle());
    let properties: Map<String, Value> =
        typed.map(|(name, of)| (name.into(), json!({"type": of}))).collect();
    let required: Vec<_> = properties.keys().collect();
    let document = Document::new(vec![Page::from_text(1, ReadBy::Text, page)]);
    let conventions = Conventions::of(&document, &Default::default());
    let schema = json!({"properties": properties, "required": required});
    let Some(form) = Form::of(&schema, &conventions) else { return };
    for (answer, schema) in
        Chooser::default().answer(&form, &document, &conventions).iter().zip(properties.values())
    {
        let is_number = schema["type"] == "number";
        assert!(answer.value.iter().all(|it| it.is_number() == is_number), "{answer:?}");
        assert!((0.0..1.0).contains(&answer.confidence), "{answer:?}");
    }
});
