//! Finds running headers, footers and heading levels by comparing neighbouring pages.

use std::{collections::VecDeque, iter, mem};

use crate::{
    Block, Bounds, Document, Line, Page, headings::Levels, layout::is_page_number, spelling,
};

/// How many pages each way are compared. Left and right pages often have different headers.
const REACH: usize = 2;

/// The share of the page's height, at each end, in which repeated text is furniture.
const MARGIN: f32 = 0.16;

/// The share from which the body of most pages starts.
const BODY: f32 = 0.1;

/// How far it may be from its place on another page, as scans are.
const DRIFT: f32 = 0.015;

/// Finishes the pages of one input as they come, and holds only a few of them.
#[derive(Debug, Default)]
pub struct PageWindow {
    waiting: VecDeque<Page>,
    /// Of the last finished pages, and then of the waiting ones.
    margins: VecDeque<Vec<Marginal>>,
    levels: Levels,
}

/// A block near the top or the bottom of its page.
#[derive(Debug)]
struct Marginal {
    page: u32,
    block: usize,
    at: Bounds,
    /// Its letters, and the numbers between them.
    letters: String,
    numbers: Vec<u64>,
    /// Whether it may be a title, a letterhead or a sum. That is kept the first time, and wherever its numbers differ.
    is_prominent: bool,
    /// Whether it reads as a page's number and ends the page, at whatever height.
    is_last_number: bool,
}

impl PageWindow {
    /// Takes the next page, and gives an earlier one once that is finished.
    pub fn push(&mut self, page: Page) -> Option<Page> {
        self.levels.learn(&page);
        self.margins.push_back(marginals(&page));
        self.waiting.push_back(page);
        if self.waiting.len() > REACH { self.pop() } else { None }
    }

    /// The pages that are left.
    pub fn finish(mut self) -> impl Iterator<Item = Page> {
        iter::from_fn(move || self.pop())
    }

    fn pop(&mut self) -> Option<Page> {
        let own = self.margins.len() - self.waiting.len();
        let mut page = self.waiting.pop_front()?;
        let is_repeated = |marginal: &&Marginal| {
            let pages = self.margins.iter().enumerate();
            let mut pages =
                pages.filter(|(at, _)| *at < own || (*at > own && !marginal.is_prominent));
            pages.any(|(_, others)| others.iter().any(|other| marginal.repeats(other)))
        };
        mark(&mut page, &Vec::from_iter(self.margins[own].iter().filter(is_repeated)));
        if own == REACH {
            self.margins.pop_front();
        }
        self.levels.apply(&mut page);
        Some(page)
    }
}

impl Document {
    /// A document of the pages of one input, put through a [`PageWindow`].
    pub fn from_pages(pages: impl IntoIterator<Item = Page>) -> Self {
        let mut window = PageWindow::default();
        let mut finished = Vec::from_iter(pages.into_iter().filter_map(|page| window.push(page)));
        finished.extend(window.finish());
        Self::new(finished)
    }
}

/// Makes furniture of the repeated blocks that lie around the page's own text.
fn mark(page: &mut Page, repeated: &[&Marginal]) {
    let is_own = |(at, block): &(usize, &Block)| {
        !matches!(block, Block::Furniture(_)) && repeated.iter().all(|it| it.block != *at)
    };
    let words = page.blocks.iter().enumerate().filter(is_own).flat_map(|(_, block)| block.words());
    let Some(own) = Bounds::around(words.filter_map(|word| word.bounds)) else { return };
    for Marginal { block, at, is_last_number, .. } in repeated {
        let is_around = if at.top < 0.5 && !is_last_number {
            at.top < own.top + DRIFT
        } else {
            at.bottom > own.bottom - DRIFT
        };
        let block = &mut page.blocks[*block];
        if is_around && let Block::Paragraph(lines) | Block::Heading { lines, .. } = block {
            *block = Block::Furniture(mem::take(lines));
        }
    }
}

fn marginals(page: &Page) -> Vec<Marginal> {
    const MAX_BLOCKS: usize = 12;

    let marginal = |(block, content): (usize, &Block)| {
        let (lines, is_heading) = match content {
            Block::Paragraph(lines) | Block::Furniture(lines) => (lines, false),
            Block::Heading { lines, .. } => (lines, true),
            _ => return None,
        };
        let at = Line::bounds_of(lines)?;
        let words = lines.iter().flat_map(|line| &line.words).map(|word| word.text.as_str());
        let is_last_number = block + 1 == page.blocks.len() && is_page_number(words);
        if at.bottom > MARGIN && at.top < 1.0 - MARGIN && !is_last_number {
            return None;
        }
        let text = Vec::from_iter(lines.iter().map(Line::to_string)).join(" ");
        let numbers =
            text.split(|c: char| !c.is_ascii_digit()).filter(|it| spelling::is_digits(it));
        Some(Marginal {
            page: page.number,
            block,
            at,
            letters: text
                .chars()
                .filter(|c| c.is_alphabetic())
                .flat_map(char::to_lowercase)
                .collect(),
            numbers: numbers.map(|number| number.parse().unwrap_or(u64::MAX)).collect(),
            is_prominent: !is_last_number
                && (is_heading
                    || lines.len() > 2
                    || (at.top > BODY && at.top < MARGIN)
                    || text.split(' ').any(spelling::has_currency)),
            is_last_number,
        })
    };
    page.blocks.iter().enumerate().filter_map(marginal).take(MAX_BLOCKS).collect()
}

impl Marginal {
    /// The same text at the same height, but for a number that counts the pages.
    fn repeats(&self, other: &Self) -> bool {
        let counts_pages = |a: u64, b: u64| {
            a.max(b) < u64::from(self.page) + 1000
                && a + u64::from(other.page) == b + u64::from(self.page)
                && !self.is_prominent
        };
        self.letters == other.letters
            && ((self.at.mid_y() - other.at.mid_y()).abs() < DRIFT
                || (self.is_last_number && other.is_last_number && self.numbers != other.numbers))
            && self.numbers.len() == other.numbers.len()
            && iter::zip(&self.numbers, &other.numbers).all(|(a, b)| a == b || counts_pages(*a, *b))
    }
}
