//! Tables that have no rules between their columns, only white space.

use super::{
    Area, Setting, TextRow,
    records::{self, CellLine, TableRow},
    stretches,
    table_columns::{Columns, extent},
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
    let mut columns = Columns::of(rows);
    columns.part_close_ones(rows);
    let mut lines = Vec::from_iter(rows.iter().map(|row| columns.entries(row)));
    part_heads(&mut lines, &columns);
    let count = join_exclusive(&mut lines, columns.0.len());
    let cells = || lines.iter().filter(|line| line.len() > 1).flatten();
    let gapped = lines.iter().filter(|line| line.len() > 1).count();
    let spans = |entry: &CellLine| columns.touched(extent(&entry.pieces)).len() > 1;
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

/// Gives each column its own head. One that stands close to the last may have run into that, and
/// the last word of a justified one may stand alone.
fn part_heads(lines: &mut [TableRow], columns: &Columns) {
    let first = lines.iter().position(|line| records::has_values(line)).unwrap_or(0);
    let (above, body) = lines.split_at_mut(first);
    let Some(at) = above.iter().rposition(|line| line.len() > 2) else { return };
    // A name that has others under it is that of their group.
    let (is_lowest, header) = (above[at + 1..].iter().all(|line| line.len() < 2), &mut above[at]);
    let has_cells = |column| body.iter().flatten().any(|cell| cell.column == column);
    header.dedup_by(|next, head| {
        let is_rest = !has_cells(next.column) && next.pieces.len() == 1 && next.continues();
        head.pieces.extend(next.pieces.iter().filter(|_| is_rest));
        is_rest
    });
    for at in (0..header.len()).rev() {
        let (head, next) = (&header[at], header[at].column + 1);
        let Some([own, other]) = columns.0.get(head.column..=next).and_then(<[_]>::as_array) else {
            continue;
        };
        let is_unnamed = header.get(at + 1).is_none_or(|it| it.column > next) && has_cells(next);
        let cut = head.pieces.partition_point(|word| word.at.left < own.right);
        let names_other =
            head.pieces.get(cut).is_some_and(|it| it.text().starts_with(char::is_uppercase));
        if is_unnamed && is_lowest && cut > 0 && names_other && head.area().right > other.mid_x() {
            let rest = header[at].pieces.split_off(cut);
            header.insert(at + 1, CellLine::new(next, &rest));
        }
    }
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
