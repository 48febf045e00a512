//! What one page shows of its place in a document, whatever is asked for.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use medialens_document::{
    Document, Page,
    printed::{Conventions, Settings},
};
use regex::regex;

use super::Joint;
use crate::{
    Certainty,
    kinds::Kind,
    mentions::identifiers_among,
    target::Role,
    view::{TextCell, View},
    vocabulary::{NameSort, bare},
};

/// So many first cells are a page's head, and so many at either end its margins.
const HEAD: usize = 50;
const MARGIN: usize = 4;
/// So many first words show its layout, each within this share of the page from its place.
const LAYOUT_WORDS: usize = 60;
const DRIFT: f32 = 0.05;
/// With fewer words a page is a blank back, and with fewer than these a sheet between others.
const BLANK_WORDS: usize = 3;
const SPARSE_WORDS: usize = 30;
/// The fit from which a label names a document's own number.
const OWN_NUMBER: f32 = 0.7;
/// What the barcode of a separator sheet holds.
const SEPARATOR_CODE: &str = "patcht";

pub(super) struct PageFacts {
    pub joint: Joint,
    pub is_blank: bool,
    pub is_separator: bool,
    /// Whether it is headed `Exhibit A` or the like, and whether that is all that it says.
    pub is_annex: bool,
    pub is_sparse: bool,
    pub count: Option<PageCount>,
    /// The type that its title names.
    pub title: Option<String>,
    pub has_heading: bool,
    /// Its document's own, bare.
    pub number: Option<String>,
    pub has_date: bool,
    pub has_address: bool,
    pub has_total: bool,
    pub is_till_roll: bool,
    /// Whether it takes a sum or a sentence over from the page before.
    pub brings_sum: bool,
    pub starts_mid_sentence: bool,
    /// Whether it hands a sum on, or says that it is continued.
    pub carries_sum: bool,
    /// Its width to its height.
    pub aspect: Option<f32>,
    /// The hashes of its words that have digits.
    figures: HashSet<u64>,
    /// Those of its first words that have none, with their places.
    layout: Vec<(u64, [f32; 2])>,
}

/// `Page 2 of 3`.
#[derive(Clone, Copy)]
pub(super) struct PageCount {
    pub page: u32,
    pub of: Option<u32>,
    /// A lone number in a margin may be something else.
    pub is_labelled: bool,
}

impl PageFacts {
    pub fn of(page: &Page, joint: Joint, settings: &Settings) -> Self {
        let document = Document::new(vec![page.clone()]);
        let conventions = Conventions::of(&document, settings);
        let view = &View::new(&document, &conventions);
        let head = &view.cells[..view.cells.len().min(HEAD)];
        let foot = &view.cells[view.cells.len().saturating_sub(HEAD / 4)..];
        let words = page.words().filter(|it| it.text.contains(char::is_alphanumeric)).count();
        let is_sparse = words < SPARSE_WORDS;
        let title = view.named_type.as_ref().filter(|it| it.certainty == Certainty::Titled);
        let is_separator = page.codes.iter().any(|it| bare(&it.text) == SEPARATOR_CODE)
            || (is_sparse && view.is_of_type("separator_sheet"));
        let is_carried = |cell: &TextCell| {
            cell.words.len() < 8 && cell.meaning().has_any(&["carried", "forward"])
        };
        let is_total = |cell: &TextCell| {
            cell.words.len() < 8
                && cell.meaning().has_any(&["total", "due", "gross"])
                && !is_carried(cell)
                && (cell.has_money() || cell.right.is_some_and(|it| view.cells[it].has_money()))
        };
        let body = head.iter().find(|it| !it.is_furniture && it.words.len() > MARGIN);

        let (figures, fixed): (Vec<_>, Vec<_>) = view
            .cells
            .iter()
            .flat_map(|cell| &cell.words)
            .map(|(_, word)| *word)
            .partition(|it| it.text.contains(char::is_numeric));
        let placed = |word: &&medialens_document::Word| {
            (hash(&word.text), word.bounds.map_or([0.0; 2], |it| [it.mid_x(), it.mid_y()]))
        };
        Self {
            joint,
            is_blank: words < BLANK_WORDS,
            is_separator,
            is_annex: head.iter().take(MARGIN).any(is_annex),
            is_sparse,
            count: PageCount::of(view),
            title: title.map(|it| it.name.clone()),
            has_heading: view.title_cell.is_some_and(|at| at < 2 * MARGIN),
            number: own_number(view),
            has_date: head.iter().any(|it| !it.conventions.dates(&it.text).is_empty()),
            has_address: head.iter().any(|it| it.words.len() < 12 && it.has_mark(NameSort::Street)),
            has_total: view.cells.iter().any(is_total),
            is_till_roll: view.is_till_roll && head.iter().any(TextCell::is_scanned),
            brings_sum: head.iter().any(is_carried),
            starts_mid_sentence: body.is_some_and(|it| {
                it.line <= 2
                    && it.text.starts_with(char::is_lowercase)
                    && !it.words[0].1.text.contains(['.', '@'])
            }),
            carries_sum: foot.iter().any(is_carried),
            aspect: page.size.map(|[width, height]| width / height),
            figures: figures.iter().map(|it| hash(&it.text)).collect(),
            layout: fixed
                .iter()
                .filter(|it| it.text.len() > 2)
                .take(LAYOUT_WORDS)
                .map(placed)
                .collect(),
        }
    }

