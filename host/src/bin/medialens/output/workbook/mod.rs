//! A table as an Excel workbook: a sheet of records, and a sheet for each list.

mod entry;
mod lists;
mod sheet;

use std::{
    borrow::Borrow,
    fs::File,
    io::{self, BufWriter, Write},
    panic::{self, AssertUnwindSafe},
};

use medialens::{FieldKind, Record, Result, Schema, text};
use rust_xlsxwriter::{Workbook, XlsxError};
use serde_json::Value;

use self::{
    entry::Entry,
    lists::List,
    sheet::{Names, Sheet},
};
use super::{
    Content, Layout,
    table::{Cell, Table},
};
use crate::{doubts, pointer};

/// How many reasons one note gives.
const MAX_REASONS: usize = 8;

/// The sheets and columns of a job's workbook.
#[derive(Clone)]
pub struct Book {
    table: Table,
    schema: Option<Schema>,
    lists: Vec<List>,
}

impl Book {
    pub fn new(layout: Layout<'_>) -> Result<Self> {
        let table = Table::new(layout)?;
        let Content::Valid(schema) = layout.content else {
            return Ok(Self { table, schema: None, lists: Vec::new() });
        };
        Ok(Self { lists: List::all(schema, &table), table, schema: Some(schema.clone()) })
    }

    pub fn make_room_for(&mut self, record: &Record) {
        self.table.has_review |= record.evidence.is_some();
        self.table.has_duplicates |= record.duplicate_of.is_some();
    }

    pub fn write(
        &self,
        records: impl Iterator<Item = io::Result<impl Borrow<Record>>>,
        to: &File,
    ) -> io::Result<()> {
        // The writer panics if its temporary files cannot be written.
        match panic::catch_unwind(AssertUnwindSafe(|| self.fill(records, to))) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(XlsxError::IoError(cause))) => Err(cause),
            Ok(Err(cause)) => Err(io::Error::other(cause)),
            Err(_) => Err(io::Error::other("its sheets could not be written to temporary files")),
        }
    }

    fn fill(
        &self,
        records: impl Iterator<Item = io::Result<impl Borrow<Record>>>,
        to: &File,
    ) -> Result<(), XlsxError> {
        let (mut workbook, mut names, header) =
            (Workbook::new(), Names::default(), self.table.header());
        let mut add = |name: &str, header| Sheet::new(&mut workbook, names.claim(name), header);
        let mut main = add("records", &header)?;
        let sheets = self.lists.iter().map(|list| add(&list.name, &list.header));
        let mut sheets = sheets.collect::<Result<Vec<_>, _>>()?;
        for record in records {
            let record = record?;
            let record = record.borrow();
            for cells in self.table.rows(record, &header) {
                let mut entries = self.entries(record, cells);
                // `status`: the row says `ok`, but does not stand for all of its file.
                entries[1].doubts.extend_from_slice(&record.left_out);
                main.push(entries)?;
            }
            for (list, sheet) in self.lists.iter().zip(&mut sheets) {
                list.rows(record).try_for_each(|cells| sheet.push(self.entries(record, cells)))?;
            }
        }
        for sheet in [main].into_iter().chain(sheets) {
            workbook.push_worksheet(sheet.finish()?);
        }
        let mut to = BufWriter::new(to);
        workbook.save_to_writer(&mut to)?;
        Ok(to.flush()?)
    }

    /// Every sheet starts with `source`.
    fn entries(&self, record: &Record, cells: Vec<Cell<'_>>) -> Vec<Entry> {
        let mut entries = Vec::from_iter(cells.iter().map(|cell| self.entry(record, cell)));
        entries[0]
            .doubts
            .extend(record.duplicate_of.iter().map(|it| format!("a duplicate of {it}")));
        entries
    }

    fn entry(&self, record: &Record, Cell { value, pointer }: &Cell<'_>) -> Entry {
        let Some(at) = pointer else { return Entry::of(value, FieldKind::Any) };
        let field = self.schema.as_ref().and_then(|schema| schema.field(at)).unwrap_or_default();
        let mut entry = match value.as_ref() {
            Value::Array(rows) if self.lists.iter().any(|it| it.is_at(at)) => {
                Entry::rows(rows.len())
            }
            value => Entry::of(value, field.kind),
        };
        let around = pointer::ancestors(at).filter_map(|outer| doubts::at(record, outer));
        let mut reasons = around.map(String::from).chain(doubts::within(record, at));
        entry.doubts.extend(reasons.by_ref().take(MAX_REASONS));
        if let more @ 1.. = reasons.count() {
            entry.doubts.push(format!("and {}", text::count(more, "more reason")));
        }
        entry.is_corrected = record.corrected.contains(at);
        entry
    }
}
