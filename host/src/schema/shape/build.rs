//! Derives shapes from a self-contained schema by multiplying out its unions.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;

use super::{Id, Kind, Property, Shape, Shapes, Variant, equal, has_type};
use crate::schema::confidence;
use crate::schema::keywords::{follow, list, members};

// Past any of these, a place is given up on as `Kind::Any`.
const MAX_DEPTH: usize = 64;
const MAX_ALTERNATIVES: usize = 1024;
const MAX_WORK: usize = 500_000;

/// Each type, and the keywords that narrow it without shaping it.
const TYPES: [(&str, &[&str]); 7] = [
    ("object", &["minProperties", "maxProperties", "propertyNames", "dependentRequired"]),
    ("array", &["minItems", "maxItems", "uniqueItems", "contains", "minContains", "maxContains"]),
    ("string", &["format", "pattern", "minLength", "maxLength"]),
    ("number", BOUNDS),
    ("integer", BOUNDS),
    ("boolean", &[]),
    ("null", &[]),
];
const BOUNDS: &[&str] =
    &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const ON_ANY_TYPE: &[&str] =
    &["not", "if", "then", "else", "dependentSchemas", "dependencies", "examples"];

/// Schemas that all apply to one value.
type Conjunction<'a> = Vec<&'a Value>;

impl Shapes {
    pub fn of(root: &Value) -> Self {
        let mut builder = Builder { root, all: Vec::new(), known: HashMap::new(), work: 0 };
        let root = builder.shape(vec![vec![root]], 0);
        Self { all: builder.all, root }
    }
}

struct Builder<'a> {
    root: &'a Value,
    all: Vec<Shape>,
    /// By the addresses of their schemas, which is what closes cycles.
    known: HashMap<Vec<Vec<*const Value>>, Id>,
    work: usize,
}

impl<'a> Builder<'a> {
    /// The shape of values that satisfy any one of `options`.
    fn shape(&mut self, options: Vec<Conjunction<'a>>, depth: usize) -> Id {
        let address = |part: &&'a Value| ptr::from_ref(self.alias_of(part).unwrap_or(part));
        let key = options.iter().map(|parts| parts.iter().map(address).collect()).collect();
        let id = *self.known.entry(key).or_insert(Id(self.all.len()));
        if id.0 < self.all.len() {
            return id;
        }
        self.all.push(Shape::default());

        let title = options.iter().flatten().find_map(|part| part["title"].as_str());
        let title = title.map(str::trim).filter(|it| !it.is_empty()).map(String::from);
        let expanded = options.into_iter().map(|parts| self.expand(vec![Vec::new()], &parts, 0));
        let expanded = expanded.collect::<Option<Vec<_>>>().filter(|_| depth < MAX_DEPTH);
        let alternatives = expanded.map_or_else(|| vec![Vec::new()], |all| all.concat());
        let is_shared = |part: &&Value| alternatives.iter().all(|parts| includes(parts, part));
        let mut variants = Vec::new();
        for parts in &alternatives {
            let own = description(parts.iter().copied().filter(|part| !is_shared(part)));
            variants.extend(self.variants(parts, &own, depth + 1));
        }
        let shared = alternatives.first().into_iter().flatten().copied().filter(is_shared);
        let least =
            alternatives.iter().flatten().filter_map(|part| part[confidence::KEYWORD].as_f64());
        let min_confidence = least.reduce(f64::max);
        self.all[id.0] =
            Shape { title, description: description(shared), min_confidence, variants };
        id
    }

