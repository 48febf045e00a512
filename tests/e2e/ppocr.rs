//! The embedded OCR, from its library file: where its model comes from.

use std::{env, process::Command};

use crate::support::{
    Home, Run,
    server::{Server, response},
};

fn home() -> Home {
    let home = Home::new();
    home.install("medialens_plugin_ppocr");
    home
}

fn check_live(home: &Home, hub: &Server) -> Command {
    let mut command = home.command(&["plugin", "check", "ppocr", "--live"]);
    command.env("HF_ENDPOINT", hub.url("/mirror/")).env_remove("HF_HUB_OFFLINE");
    command
}

fn output(run: &Run) -> String {
    format!("{}{}", run.stdout, run.stderr)
}

#[test]
fn passes_the_check_without_a_model() {
    home().run(&["plugin", "check", "ppocr"]).ok();
}

#[test]
fn asks_the_hub_for_a_pinned_commit_and_says_what_to_do_when_that_fails() {
    let hub = Server::start(|_| response(403, &[], ""));
    let said = output(&Run::of(&mut check_live(&home(), &hub)).exits(1));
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
    let said = output(&Run::of(&mut check_live(&home(), &hub)).exits(1));
    assert!(said.contains("SHA-256 is not d73e0058"), "{said}");
}

#[test]
fn names_what_is_wrong_with_a_model_folder() {
    let home = home();
    let check = || output(&home.run(&["plugin", "check", "ppocr", "--model", "half"]).exits(1));
    assert!(check().contains("neither PP-OCRv6-small nor a folder"));
    home.write("half/det.onnx", "junk");
    assert!(check().contains("has no rec.onnx"));
    home.write("half/rec.onnx", "junk");
    assert!(check().contains("cannot be used: its detector"));
}

#[test]
#[ignore = "needs PP-OCR"]
fn passes_the_check_with_a_model() {
    let model = env::var("MEDIALENS_TEST_OCR_MODEL").unwrap();
    home().run(&["plugin", "check", "ppocr", "--model", &model]).ok();
}
