//! A field's value, with how far to trust it.

use std::sync::Arc;

use medialens_plugin_api::Doubt;
use serde_json::{Value, json};

use crate::{
    Cell, Place,
    ranking::Ranking,
    scoring::{Group, Signal, Signals, Weights},
};

/// The confidence under which OCR may well have misread a word.
pub(crate) const LEGIBLE: f32 = 0.9;
/// The most confidence of a value that has a doubt of its own, and of any.
const DOUBTED: f32 = 0.7;
const CERTAIN: f32 = 0.999;

/// What the layout says about one field.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// `None` if nothing fits.
    pub value: Option<Value>,
    /// The share of such answers that are right.
    pub confidence: f32,
    /// Where the value is printed.
    pub place: Option<Place>,
    /// Whether the value is worked out from those at its place, and not printed itself.
    pub is_derived: bool,
    /// What was found to be amiss.
    pub doubt: Option<Doubt>,
    /// Without that, what most lowers its confidence.
    pub weakness: Option<Doubt>,
    /// The rows that a list leaves out, or should, each as a doubt.
    pub left_out: Vec<Doubt>,
    /// The value that came second.
    pub runner_up: Option<Value>,
    /// The name of the document whose lesson speaks for it.
    pub lesson: Option<String>,
    /// The cells of a list.
    pub inner: Vec<Cell>,
    /// Its share among the answers that its field may have, if it was chosen among any.
    pub(crate) likelihood: Option<f32>,
    pub(crate) group: Group,
    pub(crate) signals: Signals,
    pub(crate) ranking: Option<Arc<Ranking>>,
}

impl Answer {
    /// Whether it is more than a null or an empty list.
    pub fn has_value(&self) -> bool {
        self.value
            .as_ref()
            .is_some_and(|it| !it.is_null() && it.as_array().is_none_or(|all| !all.is_empty()))
    }

    /// The answer for each of its cells, with that one's JSON pointer within it.
    pub fn cells(&self) -> impl Iterator<Item = (&str, Self)> {
        self.inner.iter().map(|cell| (&*cell.pointer, cell.answer(self.value.as_ref())))
    }

    /// What `tools/fit` learns from: its signals, and the features of each candidate.
    pub fn example(&self) -> Value {
        let candidates = self.ranking.as_ref().map(|it| it.to_json());
        let group = format!("{:?}", self.group);
        json!({"group": group, "signals": self.signals.to_json(), "ranking": candidates})
    }

    pub(crate) fn doubted(self, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), confidence: self.confidence.min(DOUBTED), ..self }
    }

    /// Whether nothing speaks against it so far.
    pub(crate) fn is_plain(&self) -> bool {
        self.doubt.is_none() && self.weakness.is_none()
    }

    /// Says how sure OCR is of each of its words, and how long they are.
    pub(crate) fn note_reading(&mut self, words: impl IntoIterator<Item = (f32, usize)>) {
        let read = Vec::from_iter(words.into_iter().filter(|(confidence, _)| *confidence < 1.0));
        let Some(worst) = read.iter().map(|(confidence, _)| *confidence).reduce(f32::min) else {
            return;
        };
        let mean = read.iter().map(|(confidence, _)| confidence).sum::<f32>() / read.len() as f32;
        let length: usize = read.iter().map(|(_, length)| length).sum();
        self.signals.set(Signal::ByOcr, true);
        // Most words are read with nearly 1, so the small differences are drawn out.
        self.signals.set(Signal::WorstWord, (1.0 - worst).sqrt());
        self.signals.set(Signal::MeanWord, 1.0 - mean);
        self.signals.set(Signal::OcrLength, (length as f32).ln_1p());
        if worst < LEGIBLE {
            self.weakness.get_or_insert(Doubt::Illegible { word: None });
        }
    }

    /// Gives it and its cells their confidence.
    pub(crate) fn rate(&mut self, weights: &Weights) {
        const HIGH: f32 = 3.0;

        let share = self.likelihood.map_or(0.5, |it| it.clamp(1.0 - CERTAIN, CERTAIN));
        let odds = (share / (1.0 - share)).ln();
        self.signals.set(Signal::Bias, true);
        self.signals.set(Signal::Null, !self.has_value());
        self.signals.set(Signal::Doubted, self.doubt.is_some());
        if self.has_value() {
            self.signals.set(Signal::Odds, odds);
            self.signals.set(Signal::HighOdds, (odds - HIGH).max(0.0));
        } else {
            self.signals.set(Signal::NullOdds, odds);
        }
        let most = if self.doubt.is_some() { DOUBTED } else { CERTAIN };
        self.confidence = weights.confidence(self.group, &self.signals).min(most);
        self.inner.iter_mut().for_each(|cell| cell.rate(self.value.as_ref(), weights));
    }
}
