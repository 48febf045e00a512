//! Grids of cells as tables.

mod header;
mod layout;
mod ragged;
mod side_by_side;
mod stacked;

use std::{collections::BTreeMap, mem};

use medialens_document::{Block, Cell, Span, Table};
use medialens_plugin_api::Result;

pub(crate) use self::layout::{first_header, last_header, sheet, titled};
use crate::{text::lines_of, too_large};

/// A table's rows are all made as long as its longest.
const MAX_CELLS: usize = 8_000_000;

/// A title and a header lie within so many rows of their table's top.
const TOP_ROWS: usize = 30;

/// The most columns that a sheet has, and that one cell is taken to span.
pub(crate) const MAX_COLUMNS: usize = 16_384;

/// The row and the column at which a merged cell begins.
pub(crate) type Origin = (usize, usize);

/// A place in a grid.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slot {
    /// A merged cell has them in its first place.
    pub lines: Cell,
    pub merge: Option<Origin>,
}

pub(crate) type Row = Vec<Slot>;

/// A place in a table of running text, where it may hold anything.
#[derive(Clone, Default)]
pub(crate) struct BlockCell {
    pub blocks: Vec<Block>,
    pub merge: Option<Origin>,
}

impl From<Cell> for Slot {
    fn from(lines: Cell) -> Self {
        Self { lines, merge: None }
    }
}

impl Slot {
    pub fn is_filled(&self) -> bool {
        self.lines.iter().any(|line| !line.words.is_empty())
    }

    /// Whether it is mostly digits, as an amount or a date is.
    pub fn is_figure(&self) -> bool {
        let characters = || self.words().flat_map(str::chars);
        characters().filter(|c| c.is_numeric()).count() * 2
            > characters().filter(|c| c.is_alphanumeric()).count()
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().flat_map(|line| line.own_words()).map(|word| word.text.as_str())
    }

    fn text(&self) -> String {
        Vec::from_iter(self.words()).join(" ")
    }
}

/// Refuses a grid that has too many places, before it is made.
pub(crate) fn check_size(rows: usize, columns: usize) -> Result<()> {
    match rows.saturating_mul(columns) > MAX_CELLS {
        true => Err(too_large(format!("a table has over {MAX_CELLS} cells"))),
        false => Ok(()),
    }
}

/// A table of running text. A table within a cell follows the row that holds it, and the outer
/// one goes on after that.
pub(crate) fn of_blocks(rows: Vec<Vec<BlockCell>>, mut header_rows: usize) -> Result<Vec<Block>> {
    // A single cell is only a frame.
    if rows.len() == 1 && rows[0].iter().skip(1).all(|it| it.blocks.is_empty()) {
        return Ok(rows.into_iter().flatten().flat_map(|cell| cell.blocks).collect());
    }
    let (mut blocks, mut above, mut header) = (Vec::new(), Vec::new(), Vec::<Row>::new());
    for (at, row) in ragged::aligned(rows).into_iter().enumerate() {
        let mut inner = Vec::new();
        let slot = |BlockCell { mut blocks, merge }| {
            let first = blocks.iter().position(|block| matches!(block, Block::Table(_)));
            inner.extend(blocks.drain(first.unwrap_or(blocks.len())..));
            Slot { lines: lines_of(blocks), merge }
        };
        let row = Row::from_iter(row.into_iter().map(slot));
        header.extend((at < header_rows).then(|| row.clone()));
        if above.is_empty() && at >= header_rows {
            above.clone_from(&header);
        }
        above.push(row);
        if !inner.is_empty() {
            blocks.extend(table(mem::take(&mut above), header.len())?);
            blocks.append(&mut inner);
            if at < header_rows {
                (header, header_rows) = (Vec::new(), 0);
            }
        }
    }
    blocks.extend(table(above, header.len())?);
    Ok(blocks)
}

/// A table without its empty rows and columns. With one column left, it is lines of text.
/// `header_rows` are those that the file marks as such.
pub(crate) fn table(mut rows: Vec<Row>, header_rows: usize) -> Result<Option<Block>> {
    let has_lines = |row: &Row| row.iter().any(|slot| !slot.lines.is_empty());
    let header_rows = rows.iter().take(header_rows).filter(|row| has_lines(row)).count();
    rows.retain(has_lines);
    let mut is_used = vec![false; width(&rows)];
    let used = rows.iter().flat_map(|row| (0..row.len()).filter(|at| !row[*at].lines.is_empty()));
    used.for_each(|column| is_used[column] = true);
    let columns = Vec::from_iter((0..is_used.len()).filter(|column| is_used[*column]));
    check_size(rows.len(), columns.len())?;
    for row in &mut rows {
        *row =
            columns.iter().map(|at| row.get_mut(*at).map(mem::take).unwrap_or_default()).collect();
    }
    if columns.len() < 2 {
        let lines = Vec::from_iter(rows.into_iter().flatten().flat_map(|slot| slot.lines));
        return Ok((!lines.is_empty()).then_some(Block::Paragraph(lines)));
    }
    let (header_rows, spans) = (header::count(&rows, header_rows), spans(&rows));
    spans.iter().filter(|it| it.rows.start >= header_rows).for_each(|it| fill_down(&mut rows, it));
    let cells = |row: Row| row.into_iter().map(|slot| slot.lines).collect();
    Ok(Some(Block::Table(Table {
        header_rows,
        rows: rows.into_iter().map(cells).collect(),
        spans,
    })))
}

/// The merged cells that have words, from the top.
fn spans(rows: &[Row]) -> Vec<Span> {
    let mut spans = BTreeMap::<Origin, Span>::new();
    for (row, slots) in rows.iter().enumerate() {
        for (column, origin) in (0..).zip(slots).filter_map(|(at, it)| Some((at, it.merge?))) {
            let span = spans.entry(origin).or_insert(Span { rows: row..0, columns: column..0 });
            (span.rows.end, span.columns.end) = (row + 1, span.columns.end.max(column + 1));
        }
    }
    let has_words = |span: &Span| rows[span.rows.start][span.columns.start].is_filled();
    let covers_others = |span: &Span| span.rows.len() > 1 || span.columns.len() > 1;
    let mut spans =
        Vec::from_iter(spans.into_values().filter(|it| has_words(it) && covers_others(it)));
    spans.sort_by_key(|span| span.rows.start);
    spans
}

/// Repeats a name that spans several rows in each of them, so that a row can be read by itself. A
/// figure is given once, or it would be added up twice.
fn fill_down(rows: &mut [Row], span: &Span) {
    let ([first, others @ ..], column) = (&mut rows[span.rows.clone()], span.columns.start) else {
        return;
    };
    if !first[column].is_figure() {
        let covered = others.iter_mut().map(|row| &mut row[column]).filter(|it| !it.is_filled());
        covered.for_each(|slot| slot.lines.clone_from(&first[column].lines));
    }
}

fn width(rows: &[Row]) -> usize {
    rows.iter().map(Vec::len).max().unwrap_or(0)
}

fn filled(row: &[Slot]) -> impl Iterator<Item = usize> {
    (0..row.len()).filter(|column| row[*column].is_filled())
}

fn is_blank(row: &[Slot]) -> bool {
    filled(row).next().is_none()
}

/// Whether it has several cells, unlike a title.
fn is_wide(row: &[Slot]) -> bool {
    filled(row).nth(1).is_some()
}
