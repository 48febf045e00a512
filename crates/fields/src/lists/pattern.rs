//! Learns the pattern of a table's rows, and tests lines against it.

use std::ops::Range;

use super::{
    align::{self, Column, covers},
    content::Sort,
    gutters,
    heads::Head,
    lines::{Extent, PageLine},
    receipt,
    table::{self, ListRow},
    wrapping::{BodyLine, Placed},
};
use crate::vocabulary::{Meaning, Vocabulary, group};

pub(super) struct Pattern {
    pub columns: Vec<Column>,
    /// How many values a full row has.
    pub usual: usize,
    /// The last column of numbers that most rows fill.
    principal: Option<usize>,
}

impl Pattern {
    /// Learns from a table's first lines which columns hold values, and how many a row has.
    pub fn of(heads: &[Head], sample: &[PageLine], vocabulary: &Vocabulary) -> Self {
        let said = Vec::from_iter(heads.iter().map(|head| Meaning::of(&head.text, vocabulary)));
        let column = |(head, said): (&Head, &Meaning)| Column {
            span: head.span,
            has_values: said.is_known() && said.has_any(group("column values")),
        };
        let columns = heads.iter().zip(&said).map(column).collect();
        let mut pattern = Self { columns, usual: 0, principal: None };
        gutters::widen(&mut pattern.columns, sample);

        let gapped = sample.iter().filter(|line| line.runs.len() > 1);
        let rows = Vec::from_iter(gapped.map(|line| pattern.place(line).row));
        let filled = |row: &ListRow| row.iter().flatten().count();
        let most = rows.iter().map(filled).max().unwrap_or(0);
        let full = || rows.iter().filter(|row| filled(row) * 3 > most * 2);
        for (at, column) in pattern.columns.iter_mut().enumerate() {
            let sorts = [table::usual_sort(full(), at), table::usual_sort(rows.iter(), at)];
            // An article's number may stand under `Item`, with its name on the next line.
            let is_worded = said[at].has("description")
                || (said[at].has("item") && !said[at].has("number") && at + 1 < said.len());
            if sorts[1].is_some() {
                column.has_values = !is_worded && sorts.into_iter().flatten().any(Sort::is_value);
            }
            let numbers = full().flat_map(|row| &row[at]).filter(|it| it.sort == Sort::Number);
            if column.has_values && numbers.count() * 2 > full().count() {
                pattern.principal = Some(at);
            }
        }
        let mut counts = Vec::from_iter(full().map(|row| pattern.values(row)));
        counts.sort_unstable();
        Self { usual: counts.get(counts.len() / 2).copied().unwrap_or(0), ..pattern }
    }

    /// Moves the columns under a repeated header.
    pub fn move_to(&mut self, heads: &[Head], sample: &[PageLine]) {
        self.columns.iter_mut().zip(heads).for_each(|(column, head)| column.span = head.span);
        gutters::widen(&mut self.columns, sample);
    }

