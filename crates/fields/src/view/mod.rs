//! A document as cells of text, each linked to its neighbours.
//!
//! It rests on the boxes of words, or on columns of characters where there are none, and not on
//! how the document was cut into blocks.

mod captions;
mod cells;
mod neighbours;
mod titles;

use std::{cell::OnceCell, ops::Range};

use medialens_document::{Bounds, Document, Word};
pub(crate) use medialens_document::{printed::Conventions, tables::Place};

pub use titles::Certainty;
pub(crate) use titles::NamedType;

use crate::{
    statistics::median,
    vocabulary::{self, Mark, Meaning, NameSort, Vocabulary, bare, group},
};

/// Lines that are at most this many heights apart belong to one block.
const BLOCK_PITCH: f32 = 2.1;
/// A title stands among this many first cells, and has at most this many terms.
const TITLE_CELLS: usize = 40;
const TITLE_TERMS: usize = 4;
/// A till prints fewer characters to a line, and a letter more.
const TILL_COLUMNS: f32 = 64.0;
/// What a title loses if a value stands beside it, as one does beside a label.
const HAS_VALUE: f32 = 0.15;

pub(crate) struct View<'a> {
    /// Page by page, from the top.
    pub cells: Vec<TextCell<'a>>,
    pub conventions: &'a Conventions,
    /// What the document calls itself.
    pub title: Meaning,
    /// The cell that says so.
    pub title_cell: Option<usize>,
    /// Whether that is an order, which a buyer writes to a supplier.
    pub is_purchase: bool,
    /// Its type, by its first page.
    pub named_type: Option<NamedType>,
    /// Whether its first page has as few characters to a line as a till prints.
    pub is_till_roll: bool,
    /// The height of ordinary text on the first page.
    pub text_height: f32,
}

/// Words of one line with no wide gap between them.
pub(crate) struct TextCell<'a> {
    /// An index into the document's pages.
    pub page: usize,
    /// Of the page's printed lines, from 1.
    pub line: u32,
    /// Whether it is part of a running header or footer.
    pub is_furniture: bool,
    pub text: String,
    /// Each with its bytes in `text`.
    pub words: Vec<(Range<usize>, &'a Word)>,
    pub frame: CellBox,
    pub left: Option<usize>,
    pub right: Option<usize>,
    pub above: Option<usize>,
    pub below: Option<usize>,
    /// The cell below, if that is its label.
    pub caption: Option<usize>,
    /// Those of its document.
    pub conventions: &'a Conventions,
    meaning: OnceCell<Meaning>,
    marks: OnceCell<Vec<Mark>>,
    tokens: OnceCell<Vec<(Range<usize>, String)>>,
}

/// Where a cell lies once its page is level, in the page's own units.
#[derive(Clone, Copy, Default)]
pub(crate) struct CellBox {
    pub left: f32,
    pub right: f32,
    pub middle: f32,
    pub height: f32,
}

/// Some bytes of one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CellSlice {
    pub cell: usize,
    pub range: Range<usize>,
}

impl<'a> View<'a> {
    pub fn new(document: &'a Document, conventions: &'a Conventions) -> Self {
        let mut cells = Vec::new();
        for (index, page) in document.pages.iter().enumerate() {
            let mut own = cells::of(page, index, conventions);
            neighbours::link(&mut own, cells.len());
            captions::link_boxes(&mut own, cells.len());
            captions::link_below(&mut own, cells.len());
            cells.append(&mut own);
        }
        let first_page = || cells.iter().take_while(|cell| cell.page == cells[0].page);
        let text_height = median(first_page().map(|cell| cell.frame.height)).unwrap_or(1.0);
        let widths = first_page()
            .map(|it| (it.frame.right - it.frame.left) / it.text.chars().count() as f32);
        let (left, right) = first_page().fold((f32::MAX, f32::MIN), |(left, right), it| {
            (left.min(it.frame.left), right.max(it.frame.right))
        });
        let is_till_roll = median(widths).is_some_and(|it| right - left < TILL_COLUMNS * it);
        let title = title(&cells, first_page().take(TITLE_CELLS), text_height);
        let is_purchase = title.is_some_and(|it| conventions.vocabulary().is_order_title(&it.text));
        let title_cell =
            title.and_then(|title| cells.iter().position(|it| std::ptr::eq(it, title)));
        let title = title.map(|it| it.meaning().without(group("generic"))).unwrap_or_default();
        let view = Self {
            conventions,
            cells,
            title,
            title_cell,
            is_purchase,
            named_type: None,
            is_till_roll,
            text_height,
        };
        Self { named_type: NamedType::of(&view), ..view }
    }

