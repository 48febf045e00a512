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

/// A piece of a line with fewer strokes in its fullest row does not vote.
const MIN_STROKES: usize = 5;

/// It takes so many pieces of lines that agree, and so many for each that does not.
const MIN_VOTES: usize = 25;
const MAJORITY: usize = 3;

const UP: usize = 0;
const DOWN: usize = 1;
const UNTOLD: usize = 2;

/// The quarter turns, clockwise, that make rows of sRGB pixels upright, if their text surely is not.
pub fn turns_to_upright(size: Size, rgb: &[u8]) -> Option<u8> {
    let green = Plane::new(size, rgb.as_chunks().0.iter().map(|[_, green, _]| *green).collect());
    let small = resized(&green, size.with_long_side(MEASURING_SIDE));
    let (level, steep) = (votes(&small), votes(&turned(small, 1)));
    let all = [level[UP], steep[UP], level[DOWN], steep[DOWN]];
    // Chinese characters line up in columns too, but less so than in their rows.
    let is_sideways = steep.iter().sum::<usize>() > MAJORITY * level.iter().sum::<usize>();
    let is_sure = |at: usize| {
        all[at] >= MIN_VOTES && (0..4).all(|other| other == at || all[at] >= MAJORITY * all[other])
    };
    (1..4).find(|turns| is_sure(usize::from(*turns)) && is_sideways == (turns % 2 == 1))
}

/// How many pieces of level lines stand upright, how many on their heads, and how many do not tell.
fn votes(page: &Plane) -> [usize; 3] {
    let (mut votes, width) = ([0; 3], page.width.div_ceil(STRIPS).max(1));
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
            let vote = match () {
                _ if above.abs_diff(below) <= most / 3 => UNTOLD,
                _ if above > below => UP,
                _ => DOWN,
            };
            votes[vote] += usize::from(most >= MIN_STROKES);
        }
    }
    votes
}
