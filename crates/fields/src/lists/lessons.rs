//! What a list that is known to be right shows of its table: which column each field takes, and
//! which rows are items.

use std::collections::{BTreeMap, BTreeSet};

use medialens_document::tables::{Entry, LogicalTable, Row, RowKind};
use medialens_language::script::are_alike;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::columns::{Match, Wanted};
use crate::{
    Field,
    learning::{Key, Precedent, key},
    vocabulary::bare,
};

/// So many rows are compared, and so many that are no items are remembered.
const SAMPLE: usize = 100;
const MAX_REMEMBERED: usize = 16;
/// The share of a field's values that its column must have, and of its heads that a table must.
const MOST: f32 = 0.6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ListLesson {
    heads: Vec<Key>,
    /// By a field's pointer within an item, its column, or that it has none.
    columns: BTreeMap<String, Option<usize>>,
    /// By a row's words, whether it is an item, where it did not look so.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    rows: BTreeMap<Key, bool>,
}

/// The precedents that are about one table.
#[derive(Clone, Default)]
pub(super) struct Taught<'a>(Vec<(&'a Precedent, &'a ListLesson)>);

impl ListLesson {
    /// `tables` has each with the columns that the scorer takes.
    pub(super) fn of(
        tables: &[(&LogicalTable, Vec<Option<Match>>)],
        wanted: &[Wanted],
        items: &[Value],
    ) -> Option<Self> {
        let sample = &items[..items.len().min(SAMPLE)];
        let located =
            tables.iter().map(|(table, own)| (*table, columns(table, own, wanted, sample)));
        let found = |columns: &Vec<(&Field, Option<usize>)>| {
            columns.iter().filter(|it| it.1.is_some()).count()
        };
        let (table, columns) =
            located.rev().max_by_key(|(_, it)| found(it)).filter(|(_, it)| found(it) > 0)?;

        let is_item = |row: &Row| {
            let shared = |item: &Value| {
                let cells =
                    columns.iter().filter_map(|(field, at)| row.get((*at)?).zip(cell(item, field)));
                cells.filter(|(entry, value)| has(entry, value)).count()
            };
            sample.iter().any(|item| 2 * shared(item) >= found(&columns).max(1))
        };
        let is_named = |words: &str| {
            let mut texts = sample
                .iter()
                .flat_map(|item| wanted.iter().filter_map(|it| cell(item, it.field)?.as_str()));
            texts.any(|it| are_alike(&bare(it), &bare(words)))
        };
        let count =
            |kinds: &[RowKind]| table.rows.iter().filter(|it| kinds.contains(&it.kind)).count();
        let verdict = |row: &Row| {
            let (words, is_item) =
                (Some(row.words()).filter(|it| !bare(it).is_empty())?, is_item(row));
            let is_telling = match row.kind {
                // A row that OCR has garbled is no item of the list either.
                RowKind::Item => {
                    !is_item && !is_named(&words) && count(&[RowKind::Item]) > items.len()
                }
                RowKind::Unsure | RowKind::Adjustment => is_item == is_named(&words),
                _ => is_item && is_named(&words) && count(&[RowKind::Item]) < items.len(),
            };
            is_telling.then(|| (key(&words), is_item))
        };
        let rows = table.rows.iter().filter(|_| items.len() <= SAMPLE).filter_map(verdict);
        Some(Self {
            heads: heads(table),
            rows: rows.take(MAX_REMEMBERED).collect(),
            columns: columns.iter().map(|(field, at)| (field.pointer.clone(), *at)).collect(),
        })
    }

    /// Where one of its columns is among these heads.
    fn column_among(&self, column: usize, heads: &[Key]) -> Option<usize> {
        let own = self.heads.get(column)?;
        let named = Vec::from_iter((0..heads.len()).filter(|at| heads[*at] == *own));
        match named[..] {
            [only] if *own != key("") => Some(only),
            _ => (heads.len() == self.heads.len()).then_some(column),
        }
    }
}

