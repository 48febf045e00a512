//! A schema as a form: its fields, and the objects that hold them.

use medialens_plugin_api::{Value, json};
use serde_json::Map;

/// Objects nested deeper, as recursive ones are, count as one field.
const MAX_DEPTH: usize = 4;

/// Keywords by which the properties of an object depend on each other.
const ENTANGLING: &[&str] = &[
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "minProperties",
    "maxProperties",
];

pub struct Form(Vec<(String, Entry)>);

enum Entry {
    Field(Field),
    Group { form: Form, absence: Absence },
}

pub struct Field {
    /// The words of its name, in lower case.
    pub words: Vec<String>,
    /// What to call it in a question: its name, after its parent's, with its description.
    pub phrase: String,
    pub kind: Kind,
    /// With the root's definitions.
    pub schema: Value,
    absence: Absence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    Integer,
    IsoDate,
    /// A date in a plain string, which stays as it is printed.
    PrintedDate,
    /// A list, a choice or a boolean: not one printed value.
    Other,
}

/// How a schema lets a value be missing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Absence {
    Null,
    Omitted,
    Forbidden,
}

impl Form {
    /// `None` unless the schema is an object whose properties can be filled in one by one.
    pub fn of(root: &Value) -> Option<Self> {
        Self::within(resolve(root, root).0, root, &[])
    }

    fn within(schema: &Value, root: &Value, parents: &[&str]) -> Option<Self> {
        let properties =
            schema["properties"].as_object().filter(|properties| !properties.is_empty())?;
        let required: Vec<&str> =
            schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let is_entangled = ENTANGLING.iter().any(|keyword| schema.get(keyword).is_some());
        if is_entangled
            || parents.len() > MAX_DEPTH
            || required.iter().any(|name| !properties.contains_key(*name))
        {
            return None;
        }
        let entry = |(name, declared): (&String, &Value)| {
            let (schema, is_nullable) = resolve(declared, root);
            let absence = match (is_nullable, required.contains(&name.as_str())) {
                (true, _) => Absence::Null,
                (false, false) => Absence::Omitted,
                (false, true) => Absence::Forbidden,
            };
            let path = [parents, &[name]].concat();
            let entry = match Self::within(schema, root, &path) {
                Some(form) => Entry::Group { form, absence },
                None => Entry::Field(Field::new(&path, declared, schema, root, absence)),
            };
            (name.clone(), entry)
        };
        Some(Self(properties.iter().filter(|(_, schema)| **schema != false).map(entry).collect()))
    }

    pub fn fields(&self) -> Vec<&Field> {
        fn fields_of((_, entry): &(String, Entry)) -> Vec<&Field> {
            match entry {
                Entry::Field(field) => vec![field],
                Entry::Group { form, .. } => form.fields(),
            }
        }
        self.0.iter().flat_map(fields_of).collect()
    }

    /// The object, from a value or none for each of [`fields`](Self::fields).
    pub fn assemble(&self, values: &mut impl Iterator<Item = Option<Value>>) -> Value {
        let mut object = Map::new();
        for (name, entry) in &self.0 {
            let (value, absence) = match entry {
                Entry::Field(field) => (values.next().flatten(), field.absence),
                Entry::Group { form, absence } => {
                    let group = form.assemble(values);
                    let is_empty =
                        group.as_object().is_some_and(|group| group.values().all(Value::is_null));
                    (Some(group).filter(|_| !is_empty || *absence == Absence::Forbidden), *absence)
                }
            };
            if value.is_some() || absence != Absence::Omitted {
                object.insert(name.clone(), value.unwrap_or_default());
            }
        }
        object.into()
    }
}

