//! Tells the items of a table from the rows that sum them up. A row is a sum because it adds up, or
//! because it is called one and lacks what the items have.

use std::collections::BTreeSet;

use super::{LogicalTable, Row, RowKind, pattern::Pattern, summary::Said};
use crate::printed::{Conventions, Decimal};

/// What the rounding of its rows may take from a sum or add to it, in its last digit.
const ROUNDING: i64 = 3;

/// An item has at most so many priced lines under it.
const MAX_DETAILS: usize = 12;

pub(super) fn mark(table: &mut LogicalTable, conventions: &Conventions) {
    let (pattern, vocabulary) = (Pattern::of(table), conventions.vocabulary());
    let is_balance = |at: &usize| Said::of(&table.heads[*at].name, vocabulary).has(&["balance"]);
    let balance = pattern.measures.iter().copied().find(is_balance);
    mark_details(&mut table.rows, &pattern);

    let said = Vec::from_iter(table.rows.iter().map(|row| Said::of(&row.words(), vocabulary)));
    let is_plain_item = |at: &usize| {
        let row = &table.rows[*at];
        row.kind == RowKind::Item
            && row.is_inside
            && (said[*at].kind().is_none() || pattern.has_key(row))
            && pattern.is_full(row)
    };
    // For each row, whether a plain item follows it in its section.
    let mut are_among_items = vec![false; said.len()];
    for at in (1..said.len()).rev() {
        let is_title = table.rows[at].kind == RowKind::Section;
        are_among_items[at - 1] = is_plain_item(&at) || (are_among_items[at] && !is_title);
    }
    let is_payslip = said.iter().any(|it| it.has(&["deduction", "salary"]));
    let columns = Vec::from_iter(pattern.measures.iter().map(|_| Column::default()));
    let mut marker =
        Marker { pattern, balance, is_payslip, columns, is_closed: false, has_opening: false };
    let mut tentative = Vec::new();
    for (at, said) in said.iter().enumerate() {
        let row = &table.rows[at];
        let kind = match row.kind {
            RowKind::Item => marker.kind_of(row, said, are_among_items[at]),
            other => other,
        };
        // A later sum may bear out the rows that were in doubt, which it then includes.
        if kind == RowKind::Sum && marker.sums_section(row) {
            tentative.drain(..).for_each(|at: usize| table.rows[at].kind = RowKind::Item);
        }
        match kind {
            RowKind::Unsure => tentative.push(at),
            RowKind::Sum => tentative.clear(),
            _ => {}
        }
        marker.count(&table.rows[at], kind, are_among_items[at]);
        table.rows[at].kind = kind;
    }
}

/// The running sums of one column.
#[derive(Default)]
struct Column {
    all: Decimal,
    /// Of the rows since the last sum or section, and how many those are.
    section: (Decimal, usize),
    count: usize,
    /// What `all` was before each row, the last left out.
    earlier: BTreeSet<Decimal>,
    last: Option<Decimal>,
    /// The balance that the rows start from.
    opening: Decimal,
}

impl Column {
    /// Whether a number is the sum of its last rows: of two or more, or of a whole section.
    fn makes(&self, number: Decimal, is_exact: bool) -> bool {
        let slack = Decimal::new(
            if is_exact || number.scale() == 0 { 0 } else { ROUNDING },
            number.scale(),
        );
        let is_near = |sum: Decimal| (sum.abs() - number.abs()).abs() <= slack;
        let is_tail = || {
            self.earlier
                .range(self.all - number - slack..=self.all - number + slack)
                .next()
                .is_some()
        };
        !number.is_zero()
            && (is_near(self.all)
                || is_near(self.section.0)
                || is_near(self.opening + self.all)
                || (!is_exact && is_tail()))
    }

    fn has_mean(&self, number: Decimal) -> bool {
        self.count > 1
            && (self.all / Decimal::from(self.count) - number).abs()
                <= Decimal::new(5, (number.scale() + 1).min(20))
    }
}

struct Marker {
    pattern: Pattern,
    /// The column of a running balance.
    balance: Option<usize>,
    /// Its taxes are items.
    is_payslip: bool,
    /// One for each measure.
    columns: Vec<Column>,
    /// Whether a sum has come since the last item or section.
    is_closed: bool,
    has_opening: bool,
}

