//! The lessons file.

use super::*;
use crate::support::{project, running::Running};

const FILE: [&str; 2] = ["--lessons", "l.jsonl"];
const TEACHING: [&str; 4] = ["--lessons", "l.jsonl", "--examples", "examples"];

/// Format version 1, from one example of the bill. Every later version must make the same of it.
fn version_1() -> String {
    fs::read_to_string(project().join("tests/fixtures/lessons-1.jsonl")).unwrap()
}

fn assert_knows_the_bill(home: &Home) {
    let next = bill(24, 9);
    assert_eq!(run(home, SCHEMA, &next.text(), &FILE).ok().json()["data"], next.right());
}

#[test]
fn it_holds_no_word_or_value_of_the_document() {
    let home = taught();
    run(&home, SCHEMA, "Nothing", &TEACHING).ok();
    let saved = fs::read_to_string(home.path("l.jsonl")).unwrap().to_lowercase();
    assert!(["larkfield", "docket", "d-11", "11.25", "leeds"].iter().all(|it| !saved.contains(it)));
    assert!(matches!(&lines(&home, "l.jsonl")[..], [line] if line["version"] == 1));
    fs::remove_dir_all(home.path("examples")).unwrap();
    assert_knows_the_bill(&home);
}

#[test]
fn format_1_opens_however_an_editor_or_a_kill_has_left_it_and_can_be_added_to() {
    let clean = version_1();
    let pretty = format!("{:#}\n\n", clean.parse::<Value>().unwrap());
    let forms: [Vec<u8>; 6] = [
        clean.clone().into(),
        format!("\u{feff}{}", clean.trim_end()).into(),
        format!("\u{feff}{clean}")
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        pretty.into(),
        format!("{clean}{}", &clean[..clean.len() / 2]).into(),
        format!("{clean}{{\"ver").into(),
    ];
    for content in forms {
        let home = Home::with_local();
        home.write("l.jsonl", content);
        assert_knows_the_bill(&home);
        example(&home, "second", &bill(12, 3).text(), &json!({"date": "2026-03-04"}));
        assert_eq!(run(&home, "date? date", "Nothing", &TEACHING).ok().stderr, "");
        assert_knows_the_bill(&home);
        let dated = run(&home, "date? date", &bill(24, 9).text(), &FILE).ok().json();
        assert_eq!(dated["evidence"]["/date"]["lesson"], "examples/second.pdf");
    }
}

#[test]
fn a_file_that_holds_something_else_is_refused_and_left_as_it_is() {
    for (content, words) in [
        (version_1() + "{\"total\": 5}\n", "line 2: it is no lesson"),
        (version_1().replace("\"version\":1", "\"version\":2"), "format 2"),
        ("supplier,total".into(), "line 1"),
    ] {
        let home = taught();
        home.write("l.jsonl", &content);
        run(&home, SCHEMA, "Nothing", &TEACHING).exits(2).says(&["l.jsonl", words]);
        assert_eq!(fs::read_to_string(home.path("l.jsonl")).unwrap(), content);
    }
    let home = taught();
    run(&home, SCHEMA, "Nothing", &["--lessons", "no/l.jsonl"]).exits(2).says(&["no/l.jsonl"]);
    run(&home, SCHEMA, "Nothing", &FILE).ok().says(&["there are no lessons at l.jsonl"]);
    run(&home, SCHEMA, "Nothing", &["--examples", "none"]).exits(2).says(&["no folder none"]);
    run(&home, SCHEMA, "Nothing", &[&FILE[..], &["-o", "l.jsonl"]].concat())
        .exits(2)
        .says(&["the same file"]);
}

#[test]
fn runs_at_once_lose_no_line_and_write_none_twice() {
    let home = Home::with_local();
    for number in 10..40 {
        example(&home, &number.to_string(), &bill(number, 2).text(), &bill(number, 2).right());
    }
    home.write("new.pdf", bill(24, 9).pdf());
    let args = [&["extract", "new.pdf", "-s", SCHEMA], &TEACHING[..]].concat();
    let runs = [(); 3].map(|()| Running::start(&mut home.command(&args)));
    for run in runs {
        assert_eq!(run.finish().ok().json(), bill(24, 9).right());
    }
    assert_eq!(lines(&home, "l.jsonl").len(), 30);
}

#[test]
fn it_is_never_taken_as_an_input() {
    let home = taught();
    home.write("in/a.pdf", bill(24, 9).pdf());
    home.write("in/old.lessons.jsonl", version_1());
    home.write("in/learned.txt", version_1());
    let run =
        home.run(&["extract", "in", "-s", SCHEMA, "--lessons", "in/learned.txt", "--json"]).ok();
    assert_eq!(run.json()["source"], "in/a.pdf");
}
