//! A value that stands only on the first of the rows that share it is that of them all.

use super::{Entry, LogicalTable, RowKind, Sort};
use crate::statistics::share;

/// Only one of so many first columns groups the rows.
const GROUPING_COLUMNS: usize = 2;

pub(super) fn down(table: &mut LogicalTable) {
    for column in 0..GROUPING_COLUMNS.min(table.heads.len().saturating_sub(1)) {
        if !groups_rows(table, column) {
            continue;
        }
        let mut above: Option<Entry> = None;
        for row in &mut table.rows {
            match (row.kind, &row.cells[column]) {
                (RowKind::Item | RowKind::Unsure, None) => row.cells[column].clone_from(&above),
                (RowKind::Item | RowKind::Unsure, own) => above.clone_from(own),
                (RowKind::Carried, Some(date)) if date.sort == Sort::Date => {
                    above = Some(date.clone())
                }
                _ => {}
            }
        }
    }
}

/// Whether its empty cells stand for the entry above. Then no entry is printed twice in a row.
fn groups_rows(table: &LogicalTable, column: usize) -> bool {
    let entries = Vec::from_iter(table.column(column));
    let repeats = |[a, b]: &[&Entry; 2]| {
        a.text == b.text && a.place.page_index == b.place.page_index && a.place != b.place
    };
    let empty = share(table.items(), |row| row.cells[column].is_none());
    let is_grouping = match Sort::usual(entries.iter().copied()) {
        Some(Sort::Date) => (0..column).all(|at| Sort::usual(table.column(at)) != Some(Sort::Date)),
        // Where the cells are given, a merged one has been filled in already.
        Some(Sort::Words) => {
            column == 0
                && entries.len() > 1
                && entries[0].at.is_some()
                && empty >= 0.3
                && table.items().next().is_some_and(|first| first.get(0).is_some())
                && table.items().all(|row| row.get(1).is_some_and(|it| it.number.is_none()))
        }
        _ => false,
    };
    is_grouping && empty > 0.0 && !entries.array_windows().any(repeats)
}
