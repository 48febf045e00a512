//! Looks for each extracted value in the document's own text, to show which ones to doubt.
//!
//! `found` means that a value occurs in the document, not that it is the right one.

mod currencies;
mod date_order;
mod dates;
mod finding;
mod index;
mod numbers;
mod phrases;
mod pieces;
mod rows;
#[cfg(test)]
mod tests;
mod text;
mod times;
mod units;

use std::{collections::BTreeMap, ops::Range};

use medialens_document::Document;
use medialens_plugin_api::{Citation, Segment};
use serde_json::Value;

pub(crate) use self::pieces::{Merged, Piece, merge};
pub use self::{
    date_order::DateOrder,
    finding::{Evidence, EvidenceStatus, Region},
};
use self::{index::Index, rows::Cursors};
use crate::{
    error::{Error, ErrorKind, Result},
    schema::{Leaf, Schema, leaves, shorten},
    text::printable,
};

/// Below this, OCR is unsure of a word.
const MIN_CONFIDENCE: f32 = 0.8;
const MAX_REVIEW_CHARACTERS: usize = 400;

/// What an extraction's values are judged by.
pub(crate) struct Grounds<'a> {
    pub schema: Option<&'a Schema>,
    /// Each input's name and text.
    pub documents: &'a [(&'a str, &'a Document)],
    /// The segments of each transcript among them.
    pub speech: &'a [Vec<Segment>],
    pub date_order: Option<DateOrder>,
    /// The provider's own. Their page indices count through all the documents.
    pub citations: &'a BTreeMap<String, Citation>,
    /// The model was given the OCR text, so that finding a value in it proves little.
    pub was_shown_ocr: bool,
    /// Something was not read, so a value that is missing may be there.
    pub is_partial: bool,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// An occurrence of a value.
#[derive(Clone)]
struct Hit {
    /// Bytes of the [`Text`](text::Text).
    range: Range<usize>,
    /// The later pieces of an address that is printed with other text between them.
    rest: Vec<Range<usize>>,
    review: Option<String>,
    /// The number that this is a part of, if the spaces in that only group its digits.
    part_of: Option<Range<usize>>,
}

impl Hit {
    fn sure(range: Range<usize>) -> Self {
        Self { range, rest: Vec::new(), review: None, part_of: None }
    }

    /// Of the first few, the first that leaves no doubt, else the very first.
    fn best(hits: impl Iterator<Item = Self>) -> Option<Self> {
        hits.take(32).min_by_key(|hit| hit.review.is_some() || hit.part_of.is_some())
    }
}

/// The evidence for each string, number and boolean in `data`, by JSON pointer and in order, and
/// then for each null that the provider doubts.
pub(crate) fn gather(data: &Value, grounds: &Grounds<'_>) -> Result<Vec<(String, Evidence)>> {
    let index = Index::new(grounds)?;
    let leaves = leaves(data, grounds.schema);
    let hits = locate(&leaves, &index, grounds)?;
    // A provider that cites its places has weighed the confidence of their words itself.
    let doubts_ocr = grounds.was_shown_ocr
        && grounds.citations.values().all(|citation| citation.page_index.is_none());
    let entry = |(leaf, hit): (Leaf<'_>, Option<Hit>)| {
        let evidence = judge(&leaf, hit.as_ref(), &index, grounds, doubts_ocr);
        (leaf.pointer, evidence)
    };
    let nulls = doubted_nulls(data, grounds.citations).map(|(pointer, citation)| {
        let mut evidence = Evidence::bare(EvidenceStatus::Unchecked);
        adopt(citation, None, &index, &mut evidence);
        (pointer.clone(), evidence)
    });
    Ok(leaves.into_iter().zip(hits).map(entry).chain(nulls).collect())
}

/// The citations that ask for a review of a null or of an empty list.
fn doubted_nulls<'a>(
    data: &Value,
    citations: &'a BTreeMap<String, Citation>,
) -> impl Iterator<Item = (&'a String, &'a Citation)> {
    let is_nothing = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    citations.iter().filter(move |(pointer, citation)| {
        citation.review.is_some() && data.pointer(pointer).is_some_and(is_nothing)
    })
}

/// Gives the value at `pointer` one more reason for a review.
pub(crate) fn doubt(evidence: &mut BTreeMap<String, Evidence>, pointer: &str, review: &str) {
    let entry = evidence.entry(pointer.into()).or_insert(Evidence::bare(EvidenceStatus::Unchecked));
    add_review(&mut entry.review, review);
}

/// Takes back a reason that [`doubt`] has given.
pub(crate) fn undoubt(evidence: &mut BTreeMap<String, Evidence>, pointer: &str, review: &str) {
    let Some(entry) = evidence.get_mut(pointer) else { return };
    let review = format!("; {}", shorten(&printable(review), MAX_REVIEW_CHARACTERS));
    let rest = entry.review.take().map(|all| format!("; {all}").replacen(&review, "", 1));
    entry.review = rest.and_then(|rest| Some(rest.strip_prefix("; ")?.into()));
}

