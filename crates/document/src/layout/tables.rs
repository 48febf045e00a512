//! Tables that have no rules between their columns, only white space.

use super::{
    Area, Setting, TextRow,
    records::{self, CellLine, TableRow},
    rows, stretches,
    table_columns::Columns,
};
use crate::{Table, statistics::share};

/// Puts a table in the place of each stretch of rows that is one.
pub(super) fn gather<'a>(rows: Vec<TextRow<'a>>, setting: &Setting) -> Vec<TextRow<'a>> {
    let found = stretches::of(&rows, setting).into_iter().filter_map(|stretch| {
        let at = Area::around(rows[stretch.clone()].iter().map(|row| row.at))?;
        Some((stretch.clone(), TextRow::of_table(at, table(&rows[stretch], setting)?)))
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

fn table(rows: &[TextRow], setting: &Setting) -> Option<Table> {
    let columns = Columns::of(rows);
    let mut lines = Vec::from_iter(rows.iter().map(|row| columns.entries(row)));
    let count = join_exclusive(&mut lines, columns.0.len());
    let cells = || lines.iter().filter(|line| line.len() > 1).flatten();
    let gapped = lines.iter().filter(|line| line.len() > 1).count();
    let spans = |entry: &CellLine| columns.touched(rows::area(&entry.pieces)).len() > 1;
    let mut filled = vec![0; count];
    cells().for_each(|entry| filled[entry.column] += 1);
    let is_label = |line: &TableRow| line[0].pieces.iter().any(|piece| piece.text().ends_with(':'));
    let is_form = share(lines.iter().filter(|line| line.len() > 1), is_label) > 0.5;
    let overlaps = |[a, b]: &[TextRow; 2]| b.gap_below(a) < -0.1 * b.size();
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
fn join_exclusive(lines: &mut [TableRow], count: usize) -> usize {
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
