//! One change to a record: to its data, its evidence and its list of what is corrected.

use std::mem;

use medialens_plugin_api::Doubt;
use serde_json::Value;

use super::{skeleton, skeleton::is_empty};
use crate::{evidence::Evidence, pointer, record::Record, schema::Schema};

/// Why a change has no place in a record.
pub type Misfit = &'static str;

const NO_FIELD: Misfit = "the schema has no such field";
const NO_PLACE: Misfit = "the answer has no such row or field";

pub struct Editor<'a> {
    pub record: &'a mut Record,
    pub schema: &'a Schema,
}

impl Editor<'_> {
    pub fn value(&self, at: &str) -> &Value {
        self.record.value(at)
    }

    pub fn set(&mut self, at: &str, value: &Value) -> Result<(), Misfit> {
        self.schema.field(at).ok_or(NO_FIELD)?;
        // A doubt about an object is met by deciding any of its fields.
        for outer in pointer::ancestors(at) {
            match self.value(outer) {
                Value::Null => self.forget(outer, |_| false),
                Value::Object(_) => self.accept(outer),
                _ => {}
            }
        }
        if self.value(at) == value {
            self.accept(at);
        } else {
            self.replace(at, value.clone())?;
            if !matches!(value, Value::Array(_) | Value::Object(_))
                && self.record.data.iter().any(|it| it.pointer(at).is_some())
            {
                let evidence = self.record.evidence.iter_mut();
                evidence.for_each(|all| drop(all.insert(at.into(), Evidence::default())));
            }
        }
        self.mark(at);
        Ok(())
    }

    /// Puts a value in place of another. Only what they have in common keeps its evidence.
    pub fn replace(&mut self, at: &str, value: Value) -> Result<(), Misfit> {
        let field = self.schema.field(at).ok_or(NO_FIELD)?;
        let must_be_absent = value.is_null() && field.is_optional && !field.is_nullable;
        let old = mem::replace(self.place(at)?, value.clone());
        let is_same =
            |rest: &str| old.pointer(rest).is_some_and(|it| value.pointer(rest) == Some(it));
        self.forget(at, |rest| !rest.is_empty() && is_same(rest));
        if must_be_absent
            && let Some((outer, key)) = pointer::ancestors(at).last().zip(pointer::steps(at).last())
            && let Value::Object(members) = self.place(outer)?
        {
            members.shift_remove(&key);
        }
        Ok(())
    }

    pub fn insert(&mut self, at: &str, row: &Value) -> Result<(), Misfit> {
        let (list, index) = pointer::row(at).ok_or(NO_PLACE)?;
        if self.value(list).as_array().is_none_or(Vec::is_empty) {
            self.replace(list, Value::Array(Vec::new()))?;
        }
        let rows = self.place(list)?.as_array_mut().filter(|rows| index <= rows.len());
        rows.ok_or(NO_PLACE)?.insert(index, row.clone());
        self.renumber(list, |old| old + usize::from(old >= index));
        for gap in skeleton(self.schema, at).1 {
            if is_empty(self.value(&gap)) {
                self.record.evidence_at(&gap).doubt(Doubt::NewRow);
            }
        }
        if !row.is_null() {
            self.mark(at);
        }
        Ok(())
    }

    pub fn remove(&mut self, at: &str) -> Result<(), Misfit> {
        let (list, index) = pointer::row(at).ok_or(NO_PLACE)?;
        self.replace(at, Value::Null)?;
        self.place(list)?.as_array_mut().ok_or(NO_PLACE)?.remove(index);
        self.renumber(list, |old| old - usize::from(old > index));
        self.mark(list);
        Ok(())
    }

    /// The value keeps its place on the page, and loses its doubts.
    fn accept(&mut self, at: &str) {
        if let Some(evidence) = self.record.evidence.as_mut().and_then(|all| all.get_mut(at)) {
            evidence.settle();
        }
    }

    /// Drops what is known of a value and its parts, but for those whose pointers from it `stay`.
    fn forget(&mut self, at: &str, stay: impl Fn(&str) -> bool) {
        let keeps = |inner: &String| !pointer::is_within(inner, at) || stay(&inner[at.len()..]);
        self.record.corrected.retain(keeps);
        self.record.evidence.iter_mut().for_each(|all| all.retain(|inner, _| keeps(inner)));
    }

    fn mark(&mut self, at: &str) {
        if !self.record.corrected.iter().any(|it| it == at) {
            self.record.corrected.push(at.into());
        }
    }

    /// Has what is known of a list's rows follow them to their new numbers.
    fn renumber(&mut self, list: &str, new_index: impl Fn(usize) -> usize) {
        let moved = |at: &str| {
            pointer::in_row(at, list)
                .map(|(index, rest)| format!("{list}/{}{rest}", new_index(index)))
        };
        let follow = |at: String| moved(&at).unwrap_or(at);
        let Record { evidence, corrected, .. } = &mut *self.record;
        *corrected = mem::take(corrected).into_iter().map(follow).collect();
        if let Some(all) = evidence {
            *all = mem::take(all).into_iter().map(|(at, it)| (follow(at), it)).collect();
        }
    }

    /// Where a value goes. The objects on the way are made if they are missing; rows are not.
    fn place(&mut self, at: &str) -> Result<&mut Value, Misfit> {
        let mut value = self.record.data.get_or_insert_default();
        for (outer, step) in pointer::ancestors(at).zip(pointer::steps(at)) {
            if value.is_null() {
                *value = skeleton(self.schema, outer).0;
            }
            value = match value {
                Value::Array(rows) => step
                    .parse()
                    .ok()
                    .and_then(|index: usize| rows.get_mut(index))
                    .ok_or(NO_PLACE)?,
                Value::Null | Value::Object(_) => &mut value[step],
                _ => return Err(NO_PLACE),
            };
        }
        Ok(value)
    }
}
