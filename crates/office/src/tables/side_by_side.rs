//! Tables that stand beside each other on a sheet.

use std::{collections::HashSet, ops::Range};

use super::{Row, Slot, TOP_ROWS, filled, header, is_blank, is_wide, width};

/// An empty column may part two tables, or only make room within one.
pub(super) fn cut(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let mut is_used = vec![false; width(&rows)];
    for row in &rows {
        // A title may be merged over both.
        let is_title = !is_wide(row);
        for (is_used, slot) in is_used.iter_mut().zip(row) {
            *is_used |= slot.is_filled() || (slot.merge.is_some() && !is_title);
        }
    }
    let columns = Vec::from_iter(0..is_used.len());
    let groups =
        columns.split(|at| !is_used[*at]).filter_map(|it| Some(*it.first()?..it.last()? + 1));
    let groups = Vec::from_iter(groups);
    if groups.len() < 2 {
        return vec![rows];
    }
    let (mut cuts, mut left) = (Vec::new(), Side::of(&rows, groups[0].clone()));
    for [before, own] in groups.array_windows() {
        let gap = own.start - before.end;
        let right = Side::of(&rows, own.clone());
        if left
            .as_ref()
            .zip(right.as_ref())
            .is_some_and(|(left, right)| left.is_apart_from(right, gap))
        {
            cuts.push(own.start);
            left = right;
        }
    }
    let mut cut_off =
        |at: usize| Vec::from_iter(rows.iter_mut().map(|row| row.split_off(at.min(row.len()))));
    let mut parts = Vec::from_iter(cuts.into_iter().rev().map(&mut cut_off));
    parts.push(rows);
    parts.reverse();
    parts
}

/// Some columns that could be a table by themselves.
struct Side {
    /// From its header to its last row.
    rows: Range<usize>,
    has_title: bool,
    /// Of its columns, from the left.
    heads: Vec<String>,
    has_figures: bool,
    /// Its first column has a name or a date for each of its rows.
    has_names: bool,
    /// None of those is a date, or is there twice as a unit would be.
    has_distinct_names: bool,
}

impl Side {
    fn of(rows: &[Row], columns: Range<usize>) -> Option<Self> {
        let own = rows.iter().map(|row| row.get(columns.clone()).unwrap_or_default());
        let (numbers, own): (Vec<_>, Vec<_>) = own.enumerate().filter(|it| !is_blank(it.1)).unzip();
        let titles = own.iter().take(TOP_ROWS).take_while(|row| filled(row).count() == 1).count();
        let [top, body @ ..] = &own[titles..] else { return None };
        let names = || body.iter().filter(|row| is_wide(row)).map(|row| &row[0]);
        let is_name = |it: &Slot| it.is_filled() && (!it.is_figure() || header::is_period(it));
        let mut seen = HashSet::new();
        (is_wide(top) && !body.is_empty()).then(|| Self {
            rows: numbers[titles]..numbers[numbers.len() - 1],
            has_title: titles > 0,
            heads: top.iter().map(Slot::text).collect(),
            has_figures: body.iter().any(|row| row[1..].iter().any(Slot::is_figure)),
            has_names: names().all(is_name) && names().count() * 2 > body.len(),
            has_distinct_names: names().all(|it| !it.is_figure() && seen.insert(it.text())),
        })
    }

    /// The right part of one table may have a heading of its own too, and lack the last rows.
    /// `gap` is the number of empty columns between them.
    fn is_apart_from(&self, right: &Self, gap: usize) -> bool {
        let is_shared = |head: &String| !head.is_empty() && right.heads.contains(head);
        let is_repeated = is_shared(&self.heads[0]) && self.heads[0] == right.heads[0];
        let has_other_length =
            right.rows.len() > self.rows.len() + 1 || right.rows.len() * 2 < self.rows.len();
        let is_like_it = (self.has_title && right.has_title) || self.heads.iter().any(is_shared);
        let is_whole = right.has_figures && right.has_distinct_names;
        let differs = self.rows.start != right.rows.start
            || (is_whole && (has_other_length || (self.has_figures && (is_like_it || gap > 1))));
        is_repeated || (right.has_names && differs)
    }
}
