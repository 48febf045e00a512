//! Lines that run across their page, each in runs of words that stand close.

use std::ops::Range;

use medialens_language::script::{columns, plain};

use super::Entry;
use crate::{Block, Bounds, Line, Page, Word, printed::Conventions};

/// A line with more words is prose. Leaving it out bounds the work on any one line.
const MAX_WORDS: usize = 200;

/// The width of a character of plain text, and the step from line to line, in heights of the text.
const CHARACTER: f32 = 0.5;
const LEADING: f32 = 1.2;

/// A word, where it lies on the levelled page.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    /// With plain digits and signs.
    pub text: String,
    /// In widths of the page, both ways. Plain text is 1 high.
    pub at: Bounds,
    /// As it is on the page.
    pub word: &'a Word,
    /// Of the page's printed lines, from 1.
    pub(super) line: u32,
    /// Whether a wide gap or a cell's edge is before it.
    starts_run: bool,
}

/// Words that are level with each other, whatever blocks they are in.
#[derive(Debug)]
pub struct TextLine<'a> {
    /// An index into the document's pages.
    pub page: usize,
    /// From the left. There is at least one.
    pub tokens: Vec<Token<'a>>,
    /// Ranges of `tokens`.
    pub runs: Vec<Range<usize>>,
    /// Whether it is a running header or footer.
    pub is_furniture: bool,
    pub(super) conventions: &'a Conventions,
}

impl<'a> Token<'a> {
    /// The words of the page's line with this number, or of a cell's part of that.
    pub(super) fn all(line: &'a Line, number: u32, page: &Page) -> Vec<Self> {
        let mut end = 0;
        let token = |(index, word): (usize, &'a Word)| {
            let start = end + usize::from(word.spaces);
            end = start + columns(&word.text);
            let at = match word.bounds.zip(page.size) {
                Some((bounds, size)) => levelled(bounds, size, page.skew),
                None => in_plain_text([start as f32, 0.0, end as f32, 0.0].into(), number),
            };
            Self {
                text: plain(&word.text),
                at,
                word,
                line: number,
                starts_run: index == 0 || word.spaces > 1,
            }
        };
        // Dots may lead the eye to a number.
        let is_leader = |text: &str| text.len() > 2 && text.chars().all(|c| "._…".contains(c));
        let mut tokens = Vec::from_iter(line.printed_words().enumerate().map(token));
        for at in 1..tokens.len() {
            tokens[at].starts_run |= is_leader(&tokens[at - 1].text);
        }
        tokens.retain(|token| !is_leader(&token.text));
        tokens
    }

    pub(super) fn joined(tokens: &[Self]) -> String {
        let mut text = String::new();
        for token in tokens {
            text.extend(
                (!text.is_empty() && (token.word.spaces > 0 || token.starts_run)).then_some(' '),
            );
            text.push_str(&token.text);
        }
        text
    }
}

/// Where some columns of characters lie on a line of plain text.
pub(super) fn in_plain_text(columns: Bounds, line: u32) -> Bounds {
    let top = line as f32 * LEADING;
    [columns.left * CHARACTER, top, columns.right * CHARACTER, top + 1.0].into()
}

fn levelled(at: Bounds, [width, height]: [f32; 2], skew: f32) -> Bounds {
    let ((sin, cos), tall) = (skew.sin_cos(), height / width);
    let (x, y) = (at.mid_x() - 0.5, (at.mid_y() - 0.5) * tall);
    let (x, y) = (x * cos + y * sin, y * cos - x * sin);
    let (across, down) = (at.width() / 2.0, at.height() * tall / 2.0);
    [x - across, y - down, x + across, y + down].into()
}

impl<'a> TextLine<'a> {
    /// Those of a page, from the top.
    pub fn all(page: &'a Page, index: usize, conventions: &'a Conventions) -> Vec<Self> {
        let mut parts = Vec::new();
        for (first, block) in page.numbered_blocks() {
            let lines = block.lines().into_iter().zip(first..);
            let own =
                lines.flat_map(|(line, number)| line.parts.into_iter().map(move |it| (it, number)));
            let is_furniture = matches!(block, Block::Furniture(_));
            let line = |(it, number)| Self::new(Token::all(it, number, page), index, conventions);
            parts.extend(own.filter_map(line).map(|line| Self { is_furniture, ..line }));
        }
        parts.retain(|line| line.tokens[0].word.turns == 0);
        parts.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
        let mut rows: Vec<Vec<Self>> = Vec::new();
        for part in parts {
            let is_level = |other: &Self| {
                part.middle() - other.middle() < part.height().min(other.height()) / 2.0
            };
            match rows.last_mut().filter(|row| is_level(&row[0])) {
                Some(row) => row.push(part),
                None => rows.push(vec![part]),
            }
        }
        let whole = |mut row: Vec<Self>| {
            if page.size.is_some() {
                row.sort_by(|a, b| a.tokens[0].at.left.total_cmp(&b.tokens[0].at.left));
            }
            let is_furniture = row.iter().all(|part| part.is_furniture);
            let tokens = row.into_iter().flat_map(|part| part.tokens).collect();
            Some(Self { is_furniture, ..Self::new(tokens, index, conventions)? })
        };
        rows.into_iter().filter_map(whole).collect()
    }

    pub(super) fn new(
        tokens: Vec<Token<'a>>,
        page: usize,
        conventions: &'a Conventions,
    ) -> Option<Self> {
        let starts = Vec::from_iter(
            (0..tokens.len()).filter(|at| *at == 0 || tokens[*at].starts_run).chain([tokens.len()]),
        );
        let runs = starts.array_windows().map(|[start, end]| *start..*end).collect();
        (1..=MAX_WORDS).contains(&tokens.len()).then_some(Self {
            page,
            tokens,
            runs,
            is_furniture: false,
            conventions,
        })
    }

    /// The range of all its tokens.
    pub fn whole(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// The text of some tokens.
    pub fn text(&self, tokens: &Range<usize>) -> String {
        Token::joined(&self.tokens[tokens.clone()])
    }

    /// Some tokens as a cell, unless there are none.
    pub fn entry(&self, tokens: &Range<usize>) -> Option<Entry> {
        Entry::of(&[&self.tokens[tokens.clone()]], self.page, self.conventions)
    }

    /// Whether all its words are.
    pub fn is_bold(&self) -> bool {
        self.tokens.iter().all(|token| token.word.bold)
    }

    /// That of its text.
    pub fn height(&self) -> f32 {
        self.mean(Bounds::height).max(f32::EPSILON)
    }

    /// How far it lies below another, in heights of their text. A page's end is endlessly far.
    pub fn pitch(&self, upper: &Self) -> f32 {
        match self.page == upper.page {
            true => (self.middle() - upper.middle()) / self.height().midpoint(upper.height()),
            false => f32::INFINITY,
        }
    }

    fn middle(&self) -> f32 {
        self.mean(Bounds::mid_y)
    }

    fn mean(&self, of: fn(Bounds) -> f32) -> f32 {
        self.tokens.iter().map(|token| of(token.at)).sum::<f32>() / self.tokens.len() as f32
    }
}
