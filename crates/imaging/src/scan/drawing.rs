//! The rules, strokes and small squares that are drawn on a scan.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Scan, resized, turned};
use crate::{geometry::Orientation, pixels::Plane};

/// The page is searched at the scale at which its text is so many pixels high.
const TEXT: usize = 24;
const INK: u8 = 180;
const DARK: u8 = 140;

/// In pixels at that scale: the shortest rules and strokes, which no letter has, and the sides of a tick box.
const LEVEL_RULE: usize = 5 * TEXT;
const UPRIGHT_RULE: usize = 3 * TEXT / 2;
const STROKE: usize = 3 * TEXT / 2;
const SIDES: Range<usize> = TEXT * 4 / 10..TEXT * 2;

/// More than a form has. A photograph may have any number.
const MAX_FOUND: usize = 2000;

/// Each box is left, top, right and bottom, as fractions of the upright picture.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Drawing {
    /// As thin boxes.
    pub rules: Vec<[f32; 4]>,
    /// The level lines that may run through words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub strokes: Vec<[f32; 4]>,
    /// With whether each has ink in it.
    pub squares: Vec<([f32; 4], bool)>,
    /// Its [`dividers`](super::dividers), if they were looked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dividers: Vec<[f32; 4]>,
}

impl Scan {
    /// What is drawn on the page, whose turns and skew in radians OCR has found. `text` is the
    /// height of its words, as a share of its own.
    pub fn drawing(&self, turns: u8, skew: f32, text: f32) -> Drawing {
        let size = self.size();
        let height = if turns.is_multiple_of(2) { size.height } else { size.width };
        let scale = (TEXT as f32 / (text * height as f32)).clamp(0.05, 1.5);
        let small =
            resized(&self.page, size.with_long_side(((size.long() as f32 * scale) as u32).max(1)));
        let level = Self::levelled(skew.to_degrees(), turned(small, turns), turns);
        let placed = |edges: [usize; 4]| level.on_upright_picture(edges.map(|it| it as f32));

        let (page, sideways) = (Ink(&level.page), transposed(&level.page));
        let across = page.rules(LEVEL_RULE).map(|(y, xs)| [xs.start, y, xs.end, y + 1]);
        let down = Ink(&sideways).rules(UPRIGHT_RULE).map(|(x, ys)| [x, ys.start, x + 1, ys.end]);
        let mut squares: Vec<([usize; 4], bool)> = Vec::new();
        for (y, xs) in page.runs(SIDES.start).filter(|(_, xs)| xs.len() < 2 * SIDES.end) {
            let is_known = |([left, top, right, bottom], _): &([usize; 4], bool)| {
                (*top..=bottom + 2).contains(&y) && xs.start < *right && xs.end > *left
            };
            if squares.len() < MAX_FOUND && !squares.iter().any(is_known) {
                squares.extend(page.square(y, xs));
            }
        }
        let is_side = |rule: &[usize; 4]| {
            squares.iter().any(|(it, _)| {
                it[0] <= rule[0] + 2
                    && rule[2] <= it[2] + 2
                    && it[1] <= rule[1] + 2
                    && rule[3] <= it[3] + 2
            })
        };
        Drawing {
            rules: across
                .take(MAX_FOUND)
                .chain(down.take(MAX_FOUND).filter(|it| !is_side(it)))
                .map(placed)
                .collect(),
            strokes: page
                .strokes()
                .take(MAX_FOUND)
                .map(|(y, xs)| placed([xs.start, y, xs.end, y + 1]))
                .collect(),
            squares: squares.iter().map(|(edges, has_ink)| (placed(*edges), *has_ink)).collect(),
            dividers: Vec::new(),
        }
    }
}

fn transposed(page: &Plane) -> Plane {
    page.clone().oriented(Orientation::from_exif(5))
}

#[derive(Clone, Copy)]
struct Ink<'a>(&'a Plane);

