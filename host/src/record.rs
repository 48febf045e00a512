//! The result for one input.

use std::collections::BTreeMap;

use medialens_plugin_api::{MediaKind, Usage};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::{
    Evidence,
    error::{self, Error, ErrorKind},
};

/// Whether an input succeeded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The extracted value, valid under the schema.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "even_if_null")]
    pub data: Option<Value>,
    /// By JSON pointer, whether each value of `data` occurs in the input's own text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<BTreeMap<String, Evidence>>,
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
    /// Every try, in order.
    pub attempts: Vec<Attempt>,
    /// Whether it came from the cache. Its usage and attempts are then those of the first time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
}

/// One try on one provider.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

impl Record {
    /// The values that a person should look at, by JSON pointer.
    pub fn doubts(&self) -> impl Iterator<Item = (&str, &Evidence)> {
        let all = self.evidence.iter().flatten();
        all.filter(|(_, evidence)| evidence.is_doubtful())
            .map(|(pointer, evidence)| (pointer.as_str(), evidence))
    }

    /// Turns this into the record of a failure, whose message names the input.
    #[must_use]
    pub(crate) fn failed(self, error: Error) -> Self {
        let error = error::settled(error);
        let error = if self.source.is_empty() { error } else { error.context(self.name()) };
        Self {
            status: Status::Error,
            error: Some(error),
            provider: None,
            model: None,
            text: None,
            data: None,
            ..self
        }
    }

    /// The source as messages give it: they end up in logs, so a URL loses its query.
    pub(crate) fn name(&self) -> &str {
        let url = self.source.split_once('?').filter(|(start, _)| start.contains("://"));
        url.map_or(&self.source, |(start, _)| start)
    }

    pub(crate) fn note(&mut self, notes: impl IntoIterator<Item: Into<crate::note::Note>>) {
        for note in notes {
            let note = note.into().text;
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    pub(crate) fn spend(&mut self, usage: Option<Usage>) {
        if let Some(usage) = usage {
            *self.usage.get_or_insert_default() += usage;
        }
    }

    pub(crate) fn attempt(&mut self, provider: &str, error: Option<&Error>) {
        self.attempts.push(Attempt {
            provider: provider.into(),
            outcome: error.map_or("ok".into(), |error| error.kind.to_string()),
            message: error.map(|error| error.message.clone()),
        });
    }

    /// Whether every provider that was tried ended on `auth` or `quota`.
    pub(crate) fn route_is_out(&self) -> bool {
        let is_out = |kind: &str| {
            [ErrorKind::Auth, ErrorKind::Quota].iter().any(|out| out.to_string() == kind)
        };
        let mut by_provider = self.attempts.chunk_by(|a, b| a.provider == b.provider);
        !self.attempts.is_empty()
            && by_provider.all(|tries| tries.iter().any(|tried| is_out(&tried.outcome)))
    }
}

fn even_if_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}
