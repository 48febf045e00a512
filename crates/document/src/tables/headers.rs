//! Which rows of a grid name its columns. A grid may hold several tables, one under the other.

use medialens_language::script::bare;

use super::{Entry, Head, Row, Sort, parts::Grid, summary::Said};
use crate::{Bounds, Span, printed::Conventions, spelling, statistics::share};

/// The first row of values is among so many under a header.
const REACH: usize = 4;
const MAX_HEAD_WORDS: usize = 12;

/// Rows under one header.
pub(super) struct Section {
    /// There are none if it has no header.
    pub heads: Vec<Head>,
    /// The header's last row, which may be an item after all if the table has only words.
    pub header: Option<Row>,
    pub rows: Vec<Row>,
}

/// The tables of a grid. `known` are the heads of the table before it, which it may repeat.
pub(super) fn split(grid: Grid, known: &[Head], conventions: &Conventions) -> Vec<Section> {
    let Grid { header_rows, mut rows, spans } = grid;
    let stated = &rows[..header_rows.min(rows.len())];
    // Under a repeated header, the rest of a row looks like more of it.
    let repeated = (1..=stated.len()).find(|end| repeat(&heads(&rows[..*end], &spans), known));
    let is_last = |at: &usize| names_columns(&rows[*at], &rows[at + 1..], true, conventions);
    let widest = (0..stated.len())
        .filter(is_last)
        .max_by_key(|at| rows[*at].entries().count() * 3 > rows[*at].cells.len() * 2);
    let mut first_end = repeated.or(widest.map(|at| at + 1)).unwrap_or(0);
    first_end +=
        usize::from(repeated.is_none() && first_end > 0 && is_subheader(&rows[first_end..]));

    let own = heads(&rows[..first_end], &spans);
    let is_inner = |at: &usize| {
        let is_wordy = rows[*at].entries().all(|it| it.number.is_none() || is_year(it));
        is_wordy
            && (repeat(&heads(&rows[*at..=*at], &[]), &own)
                || names_columns(&rows[*at], &rows[at + 1..], false, conventions))
    };
    let mut inner = Vec::from_iter((first_end..rows.len()).filter(is_inner));
    inner.dedup_by(|next, at| *next == *at + 1);
    let mut sections = Vec::new();
    for at in inner.into_iter().rev() {
        let body = rows.split_off(at + 1 + usize::from(is_subheader(&rows[at + 1..])));
        sections.push(Section {
            heads: heads(&rows[at..], &[]),
            header: rows.drain(at..).next_back(),
            rows: body,
        });
    }
    let body = rows.split_off(first_end);
    // A title that stands in the header's first rows.
    let title = rows.first().filter(|row| first_end > 1 && is_title(row)).cloned();
    sections.push(Section { heads: own, header: rows.pop(), rows: body });
    sections.extend(title.map(|row| Section { heads: Vec::new(), header: None, rows: vec![row] }));
    sections.reverse();
    sections
}

/// Whether some heads repeat the `known` ones, however their letters are parted. On a page, two
/// may have run together.
pub(super) fn repeat(heads: &[Head], known: &[Head]) -> bool {
    let letters = |heads: &[Head]| String::from_iter(heads.iter().map(|it| bare(&it.text())));
    let may_be_fused = heads.len() < known.len() && known.iter().all(|it| it.at.is_some());
    (heads.len() == known.len() || may_be_fused)
        && !letters(known).is_empty()
        && letters(heads) == letters(known)
}

