//! Makes one answer of the answers to an input's pieces, as the schema says.

mod seams;

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use serde_json::{Map, Value};

use super::{
    Schema, leaves,
    shape::{Id, Kind, Shape, Shapes, Variant, loosely_equal},
};
use crate::{error::Result, pointer};

/// An object may require itself, so empty ones are made only this deep.
const MAX_BLANK_DEPTH: usize = 8;

/// The answer to one piece.
pub(crate) struct PieceAnswer<'a> {
    pub data: &'a Value,
    /// For each of its leaves, by pointer.
    pub support: HashMap<String, Support>,
}

/// What a piece's own text says of a value.
#[derive(Clone, Copy)]
pub(crate) enum Support {
    Printed(Occurrence),
    /// It would not be printed, or there is no text.
    Unknown,
    Missing,
}

#[derive(Clone, Copy)]
pub(crate) struct Occurrence {
    pub is_sure: bool,
    /// Which of the piece's rows or lines it is in.
    pub row: usize,
    /// Whether the row is a header or a footer.
    pub is_running: bool,
    /// Whether the row says that it is carried over from the page before.
    pub is_carried_over: bool,
    /// Whether the row is a sentence that only mentions the value.
    pub is_mention: bool,
    /// How often the piece prints the value.
    pub times: usize,
}

/// A place in one piece's answer.
#[derive(Clone)]
pub(crate) struct PiecePointer {
    pub piece: usize,
    pub pointer: String,
}

/// Where a leaf of the whole came from.
pub(crate) struct Provenance {
    pub origin: PiecePointer,
    /// The best of the values that other pieces gave instead.
    pub rival: Option<PiecePointer>,
    /// It is in a row that is the same as the one before a seam, and the text does not tell why.
    pub may_be_doubled: bool,
}

pub(crate) struct MergedAnswer {
    pub data: Value,
    /// By pointer into `data`.
    pub choices: Vec<(String, Provenance)>,
    /// How many items of lists were taken to be doubled.
    pub dropped: usize,
}

impl Schema {
    /// Fails with `schema_mismatch` if the whole is not valid.
    pub(crate) fn merge(&self, answers: &[PieceAnswer<'_>]) -> Result<MergedAnswer> {
        let mut merger = Merger { shapes: self.shapes(), answers, choices: Vec::new(), dropped: 0 };
        let values = answers.iter().enumerate().map(|(piece, answer)| Proposal {
            value: answer.data,
            origin: PiecePointer { piece, pointer: String::new() },
            may_be_doubled: false,
        });
        let root =
            Slot { shape: Some(self.shapes().root), pointer: String::new(), is_required: true };
        let data = merger.merge(&root, values.collect()).unwrap_or_default();
        self.validate(&data).map_err(|error| error.context("its pieces, put together"))?;
        Ok(MergedAnswer { data, choices: merger.choices, dropped: merger.dropped })
    }
}

/// A position in the merged answer.
struct Slot {
    shape: Option<Id>,
    pointer: String,
    is_required: bool,
}

/// The value that one piece has for a slot.
#[derive(Clone)]
struct Proposal<'a> {
    value: &'a Value,
    origin: PiecePointer,
    may_be_doubled: bool,
}

struct Merger<'a> {
    shapes: &'a Shapes,
    answers: &'a [PieceAnswer<'a>],
    choices: Vec<(String, Provenance)>,
    dropped: usize,
}

impl<'a> Merger<'a> {
    /// `None` leaves the slot out.
    fn merge(&mut self, slot: &Slot, mut values: Vec<Proposal<'a>>) -> Option<Value> {
        let Some(first) = values.iter().map(|it| it.value).find(|it| !is_blank(it)) else {
            return self.blank(slot, values);
        };
        values.retain(|proposal| !is_blank(proposal.value));
        let variant = slot.shape.and_then(|id| self.shapes.variant_for(id, first));
        let is_tuple = variant
            .is_some_and(|it| matches!(&it.kind, Kind::Array { prefix, .. } if !prefix.is_empty()));
        Some(if values.iter().all(|proposal| proposal.value.is_object()) {
            self.object(slot, variant, &values)
        } else if values.iter().all(|proposal| proposal.value.is_array()) && !is_tuple {
            self.list(slot, variant, &values)
        } else {
            self.single(slot, &values)
        })
    }

