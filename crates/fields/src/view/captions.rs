//! The small print that labels a form's values: in the corner of a box, or under a line.

use super::{
    CellBox, TextCell,
    neighbours::{LEVEL, REACH, rise},
};

/// In heights of a box's value: its caption's height, how far that is above it, and to its left.
const SMALL_PRINT: f32 = 0.85;
const BOXED: std::ops::Range<f32> = 0.8..2.4;
const WIDEST_BOX: f32 = 24.0;
/// Other lines are this many times as far from a value and its caption as those are from each other.
const CAPTIONS_APART: f32 = 1.3;

/// Puts each caption in a box's corner above its value. `first` is the index of the page's first cell.
pub(super) fn link_boxes(cells: &mut [TextCell], first: usize) {
    for value in 0..cells.len() {
        let mut near = value.saturating_sub(REACH)..cells.len().min(value + REACH);
        let Some(caption) = near.rfind(|it| is_in_corner(cells, first, *it, value)) else {
            continue;
        };
        (cells[caption].below, cells[value].above) = (Some(first + value), Some(first + caption));
        // What stands beside it is in another box.
        cells[value].left.take().inspect(|left| cells[left - first].right = None);
        cells[value].right.take().inspect(|right| cells[right - first].left = None);
    }
}

/// Gives the values of one page the captions that are printed under them.
pub(super) fn link_below(cells: &mut [TextCell], first: usize) {
    let captioned =
        Vec::from_iter((0..cells.len()).filter(|at| has_caption_below(cells, first, *at)));
    // One or two may be a name over its trade, as in a letterhead.
    for at in captioned.iter().filter(|_| captioned.len() > 2) {
        cells[*at].caption = cells[*at].below;
    }
}

/// Whether a cell has small print close under it, as a form has under the line to write on.
fn has_caption_below(cells: &[TextCell], first: usize, value: usize) -> bool {
    let (value, cell) = (&cells[value], |link: Option<usize>| link.map(|at| &cells[at - first]));
    let Some(caption) = cell(value.below) else { return false };
    let drop = |upper: &TextCell, lower: &TextCell| lower.frame.middle - upper.frame.middle;
    let apart = CAPTIONS_APART * drop(value, caption);
    caption.frame.height < SMALL_PRINT * value.frame.height
        && rise(&value.frame, &caption.frame) < BOXED.end
        && !caption.text.contains(':')
        && cell(value.above).is_none_or(|above| drop(above, value) > apart)
        && cell(caption.below).is_none_or(|below| drop(caption, below) > apart)
}

/// Whether a cell is the small print in the corner of a form's box, and another is that box's
/// value, set so far in that it is not under it.
fn is_in_corner(cells: &[TextCell], first: usize, caption: usize, value: usize) -> bool {
    let (caption, value) = (&cells[caption], &cells[value]);
    let (upper, lower) = (&caption.frame, &value.frame);
    let frame = |link: Option<usize>| link.map(|at| &cells[at - first].frame);
    let is_small = |it: &CellBox| it.height < SMALL_PRINT * lower.height;
    let is_in_row = |it: &CellBox, row: &CellBox| rise(it, row).abs() < LEVEL;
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
