//! Assigns the words of a line to columns.
//!
//! Cells may be set to either side or centred, be wider than their heads, and nearly touch. So each
//! way to cut the line has a cost, and the cheapest is found by dynamic programming.

use std::ops::Range;

use super::lines::{Extent, PageLine};

/// The most words that are tried as one cell, unless they are one run.
const MAX_CELL: usize = 24;

// The costs.

/// For each height by which a cell is not aligned with its column, and the most of that.
const ASKEW: f32 = 0.25;
const MOST_ASKEW: f32 = 0.4;
/// For a cell that lies beside its column, and for each height of the gap.
const BESIDE: f32 = 0.55;
const FARTHER: f32 = 0.1;
/// For a cell that covers another column too.
const COVERING: f32 = 0.9;
/// For a wide gap inside a cell: between words, and next to a figure.
const JOINED_WORDS: f32 = 0.9;
const JOINED_FIGURE: f32 = 2.0;
/// For a cut in a run: between words, and next to a figure.
const CUT_WORDS: f32 = 0.95;
const CUT_FIGURE: f32 = 0.6;
/// For words in a column of values.
const MISPLACED: f32 = 0.6;
/// For a run that is left out of all columns.
const STRAY: f32 = 1.5;

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub span: Extent,
    pub has_values: bool,
}

/// For each column, the tokens that stand in it.
pub(super) fn cells(line: &PageLine, columns: &[Column]) -> Vec<Option<Range<usize>>> {
    let count = line.tokens.len();
    let mut cells = vec![None; columns.len()];
    // Tabs part the cells of a text file without aligning them.
    if line.tokens[0].word.bounds.is_none() && line.runs.len() == columns.len() {
        return line.runs.iter().cloned().map(Some).collect();
    }
    let mut run_ends = vec![None; count + 1];
    line.runs.iter().for_each(|run| run_ends[run.start] = Some(run.end));
    let is_gap = |at: usize| run_ends[at].is_some();
    let is_by_figure = |at: usize| line.tokens[at - 1].is_figure() || line.tokens[at].is_figure();
    let cut = |at| match () {
        _ if at == 0 || is_gap(at) => 0.0,
        _ if is_by_figure(at) => CUT_FIGURE,
        _ => CUT_WORDS,
    };
    let join = |at| match () {
        _ if !is_gap(at) => 0.0,
        _ if is_by_figure(at) => JOINED_FIGURE,
        _ => JOINED_WORDS,
    };

    // For so many tokens and so many columns: the least cost, and the state before.
    let mut best = vec![vec![(f32::INFINITY, 0, 0); columns.len() + 1]; count + 1];
    best[0][0].0 = 0.0;
    for start in 0..=count {
        for column in 0..=columns.len() {
            let so_far = best[start][column].0;
            let mut offer = |end: usize, next: usize, cost: f32| {
                if so_far + cost < best[end][next].0 {
                    best[end][next] = (so_far + cost, start, column);
                }
            };
            if let Some(end) = run_ends[start] {
                offer(end, column, STRAY + MISPLACED * (end - start - 1).min(3) as f32);
            }
            if column == columns.len() || so_far.is_infinite() {
                continue;
            }
            offer(start, column + 1, 0.0);
            let mut inner = 0.0;
            for end in start + 1..=count.min(run_ends[start].unwrap_or(0).max(start + MAX_CELL)) {
                inner += if end > start + 1 { join(end - 1) } else { cut(start) };
                if inner > 2.0 * JOINED_FIGURE {
                    break;
                }
                offer(end, column + 1, inner + cost(line, &(start..end), columns, column));
            }
        }
    }
    let (mut end, mut next) = (count, columns.len());
    while (end, next) != (0, 0) {
        let (_, start, column) = best[end][next];
        if column < next && start < end {
            cells[column] = Some(start..end);
        }
        (end, next) = (start, column);
    }
    cells
}

fn cost(line: &PageLine, tokens: &Range<usize>, columns: &[Column], at: usize) -> f32 {
    let (span, own) = (line.span(tokens), columns[at]);
    let by_place = match span.shared(own.span) / line.height {
        0.0.. => (ASKEW * span.offset(own.span) / line.height).min(MOST_ASKEW),
        gap => BESIDE - FARTHER * gap,
    };
    let near = (at.saturating_sub(2)..columns.len().min(at + 3)).filter(|other| *other != at);
    let covered = near.filter(|other| covers(span, columns[*other].span)).count();
    let is_word = |at: &usize| !line.tokens[*at].is_figure() && line.tokens[*at].text.len() > 3;
    let words = if own.has_values { tokens.clone().filter(is_word).take(2).count() } else { 0 };
    by_place + COVERING * covered as f32 + MISPLACED * words as f32
}

/// Whether a cell takes up most of a column, or lies mostly in it.
pub(super) fn covers(cell: Extent, column: Extent) -> bool {
    cell.shared(column) > cell.width().min(column.width()) / 2.0
}
