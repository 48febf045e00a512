//! Decisions about whole records, and the reasons that end with their causes.

use std::fs;

use serde_json::{Value, json};

use super::{Review, SCHEMA, answer, doubts, extract, home, written};
use crate::{
    containers::{BODY, attachment, mail},
    splitting::{TERMS, head, invoice},
    support::{Home, Run, case, pdf::of_lines, project},
};

const EXTRACT: [&str; 6] = ["extract", "in", "--preset", "invoice", "-o", "out.jsonl"];

fn folder(files: &[(&str, Vec<u8>)]) -> Home {
    let home = Home::with_local();
    files.iter().for_each(|(name, bytes)| _ = home.write(format!("in/{name}"), bytes));
    home
}

fn start(home: &Home, flags: &[&str]) -> Review {
    Review::of(
        home.command(&[&EXTRACT, flags].concat())
            .arg("--review")
            .env("PATH", home.root().join("bin")),
    )
}

/// The values at these pointers for each record, which a later run must give too.
fn finish(home: &Home, review: Review, flags: &[&str], pointers: &[&str]) -> Value {
    let of =
        |record: &Value| Value::from_iter(pointers.iter().map(|at| record.pointer(at).cloned()));
    review.finish().ok();
    let values = Value::from_iter(written(home).iter().map(of));
    home.run(&[&EXTRACT, flags].concat()).ok();
    assert_eq!(Value::from_iter(written(home).iter().map(of)), values);
    values
}

#[test]
fn a_split_overrules_the_flag_and_holds_for_a_copy() {
    let stack = of_lines(&[&invoice("LW-1", 100), &invoice("LW-2", 50)]);
    let (home, flags) =
        (folder(&[("a.pdf", stack.clone()), ("b.pdf", stack)]), ["--split", "never"]);
    let review = start(&home, &flags);
    let split = |page: u32| {
        review.post("0", json!({"action": "split", "source": "in/a.pdf", "page": page}))
    };
    assert!(split(1).is_err() && split(3).is_err());
    split(2).unwrap();
    let expected = json!([
        ["in/a.pdf", 120, null],
        ["in/a.pdf", 60, null],
        ["in/b.pdf", 120, "in/a.pdf, page 1"],
        ["in/b.pdf", 60, "in/a.pdf, page 2"],
    ]);
    assert_eq!(
        finish(&home, review, &flags, &["/source", "/data/total", "/duplicate_of"]),
        expected
    );
}

#[test]
fn a_value_that_was_decided_for_other_pages_is_doubted_if_these_give_another() {
    let stack =
        of_lines(&[&invoice("LW-1", 100), &(invoice("LW-2", 50) + "\nOrder number: PO-77")]);
    let (home, flags) = (folder(&[("a.pdf", stack)]), ["--split", "never"]);
    let review = start(&home, &flags);
    review.type_in("/supplier", "Larkfield");
    review.act("accept", "/order_number");
    review.post("0", json!({"action": "split", "source": "in/a.pdf", "page": 2})).unwrap();
    let pointers = [
        "/data/supplier",
        "/evidence/~1supplier/doubts",
        "/data/order_number",
        "/evidence/~1order_number/doubts",
    ];
    assert_eq!(
        finish(&home, review, &flags, &pointers)[0],
        json!(["Larkfield", null, "PO-77", ["pages_changed"]])
    );
}

#[test]
fn the_attachments_of_a_mail_are_joined_and_split_again() {
    let [first, second] =
        [("LW-1", 100), ("LW-2", 50)].map(|(number, net)| of_lines(&[&invoice(number, net)]));
    let letter = mail(
        "Bills",
        &[(BODY, b"Hello"), (&attachment("a.pdf"), &first), (&attachment("b.pdf"), &second)],
    );
    let home = folder(&[("m.eml", letter)]);
    let review = start(&home, &[]);
    assert!(review.post("0", json!({"action": "join"})).is_err());
    assert_eq!(review.post("1", json!({"action": "join"})).unwrap()["form"]["id"], 0);
    assert_eq!(finish(&home, review, &[], &["/part"]), json!([[null]]));

    let review = start(&home, &[]);
    review.post("0", json!({"action": "split", "source": "in/m.eml/b.pdf", "page": 1})).unwrap();
    assert_eq!(
        finish(&home, review, &[], &["/part/attachment", "/data/total"]),
        json!([["a.pdf", 120], ["b.pdf", 60]])
    );
}

#[test]
#[ignore = "needs the OCR model"]
fn two_papers_on_a_page_are_joined() {
    let home = folder(&[("a.jpg", fs::read(case("documents", "two-receipts.jpg")).unwrap())])
        .with_ocr_model();
    let review = start(&home, &[]);
    review.post("1", json!({"action": "join"})).unwrap();
    assert_eq!(finish(&home, review, &[], &["/part", "/status"]), json!([[null, "ok"]]));
}

