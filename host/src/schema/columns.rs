//! The columns of a table whose rows follow a schema.

use super::{
    Schema,
    shape::{Id, Kind, Shapes},
};
use crate::{
    error::{self, Result},
    text,
};

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

impl Schema {
    /// The path of properties to each column, in the schema's order. Objects are flattened and a
    /// list is one column, except the list at the dotted path `rows` (`.` for the root), whose
    /// items' columns stand in its place. A schema without properties has one empty path.
    pub(crate) fn columns(&self, rows: Option<&str>) -> Result<Vec<Vec<String>>> {
        let shapes = self.shapes();
        let mut columns = flatten(shapes, Column { path: Vec::new(), shapes: vec![shapes.root] })?;
        if let Some(rows) = rows {
            let is_list = |column: &Column| !column.items(shapes).is_empty();
            let Some(at) = columns.iter().position(|it| it.name() == rows && is_list(it)) else {
                let lists = columns.iter().filter(|it| is_list(it)).map(Column::name);
                return Err(no_such_list(rows, &lists.collect::<Vec<_>>()));
            };
            let item = Column { path: columns[at].path.clone(), shapes: columns[at].items(shapes) };
            columns.splice(at..=at, flatten(shapes, item)?);
        }
        Ok(columns.into_iter().map(|column| column.path).collect())
    }
}

fn no_such_list(rows: &str, lists: &[String]) -> error::Error {
    let hint = match lists {
        [] => "the schema has no list; declare one as in `items [name, price float]`".into(),
        _ => text::suggest(rows, lists.iter().map(String::as_str)),
    };
    error::config(format_args!("--rows: `{rows}` is not a list in the schema")).with_hint(hint)
}

struct Column {
    path: Vec<String>,
    /// Several, where alternatives of a union share a property.
    shapes: Vec<Id>,
}

impl Column {
    fn name(&self) -> String {
        if self.path.is_empty() { ".".into() } else { self.path.join(".") }
    }

    /// The shapes of its items, if it is a list.
    fn items(&self, shapes: &Shapes) -> Vec<Id> {
        let variants = self.shapes.iter().flat_map(|&id| shapes[id].substantial());
        variants.filter_map(|variant| variant.item(0)).collect()
    }

    /// A column for each property, unless something would then have no column to go in.
    fn split(&self, shapes: &Shapes) -> Option<Vec<Self>> {
        let mut columns: Vec<Self> = Vec::new();
        for variant in self.shapes.iter().flat_map(|&id| shapes[id].substantial()) {
            let Kind::Object { properties, others } = &variant.kind else { return None };
            if others.is_some() && !self.path.is_empty() {
                return None;
            }
            for property in properties.iter().filter(|it| !shapes[it.shape].variants.is_empty()) {
                match columns.iter_mut().find(|it| it.path.last() == Some(&property.name)) {
                    Some(column) if column.shapes.contains(&property.shape) => {}
                    Some(column) => column.shapes.push(property.shape),
                    None => {
                        let path = self.path.iter().chain([&property.name]).cloned().collect();
                        columns.push(Self { path, shapes: vec![property.shape] });
                    }
                }
            }
        }
        (!columns.is_empty()).then_some(columns)
    }
}

fn flatten(shapes: &Shapes, start: Column) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    // With the shapes that each lies inside: an object within itself stays one column.
    let mut pending = vec![(start, Vec::new())];
    while let Some((column, outer)) = pending.pop() {
        let is_recursive = column.shapes.iter().any(|id| outer.contains(id));
        match column.split(shapes).filter(|_| !is_recursive) {
            Some(inner) => {
                let outer = [outer, column.shapes].concat();
                pending.extend(inner.into_iter().rev().map(|column| (column, outer.clone())));
            }
            None if columns.len() < MAX_COLUMNS => columns.push(column),
            None => {
                let message = format!("the schema has more than {MAX_COLUMNS} columns");
                return Err(error::config(message).with_hint("write JSON Lines instead of CSV"));
            }
        }
    }
    Ok(columns)
}
