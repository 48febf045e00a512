//! Looks for each extracted value in the document's own text, to show which ones to doubt.
//!
//! `found` means that a value occurs in the document, not that it is the right one.

mod confidence;
mod currencies;
mod date_order;
mod dates;
mod finding;
mod index;
mod numbers;
mod opinion;
mod phrases;
mod pieces;
mod rows;
#[cfg(test)]
mod tests;
mod text;
mod times;
mod units;

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use medialens_document::{Document, printed::Conventions};
use medialens_plugin_api::{Citation, Doubt, Segment};
use serde_json::Value;

pub(crate) use self::{
    confidence::DEFAULT_MIN as DEFAULT_MIN_CONFIDENCE,
    opinion::{Opinion, opinions},
    pieces::{AnsweredPiece, Merged, merge},
};
pub use self::{
    date_order::DateOrder,
    finding::{Evidence, EvidenceStatus, Region},
};
use self::{index::Index, rows::Cursors};
use crate::{
    error::{Error, ErrorKind, Result},
    pointer,
    schema::{Leaf, Schema, leaves},
};

/// Below this, OCR is unsure of a word.
const MIN_CONFIDENCE: f32 = 0.8;

/// The text that an extraction's values are looked for in, and how to search it.
pub(crate) struct SearchContext<'a> {
    pub schema: Option<&'a Schema>,
    /// Each input's name and text.
    pub documents: &'a [(&'a str, &'a Document)],
    /// The segments of each transcript among them.
    pub speech: &'a [Vec<Segment>],
    /// Those of each document.
    pub conventions: &'a [Conventions],
    /// Whether the user has said how dates are written.
    pub has_date_order: bool,
    /// The provider's own. Their page indices count through all the documents.
    pub citations: &'a BTreeMap<String, Citation>,
    /// The layout's, on the values of a provider that gives no confidence.
    pub opinions: &'a HashMap<String, Opinion>,
    /// The job's. The schema may give a field another.
    pub min_confidence: f64,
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
    doubt: Option<Doubt>,
    /// The other way to read it, if that is the doubt.
    rival: Option<Value>,
    /// The number that this is a part of, if the spaces in that only group its digits.
    part_of: Option<Range<usize>>,
}

impl Hit {
    fn sure(range: Range<usize>) -> Self {
        Self { range, rest: Vec::new(), doubt: None, rival: None, part_of: None }
    }

    /// Of the first few, the first that leaves no doubt, else the very first.
    fn best(hits: impl Iterator<Item = Self>) -> Option<Self> {
        hits.take(32).min_by_key(|hit| hit.doubt.is_some() || hit.part_of.is_some())
    }
}

/// The evidence for each string, number and boolean in `data`, by JSON pointer and in order, and
/// then for each null.
pub(crate) fn gather(data: &Value, context: &SearchContext<'_>) -> Result<Vec<(String, Evidence)>> {
    let index = Index::new(context)?;
    let leaves = leaves(data, context.schema);
    // A provider that cites its places has weighed the confidence of their words itself.
    let doubts_ocr = context.was_shown_ocr
        && context.citations.values().all(|citation| citation.page_index.is_none());
    let mut all = vec![<(String, Evidence)>::default(); leaves.len()];
    locate(&leaves, &index, |at, hit| {
        all[at].1 = evidence_for(&leaves[at], hit.as_ref(), &index, doubts_ocr);
    })?;
    all.iter_mut().zip(leaves).for_each(|((pointer, _), leaf)| *pointer = leaf.pointer);
    let rate = |pointer: &str, citation, evidence: &mut Evidence| {
        let least = least(context.schema, pointer, context.min_confidence);
        confidence::rate(evidence, citation, context.opinions.get(pointer).cloned(), least);
    };
    all.iter_mut().for_each(|(pointer, it)| rate(pointer, context.citations.get(pointer), it));
    for (pointer, citation) in nulls(data, context) {
        let mut evidence = Evidence::default();
        citation.inspect(|it| add_citation(it, None, &index, &mut evidence));
        rate(&pointer, citation, &mut evidence);
        all.push((pointer, evidence));
    }
    Ok(all)
}

