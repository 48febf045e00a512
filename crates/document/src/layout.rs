//! From loose words with boxes to lines and blocks.

use serde::{Deserialize, Serialize};

use crate::{Block, Bounds, Line, Page, ReadBy, Word};

/// A page before its layout is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// From 1.
    pub number: u32,
    /// Where the words came from.
    pub read_by: ReadBy,
    /// The upright width and height, in points or pixels.
    pub size: [f32; 2],
    /// The quarter turns, clockwise, that made it upright.
    pub turns: u8,
    /// The slope of the lines, in radians. It is positive if they fall to the right.
    pub skew: f32,
    /// In any order. Those without a box are ignored.
    pub words: Vec<Word>,
    /// The lines that are drawn, as thin boxes, where they are known.
    pub rules: Vec<Bounds>,
}

impl Page {
    /// Finds the lines and blocks of a sheet.
    pub fn lay_out(sheet: Sheet) -> Self {
        let Sheet { number, read_by, size, turns, skew, words, .. } = sheet;
        let slope = skew.tan() * size[0] / size[1];
        let level = |at: Bounds| (at.top + at.bottom - slope * (at.left + at.right)) / 2.0;
        let mut words: Vec<_> = words.into_iter().filter_map(|it| Some((it.bounds?, it))).collect();
        words.sort_by(|a, b| level(a.0).total_cmp(&level(b.0)));
        let line = |row: &mut [(Bounds, Word)]| {
            row.sort_by(|a, b| a.0.left.total_cmp(&b.0.left));
            for at in 1..row.len() {
                let gap = (row[at].0.left - row[at - 1].0.right) * size[0];
                row[at].1.spaces = if gap > row[at].0.height() * size[1] { 2 } else { 1 };
            }
            Line { words: row.iter().map(|(_, word)| word.clone()).collect() }
        };
        let rows = words.chunk_by_mut(|a, b| level(b.0) - level(a.0) < a.0.height() / 3.0);
        let blocks = vec![Block::Paragraph(rows.map(line).collect())];
        Self { number, read_by, size: Some(size), turns, skew, blocks }
    }
}
