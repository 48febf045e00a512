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

/// The list and the index of a pointer that may lead to a row.
pub(crate) fn row(pointer: &str) -> Option<(&str, usize)> {
    let (list, index) = pointer.rsplit_once('/')?;
    Some((list, index.parse().ok()?))
}

/// The index of the row of `list` that a pointer leads into, and the rest of it.
pub(crate) fn in_row<'a>(pointer: &'a str, list: &str) -> Option<(usize, &'a str)> {
    let inside = pointer.strip_prefix(list)?.strip_prefix('/')?;
    let (index, rest) = inside.split_at(inside.find('/').unwrap_or(inside.len()));
    Some((index.parse().ok()?, rest))
}

/// Whether one of two pointers is the other, or leads into it.
pub(crate) fn overlap(a: &str, b: &str) -> bool {
    is_within(a, b) || is_within(b, a)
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
