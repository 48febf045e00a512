//! A table as CSV.

use std::{
    borrow::{Borrow, Cow},
    io,
};

use serde_json::Value;

use super::table::Table;
use crate::{record::Record, text};

pub fn write(
    table: &Table,
    delimiter: u8,
    records: impl Iterator<Item = io::Result<impl Borrow<Record>>>,
    mut to: impl io::Write,
) -> io::Result<()> {
    // Without a byte order mark, Excel reads the file in a legacy code page.
    to.write_all("\u{feff}".as_bytes())?;
    let mut csv = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .terminator(csv::Terminator::CRLF)
        .from_writer(to);
    // Where spreadsheets part columns by semicolons, that is because the comma is the decimal mark.
    let decimal_mark = if delimiter == b';' { "," } else { "." };
    let header = table.header();
    csv.write_record(header.iter().map(|name| as_text(name)))?;
    for record in records {
        for cells in table.rows(record?.borrow(), &header) {
            csv.write_record(cells.iter().map(|it| cell(&it.value, decimal_mark)))?;
        }
    }
    csv.flush()
}

fn cell(value: &Value, decimal_mark: &str) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => as_text(text),
        Value::Number(number) => number.to_string().replace('.', decimal_mark),
        other => text::inert_json(&other.to_string()),
    }
}

/// Puts an apostrophe before what a spreadsheet would run as a formula.
fn as_text(cell: &str) -> String {
    let cell: Cow<str> = text::printable(cell);
    let is_negative_number = cell.strip_prefix('-').is_some_and(|digits| {
        digits.starts_with(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || c == '.' || c == ',')
    });
    let looks_like_formula = cell.starts_with('\t')
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if looks_like_formula && !is_negative_number { format!("'{cell}") } else { cell.into() }
}
