//! Finds the values of a list's item in one row, and its items in rows that follow each other.

use std::{cmp::Reverse, collections::HashMap};

use medialens_document::printed::Conventions;
use serde_json::Value;

use super::{Doubt, Hit, index::Index};
use crate::schema::Leaf;

/// How many of an item's values vote on its row, and how often the search jumps ahead.
const MAX_VOTERS: usize = 8;
const MAX_JUMPS: usize = 3;
/// An item that is no table's row may be printed on this many lines to either side.
const REACH: usize = 2;

/// For each list, the row after that of its last item.
#[derive(Default)]
pub(super) struct Cursors(HashMap<usize, usize>);

impl Cursors {
    /// Moves on past an item that was found where its provider said.
    pub fn pass<'a>(
        &mut self,
        list: usize,
        hits: impl Iterator<Item = &'a Hit>,
        index: &Index<'_>,
    ) {
        let first = hits.map(|hit| index.text.row_at(hit.range.start)).min();
        self.0.extend(first.map(|row| (list, row + 1)));
    }

    /// Where each value of a list's next item is printed.
    pub fn find_item(
        &mut self,
        list: usize,
        item: &[&Leaf<'_>],
        index: &Index<'_>,
    ) -> Vec<Option<Hit>> {
        let cursor = self.0.entry(list).or_default();
        let Some((row, has_most)) = row_of(item, *cursor, index) else {
            return item.iter().map(|leaf| index.find(leaf, index.text.all())).collect();
        };
        if has_most {
            *cursor = row + 1;
        }
        let rows = &index.text.rows;
        let (own, last) = (&rows[row].bytes, &rows[(row + REACH).min(rows.len() - 1)].bytes);
        let before = rows[row.saturating_sub(REACH)].bytes.start..own.start;
        let stretches = [own.clone(), own.end..last.end, before, index.text.all()];
        item.iter()
            .map(|leaf| stretches.iter().find_map(|it| index.find(leaf, it.clone())))
            .collect()
    }
}

/// The row that holds the most of an item's values: from `cursor` on, unless an earlier has more.
/// Also whether that is over half of them.
fn row_of(item: &[&Leaf<'_>], cursor: usize, index: &Index<'_>) -> Option<(usize, bool)> {
    let text = &index.text;
    let voters: Vec<_> =
        item.iter().filter(|leaf| index.is_looked_for(leaf)).take(MAX_VOTERS).collect();
    let votes = |row: usize| {
        voters
            .iter()
            .filter(|leaf| index.find(leaf, text.rows[row].bytes.clone()).is_some())
            .count()
    };
    if cursor < text.rows.len() && !voters.is_empty() && votes(cursor) == voters.len() {
        return Some((cursor, true));
    }
    let mut best = None;
    for mut from in [cursor, 0] {
        for _ in 0..MAX_JUMPS {
            let Some(first) = text.rows.get(from) else { break };
            let next =
                voters.iter().filter_map(|it| index.find(it, first.bytes.start..text.plain.len()));
            let mut rows: Vec<usize> = next.map(|hit| text.row_at(hit.range.start)).collect();
            rows.sort_unstable();
            rows.dedup();
            best = best.max(rows.iter().map(|&it| (votes(it), it >= cursor, Reverse(it))).max());
            match (best, rows.last()) {
                (Some((votes, _, Reverse(row))), _) if votes == voters.len() => {
                    return Some((row, true));
                }
                // No row before the furthest of them can hold them all.
                (_, Some(&furthest)) if furthest > from => from = furthest,
                _ => break,
            }
        }
    }
    best.map(|(votes, _, Reverse(row))| (row, 2 * votes > voters.len()))
}

/// `2 150.00` is two numbers after all, if an item takes one value from each.
pub(super) fn split_numbers(hits: &mut [Option<Hit>]) {
    let mut parts: Vec<_> = hits.iter_mut().flatten().filter(|it| it.part_of.is_some()).collect();
    parts.sort_by_key(|hit| hit.range.start);
    for parts in parts.chunk_by_mut(|a, b| a.part_of == b.part_of) {
        if parts.iter().any(|hit| hit.range != parts[0].range) {
            parts.iter_mut().for_each(|hit| hit.part_of = None);
        }
    }
}

/// Finds an item's negative numbers in its row, where a statement prints them without their signs.
/// That is in doubt unless the provider has worked the sign out, or the document is a bank's.
pub(super) fn find_debits(item: &[&Leaf<'_>], hits: &mut [Option<Hit>], index: &Index<'_>) {
    let known = hits.iter().flatten().map(|hit| index.text.row_at(hit.range.start));
    let rows =
        Vec::from_iter(known.filter_map(|row| Some(index.text.rows.get(row)?.bytes.clone())));
    for (leaf, hit) in item.iter().zip(hits).filter(|(leaf, _)| leaf.item.is_some()) {
        let Some(value) = leaf.value.as_f64().filter(|it| *it < 0.0) else { continue };
        let citation = index.context.citations.get(&leaf.pointer).filter(|it| it.is_derived);
        if hit.as_ref().is_some_and(|it| it.doubt.is_none() || citation.is_none()) {
            continue;
        }
        let cited = citation.and_then(|it| index.text.cited(it)).map(|it| it.bytes);
        let unsigned = Value::from(-value);
        let unsigned = Leaf { value: &unsigned, pointer: String::new(), ..**leaf };
        let Some(found) =
            cited.iter().chain(&rows).find_map(|row| index.find(&unsigned, row.clone()))
        else {
            continue;
        };
        let is_account =
            index.conventions_at(found.range.start).is_some_and(Conventions::is_account);
        let doubt = found.doubt.clone().filter(|it| *it != Doubt::MinusSign || citation.is_none());
        let doubt = doubt.or((citation.is_none() && !is_account).then_some(Doubt::MinusSign));
        *hit = Some(Hit { rival: found.rival.clone().filter(|_| doubt.is_some()), doubt, ..found });
    }
}
