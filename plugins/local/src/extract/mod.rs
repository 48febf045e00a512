//! Extraction. The layout fills in what it can, and the model is loaded only for what is left.

mod covers;
mod questions;
mod replies;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use jsonptr::Token;
use medialens_checks::Rule;
use medialens_document::{
    Document, Page, ReadBy,
    printed::{Conventions, Settings},
};
use medialens_fields::{Answer, Chooser, Doubt, Field, Form};
use medialens_language::Languages;
use medialens_plugin_api::{Citation, ErrorKind, Host, Part, Reply, Request, Result, Value};
use questions::Interview;
use replies::Loader;

use crate::failure::failed;

/// The most text that the model reads at once, in characters.
pub const MAX_TEXT: usize = 12_000;

pub fn answer<'a>(request: &'a Request, host: &'a Host, load: Loader<'a>) -> Result<Reply> {
    let document = match &request.document {
        Some(json) => serde_json::from_str(json.get()).map_err(failed)?,
        None => from_text(request),
    };
    let settings = settings(request)?;
    let whole = Conventions::of(&document, &settings);
    let Some(form) = request.schema.as_ref().and_then(|it| Form::of(&it.value, &whole)) else {
        return questions::write_whole(load()?, request, &document, host);
    };
    // The host has refused any rule that is mistaken.
    let rules: Vec<_> = request.checks.iter().flat_map(|rule| Rule::parse(rule)).collect();
    let answer = |part: &Document| {
        Chooser::new(part, &Conventions::of(part, &settings)).with_rules(&rules).answer(&form)
    };
    let (document, others) = covers::lead(document, answer);
    // A mail need not be written as its attachment is.
    let conventions = if others.is_empty() { whole } else { Conventions::of(&document, &settings) };
    let chooser = Chooser::new(&document, &conventions).with_rules(&rules);
    let (fields, mut answers) = (form.fields(), chooser.answer(&form));
    covers::fill(&mut answers, others);

    // Made anew on each run, so that no fix to the layout's rules is hidden by the cache.
    let mut reply = Reply::default();
    reply.provisional = true;
    if answers.iter().any(|answer| answer.question.is_some()) {
        let mut interview = Interview::new(load, request, &document, &answers, host);
        match interview.settle(&chooser, &fields, &mut answers, &mut reply.notes) {
            Err(error)
                if error.kind == ErrorKind::Unavailable && can_do_without(&fields, &answers) =>
            {
                reply
                    .notes
                    .push(format!("the model was not asked what the layout left open: {error}"));
            }
            settled => settled?,
        }
        reply.usage = interview.replies.usage();
    }
    for (field, answer) in fields.iter().zip(&answers) {
        cite(&field.pointer, answer, request.document.is_some(), &mut reply.citations);
    }
    reply.text = form.assemble(&mut answers.into_iter().map(|answer| answer.value)).to_string();
    Ok(reply)
}

/// Whether the layout gave anything, and each field that it left open has a value or may lack one.
fn can_do_without(fields: &[&Field], answers: &[Answer]) -> bool {
    let is_settled =
        |(field, answer): (&&Field, &Answer)| answer.value.is_some() || field.may_be_absent;
    answers.iter().any(|answer| answer.value.is_some())
        && fields.iter().zip(answers).all(is_settled)
}

/// What stands in for the document when the host sends none.
fn from_text(request: &Request) -> Document {
    let texts = request.parts.iter().filter_map(|part| match part {
        Part::Text(text) => Some((ReadBy::Text, &**text)),
        Part::Media(_) => None,
    });
    let texts = texts.chain(request.ocr_text.as_deref().map(|text| (ReadBy::Ocr, text)));
    Document::new((1..).zip(texts).map(|(at, (by, text))| Page::from_text(at, by, text)).collect())
}

fn settings(request: &Request) -> Result<Settings> {
    /// Each request of a run has the same files, which take milliseconds to read.
    static LAST: Mutex<Option<(Vec<String>, Arc<Languages>)>> = Mutex::new(None);

    let (files, mut last) =
        (&request.language_files, LAST.lock().unwrap_or_else(PoisonError::into_inner));
    let languages = match last.take().filter(|(known, _)| known == files) {
        Some((_, languages)) => languages,
        None => Languages::with(files).map_err(|(_, mistake)| failed(mistake))?,
    };
    *last = Some((files.clone(), languages.clone()));
    let date_order = request.date_order.as_deref().and_then(|order| order.parse().ok());
    Ok(Settings { languages: Some(languages), date_order })
}

/// Adds an answer's place and doubts. A place means something only in the host's own document.
fn cite(pointer: &str, answer: &Answer, has_places: bool, all: &mut BTreeMap<String, Citation>) {
    let mut citation = Citation::default();
    if let Some(place) = answer.place.filter(|_| has_places) {
        citation.page_index = u32::try_from(place.page_index).ok();
        citation.line = Some(place.line);
        citation.bounds = place.bounds.map(Into::into);
    }
    citation.is_derived = answer.is_derived;
    citation.doubts.extend(answer.doubt.iter().chain(&answer.left_out).cloned());
    citation.doubts.extend(answer.question.as_ref().map(|_| Doubt::NoModel));
    citation.runner_up = answer.runner_up.clone().filter(|_| answer.doubt.is_some());
    for (inner, cell) in &answer.inner {
        cite(&format!("{pointer}{inner}"), cell, has_places, all);
    }
    if citation == Citation::default() {
        return;
    }
    if let Some((first, _)) = answer.inner.first() {
        // A doubt about a list as a whole stands once, at its first cell.
        all.entry(format!("{pointer}{first}")).or_default().doubts.splice(..0, citation.doubts);
    } else {
        let value = answer.value.as_ref().unwrap_or(&Value::Null);
        all.extend(leaves(pointer.into(), value).into_iter().map(|it| (it, citation.clone())));
    }
}

/// The pointers of the single values in a value.
fn leaves(pointer: String, value: &Value) -> Vec<String> {
    let under =
        |key: &str, inner| leaves(format!("{pointer}/{}", Token::new(key).encoded()), inner);
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().flat_map(|(at, it)| under(&at.to_string(), it)).collect()
        }
        Value::Object(members) => members.iter().flat_map(|(key, it)| under(key, it)).collect(),
        _ => vec![pointer],
    }
}