/// Whether a row has words over the values of those below. One that the layout has not `stated` to
/// be a header must have known words.
pub(super) fn names_columns(
    row: &Row,
    below: &[Row],
    is_stated: bool,
    conventions: &Conventions,
) -> bool {
    let below = || below.iter().filter(|row| row.entries().count() > 1).take(REACH);
    let has_values = |at: &usize| {
        Sort::usual(below().filter_map(|row| row.get(*at))).is_some_and(Sort::is_value)
    };
    let is_name = |it: &Entry| {
        let is_value = it.sort == Sort::Date
            || (it.number.is_some() && !is_year(it) && !it.text.starts_with(char::is_alphabetic));
        !is_value && it.text.split(' ').count() <= MAX_HEAD_WORDS && !it.text.contains(": ")
    };
    let names = row.entries().filter(|it| is_name(it)).count();
    let are_names = names == row.entries().count();
    if row.entries().count() < 2 || !(is_stated || are_names) {
        return is_stated && names == 1 && row.cells.len() == 2 && row.cells[0].is_none();
    }
    // A page may start with a subtotal, which is as bold as a header.
    let is_sum = || Said::of(&row.words(), conventions.vocabulary()).kind().is_some();
    if names == 1 && is_sum() {
        return false;
    }
    let valued = Vec::from_iter((0..row.cells.len()).filter(has_values));
    let named = share(&valued, |at| {
        row.get(*at).is_some_and(|it| {
            it.sort == Sort::Words
                || is_year(it)
                || (it.sort == Sort::Code
                    && below().all(|row| row.get(*at).is_none_or(|it| it.number.is_some())))
        })
    });
    if is_stated {
        let is_like_below = |at: &usize| {
            row.get(*at).is_some_and(|it| {
                !is_year(it)
                    && below().any(|row| row.get(*at).is_some_and(|own| own.sort == it.sort))
            })
        };
        return valued.is_empty()
            || named >= 0.5
            || (share(&valued, |at| row.get(*at).is_some()) >= 0.5
                && share(&valued, is_like_below) < 0.5)
            || row.is_bold();
    }
    let known = share(row.entries(), |it| Said::of(&it.text, conventions.vocabulary()).is_known());
    named > 0.6 && (known > 0.5 || (known > 0.0 && named == 1.0 && valued.len() > 1))
}

/// Whether the first of some rows names the columns of a group, and no others.
fn is_subheader(rows: &[Row]) -> bool {
    let [row, next, ..] = rows else { return false };
    let is_over_number = |(at, cell): (usize, &Option<Entry>)| {
        cell.as_ref()
            .is_none_or(|it| (it.sort == Sort::Words || is_year(it)) && next.number(at).is_some())
    };
    row.cells[0].is_none()
        && row.entries().count() > 1
        && row.cells.iter().enumerate().all(is_over_number)
}

fn is_year(entry: &Entry) -> bool {
    spelling::is_year(&entry.text)
}

fn is_title(row: &Row) -> bool {
    row.cells[0].is_some() && row.entries().count() == 1
}

pub(super) fn heads(rows: &[Row], spans: &[Span]) -> Vec<Head> {
    let Some(last) = rows.last() else { return Vec::new() };
    let head = |column: usize| {
        let (mut groups, mut names) = (Vec::new(), Vec::<&Entry>::new());
        for (at, row) in rows
            .iter()
            .enumerate()
            .filter(|(at, row)| *at + 1 == rows.len() || !is_title(row) || last.cells[0].is_none())
        {
            let is_over = |span: &&Span| span.rows.start == at && span.columns.contains(&column);
            let span = spans.iter().take_while(|it| it.rows.start < rows.len()).find(is_over);
            match span.filter(|span| span.columns.len() > 1 && at + 1 < rows.len()) {
                Some(span) => groups.extend(row.get(span.columns.start)),
                None if row.cells[column].is_some() => names.extend(&row.cells[column]),
                // Where spans are not known, a group's name is in its first column.
                None if spans.is_empty() && at + 2 == rows.len() => {
                    let subheads = (0..=column).rev().take_while(|it| last.cells[*it].is_some());
                    groups.extend(
                        subheads
                            .filter(|it| *it > 0)
                            .find_map(|it| row.get(it))
                            .filter(|_| last.cells[0].is_none()),
                    );
                }
                None => {}
            }
        }
        let at = Bounds::around(names.iter().filter_map(|entry| entry.at));
        // Only the nearest lines are surely this column's.
        groups.extend(names.drain(..names.len().saturating_sub(1)));
        let text = |entries: &[&Entry]| {
            Vec::from_iter(entries.iter().map(|it| it.text.as_str())).join(" ")
        };
        Head { name: text(&names), group: text(&groups), at }
    };
    (0..last.cells.len()).map(head).collect()
}
