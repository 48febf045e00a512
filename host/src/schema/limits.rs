//! How large a schema may be. A few lines of references can stand for billions of alternatives,
//! all of which the validator would try.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;

use super::keywords::{applied_in_place, applied_inside, list, members};
use crate::{
    error::{self, Error, Result},
    text,
};

/// The size of a schema's text, with all the files that it names.
pub(super) const MAX_BYTES: u64 = text::MAX_FILE_BYTES;
const MAX_VALUES: usize = 1_000_000;
const MAX_DEPTH: usize = 128;
/// The validator takes the square of their number to compile a chain of them.
const MAX_TARGETS: usize = 10_000;
/// The parts of a schema that apply to one and the same value, each as often as it is reached.
const MAX_APPLIED: usize = 100_000;

pub(super) fn too_many_bytes() -> Error {
    error::config(format_args!("it is larger than {}", text::size(MAX_BYTES)))
}

/// Refuses JSON that is too large to be walked as a schema.
pub(super) fn check_size(schema: &Value) -> Result<()> {
    let (mut values, mut pending) = (0, vec![(schema, 0)]);
    while let Some((value, depth)) = pending.pop() {
        values += 1;
        if values + pending.len() > MAX_VALUES {
            return Err(error::config(format_args!("it has more than {MAX_VALUES} JSON values")));
        } else if depth > MAX_DEPTH {
            return Err(error::config(format_args!("it is nested more than {MAX_DEPTH} deep")));
        }
        pending.extend(children(value).map(|child| (child, depth + 1)));
    }
    Ok(())
}

/// Refuses a folded schema whose unions and references multiply out to too much.
pub(super) fn check_references(root: &Value) -> Result<()> {
    let mut counter = AppliedCounter { root, known: HashMap::new(), path: Vec::new(), loops: 0 };
    let (mut targets, mut pending) = (HashSet::new(), vec![root]);
    while let Some(value) = pending.pop() {
        targets.extend(value["$ref"].as_str());
        if targets.len() > MAX_TARGETS {
            return Err(error::config(format_args!("it refers to more than {MAX_TARGETS} places")));
        }
        if value.is_object() {
            counter.count(value).map_err(|cause| {
                cause.with_hint("put fewer `anyOf`, `oneOf`, `allOf` and `$ref` inside each other")
            })?;
        }
        pending.extend(children(value));
    }
    Ok(())
}

/// Whether every way in which `value` may miss a folded schema can be listed in good time. Unions
/// that only meet inside a value multiply with its depth.
pub(super) fn can_list_causes(root: &Value, value: &Value) -> bool {
    const STEPS_PER_VALUE: usize = 32;
    let mut values = vec![value];
    let mut allowance = 2 * MAX_APPLIED;
    while let Some(value) = values.pop() {
        allowance += STEPS_PER_VALUE;
        values.extend(children(value));
    }
    let mut pending = vec![(root, value)];
    while let Some((schema, value)) = pending.pop() {
        let before = pending.len();
        pending.extend(applied_in_place(root, schema).map(|schema| (schema, value)));
        pending.extend(applied_inside(schema, value));
        let Some(left) = allowance.checked_sub(pending.len() - before) else { return false };
        allowance = left;
    }
    true
}

struct AppliedCounter<'a> {
    root: &'a Value,
    known: HashMap<*const Value, usize>,
    path: Vec<&'a Value>,
    /// How often a schema was met inside itself.
    loops: usize,
}

impl<'a> AppliedCounter<'a> {
    /// How many schemas apply to a value along with this one.
    fn count(&mut self, schema: &'a Value) -> Result<usize> {
        if let Some(weight) = self.known.get(&ptr::from_ref(schema)) {
            return Ok(*weight);
        }
        if self.path.iter().any(|outer| ptr::eq(*outer, schema)) {
            self.loops += 1;
            return Ok(1);
        }
        if self.path.len() == MAX_DEPTH {
            return Err(error::config(format_args!(
                "its references lead more than {MAX_DEPTH} deep"
            )));
        }
        let (mut weight, loops) = (1, self.loops);
        self.path.push(schema);
        for inner in applied_in_place(self.root, schema) {
            weight += self.count(inner)?;
            if weight.max(self.loops) > MAX_APPLIED {
                let message = format!("more than {MAX_APPLIED} of its parts apply to one value");
                return Err(error::config(message));
            }
        }
        self.path.pop();
        // On a loop, the weight depends on the way that led here.
        if loops == self.loops {
            self.known.insert(schema, weight);
        }
        Ok(weight)
    }
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    members(value).map(|(_, member)| member).chain(list(value))
}
