//! The fields of a request. One list both checks what comes, and describes it as JSON Schema.

use std::num::NonZeroU32;

use medialens::{Result, text};
use serde_json::{Map, Number, Value, json};

use crate::exit::usage;

/// Above the most inputs and rules that one request may have.
const MAX_LIST_LENGTH: usize = 1000;

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub kind: Kind,
    pub about: &'static str,
}

impl Field {
    pub const fn new(name: &'static str, kind: Kind, about: &'static str) -> Self {
        Self { name, kind, about }
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    /// A text that must be given.
    Required,
    /// Any number of texts.
    List,
    /// Any number of uploads, which are no values.
    Files,
    Choice(&'static [&'static str]),
    Flag,
    /// A whole number from one on.
    Count,
    Seconds,
    /// Text, or a JSON Schema as it is.
    Schema,
}

/// The values that have been given for some fields.
pub struct Form {
    fields: Vec<Field>,
    values: Map<String, Value>,
}

impl Form {
    pub fn new(fields: impl IntoIterator<Item = Field>) -> Self {
        Self { fields: fields.into_iter().collect(), values: Map::new() }
    }

    pub fn and(mut self, more: impl IntoIterator<Item = Field>) -> Self {
        self.fields.extend(more);
        self
    }

    /// Fills it from JSON, in which null stands for a field that is not given.
    pub fn filled(mut self, object: Map<String, Value>) -> Result<Self> {
        for (name, value) in object {
            match (self.field(&name)?, value) {
                (_, Value::Null) => {}
                (field @ Field { kind: Kind::List, .. }, Value::Array(items)) => {
                    items.into_iter().try_for_each(|item| self.put(field, item))?;
                }
                (field, value) => self.put(field, value)?,
            }
        }
        let is_missing =
            |it: &&Field| matches!(it.kind, Kind::Required) && !self.values.contains_key(it.name);
        match self.fields.iter().find(is_missing) {
            Some(Field { name, about, .. }) => {
                Err(usage(format!("missing field `{name}`")).with_hint(about))
            }
            None => Ok(self),
        }
    }

    pub fn field(&self, name: &str) -> Result<Field> {
        self.fields.iter().copied().find(|field| field.name == name).ok_or_else(|| {
            let (name, known) = (excerpt(name), self.fields.iter().map(|field| field.name));
            usage(format!("unknown field `{name}`")).with_hint(text::suggest(name, known))
        })
    }

    /// Sets a field, or adds to its list.
    pub fn put(&mut self, Field { name, kind, .. }: Field, value: Value) -> Result<()> {
        let value = kind.read(value);
        let value = value.ok_or_else(|| usage(format!("`{name}` takes {}", kind.wanted())))?;
        match self.values.get_mut(name) {
            Some(Value::Array(list)) if list.len() < MAX_LIST_LENGTH => list.push(value),
            Some(Value::Array(_)) => {
                return Err(usage(format!("`{name}` is given over {MAX_LIST_LENGTH} times")));
            }
            Some(_) => return Err(usage(format!("`{name}` is given twice"))),
            None => {
                let value = if matches!(kind, Kind::List) { vec![value].into() } else { value };
                self.values.insert(name.into(), value);
            }
        }
        Ok(())
    }

    pub fn is_on(&self, flag: Field) -> bool {
        self.values.get(flag.name) == Some(&Value::Bool(true))
    }

    /// Refuses two flags of which one would have to be ignored.
    pub fn check_not_both(&self, one: Field, other: Field) -> Result<()> {
        match self.is_on(one) && self.is_on(other) {
            true => Err(usage(format!("give `{}` or `{}`, not both", one.name, other.name))),
            false => Ok(()),
        }
    }

    /// Takes out a value that is no setting of the job.
    pub fn take<T: serde::de::DeserializeOwned>(&mut self, field: Field) -> Option<T> {
        serde_json::from_value(self.values.shift_remove(field.name)?).ok()
    }

    pub(super) fn into_values(self) -> Map<String, Value> {
        self.values
    }

    /// The JSON Schema of an object that fills it.
    pub fn schema(&self) -> Value {
        let property = |field: &Field| {
            let mut schema = field.kind.schema();
            schema["description"] = field.about.into();
            (field.name.to_owned(), schema)
        };
        let required = self.fields.iter().filter(|field| matches!(field.kind, Kind::Required));
        json!({
            "type": "object",
            "properties": Map::from_iter(self.fields.iter().map(property)),
            "required": Vec::from_iter(required.map(|field| field.name)),
            "additionalProperties": false,
        })
    }
}

impl Kind {
    /// The value in its own type. It may come as text, which is all that a multipart form has.
    fn read(self, value: Value) -> Option<Value> {
        match (self, value) {
            (Self::Text | Self::Required | Self::List | Self::Schema, text @ Value::String(_)) => {
                Some(text)
            }
            (Self::Schema, schema @ Value::Object(_)) => Some(schema.to_string().into()),
            (Self::Choice(names), Value::String(text)) => {
                names.iter().find(|name| name.eq_ignore_ascii_case(&text)).map(|&name| name.into())
            }
            (Self::Flag, Value::String(text)) => {
                text.to_ascii_lowercase().parse().ok().map(Value::Bool)
            }
            (Self::Flag, flag @ Value::Bool(_)) => Some(flag),
            (Self::Count | Self::Seconds, Value::String(text)) => {
                self.read(text.trim().parse::<Number>().ok()?.into())
            }
            (Self::Count, Value::Number(number)) => {
                let count = NonZeroU32::new(number.as_u64()?.try_into().ok()?)?;
                Some(count.get().into())
            }
            (Self::Seconds, Value::Number(number)) => {
                (number.as_f64()? > 0.0).then_some(number.into())
            }
            _ => None,
        }
    }

    fn wanted(self) -> String {
        match self {
            Self::Text | Self::Required | Self::List => "text".into(),
            Self::Files => "a file".into(),
            Self::Choice(names) => format!("one of `{}`", names.join("`, `")),
            Self::Flag => "`true` or `false`".into(),
            Self::Count => format!("a whole number from 1 to {}", u32::MAX),
            Self::Seconds => "seconds, above zero".into(),
            Self::Schema => "text or a JSON Schema".into(),
        }
    }

    fn schema(self) -> Value {
        match self {
            Self::Text | Self::Required | Self::Schema => json!({"type": "string"}),
            Self::List => json!({"type": "array", "items": {"type": "string"}}),
            Self::Files => {
                json!({"type": "array", "items": {"type": "string", "format": "binary"}})
            }
            Self::Choice(names) => json!({"type": "string", "enum": names}),
            Self::Flag => json!({"type": "boolean"}),
            Self::Count => json!({"type": "integer", "minimum": 1, "maximum": u32::MAX}),
            Self::Seconds => json!({"type": "number", "exclusiveMinimum": 0}),
        }
    }
}

/// As much of a name that a stranger typed as is worth repeating.
pub(super) fn excerpt(name: &str) -> &str {
    &name[..name.floor_char_boundary(100)]
}
