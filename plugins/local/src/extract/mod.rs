//! Extraction. A document's layout gives its values, and the model is loaded only for a picture.

mod citations;
mod questions;
mod replies;

use std::sync::{Arc, Mutex, PoisonError};

use medialens_checks::Rule;
use medialens_document::{Document, Page, ReadBy, printed::Settings};
use medialens_fields::{Chooser, Doubt, Extraction};
use medialens_language::Languages;
use medialens_plugin_api::{Error, ErrorKind, Host, Part, Reply, Request, Result, Value};
use questions::Interview;
use replies::Loader;

use crate::failure::failed;

const USE_LARGER: &str = "use a larger model, by --provider";

pub fn answer<'a>(request: &'a Request, host: &'a Host, load: Loader<'a>) -> Result<Reply> {
    let document = match &request.document {
        Some(json) => serde_json::from_str(json.get()).map_err(failed)?,
        None => from_text(request),
    };
    let (settings, is_picture) = (settings(request)?, questions::is_picture(request, &document));
    // The host has refused any rule that is mistaken.
    let rules: Vec<_> = request.checks.iter().flat_map(|rule| Rule::parse(rule)).collect();
    let lessons = request.lessons.as_ref().map(|it| serde_json::from_str(it.get()));
    let precedents: Vec<_> = lessons.transpose().map_err(failed)?.unwrap_or_default();
    let is_cancelled = &|| host.check().is_err();
    let chooser =
        Chooser { rules: &rules, precedents: &precedents, is_cancelled, ..Chooser::default() };
    let extraction = request
        .schema
        .as_ref()
        .and_then(|it| Extraction::of(&document, &it.value, &settings, chooser));
    host.check()?;
    let mut extraction = match extraction {
        Some(extraction) => extraction,
        None if is_picture => return questions::write_whole(load()?, request, &document, host),
        None if request.schema.is_none() => {
            let cause = "it cannot follow a prompt about a document";
            return Err(refusal(cause, format!("name the fields with --schema, or {USE_LARGER}")));
        }
        None => {
            let cause = "it fills only a schema that is an object with named fields, or a list";
            return Err(refusal(cause, format!("give it such a schema, or {USE_LARGER}")));
        }
    };

    // Made anew on each run, so that no fix to the layout's rules is hidden by the cache.
    let mut reply = Reply::default();
    reply.provisional = true;
    let open = if is_picture { questions::open_fields(&extraction, &document) } else { Vec::new() };
    if !open.is_empty() {
        let mut interview = Interview::new(load, request, &document, host);
        match interview.settle(&mut extraction, &open, &mut reply.notes) {
            Err(error)
                if error.kind == ErrorKind::Unavailable
                    && extraction.answers.iter().any(|it| it.has_value()) =>
            {
                reply
                    .notes
                    .push(format!("the model was not asked what the layout left open: {error}"));
            }
            settled => settled?,
        }
        reply.usage = interview.replies.usage();
    }
    // With a long list, each of these is large, so each goes before the next is made.
    drop(document);
    reply.text = complete_data(&extraction)?.to_string();
    for (field, answer) in extraction.form.fields().iter().zip(extraction.answers) {
        citations::add(&field.pointer, answer, request.document.is_some(), &mut reply.citations);
    }
    if !request.instructions.is_empty() {
        reply.citations.values_mut().for_each(|it| it.doubts.push(Doubt::PromptIgnored));
    }
    Ok(reply)
}

/// Fails if the schema demands a value that was not found. None is made up.
fn complete_data(extraction: &Extraction) -> Result<Value> {
    let data = extraction.data();
    let lacks = |field: &&medialens_fields::Field| {
        // An object that may be null is so when all of its fields are.
        !field.may_be_absent && data.pointer(&field.pointer).is_some_and(|it| it.is_null())
    };
    let names = extraction
        .form
        .fields()
        .into_iter()
        .filter(lacks)
        .map(|it| it.pointer[1..].replace('/', "."));
    let names = Vec::from_iter(names);
    let Some(first) = names.first() else { return Ok(data) };
    let cause = format!("nothing was found for `{}`, which the schema demands", names.join("`, `"));
    let hint = format!(
        "let it be null, as `{first}?` does in the short syntax; if it takes judgement, {USE_LARGER}"
    );
    Err(Error::new(ErrorKind::SchemaMismatch, cause).with_hint(hint).permanent())
}

fn refusal(cause: &str, hint: String) -> Error {
    Error::new(ErrorKind::Unsupported, cause).with_hint(hint).permanent()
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
