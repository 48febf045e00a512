//! The embedded OCR, from its library file: where its model comes from.

use std::{env, process::Command};

use crate::support::{
    Home, Run, library,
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
