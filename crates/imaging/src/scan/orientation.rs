//! Which way up a scan's text is, without OCR: most alphabets have more strokes above their small
//! letters than below them.

use super::{resized, turned};
use crate::{geometry::Size, pixels::Plane};

const MEASURING_SIDE: u32 = 1600;
const INK: u8 = 150;

/// The page is measured in so many strips, in each of which a crooked line is level enough.
const STRIPS: usize = 16;

/// In pixels: the heights of a line of text.
const LINE: std::ops::Range<usize> = 7..48;

/// It takes so many pieces of lines that agree, and so many for each that does not.
const MIN_VOTES: usize = 25;
const MAJORITY: usize = 3;

/// The quarter turns, clockwise, that make rows of sRGB pixels upright, if their text surely is not.
pub fn turns_to_upright(size: Size, rgb: &[u8]) -> Option<u8> {
    let green = Plane::new(size, rgb.as_chunks().0.iter().map(|[_, green, _]| *green).collect());
    let small = resized(&green, size.with_long_side(size.long().min(MEASURING_SIDE)));
    let ([upright, inverted], [left, right]) = (votes(&small), votes(&turned(small, 1)));
    let all = [upright, left, inverted, right];
    let is_sure = |at: usize| {
        all[at] >= MIN_VOTES && (0..4).all(|other| other == at || all[at] >= MAJORITY * all[other])
    };
    (1..4).find(|turns| is_sure(usize::from(*turns)))
}

/// How many pieces of level lines stand upright, and how many on their heads.
fn votes(page: &Plane) -> [usize; 2] {
    let (mut votes, width) = ([0; 2], page.width.div_ceil(STRIPS).max(1));
    for left in (0..page.width).step_by(width) {
        let strokes = |row: &[u8]| {
            row[left..page.width.min(left + width)]
                .array_windows()
                .filter(|[a, b]| *a >= INK && *b < INK)
                .count()
        };
        let profile = Vec::from_iter(page.rows().map(strokes));
        for line in profile.split(|strokes| *strokes == 0).filter(|line| LINE.contains(&line.len()))
        {
            let most = line.iter().copied().max().unwrap_or(0);
            let is_outside = |strokes: &&usize| **strokes * 2 < most;
            let above: usize = line.iter().take_while(is_outside).sum();
            let below: usize = line.iter().rev().take_while(is_outside).sum();
            if most >= 8 && above.abs_diff(below) > most / 3 {
                votes[usize::from(below > above)] += 1;
            }
        }
    }
    votes
}
