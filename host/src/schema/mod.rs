//! JSON Schemas, and the replies that are held to them.
//!
//! A [`Schema`] is read from JSON or the short syntax and made self-contained. A [`Wire`] restates
//! it for one provider and reads that provider's replies. Whatever was sent, the user's original
//! decides what is valid.

mod bundle;
mod columns;
mod leaves;
mod lint;
mod locate;
mod options;
mod reply;
mod shape;
mod short;
mod source;
#[cfg(test)]
mod tests;
mod validate;
mod wire;

use std::{
    fmt,
    path::Path,
    sync::{Arc, OnceLock},
};

use jsonschema::Validator;
use serde_json::Value;

pub(crate) use self::{
    leaves::{Leaf, leaves},
    options::check_options,
    reply::{after_reasoning, check_exact, read_json},
    wire::Wire,
};
use self::{shape::Shapes, wire::Rewrites};
use crate::error::{self, Error, Result};

/// A checked JSON Schema that extractions are held to. Clones share it.
///
/// ```
/// let schema: medialens::Schema = "vendor, date date, total float: amount paid".parse()?;
/// let schema = schema.named("receipt");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Schema {
    name: Option<Arc<str>>,
    compiled: Arc<Compiled>,
}

struct Compiled {
    value: Value,
    validator: Validator,
    shapes: OnceLock<Shapes>,
    rewrites: Rewrites,
}

/// What is wrong with a schema, and the JSON pointer to where.
struct Mistake {
    pointer: Option<String>,
    error: Box<Error>,
}

impl Mistake {
    fn at(pointer: impl Into<String>, error: Error) -> Self {
        Self { pointer: Some(pointer.into()), error: Box::new(error) }
    }

    /// The error, with a line and column if the schema came from `json`.
    fn into_error(self, json: Option<&str>) -> Error {
        let Some(pointer) = self.pointer.filter(|pointer| !pointer.is_empty()) else {
            return *self.error;
        };
        match json.and_then(|json| locate::pointer(json, &pointer)) {
            Some(place) => self.error.context(format_args!("{place} ({pointer})")),
            None => self.error.context(pointer),
        }
    }
}

impl From<Error> for Mistake {
    fn from(error: Error) -> Self {
        Self { pointer: None, error: Box::new(error) }
    }
}

impl Schema {
    /// Checks a JSON Schema. Its `$ref`s must stay inside it; [`from_file`](Self::from_file) also
    /// follows them to other files.
    pub fn new(value: Value) -> Result<Self> {
        Self::compile(value, None).map_err(|mistake| mistake.into_error(None).context("schema"))
    }

    /// Gives the schema the name that the model is told.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        self.name = Some(name.trim()).filter(|name| !name.is_empty()).map(Arc::from);
        self
    }

    /// The name as given, else the title, else `result`.
    pub(crate) fn name(&self) -> &str {
        let title = || self.value()["title"].as_str().filter(|title| !title.trim().is_empty());
        self.name.as_deref().or_else(title).unwrap_or("result")
    }

    /// The JSON Schema, in which every `$ref` is a pointer into itself.
    pub(crate) fn value(&self) -> &Value {
        &self.compiled.value
    }

    /// Fails with `schema_mismatch` unless the value is valid just as it is.
    pub(crate) fn validate(&self, value: &Value) -> Result<()> {
        validate::check(&self.compiled.validator, value)
    }

    fn shapes(&self) -> &Shapes {
        self.compiled.shapes.get_or_init(|| Shapes::of(self.value()))
    }

    /// References to other files start from `file`.
    fn compile(value: Value, file: Option<&Path>) -> Result<Self, Mistake> {
        if let Some(hint) = source::not_a_schema(&value) {
            return Err(error::config("this is JSON, but not a JSON Schema")
                .with_hint(hint)
                .into());
        }
        let value = bundle::fold(value, file)?;
        let validator = validate::compile(&value)?;
        let compiled =
            Compiled { value, validator, shapes: OnceLock::new(), rewrites: Rewrites::default() };
        Ok(Self { name: None, compiled: Arc::new(compiled) })
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("name", &self.name()).field("value", self.value()).finish()
    }
}

/// The JSON pointer to `key` in what `parent` points to.
fn child_pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The keys and indices that a JSON pointer passes through.
pub(crate) fn pointer_steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// At most `limit` characters of `text`, and an ellipsis if there were more.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
