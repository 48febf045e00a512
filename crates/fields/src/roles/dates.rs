//! Which date is the document's own. That needs no label, as long as it has none that says otherwise.

use std::collections::HashSet;

use super::{LABELLED, place};
use crate::{
    mentions::Mention,
    scoring::{Feature, Features},
    target::Role,
    view::View,
    vocabulary::{bare, group},
};

/// The most words of a place before a date.
const PLACE: usize = 4;

pub(super) fn as_own(view: &View, dates: &[Mention]) -> Vec<Features> {
    let is_other = |it: &Mention| it.labels.has_any(group("other dates"));
    let usual = || dates.iter().filter(|it| !it.features.has(Feature::CodeLike));
    let all = HashSet::<String>::from_iter(usual().map(|it| bare(&it.text)));
    let free = HashSet::<String>::from_iter(
        usual().filter(|it| !is_other(it) && it.is_usual()).map(|it| bare(&it.text)),
    );
    let first = usual().find(|it| !is_other(it) && it.is_usual()).map(Mention::cell);
    let describe = |date: &Mention| {
        let is_usual = all.contains(&bare(&date.text));
        Features::of(Feature::AnyDate, true)
            .with(Feature::OtherDate, is_other(date))
            .with(Feature::OnlyDate, is_usual && all.len() == 1)
            .with(
                Feature::OnlyFreeDate,
                all.len() > 1 && free.len() == 1 && free.contains(&bare(&date.text)),
            )
            .with(Feature::FirstDate, first == Some(date.cell()))
            .with(Feature::InRange, date.labels.has_any(&["start", "end"]))
            .with(Feature::AfterPlace, follows_place(view, date))
            .with(Feature::AtNumber, place::is_at_title(view, date) || is_at_number(view, date))
    };
    dates.iter().map(describe).collect()
}

/// As in `Leeds, 3 May 2025` and `Köln, den 3.5.2025`.
fn follows_place(view: &View, date: &Mention) -> bool {
    let (cell, range) = (&view.cells[date.cell()], &date.pieces[0].range);
    let Some((place, between)) = cell.text[..range.start].rsplit_once(',') else { return false };
    place.starts_with(char::is_uppercase)
        && place.split(' ').count() <= PLACE
        && between.len() < 6
        && range.end + 1 >= cell.text.len()
        && !date.labels.is_understood()
}

/// Whether the label of the document's number stands on its line, or on the one over or under it.
fn is_at_number(view: &View, date: &Mention) -> bool {
    let (at, cell) = (date.cell(), &view.cells[date.cell()]);
    let starts = [Some(at), cell.left].into_iter().flatten();
    let mut near =
        starts.flat_map(|it| [Some(it), view.line_above(it), view.line_below(it)]).flatten();
    near.any(|it| {
        let mut labels = crate::labels::Labels::default();
        labels.add(crate::labels::label_part(&view.cells[it]), 1.0);
        Role::Number.fit(&labels, view) > LABELLED && !view.cells[it].meaning().has("date")
    })
}
