//! The schema for one piece of a long input, which may lack anything that the whole must have.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::{
    Schema,
    shape::{Id, Kind, Shapes, Variant},
};
use crate::error::Result;

/// The constraints that hold for each piece's answer if they hold for the whole.
const KEPT: &str = "format pattern minLength maxLength minimum maximum exclusiveMinimum \
    exclusiveMaximum multipleOf maxItems uniqueItems examples";

impl Schema {
    /// The schema in which any single value may be absent or null, and a list may be empty. A row
    /// is never cut, so it stays whole; an item with a list of its own may go on in the next piece.
    /// It has no checks, which hold only for the whole.
    pub(crate) fn for_piece(&self) -> Result<Self> {
        let shapes = self.shapes();
        let mut writer = PieceWriter {
            shapes,
            shared: shapes.shared(),
            names: BTreeMap::new(),
            pending: Vec::new(),
        };
        let is_divisible =
            |it: &Variant| matches!(it.kind, Kind::Object { .. } | Kind::Array { .. });
        let is_divisible = shapes[shapes.root].variants.iter().any(is_divisible);
        let root = if is_divisible { Demand::Part } else { Demand::PartOrNull };
        let mut schema = writer.inline(shapes.root, root);
        while let Some((name, id, demand)) = writer.pending.pop() {
            schema["$defs"][name] = writer.inline(id, demand);
        }
        Ok(Self::new(schema)?.named(self.name()))
    }
}

/// How much of a value a piece must give.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Demand {
    Whole,
    Part,
    PartOrNull,
}

struct PieceWriter<'a> {
    shapes: &'a Shapes,
    /// These are written once, under `$defs`.
    shared: BTreeSet<Id>,
    names: BTreeMap<(Id, Demand), String>,
    pending: Vec<(String, Id, Demand)>,
}

impl PieceWriter<'_> {
    fn shape(&mut self, id: Id, demand: Demand) -> Value {
        if !self.shared.contains(&id) {
            return self.inline(id, demand);
        }
        let next = format!("part{}", self.names.len() + 1);
        let name = self.names.entry((id, demand)).or_insert_with(|| {
            self.pending.push((next.clone(), id, demand));
            next
        });
        json!({"$ref": format!("#/$defs/{name}")})
    }

    fn inline(&mut self, id: Id, demand: Demand) -> Value {
        let shape = &self.shapes[id];
        let mut branches: Vec<_> =
            shape.variants.iter().map(|it| self.variant(it, demand)).collect();
        if demand == Demand::PartOrNull && !shape.allows_null() && !branches.is_empty() {
            branches.push(json!({"type": "null"}));
        }
        let mut schema = match &mut branches[..] {
            [] => json!({"not": {}}),
            [only] => only.take(),
            [one, null]
                if *null == json!({"type": "null"})
                    && one["type"].is_string()
                    && one.get("enum").is_none() =>
            {
                one["type"] = json!([one["type"], "null"]);
                one.take()
            }
            _ => json!({"anyOf": branches}),
        };
        if !shape.description.is_empty() {
            schema["description"] = shape.description.as_str().into();
        }
        schema
    }

    fn variant(&mut self, variant: &Variant, demand: Demand) -> Value {
        let mut schema = variant.kind.name().map_or(json!({}), |name| json!({"type": name}));
        let inner = if demand == Demand::Whole { demand } else { Demand::PartOrNull };
        match &variant.kind {
            Kind::Object { properties, others, .. } => {
                let written =
                    properties.iter().map(|it| (it.name.clone(), self.shape(it.shape, inner)));
                schema["properties"] = written.collect::<Map<_, _>>().into();
                let required =
                    properties.iter().filter(|it| it.is_required && demand == Demand::Whole);
                schema["required"] = required.map(|it| it.name.as_str()).collect();
                schema["additionalProperties"] =
                    others.map_or(false.into(), |id| self.shape(id, inner));
            }
            Kind::Array { prefix, items } => {
                if !prefix.is_empty() {
                    schema["prefixItems"] =
                        prefix.iter().map(|&id| self.shape(id, Demand::Whole)).collect();
                }
                schema["items"] = items.map_or(false.into(), |id| {
                    let is_whole = demand == Demand::Whole || !self.holds_list(id);
                    self.shape(id, if is_whole { Demand::Whole } else { Demand::Part })
                });
            }
            _ => {}
        }
        if let Some(choices) =
            variant.choices.as_deref().filter(|_| !matches!(variant.kind, Kind::Null))
        {
            schema["enum"] = choices.into();
        }
        for keyword in KEPT.split(' ') {
            // Draft 4's flags for exclusive bounds mean nothing in the draft that this is in.
            let is_valid = |value: &&Value| keyword == "uniqueItems" || !value.is_boolean();
            if let Some(value) = variant.constraint(keyword).filter(is_valid) {
                schema[keyword] = value.clone();
            }
        }
        if !variant.description.is_empty() {
            schema["description"] = variant.description.as_str().into();
        }
        schema
    }

    fn holds_list(&self, id: Id) -> bool {
        let properties = self.shapes[id].variants.iter().flat_map(Variant::properties);
        properties.flat_map(|it| &self.shapes[it.shape].variants).any(|it| it.item(0).is_some())
    }
}
