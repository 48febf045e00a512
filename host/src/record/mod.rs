//! The result for one input.

mod checks;
mod part;
mod reading;
mod reasons;
mod reviewed;

use std::{collections::BTreeMap, sync::Arc};

use medialens_document::printed::Conventions;
use medialens_plugin_api::{MediaKind, Segment, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

pub(crate) use self::reading::edges;
pub(crate) use self::reviewed::{IfDuplicate, Origin, Verdict};
pub use self::{
    part::DocumentPart,
    reading::{Chunk, Figure, Heading, Hit, PageBox, PageDetail, Word},
};
use crate::{
    dispatch::{Answer, Attempt, Body, Failure, Outcome, Trail},
    error::{self, Error, ErrorKind},
    evidence::Evidence,
    note::{Note, NoteKind},
    pointer,
    schema::Check,
    text,
};

/// Whether an input succeeded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// There is an answer.
    #[default]
    Ok,
    /// There is an error.
    Error,
}

/// What became of one input. It serializes to one line of `--json`, without its empty fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Record {
    /// The input, as it was named.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    /// In place of `source`, the inputs that were answered together.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    /// The page, when there is a record for each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// Where its document lies, if the input holds several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<DocumentPart>,
    /// Whether there is an answer or an error.
    pub status: Status,
    /// What the input turned out to be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<MediaKind>,
    /// The provider that answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// The model that answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The description, transcript or extracted text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The pages that the answer to a question rests on, if it was made of passages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cited_pages: Vec<u32>,
    /// A transcript again, in order, with the times at which it is said. One that the first
    /// release cached has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub segments: Vec<Segment>,
    /// The extracted value, valid under the schema.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "even_if_null")]
    pub data: Option<Value>,
    /// By JSON pointer, whether each value of `data` occurs in the input's own text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<BTreeMap<String, Evidence>>,
    /// How `data` fared under each of the schema's [rules](crate::Schema::check).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// The JSON pointers to the values that a person has changed or accepted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrected: Vec<String>,
    /// In a [batch](crate::Call::run_each), the first input that has the same content, or whose
    /// document has the same identifying fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate_of: Option<String>,
    /// Whether a person has left it out. A table then has no row for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub excluded: bool,
    /// Whether the first answer left doubts, and a [second provider](crate::Job::escalate) answered too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub escalated: bool,
    /// The pages that `text` was read from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub page_details: Vec<PageDetail>,
    /// All of `text` again, in parts that can be cited, if the job [asked](crate::Job::chunks).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunks: Option<Vec<Chunk>>,
    /// The headings of `text`, if the job [asked](crate::Job::outline).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<Vec<Heading>>,
    /// The pictures and charts on the pages that were read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    /// What a search has found, the best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hits: Option<Vec<Hit>>,
    /// Why there is no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// In a failed record, the last thing that a model said. It has not been validated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_reply: Option<String>,
    /// The tokens spent, over all attempts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// What was dropped, changed or ignored on the way.
    pub notes: Vec<String>,
    /// Those of the notes that say that the answer does not cover the whole input.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Every try, in order.
    pub attempts: Vec<Attempt>,
    /// Whether it came from the cache. Its usage and attempts are then those of the first time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    #[serde(skip)]
    pub(crate) digest: Digest,
    #[serde(skip)]
    pub(crate) escalation: Uncompared<Escalation>,
    /// How its input writes numbers and dates. What a person types in a review is read by them.
    #[serde(skip)]
    pub(crate) conventions: Uncompared<Arc<Conventions>>,
    /// The pointer of a list that its input does not give. While it is empty, checks take it for null.
    #[serde(skip)]
    pub(crate) unknown_list: Uncompared<&'static str>,
    #[serde(skip)]
    pub(crate) verdict: Uncompared<Arc<Verdict>>,
    /// Only in a run that is reviewed.
    #[serde(skip)]
    pub(crate) origin: Uncompared<Arc<Origin>>,
}

/// What became of a document that its first provider left in doubt.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Escalation {
    /// The second provider answered.
    Answered {
        /// By its configured prices, unless it has none or the answer came from the cache.
        cost: Option<f64>,
    },
    /// It failed.
    Failed,
    /// It was not asked, since the job's limit was reached.
    OverLimit,
}

/// The hash of a record's input.
pub(crate) type Digest = Uncompared<blake3::Hash>;

/// A part of a record that is not written, and so not compared: a record equals what its JSON gives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uncompared<T>(pub Option<T>);

impl<T> Default for Uncompared<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> PartialEq for Uncompared<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Record {
    /// The values that a person should look at, by JSON pointer.
    pub fn doubts(&self) -> impl Iterator<Item = (&str, &Evidence)> {
        let all = self.evidence.iter().flatten();
        all.filter(|(_, evidence)| evidence.is_doubtful())
            .map(|(pointer, evidence)| (pointer.as_str(), evidence))
    }

    /// Why there is no answer, without the input's name that the error's message starts with.
    pub fn cause(&self) -> Option<&str> {
        let message = &self.error.as_ref()?.message;
        Some(message.strip_prefix(&format!("{}: ", self.subject())).unwrap_or(message))
    }

    /// The BLAKE3 hash of the input's bytes in hex, if they could be read as media. For inputs that
    /// were answered together, it is the hash of their hashes. It is not serialized.
    pub fn digest(&self) -> Option<String> {
        self.digest.0.map(|digest| digest.to_string())
    }

    /// What became of its escalation, if it needed one. It is not serialized.
    pub fn escalation(&self) -> Option<Escalation> {
        self.escalation.0
    }

    /// Its input, or all those that it answers together, and its page or part, on one line.
    pub fn name(&self) -> String {
        let input = text::one_line(&self.all_sources());
        self.page.map_or_else(|| self.with_part(&input), |page| format!("{input}, page {page}"))
    }

