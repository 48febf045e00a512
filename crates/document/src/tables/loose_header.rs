//! A header that the layout has not found with its table, since it stands apart from the rows, its
//! heads have run together, or it has only one row.

use super::{
    Head, LogicalTable, Row, align, headers,
    pattern::{Pattern, SAMPLE},
};
use crate::printed::Conventions;

/// Its first values are among so many lines, each at most so many heights under the last.
const REACH: usize = 3;
const MAX_GAP: f32 = 4.0;

/// A line of words, and those that have followed it.
pub(super) struct LooseHeader {
    runs: Row,
    words: Row,
    below: Vec<Row>,
}

impl LooseHeader {
    pub fn new(runs: Row, words: Row) -> Self {
        Self { runs, words, below: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.runs.cells.len()
    }

    /// Notes a line without values, which may start its first row. Returns whether one may still come.
    pub fn pass(&mut self, row: &Row) -> bool {
        let is_near = self.is_over(row);
        self.below.push(row.clone());
        is_near && self.below.len() < REACH
    }

    fn is_over(&self, row: &Row) -> bool {
        row.gap_below(self.below.last().unwrap_or(&self.runs)).is_some_and(|gap| gap < MAX_GAP)
    }

    /// Its heads and the rows under them, if it is the header of these.
    pub fn over(&self, rows: &[Row], conventions: &Conventions) -> Option<(Vec<Head>, Vec<Row>)> {
        let width =
            rows.first().filter(|row| self.is_over(row) && row.cells.len() > 1)?.cells.len();
        let (header, columns) = if width < self.runs.cells.len() {
            (self.runs.clone(), Vec::from_iter(self.runs.entries().map(|it| (it.at, None))))
        } else {
            let sample = rows.iter().take(SAMPLE).map(|row| Row::new(row.cells.clone())).collect();
            let pattern = Pattern::of(&LogicalTable {
                heads: vec![Head::default(); width],
                rows: sample,
                is_inferred: false,
            });
            let columns = Vec::from_iter(pattern.columns.iter().map(|at| (*at, None)));
            let placed = |row| Some(Row::new(align::place(row, &columns)?.0));
            let ways = [placed(&self.words), placed(&self.runs)].into_iter().flatten();
            let header = ways.max_by_key(|it| it.entries().count())?;
            (if width == self.runs.cells.len() { self.runs.clone() } else { header }, columns)
        };
        let place = |row: &Row| match row.cells.len() == columns.len() {
            true => Some(Row::new(row.cells.clone())),
            false => Some(Row::new(align::place(row, &columns)?.0)),
        };
        let rows = Vec::from_iter(self.below.iter().chain(rows).filter_map(place));
        headers::names_columns(&header, &rows, false, conventions)
            .then(|| (headers::heads(&[header], &[]), rows))
    }
}
