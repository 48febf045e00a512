//! Tables that have no rules between their columns, only white space.

use std::{cmp::Reverse, ops::Range};

use super::{
    Area, Piece, Row, Setting,
    records::{self, Entry, Record},
    rows, share,
};
use crate::{Table, spelling};

/// In heights of the text: a gap that may end a table, and one that does.
const BLANK_LINE: f32 = 0.9;
const MAX_GAP: f32 = 3.0;

/// How many lines without gaps a table may hold in a row: a wrapped cell, or subheadings.
const MAX_PLAIN_LINES: usize = 6;

/// Where the cells of some rows lie, from the left.
#[derive(Clone, Default)]
struct Columns(Vec<Area>);

/// Puts a table in the place of each stretch of rows that is one.
pub(super) fn gather<'a>(rows: Vec<Row<'a>>, setting: &Setting) -> Vec<Row<'a>> {
    let found = stretches(&rows).into_iter().filter_map(|stretch| {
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

/// The stretches of rows whose gaps line up.
fn stretches(rows: &[Row]) -> Vec<Range<usize>> {
    let gap =
        |at: usize| rows[at].gap_below(&rows[at - 1]) / rows[at].size().min(rows[at - 1].size());
    let gapped = Vec::from_iter((0..rows.len()).filter(|at| rows[*at].has_gaps()));
    let mut stretches: Vec<(Range<usize>, Columns, usize)> = Vec::new();
    for chunk in gapped.chunk_by(|a, b| a + 1 == *b && gap(*b) < BLANK_LINE) {
        let chunk = chunk[0]..chunk[0] + chunk.len();
        let columns = Columns::of(&rows[chunk.clone()]);
        let joins = |(known, known_columns, count): &(Range<usize>, Columns, usize)| {
            let between = &rows[known.end..chunk.start];
            let (finer, other) = match known_columns.0.len() >= columns.0.len() {
                true => (known_columns, &columns),
                false => (&columns, known_columns),
            };
            let is_header = *count <= 2 && known_columns.0.len() < columns.0.len();
            let is_wide = |row: &Row| row.table.is_some() || finer.is_crossed_by(row.at);
            let is_apart = (known.end..=chunk.start).any(|at| gap(at) > 1.6);
            between.len() <= MAX_PLAIN_LINES
                && (known.end..=chunk.start).all(|at| gap(at) < MAX_GAP)
                && !between.iter().any(is_wide)
                && !(is_apart
                    && (!between.is_empty()
                        && !rows[chunk.start]
                            .pieces
                            .iter()
                            .any(|it| spelling::is_number(it.text()))
                        || finer.0.len() > other.0.len() && !is_header))
                && (finer.misfits(other) * 4 <= other.0.len().saturating_sub(1)
                    || (is_header && !is_apart && other.0[0].left > finer.0[0].right))
        };
        match stretches.last_mut().filter(|known| joins(known)) {
            Some((known, known_columns, count)) => {
                (known.end, *count) = (chunk.end, *count + chunk.len());
                *known_columns = known_columns.joined(&columns);
            }
            None => stretches.push((chunk.clone(), columns, chunk.len())),
        }
    }

    // The cells of the last row may wrap, and those of the header.
    let mut taken = 0;
    let grow = |(stretch, columns, _): (Range<usize>, Columns, _)| {
        let Range { mut start, mut end } = stretch;
        let is_plain = |at: usize| !rows[at].has_gaps() && rows[at].table.is_none();
        let is_indented = |at: usize| rows[at].at.left > columns.0[0].right;
        while start > taken
            && is_plain(start - 1)
            && is_indented(start - 1)
            && gap(start) < 0.6
            && stretch.start - start < 3
        {
            start -= 1;
        }
        let is_in_cell = |at: usize| columns.touched(rows[at].at).len() == 1;
        let wraps = |at: usize| {
            is_indented(at)
                || spelling::may_continue(rows[at].first_word())
                || gap(at) + 0.2 < gap(stretch.end - 1)
        };
        while end < rows.len()
            && stretch.len() > 1
            && is_plain(end)
            && is_in_cell(end)
            && gap(end) < 0.5
            && wraps(end)
        {
            end += 1;
        }
        taken = end;
        start..end
    };
    stretches.into_iter().map(grow).collect()
}

impl Columns {
    /// The rows with the most cells are asked first, since the cells of others may span columns.
    fn of(rows: &[Row]) -> Self {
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

    fn joined(&self, other: &Self) -> Self {
        let (finer, other) =
            if self.0.len() >= other.0.len() { (self, other) } else { (other, self) };
        let mut joined = finer.clone();
        other.0.iter().for_each(|column| joined.add(*column));
        joined
    }

    fn touched(&self, at: Area) -> Range<usize> {
        let from = self.0.partition_point(|column| column.right <= at.left);
        from..self.0.partition_point(|column| column.left < at.right).max(from)
    }

    /// Whether a line runs on through most of them, as prose does.
    fn is_crossed_by(&self, line: Area) -> bool {
        let touched = self.touched(line).len();
        touched > 1 && touched * 2 > self.0.len()
    }

    /// How many of the other's columns span several of these.
    fn misfits(&self, other: &Self) -> usize {
        other.0.iter().filter(|column| self.touched(**column).len() > 1).count()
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
        let is_one_cell = |a: &Piece, b: &Piece| {
            let are_numbers = spelling::is_number(a.text()) && spelling::is_number(b.text());
            let is_wide = b.at.left - a.at.right > 0.4 * row.size();
            let starts_column = |at: usize| (self.0[at].left - b.at.left).abs() < 0.3 * row.size();
            let (left, right) = (self.place(a.at), self.place(b.at));
            let is_apart = self.touched(a.at).len() == 1 && self.touched(b.at).len() == 1;
            left == right
                || !row.has_gaps()
                || !(are_numbers || is_wide || (is_apart && starts_column(right)))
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
    let is_table = (gapped >= 3 || (gapped == 2 && count >= 3))
        && !is_form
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