impl Marker {
    /// What a row with values is. `is_among_items` if plain items come after it.
    fn kind_of(&self, row: &Row, said: &Said, is_among_items: bool) -> RowKind {
        let (pattern, called) = (&self.pattern, said.kind());
        let (values, has_key) = (pattern.values(row), pattern.has_key(row));
        let moves_balance = self
            .balance
            .is_some_and(|at| row.number(at).is_some() && self.numbers(row).count() > 1);
        let is_full = row.is_inside && pattern.is_full(row) && (values >= pattern.usual || has_key);
        // Only a row with a date or a code of its own shows by its shape that it is an item.
        let is_own = row.is_inside
            && ((has_key
                && self.numbers(row).any(|(at, _)| Some(pattern.measures[at]) != self.balance))
                || (moves_balance && called != Some(RowKind::Sum)));
        let counted = self.columns.iter().map(|it| it.count).max().unwrap_or(0);
        let adds_up = || {
            row.entries()
                .filter_map(|it| it.number)
                .any(|it| self.columns.iter().any(|own| own.makes(it, false)))
        };
        let adds_up_in_place =
            || counted > 1 && self.numbers(row).any(|(at, it)| self.columns[at].makes(it, true));
        match called {
            Some(RowKind::Carried | RowKind::Settlement)
                if !is_own
                    && !self.is_closed
                    && !self.has_opening
                    && !said.has(&["carried", "forward", "tax"])
                    && adds_up_in_place() =>
            {
                RowKind::Sum
            }
            Some(RowKind::Carried)
                if is_own && (moves_balance || said.has(&["closing"]) || said.unknown() > 0) =>
            {
                let is_closing = !moves_balance
                    && (adds_up_in_place()
                        || (self.has_opening && !is_among_items && said.is_known()));
                if is_closing { RowKind::Carried } else { RowKind::Item }
            }
            Some(RowKind::Carried)
                if is_full && said.unknown() > 0 && is_among_items && counted > 0 =>
            {
                RowKind::Item
            }
            Some(RowKind::Carried)
                if is_full
                    && is_among_items
                    && counted > 0
                    && !self.is_closed
                    && self.balance.is_none()
                    && !said.has(&["carried", "forward"])
                    && !adds_up() =>
            {
                RowKind::Unsure
            }
            Some(RowKind::Carried) => RowKind::Carried,
            Some(RowKind::Sum) if is_own && !(adds_up_in_place() && said.is_known()) => {
                RowKind::Item
            }
            Some(RowKind::Sum)
                if !row.is_inside
                    || (adds_up() && (counted > 1 || !is_full || said.is_known())) =>
            {
                RowKind::Sum
            }
            Some(RowKind::Sum)
                if is_full
                    && pattern.usual > 1
                    && said.unknown() > 0
                    && (is_among_items || counted == 0 || self.multiplies(row)) =>
            {
                RowKind::Item
            }
            Some(RowKind::Sum)
                if !self.is_closed
                    && (is_full || said.unknown() > 0)
                    && (is_among_items || counted == 0)
                    && pattern.main.is_some_and(|at| row.get(at).is_some()) =>
            {
                RowKind::Unsure
            }
            Some(RowKind::Sum) => RowKind::Sum,
            Some(RowKind::Statistic)
                if !is_own && counted > 1 && (!is_among_items || self.is_mean(row)) =>
            {
                RowKind::Statistic
            }
            _ if said.is_inclusion()
                && row.is_inside
                && values < pattern.usual
                && counted > 0
                && !self.is_closed =>
            {
                RowKind::Detail
            }
            _ if is_own => RowKind::Item,
            Some(kind @ (RowKind::Settlement | RowKind::Adjustment))
                if self.is_after_items(row, said, kind, is_among_items) =>
            {
                kind
            }
            _ if !row.is_inside
                && pattern.usual > 1
                && values >= pattern.usual
                && !self.is_closed =>
            {
                if self.multiplies(row) {
                    RowKind::Item
                } else {
                    RowKind::Unsure
                }
            }
            _ if !row.is_inside => RowKind::Note,
            _ if self.is_unnamed_sum(row, !is_among_items) => RowKind::Sum,
            _ if self.is_closed && !is_among_items && !is_full && values < pattern.usual => {
                RowKind::Note
            }
            _ if self.is_closed
                && (pattern.usual < 2 || !is_full)
                && !pattern.measures.is_empty() =>
            {
                RowKind::Unsure
            }
            _ if pattern.main.is_some_and(|at| row.get(at).is_none())
                && values < pattern.usual
                && !has_key
                && (row.at().is_some() || pattern.misfits(row) > 0) =>
            {
                if row.words().is_empty() || self.is_closed {
                    RowKind::Note
                } else {
                    RowKind::Unsure
                }
            }
            _ => RowKind::Item,
        }
    }

    /// Whether a row that is called a tax, a payment or a charge is one of the sums.
    fn is_after_items(&self, row: &Row, said: &Said, kind: RowKind, is_among_items: bool) -> bool {
        let pattern = &self.pattern;
        let is_whole =
            pattern.usual > 1 && pattern.is_full(row) && pattern.values(row) >= pattern.usual;
        let is_named = pattern.main.is_some_and(|at| row.get(at).is_some());
        let is_statement = pattern.sorts.contains(&Some(super::Sort::Date))
            && !said.has(&["tax", "balance", "due", "net"]);
        match () {
            _ if !row.is_inside => true,
            _ if is_whole && !(self.is_closed && said.has(&["tax"]) && !is_among_items) => false,
            _ if self.is_closed || !is_named => {
                !(is_among_items && is_named && (self.is_payslip || is_statement))
            }
            _ if kind == RowKind::Adjustment
                || is_statement
                || (self.is_payslip && !said.has(&["net", "gross"])) =>
            {
                false
            }
            _ => !is_among_items || (said.has(&["tax"]) && pattern.usual > 1),
        }
    }

