//! The lines of a receipt: a name and an amount, and perhaps a quantity beside, above or below.

mod line;

use std::ops::Range;

use self::line::{AMOUNT, NAME, PRICE, QUANTITY, ReceiptLine};
use super::{Head, LogicalTable, Row, RowKind, TextLine};
use crate::printed::Decimal;

/// The heads that these tables are given, which the vocabulary knows.
const HEADS: [&str; 4] = ["description", "quantity", "unit price", "amount"];
/// Items are at most so many lines apart, and so many lines after the last are searched for sums.
const MAX_APART: usize = 5;
const SUM_LINES: usize = 40;
/// In heights of the text: how far an amount may end from the others.
const STRAY: f32 = 2.0;

/// Whether a quantity and a price make an amount, though the price may be rounded to the cent.
pub fn multiplies(quantity: Decimal, price: Decimal, amount: Decimal) -> bool {
    let by_rounding = quantity.abs().min(amount.abs()) * Decimal::new(5, 3);
    let gap = quantity.saturating_mul(price).abs() - amount.abs();
    gap.abs() <= Decimal::new(1, 2) + by_rounding
}

impl LogicalTable {
    /// Each stretch of priced lines, up to its sums. Their columns need not be straight.
    pub fn of_receipt(lines: &[TextLine]) -> Vec<Self> {
        let has_cents = lines.iter().flat_map(|it| &it.tokens).any(|it| line::is_money(&it.text));
        let mut parsed = Vec::from_iter(lines.iter().map(|line| ReceiptLine::new(line, has_cents)));
        let rights = Vec::from_iter(parsed.iter().map(ReceiptLine::right));
        for (at, own) in parsed.iter_mut().enumerate().filter(|_| has_cents) {
            let beside = [at + 1, at.wrapping_sub(1)].into_iter().find_map(|it| *rights.get(it)?);
            beside.into_iter().for_each(|right| own.restore_point(right));
        }
        let (mut tables, mut at) = (Vec::new(), 0);
        while let Some(first) = (at..parsed.len()).find(|at| parsed[*at].is_item()) {
            let end = end_of_items(&parsed, first);
            let items = start_of_items(&parsed, first..end)..end;
            drop_strays(&mut parsed, items.clone());
            let sum = amounts(&parsed[items.clone()]).sum();
            let after = parsed[items.end..].iter().take(SUM_LINES);
            let sums = after.filter(|own| own.row.get(AMOUNT).is_some()).map(|own| {
                let is_sum = own.row.number(AMOUNT) == Some(sum)
                    && own.summary.is_none_or(|it| it == RowKind::Carried)
                    && (items.len() > 1 || !own.is_item());
                let kind = if is_sum { RowKind::Sum } else { own.summary.unwrap_or(RowKind::Note) };
                Row { kind, is_inside: false, ..own.row.clone() }
            });
            let rows = rows(&parsed, items.clone()).into_iter().chain(sums).collect();
            let table = Self { heads: HEADS.map(Head::new).into(), rows, is_inferred: true };
            // What is priced after the sums is payments and taxes.
            let is_near = |row: &Row| {
                row.place()
                    .zip(parsed[end - 1].row.place())
                    .is_some_and(|(a, b)| a.line.abs_diff(b.line) <= MAX_APART as u32)
            };
            let has_items = table.items().next().is_some();
            let is_summed = has_items && table.rows_of(RowKind::Sum).any(is_near);
            tables.extend(has_items.then_some(table));
            if is_summed {
                break;
            }
            at = items.end;
        }
        tables
    }
}

fn amounts(lines: &[ReceiptLine]) -> impl Iterator<Item = Decimal> {
    lines.iter().filter(|own| own.is_item()).filter_map(|own| own.row.number(AMOUNT))
}

/// Leaves out the lines whose amounts stand beside the others' column, if the sum does.
fn drop_strays(parsed: &mut [ReceiptLine], items: Range<usize>) {
    let sums = parsed[items.end..].iter().take(MAX_APART).filter_map(|own| own.row.number(AMOUNT));
    let (sums, own) = (Vec::from_iter(sums), &mut parsed[items]);
    let Some(right) = own.iter().filter_map(ReceiptLine::right).max_by(f32::total_cmp) else {
        return;
    };
    let is_stray =
        |it: &ReceiptLine| it.right().is_some_and(|own| own < right - STRAY * it.line.height());
    let flush = own
        .iter()
        .filter(|it| it.is_item() && !is_stray(it))
        .filter_map(|it| it.row.number(AMOUNT));
    if !sums.contains(&amounts(own).sum()) && sums.contains(&flush.sum()) {
        own.iter_mut().filter(|it| is_stray(it)).for_each(|it| it.is_foreign = true);
    }
}

/// The line of the first item. Opening hours and a till's number may look like prices, but the sum
/// does not have them.
fn start_of_items(parsed: &[ReceiptLine], lines: Range<usize>) -> usize {
    let sums = parsed[lines.end..].iter().take(MAX_APART).filter_map(|own| own.row.number(AMOUNT));
    let is_summed = |start: &usize| {
        let own = &parsed[*start..lines.end];
        sums.clone().any(|sum| {
            sum == amounts(own).sum() && (*start == lines.start || amounts(own).count() > 1)
        })
    };
    lines.clone().filter(|at| parsed[*at].is_item()).take(3).find(is_summed).unwrap_or(lines.start)
}

