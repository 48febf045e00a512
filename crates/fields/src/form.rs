//! A schema as a form: its fields, and the objects that hold them.

use serde_json::{Map, Value};

use crate::{
    field::{Field, spaced},
    shape::resolve,
    view::Conventions,
    vocabulary::Vocabulary,
};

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

/// An object whose properties can be filled in one by one.
pub struct Form(Vec<(String, Absence, Property)>);

enum Property {
    Field(Box<Field>),
    Group(Form),
}

/// How a schema lets a value be missing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Absence {
    Null,
    Omitted,
    Forbidden,
}

impl Form {
    /// `None` unless the schema is such an object, or a list, which is then its only field.
    ///
    /// Its words are read in its own languages first, and then in those of the document.
    pub fn of(root: &Value, conventions: &Conventions) -> Option<Self> {
        let vocabulary = &conventions.vocabulary().after(&wording(root));
        if resolve(root, root).0["items"].is_object() {
            let list = Property::Field(Field::new(&[], root, root, false, vocabulary).into());
            return Some(Self(vec![(String::new(), Absence::Forbidden, list)]));
        }
        Self::within(resolve(root, root).0, root, &[], vocabulary)
    }

    /// The form of `schema`, which lies under these properties of `root`.
    pub(crate) fn within(
        schema: &Value,
        root: &Value,
        parents: &[&str],
        vocabulary: &Vocabulary,
    ) -> Option<Self> {
        let properties = schema["properties"].as_object().filter(|it| !it.is_empty())?;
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
            let absence = match (resolve(declared, root), required.contains(&name.as_str())) {
                ((_, true), _) => Absence::Null,
                (_, false) => Absence::Omitted,
                (_, true) => Absence::Forbidden,
            };
            let path = [parents, &[name]].concat();
            let entry = match Self::within(resolve(declared, root).0, root, &path, vocabulary) {
                Some(form) => Property::Group(form),
                None => {
                    let may_be_absent = absence != Absence::Forbidden;
                    Property::Field(
                        Field::new(&path, declared, root, may_be_absent, vocabulary).into(),
                    )
                }
            };
            (name.clone(), absence, entry)
        };
        Some(Self(properties.iter().filter(|(_, schema)| **schema != false).map(entry).collect()))
    }

    /// In the schema's order, with those of inner objects in their place.
    pub fn fields(&self) -> Vec<&Field> {
        fn fields_of((_, _, entry): &(String, Absence, Property)) -> Vec<&Field> {
            match entry {
                Property::Field(field) => vec![field],
                Property::Group(form) => form.fields(),
            }
        }
        self.0.iter().flat_map(fields_of).collect()
    }

    /// Without the lists, which take the longest to fill.
    #[must_use]
    pub(crate) fn without_lists(self) -> Self {
        let keep = |(name, absence, property)| match property {
            Property::Field(field) if field.is_list() => None,
            Property::Group(form) => Some((name, absence, Property::Group(form.without_lists()))),
            property => Some((name, absence, property)),
        };
        Self(self.0.into_iter().filter_map(keep).collect())
    }

    /// The object, from a value or none for each of [`fields`](Self::fields).
    pub fn assemble(&self, values: &mut dyn Iterator<Item = Option<Value>>) -> Value {
        if matches!(&self.0[..], [(.., Property::Field(root))] if root.pointer.is_empty()) {
            return values.next().flatten().unwrap_or_default();
        }
        let mut object = Map::new();
        for (name, absence, entry) in &self.0 {
            let value = match entry {
                Property::Field(_) => values.next().flatten(),
                Property::Group(form) => Some(form.assemble(values)).filter(|group| {
                    let is_empty =
                        group.as_object().is_some_and(|it| it.values().all(Value::is_null));
                    !is_empty || *absence == Absence::Forbidden
                }),
            };
            if value.is_some() || *absence != Absence::Omitted {
                object.insert(name.clone(), value.unwrap_or_default());
            }
        }
        object.into()
    }
}

/// The names, titles and descriptions in a schema, each on a line.
fn wording(schema: &Value) -> String {
    let names =
        schema["properties"].as_object().into_iter().flat_map(Map::keys).map(|it| spaced(it));
    let texts = ["title", "description"].map(|it| schema[it].as_str().unwrap_or_default().into());
    let members = schema.as_object().into_iter().flat_map(Map::values);
    let inner = members.chain(schema.as_array().into_iter().flatten()).map(wording);
    names
        .chain(texts)
        .chain(inner)
        .filter(|text| !text.is_empty())
        .map(|text| text + "\n")
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn finds_fields_through_references_and_unions_and_puts_them_back() {
        let party = json!({"type": "object", "properties": {"name": {"type": ["string", "null"]}}});
        let schema = json!({
            "$defs": {"party": party},
            "properties": {
                "billTo": {"anyOf": [{"$ref": "#/$defs/party"}, {"type": "null"}]},
                "due": {"type": "string", "format": "date", "description": "When to pay."},
                "note": {"type": "string"},
                "paid": {"type": "boolean"},
            },
            "required": ["due", "paid"],
        });
        let form = Form::of(&schema, &Conventions::of_text("", &Default::default())).unwrap();
        let phrases: Vec<&str> = form.fields().iter().map(|field| field.phrase.as_str()).collect();
        assert_eq!(phrases, ["bill to name", "due (When to pay)", "note", "paid"]);
        let values = [None, Some(json!("2026-01-02")), None, Some(json!(true))];
        assert_eq!(
            form.assemble(&mut values.into_iter()),
            json!({"billTo": null, "due": "2026-01-02", "paid": true})
        );
    }

    #[test]
    fn leaves_alone_what_is_no_plain_object() {
        let entangled = json!({"properties": {"a": {}}, "oneOf": [{"required": ["a"]}]});
        for schema in [json!({"type": "array"}), entangled, json!({"$ref": "#"})] {
            assert!(
                Form::of(&schema, &Conventions::of_text("", &Default::default())).is_none(),
                "{schema}"
            );
        }
    }
}
