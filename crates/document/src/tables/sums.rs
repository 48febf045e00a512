//! Tells the items of a table from the rows that sum them up. A row is a sum because it adds up, or
//! because it is called one and lacks what the items have.

use super::{LogicalTable, Row, RowKind, pattern::Pattern, running_sum::RunningSum, summary::Said};
use crate::printed::{Conventions, Decimal};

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
    let columns = Vec::from_iter(pattern.measures.iter().map(|_| RunningSum::default()));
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

struct Marker {
    pattern: Pattern,
    /// The column of a running balance.
    balance: Option<usize>,
    /// Its taxes are items.
    is_payslip: bool,
    /// One for each measure.
    columns: Vec<RunningSum>,
    /// Whether a sum has come since the last item or section.
    is_closed: bool,
    has_opening: bool,
}

/// What speaks for one row's being an item, or against it.
#[derive(Clone, Copy)]
struct Facts {
    /// Plain items come after it.
    is_among_items: bool,
    /// It has all that the items have.
    is_full: bool,
    /// It has a date, a code or a balance of its own. Only that shows by its shape that it is an item.
    is_own: bool,
    moves_balance: bool,
    /// How many items come before it.
    counted: usize,
    /// One of its numbers is exactly the sum of its own column.
    adds_up_in_place: bool,
}

impl Marker {
    /// What a row with values is. `is_among_items` if plain items come after it.
    fn kind_of(&self, row: &Row, said: &Said, is_among_items: bool) -> RowKind {
        let (pattern, called) = (&self.pattern, said.kind());
        let (values, has_key) = (pattern.values(row), pattern.has_key(row));
        let moves_balance = self
            .balance
            .is_some_and(|at| row.number(at).is_some() && self.numbers(row).count() > 1);
        let has_amount =
            self.numbers(row).any(|(at, _)| Some(pattern.measures[at]) != self.balance);
        let counted = self.columns.iter().map(|it| it.count).max().unwrap_or(0);
        let facts = Facts {
            is_among_items,
            is_full: row.is_inside && pattern.is_full(row) && (values >= pattern.usual || has_key),
            is_own: row.is_inside
                && ((has_key && has_amount) || (moves_balance && called != Some(RowKind::Sum))),
            moves_balance,
            counted,
            adds_up_in_place: counted > 1
                && self.numbers(row).any(|(at, it)| self.columns[at].makes(it, true)),
        };
        // `Balance` and `Paid` may be what a document calls its total.
        let is_first_sum = facts.adds_up_in_place
            && !(facts.is_own || self.is_closed || self.has_opening)
            && !said.has(&["carried", "forward", "tax"]);
        let is_statistic =
            || !facts.is_own && counted > 1 && (!is_among_items || self.is_mean(row));
        let is_included =
            || row.is_inside && values < pattern.usual && counted > 0 && !self.is_closed;
        match called {
            Some(RowKind::Carried | RowKind::Settlement) if is_first_sum => RowKind::Sum,
            Some(RowKind::Carried) => self.called_balance(row, said, facts),
            Some(RowKind::Sum) => self.called_sum(row, said, facts),
            Some(RowKind::Statistic) if is_statistic() => RowKind::Statistic,
            _ if said.is_inclusion() && is_included() => RowKind::Detail,
            _ if facts.is_own => RowKind::Item,
            Some(kind @ (RowKind::Settlement | RowKind::Adjustment))
                if self.is_after_items(row, said, kind, is_among_items) =>
            {
                kind
            }
            _ => self.by_shape(row, facts),
        }
    }

    /// What a row is whose words may mean a balance, as those of the payee `New Balance` do.
    fn called_balance(&self, row: &Row, said: &Said, facts: Facts) -> RowKind {
        let Facts { is_among_items, is_own, moves_balance, .. } = facts;
        if is_own && (moves_balance || said.has(&["closing"]) || said.unknown() > 0) {
            let ends_statement = self.has_opening && !is_among_items && said.is_known();
            let is_closing = !moves_balance && (facts.adds_up_in_place || ends_statement);
            return if is_closing { RowKind::Carried } else { RowKind::Item };
        }
        let is_between_items = facts.is_full && is_among_items && facts.counted > 0;
        let may_be_one =
            self.is_closed || self.balance.is_some() || said.has(&["carried", "forward"]);
        match () {
            _ if is_between_items && said.unknown() > 0 => RowKind::Item,
            _ if is_between_items && !may_be_one && !self.adds_up(row) => RowKind::Unsure,
            _ => RowKind::Carried,
        }
    }

    /// What a row is whose words may mean a sum, as those of the payee `Total Fitness` do.
    fn called_sum(&self, row: &Row, said: &Said, facts: Facts) -> RowKind {
        let Facts { is_full, counted, .. } = facts;
        let (has_other_words, is_early) =
            (said.unknown() > 0, facts.is_among_items || counted == 0);
        let is_like_items = is_full && self.pattern.usual > 1 && has_other_words;
        let is_named = self.pattern.main.is_some_and(|at| row.get(at).is_some());
        match () {
            _ if facts.is_own && !(facts.adds_up_in_place && said.is_known()) => RowKind::Item,
            _ if !row.is_inside => RowKind::Sum,
            // One item may cost what the one before it does.
            _ if self.adds_up(row) && (counted > 1 || !is_full || said.is_known()) => RowKind::Sum,
            _ if is_like_items && (is_early || self.multiplies(row)) => RowKind::Item,
            _ if !self.is_closed && (is_full || has_other_words) && is_early && is_named => {
                RowKind::Unsure
            }
            _ => RowKind::Sum,
        }
    }

    /// What a row is whose words do not tell.
    fn by_shape(&self, row: &Row, Facts { is_among_items, is_full, .. }: Facts) -> RowKind {
        let pattern = &self.pattern;
        let lacks_values = pattern.values(row) < pattern.usual;
        if !row.is_inside {
            return match pattern.usual > 1 && !lacks_values && !self.is_closed {
                true if self.multiplies(row) => RowKind::Item,
                true => RowKind::Unsure,
                false => RowKind::Note,
            };
        }
        let is_fragment = lacks_values
            && pattern.main.is_some_and(|at| row.get(at).is_none())
            && !pattern.has_key(row)
            && (row.at().is_some() || pattern.misfits(row) > 0);
        let is_plain = pattern.usual < 2 || !is_full;
        match () {
            _ if self.is_unnamed_sum(row, !is_among_items) => RowKind::Sum,
            _ if self.is_closed && !is_among_items && !is_full && lacks_values => RowKind::Note,
            _ if self.is_closed && is_plain && !pattern.measures.is_empty() => RowKind::Unsure,
            _ if is_fragment && (row.words().is_empty() || self.is_closed) => RowKind::Note,
            _ if is_fragment => RowKind::Unsure,
            _ => RowKind::Item,
        }
    }

    /// Whether any of its numbers is the sum of any column.
    fn adds_up(&self, row: &Row) -> bool {
        let mut numbers = row.entries().filter_map(|it| it.number);
        numbers.any(|it| self.columns.iter().any(|own| own.makes(it, false)))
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
                numbers.into_iter().for_each(|(at, it)| self.columns[at].add(it));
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
