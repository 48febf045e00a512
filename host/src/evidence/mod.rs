//! Looks for each extracted value in the document's own text, to show which ones to doubt.
//!
//! `found` means that a value occurs in the document, not that it is the right one.

mod dates;
mod document;
mod numbers;
mod phrases;
#[cfg(test)]
mod tests;
mod times;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::dates::DateOrder;
use self::document::Document;
use crate::schema::{Leaf, Schema, leaves};

/// The text of one page, from a text layer, OCR or a transcript.
#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub number: u32,
    pub text: String,
}

/// Whether an extracted value occurs in the document, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The outcome of the search.
    pub status: EvidenceStatus,
    /// The page on which the value starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// The line of that page's text, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// That line as printed, cut to 200 characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Why a value that was found is doubtful all the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<String>,
}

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

    fn bare(status: EvidenceStatus) -> Self {
        Self { status, page: None, line: None, text: None, review: None }
    }
}

/// An occurrence of a value.
struct Hit {
    /// An index into the lines of all pages.
    line: usize,
    review: Option<String>,
}

impl Hit {
    fn sure(line: usize) -> Self {
        Self { line, review: None }
    }

    /// The first that leaves no doubt, else the first.
    fn best(mut hits: impl Iterator<Item = Self>) -> Option<Self> {
        let first = hits.next()?;
        let sure = first.review.as_ref().and_then(|_| hits.find(|hit| hit.review.is_none()));
        sure.or(Some(first))
    }
}

/// The evidence for each string, number and boolean in `data`, by JSON pointer and in order.
/// Without `pages` there is no source of text, and everything is unchecked.
pub(crate) fn check(
    data: &Value,
    schema: Option<&Schema>,
    pages: Option<&[Page]>,
    date_order: Option<DateOrder>,
) -> Vec<(String, Evidence)> {
    let document = pages.map(|pages| Document::new(pages, date_order));
    let judge = |leaf: Leaf<'_>| {
        let evidence = document.as_ref().and_then(|document| look_for(&leaf, document));
        (leaf.pointer, evidence.unwrap_or(Evidence::bare(EvidenceStatus::Unchecked)))
    };
    leaves(data, schema).into_iter().map(judge).collect()
}

/// `None` for a value that the document would not be expected to print.
fn look_for(leaf: &Leaf<'_>, document: &Document<'_>) -> Option<Evidence> {
    let speaks_of_summary = |text: &str| text.to_lowercase().contains("summar");
    let hit = match leaf.value {
        _ if leaf.is_choice => return None,
        Value::Number(number) => document.find_number(number),
        Value::String(text)
            if text.contains(char::is_alphanumeric) && !speaks_of_summary(leaf.name) =>
        {
            let hit = document.find_text(text.trim());
            if hit.is_none() && (speaks_of_summary(leaf.description) || is_prose(text)) {
                return None;
            }
            hit
        }
        _ => return None,
    };
    Some(hit.map_or(Evidence::bare(EvidenceStatus::NotFound), |hit| document.cite(hit)))
}

/// Whether text reads as sentences of the model's own, unlike a name, an address or a title.
fn is_prose(text: &str) -> bool {
    let words = text.split_whitespace().count();
    let is_plain = |word: &&str| word.starts_with(char::is_lowercase);
    let plain = text.split_whitespace().filter(is_plain).count();
    let is_sentence = text.trim_end().ends_with(['.', '!', '?']);
    words > 30
        || text.contains('。')
        || (words >= if is_sentence { 6 } else { 12 } && plain * 2 > words)
}
