//! Checks a provider's options against its plugin's own schema.

use jsonschema::{ValidationError, error::ValidationErrorKind as Cause};
use serde_json::Value;

use super::{keywords::list, shorten, validate};
use crate::{pointer, text};

/// A mistake in a provider's options. It never quotes a value, which might be a secret.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct OptionError {
    /// The keys and indices that lead to it from the options table.
    pub path: Vec<String>,
    pub message: String,
    pub hint: Option<String>,
}

/// Reports the first mistake in `options`.
pub(crate) fn check_options(schema: &Value, options: &Value) -> Result<(), OptionError> {
    // Most providers run with no options, and then need not pay for compiling a schema.
    if options.as_object().is_some_and(|given| given.is_empty()) && demands_nothing(schema) {
        return Ok(());
    }
    let validator = validate::compile(schema).map_err(|mistake| OptionError {
        path: Vec::new(),
        message: format!("the plugin's options schema is malformed: {}", mistake.into_error(None)),
        hint: None,
    })?;
    let failures: Vec<_> = validator.iter_errors(options).collect();
    // A misspelt key also leaves the right one missing, so the misspelling is reported first.
    let causes = failures.iter().flat_map(validate::specific);
    let first = causes.min_by_key(|cause| matches!(cause.kind(), Cause::Required { .. }));
    first.map_or(Ok(()), |cause| Err(explain(cause, schema, options)))
}

fn demands_nothing(schema: &Value) -> bool {
    let harmless =
        ["$schema", "title", "description", "type", "properties", "additionalProperties"];
    schema.as_object().is_some_and(|keywords| keywords.keys().all(|key| harmless.contains(&&**key)))
}

fn explain(cause: &ValidationError<'_>, schema: &Value, options: &Value) -> OptionError {
    let mut path: Vec<String> = pointer::steps(cause.instance_path().as_str()).collect();
    let (holder, keyword) = cause.schema_path().as_str().rsplit_once('/').unwrap_or_default();
    let unknown = match cause.kind() {
        Cause::AdditionalProperties { unexpected }
        | Cause::UnevaluatedProperties { unexpected } => unexpected.first(),
        // How the validator reports a table that takes no keys at all.
        Cause::FalseSchema if keyword == "additionalProperties" => options
            .pointer(cause.instance_path().as_str())
            .and_then(|table| table.as_object()?.keys().next()),
        _ => None,
    };
    if let Some(key) = unknown {
        let known = schema.pointer(holder).and_then(|holder| holder["properties"].as_object());
        let hint = text::suggest(key, known.into_iter().flatten().map(|(name, _)| name.as_str()));
        path.push(key.clone());
        let message = format!("unknown option `{}`", path.join("."));
        return OptionError { path, message, hint: Some(hint) };
    }

    let subject = if path.is_empty() { "options".into() } else { path.join(".") };
    let (message, hint) = match cause.kind() {
        Cause::Required { property } => {
            let name = property.as_str().unwrap_or_default();
            let missing: Vec<&str> = path.iter().map(String::as_str).chain([name]).collect();
            (format!("the option `{}` is missing", missing.join(".")), None)
        }
        Cause::Enum { options } => {
            let spell =
                |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
            let choices: Vec<String> = list(options).iter().map(spell).collect();
            let hint = text::suggest(&spell(cause.instance()), choices.iter().map(String::as_str));
            (format!("`{subject}` is not one of its choices"), Some(hint))
        }
        Cause::Constant { expected_value } => {
            (format!("`{subject}` must be {expected_value}"), None)
        }
        _ => (shorten(&cause.masked_with(format!("`{subject}`")).to_string(), 240), None),
    };
    OptionError { path, message, hint }
}
