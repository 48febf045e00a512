//! The lists that have a sheet of their own.

use std::collections::VecDeque;

use crate::{
    output::{
        rows::DataRow,
        table::{Cell, Place, Table},
    },
    pointer,
    record::Record,
    schema::{Columns, Schema},
};

/// Each sheet holds a file open. The lists beyond these stay JSON, in a cell.
const MAX_LISTS: usize = 64;

/// So do those in more lists than this, since a list may hold itself.
const MAX_DEPTH: usize = 3;

#[derive(Clone)]
pub struct List {
    pub name: String,
    pub header: Vec<String>,
    /// The properties that lead to it.
    path: Vec<String>,
    /// The same with a `None` for each list that they pass through.
    steps: Vec<Option<String>>,
    /// Those of its items.
    columns: Vec<Vec<String>>,
    place: Option<Place>,
}

impl List {
    /// The lists among a table's columns, and then the lists in those.
    pub fn all(schema: &Schema, table: &Table) -> Vec<Self> {
        let opened = table.columns.rows.as_ref();
        let mut pending = VecDeque::from_iter(table.columns.paths.iter().cloned());
        pending.retain(|path| Some(path) != opened);
        let mut lists = Vec::new();
        while let Some(path) = pending.pop_front().filter(|_| lists.len() < MAX_LISTS) {
            let Some(list) = Self::at(schema, path, table.place) else { continue };
            pending.extend(list.columns.iter().filter(|it| **it != list.path).cloned());
            lists.push(list);
        }
        lists
    }

    fn at(schema: &Schema, path: Vec<String>, place: Option<Place>) -> Option<Self> {
        let name = |path: &[String]| if path.is_empty() { "data".into() } else { path.join(".") };
        let mut fixed = Vec::from_iter(
            ["source"].into_iter().chain(place.map(Place::heading)).map(String::from),
        );
        let (mut at, mut steps) = (String::new(), Vec::new());
        for (depth, key) in path.iter().enumerate() {
            if schema.is_list(&at) {
                fixed.push(format!("{}.row", name(&path[..depth])));
                steps.push(None);
                at += "/0";
            }
            steps.push(Some(key.clone()));
            at = pointer::child(&at, key);
        }
        if !schema.is_list(&at) || steps.len() - path.len() >= MAX_DEPTH {
            return None;
        }
        fixed.push("row".into());

        let dotted = if path.is_empty() { ".".into() } else { path.join(".") };
        let all =
            schema.columns(Some(&dotted)).ok().filter(|it| it.rows.as_ref() == Some(&path))?;
        let columns = Vec::from_iter(all.paths.into_iter().filter(|it| it.starts_with(&path)));
        let mut short = Columns::default();
        // A plain item has no name of its own, and takes the list's.
        let start = |column: &Vec<String>| path.len().min(column.len().saturating_sub(1));
        short.paths = columns.iter().map(|column| column[start(column)..].to_vec()).collect();
        let names = short.names(&Vec::from_iter(fixed.iter().map(String::as_str)));
        Some(Self {
            name: name(&path),
            header: [fixed, names].concat(),
            path,
            steps,
            columns,
            place,
        })
    }

    /// Whether a JSON pointer leads to this list.
    pub fn is_at(&self, at: &str) -> bool {
        let mut steps = pointer::steps(at);
        let fits = |own: &Option<String>| {
            steps.next().is_some_and(|step| own.as_ref().is_none_or(|own| *own == step))
        };
        self.steps.iter().all(fits) && steps.next().is_none()
    }

    pub fn rows<'a>(&'a self, record: &'a Record) -> impl Iterator<Item = Vec<Cell<'a>>> {
        DataRow::all(record.value(""), Some(&self.path)).filter(DataRow::exists).map(|row| {
            let mut cells = vec![Cell::fixed(record.all_sources())];
            cells.extend(self.place.map(|it| Cell::fixed(it.of(record))));
            cells.extend(row.indices().into_iter().map(|index| Cell::fixed(index + 1)));
            cells.extend(self.columns.iter().map(|path| Cell::of(&row, path)));
            cells
        })
    }
}
