//! What is unsure is doubted, left out or handed to a model.

use medialens_document::{Document, Page, Sheet, Word};
use medialens_fields::Doubt;
use serde_json::{Value, json};

use crate::{answer, answers, text};

fn number() -> Value {
    json!({"type": "number"})
}

#[test]
fn a_labelled_value_has_its_place_and_no_doubt() {
    let total = answer("Tea  2.00\n\nTotal  2.00", "total", number());
    assert_eq!((total.place.map(|place| place.line), total.doubt), (Some(3), None));
}

#[test]
fn a_near_tie_names_the_runner_up_and_a_tie_goes_to_the_model() {
    let near = answer("Invoice no: A-17\n\n\n\nReceipt no: B-99", "number", json!({}));
    assert_eq!((near.doubt, near.runner_up), (Some(Doubt::NearTie), Some(json!("B-99"))));
    assert!(near.question.is_none());

    let tie = answer(&format!("Seat: 12\nSeat: 14\n{}", "text\n".repeat(20)), "seat", number());
    assert_eq!(tie.question.map(|question| question.options.len()), Some(2));
}

#[test]
fn a_value_that_only_its_place_speaks_for_is_doubted() {
    let date = answer("Notes\n3 May 2025\n\nCall again on 9 June 2025", "date", json!({}));
    assert!(date.value == Some(json!("3 May 2025")) && date.doubt.is_some());
    assert_eq!(answer("Velmora\n\nTea  2.00", "shop", json!({})).doubt, Some(Doubt::Unlabelled));
}

#[test]
fn a_value_that_ocr_is_unsure_of_is_doubted_and_has_its_box() {
    let word =
        |text, left: f32, sure| Word::new(text, Some([left, 0.5, left + 0.1, 0.52].into()), sure);
    for (confidence, doubt) in [(0.5, Some(Doubt::Illegible { word: None })), (0.95, None)] {
        let words = vec![word("Total", 0.1, 1.0), word("18.09", 0.7, confidence)];
        let page = Page::lay_out(Sheet { size: [600.0, 800.0], words, ..Sheet::default() });
        let total = answers(&Document::new(vec![page]), json!({"total": number()}), true).remove(0);
        assert_eq!((total.value, total.doubt), (Some(json!(18.09)), doubt));
        assert_eq!(total.place.and_then(|place| place.bounds).map(|it| it.left), Some(0.7));
    }
}

#[test]
fn what_a_document_lacks_is_absent_without_a_model() {
    let page = "Velmora Ltd\nDate: 3 May 2025\nInvoice no: A-17\nTotal  12.00";
    for (name, schema) in [
        ("tip", number()),
        ("due_date", json!({})),
        ("iban", json!({})),
        ("order_number", json!({})),
    ] {
        let answer = answer(page, name, schema);
        assert!(answer.value.is_none() && answer.question.is_none(), "{name}: {answer:?}");
    }
}

#[test]
fn the_model_gets_what_the_layout_cannot_tell() {
    let page = "Velmora Ltd\nStipend  12.00";
    let asked = |name, schema| answer(page, name, schema).question.expect("the model is asked");
    assert!(asked("category", json!({"enum": ["food", "fuel"]})).is_judgement);
    assert!(asked("summary", json!({})).passages.contains("Stipend"));
    assert_eq!(asked("allowance", number()).options[0].value, 12);
    assert!(answers(&text(""), json!({"total": number()}), false)[0].question.is_some());
}
