//! What values a schema describes, in one plain form.
//!
//! JSON Schema has many ways to say the same thing. Here references and `allOf` are gone, and each
//! place in a value has a list of variants of one type each. Shapes only guide: what is valid is
//! for the validator to say.

mod build;

use std::{
    collections::{BTreeSet, HashMap},
    ops::Index,
};

use serde_json::Value;

/// A schema's shapes, which refer to each other by [`Id`] and may form cycles.
pub(super) struct Shapes {
    all: Vec<Shape>,
    pub root: Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(usize);

/// What may stand at one place. With no variants, nothing may.
#[derive(Default)]
pub(super) struct Shape {
    /// Its own, and not that of a definition which other fields may share.
    pub title: Option<String>,
    pub description: String,
    pub min_confidence: Option<f64>,
    pub variants: Vec<Variant>,
}

pub(super) struct Variant {
    pub kind: Kind,
    /// What the schema says of this variant and not of the others.
    pub description: String,
    /// From `enum` and `const`.
    pub choices: Option<Vec<Value>>,
    /// The other keywords that narrow it, such as `minimum`. One may occur twice.
    pub constraints: Vec<(&'static str, Value)>,
}

pub(super) enum Kind {
    /// The schema does not say, or says it in too tangled a way.
    Any,
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array {
        /// The first items of a tuple.
        prefix: Vec<Id>,
        /// The rest. Unless the schema describes them, a tuple has none.
        items: Option<Id>,
    },
    Object {
        properties: Vec<Property>,
        /// Indices into those.
        by_name: HashMap<String, usize>,
        /// The values under other keys. Unless the schema describes them or lists no properties,
        /// there are none.
        others: Option<Id>,
    },
}

pub(super) struct Property {
    pub name: String,
    pub shape: Id,
    pub is_required: bool,
}

impl Index<Id> for Shapes {
    type Output = Shape;

    fn index(&self, id: Id) -> &Shape {
        &self.all[id.0]
    }
}

impl Shapes {
    /// The variants of all these shapes, other than null.
    pub fn non_null_variants<'a>(&'a self, ids: &[Id]) -> impl Iterator<Item = &'a Variant> {
        ids.iter().flat_map(|&id| self[id].non_null())
    }

    /// Shapes that contain themselves, at least one on every cycle.
    pub fn recursive(&self) -> BTreeSet<Id> {
        self.cycles(|_| true)
    }

    /// Whether a shape contains itself other than through an optional property.
    pub fn has_required_cycle(&self) -> bool {
        !self.cycles(|property| property.is_required).is_empty()
    }

    /// Shapes that stand at more than one place, which includes one on every cycle.
    pub fn shared(&self) -> BTreeSet<Id> {
        let mut seen = BTreeSet::from([self.root]);
        let variants = self.all.iter().flat_map(|shape| &shape.variants);
        variants
            .flat_map(|variant| variant.inner(|_| true))
            .filter(|id| !seen.insert(*id))
            .collect()
    }

    fn cycles(&self, follow: fn(&Property) -> bool) -> BTreeSet<Id> {
        let mut found = BTreeSet::new();
        let (mut entered, mut left) = (BTreeSet::new(), BTreeSet::new());
        // Depth first: each shape is on the stack once to be entered, and once more to be left.
        let mut stack: Vec<_> = (0..self.all.len()).rev().map(|id| (Id(id), true)).collect();
        while let Some((id, is_entering)) = stack.pop() {
            if !is_entering {
                left.insert(id);
            } else if entered.insert(id) {
                stack.push((id, false));
                let inner = self[id].variants.iter().flat_map(|variant| variant.inner(follow));
                stack.extend(inner.map(|id| (id, true)));
            } else if !left.contains(&id) {
                found.insert(id);
            }
        }
        found
    }

    /// The variant of a shape that `value` was most likely meant as.
    pub fn variant_for(&self, id: Id, value: &Value) -> Option<&Variant> {
        /// Deep enough to tell real alternatives apart, and it keeps the work linear.
        const LOOKAHEAD: usize = 4;
        let of_its_type = || self[id].variants.iter().filter(|variant| variant.kind.holds(value));
        if of_its_type().nth(1).is_none() {
            return of_its_type().next();
        }
        let fitting = of_its_type().filter(|variant| self.fits(variant, value, LOOKAHEAD));
        fitting.min_by_key(|variant| variant.properties().len()).or_else(|| of_its_type().next())
    }