    /// Counts later tries as its own.
    pub(crate) fn spend(&mut self, usage: Option<Usage>, attempts: Vec<Attempt>) {
        usage.into_iter().for_each(|it| *self.usage.get_or_insert_default() += it);
        self.attempts.extend(attempts);
    }

    pub(crate) fn all_sources(&self) -> String {
        if self.sources.is_empty() { self.source.clone() } else { self.sources.join("; ") }
    }

    /// The value at a JSON pointer into its data. What is absent counts as null.
    pub(crate) fn value(&self, pointer: &str) -> &Value {
        self.data.as_ref().and_then(|data| data.pointer(pointer)).unwrap_or(&Value::Null)
    }

    /// Its own pages of its input, unless it has them all.
    pub(crate) fn pages(&self) -> Vec<u32> {
        self.part.as_ref().map_or(Vec::from_iter(self.page), |it| it.pages.clone())
    }

    /// Whether its part is this one, whatever their numbers.
    pub(crate) fn has_pages_of(&self, part: Option<&DocumentPart>) -> bool {
        let unnumbered = |it: &DocumentPart| DocumentPart { number: 0, ..it.clone() };
        self.part.as_ref().map(unnumbered) == part.map(unnumbered)
    }

    /// Whether it has failed as a document of another type.
    pub(crate) fn is_other_document(&self) -> bool {
        self.error.as_ref().is_some_and(|it| it.kind == ErrorKind::OtherDocument)
    }

    /// The pointer to the innermost list that a value is or lies in.
    pub(crate) fn list_around<'a>(&self, pointer: &'a str) -> Option<&'a str> {
        pointer::ancestors(pointer).chain([pointer]).filter(|it| self.value(it).is_array()).last()
    }

    pub(crate) fn evidence_of(&self, pointer: &str) -> Option<&Evidence> {
        self.evidence.as_ref()?.get(pointer)
    }

    pub(crate) fn evidence_at(&mut self, pointer: &str) -> &mut Evidence {
        self.evidence.get_or_insert_default().entry(pointer.into()).or_default()
    }

    pub(crate) fn of_answer(answer: Answer) -> Self {
        let (text, data) = match answer.body {
            Body::Text(text) => (Some(text), None),
            Body::Data(data) => (None, Some(data)),
            Body::Words(_) => (None, None),
        };
        let (provider, model, cached) = (Some(answer.provider), answer.model, answer.is_cached);
        let (segments, cited_pages) = (answer.segments, answer.cited_pages);
        let own = Self::of_trail(answer.trail);
        Self { provider, model, text, cited_pages, segments, data, cached, ..own }
    }

    pub(crate) fn of_outcome(outcome: Outcome<Self>) -> Self {
        outcome.unwrap_or_else(|failure| Self::of_failure(*failure))
    }

    pub(crate) fn of_failure(Failure { error, trail, raw_reply, .. }: Failure) -> Self {
        let error = Some(error::settled(error));
        Self { status: Status::Error, error, raw_reply, ..Self::of_trail(trail) }
    }

    pub(crate) fn of_trail(Trail { notes, attempts, usage }: Trail) -> Self {
        let left_out = notes.iter().filter(|note| note.kind == NoteKind::LeftOut);
        let left_out = left_out.map(|note| note.text.clone()).collect();
        let notes = notes.into_iter().map(|note| note.text).collect();
        Self { notes, left_out, attempts, usage, ..Self::default() }
    }

    /// Its notes and what it has cost, as a step of another job.
    pub(crate) fn trail(&self) -> Trail {
        let note = |text: &String| match self.left_out.contains(text) {
            true => Note::left_out(text),
            false => Note::from(&**text),
        };
        let usage = self.usage.filter(|_| !self.cached);
        Trail { usage, ..Trail::noting(self.notes.iter().map(note).collect()) }
    }

    /// With these notes before its own.
    #[must_use]
    pub(crate) fn after(mut self, notes: Vec<Note>) -> Self {
        let earlier = Self::of_trail(Trail::noting(notes));
        self.notes.splice(..0, earlier.notes);
        self.left_out.splice(..0, earlier.left_out);
        self
    }

    /// Says which input this is about, in its error too.
    #[must_use]
    pub(crate) fn about(self, source: String, kind: Option<MediaKind>) -> Self {
        let own = Self { source, kind, ..self };
        let name = Some(own.subject()).filter(|name| !name.is_empty());
        Self { error: own.error.map(|error| error::about(name, error)), ..own }
    }

    /// The same record for a copy of its input.
    #[must_use]
    pub(crate) fn renamed(mut self, source: &str) -> Self {
        let cause = self.cause().map(String::from);
        self.error.iter_mut().zip(cause).for_each(|(error, cause)| error.message = cause);
        let places =
            self.evidence.iter_mut().flat_map(BTreeMap::values_mut).flat_map(|it| &mut it.source);
        places.for_each(|place| *place = place.replacen(&self.source, source, 1));
        let kind = self.kind;
        self.about(source.into(), kind)
    }

    /// What its error's message starts with.
    fn subject(&self) -> String {
        self.with_part(name_of(&self.source))
    }

    /// A name for its input, followed by its part if it has one.
    pub(crate) fn with_part(&self, input: &str) -> String {
        self.part.as_ref().map_or_else(|| input.into(), |part| format!("{input}, {part}"))
    }
}

/// A source as messages give it: they end up in logs, so a URL loses its query.
fn name_of(source: &str) -> &str {
    let url = source.split_once('?').filter(|(start, _)| start.contains("://"));
    url.map_or(source, |(start, _)| start)
}

fn even_if_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}
