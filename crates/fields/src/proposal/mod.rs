//! Proposes the fields of a schema from samples of one kind of document.
//!
//! Each label that the samples print is asked for as a field. Those that get a value stay, and the
//! values tell their types.
//!
//! ```text
//! form fields, tick boxes ─┬─▶ Slot ─ Extraction ─ types ─┬─▶ ProposedField
//! printed labels ──────────┘          tables ─────────────┘
//! ```

mod labels;
mod tables;
mod types;

use std::collections::{HashMap, HashSet};

use medialens_document::{
    Document, Page,
    printed::{Conventions, Settings},
};
use serde_json::{Map, Value, json};

pub(crate) use self::labels::name_of;
pub use self::types::{ProposedField, ValueType};
use crate::{Answer, Chooser, Form, Place, forms, view::View, vocabulary::bare};

/// More fields are no help to a person who must edit them.
const MAX_FIELDS: usize = 100;
/// A page with so many fields is a form, and the rest of its print is instructions.
const FORM_FIELDS: usize = 5;
/// A form with so many labels that have no value, or with so many fields, is seldom filled in whole.
const BLANKS: usize = 2;
const LONG_FORM: usize = 13;
/// The least confidence of a value that shows a label to be one, and of one that can be counted on.
const LIKELY: f32 = 0.3;
const SURE: f32 = 0.6;
/// An unchanging value of more words is a sentence of the form's own.
const VALUE_WORDS: usize = 8;

/// What a list is called whose table has no caption of its own.
const UNNAMED: &str = "items";
/// The bands into which a page is cut to order its labels.
const ROWS: f32 = 80.0;

/// A place in a sample that asks for a value.
pub(crate) struct Slot {
    pub name: String,
    pub place: Place,
    pub sign: Sign,
}

/// What shows a [`Slot`].
#[derive(Clone, PartialEq)]
pub(crate) enum Sign {
    /// A field of a PDF form.
    Typed,
    /// Tick boxes, with the type that they give.
    Ticks(ValueType),
    /// A colon or a leader.
    Marked,
    /// Only that a value stands beside it or under it.
    Unmarked,
}

struct Sample<'a> {
    document: &'a Document,
    view: View<'a>,
    /// The letters of each of its cells.
    texts: HashSet<String>,
}

impl Chooser<'_> {
    /// The labelled values and the tables of some samples. `None` once the work is cancelled.
    pub fn propose(
        self,
        documents: &[Document],
        settings: &Settings,
    ) -> Option<Vec<ProposedField>> {
        let conventions = Vec::from_iter(documents.iter().map(|it| Conventions::of(it, settings)));
        let samples = Vec::from_iter(documents.iter().zip(&conventions).map(Sample::new));
        let unchanging = unchanging(&samples);
        let slots = Vec::from_iter(samples.iter().map(|it| it.slots(unchanging.as_ref())));
        let lists = Vec::from_iter(samples.iter().map(|it| tables::lists(it.document, &it.view)));
        let lists = tables::common(&lists);
        // On another page, a table's heads may stand where it is not found.
        let heads = HashSet::<_>::from_iter(lists.iter().flat_map(tables::heads));
        let is_head = |it: &Slot| it.sign == Sign::Unmarked && heads.contains(&key(&it.name));
        let mut seen = HashSet::new();
        let common = slots.iter().flatten().filter(|it| !is_head(it) && seen.insert(key(&it.name)));
        let common = Vec::from_iter(common.take(MAX_FIELDS));

        let asked = Map::from_iter(common.iter().map(|it| (it.name.clone(), it.schema())));
        let answer = |sample: &Sample| sample.answers(&asked, self);
        let answers = samples.iter().map(answer).collect::<Option<Vec<_>>>()?;
        let (mut fields, mut blanks) = (Vec::<ProposedField>::new(), 0);
        for (at, slot) in common.iter().enumerate() {
            let own = key(&slot.name);
            // Where its label is not printed, an answer is a guess.
            let answer = |sample: usize| {
                let is_printed = samples[sample].texts.contains(&own)
                    || slots[sample].iter().any(|it| key(&it.name) == own);
                Some(&answers[sample][at])
                    .filter(|it| is_printed && it.has_value() && it.confidence > LIKELY)
            };
            let answers = Vec::from_iter((0..samples.len()).map(answer));
            blanks +=
                usize::from(slot.sign != Sign::Unmarked && answers.iter().all(Option::is_none));
            fields.extend(slot.field(&answers, &samples));
        }
        for mut list in lists {
            let numbered = (2..).map(|number| format!("{UNNAMED} {number}"));
            let mut names = [list.name.clone(), UNNAMED.into()].into_iter().chain(numbered);
            list.name = names.find(|name| fields.iter().all(|it| key(&it.name) != key(name)))?;
            let asked = Map::from_iter([(list.name.clone(), list.value_type.schema())]);
            let answer = |sample: &Sample| sample.answers(&asked, self);
            let answers = samples.iter().map(answer).collect::<Option<Vec<_>>>()?;
            fields.extend(answers.iter().flatten().any(Answer::has_value).then_some(list));
        }

        // A required field that the next document lacks would fail all of that document.
        if blanks >= BLANKS || fields.len() >= LONG_FORM || samples.iter().any(Sample::is_scan) {
            fields.iter_mut().for_each(ProposedField::make_optional);
        }
        Some(fields)
    }
}

