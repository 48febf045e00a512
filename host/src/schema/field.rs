//! What a schema says of one place in a value, for those who show or edit it.

use serde::Serialize;
use serde_json::Value;

use super::{
    Schema,
    shape::{Kind, Shape, Variant},
    short,
};
use crate::pointer;

/// What a schema expects at one place. Where it has alternatives, this covers them all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The type of its values other than null.
    pub kind: FieldKind,
    /// Its `title`, if it has one.
    pub title: Option<String>,
    /// What the schema says of it, if anything.
    pub description: String,
    /// The values that it may have, if the schema lists them.
    pub choices: Vec<Value>,
    /// The names of an object's properties, in the schema's order.
    pub properties: Vec<String>,
    /// Whether it may be null.
    pub is_nullable: bool,
    /// Whether the object around it may lack it.
    pub is_optional: bool,
}

/// The type of a [`Field`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FieldKind {
    /// The schema does not say, or allows several.
    #[default]
    Any,
    /// A string.
    Text,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// True or false.
    Boolean,
    /// A string such as `2026-03-14`.
    Date,
    /// A string such as `2026-03-14T09:30`, perhaps with seconds and a zone.
    DateTime,
    /// A list whose items are all described alike.
    List,
    /// An object.
    Object,
}

impl Schema {
    /// What it expects at a JSON pointer, or `None` if it describes no such place.
    ///
    /// ```
    /// use medialens::{FieldKind, Schema};
    ///
    /// let schema: Schema = "items [name, sold date]".parse()?;
    /// assert_eq!(schema.field("/items/0/sold").map(|it| it.kind), Some(FieldKind::Date));
    /// assert_eq!(schema.field("/total"), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn field(&self, pointer: &str) -> Option<Field> {
        let shapes = self.shapes();
        let (mut here, mut is_optional) = (vec![shapes.root], false);
        for step in pointer::steps(pointer) {
            let around = || shapes.non_null_variants(&here);
            if around().any(|variant| matches!(variant.kind, Kind::Any)) {
                return Some(Field { is_nullable: true, is_optional: true, ..Field::default() });
            }
            let inner = |it: &Variant| it.member(&step).or_else(|| it.item(step.parse().ok()?));
            let may_lack = |it: &Variant| {
                matches!(it.kind, Kind::Object { .. })
                    && it.property(&step).is_none_or(|property| !property.is_required)
            };
            is_optional = around().any(may_lack);
            here = around().filter_map(inner).collect();
            here.sort_unstable();
            here.dedup();
        }
        let Shape { title, description, .. } = &shapes[*here.first()?];
        let variants = || shapes.non_null_variants(&here);
        let choices: Option<Vec<&Vec<Value>>> = variants().map(|it| it.choices.as_ref()).collect();
        let mut properties = Vec::new();
        for variant in variants() {
            let known = properties.clone();
            let names = variant.properties().iter().map(|property| property.name.clone());
            properties.extend(names.filter(|name| !known.contains(name)));
        }
        Some(Field {
            kind: variants().map(FieldKind::of).reduce(FieldKind::common).unwrap_or_default(),
            title: title.clone(),
            description: description.clone(),
            choices: choices.into_iter().flatten().flatten().cloned().collect(),
            properties,
            is_nullable: here.iter().any(|&id| shapes[id].allows_null()),
            is_optional,
        })
    }
}

impl FieldKind {
    pub(super) fn of(variant: &Variant) -> Self {
        let has_format = |name: &str| variant.constraint("format").is_some_and(|it| it == name);
        let is_short_datetime = variant.constraint("pattern").is_some_and(short::is_datetime);
        match &variant.kind {
            Kind::String if has_format("date") => Self::Date,
            Kind::String if has_format("date-time") || is_short_datetime => Self::DateTime,
            Kind::String => Self::Text,
            Kind::Integer => Self::Integer,
            Kind::Number => Self::Number,
            Kind::Boolean => Self::Boolean,
            Kind::Array { prefix, items: Some(_) } if prefix.is_empty() => Self::List,
            Kind::Object { .. } => Self::Object,
            Kind::Any | Kind::Null | Kind::Array { .. } => Self::Any,
        }
    }

    fn common(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Integer, Self::Number) | (Self::Number, Self::Integer) => Self::Number,
            _ => Self::Any,
        }
    }
}
