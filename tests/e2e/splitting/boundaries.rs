//! Which pages, attachments and papers make one document.

use std::fs;

use image::ImageFormat;
use serde_json::{Value, json};

use super::*;
use crate::{
    containers::{BODY, attachment, mail},
    support::pictures,
};

/// The pages of each record. One for the whole file has none.
fn parts(pages: &[&str], flags: &[&str]) -> Value {
    let run = extract(&[("a.pdf", pdf(pages))], flags);
    run.records().iter().map(|it| it["part"]["pages"].clone()).collect()
}

#[test]
fn invoices_of_one_supplier_come_apart_with_their_own_values() {
    let run = extract_case("three-invoices.pdf", &INVOICE).ok();
    assert_eq!(
        values(&run, &["/part", "/data/invoice_number", "/data/total", "/evidence/~1total/page"]),
        json!([
            [{"number": 1, "pages": [1]}, "LW-2041", 126, 1],
            [{"number": 2, "pages": [2]}, "LW-2042", 360, 2],
            [{"number": 3, "pages": [3]}, "LW-2043", 72, 3],
        ])
    );
}

#[test]
fn a_long_invoice_among_others_keeps_its_pages_and_its_items() {
    let records = extract_case("long-among-others.pdf", &INVOICE).ok().records();
    let found = records.iter().map(|it| {
        json!([
            it["part"]["pages"],
            it["data"]["total"],
            it["data"]["items"].as_array().unwrap().len()
        ])
    });
    assert_eq!(Value::from_iter(found), json!([[[1], 120, 2], [[2, 3], 480, 4], [[4], 60, 1]]));
}

#[test]
fn terms_a_covering_letter_and_a_blank_back_stay_with_their_invoice() {
    let letter = "Dear Ms Ortega,\nplease find our invoice enclosed.\nKind regards\nAccounts";
    let (first, second) = (&*invoice("LW-1", 100), &*invoice("LW-2", 50));
    assert_eq!(parts(&[letter, first, TERMS], &INVOICE), json!([null]));
    let stack = [letter, first, "", TERMS, second, TERMS];
    assert_eq!(parts(&stack, &INVOICE), json!([[1, 2, 3, 4], [5, 6]]));
}

#[test]
fn an_invoice_starts_after_any_number_of_pages_of_terms() {
    let stack = [&invoice("LW-1", 100), TERMS, TERMS, &invoice("LW-2", 50)];
    assert_eq!(parts(&stack, &["-s", "invoice_number, total float"]), json!([[1, 2, 3], [4]]));
}

#[test]
fn a_page_count_or_a_carried_sum_holds_pages_with_one_letterhead_together() {
    let rows = "Description | Quantity | Amount\nBolts | 2 | 40.00";
    let (start, end) = (format!("{}{rows}", head("Invoice", "LW-1")), invoice("LW-1", 100));
    for [foot, top] in
        [["Page 1 of 2", "Page 2 of 2"], ["Carried forward | 40.00", "Brought forward | 40.00"]]
    {
        let pages = [&*format!("{start}\n{foot}"), &format!("{top}\n{end}"), &invoice("LW-2", 50)];
        assert_eq!(parts(&pages, &INVOICE), json!([[1, 2], [3]]), "{foot}");
    }
}

#[test]
fn a_separator_sheet_parts_what_nothing_else_would_and_is_noted() {
    let note = |total| format!("Kiosk\nTotal {total} EUR");
    let pages = [&*note("4.50"), "Separator sheet", &note("7.00")];
    let run = extract(&[("a.pdf", pdf(&pages))], &["-s", "total float"]).ok();
    assert_eq!(values(&run, &["/part/pages", "/data/total"]), json!([[[1], 4.5], [[3], 7]]));
    assert!(run.records()[0]["notes"].to_string().contains("passed over page 2"), "{run:?}");

    let run = extract(&[], &[&case("codes", "separated.pdf"), "-s", "total float"]).ok();
    assert_eq!(values(&run, &["/part/pages"]), json!([[[1]], [[3]]]));
}

