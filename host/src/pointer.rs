//! JSON pointers, by which records name their values.

use std::collections::BTreeMap;

use jsonptr::{Pointer, Token};

/// The pointer to `step` in what `parent` points to.
pub(crate) fn child<'a>(parent: &str, step: impl Into<Token<'a>>) -> String {
    format!("{parent}/{}", step.into().encoded())
}

/// The keys and indices that a pointer passes through.
pub(crate) fn steps(pointer: &str) -> impl Iterator<Item = String> {
    Pointer::parse(pointer).into_iter().flat_map(Pointer::tokens).map(|it| it.decoded().into())
}

/// The pointers to everything around a value, from the root inwards.
pub(crate) fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    pointer.match_indices('/').map(|(end, _)| &pointer[..end])
}

/// Whether `pointer` is `outer`, or leads into it.
pub(crate) fn is_within(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The entries for `outer` and for everything in it.
pub(crate) fn within<'a, T>(
    all: &'a BTreeMap<String, T>,
    outer: &str,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    // `0` is the character after `/`.
    all.get_key_value(outer).into_iter().chain(all.range(format!("{outer}/")..format!("{outer}0")))
}

/// As a person would write it, with rows counted from 1: `items.2.price`.
pub(crate) fn name(pointer: &str) -> String {
    let step =
        |step: String| step.parse::<u32>().map_or(step, |at| (u64::from(at) + 1).to_string());
    if pointer.is_empty() {
        "data".into()
    } else {
        Vec::from_iter(steps(pointer).map(step)).join(".")
    }
}
