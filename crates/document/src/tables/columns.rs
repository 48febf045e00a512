//! What a column's head says of its cells, and what its cells say where it has no head.

use std::collections::HashSet;

use super::{
    Entry, Head, LogicalTable, Row, Sort,
    entry::LEAP_YEAR,
    pattern::{Pattern, SAMPLE},
    summary::Said,
};
use crate::{
    printed::{Conventions, Decimal},
    statistics::share,
};

/// Makes dates of the likes of `07.01` under `Date`, and words of a number under `Description`.
pub(super) fn sort_by_heads(table: &mut LogicalTable, conventions: &Conventions) {
    for (column, head) in table.heads.iter().enumerate() {
        let said = Said::of(&head.name, conventions.vocabulary());
        let entries = table
            .rows
            .iter_mut()
            .filter(|row| row.is_inside)
            .flat_map(|row| &mut row.cells[column]);
        for entry in entries.filter(|entry| entry.is_value()) {
            if said.has(&["date"])
                && entry.sort != Sort::Date
                && conventions.day_in(&entry.text[..entry.sorted], LEAP_YEAR).is_some()
            {
                (entry.sort, entry.number) = (Sort::Date, None);
            } else if said.has(&["description"]) {
                (entry.sort, entry.number) = (Sort::Words, None);
            }
        }
    }
}

/// Gives each name back the words that have slipped into the column before it or after it.
pub(super) fn mend_names(table: &mut LogicalTable, conventions: &Conventions) {
    let Pattern { main: Some(main), sorts, .. } = Pattern::of(table) else { return };
    let is_valued = |at: usize| sorts.get(at).copied().flatten().is_some_and(Sort::is_value);
    let is_unheaded = table.heads.get(main + 1).is_some_and(|it| it.text().is_empty())
        && !table.heads[main].name.is_empty()
        && share(table.items(), |row| row.get(main + 1).is_some()) < 0.5;
    let halves = |entry: &Entry, at: Option<usize>| {
        entry.split_at(at.filter(|_| entry.sort == Sort::Words)?, conventions)
    };
    for Row { cells, .. } in table.rows.iter_mut().filter(|row| row.is_inside) {
        if main > 0
            && is_valued(main - 1)
            && cells[main].is_none()
            && let Some((value, name)) =
                cells[main - 1].as_ref().and_then(|it| halves(it, it.text.find(' ')))
            && Some(value.sort) == sorts[main - 1]
        {
            (cells[main - 1], cells[main]) = (Some(value), Some(name));
        }
        // OCR measures spaces too roughly to tell them from gaps.
        let Some([Some(name), next]) = cells.get_mut(main..=main + 1) else { continue };
        let Some(rest) = next.take_if(|it| it.sort == Sort::Words && it.confidence < 1.0) else {
            continue;
        };
        match halves(&rest, rest.text.rfind(' ')).filter(|(_, value)| value.number.is_some()) {
            Some((words, value)) if is_valued(main + 1) => {
                name.push(&words);
                *next = Some(value);
            }
            _ if is_unheaded => name.push(&rest),
            _ => *next = Some(rest),
        }
    }
}

/// Names the amounts and the running balance of a statement that has no header.
pub(super) fn name_balance(table: &mut LogicalTable) {
    let measures = Pattern::of(table).measures;
    let (&[.., amount, balance], true) =
        (&measures[..], table.heads.iter().all(|it| it.name.is_empty()))
    else {
        return;
    };
    let rows = Vec::from_iter(
        table.items().take(SAMPLE).map(|row| (row.number(amount), row.number(balance))),
    );
    let follows = |&[(earlier, before), (later, after)]: &[(Option<Decimal>, Option<Decimal>);
                        2]| {
        let change = before.zip(after).map(|(before, after)| (before - after).abs());
        [earlier, later].into_iter().flatten().any(|amount| Some(amount.abs()) == change)
    };
    if rows.len() > 2 && share(rows.array_windows(), follows) > 0.6 {
        (table.heads[amount], table.heads[balance]) = (Head::new("amount"), Head::new("balance"));
    }
}

/// Whether it is labels and their values, which only happen to line up.
pub(super) fn is_form(table: &LogicalTable) -> bool {
    let is_label = |text: &str| text.ends_with(':');
    (table.heads[0].name.is_empty() || is_label(&table.heads[0].name))
        && share(table.column(0), |entry| is_label(&entry.text)) > 0.5
}

/// Parts a number from its unit, if each has a column and they stood so close as to be one cell.
pub(super) fn part_units(table: &mut LogicalTable, conventions: &Conventions) {
    for at in 1..table.heads.len() {
        let units = table.column(at).take(SAMPLE).filter(|it| it.sort == Sort::Words);
        let units = HashSet::<String>::from_iter(units.map(|it| it.text.clone()));
        let is_unit = |head: &Head| Said::of(&head.name, conventions.vocabulary()).has(&["unit"]);
        let are_headed = is_unit(&table.heads[at]) && !table.heads[at - 1].name.is_empty();
        for row in &mut table.rows {
            let ([Some(fused), None] | [None, Some(fused)]) = &row.cells[at - 1..=at] else {
                continue;
            };
            if let Some((number, unit)) =
                fused.text.rfind(' ').and_then(|it| fused.split_at(it, conventions))
                && (number.sort, unit.sort) == (Sort::Number, Sort::Words)
                && (are_headed || units.contains(&unit.text))
            {
                (row.cells[at - 1], row.cells[at]) = (Some(number), Some(unit));
            }
        }
    }
}
