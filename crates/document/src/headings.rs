//! The levels of headings, from their sizes.

use crate::{Block, Line, Page, ReadBy, statistics::median};

const MAX_LEVEL: u8 = 6;

/// More sizes than a document's styles have.
const MAX_SIZES: usize = 32;

/// The sizes of the headings so far, from the largest.
#[derive(Debug, Default)]
pub(crate) struct Levels(Vec<Style>);

#[derive(Debug)]
struct Style {
    size: f32,
    /// It stays once a heading has been given it.
    level: Option<u8>,
}

impl Levels {
    pub fn learn(&mut self, page: &Page) {
        for block in &page.blocks {
            if let Block::Heading { lines, .. } = block
                && let Some(size) = size(lines)
                && self.find(size, page.read_by).is_none()
                && self.0.len() < MAX_SIZES
            {
                self.0.insert(
                    self.0.partition_point(|it| it.size > size),
                    Style { size, level: None },
                );
            }
        }
    }

    pub fn apply(&mut self, page: &mut Page) {
        for block in &mut page.blocks {
            if let Block::Heading { level, lines } = block
                && let Some(rank) = size(lines).and_then(|size| self.find(size, page.read_by))
            {
                let smaller = self.0[rank..].iter().find_map(|style| style.level);
                *level = *self.0[rank]
                    .level
                    .get_or_insert((rank as u8 + 1).min(smaller.unwrap_or(MAX_LEVEL)));
            }
        }
    }

    fn find(&self, size: f32, read_by: ReadBy) -> Option<usize> {
        let slack = if read_by == ReadBy::Ocr { 1.2 } else { 1.04 };
        self.0.iter().position(|style| style.size.max(size) < style.size.min(size) * slack)
    }
}

/// As a share of the page's height.
fn size(lines: &[Line]) -> Option<f32> {
    median(lines.iter().flat_map(|line| &line.words).filter_map(|word| Some(word.bounds?.height())))
}
