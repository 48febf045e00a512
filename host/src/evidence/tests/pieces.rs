//! Answers to pieces, merged by their texts.

use medialens_document::{Block, Table};

use super::*;

fn merged_from(schema: &Schema, pieces: Vec<(Document, Value)>) -> Result<Merged> {
    let documents: Vec<_> = pieces.iter().map(|(document, _)| [("a", document)]).collect();
    let relaxed = schema.for_piece()?;
    let pieces = pieces.iter().zip(&documents).map(|((_, data), documents)| {
        relaxed.validate(data).unwrap();
        AnsweredPiece { data: data.clone(), documents, citations: BTreeMap::new() }
    });
    merge(Some(schema), pieces.collect(), &Default::default(), &|| false)
}

/// Each piece is one page.
fn merged(schema: &str, pieces: &[(&str, Value)]) -> Result<Merged> {
    let pieces = pieces.iter().zip(1..).map(|((text, data), at)| (page(at, text), data.clone()));
    merged_from(&schema.parse()?, pieces.collect())
}

#[test]
fn single_values_go_by_their_evidence_and_a_dispute_names_both_pages() {
    let whole = merged(
        "vendor, total float, paid bool, to {city, zip}, tip? float, tags [str]",
        &[
            (
                "Acme, Leeds",
                json!({"vendor": "Acme", "total": 7, "paid": false, "to": {"city": "Leeds"}}),
            ),
            ("nothing", json!({"vendor": "", "to": null, "tags": null})),
            (
                "ACME LS1 Total 9.00",
                json!({"vendor": "ACME", "total": 9, "paid": true, "to": {"zip": "LS1"}}),
            ),
        ],
    );
    let Merged { data, citations, .. } = whole.unwrap();
    let to = json!({"city": "Leeds", "zip": "LS1"});
    assert_eq!(data, json!({"vendor": "Acme", "total": 9, "paid": true, "to": to, "tags": []}));
    assert_eq!(citations.keys().collect::<Vec<_>>(), ["/paid", "/total"]);
    let review = crate::doubt::review(&citations["/total"].doubts, Some(&json!(7)));
    assert_eq!(
        review.as_deref(),
        Some("Page 3 gives 9 but page 1 gives 7, so check which is right.")
    );
    assert_eq!(citations["/total"].runner_up, Some(json!(7)));
}

#[test]
fn the_whole_is_held_to_the_users_schema() {
    let error =
        merged("vendor, total float", &[("Acme", json!({"vendor": "Acme"}))]).err().unwrap();
    assert!(error.kind == ErrorKind::SchemaMismatch && error.message.contains("total"), "{error}");

    let set =
        r#"{"type": "array", "items": {"type": "string"}, "minItems": 3, "uniqueItems": true}"#;
    let pieces = [("a b", json!(["a", "b"])), ("", json!([])), ("c a", json!(["c", "a"]))];
    assert_eq!(merged(set, &pieces).unwrap().data, json!(["a", "b", "c"]));
    assert!(merged(set, &pieces[..2]).is_err());
}

#[test]
fn a_repeat_at_a_seam_stays_only_if_it_is_printed() {
    let tea = json!({"name": "Tea", "price": 2.5});
    let rows = |text, count| {
        let pieces = [("Tea  2.50", json!([tea])), (text, json!(vec![&tea; count]))];
        let whole = merged("[name, price float]", &pieces).unwrap();
        (whole.data.as_array().unwrap().len(), whole.citations.len())
    };
    assert_eq!(rows("Tea  2.50", 1), (2, 0));
    assert_eq!(rows("Tea  2.50\nTea  2.50", 2), (3, 0));
    assert_eq!(rows("Tea  2.50", 2), (2, 0));
    assert_eq!(rows("Thank you", 1), (1, 0));
    assert_eq!(rows("T3a  2.50", 1), (2, 2), "a misread row is kept for review");
    assert_eq!(rows("Brought forward: Tea  2.50", 1), (1, 0));
    assert_eq!(rows("", 1), (2, 2), "without text, it is kept for review");
}

#[test]
fn rows_that_share_a_line_or_speak_of_a_transfer_are_true_repeats() {
    let (tea, cake) = (json!({"name": "Tea", "price": 2.5}), json!({"name": "Cake", "price": 4.1}));
    let line = ("Tea 2.50, Tea 2.50, Cake 4.10, Tea 2.50", json!([tea, tea, cake, tea]));
    let transfer =
        ("Übertrag auf Sparkonto  2.50", json!([{"name": "Übertrag auf Sparkonto", "price": 2.5}]));
    for (piece, count) in [(line, 8), (transfer, 2)] {
        let whole = merged("[name, price float]", &[piece.clone(), piece]).unwrap();
        assert_eq!((whole.data.as_array().unwrap().len(), whole.dropped), (count, 0));
    }
}

