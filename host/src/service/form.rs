//! The fields of a request. Their JSON Schemas both describe them and check what comes.

use serde_json::{Map, Number, Value, json};

use super::schemas::SETTINGS;
use crate::{
    error::{self, Result},
    job::Command,
    text,
};

/// Above the most inputs and rules that one request may have.
const MAX_LIST_LENGTH: usize = 1000;

/// As much of a name that a stranger typed as is worth repeating.
pub(super) const MAX_NAME_CHARACTERS: usize = 100;

/// Flags of which one would have to be ignored.
const CONFLICTS: [[&str; 2]; 3] =
    [["together", "per_page"], ["together", "per_attachment"], ["as_text", "evidence"]];

/// The values of a request's fields, by name.
pub type Values = Map<String, Value>;

/// The fields that a request may have: a command's settings, and those of the front end.
#[derive(Clone)]
#[must_use]
pub struct Form {
    fields: Map<String, Value>,
    required: Vec<&'static str>,
}

impl Form {
    /// The settings of a command.
    pub fn of(command: Command) -> Self {
        let own = |(name, schema): (&String, &Value)| {
            let mut schema = schema.as_object()?.clone();
            schema.remove("commands")?.as_array()?.contains(&json!(command)).then_some(())?;
            if let Some(choices) = schema.remove("enums") {
                schema["enum"] = choices[command.to_string()].clone();
            }
            Some((name.clone(), schema.into()))
        };
        let required = Vec::from_iter((command == Command::Search).then_some("query"));
        Self { fields: SETTINGS.iter().filter_map(own).collect(), required }
    }

    /// With one more field, which has this JSON Schema.
    pub fn with(mut self, name: &str, schema: Value) -> Self {
        self.fields.insert(name.into(), schema);
        self
    }

    /// With a text that must be given, before the other fields.
    pub fn requiring(mut self, name: &'static str, about: &str) -> Self {
        self.fields.shift_insert(0, name.into(), json!({"type": "string", "description": about}));
        self.required.push(name);
        self
    }

    /// Without these fields.
    pub fn without(mut self, names: &[&str]) -> Self {
        self.fields.retain(|name, _| !names.contains(&name.as_str()));
        self
    }

    /// The JSON Schema of an object that fills it.
    pub fn schema(&self) -> Value {
        let Self { fields, required } = self;
        json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
    }

    /// Reads a JSON object, in which null stands for a field that is not given.
    pub fn read(&self, object: Values) -> Result<Values> {
        let mut values = Values::new();
        for (name, value) in object {
            match (self.field(&name)?["type"] == "array", value) {
                (_, Value::Null) => {}
                (true, Value::Array(items)) => {
                    items.into_iter().try_for_each(|item| self.put(&mut values, &name, item))?;
                }
                (_, value) => self.put(&mut values, &name, value)?,
            }
        }
        match self.required.iter().find(|name| !values.contains_key(**name)) {
            Some(name) => Err(error::config(format!("missing field `{name}`"))
                .with_hint(self.fields[*name]["description"].as_str().unwrap_or_default())),
            None => Ok(values),
        }
    }

    /// The JSON Schema of a field. An unknown name is refused.
    pub fn field(&self, name: &str) -> Result<&Value> {
        self.fields.get(name).ok_or_else(|| {
            let name = text::shorten(name, MAX_NAME_CHARACTERS);
            let hint = text::suggest(&name, self.fields.keys().map(String::as_str));
            error::config(format!("unknown field `{name}`")).with_hint(hint)
        })
    }

    /// Sets a field, or adds to its list. The value may come as text, as in a multipart form.
    pub fn put(&self, values: &mut Values, name: &str, value: Value) -> Result<()> {
        let schema = self.field(name)?;
        let value = match value {
            Value::Object(_) if name == "schema" => value.to_string().into(),
            _ => typed(schema.get("items").unwrap_or(schema), value)
                .map_err(|it| error::config(format!("`{name}` takes {it}")))?,
        };
        let refuse = |message| Err(error::config(message));
        match values.get_mut(name) {
            None if schema["type"] == "array" => _ = values.insert(name.into(), json!([value])),
            None => _ = values.insert(name.into(), value),
            Some(Value::Array(list)) if list.len() < MAX_LIST_LENGTH => list.push(value),
            Some(Value::Array(_)) => {
                return refuse(format!("`{name}` is given over {MAX_LIST_LENGTH} times"));
            }
            Some(_) => return refuse(format!("`{name}` is given twice")),
        }
        match CONFLICTS.iter().find(|both| both.iter().all(|name| is_on(values, name))) {
            Some([one, other]) => refuse(format!("give `{one}` or `{other}`, not both")),
            None => Ok(()),
        }
    }
}

/// Whether a flag is given as true.
pub fn is_on(values: &Values, flag: &str) -> bool {
    values.get(flag) == Some(&Value::Bool(true))
}

/// The value in the schema's own type, or what the schema takes.
fn typed(schema: &Value, value: Value) -> Result<Value, String> {
    let number = || value.as_number().cloned().or_else(|| value.as_str()?.trim().parse().ok());
    let number = |fits: fn(&Number) -> bool| number().filter(fits).map(Value::Number);
    if let Some(names) = schema["enum"].as_array() {
        let mut names = names.iter().filter_map(Value::as_str);
        let wanted = format!("one of `{}`", Vec::from_iter(names.clone()).join("`, `"));
        let named =
            names.find(|name| value.as_str().is_some_and(|it| it.eq_ignore_ascii_case(name)));
        return named.map(Value::from).ok_or(wanted);
    }
    match schema["type"].as_str() {
        Some("boolean") => {
            let flag =
                value.as_bool().or_else(|| value.as_str()?.to_ascii_lowercase().parse().ok());
            flag.map(Value::Bool).ok_or("`true` or `false`".into())
        }
        Some("integer") => number(|it| matches!(it.as_u64(), Some(1..=0xffff_ffff)))
            .ok_or(format!("a whole number from 1 to {}", u32::MAX)),
        Some("number") if schema["maximum"] == 1 => {
            number(|it| it.as_f64().is_some_and(|it| (0.0..=1.0).contains(&it)))
                .ok_or("a number from 0 to 1".into())
        }
        Some("number") => number(|it| it.as_f64() > Some(0.0)).ok_or("seconds, above zero".into()),
        _ => Some(value).filter(Value::is_string).ok_or("text".into()),
    }
}
