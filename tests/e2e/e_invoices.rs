//! What an e-invoice says of itself, from `tests/cases/e-invoices`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Home,
    pdf::{Pdf, text_at},
    project,
};

fn case(name: &str) -> Vec<u8> {
    fs::read(project().join("tests/cases/e-invoices").join(name)).unwrap()
}

fn records(files: &[(&str, Vec<u8>)], flags: &[&str]) -> Vec<Value> {
    let home = Home::with_local();
    files.iter().for_each(|(name, bytes)| _ = home.write(name, bytes));
    let names = Vec::from_iter(files.iter().map(|(name, _)| *name));
    home.run(&[&["extract", "--preset", "invoice", "--json"], flags, &names].concat())
        .ok()
        .records()
}

fn extract(name: &str) -> Value {
    records(&[(name, case(name))], &[]).remove(0)
}

fn amounts(record: &Value) -> Value {
    record["data"]["items"].as_array().unwrap().iter().map(|item| item["amount"].clone()).collect()
}

#[track_caller]
fn assert_passes(record: &Value) {
    let text = record.to_string();
    assert!(!text.contains("\"review\"") && !text.contains("\"failed\""), "{record}");
}

/// The invoice of `false-doubts-a.xml`, with these lines on its page.
fn printed(rows: &[[&str; 2]]) -> Pdf {
    let head = [
        ["Tessmar", ""],
        ["Rechnung R-5522", ""],
        ["Datum: 19.05.2026", ""],
        ["Beschreibung", "Betrag"],
    ];
    let sums = [["Netto", "300,00"], ["MwSt. 19%", "57,00"], ["Gesamtbetrag", "357,00 EUR"]];
    let row = |([left, right], at): ([&str; 2], i32)| {
        text_at(72, 700 - 18 * at, left) + " " + &text_at(400, 700 - 18 * at, right) + " "
    };
    Pdf::default()
        .page(&String::from_iter([&head[..], rows, &sums].concat().into_iter().zip(0..).map(row)))
}

#[test]
fn a_credit_note_is_negative_under_each_of_its_codes() {
    for name in ["credit-codes-a.xml", "credit-codes-b.xml", "credit-codes-c.xml"] {
        let record = extract(name);
        assert_eq!(["net", "tax", "total"].map(|it| record["data"][it].clone()), [-300, -57, -357]);
        assert_eq!(amounts(&record), json!([-240, -60]));
        assert!(record["notes"].to_string().contains("credit note"), "{record}");
        assert_passes(&record);
    }
}

#[test]
fn its_type_and_what_is_still_due_reach_the_record() {
    let review = |name| extract(name)["evidence"]["/total"]["review"].to_string();
    let home = Home::new();
    home.write("a.xml", case("other-types-a.xml"));
    home.run(&["extract", "a.xml", "--preset", "invoice"]).exits(1).says(&["is a pro forma"]);
    assert!(review("other-types-b.xml").contains("self-billed"));
    assert_passes(&extract("other-types-plain.xml"));
    let record = extract("prepaid-a.xml");
    assert_eq!(record["data"]["total"], 357);
    assert_eq!(
        record["evidence"]["/total"]["doubt_details"],
        json!([{"code": "amount_due", "amount": 157}])
    );
    assert!(record["notes"].to_string().contains("200.00 was paid in advance, and 157.00 is due"));
}

#[test]
fn its_encoding_envelope_and_group_lines_are_understood() {
    assert_eq!(extract("declared-encoding-a.xml")["data"]["supplier"], "Cœur de Brume SARL");
    let data = &extract("envelope-a.xml")["data"];
    let values = json!(["supplier", "invoice_number", "date", "tax", "total"].map(|it| &data[it]));
    assert_eq!(values, json!(["Veldhorst Verpakking BV", "V-2605", "2026-06-15", 42, 242]));
    assert_eq!(amounts(&extract("group-lines-a.xml")), json!([240, 60]));
}

#[test]
fn a_right_one_has_no_doubt() {
    assert_passes(&extract("false-doubts-a.xml"));
    assert_passes(&extract("false-doubts-b.pdf"));
}

#[test]
fn a_profile_without_lines_takes_them_from_its_page() {
    let extract = |rows: &[[&str; 2]]| {
        let pdf = printed(rows).embedding("factur-x.xml", &case("false-doubts-a.xml"));
        records(&[("a.pdf", pdf.bytes())], &[]).remove(0)
    };
    let record = extract(&[["Papier", "240,00"], ["Toner", "60,00"]]);
    assert_eq!(amounts(&record), json!([240, 60]));
    assert_passes(&record);

    let record = extract(&[["Papier", "240,00"], ["Toner", "90,00"]]);
    assert!(record["evidence"]["/items/1/amount"]["review"].is_string(), "{record}");
    assert!(record["evidence"]["/total"]["review"].is_null(), "{record}");
}

#[test]
fn it_is_counted_once_by_page() {
    let files = [("a.pdf", case("counted-twice-a.pdf"))];
    let all = records(&files, &["--per-page"]);
    assert_eq!(Vec::from_iter(all.iter().map(|it| &it["data"]["total"])), [357]);
}

#[test]
fn an_input_beside_it_is_its_page_or_is_said_to_be_left_out() {
    let other = [
        ("a.xml", case("other-input-dropped-a.xml")),
        ("other.pdf", case("other-input-dropped-other.pdf")),
    ];
    let record = records(&other, &["--together"]).remove(0);
    assert!(record["left_out"].to_string().contains("other.pdf"), "{record}");

    let own = [
        ("a.xml", case("false-doubts-a.xml")),
        ("a.pdf", printed(&[["Papier", "300,00"]]).bytes()),
    ];
    let record = records(&own, &["--together"]).remove(0);
    assert!(record["left_out"].is_null(), "{record}");
    assert_eq!(
        (amounts(&record), &record["evidence"]["/total"]["source"]),
        (json!([300]), &json!("a.pdf"))
    );
}
