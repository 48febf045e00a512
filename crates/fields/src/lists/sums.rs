//! Whether the amounts of a table make the sums that are printed under it.

use medialens_document::{
    printed::Decimal,
    tables::{LogicalTable, Row, RowKind},
};

use super::columns::Match;
use crate::{MOST, view::Conventions, vocabulary::Meaning};

/// What the rounding of its lines may take from a sum, or add to it: 0.03.
const ROUNDING: Decimal = Decimal::from_parts(3, 0, 0, false, 2);

/// The numbers on the rows that sum a table up, from the top.
pub(super) fn printed(table: &LogicalTable, conventions: &Conventions) -> Vec<Decimal> {
    let rows = table
        .rows
        .iter()
        .filter(|row| matches!(row.kind, RowKind::Sum | RowKind::Carried | RowKind::Settlement));
    // The change may be what an item costs.
    let is_other = |row: &Row| {
        row.kind == RowKind::Settlement
            && Meaning::of(&row.words(), conventions.vocabulary())
                .has_any(&["change", "rounding", "tip"])
    };
    let numbers = rows
        .filter(|row| !is_other(row))
        .flat_map(|row| row.entries())
        .flat_map(|it| conventions.numbers(&it.text));
    let values =
        numbers.flat_map(|it| Vec::from_iter(it.parts.iter().chain([&it]).map(|it| it.value())));
    values.map(|value| value.clamp(-MOST, MOST)).collect()
}

/// `None` if it has no sum that they should make.
pub(super) fn adds_up(
    table: &LogicalTable,
    amounts: Match,
    conventions: &Conventions,
) -> Option<bool> {
    let mut sums = Vec::from_iter(printed(table, conventions).iter().map(Decimal::abs));
    // A till receipt has a sum. If OCR has lost that, it may have lost items too.
    let is_scanned = || table.column(amounts.column).any(|it| it.confidence < 1.0);
    let Some(&opening) = sums.first() else {
        return (table.is_inferred && is_scanned()).then_some(false);
    };
    sums.sort_unstable();
    let is_sum = |sum: Decimal| {
        let next = sums.get(sums.partition_point(|own| *own < sum.abs() - ROUNDING));
        next.is_some_and(|own| *own <= sum.abs() + ROUNDING && !own.is_zero())
    };
    let column_adds_up = |column| {
        let amounts = || table.column(column).filter_map(|it| it.number);
        let (all, credits): (Decimal, Decimal) =
            (amounts().sum(), amounts().filter(Decimal::is_sign_positive).sum());
        // Sections have sums of their own, and a balance goes from one sum to another.
        let sections = table.rows.chunk_by(|_, next| next.kind != RowKind::Section);
        let mut summed = sections
            .filter(|rows| rows.iter().any(|it| it.kind == RowKind::Sum && it.is_inside))
            .peekable();
        let is_summed = |rows: &[Row]| {
            let amounts = rows
                .iter()
                .filter(|it| it.kind == RowKind::Item)
                .filter_map(|it| it.number(column));
            amounts
                .fold(
                    Decimal::ZERO,
                    |sum, it| if is_sum(sum + it) { Decimal::ZERO } else { sum + it },
                )
                .is_zero()
        };
        let by_section =
            is_summed(&table.rows) || (summed.peek().is_some() && summed.all(is_summed));
        is_sum(all)
            || (is_sum(opening + all) && !all.is_zero())
            || (!table.is_inferred
                && ((by_section && !all.is_zero()) || (is_sum(credits) && is_sum(all - credits))))
    };
    let adds_up = amounts.debits.into_iter().chain([amounts.column]).all(column_adds_up);
    let is_own = |row: &Row| {
        table.is_inferred || row.number(amounts.column).is_some() || amounts.debits.is_none()
    };
    (adds_up || table.rows_of(RowKind::Sum).any(is_own)).then_some(adds_up)
}
