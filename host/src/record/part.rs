//! Where one of several documents lies in its input.

use std::fmt;

use medialens_document::Bounds;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{evidence::Region, normalize::Pages, text};

/// One of several documents in an input. It displays as its place, such as `pages 3-4 of b.pdf`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DocumentPart {
    /// Which it is, from 1.
    pub number: u32,
    /// Each of its pages, in the input or in its attachment.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<u32>,
    /// Where it lies on its page, if that shows several papers.
    #[serde(rename = "box", default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Region>,
    /// The attachment that it is in, or starts in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attachment: Option<String>,
}

impl DocumentPart {
    /// Whether both start at one place. A later run may number them otherwise, end one a page later
    /// or draw its box a little wider.
    pub(crate) fn starts_as(&self, other: &Self) -> bool {
        let is_same_paper = match [self, other].map(|it| it.bounds.map(Bounds::from)) {
            [Some(own), Some(other)] => own.has_middle_of(other) && other.has_middle_of(own),
            [own, other] => own == other,
        };
        (&self.attachment, self.pages.first()) == (&other.attachment, other.pages.first())
            && is_same_paper
    }

    /// Whether it has the page on which another starts, and that is no other paper on it.
    pub(crate) fn holds_start_of(&self, other: &Self) -> bool {
        self.attachment == other.attachment
            && other.pages.first().is_some_and(|first| self.pages.contains(first))
            && (self.bounds.is_none() || other.bounds.is_none())
    }
}

impl fmt::Display for DocumentPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = [
            self.bounds.map(|_| format!("paper {}", self.number)),
            (!self.pages.is_empty()).then(|| Pages::name(&self.pages)),
            self.attachment.as_deref().map(text::one_line),
        ];
        f.write_str(&Vec::from_iter(places.into_iter().flatten()).join(" of "))
    }
}
