//! A schema as its user wrote it, with the files that it names. This is what decides validity.

use std::{collections::BTreeMap, error::Error as StdError};

use jsonschema::{Draft, Retrieve, Uri, Validator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::{keywords, validate};

/// The base URI of every schema, which is on no disk.
pub(super) const VIRTUAL_ROOT: &str = "medialens:///";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SchemaFiles {
    pub schema: Value,
    /// Its own key among `files`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// By their paths from a folder above them all, escaped as in a URL.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Value>,
}

impl SchemaFiles {
    /// The address that its references start from, which is on no disk.
    pub fn address(&self) -> Option<Url> {
        Url::parse(&format!("{VIRTUAL_ROOT}{}", self.file.as_deref().unwrap_or_default())).ok()
    }

    pub fn file_at(&self, address: &Url) -> Option<&Value> {
        self.files.get(address.as_str().strip_prefix(VIRTUAL_ROOT)?)
    }

    /// `None` if the schema is malformed, or names a file in a way that the standard does not know.
    pub fn validator(&self) -> Option<Validator> {
        let address = self.address()?;
        let options = || {
            let options = jsonschema::options().with_retriever(self.clone());
            options.with_base_uri(address.as_str())
        };
        validate::build(options, &self.schema).ok()
    }
}

impl Retrieve for SchemaFiles {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn StdError + Send + Sync>> {
        let wanted = Url::parse(uri.as_str())?;
        // A file is sought beside the schema, wherever its `$id` says that it is.
        let beside = || {
            let own = self.address()?;
            own.join(&own.join(self.schema["$id"].as_str()?).ok()?.make_relative(&wanted)?).ok()
        };
        let found = [Some(wanted.clone()), beside()].into_iter().flatten().find_map(|address| {
            if Some(&address) == self.address().as_ref() {
                Some(&self.schema)
            } else {
                self.file_at(&address)
            }
        });
        Ok(found.ok_or("no such file")?.clone())
    }
}

/// Restates what generators write and the validator would refuse.
pub(super) fn modernize(schema: &mut Value) {
    match (Draft::default().detect(schema), schema.as_object_mut()) {
        (Draft::Draft4, _) | (_, None) => return,
        // The validator would look for any other meta-schema on the network.
        (Draft::Unknown, Some(keywords)) => drop(keywords.shift_remove("$schema")),
        _ => {}
    }
    let mut pending = vec![String::new()];
    while let Some(pointer) = pending.pop() {
        let Some(Value::Object(keywords)) = schema.pointer_mut(&pointer) else { continue };
        restate_bound(keywords, "exclusiveMinimum", "minimum");
        restate_bound(keywords, "exclusiveMaximum", "maximum");
        pending.extend(keywords::inner_schemas(&pointer, keywords));
    }
}

/// In draft 4, and from zod 3 under any draft's name, a flag says that a bound is exclusive.
fn restate_bound(keywords: &mut Map<String, Value>, flag: &str, bound: &str) {
    let Some(is_exclusive) = keywords.get(flag).and_then(Value::as_bool) else { return };
    keywords.shift_remove(flag);
    if let Some(limit) = is_exclusive.then(|| keywords.shift_remove(bound)).flatten() {
        keywords.insert(flag.into(), limit);
    }
}
