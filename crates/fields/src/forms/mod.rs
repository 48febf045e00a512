//! What a person has put into a form: typed values and ticks. These beat the form's own print.

mod boxes;
mod dates;
mod label;
mod print;
mod slots;
mod ticks;
mod typed;

use std::collections::HashSet;

pub(crate) use boxes::is_ticked;
use medialens_document::{Document, tables::TextLine};
pub(crate) use slots::slots;

use crate::{Answer, Doubt, Field, scoring::Signal, view::View};

/// The least fit of a label that names a field, and that from which it needs no second look.
const NAMED: f32 = 0.45;
const SURELY: f32 = 0.6;

/// An answer that a place in the form has for a field.
struct Offer {
    field: usize,
    /// What no other field may then take.
    source: Source,
    fit: f32,
    answer: Answer,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// The index of a value, and of the part of it.
    Typed(usize, u8),
    Cell(usize),
    Box(usize),
    Group(usize),
}

/// A document's typed values and its tick boxes.
fn read(document: &Document, view: &View) -> (Vec<typed::TypedValue>, boxes::Boxes) {
    let pages = document.pages.iter().enumerate();
    let pages = pages.filter(|(_, page)| {
        !page.fields.is_empty() || page.words().any(|word| boxes::may_be_mark(&word.text))
    });
    let (mut values, mut boxes) = (Vec::new(), boxes::Boxes::default());
    for (index, page) in pages {
        let lines = TextLine::all(page, index, view.conventions);
        values.extend(typed::values(page, index, &lines));
        boxes.add(&lines, view);
    }
    (values, boxes)
}

/// Replaces the answers of the fields that the document's form answers.
pub(crate) fn fill(answers: &mut [Answer], fields: &[&Field], document: &Document, view: &View) {
    let (values, boxes) = read(document, view);
    let mut offers = Vec::new();
    for (at, field) in fields.iter().enumerate() {
        offers.extend(typed::offers(&values, at, field, view));
        offers.extend(boxes.offers(at, field, view));
        offers.extend(dates::offers(at, field, view).filter(|_| answers[at].value.is_none()));
    }
    offers.retain(|offer| offer.fit >= NAMED);
    offers.sort_by(|a, b| b.fit.total_cmp(&a.fit));

    let (mut is_answered, mut taken) = (vec![false; fields.len()], HashSet::new());
    for Offer { field, source, fit, mut answer } in offers {
        let own = &answers[field];
        // An invoice may be a form too, and its sums tell more than a label that half fits.
        let is_better = fit >= SURELY
            || (answer.value.is_some() && !(own.is_plain() && typed::holds(&values, own)));
        // Boxes near a label do not outweigh the words that answer it.
        let is_worded = matches!(source, Source::Group(_))
            && fields[field].is_printed()
            && own.is_plain()
            && own.value.as_ref().and_then(|it| it.as_str()).is_some_and(|it| !has_mark(it));
        let is_better = is_better && !is_worded;
        if !is_answered[field] && is_better && taken.insert(source) {
            answer.signals.set(Signal::Filled, fit);
            answer.inner.iter_mut().for_each(|it| it.signals.set(Signal::Filled, fit));
            let doubt = answer.doubt.clone().or((fit < SURELY).then_some(Doubt::Unlabelled));
            (answers[field], is_answered[field]) = (Answer { doubt, ..answer }, true);
        }
    }
    let open =
        answers.iter_mut().zip(fields).zip(is_answered).filter(|(_, is_answered)| !is_answered);
    for ((answer, field), _) in open {
        // Words with a box among them are choices, and no value.
        let text = answer.value.as_ref().and_then(|it| it.as_str()).unwrap_or_default();
        if field.may_be_absent && !boxes.boxes.is_empty() && has_mark(text) {
            *answer = Answer { doubt: Some(Doubt::NothingFits), ..Answer::default() };
        }
        typed::doubt_small_print(&values, field, answer);
    }
}

fn has_mark(text: &str) -> bool {
    text.split(' ').any(boxes::may_be_mark)
}
