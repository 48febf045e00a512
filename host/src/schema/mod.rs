//! JSON Schemas, and the replies that are held to them.
//!
//! A [`Schema`] is read from JSON or the short syntax. As written, it decides what is valid. Folded
//! into one document, it gives the shapes that everything else goes by: a [`Wire`] restates those
//! for one provider and reads that provider's replies.

mod bundle;
mod checks;
mod columns;
mod confidence;
mod disk;
mod document;
mod field;
mod keywords;
mod leaves;
mod limits;
mod lint;
mod locate;
mod merge;
mod options;
mod piece;
mod presets;
mod proposal;
mod reply;
mod shape;
mod short;
mod source;
#[cfg(test)]
mod tests;
mod titles;
mod validate;
mod wire;
mod written;

use std::{
    fmt,
    path::Path,
    sync::{Arc, OnceLock},
};

use jsonschema::Validator;
use medialens_checks::Rule;
use medialens_document::{Document, printed::Settings};
use medialens_fields::{Chooser, Extraction, Layout, Lesson, Teacher};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

pub(crate) use self::{
    checks::FailedCheck,
    columns::Columns,
    document::FieldPath,
    leaves::{Leaf, leaves},
    locate::parse_json,
    merge::{Occurrence, PieceAnswer, PiecePointer, Support},
    options::check_options,
    reply::{after_reasoning, check_exact, read_json, without_marks},
    wire::Wire,
};
pub use self::{
    checks::{Check, CheckStatus},
    field::{Field, FieldKind},
};
use self::{
    disk::FileLoader, document::DocumentRules, shape::Shapes, wire::Rewrites, written::SchemaFiles,
};
use crate::{
    error::{self, Error, Result},
    pointer,
    text::shorten,
};

/// A checked JSON Schema that extractions are held to. Clones share it.
///
/// It serializes with its name, its checks and the files that it refers to. Deserializing one opens
/// no file.
///
/// ```
/// let schema: medialens::Schema = "vendor, date date, total float: amount paid".parse()?;
/// let schema = schema.named("receipt");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Schema {
    name: Option<Arc<str>>,
    rules: Vec<Rule>,
    compiled: Arc<Compiled>,
}

struct Compiled {
    written: SchemaFiles,
    /// Folded into one document.
    value: Value,
    validator: Validator,
    document: DocumentRules,
    shapes: OnceLock<Shapes>,
    rewrites: Rewrites,
    units: titles::Units,
    warnings: OnceLock<Vec<String>>,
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

    /// What a document's layout gives for it, if it is an object with named fields or a list.
    pub(crate) fn extract(
        &self,
        document: &Document,
        settings: &Settings,
        chooser: Chooser,
    ) -> Option<Extraction> {
        Extraction::of(document, self.value(), settings, Chooser { rules: &self.rules, ..chooser })
    }

    /// What a document teaches of the fields that `right` has a value for by their pointers.
    pub(crate) fn teach(
        &self,
        document: &Document,
        settings: &Settings,
        teacher: Teacher,
        right: &dyn Fn(&str) -> Option<Value>,
    ) -> Option<(Layout, Vec<(String, Lesson)>)> {
        let chooser = Chooser { rules: &self.rules, ..Chooser::default() };
        medialens_fields::teach(document, self.value(), settings, chooser, teacher, right)
    }

    /// Puts a value at a JSON pointer into valid `data`, unless that would no longer be valid.
    pub(crate) fn try_set(&self, data: &mut Value, at: &str, value: Value) -> bool {
        let mut changed = data.clone();
        let (outer, key) = (pointer::ancestors(at).last(), pointer::steps(at).last());
        match outer.zip(key).map(|(outer, key)| (changed.pointer_mut(outer), key)) {
            None => changed = value,
            Some((Some(Value::Object(members)), key)) if self.field(at).is_some() => {
                drop(members.insert(key, value))
            }
            Some(_) => return false,
        }
        self.validate(&changed).map(|()| *data = changed).is_ok()
    }

    fn shapes(&self) -> &Shapes {
        self.compiled.shapes.get_or_init(|| Shapes::of(self.value()))
    }

    /// References to other files start from `file`.
    fn compile(mut schema: Value, file: Option<&Path>) -> Result<Self, Mistake> {
        let rules = prepare(&mut schema)?;
        let (written, folded) = FileLoader::default().fold(schema, file)?;
        Self::assemble(written, folded)?.with_listed_checks(rules)
    }

    fn assemble(written: SchemaFiles, value: Value) -> Result<Self, Mistake> {
        limits::check_references(&value)?;
        confidence::check(&value)?;
        // Released schemas may name a file as only folding does: with a space in its path, or from
        // under a `urn:`. For a malformed one, this also finds the mistake.
        let validator = written.validator().map_or_else(|| validate::compile(&value), Ok)?;
        let (document, (shapes, rewrites, units, warnings)) =
            (DocumentRules::of(&value)?, Default::default());
        let compiled = Arc::new(Compiled {
            written,
            value,
            validator,
            document,
            shapes,
            rewrites,
            units,
            warnings,
        });
        Self { name: None, rules: Vec::new(), compiled }.with_sound_paths()
    }
}

/// Refuses what is no schema, and takes the checks out of what is.
fn prepare(schema: &mut Value) -> Result<Option<Value>> {
    limits::check_size(schema)?;
    if let Some(hint) = source::not_a_schema(schema) {
        return Err(error::config("this is JSON, but not a JSON Schema").with_hint(hint));
    }
    written::modernize(schema);
    Ok(schema.as_object_mut().and_then(|keywords| keywords.shift_remove(checks::KEYWORD)))
}

/// A [`Schema`] as it serializes.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with a `schema`")]
struct SerializedSchema {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(flatten)]
    written: SchemaFiles,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    checks: Vec<String>,
}

impl SerializedSchema {
    fn restore(mut self) -> Result<Schema, Mistake> {
        let listed = prepare(&mut self.written.schema)?;
        self.written.files.values().try_for_each(limits::check_size)?;
        let written = self.written;
        let file = written.address().filter(|_| written.file.is_some());
        let folded = bundle::fold(written.schema.clone(), file, &mut |from, path| {
            let file = from.join(path).ok().and_then(|address| written.file_at(&address).cloned());
            file.ok_or_else(|| error::config("that file did not come with the schema"))
        })?;
        let schema = Schema::assemble(written, folded)?.with_listed_checks(listed)?;
        let schema = self.checks.iter().try_fold(schema, |schema, rule| schema.check(rule))?;
        Ok(schema.named(&self.name.unwrap_or_default()))
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (name, written) = (self.name.as_deref().map(Into::into), self.compiled.written.clone());
        SerializedSchema { name, written, checks: self.rules() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let schema = SerializedSchema::deserialize(deserializer)?.restore();
        schema.map_err(|mistake| de::Error::custom(mistake.into_error(None).context("schema")))
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("name", &self.name()).field("value", self.value()).finish()
    }
}
