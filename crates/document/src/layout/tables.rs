//! Tables that have no rules between their columns, only white space.

use std::{cmp::Reverse, ops::Range};

use super::{
    Area, Piece, Row, Setting,
    records::{self, Entry, Record},
    rows, share, stretches,
};
use crate::{Table, spelling};

/// Where the cells of some rows lie, from the left.
#[derive(Clone, Default)]
pub(super) struct Columns(pub Vec<Area>);

/// Puts a table in the place of each stretch of rows that is one.
pub(super) fn gather<'a>(rows: Vec<Row<'a>>, setting: &Setting) -> Vec<Row<'a>> {
    let found = stretches::of(&rows, setting).into_iter().filter_map(|stretch| {
        let at = Area::around(rows[stretch.clone()].iter().map(|row| row.at))?;
        Some((stretch.clone(), Row::of_table(at, table(&rows[stretch], setting)?)))
    });
    let found = Vec::from_iter(found);
    let (mut rest, mut all, mut taken) = (rows.into_iter(), Vec::new(), 0);
    for (stretch, table) in found {
        all.extend(rest.by_ref().take(stretch.start - taken).chain([table]));
        rest.by_ref().take(stretch.len()).for_each(drop);
        taken = stretch.end;
    }
    all.extend(rest);
    all
}

impl Columns {
    /// The rows with the most cells are asked first, since the cells of others may span columns.
    pub fn of(rows: &[Row]) -> Self {
        let mut rows = Vec::from_iter(rows.iter().filter(|row| row.has_gaps()));
        rows.sort_by_key(|row| Reverse(row.runs().len()));
        let mut columns = Self::default();
        rows.iter().flat_map(|row| row.runs()).for_each(|run| columns.add(rows::area(run)));
        columns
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
    pub fn are_named_by(&self, row: &Row) -> bool {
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
            return touched.clone().find(is_covered).unwrap_or(touched.start);
        }
        let near = touched.start.saturating_sub(1)..(touched.end + 1).min(self.0.len());
        let shared = |at: &usize| self.0[*at].shared_width(cell);
        near.max_by(|a, b| shared(a).total_cmp(&shared(b))).unwrap_or(0)
    }

    /// The cells of a row. Words of different columns that stand close are parted.
    fn entries<'a>(&self, row: &Row<'a>) -> Record<'a> {
        let is_header =
            row.has_gaps() && !row.pieces.iter().any(|it| spelling::is_number(it.text()));
        let is_one_cell = |a: &Piece, b: &Piece| {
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
            left == right || !(is_wide || are_names || (are_numbers && row.has_gaps()))
        };
        let mut entries: Record = Vec::new();
        for cell in row.runs().flat_map(|run| run.chunk_by(is_one_cell)) {
            let column = self.place(rows::area(cell));
            match entries.last_mut().filter(|entry| entry.column >= column) {
                Some(entry) => entry.pieces.extend(cell),
                None => entries.push(Entry { column, pieces: cell.to_vec() }),
            }
        }
        entries
    }
}

fn table(rows: &[Row], setting: &Setting) -> Option<Table> {
    let columns = Columns::of(rows);
    let mut lines = Vec::from_iter(rows.iter().map(|row| columns.entries(row)));
    let count = join_exclusive(&mut lines, columns.0.len());
    let cells = || lines.iter().filter(|line| line.len() > 1).flatten();
    let gapped = lines.iter().filter(|line| line.len() > 1).count();
    let spans = |entry: &Entry| columns.touched(rows::area(&entry.pieces)).len() > 1;
    let mut filled = vec![0; count];
    cells().for_each(|entry| filled[entry.column] += 1);
    let is_label = |line: &Record| line[0].pieces.iter().any(|piece| piece.text().ends_with(':'));
    let is_form = share(lines.iter().filter(|line| line.len() > 1), is_label) > 0.5;
    let overlaps = |[a, b]: &[Row; 2]| b.gap_below(a) < -0.1 * b.size();
    let is_formula = share(rows.array_windows(), overlaps) > 0.4
        && rows.iter().flat_map(|row| &row.pieces).any(|it| it.text().contains('='));
    let is_table = (gapped >= 3 || (gapped == 2 && count >= 3))
        && !(is_form || is_formula)
        && share(cells(), spans) < 0.25
        && filled.iter().filter(|cells| **cells * 2 >= gapped && **cells > 1).count() >= 2
        && share(&filled, |cells| *cells > 1) >= 0.6;
    is_table.then(|| records::table(records::split(lines, setting), count, setting))?
}

/// Makes one column of two that no line fills both of, as when a name is set to the left and its
/// numbers to the right. Returns how many are left.
fn join_exclusive(lines: &mut [Record], count: usize) -> usize {
    // For each column, the nearest one before it that a line fills too.
    let mut rival = vec![None; count];
    for [a, b] in lines.iter().flat_map(|line| line.array_windows()) {
        rival[b.column] = rival[b.column].max(Some(a.column));
    }
    let (mut places, mut first, mut place) = (Vec::new(), 0, 0);
    for (column, rival) in rival.into_iter().enumerate() {
        if rival >= Some(first) {
            (first, place) = (column, place + 1);
        }
        places.push(place);
    }
    lines.iter_mut().flatten().for_each(|entry| entry.column = places[entry.column]);
    place + 1
}
