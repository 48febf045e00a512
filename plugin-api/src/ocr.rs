//! What OCR finds in a picture.

use serde::{Deserialize, Serialize};

/// The printed words of one picture, in any order. The host finds lines, columns and tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OcrPage {
    /// The quarter turns, clockwise, that make the picture upright.
    pub turns: u8,
    /// The slope of the lines on the upright page, in radians. It is positive if they fall to the
    /// right.
    pub skew: f32,
    /// The words.
    pub words: Vec<OcrWord>,
    /// The boxes, like a word's, of lines of print that were found but not read, or only in part.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<[f32; 4]>,
}

/// A run of characters without a space.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OcrWord {
    /// What it reads.
    pub text: String,
    /// Its left, top, right and bottom, as fractions of the upright page. On a sloping line this is
    /// a level box of the word's own width and height, around its centre.
    #[serde(rename = "box")]
    pub bounds: [f32; 4],
    /// How sure the least sure of its characters is, from 0 to 1.
    pub confidence: f32,
    /// The quarter turns, clockwise, from level to its line on the upright page. With 1, that runs
    /// down the page.
    pub turns: u8,
}

impl OcrWord {
    /// Describes a word.
    pub fn new(text: impl Into<String>, bounds: [f32; 4], confidence: f32) -> Self {
        Self { text: text.into(), bounds, confidence, turns: 0 }
    }
}
