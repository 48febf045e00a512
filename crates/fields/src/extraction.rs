//! The answers to a whole schema, for `local`, for a second opinion on a model, and for fitting.

use std::borrow::Cow;

use medialens_document::{
    Document,
    printed::{Conventions, Settings},
};
use serde_json::Value;

use crate::{
    Answer, Chooser, Doubt, Field, Form, Precedent, candidate::are_same, kinds::Kind,
    scoring::Group,
};

/// A schema's fields, each with what the layout says.
pub struct Extraction {
    /// The schema.
    pub form: Form,
    /// One for each of its fields.
    pub answers: Vec<Answer>,
    conventions: Conventions,
}

impl Extraction {
    /// `None` unless the schema is a [`Form`].
    pub fn of(
        document: &Document,
        schema: &Value,
        settings: &Settings,
        chooser: Chooser,
    ) -> Option<Self> {
        let settings = &Precedent::settings(chooser.precedents, settings);
        let conventions = Conventions::of(document, settings);
        let form = Form::of(schema, &conventions)?;
        let answers = match cover_and_rest(document) {
            None => chooser.answer(&form, document, &conventions),
            // A mail need not be written as its attachment is.
            Some([cover, rest]) => {
                let answer = |chooser: Chooser, it| {
                    chooser.answer(&form, &it, &Conventions::of(&it, settings))
                };
                merged([
                    answer(Chooser { precedents: &[], ..chooser }, cover),
                    answer(chooser, rest),
                ])
            }
        };
        Some(Self { form, answers, conventions })
    }

    /// As the schema has it, but for the values that it demands and that were not found.
    pub fn data(&self) -> Value {
        self.form.assemble(&mut self.answers.iter().map(|answer| answer.value.clone()))
    }

    /// Each field's answer, and each cell of a list, by its JSON pointer.
    pub fn entries(&self) -> impl Iterator<Item = (String, Cow<'_, Answer>)> {
        self.form.fields().into_iter().zip(&self.answers).flat_map(|(field, answer)| {
            let cells = answer
                .cells()
                .map(|(at, cell)| (format!("{}{at}", field.pointer), Cow::Owned(cell)));
            [(field.pointer.clone(), Cow::Borrowed(answer))].into_iter().chain(cells)
        })
    }

    /// Whether a letterhead that was not read might change an answer: a party's name or address is
    /// unsure, or something is missing that few documents lack.
    pub fn may_need_logos(&self) -> bool {
        const SURE: f32 = 0.9;

        let is_open = |(field, answer): (&&Field, &Answer)| match answer.group {
            Group::Issuer | Group::Merchant | Group::Detail => {
                answer.confidence < SURE || !answer.has_value()
            }
            Group::Total | Group::Issued | Group::Number | Group::Name => !answer.has_value(),
            _ => field.kind == Kind::Text && !answer.has_value(),
        };
        self.form.fields().iter().zip(&self.answers).any(is_open)
    }

    /// The value that some words spell for a field, if its schema allows it.
    pub fn read(&self, field: &Field, words: &str) -> Option<Value> {
        field.shape.read(words, field.kind, &self.conventions)
    }

    /// Whether two values say the same, though one may be spelled otherwise or be cut short.
    pub fn agree(&self, a: &Value, b: &Value) -> bool {
        let is_date =
            |it: &Value| it.as_str().is_some_and(|it| !self.conventions.dates(it).is_empty());
        let currency = |it: &Value| Some(self.conventions.currency(it.as_str()?)?.readings.best());
        let is_worded = |it: &Value| it.as_str().is_some_and(|it| !it.ends_with(char::is_numeric));
        let kind = match () {
            _ if is_date(a) && is_date(b) => Kind::Date,
            _ if is_worded(a) || is_worded(b) => Kind::Name,
            _ => Kind::Identifier,
        };
        are_same(a, b, kind, &self.conventions)
            || (currency(a).is_some() && currency(a) == currency(b))
    }
}

/// What lessons are about: a mail's attachments if it has any.
pub(crate) fn main_part(whole: &Document) -> Cow<'_, Document> {
    cover_and_rest(whole).map_or(Cow::Borrowed(whole), |[_, rest]| Cow::Owned(rest))
}

/// A mail and its attachments, if both have words. Each keeps the other's pages, without their words.
fn cover_and_rest(whole: &Document) -> Option<[Document; 2]> {
    let has_words = |is_cover| {
        whole.pages.iter().any(|it| it.is_cover == is_cover && it.words().next().is_some())
    };
    let part = |is_cover| {
        let mut part = whole.clone();
        let others = part.pages.iter_mut().filter(|page| page.is_cover != is_cover);
        others.for_each(|page| page.blocks.clear());
        part
    };
    (has_words(true) && has_words(false)).then(|| [true, false].map(part))
}

/// A mail's sender and date are not those of the invoice that it carries, so the two are never
/// weighed value by value. The one that answers more leads, and the other fills its gaps.
fn merged([cover, rest]: [Vec<Answer>; 2]) -> Vec<Answer> {
    const LIKELY: f32 = 0.7;

    let is_likely = |it: &Answer| it.has_value() && it.confidence > LIKELY;
    let count = |answers: &[Answer]| answers.iter().filter(|it| is_likely(it)).count();
    let [lead, other] = if count(&cover) > count(&rest) { [cover, rest] } else { [rest, cover] };
    let fill = |(own, other): (Answer, Answer)| match !own.has_value() && is_likely(&other) {
        true => other.doubted(Doubt::Elsewhere),
        false => own,
    };
    lead.into_iter().zip(other).map(fill).collect()
}