    /// Whether a row without a known word for it is the sum of those above. Two rows may make a
    /// third by chance.
    fn is_unnamed_sum(&self, row: &Row, is_last: bool) -> bool {
        let is_sum = |(at, it): &(usize, Decimal)| {
            self.columns[*at].count > 1 && self.columns[*at].makes(*it, true)
        };
        let summed = self.numbers(row).filter(is_sum).count();
        let is_long =
            self.columns.iter().any(|it| it.count > 2) && self.numbers(row).count() == summed;
        let is_unlike = self.pattern.values(row) < self.pattern.usual
            || row.words().is_empty() && self.pattern.main.is_some()
            || row.is_bold();
        summed > 0
            && ((is_unlike
                && (is_last || summed == self.numbers(row).count() && !self.multiplies(row)))
                || (is_last && (is_long || summed > 1) && !self.multiplies(row)))
    }

    fn is_mean(&self, row: &Row) -> bool {
        self.numbers(row).any(|(at, number)| self.columns[at].has_mean(number))
    }

    /// Whether it has a quantity and a price that make its amount.
    fn multiplies(&self, row: &Row) -> bool {
        let numbers = Vec::from_iter(row.entries().rev().filter_map(|it| it.number).take(6));
        let [amount, others @ ..] = &numbers[..] else { return false };
        (0..others.len())
            .any(|at| others[..at].iter().any(|it| super::multiplies(*it, others[at], *amount)))
    }

    fn sums_section(&self, row: &Row) -> bool {
        self.numbers(row).any(|(at, number)| {
            let own = &self.columns[at];
            own.section.0 == number
                || (own.all == number
                    && (own.section.1 > 1 || own.section.1 == own.count || !self.is_closed))
        })
    }

    /// A row's numbers, each with the index of its measure.
    fn numbers(&self, row: &Row) -> impl Iterator<Item = (usize, Decimal)> {
        self.pattern.measures.iter().enumerate().filter_map(|(at, it)| Some((at, row.number(*it)?)))
    }

    fn count(&mut self, row: &Row, kind: RowKind, is_among_items: bool) {
        let numbers = Vec::from_iter(self.numbers(row));
        match kind {
            RowKind::Item | RowKind::Unsure => {
                self.is_closed &= kind == RowKind::Unsure;
                for (at, number) in numbers {
                    let own = &mut self.columns[at];
                    own.earlier.extend(own.last.replace(own.all));
                    (own.all, own.count) = (own.all + number, own.count + 1);
                    own.section = (own.section.0 + number, own.section.1 + 1);
                }
            }
            RowKind::Sum | RowKind::Section => {
                self.is_closed = kind == RowKind::Sum && self.columns.iter().any(|it| it.count > 0);
                self.columns.iter_mut().for_each(|it| it.section = Default::default());
            }
            RowKind::Settlement => self.is_closed |= !is_among_items,
            RowKind::Carried
                if !self.has_opening && self.columns.iter().all(|it| it.count == 0) =>
            {
                self.has_opening = true;
                numbers.into_iter().for_each(|(at, it)| self.columns[at].opening = it);
            }
            _ => {}
        }
    }
}

/// Where the lines under a row are set in from it and add up to it, one of the two is no item: the
/// row if it has fewer values than they, and else those.
fn mark_details(rows: &mut [Row], pattern: &Pattern) {
    let Some((main, &amount)) = pattern.main.zip(pattern.measures.last()) else { return };
    for at in 0..rows.len() {
        let Some((row, below)) = rows[at..].split_first_mut() else { continue };
        let (Some(name), Some(all), RowKind::Item) = (row.get(main), row.number(amount), row.kind)
        else {
            continue;
        };
        let is_set_in = |other: &&Row| {
            other.get(main).is_some_and(|own| {
                let is_indented =
                    own.at.zip(name.at).is_some_and(|(a, b)| a.left > b.left + name.height / 2.0);
                other.kind == RowKind::Item
                    && other.is_inside
                    && (is_indented || (name.is_bold && !own.is_bold))
            })
        };
        let count = below.iter().take(MAX_DETAILS + 1).take_while(is_set_in).count();
        let details = &mut below[..count];
        // Two rows may well have the same amount.
        if count < 2 - usize::from(name.is_bold)
            || all.is_zero()
            || details.iter().filter_map(|it| it.number(amount)).sum::<Decimal>() != all
        {
            continue;
        }
        match pattern.values(row) < pattern.values(&details[0]) {
            true => row.kind = RowKind::Section,
            false => details.iter_mut().for_each(|detail| detail.kind = RowKind::Detail),
        }
    }
}
