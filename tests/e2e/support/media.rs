//! What the tests of documents, recordings and videos share.

use std::{fs, process::Command};

use serde_json::Value;

use super::{Home, Run, corpus};

/// The record of a `prepare` that succeeds.
#[track_caller]
pub fn prepared(home: &Home, args: &[&str]) -> Value {
    home.run(&[&["prepare", "--json"], args].concat()).ok().json()
}

/// The parts that `echo` says it was sent.
#[track_caller]
pub fn sent(home: &Home, args: &[&str]) -> Value {
    home.run(args).ok().json()["parts"].take()
}

/// The kind of error with which a command fails its one input.
#[track_caller]
pub fn error_of(home: &Home, args: &[&str]) -> Value {
    home.run(&[args, &["--json"]].concat()).exits(1).json()["error"]["kind"].take()
}

/// The kind of each part in a record.
pub fn kinds(record: &Value) -> Vec<&str> {
    record["parts"].as_array().unwrap().iter().map(|part| part["kind"].as_str().unwrap()).collect()
}

/// Each file in a section of the corpus, with its facts.
pub fn expected(section: &str) -> Vec<(String, Value)> {
    let all: Value = serde_json::from_slice(&fs::read(corpus("expected.json")).unwrap()).unwrap();
    let files = all[section].as_object().unwrap().iter();
    files.map(|(name, facts)| (corpus(name).display().to_string(), facts.clone())).collect()
}

/// Runs `ffmpeg` in the working directory. No argument holds a space.
#[track_caller]
pub fn ffmpeg(home: &Home, args: &str) {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error", "-y"]).args(args.split_whitespace());
    Run::of(command.current_dir(home.path(""))).ok();
}

/// Runs the binary where it can find no other program.
pub fn without_ffmpeg(home: &Home, args: &[&str]) -> Run {
    Run::of(home.command(args).env("PATH", home.root()))
}