#[test]
fn amounts_that_are_typed_before_and_after_a_new_type_all_get_its_sign() {
    let home = folder(&[("a.pdf", of_lines(&[&invoice("LW-1", 100)]))]);
    let (review, amounts) = (
        start(&home, &[]),
        [
            "/data/net",
            "/data/tax",
            "/data/total",
            "/data/items/0/amount",
            "/evidence/~1items/doubts",
        ],
    );
    review.type_in("/total", "132");
    review.type_in("/items/0/amount", "105");
    review.type_in("/document_type", "credit note");
    review.type_in("/net", "-110");
    review.type_in("/items/0/amount", "-110");
    assert_eq!(finish(&home, review, &[], &amounts), json!([[-110, -20, -132, -110, null]]));

    let review = start(&home, &[]);
    review.type_in("/document_type", "invoice");
    assert_eq!(finish(&home, review, &[], &amounts), json!([[110, 20, 132, 110, null]]));
}

#[test]
fn a_duplicate_is_one_only_while_its_original_counts_and_has_its_number() {
    let [first, second] =
        [&[][..], &[TERMS]].map(|more| of_lines(&[&[&*invoice("LW-1", 100)], more].concat()));
    let (home, marks) =
        (folder(&[("a.pdf", first), ("b.pdf", second)]), ["/excluded", "/duplicate_of"]);
    let review = start(&home, &[]);
    let state = || review.get("changes")["summaries"][1]["state"].clone();
    assert_eq!(state(), "duplicate");
    review.type_in("/invoice_number", "LW-7");
    assert_ne!(state(), "duplicate");
    review.act("undo", "");
    assert_eq!(state(), "duplicate");
    review.act("exclude", "");
    assert_eq!(finish(&home, review, &[], &marks), json!([[true, null], [null, null]]));
    home.run(&EXTRACT).says(&["1 succeeded", "1 left out in a review"]);
}

#[test]
fn the_reasons_about_a_list_end_with_their_cause() {
    let rows = "Description | Quantity | Price | Amount\nBolts | 2 | 11.00 | 22.00\nNuts | 3 | 12.00 | 56.00\nPins | 4 | 1.50 | 6.00";
    let home = folder(&[(
        "a.pdf",
        of_lines(&[&format!("{}\n{rows}\n| | Total GBP | 64.00", head("Invoice", "LW-1"))]),
    )]);
    let schema = "items [description, quantity int, price float, amount float], total float";
    let mut command = home.command(&["extract", "in", "-s", schema, "-o", "out.jsonl", "--review"]);
    let review = Review::of(command.env("PATH", home.root().join("bin")));
    let has = |doubt| written(&home)[0]["evidence"].to_string().contains(doubt);
    assert_eq!(["unmultiplied", "unsummed"].map(has), [true; 2], "{}", written(&home)[0]);
    review.type_in("/items/1/amount", "36");
    review.finish().ok();
    assert_eq!(["unmultiplied", "unsummed"].map(has), [false; 2], "{}", written(&home)[0]);
}

#[test]
fn an_accepted_check_is_open_again_when_it_fails_otherwise() {
    let (home, check) = (home(&answer()), ["--check", "sum(items.price) == total"]);
    let review = Review::start(&home, SCHEMA, &check);
    let first_notice = || review.get("records/0")["notices"][0]["tone"].clone();
    review.post("0", json!({"action": "accept_check", "rule": check[1]})).unwrap();
    assert_eq!(first_notice(), "plain");
    review.type_in("/total", "90");
    assert_eq!(first_notice(), "bad");
    review.act("undo", "");
    review.finish().ok();
    let record = &written(&home)[0];
    assert_eq!((&record["checks"][0]["accepted"], doubts(record)), (&json!(true), vec!["/total"]));
}

/// Every later version must make the same of these lines.
#[test]
fn the_decisions_about_whole_records_have_format_version_1() {
    let stack = of_lines(&[
        &invoice("LW-1", 100),
        &invoice("LW-2", 50),
        &invoice("LW-3", 10).replace("12.00", "13.00"),
        TERMS,
    ]);
    let lines =
        fs::read_to_string(project().join("tests/fixtures/corrections-1-records.jsonl")).unwrap();
    let home = folder(&[("a.pdf", stack.clone())]);
    home.write(
        "out.corrections.jsonl",
        lines.replace("HASH", blake3::hash(&stack).to_hex().as_str()),
    );
    let values =
        finish(&home, start(&home, &[]), &[], &["/part/pages", "/excluded", "/checks/0/accepted"]);
    assert_eq!(values, json!([[[1, 2], null, null], [[3], null, true], [[4], true, null]]));
}

#[test]
fn a_line_that_is_cut_off_is_named_and_not_the_one_after_it() {
    let home = home(&answer());
    let lines = fs::read_to_string(project().join("tests/fixtures/corrections-1.jsonl")).unwrap();
    home.write("out.corrections.jsonl", lines.replacen("}\n", "\n", 1));
    let run = Run::of(&mut extract(&home, SCHEMA, &[]));
    run.exits(2).says(&["line 1: it is cut off"]);
}

