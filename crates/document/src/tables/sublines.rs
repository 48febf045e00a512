//! The rows that have no values: the rest of an item, the name of a section, or a note.

use std::mem;

use medialens_language::script::is_currency_sign;

use super::{Entry, LogicalTable, Row, RowKind, Sort, pattern::Pattern, summary::Said};
use crate::{printed::Conventions, spelling, statistics::share};

/// The most white space, in heights of the text, between the lines of one item.
const NEAR: f32 = 0.85;

/// Joins each row that is a part of an item to that, and marks the others that are none.
pub(super) fn join(table: &mut LogicalTable, conventions: &Conventions) {
    let pattern = Pattern::of(table);
    let are_bold = share(table.items().filter(|row| pattern.is_full(row)), |row| {
        pattern.main.and_then(|main| row.get(main)).is_some_and(|it| it.is_bold)
    }) > 0.5;
    let mut joiner =
        Joiner { pattern, conventions, are_bold, has_sections: false, rows: Vec::new() };
    let mut rest = mem::take(&mut table.rows).into_iter().peekable();
    while let Some(row) = rest.next() {
        joiner.add(row, rest.peek_mut());
    }
    // A cell has one value, whatever stands under that.
    for (entry, sort) in
        joiner.rows.iter_mut().flat_map(|row| row.cells.iter_mut().zip(&joiner.pattern.sorts))
    {
        match entry {
            Some(it) if matches!(sort, Some(Sort::Number | Sort::Date)) && it.is_value() => {
                it.text.truncate(it.sorted)
            }
            Some(it) if it.sorted < it.text.len() && *sort == Some(Sort::Words) => {
                (it.sort, it.number) = (Sort::Words, None)
            }
            _ => {}
        }
    }
    table.rows = joiner.rows;
}

/// Whether the first row of a page holds the rest of the last row of the page before, by their cells.
pub(crate) fn is_rest_of_row(last: &[String], first: &[String]) -> bool {
    let is_figure = |cell: &str| {
        cell.contains(char::is_numeric) && cell.chars().filter(|c| c.is_alphabetic()).count() <= 3
    };
    let filled = || (0..first.len()).filter(|at| !first[*at].is_empty());
    let goes_on = |at: usize| spelling::may_continue(&first[at]) || (at > 0 && !last[0].is_empty());
    last.len() == first.len()
        && last.iter().any(|cell| is_figure(cell))
        && filled()
            .all(|at| !is_figure(&first[at]) && !last[at].is_empty() && !is_figure(&last[at]))
        && filled().next().is_some_and(goes_on)
}

struct Joiner<'a> {
    pattern: Pattern,
    conventions: &'a Conventions,
    /// Whether the items' own names are.
    are_bold: bool,
    /// Whether a row among the items has been the name of a section.
    has_sections: bool,
    rows: Vec<Row>,
}