    /// Whether OCR read most of it.
    pub fn is_scanned(&self) -> bool {
        const SAMPLE: usize = 200;

        let first = &self.cells[..self.cells.len().min(SAMPLE)];
        2 * first.iter().filter(|it| it.is_scanned()).count() > first.len()
    }

    /// A short page that a program wrote has lines as short as a till's.
    pub fn is_scanned_till_roll(&self) -> bool {
        self.is_till_roll && self.cells.iter().any(TextCell::is_scanned)
    }

    /// Whether it was paid on the spot. A till may call its receipt an invoice.
    pub fn is_receipt(&self) -> bool {
        self.is_of_type("receipt") || self.is_scanned_till_roll()
    }

    pub fn is_of_type(&self, name: &str) -> bool {
        self.named_type.as_ref().is_some_and(|it| it.name == name)
    }

    pub fn vocabulary(&self) -> &'a Vocabulary {
        self.conventions.vocabulary()
    }

    pub fn meaning(&self, text: &str) -> Meaning {
        Meaning::of(text, self.vocabulary())
    }

    pub fn text(&self, piece: &CellSlice) -> &str {
        &self.cells[piece.cell].text[piece.range.clone()]
    }

    pub fn whole(&self, cell: usize) -> CellSlice {
        CellSlice { cell, range: 0..self.cells[cell].text.len() }
    }

    /// Where a piece lies, by its share of its cell's bytes.
    pub fn frame(&self, piece: &CellSlice) -> CellBox {
        let TextCell { frame, text, .. } = &self.cells[piece.cell];
        let at =
            |byte: usize| frame.left + (frame.right - frame.left) * byte as f32 / text.len() as f32;
        CellBox { left: at(piece.range.start), right: at(piece.range.end), ..*frame }
    }

    /// The cell above this one, if they are lines of one block.
    pub fn line_above(&self, cell: usize) -> Option<usize> {
        self.cells[cell].above.filter(|above| self.pitch(*above, cell) <= BLOCK_PITCH)
    }

    /// The cell below this one, if they are lines of one block.
    pub fn line_below(&self, cell: usize) -> Option<usize> {
        self.cells[cell].below.filter(|below| self.pitch(cell, *below) <= BLOCK_PITCH)
    }

    /// The value above this cell, if this is its caption.
    pub fn captioned(&self, cell: usize) -> Option<usize> {
        self.cells[cell].above.filter(|value| self.cells[*value].caption == Some(cell))
    }

    /// How far one cell lies above another, in heights of their text.
    pub fn pitch(&self, upper: usize, lower: usize) -> f32 {
        let (upper, lower) = (self.cells[upper].frame, self.cells[lower].frame);
        2.0 * (lower.middle - upper.middle) / (lower.height + upper.height)
    }

    /// The space between a cell and one to its right, in heights of its text.
    pub fn gap(&self, left: usize, right: usize) -> f32 {
        /// The columns of a table that has no boxes are as near as those of a printed one.
        const COLUMN_GAP: f32 = 3.0;

        let (left, right) = (&self.cells[left], &self.cells[right]);
        let column = |it: &TextCell| (it.frame.left / cells::COLUMN).floor();
        match column(right) - column(left) {
            apart if apart > 0.0 && left.words[0].1.bounds.is_none() => apart * COLUMN_GAP,
            _ => (right.frame.left - left.frame.right) / left.frame.height,
        }
    }

    /// The cells that one kind of step leads to from this one, the nearest first.
    pub fn walk<F>(&self, from: usize, step: F) -> impl Iterator<Item = usize>
    where
        F: Fn(&TextCell<'a>) -> Option<usize>,
    {
        std::iter::successors(step(&self.cells[from]), move |at| step(&self.cells[*at]))
    }

    pub fn words(&self, piece: &CellSlice) -> impl Iterator<Item = &'a Word> {
        let words = self.cells[piece.cell].words.iter();
        words.filter(|(range, _)| overlap(range, &piece.range)).map(|(_, word)| *word)
    }

    /// The place of some pieces, of which there must be one.
    pub fn place(&self, pieces: &[CellSlice]) -> Place {
        let TextCell { page, line, .. } = self.cells[pieces[0].cell];
        let boxes = pieces.iter().flat_map(|piece| self.words(piece)).filter_map(|it| it.bounds);
        Place { page_index: page, line, bounds: Bounds::around(boxes) }
    }
}

