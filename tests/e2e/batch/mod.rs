//! Many inputs in one run.

mod dry_run;
mod flow;
mod inputs;
mod interruptions;
mod kept;
mod output;
mod workbook;

use serde_json::json;

use crate::{
    providers::mock,
    support::{
        Run,
        server::{Request, Server},
    },
};

/// Stands for the pictures and the prompt of a request.
fn question(request: &Request) -> String {
    blake3::hash(request.json()["messages"].to_string().as_bytes()).to_hex()[..12].into()
}

/// An answer for the schema `vendor`, which is different for each question and always the same.
fn reading(request: &Request) -> Vec<u8> {
    mock::answer(request, &json!({"vendor": question(request)}).to_string())
}

pub fn reader() -> Server {
    Server::start(reading)
}

/// Extracts from the folder `many` with the provider `p`.
fn extract<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["extract", "many", "--provider", "p", "--schema", "vendor"], more].concat()
}

fn sources(run: &Run) -> Vec<String> {
    run.records().iter().map(|record| record["source"].as_str().unwrap().into()).collect()
}
