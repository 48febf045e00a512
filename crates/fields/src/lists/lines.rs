//! A document as lines that run across the page, each in runs of words that stand close.

use std::ops::Range;

use medialens_document::{Bounds, Word};
use medialens_language::script::{columns, is_currency_sign};

use super::{content::Sort, table::ListEntry};
use crate::{
    Place,
    view::{Conventions, TextCell, View},
    vocabulary::{Meaning, Vocabulary},
};

/// A gap parts runs if it is this many characters wide, or this many heights.
const GAP_CHARACTERS: f32 = 1.4;
const GAP_HEIGHTS: f32 = 0.9;
/// Cells whose middles are within this many heights are on one line.
const LEVEL: f32 = 0.5;
/// A line with more words is prose. Leaving it out bounds the work on any one line.
const MAX_WORDS: usize = 200;

pub(super) struct PageLine<'a> {
    pub page: usize,
    pub middle: f32,
    pub height: f32,
    /// From the left. There is at least one.
    pub tokens: Vec<Token<'a>>,
    /// Ranges of `tokens`.
    pub runs: Vec<Range<usize>>,
    /// Whether it is a running header or footer.
    pub is_furniture: bool,
    /// Those of its document.
    pub conventions: &'a Conventions,
}

pub(super) struct Token<'a> {
    pub text: &'a str,
    pub span: Extent,
    pub word: &'a Word,
    /// Of the page's printed lines.
    number: u32,
}

/// From where to where something reaches across the page.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub left: f32,
    pub right: f32,
}

impl Extent {
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    /// The width that both cover, or less than nothing by the gap between them.
    pub fn shared(self, other: Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }

    pub fn with(self, other: Self) -> Self {
        Self { left: self.left.min(other.left), right: self.right.max(other.right) }
    }

    /// How far they are from being aligned: to the left, to the right or by their centres.
    pub fn offset(self, other: Self) -> f32 {
        let (left, right) = (self.left - other.left, self.right - other.right);
        left.abs().min(right.abs()).min(left.midpoint(right).abs())
    }
}

pub(super) fn of<'a>(view: &'a View) -> Vec<PageLine<'a>> {
    let is_upright = |cell: &&TextCell| cell.words.iter().all(|(_, word)| word.turns == 0);
    let mut rows: Vec<Vec<&TextCell>> = Vec::new();
    for cell in view.cells.iter().filter(is_upright) {
        let is_level = |other: &&TextCell| {
            let most = LEVEL * cell.frame.height.min(other.frame.height);
            other.page == cell.page && (other.frame.middle - cell.frame.middle).abs() < most
        };
        match rows.last_mut().filter(|row| row.first().into_iter().chain(row.last()).any(is_level))
        {
            Some(row) => row.push(cell),
            None => rows.push(vec![cell]),
        }
    }
    rows.retain(|cells| cells.iter().map(|cell| cell.words.len()).sum::<usize>() <= MAX_WORDS);
    rows.iter().map(|cells| PageLine::new(cells)).collect()
}

