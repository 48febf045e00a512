//! A value that is valid under a random schema can be said in every dialect, and comes back.

use fastrand::Rng;
use medialens_plugin_api::SchemaDialect::{Anthropic, Full, Gemini, OpenaiStrict};
use serde_json::Map;

use super::*;

#[test]
fn valid_values_survive_every_dialect() {
    const SEEDS: u64 = 400;
    let dialects = [Full, OpenaiStrict, Anthropic, Gemini];
    let mut expressed = [0; 4];
    for seed in 0..SEEDS {
        let mut generator = Generator { random: Rng::with_seed(seed), definitions: Map::new() };
        let (mut original, value) = generator.pair(3);
        original["$defs"] = generator.definitions.into();
        let schema = schema(original.clone());
        schema.validate(&value).unwrap_or_else(|error| panic!("seed {seed}: {error}"));

        for (dialect, expressed) in dialects.into_iter().zip(&mut expressed) {
            let context = format!("seed {seed}, {dialect:?}: {value} under {original}");
            let wire = schema.wire(dialect);
            let mut reply = value.clone();
            if let Some(sent) = wire.request_schema().filter(|_| dialect != Full) {
                *expressed += 1;
                subsets::check(&sent.value, dialect);
                let model = Model(&sent.value);
                let said = model.say(&value, &sent.value);
                let said = said.or_else(|| model.say(&json!({"value": value}), &sent.value));
                reply = said.unwrap_or_else(|| panic!("{context} cannot be said in {sent:?}"));
                assert!(jsonschema::is_valid(&sent.value, &reply), "{context}: {reply} {sent:?}");
            }
            let back = wire.read(&reply.to_string());
            let back = back.unwrap_or_else(|error| panic!("{context}: {error}"));
            assert_eq!(
                without_empty_maybes(back),
                without_empty_maybes(value.clone()),
                "{context}"
            );
        }
    }
    assert!(expressed[1..].iter().all(|&count| count > SEEDS / 2), "{expressed:?}");
}

/// Properties that are both optional and nullable start with this. A dialect may be unable to tell
/// the two apart, while every other null and absence must come back as it was.
const MAYBE: &str = "maybe";

fn without_empty_maybes(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_empty_maybes).collect(),
        Value::Object(members) => members
            .into_iter()
            .filter(|(key, member)| !(key.starts_with(MAYBE) && member.is_null()))
            .map(|(key, member)| (key, without_empty_maybes(member)))
            .collect(),
        scalar => scalar,
    }
}

/// Plays a model that is held to the schema it holds.
struct Model<'a>(&'a Value);

impl Model<'_> {
    fn say(&self, value: &Value, schema: &Value) -> Option<Value> {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.say(value, self.0.pointer(&reference[1..])?);
        }
        if let Some(branches) = schema["anyOf"].as_array() {
            return branches.iter().find_map(|branch| self.say(value, branch));
        }
        match (value, schema["type"].as_str()) {
            (Value::Array(items), Some("array")) => {
                let of = |index| schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
                items.iter().enumerate().map(|(index, item)| self.say(item, of(index))).collect()
            }
            (Value::Object(members), Some("object")) => {
                let required = schema["required"].as_array()?;
                let mut members = members.clone();
                for name in required {
                    members.entry(name.as_str()?).or_insert(Value::Null);
                }
                let mut said = Map::new();
                for (key, member) in members {
                    let of = schema["properties"].get(&key);
                    match self.say(&member, of.unwrap_or(&schema["additionalProperties"])) {
                        Some(member) => drop(said.insert(key, member)),
                        None if member.is_null() && !required.contains(&json!(key)) => {}
                        None => return None,
                    }
                }
                Some(said.into())
            }
            (_, Some("array" | "object")) => None,
            _ => jsonschema::is_valid(schema, value).then(|| value.clone()),
        }
    }
}

struct Generator {
    random: Rng,
    definitions: Map<String, Value>,
}