impl<'a> Sample<'a> {
    fn new((document, conventions): (&'a Document, &'a Conventions)) -> Self {
        let view = View::new(document, conventions);
        Self { document, texts: view.cells.iter().map(|it| key(&it.text)).collect(), view }
    }

    /// From the top.
    fn slots(&self, unchanging: Option<&HashSet<String>>) -> Vec<Slot> {
        let mut slots = forms::slots(self.document, &self.view);
        let is_form = |page: &Page| page.fields.len() >= FORM_FIELDS;
        // A page that never changes holds terms or instructions, as the rest of a form does.
        let mut has_values = Vec::from_iter(self.document.pages.iter().map(|_| false));
        for cell in &self.view.cells {
            has_values[cell.page] |= match unchanging {
                Some(usual) => !cell.is_furniture && !usual.contains(&key(&cell.text)),
                None => !self.document.pages.iter().any(is_form),
            };
        }
        let is_wanted = |at: usize| has_values[at] && !is_form(&self.document.pages[at]);
        let printed = labels::slots(self.document, &self.view, unchanging);
        slots.extend(printed.into_iter().filter(|it| is_wanted(it.place.page_index)));
        // Those of one line differ a little in height.
        let row = |it: &Place| it.bounds.map_or(it.line, |at| (at.mid_y() * ROWS) as u32);
        slots.sort_by_key(|it| (it.place.page_index, row(&it.place)));
        slots
    }

    fn answers(&self, properties: &Map<String, Value>, chooser: Chooser) -> Option<Vec<Answer>> {
        match Form::of(&json!({"properties": properties}), self.view.conventions) {
            Some(form) => chooser.answer_in(&form, self.document, &self.view),
            None => Some(Vec::new()),
        }
    }

    /// OCR may miss any label.
    fn is_scan(&self) -> bool {
        self.view.is_scanned() || self.document.pages.iter().any(|it| it.has_ocr_layer)
    }
}

impl Slot {
    fn schema(&self) -> Value {
        match &self.sign {
            Sign::Ticks(value_type) => value_type.schema(),
            _ => ValueType::Text.schema(),
        }
    }

    /// The field that its answer in each sample shows, if it is one.
    fn field(&self, answers: &[Option<&Answer>], samples: &[Sample]) -> Option<ProposedField> {
        let text = |answer: &Option<&Answer>| Some((*answer)?.value.as_ref()?.as_str()?.to_owned());
        let texts = Vec::from_iter(answers.iter().flat_map(text));
        let is_sentence = |it: &String| it.split(' ').count() > VALUE_WORDS && *it == texts[0];
        let type_in = |(answer, sample): (&Option<&Answer>, &Sample)| match &self.sign {
            Sign::Ticks(value_type) => Some(value_type.clone()),
            _ => Some(ValueType::of_value(&self.name, &text(answer)?, &sample.view)),
        };
        let mut types = Vec::from_iter(answers.iter().zip(samples).map(type_in));
        match self.sign {
            Sign::Marked | Sign::Unmarked if texts.iter().all(is_sentence) => return None,
            Sign::Typed if texts.is_empty() => {
                types.push(Some(ValueType::of_name(&self.name, &samples[0].view)))
            }
            _ => {}
        }
        let mut field = ProposedField::of(&self.name, types)?;
        field.is_optional |= !answers.iter().all(|it| it.is_some_and(|it| it.confidence > SURE));
        Some(field)
    }
}

/// The letters of the cells that most samples print, if there are several that differ.
fn unchanging(samples: &[Sample]) -> Option<HashSet<String>> {
    let mut counts = HashMap::<_, usize>::new();
    for text in samples.iter().flat_map(|it| &it.texts) {
        *counts.entry(text).or_default() += 1;
    }
    let usual = counts.iter().filter(|(_, count)| 2 * **count > samples.len());
    let usual = HashSet::from_iter(usual.map(|(text, _)| String::clone(text)));
    (usual.len() < counts.len()).then_some(usual)
}

/// What a label has in common with its other spellings. `Contract #` is not `Contract $`.
fn key(label: &str) -> String {
    bare(label) + &String::from_iter(label.matches(['#', '%', '$', '€', '£']))
}
