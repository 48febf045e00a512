//! A table as an Excel workbook: a sheet of records, and a sheet for each list.

mod cell;
mod lists;
mod sheet;

use std::{
    borrow::Borrow,
    collections::HashSet,
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use medialens_plugin_api::{Doubt, abi::guard};
use rust_xlsxwriter::{Workbook, XlsxError};
use serde_json::Value;

use self::{
    cell::StyledCell,
    lists::List,
    sheet::{Sheet, SheetNames},
};
use super::table::{Cell, Table, TableOptions};
use crate::{
    doubt,
    error::Result,
    job::Job,
    pointer,
    record::Record,
    schema::{FieldKind, Schema},
    text,
};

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
    pub fn new(job: &Job, options: &TableOptions) -> Result<Self> {
        let (table, schema) = (Table::new(job, options)?, job.schema.clone());
        let lists = schema.as_ref().map_or(Vec::new(), |schema| List::all(schema, &table));
        Ok(Self { table, schema, lists })
    }

    pub fn make_room_for(&mut self, record: &Record) {
        let had_place = self.table.place.is_some();
        self.table.make_room_for(record);
        if let Some(schema) =
            self.schema.as_ref().filter(|_| self.table.place.is_some() != had_place)
        {
            self.lists = List::all(schema, &self.table);
        }
        self.table.has_duplicates |= record.duplicate_of.is_some();
    }

    pub fn write(
        &self,
        records: impl Iterator<Item = io::Result<impl Borrow<Record>>>,
        to: &File,
        scratch: &Path,
    ) -> io::Result<()> {
        // The writer panics if its temporary files cannot be written.
        match guard(|| Ok(self.fill(records, to, scratch))) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(XlsxError::IoError(cause))) => Err(cause),
            Ok(Err(cause)) => Err(io::Error::other(cause)),
            Err(_) => {
                Err(io::Error::other("its sheets could not be written; the disk may be full"))
            }
        }
    }

    fn fill(
        &self,
        records: impl Iterator<Item = io::Result<impl Borrow<Record>>>,
        to: &File,
        scratch: &Path,
    ) -> Result<(), XlsxError> {
        let (mut workbook, mut names, header) =
            (Workbook::new(), SheetNames::default(), self.table.header());
        workbook.set_tempdir(scratch)?;
        let mut add = |name: &str, header| Sheet::new(&mut workbook, names.claim(name), header);
        let mut main = add("records", &header)?;
        let sheets = self.lists.iter().map(|list| add(&list.name, &list.header));
        let mut sheets = sheets.collect::<Result<Vec<_>, _>>()?;
        for record in records {
            let record = record?;
            let record = record.borrow();
            for cells in self.table.rows(record, &header) {
                let mut styled = self.styled(record, cells);
                // `status`: the row says `ok`, but does not stand for all of its file.
                styled[1].doubts.extend_from_slice(&record.left_out);
                main.push(styled)?;
            }
            for (list, sheet) in self.lists.iter().zip(&mut sheets) {
                list.rows(record).try_for_each(|cells| sheet.push(self.styled(record, cells)))?;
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
    fn styled(&self, record: &Record, cells: Vec<Cell<'_>>) -> Vec<StyledCell> {
        let mut styled = Vec::from_iter(cells.iter().map(|cell| self.style(record, cell)));
        styled[0].doubts.extend(record.duplicate_of.as_deref().map(doubt::duplicate));
        styled
    }

    fn style(&self, record: &Record, Cell { value, pointer }: &Cell<'_>) -> StyledCell {
        let Some(at) = pointer else { return StyledCell::of(value, FieldKind::Any) };
        let field = self.schema.as_ref().and_then(|schema| schema.field(at)).unwrap_or_default();
        let mut cell = match value.as_ref() {
            Value::Array(rows) if self.lists.iter().any(|it| it.is_at(at)) => {
                StyledCell::rows(rows.len())
            }
            value => StyledCell::of(value, field.kind),
        };
        let mut reasons = reasons(record, at, self.schema.as_ref()).into_iter();
        cell.doubts.extend(reasons.by_ref().take(MAX_REASONS));
        if let more @ 1.. = reasons.count() {
            cell.doubts.push(format!("and {}", text::count(more, "more reason")));
        }
        cell.is_corrected = record.corrected.contains(at);
        cell
    }
}

/// Each sentence once, about the value in a cell, what is around it and what is in it.
fn reasons(record: &Record, at: &str, schema: Option<&Schema>) -> Vec<String> {
    let Some(all) = &record.evidence else { return Vec::new() };
    let around = pointer::ancestors(at).filter_map(|outer| all.get_key_value(outer));
    let (mut reasons, mut said) = (Vec::new(), HashSet::new());
    for (own, evidence) in around.chain(pointer::within(all, at)) {
        let is_of_check = |why: &String| {
            let mut doubts = evidence.doubts.iter();
            doubts.any(|it| matches!(it, Doubt::CheckFailed { message, .. } if message == why))
        };
        let named =
            record.reasons_at(own, schema).into_iter().map(|why| match pointer::in_row(own, at) {
                _ if is_of_check(&why) || pointer::is_within(at, own) => why,
                Some((index, "")) => format!("Row {}: {why}", index + 1),
                Some((index, rest)) => format!("Row {}, {}: {why}", index + 1, pointer::name(rest)),
                None => format!("{}: {why}", pointer::name(own)),
            });
        reasons.extend(named.filter(|why| said.insert(why.clone())));
    }
    reasons
}
