//! The values that some pages give for a schema, by which documents are told apart.

use medialens_document::{Document, Page, printed::Conventions};
use medialens_language::script::are_alike;
use serde_json::Value;

use super::Splitter;
use crate::{
    Answer, Certainty, Chooser, Field, Form,
    kinds::Kind,
    scoring::Signal,
    target::Role,
    view::{NamedType, TextCell, View},
    vocabulary::bare,
};

/// So many pages at either end of a stretch are read.
const ENDS: usize = 4;
/// The least share among a field's candidates of a value that counts.
const LIKELY: f32 = 0.5;
/// A longer value may be a form's own text, which all that are filled in share.
const FIGURE_BYTES: usize = 24;

#[derive(Clone)]
pub(super) struct Profile {
    /// One for each field.
    values: Vec<Option<Found>>,
    named_type: Option<NamedType>,
    words: usize,
    /// The first that it prints, as it does.
    date: Option<String>,
    has_time: bool,
    has_money: bool,
    is_till_roll: bool,
}

#[derive(Clone)]
struct Found {
    /// Bare, if it is text.
    text: String,
    kind: Kind,
    role: Option<Role>,
    /// Whether more than its place speaks for it.
    is_labelled: bool,
}

/// Whether a field's value may tell one document from another.
pub(super) fn is_telling(field: &Field) -> bool {
    field.is_printed() && field.kind != Kind::Currency
}

impl Profile {
    pub fn of(pages: &[&Page], splitter: &Splitter) -> Self {
        let ends =
            pages.iter().enumerate().filter(|(at, _)| *at < ENDS || at + ENDS >= pages.len());
        let document = Document::new(ends.map(|(_, page)| (*page).clone()).collect());
        let conventions = Conventions::of(&document, splitter.settings);
        let view = View::new(&document, &conventions);
        let values = Form::of(splitter.schema, &conventions).map(Form::without_lists).map(|form| {
            let answers = Chooser::default().answer_in(&form, &document, &view).unwrap_or_default();
            form.fields().into_iter().zip(&answers).map(Found::of).collect()
        });
        let has_money = view.cells.iter().any(TextCell::has_money);
        Self {
            values: values.unwrap_or_default(),
            words: view.cells.iter().map(|it| it.words.len()).sum(),
            date: view.cells.iter().find_map(|it| {
                Some(it.text[it.conventions.dates(&it.text).first()?.range.clone()].into())
            }),
            has_time: view.cells.iter().any(|it| !it.conventions.times(&it.text).is_empty()),
            is_till_roll: view.is_scanned_till_roll(),
            named_type: view.named_type,
            has_money,
        }
    }

    /// With the values of the pages that follow.
    pub fn append(&mut self, next: Self) {
        for (own, next) in self.values.iter_mut().zip(next.values) {
            *own = own.take().filter(|it| it.is_labelled || next.is_none()).or(next);
        }
        self.has_money |= next.has_money;
    }

    /// How many of its values have labels.
    pub fn fullness(&self) -> usize {
        self.labelled().count()
    }

    pub fn is_enclosed(&self) -> bool {
        self.named_type.as_ref().is_some_and(NamedType::is_enclosed)
    }

    /// `fullest` shows what a document of this input gives.
    pub fn is_document(&self, fullest: &Self, splitter: &Splitter) -> bool {
        let is_titled =
            self.title().is_some() && (self.title() == fullest.title() || self.fullness() > 0);
        match splitter.has_total {
            _ if self.is_enclosed() => false,
            // Its language or its labels are unknown.
            true if fullest.total().is_none() => self.has_money,
            // One of another type has amounts that would be taken for its neighbour's.
            true if self.has_money && (self.title().is_some() || self.is_till_roll) => true,
            true => {
                self.total().is_some()
                    && (self.has(Role::Issued)
                        || self.has(Role::Number)
                        || self.is_as_full_as(fullest))
            }
            false => is_titled || self.is_as_full_as(fullest),
        }
    }

    /// What its values add to the log odds that it is another document than the pages before it.
    pub fn odds_after(&self, before: &Self, splitter: &Splitter) -> f32 {
        let (agreements, conflicts) = self.compare(before);
        // The copies of a form give one answer, unless they would each add their rows to it.
        let are_copies = agreements.len() > 1 && agreements.iter().any(|it| it.is_figure());
        if conflicts.is_empty() && are_copies && !splitter.has_list {
            return f32::MIN;
        }
        let awaits_total = self.total().is_some()
            && before.total().is_none()
            && (before.title().is_some() || before.is_till_roll)
            && conflicts.is_empty();
        // Each page may have a subtotal of its own, and a first line that could be a name.
        let is_telling =
            |it: &&&Found| it.is_labelled && (it.kind != Kind::Amount || it.is_total());
        let telling = conflicts.iter().filter(is_telling).count();
        let count = if telling > 0 { conflicts.len().min(telling + 1).min(3) } else { 0 };
        let is_plain = count == 0 && self.title().is_none() && !self.is_till_roll;
        1.5 * count as f32 - 2.0 * f32::from(awaits_total) - f32::from(is_plain)
    }

