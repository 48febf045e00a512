//! Which occurrence is cited, and what is said of it.

use std::cell::Cell;

use medialens_document::{Block, Bounds, Line, Table, Word};

use super::*;

fn lines(data: &Value, text: &str) -> Vec<Option<u32>> {
    let all = gather(data, &context(&[("a", &page(1, text))])).unwrap();
    all.iter().map(|(_, evidence)| evidence.line.filter(|_| !evidence.is_doubtful())).collect()
}

/// Words a tenth of the page wide, on lines a tenth high. OCR is unsure of those with `?` in front.
fn scan(text: &str) -> Document {
    let line = |(text, down): (&str, u8)| {
        let word = |(text, across): (&str, u8)| {
            let edges = [across, down, across + 1, down + 1].map(|it| f32::from(it) / 10.0);
            let confidence = if text.starts_with('?') { 0.4 } else { 0.99 };
            Word::new(text.trim_start_matches('?'), Some(Bounds::from(edges)), confidence)
        };
        Line { words: text.split(' ').zip(0..).map(word).collect() }
    };
    let mut scan = page(1, "");
    scan.pages[0].blocks = vec![Block::Paragraph(text.lines().zip(0..).map(line).collect())];
    scan
}

fn citations(all: Value) -> BTreeMap<String, Citation> {
    serde_json::from_value(all).unwrap()
}

#[test]
fn the_box_is_around_the_words_of_the_value() {
    let documents = [("a", &scan("from Harbour Books Ltd\nTotal 12.50"))];
    let all = json!(gather(&json!(["Harbour Books", 12.5]), &context(&documents)).unwrap());
    assert_eq!(all[0][1]["box"], json!([0.1, 0.0, 0.3, 0.1]));
    assert_eq!(all[1][1]["box"], json!([0.1, 0.1, 0.2, 0.2]));
}

#[test]
fn a_citation_chooses_the_place_and_keeps_its_review() {
    let documents = [("a", &scan("Net 9.00")), ("b", &scan("Net 9.00\nTotal 9.00\nTax 0.50"))];
    let citations = &citations(json!({
        "/by_line": {"page_index": 1, "line": 2, "review": "a close call", "runner_up": 8},
        "/by_box": {"page_index": 1, "box": [0.11, 0.1, 0.19, 0.2]},
        "/elsewhere": {"page_index": 1, "line": 2},
        "/nowhere": {"page_index": 7, "line": 0},
        "/invented": {"page_index": 1, "line": 3},
    }));
    let data = json!({"by_line": 9, "by_box": 9, "elsewhere": 0.5, "nowhere": 9, "invented": 4});
    let all = gather(&data, &SearchContext { citations, ..context(&documents) }).unwrap();
    let places = all.iter().map(|(_, it)| (it.source.as_deref().unwrap(), it.line.unwrap()));
    assert_eq!(places.collect::<Vec<_>>(), [("b", 2), ("b", 2), ("b", 3), ("a", 1), ("b", 3)]);
    assert_eq!(
        (all[0].1.review.as_deref(), &all[0].1.runner_up),
        (Some("A close call. It could be 8 instead."), &Some(json!(8)))
    );
    assert_eq!(json!(all[1].1.bounds), json!([0.11, 0.1, 0.19, 0.2]));
    assert_eq!(all[4].1.status, NotFound);
}

#[test]
fn a_null_has_an_entry_with_the_providers_doubt_also_in_a_piece() {
    let data = json!({"a": null, "b": null});
    let citations = citations(json!({"/a": {"review": "unsure"}, "/b": {}, "/c": {"review": "x"}}));
    let piece = AnsweredPiece { data: data.clone(), documents: &[], citations };
    let citations = &merge(None, vec![piece], &Default::default(), &|| false).unwrap().citations;
    let all = gather(&data, &SearchContext { citations, ..context(&[]) }).unwrap();
    let details = json!([{"code": "other", "message": "unsure"}]);
    let entry = json!({
        "status": "unchecked", "confidence": 0.45,
        "doubts": ["other"], "doubt_details": details, "review": "unsure",
    });
    let plain = json!({"status": "unchecked", "confidence": 0.9});
    assert_eq!(json!(all), json!([["/a", entry], ["/b", plain]]));
    assert_eq!(serde_json::from_value::<Evidence>(entry).unwrap(), all[0].1);
}

