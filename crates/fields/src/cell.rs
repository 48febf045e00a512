//! The answer for one cell of a list. A long list has a hundred thousand, so they are kept small.

use medialens_plugin_api::Doubt;
use serde_json::Value;

use crate::{
    Answer, Place,
    scoring::{Group, Signals, Weights},
};

/// One value of a list. The value itself is only in the list's.
#[derive(Clone, Debug)]
pub struct Cell {
    /// Its JSON pointer within the list.
    pub pointer: String,
    has_value: bool,
    is_derived: bool,
    confidence: f32,
    place: Option<Place>,
    group: Group,
    pub(crate) signals: Signals,
    rare: Option<Box<Rare>>,
}

/// What few cells have.
#[derive(Clone, Debug, Default, PartialEq)]
struct Rare {
    doubt: Option<Doubt>,
    weakness: Option<Doubt>,
    lesson: Option<String>,
}

impl Cell {
    pub(crate) fn new(pointer: String, answer: Answer) -> Self {
        let Answer { confidence, place, is_derived, doubt, weakness, lesson, .. } = answer;
        let rare = Some(Rare { doubt, weakness, lesson }).filter(|it| *it != Rare::default());
        Self {
            pointer,
            has_value: answer.value.is_some(),
            is_derived,
            confidence,
            place,
            group: answer.group,
            signals: answer.signals,
            rare: rare.map(Box::new),
        }
    }

    /// Its value in that of its list.
    pub(crate) fn value<'a>(&self, list: Option<&'a Value>) -> Option<&'a Value> {
        list.filter(|_| self.has_value)?.pointer(&self.pointer)
    }

    /// All that is known of it, given the value of its list.
    pub fn answer(&self, list: Option<&Value>) -> Answer {
        let Rare { doubt, weakness, lesson } = self.rare.as_deref().cloned().unwrap_or_default();
        let Self { is_derived, confidence, place, group, .. } = *self;
        let (value, signals) = (self.value(list).cloned(), self.signals.clone());
        let rest = Answer { doubt, weakness, lesson, ..Answer::default() };
        Answer { value, confidence, place, is_derived, group, signals, ..rest }
    }

    pub(crate) fn rate(&mut self, list: Option<&Value>, weights: &Weights) {
        let mut answer = self.answer(list);
        answer.rate(weights);
        (self.confidence, self.signals) = (answer.confidence, answer.signals);
    }
}
