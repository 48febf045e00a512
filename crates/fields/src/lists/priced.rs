//! The lines of a receipt: a name and an amount, and perhaps a quantity beside, above or below.

use std::ops::Range;

use super::{
    content::{Summary, is_adjustment, multiplies},
    lines::PageLine,
    receipt::{self, AMOUNT, NAME, PRICE, QUANTITY, ReceiptLine},
    table::{ListRow, ListTable},
};
use crate::view::Conventions;

/// The heads that these tables are given, which the vocabulary knows.
const HEADS: [&str; 4] = ["description", "quantity", "unit price", "amount"];
/// Items are at most so many lines apart, and so many lines after the last are searched for sums.
const MAX_APART: usize = 5;
const SUM_LINES: usize = 12;

/// Each stretch of priced lines, up to its sums.
pub(super) fn tables(lines: &[PageLine], conventions: &Conventions) -> Vec<ListTable> {
    let mut tokens = lines.iter().flat_map(|line| &line.tokens);
    let has_cents = tokens.any(|token| receipt::is_money(token.text));
    let parsed =
        Vec::from_iter(lines.iter().map(|line| ReceiptLine::new(line, has_cents, conventions)));
    let (mut tables, mut at) = (Vec::new(), 0);
    while let Some(first) = (at..parsed.len()).find(|at| parsed[*at].is_item()) {
        let mut last = first;
        for (next, own) in parsed.iter().enumerate().skip(first + 1) {
            let is_turned = own.line.page > parsed[last].line.page;
            let is_apart = next - last > if is_turned { 3 * MAX_APART } else { MAX_APART };
            if is_apart || own.summary.is_some_and(|it| it != Summary::Carried) {
                break;
            }
            last = if own.is_item() { next } else { last };
        }
        let heads = HEADS.map(String::from).into();
        let rows = rows(&parsed, first..last + 1, conventions);
        let mut table = ListTable { heads, rows, is_inferred: true, ..ListTable::default() };
        let after = &parsed[last + 1..parsed.len().min(last + 1 + SUM_LINES)];
        for own in after.iter().filter(|own| own.summary.is_some()) {
            table.note_sums(&own.line.text(&own.line.all()), conventions);
        }
        let is_extra = |own: &&ReceiptLine| {
            own.row[NAME]
                .as_ref()
                .is_some_and(|it| is_adjustment(&it.text, conventions.vocabulary()))
        };
        let extras = after.iter().filter(|own| own.is_item()).filter(is_extra);
        table.adjustments.extend(extras.map(|own| own.row.clone()));
        // What is priced after the sums is payments and taxes.
        let is_summed = !table.sums.is_empty();
        tables.extend((!table.rows.is_empty()).then_some(table));
        if is_summed {
            break;
        }
        at = last + 1;
    }
    tables
}

fn rows(parsed: &[ReceiptLine], items: Range<usize>, conventions: &Conventions) -> Vec<ListRow> {
    let name = |at: Option<usize>| {
        let own = parsed.get(at?).filter(|own| own.row[AMOUNT].is_none() && !own.is_foreign)?;
        own.row[NAME].clone().filter(|_| own.summary.is_none())
    };
    let leads = name(items.start.checked_sub(1)).is_some();
    let number = |row: &ListRow, at: usize| row[at].as_ref()?.number(conventions);
    let mut rows: Vec<ListRow> = Vec::new();
    for at in items.filter(|at| parsed[*at].is_item()) {
        let mut row = parsed[at].row.clone();
        let (above, below) = (at.checked_sub(1), Some(at + 1));
        if row[NAME].is_none() {
            let from = if leads { [above, below] } else { [below, above] };
            let from = from.into_iter().find(|at| name(*at).is_some()).flatten();
            row[NAME] = name(from);
            let quantity = from.and_then(|from| parsed[from].row[QUANTITY].clone());
            row[QUANTITY] = row[QUANTITY].take().or(quantity);
        }
        let is_product = |other: &&ReceiptLine| {
            let factors = number(&other.row, QUANTITY).zip(number(&other.row, PRICE));
            let product = factors.zip(number(&row, AMOUNT));
            other.row[AMOUNT].is_none()
                && product.is_some_and(|((a, b), all)| multiplies(a, b, all))
        };
        let mut near = [below, above].into_iter().filter_map(|at| parsed.get(at?));
        if let Some(other) = near.find(is_product).filter(|_| row[PRICE].is_none()) {
            row[QUANTITY..=PRICE].clone_from_slice(&other.row[QUANTITY..=PRICE]);
        }
        rows.extend(row[NAME].is_some().then_some(row));
    }
    rows
}
