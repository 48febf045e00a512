//! Makes a schema self-contained: the files that it refers to move under `$defs`, and every `$ref`
//! becomes a JSON pointer from the root.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    path::{self, Path},
};

use jsonschema::Draft;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value, json};
use url::Url;

use super::{Mistake, child_pointer, source};
use crate::{
    error::{self, Result},
    text,
};

const ESCAPED_IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'$').remove(b'~').remove(b'_').remove(b'-').remove(b'.');

/// Keywords that hold a schema, or a list of them.
const HOLD_SCHEMAS: &str = "items prefixItems additionalItems unevaluatedItems contains \
    additionalProperties unevaluatedProperties propertyNames allOf anyOf oneOf not if then else";

/// Keywords that hold schemas by name.
const HOLD_NAMED_SCHEMAS: &str =
    "properties patternProperties dependentSchemas dependencies $defs definitions";

/// Without a `file`, references may not leave the schema.
pub(super) fn fold(mut schema: Value, file: Option<&Path>) -> Result<Value, Mistake> {
    // The validator would look for any other meta-schema on the network.
    if Draft::default().detect(&schema) == Draft::Unknown
        && let Some(keywords) = schema.as_object_mut()
    {
        keywords.shift_remove("$schema");
    }
    let file = file.and_then(|file| Url::from_file_path(path::absolute(file).ok()?).ok());
    let base = file.clone().map_or_else(|| Url::parse("medialens:///"), Ok);
    let scope = Scope { base: base.map_err(error::config)?, file };

    let mut bundle = Bundle { schema, ..Bundle::default() };
    bundle.named.insert(scope.base.clone(), (String::new(), scope.clone()));
    bundle.visit("", scope);
    while let Some(Reference { holder, target, scope }) = bundle.pending.pop_front() {
        let at = child_pointer(&holder, "$ref");
        let pointer = bundle.resolve(&target, &scope).map_err(|error| {
            Mistake::at(&at, error.context(format_args!("cannot follow `{target}`")))
        })?;
        if let Some(reference) = bundle.schema.pointer_mut(&at) {
            *reference = format!("#{}", utf8_percent_encode(&pointer, ESCAPED_IN_FRAGMENT)).into();
        }
    }
    Ok(bundle.schema)
}

/// What a `$ref` of a folded schema points to.
pub(super) fn follow<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy())
}

/// The pointers to the schemas directly inside the one at `pointer`.
pub(super) fn inner_schemas(pointer: &str, keywords: &Map<String, Value>) -> Vec<String> {
    let mut inner = Vec::new();
    for (keyword, value) in keywords {
        let is_in = |list: &str| list.split(' ').any(|listed| listed == keyword);
        let at = child_pointer(pointer, keyword);
        match value {
            Value::Object(named) if is_in(HOLD_NAMED_SCHEMAS) => {
                inner.extend(named.keys().map(|name| child_pointer(&at, name)));
            }
            Value::Array(list) if is_in(HOLD_SCHEMAS) => {
                inner.extend((0..list.len()).map(|index| format!("{at}/{index}")));
            }
            _ if is_in(HOLD_SCHEMAS) => inner.push(at),
            _ => {}
        }
    }
    inner
}

#[derive(Default)]
struct Bundle {
    schema: Value,
    /// The pointer to each file, `$id` and anchor met so far.
    named: HashMap<Url, (String, Scope)>,
    visited: HashSet<String>,
    pending: VecDeque<Reference>,
}

/// What relative references start from.
#[derive(Clone)]
struct Scope {
    /// The nearest `$id`, else the file.
    base: Url,
    file: Option<Url>,
}

struct Reference {
    holder: String,
    target: String,
    scope: Scope,
}

