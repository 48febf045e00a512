//! What an output holds, by its name.

use std::{
    borrow::Borrow,
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use medialens::{Record, Result};

use super::{
    delimited,
    table::{Content, Table},
    target::is_stream,
    workbook::Book,
};
use crate::exit;

/// What the job and the flags say of a table.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub content: Content<'a>,
    /// The list that has a row for each element.
    pub rows: Option<&'a str>,
    pub per_page: bool,
    pub has_review: bool,
    pub delimiter: Option<u8>,
}

#[derive(Clone)]
pub enum Format {
    JsonLines,
    Csv { table: Table, delimiter: u8 },
    Workbook(Book),
}

impl Format {
    pub fn of(path: &Path, layout: Layout<'_>) -> Result<Self> {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Self::Csv {
                table: Table::new(layout)?,
                delimiter: layout.delimiter.unwrap_or(b','),
            },
            Some("xlsx") => Self::Workbook(Book::new(layout)?),
            Some("jsonl" | "ndjson") => Self::JsonLines,
            _ if is_stream(path) => Self::JsonLines,
            _ => {
                let path = path.display();
                let message =
                    format!("--output {path}: the name must end in .xlsx, .csv or .jsonl");
                return Err(exit::usage(message));
            }
        };
        match format {
            Self::JsonLines if layout.rows.is_some() => {
                Err(exit::usage("--rows needs an --output that ends in .csv or .xlsx"))
            }
            Self::JsonLines | Self::Workbook(_) if layout.delimiter.is_some() => {
                Err(exit::usage("--delimiter needs an --output that ends in .csv"))
            }
            format => Ok(format),
        }
    }

    /// Adds the columns that only some records need.
    pub fn make_room_for(&mut self, record: &Record) {
        match self {
            Self::JsonLines => {}
            Self::Csv { table, .. } => table.has_review |= record.evidence.is_some(),
            Self::Workbook(book) => book.make_room_for(record),
        }
    }

    pub fn write(
        &self,
        records: impl Iterator<Item = io::Result<impl Borrow<Record>>>,
        to: &File,
    ) -> io::Result<()> {
        match self {
            Self::Csv { table, delimiter } => delimited::write(table, *delimiter, records, to),
            Self::Workbook(book) => book.write(records, to),
            Self::JsonLines => {
                let mut to = BufWriter::new(to);
                for record in records {
                    serde_json::to_writer::<_, Record>(&mut to, record?.borrow())?;
                    writeln!(to)?;
                }
                to.flush()
            }
        }
    }
}
