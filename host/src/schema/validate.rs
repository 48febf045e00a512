//! Validation, and its failures in words that serve a person and a model alike.

use jsonschema::{
    Draft, ValidationError, ValidationOptions, Validator, error::ValidationErrorKind as Cause,
};
use serde_json::Value;

use super::{Mistake, Schema, limits, shorten};
use crate::{
    error::{self, Error, ErrorKind, Result},
    pointer, text,
};

const MAX_LISTED: usize = 20;

/// For a schema that names no other.
pub(super) fn compile(schema: &Value) -> Result<Validator, Mistake> {
    build(|| jsonschema::options().offline(), schema).map_err(|cause| malformed(&cause))
}

pub(super) fn build<'a>(
    options: impl Fn() -> ValidationOptions<'a>,
    schema: &Value,
) -> Result<Validator, ValidationError<'static>> {
    let options = || options().should_validate_formats(true);
    options().build(schema).or_else(|cause| {
        // A schema that names no draft may write its tuples the older way.
        let is_undeclared = schema.get("$schema").is_none();
        let older = is_undeclared.then(|| options().with_draft(Draft::Draft201909).build(schema));
        older.and_then(Result::ok).ok_or(cause)
    })
}

fn malformed(cause: &ValidationError<'_>) -> Mistake {
    let deepest = specific(cause).into_iter().max_by_key(|it| it.instance_path().as_str().len());
    let cause = deepest.unwrap_or(cause);
    let pointer = cause.instance_path().as_str();
    let error = match cause.instance().as_str() {
        Some(name) if pointer.rsplit('/').nth(1) == Some("properties") => {
            let name = shorten(name, 40);
            error::config("a property needs a schema, not a string")
                .with_hint(format_args!(r#"write {{"type": "{name}"}}"#))
        }
        Some(name) if pointer.split('/').rev().take(2).any(|step| step == "type") => {
            let types = ["string", "number", "integer", "boolean", "object", "array", "null"];
            let hint = match name {
                "date" => r#"write "type": "string", "format": "date""#.into(),
                "float" | "double" | "decimal" => "did you mean `number`?".into(),
                _ => text::suggest(name, types),
            };
            error::config(format_args!("`{}` is not a type", shorten(name, 40))).with_hint(hint)
        }
        _ if pointer.ends_with("/required") && cause.instance().is_boolean() => {
            error::config("`required` must be a list of property names")
                .with_hint("put it beside `properties`, not inside a property")
        }
        _ if pointer.contains("/exclusiveM") && cause.instance().is_boolean() => {
            error::config("an exclusive bound must be a number")
                .with_hint(r#"write the bound itself, as in "exclusiveMinimum": 0"#)
        }
        _ => error::config(describe(cause)),
    };
    Mistake::at(pointer, error)
}

impl Schema {
    /// Fails with `schema_mismatch` unless the value is valid just as it is.
    pub(crate) fn validate(&self, value: &Value) -> Result<()> {
        let validator = &self.compiled.validator;
        if validator.is_valid(value) {
            return Ok(());
        }
        if !limits::can_list_causes(self.value(), value) {
            let message = "the reply does not match the schema, in too many ways to list";
            return Err(Error::new(ErrorKind::SchemaMismatch, message));
        }
        let failures: Vec<_> = validator.iter_errors(value).collect();
        let causes: Vec<_> = failures.iter().flat_map(specific).collect();
        let locate = |cause: &&ValidationError<'_>| match cause.instance_path().as_str() {
            "" => format!("(root): {}", describe(cause)),
            pointer => format!("{}: {}", shorten(pointer, 120), describe(cause)),
        };
        let mut listed: Vec<String> = causes.iter().take(MAX_LISTED).map(locate).collect();
        listed.dedup();
        if causes.len() > MAX_LISTED {
            listed.push(format!("and {} more", causes.len() - MAX_LISTED));
        }
        let message = format!("the reply does not match the schema: {}", listed.join("; "));
        Err(Error::new(ErrorKind::SchemaMismatch, text::printable(&message).replace('\n', " ")))
    }

    /// Each way in which a value is not valid: the JSON pointer to where, and the cause in words.
    pub fn mismatches(&self, value: &Value) -> Vec<(String, String)> {
        let validator = &self.compiled.validator;
        if validator.is_valid(value) {
            return Vec::new();
        }
        if !limits::can_list_causes(self.value(), value) {
            return vec![(String::new(), "it does not match the schema".into())];
        }
        let locate = |cause: &ValidationError<'_>| {
            let pointer = cause.instance_path().as_str();
            let pointer = match cause.kind() {
                // A missing property is blamed on itself, not on its object.
                Cause::Required { property: Value::String(name) } => pointer::child(pointer, name),
                _ => pointer.into(),
            };
            (pointer, describe(cause))
        };
        let failures: Vec<_> = validator.iter_errors(value).collect();
        failures.iter().flat_map(specific).map(locate).collect()
    }
}

/// The causes behind a failure, at least one. "Matches no alternative" helps nobody, so a union is
/// explained by the alternative that the value came nearest to.
pub(super) fn specific<'e, 'v>(failure: &'e ValidationError<'v>) -> Vec<&'e ValidationError<'v>> {
    let (Cause::AnyOf { context } | Cause::OneOfNotValid { context }) = failure.kind() else {
        return vec![failure];
    };
    let distance = |cause: &ValidationError<'_>| {
        let is_here = cause.instance_path() == failure.instance_path();
        match cause.kind() {
            Cause::Type { .. } if is_here => 10_000,
            // A wrong tag most likely means that another alternative was meant.
            Cause::Constant { .. } | Cause::Enum { .. } => 100,
            _ => 1,
        }
    };
    let distances = || context.iter().map(|causes| causes.iter().map(distance).sum::<usize>());
    let least = distances().min();
    // Alternatives that are equally near are all worth naming.
    let nearest = context.iter().zip(distances()).filter(|(_, sum)| Some(*sum) == least);
    let causes: Vec<_> = nearest.flat_map(|(causes, _)| causes).flat_map(specific).collect();
    if causes.is_empty() { vec![failure] } else { causes }
}

fn describe(cause: &ValidationError<'_>) -> String {
    let value = shorten(&cause.instance().to_string(), 60);
    let message = match cause.kind() {
        Cause::Format { format } if format == "date" => {
            format!("{value} is not a date of the form YYYY-MM-DD")
        }
        Cause::Format { format } if format == "date-time" || format == "time" => {
            format!("{value} is not a {format} with seconds and a zone, as in 09:30:00Z")
        }
        Cause::Enum { options } => format!("{value} is not one of {options}"),
        _ => cause.masked_with(value).to_string(),
    };
    shorten(&message, 240)
}
