//! What an output holds, by its name.

use std::{
    borrow::Borrow,
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use super::{
    delimited,
    table::{Table, TableOptions},
    workbook::Book,
};
use crate::{
    error::{self, Result},
    job::Job,
    record::Record,
};

#[derive(Clone)]
pub enum Format {
    JsonLines,
    /// An array, with a line for each record and each bracket.
    Json,
    Csv {
        table: Table,
        delimiter: u8,
    },
    Workbook(Book),
}

impl Format {
    pub fn of(path: &Path, is_stream: bool, job: &Job, options: &TableOptions) -> Result<Self> {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Self::Csv {
                table: Table::new(job, options)?,
                delimiter: options.delimiter.unwrap_or(b','),
            },
            Some("xlsx") => Self::Workbook(Book::new(job, options)?),
            Some("jsonl" | "ndjson") => Self::JsonLines,
            Some("json") => Self::Json,
            _ if is_stream => Self::JsonLines,
            _ => {
                let path = path.display();
                let message =
                    format!("--output {path}: the name must end in .xlsx, .csv, .json or .jsonl");
                return Err(error::config(message));
            }
        };
        match format {
            Self::JsonLines | Self::Json if options.rows.is_some() => {
                Err(error::config("--rows needs an --output that ends in .csv or .xlsx"))
            }
            Self::JsonLines | Self::Json | Self::Workbook(_) if options.delimiter.is_some() => {
                Err(error::config("--delimiter needs an --output that ends in .csv"))
            }
            format => Ok(format),
        }
    }

    /// Adds the columns that only some records need.
    pub fn make_room_for(&mut self, record: &Record) {
        match self {
            Self::JsonLines | Self::Json => {}
            _ if record.excluded => {}
            Self::Csv { table, .. } => table.make_room_for(record),
            Self::Workbook(book) => book.make_room_for(record),
        }
    }

    /// `scratch` is a folder for temporary files.
    pub fn write(
        &self,
        records: impl Iterator<Item = io::Result<impl Borrow<Record>>>,
        to: &File,
        scratch: &Path,
    ) -> io::Result<()> {
        let is_table = !matches!(self, Self::JsonLines | Self::Json);
        let records =
            records.filter(|it| !(is_table && it.as_ref().is_ok_and(|it| it.borrow().excluded)));
        match self {
            Self::Csv { table, delimiter } => delimited::write(table, *delimiter, records, to),
            Self::Workbook(book) => book.write(records, to, scratch),
            Self::JsonLines => {
                let mut to = BufWriter::new(to);
                for record in records {
                    serde_json::to_writer::<_, Record>(&mut to, record?.borrow())?;
                    writeln!(to)?;
                }
                to.flush()
            }
            Self::Json => {
                let mut to = BufWriter::new(to);
                write!(to, "[")?;
                for (at, record) in records.enumerate() {
                    writeln!(to, "{}", if at > 0 { "," } else { "" })?;
                    serde_json::to_writer::<_, Record>(&mut to, record?.borrow())?;
                }
                writeln!(to, "\n]").and_then(|()| to.flush())
            }
        }
    }
}
