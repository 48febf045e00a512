//! `read`, and who does its OCR.

use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{
    Home, Run,
    pdf::{Pdf, SCAN, text_at},
    pictures, project,
    stand_in::Tesseract,
};

fn report(pages: u32) -> Vec<u8> {
    let page = |pdf: Pdf, number| {
        let body = format!("The text of leaf number {number} is this one sentence.");
        pdf.page(
            &[
                text_at(72, 760, "Annual report"),
                text_at(72, 500, &body),
                text_at(300, 30, &format!("{number}")),
            ]
            .join(" "),
        )
    };
    (1..=pages).fold(Pdf::default(), page).bytes()
}

#[test]
fn gives_all_pages_as_markdown_with_their_header_once_and_the_same_in_a_record() {
    let home = Home::new();
    home.write("a.pdf", report(70));
    let run = home.run(&["read", "a.pdf"]).ok();
    assert!(run.stdout.contains("number 1 is") && run.stdout.contains("number 70 is"), "{run:?}");
    assert!(run.stdout.matches("Annual report").count() == 1 && run.stderr.is_empty(), "{run:?}");
    assert_eq!(home.run(&["read", "a.pdf", "--json"]).ok().json()["text"], run.stdout);

    let text = home
        .run(&["read", "a.pdf", "--format", "text", "--pages", "2"])
        .ok()
        .says(&["note: left out pages 1, 3-70"]);
    assert!(!text.stderr.contains("warning"), "{text:?}");
    assert!(
        text.stdout.contains("Annual report") && !text.stdout.contains("number 1 "),
        "{text:?}"
    );
}

#[test]
fn words_have_their_boxes_and_evidence_has_the_same() {
    let home = Home::new();
    home.config("providers.echo.options.replies = ['{\"total\": 9.5}']");
    home.write("a.pdf", Pdf::default().page(&text_at(306, 396, "9.50")).bytes());
    let page = &home.run(&["read", "a.pdf", "--words"]).ok().json()["page_details"][0];
    let word = &page["words"][0];
    assert_eq!(
        [&page["page"], &page["read_by"], &word["text"], &word["confidence"]],
        [&json!(1), &json!("text"), &json!("9.50"), &json!(1.0)]
    );
    let bounds: [f64; 4] = serde_json::from_value(word["box"].clone()).unwrap();
    assert!(
        bounds.iter().zip([0.5, 0.485, 0.54, 0.505]).all(|(a, b)| (a - b).abs() < 0.01),
        "{bounds:?}"
    );

    let record = home
        .run(&["extract", "a.pdf", "-p", "echo", "-s", "total float", "--evidence", "--json"])
        .ok()
        .json();
    assert_eq!(
        (&record["evidence"]["/total"]["box"], &record["evidence"]["/total"]["source"]),
        (&word["box"], &json!("a.pdf"))
    );
}

#[test]
fn a_folder_gives_a_file_for_each_input_and_overwrites_none() {
    let home = Home::new();
    home.config("routes.audio = 'echo'\nproviders.echo.options.replies = ['Hello there.']");
    home.write("in/a.pdf", report(1));
    home.write("in/a.wav", fs::read(project().join("tests/fixtures/released/a.wav")).unwrap());
    home.write("in/text/a.md", "mine");
    for _ in 0..2 {
        let run = home.run(&["read", "in", "--out-dir", "in/text"]).ok().says(&["2 succeeded"]);
        assert_eq!(run.stdout, "in/text/a-2.md\nin/text/a-3.md\n");
    }
    let text = |name| fs::read_to_string(home.path("in/text").join(name)).unwrap();
    assert_eq!((text("a.md"), text("a-3.md")), ("mine".into(), "Hello there.\n".into()));
    assert!(text("a-2.md").contains("number 1 is"));
}

#[test]
fn without_ocr_a_scan_fails_and_a_scanned_page_among_others_is_named() {
    let home = Home::new();
    home.write("a.png", pictures::png(64, 48));
    home.write(
        "a.pdf",
        Pdf::default().page(&text_at(72, 400, "A sound page of text")).page(SCAN).bytes(),
    );
    let read = |input| Run::of(home.command(&["read", input]).env("PATH", ""));
    read("a.png").exits(1).says(&["no OCR", "HF_HUB_OFFLINE", "install tesseract"]);
    assert!(
        read("a.pdf").ok().says(&["warning: page 2: not read"]).stdout.contains("A sound page")
    );
}

#[test]
fn tesseract_takes_over_and_one_line_says_so_and_what_it_read_is_kept() {
    let home = Home::new();
    let tesseract = Tesseract::install(&home);
    home.write("in/a.png", pictures::png(64, 48));
    home.write("in/b.pdf", Pdf::default().page(SCAN).bytes());
    let read =
        || Run::of(home.command(&["read", "in", "--words"]).env("PATH", tesseract.folder())).ok();
    let run = read().says(&["`ppocr` cannot be used"]);
    assert_eq!(run.stderr.matches("tesseract").count(), 1, "{run:?}");
    for record in run.records() {
        let page = &record["page_details"][0];
        assert_eq!((&record["provider"], &page["read_by"]), (&json!("tesseract"), &json!("ocr")));
        assert!(
            record["text"].as_str().unwrap().contains("9.50") && page["words"][0]["box"].is_array()
        );
    }
    let readings = tesseract.calls();
    assert!(read().records().iter().all(|record| record["cached"] == true));
    assert_eq!(tesseract.calls(), readings);
}

#[test]
#[ignore = "needs the OCR model"]
fn ppocr_reads_a_photo_and_gives_its_words_to_local() {
    let home = Home::new();
    home.config(format!(
        "providers.ppocr.model = {:?}",
        env::var("MEDIALENS_TEST_OCR_MODEL").unwrap()
    ));
    let photo = project().join("examples/receipt.jpg");
    let run = |args: &[&str]| {
        Run::of(home.command(args).arg(&photo).arg("--json").env("PATH", "")).ok().json()
    };
    let record = run(&["read"]);
    assert!(
        record["provider"] == "ppocr" && record["text"].as_str().unwrap().contains("18.09"),
        "{record}"
    );

    // No chat model can be had here.
    let record = run(&["extract", "--schema", "date date, total float"]);
    assert_eq!(record["data"], json!({"date": "2026-03-14", "total": 18.09}));
    assert_ne!(record["evidence"]["/total"]["box"], Value::Null);
}

#[test]
fn a_long_csv_is_one_table_with_every_row() {
    let home = Home::new();
    let rows = String::from_iter((0..30_000).map(|row| format!("R{row};\"Tea; green\";2,50\n")));
    home.write("a.csv", format!("Code;Item;Price\n{rows}"));
    let table = home.run(&["read", "a.csv"]).ok().stdout;
    let expected = (0..30_000).map(|row| format!("| R{row} | Tea; green | 2,50 |"));
    assert!(table.starts_with("| Code | Item | Price |\n"), "{}", &table[..200]);
    assert!(table.lines().skip(2).eq(expected));
}
