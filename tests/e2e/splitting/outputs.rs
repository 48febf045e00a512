//! The records of one input in a sheet, and their corrections.

use std::fs;

use super::*;
use crate::review::Review;

const EXTRACT: [&str; 6] =
    ["extract", "a.pdf", "-s", "invoice_number, total float", "-o", "out.csv"];

fn stack() -> Home {
    let home = Home::with_local();
    home.write("a.pdf", pdf(&[&invoice("LW-1", 100), TERMS, &invoice("LW-2", 50)]));
    home
}

fn correct(home: &Home, flags: &[&str], record: u8, total: &str) {
    let mut command = home.command(&[&EXTRACT[..], flags, &["--review"]].concat());
    let review = Review::of(command.env("PATH", home.root().join("bin")));
    review.enter(record, &[("/total", Some(total))]);
    review.finish().ok();
}

/// A run, and the lines of its sheet.
fn sheet(home: &Home, flags: &[&str]) -> (Run, Vec<String>) {
    let run = home.run(&[&EXTRACT[..], flags].concat()).ok();
    let text = fs::read_to_string(home.path("out.csv")).unwrap();
    (run, text.trim_start_matches('\u{feff}').lines().map(String::from).collect())
}

#[test]
fn a_sheet_says_where_each_row_is_from_and_a_correction_stays_with_its_part() {
    let home = stack();
    correct(&home, &[], 1, "66");
    let (run, lines) = sheet(&home, &[]);
    let expected = [
        "source,status,error,part,invoice_number,total,review",
        "a.pdf,ok,,pages 1-2,LW-1,120,",
        "a.pdf,ok,,page 3,LW-2,66,",
    ];
    assert_eq!(lines, expected);
    assert!(!run.stderr.contains("warning"), "{run:?}");
    sheet(&home, &["--split", "never"]).0.says(&["corrections made for page 3"]);
}

#[test]
fn corrections_of_the_whole_file_are_kept_and_reported() {
    let home = stack();
    correct(&home, &["--split", "never"], 0, "180");
    let (run, lines) = sheet(&home, &[]);
    assert!(lines.len() == 3 && !lines.concat().contains("180"), "{lines:?}");
    run.says(&["corrections made for the whole file", "--split never"]);
    assert!(sheet(&home, &["--split", "never"]).1[1].contains("180"));
}
