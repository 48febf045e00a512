//! Records as the rows of a spreadsheet.

use std::{borrow::Cow, collections::HashMap, io};

use medialens::{Columns, Record, Result, Schema, text};
use serde_json::Value;

use crate::{console, exit};

/// The columns that are the host's. A property of the same name becomes `data.NAME`.
const FIXED: [&str; 3] = ["source", "status", "error"];

/// What a job's answers are.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Text,
    Json,
    Valid(&'a Schema),
}

/// The columns of a job's CSV.
pub struct Table {
    /// None for a job whose answer is text.
    columns: Columns,
    per_page: bool,
    /// Whether there is a last column, for the doubtful fields. Any record with evidence adds it.
    pub has_review: bool,
}

/// One element of a list that has rows, or of a list around that.
#[derive(Clone, Copy)]
struct Element<'a> {
    /// How many properties lead to the list.
    depth: usize,
    index: usize,
    value: &'a Value,
}

impl Table {
    pub fn new(
        content: Content<'_>,
        rows: Option<&str>,
        per_page: bool,
        has_review: bool,
    ) -> Result<Self> {
        let mut columns = Columns::default();
        match (content, rows) {
            (Content::Valid(schema), _) => columns = schema.columns(rows)?,
            (_, Some(_)) => return Err(exit::usage("--rows needs --schema")),
            (Content::Json, None) => columns.paths.push(Vec::new()),
            (Content::Text, None) => {}
        }
        Ok(Self { columns, per_page, has_review })
    }

    pub fn write(
        &self,
        records: impl Iterator<Item = io::Result<Record>>,
        mut to: impl io::Write,
    ) -> io::Result<()> {
        let before = FIXED.into_iter().chain(self.per_page.then_some("page"));
        let after = self.has_review.then_some("review");
        let names = self.columns.names(&Vec::from_iter(before.clone().chain(after)));
        let data = names.iter().map(String::as_str).chain(names.is_empty().then_some("text"));

        // Without a byte order mark, Excel reads the file in a legacy code page.
        to.write_all("\u{feff}".as_bytes())?;
        let mut csv = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(to);
        csv.write_record(before.chain(data).chain(after).map(as_text))?;
        let names = self.columns.paths.iter().zip(&names).collect();
        for record in records {
            self.write_rows(&record?, &names, &mut csv)?;
        }
        csv.flush()
    }

    /// One row for each element of the list. A record without any still has its row.
    fn write_rows(
        &self,
        record: &Record,
        names: &HashMap<&Vec<String>, &String>,
        csv: &mut csv::Writer<impl io::Write>,
    ) -> csv::Result<()> {
        let (data, fixed) =
            (record.data.as_ref().unwrap_or(&Value::Null), self.fixed_cells(record));
        // By the elements that they lie in, and numbered to keep their order.
        let mut doubts = HashMap::<Vec<usize>, Vec<(usize, String)>>::new();
        for (order, (pointer, _)) in record.doubts().enumerate() {
            let (indices, path) = self.locate(data, pointer);
            let name = names.get(&path).map_or_else(|| path.join("."), |name| name.to_string());
            doubts.entry(indices).or_default().push((order, name));
        }
        let rows = self.columns.rows.as_deref();
        for elements in rows.map_or(vec![Vec::new()], |rows| elements(data, rows, 0)) {
            let value = |path: &Vec<String>| {
                let is_around =
                    |it: &&Element| rows.is_some_and(|rows| path.starts_with(&rows[..it.depth]));
                let start =
                    elements.iter().rfind(is_around).map_or((data, 0), |it| (it.value, it.depth));
                cell(path[start.1..].iter().fold(start.0, |value, key| &value[key]))
            };
            let review = || {
                let indices = Vec::from_iter(elements.iter().map(|element| element.index));
                let shown = (0..=indices.len()).filter_map(|count| doubts.get(&indices[..count]));
                let mut fields = Vec::from_iter(shown.flatten());
                fields.sort();
                as_text(&Vec::from_iter(fields.iter().map(|(_, name)| name.as_str())).join("; "))
            };
            let cells = fixed.iter().cloned().chain(self.columns.paths.iter().map(value));
            csv.write_record(cells.chain(self.has_review.then(review)))?;
        }
        Ok(())
    }

    fn fixed_cells(&self, record: &Record) -> Vec<String> {
        let error = record.error.as_ref().zip(record.cause());
        let error = error.map(|(error, cause)| format!("{}: {cause}", error.kind));
        let source = if record.sources.is_empty() {
            record.source.clone()
        } else {
            record.sources.join("; ")
        };
        let status = if error.is_some() { "error" } else { "ok" };
        let mut fixed = vec![as_text(&source), status.into(), as_text(&error.unwrap_or_default())];
        fixed.extend(
            self.per_page.then(|| record.page.map(|it| it.to_string()).unwrap_or_default()),
        );
        fixed.extend(
            self.columns.paths.is_empty().then(|| as_text(record.text.as_deref().unwrap_or(""))),
        );
        fixed
    }

    /// The indices in a pointer that choose a row, and its other steps.
    fn locate(&self, mut value: &Value, pointer: &str) -> (Vec<usize>, Vec<String>) {
        let (mut indices, mut path, mut opened_at) = (Vec::new(), Vec::new(), None);
        for step in pointer.split('/').skip(1).map(|it| it.replace("~1", "/").replace("~0", "~")) {
            let index = step.parse::<usize>().ok().filter(|_| value.is_array());
            value = index.map_or(&value[&step], |index| &value[index]);
            let has_rows = self.columns.rows.as_ref().is_some_and(|rows| rows.starts_with(&path));
            match index.filter(|_| has_rows && opened_at != Some(path.len())) {
                Some(index) => {
                    indices.push(index);
                    opened_at = Some(path.len());
                }
                None => path.push(step),
            }
        }
        (indices, path)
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

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => as_text(text),
        other => console::inert_json(&other.to_string()),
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
