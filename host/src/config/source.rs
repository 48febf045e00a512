//! The text of the configuration, kept so that a mistake can be given its line.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use crate::{
    error::{self, Error, Result},
    text,
};

#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    path: Option<PathBuf>,
    toml: String,
}

impl Source {
    pub fn new(path: Option<&Path>, toml: String) -> Self {
        Self { path: path.map(Path::to_owned), toml }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The message never quotes the line, which may hold a key that should not be there.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.toml).map_err(|cause| {
            let offset = cause.span().map(|span| span.start);
            let mut error = explain(cause.message().trim());
            error.hint = error.hint.or_else(|| self.look_alike(offset?));
            self.at(offset, error)
        })
    }

    /// Names what a word processor or a web page has put on a line in place of plain ASCII.
    fn look_alike(&self, offset: usize) -> Option<String> {
        let start = self.toml.get(..offset)?.rfind('\n').map_or(0, |end| end + 1);
        let name = self.toml[start..].lines().next()?.chars().find_map(|c| match c {
            '“' | '”' | '„' | '‘' | '’' => Some("a curly quote"),
            '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' => Some("a special space"),
            _ => None,
        })?;
        Some(format!("the line has {name}; type a plain one in its place"))
    }

    pub fn locate(&self, keys: &[&str], error: Error) -> Error {
        match DeTable::parse(&self.toml).ok().and_then(|root| offset_of(root.get_ref(), keys)) {
            Some(offset) => self.at(Some(offset), error),
            None => error,
        }
    }

    fn at(&self, offset: Option<usize>, error: Error) -> Error {
        let file = self.path().unwrap_or("configuration".as_ref()).display();
        match offset.and_then(|offset| self.toml.get(..offset)) {
            Some(before) => error.context(format!("{file}:{}", before.matches('\n').count() + 1)),
            None => error.context(file),
        }
    }
}

/// Where the longest run of `keys` that exists ends.
fn offset_of(table: &DeTable, keys: &[&str]) -> Option<usize> {
    let (first, rest) = keys.split_first()?;
    let (key, value) = table.iter().find(|(key, _)| key.get_ref() == first)?;
    let inner = match (value.get_ref(), rest.first()) {
        (DeValue::Table(table), _) => offset_of(table, rest),
        (DeValue::Array(items), Some(wanted)) => {
            let named = items.iter().find(|item| item.get_ref().as_str() == Some(wanted));
            named.map(|item| item.span().start)
        }
        _ => None,
    };
    inner.or(Some(key.span().start))
}

/// Serde lists the valid names after an unknown one; the nearest is more use.
fn explain(message: &str) -> Error {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = [("unknown field", "setting"), ("unknown variant", "value")];
    match (unknown.iter().find(|(start, _)| message.starts_with(start)), quoted.next()) {
        (Some((_, noun)), Some(typed)) => {
            let valid: Vec<&str> = quoted.collect();
            let mut hint = text::suggest(typed, valid.iter().copied());
            if valid.contains(&"options") {
                hint += " (a plugin's own settings go in `[providers.NAME.options]`)";
            } else if valid.contains(&"max_image_bytes") {
                hint += " (a model's limits go in `[providers.NAME.limits]`)";
            } else if valid.contains(&"routes") && typed.ends_with("provider") {
                hint = "the default providers are set in `[routes]`".into();
            }
            error::config(format!("unknown {noun} `{typed}`")).with_hint(hint)
        }
        _ if message.contains("escape") || message.contains("unicode") => error::config(message)
            .with_hint("write text that has backslashes, such as a pattern, in 'single quotes'"),
        _ => error::config(without_rust_types(message)),
    }
}

fn without_rust_types(message: &str) -> String {
    let plain = match message.rsplit_once(", expected ") {
        Some((found, "f64")) => Some((found, "a number")),
        Some((found, "i64" | "u32" | "u64")) => Some((found, "a whole number")),
        Some((found, "a nonzero u32" | "a nonzero u64")) => {
            Some((found, "a whole number above zero"))
        }
        Some((found, "a sequence")) => Some((found, "a list in [brackets]")),
        Some((found, wanted)) if wanted.starts_with("struct ") => Some((found, "a table")),
        _ => None,
    };
    plain.map_or(message.into(), |(found, wanted)| format!("{found}, expected {wanted}"))
}