impl<'a> Taught<'a> {
    pub fn of(all: &'a [Precedent], list: &Field, table: &LogicalTable) -> Self {
        let lessons = all.iter().filter(|it| it.field == list.pointer);
        let mut lessons =
            Vec::from_iter(lessons.filter_map(|it| Some((it, it.lesson.list.as_ref()?))));
        if !lessons.is_empty() {
            let own = BTreeSet::from_iter(heads(table));
            lessons.retain(|(_, it)| {
                let shared = it.heads.iter().filter(|head| own.contains(head)).count();
                shared as f32 >= MOST * it.heads.len().max(table.heads.len()) as f32
            });
        }
        Self(lessons)
    }

    /// Gives each field that was taught its column. Returns whether all were.
    pub fn assign(
        &self,
        matches: &mut [Option<Match>],
        wanted: &[Wanted],
        table: &LogicalTable,
    ) -> bool {
        let (heads, mut taught) = (heads(table), vec![false; wanted.len()]);
        for (at, Wanted { field, .. }) in wanted.iter().enumerate() {
            let column =
                self.0.iter().find_map(|(_, lesson)| match lesson.columns.get(&field.pointer)? {
                    Some(column) => Some(Some(lesson.column_among(*column, &heads)?)),
                    None => (lesson.heads == heads).then_some(None),
                });
            let Some(column) = column else { continue };
            for other in (0..matches.len()).filter(|it| !taught[*it]) {
                matches[other].take_if(|it| Some(it.column) == column && other != at);
            }
            (matches[at], taught[at]) =
                (column.map(|column| Match { column, debits: None, fit: 1.0 }), true);
        }
        !taught.contains(&false)
    }

    /// Whether a row is an item, if one with its words has been seen.
    pub fn is_item(&self, row: &Row) -> Option<bool> {
        let mut known =
            self.0.iter().map(|(_, it)| &it.rows).filter(|it| !it.is_empty()).peekable();
        known.peek()?;
        let words = key(&row.words());
        known.find_map(|it| it.get(&words)).copied()
    }

    /// The name of the first one's document, and the weight of them all.
    pub fn support(&self) -> Option<(&str, f32)> {
        Some((&self.0.first()?.0.source, self.0.iter().map(|(it, _)| it.weight()).sum()))
    }
}

/// For each field that the items show, the column that has its values, or none if it has none.
fn columns<'a>(
    table: &LogicalTable,
    own: &[Option<Match>],
    wanted: &[Wanted<'a>],
    items: &[Value],
) -> Vec<(&'a Field, Option<usize>)> {
    let column = |(Wanted { field, .. }, own): (&Wanted<'a>, &Option<Match>)| {
        let given = Vec::from_iter(items.iter().filter_map(|it| cell(it, field)));
        let values = Vec::from_iter(given.iter().filter(|it| !it.is_null()));
        let count = |at: usize| {
            let entries = table.rows.iter().take(2 * SAMPLE).filter_map(|row| row.get(at));
            values.iter().filter(|value| entries.clone().any(|it| has(it, value))).count()
        };
        let is_own = |at: usize| own.is_some_and(|it| it.column == at);
        let best = (0..table.heads.len()).map(|at| (count(at), is_own(at), at)).max()?;
        match () {
            // Two columns make such a field, and an empty one may be filled next time.
            _ if given.is_empty()
                || own.is_some_and(|it| {
                    it.debits.is_some() || table.column(it.column).next().is_none()
                }) =>
            {
                None
            }
            _ if values.is_empty() => Some((*field, None)),
            _ => (best.0 as f32 >= MOST * values.len() as f32).then_some((*field, Some(best.2))),
        }
    };
    wanted.iter().zip(own).filter_map(column).collect()
}

/// An item of a list of plain values is its own only cell.
fn cell<'a>(item: &'a Value, field: &Field) -> Option<&'a Value> {
    if item.is_object() { item.pointer(&field.pointer) } else { Some(item) }
}

fn has(entry: &Entry, value: &Value) -> bool {
    match value {
        Value::Number(own) => entry
            .number
            .is_some_and(|it| own.to_string().trim_start_matches('-').parse() == Ok(it.abs())),
        Value::String(own) => are_alike(&bare(own), &bare(&entry.text)),
        _ => false,
    }
}

fn heads(table: &LogicalTable) -> Vec<Key> {
    table.heads.iter().map(|it| key(&it.text())).collect()
}
