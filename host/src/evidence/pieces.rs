//! Joins the answers to the pieces of a long input, weighing each by its own piece's text.

use std::collections::{BTreeMap, HashMap, HashSet};

use medialens_document::{
    Document,
    printed::{Conventions, Settings},
};
use medialens_plugin_api::{Citation, Doubt, PageSpan};
use serde_json::{Value, json};

use super::{
    Evidence, EvidenceStatus, SearchContext, doubted_nulls, evidence_for, index::Index, locate,
};
use crate::{
    error::Result,
    pointer,
    schema::{Occurrence, PieceAnswer, PiecePointer, Schema, Support, leaves},
    text::shorten,
};

/// A piece of an input, and the answer to it.
pub(crate) struct AnsweredPiece<'a> {
    pub data: Value,
    /// Its own pages, with their inputs' names. They have no words if they were not read.
    pub documents: &'a [(&'a str, &'a Document)],
    pub citations: BTreeMap<String, Citation>,
}

/// The answer to the whole, valid under the user's schema.
pub(crate) struct Merged {
    pub data: Value,
    /// Doubts and runners-up: the pieces' own, and where they disagree. None has a place.
    pub citations: BTreeMap<String, Citation>,
    /// How many items of lists were taken to be doubled.
    pub dropped: usize,
}

/// Merges the answers to an input's pieces, which are in order.
pub(crate) fn merge(
    schema: Option<&Schema>,
    pieces: Vec<AnsweredPiece<'_>>,
    settings: &Settings,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Merged> {
    let (mut answers, mut evidence) = (Vec::new(), Vec::new());
    for AnsweredPiece { data, documents, citations } in &pieces {
        let conventions =
            Vec::from_iter(documents.iter().map(|(_, it)| Conventions::of(it, settings)));
        let context = SearchContext {
            schema,
            documents,
            speech: &[],
            conventions: &conventions,
            has_date_order: settings.date_order.is_some(),
            citations,
            opinions: &HashMap::new(),
            min_confidence: super::DEFAULT_MIN_CONFIDENCE,
            was_shown_ocr: false,
            is_partial: false,
            is_cancelled,
        };
        let (answer, found) = with_support(data, &context)?;
        answers.push(answer);
        evidence.push(found);
    }
    let names: HashSet<_> = pieces.iter().flat_map(|it| it.documents).map(|it| it.0).collect();
    let place = |origin: &PiecePointer| {
        let found = evidence[origin.piece].get(&origin.pointer);
        place(found, pieces[origin.piece].documents, names.len() > 1)
    };
    let value = |origin: &PiecePointer| pieces[origin.piece].data.pointer(&origin.pointer);

    let whole =
        schema.map_or_else(|| Schema::new(json!({})), |it| Ok(it.clone()))?.merge(&answers)?;
    let mut citations = BTreeMap::new();
    for (pointer, choice) in whole.choices {
        let own = pieces[choice.origin.piece].citations.get(&choice.origin.pointer);
        let mut citation = own.map(without_place).unwrap_or_default();
        if let Some(rival) = &choice.rival {
            citation.runner_up = value(rival).cloned();
            citation.doubts.push(Doubt::PiecesDisagree {
                place: place(&choice.origin).into(),
                value: value(&choice.origin).cloned().unwrap_or_default().into(),
                rival_place: place(rival).into(),
                rival: value(rival).cloned().unwrap_or_default().into(),
            });
        }
        if choice.may_be_doubled {
            citation.doubts.push(Doubt::RepeatedRow { place: place(&choice.origin) });
        }
        if citation != Citation::default() {
            citations.insert(pointer, citation);
        }
    }
    for (pointer, own) in pieces.iter().flat_map(|it| doubted_nulls(&it.data, &it.citations)) {
        // By keys alone, since an index into a piece's list is none into the whole's.
        let mut keys = pointer::steps(pointer);
        if keys.try_fold(&whole.data, |value, key| value.get(key)).is_some_and(Value::is_null) {
            citations.entry(pointer.clone()).or_insert_with(|| without_place(own));
        }
    }
    Ok(Merged { data: whole.data, citations, dropped: whole.dropped })
}

/// A piece counts its pages and lines from its own start.
fn without_place(citation: &Citation) -> Citation {
    let mut citation = citation.clone();
    (citation.page_index, citation.line, citation.bounds) = (None, None, None);
    citation
}

/// A piece's answer with what its text says of each value.
fn with_support<'a>(
    data: &'a Value,
    context: &SearchContext<'_>,
) -> Result<(PieceAnswer<'a>, HashMap<String, Evidence>)> {
    let index = Index::new(context)?;
    let leaves = leaves(data, context.schema);
    let mut hits = vec![None; leaves.len()];
    locate(&leaves, &index, |at, hit| hits[at] = hit)?;
    let (mut support, mut all, mut counted) = (HashMap::new(), HashMap::new(), HashMap::new());
    for (leaf, hit) in leaves.into_iter().zip(hits) {
        let evidence = evidence_for(&leaf, hit.as_ref(), &index, false);
        let backed = match hit {
            Some(hit) => {
                let row = index.text.row_at(hit.range.start);
                let words = &index.text.plain[index.text.rows[row].bytes.clone()];
                let (words, printed) =
                    (shorten(words, 200).to_lowercase(), &index.text.plain[hit.range]);
                let is_sentence = words.split(' ').count() > 7
                    && !words.contains("  ")
                    && !words.contains(['|', ';', '\t']);
                Support::Printed(Occurrence {
                    is_sure: evidence.doubts.is_empty(),
                    row,
                    is_running: index.text.rows[row].is_running,
                    is_carried_over: index
                        .conventions_at(index.text.rows[row].bytes.start)
                        .is_some_and(|it| is_carried_over(&words, it)),
                    is_mention: is_sentence
                        && !printed.contains(char::is_numeric)
                        && 2 * printed.len() < words.len(),
                    times: *counted
                        .entry(printed)
                        .or_insert_with(|| index.text.plain.matches(printed).count()),
                })
            }
            None if evidence.status == EvidenceStatus::Unchecked => Support::Unknown,
            None if index.text.rows.is_empty() => Support::Unknown,
            None => Support::Missing,
        };
        support.insert(leaf.pointer.clone(), backed);
        all.insert(leaf.pointer, evidence);
    }
    Ok((PieceAnswer { data, support }, all))
}

/// Where a value is printed, or else where its piece lies.
fn place(found: Option<&Evidence>, piece: &[(&str, &Document)], names_source: bool) -> PageSpan {
    let mut pages = piece.iter().flat_map(|(_, document)| &document.pages).map(|page| page.number);
    let all = pages.next().map(|first| [first, pages.next_back().unwrap_or(first)]);
    let source = found.and_then(|it| it.source.as_deref()).or(piece.first().map(|(name, _)| *name));
    PageSpan {
        source: source.filter(|_| names_source).map(String::from),
        pages: found.and_then(|it| it.page).map(|page| [page; 2]).or(all),
    }
}

/// Whether a line says that it repeats one of the page before.
fn is_carried_over(line: &str, conventions: &Conventions) -> bool {
    let terms = conventions.vocabulary().after(line).terms(line);
    terms.iter().any(|(_, term)| term.is_among(&["carried", "forward"]))
}