    /// Whether `value` has a variant's structure, allowing for a dialect's liberties: null for an
    /// absent property, and choices in another case.
    fn fits(&self, variant: &Variant, value: &Value, depth: usize) -> bool {
        let is_choice = |choices: &Vec<Value>| choices.iter().any(|it| loosely_equal(it, value));
        if !variant.kind.holds(value) || !variant.choices.as_ref().is_none_or(is_choice) {
            return false;
        }
        if depth == 0 || matches!(variant.kind, Kind::Any) {
            return true;
        }
        let fits_shape = |id: Option<Id>, value| {
            id.is_some_and(|id| self[id].variants.iter().any(|it| self.fits(it, value, depth - 1)))
        };
        match value {
            Value::Array(items) => {
                items.iter().enumerate().all(|(index, item)| fits_shape(variant.item(index), item))
            }
            Value::Object(members) => {
                let mut required = variant.properties().iter().filter(|it| it.is_required);
                required.all(|property| members.contains_key(&property.name))
                    && members.iter().all(|(key, member)| {
                        (member.is_null() && variant.is_optional(key))
                            || fits_shape(variant.member(key), member)
                    })
            }
            _ => true,
        }
    }
}

impl Shape {
    pub fn allows_null(&self) -> bool {
        self.variants.iter().any(|variant| variant.kind.holds(&Value::Null))
    }

    /// The variants other than null.
    pub fn non_null(&self) -> impl Iterator<Item = &Variant> {
        self.variants.iter().filter(|variant| !matches!(variant.kind, Kind::Null))
    }
}

impl Variant {
    pub fn properties(&self) -> &[Property] {
        match &self.kind {
            Kind::Object { properties, .. } => properties,
            _ => &[],
        }
    }

    /// The first value of one of its constraints.
    pub fn constraint(&self, keyword: &str) -> Option<&Value> {
        self.constraints.iter().find(|(own, _)| *own == keyword).map(|(_, value)| value)
    }

    pub fn is_optional(&self, key: &str) -> bool {
        self.property(key).is_some_and(|property| !property.is_required)
    }

    pub fn property(&self, key: &str) -> Option<&Property> {
        let Kind::Object { properties, by_name, .. } = &self.kind else { return None };
        by_name.get(key).map(|&at| &properties[at])
    }

    /// The shape of an object's value under `key`.
    pub fn member(&self, key: &str) -> Option<Id> {
        let Kind::Object { others, .. } = &self.kind else { return None };
        self.property(key).map(|property| property.shape).or(*others)
    }

    /// The shape of a list's item at `index`.
    pub fn item(&self, index: usize) -> Option<Id> {
        let Kind::Array { prefix, items } = &self.kind else { return None };
        prefix.get(index).copied().or(*items)
    }

    fn inner(&self, follow: fn(&Property) -> bool) -> Vec<Id> {
        match &self.kind {
            Kind::Array { prefix, items } => prefix.iter().chain(items).copied().collect(),
            Kind::Object { properties, others, .. } => {
                let followed = properties.iter().filter(|it| follow(it));
                followed.map(|it| it.shape).chain(*others).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Kind {
    /// The value of `type`.
    pub fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::Any => return None,
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::String => "string",
            Self::Array { .. } => "array",
            Self::Object { .. } => "object",
        })
    }

    fn holds(&self, value: &Value) -> bool {
        self.name().is_none_or(|name| has_type(value, name))
    }
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number" || (name == "integer" && number.as_f64().is_some_and(|n| n % 1. == 0.))
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

/// Whether two values are equal but for letter case or the spelling of a number.
pub(super) fn loosely_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) => a.to_lowercase() == b.to_lowercase(),
        _ => equal(a, b),
    }
}

fn equal(a: &Value, b: &Value) -> bool {
    a == b || (a.is_number() && a.as_f64() == b.as_f64())
}
