//! A printed value that a field may take.

use serde_json::Value;

use crate::{
    kinds::Kind,
    view::{CellSlice, Conventions, Place, View, overlap},
    vocabulary::bare,
};

/// A printed value that a field may take.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// As the schema wants it.
    pub value: Value,
    /// As it is printed.
    pub text: String,
    /// Where it is printed.
    pub place: Place,
    /// About 1 under a label that names the field, and under a half if little speaks for it.
    pub(crate) score: f32,
    /// Whether a label, a sum or a pattern speaks for it, and not just its place.
    pub(crate) is_grounded: bool,
    /// Whether it is put together from what is printed, and not printed itself.
    pub(crate) is_derived: bool,
    /// The lowest confidence of its words.
    pub(crate) confidence: f32,
    pub(crate) pieces: Vec<CellSlice>,
}

impl Candidate {
    pub(crate) fn new(
        view: &View,
        value: Value,
        text: &str,
        pieces: &[CellSlice],
        score: f32,
        is_grounded: bool,
    ) -> Self {
        let words = pieces.iter().flat_map(|piece| view.words(piece));
        let confidence = words.map(|word| word.confidence).fold(1.0, f32::min);
        let (text, place, pieces) = (text.into(), view.place(pieces), pieces.into());
        Self { value, text, place, score, is_grounded, is_derived: false, confidence, pieces }
    }

    /// Whether both say the same. A name may be printed with and without its legal form.
    pub(crate) fn is_same(&self, other: &Self, kind: Kind, conventions: &Conventions) -> bool {
        let (Some(own), Some(other)) = (self.value.as_str(), other.value.as_str()) else {
            return self.value == other.value;
        };
        if kind == Kind::Date {
            let first = |text| conventions.dates(text).first().map(|date| date.readings.best());
            return first(own) == first(other);
        }
        let (own, other) = (bare(own), bare(other));
        let is_long = matches!(kind, Kind::Name | Kind::Address(_));
        own == other || (is_long && (own.starts_with(&other) || other.starts_with(&own)))
    }

    pub(crate) fn shares_words_with(&self, other: &Self) -> bool {
        let shares = |a: &CellSlice, b: &CellSlice| a.cell == b.cell && overlap(&a.range, &b.range);
        self.pieces.iter().any(|own| other.pieces.iter().any(|other| shares(own, other)))
    }
}