/// A provider's doubts alone, where no text is looked in.
pub(crate) fn unchecked(
    citations: &BTreeMap<String, Citation>,
    schema: Option<&Schema>,
    min_confidence: f64,
) -> BTreeMap<String, Evidence> {
    let rate = |(pointer, citation): (&String, &Citation)| {
        let runner_up = citation.runner_up.clone();
        let mut evidence =
            Evidence { doubts: doubts_of(citation).collect(), runner_up, ..Evidence::default() };
        confidence::rate(
            &mut evidence,
            Some(citation),
            None,
            least(schema, pointer, min_confidence),
        );
        (!evidence.doubts.is_empty()).then(|| (pointer.clone(), evidence))
    };
    citations.iter().filter_map(rate).collect()
}

/// The evidence of a value whose confidence is known, such as one in a payment code.
pub(crate) fn rated(mut evidence: Evidence, confidence: f64, least: f64) -> Evidence {
    evidence.settle();
    evidence.confidence = confidence;
    confidence::hold_to(&mut evidence, least);
    evidence
}

pub(crate) fn least(schema: Option<&Schema>, pointer: &str, otherwise: f64) -> f64 {
    schema.and_then(|it| it.min_confidence(pointer)).unwrap_or(otherwise)
}

/// Each null and empty list, and each field that is left out though something is known of it. A
/// null object has the citation of its least likely field.
fn nulls<'a>(data: &Value, context: &SearchContext<'a>) -> BTreeMap<String, Option<&'a Citation>> {
    let (mut all, mut pending) = (BTreeMap::new(), vec![(String::new(), data)]);
    while let Some((at, value)) = pending.pop() {
        let child = |step: &str, inner| (pointer::child(&at, step), inner);
        match value {
            Value::Object(members) => {
                pending.extend(members.iter().map(|(key, it)| child(key, it)))
            }
            Value::Array(items) if !items.is_empty() => {
                pending.extend(
                    items.iter().enumerate().map(|(index, it)| child(&index.to_string(), it)),
                );
            }
            Value::Null | Value::Array(_) => {
                let inside = pointer::within(context.citations, &at).map(|(_, citation)| citation);
                let least = inside.min_by(|a, b| {
                    a.confidence.unwrap_or(0.0).total_cmp(&b.confidence.unwrap_or(0.0))
                });
                all.insert(at, least);
            }
            _ => {}
        }
    }
    let is_left_out = |at: &&String| {
        let around = pointer::ancestors(at).filter_map(|outer| data.pointer(outer)).last();
        data.pointer(at).is_none()
            && around.is_some_and(Value::is_object)
            && context.schema.is_some_and(|it| it.field(at).is_some())
    };
    let known = context.citations.keys().chain(context.opinions.keys());
    all.extend(known.filter(is_left_out).map(|at| (at.clone(), context.citations.get(at))));
    all
}

/// The citations that ask for a review of a null or of an empty list.
fn doubted_nulls<'a>(
    data: &Value,
    citations: &'a BTreeMap<String, Citation>,
) -> impl Iterator<Item = (&'a String, &'a Citation)> {
    let is_nothing = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    citations.iter().filter(move |(pointer, citation)| {
        doubts_of(citation).next().is_some() && data.pointer(pointer).is_some_and(is_nothing)
    })
}