impl Ink<'_> {
    fn has(self, x: usize, y: usize) -> bool {
        x < self.0.width && y < self.0.height && self.0.samples[y * self.0.width + x] < INK
    }

    /// The share of these pixels that have ink.
    fn share(self, xs: Range<usize>, ys: Range<usize>) -> f32 {
        let inked: usize = ys.clone().map(|y| xs.clone().filter(|x| self.has(*x, y)).count()).sum();
        inked as f32 / (xs.len() * ys.len()).max(1) as f32
    }

    /// The stretches of ink in each row that are at least so long. A line may stray into the next row.
    fn runs(self, least: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        (0..self.0.height).flat_map(move |y| {
            let (row, below, mut x) =
                (self.0.row(y), self.0.row((y + 1).min(self.0.height - 1)), 0);
            std::iter::from_fn(move || {
                let has_ink = |x: &usize| row[*x].min(below[*x]) < INK;
                let start = (x..row.len()).find(has_ink)?;
                x = (start..row.len()).find(|x| !has_ink(x)).unwrap_or(row.len());
                Some((y, start..x))
            })
            .filter(move |(_, xs)| xs.len() >= least)
        })
    }

    /// The long runs that are thin, each by its first row. The bars of a code stand closer.
    fn rules(self, least: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        const CLEAR: usize = TEXT / 4;

        self.runs(least).filter(move |(y, xs)| {
            let share = |ys: Range<usize>| self.share(xs.clone(), ys);
            share(*y..y + 1) < 0.9
                && share(y.saturating_sub(CLEAR)..y.saturating_sub(1)) < 0.3
                && share(y + CLEAR..y + 2 * CLEAR) < 0.35
        })
    }

    /// The thin, dark runs with letters on both sides. Letters that blur into each other are paler.
    fn strokes(self) -> impl Iterator<Item = (usize, Range<usize>)> {
        const BESIDE: Range<usize> = TEXT / 8..TEXT / 4;

        self.runs(STROKE).filter(move |(y, xs)| {
            let is_lettered = |ys: Range<usize>| (0.1..0.55).contains(&self.share(xs.clone(), ys));
            let is_dark = |x: &usize| self.0.row(*y)[*x] < DARK;
            10 * xs.clone().filter(is_dark).count() >= 9 * xs.len()
                && is_lettered(y.saturating_sub(BESIDE.end)..y.saturating_sub(BESIDE.start))
                && is_lettered(y + 1 + BESIDE.start..y + 1 + BESIDE.end)
        })
    }

    /// The square whose top this run has, if it stands free. A tick may reach out of it.
    fn square(self, top: usize, xs: Range<usize>) -> Option<([usize; 4], bool)> {
        let depth =
            |x: usize| (top + 1..).take_while(|y| self.has(x, *y) || self.has(x + 1, *y)).count();
        let is_side = |x: &usize| depth(*x) >= SIDES.start.max(xs.len() / 2);
        let (left, right) = (xs.clone().find(is_side)?, xs.clone().rfind(is_side)? + 1);
        let (side, least) = (right - left, depth(left).min(depth(right - 1)));
        let is_line = |y: &usize| {
            (left..right).filter(|x| self.has(*x, *y) || self.has(*x, y - 1)).count() * 20
                >= side * 19
        };
        let bottom =
            (top + 1 + side * 3 / 4..=top + (side * 5 / 4).min(least + 2)).rfind(is_line)?;
        let margin = 2 + side / 5;
        let around = [
            self.share(left.saturating_sub(margin)..left.saturating_sub(1), top..bottom),
            self.share(right + 1..right + margin, top..bottom),
            self.share(left..right, top.saturating_sub(margin)..top),
            self.share(left..right, bottom + 1..bottom + margin),
        ];
        let is_free = around.iter().all(|it| *it < 0.45)
            && around.iter().filter(|it| **it > 0.15).count() < 3;
        let inset = side / 4 + 1;
        let inner = self.share(
            left + inset..right.saturating_sub(inset),
            top + 1 + inset..bottom.saturating_sub(inset),
        );
        (SIDES.contains(&side) && is_free).then_some(([left, top + 1, right, bottom], inner > 0.1))
    }
}