    /// The values that both have: those that are the same, and those that are not.
    fn compare<'a>(&'a self, other: &'a Self) -> (Vec<&'a Found>, Vec<&'a Found>) {
        let pairs =
            self.values.iter().zip(&other.values).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()));
        let pairs = pairs.filter(|(a, b)| a.is_labelled == b.is_labelled || a.is_like(b));
        let (same, differing): (Vec<_>, Vec<_>) = pairs.partition(|(a, b)| a.is_like(b));
        (same.into_iter().map(|it| it.0).collect(), differing.into_iter().map(|it| it.0).collect())
    }

    /// Whether it and another on the same picture are each a whole document. `is_beside` if they
    /// lie side by side, which the parts of one paper seldom do.
    pub fn is_apart_from(&self, other: &Self, is_beside: bool, splitter: &Splitter) -> bool {
        let (agreements, conflicts) = self.compare(other);
        let differ_in = |role| conflicts.iter().any(|it| it.role == Some(role));
        if agreements.iter().any(|it| it.role == Some(Role::Number) && it.is_labelled) {
            return false;
        }
        let dates = self.date.as_ref().zip(other.date.as_ref());
        // The word for a total may be unknown. Half an invoice is as narrow as a till roll, but has no time.
        let is_sale = |it: &Self| it.is_till_roll && it.has_money && it.has_time;
        if is_beside && is_sale(self) && is_sale(other) && dates.is_some_and(|(a, b)| a != b) {
            return true;
        }
        let Some((own, others)) = self.total().zip(other.total()) else {
            let is_full = |it: &Self| 3 * it.fullness() >= 2 * splitter.fields;
            return !splitter.has_total
                && is_full(self)
                && is_full(other)
                && are_even(self.words, other.words)
                && conflicts.len() > 2 - usize::from(is_beside);
        };
        let are_dated = self.has(Role::Issued) && other.has(Role::Issued);
        let [own_count, others_count] = [self, other].map(|it| it.values.iter().flatten().count());
        // A column of amounts has a total too, and little else.
        let are_whole = dates.is_some()
            || (own_count.min(others_count) > 1 && are_even(own_count, others_count));
        match is_beside {
            true => are_whole && (!own.is_like(others) || differ_in(Role::Issued)),
            false => !own.is_like(others) && are_dated,
        }
    }

    fn labelled(&self) -> impl Iterator<Item = &Found> {
        self.values.iter().flatten().filter(|it| it.is_labelled)
    }

    fn has(&self, role: Role) -> bool {
        self.labelled().any(|it| it.role == Some(role))
    }

    fn total(&self) -> Option<&Found> {
        self.labelled().find(|it| it.is_total())
    }

    fn title(&self) -> Option<&str> {
        self.named_type.as_ref().filter(|it| it.certainty == Certainty::Titled).map(|it| &*it.name)
    }

    fn is_as_full_as(&self, fullest: &Self) -> bool {
        2 * self.fullness() > fullest.fullness()
    }
}

/// Whether neither is more than twice the other.
fn are_even(a: usize, b: usize) -> bool {
    a.max(b) <= 2 * a.min(b)
}

impl Found {
    fn of((field, answer): (&Field, &Answer)) -> Option<Self> {
        let is_likely = answer.likelihood.unwrap_or(answer.confidence) >= LIKELY;
        let text = match answer.value.as_ref().filter(|_| is_likely && is_telling(field))? {
            Value::String(text) => bare(text),
            other => other.to_string(),
        };
        let is_labelled = !answer.signals.has(Signal::Unlabelled);
        Some(Self { text, kind: field.kind, role: field.target.role, is_labelled })
    }

    fn is_total(&self) -> bool {
        self.role.is_some_and(Role::is_total)
    }

    fn is_figure(&self) -> bool {
        self.text.len() <= FIGURE_BYTES && self.text.contains(char::is_numeric)
    }

    fn is_like(&self, other: &Self) -> bool {
        let (own, other) = (&self.text, &other.text);
        own == other || (self.kind == Kind::Name && are_alike(own, other))
    }
}