impl TextCell<'_> {
    pub fn vocabulary(&self) -> &Vocabulary {
        self.conventions.vocabulary()
    }

    pub fn meaning(&self) -> &Meaning {
        self.meaning.get_or_init(|| Meaning::of(&self.text, self.vocabulary()))
    }

    pub fn marks(&self) -> &[Mark] {
        self.marks.get_or_init(|| vocabulary::marks(&self.text, self.vocabulary()))
    }

    /// Its runs of letters and digits, each bare, with the signs that a name spells out.
    pub fn tokens(&self) -> &[(Range<usize>, String)] {
        let token = |found: regex::Match| match found.as_str() {
            "#" => (found.range(), "number".into()),
            "%" => (found.range(), "percent".into()),
            word => (found.range(), bare(word)),
        };
        let runs = || regex::regex!(r"[#%]|[\p{L}\p{M}\p{N}]+").find_iter(&self.text);
        self.tokens.get_or_init(|| runs().map(token).collect())
    }

    /// The bytes of the colons that end labels, unlike those of a time or a web address.
    pub fn colons(&self) -> impl Iterator<Item = usize> {
        let text = self.text.as_str();
        text.match_indices(':').map(|(at, _)| at).filter(|at| {
            let (before, after) = (&text[..*at], &text[at + 1..]);
            let is_time = before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric);
            !is_time && !after.starts_with("//")
        })
    }

    /// The bytes at which its labels end: at a colon, or where a leader starts.
    pub fn label_ends(&self) -> impl Iterator<Item = usize> {
        let leaders = regex::regex!(r"\p{L}(\.{4,}| ?(?:\. ){3,}| \.{3,}| ?_{3,}| ?-{3,})")
            .captures_iter(&self.text);
        let mut all =
            Vec::from_iter(leaders.filter_map(|it| Some(it.get(1)?.start())).chain(self.colons()));
        all.sort_unstable();
        all.into_iter()
    }

    /// Whether OCR read any of it.
    pub fn is_scanned(&self) -> bool {
        self.words.iter().any(|(_, word)| word.confidence < 1.0)
    }

    /// Whether it has an amount of money.
    pub fn has_money(&self) -> bool {
        let is_date =
            |at: usize| self.conventions.dates(&self.text).iter().any(|it| it.range.contains(&at));
        self.conventions
            .numbers(&self.text)
            .iter()
            .any(|it| it.is_money() && !is_date(it.range.start))
    }

    pub fn has_mark(&self, sort: NameSort) -> bool {
        self.marks().iter().any(|mark| mark.sort == sort)
    }

    /// Whether it reads as a label and nothing else.
    pub fn is_label(&self) -> bool {
        let is_plain = !self.text.contains(|c: char| c.is_numeric() || c == ':');
        self.text.ends_with([':', '#'])
            || (is_plain
                && (self.meaning().is_known()
                    || (self.words.len() < 3 && self.meaning().has_any(group("generic")))))
    }
}

/// The largest short cell that names a kind of document, or else one that stands out.
fn title<'c, 'a>(
    all: &[TextCell],
    cells: impl Iterator<Item = &'c TextCell<'a>>,
    text_height: f32,
) -> Option<&'c TextCell<'a>> {
    let prominence = |cell: &TextCell| {
        let meaning = cell.meaning();
        let is_label =
            cell.text.contains(':') || meaning.has_any(&["date", "customer", "supplier"]);
        let size = cell.frame.height / text_height;
        // As in `Invoice No. 17`, but not in `Order No. 17`, which an invoice may cite.
        let is_numbered = meaning.has("invoice") && cell.text.contains(char::is_numeric);
        let own = if is_numbered { meaning.without(&["number"]) } else { meaning.clone() };
        let is_titled = own.has_any(group("documents")) && !own.has_any(group("generic"));
        let has_value = cell.right.is_some_and(|at| all[at].text.contains(char::is_numeric));
        let is_short = meaning.0.len() <= TITLE_TERMS && !cell.has_mark(NameSort::Legal);
        (is_short && !is_label && (is_titled || size > 1.25))
            .then(|| size + f32::from(is_titled) - HAS_VALUE * f32::from(has_value))
    };
    let titles = cells.filter_map(|cell| Some((prominence(cell)?, cell)));
    let first = titles.reduce(|best, next| if next.0 > best.0 * 1.05 { next } else { best });
    first.map(|(_, cell)| cell)
}

pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
