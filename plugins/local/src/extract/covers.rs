//! A mail and its attachments. Its sender and its date are not those of the invoice that it carries,
//! so the two are never weighed against each other value by value.

use medialens_document::Document;
use medialens_fields::{Answer, Doubt};
use medialens_plugin_api::Value;

/// The cover or the rest, whichever answers more, and the answers of the other. The pages of that
/// other are left in their places, without their words.
pub fn lead(whole: Document, answer: impl Fn(&Document) -> Vec<Answer>) -> (Document, Vec<Answer>) {
    let has_words = |is_cover| {
        whole.pages.iter().any(|it| it.is_cover == is_cover && it.words().next().is_some())
    };
    if !has_words(true) || !has_words(false) {
        return (whole, Vec::new());
    }
    let [cover, rest] = [true, false].map(|is_cover| {
        let mut part = whole.clone();
        part.pages
            .iter_mut()
            .filter(|page| page.is_cover != is_cover)
            .for_each(|page| page.blocks.clear());
        let answers = answer(&part);
        (part, answers)
    });
    let sure = |answers: &[Answer]| {
        answers.iter().filter(|it| has_value(it) && it.doubt.is_none()).count()
    };
    if sure(&cover.1) > sure(&rest.1) { (cover.0, rest.1) } else { (rest.0, cover.1) }
}

/// Takes from the other part what the leading one lacks.
pub fn fill(answers: &mut [Answer], others: Vec<Answer>) {
    for (answer, other) in answers.iter_mut().zip(others) {
        if !has_value(answer) && has_value(&other) && other.doubt.is_none() {
            *answer = Answer { doubt: Some(Doubt::Elsewhere), question: None, ..other };
        }
    }
}

fn has_value(answer: &Answer) -> bool {
    answer
        .value
        .as_ref()
        .is_some_and(|value| !value.is_null() && *value != Value::Array(Vec::new()))
}
