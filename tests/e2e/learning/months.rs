//! What a person fixed once stays fixed.

use super::*;
use crate::review::Review;

const EXTRACT: [&str; 6] = ["extract", "in", "-s", SCHEMA, "-o", "out.jsonl"];

fn month(home: &Home, bills: &[Bill]) {
    let _ = fs::remove_dir_all(home.path("in"));
    bills.iter().for_each(|it| _ = home.write(format!("in/{}.pdf", it.number), it.pdf()));
}

fn review(home: &Home, work: impl FnOnce(&Review)) {
    let mut command = home.command(&[&EXTRACT[..], &["--review"]].concat());
    let review = Review::of(command.env("PATH", home.root().join("bin")));
    work(&review);
    review.finish().ok();
}

fn totals(home: &Home) -> Vec<f64> {
    home.run(&EXTRACT).ok();
    lines(home, "out.jsonl").iter().map(|it| it["data"]["total"].as_f64().unwrap()).collect()
}

/// A line of format 1, as a release before lessons wrote it.
fn decision(bill: &Bill, action: &str, total: f64) -> String {
    let hash = blake3::hash(&bill.pdf()).to_string();
    format!(
        "{}\n",
        json!({"version": 1, "blake3": hash, "field": "/total", "action": action, "value": total})
    )
}

#[test]
fn januarys_corrections_serve_february_with_its_files_and_the_cache_gone() {
    let home = Home::with_local();
    month(&home, &[bill(11, 2), bill(12, 3)]);
    let fields =
        [("/supplier", None), ("/invoice_number", Some("D-11")), ("/total", Some("11.25"))];
    review(&home, |it| it.enter(0, &fields));

    home.run(&["cache", "clear"]).ok();
    fs::remove_file(home.path("out.corrections.jsonl")).unwrap();
    let february = [bill(24, 9), bill(25, 1)];
    month(&home, &february);
    home.run(&EXTRACT).ok();
    for (record, bill) in lines(&home, "out.jsonl").iter().zip(&february) {
        assert_eq!((&record["data"], doubtful(record)), (&bill.right(), vec![]));
        assert_eq!(record["evidence"]["/total"]["lesson"], "in/11.pdf");
    }
}

#[test]
fn one_correction_undoes_a_wrong_lesson_however_often_that_was_taught() {
    let home = Home::with_local();
    month(&home, &[bill(11, 2), bill(12, 3), bill(13, 4)]);
    review(&home, |it| (0..3).for_each(|record| it.enter(record, &[("/total", None)])));
    month(&home, &[bill(24, 9), bill(25, 2)]);
    assert_eq!(totals(&home), [216.0, 50.0]);
    review(&home, |it| it.enter(0, &[("/total", Some("108.25"))]));
    assert_eq!(totals(&home), [108.25, 25.25]);
    assert!(!doubtful(&lines(&home, "out.jsonl")[1]).contains(&"/total"));
}

#[test]
fn old_corrections_teach_in_the_order_of_their_decisions_also_the_inputs_before_them() {
    let (home, bills) = (Home::with_local(), [bill(11, 2), bill(12, 3), bill(13, 4)]);
    month(&home, &bills);
    home.write(
        "out.corrections.jsonl",
        decision(&bills[2], "set", 52.0) + &decision(&bills[1], "set", 18.25),
    );
    assert_eq!(totals(&home), [11.25, 18.25, 52.0]);

    let saved = fs::read(home.path("out.lessons.jsonl")).unwrap();
    totals(&home);
    assert_eq!(fs::read(home.path("out.lessons.jsonl")).unwrap(), saved);
}

#[test]
fn an_undone_decision_teaches_nothing_even_if_its_document_is_gone() {
    let (home, first) = (Home::with_local(), bill(11, 2));
    month(&home, &[bill(11, 2), bill(24, 9)]);
    home.write("out.corrections.jsonl", decision(&first, "set", 11.25));
    assert_eq!(totals(&home), [11.25, 108.25]);
    month(&home, &[bill(24, 9)]);
    home.write(
        "out.corrections.jsonl",
        decision(&first, "set", 11.25) + &decision(&first, "undo", 0.0),
    );
    assert_eq!(totals(&home), [216.0]);
}

#[test]
fn a_document_in_a_stack_teaches_too() {
    let home = Home::with_local();
    let page = |it: Bill| it.text() + "\nPage 1 of 1";
    home.write("in/stack.pdf", of_lines(&[&page(bill(11, 2)), &page(bill(12, 3))]));
    review(&home, |it| it.enter(1, &[("/total", Some("18.25"))]));
    month(&home, &[bill(24, 9)]);
    assert_eq!(totals(&home), [108.25]);
    assert_eq!(
        lines(&home, "out.jsonl")[0]["evidence"]["/total"]["lesson"],
        "in/stack.pdf, page 2"
    );
}