    fn target_of(&self, schema: &Value) -> Option<&'a Value> {
        follow(self.root, schema["$ref"].as_str()?)
    }

    /// The target of a schema that is nothing but a reference.
    fn alias_of(&self, schema: &Value) -> Option<&'a Value> {
        self.target_of(schema).filter(|_| schema.as_object().is_some_and(|all| all.len() == 1))
    }

    /// Adds `schemas` to every alternative, following references and splitting at unions.
    fn expand(
        &mut self,
        mut alternatives: Vec<Conjunction<'a>>,
        schemas: &[&'a Value],
        depth: usize,
    ) -> Option<Vec<Conjunction<'a>>> {
        for &schema in schemas {
            self.work += alternatives.len();
            if self.work > MAX_WORK || depth > MAX_DEPTH {
                return None;
            }
            // Zod writes the second for `undefined`.
            if *schema == false || schema["not"].as_object().is_some_and(|all| all.is_empty()) {
                return Some(Vec::new());
            }
            let (done, mut fresh): (Vec<_>, Vec<_>) =
                alternatives.into_iter().partition(|parts| includes(parts, schema));
            if !fresh.is_empty() {
                fresh.iter_mut().for_each(|parts| parts.push(schema));
                let all = self.target_of(schema).into_iter().chain(list(&schema["allOf"]));
                fresh = self.expand(fresh, &all.collect::<Vec<_>>(), depth + 1)?;
                for union in ["anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array()) {
                    let mut split = Vec::new();
                    for branch in union {
                        split.extend(self.expand(fresh.clone(), &[branch], depth + 1)?);
                        if split.len() > MAX_ALTERNATIVES {
                            return None;
                        }
                    }
                    fresh = split;
                }
            }
            alternatives = [done, fresh].concat();
        }
        Some(alternatives)
    }

    /// One variant for each type that all of `parts` allow.
    fn variants(&mut self, parts: &[&'a Value], description: &str, depth: usize) -> Vec<Variant> {
        let variant = |kind, choices, keywords: &[&'static str]| {
            let constraints = parts.iter().flat_map(|part| {
                let keywords = keywords.iter().chain(ON_ANY_TYPE);
                keywords.filter_map(|&keyword| Some((keyword, part.get(keyword)?.clone())))
            });
            let (description, constraints) = (description.into(), constraints.collect());
            Variant { kind, description, choices, constraints }
        };
        let all_choices = choices(parts);
        let Some(types) = types(parts, all_choices.as_deref()) else {
            return vec![variant(Kind::Any, None, &[])];
        };
        let mut variants = Vec::new();
        for (name, keywords) in TYPES.into_iter().filter(|(name, _)| types.contains(name)) {
            let of_type = |all: &Vec<&Value>| -> Vec<Value> {
                all.iter().copied().filter(|choice| has_type(choice, name)).cloned().collect()
            };
            let choices = all_choices.as_ref().map(of_type);
            let kind = match name {
                _ if choices.as_ref().is_some_and(Vec::is_empty) => continue,
                "integer" if types.contains(&"number") => continue,
                "object" => self.object(parts, depth),
                "array" => self.array(parts, depth),
                "string" => Kind::String,
                "number" => Kind::Number,
                "integer" => Kind::Integer,
                "boolean" => Kind::Boolean,
                _ => Kind::Null,
            };
            variants.push(variant(kind, choices, keywords));
        }
        variants
    }

    fn array(&mut self, parts: &[&'a Value], depth: usize) -> Kind {
        let tuple_and_rest = |part: &&'a Value| match &part["items"] {
            Value::Array(tuple) => (&tuple[..], part.get("additionalItems")),
            _ => (list(&part["prefixItems"]), part.get("items")),
        };
        let lists: Vec<_> = parts.iter().map(tuple_and_rest).collect();
        let at = |index: usize| -> Conjunction<'a> {
            lists.iter().filter_map(|(tuple, rest)| tuple.get(index).or(*rest)).collect()
        };
        let length = lists.iter().map(|(tuple, _)| tuple.len()).max().unwrap_or(0);
        let prefix = (0..length).map(|index| self.shape(vec![at(index)], depth)).collect();
        let rest = at(length);
        let has_rest = (length == 0 || rest.iter().any(|it| has_keywords(it)))
            && rest.iter().all(|it| **it != false);
        Kind::Array { prefix, items: has_rest.then(|| self.shape(vec![rest], depth)) }
    }

    fn object(&mut self, parts: &[&'a Value], depth: usize) -> Kind {
        let conditional = self.conditional(parts);
        let required = parts.iter().flat_map(|part| list(&part["required"]));
        let required: Vec<&str> = required.filter_map(Value::as_str).collect();
        let declared = parts.iter().chain(&conditional).flat_map(|it| members(&it["properties"]));

        let demanded: HashSet<&str> = required.iter().copied().collect();
        let (mut properties, mut by_name) = (Vec::new(), HashMap::new());
        for name in declared.map(|(name, _)| name.as_str()).chain(required.iter().copied()) {
            if by_name.contains_key(name) {
                continue;
            }
            let declaration = |part: &'a Value| part["properties"].get(name);
            let fallback = |part: &'a Value| {
                part.get("additionalProperties").filter(|_| part.get("patternProperties").is_none())
            };
            let certain: Conjunction<'a> =
                parts.iter().filter_map(|&it| declaration(it).or_else(|| fallback(it))).collect();
            let possible = conditional.iter().filter_map(|&part| declaration(part));
            let mut options: Vec<_> = possible.map(|it| [&certain[..], &[it]].concat()).collect();
            if options.is_empty() || parts.iter().any(|&part| declaration(part).is_some()) {
                options = vec![certain];
            }
            let shape = self.shape(options, depth);
            let is_required = demanded.contains(name);
            by_name.insert(name.to_owned(), properties.len());
            properties.push(Property { name: name.into(), shape, is_required });
        }

        let open = parts.iter().flat_map(|part| {
            ["additionalProperties", "unevaluatedProperties"].map(|keyword| part.get(keyword))
        });
        let open: Conjunction<'a> = open.flatten().collect();
        let patterns = parts.iter().flat_map(|part| members(&part["patternProperties"]));
        let mut others: Vec<Conjunction<'a>> = patterns.map(|(_, schema)| vec![schema]).collect();
        let is_free_form = properties.is_empty() && others.is_empty();
        if (is_free_form || open.iter().any(|it| has_keywords(it)))
            && open.iter().all(|it| **it != false)
        {
            others.push(open);
        }
        let others = (!others.is_empty()).then(|| self.shape(others, depth));
        Kind::Object { properties, by_name, others }
    }

    /// Schemas that apply under some condition, and may declare more properties.
    fn conditional(&mut self, parts: &[&'a Value]) -> Conjunction<'a> {
        let branches = |part: &'a Value| {
            let dependent =
                members(&part["dependentSchemas"]).chain(members(&part["dependencies"]));
            let dependent = dependent.map(|(_, schema)| schema);
            part.get("then").into_iter().chain(part.get("else")).chain(dependent)
        };
        let mut pending: Conjunction<'a> = parts.iter().flat_map(|part| branches(part)).collect();
        let mut found = Vec::new();
        while !pending.is_empty() {
            let expanded = self.expand(vec![Vec::new()], &[pending.remove(0)], 0);
            for part in expanded.into_iter().flatten().flatten() {
                if !includes(&found, part) {
                    found.push(part);
                    pending.extend(branches(part));
                }
            }
        }
        found
    }
}

