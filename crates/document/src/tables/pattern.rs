//! What the items of a table are like, and whether another row is like them.

use super::{Entry, LogicalTable, Row, RowKind, Sort, align};
use crate::{Bounds, statistics::median};

/// The most rows that it is learnt from.
pub(super) const SAMPLE: usize = 60;

pub(super) struct Pattern {
    /// What most items have in each column.
    pub sorts: Vec<Option<Sort>>,
    /// Where each column lies, if that is known.
    pub columns: Vec<Option<Bounds>>,
    /// How many values an item has.
    pub usual: usize,
    /// The column with the most words.
    pub main: Option<usize>,
    /// The columns of numbers, but for one that stands first and only counts the rows.
    pub measures: Vec<usize>,
}

impl Pattern {
    pub fn of(table: &LogicalTable) -> Self {
        let rows = table.items().filter(|row| row.is_inside && row.entries().count() > 1);
        let mut rows = Vec::from_iter(rows.take(SAMPLE));
        let most = rows.iter().map(|row| row.entries().count()).max().unwrap_or(0);
        let all = rows.clone();
        rows.retain(|row| row.entries().count() * 5 >= most * 3);
        let usual = |rows: &[&Row], at| Sort::usual(rows.iter().filter_map(|row| row.get(at)));
        let sorts = Vec::from_iter(
            (0..table.heads.len()).map(|at| usual(&rows, at).or_else(|| usual(&all, at))),
        );
        let length = |at: &usize| {
            all.iter().filter_map(|row| row.get(*at)).map(|it| it.text.len()).sum::<usize>()
        };
        let main = (0..sorts.len()).filter(|at| sorts[*at] == Some(Sort::Words)).max_by_key(length);
        let is_measure = |at: &usize| {
            sorts[*at] == Some(Sort::Number)
                && (*at > 0 || !sorts[1..].contains(&Some(Sort::Number)))
        };
        let measures = (0..sorts.len()).filter(is_measure).collect();
        let mut pattern = Self { sorts, columns: Vec::new(), usual: 0, main, measures };
        pattern.usual =
            median(rows.iter().map(|row| pattern.values(row) as f32)).unwrap_or(0.0) as usize;
        pattern.move_to(&Vec::from_iter(table.heads.iter().map(|head| head.at)), &rows);
        pattern
    }

    /// Takes the places of the columns from a header and the rows under it.
    pub fn move_to(&mut self, heads: &[Option<Bounds>], rows: &[&Row]) {
        let column = |(at, head): (usize, &Option<Bounds>)| {
            let is_usual = |entry: &&Entry| Some(entry.sort) == self.sorts[at];
            let cells = rows.iter().filter(|row| row.page() == rows[0].page());
            let cells = cells.filter_map(|row| row.get(at).filter(is_usual)?.at);
            Bounds::around(cells).or(*head)
        };
        self.columns = heads.iter().enumerate().map(column).collect();
    }

    /// Whether an entry ends before the next column starts.
    pub fn is_within(&self, column: usize, entry: &Entry) -> bool {
        let next = self.columns.get(column + 1).copied().flatten();
        next.zip(entry.at).is_none_or(|(next, own)| own.right < next.left)
    }

    /// How many columns of values have one in this row.
    pub fn values(&self, row: &Row) -> usize {
        let is_valued = |at: &usize| {
            self.sorts[*at].is_some_and(Sort::is_value) && row.get(*at).is_some_and(Entry::is_value)
        };
        (0..self.sorts.len()).filter(is_valued).count()
    }

    pub fn has_measure(&self, row: &Row) -> bool {
        self.measures.iter().any(|at| row.number(*at).is_some())
    }

    /// Whether a row has a date, a code or a number of its own where the items have theirs.
    pub fn has_key(&self, row: &Row) -> bool {
        let is_key =
            |at: &usize| self.sorts[*at].is_some_and(Sort::is_value) && !self.measures.contains(at);
        (0..self.sorts.len()).filter(is_key).any(|at| row.get(at).is_some_and(Entry::is_value))
    }

    /// Whether a row is so like the items that it is one wherever it stands.
    pub fn is_full(&self, row: &Row) -> bool {
        // Its name may wrap around the line of its values.
        let is_unmistakable = self.usual > 2 && self.values(row) >= self.usual;
        let has_words = is_unmistakable || self.main.is_none_or(|main| row.get(main).is_some());
        let is_filled = match self.usual {
            0 => row.entries().count() * 4 > self.sorts.len() * 3,
            usual => {
                self.values(row) >= usual - usual / 3
                    && (self.measures.is_empty() || self.has_measure(row))
            }
        };
        is_filled && has_words && self.misfits(row) == 0
    }

    /// How many of a row's entries are words under numbers, or another value under dates.
    pub fn misfits(&self, row: &Row) -> usize {
        let misfits =
            |(at, sort): &(usize, &Option<Sort>)| match (sort, row.get(*at).map(|it| it.sort)) {
                (Some(Sort::Number), Some(own)) => {
                    own == Sort::Date
                        || (own == Sort::Words
                            && self.measures.contains(at)
                            && row.get(*at).is_some_and(|it| it.text.len() > 4))
                }
                (Some(Sort::Date), Some(own)) => own != Sort::Date,
                (Some(Sort::Words), Some(own)) => {
                    own.is_value() && own != Sort::Code && self.main == Some(*at) && self.usual < 3
                }
                _ => false,
            };
        self.sorts.iter().enumerate().filter(misfits).count()
    }

    /// A row of other columns in these, and whether each of its entries stands in one.
    pub fn place(&self, row: &Row) -> (Row, bool) {
        let columns = Vec::from_iter(self.columns.iter().copied().zip(self.sorts.iter().copied()));
        let (cells, is_flush) = align::place(row, &columns).unwrap_or_else(|| {
            if row.cells.len() == columns.len() {
                return (row.cells.clone(), true);
            }
            // With no geometry, another row can only be a label and its amount.
            let mut cells = vec![None; columns.len()];
            cells[self.main.unwrap_or(0)] = row.entries().find(|it| it.number.is_none()).cloned();
            if let Some(amount) = self.measures.last() {
                cells[*amount] = row.entries().rfind(|it| it.number.is_some()).cloned();
            }
            (cells, false)
        });
        (Row { cells, kind: RowKind::Item, is_inside: false }, is_flush)
    }
}
