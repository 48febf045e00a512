//! What a record says of each value.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Whether an extracted value occurs in the document, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The outcome of the search.
    pub status: EvidenceStatus,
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
    /// Why a person should look at the value, even if it was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<String>,
    /// The value that came second, if the provider or another part of the input had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner_up: Option<Value>,
}

// A time is never NaN.
impl Eq for Evidence {}

/// The outcome of looking for a value in the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EvidenceStatus {
    /// It occurs there, which does not make it the right one.
    Found,
    /// It does not: it is invented, worked out or misread.
    NotFound,
    /// There is no text to look in, or it is a judgement that would not be printed.
    Unchecked,
}

impl Evidence {
    /// Whether a person should look at the value.
    pub fn is_doubtful(&self) -> bool {
        self.status == EvidenceStatus::NotFound || self.review.is_some()
    }

    pub(super) fn bare(status: EvidenceStatus) -> Self {
        Self {
            status,
            source: None,
            page: None,
            line: None,
            text: None,
            bounds: None,
            time_s: None,
            review: None,
            runner_up: None,
        }
    }
}

/// That of a value which has not been looked for.
impl Default for Evidence {
    fn default() -> Self {
        Self::bare(EvidenceStatus::Unchecked)
    }
}

/// A box on a page. It converts to and serializes as `[left, top, right, bottom]`, in fractions of
/// the upright page to four decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
