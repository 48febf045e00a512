//! The same document, in other bytes.

use super::*;

fn duplicates(pages: &[&str], flags: &[&str]) -> Value {
    let names = ["a.pdf", "b.pdf", "c.pdf", "d.pdf"];
    let files = Vec::from_iter(names.into_iter().zip(pages.iter().map(|it| pdf(&[it]))));
    let records = extract(&files, flags).ok().records();
    for record in &records {
        assert_eq!(doubts(record).contains(&"duplicate"), record["duplicate_of"].is_string());
    }
    records.iter().map(|it| it["duplicate_of"].clone()).collect()
}

#[test]
fn a_second_copy_names_the_first() {
    let first = invoice("LW-1", 100);
    let copy = first.replace("Larkfield Widgets Ltd", "LARKFIELD WIDGETS LTD.") + "\nCopy";
    assert_eq!(
        duplicates(&[&first, &invoice("LW-2", 100), &copy], &INVOICE),
        json!([null, null, "a.pdf"])
    );
}

#[test]
fn another_supplier_another_year_and_a_credit_note_may_have_the_same_number() {
    let first = invoice("1001", 100);
    let others = first.replace("Larkfield Widgets", "Norvik Foods");
    let next_year = invoice("1001", 50).replace("2026", "2027");
    let credit = format!("{}\n{}", head("Credit note", "1001"), sums(100));
    let found = duplicates(&[&first, &others, &next_year, &credit], &INVOICE);
    assert_eq!(found, json!([null, null, null, null]));
}

#[test]
fn any_schema_may_say_what_identifies_a_document() {
    let mut schema = json!({"properties": {"invoice_number": {"type": "string"}}});
    let pages = [&*invoice("LW-1", 100), &invoice("LW-1", 50)];
    assert_eq!(duplicates(&pages, &["-s", &schema.to_string()]), json!([null, null]));
    schema["x-document"] = json!({"identity": [["invoice_number"]]});
    assert_eq!(duplicates(&pages, &["-s", &schema.to_string()]), json!([null, "a.pdf"]));
}

#[test]
fn one_in_a_stack_is_named_by_its_pages() {
    let (first, second) = (&*invoice("LW-1", 100), &*invoice("LW-2", 50));
    let run = extract(&[("a.pdf", pdf(&[first, second])), ("b.pdf", pdf(&[second]))], &INVOICE);
    assert_eq!(values(&run, &["/duplicate_of"]), json!([[null], [null], ["a.pdf, page 2"]]));
}

#[test]
#[ignore = "needs the OCR model"]
fn a_scan_is_a_duplicate_of_its_pdf() {
    let home = Home::with_local().with_ocr_model();
    let [pdf, scan] = ["epc-sticker.pdf", "epc-sticker-scan.jpg"].map(|it| case("codes", it));
    let run = home.run(&["extract", &pdf, &scan, "--preset", "invoice", "--json"]).ok();
    assert_eq!(values(&run, &["/duplicate_of"]), json!([[null], [pdf]]));
}