impl Generator {
    /// A schema and a value that is valid under it. The schema never allows null by itself.
    fn pair(&mut self, depth: usize) -> (Value, Value) {
        let Some(depth) = depth.checked_sub(1) else { return self.scalar() };
        match self.random.u8(..14) {
            0..=4 => self.object(depth),
            5 | 6 => {
                let (items, item) = self.nullable_or_not(depth);
                let length = self.random.usize(..3);
                let schema = json!({"type": "array", "items": items, "minItems": length});
                (schema, json!(vec![item; length]))
            }
            7 => {
                let ((first, a), (second, b)) = (self.scalar(), self.pair(depth));
                (json!({"type": "array", "prefixItems": [first, second]}), json!([a, b]))
            }
            8 => {
                let (schema, value) = self.pair(depth);
                let name = format!("d {}", self.definitions.len());
                self.definitions.insert(name.clone(), schema);
                (json!({"$ref": format!("#/$defs/{name}"), "description": "Shared."}), value)
            }
            9 => self.tagged_union(depth),
            10 => {
                let (schema, value) = self.scalar();
                let name = format!("tree{}", self.definitions.len());
                let tree = json!({"$ref": format!("#/$defs/{name}")});
                let properties = json!({"leaf": schema, "next": tree});
                self.definitions.insert(name, json!({"type": "object", "properties": properties}));
                (tree, json!({"next": {"leaf": value, "next": {}}}))
            }
            11 if self.random.u8(..4) == 0 => {
                let (schema, value) = self.pair(depth);
                (json!({"type": "object", "additionalProperties": schema}), json!({"key": value}))
            }
            _ => self.scalar(),
        }
    }

    fn nullable_or_not(&mut self, depth: usize) -> (Value, Value) {
        if self.random.u8(..4) == 0 { self.nullable(depth) } else { self.pair(depth) }
    }

    fn nullable(&mut self, depth: usize) -> (Value, Value) {
        let (mut schema, value) = self.pair(depth);
        if schema["type"].is_string() && schema.get("enum").is_none() && self.random.bool() {
            schema["type"] = json!([schema["type"], "null"]);
        } else {
            schema = json!({"anyOf": [schema, {"type": "null"}]});
        }
        (schema, if self.random.bool() { value } else { Value::Null })
    }

    fn object(&mut self, depth: usize) -> (Value, Value) {
        let mut halves = [(); 2].map(|()| json!({"type": "object", "properties": {}}));
        let (mut required, mut value) = (Vec::new(), json!({}));
        let is_split = self.random.u8(..4) == 0;
        // Now and then wide enough to meet Anthropic's caps.
        let (width, depth) = if self.random.u8(..12) == 0 { (45, 0) } else { (5, depth) };
        for index in 0..self.random.usize(1..width) {
            let (name, (schema, member), is_required) = match self.random.u8(..3) {
                0 => (format!("a/{index}"), self.nullable_or_not(depth), true),
                1 => (format!("b~{index}"), self.pair(depth), false),
                _ => (format!("{MAYBE}{index}"), self.nullable(depth), false),
            };
            halves[usize::from(is_split && self.random.bool())]["properties"][&name] = schema;
            if is_required || self.random.bool() {
                value[&name] = member;
            }
            required.extend(is_required.then_some(name));
        }
        halves[0]["required"] = required.into();
        if is_split {
            return (json!({"allOf": halves}), value);
        }
        let [mut schema, _] = halves;
        schema["additionalProperties"] = self.random.bool().into();
        (schema, value)
    }

    fn tagged_union(&mut self, depth: usize) -> (Value, Value) {
        let (branches, mut values): (Vec<_>, Vec<_>) = (0..3)
            .map(|tag| {
                let (schema, value) = self.pair(depth);
                let properties = json!({"body": schema, "tag": {"const": tag}});
                let branch =
                    json!({"type": "object", "properties": properties, "required": ["tag"]});
                (branch, json!({"body": value, "tag": tag}))
            })
            .unzip();
        let keyword = if self.random.bool() { "oneOf" } else { "anyOf" };
        (json!({keyword: branches}), values.swap_remove(self.random.usize(..3)))
    }

    fn scalar(&mut self) -> (Value, Value) {
        let n = self.random.i32(-50..50);
        let all = [
            (json!({"type": "string", "minLength": 1, "maxLength": 9}), json!("é\"}")),
            (json!({"type": "string", "format": "date"}), json!("2024-02-29")),
            (json!({"type": "string", "format": "uri"}), json!("urn:a")),
            (json!({"type": "string", "pattern": "^[a-z]+$"}), json!("abc")),
            (json!({"type": "string", "pattern": "(?=a)", "not": {"const": "a"}}), json!("ab")),
            (json!({"type": "string", "enum": ["mW", "MW"]}), json!("MW")),
            (json!({"enum": ["a", 1, true]}), json!(1)),
            (json!({"const": false}), json!(false)),
            (json!({"type": "boolean", "default": true}), json!(false)),
            (json!({"type": "integer", "minimum": n, "exclusiveMaximum": 50}), json!(n)),
            (json!({"type": "number", "multipleOf": 0.5}), json!(f64::from(n) + 0.5)),
            (json!({"type": ["string", "integer"], "maxLength": 3, "maximum": n}), json!(n)),
        ];
        self.random.choice(all).unwrap()
    }
}
