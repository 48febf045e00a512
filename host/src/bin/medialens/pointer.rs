//! JSON pointers, by which records name their values.

use std::collections::BTreeMap;

use medialens::Record;
use serde_json::Value;

/// The pointer to `step` in what `parent` points to.
pub fn child(parent: &str, step: impl ToString) -> String {
    format!("{parent}/{}", step.to_string().replace('~', "~0").replace('/', "~1"))
}

/// The keys and indices that a pointer passes through.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// The pointers to everything around a value, from the root inwards.
pub fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    pointer.match_indices('/').map(|(end, _)| &pointer[..end])
}

/// Whether `pointer` is `outer`, or leads into it.
pub fn is_within(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The entries for `outer` and for everything in it.
pub fn within<'a, T>(
    all: &'a BTreeMap<String, T>,
    outer: &str,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    // `0` is the character after `/`.
    all.get_key_value(outer).into_iter().chain(all.range(format!("{outer}/")..format!("{outer}0")))
}

/// As a person would write it, with rows counted from 1: `items.2.price`.
pub fn name(pointer: &str) -> String {
    let step =
        |step: String| step.parse::<u32>().map_or(step, |at| (u64::from(at) + 1).to_string());
    if pointer.is_empty() {
        "data".into()
    } else {
        Vec::from_iter(steps(pointer).map(step)).join(".")
    }
}

/// The value in a record's data. What is absent counts as null.
pub fn value<'a>(record: &'a Record, pointer: &str) -> &'a Value {
    record.data.as_ref().and_then(|data| data.pointer(pointer)).unwrap_or(&Value::Null)
}
