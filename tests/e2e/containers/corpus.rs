//! Public files, as other programs saved them.

use std::fs;

use regex::{Captures, regex};
use serde_json::{Value, json};

use super::{assert_in_order, outcomes};
use crate::support::{Home, Run, corpus};

fn run(command: &str, path: &str, options: &[&str]) -> Run {
    Home::new().run(&[&[command, corpus(path).to_str().unwrap()], options].concat()).ok()
}

#[test]
#[ignore = "needs the corpus"]
fn every_office_file_has_text() {
    let records =
        run("read", "office", &["--exclude", "*.md", "--ocr", "never", "--json"]).records();
    assert!(records.len() > 20);
    for record in records {
        assert!(
            record["kind"] == "document" && record["text"].as_str().unwrap().len() > 5,
            "{record}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn word_files_give_every_word_that_pandoc_expects() {
    let records =
        run("read", "office-tests", &["--include", "*.docx", "--ocr", "never", "--json"]).records();
    assert!(records.len() > 70);
    for record in records {
        let source = record["source"].as_str().unwrap();
        let native = fs::read_to_string(source.replace(".docx", ".native")).unwrap();
        // Pandoc has a stand-in for SmartArt, and is told to keep what a change has deleted.
        let unshown = regex!(r#"\[DIAGRAM\]|\["deletion"\].*"#);
        let (native, text) = (unshown.replace_all(&native, ""), record["text"].as_str().unwrap());
        for string in regex!(r#"Str\s+"((?:[^"\\]|\\.)*)""#).captures_iter(&native) {
            // Haskell spells a character by its number.
            let words = regex!(r"\\([0-9]+)|\\&").replace_all(&string[1], |escape: &Captures| {
                String::from_iter(
                    escape.get(1).and_then(|it| char::from_u32(it.as_str().parse().ok()?)),
                )
            });
            for word in words.split(|c: char| !c.is_alphanumeric()) {
                assert!(text.contains(word), "{source} lacks {word:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn mail_and_an_archive_are_read() {
    let expected = [
        "alice@example.com",
        "Email with Attachment",
        "Hello Bob",
        "This is a test attachment file.",
    ];
    assert_in_order(&run("read", "mail/eml_with_attachment.eml", &[]).stdout, &expected);
    assert_in_order(
        &run("read", "mail/msg_simple.msg", &[]).stdout,
        &["From: ", "Subject: ", "\n\n"],
    );
    let members = outcomes(&run(
        "read",
        "mail/test_files.zip",
        &["--exclude", "*.jpg", "--ocr", "never", "--json"],
    ));
    assert!(members.len() == 6 && members[0].ends_with("test_files.zip/test.docx"), "{members:?}");
}

#[test]
#[ignore = "needs the corpus"]
fn e_invoices_are_exact_and_agree_with_their_pages() {
    let records = run("extract", "e-invoices", &["--preset", "invoice"]).records();
    let summary = |record: &Value| {
        let values = ["invoice_number", "date", "total"].map(|field| record["data"][field].clone());
        assert!(
            record["evidence"]["/total"]["status"] == "found" && record["provider"].is_null(),
            "{record}"
        );
        json!(values)
    };
    let expected =
        [json!(["RE-20170509/505", "2017-05-09", 571.04]), json!(["471102", "2013-03-05", 235.62])];
    assert_eq!(Vec::from_iter(records.iter().map(summary)), expected);
}