/// Where each value is printed.
fn locate(
    leaves: &[Leaf<'_>],
    index: &Index<'_>,
    grounds: &Grounds<'_>,
) -> Result<Vec<Option<Hit>>> {
    // Values outside lists come first, while there is still time for a thorough search.
    let mut order: Vec<usize> = (0..leaves.len()).collect();
    order.sort_by_key(|&at| leaves[at].item);
    let (mut hits, mut cursors) = (vec![None; leaves.len()], Cursors::default());
    let is_same_item =
        |a: &usize, b: &usize| leaves[*a].item.is_some_and(|it| leaves[*b].item == Some(it));
    for group in order.chunk_by(is_same_item) {
        grounds.heed_cancellation()?;
        let members: Vec<&Leaf<'_>> = group.iter().map(|&at| &leaves[at]).collect();
        let mut found = match members[0].item {
            Some(item) => cursors.find_item(item.list, &members, index),
            None => vec![index.find(members[0], index.text.all())],
        };
        for (leaf, hit) in members.iter().zip(&mut found) {
            let cited = grounds.citations.get(&leaf.pointer).and_then(|it| index.text.cited(it));
            *hit = cited.and_then(|it| index.find(leaf, it.bytes)).or(hit.take());
        }
        rows::part_numbers(&mut found);
        group.iter().zip(found).for_each(|(&at, hit)| hits[at] = hit);
    }
    Ok(hits)
}

fn judge(
    leaf: &Leaf<'_>,
    hit: Option<&Hit>,
    index: &Index<'_>,
    grounds: &Grounds<'_>,
    doubts_ocr: bool,
) -> Evidence {
    let mut evidence = match hit {
        Some(hit) => found(hit, index, doubts_ocr),
        None if grounds.is_partial || !index::should_be_printed(leaf) => {
            Evidence::bare(EvidenceStatus::Unchecked)
        }
        None => Evidence::bare(EvidenceStatus::NotFound),
    };
    if let Some(citation) = grounds.citations.get(&leaf.pointer) {
        adopt(citation, hit, index, &mut evidence);
    }
    if let Some(hit) = hit {
        index.times.mark(hit, &mut evidence);
    }
    evidence
}

fn found(hit: &Hit, index: &Index<'_>, doubts_ocr: bool) -> Evidence {
    let mut evidence = Evidence::bare(EvidenceStatus::Found);
    index.text.mark(hit, &mut evidence);
    evidence.review.clone_from(&hit.review);
    if let Some(whole) = &hit.part_of {
        let whole = &index.text.plain[whole.clone()];
        add_review(&mut evidence.review, &format!("it may be only a part of the number {whole}"));
    }
    let unsure = index.text.words_of(hit).find(|word| word.confidence < MIN_CONFIDENCE);
    if let Some(word) = unsure.filter(|_| doubts_ocr) {
        add_review(&mut evidence.review, &format!("OCR was unsure of `{}`", word.text));
    }
    evidence
}

/// Takes over what the provider says of a value. Its place gives way only to one where the value
/// is printed, if it is not printed at its own.
fn adopt(citation: &Citation, hit: Option<&Hit>, index: &Index<'_>, evidence: &mut Evidence) {
    if let Some(cited) = index.text.cited(citation)
        && hit.is_none_or(|hit| cited.bytes.contains(&hit.range.start))
    {
        index.text.mark_line(cited.line, evidence);
        evidence.bounds = citation.bounds.and_then(Region::new).or(evidence.bounds);
    }
    if let Some(review) = &citation.review {
        add_review(&mut evidence.review, review);
        let unnamed = citation.runner_up.as_ref().map(Value::to_string);
        if let Some(value) = unnamed.filter(|value| !review.contains(value.trim_matches('"'))) {
            add_review(&mut evidence.review, &format!("the runner-up is {value}"));
        }
    }
    evidence.runner_up.clone_from(&citation.runner_up);
}

fn add_review(reviews: &mut Option<String>, review: &str) {
    let review = shorten(&printable(review), MAX_REVIEW_CHARACTERS);
    match reviews {
        Some(known) if known.contains(&review) => {}
        Some(known) => known.extend(["; ", &review]),
        None => *reviews = Some(review),
    }
}

impl Grounds<'_> {
    fn heed_cancellation(&self) -> Result<()> {
        if (self.is_cancelled)() {
            Err(Error::new(ErrorKind::Cancelled, "cancelled"))
        } else {
            Ok(())
        }
    }
}

/// The entries of a list in the text's order that start within these bytes.
fn starting_within<'a, T>(
    all: &'a [T],
    within: &Range<usize>,
    start: impl Fn(&T) -> usize,
) -> &'a [T] {
    let later = &all[all.partition_point(|it| start(it) < within.start)..];
    &later[..later.partition_point(|it| start(it) < within.end)]
}
