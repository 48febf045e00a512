//! Records as the rows of a spreadsheet.

use std::{borrow::Cow, io::Write};

use medialens_plugin_api::Output;
use serde_json::Value;

use crate::{
    Job, Record,
    error::{self, Result},
    schema, text,
};

/// The columns that are the host's. A property of the same name becomes `data.NAME`.
const FIXED: [&str; 3] = ["source", "status", "error"];

/// The columns of a job's CSV.
pub(crate) struct Table {
    /// The path of each data column; none for a job whose answer is text.
    columns: Vec<Vec<String>>,
    /// The path of the list that has a row for each element.
    rows: Option<Vec<String>>,
    per_page: bool,
    /// Whether there is a last column, for the doubtful fields. Any record with evidence adds it.
    pub has_review: bool,
}

impl Table {
    pub fn new(job: &Job, rows: Option<&str>, per_page: bool) -> Result<Self> {
        let columns = match (&job.schema, job.output, rows) {
            (Some(schema), ..) => schema.columns(rows)?.paths,
            (None, _, Some(_)) => return Err(error::config("--rows needs --schema")),
            (None, Output::Json, None) => vec![Vec::new()],
            (None, ..) => Vec::new(),
        };
        // Taken from the columns, because a property's name may itself hold a dot.
        let path_of = |rows: &str| {
            let mut prefixes =
                columns.iter().flat_map(|path| (0..=path.len()).map(|length| &path[..length]));
            prefixes.find(|prefix| prefix.join(".") == rows).unwrap_or_default().to_vec()
        };
        Ok(Self { rows: rows.map(path_of), columns, per_page, has_review: job.evidence })
    }

    pub fn write(
        &self,
        records: impl Iterator<Item = std::io::Result<Record>>,
        mut to: impl Write,
    ) -> std::io::Result<()> {
        // Without a byte order mark, Excel reads the file in a legacy code page.
        to.write_all("\u{feff}".as_bytes())?;
        let mut csv = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(to);
        csv.write_record(self.header().iter().map(|name| as_text(name)))?;
        for record in records {
            for row in self.rows_of(&record?) {
                csv.write_record(row)?;
            }
        }
        csv.flush()
    }

    fn header(&self) -> Vec<String> {
        let fixed = FIXED.into_iter().chain(self.per_page.then_some("page"));
        let fixed = fixed.chain(self.columns.is_empty().then_some("text")).map(String::from);
        let data = self.columns.iter().map(|path| self.name_of(path));
        fixed.chain(data).chain(self.has_review.then(|| "review".into())).collect()
    }

    /// The dotted name of a place in the data.
    fn name_of(&self, path: &[String]) -> String {
        let optional = [self.per_page.then_some("page"), self.has_review.then_some("review")];
        let mut taken = FIXED.into_iter().chain(optional.into_iter().flatten());
        match path.join(".") {
            _ if path.is_empty() => "data".into(),
            name if taken.any(|fixed| name.eq_ignore_ascii_case(fixed)) => format!("data.{name}"),
            name => name,
        }
    }

    /// One row for each element of the list. A record without any still has its row.
    fn rows_of(&self, record: &Record) -> Vec<Vec<String>> {
        let data = record.data.as_ref().unwrap_or(&Value::Null);
        let list = self.rows.as_deref().and_then(|path| at(data, path).as_array());
        let elements = list
            .filter(|list| !list.is_empty())
            .map_or(std::slice::from_ref(&Value::Null), Vec::as_slice);

        let error = record.error.as_ref().map(|error| {
            let cause = error
                .message
                .strip_prefix(&format!("{}: ", record.name()))
                .unwrap_or(&error.message);
            format!("{}: {cause}", error.kind)
        });
        let source = if record.sources.is_empty() {
            record.source.clone()
        } else {
            record.sources.join("; ")
        };
        let status = if error.is_some() { "error" } else { "ok" };
        let mut fixed = vec![as_text(&source), status.into(), as_text(&error.unwrap_or_default())];
        fixed.extend(
            self.per_page.then(|| record.page.map(|page| page.to_string()).unwrap_or_default()),
        );
        fixed
            .extend(self.columns.is_empty().then(|| as_text(record.text.as_deref().unwrap_or(""))));

        let row = |(index, element): (usize, &Value)| {
            let value = |path: &Vec<String>| match self
                .rows
                .as_deref()
                .and_then(|rows| path.strip_prefix(rows))
            {
                Some(inner) => cell(at(element, inner)),
                None => cell(at(data, path)),
            };
            let review = self.has_review.then(|| as_text(&self.doubtful_fields(record, index)));
            fixed.iter().cloned().chain(self.columns.iter().map(value)).chain(review).collect()
        };
        elements.iter().enumerate().map(row).collect()
    }

    /// The doubtful fields that the row of this element shows, dotted as the columns are.
    fn doubtful_fields(&self, record: &Record, element: usize) -> String {
        let field = |(pointer, _): (&str, _)| {
            let mut path: Vec<String> = schema::pointer_steps(pointer).collect();
            if let Some(rows) =
                self.rows.as_ref().filter(|rows| path.len() > rows.len() && path.starts_with(rows))
                && path.remove(rows.len()) != element.to_string()
            {
                return None;
            }
            Some(self.name_of(&path))
        };
        record.doubts().filter_map(field).collect::<Vec<_>>().join("; ")
    }
}

fn at<'a>(value: &'a Value, path: &[String]) -> &'a Value {
    path.iter().fold(value, |value, key| &value[key])
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => as_text(text),
        other => other.to_string(),
    }
}

/// Puts an apostrophe before what a spreadsheet would run as a formula.
fn as_text(cell: &str) -> String {
    let cell: Cow<str> = text::printable(cell);
    let is_negative_number = cell.strip_prefix('-').is_some_and(|digits| {
        digits.starts_with(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || c == '.' || c == ',')
    });
    let looks_like_formula = cell.starts_with('\t')
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if looks_like_formula && !is_negative_number { format!("'{cell}") } else { cell.into() }
}
