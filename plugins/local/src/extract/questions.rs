//! Putting to the model what the layout could not tell.
//!
//! A small model writes poor JSON, but answers one short question fairly well. So each field is
//! asked by itself, over the few lines that bear on it.

use medialens_document::{Document, ReadBy};
use medialens_fields::{Answer, Candidate, Chooser, Doubt, Field, Question};
use medialens_plugin_api::{Error, ErrorKind, Host, Part, Reply, Request, Result, Value};

use super::{
    MAX_TEXT,
    replies::{Loader, Replies},
};
use crate::smolvlm::SmolVlm;

/// The log odds of "yes" under which the model is sure that a document does not show a field.
const SURELY_ABSENT: f32 = -1.2;

/// Close-up tiles for all the pictures of an input that OCR has not read. Each costs as much as a
/// whole picture.
const CLOSE_UPS: u32 = 4;

/// An input with fewer words than this is a picture first, and is shown to the model.
const FEW_WORDS: usize = 20;

/// The work after which only what the schema demands is asked. It is counted in tokens, and not
/// timed, so that every machine gives the same answer.
const BUDGET: u64 = 4_000;

const HAS_TEXT: &str = "Is there any written text in this image?";
const NO_TEXT: &str =
    "the model saw no text in it, so any value that should be printed there is invented";

/// The questions about one input.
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
        answers: &[Answer],
        host: &'a Host,
    ) -> Self {
        let mut questions = answers.iter().filter_map(|answer| answer.question.as_ref());
        let needs_pictures = words(document).nth(FEW_WORDS).is_none()
            || questions.any(|question| question.is_judgement);
        let is_unread = is_unread(document);
        let close_ups = needs_pictures.then_some(if is_unread { CLOSE_UPS } else { 0 });
        Self { replies: Replies::new(load, request, host, close_ups), host, is_unread }
    }

    /// Replaces each answer that has a question. After a failure, the rest still have theirs.
    pub fn settle(
        &mut self,
        chooser: &Chooser,
        fields: &[&Field],
        answers: &mut [Answer],
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let open: Vec<_> = (answers.iter().enumerate())
            .filter_map(|(at, answer)| Some((at, answer.question.clone()?)))
            .collect();
        for (done, (at, question)) in (0..).zip(&open) {
            self.host.progress("reading fields", done, open.len() as u64);
            let (field, is_tie) = (fields[*at], answers[*at].value.is_some());
            if self.replies.work > BUDGET && (is_tie || field.may_be_absent) {
                answers[*at].doubt.get_or_insert(Doubt::Unasked);
                answers[*at].question = None;
                continue;
            }
            self.replies.set_passages(&question.passages);
            let mut answer = match () {
                _ if !is_tie && self.is_absent(field)? => Answer::default(),
                _ if question.options.is_empty() => self.write(chooser, field, question)?,
                _ => self.pick(field, &question.options)?,
            };
            // A model that finds nothing to say gives what looks most like an answer.
            let is_anothers =
                answers.iter().any(|it| it.place.is_some() && it.value == answer.value);
            if is_anothers && field.may_be_absent && !is_tie && !question.is_judgement {
                answer = Answer {
                    doubt: Some(Doubt::NothingFits),
                    runner_up: answer.value,
                    ..Answer::default()
                };
            }
            answers[*at] = answer;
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

    fn pick(&mut self, field: &Field, options: &[Candidate]) -> Result<Answer> {
        let texts: Vec<&str> = options.iter().map(|option| option.text.as_str()).collect();
        let beliefs = self.replies.rank(&brief_question(field), &texts)?;
        let mut ranked: Vec<_> = beliefs.into_iter().zip(options).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let runner_up = ranked.get(1).map(|(_, second)| second.value.clone());
        Ok(Answer {
            doubt: Some(Doubt::ModelsPick),
            runner_up,
            ..Answer::from_candidate(ranked[0].1, None)
        })
    }

    fn write(&mut self, chooser: &Chooser, field: &Field, question: &Question) -> Result<Answer> {
        let ask = format!("Give the {} as JSON, by this schema: {}", field.phrase, field.schema);
        if field.is_list() {
            let (items, is_whole) = self.replies.write_list(&ask, &field.schema)?;
            let doubt = Some(if is_whole { Doubt::ModelsWords } else { Doubt::CutShort });
            return Ok(Answer { value: Some(items.into()), doubt, ..Answer::default() });
        }
        let mut value = None;
        if field.is_printed() {
            let words = self.replies.reply(&brief_question(field))?;
            value = chooser.read(field, words.trim_end_matches('.'));
        }
        if value.is_none() && (question.is_judgement || !field.may_be_absent) {
            value =
                Some(self.replies.write_json(&ask, &field.schema)?).filter(|it| *it != Value::Null);
        }
        Ok(Answer { doubt: value.as_ref().map(|_| Doubt::ModelsWords), value, ..Answer::default() })
    }
}

/// Has the model write the whole answer, for a schema that is no form or for none.
pub fn write_whole(
    model: &SmolVlm,
    request: &Request,
    document: &Document,
    host: &Host,
) -> Result<Reply> {
    let pages: Vec<String> = document.pages.iter().map(|page| page.text()).collect();
    let text = pages.join("\n");
    if text.chars().nth(MAX_TEXT).is_some() {
        let cause = format!("the model reads at most {MAX_TEXT} characters for such a schema");
        let hint = "make the schema an object with named fields, or choose pages with --pages";
        return Err(Error::new(ErrorKind::TooLarge, cause).with_hint(hint));
    }
    let pictures = request.parts.iter().filter(|part| matches!(part, Part::Media(_)));
    let close_ups = if is_unread(document) { CLOSE_UPS } else { 0 };
    let mut conversation = model.read(request, pictures, close_ups, "", host)?;
    conversation.set_passages(&text)?;
    let mut reply = model.write(request, &mut conversation)?;
    if is_unread(document) && conversation.log_odds_of_yes(HAS_TEXT)? < 0.0 {
        reply.notes.push(NO_TEXT.into());
    }
    Ok(reply)
}

/// In the words that the model was trained to answer with a value alone.
fn brief_question(field: &Field) -> String {
    format!("What is the {}?\nGive a very brief answer.", field.phrase)
}

fn words(document: &Document) -> impl Iterator {
    document.pages.iter().flat_map(|page| page.words())
}

/// Whether nothing has looked for words in the input. Where OCR found none, the host says so.
fn is_unread(document: &Document) -> bool {
    words(document).next().is_none() && document.pages.iter().all(|it| it.read_by != ReadBy::Ocr)
}