impl<'a> PageLine<'a> {
    fn new(cells: &[&'a TextCell]) -> Self {
        let mean = |of: fn(&TextCell) -> f32| {
            cells.iter().map(|cell| of(cell)).sum::<f32>() / cells.len() as f32
        };
        let mut tokens: Vec<Token> = cells.iter().flat_map(|cell| tokens(cell)).collect();
        tokens.retain(|token| !is_leader(token.text));
        if tokens.is_empty() {
            tokens.extend(self::tokens(cells[0]));
        }
        tokens.sort_by(|a, b| a.span.left.total_cmp(&b.span.left));
        let height = mean(|cell| cell.frame.height);
        let characters: usize = tokens.iter().map(|token| token.text.chars().count()).sum();
        let character = tokens.iter().map(|it| it.span.width()).sum::<f32>() / characters as f32;
        let most = (GAP_CHARACTERS * character).min(GAP_HEIGHTS * height);

        let is_one_run = |a: &Token, b: &Token| {
            let is_close = b.span.left - a.span.right <= most;
            // Accountants set a currency's sign at the far side of its cell.
            (is_close && !are_two_numbers(a.text, b.text))
                || (!is_close && a.is_sign() && b.is_figure() && !b.text.contains('%'))
        };
        let mut runs: Vec<Range<usize>> = Vec::new();
        for at in 0..tokens.len() {
            let is_suffix = at > 1 && tokens[at - 1].is_sign() && tokens[at - 2].is_figure();
            let follows = |run: &&mut Range<usize>| {
                is_one_run(&tokens[at - 1], &tokens[at])
                    && !(is_suffix && run.len() > 1 && tokens[at].is_figure())
            };
            match runs.last_mut().filter(follows) {
                Some(run) => run.end = at + 1,
                None => runs.push(at..at + 1),
            }
        }
        let (page, middle) = (cells[0].page, mean(|cell| cell.frame.middle));
        let is_furniture = cells.iter().all(|cell| cell.is_furniture);
        Self { page, middle, height, tokens, runs, is_furniture, conventions: cells[0].conventions }
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.conventions.vocabulary()
    }

    pub fn meaning(&self, text: &str) -> Meaning {
        Meaning::of(text, self.vocabulary())
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    pub fn span(&self, tokens: &Range<usize>) -> Extent {
        self.tokens[tokens.start].span.with(self.tokens[tokens.end - 1].span)
    }

    pub fn text(&self, tokens: &Range<usize>) -> String {
        let mut text = String::new();
        for (at, token) in self.tokens[tokens.clone()].iter().enumerate() {
            let before = self.tokens[..tokens.start + at].last().filter(|_| at > 0);
            let is_apart = |before: &Token| {
                token.word.spaces > 0 || token.span.left - before.span.right > self.height / 5.0
            };
            text.extend(before.is_some_and(is_apart).then_some(' '));
            text.push_str(token.text);
        }
        text
    }

    pub fn entry(&self, tokens: &Range<usize>) -> ListEntry {
        let words = || self.tokens[tokens.clone()].iter().map(|token| token.word);
        let bounds = Bounds::around(words().filter_map(|word| word.bounds));
        let place = Place { page_index: self.page, line: self.tokens[tokens.start].number, bounds };
        let confidence = words().map(|word| word.confidence).fold(1.0, f32::min);
        ListEntry::new(self.text(tokens), place, confidence, self.conventions)
    }

    /// The text of each run.
    pub fn texts(&self) -> Vec<String> {
        self.runs.iter().map(|run| self.text(run)).collect()
    }

    /// What each of its runs holds.
    pub fn sorts(&self) -> impl Iterator<Item = Sort> {
        self.runs.iter().map(|run| Sort::of(&self.text(run), self.conventions))
    }

    pub fn is_bold(&self) -> bool {
        self.tokens.iter().all(|token| token.word.bold)
    }

    /// How far it lies below another, in heights of their text. A page's end is endlessly far.
    pub fn pitch(&self, upper: &Self) -> f32 {
        match self.page == upper.page {
            true => (self.middle - upper.middle) / self.height.midpoint(upper.height),
            false => f32::INFINITY,
        }
    }
}

impl Token<'_> {
    /// Whether it has digits, and more of them than letters.
    pub fn is_figure(&self) -> bool {
        let count = |is: fn(char) -> bool| self.text.chars().filter(|c| is(*c)).count();
        count(char::is_numeric) > count(char::is_alphabetic)
    }

    fn is_sign(&self) -> bool {
        self.text.parse().is_ok_and(is_currency_sign)
    }
}

/// A cell's words, spread over its frame as they are over their boxes, or else over its text.
fn tokens<'a>(cell: &'a TextCell) -> impl Iterator<Item = Token<'a>> {
    let mut column = 0.0;
    let own = |(range, word): &(Range<usize>, &Word)| match word.bounds {
        Some(at) => Extent { left: at.left, right: at.right },
        None => {
            let left = column + f32::from(word.spaces.min(1));
            column = left + columns(&cell.text[range.clone()]) as f32;
            Extent { left, right: column }
        }
    };
    let spans: Vec<Extent> = cell.words.iter().map(own).collect();
    let all = spans.iter().copied().fold(spans[0], Extent::with);
    let scale = (cell.frame.right - cell.frame.left) / all.width().max(f32::EPSILON);
    let placed = move |edge: f32| cell.frame.left + (edge - all.left) * scale;
    cell.words.iter().zip(spans).map(move |((range, word), span)| Token {
        text: &cell.text[range.clone()],
        span: Extent { left: placed(span.left), right: placed(span.right) },
        word,
        number: cell.line,
    })
}

/// The dots that lead the eye to a number.
fn is_leader(text: &str) -> bool {
    text.len() > 2 && text.chars().all(|c| matches!(c, '.' | '_' | '…'))
}

/// As `2 3.50` are, and `1 234,50` is not.
fn are_two_numbers(first: &str, second: &str) -> bool {
    let is_number = |text: &str| {
        let digits = text.trim_start_matches(|c| c == '-' || is_currency_sign(c));
        digits.starts_with(|c: char| c.is_ascii_digit())
            && digits.ends_with(|c: char| c.is_ascii_digit() || c == '%')
            && digits.chars().all(|c| c.is_ascii_digit() || ".,%".contains(c))
    };
    let has_mark = |text: &str| text.contains(['.', ',']);
    let is_group = !has_mark(first) && second.find(['.', ',']) == Some(3);
    is_number(first) && is_number(second) && (has_mark(first) || has_mark(second)) && !is_group
}
