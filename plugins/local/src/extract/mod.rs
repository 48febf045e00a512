//! Extraction. The layout fills in what it can, and the model is loaded only for what is left.

mod covers;
mod questions;

use std::{collections::BTreeMap, sync::Arc};

use medialens_checks::Rule;
use medialens_document::{Document, Page, ReadBy, printed::Order};
use medialens_fields::{Answer, Chooser, Doubt, Field, Form};
use medialens_plugin_api::{Citation, ErrorKind, Host, Part, Reply, Request, Result, Value};
use questions::Interview;

use crate::{failure::failed, smolvlm::SmolVlm};

/// Part of the fingerprint of extractions. Raise it whenever they may come out differently.
pub const REVISION: u32 = 2;

/// The most text that the model reads at once, in characters.
pub const MAX_TEXT: usize = 12_000;

/// Answers a request. `model` loads the model, which may mean downloading it.
pub fn answer(
    request: &Request,
    host: &Host,
    model: impl FnOnce() -> Result<Arc<SmolVlm>>,
) -> Result<Reply> {
    let document = match &request.document {
        Some(json) => serde_json::from_str(json.get()).map_err(failed)?,
        None => from_text(request),
    };
    let Some(form) = request.schema.as_ref().and_then(|schema| Form::of(&schema.value)) else {
        return questions::write_whole(&*model()?, request, &document, host);
    };
    // The host has refused any rule that is mistaken.
    let rules: Vec<_> = request.checks.iter().flat_map(|rule| Rule::parse(rule)).collect();
    let answer =
        |part: &Document| Chooser::new(part, date_order(request)).with_rules(&rules).answer(&form);
    let (document, others) = covers::lead(document, answer);
    let chooser = Chooser::new(&document, date_order(request)).with_rules(&rules);
    let (fields, mut answers) = (form.fields(), chooser.answer(&form));
    covers::fill(&mut answers, others);

    let mut reply = Reply::default();
    if answers.iter().any(|answer| answer.question.is_some()) {
        match model() {
            Ok(model) => Interview::new(&model, request, &document, &answers, host)?.settle(
                &chooser,
                &fields,
                &mut answers,
                &mut reply,
            )?,
            Err(error)
                if error.kind == ErrorKind::Unavailable && can_do_without(&fields, &answers) =>
            {
                let open =
                    answers.iter_mut().filter(|it| it.question.is_some() && it.value.is_none());
                open.for_each(|answer| answer.doubt = Some(Doubt::NoModel));
                reply.notes.push(format!(
                    "the model was not asked what the layout left open: {}",
                    error.message
                ));
            }
            Err(error) => return Err(error),
        }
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

fn date_order(request: &Request) -> Option<Order> {
    match request.date_order.as_deref()? {
        "dmy" => Some(Order::Dmy),
        "mdy" => Some(Order::Mdy),
        "ymd" => Some(Order::Ymd),
        _ => None,
    }
}

/// Adds an answer's place and doubt. A place means something only in the host's own document.
fn cite(pointer: &str, answer: &Answer, has_places: bool, all: &mut BTreeMap<String, Citation>) {
    let mut citation = Citation::default();
    if let Some(place) = answer.place.filter(|_| has_places) {
        citation.page_index = u32::try_from(place.page_index).ok();
        citation.line = Some(place.line);
        citation.bounds = place.bounds.map(Into::into);
    }
    citation.review = answer.doubt.map(|doubt| doubt.to_string());
    citation.runner_up = answer.doubt.and(answer.runner_up.clone());
    for (inner, cell) in &answer.inner {
        cite(&format!("{pointer}{inner}"), cell, has_places, all);
    }
    if citation == Citation::default() {
        return;
    }
    if let Some((first, _)) = answer.inner.first() {
        // A doubt about a list as a whole stands once, at its first cell.
        let own = &mut all.entry(format!("{pointer}{first}")).or_default().review;
        *own = Some(Vec::from_iter(citation.review.into_iter().chain(own.take())).join("; "));
    } else {
        let value = answer.value.as_ref().unwrap_or(&Value::Null);
        all.extend(leaves(pointer.into(), value).into_iter().map(|it| (it, citation.clone())));
    }
}

/// The pointers of the single values in a value.
fn leaves(pointer: String, value: &Value) -> Vec<String> {
    let under = |key: &str, inner| {
        leaves(format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), inner)
    };
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().flat_map(|(at, it)| under(&at.to_string(), it)).collect()
        }
        Value::Object(members) => members.iter().flat_map(|(key, it)| under(key, it)).collect(),
        _ => vec![pointer],
    }
}
