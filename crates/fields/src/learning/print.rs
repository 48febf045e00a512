//! A document as tokens with places, in which lessons look for their words.

use std::{collections::HashMap, ops::Range};

use crate::{
    view::{CellSlice, View, overlap},
    vocabulary::bare,
};

/// The hash of some words.
pub(crate) type Key = u32;

/// It stands for the first token of a document, whatever that says.
pub(super) const START: Key = 0;
/// Of a word that is printed very often, so many first and last occurrences are looked at.
const ENDS: usize = 24;

pub(crate) struct Print<'a> {
    pub view: &'a View<'a>,
    pub(super) tokens: Vec<Token>,
    /// Those of each cell.
    of_cells: Vec<Range<usize>>,
    by_key: HashMap<Key, Vec<usize>>,
}

/// A run of letters and digits.
pub(super) struct Token {
    pub slice: CellSlice,
    pub key: Key,
    pub at: Extent,
    /// Whether it may be one of a layout's fixed words, which have no digits.
    pub is_word: bool,
}

/// Where some words of one line lie, in heights of the document's text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub page: usize,
    pub left: f32,
    pub right: f32,
    pub middle: f32,
}

/// Stored lessons depend on this, so it can never change.
pub(crate) fn key(text: &str) -> Key {
    let [a, b, c, d, ..] = *blake3::hash(folded(text).as_bytes()).as_bytes();
    Key::from_le_bytes([a, b, c, d])
}

/// Bare, and the same for the characters that OCR confuses.
pub(super) fn folded(text: &str) -> String {
    bare(text).replace('0', "o").replace(['1', 'i'], "l")
}

impl<'a> Print<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        let (tokens, of_cells, by_key) = Default::default();
        let mut print = Self { view, tokens, of_cells, by_key };
        for (cell, own) in view.cells.iter().enumerate() {
            let start = print.tokens.len();
            for (range, text) in own.tokens() {
                let slice = CellSlice { cell, range: range.clone() };
                let (key, at) = (key(text), print.extent(&slice));
                let is_word = text.len() > 1 && !text.contains(char::is_numeric);
                print.by_key.entry(key).or_default().push(print.tokens.len());
                print.tokens.push(Token { slice, key, at, is_word });
            }
            print.of_cells.push(start..print.tokens.len());
            if start < print.tokens.len() {
                print.by_key.entry(print.key_of_cell(cell)).or_default().push(start);
            }
        }
        print.by_key.insert(START, Vec::from_iter(0..print.tokens.len().min(1)));
        print
    }

    pub(super) fn extent(&self, CellSlice { cell, range }: &CellSlice) -> Extent {
        let (own, unit) = (&self.view.cells[*cell], self.view.text_height.max(f32::EPSILON));
        let by_boxes = |byte: usize| {
            let (first, last) = (own.words.first()?.1.bounds?, own.words.last()?.1.bounds?);
            let at = own.words.partition_point(|(range, _)| range.end < byte);
            let (range, word) = own.words.get(at)?;
            let share = byte.saturating_sub(range.start) as f32 / range.len().max(1) as f32;
            let x = word.bounds?.left + share * word.bounds?.width();
            Some((x - first.left) / (last.right - first.left))
                .filter(|it| (0.0..=1.01).contains(it))
        };
        let x = |byte: usize| {
            let share = by_boxes(byte).unwrap_or(byte as f32 / own.text.len() as f32);
            (own.frame.left + share * (own.frame.right - own.frame.left)) / unit
        };
        Extent {
            page: own.page,
            left: x(range.start),
            right: x(range.end),
            middle: own.frame.middle / unit,
        }
    }

    /// The indices of a cell's tokens.
    pub(super) fn of_cell(&self, cell: usize) -> Range<usize> {
        self.of_cells[cell].clone()
    }

    /// The indices of the tokens that a slice touches.
    pub(super) fn within(&self, slice: &CellSlice) -> impl DoubleEndedIterator<Item = usize> {
        self.of_cell(slice.cell).filter(|at| overlap(&self.tokens[*at].slice.range, &slice.range))
    }

    /// It stands for the first token of a cell that says just this.
    pub(super) fn key_of_cell(&self, cell: usize) -> Key {
        !key(&self.view.cells[cell].text)
    }

    pub(super) fn first_key(&self, cell: usize) -> Option<Key> {
        self.of_cell(cell).next().map(|at| self.tokens[at].key)
    }

    /// The indices of the tokens on a page.
    pub(super) fn on_page(&self, page: usize) -> Range<usize> {
        let start = |page| self.tokens.partition_point(|it| it.at.page < page);
        start(page)..start(page + 1)
    }

    pub(super) fn occurrences(&self, key: Key) -> impl Iterator<Item = usize> + Clone {
        let all = self.by_key.get(&key).map_or(&[][..], Vec::as_slice);
        let (first, rest) = all.split_at(all.len().min(ENDS));
        first.iter().chain(&rest[rest.len().saturating_sub(ENDS)..]).copied()
    }
}

impl Extent {
    /// The space between it and another, which is negative if they overlap.
    pub fn gap(self, other: Self) -> f32 {
        self.left.max(other.left) - self.right.min(other.right)
    }

    pub fn is_level_with(self, other: Self) -> bool {
        const LEVEL: f32 = 0.65;

        self.page == other.page && (self.middle - other.middle).abs() < LEVEL
    }
}

/// A length as it is stored, in tenths.
pub(super) fn stored(length: f32) -> i16 {
    (length * 10.0).round() as i16
}

pub(super) fn restored(tenths: i16) -> f32 {
    f32::from(tenths) / 10.0
}
