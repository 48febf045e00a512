//! Dates and times.

use std::ops::Range;

use medialens_document::printed::{self, Date};

use super::Mention;
use crate::{
    kinds::Kind,
    labels::Labels,
    view::{CellSlice, View},
};

/// For `20180623` and `23 06 18`, which may be codes, and for a year that is far from ours.
const CODE_LIKE: f32 = -0.25;
const YEARS: Range<i16> = 1900..2100;
/// For a date with a time beside it, as on a receipt, and for a time with its date.
const STAMPED: f32 = 0.12;
/// The most bytes between a date and its time.
const NEAR: usize = 12;

pub(super) fn mentions(view: &View, kind: Kind) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (cell, text) in view.cells.iter().map(|cell| &cell.text).enumerate() {
        if !text.contains(|c: char| c.is_ascii_digit()) {
            continue;
        }
        let (dates, times) = (printed::dates(text), printed::times(text));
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
            let prior = prior(text, date) + if time.is_some() { STAMPED } else { 0.0 };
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
    let faults = [!is_marked, is_tied, !YEARS.contains(&date.readings[0].1.year())];
    CODE_LIKE * faults.into_iter().filter(|is_so| *is_so).count() as f32
}

/// A time in the next cell of the line, or in the one after a label.
fn time_beside(view: &View, cell: usize) -> Option<CellSlice> {
    view.walk(cell, |cell| cell.right).take(2).find_map(|cell| {
        let text = &view.cells[cell].text;
        let time =
            printed::times(text).into_iter().next().filter(|_| printed::dates(text).is_empty());
        Some(CellSlice { cell, range: time?.range })
    })
}
