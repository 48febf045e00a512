//! The embedded OCR: where its model comes from, and who reads the scripts that it lacks.

use std::{env, fs, path::Path, process::Command};

use crate::support::{
    Home, Run, library,
    pdf::{Pdf, text_at},
    project,
    server::{Server, response},
};

fn check(home: &Home, flags: &[&str]) -> Command {
    let mut command = home.command(&["plugin", "check"]);
    command.arg(library("medialens_plugin_ppocr")).args(flags);
    command
}

fn check_live(hub: &Server) -> Run {
    let home = Home::new();
    let mut command = check(&home, &["--live"]);
    Run::of(command.env("HF_ENDPOINT", hub.url("/mirror/")).env_remove("HF_HUB_OFFLINE"))
}

fn output(run: &Run) -> String {
    format!("{}{}", run.stdout, run.stderr)
}

#[test]
fn passes_the_check_without_a_model() {
    Run::of(&mut check(&Home::new(), &[])).ok();
}

#[test]
fn asks_the_hub_for_a_pinned_commit_and_says_what_to_do_when_that_fails() {
    let hub = Server::start(|_| response(403, &[], ""));
    let said = output(&check_live(&hub).exits(1));
    assert!(said.contains("403") && said.contains("HF_ENDPOINT"), "{said}");
    assert_eq!(
        hub.requests()[0].path,
        "/mirror/PaddlePaddle/PP-OCRv6_small_det_onnx/resolve/\
         28fe5895c24fd108c19eb3e8479f4ab385fbfc62/inference.onnx"
    );
}

#[test]
fn other_bytes_than_the_makers_are_never_loaded() {
    let hub = Server::start(|_| response(200, &[], vec![0; 9_880_512]));
    let said = output(&check_live(&hub).exits(1));
    assert!(said.contains("SHA-256 is not d73e0058"), "{said}");
}

#[test]
fn names_what_is_wrong_with_a_model_folder() {
    let home = Home::new();
    let said = || output(&Run::of(&mut check(&home, &["--model", "half"])));
    assert!(said().contains("neither PP-OCRv6-small nor a folder"));
    home.write("half/det.onnx", "junk");
    assert!(said().contains("has no rec.onnx"));
    home.write("half/rec.onnx", "junk");
    assert!(said().contains("cannot be used: its detector"));
}

#[test]
#[ignore = "needs PP-OCR"]
fn passes_the_check_with_a_model() {
    let model = env::var("MEDIALENS_TEST_OCR_MODEL").unwrap();
    Run::of(&mut check(&Home::new(), &["--model", &model])).ok();
}

#[test]
#[ignore = "needs PP-OCR"]
fn the_makers_files_are_downloaded_once_and_read_a_photo() {
    let hub = Server::start(|request| {
        let file = match &request.path {
            path if path.ends_with(".yml") => "inference.yml",
            path if path.contains("_det_") => "det.onnx",
            _ => "rec.onnx",
        };
        let folder = env::var("MEDIALENS_TEST_OCR_MODEL").unwrap();
        response(200, &[], fs::read(Path::new(&folder).join(file)).unwrap())
    });
    let home = Home::new();
    for _ in 0..2 {
        let mut command = home.command(&["read", "--json", "--no-cache"]);
        command.arg(project().join("examples/receipt.jpg")).env("PATH", "");
        command.env("HF_ENDPOINT", hub.url("/")).env_remove("HF_HUB_OFFLINE");
        let record = Run::of(&mut command).ok().json();
        assert!(record["text"].as_str().unwrap().contains("18.09"), "{record}");
        assert_eq!((record["provider"].as_str(), hub.requests().len()), (Some("ppocr"), 3));
    }
}

#[test]
#[ignore = "needs PP-OCR, and tesseract with its data for Russian"]
fn tesseract_takes_over_a_line_in_another_script_and_without_it_a_note_says_so() {
    let home = Home::new().with_ocr_model();
    let mut command = home.command(&["read", "--json"]);
    command.arg(project().join("tests/fixtures/ocr/russian.png"));
    let read = |command: &mut Command| {
        let record = Run::of(command).ok().json();
        (record["text"].as_str().unwrap().to_string(), record["notes"].to_string())
    };
    let (text, notes) = read(&mut command);
    assert!(text.contains("Invoice 4711") && text.contains("оплатите этот"), "{text}");
    assert!(notes.contains("need `rus`") && !notes.contains("could not"), "{notes}");

    let (text, notes) = read(command.env("PATH", ""));
    assert!(text.contains("Invoice 4711") && !text.contains("оплатите"), "{text}");
    assert!(notes.contains("could not read 1 of 2 lines"), "{notes}");
}

#[test]
#[ignore = "needs the OCR model"]
fn an_amount_that_is_struck_out_on_a_scan_is_no_value() {
    let lines = ["Harbour Tools Ltd", "Invoice number: 4471", "Deliver before noon", "Total:"];
    let mut content =
        Vec::from_iter(lines.iter().zip(0..).map(|(it, at)| text_at(60, 740 - 24 * at, it)));
    content.extend([text_at(130, 668, "1,250.00"), text_at(200, 668, "1,100.00")]);
    // The second line is a form's, on which something was typed.
    content.push("128 672 m 180 672 l S 40 696 m 500 696 l S".into());
    // A page with a picture is prepared as an image.
    content.push("q 200 0 0 200 60 100 cm /Picture Do Q".into());
    let home = Home::with_local().with_ocr_model();
    home.write("a.pdf", Pdf::default().page(&content.join(" ")).bytes());
    let prepared =
        home.run(&["prepare", "a.pdf", "-p", "echo", "--out-dir", "out", "--json"]).ok().json();
    let scan =
        prepared["parts"].as_array().unwrap().iter().find(|it| it["kind"] == "image").unwrap();
    let scan = scan["path"].as_str().unwrap();

    let text = home.run(&["read", scan]).ok().stdout;
    assert!(
        text.contains("(struck out: 1,250.00") && text.matches("struck").count() == 1,
        "{text}"
    );
    assert_eq!(home.run(&["extract", scan, "-s", "total float"]).ok().json()["total"], 1100);
}
