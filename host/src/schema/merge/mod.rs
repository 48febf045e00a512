//! Makes one answer of the answers to an input's pieces, as the schema says.

mod seams;

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use serde_json::{Map, Value};

use super::{
    Schema, leaves,
    shape::{Id, Kind, Shape, Shapes, Variant, alike},
};
use crate::{error::Result, pointer};

/// An object may require itself, so empty ones are made only this deep.
const MAX_BLANK_DEPTH: usize = 8;

/// The answer to one piece.
pub(crate) struct Answer<'a> {
    pub data: &'a Value,
    /// For each of its leaves, by pointer.
    pub backing: HashMap<String, Backing>,
}

/// What a piece's own text says of a value.
#[derive(Clone, Copy)]
pub(crate) enum Backing {
    Printed(Printing),
    /// It would not be printed, or there is no text.
    Unknown,
    Missing,
}

#[derive(Clone, Copy)]
pub(crate) struct Printing {
    pub is_sure: bool,
    /// Which of the piece's rows or lines it is in.
    pub row: usize,
    /// Whether that is a header or a footer.
    pub is_running: bool,
    /// Whether that says that it repeats one of the page before.
    pub is_carried_over: bool,
    /// Whether that is a sentence that only mentions the value.
    pub is_mention: bool,
    /// How often the piece prints the value.
    pub times: usize,
}

/// A place in one piece's answer.
#[derive(Clone)]
pub(crate) struct Origin {
    pub piece: usize,
    pub pointer: String,
}

/// Where a leaf of the whole came from.
pub(crate) struct Choice {
    pub origin: Origin,
    /// The best of the values that other pieces gave instead.
    pub rival: Option<Origin>,
    /// It is in a row that is the same as the one before a seam, and the text does not tell why.
    pub may_be_doubled: bool,
}

pub(crate) struct Whole {
    pub data: Value,
    /// By pointer into `data`.
    pub choices: Vec<(String, Choice)>,
    /// How many items of lists were taken to be doubled.
    pub dropped: usize,
}

impl Schema {
    /// Fails with `schema_mismatch` if the whole is not valid.
    pub(crate) fn merge(&self, answers: &[Answer<'_>]) -> Result<Whole> {
        let mut merger = Merger { shapes: self.shapes(), answers, choices: Vec::new(), dropped: 0 };
        let offers = answers.iter().enumerate().map(|(piece, answer)| Offer {
            value: answer.data,
            origin: Origin { piece, pointer: String::new() },
            may_be_doubled: false,
        });
        let root =
            Place { shape: Some(self.shapes().root), pointer: String::new(), is_required: true };
        let data = merger.merge(&root, offers.collect()).unwrap_or_default();
        self.validate(&data).map_err(|error| error.context("its pieces, put together"))?;
        Ok(Whole { data, choices: merger.choices, dropped: merger.dropped })
    }
}

/// A place in the whole.
struct Place {
    shape: Option<Id>,
    pointer: String,
    is_required: bool,
}

/// What one piece has for a place.
#[derive(Clone)]
struct Offer<'a> {
    value: &'a Value,
    origin: Origin,
    may_be_doubled: bool,
}

struct Merger<'a> {
    shapes: &'a Shapes,
    answers: &'a [Answer<'a>],
    choices: Vec<(String, Choice)>,
    dropped: usize,
}

impl<'a> Merger<'a> {
    /// `None` leaves the place out.
    fn merge(&mut self, place: &Place, mut offers: Vec<Offer<'a>>) -> Option<Value> {
        let Some(first) = offers.iter().map(|it| it.value).find(|it| !is_blank(it)) else {
            return self.blank(place, offers);
        };
        offers.retain(|offer| !is_blank(offer.value));
        let variant = place.shape.and_then(|id| self.shapes.variant_for(id, first));
        let is_tuple = variant
            .is_some_and(|it| matches!(&it.kind, Kind::Array { prefix, .. } if !prefix.is_empty()));
        Some(if offers.iter().all(|offer| offer.value.is_object()) {
            self.object(place, variant, &offers)
        } else if offers.iter().all(|offer| offer.value.is_array()) && !is_tuple {
            self.list(place, variant, &offers)
        } else {
            self.single(place, &offers)
        })
    }

