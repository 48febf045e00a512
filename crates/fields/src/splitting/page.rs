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
    prose::Prose,
    target::Role,
    view::{NamedType, TextCell, View},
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
/// The share of the page that the text of a last page seldom fills.
const SHORT: f32 = 0.7;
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
    pub is_title_page: bool,
    /// Whether it starts what only goes with a document, as its terms do.
    pub is_enclosed: bool,
    /// A printout or a batch may count its pages too.
    pub counts: Vec<PageCount>,
    /// The type that its title names.
    pub title: Option<String>,
    /// Whether its first lines have a title, or anything else that stands out.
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
    /// Whether its text stops well above its foot.
    pub ends_short: bool,
    /// Its width to its height.
    pub aspect: Option<f32>,
    /// The hashes of its words that have digits.
    figures: HashSet<u64>,
    /// Those of the words that stand before a legal form, such as `Ltd`.
    firms: HashSet<u64>,
    /// Those of the first words of each party that it introduces, and of all that may name one.
    parties: Vec<Vec<u64>>,
    names: HashSet<u64>,
    /// Those of the mail addresses in its head.
    contacts: HashSet<u64>,
    /// Those of its first words that have no digits, with their places.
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

        let last =
            view.cells.iter().rfind(|it| !it.is_furniture && it.text.contains(char::is_alphabetic));
        let end = last.and_then(|it| it.words[0].1.bounds);

        let (figures, fixed): (Vec<_>, Vec<_>) = view
            .cells
            .iter()
            .flat_map(|cell| &cell.words)
            .map(|(_, word)| *word)
            .partition(|it| it.text.contains(char::is_numeric));
        let placed = |word: &&medialens_document::Word| {
            (hash(&word.text), word.bounds.map_or([0.0; 2], |it| [it.mid_x(), it.mid_y()]))
        };
        let firms = HashSet::from_iter(head.iter().flat_map(firms));
        let names = page.words().filter(|it| !it.text.starts_with(char::is_lowercase));
        let contacts = head.iter().flat_map(|cell| &cell.words);
        let contacts = contacts.map(|(_, word)| &word.text).filter(|it| it.contains('@'));
        Self {
            joint,
            is_blank: words < BLANK_WORDS,
            is_separator,
            is_annex: view.is_of_type("annex"),
            is_title_page: words < SPARSE_WORDS / 3,
            is_enclosed: title.is_some_and(NamedType::is_enclosed),
            counts: PageCount::all(view),
            title: title.map(|it| it.name.clone()),
            has_heading: view
                .title_cell
                .into_iter()
                .chain(title.and_then(|it| it.cell))
                .any(|at| at < 2 * MARGIN),
            number: own_number(view),
            has_date: head.iter().any(|it| !it.conventions.dates(&it.text).is_empty()),
            has_address: head.iter().any(|it| {
                it.words.len() < 12 && (it.has_mark(NameSort::Street) || it.text.contains('@'))
            }),
            has_total: view.cells.iter().any(is_total),
            is_till_roll: view.is_scanned_till_roll(),
            brings_sum: head.iter().any(is_carried),
            starts_mid_sentence: body.is_some_and(|it| {
                it.line <= 2
                    && it.words.len() > 2 * MARGIN
                    && it.text.starts_with(char::is_lowercase)
                    && !it.words[0].1.text.contains(['.', '@'])
            }),
            carries_sum: foot.iter().any(is_carried),
            ends_short: end.is_some_and(|it| it.bottom < SHORT),
            aspect: page.size.map(|[width, height]| width / height),
            parties: if firms.is_empty() { Vec::new() } else { parties(view) },
            names: names.map(|it| hash(&it.text)).collect(),
            contacts: contacts.map(|it| hash(it)).collect(),
            firms,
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

    pub fn has_parties_of(&self, other: &Self) -> bool {
        self.firms.intersection(&other.firms).count() > 1
    }

    /// Whether it starts an agreement between parties that another does not name.
    pub fn has_other_parties_than(&self, other: &Self) -> bool {
        let is_named = |party: &Vec<u64>| party.iter().all(|it| other.names.contains(it));
        !self.parties.is_empty() && !self.parties.iter().any(is_named)
    }

    /// Whether each is headed by a mail address that the other lacks, as two CVs are.
    pub fn has_other_contacts_than(&self, other: &Self) -> bool {
        // A bill gives one address for orders and another for payments.
        let is_personal = |it: &Self| {
            !it.contacts.is_empty()
                && it.number.is_none()
                && it.title.as_ref().is_none_or(|it| it == "curriculum_vitae")
        };
        is_personal(self) && is_personal(other) && self.contacts.is_disjoint(&other.contacts)
    }

    pub fn has_other_firms_than(&self, other: &Self) -> bool {
        !self.firms.is_subset(&other.firms)
    }

    /// Whether it has the layout and the figures of another.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.figures.len() > MARGIN && self.figures == other.figures && self.has_layout_of(other)
    }
}

impl PageCount {
    fn all(view: &View) -> Vec<Self> {
        let cells = &view.cells;
        let margins = cells.iter().rev().take(MARGIN).chain(cells.iter().take(MARGIN));
        let is_alone = |it: &TextCell| it.is_furniture || (it.left.is_none() && it.right.is_none());
        let lone = margins.filter_map(|it| {
            Self::read(&it.text, true).filter(|count| count.of.is_some() || is_alone(it))
        });
        cells.iter().filter_map(|it| Self::labelled(it, view)).chain(lone).take(MARGIN).collect()
    }

    /// Whether it is that of the page after one with any of these.
    pub fn follows(self, before: &[Self]) -> bool {
        before.iter().any(|it| it.page + 1 == self.page && it.of == self.of)
            || (before.is_empty() && self.page == 2)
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

fn firms(cell: &TextCell) -> impl Iterator<Item = u64> {
    let forms = cell.marks().iter().filter(|it| it.sort == NameSort::Legal);
    let names = forms.filter_map(|it| cell.text[..it.range.start].split_whitespace().next_back());
    names
        .filter(|it| {
            !it.starts_with(char::is_lowercase)
                && it.len() > 1
                && !cell
                    .vocabulary()
                    .has(|it| &it.prose.articles, it.trim_matches(|it: char| !it.is_alphanumeric()))
        })
        .map(hash)
}

/// The first words of each name in the likes of `This agreement is between A and B`.
fn parties(view: &View) -> Vec<Vec<u64>> {
    let stated = Prose::of(view).map(|it| it.parties()).filter(|(_, is_stated)| *is_stated);
    let names = stated.iter().flat_map(|(all, _)| all);
    let is_article = |word: &str| view.vocabulary().has(|it| &it.prose.articles, word);
    let words =
        |name: &str| name.split(' ').filter(|it| !is_article(it)).take(2).map(hash).collect();
    names.map(|(name, _)| words(name)).collect()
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
