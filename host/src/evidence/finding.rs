//! What a record says of each value.

use medialens_document::Bounds;
use medialens_plugin_api::Doubt;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Map, Value, json};

use super::confidence;
use crate::doubt;

/// Whether an extracted value occurs in the document, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The outcome of the search.
    pub status: EvidenceStatus,
    /// From 0 to 1, the share of such values that are right.
    #[serde(default)]
    pub confidence: f64,
    /// The input in which the value is printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The page on which the value starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// The line of that page's text, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// That line as printed, or a transcript's segment, cut to 200 characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Where the value lies, if the page has geometry.
    #[serde(rename = "box", default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Region>,
    /// In a recording, the second at which the segment starts that says the value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_s: Option<f64>,
    /// Why a person should look at the value. They serialize as their codes, and if any has facts,
    /// whole as `doubt_details` too.
    #[serde(flatten, serialize_with = "write_doubts", deserialize_with = "read_doubts")]
    #[schemars(with = "SerializedDoubts")]
    pub doubts: Vec<Doubt>,
    /// The doubts in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<String>,
    /// The value that came second, if the provider or another part of the input had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner_up: Option<Value>,
    /// The earlier document whose lesson speaks for the value, if any does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson: Option<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct SerializedDoubts {
    /// The codes of the reasons to look at the value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    doubts: Vec<String>,
    /// If any of those has facts, each `code` with its facts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    doubt_details: Vec<Map<String, Value>>,
}

fn write_doubts<S: Serializer>(all: &[Doubt], to: S) -> Result<S::Ok, S::Error> {
    let mut details = Vec::from_iter(all.iter().flat_map(|it| Map::deserialize(json!(it))));
    let doubts = details.iter().filter_map(|it| it["code"].as_str()).map(String::from).collect();
    if details.iter().all(|it| it.len() == 1) {
        details.clear();
    }
    SerializedDoubts { doubts, doubt_details: details }.serialize(to)
}

fn read_doubts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Doubt>, D::Error> {
    let SerializedDoubts { doubts, doubt_details } = Deserialize::deserialize(from)?;
    let all = match doubt_details.is_empty() {
        true => doubts.iter().map(|code| json!({"code": code})).collect(),
        false => json!(doubt_details),
    };
    serde_json::from_value(all).map_err(de::Error::custom)
}

/// The outcome of looking for a value in the document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EvidenceStatus {
    /// It occurs there, which does not make it the right one.
    Found,
    /// It does not: it is invented, worked out or misread.
    NotFound,
    /// There is no text to look in, or it is a judgement that would not be printed.
    #[default]
    Unchecked,
}

impl Default for Evidence {
    /// That of a value against which nothing is known.
    fn default() -> Self {
        let (status, source, page, line, text, bounds, time_s, doubts, review, runner_up) =
            Default::default();
        Self {
            status,
            confidence: 1.0,
            source,
            page,
            line,
            text,
            bounds,
            time_s,
            doubts,
            review,
            runner_up,
            lesson: None,
        }
    }
}

impl Evidence {
    /// Whether a person should look at the value.
    pub fn is_doubtful(&self) -> bool {
        self.status == EvidenceStatus::NotFound || self.review.is_some()
    }

    /// That of a value which `text` shows, though it may not spell it.
    #[must_use]
    pub(crate) fn found_at(
        self,
        source: &str,
        page: u32,
        text: &str,
        bounds: Option<Bounds>,
    ) -> Self {
        let (source, page, text) = (Some(source.into()), Some(page), Some(text.into()));
        Self {
            status: EvidenceStatus::Found,
            source,
            page,
            text,
            bounds: bounds.map(Region::from),
            ..self
        }
    }

    /// Gives it one more reason for a review, whatever its confidence, and halves that.
    pub(crate) fn doubt(&mut self, doubt: Doubt) {
        if !self.doubts.contains(&doubt) {
            self.confidence *= confidence::share_after_rating(&doubt);
            self.doubts.push(doubt);
        }
        self.explain();
    }

    /// Takes back doubts that were [cast](Self::doubt) after it was rated.
    pub(crate) fn retain_doubts(&mut self, mut stays: impl FnMut(&Doubt) -> bool) {
        for doubt in self.doubts.extract_if(.., |it| !stays(it)) {
            self.confidence = (self.confidence / confidence::share_after_rating(&doubt)).min(1.0);
        }
        self.explain();
    }

    /// The same for the doubts that are over, if it has any.
    pub(crate) fn take_back(&mut self, is_over: impl Fn(&Doubt) -> bool) {
        if self.doubts.iter().any(&is_over) {
            self.retain_doubts(|it| !is_over(it));
        }
    }

    /// Takes the value to be right, since a person or an e-invoice says so.
    pub(crate) fn settle(&mut self) {
        (self.confidence, self.doubts, self.runner_up, self.review) = (1.0, Vec::new(), None, None);
        if self.status == EvidenceStatus::NotFound {
            self.status = EvidenceStatus::Unchecked;
        }
    }

    pub(crate) fn explain(&mut self) {
        self.review = doubt::review(&self.doubts, self.runner_up.as_ref());
    }
}

/// A box on a page. It converts to and serializes as `[left, top, right, bottom]`, in fractions of
/// the upright page to four decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct Region([u16; 4]);

impl Region {
    const STEPS: f64 = 10_000.0;

    /// `None` for what is no box.
    pub(super) fn new(edges: [f32; 4]) -> Option<Self> {
        (edges[0] <= edges[2] && edges[1] <= edges[3]).then(|| edges.map(f64::from).into())
    }
}

impl From<[f64; 4]> for Region {
    fn from(edges: [f64; 4]) -> Self {
        Self(edges.map(|edge| (edge.clamp(0.0, 1.0) * Self::STEPS).round() as u16))
    }
}

impl From<Region> for [f64; 4] {
    fn from(region: Region) -> Self {
        region.0.map(|edge| f64::from(edge) / Region::STEPS)
    }
}

impl From<Bounds> for Region {
    fn from(bounds: Bounds) -> Self {
        <[f32; 4]>::from(bounds).map(f64::from).into()
    }
}

impl From<Region> for Bounds {
    fn from(region: Region) -> Self {
        <[f64; 4]>::from(region).map(|edge| edge as f32).into()
    }
}
