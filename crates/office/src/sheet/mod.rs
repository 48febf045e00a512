//! The sheets of a workbook, in whatever format.
//!
//! A sheet's rows are read anew each time that they are wanted, so one that streams is never held.

mod format;
mod value;
mod window;

use std::{iter, ops::Range};

use medialens_document::Span;
use medialens_plugin_api::Result;

pub(crate) use self::format::{DateSystem, Format};
pub use self::window::Cells;
pub(crate) use self::window::WINDOW;
use crate::{Contents, Leaf, damaged, pages::Drawings, runs::Style, tables::MAX_COLUMNS};

pub(crate) const UNWORKED_FORMULAS: &str = "the formulas without a saved value";
pub(crate) const HIDDEN_ROWS: &str = "the hidden rows";
pub(crate) const HIDDEN_COLUMNS: &str = "the hidden columns";

/// A tab of a workbook.
#[derive(Default)]
pub(crate) struct Worksheet {
    pub name: String,
    pub is_hidden: bool,
    pub grid: Option<Grid>,
    /// What floats above its cells.
    pub drawings: Drawings,
    /// What else it has, such as `the hidden rows`.
    pub left_out: Vec<&'static str>,
}

/// What is done with each row. An error ends the reading.
pub(crate) type Visit<'a> = dyn FnMut(Row) -> Result<()> + 'a;

/// Where a sheet's rows come from.
pub(crate) trait Rows: Send {
    /// From the top.
    fn visit(&self, visit: &mut Visit<'_>) -> Result<()>;
}

/// A sheet's cells.
pub(crate) struct Grid {
    pub rows: Box<dyn Rows>,
    pub merges: Vec<Span>,
    pub hidden_columns: Vec<Range<usize>>,
    /// The sum of its cells' [`weight`]s.
    pub weight: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// From 0.
    pub number: usize,
    pub is_hidden: bool,
    /// Those that are not empty.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Cell {
    /// From 0.
    pub column: usize,
    pub shown: String,
    /// Its value in full, unless the shown text gives that beyond doubt.
    pub value: Option<String>,
}

/// About how many short cells take the memory that one with this much text does.
pub(crate) fn weight(text_bytes: usize) -> usize {
    1 + text_bytes / 16
}

impl Rows for Vec<Row> {
    fn visit(&self, visit: &mut Visit<'_>) -> Result<()> {
        self.iter().cloned().try_for_each(visit)
    }
}

impl Cell {
    pub fn of_text(text: &str) -> Self {
        Self { shown: text.into(), ..Self::default() }
    }

    #[must_use]
    pub fn in_style(self, style: Style) -> Self {
        let styled = |run: String| {
            let mut text = String::new();
            style.write(&run, &mut text);
            text
        };
        Self { shown: styled(self.shown), value: self.value.map(styled), ..self }
    }
}

impl Worksheet {
    /// Gives it rows that are at hand.
    pub fn set_rows(
        &mut self,
        rows: Vec<Row>,
        merges: Vec<Span>,
        hidden_columns: Vec<Range<usize>>,
    ) {
        let cells = || rows.iter().flat_map(|row| &row.cells);
        let is_hidden = hidden(&hidden_columns);
        let has_hidden_columns = cells().any(|cell| is_hidden.get(cell.column) == Some(&true));
        let has_hidden_rows = rows.iter().any(|row| row.is_hidden && !row.cells.is_empty());
        self.left_out.extend(has_hidden_columns.then_some(HIDDEN_COLUMNS));
        self.left_out.extend(has_hidden_rows.then_some(HIDDEN_ROWS));
        let weight = cells().map(|it| weight(it.shown.len())).sum();
        self.grid = Some(Grid { rows: Box::new(rows), merges, hidden_columns, weight });
    }
}

/// For each column, whether it is one of these.
fn hidden(columns: &[Range<usize>]) -> Vec<bool> {
    let mut is_hidden = vec![false; MAX_COLUMNS];
    for Range { start, end } in columns {
        is_hidden.get_mut(*start..MAX_COLUMNS.min(*end)).unwrap_or_default().fill(true);
    }
    is_hidden
}

/// A leaf for each sheet that is not hidden.
pub(crate) fn workbook(tabs: Vec<Worksheet>) -> Result<Contents> {
    let mut contents = Contents { is_paged: true, ..Contents::default() };
    for Worksheet { name, is_hidden, grid, drawings, left_out } in tabs {
        if is_hidden {
            contents.left_out.push(format!("the hidden sheet `{name}`"));
            continue;
        }
        let named = |what| format!("{what} of the sheet `{name}`");
        contents.left_out.extend(left_out.iter().map(named));
        let mut leaf = Leaf::new(contents.leaves.len() + 1, drawings.blocks, drawings.pictures);
        (leaf.page.name, leaf.grid) = (Some(name).filter(|name| !name.is_empty()), grid);
        contents.leaves.push(leaf);
    }
    if contents.leaves.is_empty() {
        return Err(damaged("the workbook shows no sheet"));
    }
    Ok(contents)
}

/// Such as `AB12`, of a row and a column that count from 0.
pub(crate) fn cell_name(row: usize, column: usize) -> String {
    let rests = iter::successors(Some(column), |it| (it / 26).checked_sub(1));
    let letters = Vec::from_iter(rests.map(|it| char::from(b'A' + (it % 26) as u8)));
    format!("{}{}", String::from_iter(letters.into_iter().rev()), row + 1)
}