#[test]
fn an_attachment_that_is_joined_is_read_with_the_one_before() {
    let pages =
        [invoice("LW-1", 100), invoice("LW-2", 50) + "\nOrder number: PO-77", invoice("LW-3", 10)];
    let [a, b, c] = pages.map(|page| of_lines(&[&page]));
    let parts =
        [(&*attachment("a.pdf"), &a[..]), (&attachment("b.pdf"), &b), (&attachment("c.pdf"), &c)];
    let home = folder(&[("m.eml", mail("Bills", &parts))]);
    let review = start(&home, &[]);
    review.post("1", json!({"action": "join"})).unwrap();
    assert_eq!(finish(&home, review, &[], &["/data/order_number"])[0], json!(["PO-77"]));
}

#[test]
fn a_type_that_an_earlier_review_gave_is_undone_with_its_signs() {
    let home = folder(&[("a.pdf", of_lines(&[&invoice("LW-1", 100)]))]);
    let review = start(&home, &[]);
    review.type_in("/supplier", "Larkfield");
    review.type_in("/document_type", "credit note");
    review.finish().ok();
    let review = start(&home, &[]);
    review.act("undo", "");
    assert_eq!(
        finish(&home, review, &[], &["/data/document_type", "/data/total"]),
        json!([["invoice", 120]])
    );
}

#[test]
fn a_recording_cannot_be_split() {
    let home = home(&answer());
    fs::copy(project().join("tests/fixtures/tone.opus"), home.path("in/0.opus")).unwrap();
    let review = Review::start(&home, SCHEMA, &["--split", "never"]);
    let refusal = review.post("0", json!({"action": "split", "source": "in/0.opus", "page": 2}));
    assert_eq!(refusal.unwrap_err()["message"], "These pages cannot be split or joined so.");
    review.finish().ok();
}

#[test]
fn an_accepted_check_does_not_cover_a_further_row() {
    let prices = [1, 2, 3, 4, 5, 6, -7].map(|price| json!({"name": "Tea", "price": price}));
    let (home, rule) =
        (home(&json!({"shop": "Kiosk", "items": prices, "total": 7.75})), "items.price < 0");
    let review = Review::start(&home, SCHEMA, &["--check", rule]);
    review.post("0", json!({"action": "accept_check", "rule": rule})).unwrap();
    review.type_in("/items/6/price", "7");
    assert_eq!(review.get("records/0")["notices"][0]["tone"], "bad");
}

#[test]
fn a_file_that_cannot_be_opened_is_left_out_by_its_name() {
    let home = folder(&[
        ("a.pdf", of_lines(&[&invoice("LW-1", 100)])),
        ("b.7z", fs::read(case("mail", "locked-names.7z")).unwrap()),
    ]);
    let review = start(&home, &[]);
    assert!(review.post("1", json!({"action": "type", "field": "/total", "text": "1"})).is_err());
    review.post("1", json!({"action": "exclude"})).unwrap();
    assert_eq!(
        finish(&home, review, &[], &["/status", "/excluded"]),
        json!([["ok", null], ["error", true]])
    );
}

#[test]
fn a_check_that_an_empty_value_switches_off_is_not_said_to_pass() {
    let home = folder(&[("a.pdf", of_lines(&[&invoice("LW-1", 100)]))]);
    let review = start(&home, &[]);
    review.type_in("/tax", "");
    let notices = review.get("records/0")["notices"].to_string();
    assert!(
        notices.contains("so the net, the tax and the total can no longer be checked")
            && !notices.contains("good"),
        "{notices}"
    );
}

#[test]
fn emptying_a_value_does_not_settle_a_failed_check() {
    let home =
        home(&json!({"shop": "Kiosk", "items": [{"name": "Tea", "price": 7}], "total": 7.75}));
    let rule = "sum(items.price) == total";
    let (schema, flags) = ("shop, items [name, price? float], total float", ["--check", rule]);
    let last_check = || written(&home)[0]["checks"].as_array().unwrap().last().unwrap().clone();
    let review = Review::start(&home, schema, &flags);
    review.type_in("/items/0/price", "");
    assert_eq!(review.get("records/0")["notices"][0]["tone"], "bad");
    review.finish().ok();
    assert_eq!(last_check(), json!({"rule": rule, "status": "failed"}));
    let reason = written(&home)[0]["evidence"]["/total"]["review"].to_string();
    assert!(reason.contains("an empty value does not settle that"), "{reason}");

    let review = Review::start(&home, schema, &flags);
    review.post("0", json!({"action": "accept_check", "rule": rule})).unwrap();
    review.finish().ok();
    assert_eq!(last_check(), json!({"rule": rule, "status": "failed", "accepted": true}));
}

#[test]
fn emptying_the_only_value_of_a_failed_check_settles_it() {
    let home = folder(&[("a.pdf", of_lines(&[&invoice("LW-1", 100)]))]);
    let flags = ["--check", "tax > 1000"];
    let review = start(&home, &flags);
    review.type_in("/tax", "");
    assert_eq!(finish(&home, review, &flags, &["/checks/7/status"]), json!([["skipped"]]));
}
