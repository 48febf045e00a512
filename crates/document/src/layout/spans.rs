//! Cells that reach over several columns or rows.

use super::{
    Area,
    records::{self, CellLine, TableRow},
};
use crate::Span;

/// A name is over no more columns than this.
const MAX_GROUP: usize = 16;

/// How far a cell reaches past its own column and row.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    pub more_columns: usize,
    /// The rule that ends it, if that is not its row's.
    pub bottom: Option<f32>,
}

pub(super) fn of(records: &[TableRow]) -> Vec<Span> {
    let mut spans = Vec::new();
    for (row, record) in records.iter().enumerate() {
        for CellLine { column, reach, .. } in record {
            let is_covered = |below: &&TableRow| {
                reach.bottom.is_some_and(|bottom| records::area(below).mid_y() < bottom)
                    && below.iter().all(|entry| entry.column != *column)
            };
            let rows = row..row + 1 + records[row + 1..].iter().take_while(is_covered).count();
            let columns = *column..column + 1 + reach.more_columns;
            spans.extend((rows.len() * columns.len() > 1).then_some(Span { rows, columns }));
        }
    }
    spans.dedup();
    spans
}

/// Where no rules say so, a name in a header's upper row is that of the columns it is centred over.
pub(super) fn widen_group_names(records: &mut [TableRow], header_rows: usize, count: usize) {
    let (groups, below) = records.split_at_mut(header_rows.saturating_sub(1));
    if groups.is_empty() || groups.iter().flatten().any(|it| it.reach.more_columns > 0) {
        return;
    }
    let mut columns = vec![None::<Area>; count];
    for entry in below.iter().filter(|record| record.len() > 1).flatten() {
        columns[entry.column] =
            Area::around(columns[entry.column].into_iter().chain([entry.area()]));
    }
    for record in groups.iter_mut().filter(|it| it.is_sorted_by(|a, b| a.column < b.column)) {
        // The first column names the rows.
        let mut first_free = 1;
        for at in 0..record.len() {
            let (own, name) = (record[at].column, record[at].area());
            let end = record.get(at + 1).map_or(count, |next| next.column).min(own + MAX_GROUP);
            let firsts = first_free.max(own.saturating_sub(MAX_GROUP))..=own;
            let ranges = firsts.flat_map(|first| (own..end).map(move |last| (first, last)));
            let is_centred = |&(first, last): &(usize, usize)| {
                let all = columns[first].zip(columns[last]).map(|(a, b)| a.with(b));
                all.is_some_and(|it| {
                    (it.mid_x() - name.mid_x()).abs() < name.height() + it.width() / 20.0
                })
            };
            let widest = ranges.filter(is_centred).max_by_key(|(first, last)| last - first);
            let (first, last) = widest.unwrap_or((own, own));
            (record[at].column, record[at].reach.more_columns) = (first, last - first);
            first_free = last + 1;
        }
    }
}