#[test]
fn names_that_every_piece_mentions_stand_once() {
    let piece = (
        "From this day on, Acme Ltd shall pay Beta GmbH as is said here.",
        json!(["Acme Ltd", "Beta GmbH"]),
    );
    let whole = merged("[str]", &[piece.clone(), piece.clone()]).unwrap();
    assert_eq!((whole.data, whole.dropped), (piece.1, 2));
}

#[test]
fn whole_rows_are_not_fused_because_they_have_a_list() {
    for tags in [json!([]), json!(["x"])] {
        let (debit, credit) = (
            json!({"debit": 1, "credit": null, "tags": tags}),
            json!({"debit": null, "credit": 2, "tags": tags}),
        );
        let pieces = [("1 x", json!([debit])), ("2 x\n1 x\n2 x", json!([credit, debit, credit]))];
        let whole = merged("[debit? int, credit? int, tags [str]]", &pieces).unwrap();
        assert_eq!(whole.data, json!([debit, credit, debit, credit]));
    }
}

#[test]
fn an_item_with_a_list_goes_on_in_the_next_piece() {
    let pieces = [
        ("Fruit\napple", json!([{"title": "Fruit", "lines": ["apple"]}])),
        ("pear\nNuts\npecan", json!([{"lines": ["pear"]}, {"title": "Nuts", "lines": ["pecan"]}])),
        ("Nuts (continued)\nwalnut", json!([{"title": "Nuts", "lines": ["walnut"]}])),
        ("Nuts\nalmond", json!([{"title": "Nuts", "lines": ["almond"]}])),
    ];
    let expected = json!([
        {"title": "Fruit", "lines": ["apple", "pear"]},
        {"title": "Nuts", "lines": ["pecan", "walnut"]},
        {"title": "Nuts", "lines": ["almond"]},
    ]);
    assert_eq!(merged("[title, lines [str]]", &pieces).unwrap().data, expected);

    let pieces = [
        ("Bill A7\ntea", json!([{"id": "A7", "lines": ["tea"]}])),
        ("jam\nTotal 9", json!([{"id": null, "lines": ["jam"], "total": 9}])),
    ];
    let expected = json!([{"id": "A7", "lines": ["tea", "jam"], "total": 9}]);
    assert_eq!(merged("[id, lines [str], total int]", &pieces).unwrap().data, expected);
}

/// The model reads the header as a row too, and at times says the last piece's last row again.
#[test]
fn any_ledger_comes_back_whole_however_it_is_cut() {
    let schema: Schema = "account, rows [name, amount float]".parse().unwrap();
    let cell = |text: &str| vec![page(1, text).pages[0].lines().next().unwrap().parts[0].clone()];
    let item = |(name, amount): &(&str, u8)| json!({"name": name, "amount": amount});
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let row = |_| (random.choice(["Rent", "Tea", "Fuel"]).unwrap(), random.u8(1..4));
        let rows: Vec<_> = (0..30).map(row).collect();
        let (header, mut pieces, mut start) = (("Opening", 99), Vec::new(), 0);
        while start < rows.len() {
            let own = &rows[start..rows.len().min(start + random.usize(..6))];
            let last = rows[..start].last().filter(|it| own.iter().all(|own| own.0 != it.0));
            let said = [&header].into_iter().chain(last.filter(|_| random.bool())).chain(own);
            let cells = [&header].into_iter().chain(own);
            let cells = cells.map(|(name, amount)| vec![cell(name), cell(&amount.to_string())]);
            let mut document = page(1, if start == 0 { "Account K7" } else { "" });
            document.pages[0].blocks.push(Block::Table(Table::new(1, cells.collect())));
            let said: Vec<_> = said.map(item).collect();
            pieces.push((document, json!({"account": (start == 0).then_some("K7"), "rows": said})));
            start += own.len();
        }
        let whole = merged_from(&schema, pieces).unwrap();
        let expected: Vec<_> = [&header].into_iter().chain(&rows).map(item).collect();
        assert_eq!(whole.data, json!({"account": "K7", "rows": expected}), "seed {seed}");
        assert!(whole.citations.is_empty(), "seed {seed}");
    }
}
