//! What a schema says of the documents that it describes: their types, what identifies one, and
//! which of its amounts a credit note makes negative.

use jsonptr::PointerBuf;
use medialens_fields::TYPE_FIELD;
use medialens_language::Languages;
use serde::Deserialize;
use serde_json::Value;

use super::{FieldKind, Mistake, Schema};
use crate::{
    error::{self, Result},
    pointer, text,
};

pub(super) const KEYWORD: &str = "x-document";

#[derive(Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an object with `types`, `identity` or `amounts`"
)]
pub(crate) struct DocumentRules {
    /// Any other is refused, unless there are none.
    pub types: Vec<String>,
    /// Each is enough to tell a document from all others.
    pub identity: Vec<Vec<FieldPath>>,
    /// Those in one list change their signs together, as the first of them needs.
    pub amounts: Vec<FieldPath>,
}

/// Such as `total` or `items.amount`.
#[derive(PartialEq, Deserialize)]
pub(crate) struct FieldPath(String);

impl FieldPath {
    /// Its JSON pointer, if it passes through no list.
    pub fn pointer(&self) -> String {
        PointerBuf::from_tokens(self.0.split('.')).to_string()
    }

    /// The pointers of the list that it passes through, if any, and of each of its values.
    pub fn locate(&self, data: &Value) -> (Option<String>, Vec<String>) {
        let (mut list, mut all) = (None, vec![String::new()]);
        for key in self.0.split('.') {
            let enter = |at: String| match data.pointer(&at) {
                Some(Value::Array(rows)) => {
                    list.get_or_insert(at.clone());
                    (0..rows.len()).map(|index| pointer::child(&at, index)).collect()
                }
                _ => vec![at],
            };
            all = all.into_iter().flat_map(enter).map(|at| pointer::child(&at, key)).collect();
        }
        (list, all)
    }
}

impl Schema {
    pub(crate) fn document(&self) -> &DocumentRules {
        &self.compiled.document
    }

    /// The field at which a doubt about the whole document stands.
    pub(crate) fn anchor(&self) -> String {
        let first = || self.field("")?.properties.first().map(|name| pointer::child("", name));
        self.field(TYPE_FIELD).map(|_| TYPE_FIELD.into()).or_else(first).unwrap_or_default()
    }

    /// Refuses a type that no language file has a title for, since every document would fail.
    pub(crate) fn check_document_types(&self, languages: &Languages) -> Result<()> {
        let known = languages.document_types();
        match self.document().types.iter().find(|name| known.clone().all(|it| it != *name)) {
            Some(name) => {
                let message = format!(
                    "schema: no language has the document type `{}`",
                    text::printable(name)
                );
                Err(error::config(message).with_hint(text::suggest(name, known)))
            }
            None => Ok(()),
        }
    }

    /// Refuses a path that leads to no field of the right sort.
    pub(super) fn with_sound_paths(self) -> Result<Self, Mistake> {
        let DocumentRules { identity, amounts, .. } = self.document();
        let through_lists = |path: &FieldPath| {
            let step = |at: String, key| pointer::child(&self.first_row(at), key);
            self.field(&path.0.split('.').fold(String::new(), step)).map(|it| it.kind)
        };
        let no_number = amounts
            .iter()
            .find(|it| !matches!(through_lists(it), Some(FieldKind::Number | FieldKind::Integer)));
        let no_value = identity.iter().flatten().find(|it| {
            self.field(&it.pointer())
                .is_none_or(|it| matches!(it.kind, FieldKind::List | FieldKind::Object))
        });
        let (key, path, what) = match (no_number, no_value) {
            (Some(path), _) => ("amounts", path, "number"),
            (_, Some(path)) => ("identity", path, "single value"),
            (None, None) => return Ok(self),
        };
        let error =
            error::config(format!("`{}` is no {what} of the schema", text::printable(&path.0)));
        Err(Mistake::at(format!("/{KEYWORD}/{key}"), error))
    }
}

impl DocumentRules {
    pub(super) fn of(schema: &Value) -> Result<Self, Mistake> {
        schema.get(KEYWORD).map_or(Ok(Self::default()), Self::deserialize).map_err(|cause| {
            let hint = r#"write {"types": ["invoice"], "identity": [["supplier", "number"]], "amounts": ["total"]}"#;
            Mistake::at(format!("/{KEYWORD}"), error::config(text::printable(&cause.to_string())).with_hint(hint))
        })
    }
}
