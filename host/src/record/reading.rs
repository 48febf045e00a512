//! What a record says of the text that was read: its pages, chunks, headings and figures.

use medialens_document::{Bounds, Page, ReadBy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{normalize::Pages, text};

/// One page that [`Job::read`](crate::Job::read) has read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageDetail {
    /// The attachment that it is a page of, if it is not one of the input's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Its number, from 1.
    pub page: u32,
    /// Where it starts in the record's `text`, in characters.
    #[serde(default)]
    pub start: usize,
    /// Where it ends there, which is where the next page starts.
    #[serde(default)]
    pub end: usize,
    /// Where its words came from.
    pub read_by: ReadBy,
    /// The quarter turns, clockwise, that make its [picture](crate::Call::prepare) upright.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub turns: u8,
    /// Its words in reading order, if the job [asked](crate::Job::words) for them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<Vec<Word>>,
}

/// A run of characters without a space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Word {
    /// What it reads.
    pub text: String,
    /// Its left, top, right and bottom, as fractions of the upright page, if that has geometry.
    #[serde(rename = "box", default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[f64; 4]>,
    /// From 0 to 1. A text layer's words have 1.
    pub confidence: f64,
}

/// Whole blocks of the text under their headings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Chunk {
    /// The record's `text` from `start` to `end`. The rest of a table has its header above it.
    pub text: String,
    /// The file that it is in, if that is not the record's `source`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The headings that it stands under, from the outermost.
    pub headings: Vec<String>,
    /// The pages that print it.
    pub pages: Vec<u32>,
    /// Where they print it, if they have geometry.
    pub boxes: Vec<PageBox>,
    /// Where it starts in the text that `read` gives, in characters.
    pub start: usize,
    /// Where it ends there.
    pub end: usize,
}

/// A part of a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageBox {
    /// From 1.
    pub page: u32,
    /// Its left, top, right and bottom, as fractions of the upright page.
    #[serde(rename = "box")]
    pub bounds: [f64; 4],
}

/// A chunk that [`Job::search`](crate::Job::search) has found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Hit {
    /// What was found.
    #[serde(flatten)]
    pub chunk: Chunk,
    /// Its BM25 score, which compares only with those of the same search.
    pub score: f64,
}

/// One line of an outline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Heading {
    /// From 1, the outermost.
    pub level: u8,
    /// Its words.
    pub title: String,
    /// The file that it is in, if that is not the record's `source`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The page that prints it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}

/// A picture or a chart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Figure {
    /// The file that it is in, if that is not the record's `source`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// From 1.
    pub page: u32,
    /// Its left, top, right and bottom, as fractions of the upright page, if that has geometry.
    #[serde(rename = "box", default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[f64; 4]>,
    /// What is printed under or above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    /// The file with its picture, if the job [asked](crate::Job::figures) for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl PageDetail {
    /// Its place in the text is not known yet.
    pub(crate) fn of(page: &Page, with_words: bool) -> Self {
        let word = |word: &medialens_document::Word| Word {
            text: word.text.clone(),
            bounds: word.bounds.map(edges),
            confidence: rounded(word.confidence),
        };
        let words = with_words.then(|| page.words().map(word).collect());
        Self {
            source: None,
            page: page.number,
            start: 0,
            end: 0,
            read_by: page.read_by,
            turns: 0,
            words,
        }
    }
}

impl Chunk {
    /// Its file, if it has its own, and its pages, such as `b.pdf, pages 3-4`.
    pub fn citation(&self) -> String {
        let pages = (!self.pages.is_empty()).then(|| Pages::name(&self.pages));
        Vec::from_iter(self.source.iter().map(|it| text::one_line(it)).chain(pages)).join(", ")
    }
}

impl Hit {
    pub(crate) fn new(chunk: Chunk, score: f32) -> Self {
        Self { chunk, score: rounded(score) }
    }
}

pub(crate) fn edges(bounds: Bounds) -> [f64; 4] {
    <[f32; 4]>::from(bounds).map(rounded)
}

fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4
}

fn is_zero(number: &u8) -> bool {
    *number == 0
}
