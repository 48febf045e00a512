//! The page itself, in Chromium. What is done there is in `tests/page/drive.js`.

use std::{env, fs, path::PathBuf, process::Command};

use serde_json::{Value, json};

use super::{BILL, Review, SCHEMA, answer, answering, extract, written};
use crate::support::{
    Home, Run,
    pdf::{Pdf, text_at},
    project,
};

fn drive(review: &Review, scene: &str) {
    let script = project().join("tests/page/drive.js");
    Run::of(Command::new("node").arg(script).args([scene, &review.address])).ok();
}

fn as_openpyxl_reads(workbook: PathBuf) -> Value {
    let tools = env::var_os("MEDIALENS_TEST_PAGE_TOOLS").expect("MEDIALENS_TEST_PAGE_TOOLS");
    let mut python = Command::new(PathBuf::from(tools).join("venv/bin/python"));
    Run::of(python.arg(project().join("tests/page/read_workbook.py")).arg(workbook)).ok().json()
}

fn invoice(supplier: &str) -> Vec<u8> {
    let lines =
        [supplier, "Invoice 004170", "14 March 2026", "Net 100,00", "Tax 19,00", "Total 119,00"];
    let lines = lines.iter().zip(0..).map(|(line, at)| text_at(72, 700 - 30 * at, line));
    Pdf::default().page(&Vec::from_iter(lines).join("\n")).bytes()
}

#[test]
#[ignore = "needs Chromium, playwright-core and openpyxl"]
fn a_click_and_an_acceptance_outlive_a_kill_and_are_in_the_next_workbook() {
    let schema = "supplier, number, date date, net float, tax float, total float";
    let more = ["-o", "out.xlsx", "--check", "net + tax == total", "--evidence"];
    let home = Home::new();
    answering(
        &home,
        &json!({"supplier": "Acme Ltd", "number": "004170", "date": "2026-03-14", "net": 100, "tax": 19, "total": 191}),
    );
    home.write("in/a.pdf", invoice("The Anvil People"));
    let review = Review::start(&home, schema, &more);
    drive(&review, "clickAndAccept");
    review.running().kill();

    home.write("in/b.pdf", invoice("Somebody Else"));
    Run::of(&mut extract(&home, schema, &more)).ok().says(&["2 succeeded"]);
    let workbook = as_openpyxl_reads(home.path("out.xlsx"));
    let (checked, new) = (&workbook["records"][0], &workbook["records"][1]);
    let plain = |value: Value, kind| json!({"value": value, "type": kind, "is_tinted": false, "note": null});
    assert_eq!(checked["total"], plain(json!(119), "n"));
    assert_eq!(checked["supplier"], plain(json!("Acme Ltd"), "s"));
    assert_eq!(checked["number"], plain(json!("004170"), "s"));
    assert_eq!(checked["date"], plain(json!("2026-03-14T00:00:00"), "d"));
    assert_eq!((&new["total"]["value"], &new["total"]["is_tinted"]), (&json!(191), &json!(true)));
    assert_eq!(new["supplier"]["note"], "not found in the input's text");
}

#[test]
#[ignore = "needs Chromium and playwright-core"]
fn all_of_it_works_from_the_keyboard_and_markup_stays_text() {
    let (home, mut given) = (Home::new(), answer());
    given["shop"] = "<b>Kiosk</b>".into();
    answering(&home, &given);
    home.write("in/<img src=x onerror=alert(1)>.txt", BILL.replace("Kiosk", "<b>Kiosk</b>"));
    home.write("in/torn.pdf", &invoice("Stall")[..60]);
    let review = Review::start(&home, SCHEMA, &[]);
    drive(&review, "keyboard");
    review.running().finish().ok();

    given["items"].as_array_mut().unwrap().push(json!({"name": "Jam", "price": 1.25}));
    given["total"] = 7.75.into();
    let data = Value::from_iter(written(&home).iter().map(|record| record["data"].clone()));
    let lines = fs::read_to_string(home.path("out.corrections.jsonl")).unwrap();
    assert_eq!(data, json!([given, {"shop": "Stall", "items": [], "total": 3}]), "{lines}");
}
