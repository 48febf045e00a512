//! CSV as a table.

use std::mem;

use medialens_document::{Delimited, Line, Page};
use medialens_plugin_api::Result;

use crate::{
    sheet::{Cells, WINDOW, weight},
    tables::{self, Row, Slot},
    text::lines,
};

/// Gives its page, and for a long table that is shown the continuations of that.
///
/// Its lines count as the file's do, so an empty one stays as a row without words.
pub fn csv_pages(
    text: &str,
    cells: Cells,
    visit: &mut dyn FnMut(Page) -> Result<()>,
) -> Result<()> {
    let mut is_continuation = false;
    let mut give = |rows: Vec<Row>| {
        let mut page = Page::authored(1, tables::titled(rows, 1)?);
        page.is_continuation = mem::replace(&mut is_continuation, true);
        visit(page)
    };
    let (mut rows, mut header, mut held, mut line) = (Vec::new(), None, 0, 0);
    for (own, record) in Delimited::new(text).records() {
        if cells == Cells::Shown && held >= WINDOW {
            let header: &Vec<Row> =
                header.get_or_insert_with(|| tables::first_header(&rows).into());
            give(mem::replace(&mut rows, header.clone()))?;
            held = 0;
        }
        rows.extend(
            (line < own.start).then(|| vec![vec![Line::default(); own.start - line].into()]),
        );
        let mut row = Vec::from_iter(record.iter().map(lines));
        if row.iter().all(|cell| cell.len() < own.len()) {
            let fullest = (0..row.len()).rev().max_by_key(|at| row[*at].len()).unwrap_or(0);
            row[fullest].resize(own.len(), Line::default());
        }
        rows.push(row.into_iter().map(Slot::from).collect());
        held += record.iter().map(|cell| weight(cell.len())).sum::<usize>();
        line = own.end;
    }
    give(rows)
}
