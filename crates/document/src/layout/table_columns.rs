//! The columns of a table that has no rules between them.

use std::{cmp::Reverse, ops::Range};

use super::{
    Area, PlacedWord, TextRow,
    records::{CellLine, TableRow},
    rows,
};
use crate::{spelling, statistics::share};

/// Where the cells of some rows lie, from the left.
#[derive(Clone, Default)]
pub(super) struct Columns(pub Vec<Area>);

impl Columns {
    /// The rows with the most cells are asked first, since the cells of others may span columns.
    pub fn of(rows: &[TextRow]) -> Self {
        let mut rows = Vec::from_iter(rows.iter().filter(|row| row.has_gaps()));
        rows.sort_by_key(|row| Reverse(row.runs().len()));
        let mut columns = Self::default();
        rows.iter().flat_map(|row| row.runs()).for_each(|run| columns.add(extent(run)));
        columns
    }

    /// Parts each column in which numbers stand close before words, all down a strip of white
    /// space that the header has too.
    pub fn part_close_ones(&mut self, rows: &[TextRow]) {
        for at in (0..self.0.len()).rev() {
            let cells = rows.iter().filter(|row| row.has_gaps()).flat_map(TextRow::runs);
            let is_own = |cell: &&[PlacedWord]| self.touched(rows::area(cell)) == (at..at + 1);
            if let Some(halves) = halves(&Vec::from_iter(cells.filter(is_own))) {
                self.0.splice(at..=at, halves);
            }
        }
    }

    fn add(&mut self, cell: Area) {
        match self.touched(cell) {
            none if none.is_empty() => self.0.insert(none.start, cell),
            one if one.len() == 1 => self.0[one.start] = self.0[one.start].with(cell),
            _ => {}
        }
    }

    pub fn joined(&self, other: &Self) -> Self {
        let (finer, other) =
            if self.0.len() >= other.0.len() { (self, other) } else { (other, self) };
        let mut joined = finer.clone();
        other.0.iter().for_each(|column| joined.add(*column));
        joined
    }

    pub fn touched(&self, at: Area) -> Range<usize> {
        let from = self.0.partition_point(|column| column.right <= at.left);
        from..self.0.partition_point(|column| column.left < at.right).max(from)
    }

    /// Whether a line runs on through most of them, as prose does.
    pub fn is_crossed_by(&self, line: Area) -> bool {
        let touched = self.touched(line).len();
        touched > 1 && touched * 2 > self.0.len()
    }

    /// How many of the other's columns span several of these, and start where none does.
    pub fn misfits(&self, other: &Self, size: f32) -> usize {
        let misfits = |column: &&Area| match &self.0[self.touched(**column)] {
            [first, _] => (first.left - column.left).abs() > size / 2.0 || other.0.len() < 3,
            touched => touched.len() > 2,
        };
        other.0.iter().filter(misfits).count()
    }

    /// Whether a line whose gaps are all alike has a name over each of them.
    pub fn are_named_by(&self, row: &TextRow) -> bool {
        let names = row.pieces.chunk_by(|a, b| b.at.left - a.at.right < 0.6 * row.size());
        names.clone().count() >= self.0.len().max(4) - 1
            && share(names, |it| self.touched(rows::area(it)).len() == 1) > 0.8
    }

    /// The column that has most of a cell, or else the nearest.
    fn place(&self, cell: Area) -> usize {
        let touched = self.touched(cell);
        if touched.len() > 1 {
            let is_covered = |at: &usize| {
                self.0[*at].shared_width(cell) > 0.15 * self.0[*at].width().min(cell.width())
            };
            let last = self.0[touched.end - 1];
            // A number is set to the right, and may be longer than the others.
            if (last.right - cell.right).abs() < cell.height() / 5.0
                && last.width() > cell.width() * 0.6
            {
                return touched.end - 1;
            }
            return touched.clone().find(is_covered).unwrap_or(touched.start);
        }
        let near = touched.start.saturating_sub(1)..(touched.end + 1).min(self.0.len());
        let shared = |at: &usize| self.0[*at].shared_width(cell);
        near.max_by(|a, b| shared(a).total_cmp(&shared(b))).unwrap_or(0)
    }

    /// The cells of a row. Words of different columns that stand close are parted.
    pub fn entries<'a>(&self, row: &TextRow<'a>) -> TableRow<'a> {
        let is_header =
            row.has_gaps() && !row.pieces.iter().any(|it| spelling::is_number(it.text()));
        let is_one_cell = |a: &PlacedWord, b: &PlacedWord| {
            let are_numbers = spelling::is_number(a.text()) && spelling::is_number(b.text());
            let (left, right) = (self.place(a.at), self.place(b.at));
            let is_wide =
                b.at.left - a.at.right > (0.4 * row.size()).max(1.2 * a.pitch().min(b.pitch()));
            let is_flush = |a: f32, b: f32| (a - b).abs() < 0.3 * row.size();
            let are_names = is_header
                && self.touched(a.at).len() == 1
                && self.touched(b.at).len() == 1
                && (is_flush(self.0[right].left, b.at.left)
                    || is_flush(self.0[left].right, a.at.right));
            let follows_number = spelling::is_number(a.text())
                && self.touched(a.at).len() == 1
                && is_flush(self.0[right].left, b.at.left);
            left == right
                || spelling::is_currency(a.text())
                || !(is_wide || are_names || (row.has_gaps() && (are_numbers || follows_number)))
        };
        let mut entries: TableRow = Vec::new();
        for cell in row.runs().flat_map(|run| run.chunk_by(is_one_cell)) {
            let column = self.place(extent(cell));
            match entries.last_mut().filter(|entry| entry.column >= column) {
                Some(entry) => entry.pieces.extend(cell),
                None => entries.push(CellLine::new(column, cell)),
            }
        }
        entries
    }
}

/// Where a cell lies. A currency at its far left may be under the long names of the column before.
pub(super) fn extent(cell: &[PlacedWord]) -> Area {
    rows::area(&cell[usize::from(cell.len() > 1 && spelling::is_currency(cell[0].text()))..])
}

/// The two columns that these cells are, under the first of them.
fn halves(cells: &[&[PlacedWord]]) -> Option<[Area; 2]> {
    let ([first, second, ..], body) = (*cells.first()?, &cells[1..]) else { return None };
    let middle = first.at.right.midpoint(second.at.left);
    let is_parted = |cell: &&[PlacedWord]| {
        let is_number =
            |word: &PlacedWord| word.at.right < middle && spelling::is_number(word.text());
        is_number(&cell[0]) && cell.iter().all(|word| is_number(word) || word.at.left > middle)
    };
    // A unit is part of its number.
    let has_words = |cell: &&&[PlacedWord]| {
        cell.iter().filter(|it| it.at.left > middle).map(|it| it.text().len()).sum::<usize>() > 5
    };
    let is_two = !spelling::is_number(first.text())
        && second.text().starts_with(char::is_uppercase)
        && body.iter().all(is_parted)
        && body.iter().filter(has_words).count() * 2 >= body.len().max(3);
    let words = || cells.iter().copied().flatten().map(|word| word.at);
    let half = |is_left| Area::around(words().filter(|at| (at.left < middle) == is_left));
    Some([half(true)?, half(false)?]).filter(|_| is_two)
}
