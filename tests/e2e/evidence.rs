//! Which values to doubt, for any provider.

use std::fs;

use image::{DynamicImage, ImageFormat};
use serde_json::{Value, json};

use crate::support::{Home, Run, pictures, project};

const SCHEMA: &str = "vendor, date date, total float, paid bool";

/// A home whose `echo` gives this answer.
fn answering(answer: Value) -> Home {
    let home = Home::new();
    home.config(format!("providers.echo.options.replies = [{}]", json!(answer.to_string())));
    home
}

fn extract<'a>(input: &'a str, schema: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["extract", input, "--provider", "echo", "--schema", schema, "--evidence"], more].concat()
}

fn statuses(record: &Value) -> Vec<(&str, &str)> {
    let evidence = record["evidence"].as_object().unwrap();
    evidence
        .iter()
        .map(|(pointer, evidence)| (pointer.as_str(), evidence["status"].as_str().unwrap()))
        .collect()
}

#[test]
fn says_where_each_value_is_printed_and_doubts_a_date_that_reads_both_ways() {
    let home =
        answering(json!({"vendor": "Acme", "date": "2018-06-03", "total": 1234.5, "paid": true}));
    home.write("bill.txt", "Kiosk\n03/06/18\nTotal 1,234.50\n");
    let record = home.run(&extract("bill.txt", SCHEMA, &["--json"])).ok().json();
    assert_eq!(
        statuses(&record),
        [("/date", "found"), ("/paid", "unchecked"), ("/total", "found"), ("/vendor", "not_found")]
    );
    assert_eq!(
        [&record["evidence"]["/total"]["page"], &record["evidence"]["/total"]["line"]],
        [1, 3]
    );
    assert!(record["evidence"]["/date"]["review"].is_string());

    let run = home
        .run(&extract("bill.txt", SCHEMA, &["--date-order", "dmy"]))
        .ok()
        .says(&["/vendor: This is not printed"]);
    assert!(!run.stderr.contains("/date"), "{run:?}");
}

#[test]
fn the_model_is_told_the_date_order() {
    let home = Home::new();
    home.write("bill.txt", "03/06/18");
    let run = home.run(&[
        "extract",
        "bill.txt",
        "--provider",
        "echo",
        "--prompt",
        "date",
        "--date-order",
        "mdy",
    ]);
    assert!(run.ok().json()["prompt"].as_str().unwrap().contains("month, day, year"));
}

#[test]
fn each_row_of_a_csv_names_its_own_doubtful_fields() {
    let home = answering(json!({"review": "Acme", "items": [{"name": "Tea"}, {"name": "Caviar"}]}));
    home.write("in/bill.txt", "Kiosk\nTea 2.00\n");
    let run = home.run(&extract(
        "in",
        "review, items [name]",
        &["--rows", "items", "--output", "out.csv"],
    ));
    run.ok().says(&["2 values to review, in 1 record"]);
    let csv = fs::read_to_string(home.path("out.csv")).unwrap();
    let expected = [
        "\u{feff}source,status,error,data.review,items.name,review",
        "in/bill.txt,ok,,Acme,Tea,data.review",
        "in/bill.txt,ok,,Acme,Caviar,items.name; data.review",
    ];
    assert_eq!(csv.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn without_tesseract_pictures_are_unchecked_and_that_is_said_once() {
    let home = answering(json!({"total": 1}));
    home.write("in/a.png", pictures::png(9, 9));
    home.write("in/b.png", pictures::png(8, 8));
    let without_programs =
        |more: &[&str]| Run::of(home.command(&extract("in", "total int", more)).env("PATH", ""));
    let run = without_programs(&[]).ok();
    assert_eq!(run.stderr.matches("tesseract").count(), 1, "{run:?}");
    assert_eq!(statuses(&run.records()[1]), [("/total", "unchecked")]);
    without_programs(&["--ocr", "always"]).exits(2).says(&["needs tesseract"]);
}

#[test]
#[ignore = "needs tesseract"]
fn finds_values_in_a_page_that_is_turned_or_light_on_dark() {
    let home = answering(
        json!({"vendor": "Blue Heron Cafe", "date": "2026-03-14", "total": 18.9, "paid": true}),
    );
    // Read without its orientation, the example lies on its side.
    let sideways = image::open(project().join("examples/receipt.jpg")).unwrap();
    let mut dark: DynamicImage = sideways.rotate90();
    dark.invert();
    for page in [sideways.rotate270(), sideways, dark] {
        home.write("page.png", pictures::encode(page, ImageFormat::Png));
        let record = home.run(&extract("page.png", SCHEMA, &["--json"])).ok().json();
        assert_eq!(
            statuses(&record),
            [
                ("/date", "found"),
                ("/paid", "unchecked"),
                ("/total", "not_found"),
                ("/vendor", "found")
            ]
        );
    }
}

#[test]
#[ignore = "needs tesseract"]
fn refuses_a_language_that_is_not_installed() {
    let home = answering(json!({}));
    home.run(&extract("a.png", SCHEMA, &["--ocr-language", "eng+zzz"]))
        .exits(2)
        .says(&["no language `zzz`"]);
}
