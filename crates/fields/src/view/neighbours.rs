//! Links each cell to the nearest ones on its four sides.

use super::{CellBox, TextCell};

/// Neighbours are looked for among so many cells each way, which keeps the time linear.
pub(super) const REACH: usize = 60;
/// In heights of text: cells within `LEVEL` are on one line, and within `ASKEW` they are if nothing
/// else is, as on a crumpled receipt.
pub(super) const LEVEL: f32 = 0.45;
const ASKEW: f32 = 0.8;
/// The least and the most heights between a cell and the one above it.
const STACKED: std::ops::Range<f32> = 0.5..6.0;

/// Links the cells of one page, the first of which has this index in the document.
pub(super) fn link(cells: &mut [TextCell], first: usize) {
    let frames: Vec<CellBox> = cells.iter().map(|cell| cell.frame).collect();
    for (at, (cell, own)) in cells.iter_mut().zip(&frames).enumerate() {
        let nearest = |distance: &dyn Fn(&CellBox) -> Option<f32>| {
            let near =
                (at.saturating_sub(REACH)..frames.len().min(at + REACH)).filter(|it| *it != at);
            let measured = near.filter_map(|other| Some((distance(&frames[other])?, other)));
            measured.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| first + other)
        };
        let beside = |gap: &dyn Fn(&CellBox) -> Option<f32>| {
            let within = |most| nearest(&|it| gap(it).filter(|_| rise(it, own).abs() < most));
            within(LEVEL).or_else(|| within(ASKEW))
        };
        cell.left = beside(&|other| across(other, own));
        cell.right = beside(&|other| across(own, other));
        cell.above = nearest(&|other| down(other, own));
        cell.below = nearest(&|other| down(own, other));
    }
}

pub(super) fn rise(upper: &CellBox, lower: &CellBox) -> f32 {
    (lower.middle - upper.middle) / upper.height.max(lower.height)
}

fn across(left: &CellBox, right: &CellBox) -> Option<f32> {
    let gap = right.left - left.right;
    (left.left < right.left && gap > -left.height / 2.0).then_some(gap)
}

/// Of two cells on one line, the one that starts more nearly in the same place is the nearer.
fn down(upper: &CellBox, lower: &CellBox) -> Option<f32> {
    let shared = upper.right.min(lower.right) - upper.left.max(lower.left);
    let offset = (upper.left - lower.left).abs().min((upper.right - lower.right).abs());
    let misalignment = (offset / lower.height).min(8.0) / 20.0;
    (shared > 0.0 && STACKED.contains(&rise(upper, lower)))
        .then_some(lower.middle - upper.middle + misalignment * lower.height)
}