    pub fn place<'a>(&self, line: &'a PageLine) -> Placed<'a> {
        let covered = |span: Extent| self.columns.iter().filter(|it| covers(span, it.span)).count();
        let is_prose = |run: &Range<usize>| run.len() > 3 && covered(line.span(run)) > 1;
        let is_amount = |run: &Range<usize>| {
            run.len() < 3 && line.tokens[run.clone()].iter().any(|token| token.is_figure())
        };
        let is_spanning = match &line.runs[..] {
            [only] => is_prose(only),
            [first, last] => (is_prose(first) || is_prose(last)) && !is_amount(last),
            _ => false,
        };
        let mut cells = align::cells(line, &self.columns);
        // On a receipt, a name has a line of its own and runs on under the other heads.
        let first =
            cells.iter().position(Option::is_some).filter(|at| !self.columns[*at].has_values);
        let ends_in_money = line.tokens.iter().rev().take(2).any(|it| receipt::is_money(it.text));
        if let Some(first) = first.filter(|_| line.runs.len() == 1 && !ends_in_money) {
            cells.fill(None);
            cells[first] = Some(line.all());
        }
        let row = cells.iter().map(|cell| cell.as_ref().map(|it| line.entry(it))).collect();
        Placed { line, cells, row, is_spanning }
    }

    /// How many columns of values have one.
    pub fn values(&self, row: &ListRow) -> usize {
        let entries = row.iter().zip(&self.columns).filter(|(_, column)| column.has_values);
        entries.filter(|(entry, _)| entry.as_ref().is_some_and(|it| it.sort.is_value())).count()
    }

    /// Whether a line is so like the rows that it is one wherever it stands.
    pub fn is_full(&self, placed: &Placed) -> bool {
        let line = placed.line;
        let is_in_place = |(cell, column): (&Option<Range<usize>>, &Column)| {
            cell.as_ref()
                .is_none_or(|cell| line.span(cell).shared(column.span) > -2.0 * line.height)
        };
        let filled = placed.row.iter().flatten().count();
        let is_filled = match self.usual {
            0 => filled * 4 > self.columns.len() * 3 && !line.is_furniture,
            1 => {
                self.values(&placed.row) > 0
                    && filled * 3 > self.columns.len() * 2
                    && !line.is_furniture
            }
            usual => {
                self.values(&placed.row) >= usual - usual / 4 && filled * 2 > self.columns.len()
            }
        };
        let has_words = self.columns.iter().all(|it| it.has_values)
            || placed
                .row
                .iter()
                .zip(&self.columns)
                .any(|(it, column)| it.is_some() && !column.has_values);
        is_filled
            && has_words
            && !placed.is_spanning
            && (self.usual > 2 || !is_labelled(line))
            && placed.cells.iter().zip(&self.columns).all(is_in_place)
    }

    /// Whether a line that follows a row is another, though it may lack some values.
    pub fn starts_row(&self, placed: &Placed) -> bool {
        let line = placed.line;
        let (row, values) = (&placed.row, self.values(&placed.row));
        let filled = row.iter().flatten().count();
        let is_wide = row[0].is_some() && filled * 3 >= row.len() * 2;
        let is_like = values * 2 > self.usual
            || (is_wide && (values > 0 || self.usual == 0 || filled == row.len()));
        !placed.is_spanning
            && !line.is_furniture
            && (self.has_amount(placed) || (filled > 1 && is_like && !is_labelled(line)))
    }

    /// Whether a line has a number where most rows have their last, or money in another column.
    pub fn has_amount(&self, placed: &Placed) -> bool {
        let number = |at: usize| placed.row[at].as_ref().filter(|it| it.sort == Sort::Number);
        let is_money = |at: usize| {
            self.columns[at].has_values && number(at).is_some_and(|it| it.text.contains(['.', ',']))
        };
        self.principal.and_then(number).is_some()
            || (!is_labelled(placed.line) && (1..self.columns.len()).any(is_money))
    }

    /// Whether a line has only numbers, which stand under those of a complete row.
    pub fn is_under_rows(&self, placed: &Placed, parts: &[BodyLine]) -> bool {
        let Some(BodyLine::Anchor(above)) = parts.last() else { return false };
        let is_under = |(own, above): (&Option<table::ListEntry>, &Option<table::ListEntry>)| {
            own.as_ref().is_none_or(|own| own.sort == Sort::Number && above.is_some())
        };
        self.principal.is_some_and(|at| placed.row[at].is_some())
            && self.values(&placed.row) < self.values(&above.row)
            && !table::words(&above.row).is_empty()
            && placed.row.iter().zip(&above.row).all(is_under)
    }

    /// A line among the sums as a row: its label under the widest words, and its last number.
    pub fn adjustment(&self, mut line: ListRow) -> ListRow {
        let mut row = vec![None; line.len()];
        let label = line.iter().flatten().find(|entry| entry.sort == Sort::Words).cloned();
        let width = |at: &usize| self.columns[*at].span.width();
        let worded = (0..row.len()).filter(|at| !self.columns[*at].has_values);
        if let Some(at) = worded.max_by(|a, b| width(a).total_cmp(&width(b))) {
            row[at] = label;
        }
        if let Some(at) = self.principal {
            row[at] = line.iter_mut().rev().find_map(|it| it.take_if(|it| it.sort == Sort::Number));
        }
        row
    }
}

/// Whether a line has a label with a figure, as `Serial: 1234` is.
pub(super) fn is_labelled(line: &PageLine) -> bool {
    line.tokens.array_windows().any(|[a, b]| a.text.ends_with(':') && b.is_figure())
}
