//! Text that can be cited: pages, chunks, figures, search and questions.

mod chunks;
mod figures;
mod questions;
mod search;

use serde_json::Value;

use crate::support::pdf;

pub const FACT: &str = "The lighthouse at Skarvik was repainted for 48,250.00 euros.";

/// Each page has lines of its own, and the one with this number has the [`FACT`].
pub fn report(pages: usize, fact_page: usize) -> Vec<u8> {
    let page = |page: usize| {
        let line = |line| {
            format!(
                "Entry {} of sheet s{page}s is a routine one about harbour dues.",
                page * 37 + line
            )
        };
        let mut lines = Vec::from_iter((0..14).map(line));
        lines.splice(
            7..7,
            ["", FACT, ""].map(String::from).into_iter().filter(|_| page == fact_page),
        );
        format!("\n\n\n\n{}", lines.join("\n"))
    };
    let pages = Vec::from_iter((1..=pages).map(page));
    pdf::of_lines(&Vec::from_iter(pages.iter().map(String::as_str)))
}

/// The characters of a record's text from the `start` of something to its `end`.
fn slice(record: &Value, range: &Value) -> String {
    let [start, end] = ["start", "end"].map(|it| range[it].as_u64().unwrap() as usize);
    record["text"].as_str().unwrap().chars().take(end).skip(start).collect()
}

fn list<'a>(record: &'a Value, field: &str) -> &'a [Value] {
    record[field].as_array().unwrap_or_else(|| panic!("no {field} in {record}"))
}

fn text(record: &Value) -> &str {
    record["text"].as_str().unwrap_or_else(|| panic!("no text in {record}"))
}
