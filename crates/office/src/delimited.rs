//! CSV as a table.

use medialens_document::{Delimited, Line};
use medialens_plugin_api::Result;

use crate::{
    Contents,
    tables::{self, Slot},
    text::lines,
};

/// Its lines count as the file's do, so an empty one stays as a row without words.
pub(crate) fn read(text: &str) -> Result<Contents> {
    let (mut rows, mut line) = (Vec::new(), 0);
    for (own, record) in Delimited::new(text).records() {
        rows.extend(
            (line < own.start).then(|| vec![vec![Line::default(); own.start - line].into()]),
        );
        let mut row = Vec::from_iter(record.iter().map(lines));
        if row.iter().all(|cell| cell.len() < own.len()) {
            let fullest = (0..row.len()).rev().max_by_key(|at| row[*at].len()).unwrap_or(0);
            row[fullest].resize(own.len(), Line::default());
        }
        rows.push(row.into_iter().map(Slot::from).collect());
        line = own.end;
    }
    Ok(Contents::of(tables::titled(rows, 1)?, Vec::new()))
}
