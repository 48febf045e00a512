//! Labelled folders: inputs that have their right values in a JSON file beside them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{
    error::{self, Result},
    inputs::Inputs,
    pointer,
    schema::{FieldKind, Schema, parse_json},
    text,
};

/// The inputs that have one schema.
pub(crate) struct Group {
    pub schema: Schema,
    pub inputs: Vec<(PathBuf, Value)>,
}

/// Without `schema`, each input's is beside it.
pub(crate) fn of_folders(
    folders: &[impl AsRef<Path>],
    schema: Option<&Schema>,
) -> Result<Vec<Group>> {
    let mut groups = BTreeMap::<Option<PathBuf>, Vec<_>>::new();
    let mut unlabelled = 0;
    for path in files(folders)? {
        let Some(label) = beside(&path, "json") else {
            unlabelled += 1;
            continue;
        };
        let own =
            || beside(&path, "schema.json").unwrap_or_else(|| path.with_file_name("schema.json"));
        let values = read_label(&label).map_err(|cause| cause.context(label.display()))?;
        groups.entry(schema.is_none().then(own)).or_default().push((path, values));
    }
    if groups.is_empty() {
        return Err(error::config("no input has its right values in a NAME.json beside it")
            .with_hint(
                "write those, or name the corrections of a reviewed run with --corrections",
            ));
    }
    if unlabelled > 0 {
        tracing::warn!("left out {} without a NAME.json", text::count(unlabelled, "input"));
    }
    let group = |(file, inputs): (Option<PathBuf>, Vec<(PathBuf, Value)>)| {
        let schema = match (schema, file.filter(|it| it.exists())) {
            (Some(schema), _) => schema.clone(),
            (None, Some(file)) => Schema::from_file(file)?,
            (None, None) => {
                return Err(error::config(format!("{} has no schema", inputs[0].0.display()))
                    .with_hint("give --schema or --preset, or put a schema.json beside it"));
            }
        };
        let inputs = without_unasked(inputs, &schema)?;
        for (input, values) in &inputs {
            let file = || beside(input, "json").unwrap_or_default();
            check_types(values, "", &schema).map_err(|cause| cause.context(file().display()))?;
        }
        Ok(Group { schema, inputs })
    };
    groups.into_iter().map(group).collect()
}

/// The inputs in some folders, without labels, schemas and what runs have left there.
pub(crate) fn files(folders: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    if let Some(missing) = folders.iter().map(AsRef::as_ref).find(|it| !it.exists()) {
        return Err(error::config(format!("there is no folder {}", missing.display())));
    }
    let inputs = Inputs::new(folders.iter().map(|it| it.as_ref().as_os_str()));
    let inputs = inputs.exclude(["*.json", "*.jsonl"])?;
    Ok(inputs.list()?.filter_map(|input| input.as_path().map(PathBuf::from)).collect())
}

/// `a.json` or `a.pdf.json` for `a.pdf`, if there is one.
fn beside(input: &Path, extension: &str) -> Option<PathBuf> {
    [input.with_added_extension(extension), input.with_extension(extension)]
        .into_iter()
        .find(|it| it.is_file())
}

fn read_label(file: &Path) -> Result<Value> {
    let values = parse_json(&text::read(file)?)?;
    match values.is_object() || values.is_array() {
        true => Ok(values),
        false => Err(error::config("it must hold the right values as an object")),
    }
}

/// Refuses a date or a number that is spelled as no answer is, since it would count as a mistake.
fn check_types(label: &Value, at: &str, schema: &Schema) -> Result<()> {
    let inner = |step: &str, it| check_types(it, &pointer::child(at, step), schema);
    let typed = match label {
        Value::Object(members) => return members.iter().try_for_each(|(key, it)| inner(key, it)),
        Value::Array(rows) => return rows.iter().try_for_each(|it| inner("0", it)),
        Value::String(typed) => typed.trim(),
        _ => return Ok(()),
    };
    let wanted = match schema.field(at).map(|it| it.kind) {
        Some(FieldKind::Date) if typed.parse::<jiff::civil::Date>().is_err() => {
            "a date such as 2026-03-14"
        }
        Some(FieldKind::Number | FieldKind::Integer) if typed.parse::<f64>().is_err() => {
            "a number such as 1234.5"
        }
        _ => return Ok(()),
    };
    let (name, typed) = (pointer::name(at), text::shorten(&text::printable(typed), 40).to_string());
    Err(error::config(format!("`{name}` must be null or {wanted}, not `{typed}`")))
}

/// A label that the schema does not ask for is no mistake of the provider's.
fn without_unasked(
    mut inputs: Vec<(PathBuf, Value)>,
    schema: &Schema,
) -> Result<Vec<(PathBuf, Value)>> {
    fn prune(value: &mut Value, at: &str, schema: &Schema, unasked: &mut Vec<String>) {
        match value {
            Value::Object(members) => members.retain(|key, inner| {
                let at = pointer::child(at, key);
                let is_asked = schema.field(&at).is_some();
                match is_asked {
                    true => prune(inner, &at, schema, unasked),
                    false if !unasked.contains(key) => unasked.push(key.clone()),
                    false => {}
                }
                is_asked
            }),
            Value::Array(rows) => {
                rows.iter_mut().for_each(|row| prune(row, &pointer::child(at, 0), schema, unasked))
            }
            _ => {}
        }
    }
    let mut unasked = Vec::new();
    inputs.iter_mut().for_each(|(_, values)| prune(values, "", schema, &mut unasked));
    let names = text::shorten(&text::printable(&unasked.join("`, `")), 200);
    if inputs.iter().all(|(_, values)| values.as_object().is_some_and(|it| it.is_empty()))
        && !unasked.is_empty()
    {
        return Err(error::config(format!(
            "the schema has none of the labelled fields: `{names}`"
        )));
    }
    if !unasked.is_empty() {
        tracing::warn!("left out the labels that the schema has no field for: `{names}`");
    }
    Ok(inputs)
}
