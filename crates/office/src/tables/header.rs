//! Which of a table's first rows name its columns. Most files do not say.

use regex::regex;

use super::{Slot, filled, is_blank};

/// What a column holds shows in so many rows.
const SAMPLE: usize = 20;

const MAX_ROWS: usize = 3;
const MAX_NAME_WORDS: usize = 10;

/// How many rows the header has, which is at least the `stated` number.
pub(super) fn count(rows: &[impl AsRef<[Slot]>], stated: usize) -> usize {
    let has_groups = |at: usize| rows.get(at..).is_some_and(names_groups);
    let mut count = stated.max((is_sure(rows) || has_groups(0) || is_likely(rows)).into());
    while (1..MAX_ROWS).contains(&count) && has_groups(count - 1) {
        count += 1;
    }
    count
}

/// Whether the first row has names, and figures stand below some of them.
pub(super) fn is_sure(rows: &[impl AsRef<[Slot]>]) -> bool {
    let [first, below @ ..] = rows else { return false };
    let first = first.as_ref();
    let has_figures = |column: usize| {
        let below = below.iter().map(AsRef::as_ref).filter(|row| !is_blank(row)).take(SAMPLE);
        let slots =
            Vec::from_iter(below.filter_map(|row| row.get(column)).filter(|it| it.is_filled()));
        // A period stands over other figures than its like.
        let is_figure = |it: &Slot| it.is_figure() && !(is_period(&first[column]) && is_period(it));
        let figures = slots.iter().filter(|it| is_figure(it)).count();
        // Of two columns, the second may be the values of labels, of which some are figures.
        figures > 0 && (figures * 4 >= slots.len() * 3 || filled(first).count() > 2)
    };
    let is_name = |column: usize| match first[column].is_figure() {
        true => is_period(&first[column]) && has_figures(column),
        false => !first[column].text().ends_with(':') || filled(first).count() > 2,
    };
    filled(first).count() > 1 && filled(first).all(is_name) && filled(first).any(has_figures)
}

/// Whether the first row of a table of words has a short name for each column.
pub(super) fn is_likely(rows: &[impl AsRef<[Slot]>]) -> bool {
    let [first, _, ..] = rows else { return false };
    let first = first.as_ref();
    let is_name = |column: usize| {
        let slot = &first[column];
        !slot.is_figure() && slot.words().count() <= MAX_NAME_WORDS && !slot.text().contains(':')
    };
    let is_named = |row: &[Slot]| filled(row).all(|at| first.get(at).is_some_and(Slot::is_filled));
    filled(first).count() > 1
        && filled(first).all(is_name)
        && rows.iter().take(SAMPLE).all(|row| is_named(row.as_ref()))
}

/// Whether the first row has merged cells over names in the second, and nothing else over those.
pub(super) fn names_groups(rows: &[impl AsRef<[Slot]>]) -> bool {
    let [upper, lower, next, ..] = rows else { return false };
    let (upper, lower, next) = (upper.as_ref(), lower.as_ref(), next.as_ref());
    // In a table of words, the second row may be just like those below it.
    let is_unlike =
        |at: usize| lower.get(at).is_none_or(|it| !it.is_filled() || next[at].is_figure());
    let group = |column: usize| {
        let merge = upper.get(column)?.merge?;
        let shares = |other: usize| upper.get(other).is_some_and(|it| it.merge == Some(merge));
        (shares(column + 1) || shares(column.wrapping_sub(1))).then_some(merge)
    };
    let is_name = |column: usize| {
        (!lower[column].is_figure() || is_period(&lower[column]))
            && (group(column).is_some() || !upper.get(column).is_some_and(Slot::is_filled))
    };
    let groups = Vec::from_iter(filled(lower).map(group));
    // One cell over all the others is a title.
    groups.windows(2).any(|it| it[0].is_some() && it[0] == it[1])
        && (filled(upper).count() > 1 || groups[0].is_none())
        && filled(lower).all(is_name)
        && filled(next).any(is_unlike)
}

/// A year, a quarter, a month or a day, such as `FY2025` or `Q1 2026`.
pub(super) fn is_period(slot: &Slot) -> bool {
    let period = regex!(
        r"(?x)^(?: (?:\pL{1,4}[0-9]?[\ ./-]?)? (?:19|20)[0-9]{2} (?:[/-][0-9]{2,4} | [\ -]?\pL{1,2}[0-9]?)?
        | [0-9]{1,4}[./-][0-9A-Za-z]{1,3}[./-][0-9]{2,4} )$"
    );
    period.is_match(&slot.text())
}
