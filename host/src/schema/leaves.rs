//! The plain values in an extraction, with what its schema says of each.

use serde_json::Value;

use super::{
    Schema,
    shape::{Id, Shapes},
};
use crate::pointer;

/// A string, number or boolean.
pub(crate) struct Leaf<'a> {
    pub pointer: String,
    pub value: &'a Value,
    /// Of the nearest property, since the items of a list have no name of their own.
    pub name: &'a str,
    pub description: &'a str,
    /// Whether the schema's `enum` or `const` supplied it.
    pub is_choice: bool,
    /// The innermost item of a list that it lies in.
    pub item: Option<Item>,
}

/// An item of a list. Those of one list sort together, and in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Item {
    /// Which of the extraction's lists it is in.
    pub list: usize,
    index: usize,
}

/// Every leaf of `data`, in order.
pub(crate) fn leaves<'a>(data: &'a Value, schema: Option<&'a Schema>) -> Vec<Leaf<'a>> {
    let root = Leaf {
        pointer: String::new(),
        value: data,
        name: "",
        description: "",
        is_choice: false,
        item: None,
    };
    let mut found = Collected::default();
    collect(root, schema.map(Schema::shapes).map(|shapes| (shapes, shapes.root)), &mut found);
    found.leaves
}

#[derive(Default)]
struct Collected<'a> {
    leaves: Vec<Leaf<'a>>,
    lists: usize,
}

fn collect<'a>(mut here: Leaf<'a>, shape: Option<(&'a Shapes, Id)>, found: &mut Collected<'a>) {
    let variant = shape.and_then(|(shapes, id)| shapes.variant_for(id, here.value));
    let inner = |id: Option<Id>| Some((shape?.0, id?));
    if let Some((shapes, id)) = shape.filter(|(shapes, id)| !shapes[*id].description.is_empty()) {
        here.description = &shapes[id].description;
    }
    here.is_choice |= variant.is_some_and(|variant| variant.choices.is_some());
    match here.value {
        Value::Null => {}
        Value::Array(items) => {
            let list = found.lists;
            found.lists += 1;
            for (index, value) in items.iter().enumerate() {
                let pointer = pointer::child(&here.pointer, index);
                let item = Leaf { pointer, value, item: Some(Item { list, index }), ..here };
                collect(item, inner(variant.and_then(|it| it.item(index))), found);
            }
        }
        Value::Object(members) => {
            for (name, value) in members {
                let pointer = pointer::child(&here.pointer, name);
                let member = Leaf { pointer, value, name, description: "", ..here };
                collect(member, inner(variant.and_then(|it| it.member(name))), found);
            }
        }
        _ => found.leaves.push(here),
    }
}