    /// The empty value for a slot that no piece has a value for.
    fn blank(&mut self, slot: &Slot, values: Vec<Proposal<'a>>) -> Option<Value> {
        let is_open = |shape: &&Shape| shape.variants.iter().any(|it| matches!(it.kind, Kind::Any));
        let Some(shape) = slot.shape.map(|id| &self.shapes[id]).filter(|it| !is_open(it)) else {
            let first = values.first().map(|proposal| proposal.value.clone());
            return first.or(slot.is_required.then_some(Value::Null));
        };
        let is_empty =
            |proposal: &&Proposal<'_>| proposal.value.is_array() || proposal.value.is_string();
        if let Some(empty) = values.iter().find(is_empty) {
            return Some(empty.value.clone());
        }
        // The root stays an object if the pieces say so.
        let is_object = slot.pointer.is_empty() && values.iter().any(|it| it.value.is_object());
        if shape.allows_null() && !is_object {
            return (slot.is_required || !values.is_empty()).then_some(Value::Null);
        }
        let variant = shape.non_null().next().filter(|_| slot.is_required)?;
        match variant.kind {
            Kind::Array { .. } => Some(Value::Array(Vec::new())),
            Kind::Object { .. } if slot.pointer.matches('/').count() < MAX_BLANK_DEPTH => {
                Some(self.object(slot, Some(variant), &values))
            }
            _ => None,
        }
    }

    fn object(&mut self, slot: &Slot, variant: Option<&Variant>, values: &[Proposal<'a>]) -> Value {
        let declared = variant.into_iter().flat_map(Variant::properties);
        let mut members: Vec<(&str, Vec<_>)> = declared.map(|it| (&*it.name, Vec::new())).collect();
        let mut by_name: HashMap<_, _> = members.iter().map(|(name, _)| *name).zip(0..).collect();
        for proposal in values {
            for (key, value) in proposal.value.as_object().into_iter().flatten() {
                let at = *by_name.entry(key).or_insert(members.len());
                if at == members.len() {
                    members.push((key, Vec::new()));
                }
                members[at].1.push(proposal.inner(key, value));
            }
        }
        let merged = members.into_iter().filter_map(|(key, values)| {
            let is_required =
                variant.and_then(|it| it.property(key)).is_some_and(|it| it.is_required);
            let shape = variant.and_then(|it| it.member(key));
            let pointer = pointer::child(&slot.pointer, key);
            Some((key.to_owned(), self.merge(&Slot { shape, pointer, is_required }, values)?))
        });
        merged.collect::<Map<_, _>>().into()
    }

    fn list(&mut self, slot: &Slot, variant: Option<&Variant>, values: &[Proposal<'a>]) -> Value {
        let is_set =
            variant.and_then(|it| it.constraint("uniqueItems")).is_some_and(|it| it == true);
        let (mut seen, mut items) = (HashSet::new(), Vec::new());
        let (joined, dropped) = seams::join(values, self.answers);
        self.dropped += dropped;
        for parts in joined {
            if is_set && parts.len() == 1 && !seen.insert(parts[0].value) {
                continue;
            }
            let shape = variant.and_then(|it| it.item(0));
            let pointer = pointer::child(&slot.pointer, items.len());
            let item = Slot { shape, pointer, is_required: true };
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

    /// The value with the best support, then that which the most pieces gave, then the first.
    fn single(&mut self, slot: &Slot, values: &[Proposal<'a>]) -> Value {
        let support =
            |origin: &PiecePointer| self.answers[origin.piece].support.get(&origin.pointer);
        let rank = |proposal: &Proposal<'_>| match support(&proposal.origin) {
            Some(Support::Printed(occurrence)) => 3 + u8::from(occurrence.is_sure),
            // A piece that does not speak of something says `false`.
            _ if *proposal.value == true => 2,
            Some(Support::Unknown) | None => 1,
            Some(Support::Missing) => 0,
        };
        let mut votes = HashMap::<&Value, usize>::new();
        for proposal in values {
            *votes.entry(proposal.value).or_default() += 1;
        }
        let mut ranked: Vec<_> = values.iter().collect();
        ranked.sort_by_cached_key(|proposal| Reverse((rank(proposal), votes[proposal.value])));
        let Some(best) = ranked.first() else { return Value::Null };
        let rival = ranked.iter().find(|proposal| !loosely_equal(proposal.value, best.value));
        for leaf in leaves(best.value, None) {
            let pointer = best.origin.pointer.clone() + &leaf.pointer;
            let choice = Provenance {
                origin: PiecePointer { pointer, ..best.origin },
                rival: rival.map(|rival| rival.origin.clone()),
                may_be_doubled: best.may_be_doubled,
            };
            self.choices.push((slot.pointer.clone() + &leaf.pointer, choice));
        }
        best.value.clone()
    }
}

impl<'a> Proposal<'a> {
    fn inner(&self, key: &str, value: &'a Value) -> Self {
        let origin =
            PiecePointer { pointer: pointer::child(&self.origin.pointer, key), ..self.origin };
        Self { value, origin, may_be_doubled: self.may_be_doubled }
    }
}

/// Whether a value is null, blank or empty, or has only such members.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
