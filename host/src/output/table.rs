//! Records as the rows of a spreadsheet.

use std::{borrow::Cow, collections::HashMap};

use medialens_plugin_api::Output;
use serde_json::Value;

use super::rows::DataRow;
use crate::{
    error::{self, Result},
    job::Job,
    pointer,
    record::Record,
    schema::Columns,
};

/// The columns that are the host's. A property of the same name becomes `data.NAME`.
const FIXED: [&str; 3] = ["source", "status", "error"];

/// How records are laid out as a table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// The list that has a row for each element, such as `items` or `orders.items`.
    pub rows: Option<String>,
    /// What parts the columns of CSV, in place of a comma. With `;`, numbers have a decimal comma.
    pub delimiter: Option<u8>,
}

/// The columns of a job's table.
#[derive(Clone)]
pub struct Table {
    /// None for a job whose answer is text.
    pub columns: Columns,
    /// The column that tells the records of one input apart, if there is one.
    pub place: Option<Place>,
    /// Whether there is a column that says what a record does not cover.
    pub has_left_out: bool,
    /// Whether there is a column for the doubtful fields. Any record with evidence adds it.
    pub has_review: bool,
    /// Whether there is a last column, for the file that a record's file repeats.
    pub has_duplicates: bool,
}

#[derive(Clone, Copy)]
pub enum Place {
    Page,
    Part,
}

impl Place {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Page => "page",
            Self::Part => "part",
        }
    }

    pub fn of(self, record: &Record) -> Value {
        match self {
            Self::Page => record.page.into(),
            Self::Part => record.part.as_ref().map(ToString::to_string).into(),
        }
    }
}

pub struct Cell<'a> {
    pub value: Cow<'a, Value>,
    /// Where the value is in the record's data, unless it is the host's.
    pub pointer: Option<String>,
}

impl Table {
    pub fn new(job: &Job, options: &TableOptions) -> Result<Self> {
        let mut columns = Columns::default();
        match (&job.schema, options.rows.as_deref()) {
            (Some(schema), rows) => columns = schema.columns(rows)?,
            (None, Some(_)) => return Err(error::config("--rows needs --schema")),
            (None, None) => columns.paths.extend((job.output == Output::Json).then(Vec::new)),
        }
        let (place, has_review) = (job.per_page.then_some(Place::Page), job.wants_evidence());
        Ok(Self { columns, place, has_left_out: false, has_review, has_duplicates: false })
    }

    /// Adds the columns that only some records need.
    pub fn make_room_for(&mut self, record: &Record) {
        self.place = self.place.or(record.part.as_ref().map(|_| Place::Part));
        self.has_left_out |= !record.left_out.is_empty();
        self.has_review |= record.evidence.is_some();
    }

    pub fn header(&self) -> Vec<String> {
        let before = FIXED.into_iter().chain(self.place.map(Place::heading));
        let after = self.has_left_out.then_some("left_out").into_iter();
        let after = after.chain(self.has_review.then_some("review"));
        let after = after.chain(self.has_duplicates.then_some("duplicate_of"));
        let names = self.columns.names(&Vec::from_iter(before.clone().chain(after.clone())));
        let data = names.iter().map(String::as_str).chain(names.is_empty().then_some("text"));
        before.chain(data).chain(after).map(String::from).collect()
    }

    /// One row for each element of the list. A record without any still has its row.
    pub fn rows<'a>(
        &'a self,
        record: &'a Record,
        header: &[String],
    ) -> impl Iterator<Item = Vec<Cell<'a>>> + use<'a> {
        let (data, fixed) = (record.value(""), self.fixed(record));
        let doubts = self.doubts(record, data, &header[fixed.len()..]);
        DataRow::all(data, self.columns.rows.as_deref()).map(move |row| {
            let review = || {
                let indices = row.indices();
                let shown = (0..=indices.len()).filter_map(|count| doubts.get(&indices[..count]));
                let mut fields = Vec::from_iter(shown.flatten());
                fields.sort();
                Vec::from_iter(fields.iter().map(|(_, name)| name.as_str())).join("; ")
            };
            let mut cells = Vec::from_iter(fixed.iter().cloned().map(Cell::fixed));
            cells.extend(self.columns.paths.iter().map(|path| Cell::of(&row, path)));
            cells.extend(self.has_left_out.then(|| Cell::fixed(record.left_out.join("; "))));
            cells.extend(self.has_review.then(review).map(Cell::fixed));
            cells.extend(self.has_duplicates.then(|| Cell::fixed(record.duplicate_of.clone())));
            cells
        })
    }

    fn fixed(&self, record: &Record) -> Vec<Value> {
        let error = record.error.as_ref().zip(record.cause());
        let error = error.map(|(error, cause)| format!("{}: {cause}", error.kind));
        let status = if error.is_some() { "error" } else { "ok" };
        let mut fixed = vec![record.all_sources().into(), status.into(), error.into()];
        fixed.extend(self.place.map(|it| it.of(record)));
        fixed.extend(self.columns.paths.is_empty().then(|| record.text.clone().into()));
        fixed
    }

    /// The doubtful columns, by the elements that they lie in, and numbered to keep their order.
    fn doubts(
        &self,
        record: &Record,
        data: &Value,
        names: &[String],
    ) -> HashMap<Vec<usize>, Vec<(usize, String)>> {
        let names: HashMap<_, _> = self.columns.paths.iter().zip(names).collect();
        let mut doubts = HashMap::<_, Vec<_>>::new();
        for (order, (pointer, _)) in record.doubts().enumerate() {
            let (indices, path) = self.locate(data, pointer);
            let name = names.get(&path).map_or_else(|| path.join("."), |name| name.to_string());
            doubts.entry(indices).or_default().push((order, name));
        }
        doubts
    }

    /// The indices in a pointer that choose a row, and its other steps.
    fn locate(&self, mut value: &Value, pointer: &str) -> (Vec<usize>, Vec<String>) {
        let (mut indices, mut path, mut opened_at) = (Vec::new(), Vec::new(), None);
        for step in pointer::steps(pointer) {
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

impl<'a> Cell<'a> {
    pub fn of(row: &DataRow<'a>, path: &[String]) -> Self {
        Self { value: Cow::Borrowed(row.value(path)), pointer: Some(row.pointer(path)) }
    }

    pub fn fixed(value: impl Into<Value>) -> Self {
        Self { value: Cow::Owned(value.into()), pointer: None }
    }
}
