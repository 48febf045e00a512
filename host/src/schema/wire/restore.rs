//! Undoes what a dialect did to a value.

use serde_json::Value;

use crate::schema::shape::{Id, Kind, Shapes, loosely_equal};

/// Whether null in an optional property is kept or dropped.
#[derive(Clone, Copy)]
pub(super) enum Nulls {
    Keep,
    /// It is dropped where the user's schema has no null, and so it can only mean absent.
    DropForbidden,
    DropOptional,
}

pub(super) struct Restorer<'a> {
    pub shapes: &'a Shapes,
    pub nulls: Nulls,
    /// Whether a choice may have come back in another letter case.
    pub case: bool,
}

impl Restorer<'_> {
    pub fn restore(&self, mut value: Value) -> Value {
        self.visit(Some(self.shapes.root), &mut value);
        value
    }

    fn visit(&self, id: Option<Id>, value: &mut Value) {
        let Some(id) = id else { return };
        let Some(variant) = self.shapes.variant_for(id, value) else { return };
        match value {
            Value::Object(members) => members.retain(|key, member| {
                let shape = variant.member(key);
                self.visit(shape, member);
                !(member.is_null() && variant.is_optional(key) && self.drops_null(shape))
            }),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.visit(variant.item(index), item);
                }
            }
            Value::String(_) if self.case => {
                if let Some(choice) = self.choice_meant(id, value) {
                    value.clone_from(choice);
                }
            }
            _ => {}
        }
    }

    fn drops_null(&self, shape: Option<Id>) -> bool {
        match self.nulls {
            Nulls::Keep => false,
            Nulls::DropForbidden => shape.is_some_and(|id| !self.shapes[id].allows_null()),
            Nulls::DropOptional => true,
        }
    }

    /// The only choice that differs from `value` in case alone, where free text is not allowed.
    fn choice_meant(&self, id: Id, value: &Value) -> Option<&Value> {
        let variants = &self.shapes[id].variants;
        let allows_free_text = variants.iter().any(|it| {
            matches!(it.kind, Kind::String) && it.choices.is_none() && it.constraints.is_empty()
        });
        let choices = variants.iter().flat_map(|variant| variant.choices.iter().flatten());
        let mut similar = choices.filter(|choice| loosely_equal(choice, value));
        let first = similar.next()?;
        (!allows_free_text && similar.all(|other| other == first)).then_some(first)
    }
}