/// Gives the index of each value, and where it is printed.
fn locate(
    leaves: &[Leaf<'_>],
    index: &Index<'_>,
    mut take: impl FnMut(usize, Option<Hit>),
) -> Result<()> {
    // Values outside lists come first, while there is still time for a thorough search.
    let mut order: Vec<usize> = (0..leaves.len()).collect();
    order.sort_by_key(|&at| leaves[at].item);
    let mut cursors = Cursors::default();
    let is_same_item =
        |a: &usize, b: &usize| leaves[*a].item.is_some_and(|it| leaves[*b].item == Some(it));
    for group in order.chunk_by(is_same_item) {
        index.context.check_cancelled()?;
        let members: Vec<&Leaf<'_>> = group.iter().map(|&at| &leaves[at]).collect();
        let cited = |leaf: &Leaf| index.text.cited(index.context.citations.get(&leaf.pointer)?);
        let in_rows = members.iter().map(|leaf| index.find(leaf, cited(leaf)?.bytes.clone()));
        let in_rows = Vec::from_iter(in_rows);
        let mut found = match members[0].item {
            Some(item) if in_rows.iter().all(Option::is_some) => {
                cursors.pass(item.list, in_rows.iter().flatten(), index);
                vec![None; members.len()]
            }
            Some(item) => cursors.find_item(item.list, &members, index),
            None => vec![index.find(members[0], index.text.all())],
        };
        for ((leaf, hit), in_row) in members.iter().zip(&mut found).zip(in_rows) {
            let over_rows = || index.text.words_from(&cited(leaf)?, leaf.value.as_str()?);
            *hit = in_row.or(hit.take()).or_else(over_rows);
        }
        rows::find_debits(&members, &mut found, index);
        rows::split_numbers(&mut found);
        group.iter().zip(found).for_each(|(&at, hit)| take(at, hit));
    }
    Ok(())
}

fn evidence_for(
    leaf: &Leaf<'_>,
    hit: Option<&Hit>,
    index: &Index<'_>,
    doubts_ocr: bool,
) -> Evidence {
    let citation = index.context.citations.get(&leaf.pointer);
    let mut evidence = match hit {
        Some(hit) => found(hit, index, doubts_ocr),
        None if citation.is_some_and(|it| it.is_derived) => Evidence::default(),
        None if index.context.is_partial || !index.should_be_printed(leaf) => Evidence::default(),
        None => Evidence {
            status: EvidenceStatus::NotFound,
            doubts: vec![Doubt::NotFound],
            ..Evidence::default()
        },
    };
    if let Some(citation) = citation {
        add_citation(citation, hit, index, &mut evidence);
    }
    if let Some(hit) = hit {
        evidence.runner_up = hit.rival.clone().or(evidence.runner_up.take());
        index.times.mark(hit, &mut evidence);
    }
    evidence
}

fn found(hit: &Hit, index: &Index<'_>, doubts_ocr: bool) -> Evidence {
    let mut evidence = Evidence { status: EvidenceStatus::Found, ..Evidence::default() };
    index.text.mark(hit, &mut evidence);
    let whole = hit.part_of.clone().map(|whole| index.text.plain[whole].into());
    let unsure =
        index.text.words_of(hit).find(|word| doubts_ocr && word.confidence < MIN_CONFIDENCE);
    let doubts = [
        hit.doubt.clone(),
        whole.map(|number| Doubt::PartOfNumber { number }),
        unsure.map(|word| Doubt::Illegible { word: Some(word.text.clone()) }),
    ];
    doubts.into_iter().flatten().for_each(|doubt| evidence.doubt(doubt));
    evidence
}

/// Copies the provider's doubts and runner-up. The place that it cites is used too, unless the
/// value was found only somewhere else.
fn add_citation(
    citation: &Citation,
    hit: Option<&Hit>,
    index: &Index<'_>,
    evidence: &mut Evidence,
) {
    if let Some(cited) = index.text.cited(citation)
        && hit.is_none_or(|hit| cited.bytes.contains(&hit.range.start))
    {
        index.text.mark_line(cited.line, evidence);
        evidence.bounds = citation.bounds.and_then(Region::new).or(evidence.bounds);
    }
    evidence.runner_up.clone_from(&citation.runner_up);
    evidence.lesson.clone_from(&citation.lesson);
    doubts_of(citation).for_each(|doubt| evidence.doubt(doubt));
}

/// A provider's doubts, including its free-text `review`.
fn doubts_of(citation: &Citation) -> impl Iterator<Item = Doubt> {
    let own = citation.review.clone().map(|message| Doubt::Other { message });
    citation.doubts.iter().cloned().chain(own)
}

impl SearchContext<'_> {
    fn check_cancelled(&self) -> Result<()> {
        if (self.is_cancelled)() {
            return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
        }
        Ok(())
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
