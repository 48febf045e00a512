//! Rows and columns, however they were found.

use medialens_document::{Bounds, printed::Decimal};

use super::content::Sort;
use crate::{MOST, Place, view::Conventions};

/// The text of one cell.
#[derive(Clone, Debug)]
pub(super) struct ListEntry {
    pub text: String,
    pub place: Place,
    /// The lowest confidence of its words.
    pub confidence: f32,
    /// The sort of its first line.
    pub sort: Sort,
}

/// An entry or none for each column.
pub(super) type ListRow = Vec<Option<ListEntry>>;

#[derive(Default)]
pub(super) struct ListTable {
    /// Empty for a column that has none.
    pub heads: Vec<String>,
    /// The line above it.
    pub caption: String,
    pub rows: Vec<ListRow>,
    /// The charges and discounts among its sums.
    pub adjustments: Vec<ListRow>,
    /// The numbers on the lines that sum it up.
    pub sums: Vec<Decimal>,
    /// Lines among its rows that have values, and that were not taken.
    pub passed_over: Vec<Place>,
    /// Whether its heads are not printed, but follow from what its lines hold.
    pub is_inferred: bool,
}

impl ListEntry {
    pub fn new(text: String, place: Place, confidence: f32, conventions: &Conventions) -> Self {
        Self { sort: Sort::of(&text, conventions), text, place, confidence }
    }

    pub fn number(&self, conventions: &Conventions) -> Option<Decimal> {
        let numbers = (self.sort == Sort::Number).then(|| conventions.numbers(&self.text))?;
        Some(numbers.first()?.value().clamp(-MOST, MOST))
    }

    /// Goes on with another line.
    pub fn push(&mut self, next: Self) {
        let is_hyphenated = self.text.ends_with('-') && !self.text.ends_with(" -");
        self.text.extend((!is_hyphenated).then_some(' '));
        self.text.push_str(&next.text);
        self.confidence = self.confidence.min(next.confidence);
        if self.place.page_index == next.place.page_index {
            let boxes = self.place.bounds.into_iter().chain(next.place.bounds);
            self.place.bounds = Bounds::around(boxes);
        }
    }
}

/// The words of a row, without its values.
pub(super) fn words(row: &ListRow) -> String {
    let worded = row.iter().flatten().filter(|entry| entry.sort == Sort::Words);
    worded.map(|entry| entry.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// The sort of most of a column's entries, if it has any.
pub(super) fn usual_sort<'a>(
    rows: impl Iterator<Item = &'a ListRow>,
    column: usize,
) -> Option<Sort> {
    let sorts: Vec<Sort> = rows.filter_map(|row| Some(row[column].as_ref()?.sort)).collect();
    let count = |sort: &Sort| sorts.iter().filter(|own| *own == sort).count();
    let values = sorts.iter().filter(|sort| sort.is_value()).count();
    match values >= count(&Sort::Words).max(1) {
        true => [Sort::Code, Sort::Date, Sort::Number].into_iter().max_by_key(count),
        false => (count(&Sort::Words) > 0).then_some(Sort::Words),
    }
}

impl ListTable {
    pub fn column(&self, column: usize) -> impl Iterator<Item = &ListEntry> {
        self.rows.iter().filter_map(move |row| row[column].as_ref())
    }

    /// Takes note of the numbers on a line that sums rows up.
    pub fn note_sums(&mut self, text: &str, conventions: &Conventions) {
        let numbers = conventions.numbers(text);
        let all = numbers.iter().flat_map(|number| number.parts.iter().chain([number]));
        self.sums.extend(all.map(|number| number.value().clamp(-MOST, MOST)));
    }

    /// Takes out the rows that only sum up those above, whatever they call that.
    pub fn take_out_sums(&mut self, conventions: &Conventions) {
        let is_numeric = |at: &usize| usual_sort(self.rows.iter(), *at) == Some(Sort::Number);
        let Some(column) = (0..self.heads.len()).rfind(is_numeric) else { return };
        let (mut summed, mut sum, mut all, mut above) = (0, Decimal::ZERO, Decimal::ZERO, 0);
        self.rows.retain(|row| {
            let amount =
                row[column].as_ref().and_then(|it| it.number(conventions)).unwrap_or_default();
            let values = row.iter().flatten().filter(|entry| entry.sort.is_value()).count();
            let makes = |sum: Decimal| !amount.is_zero() && amount == sum;
            let is_sum = values == 1 && above > 1 && (makes(all) || makes(sum)) && summed > 1;
            if is_sum {
                self.sums.push(amount);
                sum = Decimal::ZERO;
            } else {
                (summed, sum, all, above) = (summed + 1, sum + amount, all + amount, values);
            }
            !is_sum
        });
    }

    /// Goes on with a table that has the same columns.
    pub fn append(&mut self, mut other: Self) {
        self.rows.append(&mut other.rows);
        self.adjustments.append(&mut other.adjustments);
        self.sums.append(&mut other.sums);
        self.passed_over.append(&mut other.passed_over);
    }
}
