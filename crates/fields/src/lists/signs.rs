//! Which amounts of a statement are debits, where no minus sign says so: by their column, by a
//! mark, by the running balance, or by the name of their section.

use std::collections::HashMap;

use medialens_document::{
    printed::{Decimal, Side},
    tables::{Row, RowKind, Sort},
};

use super::{
    columns::Match,
    sources::{Section, Source},
};
use crate::{
    view::{TextCell, View},
    vocabulary::Meaning,
};

/// The most rows between two balances whose signs are worked out.
const MAX_GROUP: usize = 8;
/// An opening balance is among so many first cells of the document.
const TOP: usize = 200;

/// The sides of one table's rows.
pub(super) struct Sides<'a> {
    view: &'a View<'a>,
    amounts: Match,
    /// The column that has `DR` and `CR`, which may be that of the amounts.
    marks: Option<(usize, bool)>,
    by_balance: HashMap<*const Row, Side>,
    /// Whether the names of sections tell, and whether `Payments` then pay off a card.
    by_section: Option<bool>,
}

/// What is known of an amount's sign.
pub(super) enum Sign {
    AsPrinted,
    Of(Side),
    /// Others of its list have been given one.
    Unknown,
}

/// The side that some words name, unless they name both.
pub(super) fn named_side(said: &Meaning) -> Option<Side> {
    match (said.has_any(&["credit", "deposit"]), said.has("debit")) {
        (true, false) => Some(Side::Credit),
        (false, true) => Some(Side::Debit),
        _ => None,
    }
}

pub(super) fn section_side(section: &Section, is_card: bool) -> Option<Side> {
    let side = |said: &Meaning| match named_side(said) {
        _ if said.has_any(&["balance", "summary"]) => None,
        Some(side) => Some(side),
        None if said.has_any(&["credit", "debit"]) => None,
        None if said.has("refund") || (said.has("payment") && is_card) => Some(Side::Credit),
        None => said.has_any(&["fee", "sales", "payment"]).then_some(Side::Debit),
    };
    side(&section.name).or_else(|| side(&section.caption))
}

impl<'a> Sides<'a> {
    /// `all` are the tables of its list, each with its column of amounts.
    pub fn of(source: &Source, amounts: Match, all: &[(&Source, Match)], view: &'a View) -> Self {
        let mut sides =
            Self { view, amounts, marks: None, by_balance: HashMap::new(), by_section: None };
        let table = source.table;
        let mark = |row: &Row, column| sides.mark(row, column);
        let is_marked = |column: &usize| {
            let mut filled = table.items().filter(|row| row.get(*column).is_some()).peekable();
            filled.peek().is_some()
                && (*column == amounts.column || filled.all(|row| mark(row, *column).is_some()))
        };
        let has = |column: usize, side| table.items().any(|row| mark(row, column) == Some(side));
        let mut marked = (0..table.heads.len()).filter(is_marked);
        let marks = marked
            .find(|at| has(*at, Side::Debit) || (has(*at, Side::Credit) && *at != amounts.column));
        sides.marks = marks.map(|at| (at, has(at, Side::Debit) || view.conventions.is_account()));

        let is_unsigned = |rows: &[Row], at: Match| {
            rows.iter()
                .filter(|it| it.kind == RowKind::Item)
                .all(|it| it.number(at.column).is_none_or(|it| it >= Decimal::ZERO))
        };
        if amounts.debits.is_none() && is_unsigned(&table.rows, amounts) {
            let is_balance = |at: &usize| {
                *at != amounts.column && view.meaning(&table.heads[*at].name).has("balance")
            };
            sides.by_balance = (0..table.heads.len())
                .find(is_balance)
                .map(|at| sides.by_balances(&table.rows, at))
                .unwrap_or_default();
        }
        let sections =
            || all.iter().flat_map(|(source, at)| source.sections.iter().map(|it| (it, *at)));
        let is_card = sections().any(|(it, _)| it.name.has("sales"))
            && !sections().any(|(it, _)| it.name.has("deposit"));
        let has_side = |side| sections().any(|(it, _)| section_side(it, is_card) == Some(side));
        // Where credits have the minus sign, the debits are meant to have none.
        let is_usual = sections().all(|(it, at)| {
            section_side(it, is_card) == Some(Side::Debit) || is_unsigned(it.rows, at)
        });
        let is_statement =
            source.is_ledger && (has_side(Side::Credit) || view.conventions.is_account());
        sides.by_section = (is_statement && has_side(Side::Debit) && is_usual && !source.is_picky)
            .then_some(is_card);
        sides
    }

    pub fn has_balances(&self) -> bool {
        !self.by_balance.is_empty()
    }

