//! What a provider answers.

use std::{collections::BTreeMap, ops::AddAssign};

use serde::{Deserialize, Serialize};

use crate::{Doubt, OcrPage};

/// A model's answer, as it came. The host finds the JSON in it and validates that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Reply {
    /// The answer, or the reason given for a refusal or a failure.
    pub text: String,
    /// How it ended.
    pub finish: Finish,
    /// The model that answered, if it is known better than from the request.
    pub model: Option<String>,
    /// The tokens spent, also when the reply was refused or cut off.
    pub usage: Option<Usage>,
    /// Settings that were not honoured, and anything else that the user should know.
    pub notes: Vec<String>,
    /// The answer to [`Task::Ocr`](crate::Task::Ocr).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ocr: Option<OcrPage>,
    /// By JSON pointer, where the values of an extraction were taken from, and which to doubt.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub citations: BTreeMap<String, Citation>,
    /// A transcript's [`text`](Self::text) again, in order and whole, with the times at which it
    /// is said. Without them the host goes by where it cut the recording.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub segments: Vec<Segment>,
    /// The next run may answer better, so the host does not cache this: it was made without
    /// something that it needed, or all that is costly in it is [kept](crate::Host::keep) apart.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
}

impl Reply {
    /// A complete answer.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// What a provider knows about one extracted value, beyond the value itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Citation {
    /// The page of [`Request::document`](crate::Request::document), as an index into its pages.
    pub page_index: Option<u32>,
    /// The line of that page on which the value starts, from 1.
    pub line: Option<u32>,
    /// Its left, top, right and bottom, as fractions of the upright page.
    #[serde(rename = "box")]
    pub bounds: Option<[f32; 4]>,
    /// The share of such values that are right. It takes in the doubts that are about the value,
    /// which the user then sees only if it is low. Without it, each doubt asks for a review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
    /// Why a person should look at it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
    /// One more reason, in the provider's own words, where no [`Doubt`] fits.
    pub review: Option<String>,
    /// The value that came second.
    pub runner_up: Option<serde_json::Value>,
    /// The value is worked out from what is printed at this place, as a sum is, so it is no fault
    /// that it is not printed itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_derived: bool,
    /// The name of the document whose [lesson](crate::Request::lessons) speaks for the value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lesson: Option<String>,
}

/// Some words of a transcript, and when they are said. In a reply, times count from the start
/// of the audio part that was sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Segment {
    /// When the first word begins, in seconds.
    pub start_s: f64,
    /// When the last word ends, in seconds.
    pub end_s: f64,
    /// The words.
    pub text: String,
}

impl Segment {
    /// Words that are said from `start_s` to `end_s`.
    pub fn new(start_s: f64, end_s: f64, text: impl Into<String>) -> Self {
        Self { start_s, end_s, text: text.into() }
    }
}

/// How a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finish {
    /// The model said all that it had to say. An empty transcript then means silence.
    #[default]
    Complete,
    /// The model or a filter declined.
    Refused,
    /// The model broke down or wrote nothing, and the text says how. The host asks again.
    Failed,
    /// The input and the answer together filled the model's context.
    ContextFull,
    /// A token limit cut it off. An ending from a later version counts as this.
    #[serde(other)]
    Truncated,
}

/// Tokens spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens read, cached ones included.
    pub input_tokens: u64,
    /// Tokens written, reasoning included.
    pub output_tokens: u64,
}

impl Usage {
    /// Counts tokens.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}
