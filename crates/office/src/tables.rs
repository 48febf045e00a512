//! Grids of cells as tables, and a sheet as the tables and notes that are laid out on it.

use std::mem;

use anydoc::model::CellSlot;
use medialens_document::{Block, Cell, Line, Table};
use medialens_plugin_api::Result;

use crate::too_large;

/// A table's rows are all made as long as its longest.
const MAX_CELLS: usize = 8_000_000;

pub(crate) type CellRow = Vec<Cell>;

/// A table without its empty rows and columns. With one column left, it is lines of text.
pub(crate) fn table(mut rows: Vec<CellRow>, header_rows: usize) -> Result<Option<Block>> {
    let header_rows = rows.iter().take(header_rows).filter(|row| has_lines(row)).count();
    rows.retain(has_lines);
    let mut is_used = vec![false; rows.iter().map(Vec::len).max().unwrap_or(0)];
    let used = rows.iter().flat_map(|row| (0..row.len()).filter(|at| !row[*at].is_empty()));
    used.for_each(|column| is_used[column] = true);
    let columns = Vec::from_iter((0..is_used.len()).filter(|column| is_used[*column]));
    if rows.len().saturating_mul(columns.len()) > MAX_CELLS {
        return Err(too_large(format!("a table has over {MAX_CELLS} cells")));
    }
    let narrow = |mut row: CellRow| {
        let cell = |at: &usize| row.get_mut(*at).map(mem::take).unwrap_or_default();
        CellRow::from_iter(columns.iter().map(cell))
    };
    let rows = Vec::from_iter(rows.into_iter().map(narrow));
    Ok(match columns.len() {
        0 => None,
        1 => Some(Block::Paragraph(rows.into_iter().flatten().flatten().collect())),
        _ => {
            let header_rows = header_rows.max(has_header(&rows).into());
            Some(Block::Table(Table::new(header_rows, rows)))
        }
    })
}

/// People lay an address, a list of items and its totals out on one sheet, with blank rows between.
pub(crate) fn sheet(rows: Vec<CellRow>, mut header_rows: usize) -> Result<Vec<Block>> {
    let (mut stretches, mut is_after_gap) = (Vec::<Vec<CellRow>>::new(), false);
    for row in rows {
        if is_blank(&row) {
            is_after_gap = true;
            continue;
        }
        let is_apart = mem::take(&mut is_after_gap);
        match stretches.last_mut() {
            Some(above) if !is_apart || goes_on(above, &row) => above.push(row),
            _ => stretches.push(vec![row]),
        }
    }
    let mut blocks = Vec::new();
    for rows in stretches {
        blocks.extend(titled(rows, mem::take(&mut header_rows))?);
    }
    Ok(blocks)
}

/// A table, after the lines of any title that stands right above its header.
pub(crate) fn titled(mut rows: Vec<CellRow>, header_rows: usize) -> Result<Vec<Block>> {
    let titles = rows.iter().take_while(|row| filled(row).count() <= 1).count();
    let blank = rows.iter().take_while(|row| is_blank(row)).count();
    let body = rows.split_off(if has_header(&rows[titles..]) { titles } else { blank });
    let titles = Vec::<Line>::from_iter(rows.into_iter().flatten().flatten());
    let table =
        table(body, if titles.iter().all(|it| it.words.is_empty()) { header_rows } else { 0 })?;
    Ok((!titles.is_empty()).then_some(Block::Paragraph(titles)).into_iter().chain(table).collect())
}

/// Repeats a name that spans several rows in each of them, so that a row can be read by itself. A
/// figure is given once, or it would be added up twice.
pub(crate) fn fill_down(rows: &mut [CellRow], grid: &[Vec<CellSlot>]) {
    for (at, slots) in grid.iter().enumerate() {
        let has_own = !is_blank(&rows[at]);
        for (column, slot) in slots.iter().enumerate().filter(|_| has_own) {
            let CellSlot::Covered { origin_row, origin_col } = *slot else { continue };
            let above = rows.get(origin_row).and_then(|row| row.get(column));
            if let Some(name) =
                above.filter(|cell| origin_col == column && !is_figure(cell)).cloned()
            {
                rows[at][column] = name;
            }
        }
    }
}

/// Whether a row after a gap belongs to the table above: it has that table's columns, and figures.
fn goes_on(above: &[CellRow], row: &CellRow) -> bool {
    let is_alike = |other: &CellRow| filled(other).eq(filled(row));
    let has_same_columns = [above.first(), above.last()].into_iter().flatten().any(is_alike);
    has_same_columns && filled(row).count() > 1 && row.iter().any(is_figure)
}

/// Whether the first row has three or more names, and figures stand below them.
fn has_header(rows: &[CellRow]) -> bool {
    let [first, below @ ..] = rows else { return false };
    filled(first).count() >= 3
        && !first.iter().any(is_figure)
        && below.iter().take(3).flatten().any(is_figure)
}

fn is_figure(cell: &Cell) -> bool {
    let characters = || cell.iter().flat_map(|line| &line.words).flat_map(|word| word.text.chars());
    characters().filter(|c| c.is_numeric()).count() * 2
        > characters().filter(|c| c.is_alphanumeric()).count()
}

fn filled(row: &CellRow) -> impl Iterator<Item = usize> {
    (0..row.len()).filter(|column| row[*column].iter().any(|line| !line.words.is_empty()))
}

fn has_lines(row: &CellRow) -> bool {
    row.iter().any(|cell| !cell.is_empty())
}

fn is_blank(row: &CellRow) -> bool {
    filled(row).next().is_none()
}
