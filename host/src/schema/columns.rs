//! The columns of a table whose rows follow a schema.

use std::{
    collections::{HashMap, HashSet},
    iter,
};

use super::{
    Schema,
    shape::{Id, Kind, Shapes},
};
use crate::{
    error::{self, Result},
    pointer::child,
    text,
};

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

/// The columns of a table whose rows follow a schema.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Columns {
    /// The properties that lead to each column, in the schema's order. A schema without
    /// properties has one empty path.
    pub paths: Vec<Vec<String>>,
    /// The properties that lead to the list that has a row for each item. They may pass through
    /// other lists, for each of whose items it is taken in turn.
    pub rows: Option<Vec<String>>,
}

impl Schema {
    /// The columns for its values. Objects are flattened and a list is one column, except the list
    /// at the dotted path `rows` (`.` for the root) and those around it, whose items' columns
    /// stand in their place.
    pub(crate) fn columns(&self, rows: Option<&str>) -> Result<Columns> {
        let shapes = self.shapes();
        let mut columns = flatten(shapes, Column { path: Vec::new(), shapes: vec![shapes.root] })?;
        let rows = rows.map(|rows| open_lists(shapes, &mut columns, rows)).transpose()?;
        Ok(Columns { paths: columns.into_iter().map(|column| column.path).collect(), rows })
    }

    pub(crate) fn has_list(&self) -> bool {
        let pointer =
            |path: &Vec<String>| path.iter().fold(String::new(), |at, key| child(&at, key));
        self.columns(None).is_ok_and(|all| all.paths.iter().any(|it| self.is_list(&pointer(it))))
    }
}

impl Columns {
    /// A different name for each column: its dotted path, under `data` if that is empty or one of
    /// the `reserved` names. Where two would be the same, a property with a dot in its own name is
    /// put in backticks, and what still collides is numbered.
    pub fn names(&self, reserved: &[&str]) -> Vec<String> {
        let plain = |path: &Vec<String>| match path.join(".") {
            _ if path.is_empty() => "data".into(),
            name if reserved.iter().any(|it| it.eq_ignore_ascii_case(&name)) => {
                format!("data.{name}")
            }
            name => name,
        };
        let mut names: Vec<String> = self.paths.iter().map(plain).collect();
        let mut uses = HashMap::<String, usize>::new();
        names.iter().for_each(|name| *uses.entry(name.clone()).or_default() += 1);
        let (unique, shared): (Vec<_>, Vec<_>) =
            names.iter_mut().zip(&self.paths).partition(|(name, _)| uses[*name] == 1);
        let mut taken: HashSet<String> = unique.into_iter().map(|(name, _)| name.clone()).collect();
        let quote = |key: &String| if key.contains('.') { format!("`{key}`") } else { key.clone() };
        for (name, path) in shared {
            let quoted = plain(&path.iter().map(quote).collect());
            let numbered = (2_usize..).map(|number| format!("{quoted} ({number})"));
            let mut candidates = iter::once(quoted.clone()).chain(numbered);
            *name = candidates.find(|it| taken.insert(it.clone())).unwrap_or_default();
        }
        names
    }
}

/// Replaces each list on the way to `rows` by its items' columns, and returns the last one's path.
fn open_lists(shapes: &Shapes, columns: &mut Vec<Column>, rows: &str) -> Result<Vec<String>> {
    let mut opened: Option<Vec<String>> = None;
    loop {
        let is_inside = |it: &Column| {
            opened
                .as_ref()
                .is_none_or(|outer| it.path.len() > outer.len() && it.path.starts_with(outer))
        };
        let is_list = |it: &Column| is_inside(it) && !it.items(shapes).is_empty();
        let lists = || columns.iter().enumerate().filter(|(_, it)| is_list(it));
        let leads_there = |it: &Column| it.path.is_empty() || rows.starts_with(&(it.name() + "."));
        let next = lists()
            .find(|(_, it)| it.name() == rows)
            .or_else(|| lists().find(|(_, it)| leads_there(it)));
        let Some((at, list)) = next else {
            let outer = opened.iter().map(|path| dotted(path));
            let names: Vec<_> = outer.chain(lists().map(|(_, it)| it.name())).collect();
            return Err(no_such_list(rows, &names));
        };
        let (path, is_last) = (list.path.clone(), list.name() == rows);
        let items = flatten(shapes, Column { path: path.clone(), shapes: list.items(shapes) })?;
        columns.splice(at..=at, items);
        if is_last {
            return Ok(path);
        }
        opened = Some(path);
    }
}

fn dotted(path: &[String]) -> String {
    if path.is_empty() { ".".into() } else { path.join(".") }
}

fn no_such_list(rows: &str, lists: &[String]) -> error::Error {
    let hint = match lists {
        [] => "the schema has no list; declare one as in `items [name, price float]`".into(),
        _ => text::suggest(rows, lists.iter().map(String::as_str)),
    };
    error::config(format_args!("rows: `{rows}` is not a list in the schema")).with_hint(hint)
}

struct Column {
    path: Vec<String>,
    /// Several, where alternatives of a union share a property.
    shapes: Vec<Id>,
}

impl Column {
    fn name(&self) -> String {
        dotted(&self.path)
    }

    /// The shapes of its items, if it is a list.
    fn items(&self, shapes: &Shapes) -> Vec<Id> {
        shapes.non_null_variants(&self.shapes).filter_map(|variant| variant.item(0)).collect()
    }

    /// A column for each property, unless something would then have no column to go in.
    fn split(&self, shapes: &Shapes) -> Option<Vec<Self>> {
        let (mut columns, mut by_name) = (Vec::<Self>::new(), HashMap::new());
        for variant in shapes.non_null_variants(&self.shapes) {
            let Kind::Object { properties, others, .. } = &variant.kind else { return None };
            if others.is_some() && !self.path.is_empty() {
                return None;
            }
            for property in properties.iter().filter(|it| !shapes[it.shape].variants.is_empty()) {
                let at = *by_name.entry(&property.name).or_insert(columns.len());
                match columns.get_mut(at) {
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