    pub fn sign(&self, row: &Row, section: &Section) -> Sign {
        let known = |side: Option<Side>| side.map_or(Sign::Unknown, Sign::Of);
        let by_balance = || known(self.by_balance.get(&(&raw const *row)).copied());
        let has_debits = || self.by_balance.values().any(|side| *side == Side::Debit);
        match (self.amounts.debits, self.marks, self.by_section) {
            (Some(debits), ..) if row.number(debits).is_some_and(|it| !it.is_zero()) => {
                Sign::Of(Side::Debit)
            }
            (Some(_), ..) => Sign::AsPrinted,
            (_, Some((column, is_account)), _) => match self.mark(row, column) {
                // On a bill it is a credit that is negative.
                Some(_) if !is_account => Sign::Of(Side::Debit),
                Some(side) => Sign::Of(side),
                None if column != self.amounts.column && is_account && self.has_balances() => {
                    by_balance()
                }
                None => Sign::AsPrinted,
            },
            _ if has_debits() => by_balance(),
            (.., Some(is_card)) => known(section_side(section, is_card)),
            _ => Sign::AsPrinted,
        }
    }

    fn mark(&self, row: &Row, column: usize) -> Option<Side> {
        let (entry, conventions) = (row.get(column)?, self.view.conventions);
        if entry.sort == Sort::Number {
            let mut words =
                entry.text.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty());
            return words.find_map(|word| {
                conventions.side(word).filter(|_| word.len() > 1 || conventions.is_account())
            });
        }
        let said = || Some(self.view.meaning(&entry.text)).filter(|it| it.0.len() == 1);
        conventions.side(&entry.text).or_else(|| named_side(&said()?))
    }

    /// The sides with which the amounts lead from each balance to the next, whether the latest row
    /// is the last or the first.
    fn by_balances(&self, rows: &[Row], column: usize) -> HashMap<*const Row, Side> {
        let rows = Vec::from_iter(
            rows.iter().filter(|it| matches!(it.kind, RowKind::Item | RowKind::Carried)),
        );
        let solve = |rows: &mut dyn Iterator<Item = &Row>| {
            let (mut sides, mut group, mut before) = (HashMap::new(), Vec::new(), None);
            for row in rows {
                let amount = row
                    .number(self.amounts.column)
                    .filter(|it| row.kind == RowKind::Item && !it.is_zero());
                group.extend(amount.map(|amount| (&raw const *row, amount)));
                let Some(balance) = row.number(column) else { continue };
                let amounts = Vec::from_iter(group.iter().map(|(_, amount)| *amount));
                let fits = |change: Decimal| {
                    before.map_or_else(
                        || self.is_opening(balance - change),
                        |it| balance - change == it,
                    )
                };
                sides.extend(
                    group
                        .drain(..)
                        .map(|(row, _)| row)
                        .zip(only_sides(&amounts, fits).unwrap_or_default()),
                );
                before = Some(balance);
            }
            sides
        };
        let both = [solve(&mut rows.iter().rev().copied()), solve(&mut rows.iter().copied())];
        let most = both.into_iter().max_by_key(HashMap::len).unwrap_or_default();
        Some(most).filter(|sides| sides.len() * 3 >= rows.len()).unwrap_or_default()
    }

    /// Whether a number is printed at the top of the document, at the label of a balance.
    fn is_opening(&self, number: Decimal) -> bool {
        let cells = &self.view.cells;
        cells.iter().take(TOP).any(|cell| {
            let labels = [cell.left, cell.above].into_iter().flatten().map(|at| &cells[at]);
            let is_opening = |it: &TextCell| it.meaning().has_any(&["opening", "start"]);
            labels.chain([cell]).any(is_opening)
                && cell.conventions.numbers(&cell.text).iter().any(|it| it.value() == number)
        })
    }
}

/// The sides of some amounts, if only one choice of them makes a change that `fits`.
fn only_sides(amounts: &[Decimal], fits: impl Fn(Decimal) -> bool) -> Option<Vec<Side>> {
    let side =
        |debits: u32, at: usize| if debits >> at & 1 == 1 { Side::Debit } else { Side::Credit };
    let change = |debits| {
        amounts
            .iter()
            .enumerate()
            .map(|(at, it)| if side(debits, at) == Side::Debit { -it } else { *it })
            .sum()
    };
    let count = Some(amounts.len()).filter(|count| (1..=MAX_GROUP).contains(count))?;
    let mut choices = (0..1 << count).filter(|debits| fits(change(*debits)));
    let only = choices.next().filter(|_| choices.next().is_none())?;
    Some((0..count).map(|at| side(only, at)).collect())
}
