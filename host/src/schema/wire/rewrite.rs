//! Writes a schema's shapes out again in a provider's dialect.
//!
//! The result allows every valid value that uses only declared properties. What the dialect cannot
//! enforce moves into descriptions, and is left to validation.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::{
    dialect::{ANTHROPIC_MAX_OPTIONAL, Dialect, Inexpressible, Tally},
    words,
};
use crate::schema::shape::{Id, Kind, Property, Shapes, Variant};

/// The one property of the object that holds a root of another type.
pub(super) const WRAPPER_KEY: &str = "value";

/// Shared definitions are written out at each use, which must end somewhere.
const MAX_VARIANTS: usize = 50_000;
const MAX_CHARACTERS: usize = 16 << 20;
const MAX_DEPTH: usize = 32;

pub(super) struct Rewrite {
    pub value: Value,
    pub is_wrapped: bool,
    pub has_null_for_absent: bool,
    pub may_change_case: bool,
}

type Result<T = Value> = std::result::Result<T, Inexpressible>;

pub(super) fn rewrite(shapes: &Shapes, dialect: Dialect) -> Result<Rewrite> {
    let recursive = shapes.recursive();
    match dialect {
        Dialect::Anthropic if !recursive.is_empty() => return Err("recursion".into()),
        Dialect::Gemini if shapes.has_required_cycle() => {
            return Err("recursion through a required property".into());
        }
        _ => {}
    }
    let attempt = |avoids_caps| {
        DialectWriter {
            shapes,
            dialect,
            avoids_caps,
            recursive: &recursive,
            defined: Vec::new(),
            tally: Tally::default(),
            variants: 0,
            characters: 0,
            has_null_for_absent: false,
        }
        .document()
    };
    attempt(false).or_else(|why| match dialect {
        Dialect::Anthropic => attempt(true).map_err(|_| why),
        _ => Err(why),
    })
}

/// Whether to write a shape's null as it is, add one or leave it out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Null {
    AsDeclared,
    Added,
    Removed,
}

struct DialectWriter<'a> {
    shapes: &'a Shapes,
    dialect: Dialect,
    /// Anthropic caps optional and nullable properties apart. To stay under both caps, a property
    /// that may be missing can be made just one of the two.
    avoids_caps: bool,
    recursive: &'a BTreeSet<Id>,
    /// The recursive shapes that have been referred to, in the order of their names.
    defined: Vec<Id>,
    tally: Tally,
    variants: usize,
    /// In descriptions and constraints.
    characters: usize,
    has_null_for_absent: bool,
}