    /// What stands for nothing, where no piece has anything.
    fn blank(&mut self, place: &Place, offers: Vec<Offer<'a>>) -> Option<Value> {
        let is_open = |shape: &&Shape| shape.variants.iter().any(|it| matches!(it.kind, Kind::Any));
        let Some(shape) = place.shape.map(|id| &self.shapes[id]).filter(|it| !is_open(it)) else {
            let first = offers.first().map(|offer| offer.value.clone());
            return first.or(place.is_required.then_some(Value::Null));
        };
        let is_empty = |offer: &&Offer<'_>| offer.value.is_array() || offer.value.is_string();
        if let Some(empty) = offers.iter().find(is_empty) {
            return Some(empty.value.clone());
        }
        // The root stays an object if the pieces say so.
        let is_object = place.pointer.is_empty() && offers.iter().any(|it| it.value.is_object());
        if shape.allows_null() && !is_object {
            return (place.is_required || !offers.is_empty()).then_some(Value::Null);
        }
        let variant = shape.substantial().next().filter(|_| place.is_required)?;
        match variant.kind {
            Kind::Array { .. } => Some(Value::Array(Vec::new())),
            Kind::Object { .. } if place.pointer.matches('/').count() < MAX_BLANK_DEPTH => {
                Some(self.object(place, Some(variant), &offers))
            }
            _ => None,
        }
    }

    fn object(&mut self, place: &Place, variant: Option<&Variant>, offers: &[Offer<'a>]) -> Value {
        let declared = variant.into_iter().flat_map(Variant::properties);
        let mut members: Vec<(&str, Vec<_>)> = declared.map(|it| (&*it.name, Vec::new())).collect();
        let mut by_name: HashMap<_, _> = members.iter().map(|(name, _)| *name).zip(0..).collect();
        for offer in offers {
            for (key, value) in offer.value.as_object().into_iter().flatten() {
                let at = *by_name.entry(key).or_insert(members.len());
                if at == members.len() {
                    members.push((key, Vec::new()));
                }
                members[at].1.push(offer.inner(key, value));
            }
        }
        let merged = members.into_iter().filter_map(|(key, offers)| {
            let is_required =
                variant.and_then(|it| it.property(key)).is_some_and(|it| it.is_required);
            let shape = variant.and_then(|it| it.member(key));
            let pointer = pointer::child(&place.pointer, key);
            Some((key.to_owned(), self.merge(&Place { shape, pointer, is_required }, offers)?))
        });
        merged.collect::<Map<_, _>>().into()
    }

    fn list(&mut self, place: &Place, variant: Option<&Variant>, offers: &[Offer<'a>]) -> Value {
        let is_set =
            variant.and_then(|it| it.constraint("uniqueItems")).is_some_and(|it| it == true);
        let (mut seen, mut items) = (HashSet::new(), Vec::new());
        let (joined, dropped) = seams::join(offers, self.answers);
        self.dropped += dropped;
        for parts in joined {
            if is_set && parts.len() == 1 && !seen.insert(parts[0].value) {
                continue;
            }
            let shape = variant.and_then(|it| it.item(0));
            let pointer = pointer::child(&place.pointer, items.len());
            let item = Place { shape, pointer, is_required: true };
            // A row that is whole stays just as it was given.
            let is_whole = parts.len() == 1 && !seams::holds_list(parts[0].value);
            items.extend(if is_whole {
                Some(self.single(&item, &parts))
            } else {
                self.merge(&item, parts)
            });
        }
        items.into()
    }

    /// The value with the best backing, then that which the most pieces gave, then the first.
    fn single(&mut self, place: &Place, offers: &[Offer<'a>]) -> Value {
        let backing = |origin: &Origin| self.answers[origin.piece].backing.get(&origin.pointer);
        let rank = |offer: &Offer<'_>| match backing(&offer.origin) {
            Some(Backing::Printed(printing)) => 3 + u8::from(printing.is_sure),
            // A piece that does not speak of something says `false`.
            _ if *offer.value == true => 2,
            Some(Backing::Unknown) | None => 1,
            Some(Backing::Missing) => 0,
        };
        let mut votes = HashMap::<&Value, usize>::new();
        for offer in offers {
            *votes.entry(offer.value).or_default() += 1;
        }
        let mut ranked: Vec<_> = offers.iter().collect();
        ranked.sort_by_cached_key(|offer| Reverse((rank(offer), votes[offer.value])));
        let Some(best) = ranked.first() else { return Value::Null };
        let rival = ranked.iter().find(|offer| !alike(offer.value, best.value));
        for leaf in leaves(best.value, None) {
            let pointer = best.origin.pointer.clone() + &leaf.pointer;
            let choice = Choice {
                origin: Origin { pointer, ..best.origin },
                rival: rival.map(|rival| rival.origin.clone()),
                may_be_doubled: best.may_be_doubled,
            };
            self.choices.push((place.pointer.clone() + &leaf.pointer, choice));
        }
        best.value.clone()
    }
}

impl<'a> Offer<'a> {
    fn inner(&self, key: &str, value: &'a Value) -> Self {
        let origin = Origin { pointer: pointer::child(&self.origin.pointer, key), ..self.origin };
        Self { value, origin, may_be_doubled: self.may_be_doubled }
    }
}

/// Whether a piece says with this that it has nothing.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