impl Field {
    fn new(
        path: &[&str],
        declared: &Value,
        schema: &Value,
        root: &Value,
        absence: Absence,
    ) -> Self {
        let words = path.last().map(|name| words_of(name)).unwrap_or_default();
        let mut phrase = path.iter().flat_map(|name| words_of(name)).collect::<Vec<_>>().join(" ");
        if let Some(description) =
            declared["description"].as_str().or(schema["description"].as_str())
        {
            phrase = format!("{phrase} ({})", description.trim().trim_end_matches('.'));
        }
        let types =
            schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
        let types: Vec<&str> =
            types.iter().filter_map(Value::as_str).filter(|name| *name != "null").collect();
        let kind = match (types.as_slice(), schema["format"].as_str()) {
            _ if schema.get("enum").or(schema.get("const")).is_some() => Kind::Other,
            (["number"], _) => Kind::Number,
            (["integer"], _) => Kind::Integer,
            (["string"], Some("date")) => Kind::IsoDate,
            (["string"], Some("time" | "date-time" | "duration")) => Kind::Other,
            (["string"], _) if words.iter().any(|word| word == "date") => Kind::PrintedDate,
            (["string"], _) => Kind::Text,
            _ => Kind::Other,
        };
        let mut schema =
            if declared.is_object() { declared.clone() } else { json!({"type": "string"}) };
        for keyword in
            ["$defs", "definitions"].into_iter().filter(|keyword| root.get(keyword).is_some())
        {
            schema[keyword] = root[keyword].clone();
        }
        Self { words, phrase, kind, schema, absence }
    }

    pub fn may_be_absent(&self) -> bool {
        self.absence != Absence::Forbidden
    }

    /// In the words that the model was trained to answer with a value alone.
    pub fn question(&self) -> String {
        format!("What is the {}?\nGive a very brief answer.", self.phrase)
    }

    pub fn json_question(&self) -> String {
        format!("Give the {} as JSON, by this schema: {}", self.phrase, self.schema)
    }
}

/// Looks through local references and unions with null, and says whether null is allowed.
fn resolve<'a>(mut schema: &'a Value, root: &'a Value) -> (&'a Value, bool) {
    let mut is_nullable = false;
    // Bounded, since references may form a circle.
    for _ in 0..16 {
        let referred = schema["$ref"]
            .as_str()
            .and_then(|reference| root.pointer(reference.strip_prefix('#')?));
        let union = schema["anyOf"].as_array().or(schema["oneOf"].as_array()).map(Vec::as_slice);
        match (referred, union) {
            (Some(referred), _) => schema = referred,
            (_, Some([null, other] | [other, null])) if null["type"] == "null" => {
                (schema, is_nullable) = (other, true)
            }
            _ => break,
        }
    }
    let lists = |keyword: &str, wanted: Value| {
        schema[keyword].as_array().map(|listed| listed.contains(&wanted))
    };
    (
        schema,
        is_nullable
            || (lists("type", "null".into()) == Some(true)
                && lists("enum", Value::Null) != Some(false)),
    )
}

/// The words of `invoice_number`, `invoiceNumber` or `Invoice No.`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, previous) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        spaced.extend((c.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_fields_through_references_and_unions_and_puts_them_back() {
        let schema = json!({
            "$defs": {"party": {"type": "object", "properties": {"name": {"type": ["string", "null"]}}}},
            "properties": {
                "billTo": {"anyOf": [{"$ref": "#/$defs/party"}, {"type": "null"}]},
                "due": {"type": "string", "format": "date", "description": "When to pay."},
                "note": {"type": "string"},
                "paid": {"type": "boolean"},
            },
            "required": ["due", "paid"],
        });
        let form = Form::of(&schema).unwrap();
        let phrases: Vec<&str> = form.fields().iter().map(|field| field.phrase.as_str()).collect();
        assert_eq!(phrases, ["bill to name", "due (When to pay)", "note", "paid"]);
        assert!(form.fields().iter().map(|field| field.kind).eq([
            Kind::Text,
            Kind::IsoDate,
            Kind::Text,
            Kind::Other
        ]));
        let values = [None, Some(json!("2026-01-02")), None, Some(json!(true))];
        assert_eq!(
            form.assemble(&mut values.into_iter()),
            json!({"billTo": null, "due": "2026-01-02", "paid": true})
        );
    }

    #[test]
    fn leaves_what_is_no_plain_object_to_the_grammar() {
        assert!(Form::of(&json!({"type": "array"})).is_none());
        assert!(
            Form::of(&json!({"properties": {"a": {}}, "oneOf": [{"required": ["a"]}]})).is_none()
        );
        assert!(Form::of(&json!({"$ref": "#"})).is_none());
    }
}
