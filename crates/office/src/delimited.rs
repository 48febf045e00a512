//! CSV as a table, whichever delimiter it was saved with.

use csv::{ReaderBuilder, StringRecordsIntoIter};
use medialens_plugin_api::Result;

use crate::{Contents, blocks::lines, damaged, tables};

/// How many rows show which delimiter it is.
const SAMPLE_ROWS: usize = 20;

pub(crate) fn read(text: &str) -> Result<Contents> {
    // Excel heeds a first line such as `sep=;`.
    let (delimiter, text) = match text.strip_prefix("sep=").map(str::as_bytes) {
        Some([delimiter, b'\r' | b'\n', ..]) => (*delimiter, &text[5..]),
        _ => (likeliest_delimiter(text), text),
    };
    let rows = records(text, delimiter)
        .map(|record| Ok(record.map_err(damaged)?.iter().map(lines).collect()));
    Ok(Contents::of(tables::titled(rows.collect::<Result<_>>()?, 1)?, Vec::new()))
}

/// The one that cuts the most rows into the same number of cells. A comma, which numbers and names
/// hold too, wins no tie.
fn likeliest_delimiter(text: &str) -> u8 {
    let alike_rows = |delimiter: &u8| {
        let widths = Vec::from_iter(
            records(text, *delimiter).take(SAMPLE_ROWS).flatten().map(|it| it.len()),
        );
        let as_wide = |width: &usize| widths.iter().filter(|other| *other == width).count();
        widths.iter().filter(|width| **width > 1).map(as_wide).max()
    };
    (*b",|;\t").into_iter().max_by_key(alike_rows).unwrap_or(b',')
}

fn records(text: &str, delimiter: u8) -> StringRecordsIntoIter<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records()
}
