//! A document's tables, each whole and with the part that each row plays.
//!
//! The layout finds a page's tables from its geometry alone. Here they are read with the words and
//! the numbers of the document.
//!
//! ```text
//! Block::Table ─┬─ parts ─ headers ─ follow ─ sublines ─ sums ─ carry ─▶ LogicalTable
//! TextTable ────┘                      ▲                                     ▲
//! other lines ─────────────────────────┴───────────── receipt ───────────────┘
//! ```

mod align;
mod carry;
mod columns;
mod entry;
mod follow;
mod headers;
mod lines;
mod loose_header;
mod parts;
mod pattern;
mod receipt;
mod running_sum;
mod sublines;
mod summary;
mod sums;

pub use entry::{Entry, Place, Sort};
pub use lines::{TextLine, Token};
pub use receipt::multiplies;
pub(crate) use sublines::is_rest_of_row;

use crate::{
    Bounds, Document,
    printed::{Conventions, Decimal},
};

/// A table from its header to its sums, on however many pages.
#[derive(Clone, Debug, Default)]
pub struct LogicalTable {
    /// One for each column.
    pub heads: Vec<Head>,
    /// From the top. Its caption is a first [`RowKind::Section`].
    pub rows: Vec<Row>,
    /// Whether its heads are not printed, but follow from what its lines hold.
    pub is_inferred: bool,
}

/// What a column is called.
#[derive(Clone, Debug, Default)]
pub struct Head {
    /// It is empty if the column has none.
    pub name: String,
    /// What stands over this column and others, such as `Three months ended`.
    pub group: String,
    at: Option<Bounds>,
}

/// One row of a [`LogicalTable`].
#[derive(Clone, Debug)]
pub struct Row {
    /// The part that it plays.
    pub kind: RowKind,
    /// An entry or none for each column.
    pub cells: Vec<Option<Entry>>,
    /// Whether the layout has it in the table, and not just near that.
    pub is_inside: bool,
}

/// The part that a row plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    /// One of the things that the table lists.
    Item,
    /// It may be an item, and may be none.
    Unsure,
    /// A priced line under an item, which is a part of that.
    Detail,
    /// The name of the rows under it.
    Section,
    /// A total or a subtotal.
    Sum,
    /// An average, a minimum or a maximum.
    Statistic,
    /// What is carried over, or a balance before or after the items.
    Carried,
    /// A charge or a discount among the sums.
    Adjustment,
    /// What else follows the items, such as the tax or the change.
    Settlement,
    /// Any other text.
    Note,
}

impl Document {
    /// Its tables, in order.
    pub fn tables(&self, conventions: &Conventions) -> Vec<LogicalTable> {
        let pages = self.pages.iter().enumerate();
        let parts = pages.flat_map(|(index, page)| parts::of(page, index, conventions));
        let mut tables = follow::tables(parts, conventions);
        for table in &mut tables {
            columns::sort_by_heads(table, conventions);
            columns::mend_names(table, conventions);
            columns::part_units(table, conventions);
            sublines::join(table, conventions);
            columns::name_balance(table);
            sums::mark(table, conventions);
            carry::down(table);
        }
        tables.retain(|table| table.items().next().is_some() && !columns::is_form(table));
        tables
    }
}

impl LogicalTable {
    /// Its rows of one kind.
    pub fn rows_of(&self, kind: RowKind) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter().filter(move |row| row.kind == kind)
    }

    /// Its rows that are items.
    pub fn items(&self) -> impl Iterator<Item = &Row> + Clone {
        self.rows_of(RowKind::Item)
    }

    /// What its items have in a column, without the marks for nothing.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &Entry> + Clone {
        self.items().filter_map(move |row| row.get(column))
    }
}

impl Head {
    /// One that is not printed.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Its group and its name.
    pub fn text(&self) -> String {
        format!("{} {}", self.group, self.name).trim().into()
    }
}

impl Row {
    /// An item.
    pub fn new(cells: Vec<Option<Entry>>) -> Self {
        Self { kind: RowKind::Item, cells, is_inside: true }
    }

    /// What it has in a column, unless that is a mark for nothing.
    pub fn get(&self, column: usize) -> Option<&Entry> {
        self.cells.get(column)?.as_ref().filter(|entry| entry.sort != Sort::Blank)
    }

    /// The same, if it is a number.
    pub fn number(&self, column: usize) -> Option<Decimal> {
        self.get(column)?.number
    }

    /// From the left.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.cells.iter().flatten()
    }

    /// Its words, without its values.
    pub fn words(&self) -> String {
        let worded = self.entries().filter(|entry| entry.sort == Sort::Words);
        Vec::from_iter(worded.map(|entry| entry.text.as_str())).join(" ")
    }

    /// Where it starts.
    pub fn place(&self) -> Option<Place> {
        self.entries().map(|entry| entry.place).min_by_key(|place| (place.page_index, place.line))
    }

    fn page(&self) -> usize {
        self.entries().map(|entry| entry.place.page_index).max().unwrap_or(0)
    }

    fn at(&self) -> Option<Bounds> {
        Bounds::around(self.entries().filter_map(|entry| entry.at))
    }

    fn is_bold(&self) -> bool {
        self.entries().all(|entry| entry.is_bold)
    }

    /// The white space above it, in heights of its text, if that is known.
    fn gap_below(&self, above: &Self) -> Option<f32> {
        let height = self.entries().next()?.height;
        let gap = (self.at()?.top - above.at()?.bottom) / height;
        (self.page() == above.page()).then_some(gap)
    }
}