#[test]
fn a_mail_gives_a_record_for_each_invoice_and_none_for_its_text_or_its_terms() {
    let run = extract_case("two-invoices.eml", &INVOICE).ok();
    assert_eq!(
        values(&run, &["/data/invoice_number", "/data/tax", "/data/total"]),
        json!([["LW-3107", 20, 120], ["LW-3108", 12, 72]])
    );

    let letter = |invoices: &[&str]| {
        let parts = [
            (BODY, &b"Hello, the total of 999.00 GBP is due. Regards"[..]),
            (&attachment("bills.pdf"), &pdf(invoices)),
            (&attachment("terms.pdf"), &pdf(&[TERMS])),
        ];
        let run = extract(&[("a.eml", mail("Bills", &parts))], &INVOICE).ok();
        values(&run, &["/part/attachment", "/part/pages", "/data/total"])
    };
    let (first, second) = (&*invoice("LW-1", 100), &*invoice("LW-2", 50));
    assert_eq!(letter(&[first]), json!([[null, null, 120]]));
    assert_eq!(letter(&[first, second]), json!([["bills.pdf", [1], 120], ["bills.pdf", [2], 60]]));
}

#[test]
fn a_contract_keeps_its_exhibits_and_a_report_its_chapters() {
    let contract = |party: &str, day: u8| {
        format!(
            "Service Agreement\nEffective date: {day} March 2026\nCustomer: {party}
            Supplier: Larkfield Widgets Ltd\nThe supplier shall service the machines of the customer."
        )
    };
    let (first, second) = (&*contract("Norvik Foods Ltd", 2), &*contract("Arden Mills Ltd", 9));
    let exhibit = "Exhibit A\nEffective date: 1 April 2026\nCustomer: Norvik Depot Ltd";
    let schema = ["-s", "customer, supplier, effective_date date"];
    assert_eq!(parts(&[first, exhibit], &schema), json!([null]));
    assert_eq!(parts(&[first, exhibit, second], &schema), json!([[1, 2], [3]]));

    let report = [
        "Annual Report\nCompany: Larkfield Widgets Ltd\nDate: 14 March 2026",
        "Sales\nRevenue: 1,200,000.00\nSales grew in every region.",
        "Outlook\nDate: 1 June 2026\nWe expect another good year.",
    ];
    assert_eq!(parts(&report, &["-s", "company, date date, revenue float"]), json!([null]));
}

/// A page of running text under a heading, with a clause that may name the governing law.
fn agreement(heading: &str, [first, second]: [&str; 2], day: u8, law: &str) -> String {
    let clause =
        "Each party shall keep the information of the other in confidence, and shall use it\n";
    format!(
        "{heading}\nThis Agreement is made and entered into as of March {day}, 2026, by and between
        {first}, Inc., a corporation, and {second} LLC, a limited liability company, as follows.
        {}only for the purpose that is stated above. {law}",
        clause.repeat(8)
    )
}

#[test]
fn an_agreement_between_other_parties_starts_a_document_or_is_doubted() {
    let schema = ["-s", "effective_date date?, governing_law?"];
    let law = "It is governed by the laws of the State of Ohio.";
    let first = &*agreement("Service Agreement", ["Norvik", "Arden"], 2, "");
    let others = |heading| agreement(heading, ["Quillon", "Tamber"], 9, law);
    // One that gives fewer values is no covering letter, and one may lack its title.
    assert_eq!(parts(&[first, &others("Supply Agreement")], &schema), json!([[1], [2]]));
    assert_eq!(parts(&[first, &others("")], &schema), json!([[1], [2]]));

    let is_doubted = |pages: [&str; 2]| {
        let record = extract(&[("a.pdf", pdf(&pages))], &schema).ok().json();
        doubts(&record).contains(&"may_be_several")
    };
    assert!(is_doubted([first, &others("Exhibit B")]));
    // Laid out alike, they are two. Else the first may only accompany the second.
    assert_eq!(parts(&[&others("Exhibit B"), first], &schema), json!([[1], [2]]));
    assert!(is_doubted([&others("Exhibit B"), &format!("\n\n\n{first}")]));
    assert!(!is_doubted([first, &agreement("Exhibit B", ["Norvik", "Arden"], 9, law)]));
}

#[test]
fn pages_that_are_headed_by_different_people_come_apart() {
    let cv = |name: &str, mail: &str| format!("{name}\n{mail}\n\nExperience\nPotter at a studio");
    let pages = [&*cv("Ana Okafor", "ana@example.org"), &cv("Rolf Lind", "rolf@example.org")];
    assert_eq!(parts(&pages, &["-s", "name, email"]), json!([[1], [2]]));
}

