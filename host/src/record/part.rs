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

    /// Whether it has the page on which another starts, and on a page of several papers that paper.
    pub(crate) fn holds_start_of(&self, other: &Self) -> bool {
        let papers = self.bounds.map(Bounds::from).zip(other.bounds.map(Bounds::from));
        self.attachment == other.attachment
            && other.pages.first().is_some_and(|first| self.pages.contains(first))
            && papers.is_none_or(|(own, other)| own.has_middle_of(other))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_papers_hold_the_start_of_each_and_of_no_other() {
        let paper = |left: f64, right: f64| DocumentPart {
            pages: vec![1],
            bounds: Some([left, 0.1, right, 0.9].into()),
            ..DocumentPart::default()
        };
        let (joined, papers) =
            (paper(0.35, 1.0), [paper(0.0, 0.3), paper(0.35, 0.65), paper(0.7, 1.0)]);
        assert_eq!(papers.map(|it| joined.holds_start_of(&it)), [false, true, true]);
    }
}
