//! Tables that stand under each other on a sheet. A blank row may part two, or only two groups of
//! rows in one.

use std::{mem, ops::Range};

use super::{Row, Slot, TOP_ROWS, filled, header, is_blank, is_wide};

pub(super) fn cut(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let stretches = stretches(&rows).into_iter();
    stretches.map(|own| rows[own].iter_mut().map(mem::take).collect()).collect()
}

/// The rows of each table, or of the lines between them.
pub(super) fn stretches(rows: &[Row]) -> Vec<Range<usize>> {
    let mut stretches = Vec::<Range<usize>>::new();
    for group in groups(rows) {
        match stretches.last_mut() {
            Some(above) if goes_on(&rows[above.clone()], &rows[group.clone()]) => {
                above.end = group.end
            }
            _ => stretches.push(group),
        }
    }
    stretches
}

/// The rows between blank ones. Under a cell that is two rows high there is no gap.
fn groups(rows: &[Row]) -> Vec<Range<usize>> {
    let (mut groups, mut is_after_gap) = (Vec::<Range<usize>>::new(), false);
    for (at, row) in rows.iter().enumerate() {
        if is_blank(row) {
            let above = groups.last().map_or(&[][..], |it| &rows[it.end - 1]);
            let reaches_down = |(a, b): (&Slot, &Slot)| a.merge.is_some() && a.merge == b.merge;
            is_after_gap |= !is_wide(above) || !above.iter().zip(row).any(reaches_down);
            continue;
        }
        match groups.last_mut().filter(|_| !is_after_gap) {
            Some(group) => group.end = at + 1,
            None => groups.push(at..at + 1),
        }
        is_after_gap = false;
    }
    groups
}

/// Whether some rows are more of the table above: they fill its columns with the like of what those
/// hold, and have no header.
fn goes_on(above: &[Row], group: &[Row]) -> bool {
    let first_wide = |rows: &[Row]| rows.iter().take(TOP_ROWS).position(|row| is_wide(row));
    let (Some(top), Some(titles)) = (first_wide(above), first_wide(group)) else { return false };
    let (head, row) = (&above[top], &group[titles]);
    let latest = &above[(top + 1).max(above.len().saturating_sub(TOP_ROWS))..];
    let held = |column: usize| {
        latest.iter().filter_map(move |row| row.get(column)).filter(|it| it.is_filled())
    };
    let is_known = |column: usize| {
        head.get(column).is_some_and(Slot::is_filled) || held(column).next().is_some()
    };
    let is_alike = |column: usize| {
        row[column].is_figure()
            || held(column).next().is_none()
            || !held(column).all(Slot::is_figure)
    };
    // A line of sums or of notes fills few columns.
    let is_full = filled(row).count() * 2 > filled(head).count()
        || filled(row).eq(filled(&above[above.len() - 1]));
    // Words under a title are a table of their own.
    let may_be_item = row.iter().any(Slot::is_figure)
        || (titles == 0 && !row.iter().map(Slot::text).eq(head.iter().map(Slot::text)));
    filled(row).all(|column| is_known(column) && is_alike(column))
        && is_full
        && may_be_item
        && !has_header(&group[titles..], titles > 0)
}

/// One amount that looks like a year does not make a header of its row.
fn has_header(rows: &[Row], has_title: bool) -> bool {
    let figures = Vec::from_iter(rows[0].iter().filter(|it| it.is_figure()));
    header::is_sure(rows)
        && (has_title || !matches!(figures[..], [it] if it.text().parse::<u32>().is_ok()))
}
