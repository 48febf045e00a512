//! Asking the model about a picture. It is never asked about a document, where it was seldom right.
//!
//! A small model writes poor JSON, but answers one short question fairly well. So each field is
//! asked by itself.

use medialens_document::{Document, ReadBy};
use medialens_fields::{Answer, Doubt, Extraction, Field};
use medialens_plugin_api::{Host, Part, Reply, Request, Result, Value};

use super::replies::{Loader, Replies};
use crate::smolvlm::SmolVlm;

/// The log odds of "yes" under which the model is sure that a picture does not show a field.
const SURELY_ABSENT: f32 = -1.2;

/// Close-up tiles for all the pictures of an input that OCR has not read. Each costs as much as a
/// whole picture.
const CLOSE_UPS: u32 = 4;

/// A picture with so many words is a document. A sign or a label has fewer.
const FEW_WORDS: usize = 6;

/// The work after which only what the schema demands is asked. It is counted in tokens, and not
/// timed, so that every machine gives the same answer.
const BUDGET: u64 = 4_000;

/// The share of the model's values that were right, on documents.
pub const CONFIDENCE: f32 = 0.32;

const HAS_TEXT: &str = "Is there any written text in this image?";
const NO_TEXT: &str =
    "the model saw no text in it, so any value that should be printed there is invented";

/// Whether an input is a picture of something, and no document.
pub fn is_picture(request: &Request, document: &Document) -> bool {
    let has_text_layer = |page: &medialens_document::Page| {
        page.read_by != ReadBy::Ocr && page.words().next().is_some()
    };
    request.media().next().is_some()
        && !document.pages.iter().any(has_text_layer)
        && document.pages.iter().flat_map(|page| page.words()).nth(FEW_WORDS).is_none()
}

/// The indices of the fields to ask about a picture. What must be printed is asked only if nothing
/// has looked for words, and nothing is if the schema is mostly such fields, as an invoice's is.
pub fn open_fields(extraction: &Extraction, document: &Document) -> Vec<usize> {
    let fields = extraction.form.fields();
    let is_visible = |at: &usize| is_unread(document) || fields[*at].may_be_seen();
    let visible = Vec::from_iter((0..fields.len()).filter(is_visible));
    let is_open = |at: &&usize| !extraction.answers[**at].has_value();
    visible.iter().filter(|_| 2 * visible.len() >= fields.len()).filter(is_open).copied().collect()
}

/// The questions about one picture.
pub struct Interview<'a> {
    pub replies: Replies<'a>,
    host: &'a Host<'a>,
    is_unread: bool,
}

impl<'a> Interview<'a> {
    pub fn new(
        load: Loader<'a>,
        request: &'a Request,
        document: &Document,
        host: &'a Host,
    ) -> Self {
        let is_unread = is_unread(document);
        let close_ups = if is_unread { CLOSE_UPS } else { 0 };
        Self { replies: Replies::new(load, request, host, close_ups), host, is_unread }
    }

    /// Replaces the answers of the `open` fields. After a failure, the rest say that they lack the model.
    pub fn settle(
        &mut self,
        extraction: &mut Extraction,
        open: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<()> {
        open.iter().for_each(|at| extraction.answers[*at].doubt = Some(Doubt::NoModel));
        for (done, &at) in (0..).zip(open) {
            self.host.progress("reading fields", done, open.len() as u64);
            let field = extraction.form.fields()[at];
            let (value, doubt) = match () {
                _ if self.replies.work > BUDGET && field.may_be_absent => (None, Doubt::Unasked),
                _ if self.is_absent(field)? => (None, Doubt::ModelsWords),
                _ => self.write(extraction, field)?,
            };
            let mut answer = Answer::default();
            (answer.value, answer.doubt, answer.confidence) = (value, Some(doubt), CONFIDENCE);
            extraction.answers[at] = answer;
        }
        if self.is_unread && self.replies.log_odds_of_yes(HAS_TEXT)? < 0.0 {
            notes.push(NO_TEXT.into());
        }
        Ok(())
    }

    fn is_absent(&mut self, field: &Field) -> Result<bool> {
        let question = format!("Does the document show the {}?", field.phrase);
        Ok(field.may_be_absent && self.replies.log_odds_of_yes(&question)? < SURELY_ABSENT)
    }

    fn write(&mut self, extraction: &Extraction, field: &Field) -> Result<(Option<Value>, Doubt)> {
        let ask = format!("Give the {} as JSON, by this schema: {}", field.phrase, field.schema);
        if field.is_list() {
            let (items, is_whole) = self.replies.write_list(&ask, &field.schema)?;
            return Ok((
                Some(items.into()),
                if is_whole { Doubt::ModelsWords } else { Doubt::CutShort },
            ));
        }
        let mut value = None;
        if field.is_printed() {
            let words = self.replies.reply(&brief_question(field))?;
            value = extraction.read(field, words.trim_end_matches('.'));
        }
        if value.is_none() && (!field.is_printed() || !field.may_be_absent) {
            value =
                Some(self.replies.write_json(&ask, &field.schema)?).filter(|it| *it != Value::Null);
        }
        Ok((value, Doubt::ModelsWords))
    }
}

/// Has the model write the whole answer, for a schema that is no form or for none.
pub fn write_whole(
    model: &SmolVlm,
    request: &Request,
    document: &Document,
    host: &Host,
) -> Result<Reply> {
    let pictures = request.parts.iter().filter(|part| matches!(part, Part::Media(_)));
    let close_ups = if is_unread(document) { CLOSE_UPS } else { 0 };
    let mut conversation = model.read(request, pictures, close_ups, "", host)?;
    let mut reply = model.write(request, &mut conversation)?;
    if is_unread(document) && conversation.log_odds_of_yes(HAS_TEXT)? < 0.0 {
        reply.notes.push(NO_TEXT.into());
    }
    if let Ok(value) = serde_json::from_str(&reply.text) {
        let mut answer = Answer::default();
        (answer.value, answer.doubt, answer.confidence) =
            (Some(value), Some(Doubt::ModelsWords), CONFIDENCE);
        super::citations::add("", answer, false, &mut reply.citations);
    }
    Ok(reply)
}

/// In the words that the model was trained to answer with a value alone.
fn brief_question(field: &Field) -> String {
    format!("What is the {}?\nGive a very brief answer.", field.phrase)
}

/// Whether nothing has looked for words in the input. Where OCR found none, the host says so.
fn is_unread(document: &Document) -> bool {
    document.pages.iter().all(|it| it.read_by != ReadBy::Ocr && it.words().next().is_none())
}
