//! A printed value that a field may take.

use serde_json::Value;

use crate::{
    Answer, Doubt,
    kinds::Kind,
    scoring::{Feature, Features, Group, Signal, Signals},
    view::{CellSlice, Conventions, View, overlap},
    vocabulary::bare,
};

/// A value counts as labelled from this fit on.
pub(crate) const LABELLED: f32 = 0.6;

/// What speaks for a value beyond its place on the page, if no label does.
const GROUNDS: [Feature; 19] = {
    use Feature::*;
    [
        Settled,
        Taxed,
        Balanced,
        Summed,
        Evident,
        OnlyDate,
        OnlyFreeDate,
        Stamped,
        OwnSide,
        LegalForm,
        HasDomain,
        JustName,
        PartyNamed,
        Owned,
        AtAmount,
        NamedCurrency,
        OwnDate,
        Spelled,
        Governs,
    ]
};

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    /// As the schema wants it.
    pub value: Value,
    pub pieces: Vec<CellSlice>,
    pub features: Features,
    /// Whether it is put together from what is printed, and not printed itself.
    pub is_derived: bool,
}

impl Candidate {
    pub fn new(value: Value, pieces: &[CellSlice], features: Features) -> Self {
        Self { value, pieces: pieces.into(), features, is_derived: false }
    }

    /// How well any label names its field.
    pub fn label_fit(&self) -> f32 {
        use Feature::{Defined, Label, Prompted, Stated, UnderHeading};
        [Label, Prompted, Defined, Stated, UnderHeading]
            .map(|it| self.features.get(it))
            .into_iter()
            .fold(0.0, f32::max)
    }

    /// Whether only its place speaks for it.
    pub fn is_unlabelled(&self) -> bool {
        self.label_fit() < LABELLED && !self.features.has_any(&GROUNDS)
    }

    pub fn shares_words_with(&self, other: &Self) -> bool {
        let shares = |a: &CellSlice, b: &CellSlice| a.cell == b.cell && overlap(&a.range, &b.range);
        self.pieces.iter().any(|own| other.pieces.iter().any(|other| shares(own, other)))
    }

    pub fn answer(&self, group: Group, view: &View) -> Answer {
        let has = |all: &[Feature]| self.features.has_any(all);
        let is_unlabelled = self.is_unlabelled();
        let is_role = matches!(group, Group::Total | Group::Due | Group::Part | Group::Number);
        let rests_on_label = (group.needs_label() || is_role) && !has(&GROUNDS);
        let signals = Signals::of(Signal::Unlabelled, is_unlabelled)
            .with(Signal::Misfit, f32::from(rests_on_label) * (1.0 - self.label_fit()))
            .with(Signal::StandIn, has(&[Feature::StandIn]) && !has(&[Feature::OwnDate]))
            .with(Signal::SpelledLabel, self.features.get(Feature::Spelled))
            .with(Signal::Repeated, has(&[Feature::Repeats]))
            .with(Signal::FreeText, has(&[Feature::LacksKind, Feature::AroundKind]))
            .with(Signal::SeveralLines, self.pieces.len() > 1)
            .with(
                Signal::InProse,
                has(&[Feature::Defined, Feature::Stated, Feature::UnderHeading]),
            );
        let mut answer = Answer {
            value: Some(self.value.clone()),
            place: (!self.pieces.is_empty()).then(|| view.place(&self.pieces)),
            is_derived: self.is_derived,
            doubt: has(&[Feature::SharedSign]).then_some(Doubt::SharedSign),
            weakness: is_unlabelled.then_some(Doubt::Unlabelled),
            group,
            signals,
            ..Answer::default()
        };
        let words = self.pieces.iter().flat_map(|piece| view.words(piece));
        let words = words.filter(|word| word.text.contains(char::is_alphanumeric));
        answer.note_reading(words.map(|word| (word.confidence, word.text.len())));
        answer
    }
}

/// Whether two values are the same but for case, spaces and punctuation.
pub fn are_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) => bare(a) == bare(b),
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equal(a, b))
        }
        (Value::Object(own), Value::Object(other)) => {
            own.keys().chain(other.keys()).all(|key| are_equal(&a[key], &b[key]))
        }
        _ => a == b,
    }
}

/// Whether two values of a kind say the same. A name may be printed with and without its legal form.
pub(crate) fn are_same(a: &Value, b: &Value, kind: Kind, conventions: &Conventions) -> bool {
    let (Some(a), Some(b)) = (a.as_str(), b.as_str()) else {
        return a == b || a.as_f64().is_some_and(|it| Some(it) == b.as_f64());
    };
    let first = |text| first_day(text, conventions);
    if kind == Kind::Date && first(a).is_some() {
        return first(a) == first(b);
    }
    let (a, b) = (bare(a), bare(b));
    let is_long = matches!(kind, Kind::Name | Kind::Address(_)) && a.len().min(b.len()) > 2;
    a == b || (is_long && (a.starts_with(&b) || b.starts_with(&a)))
}

/// The likeliest reading of the first date in a text.
pub(crate) fn first_day(text: &str, conventions: &Conventions) -> Option<jiff::civil::Date> {
    Some(conventions.dates(text).first()?.readings.best())
}
