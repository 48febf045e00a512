//! A record's line in the page's list.

use serde::Serialize;
use serde_json::Value;

use super::form;
use crate::record::Record;

/// How much of a record's values the page can search. It holds that for all records at once.
const MAX_SEARCHED_BYTES: usize = 4_000;

/// A record's line in a list.
#[derive(Serialize)]
pub struct Summary {
    index: usize,
    name: String,
    error: Option<String>,
    doubts: usize,
    is_corrected: bool,
    is_duplicate: bool,
    /// In order, to show the first of and to search.
    values: String,
}

impl Summary {
    pub(super) fn of(index: usize, record: &Record) -> Self {
        let mut values = String::new();
        record.data.iter().for_each(|data| gather(data, &mut values));
        values.truncate(values.floor_char_boundary(MAX_SEARCHED_BYTES));
        Self {
            index,
            name: record.name(),
            error: record.cause().map(String::from),
            doubts: record.doubts().count(),
            is_corrected: !record.corrected.is_empty(),
            is_duplicate: record.duplicate_of.is_some(),
            values,
        }
    }
}

fn gather(value: &Value, all: &mut String) {
    match value {
        _ if all.len() >= MAX_SEARCHED_BYTES => {}
        Value::Null | Value::Bool(_) => {}
        Value::Array(rows) => rows.iter().for_each(|row| gather(row, all)),
        Value::Object(members) => members.values().for_each(|member| gather(member, all)),
        plain => all.extend([if all.is_empty() { "" } else { " · " }, &form::text(plain)]),
    }
}
