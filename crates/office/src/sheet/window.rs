//! Lays a sheet out so many rows at a time.

use std::{collections::HashMap, mem, ops::Range};

use medialens_document::{Block, Span};
use medialens_plugin_api::Result;
use serde::{Deserialize, Serialize};

use super::{Grid, Row, hidden, weight};
use crate::{
    tables::{self, MAX_COLUMNS, Origin, Slot},
    text::lines,
    too_large,
};

/// The weight of the cells that are laid out together when a sheet is shown.
pub(crate) const WINDOW: usize = 20_000;

/// That of a sheet that values are taken from, which is in memory as a whole.
const MAX_WHOLE: usize = 2_000_000;

/// What is wanted of a sheet's cells.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cells {
    /// Their text as its author saw it, a stretch of rows at a time.
    Shown,
    /// Their numbers and dates in full, however they are shown, and all on one page.
    Values,
}

struct Window<'a> {
    grid: &'a Grid,
    cells: Cells,
    is_hidden: Vec<bool>,
    /// With one that has no cells wherever there are blank ones.
    rows: Vec<Row>,
    /// The header of the table that the next rows may belong to.
    header: Vec<Row>,
    /// The text of the merged cells that reach down into the next rows.
    reaching: HashMap<Origin, Slot>,
}

impl Grid {
    /// Gives the blocks of each window but the last, and returns those. Values come in one.
    pub fn lay_out(
        &self,
        cells: Cells,
        visit: &mut dyn FnMut(Vec<Block>) -> Result<()>,
    ) -> Result<Vec<Block>> {
        if cells == Cells::Values && self.weight > MAX_WHOLE {
            let why = format!("a sheet has the text of over {MAX_WHOLE} cells");
            return Err(too_large(why).with_hint("`medialens read` takes longer sheets"));
        }
        let is_hidden = hidden(&self.hidden_columns);
        let (rows, header, reaching) = Default::default();
        let mut window = Window { grid: self, cells, is_hidden, rows, header, reaching };
        let (mut held, mut next) = (0, 0);
        self.rows.visit(&mut |row| {
            if row.cells.is_empty() && !row.is_hidden {
                return Ok(());
            }
            if cells == Cells::Shown && held >= WINDOW {
                visit(window.take(true)?)?;
                held = 0;
            }
            if row.number > mem::replace(&mut next, row.number + 1) {
                window.rows.push(Row { number: row.number - 1, ..Row::default() });
            }
            held += row.cells.iter().map(|it| weight(it.shown.len())).sum::<usize>().max(1);
            window.rows.push(row);
            Ok(())
        })?;
        window.take(false)
    }
}

impl Window<'_> {
    fn take(&mut self, has_more: bool) -> Result<Vec<Block>> {
        let mut rows = mem::take(&mut self.rows);
        rows.splice(..0, self.header.iter().cloned());
        let columns = self.columns(&rows);
        tables::check_size(rows.len(), columns.len())?;
        let mut slots = Vec::from_iter(rows.iter().map(|row| self.slots(row, &columns)));
        let mut reaching = mem::take(&mut self.reaching);
        for merge in &self.grid.merges {
            self.merge(merge, &mut reaching, &rows, &columns, &mut slots);
        }
        for row in &mut slots {
            let mut columns = columns.iter();
            row.retain(|_| columns.next().is_some_and(|it| !self.is_hidden[*it]));
        }
        let (rows, slots): (Vec<_>, Vec<_>) =
            rows.into_iter().zip(slots).filter(|(row, _)| !row.is_hidden).unzip();
        if has_more && let Some(header) = tables::last_header(&slots) {
            self.header = rows[header].to_vec();
        }
        tables::sheet(slots)
    }

    /// Those that have text, and up to two wherever there are blank ones between.
    fn columns(&self, rows: &[Row]) -> Vec<usize> {
        let mut is_used = vec![false; MAX_COLUMNS];
        let used = rows.iter().flat_map(|row| &row.cells).filter(|it| it.column < MAX_COLUMNS);
        used.for_each(|cell| is_used[cell.column] = true);
        let (mut columns, mut blank) = (Vec::new(), Vec::new());
        for (column, is_used) in is_used.into_iter().enumerate() {
            match is_used {
                true => columns.extend(blank.drain(..).chain([column])),
                false if !self.is_hidden[column] && blank.len() < 2 => blank.push(column),
                false => {}
            }
        }
        columns
    }

    fn slots(&self, row: &Row, columns: &[usize]) -> Vec<Slot> {
        let mut slots = vec![Slot::default(); columns.len()];
        // A template's unused rows have formulas that show a dash, and are no rows of zeros.
        let is_used = || {
            row.cells.iter().any(|it| it.value.as_deref() != Some("0") || it.shown.contains('0'))
        };
        let gives_values = self.cells == Cells::Values && is_used();
        for cell in &row.cells {
            let value = cell.value.as_ref().filter(|_| gives_values);
            if let Ok(at) = columns.binary_search(&cell.column) {
                slots[at].lines.extend(lines(value.unwrap_or(&cell.shown)));
            }
        }
        slots
    }

    /// Marks the places of a merged cell, and puts its text in the first that is not hidden.
    fn merge(
        &mut self,
        merge: &Span,
        from_above: &mut HashMap<Origin, Slot>,
        rows: &[Row],
        columns: &[usize],
        slots: &mut [Vec<Slot>],
    ) {
        let origin = (merge.rows.start, merge.columns.start);
        let own_rows = within(&merge.rows, |end| rows.partition_point(|it| it.number < end));
        let own_columns = within(&merge.columns, |end| columns.partition_point(|it| *it < end));
        let places = own_rows.flat_map(|row| own_columns.clone().map(move |column| (row, column)));
        let (mut text, mut first_shown) = (from_above.remove(&origin), None);
        for (row, column) in places {
            let slot = &mut slots[row][column];
            // No two may overlap.
            if slot.merge.is_some() {
                break;
            }
            // What the other places still hold is covered.
            let own = mem::replace(slot, Slot { lines: Vec::new(), merge: Some(origin) });
            text = text.or(own.is_filled().then_some(own));
            let is_shown = !rows[row].is_hidden && !self.is_hidden[columns[column]];
            first_shown = first_shown.or(is_shown.then_some((row, column)));
        }
        let Some(text) = text else { return };
        let reaches_on = rows.last().is_some_and(|it| merge.rows.end > it.number + 1);
        if reaches_on && (first_shown.is_none() || !text.is_figure()) {
            self.reaching.insert(origin, text.clone());
        }
        if let Some((row, column)) = first_shown {
            slots[row][column].lines = text.lines;
        }
    }
}

fn within(range: &Range<usize>, position: impl Fn(usize) -> usize) -> Range<usize> {
    position(range.start)..position(range.end)
}
