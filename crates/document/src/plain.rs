//! Text that has no geometry.

use std::mem;

use crate::{Block, Line, Page, ReadBy, Word};

const TAB_STOP: usize = 8;

impl Page {
    /// A page whose lines are those of `text`, blank ones included, so that they count the same.
    pub fn from_text(number: u32, read_by: ReadBy, text: &str) -> Self {
        let lines: Vec<Line> = text.lines().map(Line::of).collect();
        let paragraphs = lines.chunk_by(|a, b| !a.words.is_empty() || b.words.is_empty());
        let blocks = paragraphs.map(|lines| Block::Paragraph(lines.to_vec())).collect();
        Self { number, read_by, blocks, ..Self::default() }
    }
}

impl Line {
    /// The words of one line of text.
    pub fn of(text: &str) -> Self {
        let (mut words, mut column, mut spaces) = (Vec::new(), 0, 0);
        for piece in text.split_inclusive([' ', '\t']) {
            let word = piece.trim_end_matches([' ', '\t']);
            if !word.is_empty() {
                let spaces = u16::try_from(mem::take(&mut spaces)).unwrap_or(u16::MAX);
                words.push(Word { spaces, ..Word::new(word, None, 1.0) });
                column += word.chars().count();
            }
            // A tab always parts columns.
            let gap = if piece.ends_with('\t') { (TAB_STOP - column % TAB_STOP).max(2) } else { 1 };
            (column, spaces) = (column + gap, spaces + gap);
        }
        words.shrink_to_fit();
        Self { words }
    }
}