impl DialectWriter<'_> {
    fn document(mut self) -> Result<Rewrite> {
        let root = self.shapes.root;
        let is_wrapped = match &self.shapes[root].variants[..] {
            [Variant { kind: Kind::Any, .. }] => return Err("a value of any type".into()),
            [Variant { kind: Kind::Object { .. }, .. }] => false,
            _ => self.dialect != Dialect::Gemini,
        };
        let mut value = if is_wrapped {
            let wrapper = Property { name: WRAPPER_KEY.into(), shape: root, is_required: true };
            let mut object = json!({"type": "object"});
            self.object(&mut object, &[wrapper], None, 1)?;
            object
        } else {
            self.inline(root, Null::AsDeclared, 0)?
        };
        let mut written = 0;
        while let Some(&id) = self.defined.get(written) {
            let name = definition_name(written);
            self.tally.characters += name.len();
            value["$defs"][name] = self.inline(id, Null::AsDeclared, 0)?;
            written += 1;
        }
        self.dialect.check(&self.tally)?;
        Ok(Rewrite {
            value,
            is_wrapped,
            has_null_for_absent: self.has_null_for_absent,
            may_change_case: self.dialect == Dialect::Anthropic,
        })
    }

    fn shape(&mut self, id: Id, null: Null, depth: usize) -> Result {
        if !self.recursive.contains(&id) {
            return self.inline(id, null, depth);
        }
        let index = self.defined.iter().position(|&known| known == id).unwrap_or_else(|| {
            self.defined.push(id);
            self.defined.len() - 1
        });
        let reference = json!({"$ref": format!("#/$defs/{}", definition_name(index))});
        let needs_null = null == Null::Added && !self.shapes[id].allows_null();
        Ok(if needs_null { json!({"anyOf": [reference, {"type": "null"}]}) } else { reference })
    }

    fn inline(&mut self, id: Id, null: Null, depth: usize) -> Result {
        let shape = &self.shapes[id];
        self.characters += shape.description.len();
        let mut branches = Vec::new();
        for variant in shape.non_null() {
            let branch = self.variant(variant, depth)?;
            if !branches.contains(&branch) {
                branches.push(branch);
            }
        }
        let has_null = match null {
            Null::AsDeclared => shape.variants.iter().any(|it| matches!(it.kind, Kind::Null)),
            Null::Added => true,
            Null::Removed => branches.is_empty(),
        };
        if has_null {
            branches.push(json!({"type": "null"}));
        }
        let mut schema = self.union(branches)?;
        describe(&mut schema, &shape.description);
        Ok(schema)
    }

    fn union(&mut self, mut branches: Vec<Value>) -> Result {
        self.tally.unions += usize::from(branches.len() > 1);
        let is_plain = |branch: &Value| {
            branch["type"].is_string()
                && ["enum", "properties", "items"].iter().all(|key| branch.get(key).is_none())
        };
        Ok(match &mut branches[..] {
            [] => return Err("a value that nothing can satisfy".into()),
            [only] => only.take(),
            [plain, null] if is_plain(plain) && *null == json!({"type": "null"}) => {
                plain["type"] = json!([plain["type"], "null"]);
                plain.take()
            }
            _ => json!({"anyOf": branches}),
        })
    }

    fn variant(&mut self, variant: &Variant, depth: usize) -> Result {
        self.variants += 1;
        let constraints = variant.constraints.iter().map(|(_, value)| value.to_string().len());
        self.characters += variant.description.len() + constraints.sum::<usize>();
        let characters = self.characters + self.tally.characters + self.tally.choices;
        if self.variants > MAX_VARIANTS || characters > MAX_CHARACTERS || depth > MAX_DEPTH {
            return Err("a schema this large".into());
        }
        let mut schema = match variant.kind.name() {
            Some(name) => json!({"type": name}),
            None if self.dialect == Dialect::Gemini => json!({}),
            None => return Err("a value of any type".into()),
        };
        let mut sentences = vec![variant.description.clone()];
        match &variant.kind {
            Kind::Object { properties, others, .. } => {
                self.object(&mut schema, properties, *others, depth + 1)?;
            }
            Kind::Array { prefix, items } => {
                sentences.extend(self.array(&mut schema, prefix, *items, depth + 1)?);
            }
            _ => {}
        }
        let mut literals = variant.choices.iter().flatten().filter_map(Value::as_str);
        let can_list = literals.all(|text| self.dialect.takes_literal(text));
        match (&variant.choices, &variant.kind) {
            (None, _) => {}
            (Some(choices), Kind::String | Kind::Integer | Kind::Number) if can_list => {
                self.choices(&mut schema, choices);
            }
            (Some(choices), Kind::Boolean) if self.dialect != Dialect::Gemini => {
                self.choices(&mut schema, choices);
            }
            (Some(choices), _) => sentences.extend(words::constraint("enum", &json!(choices))),
        }
        for (keyword, value) in &variant.constraints {
            match schema.get(keyword) {
                Some(written) if written == value => {}
                None if self.dialect.takes(keyword, value) => schema[keyword] = value.clone(),
                _ => sentences.extend(words::constraint(keyword, value)),
            }
        }
        describe(&mut schema, sentences.join("\n").trim());
        Ok(schema)
    }

    fn choices(&mut self, schema: &mut Value, choices: &[Value]) {
        let characters = choices.iter().filter_map(Value::as_str).flat_map(str::chars).count();
        self.tally.choices += choices.len();
        self.tally.characters += characters;
        if choices.len() > 250 {
            self.tally.characters_in_long_choice =
                self.tally.characters_in_long_choice.max(characters);
        }
        schema["enum"] = choices.into();
    }

    fn object(
        &mut self,
        schema: &mut Value,
        properties: &[Property],
        others: Option<Id>,
        depth: usize,
    ) -> Result<()> {
        self.tally.depth = self.tally.depth.max(depth);
        let mut written = Map::new();
        let mut required = Vec::new();
        for Property { name, shape, is_required } in properties {
            if !is_required && self.shapes[*shape].variants.is_empty() {
                continue;
            }
            if !self.dialect.takes_literal(name) {
                return Err("a name with a quote or a line break in it".into());
            }
            let can_be_optional = self.dialect != Dialect::Strict
                && !(self.avoids_caps && self.tally.optional == ANTHROPIC_MAX_OPTIONAL);
            let null = if *is_required {
                required.push(name);
                Null::AsDeclared
            } else if can_be_optional {
                self.tally.optional += 1;
                if self.avoids_caps { Null::Removed } else { Null::AsDeclared }
            } else {
                required.push(name);
                self.has_null_for_absent = true;
                Null::Added
            };
            self.tally.properties += 1;
            self.tally.characters += name.chars().count();
            written.insert(name.clone(), self.shape(*shape, null, depth)?);
        }
        schema["properties"] = written.into();
        schema["required"] = json!(required);
        schema["additionalProperties"] = match others {
            None => false.into(),
            Some(id) if self.dialect == Dialect::Gemini => {
                self.shape(id, Null::AsDeclared, depth)?
            }
            Some(_) => return Err("an object with free-form keys".into()),
        };
        Ok(())
    }

    /// Returns what must be said in words.
    fn array(
        &mut self,
        schema: &mut Value,
        prefix: &[Id],
        items: Option<Id>,
        depth: usize,
    ) -> Result<Option<String>> {
        self.tally.depth = self.tally.depth.max(depth);
        let all = prefix.iter().chain(&items).map(|&id| self.shape(id, Null::AsDeclared, depth));
        let mut all = all.collect::<Result<Vec<_>>>()?;
        if prefix.is_empty() {
            schema["items"] = self.union(all)?;
        } else if self.dialect == Dialect::Gemini {
            if let Some(rest) = all.split_off(prefix.len()).pop() {
                schema["items"] = rest;
            }
            schema["prefixItems"] = all.into();
        } else {
            schema["items"] = self.union(all)?;
            let rest = if items.is_some() { "Further ones take the last." } else { "No more." };
            let first = prefix.len();
            return Ok(Some(format!("The first {first} items take the forms in order. {rest}")));
        }
        Ok(None)
    }
}

fn definition_name(index: usize) -> String {
    format!("part{}", index + 1)
}

/// Puts `text` at the start of a schema's description.
fn describe(schema: &mut Value, text: &str) {
    if !text.is_empty() {
        schema["description"] = match schema["description"].as_str() {
            Some(rest) => format!("{text}\n{rest}").into(),
            None => text.into(),
        };
    }
}
