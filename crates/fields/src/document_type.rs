//! The type of a whole document, such as an invoice or a quotation.

use medialens_codes::Payload;
use medialens_document::{
    Document, Page,
    printed::{Conventions, Settings},
};

use crate::{
    Answer, Certainty, Doubt, Field, Place,
    learning::{Key, key},
    view::{NamedType, View},
    vocabulary::bare,
};

/// The field that is given a document's type, if a schema has it.
pub const TYPE_FIELD: &str = "/document_type";

/// So many first pages of each file may show its type, and so many of them all.
const FIRST_PAGES: u32 = 3;
const MAX_PAGES: usize = 12;
/// So many words of running text with no amount are no bill, in any language.
const PROSE_WORDS: usize = 40;
/// Of each so many words of running text, at most one has a digit.
const WORDS_TO_A_FIGURE: usize = 10;

/// What a document is.
#[derive(Clone, Debug)]
pub struct DocumentType {
    /// A key of `[documents]` in the language files.
    pub name: String,
    /// How sure that is.
    pub certainty: Certainty,
    /// The words that say so, and their place.
    pub title: Option<(String, Place)>,
}

impl DocumentType {
    /// A cover or a letter may come first, so one of the `wanted` types counts on a later page too.
    pub fn of(document: &Document, settings: &Settings, wanted: &[String]) -> Option<Self> {
        let first = document.pages.first()?.number;
        let is_early = |page: &Page| page.number.saturating_sub(first) < FIRST_PAGES;
        let pages = document.pages.iter().enumerate().filter(|(_, page)| is_early(page));
        let (covers, pages): (Vec<_>, Vec<_>) = pages.take(MAX_PAGES).partition(|it| it.1.is_cover);
        let mut types = pages
            .into_iter()
            .chain(covers)
            .filter_map(|(at, page)| Some((Self::of_page(page, at, settings)?, page.is_cover)));
        let (first, _) = types.next()?;
        if wanted.contains(&first.name) {
            return Some(first);
        }
        let is_wanted = |it: &Self| wanted.contains(&it.name) && it.title.is_some();
        // A reminder may say which invoice it is about, and so may the mail that it came with.
        let is_surer = |it: &Self, is_cover: bool| {
            first.certainty < Certainty::Titled || (it.certainty == Certainty::Titled && !is_cover)
        };
        let later = types.find(|(it, is_cover)| is_wanted(it) && is_surer(it, *is_cover));
        Some(later.map_or(first, |(it, _)| it))
    }

    fn of_page(page: &Page, page_index: usize, settings: &Settings) -> Option<Self> {
        let coded = page.codes.iter().find_map(|it| Payload::read(&it.text)?.document_type);
        let document = Document::new(vec![page.clone()]);
        let conventions = Conventions::of(&document, settings);
        let view = View::new(&document, &conventions);
        let mut own = view.named_type.as_ref().map(|it| Self::new(it, &view));
        own.iter_mut().flat_map(|it| &mut it.title).for_each(|it| it.1.page_index = page_index);
        match (coded, own) {
            (Some(name), Some(own)) if own.name == name => {
                Some(Self { certainty: Certainty::Titled, ..own })
            }
            (Some(name), _) => {
                Some(Self { name: name.into(), certainty: Certainty::Titled, title: None })
            }
            (None, own) => own,
        }
    }

    fn new(NamedType { name, certainty, cell }: &NamedType, view: &View) -> Self {
        let title = cell.map(|at| (view.cells[at].text.clone(), view.place(&[view.whole(at)])));
        Self { name: name.clone(), certainty: *certainty, title }
    }

    /// Whether a document is running text with no amount of money, as a letter or a paper is.
    pub fn is_prose(document: &Document, settings: &Settings) -> bool {
        let words = || document.pages.iter().flat_map(Page::words);
        let figures = words().filter(|it| it.text.contains(char::is_numeric)).count();
        let conventions = Conventions::of(document, settings);
        let has_money = |line: String| conventions.numbers(&line).iter().any(|it| it.is_money());
        let mut lines = document.pages.iter().flat_map(Page::lines).map(|line| line.to_string());
        words().count() >= PROSE_WORDS.max(figures * WORDS_TO_A_FIGURE) && !lines.any(has_money)
    }

    /// The share of such findings that are taken to be right.
    pub fn confidence(&self) -> f64 {
        match self.certainty {
            Certainty::Titled => 0.98,
            Certainty::Implied => 0.9,
            Certainty::Unsure => 0.5,
        }
    }
}

/// That of all that shows a document's type.
pub(crate) fn title_key(view: &View) -> Key {
    let named = view.named_type.as_ref();
    let title =
        named.and_then(|it| it.cell).or(view.title_cell).map_or("", |at| &view.cells[at].text);
    let words = title.split_whitespace().filter(|it| !it.contains(char::is_numeric));
    key(&String::from_iter(words.chain(named.map(|it| &*it.name))))
}

/// Answers a field such as `document_type`, if one of its choices is what the title says.
pub(crate) fn fill(answers: &mut [Answer], fields: &[&Field], view: &View) {
    let Some(found) = view.named_type.as_ref().map(|it| DocumentType::new(it, view)) else {
        return;
    };
    for (answer, field) in answers.iter_mut().zip(fields).filter(|(it, _)| !it.has_value()) {
        let name = &field.wording.name;
        let is_named =
            |choice: &&serde_json::Value| choice.as_str().map(bare) == Some(bare(&found.name));
        let choice = field.shape.choices.iter().flatten().find(is_named);
        if let Some(choice) =
            choice.filter(|_| name.has("type") && name.without(&["type", "document"]).is_empty())
        {
            *answer = Answer {
                value: Some(choice.clone()),
                confidence: found.confidence() as f32,
                place: found.title.as_ref().map(|(_, place)| *place),
                is_derived: true,
                weakness: Some(Doubt::DocumentType { other: None }),
                ..Answer::default()
            };
        }
    }
}