/// The line after the last item. Where OCR has garbled the word for a sum, that still adds up.
fn end_of_items(parsed: &[ReceiptLine], first: usize) -> usize {
    let amount = |at: usize| parsed[at].row.number(AMOUNT).unwrap_or_default();
    let (mut last, mut sum, mut count, mut summed) = (first, amount(first), 1, None);
    for (next, own) in parsed.iter().enumerate().skip(first + 1) {
        let is_turned = own.line.page > parsed[last].line.page;
        let is_apart = next - last > if is_turned { 3 * MAX_APART } else { MAX_APART };
        let has_ended = match own.summary {
            Some(RowKind::Carried) => {
                amount(next) == sum
                    && parsed[next..]
                        .iter()
                        .take(3 * MAX_APART)
                        .all(|it| it.line.page == own.line.page)
            }
            kind => matches!(kind, Some(RowKind::Sum | RowKind::Settlement)),
        };
        if is_apart || has_ended {
            // An item may cost what those before it do, by chance.
            let is_confirmed = (next..parsed.len())
                .take(MAX_APART)
                .any(|at| amount(at) == sum && !parsed[at].is_item());
            return summed.filter(|_| !is_confirmed).unwrap_or(last + 1);
        }
        if own.is_item() {
            if count > 1
                && amount(next) == sum
                && own.row.get(PRICE).is_none()
                && own.row.get(QUANTITY).is_none()
            {
                summed.get_or_insert(next);
            }
            (last, sum, count) = (next, sum + amount(next), count + 1);
        }
    }
    summed.unwrap_or(last + 1)
}

fn rows(parsed: &[ReceiptLine], items: Range<usize>) -> Vec<Row> {
    let unpriced = |at: Option<usize>| {
        let own = parsed.get(at?).filter(|own| !own.is_foreign && own.summary.is_none())?;
        Some(&own.row).filter(|row| row.get(AMOUNT).is_none() && row.get(NAME).is_some())
    };
    let leads = unpriced(items.start.checked_sub(1)).is_some();
    let own = Vec::from_iter(items.filter(|at| parsed[*at].is_item()));
    let are_counted =
        own.iter().filter(|at| parsed[**at].row.get(QUANTITY).is_some()).count() * 2 > own.len();
    let mut rows: Vec<Row> = Vec::new();
    for at in own {
        let (mut row, above, below) = (parsed[at].row.clone(), at.checked_sub(1), Some(at + 1));
        let from = if leads { [above, below] } else { [below, above] };
        // A long name starts on the line with its quantity.
        let start = unpriced(above)
            .filter(|it| are_counted && it.get(QUANTITY).is_some() && row.get(QUANTITY).is_none());
        if let Some(other) =
            start.or(from.into_iter().find_map(unpriced).filter(|_| row.get(NAME).is_none()))
        {
            let rest = std::mem::replace(&mut row.cells[NAME], other.cells[NAME].clone());
            row.cells[NAME].iter_mut().zip(&rest).for_each(|(name, rest)| name.push(rest));
            row.cells[QUANTITY] = row.cells[QUANTITY].take().or(other.cells[QUANTITY].clone());
        }
        let is_product = |other: &&ReceiptLine| {
            let product =
                other.row.number(QUANTITY).zip(other.row.number(PRICE)).zip(row.number(AMOUNT));
            other.row.get(AMOUNT).is_none()
                && product.is_some_and(|((a, b), all)| multiplies(a, b, all))
        };
        let mut near = [below, above].into_iter().filter_map(|at| parsed.get(at?));
        if let Some(other) = near.find(is_product).filter(|_| row.get(PRICE).is_none()) {
            row.cells[QUANTITY..=PRICE].clone_from_slice(&other.row.cells[QUANTITY..=PRICE]);
        }
        // How a dish is to be served costs nothing.
        let is_remark = row.number(AMOUNT) == Some(Decimal::ZERO)
            && row.get(QUANTITY).is_none()
            && !rows.is_empty();
        // OCR may have lost the sign of `@ 14.00`, which is the price of the item above.
        let is_price_of = |last: &Row| {
            let numbers = last.number(QUANTITY).zip(row.number(AMOUNT)).zip(last.number(AMOUNT));
            numbers.is_some_and(|((count, price), all)| {
                count > Decimal::ONE && multiplies(count, price, all)
            })
        };
        if let Some(last) =
            rows.last_mut().filter(|last| row.get(NAME).is_none() && is_price_of(last))
        {
            last.cells[PRICE] = row.cells[AMOUNT].take();
            continue;
        }
        let kind = match row.get(NAME) {
            None => RowKind::Unsure,
            Some(_) if is_remark => RowKind::Detail,
            Some(_) => RowKind::Item,
        };
        rows.push(Row { kind, ..row });
    }
    rows
}
