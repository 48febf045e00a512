//! A sheet as the tables and notes that are laid out on it, under and beside each other.

use std::ops::Range;

use medialens_document::{Block, Line};
use medialens_plugin_api::Result;

use super::{Row, Slot, filled, header, is_blank, side_by_side, stacked, table};

/// Tables that stand beside each other come from the left.
pub(crate) fn sheet(rows: Vec<Row>) -> Result<Vec<Block>> {
    let cut = |rows| side_by_side::cut(rows).into_iter().flat_map(stacked::cut);
    let mut blocks = Vec::new();
    for rows in cut(rows).flat_map(cut) {
        blocks.extend(titled(rows, 0)?);
    }
    Ok(blocks)
}

/// A table, after the lines of any title that stands right above its header.
pub(crate) fn titled(mut rows: Vec<Row>, header_rows: usize) -> Result<Vec<Block>> {
    let body = rows.split_off(titles(&rows));
    let titles = Vec::<Line>::from_iter(rows.into_iter().flatten().flat_map(|slot| slot.lines));
    let table =
        table(body, if titles.iter().all(|it| it.words.is_empty()) { header_rows } else { 0 })?;
    Ok((!titles.is_empty()).then_some(Block::Paragraph(titles)).into_iter().chain(table).collect())
}

/// The row that [`titled`] takes for the header of a table that has one.
pub(crate) fn first_header(rows: &[Row]) -> &[Row] {
    let body = &rows[titles(rows)..];
    &body[..body.len().min(1)]
}

/// The rows of the last header on a sheet.
pub(crate) fn last_header(rows: &[Row]) -> Option<Range<usize>> {
    stacked::stretches(rows).into_iter().rev().find_map(|own| {
        let start = own.start + titles(&rows[own.clone()]);
        Some(start..start + header::count(&rows[start..own.end], 0)).filter(|it| !it.is_empty())
    })
}

/// How many rows stand above a table's header.
fn titles(rows: &[impl AsRef<[Slot]>]) -> usize {
    let row = |at: usize| rows[at].as_ref();
    let names_groups = |at: usize| header::names_groups(&rows[at..]);
    let is_title = |at: &usize| filled(row(*at)).count() <= 1 && !names_groups(*at);
    let titles = (0..rows.len()).take_while(is_title).count();
    let is_wide = || filled(row(titles)).count() > 2;
    let body = &rows[titles..];
    match header::is_sure(body) || names_groups(titles) || (header::is_likely(body) && is_wide()) {
        true => titles,
        false => rows.iter().take_while(|row| is_blank(row.as_ref())).count(),
    }
}
