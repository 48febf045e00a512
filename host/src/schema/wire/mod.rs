//! A schema as one provider takes it, and the way back from that provider's replies.

mod dialect;
mod restore;
mod rewrite;
mod words;

use std::sync::OnceLock;

use medialens_plugin_api::{self as api, SchemaDialect};
use serde_json::{Value, json};

use self::{
    dialect::Dialect,
    restore::{Nulls, Restorer},
    rewrite::{Rewrite, WRAPPER_KEY},
};
use super::{Schema, reply};
use crate::error::Result;

/// A schema's rewriting for each dialect, made on first use.
#[derive(Default)]
pub(super) struct Rewrites([OnceLock<Result<Rewrite, String>>; Dialect::COUNT]);

/// A schema paired with a provider's dialect.
#[derive(Clone, Debug)]
pub(crate) struct Wire {
    schema: Schema,
    dialect: SchemaDialect,
}

impl Schema {
    pub(crate) fn wire(&self, dialect: SchemaDialect) -> Wire {
        Wire { schema: self.clone(), dialect }
    }
}

impl Wire {
    /// What the provider holds its model to, if it can.
    pub(crate) fn request_schema(&self) -> Option<api::Schema> {
        let value = match (self.dialect, self.schema.value()) {
            // Servers expect an object here.
            (SchemaDialect::Full, Value::Bool(allows_all)) => allows_all.then(|| json!({}))?,
            (SchemaDialect::Full, original) => original.clone(),
            _ => self.rewrite()?.value.clone(),
        };
        Some(api::Schema::new(safe_name(self.schema.name()), value))
    }

    /// Why a provider that has a schema mode cannot use it for this schema.
    pub(crate) fn note(&self) -> Option<&str> {
        self.outcome()?.as_ref().err().map(String::as_str)
    }

    /// What the prompt shows: the shape that the model is held to, else the original.
    pub(crate) fn prompt_schema(&self) -> &Value {
        self.rewrite().map_or(self.schema.value(), |rewrite| &rewrite.value)
    }

    /// The value in a reply, as the user's schema has it and valid under that.
    pub(crate) fn read(&self, reply: &str) -> Result<Value> {
        let mut valid = Vec::new();
        let mut mismatch = None;
        // A model may quote the schema before it answers, and only the answer will be valid.
        for candidate in reply::candidates(reply)? {
            match self.accept(candidate) {
                Ok(value) => valid.push(value),
                Err(error) => mismatch = Some(error),
            }
        }
        match mismatch {
            Some(error) if valid.is_empty() => Err(error),
            _ => reply::single_value(valid),
        }
    }

    fn accept(&self, sent: Value) -> Result<Value> {
        let Some(rewrite) = self.rewrite() else {
            return self.schema.validate(&sent).map(|()| sent);
        };
        let is_wrapper = rewrite.is_wrapped && sent.as_object().is_some_and(|it| it.len() == 1);
        let inner = sent.get(WRAPPER_KEY).filter(|_| is_wrapper);
        let read = |value: &Value, nulls| {
            let nulls = if rewrite.has_null_for_absent { nulls } else { Nulls::Keep };
            let restorer =
                Restorer { shapes: self.schema.shapes(), nulls, case: rewrite.may_change_case };
            let value = restorer.restore(value.clone());
            self.schema.validate(&value).map(|()| value)
        };
        let answer = inner.unwrap_or(&sent);
        // The likeliest reading gives the error. The others cover rules that forbid an otherwise
        // nullable property, and servers that ignored the schema mode.
        read(answer, Nulls::DropForbidden).or_else(|error| {
            read(answer, Nulls::DropOptional)
                .or_else(|_| read(answer, Nulls::Keep))
                .or_else(|_| read(&sent, Nulls::DropForbidden))
                .map_err(|_| error)
        })
    }

    fn rewrite(&self) -> Option<&Rewrite> {
        self.outcome()?.as_ref().ok()
    }

    fn outcome(&self) -> Option<&Result<Rewrite, String>> {
        let dialect = Dialect::of(self.dialect)?;
        Some(self.schema.compiled.rewrites.0[dialect as usize].get_or_init(|| {
            rewrite::rewrite(self.schema.shapes(), dialect).map_err(|what| {
                format!(
                    "the provider's schema mode cannot express {what}, so the schema went in the \
                     prompt alone; the reply is still validated"
                )
            })
        }))
    }
}

/// At most 64 of `A-Z a-z 0-9 _ -`.
fn safe_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    name.truncate(64);
    if name.is_empty() { "result".into() } else { name }
}
