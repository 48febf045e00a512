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
    tables::LogicalTable,
};
use serde_json::{Map, Value, json};

pub(crate) use self::labels::name_of;
pub use self::types::{ProposedField, ValueType};
use crate::{Answer, Chooser, Form, Place, forms, view::View, vocabulary::bare};

/// More than a long form has.
const MAX_FIELDS: usize = 500;
const MAX_LISTS: usize = 20;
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
    /// Those of its tables that are lists.
    tables: Vec<LogicalTable>,
    /// The [`key`] of each of its cells, and of its slots once they are found.
    texts: HashSet<String>,
}

/// What some samples show.
#[derive(Default)]
pub struct Draft {
    /// Their labelled values, and then their tables.
    pub fields: Vec<ProposedField>,
    /// Whether they have more labels or tables than are proposed.
    pub is_cut_short: bool,
}

impl Chooser<'_> {
    /// `None` once the work is cancelled.
    pub fn propose(self, documents: &[Document], settings: &Settings) -> Option<Draft> {
        let conventions = Vec::from_iter(documents.iter().map(|it| Conventions::of(it, settings)));
        let mut samples = Vec::from_iter(documents.iter().zip(&conventions).map(Sample::new));
        let unchanging = unchanging(&samples);
        let slots = Vec::from_iter(samples.iter().map(|it| it.slots(unchanging.as_ref())));
        for (sample, own) in samples.iter_mut().zip(&slots) {
            sample.texts.extend(own.iter().map(|it| key(&it.name)));
        }
        let lists = Vec::from_iter(samples.iter().map(|it| tables::lists(&it.tables, &it.view)));
        let mut lists = tables::common(&lists, MAX_LISTS + 1);

        // On another page, a table's heads may stand where it is not found.
        let heads = HashSet::<_>::from_iter(lists.iter().flat_map(tables::heads));
        let is_head = |it: &Slot| it.sign == Sign::Unmarked && heads.contains(&key(&it.name));
        let mut seen = HashSet::new();
        let slots = slots.iter().flatten().filter(|it| !is_head(it) && seen.insert(key(&it.name)));
        let mut slots = Vec::from_iter(slots);
        let is_cut_short = slots.len() > MAX_FIELDS || lists.len() > MAX_LISTS;
        slots.truncate(MAX_FIELDS);
        lists.truncate(MAX_LISTS);

        let (mut fields, blanks) = self.single_fields(&slots, &samples)?;
        for list in lists {
            self.add_list(&mut fields, list, &samples)?;
        }
        // A required field that the next document lacks would fail all of that document.
        if blanks >= BLANKS || fields.len() >= LONG_FORM || samples.iter().any(Sample::is_scan) {
            fields.iter_mut().for_each(ProposedField::make_optional);
        }
        Some(Draft { fields, is_cut_short })
    }

    /// The slots that prove to be fields, and how many plain labels have a value in no sample.
    fn single_fields(
        self,
        slots: &[&Slot],
        samples: &[Sample],
    ) -> Option<(Vec<ProposedField>, usize)> {
        let answers = self.ask(slots.iter().map(|it| (it.name.clone(), it.schema())), samples)?;
        let (mut fields, mut blanks) = (Vec::new(), 0);
        for (at, slot) in slots.iter().enumerate() {
            let answers = answers.iter().zip(samples).map(|(all, sample)| {
                // Where its label is not printed, an answer is a guess.
                let is_printed = sample.texts.contains(&key(&slot.name));
                Some(&all[at]).filter(|it| is_printed && it.has_value() && it.confidence > LIKELY)
            });
            let answers = Vec::from_iter(answers);
            blanks +=
                usize::from(slot.sign != Sign::Unmarked && answers.iter().all(Option::is_none));
            fields.extend(slot.field(&answers, samples));
        }
        Some((fields, blanks))
    }

    /// Adds it under a name that is free, if a sample then gives it rows.
    fn add_list(
        self,
        fields: &mut Vec<ProposedField>,
        list: ProposedField,
        samples: &[Sample],
    ) -> Option<()> {
        let numbered = (2..).map(|number| format!("{UNNAMED} {number}"));
        let mut names = [list.name.clone(), UNNAMED.into()].into_iter().chain(numbered);
        let name = names.find(|name| fields.iter().all(|it| key(&it.name) != key(name)))?;
        let answers = self.ask([(name.clone(), list.value_type.schema())], samples)?;
        let has_rows = answers.iter().flatten().any(Answer::has_value);
        fields.extend(has_rows.then_some(ProposedField { name, ..list }));
        Some(())
    }

    /// Each sample's answers for these properties.
    fn ask(
        self,
        properties: impl IntoIterator<Item = (String, Value)>,
        samples: &[Sample],
    ) -> Option<Vec<Vec<Answer>>> {
        let schema = json!({"properties": Map::from_iter(properties)});
        let answers = |it: &Sample| match Form::of(&schema, it.view.conventions) {
            Some(form) => self.answer_in(&form, it.document, &it.view),
            None => Some(Vec::new()),
        };
        samples.iter().map(answers).collect()
    }
}

impl<'a> Sample<'a> {
    fn new((document, conventions): (&'a Document, &'a Conventions)) -> Self {
        let view = View::new(document, conventions);
        let mut tables = document.tables(conventions);
        tables.retain(|it| tables::is_list(it, &view));
        Self { document, tables, texts: view.cells.iter().map(|it| key(&it.text)).collect(), view }
    }

    /// From the top.
    fn slots(&self, unchanging: Option<&HashSet<String>>) -> Vec<Slot> {
        let mut slots = forms::slots(self.document, &self.view);
        let is_form = |page: &Page| page.fields.len() >= FORM_FIELDS;
        // A later page that never changes holds terms or instructions, as the rest of a form does.
        let mut has_values = vec![false; self.document.pages.len()];
        let has_form = self.document.pages.iter().any(is_form);
        for cell in &self.view.cells {
            has_values[cell.page] |= match unchanging {
                Some(usual) => !cell.is_furniture && !usual.contains(&key(&cell.text)),
                None => !has_form,
            };
        }
        let is_wanted =
            |at: usize| (at == 0 || has_values[at]) && !is_form(&self.document.pages[at]);
        let printed = labels::slots(&self.tables, &self.view, unchanging);
        slots.extend(printed.into_iter().filter(|it| is_wanted(it.place.page_index)));
        // Those of one line differ a little in height.
        let row = |it: &Place| it.bounds.map_or(it.line, |at| (at.mid_y() * ROWS) as u32);
        slots.sort_by_key(|it| (it.place.page_index, row(&it.place)));
        slots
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