#[test]
fn a_schema_that_lists_documents_and_split_never_give_one_record() {
    let stack = [&*invoice("LW-1", 100), &invoice("LW-2", 50)];
    let listed = ["-s", "seller?, invoices [{invoice_number, total float}]"];
    assert_eq!(parts(&stack, &listed), json!([null]));
    assert_eq!(parts(&stack, &["--preset", "invoice", "--split", "never"]), json!([null]));
    assert_eq!(parts(&stack, &["-s", "invoice_number, total float"]), json!([[1], [2]]));
}

#[test]
fn pages_that_may_be_two_documents_stay_together_with_a_doubt_that_names_the_page() {
    let pages = [
        &*invoice("LW-1", 100),
        "9 Quay Road, Hull HU1 2AB\nDate: 2 April 2026\nTotal GBP | 120.00",
    ];
    let record = extract(&[("a.pdf", pdf(&pages))], &INVOICE).ok().json();
    assert!(doubts(&record).contains(&"may_be_several"), "{record}");
    assert!(record["evidence"]["/document_type"]["review"].to_string().contains("page 2"));
}

#[test]
fn a_hosted_model_is_asked_once_for_each_document_and_fifty_pages_count_for_each() {
    let invoices = Vec::from_iter((1..=20).map(|it| invoice(&format!("LW-{it}"), 5 * it)));
    let pages = Vec::from_iter(invoices.iter().flat_map(|it| [it, TERMS, TERMS]));
    let home = hosted(&json!({"invoice_number": null, "total": null}));
    home.write("a.pdf", pdf(&pages));
    let schema = "invoice_number?, total float?";
    let records =
        home.run(&["extract", "a.pdf", "-p", "echo", "-s", schema, "--json"]).ok().records();
    assert_eq!(records.len(), 20);
    assert_eq!(records[19]["part"]["pages"], json!([58, 59, 60]));
    assert!(records.iter().all(|it| it["attempts"].as_array().unwrap().len() == 1));
    assert!(!json!(records).to_string().contains("left out"), "{records:?}");
}

#[test]
#[ignore = "needs the OCR model"]
fn two_receipts_on_one_photo_are_two_records_however_it_is_held() {
    let home = Home::with_local().with_ocr_model();
    let photo = image::load_from_memory(&fs::read(case("documents", "two-receipts.jpg")).unwrap());
    let photo = photo.unwrap();
    for photo in [photo.rotate90(), photo] {
        home.write("a.png", pictures::encode(photo, ImageFormat::Png));
        let run = home.run(&["extract", "a.png", "--preset", "receipt", "--json"]).ok();
        assert_eq!(
            values(&run, &["/data/date", "/data/total"]),
            json!([["2026-03-14", 6], ["2026-03-17", 20.75]])
        );
        for record in run.records() {
            let [paper, total] = [&record["part"]["box"], &record["evidence"]["/total"]["box"]];
            let is_within = |at: usize| paper[at].as_f64() < total[at].as_f64();
            assert_eq!([0, 1, 2, 3].map(is_within), [true, true, false, false], "{record}");
        }
    }
}

/// Tesseract has made the text layer of the same photo.
#[test]
#[ignore = "needs the OCR model"]
fn so_are_two_under_a_scanners_text_layer() {
    let file = case("documents", "two-receipts-layer.pdf");
    let home = Home::with_local().with_ocr_model();
    let run = home.run(&["extract", &file, "--preset", "receipt", "--json"]).ok();
    assert_eq!(values(&run, &["/part/number", "/data/total"]), json!([[1, 6], [2, 20.75]]));
}

#[test]
fn without_ocr_they_cannot_be_cut_apart_and_get_a_doubt() {
    let run = extract_case("two-receipts-layer.pdf", &["--preset", "receipt", "--ocr", "never"]);
    let record = run.ok().json();
    assert!(doubts(&record).contains(&"may_be_several"), "{record}");
}

#[test]
#[ignore = "needs the OCR model"]
fn a_column_of_amounts_is_no_paper_of_its_own() {
    let rows = "Description | | Amount due\nWidgets of steel | | 40.00\nBolts of brass | | 60.00
        Delivery total 15.00 | | Net amount 115.00\n| | Sales tax 23.00\n| | Total GBP 138.00";
    let home = Home::with_local().with_ocr_model();
    home.write("a.pdf", pdf(&[&format!("{}{rows}", head("Invoice", "LW-1"))]));
    let run =
        home.run(&["extract", "a.pdf", "--ocr", "always", "-s", "total float", "--json"]).ok();
    assert_eq!(values(&run, &["/part", "/data/total"]), json!([[null, 138]]));
}
