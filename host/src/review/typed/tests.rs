use medialens_document::printed::{Order, Settings};
use serde_json::json;

use super::*;
use crate::review::edit::Operation;

const ENGLISH: &str = "Invoice\nTea 2.00\nCake 4.50\nTotal 7.75\n";
const GERMAN: &str = "Rechnung\nDatum: 25/06/18\nGesamtbetrag 7,75 €\n";

/// The value that is taken, or a list of those that are offered.
fn outcome(conventions: &Conventions, at: &str, text: &str, is_printed: bool) -> Value {
    let schema = "n float, i int, d date, b bool, c cash|credit_card, t, currency".parse().unwrap();
    let typed = Typed { text: text.into(), is_printed };
    read(&typed, &schema, at, &Value::Null, conventions).unwrap_or_else(|refusal| {
        let offered = refusal.offers.iter().map(|offer| match &offer.edit {
            Operation::Take { json } => json.parse::<Value>().unwrap(),
            other => panic!("{other:?}"),
        });
        offered.collect()
    })
}

#[track_caller]
fn assert_reads(document: &str, at: &str, is_printed: bool, cases: Value) {
    let conventions = Conventions::of_text(document, &Settings::default());
    let texts = cases.as_object().unwrap().keys();
    let read = texts.map(|text| (text.clone(), outcome(&conventions, at, text, is_printed)));
    assert_eq!(Value::Object(read.collect()), cases);
}

#[test]
fn a_typed_amount_is_read_whole() {
    let plain = json!({
        "119": 119, "7.75": 7.75, "7,75": 7.75, "-5": -5, "+5": 5, "0.125": 0.125, "1234.567": 1234.567,
        "1,234.50": 1234.5, "1.234,50 €": 1234.5, "1 234,50": 1234.5, "EUR 12": 12, "-$5.00": -5, "(5.00)": -5,
        "12.-": 12, "−5": -5, "١٢": 12, "2.5 million": 2_500_000, "1,500": 1500, "": null,
    });
    assert_reads(ENGLISH, "/n", false, plain);
    let asked = json!({
        "1.500": [1.5, 1500], "12.000": [12, 12000], "-1.500 EUR": [-1.5, -1500], ",5": [0.5], ".5": [0.5],
        "6%": [6, 0.06],
    });
    assert_reads(ENGLISH, "/n", false, asked);
    let conventions = Conventions::of_text(ENGLISH, &Settings::default());
    let slips = [
        "1.5k EUR",
        "--5",
        "12 apples EUR",
        "12x",
        "12e5",
        "1..5",
        "1,,5",
        "1.2.3",
        "12,34.5",
        "1,23,4",
        "5 5",
        "1o5",
        "-(5)",
        "5-3",
        "T-5520",
        "Total 5",
        "12 EUR USD",
        "9400100000000000001234",
        "EUR",
        "(5",
        "5)",
    ];
    for slip in slips {
        assert!(outcome(&conventions, "/n", slip, false).is_array(), "{slip}");
    }
}

#[test]
fn a_clicked_amount_may_have_a_label_and_nothing_else() {
    let cases = json!({
        "1.234": 1.234, "Total: 119,00": 119, "Total:119.00": 119, "$5.00,": 5, "5-": [-5, 5], "6%": [6, 0.06],
        "T-5520": [5520], "2 Tea 4.00": [2, 4], "Tea": [],
    });
    assert_reads(ENGLISH, "/n", true, cases);
    let conventions = Conventions::of_text(ENGLISH, &Settings::default());
    for word in ["2026-03-16", "16/03/2026", "09:30", "A12", "12kg"] {
        assert!(outcome(&conventions, "/n", word, true).is_array(), "{word}");
    }
}

#[test]
fn numbers_follow_the_conventions_of_their_document() {
    assert_reads(GERMAN, "/n", true, json!({"1.191": 1191, "1,191": 1.191}));
    assert_reads(
        GERMAN,
        "/n",
        false,
        json!({"1.191": [1191, 1.191], "1,191": [1.191, 1191], "1.1910": 1.191}),
    );
    assert_reads(
        ENGLISH,
        "/i",
        false,
        json!({"1,234": 1234, "9007199254740993": 9_007_199_254_740_993_u64}),
    );
}

#[test]
fn a_slip_is_no_date_in_another_order() {
    let slips = json!({"31.04.26": [], "30/02/26": [], "31 April 26": [], "32/01/26": [], "2026-02-30": []});
    for document in [ENGLISH, GERMAN] {
        assert_reads(document, "/d", false, slips.clone());
    }
    let cases = json!({
        "03/06/18": "2018-06-03", "2026-03-04": "2026-03-04", "14. März 2026": "2026-03-14", "March 14, 2026": "2026-03-14",
        "12.13.26": ["2026-12-13"], "14.03.2026 x": ["2026-03-14"], "1.2.26 3.4.26": ["2026-02-01", "2026-04-03"],
    });
    assert_reads(GERMAN, "/d", false, cases);
    assert_reads(
        ENGLISH,
        "/d",
        true,
        json!({"03/06/18": ["2018-06-03", "2018-03-06"], "Date: 14 March 2026,": "2026-03-14"}),
    );
    assert_reads(
        "請求書\n発行日 2026/03/01\n合計 1,000円",
        "/d",
        false,
        json!({"26/03/14": "2026-03-14"}),
    );

    let named = |order| {
        Conventions::of_text(ENGLISH, &Settings { date_order: Some(order), ..Settings::default() })
    };
    for (order, text, expected) in [
        (Order::Dmy, "31.04.26", json!([])),
        (Order::Dmy, "03/25/26", json!(["2026-03-25"])),
        (Order::Dmy, "2026-03-04", json!("2026-03-04")),
        (Order::Mdy, "03/04/26", json!("2026-03-04")),
        (Order::Ymd, "31.04.26", json!("2031-04-26")),
    ] {
        assert_eq!(outcome(&named(order), "/d", text, false), expected, "{text}");
    }
}

#[test]
fn other_types_take_only_what_names_a_value() {
    assert_reads(
        GERMAN,
        "/currency",
        false,
        json!({"euro": "EUR", "eur": "EUR", "€": "EUR", "12": [], "btc": ["BTC"], "money": []}),
    );
    assert_reads(ENGLISH, "/b", false, json!({"No": false, "maybe": []}));
    assert_reads(ENGLISH, "/c", false, json!({"CASH": "cash", "credit card": "credit_card"}));
    assert_reads(ENGLISH, "/t", false, json!({" 004170 ": "004170"}));
}

#[test]
fn an_amount_as_the_form_shows_it_is_read_back_and_a_stray_letter_never_is() {
    for (seed, document) in (0..400).zip([ENGLISH, GERMAN].iter().cycle()) {
        let (mut random, conventions) =
            (fastrand::Rng::with_seed(seed), Conventions::of_text(document, &Settings::default()));
        let amount = random.i64(-99_999_999..99_999_999) as f64 / 100.0;
        let mut text = format!("{amount:.2}");
        assert_eq!(outcome(&conventions, "/n", &text, false), amount, "{text}");
        text.insert(random.usize(..=text.len()), random.lowercase());
        let read = outcome(&conventions, "/n", &text, false);
        // A letter at either end may be the sign of a currency.
        assert!(read.is_array() || read.as_f64() == Some(amount), "{text}: {read}");
    }
}
