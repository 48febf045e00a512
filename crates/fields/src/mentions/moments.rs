//! Dates and times.

use std::ops::Range;

use medialens_document::printed::Date;

use medialens_language::script::is_unspaced;

use super::Mention;
use crate::{
    kinds::Kind,
    labels::Labels,
    scoring::{Feature, Features},
    view::{CellSlice, TextCell, View},
    vocabulary::Meaning,
};

const YEARS: Range<i16> = 1900..2100;
/// How far a sentence that asks for payment labels its date, and the most words that are none.
const IN_SENTENCE: f32 = 0.8;
const SENTENCE: usize = 3;
/// The most bytes between a date and its time.
const NEAR: usize = 12;

pub(super) fn mentions(view: &View, kind: Kind) -> Vec<Mention> {
    let all = Vec::from_iter(view.cells.iter().map(|cell| view.conventions.dates(&cell.text)));
    let days = || all.iter().flatten().map(|date| date.readings.best());
    let (earliest, latest) = (days().min(), days().max());
    let are_several = all.iter().flatten().nth(1).is_some();
    let mut mentions = Vec::new();
    for (cell, dates) in all.iter().enumerate().filter(|it| kind == Kind::Time || !it.1.is_empty())
    {
        let text = &view.cells[cell].text;
        let times = view.conventions.times(text);
        if kind == Kind::Time {
            let stamped = || Features::of(Feature::Stamped, !dates.is_empty());
            let pieces = times.into_iter().map(|time| CellSlice { cell, range: time.range });
            mentions.extend(pieces.map(|piece| Mention::new(view, piece, stamped())));
            continue;
        }
        for (at, date) in dates.iter().enumerate() {
            let time = times.iter().find(|time| time.range.start.abs_diff(date.range.end) < NEAR);
            let time = time.or_else(|| {
                times.iter().find(|it| it.range.end.abs_diff(date.range.start) < NEAR / 2)
            });
            let time = time.map(|time| CellSlice { cell, range: time.range.clone() });
            let time = time.or_else(|| time_beside(view, cell));
            let is_printers = time.as_ref().is_some_and(|it| is_print_stamp(view, date, it, cell));
            let features = Features::of(Feature::CodeLike, oddities(text, date))
                .with(Feature::Stamped, time.is_some() && !is_printers)
                // If there is no other date, it may be a till's own.
                .with(
                    Feature::PrintStamp,
                    f32::from(is_printers) * if are_several { 1.0 } else { 0.5 },
                )
                .with(Feature::Earliest, are_several && earliest == Some(date.readings.best()))
                .with(Feature::Latest, are_several && latest == Some(date.readings.best()));
            let mut mention =
                Mention::new(view, CellSlice { cell, range: date.range.clone() }, features);
            // `Period: 1 May - 31 May` labels a start and an end.
            let is_range = |a: &Date, b: &Date| b.range.start - a.range.end < 7;
            if dates.get(at + 1).is_some_and(|next| is_range(date, next)) {
                mention.labels.qualify("start");
            } else if at > 0 && is_range(&dates[at - 1], date) {
                let start = CellSlice { cell, range: dates[at - 1].range.clone() };
                mention.labels = Labels::of(view, &start);
                mention.labels.qualify("end");
            }
            let is_later = earliest.is_some_and(|it| it < date.readings.best());
            let clause =
                date.range.end..dates.get(at + 1).map_or(text.len(), |next| next.range.start);
            if asks_to_pay(&view.cells[cell]) && is_later {
                mention.labels.add(Meaning::of_concepts(&["due", "date"]), IN_SENTENCE);
                // `By 21 March with 2% discount` is not the last day to pay.
                let said = view.meaning(&text[clause]);
                if dates.len() > 1 && said.has("discount") && !said.has("excluding") {
                    mention.labels.qualify("discount");
                }
            }
            if let Some(time) = time.filter(|_| kind == Kind::DateTime) {
                mention.push(view, time, " ");
            }
            mentions.push(mention);
        }
    }
    mentions
}

/// Whether a cell is a sentence that asks for payment. Its verb may come before its date or after.
fn asks_to_pay(cell: &TextCell) -> bool {
    let characters = cell.text.chars().filter(|c| is_unspaced(*c)).count();
    let words = cell.text.split(' ').filter(|word| word.starts_with(char::is_alphabetic)).count();
    let said = cell.meaning();
    (words > SENTENCE || characters > 2 * SENTENCE)
        && (said.has_any(&["payment", "due"]) || (said.has("paid") && said.has("end")))
        && !said.has_any(&["method", "delivery", "period", "next"])
        && (!said.has("paid") || said.has_any(&["end", "due"]))
}

/// In how many ways a date looks like a code, as `20180623` and `23 06 18` do.
fn oddities(text: &str, date: &Date) -> f32 {
    let is_marked = text[date.range.clone()].contains(|c: char| !c.is_ascii_digit() && c != ' ');
    let is_tied = text[..date.range.start]
        .strip_suffix(['-', '/'])
        .is_some_and(|it| it.ends_with(char::is_alphabetic))
        || (!is_marked && text[..date.range.start].ends_with(char::is_alphabetic));
    let faults = [!is_marked, is_tied, !YEARS.contains(&date.readings.best().year())];
    faults.into_iter().filter(|is_so| *is_so).count() as f32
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