/// The types that all of `parts` allow. Where none names a type, their keywords imply it.
fn types(parts: &[&Value], choices: Option<&[&Value]>) -> Option<Vec<&'static str>> {
    let stated: Vec<&Value> = parts.iter().filter_map(|part| part.get("type")).collect();
    let is_allowed = |name: &str, keywords: &[&str]| {
        if !stated.is_empty() {
            let covers = |it: &Value| *it == name || (*it == "number" && name == "integer");
            return stated.iter().all(|types| covers(types) || list(types).iter().any(covers));
        }
        let shaping: &[&str] = match name {
            "object" => &["properties", "required", "additionalProperties", "patternProperties"],
            "array" => &["items", "prefixItems"],
            _ => &[],
        };
        let is_used = |keyword: &&str| parts.iter().any(|part| part.get(keyword).is_some());
        choices.is_some() || keywords.iter().chain(shaping).any(is_used)
    };
    let allowed = TYPES.into_iter().filter(|(name, keywords)| is_allowed(name, keywords));
    let allowed: Vec<_> = allowed.map(|(name, _)| name).collect();
    (!allowed.is_empty() || !stated.is_empty()).then_some(allowed)
}

/// The values that every `enum` and `const` in `parts` allows.
fn choices<'a>(parts: &[&'a Value]) -> Option<Vec<&'a Value>> {
    let lists = parts
        .iter()
        .flat_map(|part| [part.get("const").map(std::slice::from_ref), part.get("enum").map(list)]);
    let mut lists = lists.flatten();
    let mut choices: Vec<&Value> = lists.next()?.iter().collect();
    for allowed in lists {
        choices.retain(|choice| allowed.iter().any(|other| equal(choice, other)));
    }
    Some(choices)
}

fn description<'a>(parts: impl Iterator<Item = &'a Value>) -> String {
    let texts = parts.filter_map(|part| part["description"].as_str().or(part["title"].as_str()));
    let mut texts: Vec<&str> = texts.collect();
    texts.dedup();
    texts.join("\n")
}

fn has_keywords(schema: &Value) -> bool {
    members(schema).next().is_some()
}

fn includes(parts: &[&Value], schema: &Value) -> bool {
    parts.iter().any(|part| ptr::eq(*part, schema))
}
