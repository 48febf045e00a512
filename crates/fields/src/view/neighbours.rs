//! Which cell lies next to which.

use super::{Cell, Frame};

/// Neighbours are looked for among so many cells each way, which keeps the time linear.
const REACH: usize = 60;
/// In heights of text: cells within `LEVEL` are on one line, and within `ASKEW` they are if nothing
/// else is, as on a crumpled receipt.
const LEVEL: f32 = 0.45;
const ASKEW: f32 = 0.8;
/// The least and the most heights between a cell and the one above it.
const STACKED: std::ops::Range<f32> = 0.5..6.0;
/// In heights of a box's value: its caption's height, how far that is above it, and to its left.
const SMALL_PRINT: f32 = 0.85;
const BOXED: std::ops::Range<f32> = 0.8..2.4;
const WIDEST_BOX: f32 = 24.0;
/// Other lines are this many times as far from a value and its caption as those are from each other.
const CAPTIONS_APART: f32 = 1.3;

/// Links the cells of one page, the first of which has this index in the document.
pub(super) fn link(cells: &mut [Cell], first: usize) {
    let frames: Vec<Frame> = cells.iter().map(|cell| cell.frame).collect();
    for (at, (cell, own)) in cells.iter_mut().zip(&frames).enumerate() {
        let nearest = |distance: &dyn Fn(&Frame) -> Option<f32>| {
            let near =
                (at.saturating_sub(REACH)..frames.len().min(at + REACH)).filter(|it| *it != at);
            let measured = near.filter_map(|other| Some((distance(&frames[other])?, other)));
            measured.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| first + other)
        };
        let beside = |gap: &dyn Fn(&Frame) -> Option<f32>| {
            let within = |most| nearest(&|it| gap(it).filter(|_| rise(it, own).abs() < most));
            within(LEVEL).or_else(|| within(ASKEW))
        };
        cell.left = beside(&|other| across(other, own));
        cell.right = beside(&|other| across(own, other));
        cell.above = nearest(&|other| down(other, own));
        cell.below = nearest(&|other| down(own, other));
    }
    for value in 0..cells.len() {
        let mut near = value.saturating_sub(REACH)..cells.len().min(value + REACH);
        let Some(caption) = near.rfind(|it| is_caption(cells, first, *it, value)) else { continue };
        (cells[caption].below, cells[value].above) = (Some(first + value), Some(first + caption));
        // What stands beside it is in another box.
        cells[value].left.take().inspect(|left| cells[left - first].right = None);
        cells[value].right.take().inspect(|right| cells[right - first].left = None);
    }
    let captioned = Vec::from_iter((0..cells.len()).filter(|at| is_captioned(cells, first, *at)));
    // One or two may be a name over its trade, as in a letterhead.
    for at in captioned.iter().filter(|_| captioned.len() > 2) {
        cells[*at].caption = cells[*at].below;
    }
}

/// Whether a cell has small print close under it, as a form has under the line to write on.
fn is_captioned(cells: &[Cell], first: usize, value: usize) -> bool {
    let (value, cell) = (&cells[value], |link: Option<usize>| link.map(|at| &cells[at - first]));
    let Some(caption) = cell(value.below) else { return false };
    let drop = |upper: &Cell, lower: &Cell| lower.frame.middle - upper.frame.middle;
    let apart = CAPTIONS_APART * drop(value, caption);
    caption.frame.height < SMALL_PRINT * value.frame.height
        && rise(&value.frame, &caption.frame) < BOXED.end
        && !caption.text.contains(':')
        && cell(value.above).is_none_or(|above| drop(above, value) > apart)
        && cell(caption.below).is_none_or(|below| drop(caption, below) > apart)
}

/// Whether a cell is the small print in the corner of a form's box, and another is that box's
/// value, set so far in that it is not under it.
fn is_caption(cells: &[Cell], first: usize, caption: usize, value: usize) -> bool {
    let (caption, value) = (&cells[caption], &cells[value]);
    let (upper, lower) = (&caption.frame, &value.frame);
    let frame = |link: Option<usize>| link.map(|at| &cells[at - first].frame);
    let is_small = |it: &Frame| it.height < SMALL_PRINT * lower.height;
    let is_in_row = |it: &Frame, row: &Frame| rise(it, row).abs() < LEVEL;
    is_small(upper)
        && BOXED.contains(&rise(upper, lower))
        && (0.0..WIDEST_BOX * lower.height).contains(&(lower.left - upper.right))
        && !caption.text.trim_end_matches(':').contains(':')
        && frame(caption.right).is_none_or(|next| is_small(next) && lower.right < next.left)
        && frame(caption.below).is_none_or(|it| rise(lower, it) > LEVEL)
        && frame(value.above).is_none_or(|it| rise(it, upper) > LEVEL)
        && value.left.is_none_or(|left| {
            frame(cells[left - first].above).is_some_and(|it| is_in_row(it, upper))
        })
}

fn rise(upper: &Frame, lower: &Frame) -> f32 {
    (lower.middle - upper.middle) / upper.height.max(lower.height)
}

fn across(left: &Frame, right: &Frame) -> Option<f32> {
    let gap = right.left - left.right;
    (left.left < right.left && gap > -left.height / 2.0).then_some(gap)
}

/// Of two cells on one line, the one that starts more nearly in the same place is the nearer.
fn down(upper: &Frame, lower: &Frame) -> Option<f32> {
    let shared = upper.right.min(lower.right) - upper.left.max(lower.left);
    let offset = (upper.left - lower.left).abs().min((upper.right - lower.right).abs());
    let misalignment = (offset / lower.height).min(8.0) / 20.0;
    (shared > 0.0 && STACKED.contains(&rise(upper, lower)))
        .then_some(lower.middle - upper.middle + misalignment * lower.height)
}
