//! Dates and times.

use std::ops::Range;

use medialens_document::printed::Date;

use super::Mention;
use crate::{
    kinds::Kind,
    labels::Labels,
    view::{CellSlice, TextCell, View},
};

/// For `20180623` and `23 06 18`, which may be codes, and for a year that is far from ours.
const CODE_LIKE: f32 = -0.25;
const YEARS: Range<i16> = 1900..2100;
/// For a date with a time beside it, as on a receipt, and for a time with its date.
const STAMPED: f32 = 0.12;
/// For the date on which a browser printed the page.
const PRINT_STAMP: f32 = -0.15;
/// The most bytes between a date and its time.
const NEAR: usize = 12;

pub(super) fn mentions(view: &View, kind: Kind) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (cell, text) in view.cells.iter().map(|cell| &cell.text).enumerate() {
        if !text.contains(|c: char| c.is_ascii_digit()) {
            continue;
        }
        let (dates, times) = (view.conventions.dates(text), view.conventions.times(text));
        if kind == Kind::Time {
            let prior = if dates.is_empty() { 0.0 } else { STAMPED };
            let pieces = times.into_iter().map(|time| CellSlice { cell, range: time.range });
            mentions.extend(pieces.map(|piece| Mention::new(view, piece, prior)));
            continue;
        }
        for (at, date) in dates.iter().enumerate() {
            let time = times.iter().find(|time| time.range.start.abs_diff(date.range.end) < NEAR);
            let time = time.map(|time| CellSlice { cell, range: time.range.clone() });
            let time = time.or_else(|| time_beside(view, cell));
            let by_time = match &time {
                Some(time) if is_print_stamp(view, date, time, cell) => PRINT_STAMP,
                Some(_) => STAMPED,
                None => 0.0,
            };
            let prior = prior(text, date) + by_time;
            let mut mention =
                Mention::new(view, CellSlice { cell, range: date.range.clone() }, prior);
            // `Period: 1 May - 31 May` labels a start and an end.
            let is_range = |a: &Date, b: &Date| b.range.start - a.range.end < 7;
            if dates.get(at + 1).is_some_and(|next| is_range(date, next)) {
                mention.labels.qualify("start");
            } else if at > 0 && is_range(&dates[at - 1], date) {
                let start = CellSlice { cell, range: dates[at - 1].range.clone() };
                mention.labels = Labels::of(view, &start);
                mention.labels.qualify("end");
            }
            if let Some(time) = time.filter(|_| kind == Kind::DateTime) {
                mention.push(view, time, " ");
            }
            mentions.push(mention);
        }
    }
    mentions
}

fn prior(text: &str, date: &Date) -> f32 {
    let is_marked = text[date.range.clone()].contains(|c: char| !c.is_ascii_digit() && c != ' ');
    let is_tied = text[..date.range.start]
        .strip_suffix(['-', '/'])
        .is_some_and(|it| it.ends_with(char::is_alphabetic))
        || (!is_marked && text[..date.range.start].ends_with(char::is_alphabetic));
    let faults = [!is_marked, is_tied, !YEARS.contains(&date.readings.best().year())];
    CODE_LIKE * faults.into_iter().filter(|is_so| *is_so).count() as f32
}

/// Whether a date and its time stand alone on a page's first or last line, beside its title or its
/// address, as a browser prints them.
fn is_print_stamp(view: &View, date: &Date, time: &CellSlice, at: usize) -> bool {
    let cell = &view.cells[at];
    let is_bare = date.range.start == 0 && time.cell == at && time.range.end + 1 >= cell.text.len();
    let is_outermost = |beyond: &mut dyn Iterator<Item = &TextCell>| {
        let mut on_page = beyond.take_while(|it| it.page == cell.page);
        on_page.all(|it| (it.frame.middle - cell.frame.middle).abs() < cell.frame.height)
    };
    is_bare
        && cell
            .left
            .or(cell.right)
            .is_some_and(|it| !view.cells[it].meaning().has_any(&["date", "time"]))
        && (is_outermost(&mut view.cells[..at].iter().rev())
            || is_outermost(&mut view.cells[at..].iter()))
}

/// A time in the next cell of the line, or in the one after a label.
fn time_beside(view: &View, cell: usize) -> Option<CellSlice> {
    view.walk(cell, |cell| cell.right).take(2).find_map(|cell| {
        let text = &view.cells[cell].text;
        let time = view
            .conventions
            .times(text)
            .into_iter()
            .next()
            .filter(|_| view.conventions.dates(text).is_empty());
        Some(CellSlice { cell, range: time?.range })
    })
}