impl Joiner<'_> {
    fn add(&mut self, mut row: Row, next: Option<&mut Row>) {
        if row.entries().all(|entry| entry.sort == Sort::Blank) {
            return;
        }
        if row.kind != RowKind::Item {
            return self.rows.push(row);
        }
        if self.has_values(&row) {
            return match self.rows.last_mut().filter(|last| completes(last, &row, &self.pattern)) {
                Some(last) => merge(last, &row, &self.pattern),
                None => self.rows.push(row),
            };
        }
        let next = next
            .filter(|next| next.kind == RowKind::Item && next.is_inside && self.has_values(next));
        let lacks_name = |next: &Row| {
            let is_near =
                next.gap_below(&row).is_none_or(|gap| gap < 2.0 * NEAR) && row.at().is_some();
            let is_rest = |name: &Entry| {
                (name.is_value() || spelling::may_continue(&name.text))
                    && row.is_inside
                    && row.entries().count() == 1
                    && !row.is_bold()
            };
            let is_tight = next.gap_below(&row).is_some_and(|gap| {
                gap < NEAR / 2.0
                    && self
                        .rows
                        .last()
                        .and_then(|it| row.gap_below(it))
                        .is_none_or(|above| above > gap + 0.2)
            });
            self.pattern.main.is_some_and(|at| {
                row.get(at).is_some()
                    && next.get(at).is_none_or(|it| {
                        is_tight && (is_rest(it) || it.text.starts_with(char::is_numeric))
                    })
            }) && is_near
                && self.pattern.values(next) >= self.pattern.usual
        };
        let is_wanted_above = self
            .last_item()
            .is_some_and(|last| self.pattern.main.is_some_and(|at| last.get(at).is_none()));
        match next {
            Some(next) if lacks_name(next) && !is_wanted_above => {
                merge(&mut row, next, &self.pattern);
                *next = Row { is_inside: true, ..row };
            }
            next => {
                row.kind = self.kind_of(&row, next.as_deref(), is_wanted_above);
                self.has_sections |= row.kind == RowKind::Section && row.is_inside;
                match self.rows.last_mut().filter(|_| row.kind == RowKind::Detail) {
                    Some(last) => merge(last, &row, &self.pattern),
                    None => self.rows.push(row),
                }
            }
        }
    }

    fn last_item(&self) -> Option<&Row> {
        self.rows.last().filter(|row| row.kind == RowKind::Item && row.is_inside)
    }

    /// Whether it may be an item or a sum, and is not just text.
    fn has_values(&self, row: &Row) -> bool {
        let (pattern, filled) = (&self.pattern, row.entries().count());
        let is_given = row.at().is_none();
        let measured = pattern.measures.last().and_then(|at| row.get(*at));
        let is_dated = (0..row.cells.len()).any(|at| {
            pattern.sorts[at] == Some(Sort::Date)
                && row.get(at).is_some_and(|it| it.sort == Sort::Date)
        });
        match () {
            _ if !row.is_inside => {
                row.entries().any(|it| it.number.is_some())
                    || row.words().ends_with(|c: char| c.is_numeric() || c == '€')
            }
            _ if pattern.has_measure(row) => true,
            _ if filled < 2 => false,
            _ if measured.is_some_and(|it| {
                it.text.starts_with(|c: char| c.is_numeric() || is_currency_sign(c))
                    || spelling::is_placeholder(&it.text)
            }) =>
            {
                true
            }
            _ if is_given || pattern.measures.is_empty() || is_dated => true,
            _ => {
                filled * 3 >= row.cells.len() * 2 && filled > 2 && !row.words().contains(": ")
                    || row.entries().any(|it| it.sort == Sort::Blank)
            }
        }
    }

    /// What a row without values is. A [`RowKind::Detail`] is more of the item above.
    fn kind_of(&self, row: &Row, next: Option<&Row>, is_wanted_above: bool) -> RowKind {
        let (pattern, text) = (&self.pattern, row.words());
        let Some((column, entry)) =
            row.cells.iter().enumerate().find_map(|(at, it)| Some((at, it.as_ref()?)))
        else {
            return RowKind::Note;
        };
        let is_alone = row.entries().count() == 1;
        let is_out_of_place = is_alone
            && entry.sort == Sort::Words
            && column == 0
            && pattern.sorts[0].is_some_and(|it| it != Sort::Words && it != Sort::Code);
        let is_marked = is_alone
            && ((entry.is_bold && !self.are_bold) || text.ends_with(':') || text.starts_with("--"));
        if entry.at.is_none() || pattern.usual == 0 && column == 0 && !spelling::may_continue(&text)
        {
            return match () {
                _ if !row.is_inside && next.is_none() => RowKind::Note,
                _ if is_marked || is_out_of_place || !row.is_inside => RowKind::Section,
                // A printed table has room for the names of sections, which an export seldom has.
                _ if is_alone && entry.at.is_some() && pattern.sorts.len() > 2 => {
                    if self.has_sections || self.last_item().is_none() {
                        RowKind::Section
                    } else {
                        RowKind::Unsure
                    }
                }
                _ if pattern.measures.is_empty() || entry.is_value() => RowKind::Item,
                _ if self.has_sections || self.last_item().is_none() => RowKind::Section,
                _ => RowKind::Unsure,
            };
        }
        let heading = if is_alone && next.is_some() && entry.sort != Sort::Number {
            RowKind::Section
        } else {
            RowKind::Note
        };
        let is_sum = |row: &Row| {
            Said::of(&row.words(), self.conventions.vocabulary()).kind() == Some(RowKind::Sum)
                && !pattern.is_full(row)
        };
        let Some(last) = self.last_item().filter(|last| !is_sum(last)) else { return heading };
        let Some(gap) = row.gap_below(last) else {
            let [last, first] = [last, row].map(|it| {
                Vec::from_iter(
                    it.cells
                        .iter()
                        .map(|it| it.as_ref().map_or(String::new(), |it| it.text.clone())),
                )
            });
            return if row.is_inside && !is_marked && is_rest_of_row(&last, &first) {
                RowKind::Detail
            } else {
                heading
            };
        };
        let name = pattern.main.and_then(|main| last.get(main)?.at);
        let indent =
            name.zip(entry.at).map_or(0.0, |(name, own)| (own.left - name.left) / entry.height);
        let below = next.and_then(|next| next.gap_below(row));
        let is_nearer_next = below.is_some_and(|below| gap > below + 0.3);
        let is_tight = below.is_none_or(|below| gap + 0.15 < below)
            || indent > 0.4
            || spelling::may_continue(&text);
        let is_outdented = is_alone && indent < -0.5 && pattern.main == Some(column);
        let is_foreign =
            Said::of(&text, self.conventions.vocabulary()).kind().is_some() && !is_tight;
        let is_heads = !is_alone
            && pattern
                .measures
                .last()
                .and_then(|at| row.get(*at))
                .is_some_and(|it| it.sort == Sort::Words && it.text.len() > 5);
        match () {
            _ if is_heads => RowKind::Section,
            _ if is_wanted_above && gap < 2.0 * NEAR => RowKind::Detail,
            _ if is_marked
                || is_out_of_place
                || is_outdented
                || is_nearer_next
                || (self.has_sections && !is_tight) =>
            {
                heading
            }
            _ if gap < NEAR
                && !is_foreign
                && (row.is_inside
                    || (pattern.main == Some(column)
                        && is_alone
                        && indent > -0.5
                        && (next.is_some() || !text.contains(": "))
                        && pattern.is_within(column, entry))) =>
            {
                RowKind::Detail
            }
            _ => RowKind::Note,
        }
    }
}

/// Whether a row has only the values that the one above it lacks.
fn completes(last: &Row, row: &Row, pattern: &Pattern) -> bool {
    let is_free = |at: usize| {
        !pattern.sorts[at].is_some_and(Sort::is_value)
            || row.get(at).is_none()
            || last.cells[at].is_none()
    };
    last.kind == RowKind::Item
        && last.is_inside
        && row.is_inside
        && row.gap_below(last).is_some_and(|gap| gap < NEAR)
        && !pattern.has_key(row)
        && (!pattern.has_measure(last)
            || (pattern.values(last) < pattern.usual && row.words().is_empty()))
        && pattern.has_measure(row)
        && (0..row.cells.len()).all(is_free)
}

/// Words run on from line to line, but a cell has only one value.
fn merge(row: &mut Row, more: &Row, pattern: &Pattern) {
    for ((own, more), sort) in row.cells.iter_mut().zip(&more.cells).zip(&pattern.sorts) {
        let is_text = matches!(sort, Some(Sort::Words) | None);
        match (own.as_mut(), more) {
            (Some(own), Some(more)) if is_text => own.push(more),
            (None, Some(more)) if is_text || more.is_value() => *own = Some(more.clone()),
            _ => {}
        }
    }
}