    /// Whether it prints this number, which is bare.
    pub fn prints(&self, number: &str) -> bool {
        self.figures.contains(&hash(number))
    }

    /// Whether most of its first words stand where they do on another page.
    pub fn has_layout_of(&self, other: &Self) -> bool {
        let is_there = |(word, [x, y]): &&(u64, [f32; 2])| {
            other.layout.iter().any(|(own, at)| own == word && (at[0] - x).hypot(at[1] - y) < DRIFT)
        };
        2 * self.layout.iter().filter(is_there).count()
            > self.layout.len().max(other.layout.len()).max(2 * MARGIN)
    }

    /// Whether it also has the same figures.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.figures.len() > MARGIN && self.figures == other.figures && self.has_layout_of(other)
    }
}

impl PageCount {
    fn of(view: &View) -> Option<Self> {
        let cells = &view.cells;
        let margins = cells.iter().rev().take(MARGIN).chain(cells.iter().take(MARGIN));
        let is_alone =
            |it: &&TextCell| it.is_furniture || (it.left.is_none() && it.right.is_none());
        let lone = || margins.filter(is_alone).find_map(|it| Self::read(&it.text, true));
        cells.iter().find_map(|it| Self::labelled(it, view)).or_else(lone)
    }

    fn labelled(cell: &TextCell, view: &View) -> Option<Self> {
        if cell.words.len() > 20 || !cell.meaning().has("page") {
            return None;
        }
        let terms = cell.vocabulary().terms(&cell.text);
        let (word, _) = terms.iter().find(|(_, term)| term.is_among(&["page"]))?;
        let (before, after) = (&cell.text[..word.start], &cell.text[word.end..]);
        let beside = || {
            [cell.right, cell.below]
                .into_iter()
                .flatten()
                .find_map(|at| Self::read(&view.cells[at].text, true))
        };
        let count = Self::read(after, false)
            .or_else(|| Self::read(before, true))
            .or_else(|| beside().filter(|_| cell.is_label()))?;
        // As in `continued on page 2`.
        let is_pointer = count.of.is_none() && before.trim_end().ends_with(char::is_lowercase);
        (!is_pointer).then_some(Self { is_labelled: true, ..count })
    }

    /// At the start of a text, or as all of it.
    fn read(text: &str, is_whole: bool) -> Option<Self> {
        let pattern = regex!(
            r"^[^\pL\pN]*(?i:no\.? ?)?([0-9]{1,3})(?:(?: ?[/(] ?| ?\pL{1,6}\.? ?)([0-9]{1,3}))?\b"
        );
        let found = pattern.captures(text)?;
        let rest = &text[found.get_match().end()..];
        let number = |at: usize| found.get(at)?.as_str().parse::<u32>().ok();
        let (page, of) = (number(1)?, number(2));
        let is_sound = page > 0 && of.is_none_or(|of| page <= of);
        (is_sound && !(is_whole && rest.contains(char::is_alphanumeric))).then_some(Self {
            page,
            of,
            is_labelled: of.is_some(),
        })
    }
}

/// `Exhibit 10.1` is how a filing numbers a whole contract, and `Exhibit A` a part of one.
fn is_annex(cell: &TextCell) -> bool {
    let named = cell.vocabulary().document_types(&cell.text);
    let designator = regex!(r#"^[ "“]*(?:(?:[A-Z]|[IVX]{1,4}|[0-9])(?:[ "”:–-]|\.? *$)|$)"#);
    named.first().is_some_and(|(range, name)| {
        *name == "annex" && range.start == 0 && designator.is_match(&cell.text[range.end..])
    })
}

fn own_number(view: &View) -> Option<String> {
    let may_label = |cell: &TextCell| {
        cell.meaning().has_any(Kind::Identifier.concepts())
            || cell.meaning().has_any(&["invoice", "receipt", "credit"])
    };
    if !view.cells.iter().take(HEAD).any(may_label) {
        return None;
    }
    let mentions = identifiers_among(view, HEAD).into_iter().filter(|it| it.is_usual());
    let fitted = mentions.map(|it| (Role::Number.fit(&it.labels, view), it));
    let (fit, best) = fitted.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (fit >= OWN_NUMBER).then(|| bare(&best.text))
}

fn hash(word: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bare(word))
}
