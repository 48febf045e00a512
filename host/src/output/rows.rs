//! The rows that one record gives: one for each element of a list.

use serde_json::Value;

use crate::pointer;

/// A place in a record's data, with an element chosen in each list on the way to it.
pub struct DataRow<'a> {
    data: &'a Value,
    /// The properties that lead to the list.
    list: &'a [String],
    elements: Vec<Element<'a>>,
}

/// One element of a list that has rows, or of a list around that.
#[derive(Clone, Copy)]
struct Element<'a> {
    /// How many properties lead to the list.
    depth: usize,
    index: usize,
    value: &'a Value,
}

impl<'a> DataRow<'a> {
    /// Without a list there is one row, and so there is for a list that is empty.
    pub fn all(data: &'a Value, list: Option<&'a [String]>) -> impl Iterator<Item = Self> {
        let rows = list.map_or(vec![Vec::new()], |list| elements(data, list, 0));
        rows.into_iter().map(move |elements| Self {
            data,
            list: list.unwrap_or_default(),
            elements,
        })
    }

    /// Whether it has an element, and does not stand in for an empty list.
    pub fn exists(&self) -> bool {
        self.data.pointer(&self.pointer(self.list)).is_some()
            && self.elements.last().is_some_and(|it| it.depth == self.list.len())
    }

    /// Which element it is of each list, from the outermost.
    pub fn indices(&self) -> Vec<usize> {
        self.elements.iter().map(|element| element.index).collect()
    }

    /// The value in the column that these properties lead to.
    pub fn value(&self, path: &[String]) -> &'a Value {
        let (start, depth) =
            self.around(path).last().map_or((self.data, 0), |it| (it.value, it.depth));
        path[depth..].iter().fold(start, |value, key| &value[key])
    }

    /// The JSON pointer to that value.
    pub fn pointer(&self, path: &[String]) -> String {
        let follow = |start: String, keys: &[String]| {
            keys.iter().fold(start, |at, key| pointer::child(&at, key.as_str()))
        };
        let (start, depth) = self.around(path).fold((String::new(), 0), |(at, depth), it| {
            (pointer::child(&follow(at, &path[depth..it.depth]), it.index), it.depth)
        });
        follow(start, &path[depth..])
    }

    fn around(&self, path: &[String]) -> impl Iterator<Item = &Element<'a>> {
        self.elements.iter().filter(|it| path.starts_with(&self.list[..it.depth]))
    }
}

/// For each row, its element of every list on the way to `rows`. `value` is `depth` steps along.
fn elements<'a>(value: &'a Value, rows: &[String], depth: usize) -> Vec<Vec<Element<'a>>> {
    let below = |value: &'a Value| match rows.get(depth) {
        Some(key) => elements(&value[key], rows, depth + 1),
        None => vec![Vec::new()],
    };
    let list = match value.as_array() {
        Some(list) if !list.is_empty() => &list[..],
        None if depth < rows.len() => return below(value),
        _ => std::slice::from_ref(&Value::Null),
    };
    let rows_of = |(index, value)| {
        let element = Element { depth, index, value };
        below(value).into_iter().map(move |inner| [vec![element], inner].concat())
    };
    list.iter().enumerate().flat_map(rows_of).collect()
}
