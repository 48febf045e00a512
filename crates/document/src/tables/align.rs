//! Puts the cells of a row into the columns of another table, in their order and at the least cost.

use super::{Entry, Row, Sort};
use crate::Bounds;

/// The costs, in heights of the text: for each by which a cell's edges miss its column's, for words
/// among values or the reverse, and for two cells in one column.
const ASKEW: f32 = 0.05;
const FOREIGN: f32 = 2.0;
const JOINED_WORDS: f32 = 1.0;
const JOINED_VALUE: f32 = 12.0;

/// A cell that is further from its column does not stand in it.
const FLUSH: f32 = 1.5;

/// Where a column lies and what it holds, as far as those are known.
pub(super) type Column = (Option<Bounds>, Option<Sort>);

/// The row in these columns, and whether each of its cells stands in one. `None` without geometry.
pub(super) fn place(row: &Row, columns: &[Column]) -> Option<(Vec<Option<Entry>>, bool)> {
    let entries = Vec::from_iter(row.entries());
    let apart = |entry: &Entry, column: usize| {
        let (own, column) = entry.at.zip(columns[column].0)?;
        Some((-own.shared_width(column)).max(0.0) / entry.height)
    };
    let cost = |entry: &Entry, at: usize| {
        let (own, (column, sort)) = (entry.at?, columns[at]);
        let offset = (own.left - column?.left).abs().min((own.right - column?.right).abs());
        let is_foreign = sort.is_some_and(|it| it.is_value() != entry.is_value());
        Some(apart(entry, at)? + ASKEW * offset / entry.height + FOREIGN * f32::from(is_foreign))
    };
    // For each entry and column, the least cost so far and the column of the entry before.
    let mut best: Vec<Vec<(f32, usize)>> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let has_value = entries[index.saturating_sub(1)..=index].iter().any(|it| it.is_value());
        let joined = if has_value { JOINED_VALUE } else { JOINED_WORDS };
        let mut earlier = (if index == 0 { 0.0 } else { f32::INFINITY }, 0);
        let step = |at: usize| {
            let same = best.last().map_or(f32::INFINITY, |before| before[at].0);
            let (so_far, from) =
                if same + joined < earlier.0 { (same + joined, at) } else { earlier };
            earlier = if same < earlier.0 { (same, at) } else { earlier };
            (so_far + cost(entry, at).unwrap_or(f32::INFINITY), from)
        };
        best.push((0..columns.len()).map(step).collect());
    }
    let last = best.last()?;
    let mut at = (0..columns.len())
        .filter(|at| last[*at].0.is_finite())
        .min_by(|a, b| last[*a].0.total_cmp(&last[*b].0))?;
    let (mut cells, mut is_flush) = (vec![None::<Entry>; columns.len()], true);
    for (entry, steps) in entries.into_iter().zip(&best).rev() {
        let mut entry = entry.clone();
        is_flush &= apart(&entry, at)? < FLUSH;
        if let Some(next) = cells[at].take() {
            is_flush &= !next.is_value() || columns[at].1 == Some(Sort::Words);
            entry = if next.is_value() && columns[at].1 != Some(Sort::Words) {
                next
            } else {
                entry.joined(&next)
            };
        }
        (cells[at], at) = (Some(entry), steps[at].1);
    }
    Some((cells, is_flush))
}
