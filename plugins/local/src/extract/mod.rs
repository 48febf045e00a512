//! Extraction one field at a time, over a document that the model has read once.
//!
//! A small model writes poor JSON, but points at a printed value fairly well. So each field is one
//! short question, and its answer is held to what the document prints: the model only ranks the
//! dates, numbers or spans of text. Lists and choices are generated under their schema's grammar.

mod choose;
mod dates;
mod field;
mod numbers;
mod page;
mod spans;

use std::collections::HashSet;

use choose::{Choice, Source};
pub use field::Form;
use field::{Field, Kind};
use medialens_plugin_api::{Request, Value};
use page::Page;

use crate::{failure::Outcome, smolvlm::Conversation};

/// The log odds of "yes" under which the model is sure that a document does not show a field.
const SURELY_ABSENT: f32 = -1.2;

/// Fills in a form from `text`, which the conversation has read.
pub fn fill(
    form: &Form,
    text: &str,
    request: &Request,
    conversation: &mut Conversation,
) -> Outcome<Value> {
    let (page, fields) = (Page::new(text), form.fields());
    let dates = dates::Reader::new(&page, request.date_order.as_deref());
    let mut choices = Vec::new();
    for (done, field) in fields.iter().enumerate() {
        conversation.host().progress("reading fields", done as u64, fields.len() as u64);
        let is_absent = field.may_be_absent()
            && !page.has_label(&field.words)
            && conversation
                .log_odds_of_yes(&format!("Does the document show the {}?", field.phrase))?
                < SURELY_ABSENT;
        choices.push(if is_absent {
            None
        } else {
            Some(choose::rank(field, &page, conversation)?)
        });
    }

    let printed = settle(&fields, &choices, &page, conversation)?;
    let mut values = Vec::new();
    for ((field, choice), printed) in fields.iter().zip(&choices).zip(printed) {
        let is_judged = field.kind == Kind::Other || page.is_blank();
        let value = match (choice, printed) {
            (_, Some(printed)) => typed(field, &printed, &page, &dates),
            (Some(_), None) if is_judged || !field.may_be_absent() => {
                in_own_words(field, &page, &dates, conversation)?
            }
            _ => None,
        };
        values.push(match value {
            Some(value) if conversation.allows(&field.schema, &value)? => Some(value),
            None if field.may_be_absent() && (choice.is_none() || field.kind != Kind::Other) => {
                None
            }
            _ => Some(conversation.write_json(&field.json_question(), &field.schema)?),
        });
    }
    Ok(form.assemble(&mut values.into_iter()))
}

/// The printed text of each field that has one. The surest fields choose first, and no two take
/// the same words.
fn settle(
    fields: &[&Field],
    choices: &[Option<Choice>],
    page: &Page,
    conversation: &mut Conversation,
) -> Outcome<Vec<Option<String>>> {
    let mut order: Vec<(usize, &Choice)> = choices
        .iter()
        .enumerate()
        .filter_map(|(index, choice)| Some((index, choice.as_ref()?)))
        .collect();
    order.sort_by(|a, b| b.1.confidence().total_cmp(&a.1.confidence()));

    let (mut printed, mut taken, mut spans) =
        (vec![None; fields.len()], HashSet::new(), Vec::new());
    for (index, choice) in order {
        match choice.best(&taken, fields[index].may_be_absent()) {
            Some(Source::Typed(text)) => printed[index] = Some(text.clone()),
            Some(&Source::From(first)) => {
                let span = spans::from(first, fields[index], page, conversation)?;
                taken.extend(span.clone());
                spans.push((index, choice, span));
            }
            None => {}
        }
    }
    // Only now, so that no field grows over another's first choice.
    spans.sort_by(|a, b| a.1.confidence().total_cmp(&b.1.confidence()));
    for (index, choice, span) in spans {
        let span = spans::grown(span, choice, page, &taken);
        taken.extend(span.clone());
        printed[index] = Some(page.text(span));
    }
    Ok(printed)
}

/// What the model says when it is free to, for a value that is not printed or was not read.
fn in_own_words(
    field: &Field,
    page: &Page,
    dates: &dates::Reader,
    conversation: &mut Conversation,
) -> Outcome<Option<Value>> {
    if field.kind == Kind::Other {
        return Ok(None);
    }
    let answer = conversation.reply(&field.question())?;
    Ok(typed(field, answer.trim_end_matches('.'), page, dates))
}

fn typed(field: &Field, text: &str, page: &Page, dates: &dates::Reader) -> Option<Value> {
    match field.kind {
        Kind::Number | Kind::Integer => {
            numbers::value(numbers::find(text).next()?.1, page.has_decimal_comma)
        }
        Kind::IsoDate => dates.iso(dates::find(text).next()?.1).map(Value::from),
        Kind::PrintedDate => Some(dates::find(text).next().map_or(text, |(_, date)| date).into()),
        Kind::Text | Kind::Other => Some(text.into()),
    }
}