#[test]
fn an_unsure_word_counts_only_if_the_model_copied_it_and_cited_nothing() {
    let documents = [("a", &scan("?Total 1.00 ?2.00"))];
    let doubts = |was_shown_ocr, citations| {
        let context = SearchContext { was_shown_ocr, citations, ..context(&documents) };
        let all = gather(&json!([1, 2]), &context).unwrap();
        all.into_iter().filter_map(|(_, evidence)| evidence.review).collect::<Vec<_>>()
    };
    let cited = citations(json!({"/0": {"page_index": 0, "line": 1}}));
    assert_eq!(
        doubts(true, &NO_CITATIONS),
        ["“2.00” is hard to read, so compare it with the page."]
    );
    assert!(doubts(false, &NO_CITATIONS).is_empty() && doubts(true, &cited).is_empty());
}

#[test]
fn a_currency_is_checked_against_the_signs() {
    let schema: Schema = "currency EUR|USD|CAD|MYR".parse().unwrap();
    let evidence_for = |code: &str, text: &str| {
        let documents = [("a", &page(1, text))];
        let context = SearchContext { schema: Some(&schema), ..context(&documents) };
        let evidence = gather(&json!({"currency": code}), &context).unwrap().remove(0).1;
        (evidence.status, evidence.review.is_some())
    };
    for (code, text) in [("EUR", "5,00 €"), ("MYR", "RM5.00"), ("CAD", "$5"), ("CAD", "$5 CAD")] {
        assert_eq!(evidence_for(code, text), (Found, false), "{code} in {text}");
    }
    assert_eq!(evidence_for("USD", "$5, in CAD"), (Found, true));
    assert_eq!(evidence_for("USD", "5,00 €"), (NotFound, true));
    assert_absent(&[("CAD", "$5")]);
}

#[test]
fn an_items_values_come_from_one_row() {
    let text = "Order 2\nTea  1  2.00\nJam  2  2.00\nTea  2  4.00\nTea  1  2.00\nDesk 2 150.00";
    let items = json!([["Tea", 2, 4], ["Tea", 1, 2], ["Jam", 2, 2], ["Desk", 2, 150]]);
    let item = |it: &Value| json!({"name": it[0], "count": it[1], "amount": it[2]});
    let items = items.as_array().unwrap().iter().map(item).collect();
    assert_eq!(lines(&items, text), [4, 5, 3, 6].map(|line| [Some(line); 3]).concat());
}

#[test]
fn text_that_wraps_in_its_cell_is_found() {
    let cell = |text: &str| page(1, text).pages[0].lines().map(|it| it.parts[0].clone()).collect();
    let mut document = page(1, "Items");
    let rows = vec![
        vec![cell("Oak desk,\nleft-handed"), cell("250.00")],
        vec![cell("Lamp"), cell("9.00")],
    ];
    document.pages[0].blocks.push(Block::Table(Table::new(0, rows)));
    let data = json!({"a": "Oak desk, left-handed", "b": "left-handed", "c": 250, "d": 9});
    let all = gather(&data, &context(&[("a", &document)])).unwrap();
    assert_eq!(all.iter().map(|(_, it)| it.line).collect::<Vec<_>>(), [2, 3, 2, 4].map(Some));
}

#[test]
fn each_row_of_a_long_list_is_found_in_any_order() {
    let name = |row: u32| format!("Payment to supplier {}", row * 7 % 5_003);
    let text: Vec<_> = (1..=5_000).map(|row| format!("{}  {}.50", name(row), row % 9)).collect();
    let mut order: Vec<u32> = (1..=5_000).collect();
    fastrand::Rng::with_seed(2).shuffle(&mut order[4_700..]);
    let item = |&row: &u32| json!({"name": name(row), "amount": f64::from(row % 9) + 0.5});
    let found = lines(&order.iter().map(item).collect(), &text.join("\n"));
    assert!(found.iter().eq(&order.iter().flat_map(|&row| [Some(row); 2]).collect::<Vec<_>>()));
}

#[test]
fn it_stops_in_the_middle_of_a_list_when_cancelled() {
    let asked = Cell::new(0);
    let is_cancelled = &|| asked.replace(asked.get() + 1) == 50;
    let error =
        gather(&json!(vec![1; 100]), &SearchContext { is_cancelled, ..context(&[]) }).unwrap_err();
    assert_eq!((error.kind, asked.get()), (ErrorKind::Cancelled, 51));
}
