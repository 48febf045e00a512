//! Parts tables that stand side by side, and were found as one.

use crate::{Cell, Line, Span, Table, spelling, statistics::share};

/// The tables that one holds, from the left.
pub(super) fn split(mut table: Table) -> Vec<Table> {
    let mut tables = Vec::new();
    while let Some(at) = second_table(&table) {
        let rows = table.rows.iter_mut().map(|row| row.split_off(at)).collect();
        let (spans, own): (Vec<_>, Vec<_>) =
            table.spans.into_iter().partition(|span| span.columns.start >= at);
        let moved = |it: Span| Span { columns: it.columns.start - at..it.columns.end - at, ..it };
        let cut = |it: Span| Span { columns: it.columns.start..it.columns.end.min(at), ..it };
        let header_rows = table.header_rows;
        tables.push(Table { spans: own.into_iter().map(cut).collect(), ..table });
        table = Table { header_rows, rows, spans: spans.into_iter().map(moved).collect() };
    }
    if tables.is_empty() {
        return vec![table];
    }
    tables.push(table);
    tables.iter_mut().for_each(drop_blank_rows);
    tables
}

/// The column at which the header starts again.
fn second_table(table: &Table) -> Option<usize> {
    let (header, body) = table.rows.split_at_checked(table.header_rows)?;
    let text = |cell: &Cell| Vec::from_iter(cell.iter().map(Line::to_string)).join(" ");
    let heads = Vec::from_iter(header.last()?.iter().map(text));
    let is_same = |a: usize, b: usize| heads[a] == heads[b] && !heads[a].is_empty();
    let numbers = |column: usize| {
        let words = body.iter().filter_map(|row| row[column].first()?.words.last());
        share(words, |word| spelling::is_number(&word.text))
    };
    let is_blank = |cells: &[Cell]| cells.iter().all(Vec::is_empty);
    (2..heads.len().saturating_sub(1)).find(|&at| {
        let repeats = 2 * at <= heads.len() && (0..at).all(|it| is_same(it, at + it));
        // `Home, Score, Away, Score` is one table, but its rows have both halves.
        let is_ragged = || {
            body.iter().any(|row| {
                is_blank(&row[..at]) != is_blank(&row[at..])
                    && row.iter().filter(|it| !it.is_empty()).count() > 1
            })
        };
        let ends_alike =
            (at + 1..heads.len()).any(|it| is_same(at - 1, it)) && numbers(at - 1) > 0.6;
        repeats
            || (ends_alike
                && numbers(at) < 0.2
                && !heads[at].is_empty()
                && !heads[0].is_empty()
                && is_ragged())
    })
}

fn drop_blank_rows(table: &mut Table) {
    let is_filled = |row: &Vec<Cell>| row.iter().any(|cell| !cell.is_empty());
    let kept = Vec::from_iter((0..table.rows.len()).filter(|at| is_filled(&table.rows[*at])));
    let moved = |row: usize| kept.partition_point(|it| *it < row);
    table.header_rows = moved(table.header_rows);
    table.spans.iter_mut().for_each(|it| it.rows = moved(it.rows.start)..moved(it.rows.end));
    table.rows.retain(is_filled);
}
