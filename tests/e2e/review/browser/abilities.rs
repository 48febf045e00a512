//! What a person can do to whole records, and what their corrections do to others.

use std::fs;

use super::*;
use crate::{
    learning::bill,
    splitting::{TERMS, head, invoice, sums},
    support::pdf::of_lines,
};

const PRESET: [&str; 2] = ["--preset", "invoice"];

/// With `local`. It also sees that a later run gives the same workbook, and keeps no copy of it.
fn review(files: &[(&str, Vec<u8>)], schema: [&str; 2], scene: &str) -> Workbook {
    let home = Home::with_local();
    files.iter().for_each(|(name, bytes)| _ = home.write(format!("in/{name}"), bytes));
    let args = [&["extract", "in"][..], &schema, &WORKBOOK].concat();
    let review =
        Review::of(home.command(&args).arg("--review").env("PATH", home.root().join("bin")));
    let workbook = play(&home, review, scene);
    let _ = fs::remove_dir_all(home.root().join(".cache"));
    home.run(&args).ok();
    assert_eq!(Workbook::of(&home), workbook);
    assert!(!home.path("out.kept-1.xlsx").exists());
    workbook
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn the_least_confident_value_comes_first() {
    let (home, mut given) = (Home::new(), answer());
    (given["date"], given["total"]) = ("2026-04-03".into(), 7.75.into());
    answering(&home, &given);
    let open = "Kiosk\nDate 03/04/2026\n\nTea 14 2.00\nCake 1 4.50\n";
    home.write("in/a.txt", format!("{open}Total 7.75\n"));
    home.write("in/b.txt", open);
    let workbook = play(&home, start(&home), "leastConfident");
    assert_eq!(
        workbook.values("records", &["date", "review"]),
        json!([["2026-04-03T00:00:00", null], ["2026-03-04T00:00:00", null]])
    );
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_record_is_split_at_a_page() {
    let second = format!("Widgets for the yard\n{}", sums(50));
    let pages =
        of_lines(&[&(invoice("LW-1", 100) + "\nPage 1 of 3"), TERMS, &(second + "\nPage 3 of 3")]);
    let workbook = review(&[("a.pdf", pages)], PRESET, "split");
    let expected = json!([["pages 1-2", "Larkfield", 120], ["page 3", "Yard Ltd", 60]]);
    assert_eq!(workbook.values("records", &["part", "supplier", "total"]), expected);
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_record_is_joined_to_the_one_before() {
    let pages = of_lines(&[&invoice("LW-1", 100), &invoice("LW-2", 50), &invoice("LW-3", 10)]);
    let workbook = review(&[("a.pdf", pages)], PRESET, "join");
    assert_eq!(
        workbook.values("records", &["part", "invoice_number"]),
        json!([["pages 1-2", "LW-1"], ["page 3", "LW-3"]])
    );
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_new_type_turns_the_signs_and_a_refused_document_is_read() {
    let quotation = format!("{}\n{}", head("Quotation", "Q-7"), sums(50))
        .replace("Larkfield Widgets", "Orme Tools")
        .replace("4 Mill Lane, Leeds LS1 4AB", "9 Quay Road, Hull HU1 2CD");
    let files = [("a.pdf", of_lines(&[&invoice("LW-1", 100)])), ("b.pdf", of_lines(&[&quotation]))];
    let workbook = review(&files, PRESET, "changeType");
    let expected = json!([["ok", "credit_note", -100, -120], ["ok", "invoice", 50, 60]]);
    assert_eq!(workbook.values("records", &["status", "document_type", "net", "total"]), expected);
    assert_eq!(
        workbook.values("items", &["description", "amount"]),
        json!([["Returns", -100], ["Widgets", 50]])
    );
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_record_is_left_out_of_the_sheet() {
    let quotation = format!("{}\n{}", head("Quotation", "Q-7"), sums(50));
    let files =
        [("a.pdf", invoice("LW-1", 100)), ("b.pdf", invoice("LW-2", 50)), ("c.pdf", quotation)];
    let workbook =
        review(&files.map(|(name, text)| (name, of_lines(&[&text]))), PRESET, "leaveOut");
    assert_eq!(workbook.values("records", &["source"]), json!([["in/b.pdf"]]));
    assert_eq!(workbook.values("items", &["source"]), json!([["in/b.pdf"]]));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_duplicate_is_kept_and_a_copy_is_left_out_without_its_original() {
    let (first, second) =
        (of_lines(&[&invoice("LW-1", 100)]), of_lines(&[&invoice("LW-1", 100), TERMS]));
    let workbook = review(
        &[("a.pdf", first.clone()), ("b.pdf", second), ("c.pdf", first)],
        PRESET,
        "duplicates",
    );
    assert_eq!(
        workbook.values("records", &["source", "duplicate_of"]),
        json!([["in/a.pdf", null], ["in/b.pdf", null]])
    );
    assert_eq!(workbook.notes(1), workbook.notes(0));
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_correction_at_once_improves_the_unreviewed_records_of_its_layout() {
    let other = "Orme Tools Ltd\nReceipt\nReceipt number: 77\nHammer | 9.00\nTotal | 9.00";
    let files = [
        ("a.pdf", bill(11, 2).pdf()),
        ("b.pdf", bill(12, 3).pdf()),
        ("c.pdf", bill(13, 4).pdf()),
        ("d.pdf", of_lines(&[other])),
    ];
    let workbook = review(&files, ["-s", "supplier?, total? float"], "improve");
    assert_eq!(workbook.values("records", &["total"]), json!([[11.25], [18.25], [26.25], [9]]));
}
