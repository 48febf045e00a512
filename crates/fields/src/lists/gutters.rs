//! Widens columns from their heads to the cells under them.

use std::cmp::Reverse;

use super::{
    align::Column,
    lines::{Extent, PageLine},
};

/// Cells that stand under each other.
struct Stack {
    span: Extent,
    has_figures: bool,
}

/// Widens each column over the cells that these lines have under or beside its head.
pub(super) fn widen(columns: &mut [Column], lines: &[PageLine]) {
    let heads = Vec::from_iter(columns.iter().map(|column| column.span));
    let stacks = stacks(lines);
    let mut is_taken = Vec::from_iter(
        heads.iter().map(|head| stacks.iter().any(|stack| stack.span.shared(*head) > 0.0)),
    );
    for Stack { span, has_figures } in stacks {
        let first = heads.partition_point(|head| head.right <= span.left);
        let own = match heads.partition_point(|head| head.left < span.right).saturating_sub(first) {
            1 => Some(first),
            // Figures are set to the right of a head that misses them, and words to the left.
            0 => {
                let (left, right) = (first.checked_sub(1), Some(first));
                let sides = if has_figures { [left, right] } else { [right, left] };
                sides.into_iter().flatten().find(|at| is_taken.get(*at) == Some(&false))
            }
            _ => None,
        };
        if let Some(at) = own {
            (columns[at].span, is_taken[at]) = (columns[at].span.with(span), true);
        }
    }
}

/// From the left. The lines with most runs are asked first, since others' runs may span columns.
fn stacks(lines: &[PageLine]) -> Vec<Stack> {
    let most = lines.iter().map(|line| line.runs.len()).max().unwrap_or(0);
    let mut full = Vec::from_iter(lines.iter().filter(|line| line.runs.len() * 3 > most * 2));
    full.sort_by_key(|line| Reverse(line.runs.len()));
    let mut stacks: Vec<Stack> = Vec::new();
    for (line, run) in full.iter().flat_map(|line| line.runs.iter().map(move |run| (line, run))) {
        let span = line.span(run);
        let first = stacks.partition_point(|stack| stack.span.right <= span.left);
        match stacks.partition_point(|stack| stack.span.left < span.right).saturating_sub(first) {
            0 => {
                let has_figures = line.tokens[run.clone()].iter().any(|it| it.is_figure());
                stacks.insert(first, Stack { span, has_figures: has_figures && run.len() < 3 });
            }
            1 => stacks[first].span = stacks[first].span.with(span),
            _ => {}
        }
    }
    stacks
}