impl Bundle {
    /// Notes the names and references in the schema at `pointer`, and in those inside it.
    fn visit(&mut self, pointer: &str, mut scope: Scope) {
        let Some(Value::Object(keywords)) = self.schema.pointer_mut(pointer) else { return };
        if !self.visited.insert(pointer.into()) {
            return;
        }
        for (keyword, prefix) in [("$id", ""), ("$anchor", "#"), ("$dynamicAnchor", "#")] {
            let Some(name) = keywords.get(keyword).and_then(Value::as_str) else { continue };
            let Ok(mut url) = scope.base.join(&format!("{prefix}{name}")) else { continue };
            if url.fragment().is_none_or(str::is_empty) {
                url.set_fragment(None);
                scope.base = url.clone();
            }
            self.named.insert(url, (pointer.into(), scope.clone()));
        }
        if !pointer.is_empty() {
            // These would start a new document, in which pointers from the root mean nothing.
            keywords.retain(|key, _| !matches!(key.as_str(), "$id" | "$schema" | "$anchor"));
        }
        if let Some(Value::String(target)) = keywords.get("$ref") {
            let (holder, target) = (pointer.into(), target.clone());
            self.pending.push_back(Reference { holder, target, scope: scope.clone() });
        }

        let inner = inner_schemas(pointer, keywords);
        for pointer in inner {
            self.visit(&pointer, scope.clone());
        }
    }

    /// The pointer from the root to what `target` names.
    fn resolve(&mut self, target: &str, scope: &Scope) -> Result<String> {
        let (document, fragment) = target.split_once('#').unwrap_or((target, ""));
        let known = match document {
            "" => Some(scope.base.clone()),
            _ => scope.base.join(document).ok(),
        };
        let (start, scope) = match known.and_then(|url| self.named.get(&url)) {
            Some(found) => found.clone(),
            None => self.load(document, scope)?,
        };
        let decoded = percent_decode_str(fragment).decode_utf8_lossy();
        let pointer = if decoded.is_empty() || decoded.starts_with('/') {
            Some(format!("{start}{decoded}"))
        } else {
            let anchor = scope.base.join(&format!("#{fragment}")).ok();
            anchor.and_then(|url| self.named.get(&url)).map(|(pointer, _)| pointer.clone())
        };
        let missing = || error::config("there is no such definition");
        let pointer = pointer.ok_or_else(missing)?;
        if self.schema.pointer(&pointer).is_none() {
            let (parent, name) = pointer.rsplit_once('/').unwrap_or_default();
            return Err(match self.schema.pointer(parent).and_then(Value::as_object) {
                Some(others) => {
                    missing().with_hint(text::suggest(name, others.keys().map(String::as_str)))
                }
                None => missing(),
            });
        }
        // It may lie under a keyword that is not known to hold schemas.
        self.visit(&pointer, scope);
        Ok(pointer)
    }

    /// Adds a file to `$defs`. It is sought beside the referring file, whatever that one's `$id`.
    fn load(&mut self, relative: &str, scope: &Scope) -> Result<(String, Scope)> {
        if Url::parse(relative).is_ok() || relative.starts_with(['/', '\\']) {
            let error = error::config("a `$ref` may only name a file by a relative path");
            return Err(error.with_hint("save that schema beside this one; nothing is downloaded"));
        }
        let from = scope.file.as_ref();
        let from = from.ok_or_else(|| error::config("only a schema in a file can name others"))?;
        let url = from.join(relative).map_err(error::config)?;
        if let Some(found) = self.named.get(&url) {
            return Ok(found.clone());
        }
        let path = url.to_file_path().ok().filter(|path| path.is_file());
        let path = path.ok_or_else(|| error::config("no such file"))?;
        let document = source::parse_json(&text::read(&path)?)?;

        let definitions = self.schema.as_object_mut().map(|root| root.entry("$defs"));
        let definitions = definitions.and_then(|entry| entry.or_insert(json!({})).as_object_mut());
        let definitions = definitions.ok_or_else(|| error::config("`$defs` is not an object"))?;
        let mut name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        while definitions.contains_key(&name) {
            name.push('_');
        }
        let pointer = child_pointer("/$defs", &name);
        definitions.insert(name, document);

        let scope = Scope { base: url.clone(), file: Some(url.clone()) };
        self.named.insert(url.clone(), (pointer.clone(), scope.clone()));
        self.visit(&pointer, scope.clone());
        // The file's own `$id`, if it has one, is what its anchors were noted under.
        let by_id = self.named.values().find(|(at, own)| *at == pointer && own.base != url);
        let found = by_id.cloned().unwrap_or((pointer, scope));
        self.named.insert(url, found.clone());
        Ok(found)
    }
}
