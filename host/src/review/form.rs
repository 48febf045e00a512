//! One record, as the page shows it. Values are text there, so no number passes through JavaScript.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::Value;

use crate::{
    corrections::Replayed,
    evidence::Evidence,
    fetch::Input,
    pointer,
    record::Record,
    schema::{Check, FieldKind, Schema},
    text,
};

/// How many levels of a missing object are offered for filling in. It may hold one like itself.
const MISSING_LEVELS: usize = 2;

/// A record, field by field.
#[derive(Serialize)]
pub struct RecordForm {
    name: String,
    revision: u64,
    /// The inputs that it is about.
    sources: Vec<String>,
    /// The one to show first.
    page: Option<u32>,
    error: Option<String>,
    /// What else a person should know of the record as a whole.
    remarks: Vec<String>,
    checks: Vec<Check>,
    can_undo: bool,
    /// None for an input without content to file decisions under.
    root: Option<Node>,
}

#[derive(Serialize)]
struct Node {
    pointer: String,
    name: String,
    description: String,
    kind: FieldKind,
    /// The value, or for a list how long it is.
    text: String,
    choices: Vec<String>,
    doubt: Option<String>,
    /// Why the schema does not allow it.
    fault: Option<String>,
    runner_up: Option<String>,
    is_decided: bool,
    /// Where it is printed.
    evidence: Option<Evidence>,
    /// An object's fields or a list's rows. A value that is typed as a whole has none.
    children: Option<Vec<Node>>,
}

impl RecordForm {
    pub(super) fn of(
        Replayed { record, draft, misfits, .. }: &Replayed,
        schema: &Schema,
        inputs: &[Input],
        revision: u64,
        can_undo: bool,
    ) -> Self {
        let faults = schema.mismatches(draft.value("")).into_iter().collect();
        let builder = NodeBuilder { draft, schema, faults };
        let duplicate = draft.duplicate_of.iter().map(|first| format!("a duplicate of {first}"));
        let unwritten = match (&record.error, misfits.is_empty()) {
            (Some(_), false) => {
                &["the output has it once it has a value, and all that the schema requires".into()]
            }
            _ => &misfits[..],
        };
        Self {
            name: draft.name(),
            revision,
            sources: inputs.iter().map(Input::source).collect(),
            page: draft.page.or_else(|| draft.part.as_ref()?.pages.first().copied()),
            error: draft.cause().map(String::from),
            remarks: duplicate.chain(draft.left_out.iter().chain(unwritten).cloned()).collect(),
            checks: draft.checks.clone(),
            can_undo,
            root: draft.digest().map(|_| builder.node(String::new(), "data".into(), None, 0)),
        }
    }
}

struct NodeBuilder<'a> {
    draft: &'a Record,
    schema: &'a Schema,
    faults: HashMap<String, String>,
}

impl NodeBuilder<'_> {
    /// `inherited` is the doubt about an object around it, and `missing` how many of those are null.
    fn node(&self, at: String, name: String, inherited: Option<&str>, missing: usize) -> Node {
        let (value, field) = (self.draft.value(&at), self.schema.field(&at).unwrap_or_default());
        let doubt = self.draft.review(&at).or(inherited);
        let kind = match (value, field.kind) {
            (Value::Array(_), _) => FieldKind::List,
            (Value::Null, kind) => kind,
            (Value::Object(_), _) => FieldKind::Object,
            (_, FieldKind::List | FieldKind::Object) => FieldKind::Any,
            (_, kind) => kind,
        };
        let children = match kind {
            FieldKind::List => Some(self.rows(&at, value)),
            FieldKind::Object if missing < MISSING_LEVELS => {
                let missing = missing + usize::from(value.is_null());
                let member = |name: String| {
                    self.node(pointer::child(&at, name.as_str()), name, doubt, missing)
                };
                let members = Vec::from_iter(names(field.properties, value).map(member));
                Some(members).filter(|members| !members.is_empty())
            }
            _ => None,
        };
        let evidence = self.draft.evidence.as_ref().and_then(|all| all.get(&at));
        let choices = if kind == FieldKind::Boolean {
            vec![true.into(), false.into()]
        } else {
            field.choices
        };
        Node {
            name,
            description: field.description,
            kind,
            text: if children.is_some() && kind == FieldKind::Object {
                String::new()
            } else {
                text(value)
            },
            choices: choices.iter().map(text).filter(|choice| !choice.is_empty()).collect(),
            doubt: doubt
                .filter(|_| kind == FieldKind::List || children.is_none())
                .map(String::from),
            fault: self.faults.get(&at).map(|why| fault(value, why.clone())),
            runner_up: evidence.and_then(|it| it.runner_up.as_ref()).map(text),
            is_decided: self.draft.corrected.contains(&at),
            evidence: evidence.cloned(),
            children,
            pointer: at,
        }
    }

    fn rows(&self, at: &str, list: &Value) -> Vec<Node> {
        let row =
            |index| self.node(pointer::child(at, index), format!("row {}", index + 1), None, 0);
        (0..list.as_array().map_or(0, Vec::len)).map(row).collect()
    }
}

/// The schema's properties, and then any others that the object has.
fn names(properties: Vec<String>, object: &Value) -> impl Iterator<Item = String> {
    let known: HashSet<String> = properties.iter().cloned().collect();
    let own = object.as_object().into_iter().flat_map(|members| members.keys().cloned());
    properties.into_iter().chain(own.filter(move |name| !known.contains(name)))
}

/// A value as a person reads and types it.
pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(truth) => if *truth { "yes" } else { "no" }.into(),
        Value::String(text) => text.clone(),
        Value::Array(rows) => text::count(rows.len(), "row"),
        other => other.to_string(),
    }
}

/// The validator's words, but for the commonest case.
pub fn fault(value: &Value, why: String) -> String {
    if value.is_null() { "the schema needs a value here".into() } else { why }
}
