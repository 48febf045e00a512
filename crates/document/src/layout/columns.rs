//! Cuts a page at its gutters, and each part again.

use std::cmp::Reverse;

use super::{
    Area, PlacedWord, Setting, TextRow, gutters, rows,
    strips::{self, Strip},
};

/// Columns within columns, or beside them, go no deeper than this.
const MAX_DEPTH: usize = 10;

/// The narrowest gutter, in heights of the text.
const MIN_WIDTH: f32 = 0.45;

/// The rows of each column, in reading order.
pub(super) fn split<'a>(rows: Vec<TextRow<'a>>, setting: &Setting) -> Vec<Vec<TextRow<'a>>> {
    let mut columns = Vec::new();
    split_into(&mut columns, rows, setting, MAX_DEPTH);
    columns
}

fn split_into<'a>(
    all: &mut Vec<Vec<TextRow<'a>>>,
    rows: Vec<TextRow<'a>>,
    setting: &Setting,
    depth: usize,
) {
    let gutters = if depth == 0 { Vec::new() } else { longest(&rows, setting) };
    if gutters.is_empty() {
        return all.push(rows);
    }
    let (mut rows, mut taken) = (rows.into_iter(), 0);
    for gutter in gutters {
        split_into(
            all,
            rows.by_ref().take(gutter.rows.start - taken).collect(),
            setting,
            depth - 1,
        );
        let side = |at: Area| usize::from(at.mid_x() > gutter.left);
        let mut sides: [(Vec<PlacedWord>, Vec<TextRow>); 2] = Default::default();
        for row in rows.by_ref().take(gutter.rows.len()) {
            row.pieces.iter().for_each(|piece| sides[side(piece.at)].0.push(*piece));
            sides[side(row.at)].1.extend(row.table.is_some().then_some(row));
        }
        for (pieces, tables) in sides {
            split_into(
                all,
                rows::with_tables(rows::of(pieces, setting), tables),
                setting,
                depth - 1,
            );
        }
        taken = gutter.rows.end;
    }
    split_into(all, rows.collect(), setting, depth - 1);
}

/// The longest gutters that share no row, from the top.
fn longest(rows: &[TextRow], setting: &Setting) -> Vec<Strip> {
    let strips = strips::of(rows, MIN_WIDTH * setting.size);
    let mut gutters = Vec::from_iter(strips.iter().flat_map(|it| gutters::of(it, rows, setting)));
    gutters.sort_by_key(|gutter| Reverse(gutter.rows.len()));
    let mut is_taken = vec![false; rows.len()];
    gutters.retain(|gutter| {
        let is_free = !is_taken[gutter.rows.clone()].contains(&true);
        is_taken[gutter.rows.clone()].iter_mut().for_each(|row| *row |= is_free);
        is_free
    });
    gutters.sort_by_key(|gutter| gutter.rows.start);
    gutters
}
