//! Lists that `local` must give with every row and no other, from `tests/cases/lists`.

use serde_json::{Value, json};

use crate::support::{Home, case};

const LEDGER: &str = "rows [date date, description, reference, amount float]";
const STATEMENT: &str = "rows [date date, description, amount float]";

fn extract(name: &str, schema: &str) -> Value {
    Home::with_local()
        .run(&["extract", &case("lists", name), "--schema", schema, "--json"])
        .ok()
        .json()
}

/// One field of all rows of the only list.
#[track_caller]
fn column(name: &str, schema: &str, field: &str) -> Value {
    let record = extract(name, schema);
    let list = record["data"].as_object().unwrap().values().next().unwrap();
    list.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

fn references(count: u32) -> Value {
    (7001..7001 + count).map(|number| format!("TX{number}")).collect()
}

#[test]
fn a_csv_is_read_however_it_was_saved() {
    for variant in 'a'..='e' {
        let name = format!("csv-misread-{variant}.csv");
        assert_eq!(column(&name, LEDGER, "reference"), references(5), "{name}");
        let amounts = json!([93.05, 46.35, 82.27, 299.57, 253.78]);
        assert_eq!(column(&name, LEDGER, "amount"), amounts, "{name}");
    }
    let amounts = column("table-exponent-a.csv", "rows [name, amount float]", "amount");
    assert_eq!(amounts, json!([1240.5, 35.25, 700]));
}

#[test]
fn a_plain_csv_needs_no_look() {
    let record = extract("csv-false-doubts-a.csv", LEDGER);
    let evidence = record["evidence"].as_object().unwrap();
    assert_eq!(evidence.len(), 12 * 4);
    assert!(evidence.values().all(|it| it["status"] == "found" && it["review"].is_null()));
}

#[test]
fn a_list_goes_on_after_a_blank_row_and_a_page_break() {
    for name in
        ["blank-row-a.xlsx", "blank-row-b.csv", "blank-row-c.xlsx", "page-a.pdf", "page-b.pdf"]
    {
        assert_eq!(
            column(&format!("ends-at-{name}"), LEDGER, "reference"),
            references(30),
            "{name}"
        );
    }
    let names =
        column("row-over-page-break-a.pdf", "items [description, amount float]", "description");
    let whole = json!("Service of the boiler in the north wing with new seals");
    assert!(names.as_array().unwrap().contains(&whole), "{names}");
}

#[test]
fn a_row_leaves_only_by_evidence() {
    for name in ["payee-like-a-sum-a.csv", "payee-like-a-sum-b.pdf"] {
        assert_eq!(column(name, LEDGER, "reference"), references(8), "{name}");
    }
    let names =
        json!(["Ann Lowry", "Bo Harrow", "Cy Denholm", "Di Rosslyn", "Ed Grant", "Flo Amery"]);
    for name in ["row-with-one-cell-a.csv", "row-with-one-cell-b.xlsx"] {
        assert_eq!(column(name, "rows [name, city?, email?]", "name"), names, "{name}");
    }
}

#[test]
fn a_list_has_no_other_rows() {
    let usage = column("invented-row-a.pdf", "rows [building, usage float]", "usage");
    assert_eq!(usage, json!([120, 80, 64, 136]));
    assert_eq!(
        extract("tax-rates-a.pdf", "vat_lines [rate float, net float, vat float]")["data"]["vat_lines"],
        json!([{"rate": 20, "net": 100, "vat": 20}, {"rate": 5, "net": 40, "vat": 2}])
    );
}

#[test]
fn debits_are_negative() {
    for name in ["statement-debit-marks-a.pdf", "statement-debit-marks-b.csv"] {
        assert_eq!(column(name, STATEMENT, "amount"), json!([-40, 500, -700]), "{name}");
    }
    let amounts = column("statement-sections-a.pdf", STATEMENT, "amount");
    let mut amounts: Vec<i32> = serde_json::from_value(amounts).unwrap();
    amounts.sort_unstable();
    assert_eq!(amounts, [-500, -140, -100, -60, -35, 120, 450, 900]);
}

#[test]
fn years_follow_the_period_of_a_statement() {
    let dates = column("statement-new-year-a.pdf", STATEMENT, "date");
    let years = dates.as_array().unwrap().iter().map(|date| &date.as_str().unwrap()[..4]);
    assert_eq!(Vec::from_iter(years), ["2025", "2025", "2026", "2026"]);
}

#[test]
fn rows_under_the_last_subtotal_are_not_left_out_in_silence() {
    let home = Home::with_local();
    home.write("a.csv", "Payee,Amount\nAcme,100\nBolt,200\nSubtotal,300\nCora,350\nDyn,400\n");
    let run = home.run(&["extract", "a.csv", "-s", "rows [payee, amount float]", "--json"]);
    assert_eq!(run.ok().json()["evidence"]["/rows/0/payee"]["doubts"][0], "passed_over");
}
