//! Two invoices in each language. A language model wrote them, with their right values.

use std::fs;

use medialens_document::{Bounds, Document, Page, Sheet, Word};
use medialens_language::{Languages, script};
use serde_json::{Value, json};

use super::{answers, text};

/// The invoice as a printer would set it, in a font whose characters are half as wide as high.
fn drawn(invoice: &str) -> Document {
    let (columns, rows) = (130.0, 80.0);
    let mut words = Vec::new();
    for (line, row) in invoice.lines().zip(4_u8..) {
        let (mut left, top) = (6.0, f32::from(row) * 1.4);
        for word in line.split(' ') {
            let width = script::columns(word) as f32;
            let bounds = [left / columns, top / rows, (left + width) / columns, (top + 1.0) / rows];
            words.extend(
                (!word.is_empty()).then(|| Word::new(word, Some(Bounds::from(bounds)), 1.0)),
            );
            left += width + 1.0;
        }
    }
    let sheet = Sheet { number: 1, size: [columns * 5.0, rows * 10.0], words, ..Sheet::default() };
    Document::new(vec![Page::lay_out(sheet)])
}

#[test]
fn an_invoice_in_each_language_gives_its_values() {
    let date = json!({"type": "string", "format": "date"});
    let (words, number) = (json!({"type": "string"}), json!({"type": "number"}));
    let properties = json!({
        "invoice_number": words, "date": date, "due_date": date, "currency": words,
        "net": number, "tax": number, "total": number,
    });
    let mut wrong = Vec::new();
    for code in Languages::built_in().codes() {
        let file = format!("{}/tests/invoices/{code}.txt", env!("CARGO_MANIFEST_DIR"));
        let file = fs::read_to_string(file).unwrap_or_else(|_| panic!("{code} has no invoice"));
        for (labelled, at) in file.split("=== ").skip(1).zip(1..) {
            let (expected, invoice) = labelled.split_once('\n').expect("the values have a line");
            let expected: Value = serde_json::from_str(expected).expect("the values are JSON");
            for (how, document) in [("drawn", drawn(invoice)), ("as text", text(invoice))] {
                let names = properties.as_object().into_iter().flat_map(|it| it.keys());
                for (name, answer) in names.zip(answers(&document, properties.clone(), false)) {
                    let (own, right) = (answer.value.unwrap_or_default(), &expected[name]);
                    if own != *right && (own.as_f64() != right.as_f64() || !own.is_number()) {
                        wrong.push(format!("{code} {at}, {how}: {name} is {own}, not {right}"));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
