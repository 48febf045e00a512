//! Putting to the model what the layout could not tell.
//!
//! A small model writes poor JSON, but answers one short question fairly well. So each field is
//! asked by itself, over the few lines that bear on it.

use medialens_document::{Document, ReadBy};
use medialens_fields::{Answer, Candidate, Chooser, Doubt, Field, Question};
use medialens_plugin_api::{Error, ErrorKind, Host, Part, Reply, Request, Result, Usage, Value};

use super::MAX_TEXT;
use crate::smolvlm::{Conversation, SmolVlm};

/// The log odds of "yes" under which the model is sure that a document does not show a field.
const SURELY_ABSENT: f32 = -1.2;

/// Close-up tiles for all the pictures of an input that OCR has not read. Each costs as much as a
/// whole picture.
const CLOSE_UPS: u32 = 4;

/// An input with fewer words than this is a picture first, and is shown to the model.
const FEW_WORDS: usize = 20;

/// The tokens after which only what the schema demands is asked. They are counted, and not timed,
/// so that every machine gives the same answer. Writing one costs as much as reading `WRITING`.
const BUDGET: u64 = 4_000;
const WRITING: u64 = 6;

const NO_TEXT: &str =
    "the model saw no text in it, so any value that should be printed there is invented";

/// The questions about one input.
pub struct Interview<'a> {
    conversation: Conversation<'a>,
    is_unread: bool,
    /// Those of the pictures and the instructions.
    tokens_before: u64,
}

impl<'a> Interview<'a> {
    pub fn new(
        model: &'a SmolVlm,
        request: &Request,
        document: &Document,
        answers: &[Answer],
        host: &'a Host,
    ) -> Result<Self> {
        let mut questions = answers.iter().filter_map(|answer| answer.question.as_ref());
        let needs_pictures = words(document).nth(FEW_WORDS).is_none()
            || questions.any(|question| question.is_judgement);
        let is_shown = |part: &&Part| needs_pictures && matches!(part, Part::Media(_));
        let (pictures, is_unread) = (request.parts.iter().filter(is_shown), is_unread(document));
        let close_ups = if is_unread { CLOSE_UPS } else { 0 };
        // Questions about single fields do not repeat the user's instructions.
        let conversation = model.read(request, pictures, close_ups, &request.instructions, host)?;
        Ok(Self { tokens_before: conversation.usage.input_tokens, conversation, is_unread })
    }

    /// Replaces each answer that has a question, and notes in the reply what that took.
    pub fn settle(
        mut self,
        chooser: &Chooser,
        fields: &[&Field],
        answers: &mut [Answer],
        reply: &mut Reply,
    ) -> Result<()> {
        let open: Vec<_> = (answers.iter_mut().enumerate())
            .filter_map(|(at, answer)| Some((at, answer.question.take()?)))
            .collect();
        for (done, (at, question)) in (0..).zip(&open) {
            self.conversation.host().progress("reading fields", done, open.len() as u64);
            let (field, is_tie) = (fields[*at], answers[*at].value.is_some());
            if self.is_spent() && (is_tie || field.may_be_absent) {
                answers[*at].doubt.get_or_insert(Doubt::Unasked);
                continue;
            }
            self.conversation.turn_to(&question.passages)?;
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
        if self.is_unread && sees_no_text(&mut self.conversation)? {
            reply.notes.push(NO_TEXT.into());
        }
        reply.usage = Some(self.conversation.usage);
        Ok(())
    }

    /// Whether the questions so far have taken all the time that one input may.
    fn is_spent(&self) -> bool {
        let Usage { input_tokens, output_tokens, .. } = self.conversation.usage;
        input_tokens - self.tokens_before + WRITING * output_tokens > BUDGET
    }

    fn is_absent(&mut self, field: &Field) -> Result<bool> {
        let question = format!("Does the document show the {}?", field.phrase);
        Ok(field.may_be_absent && self.conversation.log_odds_of_yes(&question)? < SURELY_ABSENT)
    }

    fn pick(&mut self, field: &Field, options: &[Candidate]) -> Result<Answer> {
        let texts: Vec<&str> = options.iter().map(|option| option.text.as_str()).collect();
        let beliefs = self.conversation.rank(&brief_question(field), &texts)?;
        let mut ranked: Vec<_> = beliefs.into_iter().zip(options).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let runner_up = ranked.get(1).map(|(_, second)| second.value.clone());
        Ok(Answer {
            doubt: Some(Doubt::ModelsPick),
            runner_up,
            ..Answer::taking(ranked[0].1, None)
        })
    }

    fn write(&mut self, chooser: &Chooser, field: &Field, question: &Question) -> Result<Answer> {
        let ask = format!("Give the {} as JSON, by this schema: {}", field.phrase, field.schema);
        if field.is_list() {
            let (items, is_whole) = self.conversation.write_list(&ask, &field.schema)?;
            let doubt = Some(if is_whole { Doubt::ModelsWords } else { Doubt::CutShort });
            return Ok(Answer { value: Some(items.into()), doubt, ..Answer::default() });
        }
        let mut value = None;
        if field.is_printed() {
            let words = self.conversation.reply(&brief_question(field))?;
            value = chooser.read(field, words.trim_end_matches('.'));
        }
        if value.is_none() && (question.is_judgement || !field.may_be_absent) {
            value = Some(self.conversation.write_json(&ask, &field.schema)?)
                .filter(|it| *it != Value::Null);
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
    conversation.turn_to(&text)?;
    let mut reply = model.write(request, &mut conversation)?;
    if is_unread(document) && sees_no_text(&mut conversation)? {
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

fn sees_no_text(conversation: &mut Conversation) -> Result<bool> {
    Ok(conversation.log_odds_of_yes("Is there any written text in this image?")? < 0.0)
}
