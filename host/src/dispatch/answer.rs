//! What asking yields: an answer or a failure, and in both cases the trail that led there.

use std::collections::BTreeMap;

use medialens_plugin_api::{Citation, OcrPage, Segment, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    error::{self, Error},
    note::Note,
};

pub(crate) type Outcome<T = Answer> = Result<T, Box<Failure>>;

/// A reply that has passed validation. The cache stores this, so its fields are a format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Answer {
    pub provider: String,
    pub model: Option<String>,
    pub body: Body,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub citations: BTreeMap<String, Citation>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub segments: Vec<Segment>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cited_pages: Vec<u32>,
    pub trail: Trail,
    #[serde(skip)]
    pub is_cached: bool,
    /// The next run may answer better, so it is not to be cached.
    #[serde(skip)]
    pub is_provisional: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Body {
    Text(String),
    Data(Value),
    Words(OcrPage),
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub error: Error,
    pub trail: Trail,
    /// The last thing that a model said.
    pub raw_reply: Option<String>,
    /// Whoever was asked has no valid key or no credit, and will answer nothing else either.
    pub is_outage: bool,
}

/// What happened on the way to an answer or a failure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Trail {
    pub notes: Vec<Note>,
    pub attempts: Vec<Attempt>,
    pub usage: Option<Usage>,
}

/// One try on one provider.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Attempt {
    /// The provider's name.
    pub provider: String,
    /// `ok`, or the kind of error.
    pub outcome: String,
    /// The cause of the error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl Answer {
    #[must_use]
    pub fn after(self, earlier: Trail) -> Self {
        Self { trail: earlier.then(self.trail), ..self }
    }

    /// Its trail as a step of a larger job, to which a cached answer has cost nothing.
    pub fn step(&self) -> Trail {
        if self.is_cached { Trail::noting(self.trail.notes.clone()) } else { self.trail.clone() }
    }

    pub fn text(&self) -> &str {
        if let Body::Text(text) = &self.body { text } else { "" }
    }

    pub fn data(&self) -> Option<&Value> {
        if let Body::Data(data) = &self.body { Some(data) } else { None }
    }
}

impl Failure {
    #[must_use]
    pub fn after(self, earlier: Trail) -> Box<Self> {
        Box::new(Self { trail: earlier.then(self.trail), ..self })
    }

    /// Puts a name, if there is one, in front of the error's message.
    #[must_use]
    pub fn about(self, name: Option<&str>) -> Box<Self> {
        Box::new(Self { error: error::about(name, self.error), ..self })
    }
}

impl From<Error> for Box<Failure> {
    fn from(error: Error) -> Self {
        Box::new(Failure { error, trail: Trail::default(), raw_reply: None, is_outage: false })
    }
}

impl Trail {
    /// What a try has cost whose notes are about what was not used.
    #[must_use]
    pub fn without_notes(self) -> Self {
        Self { notes: Vec::new(), ..self }
    }

    pub fn noting(notes: Vec<Note>) -> Self {
        Self { notes, ..Self::default() }
    }

    /// Both, in order. A note that repeats stands once.
    #[must_use]
    pub fn then(mut self, later: Self) -> Self {
        self.note(later.notes);
        self.attempts.extend(later.attempts);
        self.spend(later.usage);
        self
    }

    /// The failure that this trail ends in.
    pub fn ending_in(&self, error: impl Into<Box<Failure>>) -> Box<Failure> {
        error.into().after(self.clone())
    }

    pub fn note(&mut self, notes: impl IntoIterator<Item: Into<Note>>) {
        for note in notes.into_iter().map(Into::into) {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    pub fn spend(&mut self, usage: Option<Usage>) {
        if let Some(usage) = usage {
            *self.usage.get_or_insert_default() += usage;
        }
    }

    pub fn attempt(&mut self, provider: &str, error: Option<&Error>) {
        self.attempts.push(Attempt {
            provider: provider.into(),
            outcome: error.map_or("ok".into(), |error| error.kind.to_string()),
            message: error.map(|error| error.message.clone()),
        });
    }
}
