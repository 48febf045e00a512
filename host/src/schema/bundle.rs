//! Makes one document of a schema, for a model to read: the files that it refers to move under
//! `$defs`, and every `$ref` becomes a JSON pointer from the root.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    path::Path,
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

use super::{Mistake, keywords::inner_schemas, written::VIRTUAL_ROOT};
use crate::{
    error::{self, Result},
    pointer, text,
};

const ESCAPED_IN_FRAGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'$').remove(b'~').remove(b'_').remove(b'-').remove(b'.');

/// Gives the file that a relative path names from the file at an address.
pub(super) type Open<'a> = &'a mut dyn FnMut(&Url, &str) -> Result<Value>;

/// Without a `file`, references may not leave the schema.
pub(super) fn fold(schema: Value, file: Option<Url>, open: Open<'_>) -> Result<Value, Mistake> {
    let uri = file.clone().map_or_else(|| Url::parse(VIRTUAL_ROOT), Ok);
    let base = Base { uri: uri.map_err(error::config)?, file };

    let mut bundle = Bundle { schema, ..Bundle::default() };
    bundle.by_uri.insert(base.uri.clone(), (String::new(), base.clone()));
    bundle.visit("", base);
    while let Some(Reference { holder, target, base }) = bundle.pending.pop_front() {
        let at = pointer::child(&holder, "$ref");
        let is_meta_schema =
            Url::parse(&target).is_ok_and(|it| it.domain() == Some("json-schema.org"));
        let pointer = match bundle.resolve(&target, &base, open) {
            Ok(pointer) => pointer,
            // The validator has the standard's own meta-schemas.
            Err(_) if is_meta_schema => continue,
            Err(error) => {
                let error = error.context(format_args!("cannot follow `{target}`"));
                return Err(Mistake::at(&at, error));
            }
        };
        if let Some(reference) = bundle.schema.pointer_mut(&at) {
            *reference = format!("#{}", utf8_percent_encode(&pointer, ESCAPED_IN_FRAGMENT)).into();
        }
    }
    Ok(bundle.schema)
}

#[derive(Default)]
struct Bundle {
    schema: Value,
    /// The pointer to each file, `$id` and anchor met so far.
    by_uri: HashMap<Url, (String, Base)>,
    visited: HashSet<String>,
    pending: VecDeque<Reference>,
}

/// What relative references start from.
#[derive(Clone)]
struct Base {
    /// The nearest `$id`, else the file.
    uri: Url,
    file: Option<Url>,
}

struct Reference {
    holder: String,
    target: String,
    base: Base,
}

impl Bundle {
    /// Notes the names and references in the schema at `pointer`, and in those inside it.
    fn visit(&mut self, pointer: &str, mut base: Base) {
        let Some(Value::Object(keywords)) = self.schema.pointer_mut(pointer) else { return };
        if !self.visited.insert(pointer.into()) {
            return;
        }
        for (keyword, prefix) in [("$id", ""), ("$anchor", "#"), ("$dynamicAnchor", "#")] {
            let Some(name) = keywords.get(keyword).and_then(Value::as_str) else { continue };
            let Ok(mut url) = base.uri.join(&format!("{prefix}{name}")) else { continue };
            if url.fragment().is_none_or(str::is_empty) {
                url.set_fragment(None);
                base.uri = url.clone();
            }
            self.by_uri.insert(url, (pointer.into(), base.clone()));
        }
        if !pointer.is_empty() {
            // These would start a new document, in which pointers from the root mean nothing.
            keywords.retain(|key, _| !matches!(key.as_str(), "$id" | "$schema" | "$anchor"));
        }
        if let Some(Value::String(target)) = keywords.get("$ref") {
            let (holder, target) = (pointer.into(), target.clone());
            self.pending.push_back(Reference { holder, target, base: base.clone() });
        }

        for pointer in inner_schemas(pointer, keywords) {
            self.visit(&pointer, base.clone());
        }
    }

    /// The pointer from the root to what `target` names.
    fn resolve(&mut self, target: &str, base: &Base, open: Open<'_>) -> Result<String> {
        let (document, fragment) = target.split_once('#').unwrap_or((target, ""));
        let known = match document {
            "" => Some(base.uri.clone()),
            _ => base.uri.join(document).ok(),
        };
        let (start, base) = match known.and_then(|url| self.by_uri.get(&url)) {
            Some(found) => found.clone(),
            None => self.load(document, base, open)?,
        };
        let decoded = percent_decode_str(fragment).decode_utf8_lossy();
        let pointer = if decoded.is_empty() || decoded.starts_with('/') {
            Some(format!("{start}{decoded}"))
        } else {
            let anchor = base.uri.join(&format!("#{fragment}")).ok();
            anchor.and_then(|url| self.by_uri.get(&url)).map(|(pointer, _)| pointer.clone())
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
        self.visit(&pointer, base);
        Ok(pointer)
    }

    /// Adds a file to `$defs`. It is sought beside the referring file, whatever that one's `$id`.
    fn load(&mut self, relative: &str, base: &Base, open: Open<'_>) -> Result<(String, Base)> {
        if Url::parse(relative).is_ok() || relative.starts_with(['/', '\\']) {
            let error = error::config("a `$ref` may only name a file by a relative path");
            return Err(error.with_hint("save that schema beside this one; nothing is downloaded"));
        }
        let from = base.file.as_ref();
        let from = from.ok_or_else(|| error::config("only a schema in a file can name others"))?;
        let url = from.join(relative).map_err(error::config)?;
        if let Some(found) = self.by_uri.get(&url) {
            return Ok(found.clone());
        }
        let document = open(from, relative)?;

        let definitions = self.schema.as_object_mut().map(|root| root.entry("$defs"));
        let definitions = definitions.and_then(|entry| entry.or_insert(json!({})).as_object_mut());
        let definitions = definitions.ok_or_else(|| error::config("`$defs` is not an object"))?;
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        let mut name =
            Path::new(&*path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        while definitions.contains_key(&name) {
            name.push('_');
        }
        let pointer = pointer::child("/$defs", &name);
        definitions.insert(name, document);

        let base = Base { uri: url.clone(), file: Some(url.clone()) };
        self.by_uri.insert(url.clone(), (pointer.clone(), base.clone()));
        self.visit(&pointer, base.clone());
        // The file's own `$id`, if it has one, is what its anchors were noted under.
        let by_id = self.by_uri.values().find(|(at, own)| *at == pointer && own.uri != url);
        let found = by_id.cloned().unwrap_or((pointer, base));
        self.by_uri.insert(url, found.clone());
        Ok(found)
    }
}
