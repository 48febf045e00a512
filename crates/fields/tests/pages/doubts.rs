//! What is unsure has a low confidence, and says why.

use medialens_checks::Rule;
use medialens_document::{Document, Page, Sheet, Word, printed::Conventions};
use medialens_fields::{Chooser, Doubt, Form};
use serde_json::{Value, json};

use crate::{answer, answers, text};

/// The host's default.
const PASSES: f32 = 0.8;

fn number() -> Value {
    json!({"type": "number"})
}

#[test]
fn a_labelled_value_has_its_place_and_passes() {
    let total = answer("Tea  2.00\n\nTotal  2.00", "total", number());
    assert_eq!((total.place.map(|place| place.line), total.doubt), (Some(3), None));
    assert!(total.confidence > 0.95, "{}", total.confidence);
}

#[test]
fn a_tie_is_a_toss_and_names_the_runner_up() {
    let tie = answer(&format!("Seat: 12\nSeat: 14\n{}", "text\n".repeat(20)), "seat", number());
    assert!((0.3..PASSES).contains(&tie.confidence), "{}", tie.confidence);
    let both = [tie.value, tie.runner_up];
    assert!(both.contains(&Some(json!(12))) && both.contains(&Some(json!(14))));
    assert_eq!(tie.weakness, Some(Doubt::NearTie));
}

#[test]
fn a_value_that_only_its_place_speaks_for_is_less_sure_than_a_labelled_one() {
    let confidence = |page| answer(page, "date", json!({})).confidence;
    let placed = confidence("Notes\n3 May 2025\n\nCall again on 9 June 2025");
    assert!(placed < confidence("Notes\nDate: 3 May 2025\n\nCall again on 9 June 2025") - 0.1);
    assert!(answer("Velmora\n\nTea  2.00", "shop", json!({})).confidence < 0.95);
}

#[test]
fn a_value_that_ocr_is_unsure_of_does_not_pass_and_has_its_box() {
    let word =
        |text, left: f32, sure| Word::new(text, Some([left, 0.5, left + 0.1, 0.52].into()), sure);
    for (read, weakness) in [(0.5, Some(Doubt::Illegible { word: None })), (0.99, None)] {
        let words = vec![word("Total", 0.1, 1.0), word("18.09", 0.7, read)];
        let page = Page::lay_out(Sheet { size: [600.0, 800.0], words, ..Sheet::default() });
        let total = answers(&Document::new(vec![page]), json!({"total": number()}), true).remove(0);
        assert_eq!(total.confidence < PASSES, weakness.is_some(), "{}", total.confidence);
        assert_eq!((total.value, total.weakness), (Some(json!(18.09)), weakness));
        assert_eq!(total.place.and_then(|place| place.bounds).map(|it| it.left), Some(0.7));
    }
}

#[test]
fn what_a_document_lacks_is_a_null_that_passes() {
    let page = "Velmora Ltd\nDate: 3 May 2025\nInvoice no: A-17\nTotal  12.00";
    let absent = [
        ("tip", number()),
        ("due_date", json!({})),
        ("iban", json!({})),
        ("order_number", json!({})),
    ];
    for (name, schema) in absent {
        let answer = answer(page, name, schema);
        assert!(answer.value.is_none() && answer.confidence > PASSES, "{name}: {answer:?}");
    }
}

#[test]
fn a_null_is_doubted_while_a_value_of_its_kind_stands_unclaimed() {
    let fields = json!({"date": {}, "due_date": {}, "total": number(), "tip": number()});
    let page = "Velmora Ltd\nDate: 3 May 2025\nKwatsho: 9 June 2025\nTotal  12.00\n\nUmvuzo: 1.50";
    let [_, due, _, tip] = answers(&text(page), fields.clone(), false).try_into().unwrap();
    for (answer, printed) in [(due, json!("9 June 2025")), (tip, json!(1.5))] {
        assert!(answer.value.is_none() && answer.confidence < PASSES, "{answer:?}");
        assert_eq!((answer.doubt, answer.runner_up), (Some(Doubt::Unclaimed), Some(printed)));
    }
    let earlier = answers(&text(&page.replace("June", "April")), fields.clone(), false);
    assert_eq!(earlier[1].doubt, None);
    // A label that names something else claims its value.
    let page = page.replace("Kwatsho", "Delivery date").replace("Umvuzo", "Shipping");
    let all = answers(&text(&page), fields, false);
    assert!(all.iter().all(|it| it.doubt.is_none()), "{all:?}");
}

#[test]
fn a_date_in_the_row_of_a_head_is_unclaimed_too_but_not_those_of_a_table() {
    let row = |day| format!("A-1{day}      2025-05-0{day}    2025-06-0{day}\n");
    for (rows, doubt) in [(1, Some(Doubt::Unclaimed)), (4, None)] {
        let page = "Number    Date          Kwatsho\n".to_owned()
            + &String::from_iter((1..=rows).map(row));
        assert_eq!(answer(&page, "due_date", json!({})).doubt, doubt);
    }
}

#[test]
fn a_total_that_is_printed_many_times_is_no_tax() {
    let page = "Velmora Inc.\n\n$299.00\n\nPlan     1    $299.00    $299.00\n\nTotal    $299.00\nAmount due    $299.00";
    let [tax, _] = answers(&text(page), json!({"tax": number(), "total": number()}), false)
        .try_into()
        .unwrap();
    assert!(tax.value.is_none() && tax.confidence > PASSES, "{tax:?}");
}

#[test]
fn a_date_that_only_stands_in_is_less_sure() {
    let page = "Velmora Ltd\nDate: 3 May 2025\nTotal  12.00";
    let [own, other] = ["date", "zarbun_date"].map(|name| answer(page, name, json!({})));
    assert_eq!(own.value, other.value);
    assert!(other.confidence < own.confidence - 0.03, "{own:?} {other:?}");
}

#[test]
fn a_field_that_takes_judgement_is_null_and_says_so() {
    for (name, schema) in [("category", json!({"enum": ["food", "fuel"]})), ("summary", json!({}))]
    {
        let answer = answer("Velmora Ltd\nStipend  12.00", name, schema);
        assert_eq!((answer.value, answer.doubt), (None, Some(Doubt::NeedsModel)));
    }
}

#[test]
fn a_check_that_only_one_candidate_passes_settles_a_tie() {
    let document = text("Goods: 40.00\nFreight: 5.00\nSum insured: 47.00\nSum insured: 45.00");
    let conventions = Conventions::of(&document, &Default::default());
    let schema =
        json!({"properties": {"goods": number(), "freight": number(), "sum_insured": number()}});
    let form = Form::of(&schema, &conventions).unwrap();
    let rules = [Rule::parse("goods + freight == sum_insured").unwrap()];
    let [free, checked] = [&[][..], &rules].map(|rules| {
        Chooser { rules, ..Chooser::default() }.answer(&form, &document, &conventions).remove(2)
    });
    assert!(free.confidence < PASSES && checked.confidence > PASSES, "{free:?} {checked:?}");
    assert_eq!(checked.value, Some(json!(45)));
}

#[test]
fn choices_of_which_one_may_be_circled_are_a_doubt() {
    let insured =
        answer("Name: Ada Quill\nInsured: Yes No", "insured", json!({"enum": ["yes", "no"]}));
    assert_eq!((insured.value, insured.doubt), (None, Some(Doubt::Unreadable)));
    assert!(insured.confidence < PASSES);
}
